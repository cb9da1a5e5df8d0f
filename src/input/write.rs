//! A document as a line of input.

use serde::Serialize;

use super::chains::kind_label;
use super::date::format_date;
use super::offsets::{OffsetUnit, Ruler};
use crate::document::{Chain, Document, Lang, Mention, MentionKind};

#[derive(Serialize)]
struct DocumentJson<'a> {
    id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    lang: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    date: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    translation: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pair: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    chains: Option<Vec<ChainJson<'a>>>,
}

#[derive(Serialize)]
struct ChainJson<'a> {
    id: &'a str,
    #[serde(rename = "type")]
    entity_type: &'a str,
    mentions: Vec<MentionJson<'a>>,
}

#[derive(Serialize)]
struct MentionJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<usize>,
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
}

/// One line, without its line break, with offsets in code points. It parses back to `document`.
pub fn to_json(document: &Document) -> String {
    let ruler = Ruler::new(&document.text, OffsetUnit::CodePoints);
    let chains = document.chains.as_ref();
    let json = DocumentJson {
        id: &document.id,
        lang: document.lang.as_ref().map(Lang::as_str),
        date: document.date.and_then(format_date),
        title: document.title.as_deref(),
        text: &document.text,
        translation: document.translation.as_deref(),
        pair: document.pair.as_deref(),
        chains: chains.map(|chains| chains.iter().map(|chain| chain_json(chain, &ruler)).collect()),
    };
    serde_json::to_string(&json).expect("strings and numbers always serialise")
}

fn chain_json<'a>(chain: &'a Chain, ruler: &Ruler) -> ChainJson<'a> {
    let mention_json = |mention: &'a Mention| MentionJson {
        start: mention.span.as_ref().map(|span| ruler.offset(span.start)),
        end: mention.span.as_ref().map(|span| ruler.offset(span.end)),
        text: &mention.text,
        kind: (mention.kind != MentionKind::Name).then(|| kind_label(mention.kind)),
    };
    ChainJson {
        id: &chain.id,
        entity_type: chain.entity_type.as_str(),
        mentions: chain.mentions.iter().map(mention_json).collect(),
    }
}
