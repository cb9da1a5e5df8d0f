//! Choosing the name that an entity is shown by.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::document::{EntityType, Lang};
use crate::names::display_quality;
use crate::record::{Label, Record};

/// The distinct names of an entity's chains, sorted by hash.
#[derive(Default)]
pub struct Variants(Vec<Variant>);

pub struct Variant {
    pub hash: u64,
    pub name: Box<str>,
    pub entity_type: EntityType,
    chains: u32,
    quality: u8,
    english: bool,
}

impl Variants {
    pub fn add(&mut self, record: &Record, index: u32) {
        let label = &record.chains[index as usize];
        let (hash, english) = (hash(label), record.lang == Lang::ENGLISH);
        match self.0.binary_search_by_key(&hash, |variant| variant.hash) {
            Ok(position) => {
                self.0[position].chains += 1;
                self.0[position].english |= english;
            }
            Err(position) => {
                let quality = display_quality(&label.name, &label.entity_type, record.lang);
                let (name, entity_type) = (label.name.clone(), label.entity_type.clone());
                // Most entities only ever have one name.
                self.0.reserve_exact(usize::from(self.0.is_empty()));
                self.0.insert(
                    position,
                    Variant { hash, name, entity_type, chains: 1, quality, english },
                );
            }
        }
    }

    pub fn remove(&mut self, label: &Label) {
        if let Ok(position) = self.0.binary_search_by_key(&hash(label), |variant| variant.hash) {
            self.0[position].chains -= 1;
            if self.0[position].chains == 0 {
                self.0.remove(position);
            }
        }
    }

    /// The best formed name, unless it is far rarer than another. Uses count by powers of two, so
    /// that two names do not take turns.
    pub fn best(&self) -> Option<&Variant> {
        self.0.iter().max_by_key(|variant| {
            u32::from(variant.quality)
                + 8 * variant.chains.ilog2()
                + 12 * u32::from(variant.english)
        })
    }
}

fn hash(label: &Label) -> u64 {
    xxh3_64_with_seed(label.name.as_bytes(), xxh3_64(label.entity_type.as_str().as_bytes()))
}
