//! The final table, for programs and for people.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use anyhow::Result;
use coreflow_core::document::Lang;
use coreflow_core::table::{terminal_text, tsv_field};
use coreflow_query::{Catalog, Profile, Stories};
use coreflow_table::{Snapshot, Texts};

use super::answers::{counted, described};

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

/// People and organisations, the most mentioned first, each with its names and their languages or,
/// if `is_brief`, on one line.
pub fn write_entities(
    (table, texts): (&Snapshot, &dyn Texts),
    (limit, is_brief): (usize, bool),
    out: &mut dyn Write,
) -> Result<()> {
    let catalog = Catalog::of(table.clone(), &mut Stories::default());
    let mut entities = Vec::from_iter(
        table.entities().filter(|it| it.heading.entity_type.is_person_or_organisation()),
    );
    entities.sort_unstable_by_key(|entity| (Reverse(entity.chains.len()), entity.id));
    if is_brief && !entities.is_empty() {
        writeln!(out, "articles  who is in the news")?;
    }
    Profile::of_each(
        texts,
        &catalog,
        &entities[..limit.min(entities.len())],
        |entity, profile| {
            let (heading, chains) = (&entity.heading, entity.chains.len());
            let description = described(&profile.description);
            let (description, kind) =
                (terminal_text(&description), format!("({}, {})", heading.entity_type, entity.id));
            if is_brief {
                writeln!(
                    out,
                    "{chains:>8}  {} {kind}{description}",
                    terminal_text(heading.readable())
                )?;
                return Ok(());
            }
            writeln!(
                out,
                "{} {kind}, {}",
                terminal_text(&heading.name),
                counted(chains, "document", "documents")
            )?;
            if !description.is_empty() {
                writeln!(out, "   {description}")?;
            }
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
            Ok(())
        },
    )?;
    if is_brief && entities.len() > limit {
        let rest = entities.len() - limit;
        writeln!(
            out,
            "and {rest} more. --limit N lists more, and --serve 8080 shows them in a browser."
        )?;
    }
    Ok(())
}
