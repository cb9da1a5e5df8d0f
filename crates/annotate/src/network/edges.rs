//! Rules that mend the ends of names. One stray word in one mention would name its whole chain.

use std::ops::Range;

use coreflow_core::document::Lang;
use coreflow_names::vocabulary::{Part, Roles};

use super::passage::Passage;
use super::tags::{LONGEST_NAME, Name, NameType};
use super::units::{Case, Kind, normalise};
use crate::letters;

pub fn mend(passage: &Passage, found: Vec<Name>) -> Vec<Name> {
    let mut names: Vec<Name> = Vec::with_capacity(found.len());
    for Name { mut units, name_type } in found {
        while let Some(gap) =
            units.clone().skip(1).find_map(|place| separator(passage, place, name_type))
        {
            names.push(Name { units: units.start..gap.start, name_type });
            units.start = gap.end;
        }
        if name_type == NameType::Organisation {
            units.end = list_end(passage, &units).unwrap_or(units.end);
        }
        names.push(Name { units, name_type });
    }
    let mut free_from = 0;
    names.retain_mut(|name| {
        let is_kept = trim(passage, name, free_from);
        free_from = if is_kept { name.units.end } else { free_from };
        is_kept
    });
    names.dedup_by(|second, first| {
        let is_one =
            is_surname_first(passage, first, second) || is_child_of(passage, first, second);
        if is_one {
            *first =
                Name { units: first.units.start..second.units.end, name_type: NameType::Person };
        }
        is_one
    });
    names
}

/// Where an organisation's name ends if it goes on after a comma: "Ministry of Roads, Ports and Canals".
fn list_end(passage: &Passage, name: &Range<usize>) -> Option<usize> {
    let is_comma =
        |&place: &usize| place > name.start + 2 && passage.units.mark(place) == Some(',');
    let comma = [name.end.saturating_sub(2), name.end].into_iter().find(is_comma)?;
    let goes_on = passage.unit(name.start + 1).case == Case::Lower
        && [comma - 1, comma + 1].into_iter().all(|place| passage.is_capitalised_noun(place))
        && passage.is_one_of(comma + 2, &passage.rules.and);
    let topics =
        || (comma + 3..).take(2).take_while(|&place| passage.unit(place).case == Case::Capital);
    Some(goes_on.then(|| topics().last())?? + 1)
}

/// How many characters at the end of a name are a word that only follows it.
fn trailing_word(passage: &Passage, name: Range<usize>) -> usize {
    let is_at_end = |word: &&[char]| {
        let last = name.clone().rev().flat_map(|place| letters::folded(passage.word(place)));
        name.len() > word.len() + 1 && last.take(word.len()).eq(word.iter().rev().copied())
    };
    passage.rules.after_name.iter().find(is_at_end).map_or(0, <[char]>::len)
}

/// What parts two names that were taken for one, if it starts at `place`: a bar, semicolon or blank
/// line, a dash between places or people, or between people a comma, a full stop or an "and" that is
/// joined to the second.
fn separator(passage: &Passage, place: usize, name_type: NameType) -> Option<Range<usize>> {
    let unit = passage.unit(place);
    let parts = match (unit.kind, passage.units.mark(place)) {
        (_, Some('|' | ';' | '、')) => true,
        (Kind::LineBreak, _) => {
            let gap = passage.unit(place - 1).span.end..passage.unit(place + 1).span.start;
            passage.units.text[gap].matches('\n').count() > 1
        }
        (_, Some('.')) => {
            name_type == NameType::Person && passage.word(place - 1).chars().count() > 3
        }
        (_, Some(',' | '/' | ':')) => name_type == NameType::Person,
        (Kind::Mark, Some('-' | '—')) => {
            name_type == NameType::Location || passage.word(place) != "-"
        }
        _ => false,
    };
    let starts_with_and = || {
        passage.rules.conjunctions.iter().any(|and| passage.word(place).starts_with(and))
            && match passage.word(place).split_at(passage.proclitics(place)) {
                ("", _) => false,
                (_, name) => passage.vocabulary.facts(&normalise(name)).given_name() > 0,
            }
    };
    if parts {
        Some(place..place + 1)
    } else {
        (name_type == NameType::Person && starts_with_and()).then_some(place..place)
    }
}

/// Takes marks and titles off a name's ends, but for what completes a quotation or bracket in it,
/// and says whether a name is left.
fn trim(passage: &Passage, name: &mut Name, free_from: usize) -> bool {
    let mut words =
        name.units.clone().filter(|&place| place >= free_from && passage.unit(place).is_word());
    let Some(mut first) = words.next() else { return false };
    let mut end = words.rfind(|&place| !is_loose_end(passage, place)).unwrap_or(first) + 1;
    while first >= free_from + 2 && is_within_word(passage, first - 1) {
        first -= 2;
    }
    while is_within_word(passage, end) {
        end += 2;
    }
    if name.name_type == NameType::Organisation {
        end = without_portfolio(passage, first..end);
    }
    while name.name_type == NameType::Person && first < end && is_title(passage, first, end) {
        first = (first + 1..end).find(|&place| passage.unit(place).is_word()).unwrap_or(end);
    }
    if name.name_type == NameType::Person {
        end = after_particles(passage, end).unwrap_or(end);
        end += usize::from(passage.is_one_of(end, &passage.rules.name_suffixes));
        end -= trailing_word(passage, first..end);
    }
    let is_handle = matches!(passage.units.mark(first - 1), Some('@' | '#'))
        && passage.unit(first - 1).span.end == passage.unit(first).span.start;
    let is_letter = end == first + 1 && passage.word(first).chars().count() == 1;
    // Some agencies write their initials in lower case.
    let are_initials = name.name_type == NameType::Organisation
        && end == first + 1
        && passage.unit(first).case == Case::Lower
        && passage.word(first).len() <= 4;
    let has_name = are_initials || (first..end).any(|place| passage.unit(place).may_be_name());
    let is_legal_form = name.name_type == NameType::Organisation
        && end == first + 1
        && passage.is_one_of(first, &passage.rules.optional);
    // Such a word ends many names, and alone is nobody's.
    let is_suffix = name.name_type == NameType::Person
        && end == first + 1
        && Roles::of(&normalise(&passage.word(first)[passage.proclitics(first)..]), passage.lang)
            .has(Part::Suffix);
    if is_handle
        || is_letter
        || is_legal_form
        || is_suffix
        || !has_name
        || end - first > LONGEST_NAME
    {
        return false;
    }
    for pair in [['"', '"'], ['«', '»'], ['(', ')'], ['「', '」'], ['《', '》']] {
        let is_of_pair =
            |&place: &usize| passage.units.mark(place).is_some_and(|mark| pair.contains(&mark));
        if (first..end).filter(is_of_pair).count() % 2 == 0 {
            continue;
        }
        if passage.units.mark(end) == Some(pair[1]) {
            end += 1;
        } else if first > free_from && passage.units.mark(first - 1) == Some(pair[0]) {
            first -= 1;
        } else if let Some(open) = (first + 1..end).find(|&it| passage.units.mark(it) == Some('('))
            && pair[0] == '('
        {
            end = open;
        }
    }
    name.units = first..end;
    true
}

/// A portfolio is no body: "Minister of Health" names none, and "EU Health Commissioner" only the EU.
/// Gives the end of what is left.
fn without_portfolio(passage: &Passage, name: Range<usize>) -> usize {
    let is_office = |place| passage.is_one_of(place, &passage.rules.offices);
    let is_field = |place| passage.is_one_of(place, &passage.rules.fields);
    let follows_office =
        name.start > 1 && is_office(name.start - 2) && is_loose_end(passage, name.start - 1);
    if follows_office && is_field(name.start) {
        return name.start;
    }
    let last = name.end - 1;
    if !is_office(name.end)
        || !is_field(last)
        || passage.unit(last - 1).case == Case::Lower && last > name.start
    {
        return name.end;
    }
    // A portfolio may have two words, as "Homeland Security" has, but more are a body's: "White House Press".
    let is_noun = |&place: &usize| {
        passage.is_capitalised_noun(place) && passage.word(place).contains(char::is_lowercase)
    };
    let nouns = name.clone().rev().take_while(is_noun).count();
    let mut rest = name.start..name.end - if nouns == 2 { 2 } else { 1 };
    rest.rfind(|&place| passage.unit(place).is_word()).map_or(name.start, |place| place + 1)
}

/// Where a person's name ends if it stops at a particle, as "Piet van" does before "den Holm".
fn after_particles(passage: &Passage, end: usize) -> Option<usize> {
    let is_particle = |place: usize| {
        passage.unit(place).case == Case::Lower
            && Roles::of(passage.word(place), passage.lang).has(Part::Particle)
    };
    let rest = (end..passage.units.list.len()).take(3).filter(|_| is_particle(end - 1));
    let mut words = rest.filter(|&place| passage.unit(place).kind != Kind::LineBreak);
    let next = words.find(|&place| !is_particle(place))?;
    (passage.unit(next).case == Case::Capital).then_some(next + 1)
}

/// No name ends in "of" or "and".
fn is_loose_end(passage: &Passage, place: usize) -> bool {
    passage.unit(place).case == Case::Lower
        && passage.unit(place - 1).kind != Kind::JoiningMark
        && Roles::of(passage.word(place), Lang::ENGLISH).has(Part::Function)
}

/// Hebrew writes foreign sounds and acronyms with quotation marks inside the word.
fn is_within_word(passage: &Passage, mark: usize) -> bool {
    let is_uncased = |place: usize| {
        passage.unit(place).kind == Kind::Word && passage.unit(place).case == Case::Uncased
    };
    let is_inside = || match passage.units.mark(mark) {
        Some('"') => passage.word(mark + 1).chars().count() == 1,
        mark => mark == Some('\''),
    };
    passage.unit(mark).kind == Kind::JoiningMark
        && is_uncased(mark - 1)
        && is_uncased(mark + 1)
        && is_inside()
}

/// Whether a name's first word is a title, and not a name as well: "King" and "Major" are both.
fn is_title(passage: &Passage, first: usize, end: usize) -> bool {
    let listed = match (first + 1 == end, passage.unit(first).case) {
        (false, _) => passage.facts(first).given_name(),
        (true, Case::Capital) => passage.facts(first).person(),
        (true, _) => 0,
    };
    listed < 2 && passage.unit(first + 1).kind != Kind::JoiningMark && passage.is_title(first)
}

/// "Arun s/o Velu" is one person.
fn is_child_of(passage: &Passage, child: &Name, father: &Name) -> bool {
    let gap =
        || (child.units.end..father.units.start).flat_map(|it| letters::folded(passage.word(it)));
    child.name_type == NameType::Person
        && father.units.start <= child.units.end + 3
        && passage.rules.child_of.contains(&Vec::from_iter(gap()))
}

/// "Veldanov, Igor" in a list: an item starts with it, and no further name follows the comma after it.
fn is_surname_first(passage: &Passage, surname: &Name, given: &Name) -> bool {
    let (first, second) = (surname.units.start, given.units.start);
    let is_word =
        |name: &Name| name.units.len() == 1 && passage.unit(name.units.start).case == Case::Capital;
    let is_edge = |place: usize, marks: &[char]| {
        passage.unit(place).kind == Kind::LineBreak
            || passage.units.mark(place).is_some_and(|mark| marks.contains(&mark))
    };
    let is_before_number = || {
        passage.units.mark(second + 1) == Some(',')
            && passage.word(second + 2).starts_with(char::is_numeric)
    };
    is_word(surname)
        && is_word(given)
        && second == first + 2
        && passage.units.mark(first + 1) == Some(',')
        && is_edge(first - 1, &[':', ';', '-', '·', '*'])
        && (is_edge(second + 1, &[';', '(', '.', '-']) || is_before_number())
        && passage.facts(second).given_name() > passage.facts(first).given_name().max(1)
        && given.name_type != NameType::Organisation
}
