//! Collapsed Gibbs sampling for the polylingual topic model (Mimno and others, 2009).
//!
//! The texts of a tuple share one mixture of topics; each language has its own words for a topic.
//! A token takes topic `k` with a chance proportional to
//! `(in_tuple[k] + α) · (of_word[k] + η) / (in_language[k] + η · vocabulary)`.
//! A word has few topics, so the sum is split: the word's own topics are listed, and the part that
//! comes from η is kept as a running total and seldom walked.

use smallvec::SmallVec;

/// The symmetric prior on a topic's words.
const ETA: f64 = 0.01;

/// How often a word has each topic; topics that it never has are left out.
pub type TopicCounts = SmallVec<[(u16, u32); 2]>;

/// One language's side of a tuple, with words as indices into that language's vocabulary.
pub struct NumberedText {
    pub language: usize,
    pub words: Vec<u32>,
}

pub struct Sampler<'a> {
    tuples: &'a [Vec<NumberedText>],
    alpha: f64,
    /// By language, then word.
    pub of_word: Vec<Vec<TopicCounts>>,
    /// By language, then topic.
    pub in_language: Vec<Vec<u32>>,
    /// The topic of every token, in corpus order.
    assigned: Vec<u16>,
    random: fastrand::Rng,
}

impl<'a> Sampler<'a> {
    /// Starts from a random assignment. `alpha` is the prior on each topic of a tuple.
    pub fn new(
        tuples: &'a [Vec<NumberedText>],
        vocabulary_sizes: &[usize],
        topics: u16,
        alpha: f64,
        seed: u64,
    ) -> Self {
        let mut sampler = Self {
            tuples,
            alpha,
            of_word: vocabulary_sizes.iter().map(|&size| vec![TopicCounts::new(); size]).collect(),
            in_language: vec![vec![0; topics.into()]; vocabulary_sizes.len()],
            assigned: Vec::new(),
            random: fastrand::Rng::with_seed(seed),
        };
        for text in tuples.iter().flatten() {
            for &word in &text.words {
                let topic = sampler.random.u16(..topics);
                sampler.assigned.push(topic);
                sampler.in_language[text.language][usize::from(topic)] += 1;
                add(&mut sampler.of_word[text.language][word as usize], topic);
            }
        }
        sampler
    }

    /// Draws every token's topic once more.
    pub fn sweep(&mut self) {
        let topics = self.in_language[0].len();
        let (mut in_tuple, mut factors) = (vec![0; topics], vec![0.0; topics]);
        let mut cumulative = Vec::new();
        let mut assigned = self.assigned.as_mut_slice();
        for tuple in self.tuples {
            let length = tuple.iter().map(|text| text.words.len()).sum();
            in_tuple.fill(0);
            assigned[..length].iter().for_each(|&topic| in_tuple[usize::from(topic)] += 1);
            for text in tuple {
                let of_word = &mut self.of_word[text.language];
                let mut weights = TopicWeights {
                    in_tuple: &mut in_tuple,
                    in_language: &mut self.in_language[text.language],
                    alpha: self.alpha,
                    smoothing: ETA * of_word.len() as f64,
                    factors: &mut factors,
                    total: 0.0,
                };
                weights.reset();
                let (of_text, later) = assigned.split_at_mut(text.words.len());
                assigned = later;
                for (&word, topic) in text.words.iter().zip(of_text) {
                    let counts = &mut of_word[word as usize];
                    remove(counts, *topic);
                    weights.count(*topic, -1);
                    *topic = weights.draw(counts, self.random.f64(), &mut cumulative);
                    weights.count(*topic, 1);
                    add(counts, *topic);
                }
            }
        }
    }
}

/// The part of each topic's chance that is the same for all words of one text.
struct TopicWeights<'a> {
    in_tuple: &'a mut [u32],
    in_language: &'a mut [u32],
    alpha: f64,
    smoothing: f64,
    factors: &'a mut [f64],
    total: f64,
}

impl TopicWeights<'_> {
    fn factor(&self, topic: usize) -> f64 {
        (f64::from(self.in_tuple[topic]) + self.alpha)
            / (f64::from(self.in_language[topic]) + self.smoothing)
    }

    fn reset(&mut self) {
        for topic in 0..self.factors.len() {
            self.factors[topic] = self.factor(topic);
        }
        self.total = self.factors.iter().sum();
    }

    fn count(&mut self, topic: u16, change: i32) {
        let topic = usize::from(topic);
        self.in_tuple[topic] = self.in_tuple[topic].wrapping_add_signed(change);
        self.in_language[topic] = self.in_language[topic].wrapping_add_signed(change);
        let factor = self.factor(topic);
        self.total += factor - self.factors[topic];
        self.factors[topic] = factor;
    }

    fn draw(&self, counts: &[(u16, u32)], uniform: f64, cumulative: &mut Vec<f64>) -> u16 {
        let mut own = 0.0;
        cumulative.clear();
        for &(topic, count) in counts {
            own += self.factors[usize::from(topic)] * f64::from(count);
            cumulative.push(own);
        }
        let point = uniform * (own + ETA * self.total);
        if point < own {
            return counts[cumulative.partition_point(|&sum| sum <= point)].0;
        }
        let mut left = (point - own) / ETA;
        let topic = self.factors.iter().position(|factor| {
            left -= factor;
            left < 0.0
        });
        topic.unwrap_or(self.factors.len() - 1) as u16
    }
}

fn add(counts: &mut TopicCounts, topic: u16) {
    match counts.iter_mut().find(|(known, _)| *known == topic) {
        Some((_, count)) => *count += 1,
        None => counts.push((topic, 1)),
    }
}

fn remove(counts: &mut TopicCounts, topic: u16) {
    if let Some(place) = counts.iter().position(|(known, _)| *known == topic) {
        counts[place].1 -= 1;
        if counts[place].1 == 0 {
            counts.swap_remove(place);
        }
    }
}
