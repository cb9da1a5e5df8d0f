//! Learns the weights of [`spelling`] from the words of the name lists and their look-alikes.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::row::Row;
use coreflow_names::hungarian::assign;
use coreflow_names::logistic::sigmoid;
use coreflow_names::sounds::{Writing, classes};
use coreflow_names::spelling::{self, Plane, Spelt, TABLE, UNIT, WEIGHTS, cell};

const EPOCHS: usize = 2;
const RATE: f32 = 0.15;
/// Pairs without English that one English word gives, in each epoch.
const PIVOTS: usize = 6;

type Pair<'a> = (Spelt<'a>, Spelt<'a>);

pub fn learn(rows: &[&Row]) -> Vec<u8> {
    let mut learner = Learner::new();
    let mut pairs: Vec<_> = rows.iter().flat_map(|row| learner.word_pairs(row)).collect();
    pairs.sort_unstable();
    pairs.dedup();
    // Other scripts write too many different names alike: Walsh and Wars, Burg and Barco.
    let turned = pairs.iter().map(|&(english, word)| (word, english));
    let mut turned: Vec<_> = turned.filter(|pair| keeps_sounds(pair.0)).collect();
    turned.sort_unstable();
    let shelves = Shelves::new(&pairs);

    let mut random = Rng::with_seed(1);
    for _ in 0..EPOCHS {
        let mut examples = pairs.clone();
        examples.extend(pivots(&pairs, &mut random));
        examples.extend(pivots(&turned, &mut random));
        random.shuffle(&mut examples);
        for (one, other) in examples {
            let (kept, changed) = if random.bool() { (one, other) } else { (other, one) };
            learner.step(kept, changed, true);
            for _ in 0..2 {
                let false_partner = shelves.near(changed, &mut random);
                if false_partner != changed && false_partner != kept {
                    learner.step(kept, false_partner, false);
                }
            }
        }
    }
    learner.rounded.into_flattened()
}

fn keeps_sounds(word: Spelt) -> bool {
    word.writing <= Writing::Greek || word.writing == Writing::Arabic && word.sounds.len() > 3
}

/// Two spellings of one word are a pair too.
fn pivots<'a>(sorted: &[Pair<'a>], random: &mut Rng) -> Vec<Pair<'a>> {
    let mut pairs = Vec::new();
    for group in sorted.chunk_by(|one, other| one.0 == other.0).filter(|group| group.len() > 1) {
        for _ in 0..PIVOTS.min(group.len()) {
            let [one, other] = [(); 2].map(|()| group[random.usize(..group.len())].1);
            pairs.push((one, other));
        }
    }
    pairs
}

/// Each script's words, sorted from their start and from their end.
struct Shelves<'a>(BTreeMap<Writing, [Vec<Spelt<'a>>; 2]>);

impl<'a> Shelves<'a> {
    fn new(pairs: &[Pair<'a>]) -> Self {
        let mut shelves = BTreeMap::<_, [Vec<_>; 2]>::new();
        for word in pairs.iter().flat_map(|pair| [pair.0, pair.1]) {
            shelves.entry(word.writing).or_default()[0].push(word);
        }
        for [forwards, backwards] in shelves.values_mut() {
            forwards.sort_unstable();
            forwards.dedup();
            backwards.clone_from(forwards);
            backwards.sort_unstable_by(from_the_end);
        }
        Self(shelves)
    }

    /// Another word of the script, at a distance that is as likely to be 4 as 40 or 4,000.
    fn near(&self, word: Spelt, random: &mut Rng) -> Spelt<'a> {
        let [forwards, backwards] = &self.0[&word.writing];
        let (shelf, position) = match random.bool() {
            true => (forwards, forwards.partition_point(|other| *other < word)),
            false => {
                (backwards, backwards.partition_point(|other| from_the_end(other, &word).is_lt()))
            }
        };
        let reach = 4 << random.u32(..13);
        shelf[(position + reach * shelf.len() + random.usize(..=2 * reach) - reach) % shelf.len()]
    }
}

fn from_the_end(one: &Spelt, other: &Spelt) -> std::cmp::Ordering {
    one.sounds.iter().rev().cmp(other.sounds.iter().rev())
}

/// Logistic regression on the best path, by AdaGrad.
struct Learner {
    weights: Vec<f32>,
    squares: Vec<f32>,
    rounded: Vec<[u8; 2]>,
    used: Vec<usize>,
}

impl Learner {
    /// Starts from a plain edit distance that goes easy on vowels and kindred consonants.
    fn new() -> Self {
        let mut table = vec![0.0; TABLE];
        let class = |sound: usize| classes(sound as u8 | 0x60, 0, Writing::Latin);
        for (one, other) in (1..32).flat_map(|one| (1..32).map(move |other| (one, other))) {
            let is_vowel = class(one)[0] == 0;
            let kindred = class(one).iter().any(|own| class(other).contains(own));
            table[cell(Plane::Swap, one, other)] = match kindred {
                _ if one == other => 0.6,
                true if is_vowel => 0.0,
                true => 0.2,
                false => -1.5,
            };
            for plane in [Plane::After, Plane::AfterB] {
                for before in [0, other] {
                    table[cell(plane, one, before)] = if is_vowel { -0.3 } else { -1.2 };
                }
            }
        }
        let weights = table.repeat(WEIGHTS / TABLE);
        let rounded = weights.iter().copied().map(round).collect();
        Self { weights, squares: vec![1.0; WEIGHTS], rounded, used: Vec::new() }
    }

    /// The words of a row that sound alike, English first.
    fn word_pairs<'a>(&self, row: &'a Row) -> Vec<Pair<'a>> {
        let whole = |word: Spelt<'a>| Spelt { prefixes: 0, endings: 0, ..word };
        let pair = |i: usize, j: usize| (whole(row.english[i].spelt()), whole(row.name[j].spelt()));
        let score = |i, j| {
            let (english, word) = pair(i, j);
            i32::from(spelling::score(&self.rounded, english, word).0)
        };
        if row.english.len() != row.name.len() || row.name.len() > 4 {
            return Vec::new();
        }
        // Persons' names are nearly always spelt by sound; other names are as often translated.
        let least = match (row.source.is_person(), row.name[0].token.writing) {
            (true, Writing::Han | Writing::Hangul | Writing::Kana) => -4 * UNIT,
            (true, _) => -2 * UNIT,
            (false, _) => UNIT,
        };
        let pairs = assign(row.english.len(), row.name.len(), &score).into_iter();
        let pairs = pairs.filter(|&(i, j)| score(i, j) >= least.into()).map(|(i, j)| pair(i, j));
        pairs.filter(|pair| pair.0.sounds.len() > 1 && pair.1.sounds.len() > 1).collect()
    }

    fn step(&mut self, one: Spelt, other: Spelt, same: bool) {
        let score = spelling::trace(&self.rounded, one, other, &mut self.used);
        let error = sigmoid(f32::from(score) / f32::from(UNIT)) - f32::from(same);
        if error.abs() < 0.005 {
            return;
        }
        for &index in &self.used {
            self.squares[index] += error * error;
            self.weights[index] -= RATE * error / self.squares[index].sqrt();
            self.rounded[index] = round(self.weights[index]);
        }
    }
}

/// Bounded, so that no path's sum overflows.
fn round(weight: f32) -> [u8; 2] {
    ((weight.clamp(-3.5, 2.5) * f32::from(UNIT)).round() as i16).to_le_bytes()
}
