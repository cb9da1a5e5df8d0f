//! The tags, and the search for their best sequence.
//!
//! A token is outside any name, or the beginning, inside, end or whole of a name of some kind.

use std::ops::Range;

pub use crate::network::{NameType as Kind, Part, TAGS};

pub const OUTSIDE: usize = 0;
/// A score of one nat.
pub const UNIT: i16 = 24;

pub type Scores = [i16; TAGS];

impl Kind {
    pub(super) fn tags(self) -> Range<usize> {
        self.tag(Part::Beginning)..self.tag(Part::Whole) + 1
    }
}

/// A name, as a range of tokens.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub tokens: Range<usize>,
    pub kind: Kind,
}

/// The tags after which no name is open.
const CLOSING: [usize; 7] = [OUTSIDE, 3, 4, 7, 8, 11, 12];

/// The tags that may stand before `tag`.
pub fn before(tag: usize) -> &'static [usize] {
    match tag {
        2 | 3 => &[1, 2],
        6 | 7 => &[5, 6],
        10 | 11 => &[9, 10],
        _ => &CLOSING,
    }
}

/// Scores of one tag after another, as `[later][earlier]`.
pub type Transitions = [[i16; TAGS]; TAGS];

/// Appends the names of the best-scoring tags for a stretch of tokens that starts at token `first`
/// and has no name on either side (Viterbi's algorithm).
pub fn decode(
    scores: &[Scores],
    first: usize,
    transitions: &Transitions,
    steps: &mut Vec<[u8; TAGS]>,
    names: &mut Vec<Name>,
) {
    const IMPOSSIBLE: i32 = -1 << 24;
    // The earlier tag rides in the low bits, so that one `max` finds both it and the score.
    let best_before = |totals: &[i32; TAGS], tag: usize| {
        let scored = |&earlier: &usize| {
            (totals[earlier] + i32::from(transitions[tag][earlier])) << 4 | earlier as i32
        };
        before(tag).iter().map(scored).fold(i32::MIN, i32::max)
    };
    let mut totals = [IMPOSSIBLE; TAGS];
    totals[OUTSIDE] = 0;
    steps.clear();
    for scores in scores {
        let best: [i32; TAGS] = std::array::from_fn(|tag| best_before(&totals, tag));
        steps.push(best.map(|packed| (packed & 15) as u8));
        let outside = (best[OUTSIDE] >> 4) + i32::from(scores[OUTSIDE]);
        totals = std::array::from_fn(|tag| {
            ((best[tag] >> 4) + i32::from(scores[tag]) - outside).clamp(IMPOSSIBLE, -IMPOSSIBLE)
        });
    }
    let already = names.len();
    let mut tag = (best_before(&totals, OUTSIDE) & 15) as usize;
    let mut end = first + scores.len();
    for (index, step) in (first..end).zip(steps.iter()).rev() {
        if CLOSING.contains(&tag) {
            end = index + 1;
        }
        if tag != OUTSIDE && before(tag).len() == CLOSING.len() {
            names.push(Name { tokens: index..end, kind: Kind::ALL[(tag - 1) / 4] });
        }
        tag = usize::from(step[tag]);
    }
    names[already..].reverse();
}
