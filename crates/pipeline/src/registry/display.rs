//! Choosing the name that an entity is shown by, and its id on the watchlist.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::label::{Label, TypedName};
use coreflow_core::document::Lang;
use coreflow_core::interned::{Internable, Interned};
use coreflow_core::text::Script;
use coreflow_knowledge::Knowledge;
use coreflow_names::display_quality;

/// What it adds to a name's quality that an English article has it, or that it is in Latin letters.
/// Eight are worth twice the uses.
const IN_ENGLISH: u32 = 56;
const IN_LATIN_LETTERS: u8 = 16;

/// The distinct names of an entity's chains in each language, sorted by hash and language.
#[derive(Default)]
pub struct Variants(Vec<Variant>);

pub struct Variant {
    hash: u64,
    pub typed_name: Interned<TypedName>,
    pub lang: Lang,
    pub chains: u32,
    quality: u8,
    is_english: bool,
    watch: Option<Arc<str>>,
}

impl Variants {
    pub fn add(&mut self, label: &Label, lang: Lang, knowledge: &Knowledge) {
        match self.find(label, lang) {
            Ok(position) => self.0[position].chains += 1,
            Err(position) => {
                let is_latin = Script::of_text(&label.name) == Some(Script::Latin);
                let quality = display_quality(&label.name, &label.entity_type, lang)
                    + IN_LATIN_LETTERS * u8::from(is_latin);
                // A name in another script is only quoted by an English article.
                let is_english = is_latin && lang == Lang::ENGLISH;
                let watch = knowledge.watch(&label.name, &label.entity_type, lang);
                let (hash, typed_name) = (label.content_hash(), label.typed_name.clone());
                // Most entities only ever have a few names.
                if self.0.len() == self.0.capacity() {
                    self.0.reserve_exact(1 + self.0.len() / 2);
                }
                let variant =
                    Variant { hash, typed_name, lang, chains: 1, quality, is_english, watch };
                self.0.insert(position, variant);
            }
        }
    }

    pub fn remove(&mut self, label: &Label, lang: Lang) {
        if let Ok(position) = self.find(label, lang) {
            self.0[position].chains -= 1;
            if self.0[position].chains == 0 {
                self.0.remove(position);
            }
        }
    }

    pub fn all(&self) -> &[Variant] {
        &self.0
    }

    /// The best formed name, unless it is far rarer than another. Uses count by powers of two, so
    /// that two names seldom take turns. More readers know English than any other language.
    pub fn best(&self) -> Option<&Variant> {
        let merit = |alike: &&[Variant]| {
            let chains: u32 = alike.iter().map(|variant| variant.chains).sum();
            let quality = alike.iter().map(|variant| variant.quality).max().unwrap_or(0);
            let english = alike.iter().any(|variant| variant.is_english);
            let merit = u32::from(quality) + 8 * chains.ilog2() + IN_ENGLISH * u32::from(english);
            (merit, chains, std::cmp::Reverse(alike[0].name().len()))
        };
        self.0.chunk_by(|one, other| one.hash == other.hash).max_by_key(merit)?.first()
    }

    /// The watchlist id that the most chains match.
    pub fn watch(&self) -> Option<Arc<str>> {
        let mut votes = BTreeMap::<&Arc<str>, u32>::new();
        for variant in &self.0 {
            if let Some(id) = &variant.watch {
                *votes.entry(id).or_default() += variant.chains;
            }
        }
        votes.into_iter().max_by_key(|(_, chains)| *chains).map(|(id, _)| id.clone())
    }

    fn find(&self, label: &Label, lang: Lang) -> Result<usize, usize> {
        let wanted = (label.content_hash(), lang);
        self.0.binary_search_by_key(&wanted, |variant| (variant.hash, variant.lang))
    }
}

impl Variant {
    pub fn name(&self) -> &str {
        &self.typed_name.name
    }
}
