//! Which chains of a name follow those that a user has taken out of an entity.
//!
//! The user has said nothing of the others, so the burden of proof is on moving: a chain follows
//! only if it is far more like the moved ones than like the rest.

use crate::bag::Bag;
use crate::grouping::Grouping;
use crate::senses::Sense;
use crate::settings::Settings;

/// A follower needs this share of the setting `affinity` with the moved chains, and so many times
/// the affinity that it has with the rest.
const LEAST_SHARE: f32 = 0.4;
const MARGIN: f32 = 2.0;

pub struct Parting {
    /// The moved chains, then each group of the sample that follows them.
    moved: Vec<Sense>,
    rest: Vec<Sense>,
    /// For each bag of the sample, whether its group follows.
    sampled: Vec<bool>,
    least: f32,
}

impl Parting {
    /// The groups of the sample that hold a bag of `staying`, or else the largest, never follow.
    pub fn find(moved: &[Bag], staying: &[Bag], sample: &[&Bag], settings: &Settings) -> Self {
        let least = LEAST_SHARE * settings.affinity();
        let moved = Vec::from_iter(model_of(&Vec::from_iter(moved)));
        let mut parting = Self { moved, rest: Vec::new(), sampled: Vec::new(), least };
        let bags: Vec<_> = staying.iter().chain(sample.iter().copied()).collect();
        if bags.is_empty() {
            return parting;
        }
        let mut grouping = Grouping::new(&bags);
        grouping.agglomerate(settings.affinity());
        let model = |group| {
            let members: Vec<_> = grouping.members(group).map(|member| bags[member]).collect();
            Sense::estimate(&members, grouping.weight(group))
        };
        let mut kept: Vec<_> = (0..staying.len()).map(|bag| grouping.group_of(bag)).collect();
        if kept.is_empty() {
            let size = |group: &&usize| grouping.weight(**group).stories as u32;
            kept.extend(grouping.groups().iter().max_by_key(size));
        }
        parting.rest = kept.iter().map(|&group| model(group)).collect();
        let others = grouping.groups().iter().filter(|group| !kept.contains(group));
        let (followers, others): (Vec<_>, Vec<_>) =
            others.map(|&group| (group, model(group))).partition(|(_, it)| parting.draws(it));
        let follows = |bag| followers.iter().any(|(group, _)| *group == grouping.group_of(bag));
        parting.sampled = (staying.len()..bags.len()).map(follows).collect();
        parting.moved.extend(followers.into_iter().map(|(_, model)| model));
        // A lone story stands for nobody, and would only hold on to itself.
        let others = others.into_iter().map(|(_, model)| model);
        parting.rest.extend(others.filter(|model| model.weight.stories > 1.0));
        parting
    }

    /// `sampled` is the bag's position in the sample, if it is there.
    pub fn follows(&self, bag: &Bag, sampled: Option<usize>) -> bool {
        sampled.is_some_and(|position| self.sampled[position])
            || self.draws(&Sense::of(bag.clone()))
    }

    fn draws(&self, other: &Sense) -> bool {
        let best = |side: &[Sense]| side.iter().map(|it| it.affinity(other)).fold(0.0, f32::max);
        best(&self.moved) >= self.least.max(MARGIN * best(&self.rest))
    }
}

/// The position of the bag that has most in common with the largest group of them.
pub fn most_typical(bags: &[Bag], settings: &Settings) -> Option<usize> {
    bags.first()?;
    let mut grouping = Grouping::new(&Vec::from_iter(bags));
    grouping.agglomerate(settings.affinity());
    // Copies count here, or one story would weigh as much as a hundred reprints of another.
    let with_copies =
        |&group| Vec::from_iter((0..bags.len()).filter(|&bag| grouping.group_of(bag) == group));
    let groups = grouping.groups().iter().map(with_copies);
    let largest = groups.max_by_key(Vec::len)?;
    let all = model_of(&Vec::from_iter(largest.iter().map(|&member| &bags[member])))?;
    let affinity = |member: &usize| all.affinity(&Sense::of(bags[*member].clone()));
    largest.into_iter().max_by(|one, other| affinity(one).total_cmp(&affinity(other)))
}

/// `None` if there are no bags.
fn model_of(bags: &[&Bag]) -> Option<Sense> {
    bags.first()?;
    let mut grouping = Grouping::new(bags);
    while let [first, second, ..] = *grouping.groups() {
        grouping.join(first, second);
    }
    let members: Vec<_> = grouping.members(0).map(|member| bags[member]).collect();
    Some(Sense::estimate(&members, grouping.weight(0)))
}
