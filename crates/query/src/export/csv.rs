//! Entities and mentions as CSV that is safe to open in a spreadsheet.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use hashbrown::HashSet;

use crate::article::resolved;
use crate::passage::surroundings;
use crate::scope::Scope;
use crate::summary::Summary;
use coreflow_core::table::terminal_text;
use coreflow_core::text::sentences;
use coreflow_formats::input::{OffsetUnit, Ruler, format_date};
use coreflow_table::Entity;
use coreflow_table::Heading;

/// One row an entity. The byte order mark tells a spreadsheet that it is UTF-8.
pub fn write_entities<'a>(
    scope: &Scope<'a>,
    entities: &[&'a Entity],
    out: &mut dyn Write,
) -> Result<()> {
    let released = "entity,type,name,chains,languages,other_names,watch";
    writeln!(
        out,
        "\u{feff}{released},known,latin,documents,stories,description,country,organisation,organisation_name,inferred"
    )?;
    Summary::of_each(scope, entities, |summary| {
        let (Heading { entity_type, name, latin, known, watch }, entity) =
            (&*summary.heading, summary.heading.entity);
        let langs =
            BTreeSet::from_iter(summary.names.iter().map(|spelling| spelling.lang.as_str()));
        let others: Vec<_> = summary.other_names().into_iter().map(defused).collect();
        let [watch, known, latin] =
            [watch, known, latin].map(|it| it.as_deref().unwrap_or_default());
        let named = cells(&[entity_type.as_str(), name]);
        let rest =
            cells(&[&Vec::from_iter(langs).join(" "), &others.join(" | "), watch, known, latin]);
        let Summary { chains, document_count, story_count, profile, .. } = &summary;
        let [country, organisation] = [profile.country.as_ref(), profile.organisations.first()];
        let claims = [("country", country), ("organisation", organisation)].into_iter();
        let inferred =
            claims.filter(|(_, it)| it.is_some_and(|it| it.inferred)).map(|(field, _)| field);
        let who = cells(&[
            profile.description.as_deref().unwrap_or_default(),
            country.map_or("", |country| &country.name),
            &organisation.and_then(|it| it.entity).map_or(String::new(), |id| id.to_string()),
            organisation.map_or("", |organisation| &organisation.name),
            &Vec::from_iter(inferred).join(" "),
        ]);
        writeln!(out, "{entity},{named},{chains},{rest},{document_count},{story_count},{who}")?;
        Ok(())
    })
}

/// One row a mention. One that is not to be found in its text has no offsets.
pub fn write_mentions(scope: &Scope, entities: &[&Entity], out: &mut dyn Write) -> Result<()> {
    writeln!(
        out,
        "entity,doc,start,end,text,date,url,source,chain,type,name,known,latin,lang,title,sentence"
    )?;
    let (table, wanted) =
        (&scope.catalog.table, HashSet::<_>::from_iter(entities.iter().map(|it| it.id)));
    for listed in scope.documents() {
        let is_wanted =
            table.docs[listed.slot].assigned().any(|(_, entity)| wanted.contains(&entity));
        let found =
            is_wanted.then(|| coreflow_store::document(scope.database, listed.slot)).transpose()?;
        let Some(document) = found.flatten() else { continue };
        let ruler = Ruler::new(&document.text, OffsetUnit::CodePoints);
        let sentences = Vec::from_iter(sentences(&document.text));
        let date = document.date.and_then(format_date);
        let [date, url, source, title] = [&date, &document.url, &document.source, &document.title]
            .map(|text| text.as_deref().unwrap_or_default());
        let (doc, origin) = (cells(&[&document.id]), cells(&[date, url, source]));
        for (chain, entity, mentions) in resolved(table, listed.slot, &document) {
            let (name, row) = (table.name(chain), &entity.heading);
            if !wanted.contains(&entity.id)
                || scope.filter.name.as_ref().is_some_and(|it| it != name.written())
            {
                continue;
            }
            let id = table.record(chain).chain_id(chain.index());
            let [known, latin] =
                [&row.known, &row.latin].map(|it| it.as_deref().unwrap_or_default());
            let lang = listed.lang.as_str();
            let rest =
                cells(&[id, name.entity_type().as_str(), &row.name, known, latin, lang, title]);
            for mention in mentions {
                let offsets = mention.span.as_ref().map_or(",".to_owned(), |span| {
                    format!("{},{}", ruler.offset(span.start), ruler.offset(span.end))
                });
                let sentence = mention.span.as_ref().map_or("", |span| {
                    let [_, shown] = surroundings(&document.text, &sentences, span);
                    document.text[shown].trim()
                });
                let [text, sentence] = [&*mention.text, sentence].map(|text| cells(&[text]));
                writeln!(out, "{},{doc},{offsets},{text},{origin},{rest},{sentence}", entity.id)?;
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
