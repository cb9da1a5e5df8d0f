//! Runs of capitalised words, and what stands around each word's runs anywhere in the document.
//!
//! A word's neighbours are too narrow a view: the kind of a long name shows at its far end, and
//! "the airline Nordelka" tells what a bare "Nordelka" is three paragraphs on.

use std::ops::Range;

use hashbrown::HashMap;

use super::lexicon::Sense;
use super::reading::Reading;
use super::tokens::Shape;

/// The signs of a kind of name that a word can show, each a bit.
pub const CLUES: u8 = 6;

/// Gives each capitalised word its run and its clues.
pub fn mark(reading: &mut Reading) {
    let mut clues = HashMap::<u64, u8>::with_capacity(reading.words.len() / 8);
    let mut marked = Vec::with_capacity(reading.words.len() / 4);
    let mut start = 0;
    while start < reading.words.len() {
        let length = (start..).take_while(|&index| continues(reading, start, index)).count();
        let run = start..start + length;
        for index in run.clone() {
            let word = &mut reading.words[index];
            (word.run_before, word.run_after) =
                ((index - start) as u8, (run.end - 1 - index) as u8);
            let hash = reading.rough_hash(index);
            *clues.entry(hash).or_default() |= clues_at(reading, index, &run);
            marked.push((index, hash));
        }
        start += length.max(1);
    }
    for (index, hash) in marked {
        reading.words[index].clues = clues[&hash];
    }
}

fn continues(reading: &Reading, start: usize, index: usize) -> bool {
    const LONGEST_RUN: usize = 8;
    let is_new = || {
        let first = &reading.words[start];
        let is_opening_word =
            first.opens && first.usage.frequency >= 4 && first.listing.strength() < 2;
        let follows_acronym =
            reading.shape(index - 1) == Shape::Upper && reading.shape(index) == Shape::Title;
        is_opening_word || follows_acronym || reading.is_foreign(index) != reading.is_foreign(start)
    };
    reading.shape(index).has_capital()
        && (index == start || index < start + LONGEST_RUN && !is_new())
}

/// The token before a run, or before its opening quotation mark, and whether it has one.
pub fn lead_in(reading: &Reading, start: usize) -> (usize, bool) {
    let is_quoted = reading.letters(start - 1) == ['"'];
    (start - 1 - usize::from(is_quoted), is_quoted)
}

fn clues_at(reading: &Reading, index: usize, run: &Range<usize>) -> u8 {
    let sense = |at: usize| reading.words[at].usage.sense;
    let (lead, is_quoted) = lead_in(reading, run.start);
    let (is_first, is_last) = (index == run.start, index + 1 == run.end);
    let clues: [bool; CLUES as usize] = [
        is_first && sense(lead) == Sense::FIRM,
        is_first && is_quoted && reading.letters(run.end) == ['"'],
        is_first && !is_last && [Sense::BODY, Sense::FIRM].contains(&sense(run.end - 1)),
        is_first && is_last && [Sense::IN, Sense::PLACE].contains(&sense(lead)),
        is_last && sense(index - 1) == Sense::TITLE,
        is_last && !is_first && reading.words[index - 1].listing.given >= 2,
    ];
    clues.into_iter().fold(0, |bits, clue| bits << 1 | u8::from(clue))
}
