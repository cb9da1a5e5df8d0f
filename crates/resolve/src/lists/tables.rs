//! The user's files of known entities, watches and names to ignore.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use coreflow_core::correction::{Correction, Listed, Statement};
use coreflow_core::document::EntityType;
use coreflow_core::keys::DocKey;
use coreflow_names::Matcher;
use hashbrown::HashMap;
use serde::Deserialize;

use super::file;
use super::holders::{Holders, listed_names};
use super::name_list::NameList;
use super::score::Scorer;

/// The `[knowledge]` table of a dataflow file.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub aliases: Option<PathBuf>,
    ignore: Option<PathBuf>,
    watchlist: Option<PathBuf>,
    known: Option<PathBuf>,
    watch_known: bool,
}

pub struct Tables {
    pub scorer: Scorer,
    pub names: NameList,
    pub holders: Holders,
    /// By id. A watch or known entity that a line gives takes the place of one of its kind.
    pub entries: HashMap<DocKey, Arc<Correction>>,
    pub has_watches: bool,
    pub ignored: Vec<(String, EntityType)>,
    /// For the user to read.
    pub notices: Vec<String>,
}

impl Tables {
    /// Paths in `settings` are relative to `folder`. `watchlist` is a further one.
    pub fn load(
        (settings, folder): (&Settings, &Path),
        watchlist: Option<&Path>,
        matcher: Arc<Matcher>,
    ) -> Result<Self> {
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| folder.join(path));
        let (names, holders, entries, ignored, notices) = Default::default();
        let scorer = Scorer::new(matcher);
        let mut tables =
            Self { scorer, names, holders, entries, has_watches: false, ignored, notices };
        for path in path(&settings.watchlist).as_deref().into_iter().chain(watchlist) {
            let watches = file::read_list(path, true, &mut tables.notices)?;
            tables.add(watches.filter(|(_, listed)| listed.watch), Statement::Watch);
        }
        if let Some(path) = path(&settings.known) {
            let known = file::read_list(&path, settings.watch_known, &mut tables.notices)?;
            tables.add(known, Statement::Known);
        }
        if let Some(path) = path(&settings.ignore) {
            file::read_names(&path, ["name"], |[name], entity_type| {
                tables.ignored.push((name.into(), entity_type.clone()));
                Ok(())
            })?;
        }
        tables.scorer.set_length(tables.entries.len());
        Ok(tables)
    }

    fn add(&mut self, rows: impl Iterator<Item = (String, Listed)>, says: fn(Listed) -> Statement) {
        let names = rows.flat_map(|(id, listed)| {
            let entry = Arc::new(Correction { id, says: says(listed) });
            let names = listed_names(&entry);
            self.holders.insert(&entry, &names);
            self.has_watches |= entry.watched().is_some();
            self.entries.insert(DocKey::of(&entry.id), entry);
            names.into_iter().map(|(name, _)| name)
        });
        self.names.list_all(names, &self.scorer.matcher);
    }
}
