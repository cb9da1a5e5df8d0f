//! Mapping the words of any language to English by bilingual lexicons: the 2011 paper's Model 2.

mod background;
mod entry;
mod mapping;
mod term;
mod votes;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub use background::{Background, frequency};
use entry::{Entries, FORMAT, LONGEST_PHRASE, LexiconEntry};
pub use mapping::Mapped;
use term::PhraseKey;
pub use term::{Term, stem_of};
pub use votes::Votes;

/// The `lexicon` table of a dataflow file. `dataflows/news.toml` explains each setting.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub built_in: bool,
    pub files: Vec<PathBuf>,
    pub max_entries: Option<u32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { built_in: true, files: Vec::new(), max_entries: None }
    }
}

pub struct Lexicon {
    /// The first that translates a phrase decides.
    layers: Vec<Entries>,
    max_entries: u32,
    background: Background,
    /// Tells this lexicon's words from another's in a thread's cache.
    serial: u64,
}

/// A phrase's translation, if any, and whether a longer phrase may have one.
#[derive(Clone, Copy, Default)]
struct PhraseLookup {
    terms: [Option<Term>; 2],
    begins_phrase: bool,
}

impl Lexicon {
    /// Paths are relative to `folder`.
    pub fn open(settings: &Settings, folder: &Path) -> Result<Self> {
        static OPENED: AtomicU64 = AtomicU64::new(0);
        let files = settings.files.iter().map(|path| read_layer(&folder.join(path)));
        let mut layers = files.collect::<Result<Vec<_>>>()?;
        if settings.built_in {
            layers
                .push(Entries::new(FORMAT.embedded(include_bytes!("../../../models/lexicon.bin"))));
        }
        let max_entries = settings.max_entries.unwrap_or(u32::MAX);
        let serial = OPENED.fetch_add(1, Ordering::Relaxed);
        Ok(Self { layers, max_entries, background: Background::shipped(), serial })
    }

    /// With other frequencies than the built-in ones. It must not have mapped any text yet.
    pub fn with_background(self, background: Background) -> Self {
        Self { background, ..self }
    }

    fn fetch(&self, key: PhraseKey) {
        self.layers.iter().for_each(|layer| layer.fetch(key.0));
    }

    fn find(&self, key: PhraseKey) -> PhraseLookup {
        let mut found = PhraseLookup::default();
        for layer in &self.layers {
            let Some(entry) = layer.get(key.0).map(LexiconEntry::unpack) else { continue };
            found.begins_phrase |= entry.begins_phrase;
            if found.terms[0].is_none() && entry.rank < self.max_entries {
                let sequel = entry.has_sequel.then(|| layer.get(key.sequel().0)).flatten();
                found.terms =
                    [entry.term, sequel.and_then(|packed| LexiconEntry::unpack(packed).term)];
            }
        }
        found
    }
}

/// A trained lexicon, or a table of translations.
fn read_layer(path: &Path) -> Result<Entries> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    if bytes.starts_with(b"coreflow ") && bytes.contains(&0) {
        let table = FORMAT.decode(bytes.leak()).with_context(|| path.display().to_string())?;
        return Ok(Entries::new(table));
    }
    let mut votes = Votes::default();
    votes.read_table(path, bytes, &mut Err)?;
    Ok(Entries::new(votes.elect(None).table().leak()))
}
