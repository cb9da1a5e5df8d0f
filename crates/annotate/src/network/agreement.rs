//! A second look at a passage, in which all occurrences of a name are judged together.
//!
//! "Veldanov" alone could be a town or a firm, but not in an article about "Igor Veldanov".

use std::ops::Range;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::passage::Passage;
use super::tags::{LONGEST_NAME, NAT, Name, NameType, Part, Scores};
use super::units::{Case, Kind};

/// A word is compared with at most this many names that start with it.
const MOST_CANDIDATES: usize = 32;
/// The most that a full name adds to the score of its short form.
const FULL_NAME_BONUS: i32 = 5 * NAT;
const ORDINARY_WORD_PENALTY: i32 = 3 * NAT;
/// How far an occurrence's score moves towards the pooled one, in percent.
const PULL: i32 = 75;

pub type Keys = SmallVec<[u64; 4]>;

/// A name in all its inflections.
struct Spelling {
    keys: Keys,
    /// For each type, the best score of a longer name that it may stand for, or 0.
    as_short_form: [i32; 3],
    /// Where it stands, other than within a longer name.
    occurrences: Vec<Range<usize>>,
}

#[derive(Default)]
struct Spellings {
    list: Vec<Spelling>,
    by_first_key: HashMap<u64, SmallVec<[usize; 2]>>,
}

impl Spellings {
    fn add(&mut self, keys: &[u64], as_short_form: [i32; 3]) {
        let alike = self.by_first_key.entry(keys[0]).or_default();
        if let Some(&known) = alike.iter().find(|&&known| *self.list[known].keys == *keys) {
            let best = &mut self.list[known].as_short_form;
            *best = std::array::from_fn(|kind| best[kind].max(as_short_form[kind]));
        } else if alike.len() < MOST_CANDIDATES {
            alike.push(self.list.len());
            self.list.push(Spelling { keys: keys.into(), as_short_form, occurrences: Vec::new() });
        }
    }

    fn of(passage: &Passage, names: &[Name], scores: &[Scores]) -> Self {
        let mut spellings = Self::default();
        for name in names.iter().filter(|name| name.units.len() <= LONGEST_NAME) {
            let keys = keys_of(passage, &name.units);
            spellings.add(&keys, [0; 3]);
            for part in short_forms(passage, name) {
                let mut as_short_form = [0; 3];
                as_short_form[name.name_type as usize] = name.score(scores);
                spellings.add(
                    &keys[part.start - name.units.start..part.end - name.units.start],
                    as_short_form,
                );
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

pub fn keys_of(passage: &Passage, name: &Range<usize>) -> Keys {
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

/// The parts of a name that may stand for it: a surname, a given name, or a firm's own first word.
fn short_forms(
    passage: &Passage,
    Name { units: name, name_type }: &Name,
) -> SmallVec<[Range<usize>; 2]> {
    if *name_type != NameType::Person {
        let is_coined = *name_type == NameType::Organisation
            && name.len() > 1
            && passage.unit(name.start).case == Case::Capital
            && passage.facts(name.start).is_coined();
        return is_coined.then_some(name.start..name.start + 1).into_iter().collect();
    }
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
        // A firm may be named after a person, so the person comes first.
        if let Some(kind) = spelling.as_short_form.iter().position(|&full| full > 0) {
            pooled[kind] = pooled[kind].max(0) + spelling.as_short_form[kind].min(FULL_NAME_BONUS);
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
