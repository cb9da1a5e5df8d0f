//! A stored chain, and the sentences in which it is mentioned.

use std::ops::Range;

use anyhow::{Context, Result};
use coreflow_core::correction::Reference;
use coreflow_core::document::{Chain, ChainRef, Document, EntityType, Lang};
use coreflow_core::text::{sentences, within_reach};
use coreflow_formats::input::format_date;
use coreflow_store::{Connection, document};
use coreflow_table::{At, Confidence, EntityId, Snapshot};
use serde::Serialize;

use crate::latin::latin;
use crate::missing::Missing;

/// The most of a long sentence that is shown on each side of the mention.
const REACH_BYTES: usize = 300;
const MOST_OTHER_SENTENCES: usize = 50;

/// A chain, as a ruling or a known entity refers to it, and where its document is from.
#[derive(Serialize)]
pub struct Citation {
    pub doc: String,
    pub chain: String,
    pub name: String,
    pub lang: Lang,
    pub date: Option<String>,
    pub url: Option<String>,
    pub source: Option<String>,
}

#[derive(Serialize)]
pub struct Passage {
    pub doc: String,
    pub chain: String,
    pub entity: EntityId,
    #[serde(rename = "type")]
    pub entity_type: EntityType,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latin: Option<String>,
    pub confidence: Confidence,
    pub lang: Lang,
    pub date: Option<String>,
    pub title: Option<String>,
    pub url: Option<String>,
    pub source: Option<String>,
    /// How many the chain has.
    pub mentions: usize,
    /// In pieces, so that no reader has to count offsets.
    pub sentence: Vec<Piece>,
    /// Those with the chain's other mentions, in the order of the text.
    pub other_sentences: Vec<Vec<Piece>>,
}

#[derive(Serialize)]
pub struct Piece {
    pub text: String,
    pub mention: bool,
}

/// A chain with its document.
pub(crate) struct Opened {
    pub at: At,
    pub passage: Passage,
    pub document: Document,
    pub chain: Chain,
}

impl Citation {
    pub(crate) fn of(table: &Snapshot, at: At, document: &Document) -> Self {
        let (Reference { doc, chain, name, .. }, lang) =
            (table.reference(at), table.record(at).header.lang);
        let (name, date) = (name.unwrap_or_default(), document.date.and_then(format_date));
        Self {
            doc,
            chain,
            name,
            lang,
            date,
            url: document.url.clone(),
            source: document.source.clone(),
        }
    }

    /// Less those whose documents have gone since the table's epoch.
    pub(crate) fn all(database: &Connection, table: &Snapshot, chains: &[At]) -> Result<Vec<Self>> {
        let cite = |&at: &At| Ok(document(database, at.slot())?.map(|it| Self::of(table, at, &it)));
        chains.iter().map(cite).filter_map(Result::transpose).collect()
    }
}

impl Opened {
    pub fn named(
        database: &Connection,
        table: &Snapshot,
        ChainRef { doc, chain }: &ChainRef,
    ) -> Result<Self> {
        let found = table.locate(&Reference {
            doc: doc.clone(),
            chain: chain.clone(),
            name: None,
            doubt: false,
        });
        let opened = found.map(|at| Self::at(database, table, at)).transpose()?.flatten();
        let missing = || format!("there is no named chain {chain:?} in a live document {doc:?}");
        Ok(opened.ok_or_else(|| Missing(missing()))?)
    }

    /// `None` if the document has gone since the table's epoch.
    pub fn at(database: &Connection, table: &Snapshot, at: At) -> Result<Option<Self>> {
        let Some(document) = document(database, at.slot())? else { return Ok(None) };
        let (id, row) = (table.record(at).chain_id(at.index()), table.row(at));
        let chain = document.chains.iter().flatten().find(|chain| chain.id == id);
        let chain = chain.context("it is damaged: a chain is not in its document")?.clone();
        let (name, lang) = (table.name(at).written(), table.record(at).header.lang);
        let mut quotes = quotes(&document.text, &chain, name).into_iter();
        let passage = Passage {
            doc: document.id.clone(),
            chain: id.into(),
            entity: row.entity().unwrap_or(EntityId::NONE),
            entity_type: chain.entity_type.clone(),
            name: name.into(),
            latin: latin(name, &chain.entity_type, lang),
            confidence: Confidence(row.confidence),
            lang,
            date: document.date.and_then(format_date),
            title: document.title.clone(),
            url: document.url.clone(),
            source: document.source.clone(),
            mentions: chain.mentions.len(),
            sentence: quotes.next().unwrap_or_else(|| vec![piece(name, true)]),
            other_sentences: quotes.collect(),
        };
        Ok(Some(Self { at, passage, document, chain }))
    }
}

fn piece(text: &str, mention: bool) -> Piece {
    Piece { text: text.to_owned(), mention }
}

/// The sentences that hold a chain's mentions. That of its own name comes first.
fn quotes(text: &str, chain: &Chain, name: &str) -> Vec<Vec<Piece>> {
    let mut spans: Vec<_> = chain.mentions.iter().filter_map(|at| at.span.clone()).collect();
    spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    let end = spans.iter().map(|span| span.end).max().unwrap_or(0);
    let sentences: Vec<_> = sentences(text).take_while(|sentence| sentence.start < end).collect();

    let own = chain.mentions.iter().filter(|mention| mention.text == name);
    let (mut shown, mut quotes) = (Vec::<Range<usize>>::new(), Vec::new());
    for focus in own.filter_map(|mention| mention.span.as_ref()).take(1).chain(&spans) {
        if quotes.len() > MOST_OTHER_SENTENCES {
            break;
        }
        if shown.iter().any(|range| range.start <= focus.start && focus.end <= range.end) {
            continue;
        }
        let [whole, range] = surroundings(text, &sentences, focus);
        let mut pieces = Vec::from_iter((range.start > whole.start).then(|| piece("…", false)));
        pieces.extend(marked(text, &range, &spans));
        pieces.extend((range.end < whole.end).then(|| piece("…", false)));
        quotes.push(pieces);
        shown.push(range);
    }
    quotes
}

/// The sentences that a mention is in, and the part of them that is shown.
pub(crate) fn surroundings(
    text: &str,
    sentences: &[Range<usize>],
    focus: &Range<usize>,
) -> [Range<usize>; 2] {
    let first = sentences.partition_point(|sentence| sentence.end <= focus.start);
    let whole = sentences[first..]
        .iter()
        .take_while(|sentence| sentence.start < focus.end)
        .fold(focus.clone(), |all, next| all.start.min(next.start)..all.end.max(next.end));
    let shown = within_reach(text, &whole, focus, REACH_BYTES);
    [whole, shown]
}

pub(crate) fn marked(text: &str, range: &Range<usize>, spans: &[Range<usize>]) -> Vec<Piece> {
    let (mut pieces, mut done) = (Vec::new(), range.start);
    for span in spans {
        if span.start >= done && span.end <= range.end {
            pieces.push(piece(&text[done..span.start], false));
            pieces.push(piece(&text[span.clone()], true));
            done = span.end;
        }
    }
    pieces.push(piece(&text[done..range.end], false));
    pieces.retain(|piece| !piece.text.is_empty());
    pieces
}
