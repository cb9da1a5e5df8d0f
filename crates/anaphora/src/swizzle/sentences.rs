//! Aligning sentences by their lengths and the words that they share, after Gale and Church (1993).

use std::ops::Range;

use crate::language::WordHash;
use crate::phrases::Discourse;
use crate::syntax::Pos;

/// Sentences of the two sides that translate each other.
pub type Bead = [Range<usize>; 2];

/// How many sentences a bead takes from each side, and the cost of that shape.
const SHAPES: [([usize; 2], f32); 7] = [
    ([1, 1], 0.0),
    ([1, 2], 2.5),
    ([2, 1], 2.5),
    ([1, 3], 5.0),
    ([3, 1], 5.0),
    ([1, 0], 6.0),
    ([0, 1], 6.0),
];

/// How far the alignment may stray from the diagonal, in sentences. It keeps the time linear.
const BAND: usize = 24;

struct SentenceProfile {
    length: usize,
    /// Names and numbers, which often survive translation.
    anchors: Vec<WordHash>,
}

fn sentences(discourse: &Discourse) -> Vec<SentenceProfile> {
    let sentence = |words: &Range<usize>| {
        let anchors = discourse.text.words[words.clone()]
            .iter()
            .filter(|word| matches!(word.tag.pos, Pos::Proper | Pos::Numeral));
        SentenceProfile {
            length: discourse.text.span(words).len(),
            anchors: anchors.map(|word| word.hash).take(12).collect(),
        }
    };
    discourse.text.sentences.iter().map(sentence).collect()
}

/// Only beads with sentences on both sides. There are none if one text is far longer than the other.
pub fn align(discourses: [&Discourse; 2]) -> Vec<Bead> {
    let [rows, columns] = discourses.map(sentences);
    if rows.is_empty() || columns.is_empty() {
        return Vec::new();
    }
    let ratio = length(&columns) / length(&rows);
    let first_column = |row: usize| (row * columns.len() / rows.len()).saturating_sub(BAND);
    let mut table = vec![[(f32::INFINITY, [0, 0]); 2 * BAND + 1]; rows.len() + 1];
    let cell = |table: &[[(f32, [usize; 2]); 2 * BAND + 1]], row: usize, column: usize| {
        table[row]
            .get(column.checked_sub(first_column(row))?)
            .copied()
            .filter(|(cost, _)| cost.is_finite())
    };
    table[0][0].0 = 0.0;
    for row in 0..=rows.len() {
        for column in (first_column(row)..=columns.len()).take(2 * BAND + 1) {
            let steps = SHAPES.into_iter().filter_map(|(shape, penalty)| {
                let (top, left) = (row.checked_sub(shape[0])?, column.checked_sub(shape[1])?);
                let (so_far, _) = cell(&table, top, left)?;
                Some((
                    so_far + penalty + cost(&rows[top..row], &columns[left..column], ratio),
                    shape,
                ))
            });
            if let Some(best) = steps.min_by(|one, other| one.0.total_cmp(&other.0)) {
                table[row][column - first_column(row)] = best;
            }
        }
    }
    let (mut beads, mut row, mut column) = (Vec::new(), rows.len(), columns.len());
    while let Some((_, [down, across])) = cell(&table, row, column).filter(|_| row + column > 0) {
        beads.push([row - down..row, column - across..column]);
        (row, column) = (row - down, column - across);
    }
    beads.retain(|bead| bead.iter().all(|side| !side.is_empty()));
    beads.reverse();
    beads
}

fn length(sentences: &[SentenceProfile]) -> f32 {
    sentences.iter().map(|sentence| sentence.length).sum::<usize>() as f32
}

fn cost(one: &[SentenceProfile], other: &[SentenceProfile], ratio: f32) -> f32 {
    if one.is_empty() || other.is_empty() {
        return 0.0;
    }
    let (expected, found) = (length(one) * ratio, length(other));
    let anchors = one.iter().flat_map(|sentence| &sentence.anchors);
    let shared = anchors
        .filter(|anchor| other.iter().any(|sentence| sentence.anchors.contains(anchor)))
        .count();
    (expected - found).powi(2) / (7.0 * (expected + found)) - shared.min(4) as f32
}
