//! Finding where each XML document ends, as when a feed is fetched into a pipe again and again.

use std::mem::take;

use memchr::memmem;

use super::framer::{Arrival, Framer, Outbox, line_breaks, without_mark};
use super::json_lines::{JsonLines, opens_json};
use super::rss;
use crate::input::limits;

/// What starts and ends each stretch in which a tag is no tag.
const OPAQUE: &[(&[u8], &[u8])] = &[(b"<![CDATA[", b"]]>"), (b"<!--", b"-->"), (b"<!ENTITY", b"]")];
/// Enough of a tag to hold its name.
const TAG_BYTES: usize = 64;
/// A document that is no feed is held no further than this.
const FOREIGN_BYTES: usize = 1 << 16;

pub struct XmlDocuments {
    outbox: Outbox,
    buffer: Vec<u8>,
    /// Where the current document starts, as a byte of the buffer and as a line of the input.
    start: usize,
    line: u64,
    scanned: usize,
    /// What ends the opaque stretch that the scan is in.
    awaited: Option<&'static [u8]>,
    root: Option<String>,
    /// The current document has been refused, and only its end is looked for.
    refused: bool,
}

impl XmlDocuments {
    pub fn new(outbox: Outbox) -> Self {
        Self {
            outbox,
            buffer: Vec::new(),
            start: 0,
            line: 1,
            scanned: 0,
            awaited: None,
            root: None,
            refused: false,
        }
    }

    /// Scans on to the root's closing tag or, in a document that was cut short, the next one's start.
    fn find_end(&mut self) -> Option<usize> {
        loop {
            let rest = &self.buffer[self.scanned..];
            if let Some(awaited) = self.awaited {
                let found = memmem::find(rest, awaited);
                self.scanned += found.unwrap_or(rest.len().saturating_sub(awaited.len()));
                found?;
                self.awaited = None;
                continue;
            }
            self.scanned += memchr::memchr(b'<', rest).unwrap_or(rest.len());
            let tag = &self.buffer[self.scanned..self.buffer.len().min(self.scanned + TAG_BYTES)];
            let close = memchr::memchr(b'>', tag);
            if close.is_none() && tag.len() < TAG_BYTES {
                return None;
            }
            match (&self.root, &tag[1..], close) {
                (Some(_), [b'?', b'x', b'm', b'l', b' ', ..], _) => return Some(self.scanned),
                (Some(root), [b'/', name @ ..], Some(close))
                    if tag_name(name).eq_ignore_ascii_case(root.as_bytes()) =>
                {
                    return Some(self.scanned + close + 1);
                }
                (None, name, _) if name[0].is_ascii_alphabetic() => {
                    self.root = Some(String::from_utf8_lossy(tag_name(name)).into_owned());
                }
                _ => {}
            }
            let opaque = OPAQUE.iter().find(|(start, _)| tag.starts_with(start));
            self.awaited = opaque.map(|(_, end)| *end);
            self.scanned += 1;
        }
    }

    fn close_document(&mut self, end: usize) {
        self.skip_space(end);
        let document = &self.buffer[self.start..end];
        match self.root.as_deref() {
            _ if self.refused => {}
            Some(root) if rss::is_feed(root) => rss::read(document, self.line, &mut self.outbox),
            // Caches like to sign a feed with a comment after its end.
            None if document.is_empty() || document.starts_with(b"<!--") && self.line > 1 => {}
            root => self.outbox.reject(self.line, not_a_feed(root)),
        }
        self.skip_to(end);
        self.outbox.count_through(self.line);
        (self.root, self.refused, self.scanned) = (None, false, end);
    }

    fn skip_space(&mut self, end: usize) {
        self.skip_to(end - self.buffer[self.start..end].trim_ascii_start().len());
    }

    fn skip_to(&mut self, byte: usize) {
        self.line += line_breaks(&self.buffer[self.start..byte]);
        self.start = byte;
    }

    fn is_feed(&self) -> bool {
        self.root.as_deref().is_some_and(rss::is_feed)
    }

    fn is_before_json(&self) -> bool {
        let next = without_mark(&self.buffer[self.start..]).trim_ascii_start();
        self.root.is_none() && !self.refused && matches!(next.first(), Some(b'{' | b'['))
    }

    /// Whether markup that never ended is followed by an object on the last whole line.
    fn holds_json_lines(&self) -> bool {
        let is_object = |line: &[u8]| opens_json(line) && line.trim_ascii_end().ends_with(b"}");
        let mut last_lines = self.buffer[self.start..].rsplit(|byte| *byte == b'\n').take(2);
        !self.is_feed() && !self.refused && last_lines.any(is_object)
    }

    fn refuse_if_too_long(&mut self) {
        let limit = if self.is_feed() { limits::FEED_BYTES } else { FOREIGN_BYTES };
        if !self.refused && self.buffer.len() - self.start > limit {
            let too_long = self.is_feed().then(|| limits::too_long("feed", limit));
            self.skip_space(self.scanned);
            self.outbox.reject(self.line, too_long.unwrap_or(not_a_feed(self.root.as_deref())));
            self.outbox.count_through(self.line);
            self.refused = true;
        }
    }
}

fn tag_name(tag: &[u8]) -> &[u8] {
    tag.split(|byte| byte.is_ascii_whitespace() || b"/>".contains(byte)).next().unwrap_or(tag)
}

fn not_a_feed(root: Option<&str>) -> String {
    match root {
        Some(root) if root.eq_ignore_ascii_case("html") => {
            "this is a web page, which is not read; give its feed, or extract its article".into()
        }
        Some(root) => format!("this is XML with the root <{root}>; only RSS and Atom are read"),
        None => "expected RSS or Atom, found no element".into(),
    }
}

impl Framer for XmlDocuments {
    fn push(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
        while !self.is_before_json() {
            let Some(end) = self.find_end() else { break };
            self.close_document(end);
        }
        if !self.is_before_json() && !self.holds_json_lines() {
            self.refuse_if_too_long();
        }
        if self.refused {
            self.skip_to(self.scanned);
        }
        self.buffer.drain(..self.start);
        self.scanned -= take(&mut self.start);
    }

    fn finish(&mut self, damage: Option<&str>) {
        let last_line = self.line + line_breaks(&self.buffer);
        let last_line = last_line - u64::from(self.buffer.ends_with(b"\n"));
        let content_end = self.buffer.trim_ascii_end().len();
        self.close_document(content_end);
        if let Some(cause) = damage {
            self.outbox.reject(last_line, cause);
        }
        self.outbox.count_through(last_line);
    }

    fn outbox(&mut self) -> &mut Outbox {
        &mut self.outbox
    }

    /// A stream of an API's replies may start with a proxy's error page, whole or in part.
    fn successor(&mut self, arrival: Arrival) -> Option<Box<dyn Framer>> {
        let is_settled = arrival != Arrival::More || self.buffer.len() > FOREIGN_BYTES;
        if !(self.is_before_json() || is_settled && self.holds_json_lines()) {
            return None;
        }
        let mut lines = JsonLines::new(take(&mut self.outbox), self.line);
        lines.push(&self.buffer);
        Some(Box::new(lines))
    }
}
