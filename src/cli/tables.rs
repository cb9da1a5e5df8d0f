//! The final table, for programs and for people.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use coreflow_core::document::{EntityType, Lang};
use coreflow_core::table::{terminal_text, tsv_field};
use coreflow_table::Snapshot;

const MOST_NAMES_SHOWN: usize = 8;

pub fn write_clusters(table: &Snapshot, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "doc\tchain\tentity\ttype\tlang\tname")?;
    for (doc, index, entity) in table.rows_by_id() {
        let (record, name) = (&doc.record, &doc.record.names[index]);
        let [doc, chain, entity_type, name] =
            [record.id(), record.chain_id(index), name.entity_type().as_str(), name.written()]
                .map(tsv_field);
        writeln!(out, "{doc}\t{chain}\t{entity}\t{entity_type}\t{}\t{name}", record.header.lang)?;
    }
    Ok(())
}

/// People and organisations, the most mentioned first, each with its names and their languages.
pub fn write_entities(table: &Snapshot, out: &mut dyn Write) -> io::Result<()> {
    let mut entities: Vec<_> = table
        .entities()
        .filter(|it| {
            matches!(it.heading.entity_type, EntityType::Person | EntityType::Organisation)
        })
        .collect();
    entities.sort_unstable_by_key(|entity| (Reverse(entity.chains.len()), entity.id));
    for entity in entities {
        let (chains, name) = (entity.chains.len(), terminal_text(&entity.heading.name));
        let plural = if chains == 1 { "" } else { "s" };
        writeln!(
            out,
            "{name} ({}, {}), {chains} document{plural}",
            entity.heading.entity_type, entity.id
        )?;
        let mut names = BTreeMap::<&str, (u32, BTreeSet<Lang>)>::new();
        for variant in entity.variants.all() {
            let (uses, langs) = names.entry(variant.spelling.written()).or_default();
            *uses += variant.chains;
            langs.insert(variant.spelling.lang());
        }
        let mut names = Vec::from_iter(names);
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
