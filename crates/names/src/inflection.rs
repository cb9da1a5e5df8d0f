//! What the inflections of a name have in common, and which of them is the base form.

use std::sync::LazyLock;

use coreflow_core::document::Lang;
use coreflow_core::languages::{self, PerLanguage};
use coreflow_core::memo::Memo;
use coreflow_core::shared::hash_under;
use coreflow_core::text::{Affixes, fold, fold_into};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::sounds::sounds_of;
use crate::vocabulary::{FILE, Grammar, Part, Roles};

/// The folded endings of other names and of people's, in a language that declines them.
static ENDINGS: PerLanguage<[Affixes; 2]> = PerLanguage::new(|lang| {
    let declines = languages::list(lang, FILE, "habits").any(|habit| habit == "declension");
    let list = |key| languages::list(lang, "endings", key).filter(move |_| declines).map(fold);
    [Affixes::suffixes(list("name").chain(list("other"))), Affixes::suffixes(list("name"))]
});

/// Hashes a tidy text's words without their case, accents and endings. An acronym is not the word
/// that it spells.
pub fn hash_stems(tidy_text: &str, is_person: bool, lang: Lang, seed: u64) -> u64 {
    let endings = &ENDINGS.get(lang)[usize::from(is_person)];
    let mut stems = String::with_capacity(tidy_text.len() + 1);
    for word in tidy_text.split([' ', '-', ',']).filter(|word| !word.is_empty()) {
        let start = stems.len();
        fold_into(word, &mut stems);
        if word.len() <= 10 && is_acronym(word) {
            stems.push('.');
        } else if !endings.is_empty() {
            // Twice, because a base form may itself end as if it were inflected: Газпром, Газпрома.
            let stem = endings.strip(&stems[start..], 3).unwrap_or(&stems[start..]);
            let length = endings.strip(stem, 4).unwrap_or(stem).len();
            stems.truncate(start + length);
        } else if is_person && word.len() <= 6 && Roles::of(&stems[start..], lang).has(Part::Prefix)
        {
            continue;
        }
        stems.push(' ');
    }
    xxh3_64_with_seed(stems.as_bytes(), seed)
}

pub fn is_acronym(text: &str) -> bool {
    text.len() <= 12 && !text.contains(char::is_lowercase) && text.contains(char::is_uppercase)
}

/// The mean over the words of: 8 without a case ending, 4 with one that may be the nominative, else 0.
/// The words after the first of an organisation's name often keep one case, and have no say.
pub fn baseness<'a>(words: impl Iterator<Item = &'a str>, is_person: bool, lang: Lang) -> u8 {
    static JUDGED: LazyLock<Memo> = LazyLock::new(Memo::default);
    let seed = hash_under(is_person.into(), lang.bytes());
    let judge = |word: &str| {
        JUDGED.get_or(xxh3_64_with_seed(word.as_bytes(), seed), || {
            let (lower, grammar) = (word.to_lowercase(), Grammar::of(lang));
            match grammar.endings(&sounds_of(&lower), is_person) {
                0 => 2,
                _ => grammar.nominative.strip(&lower, 1).is_some().into(),
            }
        }) as u8
    };
    let judged = words.take(if is_person { 3 } else { 1 }).map(judge);
    let (count, sum) = judged.fold((0, 0), |(count, sum), mark| (count + 1, sum + mark));
    (4 * sum).checked_div(count).unwrap_or(0)
}
