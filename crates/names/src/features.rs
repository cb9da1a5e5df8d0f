//! What the classifier sees of two aligned names.

use smallvec::SmallVec;

use super::align::{Bond, Reason};
use super::model::UNSEEN;
use super::name::{Name, Word};
use super::spelling::UNIT;
use super::table2;
use super::tokens::Kind;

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
    pub rarity: f32,
    pub rarest: f32,
    /// The share of the name's rarity that has a partner, each by its probability.
    pub covered: f32,
    pub first: bool,
    pub last: bool,
}

/// From 0 to 1; common words still count for something.
fn weight(word: &Word) -> f32 {
    if word.kind == Kind::Initial {
        0.15
    } else {
        f32::from(word.rarity.max(8)) / f32::from(UNSEEN)
    }
}

fn logit(bond: &Bond) -> f32 {
    f32::from(bond.logit) / f32::from(UNIT)
}

fn sureness(bond: &Bond) -> f32 {
    ((logit(bond) + 3.0) / 6.0).clamp(0.0, 1.0)
}

impl Rest {
    pub fn of(name: &Name, side: usize, bonds: &[Bond]) -> Self {
        let (mut rest, mut total) = (Self::default(), 0.0);
        let last = name.words.iter().rposition(|word| word.kind != Kind::Epithet);
        for (at, word) in name.words.iter().enumerate() {
            total += weight(word);
            match bonds.iter().find(|bond| bond.words[side].contains(&at)) {
                Some(bond) => rest.covered += weight(word) * sureness(bond),
                None if matches!(word.kind, Kind::Plain | Kind::Acronym) => {
                    rest.words += 1;
                    rest.rarity += weight(word);
                    rest.rarest = rest.rarest.max(weight(word));
                    rest.first |= at == 0;
                    rest.last |= Some(at) == last;
                }
                None => rest.minor += 1,
            }
        }
        rest.covered /= total;
        rest
    }
}

/// Calls `emit` with each feature and its value.
pub fn features(names: [&Name; 2], bonds: &[Bond], emit: &mut impl FnMut(usize, f32)) {
    let base = if names[0].is_person { 0 } else { SIZE };
    let [e, f] = names.map(|name| -> SmallVec<[&[u8]; 8]> {
        let stems = name.words.iter().map(|word| name.spelt(word));
        stems.map(|word| &word.sounds[..word.stem_end()]).collect()
    });
    let pairs: SmallVec<[_; 8]> =
        bonds.iter().map(|bond| (bond.words[0].start, bond.words[1].start)).collect();
    table2::features(&e, &f, &pairs, |feature| emit(base + feature as usize, TABLE_2_VALUE));

    for (measure, value) in measures(names, bonds).into_iter().enumerate() {
        let Some(value) = value else { continue };
        let position = value.clamp(0.0, 0.9999) * (KNOTS - 1) as f32;
        let knot = base + table2::SIZE + measure * KNOTS + position as usize;
        emit(knot, 1.0 - position.fract());
        emit(knot + 1, position.fract());
    }
}

/// Each runs from 0 to 1, where it applies.
fn measures(names: [&Name; 2], bonds: &[Bond]) -> [Option<f32>; MEASURES] {
    let rests = [0, 1].map(|side| Rest::of(names[side], side, bonds));
    let [less, more] =
        if rests[0].rarity <= rests[1].rarity { [0, 1] } else { [1, 0] }.map(|side| &rests[side]);
    let spelt_out = || bonds.iter().filter(|bond| bond.reason != Reason::Initial);
    let scaled = |bond: &Bond| (logit(bond) + 4.0) / 10.0;
    let rarity = |bond: &Bond| {
        let [one, other] = [0, 1].map(|side| {
            names[side].words[bond.words[side].clone()].iter().map(weight).sum::<f32>()
        });
        one.min(other)
    };
    let weakest = spelt_out().min_by_key(|bond| bond.logit);
    let count = spelt_out().count();
    let evidence: f32 = spelt_out().map(|bond| rarity(bond) * sureness(bond)).sum();
    let writings = names.map(|name| name.words[0].writing);
    let complete = more.words == 0;
    let crossed = bonds.windows(2).any(|pair| pair[0].words[1].start > pair[1].words[1].start);
    let numbers = names.map(|name| name.traits.numbers != 0);
    let when = |applies: bool, value: f32| applies.then_some(value);
    let tenths = |count: usize| count as f32 / 10.0;
    [
        weakest.map(scaled).filter(|_| count > 1),
        weakest.map(scaled).filter(|_| count == 1),
        weakest.map(scaled).filter(|_| writings[0] == writings[1]),
        weakest.map(scaled).filter(|_| complete),
        weakest
            .filter(|bond| bond.reason == Reason::Sound)
            .map(|bond| rarity(bond) * (1.0 - scaled(bond))),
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
        Some(tenths(usize::from(crossed) + 2 * (bonds.len() - count).min(2))),
        Some(tenths(usize::from(numbers[0]) + usize::from(numbers[1]))),
        Some(tenths(writings[0].max(writings[1]) as usize)),
    ]
}
