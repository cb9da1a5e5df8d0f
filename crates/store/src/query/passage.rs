//! A stored chain, and the sentence in which it is named.

use std::ops::Range;

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;

use super::Missing;
use coreflow_core::document::{Chain, ChainRef, Document, Lang};
use coreflow_core::text::sentences;
use coreflow_formats::input::format_date;
use coreflow_pipeline::packing::unpack_body;
use coreflow_pipeline::registry::{Confidence, EntityId};

/// The most of a long sentence that is shown on each side of the mention.
const REACH_BYTES: usize = 300;

/// A chain, as its document's slot and its position there.
pub(super) type Seat = (i64, u32);

#[derive(Serialize)]
pub struct Passage {
    pub doc: String,
    pub chain: String,
    pub entity: EntityId,
    #[serde(rename = "type")]
    pub entity_type: String,
    pub name: String,
    pub confidence: Confidence,
    pub lang: String,
    pub date: Option<String>,
    pub title: Option<String>,
    /// In pieces, so that no reader has to count offsets.
    pub sentence: Vec<Piece>,
}

#[derive(Serialize)]
pub struct Piece {
    pub text: String,
    pub mention: bool,
}

/// A chain with its document.
pub(super) struct Opened {
    pub seat: Seat,
    pub passage: Passage,
    pub document: Document,
    pub chain: Chain,
}

/// Where a chain sits, and its entity.
pub(super) fn locate(database: &Connection, chain: &ChainRef) -> Result<Option<(Seat, EntityId)>> {
    let mut select = database.prepare_cached(
        "SELECT slot, position, entity FROM documents JOIN chains ON document = slot
         WHERE key = ? AND chains.id = ?",
    )?;
    let key = coreflow_core::keys::DocKey::of(&chain.doc).bytes();
    let found =
        select.query_row((key, &chain.chain), |row| Ok(((row.get(0)?, row.get(1)?), row.get(2)?)));
    Ok(found.optional()?)
}

pub(super) fn read_document(database: &Connection, slot: i64) -> Result<Document> {
    let mut select = database.prepare_cached("SELECT body FROM bodies WHERE slot = ?")?;
    unpack_body(&select.query_row([slot], |row| row.get::<_, Vec<u8>>(0))?)
}

impl Opened {
    pub fn named(database: &Connection, chain: &ChainRef) -> Result<Self> {
        let (seat, _) = locate(database, chain)?.ok_or_else(|| {
            let ChainRef { doc, chain } = chain;
            Missing(format!("there is no named chain {chain:?} in a live document {doc:?}"))
        })?;
        Self::at(database, seat)
    }

    pub fn at(database: &Connection, seat: Seat) -> Result<Self> {
        let document = read_document(database, seat.0)?;
        let mut select = database.prepare_cached(
            "SELECT id, entity, type, name, confidence FROM chains
             WHERE document = ? AND position = ?",
        )?;
        let mut passage = select.query_row(seat, |row| {
            Ok(Passage {
                doc: document.id.clone(),
                chain: row.get(0)?,
                entity: row.get(1)?,
                entity_type: row.get(2)?,
                name: row.get(3)?,
                confidence: Confidence(row.get(4)?),
                lang: document.lang.unwrap_or(Lang::UNKNOWN).to_string(),
                date: document.date.and_then(format_date),
                title: document.title.clone(),
                sentence: Vec::new(),
            })
        })?;
        let chain = document.chains.iter().flatten().find(|chain| chain.id == passage.chain);
        let chain = chain.context("it is damaged: a chain is not in its document")?.clone();
        passage.sentence = sentence(&document.text, &chain, &passage.name);
        Ok(Self { seat, passage, document, chain })
    }
}

/// The sentence of the chain's own name, or else of its first mention that is in the text.
fn sentence(text: &str, chain: &Chain, name: &str) -> Vec<Piece> {
    let piece = |text: &str, mention| Piece { text: text.to_owned(), mention };
    let own = chain.mentions.iter().filter(|mention| mention.text == name);
    let Some(focus) = own.chain(&chain.mentions).find_map(|mention| mention.span.clone()) else {
        return vec![piece(name, true)];
    };
    let whole = sentences(text)
        .take_while(|sentence| sentence.start < focus.end)
        .filter(|sentence| sentence.end > focus.start)
        .fold(focus.clone(), |all, next| all.start.min(next.start)..all.end.max(next.end));
    let start = text.floor_char_boundary(whole.start.max(focus.start.saturating_sub(REACH_BYTES)));
    let end = text.ceil_char_boundary(whole.end.min(focus.end + REACH_BYTES));

    let mut spans: Vec<Range<usize>> =
        chain.mentions.iter().filter_map(|mention| mention.span.clone()).collect();
    spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    let mut pieces = Vec::from_iter((start > whole.start).then(|| piece("…", false)));
    let mut done = start;
    for span in spans {
        if span.start >= done && span.end <= end {
            pieces
                .extend([piece(&text[done..span.start], false), piece(&text[span.clone()], true)]);
            done = span.end;
        }
    }
    pieces.push(piece(&text[done..end], false));
    pieces.extend((end < whole.end).then(|| piece("…", false)));
    pieces.retain(|piece| !piece.text.is_empty());
    pieces
}
