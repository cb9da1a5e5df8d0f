//! The tags of units, and the best sequence of names that their scores allow.

use std::ops::Range;

use coreflow_core::document::EntityType;

/// Scores are natural logarithms of odds, times this.
pub const NAT: i32 = 64;
pub const TAGS: usize = 13;
/// No name has more units.
pub const LONGEST_NAME: usize = 40;
/// Corpora often leave organisations unmarked, which makes the network shy of them.
const ORGANISATION_BIAS: i32 = NAT / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameType {
    Person,
    Organisation,
    Location,
}

impl NameType {
    pub const ALL: [Self; 3] = [Self::Person, Self::Organisation, Self::Location];

    pub fn of(entity_type: &EntityType) -> Option<Self> {
        Self::ALL.into_iter().find(|name_type| name_type.entity_type() == *entity_type)
    }

    /// The number of a tag among the network's outputs. 0 is that of being no name.
    pub fn tag(self, part: Part) -> usize {
        1 + 4 * self as usize + part as usize
    }

    pub fn entity_type(self) -> EntityType {
        match self {
            Self::Person => EntityType::Person,
            Self::Organisation => EntityType::Organisation,
            Self::Location => EntityType::Location,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Beginning,
    Inside,
    End,
    Whole,
}

impl Part {
    pub fn at(place: usize, name: &Range<usize>) -> Self {
        match (place == name.start, place + 1 == name.end) {
            (true, true) => Self::Whole,
            (true, false) => Self::Beginning,
            (false, true) => Self::End,
            (false, false) => Self::Inside,
        }
    }
}

/// For each type and part, its score against being no name.
#[derive(Clone, Copy)]
pub struct Scores(pub [[i32; 4]; 3]);

impl Scores {
    pub const NO_NAME: Self = Self([[-40 * NAT; 4]; 3]);

    /// The first sum is that of being no name.
    pub fn from_sums(sums: &[i32], fraction_bits: u32) -> Self {
        let score = |tag: usize| (sums[tag] >> fraction_bits) - (sums[0] >> fraction_bits);
        Self(std::array::from_fn(|kind| {
            std::array::from_fn(|part| score(1 + 4 * kind + part) + [0, ORGANISATION_BIAS, 0][kind])
        }))
    }

    /// A person's name may go on in the next line, but no name starts or ends with a line break.
    pub fn only_within_person(self) -> Self {
        let (mut kept, person, inside) =
            (Self::NO_NAME, NameType::Person as usize, Part::Inside as usize);
        kept.0[person][inside] = self.0[person][inside];
        kept
    }

    pub fn best(&self) -> i32 {
        self.0.as_flattened().iter().fold(i32::MIN, |best, &score| best.max(score))
    }

    /// The best score of the type, as any part.
    pub fn of_type(&self, name_type: NameType) -> i32 {
        self.0[name_type as usize].into_iter().fold(i32::MIN, i32::max)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub units: Range<usize>,
    pub name_type: NameType,
}

impl Name {
    /// Its units' mean score as just this name.
    pub fn score(&self, scores: &[Scores]) -> i32 {
        let part = |place| Part::at(place, &self.units) as usize;
        self.mean(|place| scores[place].0[self.name_type as usize][part(place)])
    }

    /// Its units' mean score as any part of a name of this type.
    pub fn score_as(&self, name_type: NameType, scores: &[Scores]) -> i32 {
        self.mean(|place| scores[place].of_type(name_type))
    }

    fn mean(&self, score: impl Fn(usize) -> i32) -> i32 {
        let total: i64 = self.units.clone().map(|place| i64::from(score(place))).sum();
        (total / self.units.len().max(1) as i64) as i32
    }
}

/// The names that score most together, by Viterbi's method. Each of their units gains `bonus`.
pub fn decode(scores: &[Scores], bonus: i32) -> Vec<Name> {
    // The best total with no name open, and for each type with one open, and where that began.
    let (mut closed, mut open) = (0_i64, [(i64::MIN / 2, 0); 3]);
    // Each name whose end improved on the total before it.
    let mut ended: Vec<Name> = Vec::new();
    for (place, scores) in scores.iter().enumerate() {
        let (before, mut best) = (closed, None);
        for (name_type, (total, start)) in NameType::ALL.into_iter().zip(&mut open) {
            let [beginning, inside, end, whole] =
                scores.0[name_type as usize].map(|score| i64::from(score + bonus));
            let (ending, first) = (*total + end, *start).max((before + whole, place));
            if ending > closed {
                (closed, best) = (ending, Some(Name { units: first..place + 1, name_type }));
            }
            (*total, *start) = (*total + inside, *start).max((before + beginning, place));
        }
        ended.extend(best);
    }
    let mut free_until = scores.len();
    ended.reverse();
    ended.retain(|name| {
        let is_on_path = name.units.end <= free_until;
        free_until = if is_on_path { name.units.start } else { free_until };
        is_on_path
    });
    ended.reverse();
    ended
}

/// The percentage that odds stand for, and the reverse, by a table so that all machines agree.
const PERCENT_AT_HALF_NATS: [i32; 12] = [50, 62, 73, 82, 88, 92, 95, 97, 98, 99, 99, 100];

pub fn percent(log_odds: i32) -> u8 {
    let (step, rest) = ((log_odds.abs() / (NAT / 2)) as usize, log_odds.abs() % (NAT / 2));
    let at = |step: usize| PERCENT_AT_HALF_NATS.get(step).copied().unwrap_or(100);
    let above = at(step) + (at(step + 1) - at(step)) * rest / (NAT / 2);
    (if log_odds < 0 { 100 - above } else { above }) as u8
}

pub fn log_odds(wanted: u8) -> i32 {
    (-4 * NAT..4 * NAT).find(|&odds| percent(odds) >= wanted).unwrap_or(4 * NAT)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The best total of all ways to place names in the units from `start` on.
    fn best_total(scores: &[Scores], start: usize) -> i32 {
        let names = (start + 1..=scores.len())
            .flat_map(|end| NameType::ALL.map(|name_type| Name { units: start..end, name_type }));
        let with_name = names.map(|name| total(&name, scores) + best_total(scores, name.units.end));
        with_name.max().map_or(0, |best| best.max(best_total(scores, start + 1)))
    }

    fn total(name: &Name, scores: &[Scores]) -> i32 {
        let part = |place| Part::at(place, &name.units) as usize;
        name.units.clone().map(|place| scores[place].0[name.name_type as usize][part(place)]).sum()
    }

    #[test]
    fn decoding_finds_the_best_of_all_sequences() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut unit = || Scores([[0; 4]; 3].map(|parts| parts.map(|_| random.i32(-90..30))));
            let scores: Vec<Scores> = (0..6).map(|_| unit()).collect();
            let names = decode(&scores, 0);
            assert!(names.is_sorted_by(|one, next| one.units.end <= next.units.start));
            let found: i32 = names.iter().map(|name| total(name, &scores)).sum();
            assert_eq!(found, best_total(&scores, 0));
        }
    }
}
