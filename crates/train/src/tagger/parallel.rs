//! Sentences with their English translations, and which words translate which.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::corpus::{Translation, Tuple};
use coreflow_annotate::crf::arabic::{self, is_arabic};
use coreflow_annotate::crf::lexicon::rough_hash;
use coreflow_annotate::letters;
use coreflow_annotate::tokens::{Shape, Token, Tokens};
use coreflow_core::document::Lang;

/// A text and its English original.
pub struct Bitext {
    pub lang: Lang,
    pub text: String,
    pub tokens: Tokens,
    pub english: Tokens,
    /// Ranges of tokens that translate each other, the English second.
    pub pairs: Vec<[std::ops::Range<usize>; 2]>,
}

/// Lines are taken this many at a time, so that a bitext is about as long as an article.
const LINES_A_BITEXT: usize = 20;

/// Pairs each text with the English one, if their lines agree in number.
pub fn bitexts(tuples: &[Tuple]) -> Vec<Bitext> {
    let mut bitexts = Vec::new();
    for tuple in tuples {
        let Some(english) = tuple.texts.get("en") else { continue };
        let english: Vec<&str> = english.split('\n').collect();
        for (code, text) in &tuple.texts {
            let lines: Vec<&str> = text.split('\n').collect();
            let Some(lang) = Lang::from_code(code).filter(|&lang| lang != Lang::ENGLISH) else {
                continue;
            };
            if lines.len() == english.len() && (is_arabic(lang) || is_cased(text)) {
                let chunks = lines.chunks(LINES_A_BITEXT).zip(english.chunks(LINES_A_BITEXT));
                bitexts.extend(chunks.map(|(lines, english)| Bitext::new(lang, lines, english)));
            }
        }
    }
    bitexts
}

/// Whether most of a text's letters have a case.
pub fn is_cased(text: &str) -> bool {
    let count =
        |class| text.chars().filter(|&letter| letters::classify(letter).class == class).count();
    count(letters::Class::Lower) + count(letters::Class::Upper) > count(letters::Class::Uncased)
}

impl Bitext {
    fn new(lang: Lang, lines: &[&str], english_lines: &[&str]) -> Self {
        let (tokens, sentences) = sentences_by_line(lines);
        let (english, english_sentences) = sentences_by_line(english_lines);
        let mut pairs = Vec::new();
        for (own, english) in sentences.into_iter().zip(english_sentences) {
            if own.len() == english.len() {
                pairs.extend(own.into_iter().zip(english).map(<[_; 2]>::from));
            } else if let (Some(own), Some(english)) = (whole(&own), whole(&english)) {
                pairs.push([own, english]);
            }
        }
        Self { lang, text: lines.join("\n"), tokens, english, pairs }
    }
}

type Sentences = Vec<std::ops::Range<usize>>;

fn whole(sentences: &Sentences) -> Option<std::ops::Range<usize>> {
    Some(sentences.first()?.start..sentences.last()?.end)
}

fn sentences_by_line(lines: &[&str]) -> (Tokens, Vec<Sentences>) {
    let tokens = Tokens::new(&lines.join("\n"));
    let mut by_line = vec![Sentences::new(); lines.len()];
    let (mut line, mut line_start, mut start) = (0, 0, 1);
    for sentence in tokens.list[1..].split(|token| token.shape == Shape::Break) {
        let Some(first) = sentence.first() else { break };
        while first.span.start > line_start + lines[line].len() {
            line_start += lines[line].len() + 1;
            line += 1;
        }
        by_line[line].push(start..start + sentence.len());
        start += sentence.len() + 1;
    }
    (tokens, by_line)
}

/// A hash that a word shares with most of its other forms.
pub fn word_key(letters: &[char], lang: Lang) -> u64 {
    if is_arabic(lang) {
        let core = arabic::core(letters);
        letters::hash(core.strip_suffix(&['ة']).unwrap_or(core))
    } else {
        rough_hash(letters)
    }
}

/// Which words of a language translate which English ones.
#[derive(Default)]
pub struct Glossary {
    /// Pairs of `word_key`s, the English second.
    pub pairs: HashSet<(u64, u64)>,
    /// For a `word_key`, the English word that the parallel text most often has with it.
    pub induced: HashMap<u64, String>,
}

pub fn glossaries(bitexts: &[Bitext], rows: &[&Translation]) -> BTreeMap<Lang, Glossary> {
    let mut glossaries = BTreeMap::<Lang, Glossary>::new();
    for bitext in bitexts {
        glossaries.entry(bitext.lang).or_insert_with(|| Glossary::induce(bitexts, bitext.lang));
    }
    for row in rows {
        let Some(glossary) = glossaries.get_mut(&row.lang) else { continue };
        if !row.source.contains(' ') && !row.english.contains(' ') {
            let key = |word: &str, lang| word_key(&letters::folded(word).collect::<Vec<_>>(), lang);
            glossary.pairs.insert((key(&row.source, row.lang), key(&row.english, Lang::ENGLISH)));
        }
    }
    glossaries
}

impl Glossary {
    /// Pairs the words that mostly stand in the same sentences, by Dice's coefficient.
    fn induce(bitexts: &[Bitext], lang: Lang) -> Self {
        const LONGEST_SENTENCE: usize = 60;
        const FEWEST_MEETINGS: u32 = 3;
        const LEAST_PERCENT: u32 = 30;
        let (mut own_counts, mut english_counts) =
            (HashMap::<u64, u32>::new(), HashMap::<u64, u32>::new());
        let mut together = HashMap::<(u64, u64), u32>::new();
        let mut spellings = HashMap::<u64, &[char]>::new();
        for Bitext { tokens, english, pairs, .. } in
            bitexts.iter().filter(|bitext| bitext.lang == lang)
        {
            for [own, original] in pairs.iter().filter(|[own, _]| own.len() <= LONGEST_SENTENCE) {
                let own = distinct(&tokens.list[own.clone()], |word| {
                    word_key(tokens.letters(word), lang)
                });
                let original = distinct(&english.list[original.clone()], |word| {
                    spellings.insert(word.hash, english.letters(word));
                    word.hash
                });
                original.iter().for_each(|&word| *english_counts.entry(word).or_default() += 1);
                for word in own {
                    *own_counts.entry(word).or_default() += 1;
                    original
                        .iter()
                        .for_each(|&gloss| *together.entry((word, gloss)).or_default() += 1);
                }
            }
        }
        let mut best = HashMap::<u64, (u32, u64)>::new();
        for ((word, gloss), count) in
            together.into_iter().filter(|(_, count)| *count >= FEWEST_MEETINGS)
        {
            let percent = 200 * count / (own_counts[&word] + english_counts[&gloss]);
            if percent >= LEAST_PERCENT {
                let leader = best.entry(word).or_default();
                *leader = (percent, gloss).max(*leader);
            }
        }
        let glosses = || best.iter().map(|(&word, (_, gloss))| (word, spellings[gloss]));
        Self {
            pairs: glosses().map(|(word, gloss)| (word, word_key(gloss, Lang::ENGLISH))).collect(),
            induced: glosses().map(|(word, gloss)| (word, gloss.iter().collect())).collect(),
        }
    }
}

fn distinct(tokens: &[Token], key: impl FnMut(&Token) -> u64) -> Vec<u64> {
    let mut keys: Vec<u64> = tokens.iter().filter(|token| token.shape.is_word()).map(key).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}
