//! Greedy mapping of running text.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;

use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{LONGEST_PHRASE, Lexicon, PhraseKey, PhraseLookup, Term};
use coreflow_core::document::Lang;
use coreflow_core::shared::hash_under;
use coreflow_core::text::{WordSpan, fold_into, stem, words};

const CACHED_WORDS: usize = 1 << 16;
const BATCH: usize = 32;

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
    /// Those of the text that have been looked up but not yet mapped.
    ahead: VecDeque<(Range<usize>, CachedWord)>,
}

thread_local! {
    static CACHE: RefCell<WordCache> = RefCell::new(WordCache {
        words: vec![CachedWord::default(); CACHED_WORDS],
        folded: String::new(),
        ahead: VecDeque::new(),
    });
}

impl Lexicon {
    /// Maps `text` from left to right, always by the longest listed phrase. English words give the
    /// terms that their translations give. `emit` must not map text itself.
    pub fn map(&self, text: &str, lang: Lang, mut emit: impl FnMut(Mapped)) {
        let seed = hash_under(self.serial, lang.as_str().as_bytes());
        CACHE.with_borrow_mut(|cache| {
            let mut unread = words(text);
            loop {
                if cache.ahead.len() < LONGEST_PHRASE {
                    self.read_batch(&mut unread, lang, seed, cache);
                }
                let ahead = &mut cache.ahead;
                let Some((mut span, first)) = ahead.pop_front() else { return };
                let (mut terms, mut is_listed) = (first.terms, first.is_listed);
                if let Some((more, found)) = self.longest_phrase(text, &span, first, ahead) {
                    (span.end, terms, is_listed) = (ahead[more - 1].0.end, found.numbers(), true);
                    ahead.drain(..more);
                }
                for term in terms.into_iter().filter(|term| *term != 0) {
                    emit(Mapped { span: span.clone(), term: Term(term), is_listed });
                }
            }
        });
    }

    /// The cache is larger than the processor's, so its slots are fetched together, not one by one.
    fn read_batch<'text>(
        &self,
        unread: impl Iterator<Item = WordSpan<'text>>,
        lang: Lang,
        seed: u64,
        cache: &mut WordCache,
    ) {
        let ahead = &mut cache.ahead;
        let hashed = |word: WordSpan<'text>| (word, xxh3_64_with_seed(word.text.as_bytes(), seed));
        let batch: SmallVec<[_; BATCH]> = unread.take(BATCH).map(hashed).collect();
        let slot_of = |written: u64| written as usize % CACHED_WORDS;
        let first = ahead.len();
        ahead.extend(batch.iter().map(|(word, hash)| (word.span(), cache.words[slot_of(*hash)])));
        for ((_, found), &(word, written)) in ahead.range_mut(first..).zip(&batch) {
            if found.written != written {
                cache.folded.clear();
                fold_into(word.text, &mut cache.folded);
                *found = CachedWord { written, ..self.look_up(&stem(&cache.folded, lang), lang) };
                cache.words[slot_of(written)] = *found;
            }
        }
    }

    /// How many more words the longest listed phrase that starts with `first` has, and its translation.
    fn longest_phrase(
        &self,
        text: &str,
        span: &Range<usize>,
        first: CachedWord,
        ahead: &VecDeque<(Range<usize>, CachedWord)>,
    ) -> Option<(usize, PhraseLookup)> {
        let (mut key, mut end, mut goes_on) = (first.key, span.end, first.begins_phrase);
        let mut longest = None;
        for (more, (next_span, next)) in (1..LONGEST_PHRASE).zip(ahead) {
            // Only a space, hyphen or apostrophe may stand within a phrase.
            if !goes_on || !matches!(&text[end..next_span.start], "" | " " | "-" | "'" | "’") {
                break;
            }
            (key, end) = (key.then(next.key), next_span.end);
            let found = self.find(key);
            longest = found.terms[0].map(|_| (more, found)).or(longest);
            goes_on = found.begins_phrase;
        }
        longest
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
