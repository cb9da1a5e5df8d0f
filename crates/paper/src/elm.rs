//! Entity language models (§3.3) and the distance between two of them.
//!
//! A model gives word `w` the probability `(count(w) + β·prior(w)) / (length + β)`, so it covers
//! the whole vocabulary. Words that neither model has seen differ only by a factor, and sum in
//! closed form; a comparison therefore reads the seen words alone.

use std::cell::{OnceCell, RefCell};
use std::f64::consts::LN_2;

/// The distance between two models that share nothing.
pub const MAX_DISTANCE: f64 = 1.177_410_022_515_474_7;

/// From this many distinct words on, `Elm::excess` is interpolated.
const LARGE: usize = 192;
/// The spacing of the interpolation knots, in the logarithm of the prior's weight.
const KNOT_STEP: f64 = 0.25;

struct WordCount {
    key: u64,
    count: u32,
    prior: f64,
    ln_prior: f64,
}

pub struct Elm {
    /// Sorted by key, so that sums run in one order however the model was put together.
    words: Vec<WordCount>,
    beta: f64,
    /// One over the length plus β: what one occurrence adds to a word's probability.
    unit: f64,
    own_sum: OnceCell<f64>,
    knots: RefCell<Vec<Knot>>,
}

/// `Elm::excess` and its slope, where the weight's logarithm is `index` steps.
#[derive(Clone, Copy)]
struct Knot {
    index: i32,
    value: f64,
    slope: f64,
}

impl Elm {
    /// Takes each word's key, count and prior probability. β and the priors must be positive.
    pub fn new(words: impl IntoIterator<Item = (u64, u32, f64)>, beta: f64) -> Self {
        let word = |(key, count, prior)| WordCount { key, count, prior, ln_prior: f64::ln(prior) };
        Self::from_words(words.into_iter().map(word).collect(), beta)
    }

    /// The model estimated from all the contexts of `parts`, of which there is at least one.
    pub fn pooled(parts: &[impl AsRef<Self>]) -> Self {
        let words = parts.iter().flat_map(|part| &part.as_ref().words);
        Self::from_words(words.map(|word| WordCount { ..*word }).collect(), parts[0].as_ref().beta)
    }

    fn from_words(mut words: Vec<WordCount>, beta: f64) -> Self {
        // The stable sort merges runs that are already in order.
        words.sort_by_key(|word| word.key);
        words.dedup_by(|repeat, kept| {
            let same = repeat.key == kept.key;
            if same {
                kept.count = kept.count.saturating_add(repeat.count);
            }
            same
        });
        let length: u64 = words.iter().map(|word| u64::from(word.count)).sum();
        let unit = 1.0 / (length as f64 + beta);
        Self { words, beta, unit, own_sum: OnceCell::new(), knots: RefCell::default() }
    }

    /// The square root of twice the Jensen-Shannon divergence, in nats.
    ///
    /// With `m(x) = x ln x`, twice the divergence is `Σ m(P) + Σ m(Q) - Σ m(P + Q) + 2 ln 2`. Each
    /// sum is that of the bare prior plus an excess over the seen words, and the prior's own
    /// entropy cancels. Swapping the two models may change the last bits.
    pub fn distance(&self, other: &Self) -> f64 {
        let (large, small) =
            if self.words.len() >= other.words.len() { (self, other) } else { (other, self) };
        let weight = large.prior_weight() + small.prior_weight();
        let ln_weight = weight.ln();
        let mut joint_sum = weight * ln_weight + large.excess(weight);
        let mut unread = large.words.as_slice();
        for word in &small.words {
            let smoothing = weight * word.prior;
            let (without, term_without) = match seek(&mut unread, word.key) {
                Some(shared) => {
                    let without = smoothing + large.seen(shared);
                    (without, x_ln_x(without))
                }
                None => (smoothing, smoothing * (ln_weight + word.ln_prior)),
            };
            joint_sum += x_ln_x(without + small.seen(word)) - term_without;
        }
        let squared = large.own_sum() + small.own_sum() - joint_sum + 2.0 * LN_2;
        if squared > 0.0 { squared.sqrt().min(MAX_DISTANCE) } else { 0.0 }
    }

    fn prior_weight(&self) -> f64 {
        self.beta * self.unit
    }

    fn seen(&self, word: &WordCount) -> f64 {
        f64::from(word.count) * self.unit
    }

    fn own_sum(&self) -> f64 {
        let weight = self.prior_weight();
        *self.own_sum.get_or_init(|| x_ln_x(weight) + self.excess_and_slope(weight).0)
    }

    /// What this model's counts add to `Σ m(weight · prior)`.
    ///
    /// A large cluster is compared with hundreds of chains after each merge, and only `weight`
    /// differs between them. The function is smooth, so a cubic through a few cached knots gives it
    /// to within 1e-6, and a comparison costs only the smaller model's words.
    fn excess(&self, weight: f64) -> f64 {
        if self.words.len() < LARGE {
            return self.excess_and_slope(weight).0;
        }
        let position = weight.ln() / KNOT_STEP;
        let index = position.floor();
        let (below, above) = (self.knot(index as i32), self.knot(index as i32 + 1));
        let (ahead, behind) = (position - index, 1.0 - (position - index));
        behind * behind * (below.value * (1.0 + 2.0 * ahead) + below.slope * KNOT_STEP * ahead)
            + ahead
                * ahead
                * (above.value * (1.0 + 2.0 * behind) - above.slope * KNOT_STEP * behind)
    }

    fn knot(&self, index: i32) -> Knot {
        let mut knots = self.knots.borrow_mut();
        knots.iter().copied().find(|knot| knot.index == index).unwrap_or_else(|| {
            let (value, slope) = self.excess_and_slope((f64::from(index) * KNOT_STEP).exp());
            let knot = Knot { index, value, slope };
            knots.push(knot);
            knot
        })
    }

    /// The slope is with respect to the logarithm of `weight`.
    fn excess_and_slope(&self, weight: f64) -> (f64, f64) {
        let ln_weight = weight.ln();
        self.words.iter().fold((0.0, 0.0), |(value, slope), word| {
            let (seen, smoothing) = (self.seen(word), weight * word.prior);
            let ln_total = (seen + smoothing).ln();
            let lift = smoothing * (ln_total - ln_weight - word.ln_prior);
            (value + seen * ln_total + lift, slope + lift)
        })
    }
}

fn x_ln_x(value: f64) -> f64 {
    value * value.ln()
}

/// Skips the words before `key`, in strides while they last, and gives the word with that key.
fn seek<'a>(words: &mut &'a [WordCount], key: u64) -> Option<&'a WordCount> {
    for stride in [16, 1] {
        while words.get(stride - 1).is_some_and(|word| word.key < key) {
            *words = &words[stride..];
        }
    }
    words.first().filter(|word| word.key == key)
}

#[cfg(test)]
mod tests {
    use super::*;

    const VOCABULARY: usize = 2000;

    fn prior(word: usize) -> f64 {
        let harmonic: f64 = (1..=VOCABULARY).map(|rank| 1.0 / rank as f64).sum();
        1.0 / ((word + 1) as f64 * harmonic)
    }

    #[test]
    fn the_distance_equals_the_definition_over_the_whole_vocabulary() {
        let priors: Vec<f64> = (0..VOCABULARY).map(prior).collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let beta = [0.01, 1.0, 50.0, 5000.0][random.usize(..4)];
            let mut text = || -> Vec<usize> {
                let length = [0, 3, 40, 3000][random.usize(..4)];
                (0..length).map(|_| (VOCABULARY as f64).powf(random.f64()) as usize - 1).collect()
            };
            let texts = [text(), text()];
            let [first, second] = texts.each_ref().map(|text| {
                let mut dense: Vec<f64> = priors.iter().map(|prior| beta * prior).collect();
                text.iter().for_each(|&word| dense[word] += 1.0);
                dense.iter().map(|mass| mass / (text.len() as f64 + beta)).collect::<Vec<_>>()
            });
            let divergences = first.iter().zip(&second).map(|(first, second)| {
                let mean = (first + second) / 2.0;
                first * (first / mean).ln() + second * (second / mean).ln()
            });
            let [left, right] = texts.map(|text| {
                Elm::new(text.iter().map(|&word| (word as u64, 1, priors[word])), beta)
            });
            let error = left.distance(&right).powi(2) - divergences.sum::<f64>();
            assert!(error.abs() < 1e-6, "off by {error} at β = {beta}");
        }
    }
}
