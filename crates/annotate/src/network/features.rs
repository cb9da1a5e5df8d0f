//! What the network is told about a unit, whatever its neighbours. `models/tagger/units.py` does the same.

use smallvec::{SmallVec, smallvec};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::units::{Kind, Unit, Units, normalise, plain_mark};
use super::vocabulary::{Facts, SPACE, Segmentation, Vocabulary};

pub const NGRAM_ROWS: usize = 98_304;
const MOST_SUBWORDS: usize = 6;
/// The mark that stands between two words that were glued together.
const SEAM: &str = "^";

/// Where each group of flags starts. The first seven are the unit's kind.
mod flag {
    pub const AFTER_SPACE: u32 = 7;
    pub const NOT_FIRST: u32 = 8;
    pub const NOT_LAST: u32 = 9;
    pub const SHAPE: u32 = 10;
    pub const LETTERS: u32 = 14;
    pub const SUBWORDS: u32 = 19;
    pub const RARER_THAN_LOWER_CASE: u32 = 22;
    pub const FACTS: u32 = 28;
    pub const FACTS_OF_STEM: u32 = 45;
}

#[derive(Debug, Default, PartialEq)]
pub struct Features {
    /// The numbers of its first subword, of its last, and of the first of its lower-case form.
    pub ends: [u32; 3],
    pub subwords: SmallVec<[u32; MOST_SUBWORDS]>,
    pub ngrams: SmallVec<[u32; 7]>,
    pub flags: u64,
}

impl Features {
    pub fn of(unit: &Unit, units: &Units, vocabulary: &Vocabulary) -> Self {
        let text = units.text_of(unit);
        let mut features = match unit.kind {
            Kind::LineBreak | Kind::Gap => Self { subwords: smallvec![0], ..Self::default() },
            Kind::Word => Self::of_word(normalise(text), vocabulary),
            Kind::Mark | Kind::JoiningMark => {
                let mark: String = text.chars().map(plain_mark).collect();
                Self::of_subword(if mark.is_empty() { SEAM } else { &mark }, None, vocabulary)
            }
            Kind::Subword => Self::of_subword(units.subword_of(unit), None, vocabulary),
            Kind::Character => {
                Self::of_subword(units.subword_of(unit), Some(unit.index.into()), vocabulary)
            }
        };
        features.flags |= 1 << unit.kind as u8;
        features
    }

    /// Of a whole subword, or of its character at `index`.
    fn of_subword(subword: &str, index: Option<usize>, vocabulary: &Vocabulary) -> Self {
        let bare = subword.trim_start_matches(SPACE);
        let own = index.map_or(bare, |index| head(skip(bare, index), 1));
        let first = vocabulary.number(subword).or_else(|| vocabulary.number(bare)).unwrap_or(0);
        let is_first = index.is_none_or(|index| index == 0);
        let is_last = index.is_none_or(|index| index + 1 == bare.chars().count());
        Self {
            ends: [first, vocabulary.number(own).unwrap_or(first), 0],
            subwords: smallvec![first],
            ngrams: ngram_rows(&[bare, own, head(own, 1), tail(own, 1)]),
            flags: u64::from(bare != subword && is_first) << flag::AFTER_SPACE
                | u64::from(!is_first) << flag::NOT_FIRST
                | u64::from(!is_last) << flag::NOT_LAST
                | fact_flags(vocabulary.facts(bare)) << flag::FACTS,
        }
    }

    fn of_word(mut word: String, vocabulary: &Vocabulary) -> Self {
        if word.chars().all(char::is_numeric) {
            word = "0".repeat(word.chars().count().min(5));
        }
        let segment = |parts: [&str; 2]| vocabulary.segment(&["▁", parts[0], parts[1]].concat());
        let (lower, letters) = (word.to_lowercase(), word.chars().count());
        let capitals = word.matches(char::is_uppercase).count();
        let has_lower = word.contains(char::is_lowercase);
        let mut written = segment([&word, ""]);
        if capitals > 1 && !has_lower {
            let titled = segment([head(&word, 1), &skip(&word, 1).to_lowercase()]);
            written = std::cmp::min_by_key(written, titled, |way: &Segmentation| way.cost);
        }
        let numbers = || written.subwords.iter().map(|subword| subword.number);
        let (first, last) = (numbers().next().unwrap_or(0), numbers().next_back().unwrap_or(0));

        let shape = [
            word.starts_with(char::is_uppercase),
            capitals > 1,
            has_lower,
            word.contains(char::is_numeric),
        ];
        let mut flags =
            (flag::SHAPE..).zip(shape).map(|(bit, is_set)| u64::from(is_set) << bit).sum::<u64>()
                | steps(letters as i64, &[2, 3, 4, 6, 9]) << flag::LETTERS
                | steps(written.subwords.len() as i64, &[2, 3, 4]) << flag::SUBWORDS
                | fact_flags(vocabulary.facts(&lower)) << flag::FACTS
                | fact_flags(facts_of_stem(&lower, vocabulary)) << flag::FACTS_OF_STEM;
        let mut lowered = first;
        if capitals > 0 {
            let in_lower_case = segment([&lower, ""]);
            let rarer = i64::from(written.cost) - i64::from(in_lower_case.cost);
            flags |= steps(rarer, &[-1024, -384, -64, 64, 256, 768]) << flag::RARER_THAN_LOWER_CASE;
            lowered = in_lower_case.subwords[0].number;
        }
        let ([a, b, c], [x, y, z]) =
            ([2, 3, 5].map(|n| head(&lower, n)), [2, 3, 4].map(|n| tail(&lower, n)));
        Self {
            ends: [first, last, lowered],
            subwords: numbers().take(MOST_SUBWORDS).collect(),
            ngrams: ngram_rows(&[&lower, a, b, c, x, y, z]),
            flags,
        }
    }
}

/// Those of the longest listed word that is left without up to three letters: the first ones in
/// Arabic and Hebrew script, and elsewhere the last.
fn facts_of_stem(word: &str, vocabulary: &Vocabulary) -> Facts {
    let letters = word.chars().count();
    let takes_prefixes = word.starts_with(|first| ('\u{590}'..='\u{8ff}').contains(&first));
    let stem = |cut| match takes_prefixes {
        true => (letters >= cut + 3).then(|| skip(word, cut)),
        false => (letters >= cut + 4).then(|| head(word, letters - cut)),
    };
    let mut found = (1..=3).filter_map(stem).map(|stem| vocabulary.facts(stem));
    found.find(|&facts| facts != Facts::default()).unwrap_or_default()
}

fn head(text: &str, letters: usize) -> &str {
    &text[..text.len() - skip(text, letters).len()]
}

fn skip(text: &str, letters: usize) -> &str {
    text.char_indices().nth(letters).map_or("", |(offset, _)| &text[offset..])
}

fn tail(text: &str, letters: usize) -> &str {
    text.char_indices().nth_back(letters - 1).map_or(text, |(offset, _)| &text[offset..])
}

/// A bit for each bound that the value reaches.
fn steps(value: i64, bounds: &[i64]) -> u64 {
    (1 << bounds.iter().filter(|&&bound| value >= bound).count()) - 1
}

fn fact_flags(facts: Facts) -> u64 {
    let levels = (0..5).map(|field| ((1 << facts.level(field)) - 1) << (3 * field));
    levels.sum::<u64>() | u64::from(facts.0 >> 10) << 15
}

fn ngram_rows(ngrams: &[&str]) -> SmallVec<[u32; 7]> {
    let row = |(seed, ngram): (u64, &&str)| {
        1 + (xxh3_64_with_seed(ngram.as_bytes(), seed) % (NGRAM_ROWS as u64 - 1)) as u32
    };
    (0..).zip(ngrams).map(row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_features_are_those_that_training_saw() {
        let vocabulary = Vocabulary::built_in();
        for row in include_str!("../../../../models/tagger/samples.tsv").lines() {
            let (checksum, text) = row.split_once('\t').unwrap();
            let (units, mut bytes) = (Units::new(text, &vocabulary), Vec::new());
            for unit in &units.list[1..units.list.len() - 1] {
                let Features { ends, subwords, ngrams, flags } =
                    Features::of(unit, &units, &vocabulary);
                let numbers = ends.into_iter().chain(subwords).chain(ngrams).map(u64::from);
                bytes.extend(numbers.chain([flags]).flat_map(u64::to_le_bytes));
            }
            assert_eq!(xxhash_rust::xxh3::xxh3_64(&bytes).to_string(), checksum, "{text}");
        }
    }
}
