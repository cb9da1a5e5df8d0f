//! What users know and the feed does not say: known entities, aliases, names to ignore, and a
//! watchlist.

mod directory;
mod known_file;
mod listed;
mod matching;
mod postings;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use hashbrown::{HashMap, HashSet};
use serde::Deserialize;

use self::directory::Directory;
use self::listed::{UNTYPED, parse_type};
pub use self::matching::{Fit, Matching};
use coreflow_core::correction::KnownEntity;
use coreflow_core::document::{EntityType, Lang};
use coreflow_core::table::Table;
use coreflow_names::{Matcher, NameKey};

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

pub struct Knowledge {
    aliases: Directory<Declared>,
    ignored: HashSet<u64>,
    watchlist: Directory<Arc<str>>,
    known: Vec<Arc<KnownEntity>>,
}

/// A name that the user's table ties to others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, Deserialize)]
pub struct Declared {
    /// The form of the name that they all stand for.
    pub main: u64,
    pub is_alias: bool,
}

impl Knowledge {
    pub fn load(settings: &Settings, folder: &Path, matcher: &Arc<Matcher>) -> Result<Self> {
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| folder.join(path));
        let mut ignored = HashSet::new();
        read(path(&settings.ignore), ["name"], |[name], entity_type| {
            ignored.insert(key(name, entity_type).form());
            Ok(())
        })?;
        let mut watched = Vec::new();
        read(path(&settings.watchlist), ["id", "name"], |[id, name], entity_type| {
            watched.push((key(name, entity_type), id.into()));
            Ok(())
        })?;
        let known = path(&settings.known).map(|path| known_file::read(&path)).transpose()?;
        let known = known.into_iter().flatten().map(|entity| {
            Arc::new(KnownEntity { watch: entity.watch || settings.watch_known, ..entity })
        });
        Ok(Self {
            known: known.collect(),
            aliases: Directory::new(matcher.clone(), read_aliases(path(&settings.aliases))?),
            ignored,
            watchlist: Directory::new(matcher.clone(), watched),
        })
    }

    /// Those of the table. A line with the same id takes the place of one.
    pub fn known(&self) -> &[Arc<KnownEntity>] {
        &self.known
    }

    pub fn has_watchlist(&self) -> bool {
        !self.watchlist.is_empty()
    }

    pub fn ignores(&self, name: &NameKey) -> bool {
        !self.ignored.is_empty() && self.ignored.contains(&name.form())
    }

    pub fn declared(&self, name: &NameKey) -> Option<Declared> {
        self.aliases.find(name).map(|(declared, _)| *declared)
    }

    /// The watchlist's id for a name.
    pub fn watch(&self, name: &str, entity_type: &EntityType, lang: Lang) -> Option<Arc<str>> {
        if self.watchlist.is_empty() {
            return None;
        }
        self.watchlist.find(&NameKey::new(name, entity_type, lang)).map(|(id, _)| id.clone())
    }

    /// The id that a name surely matches, or else `entity`'s if the name is a short form or a near
    /// match of one listed under that; with the score.
    pub fn watched(
        &self,
        name: &str,
        entity_type: &EntityType,
        lang: Lang,
        entity: &Arc<str>,
    ) -> Option<(Arc<str>, u16)> {
        let key = NameKey::new(name, entity_type, lang);
        let found = self.watchlist.find(&key).or_else(|| self.watchlist.score(&key, entity));
        found.map(|(id, score)| (id.clone(), score))
    }
}

fn key(name: &str, entity_type: &EntityType) -> NameKey {
    NameKey::new(name, entity_type, Lang::UNKNOWN)
}

/// An alias may have aliases of its own, but may not stand for two names.
fn read_aliases(path: Option<PathBuf>) -> Result<Vec<(NameKey, Declared)>> {
    let (mut names, mut stands_for) = (Vec::new(), HashMap::new());
    read(path, ["name", "alias"], |texts, entity_type| {
        let [name, alias] = texts.map(|text| key(text, entity_type));
        let main = main_form(&stands_for, name.form());
        if main != main_form(&stands_for, alias.form())
            && stands_for.insert(alias.form(), main).is_some()
        {
            return Err(format!("{:?} is an alias of another name already", texts[1]));
        }
        names.extend([name, alias]);
        Ok(())
    })?;
    let declare = |name: NameKey| {
        let main = main_form(&stands_for, name.form());
        let is_alias = main != name.form();
        (name, Declared { main, is_alias })
    };
    Ok(names.into_iter().map(declare).collect())
}

fn main_form(stands_for: &HashMap<u64, u64>, mut form: u64) -> u64 {
    while let Some(&next) = stands_for.get(&form) {
        form = next;
    }
    form
}

/// Calls `take` for each row: with its `type`, or else once for people, organisations and places.
fn read<const COLUMNS: usize>(
    path: Option<PathBuf>,
    headings: [&str; COLUMNS],
    mut take: impl FnMut([&str; COLUMNS], &EntityType) -> Result<(), String>,
) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    let mut table = Table::open(&path, &headings)?;
    let columns = headings.iter().map(|heading| table.column(heading));
    let columns = columns.collect::<Result<Vec<_>>>()?;
    let type_column = table.optional_column("type");
    while let Some(row) = table.next().transpose()? {
        let fields: [&str; COLUMNS] = std::array::from_fn(|field| row.get(columns[field]));
        if let Some(empty) = fields.iter().position(|field| field.is_empty()) {
            return Err(table.error(&row, format!("the {} is empty", headings[empty])));
        }
        let given = parse_type(type_column.map_or("", |column| row.get(column)));
        let types = given.map_or(UNTYPED.to_vec(), |given| vec![given]);
        for entity_type in &types {
            take(fields, entity_type).map_err(|cause| table.error(&row, cause))?;
        }
    }
    Ok(())
}
