//! The training data: names with their English names, and lexicons.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use coreflow_core::document::{EntityType, Lang};
use coreflow_core::table::Table;
use coreflow_names::NameKey;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Translation {
    pub english: NameKey,
    pub name: NameKey,
}

impl Translation {
    pub fn is_person(&self) -> bool {
        *self.name.entity_type() == EntityType::Person
    }

    pub fn is_typed(&self) -> bool {
        !self.name.entity_type().as_str().is_empty()
    }
}

/// The rows of every `xx-en.tsv` in a folder and below it, sorted and distinct. `column` is the one
/// beside `english`; rows without a `type` get an empty one.
pub fn read_lists(folder: &Path, column: &str) -> Result<Vec<Translation>> {
    let mut rows = Vec::new();
    for (lang, path) in find_lists(folder)? {
        let table = Table::open(&path, &[column, "english"])?;
        let (name, english) = (table.column(column)?, table.column("english")?);
        let label = table.optional_column("type");
        for row in table {
            let row = row?;
            let entity_type = EntityType::parse(label.map_or("", |label| row.get(label)));
            rows.push(Translation {
                english: NameKey::new(row.get(english), &entity_type, Lang::ENGLISH),
                name: NameKey::new(row.get(name), &entity_type, lang),
            });
        }
    }
    rows.retain(|row| row.name.is_readable() && row.english.is_readable());
    ensure!(!rows.is_empty(), "{}: no rows in files named like ru-en.tsv", folder.display());
    rows.sort_unstable();
    rows.dedup();
    Ok(rows)
}

fn find_lists(folder: &Path) -> Result<Vec<(Lang, PathBuf)>> {
    let mut lists = Vec::new();
    for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            lists.extend(find_lists(&entry.path())?);
        } else if let Some(code) = entry.file_name().to_string_lossy().strip_suffix("-en.tsv") {
            lists.extend(Lang::from_code(code).map(|lang| (lang, entry.path())));
        }
    }
    lists.sort_unstable();
    Ok(lists)
}
