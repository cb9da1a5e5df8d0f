//! Entities and mentions as CSV that is safe to open in a spreadsheet.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use hashbrown::HashMap;
use rusqlite::Connection;

use crate::query::article::resolved;
use crate::query::catalog::Entity;
use crate::query::passage::read_document;
use crate::query::scope::Scope;
use crate::query::summary::{Heading, Summary};
use coreflow_core::table::terminal_text;
use coreflow_formats::input::{OffsetUnit, Ruler, format_date};

/// One row an entity. The byte order mark tells a spreadsheet that it is UTF-8.
pub fn write_entities<'a>(
    scope: &Scope<'a>,
    entities: &[&'a Entity],
    out: &mut dyn Write,
) -> Result<()> {
    let released = "entity,type,name,chains,languages,other_names,watch";
    writeln!(out, "\u{feff}{released},known,latin,documents,stories")?;
    for entity in entities {
        let summary = Summary::of(scope, entity);
        let Heading { entity, entity_type, name, latin, known, watch } = &summary.heading;
        let langs = BTreeSet::from_iter(summary.names.iter().map(|spelling| &*spelling.lang));
        let others: Vec<_> = summary.other_names().into_iter().map(defused).collect();
        let [watch, known, latin] =
            [watch, known, latin].map(|it| it.as_deref().unwrap_or_default());
        let named = cells(&[entity_type, name]);
        let rest =
            cells(&[&Vec::from_iter(langs).join(" "), &others.join(" | "), watch, known, latin]);
        let Summary { chains, document_count, story_count, .. } = summary;
        writeln!(out, "{entity},{named},{chains},{rest},{document_count},{story_count}")?;
    }
    Ok(())
}

/// One row a mention. One that is not to be found in its text has no offsets.
pub fn write_mentions(
    database: &Connection,
    scope: &Scope,
    entities: &[&Entity],
    out: &mut dyn Write,
) -> Result<()> {
    writeln!(
        out,
        "entity,doc,start,end,text,date,url,source,chain,type,name,known,latin,lang,title"
    )?;
    let rows: HashMap<_, _> = entities.iter().map(|entity| (entity.row.id, &entity.row)).collect();
    for listed in scope.documents().filter(|listed| !listed.entities.is_empty()) {
        let document = read_document(database, listed.arrival)?;
        let ruler = Ruler::new(&document.text, OffsetUnit::CodePoints);
        let date = document.date.and_then(format_date);
        let [date, url, source, title] = [&date, &document.url, &document.source, &document.title]
            .map(|text| text.as_deref().unwrap_or_default());
        let (doc, origin) = (cells(&[&document.id]), cells(&[date, url, source]));
        for chain in resolved(database, listed.arrival, &document)? {
            let is_wanted = scope.filter.name.as_ref().is_none_or(|name| *name == chain.name);
            let Some(row) = rows.get(&chain.entity).filter(|_| is_wanted) else { continue };
            let [known, latin] =
                [&row.known, &row.latin].map(|it| it.as_deref().unwrap_or_default());
            let lang = listed.lang.as_str();
            let rest =
                cells(&[&chain.id, &chain.entity_type, &row.name, known, latin, lang, title]);
            for mention in chain.mentions {
                let offsets = mention.span.as_ref().map_or(",".to_owned(), |span| {
                    format!("{},{}", ruler.offset(span.start), ruler.offset(span.end))
                });
                let text = cells(&[&mention.text]);
                writeln!(out, "{},{doc},{offsets},{text},{origin},{rest}", chain.entity)?;
            }
        }
    }
    Ok(())
}

/// Every text is quoted, so that no spreadsheet splits it at a separator of its own.
fn cells(texts: &[&str]) -> String {
    let quoted = |text: &&str| match *text {
        "" => String::new(),
        text => format!("\"{}\"", defused(text).replace('"', "\"\"")),
    };
    texts.iter().map(quoted).collect::<Vec<_>>().join(",")
}

/// Text on one line that a spreadsheet does not take for a formula.
fn defused(text: &str) -> String {
    let text = terminal_text(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}
