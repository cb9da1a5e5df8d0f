//! Small feeds, one for each kind of difference between names.
//!
//! In `cases.txt`, `== name` opens a case and each further line is a language and a text, in which
//! `[A:PER Some Name]` is a mention of entity A. Entity `?` may go anywhere.

use std::collections::BTreeMap;

use serde_json::json;

use crate::support::{coreflow, json_lines};

/// The id of each chain is its true entity.
fn document(id: usize, line: &str) -> String {
    let (lang, marked) = line.split_once(' ').unwrap();
    let mut parts = marked.split('[');
    let mut text = parts.next().unwrap().to_owned();
    let mut chains = BTreeMap::<_, Vec<_>>::new();
    for part in parts {
        let (label, rest) = part.split_once(' ').unwrap();
        let (name, after) = rest.split_once(']').unwrap();
        let start = text.chars().count();
        let mention = json!({"start": start, "end": start + name.chars().count()});
        chains.entry(label.split_once(':').unwrap()).or_default().push(mention);
        text.extend([name, after]);
    }
    let chain = |((id, label), mentions)| json!({"id": id, "type": label, "mentions": mentions});
    let chains: Vec<_> = chains.into_iter().map(chain).collect();
    format!("{}\n", json!({"id": id.to_string(), "lang": lang, "text": text, "chains": chains}))
}

fn holds(lines: &str) -> bool {
    let feed: String = lines.lines().enumerate().map(|(id, line)| document(id, line)).collect();
    let events = json_lines(&coreflow(&["batch"], feed).ok());
    let judged = |event: &&serde_json::Value| event["event"] == "assign" && event["chain"] != "?";
    let assigns: Vec<_> = events.iter().filter(judged).collect();
    assert!(assigns.len() > 1);
    assigns.iter().all(|one| {
        assigns
            .iter()
            .all(|other| (one["chain"] == other["chain"]) == (one["entity"] == other["entity"]))
    })
}

#[test]
fn every_case_holds() {
    let cases = include_str!("cases.txt").split("== ").filter_map(|case| case.split_once('\n'));
    let failed: Vec<_> = cases.filter(|(_, lines)| !holds(lines)).map(|(name, _)| name).collect();
    assert!(failed.is_empty(), "{failed:?}");
}
