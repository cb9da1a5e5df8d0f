//! Who appears with whom, as a GEXF 1.2 graph. An edge's weight is the documents that name both.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;

use crate::scope::{Scope, distinct};
use crate::summary::Summary;
use coreflow_core::table::terminal_text;
use coreflow_table::{Entity, Heading};
use hashbrown::{HashMap, HashSet};

/// A document with more entities is a list, such as of election results. Its pairs, which grow as
/// the square of its length, get no edge from it alone.
const MOST_COMPANY: usize = 200;

const ATTRIBUTES: [(&str, &str); 9] = [
    ("type", "string"),
    ("chains", "integer"),
    ("documents", "integer"),
    ("stories", "integer"),
    ("latin", "string"),
    ("known", "string"),
    ("watch", "string"),
    ("description", "string"),
    ("country", "string"),
];

pub fn write<'a>(scope: &Scope<'a>, entities: &[&'a Entity], out: &mut dyn Write) -> Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">"#)?;
    writeln!(out, r#"<graph mode="static" defaultedgetype="undirected">"#)?;
    writeln!(out, r#"<attributes class="node">"#)?;
    for (name, kind) in ATTRIBUTES {
        writeln!(out, r#"<attribute id="{name}" title="{name}" type="{kind}"/>"#)?;
    }
    writeln!(out, "</attributes>\n<nodes>")?;
    Summary::of_each(scope, entities, |summary| write_node(summary, out))?;
    writeln!(out, "</nodes>\n<edges>")?;
    write_edges(scope, entities, out)?;
    Ok(writeln!(out, "</edges>\n</graph>\n</gexf>")?)
}

fn write_node(summary: Summary, out: &mut dyn Write) -> Result<()> {
    let (Heading { entity_type, name, latin, known, watch }, entity) =
        (summary.heading.clone(), summary.heading.entity);
    write!(out, r#"<node id="{entity}" label="{}"><attvalues>"#, escaped(&name))?;
    let [chains, documents, stories] =
        [summary.chains, summary.document_count, summary.story_count]
            .map(|count| Some(count.to_string().into()));
    let country = summary.profile.stated_country().map(|country| Box::from(&*country.name));
    let description = summary.profile.description.map(Box::from);
    let values = [
        Some(entity_type.as_str().into()),
        chains,
        documents,
        stories,
        latin,
        known,
        watch,
        description,
        country,
    ];
    for ((attribute, _), value) in ATTRIBUTES.iter().zip(values) {
        if let Some(value) = value {
            write!(out, r#"<attvalue for="{attribute}" value="{}"/>"#, escaped(&value))?;
        }
    }
    Ok(writeln!(out, "</attvalues></node>")?)
}

/// One entity's edges are held at a time, so memory does not grow with the number of pairs.
fn write_edges<'a>(scope: &Scope<'a>, entities: &[&'a Entity], out: &mut dyn Write) -> Result<()> {
    let catalog = scope.catalog;
    let mut to_come = HashSet::<_>::from_iter(entities.iter().map(|entity| entity.id));
    let casts: HashMap<_, _> =
        scope.documents().map(|it| (it.slot, catalog.cast(it.slot))).collect();
    for entity in entities {
        to_come.remove(&entity.id);
        let mut weights = BTreeMap::<_, usize>::new();
        let documents = distinct(scope.chains(entity)).map(|document| &casts[&document.slot]);
        let (lists, articles): (Vec<_>, Vec<_>) =
            documents.partition(|cast| cast.len() > MOST_COMPANY);
        for other in articles.into_iter().flatten().filter(|other| to_come.contains(*other)) {
            *weights.entry(other).or_default() += 1;
        }
        for (target, weight) in weights {
            let weight =
                weight + lists.iter().filter(|list| list.binary_search(target).is_ok()).count();
            let source = entity.id;
            let ends = format_args!(r#"source="{source}" target="{target}""#);
            writeln!(out, r#"<edge id="{source}-{target}" {ends} weight="{weight}"/>"#)?;
        }
    }
    Ok(())
}

/// Controls are spelled out, and the two other characters that XML forbids are replaced.
fn escaped(text: &str) -> String {
    let text = terminal_text(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    quick_xml::escape::escape(text).into_owned()
}
