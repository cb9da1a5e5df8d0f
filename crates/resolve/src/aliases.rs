//! The user's table of names that are one entity, however unlike they are.

use std::path::Path;

use anyhow::Result;
use coreflow_core::document::Lang;
use coreflow_names::name_table::spelling;
use coreflow_names::{Matcher, Spelling, Verdict};
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::lists::file::read_names;
use crate::lists::name_list::{NameList, keys_of};

/// Only a match with this score stands for a name in the table.
const SURE: u16 = 650;

#[derive(Default)]
pub struct Aliases {
    names: NameList,
    /// By an alias's form: that of the name that it stands for.
    stands_for: HashMap<u64, u64>,
}

/// A name that the table ties to others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Declared {
    /// The form of the name that they all stand for.
    pub main: u64,
    pub is_alias: bool,
}

impl Aliases {
    /// An alias may have aliases of its own, but may not stand for two names.
    pub fn read(path: &Path, matcher: &Matcher) -> Result<Self> {
        let mut table = Self::default();
        read_names(path, ["name", "alias"], |texts, entity_type| {
            let [name, alias] = texts.map(|text| spelling(text, entity_type, Lang::UNKNOWN));
            let main = table.main_form(name.form());
            if main != table.main_form(alias.form())
                && table.stands_for.insert(alias.form(), main).is_some()
            {
                return Err(format!("{:?} is an alias of another name already", texts[1]));
            }
            table.names.list(&name, matcher);
            table.names.list(&alias, matcher);
            Ok(())
        })?;
        Ok(table)
    }

    /// By the very name, or else by the first of its closest sure matches.
    pub(crate) fn declared(&self, own: &Spelling, matcher: &Matcher) -> Option<Declared> {
        if self.names.is_empty() {
            return None;
        }
        let name = matcher.name(own);
        let keys = keys_of(own, name, false, matcher);
        let scored = self.names.meeting(&keys).filter_map(|listed| {
            match matcher.compare(name, matcher.name(listed)) {
                _ if listed.form() == own.form() => Some((u16::MAX, listed)),
                Verdict::Match(score @ SURE..) => Some((score, listed)),
                _ => None,
            }
        });
        let form = scored.min_by_key(|(score, _)| std::cmp::Reverse(*score))?.1.form();
        let main = self.main_form(form);
        Some(Declared { main, is_alias: main != form })
    }

    fn main_form(&self, mut form: u64) -> u64 {
        while let Some(&next) = self.stands_for.get(&form) {
            form = next;
        }
        form
    }
}
