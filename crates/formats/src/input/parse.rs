//! What a frame says: documents, deletes and rulings, or why it cannot be taken.

use std::borrow::Cow;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::frame::{Frame, Rejection, quote};
use super::json::bare_message;
use super::options::Options;
use super::record::{Field, Record, Typed};
use super::reply::{self, Inherited};
use super::spans::{self, Chainer};
use super::warning::{Cautions, Kind, Warning};
use super::{article, body, corrections, limits, nesting};
use coreflow_core::document::Line;

/// Lists, replies and events hold one another no deeper than this.
const WRAPPERS: usize = 3;
/// Events that are about no article: signs of life, and then Mastodon's.
const IDLE_EVENTS: &[&str] = &[
    "ping",
    "heartbeat",
    "keepalive",
    "keep-alive",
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
    parse_with_warnings(frame, options, chainer).0
}

/// As [`parse`], with what the user should know about the lines that were taken.
pub fn parse_with_warnings(
    frame: &Frame,
    options: &Options,
    chainer: Chainer,
) -> (Parsed, Vec<Warning>) {
    let (parsed, cautions, inherited) = Default::default();
    let mut parser = Parser { frame, options, chainer, parsed, cautions, inherited };
    if let Err(cause) = parser.read_frame() {
        parser.cautions.clear();
        parser.parsed.push(Err(frame.rejection(format!("{cause:#}"))));
    }
    let warnings = parser.cautions.iter();
    let warnings = warnings.map(|(kind, cause)| Warning::new(&frame.place, *kind, cause));
    (parser.parsed, warnings.collect())
}

struct Parser<'a> {
    frame: &'a Frame,
    options: &'a Options,
    chainer: Chainer,
    parsed: Parsed,
    cautions: Cautions,
    /// From the reply whose items are being read.
    inherited: Inherited,
}

impl Parser<'_> {
    fn reject(&mut self, bytes: &[u8], cause: &Error) {
        self.parsed.push(Err(Rejection::new(&self.frame.place, bytes, format!("{cause:#}"))));
    }

    fn read_frame(&mut self) -> Result<()> {
        let Frame { bytes, cells, fault, .. } = self.frame;
        if let Some(fault) = fault {
            bail!("{fault}");
        }
        if !cells.is_empty() {
            return self.read_record(Record::of_cells(cells, self.typed())?, 0);
        }
        if bytes.is_empty() {
            return Ok(());
        }
        let json = simdutf8::compat::from_utf8(bytes).map_err(|error| {
            anyhow!("invalid UTF-8 at byte {}; save the feed as UTF-8", error.valid_up_to() + 1)
        })?;
        check_nesting(bytes)?;
        self.read_value(json, 0).or_else(|cause| match values_in_a_row(json) {
            Some(values) => self.read_items(&values, 0),
            None => self.read_mended(json).unwrap_or(Err(cause)),
        })
    }

    fn read_mended(&mut self, json: &str) -> Option<Result<()>> {
        match reply::without_nan(json) {
            Some(mended) => Some(self.read_value(&mended, 0)),
            None => self.read_mended_reply(json),
        }
    }

    /// With another field named for the text, `text` may hold anything.
    fn typed(&self) -> Typed {
        let is_usual = self.options.fields.text.as_deref().is_none_or(|name| name == "text");
        if is_usual { Typed::TextAndChains } else { Typed::Chains }
    }

    /// One stray backslash would cost a whole reply. A line of one document is left to its sender.
    fn read_mended_reply(&mut self, json: &str) -> Option<Result<()>> {
        let mended = Some(reply::mend_strings(json)).filter(|mended| mended != json)?;
        let record = Record::parse(&mended, Typed::TextAndChains).ok()?;
        let list = self.list_of(&record)?;
        let cause = "stray backslashes or control characters in the reply were mended";
        self.cautions.push((Kind::MendedJson, cause.into()));
        Some(self.read_reply(&record, list, 0))
    }

    fn read_value(&mut self, json: &str, depth: usize) -> Result<()> {
        ensure!(depth <= WRAPPERS, "expected a document, found lists within lists");
        if json.trim_ascii_start().starts_with('[') {
            serde_json::from_str::<IgnoredAny>(json)
                .map_err(|error| self.json_error(json, &error, "", depth))?;
            let items = Field::json(json.trim_ascii()).items()?;
            if !items.first().is_some_and(|first| spans::is_span(*first)) {
                return self.read_items(&items, depth);
            }
            return self.take(Line::Document(article::from_bare_spans(
                &items,
                self.options,
                self.chainer,
            )?));
        }
        let mut record = Record::parse(json, self.typed())
            .map_err(|(error, field)| self.json_error(json, &error, field, depth))?;
        record.read_headings(&self.options.fields, self.typed());
        self.read_record(record, depth)
    }

    fn read_items(&mut self, items: &[Field], depth: usize) -> Result<()> {
        let is_nested = |item: &Field| item.0.starts_with(['{', '[']);
        if !items.is_empty() && !items.iter().any(is_nested) {
            bail!("expected a JSON object, found a list of plain values");
        }
        for (number, item) in (1..).zip(items) {
            let earlier = self.cautions.len();
            if let Err(cause) = self.read_value(item.0, depth + 1) {
                self.cautions.truncate(earlier);
                self.reject(item.0.as_bytes(), &cause.context(format!("item {number}")));
            }
            for (_, cause) in &mut self.cautions[earlier..] {
                cause.insert_str(0, &format!("item {number}: "));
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
        if let Some(list) = self.list_of(&record) {
            return self.read_reply(&record, list, depth);
        }
        if self.is_bodiless(&record)
            && let Some(event) = record.get("event").filter(|_| record.get("title").is_none())
        {
            return self.read_event(&event.word()?, record.get("payload"), depth);
        }
        // In Mastodon, a boost has no text of its own.
        if let Some(post) = record.get("reblog").filter(|post| post.get("content").is_some()) {
            return self.read_value(post.0, depth + 1);
        }
        if reply::holds_no_article(&record, depth == 0) {
            return Ok(());
        }
        let (options, cautions) = (self.options, &mut self.cautions);
        let document = article::read(record, &self.inherited, options, self.chainer, cautions)?;
        self.take(Line::Document(document))
    }

    fn is_bodiless(&self, record: &Record) -> bool {
        record.chains.is_none() && !body::has_body(record, self.options)
    }

    fn list_of<'j>(&self, record: &Record<'j>) -> Option<Field<'j>> {
        let usual = || self.is_bodiless(record).then(|| reply::usual_list(record))?;
        reply::chosen_list(record, self.options).or_else(usual)
    }

    fn read_reply(&mut self, reply: &Record, list: Field, depth: usize) -> Result<()> {
        let outer = std::mem::replace(&mut self.inherited, Inherited::of(reply));
        let read = list.items().and_then(|items| self.read_items(&items, depth));
        self.inherited = outer;
        read
    }

    /// A named event of a stream, such as Mastodon's. Its payload is JSON, as a rule in a string.
    fn read_event(&mut self, event: &str, payload: Option<Field>, depth: usize) -> Result<()> {
        if IDLE_EVENTS.contains(&event) {
            return Ok(());
        }
        let unknown = || anyhow!("expected a document, found the event {}", quote(event));
        let payload = payload.ok_or_else(unknown)?;
        let is_word = payload.is_string() || payload.is_number();
        let json = if is_word { payload.word()? } else { Cow::from(payload.0) };
        match (event, json.starts_with(['{', '['])) {
            ("delete", false) => self.take(Line::Delete { id: json.into() }),
            ("delete", true) => {
                let record = Field::json(&json).object().unwrap_or_default();
                let id = article::id(&record, self.options)?.context("a delete needs an id")?;
                self.take(Line::Delete { id })
            }
            (_, true) => {
                check_nesting(json.as_bytes())?;
                self.read_value(&json, depth + 1)
            }
            (_, false) => Err(unknown()),
        }
    }

    fn take(&mut self, mut line: Line) -> Result<()> {
        let id = match &mut line {
            Line::Document(document) => &mut document.id,
            Line::Correction(correction) => &mut correction.id,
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

fn check_nesting(json: &[u8]) -> Result<()> {
    let limit = limits::NESTING;
    ensure!(!nesting::is_deeper_than(json, limit), "JSON nested deeper than the limit of {limit}");
    Ok(())
}

/// The values of a line that holds several, as when replies are joined without line breaks.
fn values_in_a_row(json: &str) -> Option<Vec<Field<'_>>> {
    let values = serde_json::Deserializer::from_str(json).into_iter::<&RawValue>();
    let values = values.take(limits::ITEMS + 1).map(|value| {
        value
            .ok()
            .map(|value| Field::json(value.get()))
            .filter(|value| value.0.starts_with(['{', '[']))
    });
    values.collect::<Option<Vec<_>>>().filter(|values| (2..=limits::ITEMS).contains(&values.len()))
}
