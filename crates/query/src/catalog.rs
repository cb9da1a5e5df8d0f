//! What questions are answered from: the table of one epoch, with a column that filters read. A clone
//! is cheap and never changes, so no question waits for the feed. Texts stay in the store.

use anyhow::Result;
use coreflow_core::document::Lang;
use coreflow_store::{Connection, Extent};
use coreflow_table::{Entity, EntityId, Pages, Slot, Snapshot};

use crate::missing::Missing;
use crate::statements::Statements;
use crate::stories::{Stories, StoryId};

#[derive(Clone, Default)]
pub struct Catalog {
    pub table: Snapshot,
    /// Side by side, since a filter may have to visit every document.
    pub(crate) listings: Pages<Listing>,
    /// Above every story's id.
    pub(crate) story_limit: usize,
    /// Those that a document has had.
    pub(crate) langs: Vec<Lang>,
    pub(crate) statements: Statements,
}

/// What filters and counts need of a document.
#[derive(Clone, Copy)]
pub(crate) struct Listing {
    pub slot: Slot,
    pub date: Option<i64>,
    /// See [`outlet_key`](coreflow_resolve::record::outlet_key); 0 for none.
    pub source: u32,
    pub lang: Lang,
    pub story: StoryId,
}

impl Catalog {
    pub fn load(database: &Connection, extent: Extent) -> Result<Self> {
        Ok(Self::of(coreflow_store::load(database, extent)?, &mut Stories::default()))
    }

    pub fn of(table: Snapshot, stories: &mut Stories) -> Self {
        let (slots, mut catalog) =
            (Vec::from_iter(table.docs.iter().map(|it| it.0)), Self::default());
        catalog.advance(table, (&slots, &[]), stories);
        catalog
    }

    /// Goes on to the next epoch's table.
    pub fn advance(
        &mut self,
        table: Snapshot,
        (came, went): (&[Slot], &[Slot]),
        stories: &mut Stories,
    ) {
        for &slot in came {
            let header = &table.docs[slot].record.header;
            let (date, source, lang) = (header.date, header.outlet[0], header.lang);
            let story = stories.add(&header.sketch);
            if !self.langs.contains(&lang) {
                self.langs.push(lang);
            }
            self.listings.insert(slot, Listing { slot, date, source, lang, story });
        }
        // Last, so that an edited document is still in its story.
        for listing in went.iter().filter_map(|&slot| self.listings.remove(slot)) {
            stories.remove(listing.story);
        }
        (self.table, self.story_limit) = (table, stories.limit());
    }

    pub(crate) fn entity(&self, id: EntityId) -> Result<&Entity, Missing> {
        self.table.entity(id).ok_or_else(|| Missing(format!("there is no entity {id}")))
    }

    pub(crate) fn documents(&self) -> impl Iterator<Item = &Listing> + Clone {
        self.listings.iter().map(|(_, listing)| listing)
    }

    /// Each entity of a document once.
    pub(crate) fn cast(&self, slot: Slot) -> Vec<EntityId> {
        let mut cast = Vec::new();
        self.cast_into(slot, &mut cast);
        cast
    }

    pub(crate) fn cast_into(&self, slot: Slot, cast: &mut Vec<EntityId>) {
        cast.clear();
        cast.extend(self.table.docs[slot].assigned().map(|(_, entity)| entity));
        cast.sort_unstable();
        cast.dedup();
    }

    /// How many chains each entity has in these documents.
    pub(crate) fn tally<'a>(&self, documents: impl Iterator<Item = &'a Listing>) -> Tally {
        let mut tally = Tally::new(self);
        for listing in documents {
            self.table.docs[listing.slot].assigned().for_each(|(_, entity)| tally.add(entity));
        }
        tally
    }

    pub(crate) fn count_stories<'a>(&self, documents: impl Iterator<Item = &'a Listing>) -> u32 {
        let mut seen = vec![0_u64; self.story_limit.div_ceil(64)];
        let is_new = |listing: &&Listing| {
            let (word, bit) = (&mut seen[listing.story as usize / 64], 1 << (listing.story % 64));
            std::mem::replace(word, *word | bit) & bit == 0
        };
        documents.filter(is_new).count() as u32
    }
}

/// A count for each entity.
pub(crate) struct Tally {
    /// By id. Pages that stay zero take no memory.
    counts: Vec<u32>,
    pub counted: Vec<EntityId>,
}

impl Tally {
    pub fn new(catalog: &Catalog) -> Self {
        Self { counts: vec![0; catalog.table.last_entity as usize + 1], counted: Vec::new() }
    }

    pub fn add(&mut self, entity: EntityId) {
        let count = &mut self.counts[entity.0 as usize];
        self.counted.extend((*count == 0).then_some(entity));
        *count += 1;
    }

    pub fn of(&self, entity: EntityId) -> u32 {
        self.counts[entity.0 as usize]
    }
}
