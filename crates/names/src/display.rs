//! How a spelling reads as a name to show.

use std::borrow::Cow;
use std::sync::LazyLock;

use coreflow_core::document::{EntityType, Lang};
use coreflow_core::languages;

use crate::country::Country;
use crate::inflection::{baseness, is_acronym};
use crate::key::is_plain_letter;
use crate::tokens::lower_case;
use crate::vocabulary::{FILE, Part, Roles};

/// How well a spelling serves as an entity's display name. Eight more are worth twice the uses.
pub fn display_quality(text: &str, entity_type: &EntityType, lang: Lang) -> u8 {
    let is_person = *entity_type == EntityType::Person;
    // A longer name of a body may be a unit's or a slip, so it has to be nearly as usual as the acronym.
    let fullness = match name_words(text, lang) {
        _ if !is_person => 8 * u8::from(!is_acronym(text)) + 16 * u8::from(says_whose(text, lang)),
        0 | 1 => 0,
        _ => 64,
    };
    let starts_well = words(text).next().is_some_and(|word| is_name_word(word, lang));
    let is_bare = !is_person || starts_well && !is_acronym(text);
    let is_clean = printable(text) == text && !text.ends_with("'s") && !text.ends_with("’s");
    // Many a brand only looks inflected.
    let base_form = match is_person {
        true => 6 * baseness(words(text), true, lang),
        false if is_acronym(text) => 16,
        false => 2 * baseness(words(text), false, lang),
    };
    fullness + base_form + 16 * (u8::from(is_bare) + u8::from(is_clean))
}

/// Whether an English name is that of a senate, party or the like with its country, as "US Senate" is.
fn says_whose(text: &str, lang: Lang) -> bool {
    static BODIES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let keys = ["national-body", "national-word"].into_iter();
        keys.flat_map(|key| languages::list(Lang::ENGLISH, FILE, key)).collect()
    });
    let cuts = text.match_indices(' ').map(|(cut, _)| text.split_at(cut));
    lang == Lang::ENGLISH
        && cuts.take(2).any(|(country, body)| {
            Country::named(&country.replace('.', "")).is_some()
                && words(body).any(|word| BODIES.contains(&&*word.to_lowercase()))
        })
}

/// A name on one line, without invisible characters, without a quotation mark or bracket that lacks its
/// partner, and without marks at its ends that belong to the sentence.
pub fn printable(text: &str) -> Cow<'_, str> {
    const PAIRED: [&[char]; 6] = [
        &['"', '“', '”', '„'],
        &['«', '»'],
        &['(', ')', '（', '）'],
        &['[', ']'],
        &['《', '》'],
        &['「', '」'],
    ];
    if text.split(' ').all(|word| !word.is_empty() && word.chars().all(is_plain_letter)) {
        return text.into();
    }
    let is_stray = |letter: char| {
        let lacks_partner =
            |marks: &&[char]| marks.contains(&letter) && text.matches(*marks).count() % 2 == 1;
        matches!(
            letter,
            '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{feff}'
        ) || PAIRED.iter().any(lacks_partner)
    };
    let visible = text.replace(is_stray, "");
    let line = visible.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.trim_matches([' ', ',', ';', ':', '-', '–', '—', '/', '|', '،']) {
        "" => text.into(),
        clean => clean.to_owned().into(),
    }
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|letter: char| letter.is_whitespace() || matches!(letter, '·' | '・'));
    parts
        .map(|word| {
            word.trim_matches(|letter: char| !is_plain_letter(letter) && !letter.is_alphanumeric())
        })
        .filter(|word| !word.is_empty())
}

pub(crate) fn name_words(text: &str, lang: Lang) -> usize {
    words(text).filter(|word| is_name_word(word, lang)).count()
}

/// Neither a title, an initial nor a word in lower case.
fn is_name_word(word: &str, lang: Lang) -> bool {
    let is_title = |roles: Roles| {
        (roles.has(Part::Title) || roles.has(Part::Office)) && !roles.has(Part::GivenName)
    };
    word.chars().nth(1).is_some()
        && !word.starts_with(char::is_lowercase)
        && !is_title(Roles::of(&lower_case(word).0, lang))
}
