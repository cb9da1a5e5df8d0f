//! The texts of a run without a state folder, for the alerts of a watch that comes after them.
//!
//! Beyond the first few they wait in unnamed temporary files, each of which goes with its last text.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use anyhow::Result;
use coreflow_core::document::Document;
use coreflow_table::{Body, Delta, Pages, Slot, Texts};

const MEMORY_BYTES: usize = 16 << 20;
const FILE_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub struct Spool {
    texts: Pages<Kept>,
    in_memory: usize,
    /// The file that is being filled, and its length.
    open: Option<(Arc<File>, u64)>,
}

#[derive(Clone)]
enum Kept {
    InMemory(Body),
    InFile { file: Arc<File>, start: u32, length: u32 },
}

impl Spool {
    /// If it fails, the texts that it could not keep are missing, and no more.
    pub fn keep(&mut self, delta: &Delta) -> io::Result<()> {
        for (slot, ..) in &delta.departures {
            if let Some(Kept::InMemory(body)) = self.texts.remove(*slot) {
                self.in_memory -= body.bytes.len();
            }
        }
        for arrival in &delta.arrivals {
            let bytes = &arrival.body.bytes;
            if self.in_memory + bytes.len() <= MEMORY_BYTES {
                self.in_memory += bytes.len();
                self.texts.insert(arrival.slot, Kept::InMemory(arrival.body.clone()));
                continue;
            }
            let (file, start) = match self.open.take().filter(|(_, length)| *length < FILE_BYTES) {
                Some(open) => open,
                None => (Arc::new(tempfile::tempfile()?), 0),
            };
            file.write_all_at(bytes, start)?;
            self.open = Some((file.clone(), start + bytes.len() as u64));
            let (start, length) = (start as u32, bytes.len() as u32);
            self.texts.insert(arrival.slot, Kept::InFile { file, start, length });
        }
        Ok(())
    }
}

impl Texts for Spool {
    fn document(&self, slot: Slot) -> Result<Option<Document>> {
        let body = match self.texts.get(slot) {
            None => return Ok(None),
            Some(Kept::InMemory(body)) => body.clone(),
            Some(Kept::InFile { file, start, length }) => {
                let mut bytes = vec![0; *length as usize];
                file.read_exact_at(&mut bytes, u64::from(*start))?;
                Body { bytes: Arc::new(bytes), is_sealed: false, terms: Arc::default() }
            }
        };
        Ok(Some(body.open()?.0))
    }
}
