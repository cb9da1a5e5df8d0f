//! An ACE corpus: a folder of `.sgm` source files, each with an `.apf.xml` file beside it.

pub mod apf;
mod key;
mod layout;
pub mod record;
mod sgm;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, ensure};

use super::{Fault, file_name, read_text};
use coreflow_core::document::{ChainRef, Document};
use coreflow_core::files::write_atomically;
use layout::FilePair;
use record::AceDocument;

pub use key::{AceKey, IdForm, IdSource};

pub struct AceCorpus {
    root: PathBuf,
    /// By date, then id. Those without a date come last.
    entries: Vec<CorpusEntry>,
    /// The files and documents that were left out, each with its cause.
    pub skipped: Vec<Error>,
    /// The mentions that lost their offsets.
    pub bad_offsets: Vec<Error>,
    pub warnings: Vec<Error>,
}

struct CorpusEntry {
    record: AceDocument,
    sgm: PathBuf,
    apf: PathBuf,
}

impl AceCorpus {
    /// Reads each document once, from the best pass whose files are whole.
    pub fn read(root: &Path) -> Result<Self> {
        let mut skipped = Vec::new();
        let found = layout::find(root, &mut skipped)?;
        let mut corpus = Self {
            root: root.to_owned(),
            entries: Vec::new(),
            skipped,
            bad_offsets: Vec::new(),
            warnings: Vec::new(),
        };
        for copies in found {
            for files in copies {
                match corpus.add(files) {
                    Ok(()) => break,
                    Err(error) => corpus.skipped.push(error),
                }
            }
        }
        let mut first_files = HashMap::new();
        corpus.entries.retain(|CorpusEntry { record, apf, .. }| {
            let id = &record.document.id;
            let Some(first) = first_files.get(id) else {
                first_files.insert(id.clone(), file_name(apf));
                return true;
            };
            corpus.skipped.push(
                Fault::new(record.line, format!("{first} already has the DOCID {id:?}"))
                    .in_file(apf),
            );
            false
        });
        corpus.entries.sort_by_cached_key(|entry| {
            let document = &entry.record.document;
            (document.date.unwrap_or(i64::MAX), document.id.clone())
        });
        Ok(corpus)
    }

    fn add(&mut self, FilePair { sgm, apf, lang }: FilePair) -> Result<()> {
        let lacks = |present: &Option<PathBuf>, suffix| {
            anyhow!(
                "{}: no {suffix} file is beside it",
                present.as_deref().map(file_name).unwrap_or_default()
            )
        };
        let (sgm, apf) = (
            sgm.clone().ok_or_else(|| lacks(&apf, ".sgm"))?,
            apf.ok_or_else(|| lacks(&sgm, ".apf.xml"))?,
        );
        let annotations = apf::read(&read_text(&apf)?).map_err(|fault| fault.in_file(&apf))?;
        let joined =
            record::join(&read_text(&sgm)?, &annotations).map_err(|fault| fault.in_file(&sgm))?;
        let named =
            |faults: Vec<Fault>, path| faults.into_iter().map(move |fault| fault.in_file(path));
        self.bad_offsets.extend(named(joined.bad_offsets, &apf));
        self.skipped
            .extend(named(joined.without_text, &apf).chain(named(joined.without_annotation, &sgm)));
        self.warnings.extend(named(joined.unread_dates, &sgm));
        for mut record in joined.records {
            record.document.lang = lang;
            self.entries.push(CorpusEntry { record, sgm: sgm.clone(), apf: apf.clone() });
        }
        Ok(())
    }

    /// Each document in date order, with the file and line of its annotation.
    pub fn documents(&self) -> impl ExactSizeIterator<Item = (&Document, &Path, usize)> {
        self.entries
            .iter()
            .map(|CorpusEntry { record, apf, .. }| (&record.document, apf.as_path(), record.line))
    }

    /// Makes the folder for `write_results`, which must not be able to overwrite the corpus.
    pub fn prepare_results(&self, folder: &Path) -> Result<()> {
        let prepare = || {
            let absolute = std::path::absolute(folder)?;
            let existing = absolute.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
            let root = self.root.canonicalize()?;
            ensure!(
                existing.is_none_or(|existing| !existing.starts_with(&root)),
                "it is within the corpus"
            );
            for original in self.entries.iter().flat_map(|entry| [&entry.sgm, &entry.apf]) {
                if let Ok(target) = folder.join(original.strip_prefix(&self.root)?).canonicalize() {
                    ensure!(
                        target != original.canonicalize()?,
                        "that would overwrite {}",
                        file_name(original)
                    );
                }
            }
            Ok(std::fs::create_dir_all(folder)?)
        };
        prepare().with_context(|| format!("cannot write APF to {}", folder.display()))
    }

    /// Writes the corpus again under `folder`, with these entities as its cross-document ids.
    pub fn write_results(&self, folder: &Path, entities: &HashMap<ChainRef, String>) -> Result<()> {
        let files: std::collections::BTreeSet<_> =
            self.entries.iter().map(|entry| (&entry.sgm, &entry.apf)).collect();
        for (sgm, apf) in files {
            let (sgm_copy, apf_copy) = (
                folder.join(sgm.strip_prefix(&self.root)?),
                folder.join(apf.strip_prefix(&self.root)?),
            );
            let parent = apf_copy.parent().unwrap_or(folder);
            std::fs::create_dir_all(parent)
                .with_context(|| format!("cannot make {}", parent.display()))?;
            write_atomically(&sgm_copy, |out| Ok(out.write_all(&std::fs::read(sgm)?)?))?;
            let entity_of = |chain: &ChainRef| entities.get(chain).map(String::as_str);
            write_atomically(&apf_copy, |out| apf::relink(&read_text(apf)?, entity_of, out))?;
        }
        Ok(())
    }
}
