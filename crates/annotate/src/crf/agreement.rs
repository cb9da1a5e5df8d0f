//! A second look at a document, in which its clear names help with the unclear ones.
//!
//! "Veldanov" alone could be a town or a firm, but not in an article about "Igor Veldanov".

use hashbrown::HashMap;

use super::lexicon::Sense;
use super::reading::Reading;
use super::tags::{Kind, Name, Part, Scores, UNIT};

/// What one full name adds to the score of its surname as a person's.
const FULL_NAME_BONUS: i16 = 4 * UNIT;
/// What one mention adds to the score of the same word elsewhere as the same kind of name.
const MENTION_BONUS: i16 = UNIT;
const GREATEST_BONUS: i16 = 7 * UNIT;

/// For each word of the names found so far, a bonus for each kind.
pub struct Agreement(HashMap<u64, [i16; 3]>);

impl Agreement {
    pub fn new(reading: &Reading, names: &[Name]) -> Self {
        let mut bonuses = HashMap::<u64, [i16; 3]>::with_capacity(names.len() * 2);
        for name in names {
            for index in name.tokens.clone().filter(|&index| is_telling(reading, index)) {
                let is_plain = reading.words[index].usage.plainness() >= 2;
                let bonus = match (name.kind, Part::at(index, &name.tokens)) {
                    (Kind::Person, Part::End) if is_plain && reading.is_arabic => MENTION_BONUS,
                    (Kind::Person, Part::End) => FULL_NAME_BONUS,
                    (Kind::Person, _) | (_, Part::Whole) => MENTION_BONUS,
                    (Kind::Organisation, Part::Beginning)
                        if !is_plain && reading.words[index].listing.place == 0 =>
                    {
                        MENTION_BONUS
                    }
                    _ => continue,
                };
                let total =
                    &mut bonuses.entry(reading.rough_hash(index)).or_default()[name.kind as usize];
                *total = (*total + bonus).min(GREATEST_BONUS);
            }
        }
        Self(bonuses)
    }

    /// Adds the bonuses to the scores of the tokens from `first` on, and says whether there were any.
    pub fn sway(&self, reading: &Reading, first: usize, scores: &mut [Scores]) -> bool {
        let mut swayed = false;
        for (index, scores) in
            (first..).zip(scores).filter(|(index, _)| is_telling(reading, *index))
        {
            let Some(bonuses) = self.0.get(&reading.rough_hash(index)) else { continue };
            // The word may as well be in a longer name of another kind: "Veldanov Foundation".
            let greatest = bonuses.iter().copied().fold(0, i16::max);
            for (kind, &bonus) in Kind::ALL.into_iter().zip(bonuses) {
                for tag in kind.tags() {
                    scores[tag] += if tag == kind.tag(Part::Whole) {
                        bonus
                    } else if kind == Kind::Person {
                        bonus.max(greatest - UNIT)
                    } else {
                        greatest - UNIT
                    };
                }
            }
            swayed = true;
        }
        swayed
    }
}

/// Gives all mentions of one name the kind that scores best over them together.
pub fn unify_kinds<'a>(
    reading: &Reading,
    names: &mut [Name],
    scores: impl Fn(usize) -> &'a Scores,
) {
    let keys: Vec<u64> = names.iter().map(|name| reading.rough_key(&name.tokens)).collect();
    let mut totals = HashMap::<u64, [Option<i64>; 3]>::with_capacity(names.len());
    for (name, &key) in names.iter().zip(&keys) {
        totals.entry(key).or_default()[name.kind as usize] = Some(0);
    }
    for (name, key) in names.iter().zip(&keys) {
        for (kind, total) in Kind::ALL.into_iter().zip(totals.entry(*key).or_default()) {
            let score = |index| i64::from(scores(index)[kind.tag(Part::at(index, &name.tokens))]);
            *total = total.map(|total| total + name.tokens.clone().map(score).sum::<i64>());
        }
    }
    for (name, key) in names.iter_mut().zip(&keys) {
        name.kind = Kind::ALL
            .into_iter()
            .max_by_key(|&kind| totals[key][kind as usize])
            .unwrap_or(name.kind);
    }
}

fn is_telling(reading: &Reading, index: usize) -> bool {
    let usage = reading.words[index].usage;
    let may_be_name = reading.shape(index).has_capital()
        || reading.is_arabic && reading.shape(index).is_word() && usage.plainness() < 3;
    may_be_name
        && reading.letters(index).len() > 1
        && ![Sense::TITLE, Sense::PARTICLE, Sense::PEOPLE].contains(&usage.sense)
}
