//! Which watches a chain's name fits, and which follow a whole entity. Nothing upstream reads this,
//! so watching changes no entity.

use std::cmp::Reverse;
use std::sync::Arc;

use coreflow_core::correction::{Correction, Statement};
use coreflow_core::keys::DocKey;
use coreflow_core::shared::digest;
use coreflow_names::Spelling;
use coreflow_resolve::CERTAIN;
use coreflow_resolve::lists::{EVEN_ODDS, Fit, FitKind};
use hashbrown::HashMap;

use crate::ids::EntityId;
use crate::plan::Plan;
use crate::region::Region;
use crate::snapshot::Entity;
use crate::state::{Dirty, Table};

/// A watch follows an entity whose display name fits it, or so many tenths of whose chains do.
const LEAST_TENTHS: u32 = 3;

/// A watch that follows an entity.
pub struct Follow {
    pub line: Arc<Correction>,
    /// The probability that the entity is the watched one, in thousandths.
    pub score: i16,
    /// The listed name that fitted; none if the user has said which entity it is.
    pub matched: Option<Spelling>,
    /// How many of the entity's chains fit.
    chains: u32,
}

/// By entity, the best first.
pub type Following = HashMap<EntityId, Vec<Follow>>;

impl Table {
    /// For the entities of a plan. The chains of those whose watches have changed are marked.
    pub(crate) fn follow(&mut self, region: &Region, plan: &Plan, dirty: &mut Dirty) -> Following {
        let mut following = Following::new();
        let sure = |line: &Arc<Correction>| Follow {
            line: line.clone(),
            score: CERTAIN,
            matched: None,
            chains: u32::MAX,
        };
        for line in &region.lines {
            if let Statement::Watch(watch) = &line.says
                && let Some(entity) = self.snapshot.holder(&watch.chains)
            {
                following.entry(entity).or_default().push(sure(line));
            }
        }
        for planned in &plan.entities {
            let entity = &self.snapshot.entities[planned.id.0];
            let mut follows = following.remove(&planned.id).unwrap_or_default();
            let known = planned.known.iter().filter(|it| it.watched().is_some());
            follows.extend(known.map(|line| match self.best_fit(entity, line) {
                Some(fit) => {
                    Follow { score: fit.score, matched: Some(fit.listed.clone()), ..sure(line) }
                }
                None => sure(line),
            }));
            if self.has_watches() {
                follows.extend(self.follows_by_name(entity, planned.known.as_deref()));
            }
            follows.sort_by_key(|it| (Reverse((it.chains, it.score)), it.line.id.clone()));
            let each = follows.iter().map(|it| DocKey::of(&it.line.id).short() ^ it.score as u64);
            let watches = each.map(|follow| digest([follow])).fold(0, u64::wrapping_add);
            if watches != entity.watches {
                dirty.watched.extend(&entity.chains);
                self.snapshot.entity_mut(planned.id).watches = watches;
            }
            following.extend((!follows.is_empty()).then_some((planned.id, follows)));
        }
        following
    }

    /// Of an entity's names with those of its known entity, unless the user has pinned it.
    fn best_fit(&self, entity: &Entity, line: &Correction) -> Option<&Fit> {
        let is_own = |fit: &&Fit| self.holders(&fit.listed).any(|it| it.line.id == line.id);
        let variants = entity.variants.all().iter().filter(|_| line.references().next().is_none());
        let fits = variants.flat_map(|it| self.fits(&it.spelling)).filter(is_own);
        fits.filter(|fit| fit.is_sure() || fit.score >= EVEN_ODDS)
            .max_by_key(|it| (it.score, it.listed.spelling_id()))
    }

    fn follows_by_name(&self, entity: &Entity, known: Option<&Correction>) -> Vec<Follow> {
        let mut follows = HashMap::<&str, (Follow, bool)>::new();
        for variant in entity.variants.all() {
            let fitting = self.watches_fitting(&variant.spelling, entity, known.map(|it| &*it.id));
            for (line, fit) in fitting.into_iter().filter(|(_, fit)| fit.score >= EVEN_ODDS) {
                let new =
                    || (Follow { line: line.clone(), score: 0, matched: None, chains: 0 }, false);
                let (follow, is_shown) = follows.entry(&line.id).or_insert_with(new);
                follow.chains += variant.chains;
                *is_shown |= entity.variants.best() == Some(&variant.spelling);
                if fit.score > follow.score {
                    (follow.score, follow.matched) = (fit.score, Some(fit.listed.clone()));
                }
            }
        }
        let is_enough = |chains: u32| 10 * chains >= LEAST_TENTHS * entity.chains.len() as u32;
        let follows =
            follows.into_values().filter(|(it, is_shown)| *is_shown || is_enough(it.chains));
        follows.map(|(follow, _)| follow).collect()
    }

    /// Each watch that a spelling in an entity fits, with its best fit. `known` is the entity's id.
    pub(crate) fn watches_fitting(
        &self,
        own: &Spelling,
        entity: &Entity,
        known: Option<&str>,
    ) -> Vec<(&Arc<Correction>, &Fit)> {
        let matcher = &self.tables.scorer.matcher;
        let is_full = |spelling: &Spelling| matcher.name(spelling).fullness() > 0;
        // A surname whose bearer is known is not anybody's.
        let is_taken = |fit: &Fit| {
            let mut variants = entity.variants.all().iter();
            fit.kind == FitKind::Part && !is_full(own) && variants.any(|it| is_full(&it.spelling))
        };
        let mut found = Vec::new();
        for fit in self.fits(own).iter().filter(|fit| !is_taken(fit)) {
            let holders = self.holders(&fit.listed).filter(|it| it.line.watched().is_some());
            found.extend(holders.map(|holder| (holder, fit)));
        }
        found.sort_by_key(|(holder, fit)| (&holder.line.id, Reverse((fit.kind, fit.score))));
        found.dedup_by_key(|(holder, _)| &holder.line.id);
        // A known entity whose context has turned a namesake away is not told of it.
        let is_namesake = |line: &Correction, fit: &Fit| {
            fit.is_sure()
                && known != Some(&line.id)
                && line.known().is_some_and(|it| it.has_context())
        };
        let found =
            found.into_iter().filter(|(it, fit)| !it.disowns && !is_namesake(&it.line, fit));
        found.map(|(holder, fit)| (&holder.line, fit)).collect()
    }
}
