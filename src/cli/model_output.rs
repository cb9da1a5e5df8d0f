//! Where a model that is fitted on several corpora is written.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use coreflow_core::files::{check_writable, write_atomically};

#[derive(clap::Args)]
pub struct ModelOutput {
    /// Where to write the model
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Also write into this folder, for each corpus, a model `without-CORPUS.txt` fitted on the others
    #[arg(long, value_name = "DIR")]
    leave_one_out: Option<PathBuf>,
}

impl ModelOutput {
    pub fn check(&self) -> Result<()> {
        check_writable(&self.out)
    }

    /// Fits a model on all the corpora and, if there is a folder for them, one without each.
    pub fn write<Corpus>(
        &self,
        corpora: &[(&PathBuf, Corpus)],
        learn: fn(&[&Corpus]) -> coreflow_names::Weights,
    ) -> Result<()> {
        let write = |path: &Path, left_out: Option<&PathBuf>| {
            let kept = corpora.iter().filter(|(folder, _)| Some(*folder) != left_out);
            let weights = learn(&kept.map(|(_, corpus)| corpus).collect::<Vec<_>>());
            write_atomically(path, |out| Ok(write!(out, "{weights}")?))
        };
        write(&self.out, None)?;
        let Some(folder) = &self.leave_one_out else { return Ok(()) };
        for corpus in BTreeSet::from_iter(corpora.iter().map(|(corpus, _)| *corpus)) {
            let name =
                corpus.file_name().with_context(|| format!("{} has no name", corpus.display()))?;
            write(&folder.join(format!("without-{}.txt", name.display())), Some(corpus))?;
        }
        Ok(())
    }
}
