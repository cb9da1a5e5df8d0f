//! From lines to frames: JSON Lines, pretty-printed values, the items of a top-level array, and
//! server-sent events.
//!
//! A value goes on past its line only if that line ends as a pretty-printer would end it, and only
//! while the next line is indented further or starts with a key or a closing bracket. A line of
//! JSON Lines does neither, so a broken line cannot swallow the good one after it.

use super::framer::{BYTE_ORDER_MARK, Outbox, opens_feed};
use super::server_events::{Dispatched, ServerEvents};
use crate::input::frame::Frame;
use crate::input::limits::{self, LINE_BYTES};
use crate::input::nesting::Brackets;

pub struct Assembler {
    outbox: Outbox,
    /// The last line seen.
    line: u64,
    value: Option<OpenValue>,
    /// The line that opened the top-level array whose items are being read.
    array: Option<u64>,
    events: ServerEvents,
    /// The start of an RSS or Atom feed, which ends the JSON.
    pub(super) feed: Option<Vec<u8>>,
}

#[derive(Default)]
struct OpenValue {
    line: u64,
    indent: usize,
    depth: usize,
    bytes: Vec<u8>,
    oversize: bool,
    /// After a string that never closed or a line that was skipped, only indentation is trusted.
    depth_is_lost: bool,
}

impl OpenValue {
    fn extend(&mut self, bytes: &[u8]) {
        self.oversize |= self.bytes.len() + bytes.len() > LINE_BYTES;
        if self.oversize {
            self.bytes = Vec::new();
        } else {
            self.bytes.extend_from_slice(bytes);
        }
    }

    /// Takes the part of a line that belongs to the value. Gives what is left, if the value ends.
    fn read<'a>(&mut self, line: &'a [u8]) -> Option<&'a [u8]> {
        let mut brackets = Brackets::new(line);
        let closing = brackets.find(|&(_, opens)| {
            self.depth = if opens { self.depth + 1 } else { self.depth.saturating_sub(1) };
            self.depth == 0 && !self.depth_is_lost
        });
        if let Some((last, _)) = closing {
            self.extend(&line[..=last]);
            return Some(&line[last + 1..]);
        }
        self.depth_is_lost |= brackets.in_string;
        self.extend(line);
        None
    }
}

impl Assembler {
    pub fn new(name: &str, id_prefix: &str) -> Self {
        Self::with_outbox(Outbox::new(name, id_prefix))
    }

    pub(super) fn with_outbox(outbox: Outbox) -> Self {
        Self {
            outbox,
            line: 0,
            value: None,
            array: None,
            events: ServerEvents::default(),
            feed: None,
        }
    }

    pub(super) fn outbox(&mut self) -> &mut Outbox {
        &mut self.outbox
    }

    pub fn is_within_value(&self) -> bool {
        self.value.is_some()
    }

    pub(super) fn is_at_rest(&self) -> bool {
        self.value.is_none() && self.array.is_none() && !self.events.is_open()
    }

    pub fn take_frames(&mut self) -> impl Iterator<Item = Frame> {
        self.outbox.frames.drain(..)
    }

    pub fn push(&mut self, number: u64, mut line: Vec<u8>) {
        self.line = number;
        if line.starts_with(BYTE_ORDER_MARK) {
            line.drain(..BYTE_ORDER_MARK.len());
        }
        let body = line.trim_ascii();
        let indent = line.len() - line.trim_ascii_start().len();
        if let Some(value) = &mut self.value {
            match body.first() {
                Some(b'}' | b']') if indent <= value.indent && value.depth_is_lost => {
                    (value.depth, value.depth_is_lost) = (1, false);
                }
                None | Some(b'"' | b'}' | b']') => {}
                Some(_) if indent > value.indent => {}
                Some(_) => self.close_value(),
            }
        }
        let frames_before = self.outbox.frames.len();
        if let Some(value) = &mut self.value {
            value.extend(b"\n");
            if let Some(rest) = value.read(&line) {
                self.close_value();
                self.open_values(rest, indent);
            }
        } else if let Some(ended) = self.events.read(number, body) {
            self.emit_event(ended);
        } else {
            self.dispatch_event();
            match body {
                [] => {}
                _ if opens_feed(body) => self.feed = Some(line),
                [b'{', .., b'}'] => self.emit(number, line, None),
                [b'[', .., b']'] if self.array.is_none() => self.emit(number, line, None),
                _ => self.open_values(body, indent),
            }
        }
        if self.outbox.frames.len() > frames_before {
            self.count_blank_lines();
        }
    }

    pub fn push_oversize(&mut self, number: u64) {
        if let Some(value) = self.value.as_mut().filter(|value| value.line + 1 < number) {
            (value.oversize, value.depth_is_lost, self.line) = (true, true, number);
        } else {
            let advice = "if it is a list, give each item a line (jq -c '.[]')";
            self.reject(
                number,
                Vec::new(),
                format!("{}; {advice}", limits::too_long("line", LINE_BYTES)),
            );
        }
    }

    pub fn reject(&mut self, number: u64, bytes: Vec<u8>, cause: String) {
        self.line = number;
        self.close_value();
        self.dispatch_event();
        self.emit(number, bytes, Some(cause));
        self.count_blank_lines();
    }

    pub fn pause(&mut self) {
        if self.events.is_due() {
            self.dispatch_event();
        }
        self.count_blank_lines();
    }

    /// Accounts for the lines since the last frame, with an empty frame if need be.
    fn count_blank_lines(&mut self) {
        if self.value.is_none() && !self.events.is_open() {
            self.outbox.count_through(self.line);
        }
    }

    pub fn finish(&mut self) {
        self.close_value();
        self.dispatch_event();
        if let Some(line) = self.array.take() {
            let cause = "broken JSON: the list that starts here is never closed";
            self.emit(line, Vec::new(), Some(cause.into()));
        }
        self.count_blank_lines();
    }

    /// Reads the values that start in `rest`, a line or the end of one.
    fn open_values(&mut self, mut rest: &[u8], indent: usize) {
        loop {
            rest = rest.trim_ascii();
            let Some((first, after)) = rest.split_first() else { return };
            let holds_items = matches!(after.trim_ascii_start().first(), None | Some(b'{'));
            rest = match (first, self.array) {
                (b',', Some(_)) => after,
                (b',', None) if after.is_empty() => after,
                (b']', Some(_)) => {
                    self.array = None;
                    after
                }
                (b'[', None) if holds_items => {
                    self.array = Some(self.line);
                    after
                }
                (b'{', _) | (b'[', Some(_)) => {
                    let opened = OpenValue { line: self.line, indent, ..OpenValue::default() };
                    let value = self.value.insert(opened);
                    let after = value.read(rest);
                    let may_go_on = matches!(rest.last(), Some(b'{' | b'[' | b','));
                    if after.is_none() && may_go_on && !value.depth_is_lost {
                        return;
                    }
                    self.close_value();
                    after.unwrap_or_default()
                }
                _ if opens_feed(rest) => return self.feed = Some(rest.into()),
                _ => return self.emit(self.line, rest.to_vec(), None),
            };
        }
    }

    fn dispatch_event(&mut self) {
        let event = self.events.dispatch();
        self.emit_event(event);
    }

    fn emit_event(&mut self, event: Option<Dispatched>) {
        if let Some(event) = event {
            let fault = event.bytes.is_none().then(|| limits::too_long("event", LINE_BYTES));
            self.emit(event.line, event.bytes.unwrap_or_default(), fault);
        }
    }

    fn close_value(&mut self) {
        if let Some(value) = self.value.take() {
            let fault = value.oversize.then(|| limits::too_long("value", LINE_BYTES));
            self.emit(value.line, value.bytes, fault);
        }
    }

    /// The frame accounts for the lines before the current one, which may hold more.
    fn emit(&mut self, line: u64, bytes: Vec<u8>, fault: Option<String>) {
        self.outbox.emit(line, bytes, fault);
        self.outbox.count_through(self.line - 1);
    }
}
