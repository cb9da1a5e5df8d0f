//! What the classifier sees of two aligned names.

use smallvec::SmallVec;

use crate::align::{Reason, WordPair};
use crate::model::UNSEEN;
use crate::name::{Name, NameWord};
use crate::spelling::UNIT;
use crate::table2;
use crate::tokens::Kind;

/// A measure is spread over the two nearest of so many knots, so its effect can be any curve.
const KNOTS: usize = 11;
const MEASURES: usize = 20;
pub const SIZE: usize = table2::SIZE + MEASURES * KNOTS;
/// Table 2 has some forty features that fire at once, which would drown the others at full value.
const TABLE_2_VALUE: f32 = 0.15;

/// What the alignment leaves of one name.
#[derive(Default)]
pub struct Rest {
    /// Words without a partner, but for initials, patronymics and epithets.
    pub words: usize,
    pub minor: usize,
    /// The share of the name's rarity that is in epithets without a partner.
    pub epithets: f32,
    pub rarity: f32,
    pub rarest: f32,
    /// The share of the name's rarity that has a partner, each by its probability.
    pub covered: f32,
    pub first: bool,
    pub last: bool,
}

/// From 0 to 1; common words still count for something.
fn weight(word: &NameWord) -> f32 {
    if word.kind == Kind::Initial {
        0.15
    } else {
        f32::from(word.rarity.max(8)) / f32::from(UNSEEN)
    }
}

fn logit(pair: &WordPair) -> f32 {
    f32::from(pair.logit) / f32::from(UNIT)
}

fn sureness(pair: &WordPair) -> f32 {
    ((logit(pair) + 3.0) / 6.0).clamp(0.0, 1.0)
}

impl Rest {
    pub fn of(name: &Name, side: usize, pairs: &[WordPair]) -> Self {
        let (mut rest, mut total) = (Self::default(), 0.0);
        let last = name.words.iter().rposition(|word| word.kind != Kind::Epithet);
        for (at, word) in name.words.iter().enumerate() {
            total += weight(word);
            match pairs.iter().find(|pair| pair.words[side].contains(&at)) {
                Some(pair) => rest.covered += weight(word) * sureness(pair),
                None if matches!(word.kind, Kind::Plain | Kind::Acronym) => {
                    rest.words += 1;
                    rest.rarity += weight(word);
                    rest.rarest = rest.rarest.max(weight(word));
                    rest.first |= at == 0;
                    rest.last |= Some(at) == last;
                }
                None => {
                    rest.minor += 1;
                    rest.epithets += weight(word) * f32::from(word.kind == Kind::Epithet);
                }
            }
        }
        rest.covered /= total;
        rest.epithets /= total;
        rest
    }
}

/// Whether the name lists hold such pairs. They have no short forms of people's names.
pub fn applies(names: [&Name; 2], pairs: &[WordPair]) -> bool {
    let has_initials = |name: &&Name| name.fullness() == 0 && name.words.len() > 1;
    let is_short = names[0].fullness() != names[1].fullness() || names.iter().any(has_initials);
    pairs.iter().any(|pair| !matches!(pair.reason, Reason::Initial | Reason::Listed))
        && !(names[0].is_person && is_short)
        && !names.iter().all(|name| name.is_acronym())
}

/// Calls `emit` with each feature and its value.
pub fn classifier_features(
    names: [&Name; 2],
    pairs: &[WordPair],
    emit: &mut impl FnMut(usize, f32),
) {
    let base = if names[0].is_person { 0 } else { SIZE };
    let [e, f] = names.map(|name| -> SmallVec<[&[u8]; 8]> {
        let stems = name.words.iter().map(|word| name.spelt(word));
        stems.map(|word| &word.sounds[..word.stem_end()]).collect()
    });
    let starts: SmallVec<[_; 8]> =
        pairs.iter().map(|pair| (pair.words[0].start, pair.words[1].start)).collect();
    table2::features(&e, &f, &starts, |feature| emit(base + feature as usize, TABLE_2_VALUE));

    for (measure, value) in measures(names, pairs).into_iter().enumerate() {
        let Some(value) = value else { continue };
        let position = value.clamp(0.0, 0.9999) * (KNOTS - 1) as f32;
        let knot = base + table2::SIZE + measure * KNOTS + position as usize;
        emit(knot, 1.0 - position.fract());
        emit(knot + 1, position.fract());
    }
}

/// Each runs from 0 to 1, where it applies.
fn measures(names: [&Name; 2], pairs: &[WordPair]) -> [Option<f32>; MEASURES] {
    let rests = [0, 1].map(|side| Rest::of(names[side], side, pairs));
    let [less, more] =
        if rests[0].rarity <= rests[1].rarity { [0, 1] } else { [1, 0] }.map(|side| &rests[side]);
    let spelt_out = || pairs.iter().filter(|pair| pair.reason != Reason::Initial);
    let scaled = |pair: &WordPair| (logit(pair) + 4.0) / 10.0;
    let rarity = |pair: &WordPair| {
        let [one, other] = [0, 1].map(|side| {
            names[side].words[pair.words[side].clone()].iter().map(weight).sum::<f32>()
        });
        one.min(other)
    };
    let weakest = spelt_out().min_by_key(|pair| pair.logit);
    let count = spelt_out().count();
    let evidence: f32 = spelt_out().map(|pair| rarity(pair) * sureness(pair)).sum();
    let writings = names.map(|name| name.words[0].writing);
    let complete = more.words == 0;
    let crossed = pairs.windows(2).any(|pair| pair[0].words[1].start > pair[1].words[1].start);
    let numbers = names.map(|name| name.traits.numbers != 0);
    let when = |applies: bool, value: f32| applies.then_some(value);
    let tenths = |count: usize| count as f32 / 10.0;
    [
        weakest.map(scaled).filter(|_| count > 1),
        weakest.map(scaled).filter(|_| count == 1),
        weakest.map(scaled).filter(|_| writings[0] == writings[1]),
        weakest.map(scaled).filter(|_| complete),
        weakest
            .filter(|pair| pair.reason == Reason::Sound)
            .map(|pair| rarity(pair) * (1.0 - scaled(pair))),
        spelt_out().map(scaled).reduce(f32::max),
        when(count > 0, spelt_out().map(scaled).sum::<f32>() / count as f32),
        when(complete, evidence / 3.0),
        when(!complete, evidence / 3.0),
        Some(rests[0].covered.min(rests[1].covered)),
        Some(rests[0].covered.max(rests[1].covered)),
        Some(tenths(less.words.min(2) * 3 + more.words.min(2))),
        when(less.words > 0, less.rarest),
        when(more.words > 0, more.rarest),
        when(more.words > 0, more.rarity / 3.0),
        Some(tenths(
            usize::from(more.first)
                + 2 * usize::from(more.last)
                + 4 * usize::from(less.first || less.last),
        )),
        Some(tenths(less.minor.min(2) * 3 + more.minor.min(2))),
        Some(tenths(usize::from(crossed) + 2 * (pairs.len() - count).min(2))),
        Some(tenths(usize::from(numbers[0]) + usize::from(numbers[1]))),
        Some(tenths(writings[0].max(writings[1]) as usize)),
    ]
}
