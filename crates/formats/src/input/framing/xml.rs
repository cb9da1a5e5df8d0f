//! Finding where each XML document ends, as when feeds are fetched into a pipe again and again, and
//! where its items are. No parser is asked, since a document may be broken or cut anywhere.

use std::mem::take;
use std::ops::Range;

use memchr::memmem;

use super::framer::{
    Arrival, BYTE_ORDER_MARK, FEED_ENDS, Framer, Outbox, Successor, line_breaks, opens_json,
    without_mark,
};
use super::rss::{self, Outline};
use crate::input::limits;

/// What opens and closes a stretch in which a tag is no tag.
type Opaque = (&'static [u8], &'static [u8]);
const COMMENT: Opaque = (b"<!--", b"-->");
const OPAQUE: &[Opaque] = &[(b"<![CDATA[", b"]]>"), COMMENT, (b"<!ENTITY", b"]")];
/// No more of a tag is waited for.
const TAG_BYTES: usize = 1 << 10;
/// A document that is no feed is held no further than this.
const FOREIGN_BYTES: usize = 1 << 16;

#[derive(Default)]
pub struct XmlDocuments {
    outbox: Outbox,
    buffer: Vec<u8>,
    /// Where the current document starts, as a byte of the buffer and as a line of the input.
    start: usize,
    line: u64,
    scanned: usize,
    ends_line: bool,
    document: Document,
}

/// What the scan has found of the current document. Positions count from its start.
#[derive(Default)]
struct Document {
    root: Option<String>,
    has_mark: bool,
    is_whole: bool,
    /// The opaque stretch that the scan is in, and where it was opened.
    opaque: Option<(Opaque, usize)>,
    /// Items that are closed, without any within them.
    items: Vec<Range<usize>>,
    /// Where each open item starts, and the length of its tag's name.
    open_items: Vec<(usize, usize)>,
    /// It has been refused, and only its end is looked for.
    refused: bool,
}

impl Document {
    fn is_feed(&self) -> bool {
        self.root.as_deref().is_some_and(rss::is_feed)
    }

    /// Whether this tag starts another document, so that this one was cut short.
    fn is_cut_by(&self, name: &str, tag: &[u8]) -> bool {
        self.root.as_deref().is_some_and(|root| {
            (matches!(name, "rss" | "feed") || name == root && self.is_feed())
                && tag.contains(&b'=')
        })
    }

    fn close_item(&mut self, name: &str, end: usize) {
        if let Some((start, _)) = self.open_items.pop_if(|(_, length)| *length == name.len()) {
            self.items.truncate(self.items.partition_point(|item| item.start < start));
            self.items.push(start..end);
        }
    }

    fn outline(&self) -> Outline {
        let closed = self.items.iter().map(|item| (item.start, Some(item.end)));
        let open = self.open_items.iter().map(|(start, _)| (*start, None));
        let mut items: Vec<_> = closed.chain(open).collect();
        items.sort_unstable();
        Outline { items, is_whole: self.is_whole, has_mark: self.has_mark }
    }
}

impl XmlDocuments {
    pub fn new(outbox: Outbox, line: u64) -> Self {
        Self { outbox, line, ..Self::default() }
    }

    /// `is_all` says that no more of the current document will come.
    fn read_documents(&mut self, is_all: bool) {
        loop {
            self.skip_space();
            if self.is_before_json() {
                break;
            }
            let Some(end) = self.find_end(is_all) else { break };
            self.close_document(end);
        }
    }

    /// Scans on to the root's closing tag or, in a document that was cut short, the next one's start.
    fn find_end(&mut self, is_all: bool) -> Option<usize> {
        loop {
            if let Some((opaque, opened)) = self.document.opaque {
                self.pass_opaque(opaque, opened, is_all)?;
                // Caches like to sign a feed with a comment after its end.
                if opaque == COMMENT && opened == 0 && self.buffer[..self.scanned].ends_with(b"-->")
                {
                    self.document.is_whole = true;
                    return Some(self.scanned);
                }
            }
            let rest = &self.buffer[self.scanned..];
            self.scanned += memchr::memchr(b'<', rest).unwrap_or(rest.len());
            let (at, document) = (self.scanned - self.start, &mut self.document);
            let rest = &self.buffer[self.scanned..self.buffer.len().min(self.scanned + TAG_BYTES)];
            let tag = match memchr::memchr2(b'>', b'<', rest.get(1..)?) {
                Some(last) => &rest[..last + 2],
                None if rest.len() == TAG_BYTES => rest,
                None => return None,
            };
            let (name, is_closed) = (tag_name(tag), tag.ends_with(b">"));
            match tag[1] {
                b'?' if name == "?xml" && (at > 0 || document.refused) => {
                    return Some(self.scanned);
                }
                b'/' if is_closed => {
                    let name = tag_name(&tag[1..]);
                    if rss::is_item(name) {
                        document.close_item(name, at + tag.len());
                    }
                    if document.root.as_ref().is_some_and(|root| root.eq_ignore_ascii_case(name)) {
                        document.is_whole = true;
                        return Some(self.scanned + tag.len());
                    }
                }
                b'!' if !document.refused => {
                    let opaque = OPAQUE.iter().find(|(opening, _)| tag.starts_with(opening));
                    document.opaque = opaque.map(|&opaque| (opaque, at));
                }
                _ if document.is_cut_by(name, tag) => return Some(self.scanned),
                first if first.is_ascii_alphabetic() => {
                    let is_empty = tag.ends_with(b"/>");
                    if rss::is_item(name) && !is_empty && !document.refused {
                        document.open_items.push((at, name.len()));
                    }
                    if document.root.is_none() {
                        (document.root, document.is_whole) = (Some(name.into()), is_empty);
                        if is_empty {
                            return Some(self.scanned + tag.len());
                        }
                    }
                }
                _ => {}
            }
            self.scanned += 1;
        }
    }

    /// A stretch that is opened again before it is closed, or never is, was cut: its tags count.
    fn pass_opaque(
        &mut self,
        (opening, closing): Opaque,
        opened: usize,
        is_all: bool,
    ) -> Option<()> {
        let rest = &self.buffer[self.scanned..];
        let reopened = self.document.root.as_ref().and_then(|_| memmem::find(rest, opening));
        if let Some(close) = memmem::find(&rest[..reopened.unwrap_or(rest.len())], closing) {
            self.scanned += close + closing.len();
        } else if reopened.is_some() || is_all && self.document.root.is_some() {
            self.scanned = self.start + opened + 1;
        } else {
            self.scanned += rest.len().saturating_sub(opening.len());
            return None;
        }
        self.document.opaque = None;
        Some(())
    }

    fn close_document(&mut self, end: usize) {
        let (bytes, document) = (&self.buffer[self.start..end], take(&mut self.document));
        match document.root.as_deref() {
            _ if document.refused => {}
            Some(_) if document.is_feed() => {
                rss::read(bytes, &document.outline(), self.line, &mut self.outbox);
            }
            None if document.is_whole => {}
            root => self.outbox.reject(self.line, not_a_feed(root)),
        }
        self.skip_to(end);
        self.outbox.count_through(self.line);
        self.scanned = end;
    }

    fn skip_space(&mut self) {
        let marked = self.buffer[self.start..].trim_ascii_start();
        self.document.has_mark |= marked.starts_with(BYTE_ORDER_MARK);
        let rest = without_mark(marked).trim_ascii_start();
        self.skip_to(self.buffer.len() - rest.len());
        self.scanned = self.scanned.max(self.start);
    }

    fn skip_to(&mut self, byte: usize) {
        self.line += line_breaks(&self.buffer[self.start..byte]);
        self.start = byte;
    }

    fn is_before_json(&self) -> bool {
        !self.document.refused && matches!(self.buffer.get(self.start), Some(b'{' | b'['))
    }

    /// Where JSON starts, if it follows markup that never ended, up to the last whole line.
    fn json_after_markup(&self, is_final: bool) -> Option<usize> {
        // Within a feed's text, a line may well be JSON.
        if self.document.is_feed() && !is_final || self.document.refused {
            return None;
        }
        let is_object = |line: &[u8]| opens_json(line) && line.trim_ascii_end().ends_with(b"}");
        let lines = self.buffer[self.start..].split_inclusive(|byte| *byte == b'\n');
        let markup = lines.clone().take_while(|line| !is_object(line)).map(<[u8]>::len);
        lines.rev().take(2).any(is_object).then(|| self.start + markup.sum::<usize>())
    }

    fn refuse_if_too_long(&mut self) {
        let is_feed = self.document.is_feed();
        let limit = if is_feed { limits::FEED_BYTES } else { FOREIGN_BYTES };
        if !self.document.refused && self.buffer.len() - self.start > limit {
            let root = self.document.root.take();
            let too_long = is_feed.then(|| limits::too_long("feed", limit));
            self.outbox.reject(self.line, too_long.unwrap_or(not_a_feed(root.as_deref())));
            self.outbox.count_through(self.line);
            self.document = Document { root, refused: true, ..Document::default() };
        }
    }
}

fn tag_name(tag: &[u8]) -> &str {
    let mut parts = tag[1..].split(|byte| byte.is_ascii_whitespace() || b"/<>".contains(byte));
    str::from_utf8(parts.next().unwrap_or_default()).unwrap_or_default()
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
        self.ends_line = bytes.last().map_or(self.ends_line, |last| *last == b'\n');
        self.read_documents(false);
        if !self.is_before_json() && self.json_after_markup(false).is_none() {
            self.refuse_if_too_long();
        }
        if self.document.refused {
            self.skip_to(self.scanned);
        }
        self.buffer.drain(..self.start);
        self.scanned -= take(&mut self.start);
    }

    fn finish(&mut self, damage: Option<&str>) {
        let rest = &self.buffer[self.start..];
        let last_line = self.line + line_breaks(rest) - u64::from(self.ends_line);
        if let length @ 1.. = rest.trim_ascii_end().len() {
            self.close_document(self.start + length);
        }
        if let Some(cause) = damage {
            self.outbox.reject(last_line, cause);
        }
        self.outbox.count_through(last_line);
    }

    fn outbox(&mut self) -> &mut Outbox {
        &mut self.outbox
    }

    /// JSON may follow a feed, or a proxy's error page, whole or in part.
    fn successor(&mut self, arrival: Arrival) -> Option<Successor> {
        let ends_feed =
            || FEED_ENDS.iter().any(|end| self.buffer.trim_ascii_end().ends_with(end.as_bytes()));
        if arrival == Arrival::Ended || arrival == Arrival::Paused && ends_feed() {
            self.read_documents(true);
        }
        let is_settled = arrival != Arrival::More || self.buffer.len() > FOREIGN_BYTES;
        if !self.is_before_json() {
            let json = self.json_after_markup(arrival == Arrival::Ended).filter(|_| is_settled)?;
            self.close_document(self.start + self.buffer[self.start..json].trim_ascii_end().len());
            self.skip_space();
        }
        let (outbox, bytes) = (take(&mut self.outbox), self.buffer.split_off(self.start));
        Some(Successor::Json(outbox, self.line, bytes))
    }
}
