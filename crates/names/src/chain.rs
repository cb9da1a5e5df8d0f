//! Which of a chain's mentions stands for it, and which spelling is best to show.

use std::cmp::Reverse;
use std::sync::LazyLock;

use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::key::{NameKey, form_of, is_plain_letter, tidy};
use super::sounds::sounds_of;
use super::vocabulary::{Part, Roles, endings};
use coreflow_core::document::{Chain, EntityType, Lang};
use coreflow_core::memo::Memo;
use coreflow_core::shared::hash_under;

const MOST_SPELLINGS: usize = 32;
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
        let mut spellings = SmallVec::<[(&str, u32); 8]>::new();
        for mention in chain.names() {
            match spellings.iter().position(|spelling| spelling.0 == mention.text) {
                Some(known) => spellings[known].1 += 1,
                None if spellings.len() < MOST_SPELLINGS => spellings.push((&mention.text, 1)),
                None => {}
            }
        }
        spellings.sort_by_key(|spelling| Reverse(spelling.1));
        let own = fullest(&spellings, *entity_type == EntityType::Person, lang)?;
        let key = NameKey::new(own, entity_type, lang);
        let mut aliases = SmallVec::new();
        if spellings.len() > 1 {
            let own_form = key.form();
            let others = spellings.iter().filter(|other| other.0 != own).map(|other| tidy(other.0));
            for form in
                others.filter(|text| !text.is_empty()).map(|text| form_of(&text, entity_type))
            {
                if aliases.len() < MOST_ALIASES && !aliases.contains(&form) && form != own_form {
                    aliases.push(form);
                }
            }
        }
        Some(Self { own, key, aliases })
    }
}

/// Of spellings sorted by their uses. Each test is asked only where the cheaper ones leave a tie.
fn fullest<'a>(spellings: &[(&'a str, u32)], is_person: bool, lang: Lang) -> Option<&'a str> {
    let mut texts: SmallVec<[_; 8]> = spellings.iter().map(|spelling| spelling.0).collect();
    let tests: [&dyn Fn(&str) -> usize; 3] = [
        &|text| {
            words(text).take(2).count()
                + usize::from(!is_acronym(text)) * 2 * words(text).take(1).count()
        },
        &|text| {
            if is_person { words(text).filter(|word| is_name_word(word)).count().min(3) } else { 0 }
        },
        &|text| baseness(text, is_person, lang).into(),
    ];
    for test in tests {
        if texts.len() > 1 {
            let mut marks: SmallVec<[_; 8]> = texts.iter().rev().map(|text| test(text)).collect();
            let best = marks.iter().copied().max();
            texts.retain(|_| marks.pop() == best);
        }
    }
    texts.first().copied()
}

/// How well a spelling serves as an entity's display name. Eight more are worth twice the uses.
pub fn display_quality(text: &str, entity_type: &EntityType, lang: Lang) -> u8 {
    let is_person = *entity_type == EntityType::Person;
    let fullness = match words(text).filter(|word| is_name_word(word)).count() {
        _ if !is_person => 32 * u8::from(!is_acronym(text)),
        0 | 1 => 0,
        _ => 96,
    };
    let is_bare = !is_person || words(text).next().is_some_and(is_name_word) && !is_acronym(text);
    fullness + 24 * baseness(text, is_person, lang) + 16 * u8::from(is_bare)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|letter: char| letter.is_whitespace() || matches!(letter, '·' | '・'));
    parts
        .map(|word| {
            word.trim_matches(|letter: char| !is_plain_letter(letter) && !letter.is_alphanumeric())
        })
        .filter(|word| !word.is_empty())
}

fn is_acronym(text: &str) -> bool {
    text.len() <= 12 && !text.contains(char::is_lowercase) && text.contains(char::is_uppercase)
}

/// Neither a title, an initial nor a word in lower case.
fn is_name_word(word: &str) -> bool {
    word.len() > 1
        && !word.starts_with(char::is_lowercase)
        && !Roles::of(&word.to_lowercase()).has(Part::Title)
}

/// 2 for a name without a case ending, 1 if its endings may be those of the nominative, else 0.
/// The words after the first of a thing's name often keep one case, and have no say.
fn baseness(text: &str, is_person: bool, lang: Lang) -> u8 {
    const NOMINATIVE: [&str; 14] =
        ["a", "á", "ý", "ski", "cki", "ki", "а", "я", "ий", "ый", "эй", "ей", "ς", "as"];
    static JUDGED: LazyLock<Memo> = LazyLock::new(Memo::default);
    let seed = hash_under(is_person.into(), lang.as_str().as_bytes());
    let judge = |word: &str| {
        JUDGED.get_or(xxh3_64_with_seed(word.as_bytes(), seed), || {
            let lower = word.to_lowercase();
            match endings(&sounds_of(&lower), lang, is_person) {
                0 => 2,
                _ => NOMINATIVE.iter().any(|ending| lower.ends_with(ending)).into(),
            }
        }) as u8
    };
    let judged = words(text).take(if is_person { 3 } else { 1 }).map(judge);
    let (count, sum) = judged.fold((0, 0), |(count, sum), mark| (count + 1, sum + mark));
    (sum + count / 2).checked_div(count).unwrap_or(0)
}
