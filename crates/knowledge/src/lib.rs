//! What users know and the feed does not say: aliases, names to ignore, and a watchlist.

mod directory;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use hashbrown::{HashMap, HashSet};
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use self::directory::Directory;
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
}

pub struct Knowledge {
    aliases: Directory<Declared>,
    ignored: HashSet<u64>,
    watchlist: Directory<Arc<str>>,
}

/// A name that the user's table ties to others.
#[derive(Clone, Copy, Debug, serde::Serialize, Deserialize)]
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
        Ok(Self {
            aliases: Directory::new(matcher.clone(), read_aliases(path(&settings.aliases))?),
            ignored,
            watchlist: Directory::new(matcher.clone(), watched),
        })
    }

    pub fn ignores(&self, name: &NameKey) -> bool {
        !self.ignored.is_empty() && self.ignored.contains(&name.form())
    }

    pub fn declared(&self, name: &NameKey) -> Option<Declared> {
        self.aliases.find(name).copied()
    }

    /// The watchlist's id for a name.
    pub fn watch(&self, name: &str, entity_type: &EntityType, lang: Lang) -> Option<Arc<str>> {
        if self.watchlist.is_empty() {
            return None;
        }
        self.watchlist.find(&NameKey::new(name, entity_type, lang)).cloned()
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

/// Calls `take` for each row: with its `type`, or else once for people, bodies and places.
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
        let types = match type_column.map_or("", |column| row.get(column)) {
            "" => vec![EntityType::Person, EntityType::Organisation, EntityType::Location],
            // Any label is a type, so a slip would silently match nothing.
            label => vec![EntityType::parse(String::from_iter(label.nfkc()).trim_end_matches('.'))],
        };
        for entity_type in &types {
            take(fields, entity_type).map_err(|cause| table.error(&row, cause))?;
        }
    }
    Ok(())
}
