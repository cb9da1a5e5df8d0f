//! The entity that a user means by an id or a name.

use anyhow::{Result, bail};
use coreflow_core::table::terminal_text;
use coreflow_query::{self as query, Catalog, Filter, Hit, Models, Page};
use coreflow_store::{Connection, Extent, View};
use coreflow_table::EntityId;

use super::{answers, output};

const CANDIDATES: Page = Page { offset: 0, limit: 10 };

/// The folder is read only if a name is given.
pub struct Naming<'a> {
    view: &'a View,
    extent: Extent,
    loaded: Option<(Catalog, Models)>,
}

impl<'a> Naming<'a> {
    pub fn new(view: &'a View) -> Self {
        Self::reading(view, Extent::Whole)
    }

    pub fn reading(view: &'a View, extent: Extent) -> Self {
        Self { view, extent, loaded: None }
    }

    /// The whole catalog, which is read again only if the folder has gone on since a name was sought.
    pub fn catalog(&self, database: &Connection) -> Result<Catalog> {
        let epoch = coreflow_store::count(database, "epoch")?;
        let loaded = self.loaded.as_ref().filter(|(catalog, _)| catalog.table.epoch == epoch);
        loaded.map_or_else(|| Catalog::load(database, self.extent), |it| Ok(it.0.clone()))
    }

    /// A name must be a spelling of one entity alone or, if it is of none, be part of the spellings
    /// of one alone. One that only sounds alike is offered and never taken.
    pub fn entity(&mut self, text: &str) -> Result<EntityId> {
        if let Ok(id) = query::parse_entity(text) {
            return Ok(id);
        }
        let (view, extent) = (self.view, self.extent);
        let (catalog, models) = match &mut self.loaded {
            Some(loaded) => loaded,
            none => {
                none.insert((view.read(|it| Catalog::load(it, extent))?, Models::of_folder(view)?))
            }
        };
        let found = view.read(|database| {
            query::search((database, catalog), (None, models), text, &Filter::default(), CANDIDATES)
        })?;
        let fitting = |fits: &dyn Fn(&Hit) -> bool| {
            Vec::from_iter(found.entities.iter().filter(|it| fits(it)))
        };
        let (named, holding) = (fitting(&|it| it.is_named(text)), fitting(&|it| it.holds(text)));
        // One word is a spelling of whoever was once called by it alone, which makes nobody likelier.
        let fitting = if named.is_empty() || !text.trim().contains(' ') { holding } else { named };
        let (problem, candidates) = match fitting[..] {
            [hit] => {
                let identity = answers::identity(&hit.summary.heading);
                output::warn(&terminal_text(&format!("{text:?} is {identity}")));
                return Ok(hit.summary.heading.entity);
            }
            [] if found.entities.is_empty() => bail!("no entity is called {text:?}"),
            [] => (
                format!("no entity is called {text:?}; give the id if it is one of these"),
                Vec::from_iter(&found.entities),
            ),
            _ => (format!("{text:?} may be any of these; give its id"), fitting),
        };
        let lines =
            answers::hit_rows(candidates).into_iter().map(|line| terminal_text(&line).into_owned());
        bail!("{problem}:\n{}", Vec::from_iter(lines).join("\n"))
    }
}
