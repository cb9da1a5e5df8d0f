//! What a frame says: documents, deletes and rulings, or why it cannot be taken.

use std::borrow::Cow;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::frame::quote;
use super::record::{Field, Record, Typed, bare_message};
use super::{Chainer, Frame, Options, Rejection, article, corrections, limits, nesting, spans};
use coreflow_core::document::Line;

/// Where an API's reply keeps its articles.
const LIST_FIELDS: &[&str] =
    &["articles", "articles.results", "posts", "stories", "entries", "items", "results"];
/// Lists, replies and events hold one another no deeper than this.
const WRAPPERS: usize = 3;
/// Mastodon's events that are about no post.
const IDLE_EVENTS: &[&str] = &[
    "notification",
    "notifications_merged",
    "filters_changed",
    "conversation",
    "announcement",
    "announcement.reaction",
    "announcement.delete",
];

pub type Parsed = SmallVec<[Result<Line, Rejection>; 1]>;

/// One result for a line, one an item for a list or an API's reply, and none for a blank frame.
pub fn parse(frame: &Frame, options: &Options, chainer: Chainer) -> Parsed {
    let mut parser = Parser { frame, options, chainer, parsed: Parsed::new() };
    if let Err(cause) = parser.read_frame() {
        parser.reject(&frame.bytes, &cause);
    }
    parser.parsed
}

struct Parser<'a> {
    frame: &'a Frame,
    options: &'a Options,
    chainer: Chainer,
    parsed: Parsed,
}

impl Parser<'_> {
    fn reject(&mut self, bytes: &[u8], cause: &Error) {
        self.parsed.push(Err(Rejection::new(&self.frame.place, bytes, format!("{cause:#}"))));
    }

    fn read_frame(&mut self) -> Result<()> {
        let Frame { bytes, fault, .. } = self.frame;
        if let Some(fault) = fault {
            bail!("{fault}");
        }
        if bytes.is_empty() {
            return Ok(());
        }
        let json = simdutf8::compat::from_utf8(bytes).map_err(|error| {
            anyhow!("invalid UTF-8 at byte {}; save the feed as UTF-8", error.valid_up_to() + 1)
        })?;
        if nesting::is_deeper_than(bytes, limits::NESTING) {
            bail!("JSON nested deeper than the limit of {}", limits::NESTING);
        }
        self.read_value(json, 0).or_else(|cause| match values_in_a_row(json) {
            Some(values) => self.read_items(&values, 0),
            None => Err(cause),
        })
    }

    fn read_value(&mut self, json: &str, depth: usize) -> Result<()> {
        ensure!(depth <= WRAPPERS, "expected a document, found lists within lists");
        if json.trim_ascii_start().starts_with('[') {
            serde_json::from_str::<IgnoredAny>(json)
                .map_err(|error| self.json_error(json, &error, "", depth))?;
            let items = Field(json.trim_ascii()).items()?;
            if !items.first().is_some_and(|first| spans::is_span(*first)) {
                return self.read_items(&items, depth);
            }
            return self.take(Line::Document(article::from_bare_spans(
                &items,
                self.options,
                self.chainer,
            )?));
        }
        // With another field named for the text, `text` may hold anything.
        let is_usual = self.options.fields.text.as_deref().is_none_or(|name| name == "text");
        let typed = if is_usual { Typed::TextAndChains } else { Typed::Chains };
        let record = Record::parse(json, typed)
            .map_err(|(error, field)| self.json_error(json, &error, field, depth))?;
        self.read_record(record, depth)
    }

    fn read_items(&mut self, items: &[Field], depth: usize) -> Result<()> {
        let is_nested = |item: &Field| item.0.starts_with(['{', '[']);
        if !items.is_empty() && !items.iter().any(is_nested) {
            bail!("expected a JSON object, found a list of plain values");
        }
        for (number, item) in (1..).zip(items) {
            if let Err(cause) = self.read_value(item.0, depth + 1) {
                self.reject(item.0.as_bytes(), &cause.context(format!("item {number}")));
            }
        }
        Ok(())
    }

    fn read_record(&mut self, record: Record, depth: usize) -> Result<()> {
        if record.flag("delete")? {
            let id = article::id(&record, self.options)?.context("a delete needs an id")?;
            return self.take(Line::Delete { id });
        }
        if let Some(correction) = corrections::read(&record, self.options, &self.frame.id_prefix)? {
            return self.take(Line::Correction(correction));
        }
        if record.chains.is_none() && !article::has_body(&record, self.options) {
            let mut lists = LIST_FIELDS.iter().filter_map(|name| record.get(name));
            if let Some(list) = lists.find(|field| field.is_list()) {
                return self.read_items(&list.items()?, depth);
            }
            if let Some(event) = record.get("event").filter(|_| record.get("title").is_none()) {
                return self.read_event(&event.word()?, record.get("payload"), depth);
            }
        }
        self.take(Line::Document(article::read(record, self.options, self.chainer)?))
    }

    /// An event of Mastodon's stream. Its payload is JSON, as a rule within a string.
    fn read_event(&mut self, event: &str, payload: Option<Field>, depth: usize) -> Result<()> {
        match (event, payload) {
            ("update" | "status.update", Some(post)) => {
                let json = if post.is_string() { post.word()? } else { Cow::from(post.0) };
                self.read_value(&json, depth + 1)
            }
            ("delete", Some(id)) => self.take(Line::Delete { id: id.word()?.into() }),
            _ if IDLE_EVENTS.contains(&event) => Ok(()),
            _ => bail!("expected a document, found the event {}", quote(event)),
        }
    }

    fn take(&mut self, mut line: Line) -> Result<()> {
        let id = match &mut line {
            Line::Document(document) => &mut document.id,
            Line::Correction(correction) => correction.id_mut(),
            Line::Delete { id } => id,
        };
        id.insert_str(0, &self.frame.id_prefix);
        limits::check(id.len(), limits::ID_BYTES, "bytes in an id")?;
        self.parsed.push(Ok(line));
        Ok(())
    }

    fn json_error(
        &self,
        json: &str,
        error: &serde_json::Error,
        field: &str,
        depth: usize,
    ) -> Error {
        let message = bare_message(error);
        let position = match error.line() as u64 {
            _ if depth > 0 => String::new(),
            0 | 1 => format!(" at byte {}", error.column()),
            line => format!(" on line {}", self.frame.place.line + line - 1),
        };
        match field {
            _ if error.is_eof() => anyhow!("broken JSON: it ends too soon"),
            _ if error.is_syntax() => {
                let line = json.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
                let rest = &line[line.floor_char_boundary(error.column().saturating_sub(1))..];
                anyhow!("broken JSON{position}: {message} near {}", quote(rest.trim_end()))
            }
            "" => anyhow!(message),
            _ => anyhow!("in \"{field}\"{position}: {message}"),
        }
    }
}

/// The values of a line that holds several, as when replies are joined without line breaks.
fn values_in_a_row(json: &str) -> Option<Vec<Field<'_>>> {
    let values = serde_json::Deserializer::from_str(json).into_iter::<&RawValue>();
    let values = values.take(limits::ITEMS + 1).map(|value| {
        value.ok().map(|value| Field(value.get())).filter(|value| value.0.starts_with(['{', '[']))
    });
    values.collect::<Option<Vec<_>>>().filter(|values| (2..=limits::ITEMS).contains(&values.len()))
}
