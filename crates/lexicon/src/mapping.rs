//! Greedy mapping of running text.
//!
//! The cache of words and the lexicon are both larger than the processor's cache. So words go in
//! batches, and each step asks for the memory of a whole batch before it reads any.

use std::cell::RefCell;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{LONGEST_PHRASE, Lexicon, PhraseKey, PhraseLookup, Term, frequency};
use coreflow_core::document::Lang;
use coreflow_core::shared::hash_under;
use coreflow_core::text::{fold_into, stem, words};

const CACHED_WORDS: usize = 1 << 16;
const BATCH: usize = 128;

#[derive(Clone, Debug)]
pub struct Mapped {
    /// The bytes of the word or phrase. A translation of two words gives two terms with one span.
    pub span: Range<usize>,
    pub term: Term,
    /// Whether a lexicon has the word. If not, the term stands for its sound.
    pub is_listed: bool,
    /// The term's [`frequency`] in ordinary text.
    pub frequency: u8,
}

/// A word as it is written, folded, stemmed and looked up.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct CachedWord {
    written: u64,
    key: PhraseKey,
    translation: Translation,
    begins_phrase: bool,
}

#[derive(Clone, Copy, Default)]
struct Translation {
    /// 0 for none.
    terms: [u32; 2],
    frequencies: [u8; 2],
    is_listed: bool,
}

type Word = (Range<usize>, CachedWord);

/// Each thread's latest words. Stemming costs ten times as much as finding a word here.
#[derive(Default)]
struct WordCache {
    words: Vec<CachedWord>,
    folded: String,
    /// Those of the text that have been looked up but not yet mapped.
    ahead: Vec<Word>,
    /// The places in `ahead` of those that the cache lacks, and of their stems in `stems`.
    missing: Vec<(usize, Range<usize>)>,
    stems: String,
}

thread_local! {
    static CACHE: RefCell<WordCache> = RefCell::new(WordCache {
        words: vec![CachedWord::default(); CACHED_WORDS],
        ..WordCache::default()
    });
}

impl Lexicon {
    /// Maps `text` from left to right, always by the longest listed phrase. English words give the
    /// terms that their translations give. `emit` must not map text itself.
    pub fn map(&self, text: &str, lang: Lang, emit: impl FnMut(Mapped)) {
        self.map_within(text, std::slice::from_ref(&(0..text.len())), lang, emit);
    }

    /// Maps some stretches of it, which are in order.
    pub fn map_within(
        &self,
        text: &str,
        stretches: &[Range<usize>],
        lang: Lang,
        mut emit: impl FnMut(Mapped),
    ) {
        let seed = hash_under(self.serial, lang.bytes());
        CACHE.with_borrow_mut(|cache| {
            // The words before this one have been looked up.
            let mut first = 0;
            for stretch in stretches {
                for word in words(&text[stretch.clone()]) {
                    let start = stretch.start + word.start;
                    let written = xxh3_64_with_seed(word.text.as_bytes(), seed);
                    let found = CachedWord { written, ..CachedWord::default() };
                    cache.ahead.push((start..start + word.text.len(), found));
                    if cache.ahead.len() == BATCH {
                        self.look_up((text, lang), first, cache);
                        self.emit(text, &mut cache.ahead, LONGEST_PHRASE, &mut emit);
                        first = cache.ahead.len();
                    }
                }
            }
            self.look_up((text, lang), first, cache);
            self.emit(text, &mut cache.ahead, 0, &mut emit);
        });
    }

    fn look_up(&self, (text, lang): (&str, Lang), first: usize, cache: &mut WordCache) {
        let WordCache { words, folded, ahead, missing, stems } = cache;
        let (ahead, slot) =
            (&mut ahead[first..], |it: &CachedWord| it.written as usize % CACHED_WORDS);
        ahead.iter().for_each(|(_, word)| _ = std::hint::black_box(words[slot(word)].written));
        stems.clear();
        for (at, (span, word)) in ahead.iter_mut().enumerate() {
            if words[slot(word)].written == word.written {
                *word = words[slot(word)];
                continue;
            }
            folded.clear();
            fold_into(&text[span.clone()], folded);
            let stem = stem(folded, lang);
            word.key = PhraseKey::of_word(&stem, lang);
            missing.push((at, stems.len()..stems.len() + stem.len()));
            stems.push_str(&stem);
        }
        missing.iter().for_each(|&(at, _)| self.fetch(ahead[at].1.key));
        for (at, stem) in missing.drain(..) {
            let word = &mut ahead[at].1;
            let found = self.find(word.key);
            let sound = found.terms[0].is_none().then(|| Term::of_sound(&stems[stem]));
            word.begins_phrase = found.begins_phrase;
            word.translation = self.translation(found, sound);
            words[slot(word)] = *word;
        }
    }

    /// Maps and removes the words, but for the last few, in which a phrase may begin.
    fn emit(&self, text: &str, ahead: &mut Vec<Word>, left: usize, emit: &mut impl FnMut(Mapped)) {
        let pairs = ahead.windows(2).filter(|pair| pair[0].1.begins_phrase);
        let keys: smallvec::SmallVec<[_; BATCH]> =
            pairs.map(|pair| pair[0].1.key.then(pair[1].1.key)).collect();
        keys.into_iter().for_each(|key| self.fetch(key));
        let mut at = 0;
        while at + left < ahead.len() {
            let (length, translation) = match self.longest_phrase(text, &ahead[at..]) {
                Some((length, found)) => (length, self.translation(found, None)),
                None => (1, ahead[at].1.translation),
            };
            let Translation { terms, frequencies, is_listed } = translation;
            let span = ahead[at].0.start..ahead[at + length - 1].0.end;
            for (term, frequency) in terms.into_iter().zip(frequencies).filter(|it| it.0 != 0) {
                emit(Mapped { span: span.clone(), term: Term(term), is_listed, frequency });
            }
            at += length;
        }
        ahead.drain(..at);
    }

    /// The length and translation of the longest listed phrase that the words start with.
    fn longest_phrase(&self, text: &str, words: &[Word]) -> Option<(usize, PhraseLookup)> {
        let (span, first) = &words[0];
        let (mut key, mut end, mut goes_on) = (first.key, span.end, first.begins_phrase);
        let mut longest = None;
        for (length, (span, next)) in (2..=LONGEST_PHRASE).zip(&words[1..]) {
            // Only a space, hyphen or apostrophe may stand within a phrase.
            if !goes_on || !matches!(&text[end..span.start], "" | " " | "-" | "'" | "’") {
                break;
            }
            (key, end) = (key.then(next.key), span.end);
            let found = self.find(key);
            longest = found.terms[0].map(|_| (length, found)).or(longest);
            goes_on = found.begins_phrase;
        }
        longest
    }

    fn translation(&self, found: PhraseLookup, sound: Option<Term>) -> Translation {
        let terms = [found.terms[0].or(sound), found.terms[0].and(found.terms[1])];
        Translation {
            terms: terms.map(|term| term.map_or(0, |term| term.0)),
            frequencies: terms.map(|it| it.map_or(0, |it| frequency(self.background.rate(it)))),
            is_listed: found.terms[0].is_some(),
        }
    }
}
