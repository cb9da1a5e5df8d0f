//! Which of a chain's mentions stands for it, and which spelling is best to show.

use smallvec::SmallVec;

use super::key::{NameKey, form_of, tidy};
use crate::document::{Chain, EntityType, Lang};

const MOST_ALIASES: usize = 6;

/// The names that one document gives to one entity.
pub struct ChainNames<'a> {
    /// The fullest mention, in its base form if the chain has that.
    pub own: &'a str,
    pub key: NameKey,
    /// The forms of the chain's other distinct names.
    pub aliases: SmallVec<[u64; 3]>,
}

impl<'a> ChainNames<'a> {
    /// `None` for a chain of pronouns and common nouns alone.
    pub fn of(chain: &'a Chain, lang: Lang) -> Option<Self> {
        let entity_type = &chain.entity_type;
        let mut texts = SmallVec::<[&str; 8]>::new();
        for mention in chain.names() {
            if texts.len() < 32 && !texts.contains(&mention.text.as_str()) {
                texts.push(&mention.text);
            }
        }
        texts.sort_by_key(|text| (std::cmp::Reverse(text.split(' ').count()), text.len()));
        let own = *texts.first()?;
        let key = NameKey::new(own, entity_type, lang);
        let mut aliases = SmallVec::new();
        for other in texts[1..].iter().map(|text| tidy(text)).filter(|text| !text.is_empty()) {
            let form = form_of(&other, entity_type);
            if aliases.len() < MOST_ALIASES && !aliases.contains(&form) && form != key.form() {
                aliases.push(form);
            }
        }
        Some(Self { own, key, aliases })
    }
}

/// How well a spelling serves as an entity's display name; more is better.
pub fn display_quality(text: &str, _entity_type: &EntityType, _lang: Lang) -> u8 {
    text.split_whitespace().count().min(2) as u8
}
