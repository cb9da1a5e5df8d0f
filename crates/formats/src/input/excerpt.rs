//! Texts that a feed has cut short. Half a name would become a person of its own.

use std::sync::LazyLock;

use coreflow_core::languages;
use coreflow_core::text::Script;

const ELLIPSES: &[&str] = &["…", "..."];
/// The most words that are given up for the name that may run into the cut.
const NAME_WORDS: usize = 8;
/// Without capitals, only punctuation shows that no name goes on.
const CLAUSE_WORDS: usize = 12;

/// Removes the end of `Ann Roe told Tomas Oko… [+2140 chars]` from `Tomas` on, and says whether
/// the text was so marked.
pub fn trim_cut_body(text: &mut String) -> bool {
    let Some(kept) = before_marker(text) else { return false };
    text.truncate(before_cut_name(before_ellipsis(kept).unwrap_or(kept)).len());
    true
}

/// In a summary, an ellipsis alone marks a cut.
pub fn trim_cut_summary(text: &mut String) {
    if !trim_cut_body(text)
        && let Some(kept) = before_ellipsis(text)
    {
        text.truncate(before_cut_name(kept).len());
    }
}

/// The markers are `[+2140 chars]`, `[2140 chars]` and `[…]`.
fn before_marker(text: &str) -> Option<&str> {
    let (kept, marker) = text.trim_end().strip_suffix(']')?.rsplit_once('[')?;
    let is_count = marker.strip_suffix(" chars").is_some_and(|count| count.parse::<u64>().is_ok());
    (is_count || ELLIPSES.contains(&marker)).then_some(kept.trim_end())
}

fn before_ellipsis(text: &str) -> Option<&str> {
    ELLIPSES.iter().find_map(|ellipsis| text.trim_end().strip_suffix(ellipsis))
}

fn before_cut_name(text: &str) -> &str {
    let (before, cut_word) = split_last_word(text.trim_end());
    if cut_word.is_empty() || ends_clause(cut_word) {
        return text.trim_end();
    }
    let is_caseless = |letter: char| !letter.is_lowercase() && !letter.is_uppercase();
    if cut_word.chars().find(|letter| letter.is_alphabetic()).is_some_and(is_caseless) {
        return before_words(before, CLAUSE_WORDS, |_| true).unwrap_or(before);
    }
    if !is_of_name(cut_word) && !particles().any(|particle| particle.starts_with(cut_word)) {
        return before;
    }
    before_words(before, NAME_WORDS, is_of_name).unwrap_or(before)
}

/// Goes back over the words of one clause that `goes_on` admits, unless there are too many.
fn before_words(mut text: &str, most: usize, goes_on: fn(&str) -> bool) -> Option<&str> {
    for _ in 0..=most {
        let (before, word) = split_last_word(text);
        if word.is_empty() || ends_clause(word) || !goes_on(word) {
            return Some(text.trim_end());
        }
        text = before;
    }
    None
}

/// The word is empty at the start of a line, and in a script that has no spaces to show a word.
fn split_last_word(text: &str) -> (&str, &str) {
    let is_unspaced = |letter| Script::of_char(letter).is_some_and(Script::is_unspaced);
    let before =
        text.trim_end_matches(|letter: char| !letter.is_whitespace() && !is_unspaced(letter));
    (before.trim_end_matches(' '), &text[before.len()..])
}

fn is_of_name(word: &str) -> bool {
    let first_part = word.split('-').next();
    word.contains(char::is_uppercase) || particles().any(|particle| Some(particle) == first_part)
}

/// Words in lower case that stand within names, as in `Ursula von der Leyen`.
fn particles() -> impl Iterator<Item = &'static str> {
    static PARTICLES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        languages::list_of_all("names", "particle").map(|(_, particle)| particle).collect()
    });
    PARTICLES.iter().copied()
}

/// The full stop of an initial or of `Mr.` ends nothing.
fn ends_clause(word: &str) -> bool {
    let is_abbreviation =
        word.ends_with('.') && word.starts_with(char::is_uppercase) && word.chars().count() <= 3;
    !is_abbreviation && word.ends_with(|mark| ".,;:!?)\"”»،؛؟।。，、！？".contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_runs_into_the_cut_goes_whole() {
        for (cut, kept) in [
            ("Ann Roe met with Tomas Oko… [+2140 chars]", "Ann Roe met with"),
            ("Ann Roe met with Tomas Oko... [2140 chars]", "Ann Roe met with"),
            ("She met Ann Roe, Tomas […]", "She met Ann Roe,"),
            ("She met Mr. Jan van d…", "She met"),
            ("She met Omar al-Ta…", "She met"),
            ("She said that Ann Roe spo…", "She said that Ann Roe"),
            ("She met Ann Roe. …", "She met Ann Roe."),
            ("She met Ann Roe\nTomas Oko…", "She met Ann Roe"),
            ("Она встретила Анну Рое…", "Она встретила"),
            ("قالت ليلى حداد، إن سالم بن را…", "قالت ليلى حداد،"),
            ("(港口) 林小雨会见了周大海并讨论… [+90 chars]", "(港口) 林小雨会见了周大海并讨论"),
            ("She met Ann Roe [sic]", "She met Ann Roe [sic]"),
        ] {
            let mut text = cut.to_owned();
            trim_cut_summary(&mut text);
            assert_eq!(text, kept);
        }
    }
}
