//! The names to leave out, in any inflection.

use coreflow_core::document::{EntityType, Lang};
use coreflow_names::{NameKey, Spelling};
use hashbrown::{HashMap, HashSet};

#[derive(Default)]
pub struct Ignored {
    /// Each with the one type that it holds for, if any, and with how many lines name it.
    names: HashMap<(String, Option<EntityType>), isize>,
    /// The names' stems as each type and language has them, made when first needed.
    stems: HashMap<(EntityType, Lang), HashSet<u64>>,
}

impl Ignored {
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Adds (+1) or removes (-1) a name.
    pub fn update(&mut self, name: &str, entity_type: Option<&EntityType>, diff: isize) {
        let key = (name.to_owned(), entity_type.cloned());
        let lines = self.names.remove(&key).unwrap_or(0) + diff;
        self.names.extend((lines > 0).then_some((key, lines)));
        self.stems.clear();
    }

    pub fn has(&mut self, own: &Spelling) -> bool {
        let (entity_type, lang) = (own.entity_type(), own.lang());
        let stems = self.stems.entry((entity_type.clone(), lang)).or_insert_with(|| {
            let names = self.names.keys();
            let names = names.filter(|(_, only)| only.as_ref().is_none_or(|it| it == entity_type));
            names.map(|(name, _)| NameKey::new(name, entity_type, lang).stem_form()).collect()
        });
        stems.contains(&own.stem_form())
    }
}
