//! Server-sent events, as the HTML standard defines them.

use serde_json::json;

use crate::input::limits;
use crate::input::nesting::Brackets;

/// The event that is being read.
#[derive(Default)]
pub struct ServerEvents {
    /// Whether the input has had an event's field yet.
    seen: bool,
    has_blank_lines: bool,
    name: Option<String>,
    is_named_last: bool,
    /// The line of its first `data:`, if there was one.
    line: Option<u64>,
    data: Vec<u8>,
    /// The brackets that the data leaves open.
    depth: usize,
    /// Whether more data would be another value.
    is_whole: bool,
    oversize: bool,
}

/// A whole event, as the object that a WebSocket would carry; `None` if it is past the limit.
pub struct Dispatched {
    pub line: u64,
    pub bytes: Option<Vec<u8>>,
}

impl ServerEvents {
    pub fn is_open(&self) -> bool {
        self.line.is_some()
    }

    /// Whether a pause ends the event. Where blank lines end them, its name may be still to come.
    pub fn is_due(&self) -> bool {
        let ends_json = matches!(self.data.last(), Some(b'}' | b']'));
        self.is_whole && (self.name.is_some() || ends_json && !self.has_blank_lines)
    }

    /// Takes a line if it is a field of an event, and then gives the event that it ends, if any.
    ///
    /// A blank line ends an event, but not every sender writes one: so does the next one's start.
    pub fn read(&mut self, number: u64, line: &[u8]) -> Option<Option<Dispatched>> {
        self.has_blank_lines |= line.is_empty() && self.seen;
        let colon = memchr::memchr(b':', line)?;
        let value = line[colon + 1..].trim_ascii();
        let mut ended = None;
        match &line[..colon] {
            b"event" => {
                if self.is_whole && self.name.is_some() {
                    ended = self.dispatch();
                }
                self.name = Some(String::from_utf8_lossy(value).into_owned());
                self.is_named_last = self.is_whole;
            }
            b"data" => {
                if self.is_whole {
                    let name = self.name.take_if(|_| self.is_named_last);
                    ended = self.dispatch();
                    self.name = name;
                }
                self.add_data(number, value);
            }
            // Elsewhere, these would be the remains of a broken line.
            b"" | b"id" | b"retry" if self.seen || number == 1 => {}
            _ => return None,
        }
        self.seen = true;
        Some(ended)
    }

    fn add_data(&mut self, number: u64, value: &[u8]) {
        self.line.get_or_insert(number);
        self.oversize |= self.data.len() + value.len() > limits::LINE_BYTES;
        if !self.oversize {
            self.data.extend((!self.data.is_empty()).then_some(b'\n'));
            self.data.extend_from_slice(value);
        }
        let mut brackets = Brackets::new(value);
        for (_, opens) in brackets.by_ref() {
            self.depth = if opens { self.depth + 1 } else { self.depth.saturating_sub(1) };
        }
        self.is_whole = brackets.in_string || self.depth == 0 && !value.is_empty();
    }

    pub fn dispatch(&mut self) -> Option<Dispatched> {
        let Self { seen, has_blank_lines, .. } = *self;
        let Self { name, line, data, oversize, .. } =
            std::mem::replace(self, Self { seen, has_blank_lines, ..Self::default() });
        let line = line?;
        let name = name.filter(|name| !matches!(name.as_str(), "" | "message"));
        let bytes = match (name, str::from_utf8(&data)) {
            (Some(event), Ok(payload)) if !payload.is_empty() => {
                json!({"event": event, "payload": payload}).to_string().into()
            }
            _ => data,
        };
        Some(Dispatched { line, bytes: (!oversize).then_some(bytes) })
    }
}
