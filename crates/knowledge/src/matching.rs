//! Which known entities each spelling in the feed fits, kept up to date as either side changes.
//!
//! Under each blocking key a spelling meets the `WINDOW` known names on either side of it. So a
//! known name that comes or goes concerns only the spellings that lie within a window of it.

use std::sync::Arc;

use coreflow_core::correction::KnownEntity;
use coreflow_core::document::Lang;
use coreflow_core::keys::DocKey;
use coreflow_names::{Matcher, Name, NameKey, Role, Signature, Verdict};
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::listed::{SURE, UNTYPED};
use crate::postings::{Posting, Postings};

const WINDOW: usize = 4;
/// Above any score, so that the very spelling beats the closest match.
const EXACT: u16 = 1100;
/// Scores this close count as equal names, between which context decides.
const MARGIN: u16 = 20;
/// The least score at which a short name stands for a known one without help from the feed.
const SURE_PART: u16 = 500;

/// The known entities that a name fits best, all about equally well.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fit {
    /// Sorted.
    pub entities: SmallVec<[DocKey; 1]>,
    /// In thousandths.
    pub score: u16,
    /// The name is only a part of theirs, such as a surname.
    pub is_partial: bool,
}

struct KnownName {
    name: Name,
    form: u64,
    entities: SmallVec<[DocKey; 1]>,
}

struct Spelling {
    key: NameKey,
    fit: Fit,
}

pub struct Matching {
    matcher: Arc<Matcher>,
    known: HashMap<u64, Box<KnownName>>,
    known_postings: Postings,
    spellings: HashMap<u64, Spelling>,
    spelling_postings: Postings,
    stale: HashSet<u64>,
}

impl Matching {
    pub fn new(matcher: Arc<Matcher>) -> Self {
        Self {
            matcher,
            known: HashMap::new(),
            known_postings: Postings::default(),
            spellings: HashMap::new(),
            spelling_postings: Postings::default(),
            stale: HashSet::new(),
        }
    }

    pub fn add_entity(&mut self, key: DocKey, entity: &KnownEntity) {
        for (id, name_key) in name_keys(entity) {
            let known = self.known.entry(id).or_insert_with(|| {
                let (name, form) = (self.matcher.analyse(&name_key), name_key.form());
                Box::new(KnownName { name, form, entities: SmallVec::new() })
            });
            let is_new = known.entities.is_empty();
            known.entities.push(key);
            for posting in postings(&self.matcher, id, &known.name, known.form, Role::Offers) {
                if is_new {
                    self.known_postings.insert(posting);
                }
                self.mark_stale_near(posting);
            }
        }
    }

    pub fn remove_entity(&mut self, key: DocKey, entity: &KnownEntity) {
        for (id, _) in name_keys(entity) {
            let Some(known) = self.known.get_mut(&id) else { continue };
            known.entities.retain(|other| *other != key);
            let postings = postings(&self.matcher, id, &known.name, known.form, Role::Offers);
            let is_unused = known.entities.is_empty();
            for posting in postings {
                self.mark_stale_near(posting);
                if is_unused {
                    self.known_postings.remove(posting);
                }
            }
            if is_unused {
                self.known.remove(&id);
            }
        }
    }

    /// The spelling must be new.
    pub fn add_spelling(&mut self, id: u64, key: NameKey) {
        let name = self.matcher.analyse(&key);
        let postings = postings(&self.matcher, id, &name, key.form(), Role::Seeks);
        let fit = self.find(&key, &name, &postings);
        postings.into_iter().for_each(|posting| self.spelling_postings.insert(posting));
        self.spellings.insert(id, Spelling { key, fit });
    }

    pub fn remove_spelling(&mut self, id: u64) {
        let Some(Spelling { key, .. }) = self.spellings.remove(&id) else { return };
        let name = self.matcher.analyse(&key);
        for posting in postings(&self.matcher, id, &name, key.form(), Role::Seeks) {
            self.spelling_postings.remove(posting);
        }
    }

    /// Takes in the changes to the known entities, and gives the spellings whose fit changed.
    pub fn refresh(&mut self) -> Vec<u64> {
        let mut changed = Vec::new();
        for id in std::mem::take(&mut self.stale) {
            let Some(Spelling { key, .. }) = self.spellings.get(&id) else { continue };
            let name = self.matcher.analyse(key);
            let postings = postings(&self.matcher, id, &name, key.form(), Role::Seeks);
            let fit = self.find(key, &name, &postings);
            if let Some(spelling) = self.spellings.get_mut(&id).filter(|it| it.fit != fit) {
                spelling.fit = fit;
                changed.push(id);
            }
        }
        changed
    }

    pub fn fit(&self, spelling: u64) -> &Fit {
        &self.spellings[&spelling].fit
    }

    /// The best fit among some entities, however weak. A name that is merely unlike theirs goes to
    /// `fallback`, with a score of 0.
    pub fn fit_among<'a>(
        &self,
        spelling: u64,
        entities: impl Iterator<Item = (DocKey, &'a KnownEntity)>,
        fallback: Option<DocKey>,
    ) -> Fit {
        let key = &self.spellings[&spelling].key;
        let name = self.matcher.analyse(key);
        let mut scored = Vec::new();
        for (entity_key, entity) in entities {
            let names = name_keys(entity).into_iter();
            let names = names.filter(|(_, known)| known.entity_type() == key.entity_type());
            let verdicts = names.map(|(id, _)| self.matcher.compare(&name, &self.known[&id].name));
            let compatible = verdicts.filter(|verdict| *verdict != Verdict::Conflict);
            let best = compatible.map(Verdict::score).max();
            let best = best.filter(|&score| score > 0 || fallback == Some(entity_key));
            scored.extend(best.map(|score| (score, entity_key)));
        }
        best_of(scored, false)
    }

    fn find(&self, key: &NameKey, name: &Name, postings: &[Posting]) -> Fit {
        let mut near: SmallVec<[u64; 32]> = SmallVec::new();
        for own in postings {
            let place = Posting { name: 0, ..*own };
            let Some((before, after)) = self.known_postings.around(place) else { continue };
            let window = before.take(WINDOW).chain(after.take(WINDOW));
            near.extend(window.filter(|it| it.signature.fits(own.signature)).map(|it| it.name));
        }
        near.sort_unstable();
        near.dedup();
        let (mut matches, mut parts) = (Vec::new(), Vec::new());
        let (form, is_short) = (key.form(), name.fullness() == 0);
        let least = if is_short { SURE_PART } else { SURE } as i16;
        for known in near.iter().map(|id| &self.known[id]) {
            let (list, score) = if known.form == form {
                (&mut matches, EXACT)
            } else {
                match self.matcher.compare_above(name, &known.name, least) {
                    Verdict::Match(score) if score >= SURE => (&mut matches, score),
                    Verdict::Part(score) if is_short && score >= SURE_PART => (&mut parts, score),
                    _ => continue,
                }
            };
            list.extend(known.entities.iter().map(|&entity| (score, entity)));
        }
        if matches.is_empty() { best_of(parts, true) } else { best_of(matches, false) }
    }

    fn mark_stale_near(&mut self, posting: Posting) {
        if self.spellings.is_empty() {
            return;
        }
        let Some((mut before, mut after)) = self.known_postings.around(posting) else { return };
        let first = before.nth(WINDOW - 1).map_or(0, |far| far.order);
        let last = after.nth(WINDOW - 1).map_or(u64::MAX, |far| far.order);
        let start = Posting { order: first, name: 0, ..posting };
        let near = self.spelling_postings.around(start).into_iter().flat_map(|(_, after)| after);
        self.stale.extend(near.take_while(|it| it.order <= last).map(|it| it.name));
    }
}

/// The distinct names of an entity, for each type that it may have.
fn name_keys(entity: &KnownEntity) -> Vec<(u64, NameKey)> {
    let types = entity.entity_type.as_ref().map_or(&UNTYPED[..], std::slice::from_ref);
    let mut keys = Vec::new();
    for entity_type in types {
        keys.extend(entity.all_names().map(|name| {
            let key = NameKey::new(name, entity_type, Lang::UNKNOWN);
            (key.spelling_id(), key)
        }));
    }
    keys.retain(|(_, key)| key.is_readable());
    keys.sort_unstable_by_key(|(id, _)| *id);
    keys.dedup_by_key(|(id, _)| *id);
    keys
}

/// Under its form, its keys as a peer, and its keys in the role that its side plays.
fn postings(matcher: &Matcher, id: u64, name: &Name, form: u64, side: Role) -> Vec<Posting> {
    let order = name.order();
    let keys = matcher.blocking_keys(name).into_iter();
    let keys = keys.filter(|it| it.role == Role::Peer || it.role == side);
    let by_form = Posting { key: form, order: 0, name: id, signature: Signature::default() };
    let by_keys = keys.map(|it| Posting { key: it.key, order, name: id, signature: it.signature });
    by_keys.chain([by_form]).collect()
}

fn best_of(scored: Vec<(u16, DocKey)>, is_partial: bool) -> Fit {
    let Some(best) = scored.iter().map(|(score, _)| *score).max() else { return Fit::default() };
    let equals = scored.into_iter().filter(|(score, _)| score + MARGIN >= best);
    let mut entities: SmallVec<_> = equals.map(|(_, entity)| entity).collect();
    entities.sort_unstable();
    entities.dedup();
    Fit { entities, score: best.min(1000), is_partial }
}
