//! The dataflow that a folder was resolved by, for the questions that need its models or lists.

use std::sync::Arc;

use anyhow::{Context, Result};
use coreflow_core::correction::Correction;
use coreflow_core::keys::DocKey;
use coreflow_engine::config::{self, Dataflow, Origin};
use coreflow_engine::reader::Reader;
use coreflow_formats::input::Options;
use coreflow_names::Matcher;
use coreflow_store::{View, meta};
use coreflow_table::{Entity, Snapshot};

pub struct Models {
    pub reader: Arc<Reader>,
    /// False if the build, a model or a table has changed since.
    pub is_current: bool,
}

impl Models {
    pub fn of_folder(view: &View) -> Result<Self> {
        let origin = Origin::of_folder(view)?.map_or_else(|| Origin::of(config::DEFAULT), Ok)?;
        let dataflow = Dataflow::reopen(origin)
            .context("the dataflow that it was resolved by cannot be loaded");
        let (dataflow, stored) =
            view.read(|database| Ok((dataflow?, meta::<String>(database, "fingerprint")?)))?;
        let is_current = stored.is_none_or(|stored| stored.starts_with(&dataflow.fingerprint));
        let reader =
            Reader { dataflow, input: Options::default(), mentions: false, storing: false };
        Ok(Self { reader: Arc::new(reader), is_current })
    }

    pub fn matcher(&self) -> &Matcher {
        &self.reader.dataflow.matcher
    }

    /// A watch or known entity from the dataflow's lists, if they can still be read.
    pub(crate) fn listed(&self, id: &str) -> Option<&Arc<Correction>> {
        self.reader.dataflow.tables().ok()?.entries.get(&DocKey::of(id))
    }

    /// A known entity, from a line or else from a list.
    pub(crate) fn known<'a>(
        &'a self,
        table: &'a Snapshot,
        id: &str,
    ) -> Option<&'a Arc<Correction>> {
        let is_known = |line: &&Arc<Correction>| line.known().is_some();
        table.line(id).filter(is_known).or_else(|| self.listed(id).filter(is_known))
    }

    pub(crate) fn known_as<'a>(
        &'a self,
        table: &'a Snapshot,
        entity: &Entity,
    ) -> Option<&'a Arc<Correction>> {
        self.known(table, entity.heading.known.as_deref()?)
    }
}
