//! A second look at a passage, in which all occurrences of a name are judged together.
//!
//! "Veldanov" alone could be a town or a firm, but not in an article about "Igor Veldanov".

use std::ops::Range;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::passage::Passage;
use super::tags::{NAT, Name, NameType, Part, Scores};
use super::units::{Case, Kind};

/// A word is compared with at most this many names that start with it.
const MOST_CANDIDATES: usize = 32;
const MOST_UNITS: usize = 24;
/// The most that a person's full name adds to the score of its surname, and the least that it leaves it.
const FULL_NAME_BONUS: i32 = 5 * NAT;
const FULL_NAME_FLOOR: i32 = 3 * NAT;
const ORDINARY_WORD_PENALTY: i32 = 3 * NAT;
/// How far an occurrence's score moves towards the pooled one, in percent.
const PULL: i32 = 75;

type Keys = SmallVec<[u64; 4]>;

/// A name in all its inflections.
struct Spelling {
    keys: Keys,
    /// The best score of a person's longer name that it is part of.
    as_part_of_person: Option<i32>,
    /// Where it stands, other than within a longer name.
    occurrences: Vec<Range<usize>>,
}

#[derive(Default)]
struct Spellings {
    list: Vec<Spelling>,
    by_first_key: HashMap<u64, SmallVec<[usize; 2]>>,
}

impl Spellings {
    fn add(&mut self, keys: &[u64], as_part_of_person: Option<i32>) {
        let alike = self.by_first_key.entry(keys[0]).or_default();
        if let Some(&known) = alike.iter().find(|&&known| *self.list[known].keys == *keys) {
            let best = &mut self.list[known].as_part_of_person;
            *best = as_part_of_person.max(*best);
        } else if alike.len() < MOST_CANDIDATES {
            alike.push(self.list.len());
            self.list.push(Spelling {
                keys: keys.into(),
                as_part_of_person,
                occurrences: Vec::new(),
            });
        }
    }

    fn of(passage: &Passage, names: &[Name], scores: &[Scores]) -> Self {
        let mut spellings = Self::default();
        for name in names.iter().filter(|name| name.units.len() <= MOST_UNITS) {
            let keys = keys_of(passage, &name.units);
            spellings.add(&keys, None);
            if name.name_type == NameType::Person {
                for part in short_forms(passage, &name.units) {
                    let keys = &keys[part.start - name.units.start..part.end - name.units.start];
                    spellings.add(keys, Some(name.score(scores)));
                }
            }
        }
        spellings
    }

    fn find_occurrences(&mut self, passage: &Passage, names: &[Name]) {
        let mut names = names.iter().peekable();
        for (start, unit) in passage.units.list.iter().enumerate() {
            while names.next_if(|name| name.units.end <= start).is_some() {}
            let covering = names.peek().map(|name| &name.units).filter(|name| name.start <= start);
            if covering.map_or(!unit.may_be_name(), |name| name.start < start) {
                continue;
            }
            let cuts = [0].into_iter().chain(passage.possible_proclitics(start));
            let candidates =
                cuts.filter_map(|cut| self.by_first_key.get(&passage.stem_key(start, cut)));
            let end = |number: usize| start + self.list[number].keys.len();
            let matches = |&number: &usize| {
                let mut rest = (start + 1..).zip(&self.list[number].keys[1..]);
                (covering.map_or(0, |name| name.end)..passage.units.list.len())
                    .contains(&end(number))
                    && rest.all(|(place, &key)| passage.stem_key(place, 0) == key)
            };
            if let Some(longest) =
                candidates.flatten().copied().filter(matches).max_by_key(|&n| end(n))
            {
                let occurrence = start..end(longest);
                self.list[longest].occurrences.push(occurrence);
            }
        }
    }
}

fn keys_of(passage: &Passage, name: &Range<usize>) -> Keys {
    let skipped = |place| if place == name.start { passage.proclitics(place) } else { 0 };
    name.clone().map(|place| passage.stem_key(place, skipped(place))).collect()
}

/// Gives all mentions of one name the type that scores best over them together.
pub fn unify_types(passage: &Passage, names: &mut [Name], scores: &[Scores]) {
    let keys: Vec<Keys> = names.iter().map(|name| keys_of(passage, &name.units)).collect();
    let mut totals = HashMap::<&Keys, ([i64; 3], [bool; 3])>::with_capacity(names.len());
    for (name, keys) in names.iter().zip(&keys) {
        let (sums, is_found) = totals.entry(keys).or_default();
        is_found[name.name_type as usize] = true;
        for (sum, name_type) in sums.iter_mut().zip(NameType::ALL) {
            *sum += i64::from(Name { name_type, ..name.clone() }.score(scores));
        }
    }
    for (name, keys) in names.iter_mut().zip(&keys) {
        let (sums, is_found) = totals[keys];
        let rank = |&name_type: &NameType| (is_found[name_type as usize], sums[name_type as usize]);
        name.name_type = NameType::ALL.into_iter().max_by_key(rank).unwrap_or(name.name_type);
    }
}

/// The parts of a person's name that may stand for it.
fn short_forms(passage: &Passage, name: &Range<usize>) -> SmallVec<[Range<usize>; 2]> {
    let last = name.end - 1;
    if passage.unit(last).kind != Kind::Word {
        let dot = name.clone().rfind(|&place| !passage.unit(place).is_word());
        return dot.filter(|&dot| dot < last).map(|dot| dot + 1..name.end).into_iter().collect();
    }
    let is_telling = |&place: &usize| match passage.unit(place).case {
        Case::Capital => passage.word(place).chars().count() > 2,
        Case::Uncased => place == last && passage.facts(place).ordinary() < 2,
        _ => false,
    };
    let ends = [name.start, last].into_iter().filter(|_| name.len() > 1);
    ends.filter(is_telling).map(|place| place..place + 1).collect()
}

/// Moves the scores of each occurrence of the `names` towards those of the others.
pub fn pool(passage: &Passage, names: &[Name], scores: &mut [Scores]) {
    let mut spellings = Spellings::of(passage, names, scores);
    spellings.find_occurrences(passage, names);
    for spelling in spellings.list.iter().filter(|spelling| !spelling.occurrences.is_empty()) {
        let score_at = |units: &Range<usize>, name_type, scores: &[Scores]| {
            Name { units: units.clone(), name_type }.score(scores)
        };
        let mut pooled = NameType::ALL.map(|name_type| {
            let each = spelling.occurrences.iter().map(|units| score_at(units, name_type, scores));
            let (total, best) =
                each.fold((0, i32::MIN), |(total, best), score| (total + score, best.max(score)));
            (total / spelling.occurrences.len() as i32 + best) / 2
        });
        if let Some(full) = spelling.as_part_of_person.filter(|&full| full > 0) {
            let person = &mut pooled[NameType::Person as usize];
            *person = (*person + full.min(FULL_NAME_BONUS)).max(full.min(FULL_NAME_FLOOR));
        }
        for units in &spelling.occurrences {
            let penalty = if is_ordinary_word(passage, units) { ORDINARY_WORD_PENALTY } else { 0 };
            let gains = NameType::ALL.map(|name_type| {
                (pooled[name_type as usize] - score_at(units, name_type, scores)) * PULL / 100
            });
            for place in units.clone() {
                for (parts, gain) in scores[place].0.iter_mut().zip(gains) {
                    // Its other parts gain too, since it may as well be in a longer name.
                    let exact = parts[Part::at(place, units) as usize] + gain - penalty;
                    parts.iter_mut().for_each(|score| *score += (gain - NAT).max(0) / 2);
                    parts[Part::at(place, units) as usize] = exact;
                }
            }
        }
    }
}

/// Whether a word's capital may be that of a sentence or a headline, and the text has it without.
fn is_ordinary_word(passage: &Passage, units: &Range<usize>) -> bool {
    let before = passage.unit(units.start - 1);
    units.len() == 1
        && passage.unit(units.start).case == Case::Capital
        && before.case != Case::Lower
        && passage.has_word(&passage.word(units.start).to_lowercase())
}
