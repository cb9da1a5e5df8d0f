//! Short documents with one marked name, and the entities that they are resolved into.

use std::path::Path;

use serde_json::json;

use crate::support::{Ran, arg, coreflow, json_lines};

/// Each story is a language, a space, and a text in which `@` stands for `name`, or `[…]` marks
/// another name. `{…}` marks a pronoun.
pub fn feed(name: &str, stories: &[impl AsRef<str>]) -> String {
    let lines = stories.iter().enumerate().map(|(id, story)| {
        let story = story.as_ref().replace('@', &format!("[{name}]"));
        let (lang, marked) = story.split_once(' ').unwrap();
        let (mut text, mut mentions) = (String::new(), Vec::new());
        for part in marked.split_inclusive(['[', ']', '{', '}']) {
            let (start, plain) =
                (text.chars().count(), part.trim_end_matches(['[', ']', '{', '}']));
            text.push_str(plain);
            if part.ends_with([']', '}']) {
                let kind = if part.ends_with(']') { "NAM" } else { "PRO" };
                let end = text.chars().count();
                mentions.push(json!({"start": start, "end": end, "text": plain, "kind": kind}));
            }
        }
        let chains = [json!({"id": "c", "type": "PER", "mentions": mentions})];
        format!(
            "{}\n",
            json!({"id": format!("{id:04}"), "lang": lang, "text": text, "chains": chains})
        )
    });
    lines.collect()
}

/// Runs `batch` with a dataflow file of this text, which is written into `folder`.
pub fn resolve(folder: &Path, dataflow: &str, feed: &str) -> Ran {
    let path = folder.join("dataflow.toml");
    std::fs::write(&path, dataflow).unwrap();
    coreflow(&["batch", "--dataflow", arg(&path)], feed)
}

/// A letter for each story's entity, from `A` in the order of the stories.
pub fn entities(ran: Ran) -> String {
    let mut assigns = json_lines(&ran.ok());
    assigns.retain(|event| event["event"] == "assign");
    assigns.sort_by_key(|event| event["doc"].to_string());
    let mut seen = Vec::new();
    let letters = assigns.iter().map(|event| {
        if !seen.contains(&&event["entity"]) {
            seen.push(&event["entity"]);
        }
        char::from(b'A' + seen.iter().position(|id| **id == event["entity"]).unwrap() as u8)
    });
    letters.collect()
}
