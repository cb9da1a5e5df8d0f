//! A stored chain, and the sentences in which it is mentioned.

use std::ops::Range;

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;

use super::catalog::Doc;
use super::latin::latin;
use super::missing::Missing;
use coreflow_core::document::{Chain, ChainRef, Document, Lang};
use coreflow_core::keys::DocKey;
use coreflow_core::text::sentences;
use coreflow_formats::input::format_date;
use coreflow_pipeline::packing::unpack_body;
use coreflow_pipeline::registry::Confidence;

use crate::entity_key::EntityKey;

/// The most of a long sentence that is shown on each side of the mention.
const REACH_BYTES: usize = 300;
const MOST_OTHER_SENTENCES: usize = 50;

/// A chain, as its document's slot in the store and its position there.
pub(super) type Place = (i64, u32);

/// A chain, as a ruling or a known entity refers to it, and where its document is from.
#[derive(Serialize)]
pub struct Citation {
    pub doc: String,
    pub chain: String,
    pub name: String,
    pub lang: String,
    pub date: Option<String>,
    pub url: Option<String>,
    pub source: Option<String>,
}

#[derive(Serialize)]
pub struct Passage {
    pub doc: String,
    pub chain: String,
    pub entity: EntityKey,
    #[serde(rename = "type")]
    pub entity_type: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latin: Option<String>,
    pub confidence: Confidence,
    pub lang: String,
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
pub(super) struct Opened {
    pub place: Place,
    pub passage: Passage,
    pub document: Document,
    pub chain: Chain,
}

impl Citation {
    /// `None` if the document has changed since the catalog read it.
    pub(super) fn of(database: &Connection, document: &Doc, position: u32) -> Result<Option<Self>> {
        let mut select = database.prepare_cached(
            "SELECT documents.id, chains.id, name, url, source
             FROM documents JOIN chains ON document = slot
             WHERE slot = ? AND key = ? AND position = ?",
        )?;
        let found = select.query_row((document.arrival, document.key, position), |row| {
            Ok(Self {
                doc: row.get(0)?,
                chain: row.get(1)?,
                name: row.get(2)?,
                lang: document.lang.to_string(),
                date: document.date.and_then(format_date),
                url: row.get(3)?,
                source: row.get(4)?,
            })
        });
        let found = found.optional()?;
        let is_whole = |it: &Self| coreflow_core::keys::DocKey::of(&it.doc).bytes() == document.key;
        anyhow::ensure!(
            found.iter().all(is_whole),
            "it is damaged: a document's id fails its checksum"
        );
        Ok(found)
    }
}

pub(super) fn read_document(database: &Connection, slot: i64) -> Result<Document> {
    let mut select = database.prepare_cached("SELECT body FROM bodies WHERE slot = ?")?;
    unpack_body(&select.query_row([slot], |row| row.get::<_, Vec<u8>>(0))?)
}

impl Opened {
    pub fn named(database: &Connection, ChainRef { doc, chain, .. }: &ChainRef) -> Result<Self> {
        let mut select = database.prepare_cached(
            "SELECT slot, position FROM documents JOIN chains ON document = slot
             WHERE key = ? AND chains.id = ?",
        )?;
        let place = select.query_row((DocKey::of(doc).bytes(), chain), |row| row.try_into());
        let missing = || format!("there is no named chain {chain:?} in a live document {doc:?}");
        Self::at(database, place.optional()?.ok_or_else(|| Missing(missing()))?)
    }

    /// `None` if the document has changed since the catalog read it.
    pub fn listed(database: &Connection, document: &Doc, position: u32) -> Result<Option<Self>> {
        let found = Citation::of(database, document, position)?;
        found.map(|_| Self::at(database, (document.arrival, position))).transpose()
    }

    fn at(database: &Connection, place: Place) -> Result<Self> {
        let document = read_document(database, place.0)?;
        let mut select = database.prepare_cached(
            "SELECT id, entity, type, name, confidence FROM chains
             WHERE document = ? AND position = ?",
        )?;
        let (id, entity, entity_type, name, confidence): (String, _, _, String, _) =
            select.query_row(place, |row| row.try_into())?;
        let chain = document.chains.iter().flatten().find(|chain| chain.id == id);
        let chain = chain.context("it is damaged: a chain is not in its document")?.clone();
        let lang = document.lang.unwrap_or(Lang::UNKNOWN);
        let mut quotes = quotes(&document.text, &chain, &name).into_iter();
        let passage = Passage {
            doc: document.id.clone(),
            chain: id,
            entity,
            entity_type,
            latin: latin(&name, &chain.entity_type, lang),
            confidence: Confidence(confidence),
            lang: lang.to_string(),
            date: document.date.and_then(format_date),
            title: document.title.clone(),
            url: document.url.clone(),
            source: document.source.clone(),
            mentions: chain.mentions.len(),
            sentence: quotes.next().unwrap_or_else(|| vec![piece(&name, true)]),
            other_sentences: quotes.collect(),
            name,
        };
        Ok(Self { place, passage, document, chain })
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
        let first = sentences.partition_point(|sentence| sentence.end <= focus.start);
        let whole = sentences[first..]
            .iter()
            .take_while(|sentence| sentence.start < focus.end)
            .fold(focus.clone(), |all, next| all.start.min(next.start)..all.end.max(next.end));
        let range = shorten(text, &whole, focus);
        let mut pieces = Vec::from_iter((range.start > whole.start).then(|| piece("…", false)));
        pieces.extend(marked(text, &range, &spans));
        pieces.extend((range.end < whole.end).then(|| piece("…", false)));
        quotes.push(pieces);
        shown.push(range);
    }
    quotes
}

/// What is within reach of the mention. No word is cut, but in text without spaces.
fn shorten(text: &str, whole: &Range<usize>, focus: &Range<usize>) -> Range<usize> {
    let start = text.floor_char_boundary(whole.start.max(focus.start.saturating_sub(REACH_BYTES)));
    let end = text.ceil_char_boundary(whole.end.min(focus.end + REACH_BYTES));
    let first_space = text[start..focus.start].find(' ').filter(|_| start > whole.start);
    let last_space = text[focus.end..end].rfind(' ').filter(|_| end < whole.end);
    start + first_space.map_or(0, |space| space + 1)..last_space.map_or(end, |at| focus.end + at)
}

fn marked(text: &str, range: &Range<usize>, spans: &[Range<usize>]) -> Vec<Piece> {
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
