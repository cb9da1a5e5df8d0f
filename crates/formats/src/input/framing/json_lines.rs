//! JSON input, cut into lines. No more of a line is held than the limit allows.

use std::mem::take;

use serde::de::IgnoredAny;

use super::assemble::Assembler;
use super::framer::{Arrival, FEED_ENDS, Framer, Outbox, Successor, opens_feed, opens_json};
use crate::input::limits;

pub struct JsonLines {
    assembler: Assembler,
    /// The number of the line being read.
    number: u64,
    line: Vec<u8>,
    oversize: bool,
    /// Until the first line of JSON, lines are passed over.
    skipping: bool,
    /// Why they are, which is said once.
    cause: Option<String>,
}

impl JsonLines {
    pub fn new(outbox: Outbox, first_line: u64) -> Self {
        Self {
            assembler: Assembler::with_outbox(outbox),
            number: first_line,
            line: Vec::new(),
            oversize: false,
            skipping: false,
            cause: None,
        }
    }

    /// For input that starts in no known format. It may yet be a feed with a bad start.
    pub fn after_unknown(outbox: Outbox, cause: String) -> Self {
        Self { skipping: true, cause: Some(cause), ..Self::new(outbox, 1) }
    }

    fn extend_line(&mut self, bytes: &[u8]) {
        let counted = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        self.oversize |= self.line.len() + counted.len() > limits::LINE_BYTES;
        if self.oversize {
            self.line = Vec::new();
        } else {
            self.line.extend_from_slice(bytes);
        }
    }

    fn line_is_whole(&self) -> bool {
        !self.assembler.is_within_value()
            && matches!(self.line.last(), Some(b'}' | b']'))
            && serde_json::from_slice::<IgnoredAny>(&self.line).is_ok()
    }

    fn pass_line(&mut self) {
        let line = take(&mut self.line);
        if take(&mut self.oversize) {
            return self.assembler.push_oversize(self.number);
        }
        self.skipping = self.skipping && !opens_json(&line) && !opens_feed(&line);
        if !self.skipping {
            return self.assembler.push(self.number, line);
        }
        match self.cause.take_if(|_| !line.trim_ascii().is_empty()) {
            Some(cause) => self.assembler.reject(self.number, line, cause),
            None => self.assembler.push(self.number, Vec::new()),
        }
    }
}

impl Framer for JsonLines {
    fn push(&mut self, bytes: &[u8]) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', bytes) {
            self.extend_line(&bytes[start..end]);
            self.pass_line();
            if let Some(feed) = &mut self.assembler.feed {
                return feed.extend_from_slice(&bytes[end..]);
            }
            self.number += 1;
            start = end + 1;
        }
        self.extend_line(&bytes[start..]);
    }

    fn pause(&mut self) {
        // An API's reply has no line break at its end, and the next may be an hour away.
        if self.line_is_whole() {
            self.pass_line();
        }
        self.assembler.pause();
    }

    fn finish(&mut self, damage: Option<&str>) {
        let Some(cause) = damage else {
            if self.oversize || !self.line.is_empty() {
                self.pass_line();
            }
            return self.assembler.finish();
        };
        if self.line_is_whole() {
            self.pass_line();
        }
        self.assembler.reject(self.number, take(&mut self.line), cause.into());
    }

    fn is_at_rest(&self) -> bool {
        self.line.is_empty() && !self.oversize && !self.skipping && self.assembler.is_at_rest()
    }

    fn outbox(&mut self) -> &mut Outbox {
        self.assembler.outbox()
    }

    /// Feeds of both kinds may be fetched into one pipe.
    fn successor(&mut self, arrival: Arrival) -> Option<Successor> {
        let ends_feed = |tag: &&str| self.line.trim_ascii_end().ends_with(tag.as_bytes());
        if arrival != Arrival::More && FEED_ENDS.iter().any(ends_feed) {
            self.pass_line();
        }
        let feed = self.assembler.feed.take()?;
        Some(Successor::Xml(take(self.outbox()), self.number, feed))
    }
}
