//! A table whose rows are pairs of names.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use coreflow_core::document::{EntityType, Lang};
use coreflow_core::table::{Row, Table};
use coreflow_names::NameKey;

pub struct NamePairs {
    pub table: Table,
    /// The first two columns that are no type or language.
    names: [usize; 2],
}

impl NamePairs {
    pub fn open(path: &Path) -> Result<Self> {
        let table = Table::open(path, &[])?;
        let settings = ["type", "lang1", "lang2"].map(|heading| table.optional_column(heading));
        let mut names = (0..table.header().len()).filter(|at| !settings.contains(&Some(*at)));
        let (Some(first), Some(second)) = (names.next(), names.next()) else {
            bail!("{}: the header must have two columns of names", path.display());
        };
        Ok(Self { table, names: [first, second] })
    }

    fn keys(&self, row: &Row) -> Result<[NameKey; 2]> {
        let field = |name| {
            self.table.optional_column(name).map(|at| row.get(at)).filter(|text| !text.is_empty())
        };
        let entity_type = field("type").map_or(EntityType::Person, EntityType::parse);
        let key = |at: usize, lang| {
            let code = field(lang).unwrap_or("und");
            let lang = Lang::from_code(&code.to_ascii_lowercase());
            ensure!(lang.is_some(), "{code:?} is not a language code");
            Ok(NameKey::new(row.get(at), &entity_type, lang.unwrap_or(Lang::UNKNOWN)))
        };
        Ok([key(self.names[0], "lang1")?, key(self.names[1], "lang2")?])
    }
}

impl Iterator for NamePairs {
    type Item = Result<([NameKey; 2], Row)>;

    fn next(&mut self) -> Option<Self::Item> {
        let row = self.table.next()?;
        Some(row.and_then(|row| {
            Ok((self.keys(&row).map_err(|cause| self.table.error(&row, cause))?, row))
        }))
    }
}
