//! The final table, for programs and for people.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use coreflow_core::document::{EntityType, Lang};
use coreflow_core::table::{terminal_text, tsv_field};
use coreflow_pipeline::registry::{EntityId, Registry};

const MOST_NAMES_SHOWN: usize = 8;

pub fn write_clusters(registry: &Registry, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "doc\tchain\tentity\ttype\tlang\tname")?;
    for row in registry.rows() {
        let [doc, chain, entity_type, name] =
            [row.doc, row.chain.id(), row.chain.entity_type.as_str(), &row.chain.name]
                .map(tsv_field);
        writeln!(out, "{doc}\t{chain}\t{}\t{entity_type}\t{}\t{name}", row.entity, row.lang)?;
    }
    Ok(())
}

/// People and organisations, the most mentioned first, each with its names and their languages.
pub fn write_entities(registry: &Registry, out: &mut dyn Write) -> io::Result<()> {
    let mut names = BTreeMap::<EntityId, BTreeMap<&str, (usize, BTreeSet<Lang>)>>::new();
    for row in registry.rows() {
        let (uses, langs) =
            names.entry(row.entity).or_default().entry(&row.chain.name).or_default();
        *uses += 1;
        langs.insert(row.lang);
    }
    let is_tuned = |entity_type: &EntityType| {
        matches!(entity_type, EntityType::Person | EntityType::Organisation)
    };
    let mut entities: Vec<_> =
        registry.listed().filter(|entity| is_tuned(entity.entity_type)).collect();
    entities.sort_unstable_by_key(|entity| (Reverse(entity.chains), entity.id));
    for entity in entities {
        let plural = if entity.chains == 1 { "" } else { "s" };
        let name = terminal_text(entity.name);
        writeln!(
            out,
            "{name} ({}, {}), {} document{plural}",
            entity.entity_type, entity.id, entity.chains
        )?;
        let mut names: Vec<_> = names[&entity.id].iter().collect();
        names.sort_by_key(|(_, (uses, _))| Reverse(*uses));
        for (name, (_, langs)) in names.iter().take(MOST_NAMES_SHOWN) {
            let langs: Vec<_> = langs.iter().map(Lang::as_str).collect();
            writeln!(out, "    {:<9} {}", langs.join(" "), terminal_text(name))?;
        }
        if names.len() > MOST_NAMES_SHOWN {
            writeln!(out, "    and {} more names", names.len() - MOST_NAMES_SHOWN)?;
        }
    }
    Ok(())
}
