//! Rules that mend the ends of names. One stray word in one mention would name its whole chain.

use std::ops::Range;

use hashbrown::HashSet;

use super::lexicon::Sense;
use super::reading::Reading;
use super::tags::{Kind, Name, Part};
use super::tokens::{Shape, Tie};
use coreflow_core::document::Lang;

pub fn mend(reading: &Reading, found: Vec<Name>) -> Vec<Name> {
    let bodies = found.iter().filter(|name| name.kind == Kind::Organisation);
    let bodies: HashSet<u64> = bodies.map(|name| reading.rough_key(&name.tokens)).collect();
    let mut names = Vec::with_capacity(found.len());
    let mut found = found.into_iter().peekable();
    while let Some(Name { mut tokens, kind }) = found.next() {
        while let Some(dash) = dash_in(reading, &tokens).filter(|_| kind != Kind::Organisation) {
            names.push(Name { tokens: tokens.start..dash, kind });
            tokens.start = dash + 1;
        }
        match kind {
            Kind::Person => {
                while let Some(gap) = stranger_in(reading, &tokens) {
                    names.push(Name { tokens: tokens.start..gap.start, kind });
                    tokens.start = gap.end;
                }
                while tokens.len() > 1 && is_title(reading, tokens.start) {
                    tokens.start += 1;
                }
                let is_free = found.peek().is_none_or(|next| next.tokens.start > tokens.end);
                tokens.end += usize::from(is_free && lacks_syllable(reading, &tokens));
            }
            Kind::Organisation => {
                let end =
                    list_end(reading, &tokens).or_else(|| known_end(reading, &tokens, &bodies));
                tokens.end = end.unwrap_or(tokens.end);
                while let Some(within) = found.next_if(|next| next.tokens.start < tokens.end) {
                    tokens.end = tokens.end.max(within.tokens.end);
                }
            }
            Kind::Location => {}
        }
        let mut name = Name { tokens, kind };
        if !name.tokens.is_empty() {
            name.kind = agreed_kind(reading, &name);
        }
        names.push(name);
    }
    names.retain_mut(|name| trim(reading, &mut name.tokens));
    names
}

/// Corpora disagree on whether a union of states is a place, and an entity needs one type in all
/// languages. The lists decide.
pub fn agreed_kind(reading: &Reading, name: &Name) -> Kind {
    let (first, last) = (&reading.words[name.tokens.start], &reading.words[name.tokens.end - 1]);

    let is_body = match name.tokens.len() {
        1 => first.listing.body == 3 && first.listing.place == 0,
        _ => first.phrase == as_body(Part::Beginning) && last.phrase == as_body(Part::End),
    };
    if name.kind == Kind::Location && is_body { Kind::Organisation } else { name.kind }
}

/// The `phrase` of a word that is this part of a listed body's name.
fn as_body(part: Part) -> u8 {
    1 << (Kind::Organisation as u8) << 2 | part as u8
}

/// A dash between spaces parts the ends of a road, or the sides of a match.
fn dash_in(reading: &Reading, name: &Range<usize>) -> Option<usize> {
    name.clone().skip(1).find(|&index| matches!(reading.letters(index), ['-' | '–']))
}

/// Where a body's name ends if it goes on after a comma: "Ministry of Roads, Ports and Canals".
fn list_end(reading: &Reading, name: &Range<usize>) -> Option<usize> {
    let is_body = |index: usize| reading.words[index].usage.sense == Sense::BODY;
    let is_topic = |&index: &usize| reading.shape(index) == Shape::Title && !is_body(index);
    let is_and =
        |index| matches!(reading.letters(index), ['a' | 'u', 'n', 'd'] | ['s', 'i'] | ['y']);
    let comma = name.end;
    let goes_on = name.len() > 1
        && is_body(name.start)
        && reading.letters(comma) == [',']
        && is_topic(&(comma + 1))
        && reading.words[comma + 1].usage.plainness() > 0
        && is_and(comma + 2);
    let last = goes_on.then(|| (comma + 3..).take_while(is_topic).take(2).last())??;
    Some(last + 1)
}

/// What parts two people who were taken for one: an ordinary word, or the Arabic "and".
fn stranger_in(reading: &Reading, name: &Range<usize>) -> Option<Range<usize>> {
    const LONGEST_PARTICLE: usize = 3;
    (name.start + 1..name.end).find_map(|index| {
        let (word, token) = (&reading.words[index], &reading.tokens.list[index]);
        let is_ordinary = token.shape == Shape::Lower
            && token.tie == Tie::None
            && reading.letters(index).len() > LONGEST_PARTICLE;
        let follows_and = word.clitics > 0
            && reading.tokens.letters(token)[0] == 'و'
            && word.listing.strength() >= 2;
        (is_ordinary || follows_and).then(|| index..index + usize::from(is_ordinary))
    })
}

fn is_title(reading: &Reading, index: usize) -> bool {
    let word = &reading.words[index];
    word.usage.sense == Sense::TITLE
        && word.listing.given < 2
        && reading.tokens.list[index + 1].tie == Tie::None
        && reading.shape(index + 1).has_capital()
}

/// The last syllable of "Pak Min-su" is in lower case, like the end of "Veldanov-era".
fn lacks_syllable(reading: &Reading, name: &Range<usize>) -> bool {
    let is_at_most = |index: usize, letters: usize| reading.letters(index).len() <= letters;
    name.len() == 2
        && reading.tokens.list[name.end].tie == Tie::Hyphen
        && is_at_most(name.start, 4)
        && is_at_most(name.start + 1, 5)
        && is_at_most(name.end, 4)
}

/// Where a body's name ends, if it runs on into small words or a person's name, and the document
/// or the lists have it without them.
fn known_end(reading: &Reading, name: &Range<usize>, bodies: &HashSet<u64>) -> Option<usize> {
    let listed_end = as_body(Part::End);

    if reading.words[name.end - 1].phrase == listed_end || reading.lang == Lang::ENGLISH {
        return None;
    }
    (name.start + 2..name.end).rev().find(|&end| {
        let next = &reading.words[end];
        let is_listed = reading.words[end - 1].phrase == listed_end;
        let is_person = next.listing.given > 0 && next.usage.plainness() < 2 && end + 1 < name.end
            || next.usage.plainness() == 0 && next.listing.place == 0 && end + 2 == name.end;
        let is_repeated = bodies.contains(&reading.rough_key(&(name.start..end)));
        let is_lower = reading.shape(end) == Shape::Lower;
        (is_person && (is_listed || is_repeated) || is_lower && is_repeated)
            && reading.tokens.list[end].tie == Tie::None
    })
}

/// Takes punctuation off a name's ends, but for what completes a quotation or bracket in it, and says
/// whether a name is left.
fn trim(reading: &Reading, name: &mut Range<usize>) -> bool {
    let mut words = name.clone().filter(|&index| reading.shape(index).is_word());
    let Some(first) = words.next() else { return false };
    *name = first..words.next_back().unwrap_or(first) + 1;
    for marks in [&['"', '"'], &['(', ')']] {
        let is_mark =
            |index: &usize| matches!(reading.letters(*index), [mark] if marks.contains(mark));
        if name.clone().filter(is_mark).count() % 2 == 0 {
            continue;
        }
        if reading.letters(name.end) == [marks[1]] {
            name.end += 1;
        } else if reading.letters(name.start - 1) == [marks[0]] {
            name.start -= 1;
        }
    }
    name.len() > 1 || reading.letters(first).len() > 1
}
