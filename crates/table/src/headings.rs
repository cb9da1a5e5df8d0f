//! What each entity is called, and which watch and known entity it carries.

use coreflow_core::correction::{Correction, Statement};
use coreflow_core::document::Lang;
use coreflow_core::keys::DocKey;
use coreflow_names::printable;
use hashbrown::HashMap;

use crate::delta::Delta;
use crate::display::is_latin;
use crate::ids::EntityId;
use crate::plan::Plan;
use crate::region::Region;
use crate::snapshot::{Entity, Heading};
use crate::state::Table;
use crate::watching::Following;

impl Table {
    pub(crate) fn revise_headings(
        &mut self,
        (region, plan): (&Region, &Plan),
        following: &Following,
        delta: &mut Delta,
    ) {
        // Of two labels of one entity, the one with the later id holds.
        let labels = region.lines.iter().filter_map(|line| match &line.says {
            Statement::Label(label) => Some((self.snapshot.holder(&label.chains)?, &*label.name)),
            _ => None,
        });
        let labels: HashMap<EntityId, &str> = labels.collect();
        let mut known = Vec::new();
        for planned in &plan.entities {
            let (id, entity) = (planned.id, &self.snapshot.entities[planned.id.0]);
            let watch = following.get(&id).map(|follows| &*follows[0].line.id);
            let Some(heading) =
                self.heading(entity, labels.get(&id).copied(), planned.known.as_deref(), watch)
            else {
                continue;
            };
            let old = std::mem::replace(&mut self.snapshot.entity_mut(id).heading, heading);
            old.known.map(|old| self.snapshot.known.remove(&DocKey::of(&old)));
            known.extend(planned.known.as_ref().map(|line| (DocKey::of(&line.id), id)));
            delta.announced.push(id);
        }
        self.snapshot.known.extend(known);
    }

    /// `None` if the entity has that heading already.
    fn heading(
        &self,
        entity: &Entity,
        label: Option<&str>,
        known: Option<&Correction>,
        watch: Option<&str>,
    ) -> Option<Heading> {
        let (shown, listed) = (entity.variants.best()?, known.and_then(Correction::known));
        let entity_type =
            listed.and_then(|it| it.entity_type.as_ref()).unwrap_or(shown.entity_type());
        let given = label.or(listed.map(|it| &*it.name));
        let usual = printable(shown.written());
        let (name, lang) = given.map_or((&*usual, shown.lang()), |it| (it, Lang::UNKNOWN));
        let lacks_latin = !entity.variants.all().iter().any(|it| is_latin(&it.spelling));
        let (old, known) = (&entity.heading, known.map(|line| &*line.id));
        let is_renamed = (&*old.name, &old.entity_type) != (name, entity_type);
        let latin = match &old.latin {
            _ if !lacks_latin => None,
            Some(latin) if !is_renamed => Some(latin.clone()),
            _ => self.tables.scorer.matcher.latin(name, entity_type, lang).map(Into::into),
        };
        let is_same =
            (&old.latin, old.watch.as_deref(), old.known.as_deref()) == (&latin, watch, known);
        (is_renamed || !is_same).then(|| Heading {
            entity_type: entity_type.clone(),
            name: name.into(),
            latin,
            watch: watch.map(Into::into),
            known: known.map(Into::into),
        })
    }
}
