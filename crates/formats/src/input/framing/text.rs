//! A file of plain text, which is one document.

use super::framer::{Framer, Outbox, line_breaks, without_mark};
use crate::input::frame::Cell;
use crate::input::limits;

pub struct TextFile {
    outbox: Outbox,
    /// Whether the file's name can be the document's id.
    is_named: bool,
    bytes: Vec<u8>,
}

impl TextFile {
    pub fn new(outbox: Outbox, is_named: bool) -> Self {
        Self { outbox, is_named, bytes: Vec::new() }
    }

    fn emit(&mut self) {
        let bytes = without_mark(&self.bytes);
        match str::from_utf8(bytes) {
            Ok(text) => {
                let text = text.trim_end().replace("\r\n", "\n").replace('\r', "\n");
                let id = self.is_named.then(|| self.outbox.name().trim_start_matches("./"));
                let mut cells = vec![Cell::text("content_text", text)];
                cells.extend(id.map(|id| Cell::text("id", id.into())));
                self.outbox.emit_cells(1, cells, None);
            }
            Err(error) => {
                let line = 1 + line_breaks(&bytes[..error.valid_up_to()]);
                self.outbox.reject(line, "invalid UTF-8; save the file as UTF-8");
            }
        }
    }
}

impl Framer for TextFile {
    fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        if self.has_given_up() {
            self.outbox.reject(1, limits::too_long("text", limits::LINE_BYTES));
            self.outbox.count_through(1);
        }
    }

    fn finish(&mut self, damage: Option<&str>) {
        let last_line = line_breaks(&self.bytes) + u64::from(!self.bytes.ends_with(b"\n"));
        match damage {
            Some(cause) => self.outbox.reject(last_line, cause),
            None => self.emit(),
        }
        self.outbox.count_through(last_line);
    }

    fn outbox(&mut self) -> &mut Outbox {
        &mut self.outbox
    }

    fn has_given_up(&self) -> bool {
        self.bytes.len() > limits::LINE_BYTES
    }
}
