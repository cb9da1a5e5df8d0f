//! Fits the weights: a conditional random field, by AdaGrad with dropout.
//!
//! A token may be labelled with a set of tags. What is raised is then the likelihood of all the
//! sequences that the sets allow, which is how half-known projected labels can be learnt from.

use std::cmp::Reverse;
use std::ops::Range;

use hashbrown::HashMap;

use coreflow_annotate::crf::features::Group;
use coreflow_annotate::crf::reading::Reading;
use coreflow_annotate::crf::tables::Weights;
use coreflow_annotate::crf::tags::{OUTSIDE, TAGS, Transitions, UNIT, before};

/// A bit for each tag that a token may have.
pub type Allowed = u16;
pub const ANY_TAG: Allowed = (1 << TAGS) - 1;
pub const NO_NAME: Allowed = 1 << OUTSIDE;

const EPOCHS: usize = 20;
/// The weights are the mean of those after this many last epochs, which evens out the dropout's noise.
const AVERAGED: usize = 12;
const LEARNING_RATE: f32 = 0.16;
/// How often a stretch is shown without its words' identities, and without the name lists.
const HIDE_IDENTITY: f32 = 0.4;
const HIDE_LISTS: f32 = 0.15;
/// One feature in this many is hidden at random.
const HIDE_ONE_IN: u32 = 4;
/// A feature whose weights are all below this is not kept.
const LEAST_WEIGHT: i8 = 3;
/// The rest, which are the least used, would add more to the model's size than to its accuracy.
const MOST_FEATURES: usize = 1_000_000;

type Vector = [f32; TAGS];

/// A feature's weights, and the sum of the squares of its gradients.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Row {
    weights: Vector,
    squares: f32,
}

impl Row {
    fn step(&mut self, gradient: &Vector, square: f32) {
        self.squares += square;
        let rate = LEARNING_RATE / (self.squares + 0.3).sqrt();
        self.weights.iter_mut().zip(gradient).for_each(|(weight, slope)| *weight += rate * slope);
    }
}

/// How far an example's labels are to be followed.
#[derive(Clone, Copy)]
pub struct Trust {
    pub weight: f32,
    /// Whether the name lists are a fair guide to it.
    pub shows_lists: bool,
    /// Whether it follows other conventions. It then has a second copy of each feature, which learns
    /// the difference and is thrown away (Daumé's "frustratingly easy" domain adaptation).
    pub is_rough: bool,
}

struct Stretch {
    tokens: Range<usize>,
    weight: f32,
    shows_lists: bool,
}

struct Example {
    features: Range<usize>,
    allowed: Allowed,
}

#[derive(Default)]
pub struct Examples {
    stretches: Vec<Stretch>,
    tokens: Vec<Example>,
    features: Vec<u32>,
    numbers: HashMap<u64, u32>,
    /// The key and group of each feature, by its number. A second copy has no key.
    keys: Vec<Option<u64>>,
    groups: Vec<Group>,
}

impl Examples {
    /// Adds a stretch of a text, with the tags allowed for each of its tokens.
    pub fn add(
        &mut self,
        reading: &Reading,
        stretch: Range<usize>,
        allowed: &[Allowed],
        Trust { weight, shows_lists, is_rough }: Trust,
    ) {
        let first = self.tokens.len();
        for (index, &allowed) in stretch.zip(allowed) {
            let start = self.features.len();
            reading.features(index, |group, key| {
                for (number, key) in
                    [(key, Some(key)), (!key, None)].into_iter().take(1 + usize::from(is_rough))
                {
                    self.features.push(*self.numbers.entry(number).or_insert_with(|| {
                        self.keys.push(key);
                        self.groups.push(group);
                        self.keys.len() as u32 - 1
                    }));
                }
            });
            self.tokens.push(Example { features: start..self.features.len(), allowed });
        }
        self.stretches.push(Stretch { tokens: first..self.tokens.len(), weight, shows_lists });
    }

    /// Keeps the features that are met most. Dropping the rest after the fit would lose their weight.
    fn drop_rare_features(&mut self) {
        let mut uses = vec![0.0_f32; self.keys.len()];
        for stretch in &self.stretches {
            for token in &self.tokens[stretch.tokens.clone()] {
                let weight = stretch.weight * if token.allowed & NO_NAME == 0 { 2.0 } else { 1.0 };
                self.features[token.features.clone()]
                    .iter()
                    .for_each(|&feature| uses[feature as usize] += weight);
            }
        }
        let mut order: Vec<usize> = (0..uses.len()).collect();
        order.sort_unstable_by_key(|&feature| (Reverse(uses[feature].to_bits()), feature));

        order.truncate(MOST_FEATURES);
        let mut renumbered = vec![None; uses.len()];
        (0..).zip(&order).for_each(|(number, &feature)| renumbered[feature] = Some(number));
        let mut kept = Vec::with_capacity(self.features.len());
        for token in &mut self.tokens {
            let start = kept.len();
            kept.extend(
                self.features[token.features.clone()]
                    .iter()
                    .filter_map(|&feature| renumbered[feature as usize]),
            );
            token.features = start..kept.len();
        }
        self.features = kept;
        self.keys = order.iter().map(|&feature| self.keys[feature]).collect();
        self.groups = order.iter().map(|&feature| self.groups[feature]).collect();
    }

    pub fn fit(mut self) -> (Weights<'static>, Transitions) {
        self.drop_rare_features();
        let mut learner = Learner {
            rows: vec![Row::default(); self.keys.len()],
            transitions: [Row::default(); TAGS],
            random: fastrand::Rng::with_seed(1),
        };
        let mut sums = vec![Vector::default(); self.keys.len()];

        for epoch in 0..EPOCHS {
            learner.random.shuffle(&mut self.stretches);
            self.stretches.iter().for_each(|stretch| learner.learn(&self, stretch));
            if epoch + AVERAGED >= EPOCHS {
                let weights = learner.rows.iter().flat_map(|row| row.weights);
                sums.as_flattened_mut()
                    .iter_mut()
                    .zip(weights)
                    .for_each(|(sum, weight)| *sum += weight);
            }
        }
        let in_units = |weight: f32| (weight * f32::from(UNIT)).round();
        let rounded = sums.iter().map(|sums| sums.map(|sum| in_units(sum / AVERAGED as f32) as i8));
        let rows =
            self.keys.into_iter().zip(rounded).filter_map(|(key, weights)| Some((key?, weights)));
        let matters = |weight: &i8| weight.saturating_abs() >= LEAST_WEIGHT;
        let rows: Vec<_> = rows.filter(|(_, weights)| weights.iter().any(matters)).collect();
        let transitions =
            learner.transitions.map(|row| row.weights.map(|weight| in_units(weight) as i16));
        (Weights::build(&rows), transitions)
    }
}

struct Learner {
    rows: Vec<Row>,
    /// By the later tag.
    transitions: [Row; TAGS],
    random: fastrand::Rng,
}

impl Learner {
    fn learn(&mut self, examples: &Examples, stretch: &Stretch) {
        let tokens = &examples.tokens[stretch.tokens.clone()];
        let hidden = [
            (Group::Identity, HIDE_IDENTITY),
            (Group::Lists, if stretch.shows_lists { HIDE_LISTS } else { 1.0 }),
        ]
        .map(|(group, share)| (self.random.f32() < share).then_some(group));
        let mut shown = Vec::with_capacity(tokens.len() * 48);
        let mut odds = Vec::with_capacity(tokens.len());
        for (position, token) in tokens.iter().enumerate() {
            let mut scores = Vector::default();
            for &feature in &examples.features[token.features.clone()] {
                if self.random.u32(..HIDE_ONE_IN) != 0
                    && !hidden.contains(&Some(examples.groups[feature as usize]))
                {
                    shown.push((position, feature as usize));
                    let weights = &self.rows[feature as usize].weights;
                    scores.iter_mut().zip(weights).for_each(|(score, weight)| *score += weight);
                }
            }
            let scale = HIDE_ONE_IN as f32 / (HIDE_ONE_IN - 1) as f32;
            let greatest = scores.iter().copied().fold(f32::MIN, f32::max);
            odds.push(scores.map(|score| (scale * (score - greatest)).max(-25.0).exp()));
        }
        let links: [Vector; TAGS] = std::array::from_fn(|tag| {
            let mut links = Vector::default();
            before(tag)
                .iter()
                .for_each(|&earlier| links[earlier] = self.transitions[tag].weights[earlier].exp());
            links
        });
        let Some(free) = Marginals::of(&odds, &links) else { return };
        for (odds, token) in odds.iter_mut().zip(tokens) {
            (0..TAGS).filter(|tag| token.allowed >> tag & 1 == 0).for_each(|tag| odds[tag] = 0.0);
        }
        let Some(labelled) = Marginals::of(&odds, &links) else { return };

        let gradient = |wanted: &Vector, expected: &Vector| {
            let gradient: Vector =
                std::array::from_fn(|tag| stretch.weight * (wanted[tag] - expected[tag]));
            (gradient, gradient.iter().map(|slope| slope * slope).sum::<f32>())
        };
        let gradients: Vec<_> = labelled
            .tags
            .iter()
            .zip(&free.tags)
            .map(|(wanted, expected)| gradient(wanted, expected))
            .collect();
        for (position, feature) in shown {
            let (gradient, square) = &gradients[position];
            if *square > 1e-5 {
                self.rows[feature].step(gradient, *square);
            }
        }
        for (tag, row) in self.transitions.iter_mut().enumerate() {
            let (gradient, square) = gradient(&labelled.links[tag], &free.links[tag]);
            row.step(&gradient, square);
        }
    }
}

/// The probability of each tag at each token, and the expected count of each pair of tags.
struct Marginals {
    tags: Vec<Vector>,
    links: [Vector; TAGS],
}

impl Marginals {
    /// The forward-backward algorithm. `None` if the labels allow no sequence.
    fn of(odds: &[Vector], links: &[Vector; TAGS]) -> Option<Self> {
        let outside: Vector = std::array::from_fn(|tag| f32::from(tag == OUTSIDE));
        let odds = || odds.iter().chain([&outside]);
        let mut forward = vec![outside];
        let mut scales = Vec::new();
        for odds in odds() {
            let last = forward.last()?;
            let next: Vector = std::array::from_fn(|tag| {
                odds[tag]
                    * before(tag)
                        .iter()
                        .map(|&earlier| last[earlier] * links[tag][earlier])
                        .sum::<f32>()
            });
            let scale = Some(next.iter().sum::<f32>()).filter(|&sum| sum > 1e-25)?.recip();
            forward.push(next.map(|share| share * scale));
            scales.push(scale);
        }
        forward.pop();
        let mut counts = [Vector::default(); TAGS];
        let mut backward = outside;
        for ((last, scale), odds) in forward.iter_mut().zip(scales).rev().zip(odds().rev()) {
            let mut earlier_backward = Vector::default();
            for tag in 0..TAGS {
                let onward = backward[tag] * odds[tag] * scale;
                for &earlier in before(tag).iter().filter(|&&earlier| last[earlier] > 1e-20) {
                    earlier_backward[earlier] += links[tag][earlier] * onward;
                    counts[tag][earlier] += last[earlier] * links[tag][earlier] * onward;
                }
            }
            backward = earlier_backward;
            last.iter_mut().zip(backward).for_each(|(share, onward)| *share *= onward);
        }
        forward.remove(0);
        counts
            .as_flattened()
            .iter()
            .all(|count| count.is_finite())
            .then_some(Self { tags: forward, links: counts })
    }
}
