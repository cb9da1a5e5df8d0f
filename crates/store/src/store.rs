//! The folder as its one writer holds it.

use std::path::Path;

use anyhow::{Context, Result};
use coreflow_pipeline::config::Origin;
use coreflow_pipeline::reader::Reader;
use rusqlite::Connection;

use crate::folder::{self, Footing, Lock};
use crate::sql::{meta, set_meta};
use crate::view::{View, blame};

pub struct Store {
    pub(crate) view: View,
    pub(crate) lock: Lock,
    pub(crate) reuse: Reuse,
    /// How many seconds documents are kept for.
    pub(crate) retain: Option<i64>,
    /// Until the first commit, which is of the epoch that brings the stored documents back.
    pub(crate) unsaved: Option<Provenance>,
}

/// How much of the work on the stored documents still holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    Records,
    /// The annotator would find the same chains, but they must be read again.
    Chains,
    Nothing,
}

/// What this run resolves documents by.
pub(crate) struct Provenance {
    fingerprint: String,
    annotation: String,
    origin: Origin,
}

impl Store {
    /// `reader` is given the dataflow that the folder was last resolved by.
    pub fn open(
        folder: &Path,
        reader: impl FnOnce(Option<Origin>) -> Result<Reader>,
    ) -> Result<(Self, Reader)> {
        let (database, lock) = folder::open_for_writing(folder).map_err(blame(folder))?;
        let view = View { folder: folder.to_owned(), database, footing: Footing::Locked };
        let stored = |key| view.read(|database| meta::<String>(database, key));
        let origin = stored("dataflow")?.map(|json| serde_json::from_str(&json)).transpose();
        let origin = origin.context("it is damaged: its dataflow cannot be read");
        let reader = reader(origin.map_err(blame(folder))?)?;
        let provenance = Provenance {
            fingerprint: reader.fingerprint(),
            annotation: reader.dataflow.annotation_fingerprint.clone(),
            origin: reader.dataflow.origin.clone(),
        };
        let reuse = if stored("fingerprint")?.is_none_or(|it| it == provenance.fingerprint) {
            Reuse::Records
        } else if stored("annotation")?.is_some_and(|it| it == provenance.annotation) {
            Reuse::Chains
        } else {
            Reuse::Nothing
        };
        Ok((Self { view, lock, reuse, retain: None, unsaved: Some(provenance) }, reader))
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    pub fn reuse(&self) -> Reuse {
        self.reuse
    }

    /// Runs statements in one transaction. When this returns, they are on disk; if they fail, none is.
    pub(crate) fn write(&self, statements: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
        let write = || {
            let transaction = self.view.database.unchecked_transaction()?;
            statements(&transaction)?;
            transaction.commit()?;
            self.lock.check_in_place()
        };
        write().map_err(blame(&self.view.folder))
    }
}

impl Provenance {
    pub fn save(&self, database: &Connection) -> Result<()> {
        set_meta(database, "fingerprint", &self.fingerprint)?;
        set_meta(database, "annotation", &self.annotation)?;
        set_meta(database, "dataflow", serde_json::to_string(&self.origin)?)
    }
}
