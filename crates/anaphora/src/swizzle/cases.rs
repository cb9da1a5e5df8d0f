//! The three cases of §3.3, and the order of heuristics within one pair. Side 0 is English.

use hashbrown::{HashMap, HashSet};

use super::translation::PhraseAlignment;
use crate::cocktail::{AnaphoricLink, PartialChains};
use crate::conditions::Condition;
use crate::phrases::{Discourse, Person, PhraseForm};

/// A heuristic's precision in training weighs as much as this many links of the pair.
const TRAINING_WEIGHT: f32 = 6.0;

/// The heuristics were learnt on English, and the Romanian parser is the weaker.
const LANGUAGE_WEIGHTS: [f32; 2] = [1.0, 0.95];

/// The priority of finding no antecedent. A link that ranks below it needs the other side's support.
const NO_LINK_PRIORITY: f32 = 0.6;
/// The least priority of a link that stands when the sides disagree, and of one that is copied to
/// a side that found none.
const LEAST_CONTESTED_PRIORITY: f32 = 0.6;
const LEAST_COPIED_PRIORITY: f32 = 0.9;
/// How much lower a link to an established chain may rank, and still win.
const ESTABLISHED_MARGIN: f32 = 0.2;

/// The paper's names for the heuristics that it derives, by the side on which they link.
const REDIRECTS: [&str; 2] = ["SWIZZLE-H3", "SWIZZLE-H1"];
const BRIDGES: [&str; 2] = ["SWIZZLE-H4", "SWIZZLE-H2"];
const TRANSFER: &str = "SWIZZLE-case-3";

pub enum LinkRevision {
    Keep,
    Drop,
    /// Take the translation of the other side's antecedent.
    Redirect(AnaphoricLink),
    /// Keep the link, and join its chain with that translation's.
    Bridge(AnaphoricLink),
}

struct ResolvedText<'a> {
    discourse: &'a Discourse,
    partial_chains: PartialChains,
    /// For each phrase, the link that COCKTAIL gave it.
    links: Vec<Option<AnaphoricLink>>,
    /// For each chain, its names and nouns that have a translation.
    translated: HashMap<usize, Vec<usize>>,
    /// For each heuristic, how often the other side agreed, and how often it had a link to compare.
    agreement: HashMap<String, (f32, f32)>,
}

pub struct LinkComparison<'a> {
    sides: [ResolvedText<'a>; 2],
    alignment: &'a PhraseAlignment,
    /// An English and a Romanian chain, of which some names or first nouns translate each other.
    counterparts: HashSet<[usize; 2]>,
}

impl<'a> LinkComparison<'a> {
    pub fn new(
        discourses: [&'a Discourse; 2],
        alignment: &'a PhraseAlignment,
        links: [Vec<AnaphoricLink>; 2],
    ) -> Self {
        let sides = [0, 1].map(|side| {
            ResolvedText::new(discourses[side], &links[side], &alignment.partners[side])
        });
        let pairs = alignment.partners[0]
            .iter()
            .enumerate()
            .filter_map(|(place, partner)| Some([place, (*partner)?]));
        let identifying = pairs.filter(|&[english, romanian]| {
            sides[0].identifies_chain(english) && sides[1].identifies_chain(romanian)
        });
        let counterparts = identifying
            .map(|pair| [0, 1].map(|side| sides[side].partial_chains.root(pair[side])))
            .collect();
        let mut comparison = Self { sides, alignment, counterparts };
        comparison.reorder_heuristics();
        comparison
    }

    fn reorder_heuristics(&mut self) {
        for side in 0..2 {
            let mut agreement: HashMap<String, (f32, f32)> = HashMap::new();
            for link in self.sides[side].links.iter().flatten() {
                if let Some(other) = self.opposite_link(side, link.anaphor) {
                    let (agreed, compared) =
                        agreement.entry_ref(link.heuristic.as_str()).or_default();
                    *agreed += f32::from(self.agree(side, link.antecedent, other.antecedent));
                    *compared += 1.0;
                }
            }
            self.sides[side].agreement = agreement;
        }
    }

    fn priority(&self, side: usize, link: &AnaphoricLink) -> f32 {
        let (agreed, compared) =
            self.sides[side].agreement.get(&link.heuristic).copied().unwrap_or_default();
        LANGUAGE_WEIGHTS[side] * (TRAINING_WEIGHT * link.priority + agreed)
            / (TRAINING_WEIGHT + compared)
    }

    fn opposite_link(&self, side: usize, anaphor: usize) -> Option<&AnaphoricLink> {
        self.sides[1 - side].links[self.alignment.partners[side][anaphor]?].as_ref()
    }

    /// Whether a phrase of this side and one of the other are in chains that translate each other.
    fn agree(&self, side: usize, own: usize, theirs: usize) -> bool {
        let mut roots = [
            self.sides[side].partial_chains.root(own),
            self.sides[1 - side].partial_chains.root(theirs),
        ];
        roots.rotate_left(side);
        self.counterparts.contains(&roots)
    }

    /// The phrase of this side for the other side's antecedent, or for the closest name or noun of its chain.
    fn translation(&self, side: usize, link: &AnaphoricLink) -> Option<usize> {
        let other = &self.sides[1 - side];
        let members = other.translated.get(&other.partial_chains.root(link.antecedent))?;
        let before = members.partition_point(|&member| member <= link.antecedent);
        let near = members[..before].iter().rev().take(2).chain(members[before..].first());
        near.filter(|&&member| member != link.anaphor)
            .find_map(|&member| self.alignment.partners[1 - side][member])
    }

    pub fn revision(&self, side: usize, anaphor: usize) -> LinkRevision {
        let own = self.sides[side].links[anaphor].as_ref();
        let derived = |names: &str, anaphor, antecedent, priority| AnaphoricLink {
            anaphor,
            antecedent,
            heuristic: names.to_owned(),
            construction: None,
            priority,
        };
        let Some(theirs) = self.opposite_link(side, anaphor) else {
            return if own.is_some_and(|link| self.is_unsupported(side, link)) {
                LinkRevision::Drop
            } else {
                LinkRevision::Keep
            };
        };
        let (translation, their_priority) =
            (self.translation(side, theirs), self.priority(1 - side, theirs));
        let Some(own) = own else {
            // Case 3, where this side starts a new chain.
            let is_sure = their_priority >= LEAST_COPIED_PRIORITY
                && self.sides[side].discourse.phrases[anaphor].attributes.name.is_none();
            let link = translation
                .filter(|_| is_sure)
                .map(|antecedent| derived(TRANSFER, anaphor, antecedent, their_priority));
            return link.map_or(LinkRevision::Keep, LinkRevision::Redirect);
        };
        let is_outranked = their_priority > self.priority(side, own);
        if self.agree(side, own.antecedent, theirs.antecedent) {
            // Case 1; or Case 2 with one chain on the other side, which this side has in two pieces.
            let partial_chains = &self.sides[side].partial_chains;
            let apart = translation.filter(|&other| {
                is_outranked && partial_chains.root(other) != partial_chains.root(own.antecedent)
            });
            return apart.map_or(LinkRevision::Keep, |other| {
                LinkRevision::Bridge(derived(BRIDGES[side], other, own.antecedent, their_priority))
            });
        }
        // Case 2 if both antecedents are in established chains, and else Case 3.
        let established =
            (self.sides[side].is_established(own), self.sides[1 - side].is_established(theirs));
        let (yields, name) = match established {
            (true, true) => (is_outranked, REDIRECTS[side]),
            (false, false) => (is_outranked, TRANSFER),
            (own_is, _) => (
                !own_is && their_priority >= self.priority(side, own) - ESTABLISHED_MARGIN,
                TRANSFER,
            ),
        };
        match translation {
            _ if !yields && self.priority(side, own) < LEAST_CONTESTED_PRIORITY => {
                LinkRevision::Drop
            }
            _ if !yields => LinkRevision::Keep,
            _ if their_priority < LEAST_CONTESTED_PRIORITY => LinkRevision::Drop,
            Some(antecedent) => {
                LinkRevision::Redirect(derived(name, anaphor, antecedent, their_priority))
            }
            None => LinkRevision::Drop,
        }
    }

    /// Whether the translated sentence speaks against a link for which it has no counterpart.
    fn is_unsupported(&self, side: usize, link: &AnaphoricLink) -> bool {
        let opposite = self.alignment.opposite[side][link.anaphor].clone();
        let anaphor = &self.sides[side].discourse.phrases[link.anaphor];
        // Who speaks is settled by the quotation, and a Romanian verb says "I" without a pronoun.
        if opposite.is_empty() || anaphor.person != Person::Third {
            return false;
        }
        let is_weak = self.priority(side, link) < NO_LINK_PRIORITY;
        if self.alignment.partners[side][link.anaphor].is_some() {
            return is_weak;
        }
        // Romanian leaves out most subjects and many possessives, where English leaves out nothing.
        let may_be_silent = side == 0 && anaphor.as_anaphor.has(Condition::Pronoun);
        let is_known = self.sides[side]
            .translated
            .contains_key(&self.sides[side].partial_chains.root(link.antecedent));
        let is_mentioned =
            opposite.into_iter().any(|other| self.agree(side, link.antecedent, other));
        let least_priority = match (is_known && !is_mentioned, may_be_silent) {
            (true, true) => 0.6,
            (true, false) => 0.8,
            (false, _) => 0.5,
        };
        self.priority(side, link) < least_priority
    }
}

impl<'a> ResolvedText<'a> {
    fn new(discourse: &'a Discourse, found: &[AnaphoricLink], partners: &[Option<usize>]) -> Self {
        let partial_chains = PartialChains::linked(&discourse.phrases, found);
        let mut links = vec![None; discourse.phrases.len()];
        for link in found {
            links[link.anaphor] = Some(link.clone());
        }
        let mut translated: HashMap<usize, Vec<usize>> = HashMap::new();
        for (place, phrase) in discourse.phrases.iter().enumerate() {
            if partners[place].is_some() && !phrase.form.is_pronoun() {
                translated.entry(partial_chains.root(place)).or_default().push(place);
            }
        }
        Self { discourse, partial_chains, links, translated, agreement: HashMap::new() }
    }

    /// Whether the phrase tells what its chain is about, whatever the links: a name, or else a noun.
    fn identifies_chain(&self, phrase: usize) -> bool {
        let (own, entity) = (&self.discourse.phrases[phrase], self.partial_chains.of(phrase));
        match entity.attributes.name {
            Some(_) => own.form == PhraseForm::Name,
            None => !own.form.is_pronoun() || entity.first_noun == usize::MAX,
        }
    }

    fn is_established(&self, link: &AnaphoricLink) -> bool {
        self.links[link.antecedent].is_some()
            || self.partial_chains.of(link.antecedent).attributes.name.is_some()
    }
}
