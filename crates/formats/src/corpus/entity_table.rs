//! A table of `doc`, `chain` and `entity`: a gold key, or what `--clusters` writes.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use unicode_normalization::UnicodeNormalization;

use coreflow_core::document::{ChainRef, EntityType, Lang};
use coreflow_core::table::Table;

#[derive(Default)]
pub struct EntityTable {
    pub rows: BTreeMap<ChainRef, ChainLabel>,
}

#[derive(Clone)]
pub struct ChainLabel {
    pub entity: String,
    pub entity_type: Option<EntityType>,
    pub lang: Option<Lang>,
}

impl EntityTable {
    /// Stops at a bad row, since a score of the rest would mislead.
    pub fn read(path: &Path) -> Result<Self> {
        let mut table = Table::open(path, &["doc", "chain", "entity"])?;
        let (doc, chain, entity) =
            (table.column("doc")?, table.column("chain")?, table.column("entity")?);
        let (entity_type, lang) = (table.optional_column("type"), table.optional_column("lang"));
        let mut rows = BTreeMap::new();
        while let Some(row) = table.next() {
            let row = row?;
            let given =
                |column: Option<usize>| Some(row.get(column?)).filter(|field| !field.is_empty());
            let required = |column: usize| {
                let blank = || table.error(&row, format!("{:?} is blank", table.header()[column]));
                given(Some(column)).map(str::to_owned).ok_or_else(blank)
            };
            let language = |code: &str| {
                let unknown = || table.error(&row, format!("{code:?} is not a language code"));
                Lang::from_code(&code.to_lowercase()).ok_or_else(unknown)
            };
            let chain = ChainRef { doc: required(doc)?, chain: required(chain)? };
            let fresh = ChainLabel {
                entity: plain_label(&required(entity)?),
                entity_type: given(entity_type).map(EntityType::parse),
                lang: given(lang).map(language).transpose()?.filter(|lang| *lang != Lang::UNKNOWN),
            };
            let kept: &ChainLabel = rows.entry(chain).or_insert_with(|| fresh.clone());
            if kept.entity != fresh.entity {
                return Err(
                    table.error(&row, format!("this chain is already in entity {:?}", kept.entity))
                );
            }
        }
        Ok(Self { rows })
    }
}

/// People type entities' labels, so two that look the same are the same.
fn plain_label(label: &str) -> String {
    label.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}
