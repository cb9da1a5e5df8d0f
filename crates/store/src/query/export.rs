//! All entities, for a spreadsheet or for tools that read FollowTheMoney.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use rusqlite::Connection;
use serde_json::json;

use super::Summary;
use coreflow_core::table::terminal_text;

/// One row an entity. The byte order mark tells a spreadsheet that it is UTF-8.
pub fn write_csv(database: &Connection, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "\u{feff}entity,type,name,chains,languages,other_names,watch")?;
    Summary::each(database, |summary| {
        let langs = BTreeSet::from_iter(summary.names.iter().map(|spelling| &*spelling.lang));
        let others: Vec<_> = other_names(&summary).into_iter().map(defused).collect();
        let [entity_type, name, langs, others, watch] = [
            &summary.entity_type,
            &summary.name,
            &Vec::from_iter(langs).join(" "),
            &others.join(" | "),
            summary.watch.as_deref().unwrap_or_default(),
        ]
        .map(|text| format!("\"{}\"", defused(text).replace('"', "\"\"")));
        let Summary { entity, chains, .. } = summary;
        Ok(writeln!(out, "{entity},{entity_type},{name},{chains},{langs},{others},{watch}")?)
    })
}

/// People and organisations; the other types have no schema there.
pub fn write_follow_the_money(database: &Connection, out: &mut dyn Write) -> Result<()> {
    Summary::each(database, |summary| {
        let schema = match summary.entity_type.as_str() {
            "PER" => "Person",
            "ORG" => "Organization",
            _ => return Ok(()),
        };
        let properties = json!({"name": [&summary.name], "alias": other_names(&summary)});
        let entity = json!({"id": summary.entity, "schema": schema, "properties": properties});
        Ok(writeln!(out, "{entity}")?)
    })
}

fn other_names(summary: &Summary) -> Vec<&str> {
    let mut seen = BTreeSet::from([&*summary.name]);
    let names = summary.names.iter().map(|spelling| &*spelling.name);
    names.filter(|name| seen.insert(name)).collect()
}

/// Text on one line that a spreadsheet does not take for a formula.
fn defused(text: &str) -> String {
    let text = terminal_text(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}
