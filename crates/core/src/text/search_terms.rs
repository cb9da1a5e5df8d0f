//! The terms by which a text is indexed and sought. Each is a hash of a stem and its language, so an
//! index holds no word of a deleted article. State folders store them: a change needs a migration.

use std::cell::RefCell;

use hashbrown::HashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Script, fold, stem, words};
use crate::document::{Document, Lang};

/// Five bits each. One term in 200,000 then shares its hash with another of five million.
const TERM_LETTERS: usize = 8;
const LETTERS: &[u8; 32] = b"0123456789abcdefghijklmnopqrstuv";
/// How many words' stems a thread remembers.
const MOST_REMEMBERED: usize = 1 << 16;

/// Those of its title and text, each once, with a space after each.
pub fn index_terms(document: &Document) -> String {
    let (lang, mut terms) = (document.lang.unwrap_or(Lang::UNKNOWN), Vec::new());
    for text in document.title.iter().chain([&document.text]) {
        find_terms(text, lang, &mut terms);
    }
    spelt(terms)
}

/// Those that a document in that language must have to hold all these words.
pub fn query_terms(query: &str, lang: Lang) -> String {
    let mut terms = Vec::new();
    find_terms(query, lang, &mut terms);
    spelt(terms)
}

/// Where spaces do not set words off, the terms are the letters and the pairs of letters.
fn find_terms(text: &str, lang: Lang, terms: &mut Vec<u64>) {
    thread_local!(static STEMS: RefCell<HashMap<u64, u64>> = RefCell::default());
    let seed = xxh3_64(lang.bytes());
    let hash = |text: &str| xxh3_64_with_seed(text.as_bytes(), seed);
    // Korean has spaces, but joins its particles to the word.
    let runs_on = |script: Script| script.is_unspaced() || script == Script::Hangul;
    STEMS.with_borrow_mut(|stems| {
        let mut last = 0..0;
        for word in words(text) {
            let first = word.text.chars().next().filter(|letter| *letter >= '\u{e00}');
            if !first.and_then(Script::of_char).is_some_and(runs_on) {
                let stemmed = || hash(&stem(&fold(word.text), lang));
                terms.push(*stems.entry(hash(word.text)).or_insert_with(stemmed));
                continue;
            }
            for (at, letter) in word.text.char_indices() {
                let own = word.start + at..word.start + at + letter.len_utf8();
                terms.push(hash(&text[own.clone()]));
                terms.extend((last.end == own.start).then(|| hash(&text[last.start..own.end])));
                last = own;
            }
        }
        if stems.len() > MOST_REMEMBERED {
            stems.clear();
        }
    });
}

fn spelt(mut terms: Vec<u64>) -> String {
    terms.sort_unstable();
    terms.dedup();
    let mut text = String::with_capacity(terms.len() * (TERM_LETTERS + 1));
    for term in terms {
        let letter =
            |place: usize| char::from(LETTERS[(term >> (5 * place)) as usize % LETTERS.len()]);
        text.extend((0..TERM_LETTERS).map(letter).chain([' ']));
    }
    text
}
