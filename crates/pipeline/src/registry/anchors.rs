//! Which chains belong to which known entity.
//!
//! A pinned chain belongs to its entity. Any other has as candidates the entities that its own name
//! fits best. If it fits none surely, they are the best of those that its cluster's other names fit,
//! so that surnames, acronyms and odd spellings follow. Context then picks one candidate, or none.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coreflow_annotate::identify_language;
use coreflow_cluster::{CERTAIN, News};
use coreflow_context::{Bag, Settings};
use coreflow_core::correction::KnownEntity;
use coreflow_core::document::{EntityType, Lang};
use coreflow_core::interned::Internable;
use coreflow_core::keys::{ChainKey, DocKey};
use coreflow_core::shared::hash_under;
use coreflow_core::sorted_list::{Cursor, SortedList};
use coreflow_knowledge::{Fit, Matching};
use coreflow_names::NameKey;
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::contest::{Contenders, Contest, Priority};
use super::known::KnownEntities;
use super::must_link::Contradiction;
use super::table::{At, Slot, Table, Work};
use crate::config::{Dataflow, Method};
use crate::record::Entry;

/// Bound the cost of one decision.
const MOST_CONTENDERS: usize = 64;
const MOST_PINNED_CONTEXTS: usize = 16;

type Candidates = SmallVec<[DocKey; 1]>;

#[derive(Clone, Copy)]
pub struct Anchor {
    pub known: DocKey,
    /// How well the chain's own name fits, in thousandths; 0 if it only follows its cluster.
    pub score: u16,
    pub is_pinned: bool,
}

struct Candidacy {
    candidates: Candidates,
    score: u16,
    priority: Priority,
    /// The chain's node, if its own name is a sure match.
    vouches_for: Option<Slot>,
    chosen: Option<DocKey>,
}

/// What a cluster offers to its chains without a sure match.
#[derive(Default, PartialEq)]
struct Offer {
    /// The entities that its names match, each with its count of revisions.
    entities: Vec<(DocKey, u64)>,
    /// The one that its representative matches.
    leading: Option<DocKey>,
    lacks_full_name: bool,
}

pub struct Anchors {
    known: KnownEntities,
    matching: Matching,
    news: Option<Arc<News>>,
    /// Chains are indexed only from the first known entity on.
    is_active: bool,
    by_spelling: HashMap<u64, SortedList<At>>,
    candidacies: HashMap<At, Candidacy>,
    /// By node: how many of its chains surely match each entity.
    matches: HashMap<Slot, BTreeMap<DocKey, u32>>,
    /// By node, unless it is the default.
    offers: HashMap<Slot, Arc<Offer>>,
    revisions: HashMap<DocKey, u64>,
    contests: HashMap<Candidates, Contest>,
    contests_of: HashMap<DocKey, HashSet<Candidates>>,
    stale_nodes: Vec<Slot>,
    stale_contests: HashSet<Candidates>,
}

impl Anchors {
    pub fn new(dataflow: &Dataflow) -> Self {
        let known = KnownEntities::new(dataflow.knowledge.known());
        let mut matching = Matching::new(dataflow.matcher.clone());
        known.in_table().for_each(|(key, entity)| matching.add_entity(key, entity));
        Self {
            known,
            matching,
            news: if let Method::News(news) = &dataflow.method { Some(news.clone()) } else { None },
            is_active: false,
            by_spelling: HashMap::new(),
            candidacies: HashMap::new(),
            matches: HashMap::new(),
            offers: HashMap::new(),
            revisions: HashMap::new(),
            contests: HashMap::new(),
            contests_of: HashMap::new(),
            stale_nodes: Vec::new(),
            stale_contests: HashSet::new(),
        }
    }

    pub fn is_active(&self) -> bool {
        self.is_active
    }

    pub fn of(&self, chain: At) -> Option<Anchor> {
        if !self.is_active {
            return None;
        }
        if let Some(known) = self.known.pin(chain) {
            return Some(Anchor { known, score: CERTAIN as u16, is_pinned: true });
        }
        let candidacy = self.candidacies.get(&chain)?;
        Some(Anchor { known: candidacy.chosen?, score: candidacy.score, is_pinned: false })
    }

    /// Of an entity that is in force.
    pub fn entity(&self, key: DocKey) -> &Arc<KnownEntity> {
        self.known.get(key).expect("only entities in force have chains")
    }

    pub fn update(&mut self, key: DocKey, entry: &Entry) {
        self.known.update(key, entry);
    }

    /// To be called while the chain is still in the table.
    pub fn forget(&mut self, chain: At, table: &Table) {
        if !self.is_active {
            return;
        }
        if let Some(known) = self.known.unpin(chain) {
            self.reopen(known);
        }
        self.withdraw(chain);
        let spelling = spelling_of(chain, table);
        let chains = self.by_spelling.entry(spelling).or_default();
        chains.remove(chains.seek(|other| *other < chain));
        if chains.is_empty() {
            self.by_spelling.remove(&spelling);
            self.matching.remove_spelling(spelling);
        }
    }

    /// Takes in an epoch's changes. Gives the chains whose anchor may have changed.
    pub fn settle(&mut self, table: &mut Table, work: &mut Work) -> (Vec<At>, Vec<Contradiction>) {
        if !self.is_active && self.known.is_empty() {
            return (Vec::new(), Vec::new());
        }
        let mut stale = self.revise_entities(table, work);
        let mut new_docs = work.entered.clone();
        if !std::mem::replace(&mut self.is_active, true) {
            new_docs = table.docs.iter().map(|(slot, _)| slot as Slot).collect();
        }
        for chain in new_docs.into_iter().flat_map(|doc| table.chains_in(doc)) {
            let (label, lang) = (table.label(chain), table.record(chain.0).lang);
            let spelling = spelling_of(chain, table);
            let chains = self.by_spelling.entry(spelling).or_default();
            if chains.is_empty() {
                self.matching
                    .add_spelling(spelling, NameKey::new(&label.name, &label.entity_type, lang));
            }
            chains.insert(chains.seek(|other| *other < chain), chain);
            stale.push(chain);
        }
        stale.extend(&work.placed);

        // Sure matches go first, since they decide what the clusters offer.
        let mut changed = Vec::new();
        stale.sort_unstable();
        stale.dedup();
        stale.retain(|&chain| !self.nominate_sure(chain, table, &mut changed));
        self.stale_nodes.extend(&work.unsettled_nodes);
        stale.extend(self.revise_offers(table));
        stale.sort_unstable();
        stale.dedup();
        let mut fits = HashMap::new();
        for chain in stale {
            self.nominate_follower(chain, table, &mut fits, &mut changed);
        }

        let mut repinned = Vec::new();
        let warnings = self.known.repin(table, |chain, known| repinned.push((chain, known)));
        for (chain, known) in repinned {
            changed.push(chain);
            self.reopen(known);
        }
        self.decide(table, &mut changed);
        work.unsettled_docs.extend(changed.iter().map(|&(doc, _)| doc));
        (changed, warnings)
    }

    /// Gives the chains that the changed entities had or may have.
    fn revise_entities(&mut self, table: &mut Table, work: &mut Work) -> Vec<At> {
        let mut stale = Vec::new();
        for (key, old) in self.known.take_revisions() {
            old.inspect(|old| self.matching.remove_entity(key, old));
            if let Some(new) = self.known.get(key) {
                self.matching.add_entity(key, new);
                *self.revisions.entry(key).or_default() += 1;
                if let Some(&group) = table.known_groups.get(&key) {
                    table.groups[group as usize].known = Some(new.clone());
                    work.touched_groups.push(group);
                    work.rewatched_groups.push(group);
                }
            } else {
                self.revisions.remove(&key);
            }
            self.reopen(key);
            let contests = self.contests_of.get(&key).into_iter().flatten();
            stale.extend(contests.flat_map(|contest| self.contests[contest].chains()));
        }
        for spelling in self.matching.refresh() {
            stale.extend(self.spelt(spelling));
        }
        stale
    }

    /// Says whether the chain's own name is a sure match.
    fn nominate_sure(&mut self, chain: At, table: &Table, changed: &mut Vec<At>) -> bool {
        let node = table.assignment(chain).node;
        self.stale_nodes.push(node);
        let fit = self.matching.fit(spelling_of(chain, table));
        let is_sure = !fit.is_partial && !fit.entities.is_empty();
        if is_sure {
            self.nominate(chain, &fit.clone(), Some(node), table, changed);
        } else if self.candidacies.get(&chain).is_some_and(|it| it.vouches_for.is_some()) {
            self.nominate(chain, &Fit::default(), None, table, changed);
        }
        is_sure
    }

    /// Gives the chains of the nodes whose offer changed.
    fn revise_offers(&mut self, table: &Table) -> Vec<At> {
        let (mut seen, mut stale) = (HashSet::new(), Vec::new());
        for node in std::mem::take(&mut self.stale_nodes) {
            if table.nodes[node as usize].chains.is_empty() {
                self.offers.remove(&node);
                continue;
            }
            if !seen.insert(table.representative_of(node)) {
                continue;
            }
            let members = table.cluster_of(node);
            let offer = Some(self.offer(&members, table)).filter(|it| *it != Offer::default());
            let offer = offer.map(Arc::new);
            for member in members {
                if self.offers.get(&member) != offer.as_ref() {
                    self.offers.remove(&member);
                    self.offers.extend(offer.clone().map(|offer| (member, offer)));
                    stale.extend(&table.nodes[member as usize].chains);
                }
            }
        }
        stale
    }

    fn offer(&self, members: &[Slot], table: &Table) -> Offer {
        let matched = |node: &Slot| self.matches.get(node).into_iter().flat_map(|it| it.keys());
        let entities: BTreeSet<_> = members.iter().flat_map(matched).copied().collect();
        let revised = |key| (key, self.revisions.get(&key).copied().unwrap_or(0));
        let representative = members[members.len() - 1];
        let mut leading = matched(&representative).copied();
        let first_chain = table.nodes[representative as usize].chains.first();
        Offer {
            entities: entities.into_iter().take(MOST_CONTENDERS).map(revised).collect(),
            leading: leading.next().filter(|_| leading.next().is_none()),
            lacks_full_name: first_chain.is_some_and(|&it| !table.assignment(it).rank.is_full()),
        }
    }

    /// `fits` remembers the answer for each spelling in each node.
    fn nominate_follower(
        &mut self,
        chain: At,
        table: &Table,
        fits: &mut HashMap<(u64, Slot), Fit>,
        changed: &mut Vec<At>,
    ) {
        if self.candidacies.get(&chain).is_some_and(|it| it.vouches_for.is_some()) {
            return;
        }
        let node = table.assignment(chain).node;
        let Some(offer) = self.offers.get(&node) else {
            return self.nominate(chain, &Fit::default(), None, table, changed);
        };
        let spelling = spelling_of(chain, table);
        let fit = fits.entry((spelling, node)).or_insert_with(|| {
            if !offer.entities.is_empty() {
                let entities = offer.entities.iter().map(|&(key, _)| (key, &**self.entity(key)));
                return self.matching.fit_among(spelling, entities, offer.leading);
            }
            // A surname that several share is anyone's, unless each has a context to judge by.
            let partial = self.matching.fit(spelling);
            let has_context = |key: &DocKey| {
                let entity = self.entity(*key);
                entity.about.is_some() || !entity.chains.is_empty()
            };
            let is_clear = partial.entities.len() == 1 || partial.entities.iter().all(has_context);
            if is_clear { partial.clone() } else { Fit::default() }
        });
        self.nominate(chain, fit, None, table, changed);
    }

    fn nominate(
        &mut self,
        chain: At,
        fit: &Fit,
        vouches_for: Option<Slot>,
        table: &Table,
        changed: &mut Vec<At>,
    ) {
        let old = self.candidacies.get(&chain);
        let is_same = |old: &Candidacy| {
            (&old.candidates, old.score, old.vouches_for) == (&fit.entities, fit.score, vouches_for)
        };
        if old.map_or(fit.entities.is_empty(), is_same) {
            return;
        }
        changed.push(chain);
        self.withdraw(chain);
        if fit.entities.is_empty() {
            return;
        }
        let features = table.features(chain);
        let key = ChainKey { doc: table.doc_key(chain.0), index: chain.1 };
        let priority = (features.as_ref().map_or(u64::MAX, |features| features.story), key);
        let bag = features.map(|features| features.bag).unwrap_or_default();
        let candidates = fit.entities.clone();
        let contest = self.contests.entry(candidates.clone()).or_insert_with(|| {
            for &known in &candidates {
                self.contests_of.entry(known).or_default().insert(candidates.clone());
            }
            Contest::default()
        });
        contest.insert(priority, chain, bag);
        self.stale_contests.insert(candidates.clone());
        if let Some(node) = vouches_for {
            let matches = self.matches.entry(node).or_default();
            candidates.iter().for_each(|&known| *matches.entry(known).or_default() += 1);
        }
        let candidacy =
            Candidacy { candidates, score: fit.score, priority, vouches_for, chosen: None };
        self.candidacies.insert(chain, candidacy);
    }

    fn withdraw(&mut self, chain: At) {
        let Some(old) = self.candidacies.remove(&chain) else { return };
        if let Some(node) = old.vouches_for
            && let Some(matches) = self.matches.get_mut(&node)
        {
            old.candidates.iter().for_each(|&known| *matches.entry(known).or_insert(1) -= 1);
            matches.retain(|_, chains| *chains > 0);
            if matches.is_empty() {
                self.matches.remove(&node);
            }
            self.stale_nodes.push(node);
        }
        if let Some(contest) = self.contests.get_mut(&old.candidates) {
            contest.remove(old.priority);
        }
        self.stale_contests.insert(old.candidates);
    }

    /// An entity's name, watch or contexts have changed.
    fn reopen(&mut self, known: DocKey) {
        for candidates in self.contests_of.get(&known).into_iter().flatten() {
            self.contests.get_mut(candidates).into_iter().for_each(Contest::reopen);
            self.stale_contests.insert(candidates.clone());
        }
    }

    fn decide(&mut self, table: &Table, changed: &mut Vec<At>) {
        let (news, default) = (self.news.clone(), Settings::default());
        let settings = news.as_ref().map_or(&default, |news| &news.context);
        for candidates in std::mem::take(&mut self.stale_contests) {
            let Some(mut contest) = self.contests.remove(&candidates) else { continue };
            if contest.is_empty() {
                for known in &candidates {
                    let contests = self.contests_of.entry(*known).or_default();
                    if contests.remove(&candidates) && contests.is_empty() {
                        self.contests_of.remove(known);
                    }
                }
                continue;
            }
            for (chain, chosen) in contest.decide(|| self.contenders(&candidates, table, settings))
            {
                let Some(candidacy) = self.candidacies.get_mut(&chain) else { continue };
                if std::mem::replace(&mut candidacy.chosen, chosen) != chosen {
                    changed.push(chain);
                }
            }
            self.contests.insert(candidates, contest);
        }
    }

    fn contenders<'a>(
        &self,
        keys: &[DocKey],
        table: &Table,
        settings: &'a Settings,
    ) -> Contenders<'a> {
        let mut keys = keys.to_vec();
        keys.sort_unstable_by_key(|&key| &self.entity(key).id);
        let first = self.entity(keys[0]);
        let contexts =
            keys.iter().take(MOST_CONTENDERS).map(|&key| (key, self.contexts(key, table)));
        let (with_context, without): (Vec<_>, Vec<_>) =
            contexts.partition(|(_, bags)| !bags.is_empty());
        let entity_type = first.entity_type.as_ref().unwrap_or(&EntityType::Person);
        let name = NameKey::new(&first.name, entity_type, Lang::UNKNOWN);
        Contenders {
            with_context,
            without_context: without.first().map(|(key, _)| *key),
            is_name_shared: keys.len() > 1,
            ambiguity: self
                .news
                .as_ref()
                .map(|news| news.analyse(&name).ambiguity)
                .unwrap_or_default(),
            settings,
        }
    }

    /// Those of `about` and of the pinned chains.
    fn contexts(&self, key: DocKey, table: &Table) -> Vec<Bag> {
        let entity = self.entity(key);
        let news = self.news.as_ref().filter(|news| news.context.enabled);
        let about = news.zip(entity.about.as_ref());
        let about = about.map(|(news, about)| {
            // A few words in plain letters are too few to tell their language by.
            let lang = if about.is_ascii() { Lang::ENGLISH } else { identify_language(about) };
            news.contexts.describe(&entity.name, about, lang)
        });
        let pinned = entity.chains.iter().filter_map(|reference| table.locate(reference));
        let pinned = pinned.filter(|&chain| self.known.pin(chain) == Some(key));
        let pinned = pinned.filter_map(|chain| Some(table.features(chain)?.bag));
        let bags = about.into_iter().chain(pinned).filter(|bag| !bag.is_empty());
        bags.take(MOST_PINNED_CONTEXTS).collect()
    }

    fn spelt(&self, spelling: u64) -> impl Iterator<Item = At> {
        let chains = self.by_spelling.get(&spelling).into_iter();
        chains.flat_map(|chains| chains.after(Cursor::default())).copied()
    }
}

fn spelling_of(chain: At, table: &Table) -> u64 {
    hash_under(table.label(chain).content_hash(), table.record(chain.0).lang.as_str().as_bytes())
}
