//! A document as a line of input.

use serde::Serialize;

use super::chains::kind_label;
use super::date::format_date;
use super::offsets::{OffsetUnit, Ruler};
use coreflow_core::document::{Chain, Document, Lang, Mention, MentionKind};

#[derive(Serialize)]
struct DocumentJson<'a> {
    id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    lang: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    date: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'a str>,
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    translation: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pair: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    chains: Option<Vec<ChainJson<'a>>>,
    /// Text without chains is tidied as it is read, and twice is not once: `&amp;lt;`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    verbatim: bool,
}

#[derive(Serialize)]
struct ChainJson<'a> {
    id: &'a str,
    #[serde(rename = "type")]
    entity_type: &'a str,
    mentions: Vec<MentionJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    boilerplate: bool,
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
        url: document.url.as_deref(),
        source: document.source.as_deref(),
        text: &document.text,
        translation: document.translation.as_deref(),
        pair: document.pair.as_deref(),
        chains: chains.map(|chains| chains.iter().map(|chain| chain_json(chain, &ruler)).collect()),
        verbatim: chains.is_none(),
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
        score: chain.score.map(|percent| f32::from(percent) / 100.0),
        boilerplate: chain.boilerplate,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::input::{Frame, Options, parse};
    use coreflow_core::document::Line;

    fn read(json: String) -> Document {
        let frame = Frame::of_line("test", 1, json.into());
        match parse(&frame, &Options::default(), |_, _, _| Vec::new()).pop() {
            Some(Ok(Line::Document(document))) => document,
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn a_written_document_reads_back_the_same() {
        let pieces = ["Ann", "Рой", "😀", " ", "\n", "<p>", "&lt;b&gt;", "&amp;lt;", "[+9 chars]"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let mut text = || -> String {
                (0..random.usize(..6)).filter_map(|_| random.choice(pieces)).collect()
            };
            let mut given = json!({"title": text(), "content": text(), "summary": text()});
            given["translation"] = json!(random.choice([None, Some("Ann")]));
            given["date"] = json!(random.choice(["None", "2026-03-01", "1969-07-20T20:17:40Z"]));
            given["language"] = json!(random.choice(["", "English", "ceb"]));
            let mentions = json!([{"text": "Ann"}, {"text": "Рой", "kind": "NOM"}]);
            let mut chains = json!([{"id": 1, "type": "gpe", "mentions": mentions}]);
            chains[0]["score"] = json!(random.f32() * 2.0);
            chains[0]["boilerplate"] = json!(random.bool());
            given["chains"] = json!(random.choice([json!(null), json!([]), chains]));
            let document = read(given.to_string());
            assert_eq!(read(to_json(&document)), document, "{given}");
        }
    }
}
