//! Greedy mapping of running text.

use std::cell::RefCell;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{LONGEST_PHRASE, Lexicon, PhraseKey, PhraseLookup, Term};
use coreflow_core::document::Lang;
use coreflow_core::shared::hash_under;
use coreflow_core::text::{WordSpan, fold_into, stem, words};

const CACHED_WORDS: usize = 1 << 16;

#[derive(Clone, Debug)]
pub struct Mapped {
    /// The bytes of the word or phrase. A translation of two words gives two terms with one span.
    pub span: Range<usize>,
    pub term: Term,
    /// Whether a lexicon has the word. If not, the term stands for its sound.
    pub is_listed: bool,
}

/// A word as it is written, folded, stemmed and looked up.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct CachedWord {
    written: u64,
    key: PhraseKey,
    /// 0 for none.
    terms: [u32; 2],
    is_listed: bool,
    begins_phrase: bool,
}

/// Each thread's latest words. Stemming costs ten times as much as finding a word here.
struct WordCache {
    words: Vec<CachedWord>,
    folded: String,
}

thread_local! {
    static CACHE: RefCell<WordCache> =
        RefCell::new(WordCache { words: vec![CachedWord::default(); CACHED_WORDS], folded: String::new() });
}

impl Lexicon {
    /// Maps `text` from left to right, always by the longest listed phrase. English words give the
    /// terms that their translations give. `emit` must not map text itself.
    pub fn map(&self, text: &str, lang: Lang, mut emit: impl FnMut(Mapped)) {
        let seed = hash_under(self.serial, lang.as_str().as_bytes());
        CACHE.with_borrow_mut(|cache| {
            let mut analyse = |word: &WordSpan| self.analyse(word.text, lang, seed, cache);
            let mut rest = words(text);
            while let Some(word) = rest.next() {
                let first = analyse(&word);
                let (mut span, mut terms, mut is_listed) =
                    (word.span(), first.terms, first.is_listed);
                if first.begins_phrase {
                    let (mut ahead, mut key, mut end) = (rest.clone(), first.key, span.end);
                    for _ in 1..LONGEST_PHRASE {
                        // Only a space, hyphen or apostrophe may stand within a phrase.
                        let joins = |next: &WordSpan| {
                            matches!(&text[end..next.start], "" | " " | "-" | "'" | "’")
                        };
                        let Some(next) = ahead.next().filter(joins) else { break };
                        (key, end) = (key.then(analyse(&next).key), next.span().end);
                        let found = self.find(key);
                        if found.terms[0].is_some() {
                            (span.end, terms, is_listed) = (end, found.numbers(), true);
                            rest = ahead.clone();
                        }
                        if !found.begins_phrase {
                            break;
                        }
                    }
                }
                for term in terms.into_iter().filter(|term| *term != 0) {
                    emit(Mapped { span: span.clone(), term: Term(term), is_listed });
                }
            }
        });
    }

    #[inline]
    fn analyse(&self, word: &str, lang: Lang, seed: u64, cache: &mut WordCache) -> CachedWord {
        let written = xxh3_64_with_seed(word.as_bytes(), seed);
        let slot = &mut cache.words[written as usize % CACHED_WORDS];
        if slot.written != written {
            cache.folded.clear();
            fold_into(word, &mut cache.folded);
            *slot = CachedWord { written, ..self.look_up(&stem(&cache.folded, lang), lang) };
        }
        *slot
    }

    fn look_up(&self, stem: &str, lang: Lang) -> CachedWord {
        let key = PhraseKey::of_word(stem, lang);
        let found = self.find(key);
        let is_listed = found.terms[0].is_some();
        let terms = if is_listed { found.numbers() } else { [Term::of_sound(stem).0, 0] };
        CachedWord { written: 0, key, terms, is_listed, begins_phrase: found.begins_phrase }
    }
}

impl PhraseLookup {
    fn numbers(self) -> [u32; 2] {
        self.terms.map(|term| term.map_or(0, |term| term.0))
    }
}
