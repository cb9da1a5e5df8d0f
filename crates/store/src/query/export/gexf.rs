//! Who appears with whom, as a GEXF 1.2 graph. An edge's weight is the documents that name both.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;

use crate::query::catalog::Entity;
use crate::query::scope::{Scope, distinct};
use crate::query::summary::{Heading, Summary};
use coreflow_core::table::terminal_text;

/// A document with more entities is a list, such as of election results. Its pairs, which grow as
/// the square of its length, get no edge from it alone.
const MOST_COMPANY: usize = 200;

const ATTRIBUTES: [(&str, &str); 7] = [
    ("type", "string"),
    ("chains", "integer"),
    ("documents", "integer"),
    ("stories", "integer"),
    ("latin", "string"),
    ("known", "string"),
    ("watch", "string"),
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
    for entity in entities {
        write_node(Summary::of(scope, entity), out)?;
    }
    writeln!(out, "</nodes>\n<edges>")?;
    write_edges(scope, entities, out)?;
    Ok(writeln!(out, "</edges>\n</graph>\n</gexf>")?)
}

fn write_node(summary: Summary, out: &mut dyn Write) -> Result<()> {
    let Heading { entity, entity_type, name, latin, known, watch } = summary.heading;
    write!(out, r#"<node id="{entity}" label="{}"><attvalues>"#, escaped(&name))?;
    let [chains, documents, stories] =
        [summary.chains, summary.document_count, summary.story_count]
            .map(|count| Some(count.to_string()));
    let values = [Some(entity_type), chains, documents, stories, latin, known, watch];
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
    let mut is_to_come = vec![false; catalog.entities.capacity()];
    let slots: Vec<_> =
        entities.iter().filter_map(|entity| catalog.slot_of(entity.row.id)).collect();
    slots.iter().for_each(|&slot| is_to_come[slot as usize] = true);
    for slot in slots {
        is_to_come[slot as usize] = false;
        let entity = catalog.entity(slot);
        let mut weights = BTreeMap::<_, usize>::new();
        let (lists, articles): (Vec<_>, Vec<_>) = distinct(scope.chains(entity))
            .partition(|document| document.cast().nth(MOST_COMPANY).is_some());
        let others = articles.iter().flat_map(|article| article.cast());
        for other in others.filter(|&other| is_to_come[other as usize]) {
            *weights.entry(other).or_default() += 1;
        }
        for (other, weight) in weights {
            let listed = lists.iter().filter(|list| list.entities.binary_search(&other).is_ok());
            let weight = weight + listed.count();
            let (source, target) = (entity.row.id, catalog.entity(other).row.id);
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
