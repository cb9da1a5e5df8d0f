//! Group-average clustering of a sample of bags.

use serde::{Deserialize, Serialize};

use super::Bag;

/// Bags with this affinity are versions of one story, and count once.
const COPY: f32 = 0.85;
/// Two short reports on one subject may agree in fewer words than this by themselves.
const COPIED_WORDS: usize = 9;

/// How much a group of bags says, and how well it agrees with itself.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Weight {
    /// The number of its bags that are not copies.
    pub stories: f32,
    /// How many full bags they amount to.
    pub evidence: f32,
    /// The mean affinity among them, each with itself included: the squared length of their mean.
    pub cohesion: f32,
}

impl Weight {
    pub fn of(bag: &Bag) -> Self {
        Self { stories: 1.0, evidence: bag.evidence(), cohesion: 1.0 }
    }

    /// How well known the larger of two groups is: 0 for one story, 3 for sixteen.
    pub fn popularity_beside(self, other: Self) -> f32 {
        self.stories.max(other.stories).sqrt() - 1.0
    }

    /// The mean affinity of two of its stories; 0 if it has only one.
    pub fn agreement(self) -> f32 {
        ((self.cohesion * self.stories - 1.0) / (self.stories - 1.0).max(1.0)).max(0.0)
    }

    /// What the mean affinity to this group is multiplied by. An entity in the news for many reasons
    /// shares few words with each story, and would otherwise fall apart.
    pub fn allowance(self) -> f32 {
        self.cohesion.sqrt().sqrt().recip()
    }
}

/// Groups are numbered by their first bag.
pub struct Grouping {
    size: usize,
    /// The mean affinity of each two groups.
    means: Vec<f32>,
    weights: Vec<Weight>,
    allowances: Vec<f32>,
    live: Vec<usize>,
    group_of: Vec<usize>,
    is_copy: Vec<bool>,
}

impl Grouping {
    /// Each bag starts as a group, or with the first bag of which it is a copy.
    pub fn new(bags: &[&Bag]) -> Self {
        let size = bags.len();
        let means = affinities(bags);
        let mut live: Vec<usize> = Vec::with_capacity(size);
        let mut group_of = Vec::with_capacity(size);
        for (bag, row) in means.chunks(size).enumerate() {
            let original = live.iter().copied().find(|&earlier| {
                row[earlier] >= COPY && bags[bag].shared(bags[earlier]).count() >= COPIED_WORDS
            });
            group_of.push(original.unwrap_or(bag));
            live.extend(original.is_none().then_some(bag));
        }
        let is_copy = group_of.iter().enumerate().map(|(bag, &group)| bag != group).collect();
        let weights = bags.iter().map(|bag| Weight::of(bag)).collect();
        Self { size, means, weights, allowances: vec![1.0; size], live, group_of, is_copy }
    }

    pub fn groups(&self) -> &[usize] {
        &self.live
    }

    pub fn group_of(&self, bag: usize) -> usize {
        self.group_of[bag]
    }

    /// The bags of a group, without copies.
    pub fn members(&self, group: usize) -> impl Iterator<Item = usize> {
        (group..self.size).filter(move |&bag| self.group_of[bag] == group && !self.is_copy[bag])
    }

    pub fn weight(&self, group: usize) -> Weight {
        self.weights[group]
    }

    pub fn affinity(&self, one: usize, other: usize) -> f32 {
        self.means[one * self.size + other] * (self.allowances[one] * self.allowances[other])
    }

    /// No later `agglomerate` joins the two, whatever else each has taken in.
    pub fn keep_apart(&mut self, one: usize, other: usize) {
        self.means[one * self.size + other] = f32::NEG_INFINITY;
        self.means[other * self.size + one] = f32::NEG_INFINITY;
    }

    /// Joins the closest two groups for as long as their affinity is at least `least`.
    pub fn agglomerate(&mut self, least: f32) {
        let mut nearest = vec![(0.0, 0); self.size];
        for &group in &self.live {
            nearest[group] = self.nearest(group);
        }
        loop {
            let best = self
                .live
                .iter()
                .max_by(|&&one, &&other| nearest[one].0.total_cmp(&nearest[other].0));
            let Some(&one) = best.filter(|&&one| nearest[one].0 >= least) else { return };
            let other = nearest[one].1;
            let joined = self.join(one, other);
            for &group in &self.live {
                let affinity = self.affinity(joined, group);
                if group != joined && affinity >= nearest[group].0 {
                    nearest[group] = (affinity, joined);
                } else if group == joined || [one, other].contains(&nearest[group].1) {
                    nearest[group] = self.nearest(group);
                }
            }
        }
    }

    fn nearest(&self, group: usize) -> (f32, usize) {
        let others = self.live.iter().filter(|&&other| other != group);
        let scored = others.map(|&other| (self.affinity(group, other), other));
        scored.fold((-1.0, group), |best, next| if next.0 > best.0 { next } else { best })
    }

    /// Returns the number of the joined group.
    pub fn join(&mut self, one: usize, other: usize) -> usize {
        let (kept, gone) = (one.min(other), one.max(other));
        let (first, second) = (self.weights[kept], self.weights[gone]);
        let stories = first.stories + second.stories;
        let shares = [first.stories / stories, second.stories / stories];
        let cohesion = shares[0] * shares[0] * first.cohesion
            + shares[1] * shares[1] * second.cohesion
            + 2.0 * shares[0] * shares[1] * self.means[kept * self.size + gone];
        self.weights[kept] =
            Weight { stories, evidence: first.evidence + second.evidence, cohesion };
        self.allowances[kept] = self.weights[kept].allowance();
        self.live.retain(|&group| group != gone);
        for &group in &self.live {
            let mean = shares[0] * self.means[kept * self.size + group]
                + shares[1] * self.means[gone * self.size + group];
            self.means[kept * self.size + group] = mean;
            self.means[group * self.size + kept] = mean;
        }
        self.group_of.iter_mut().filter(|group| **group == gone).for_each(|group| *group = kept);
        kept
    }
}

/// The affinity of each two bags, at the cost of the words that they share.
pub fn affinities(bags: &[&Bag]) -> Vec<f32> {
    let size = bags.len();
    let postings = bags.iter().zip(0..).flat_map(|(bag, number): (_, u64)| {
        let words = bag.words().iter();
        words
            .map(move |word| u64::from(word.id()) << 32 | number << 8 | u64::from(word.amplitude()))
    });
    let mut postings: Vec<_> = postings.collect();
    postings.sort_unstable();
    let split = |posting: u64| ((posting as u32 >> 8) as usize, posting as u32 & 0xFF);
    let mut products = vec![0; size * size];
    for users in postings.chunk_by(|one, other| one >> 32 == other >> 32) {
        for (position, &later) in users.iter().enumerate().skip(1) {
            let (later, amplitude) = split(later);
            for (earlier, other) in users[..position].iter().copied().map(split) {
                products[later * size + earlier] += amplitude * other;
            }
        }
    }
    let mut affinities = vec![0.0; size * size];
    for later in 0..size {
        for earlier in 0..later {
            let affinity =
                bags[later].affinity_from(bags[earlier], products[later * size + earlier]);
            affinities[later * size + earlier] = affinity;
            affinities[earlier * size + later] = affinity;
        }
    }
    affinities
}
