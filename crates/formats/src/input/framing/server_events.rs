//! Server-sent events, as the HTML standard defines them.

use serde_json::json;

use crate::input::limits;
use crate::input::nesting::Brackets;

/// The event that is being read.
#[derive(Default)]
pub struct ServerEvents {
    /// Whether the input has had an event's field yet.
    seen: bool,
    name: Option<String>,
    /// The line of its first `data:`, if there was one.
    line: Option<u64>,
    data: Vec<u8>,
    /// The brackets that the data leaves open.
    depth: usize,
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

    /// Takes a line if it is a field of an event, and then says whether that event is complete.
    pub fn read(&mut self, number: u64, line: &[u8]) -> Option<bool> {
        let colon = memchr::memchr(b':', line)?;
        let value = line[colon + 1..].trim_ascii();
        let mut is_complete = false;
        match &line[..colon] {
            b"event" => self.name = Some(String::from_utf8_lossy(value).into_owned()),
            b"data" => is_complete = self.add_data(number, value),
            // Elsewhere, these would be the remains of a broken line.
            b"" | b"id" | b"retry" if self.seen || number == 1 => {}
            _ => return None,
        }
        self.seen = true;
        Some(is_complete)
    }

    /// A blank line ends an event, but not every sender writes one: JSON that is whole ends it too.
    fn add_data(&mut self, number: u64, value: &[u8]) -> bool {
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
        let may_yet_be_named =
            self.name.is_none() && !value.ends_with(b"}") && !value.ends_with(b"]");
        brackets.in_string || self.depth == 0 && !value.is_empty() && !may_yet_be_named
    }

    pub fn dispatch(&mut self) -> Option<Dispatched> {
        let Self { name, line, data, oversize, .. } =
            std::mem::replace(self, Self { seen: self.seen, ..Self::default() });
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
