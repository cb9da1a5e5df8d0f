//! Sharing out the chains of a name among known entities, by their contexts.
//!
//! A known entity's own contexts are too few to judge single chains by. So they are clustered
//! together with a sample of the chains, each entity apart from the others. A group that is
//! close to none of them is somebody else, and label propagation shares out the rest.

use super::grouping::Grouping;
use super::propagation::propagate;
use super::senses::{Sense, SenseIndex};
use super::{Ambiguity, Bag, Settings};

/// What a group needs with one of several entities of its name: this share of the setting
/// `affinity`, and this share of the agreement that the two have within themselves.
const SHARED_NAME_BAR: f32 = 0.1;
const SHARE_OF_AGREEMENT: f32 = 0.2;
/// The most of the setting `affinity` that an entity with a name of its own asks for.
const OWN_NAME_BAR: f32 = 0.3;
/// A group with less than so many full bags says too little to be somebody else.
const LEAST_EVIDENCE: f32 = 0.15;

/// The position of a known entity, or `None` for a namesake that fits none.
pub type Choice = Option<usize>;

pub struct Attribution {
    /// For each bag of the sample.
    sampled: Vec<Choice>,
    groups: SenseIndex,
    /// For each group.
    choices: Vec<Choice>,
    /// For a chain without context.
    usual: Choice,
}

impl Attribution {
    /// Each known entity has one or more bags that are not empty. No order may depend on arrival.
    pub fn find(
        entities: &[Vec<Bag>],
        sample: &[&Bag],
        ambiguity: Ambiguity,
        is_name_shared: bool,
        settings: &Settings,
    ) -> Self {
        let telling = sample.iter().copied().filter(|bag| !bag.is_empty());
        let bags: Vec<&Bag> = entities.iter().flatten().chain(telling).collect();
        let mut grouping = Grouping::new(&bags);
        let seeds = seed(&mut grouping, entities);
        grouping.agglomerate(settings.affinity());

        let known_groups: Vec<_> = seeds.iter().map(|&seed| grouping.group_of(seed)).collect();
        let choose = |group: usize| {
            if let Some(entity) = known_groups.iter().position(|&other| other == group) {
                return Some(entity);
            }
            let affinities = known_groups.iter().map(|&other| grouping.affinity(group, other));
            let (entity, affinity) = greatest(affinities)?;
            let (weight, mut known) =
                (grouping.weight(group), grouping.weight(known_groups[entity]));
            // The user chose these words, so a few count as a full context.
            known.evidence = known.evidence.max(1.0);
            let bar = if !is_name_shared {
                settings.affinity() * ambiguity.bar(known, weight).min(OWN_NAME_BAR)
            } else if weight.evidence < LEAST_EVIDENCE {
                0.0
            } else {
                let agreement = (weight.agreement() * known.agreement()).sqrt();
                (settings.affinity() * SHARED_NAME_BAR).max(SHARE_OF_AGREEMENT * agreement)
            };
            (affinity >= bar).then_some(entity)
        };
        let groups = grouping.groups().iter().map(|&group| {
            let members: Vec<_> = grouping.members(group).map(|member| bags[member]).collect();
            Sense::estimate(&members, grouping.weight(group))
        });
        let groups = SenseIndex::new(groups.collect());
        let choices: Vec<_> = grouping.groups().iter().map(|&group| choose(group)).collect();

        let usual = greatest(known_groups.iter().map(|&group| grouping.weight(group).stories));
        let usual = usual.map(|(entity, _)| entity);
        let contested = if entities.len() > 1 { entities } else { &[] };
        let shares = propagate(&bags, contested.iter().map(Vec::len));
        let mut positions = entities.iter().map(Vec::len).sum::<usize>()..;
        let sampled = sample.iter().map(|bag| {
            let Some(position) = (!bag.is_empty()).then(|| positions.next()).flatten() else {
                return usual;
            };
            let group = grouping.group_of(position);
            let by_group = choices[grouping.groups().partition_point(|&other| other < group)]?;
            let best = greatest(shares.iter().map(|shares| shares[position]));
            Some(best.filter(|&(_, share)| share > 0.0).map_or(by_group, |(entity, _)| entity))
        });
        Self { sampled: sampled.collect(), groups, choices, usual }
    }

    pub fn of_sample(&self, position: usize) -> Choice {
        self.sampled[position]
    }

    /// For a bag outside the sample.
    pub fn place(&self, bag: &Bag) -> Choice {
        let nearest = greatest(self.groups.affinities(bag)).filter(|&(_, affinity)| affinity > 0.0);
        nearest.map_or(self.usual, |(group, _)| self.choices[group])
    }
}

/// Makes one group of each entity's bags, which can join no other entity's. Gives a bag of each.
fn seed(grouping: &mut Grouping, entities: &[Vec<Bag>]) -> Vec<usize> {
    let mut seeds: Vec<usize> = Vec::new();
    let mut first = 0;
    for bags in entities {
        // A bag may be a copy of an earlier entity's, and then stays there.
        let is_free = |bag: &usize| grouping.group_of(*bag) >= first;
        let own: Vec<_> = (first..first + bags.len()).filter(is_free).collect();
        let seed = own.first().copied().unwrap_or(first);
        for &bag in &own {
            let (group, other) = (grouping.group_of(seed), grouping.group_of(bag));
            if group != other {
                grouping.join(group, other);
            }
        }
        for &earlier in &seeds {
            grouping.keep_apart(grouping.group_of(earlier), grouping.group_of(seed));
        }
        seeds.push(seed);
        first += bags.len();
    }
    seeds
}

/// The first of the greatest values, with its position.
fn greatest(values: impl Iterator<Item = f32>) -> Option<(usize, f32)> {
    values.enumerate().reduce(|best, next| if next.1 > best.1 { next } else { best })
}
