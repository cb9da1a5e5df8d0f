//! Parting the senses of one name by their contexts.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::bag::BagWord;
use super::grouping::{Grouping, Weight};
use super::{Ambiguity, Bag, Settings};

const SENSE_WORDS: usize = 124;

/// The senses of one name, in the order of their first bags in the sample.
#[derive(Debug, Serialize, Deserialize)]
pub struct Senses {
    senses: SmallVec<[Sense; 1]>,
    /// The sense of each sampled bag; empty if there is only one.
    sampled: Box<[u16]>,
    ambiguity: Ambiguity,
    /// The setting that they were found with.
    affinity: f32,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Sense {
    /// The ELM estimated from all of its bags.
    model: Bag,
    pub weight: Weight,
    /// Turns an affinity of models into one of groups.
    scale: f32,
}

impl Senses {
    /// The sample's order must not depend on arrival.
    pub fn find(sample: &[Bag], ambiguity: Ambiguity, settings: &Settings) -> Self {
        let affinity = settings.affinity();
        let bags: SmallVec<[_; 16]> = sample.iter().filter(|bag| !bag.is_empty()).collect();
        if bags.len() < 2 {
            let only = Sense::of(bags.first().map_or_else(Bag::default, |&bag| bag.clone()));
            return Self { senses: [only].into(), sampled: [].into(), ambiguity, affinity };
        }
        let mut grouping = Grouping::new(&bags);
        grouping.agglomerate(affinity);
        absorb_doubtful(&mut grouping, ambiguity, settings);

        let groups = grouping.groups();
        let senses = groups.iter().map(|&group| {
            let members: Vec<_> = grouping.members(group).map(|member| bags[member]).collect();
            Sense::estimate(&members, grouping.weight(group))
        });
        let mut found = Self { senses: senses.collect(), sampled: [].into(), ambiguity, affinity };
        if found.count() > 1 {
            let largest = found.nearest(&Sense::of(Bag::default())).0;
            let mut grouped = 0..bags.len();
            let sense_of = |bag: &Bag| {
                let position = if bag.words().is_empty() { None } else { grouped.next() };
                let group = position.map(|position| grouping.group_of(position));
                group.map_or(largest, |group| groups.partition_point(|&other| other < group)) as u16
            };
            found.sampled = sample.iter().map(sense_of).collect();
        }
        found
    }

    pub fn ambiguity(&self) -> Ambiguity {
        self.ambiguity
    }

    pub fn count(&self) -> usize {
        self.senses.len()
    }

    /// The mean affinity of two stories of a sense; 0 if it has only one.
    pub fn cohesion(&self, sense: usize) -> f32 {
        self.senses[sense].weight.agreement()
    }

    pub fn of_sample(&self, position: usize) -> usize {
        self.sampled.get(position).map_or(0, |&sense| usize::from(sense))
    }

    /// The sense of a bag outside the sample; `None` if it is an entity of its own.
    pub fn place(&self, bag: &Bag) -> Option<usize> {
        let (sense, affinity) = self.nearest(&Sense::of(bag.clone()));
        let bar = self.ambiguity.bar(self.senses[sense].weight, Weight::of(bag));
        (affinity >= self.affinity * bar).then_some(sense)
    }

    pub(super) fn all(&self) -> &[Sense] {
        &self.senses
    }

    /// The sense that fits best, and its affinity.
    pub(super) fn nearest(&self, other: &Sense) -> (usize, f32) {
        let scored = self.senses.iter().map(|sense| (sense.affinity(other), sense.weight));
        likeliest(scored.enumerate()).unwrap_or_default()
    }
}

/// Of the candidates with their affinities, the likeliest: popularity decides where context cannot.
fn likeliest(candidates: impl Iterator<Item = (usize, (f32, Weight))>) -> Option<(usize, f32)> {
    let appeal = |(affinity, weight): (f32, Weight)| {
        (affinity + f32::EPSILON) * weight.stories.sqrt().sqrt()
    };
    let best = candidates.max_by(|one, other| appeal(one.1).total_cmp(&appeal(other.1)));
    best.map(|(candidate, (affinity, _))| (candidate, affinity))
}

/// From the largest down, each group becomes a sense if it stands apart from all before it, and
/// else joins one of them. All are judged before any joins, so that none is a bridge.
fn absorb_doubtful(grouping: &mut Grouping, ambiguity: Ambiguity, settings: &Settings) {
    let mut groups = grouping.groups().to_vec();
    groups.sort_by(|&one, &other| {
        grouping.weight(other).evidence.total_cmp(&grouping.weight(one).evidence)
    });
    let (mut senses, mut doubtful) = (Vec::new(), Vec::new());
    for group in groups {
        let apart = senses.iter().all(|&sense| {
            let bar = ambiguity.bar(grouping.weight(sense), grouping.weight(group));
            grouping.affinity(sense, group) < settings.affinity() * bar
        });
        if apart { &mut senses } else { &mut doubtful }.push(group);
    }
    let nearest = |&group: &usize| {
        let scored = |sense| (grouping.affinity(sense, group), grouping.weight(sense));
        Some((group, likeliest(senses.iter().map(|&sense| (sense, scored(sense))))?.0))
    };
    for (group, sense) in doubtful.iter().filter_map(nearest).collect::<Vec<_>>() {
        grouping.join(group, grouping.group_of(sense));
    }
}

impl Sense {
    pub fn of(bag: Bag) -> Self {
        Self { weight: Weight::of(&bag), model: bag, scale: 1.0 }
    }

    pub fn estimate(bags: &[&Bag], weight: Weight) -> Self {
        if let [only] = bags {
            return Self::of((*only).clone());
        }
        let mut words: Vec<_> = bags.iter().flat_map(|bag| bag.words()).copied().collect();
        words.sort_unstable();
        let sums = words.chunk_by(|one, other| one.id() == other.id());
        let sums: Vec<_> = sums
            .map(|uses| (uses.iter().map(|word| word.amplitude()).sum(), uses[0].id()))
            .collect();
        let mut langs: Vec<_> = bags.iter().map(|bag| bag.lang()).collect();
        langs.sort_unstable();
        let main_lang = langs.chunk_by(|one, other| one == other).max_by_key(|run| run.len());
        let model = Bag::new(&sums, SENSE_WORDS, main_lang.and_then(|run| run[0]));
        Self { model, weight, scale: weight.cohesion.sqrt() * weight.allowance() }
    }

    pub fn shares_language(&self, other: &Self) -> bool {
        self.model.lang() == other.model.lang()
    }

    pub fn affinity(&self, other: &Self) -> f32 {
        self.model.affinity(&other.model) * (self.scale * other.scale)
    }
}

/// Many senses, with which a bag is compared at the cost of the words that they share.
pub(super) struct SenseIndex {
    senses: Vec<Sense>,
    /// Sorted: each word of each model, with the position of its sense.
    words: Vec<(BagWord, usize)>,
}

impl SenseIndex {
    pub fn new(senses: Vec<Sense>) -> Self {
        let models = senses.iter().map(|sense| sense.model.words()).zip(0..);
        let mut words: Vec<_> =
            models.flat_map(|(words, at)| words.iter().map(move |&word| (word, at))).collect();
        words.sort_unstable();
        Self { senses, words }
    }

    pub fn affinities(&self, bag: &Bag) -> impl Iterator<Item = f32> {
        let mut products = vec![0; self.senses.len()];
        for word in bag.words() {
            let later = &self.words[self.words.partition_point(|it| it.0.id() < word.id())..];
            for (other, sense) in later.iter().take_while(|it| it.0.id() == word.id()) {
                products[*sense] += word.amplitude() * other.amplitude();
            }
        }
        let senses = self.senses.iter().zip(products);
        senses.map(|(sense, products)| sense.model.affinity_from(bag, products) * sense.scale)
    }
}
