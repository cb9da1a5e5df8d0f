//! The steps of one epoch, in order.

use anyhow::Result;
use coreflow_core::keys::DocKey;
use coreflow_resolve::lists::Finding;
use hashbrown::HashMap;

use crate::alerts::Texts;
use crate::changes::{Changes, Entry, Update};
use crate::corrections::Contradiction;
use crate::delta::Delta;
use crate::region::Region;
use crate::state::{Dirty, Table};

impl Table {
    /// Takes in an epoch at this time of the machine's clock.
    pub fn close(&mut self, changes: Changes, time: i64, texts: &dyn Texts) -> Result<Delta> {
        let Changes { updates, placements, clusters, findings, claims, window } = changes;
        self.snapshot.epoch += 1;
        let mut delta = Delta { time, first_slot: self.snapshot.last_slot + 1, ..Delta::default() };
        let dirty = &mut Dirty::default();
        for Update { key, entry } in updates {
            let (document, line) = match entry {
                Entry::Document(document) => (Some(document), None),
                Entry::Correction(line) => (None, Some(line)),
                Entry::Absent => (None, None),
            };
            self.put_line(key, line, dirty, &mut delta);
            self.put_document(key, document, dirty, &mut delta);
        }
        self.place_all(placements, dirty);
        self.recluster(clusters, dirty);
        self.set_twins_apart(dirty);
        let mut sightings = Vec::new();
        for finding in findings {
            match finding {
                Finding::Fit(own, fit) => self.add_fit(own, fit),
                Finding::Sighting(doc, it) => {
                    sightings.extend(self.snapshot.slot_of(doc).map(|slot| (slot, it)))
                }
            }
        }
        self.disturb_fitting(dirty);

        let region = self.region(dirty);
        let mut plan = self.plan(&region, &claims);
        self.apply(&region, &plan, dirty, &mut delta);
        self.tell(&region, std::mem::take(&mut plan.contradictions), &mut delta);
        let following = self.follow(&region, &plan, dirty);
        self.revise_headings((&region, &plan), &following, &mut delta);

        self.revise_alert_log(window, &mut delta)?;
        if self.has_watches() {
            let mut chains = std::mem::take(&mut dirty.watched);
            chains.retain(|chain| self.snapshot.docs.get(chain.slot()).is_some());
            chains.extend(plan.steps.iter().map(|step| step.chain));
            chains.sort_unstable();
            chains.dedup();
            self.alert((&chains, &following), sightings, texts, &mut delta)?;
        }
        delta.reassigned.sort_unstable();
        delta.reassigned.dedup();
        let is_silent = delta.events(&self.snapshot).next().is_none() && delta.alerts.is_empty();
        delta.is_counted = !(std::mem::take(&mut self.is_restoring) && is_silent);
        self.snapshot.epoch -= u64::from(!delta.is_counted);
        Ok(delta)
    }

    /// Keeps the contradictions that the user has not been told of.
    fn tell(&mut self, region: &Region, found: Vec<(DocKey, Contradiction)>, delta: &mut Delta) {
        let keys = region.lines.iter().map(|line| DocKey::of(&line.id));
        let told: HashMap<_, _> = keys.filter_map(|key| self.told.remove_entry(&key)).collect();
        for (key, contradiction) in found {
            if !told.get(&key).is_some_and(|told| told.contains(&contradiction)) {
                delta.contradictions.push(contradiction.clone());
            }
            self.told.entry(key).or_default().insert(contradiction);
        }
        delta.contradictions.sort_unstable();
        delta.contradictions.dedup();
    }
}
