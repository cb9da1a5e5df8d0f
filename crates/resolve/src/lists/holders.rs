//! Which watches and known entities have each listed name.

use std::sync::Arc;

use coreflow_core::correction::Correction;
use coreflow_core::document::Lang;
use coreflow_names::Spelling;
use coreflow_names::name_table::spelling;
use hashbrown::HashMap;
use smallvec::SmallVec;

#[derive(Clone)]
pub struct Holder {
    pub line: Arc<Correction>,
    /// It has the name under `not`.
    pub disowns: bool,
}

/// By the id of a listed spelling.
#[derive(Default)]
pub struct Holders(HashMap<u64, SmallVec<[Holder; 1]>>);

impl Holders {
    /// `names` are from [`listed_names`](super::listed_names).
    pub fn insert(&mut self, line: &Arc<Correction>, names: &[(Spelling, bool)]) {
        for (name, disowns) in names {
            let holder = Holder { line: line.clone(), disowns: *disowns };
            self.0.entry(name.spelling_id()).or_default().push(holder);
        }
    }

    pub fn remove(&mut self, line: &Arc<Correction>, names: &[(Spelling, bool)]) {
        for (name, _) in names {
            let holders = self.0.entry(name.spelling_id()).or_default();
            holders.retain(|holder| !Arc::ptr_eq(&holder.line, line));
            if holders.is_empty() {
                self.0.remove(&name.spelling_id());
            }
        }
    }

    pub fn of(&self, listed: &Spelling) -> &[Holder] {
        self.0.get(&listed.spelling_id()).map_or(&[], |holders| holders)
    }
}

/// A line's distinct names, for each type that it may have, and whether each is under `not`.
pub fn listed_names(line: &Correction) -> Vec<(Spelling, bool)> {
    let Some(listed) = line.listed() else { return Vec::new() };
    let own = listed.all_names().map(|name| (name, false));
    let all = own.chain(listed.not.iter().map(|name| (&**name, true)));
    let typed = all.flat_map(|(name, disowns)| {
        listed.types().iter().map(move |it| (spelling(name, it, Lang::UNKNOWN), disowns))
    });
    let mut names: Vec<_> = typed.filter(|(name, _)| name.is_readable()).collect();
    names.sort_by_key(|(name, _)| name.spelling_id());
    names.dedup_by_key(|(name, _)| name.spelling_id());
    names
}
