//! From lines to frames: JSON Lines, pretty-printed values, the items of a top-level array, and
//! server-sent events.
//!
//! A value goes on past its line only if that line ends as a pretty-printer would end it, and only
//! while the next line is indented further or starts with a key or a closing bracket. A line of
//! JSON Lines does neither, so a broken line cannot swallow the good one after it.

use std::sync::Arc;

use serde_json::json;

use super::frame::{Frame, Place};
use super::limits::LINE_BYTES;
use super::nesting::Brackets;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Assembler {
    name: Arc<str>,
    id_prefix: Arc<str>,
    frames: Vec<Frame>,
    /// The last line seen, and the last that a frame has accounted for.
    line: u64,
    counted: u64,
    value: Option<OpenValue>,
    /// The line that opened the top-level array whose items are being read.
    array: Option<u64>,
    /// The name of the server-sent event whose data comes next.
    event: Option<String>,
    has_events: bool,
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
        Self {
            name: name.into(),
            id_prefix: id_prefix.into(),
            frames: Vec::new(),
            line: 0,
            counted: 0,
            value: None,
            array: None,
            event: None,
            has_events: false,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_within_value(&self) -> bool {
        self.value.is_some()
    }

    pub fn take_frames(&mut self) -> impl Iterator<Item = Frame> {
        self.frames.drain(..)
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
        let frames_before = self.frames.len();
        if let Some(value) = &mut self.value {
            value.extend(b"\n");
            if let Some(rest) = value.read(&line) {
                self.close_value();
                self.open_values(rest, indent);
            }
        } else {
            match body {
                [] => {}
                [b'{', .., b'}'] => self.emit(number, line, None),
                [b'[', .., b']'] if self.array.is_none() => self.emit(number, line, None),
                _ if self.read_event(body) => {}
                _ => self.open_values(body, indent),
            }
        }
        if self.value.is_none() && self.frames.len() > frames_before {
            self.count_blank_lines();
        }
    }

    pub fn push_oversize(&mut self, number: u64) {
        if let Some(value) = self.value.as_mut().filter(|value| value.line + 1 < number) {
            (value.oversize, value.depth_is_lost, self.line) = (true, true, number);
        } else {
            let advice = "if it is a list, give each item a line (jq -c '.[]')";
            self.reject(number, Vec::new(), format!("{}; {advice}", over_limit("line")));
        }
    }

    pub fn reject(&mut self, number: u64, bytes: Vec<u8>, cause: String) {
        self.line = number;
        self.close_value();
        self.emit(number, bytes, Some(cause));
        self.count_blank_lines();
    }

    /// Accounts for the lines since the last frame, with an empty frame if need be.
    pub fn count_blank_lines(&mut self) {
        if self.value.is_some() || self.counted == self.line {
            return;
        }
        if self.frames.is_empty() {
            self.emit(self.line, Vec::new(), None);
        }
        if let Some(last) = self.frames.last_mut() {
            last.lines += self.line - self.counted;
        }
        self.counted = self.line;
    }

    pub fn finish(&mut self) {
        self.close_value();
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
                _ => return self.emit(self.line, rest.to_vec(), None),
            };
        }
    }

    /// Joins an `event:` line and its `data:` line into the object that a WebSocket would carry.
    fn read_event(&mut self, line: &[u8]) -> bool {
        let Some(colon) = memchr::memchr(b':', line) else { return false };
        let value = line[colon + 1..].trim_ascii();
        match &line[..colon] {
            b"event" => self.event = Some(String::from_utf8_lossy(value).into_owned()),
            b"data" => {
                let event = self.event.take().filter(|event| event != "message");
                let bytes = match (event, std::str::from_utf8(value)) {
                    (Some(event), Ok(payload)) => {
                        json!({"event": event, "payload": payload}).to_string().into()
                    }
                    _ => value.to_vec(),
                };
                self.emit(self.line, bytes, None);
            }
            // Elsewhere, these would be the remains of a broken line.
            b"" | b"id" | b"retry" if self.has_events || self.line == 1 => {}
            _ => return false,
        }
        self.has_events = true;
        true
    }

    fn close_value(&mut self) {
        if let Some(value) = self.value.take() {
            self.emit(value.line, value.bytes, value.oversize.then(|| over_limit("value")));
        }
    }

    /// The frame accounts for the lines before the current one, which may hold more.
    fn emit(&mut self, line: u64, bytes: Vec<u8>, fault: Option<String>) {
        let lines = (self.line - 1).saturating_sub(self.counted);
        self.counted += lines;
        let place = Place { source: self.name.clone(), line };
        self.frames.push(Frame { place, bytes, lines, id_prefix: self.id_prefix.clone(), fault });
    }
}

fn over_limit(what: &str) -> String {
    format!("the {what} is longer than the limit of {} MiB", LINE_BYTES >> 20)
}
