//! Bylines, credits and notices, which surround an article and say nothing about it.

use std::ops::Range;

use aho_corasick::{AhoCorasick, Input, MatchKind};

use super::sentences::sentences;
use crate::document::Lang;
use crate::languages::{self, PerLanguage};

/// In characters. A longer line is running text, whatever it holds.
const LONGEST_CREDIT: usize = 110;
const LONGEST_NOTICE: usize = 400;
const MOST_DATELINE_WORDS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Boilerplate {
    /// Bytes of the text.
    pub span: Range<usize>,
    /// Whether it names those who made the article. Otherwise it is a footer or a notice.
    pub is_credit: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Cue {
    /// Starts a short line: "By".
    Byline,
    /// Starts the rest of a line or a bracket: "Photo:".
    Credit,
    /// Stands anywhere in a notice: "all rights reserved".
    Notice,
}

struct Cues {
    phrases: AhoCorasick,
    kinds: Vec<Cue>,
}

/// Sites in every language have English notices.
static CUES: PerLanguage<Cues> = PerLanguage::new(|lang| {
    let (mut phrases, mut kinds) = (Vec::new(), Vec::new());
    for (key, kind) in [("byline", Cue::Byline), ("credit", Cue::Credit), ("notice", Cue::Notice)] {
        let lists = [lang, languages::SHARED].map(|lang| languages::list(lang, "boilerplate", key));
        for phrase in lists.into_iter().flatten().map(|item| item.replace('_', " ")) {
            let (first, rest) = phrase.split_at(phrase.ceil_char_boundary(1));
            if !phrase.is_ascii() {
                phrases.extend([first.to_uppercase() + rest, phrase.to_uppercase()]);
            }
            phrases.push(phrase);
            kinds.resize(phrases.len(), kind);
        }
    }
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).match_kind(MatchKind::LeftmostLongest);
    builder.kind(Some(aho_corasick::AhoCorasickKind::DFA));
    Cues { phrases: builder.build(phrases).expect("the cues are few and short"), kinds }
});

/// The boilerplate of a text, in order and without overlaps.
pub fn boilerplate(text: &str, lang: Lang) -> Vec<Boilerplate> {
    boilerplate_near(text, std::slice::from_ref(&(0..text.len())), lang)
}

/// That whose cue lies in one of the stretches, which are in order.
pub fn boilerplate_near(text: &str, stretches: &[Range<usize>], lang: Lang) -> Vec<Boilerplate> {
    let cues = CUES.get(lang);
    let mut found: Vec<Boilerplate> = dateline(text).into_iter().collect();
    let within = |stretch: &Range<usize>| Input::new(text).range(stretch.clone());
    for cue in stretches.iter().flat_map(|stretch| cues.phrases.find_iter(within(stretch))) {
        let done = found.last().map_or(0, |last| last.span.end);
        let is_in_word =
            text[..cue.start()].ends_with(|last: char| last.is_alphabetic() && last < '\u{e00}');
        if cue.start() < done || is_in_word {
            continue;
        }
        let kind = cues.kinds[cue.pattern()];
        let line = line_around(text, cue.range());
        let (before, rest) = (text[line.start..cue.start()].trim(), &text[cue.start()..line.end]);
        let is_short = |part: &str, limit| part.chars().nth(limit).is_none();
        let span = match kind {
            Cue::Byline => {
                let is_sentence = rest.trim_end().ends_with(['.', '!', '?', ',']);
                let names_someone = !text[cue.end()..].starts_with(char::is_lowercase);
                (before.is_empty()
                    && names_someone
                    && !is_sentence
                    && is_short(rest, LONGEST_CREDIT))
                .then_some(line)
            }
            Cue::Credit => {
                let credit = rest.split([')', ']', '）']).next().unwrap_or(rest);
                let starts_clause = !before.ends_with(char::is_lowercase);
                (starts_clause && is_short(credit, LONGEST_CREDIT))
                    .then(|| cue.start()..cue.start() + credit.len())
            }
            Cue::Notice => {
                let mut parts = sentences(&text[line.clone()])
                    .map(|part| line.start + part.start..line.start + part.end);
                let is_notice = |part: &Range<usize>| is_short(&text[part.clone()], LONGEST_NOTICE);
                // What follows the cue's sentence belongs to the notice; what precedes it may be the article.
                let own = parts.find(|part| part.end >= cue.end());
                own.and_then(|own| [own.start..line.end, own].into_iter().find(is_notice))
            }
        };
        found.extend(span.map(|span| Boilerplate {
            span: span.start.max(done)..span.end,
            is_credit: kind != Cue::Notice,
        }));
    }
    found
}

/// The line that holds a cue, cut off where it is too long to be boilerplate.
fn line_around(text: &str, cue: Range<usize>) -> Range<usize> {
    const REACH: usize = 4 * LONGEST_NOTICE + 4;
    let (from, to) = (
        text.floor_char_boundary(cue.start.saturating_sub(REACH)),
        text.floor_char_boundary(cue.end + REACH),
    );
    let start = text[from..cue.start].rfind('\n').map_or(from, |feed| from + feed + 1);
    start..text[cue.end..to].find('\n').map_or(to, |feed| cue.end + feed)
}

/// A first line such as "Harbour Post – Lisbon".
fn dateline(text: &str) -> Option<Boilerplate> {
    let (line, _) = text[..text.floor_char_boundary(2 * LONGEST_CREDIT)].split_once('\n')?;
    let is_dateline = [" – ", " - ", " — "].iter().any(|dash| line.contains(dash))
        && line.split_whitespace().count() <= MOST_DATELINE_WORDS
        && !line.split_whitespace().any(|word| word.starts_with(char::is_lowercase))
        && !line.trim_end().ends_with(['.', '!', '?']);
    is_dateline.then_some(Boilerplate { span: 0..line.len(), is_credit: true })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(text: &str) -> Vec<(&str, bool)> {
        let found = boilerplate(text, Lang::ENGLISH).into_iter();
        found.map(|part| (&text[part.span], part.is_credit)).collect()
    }

    #[test]
    fn bylines_credits_and_notices_are_found() {
        assert_eq!(
            parts(
                "By Ann Roe\nThe port opened (Photo: Tom Lee) today. © Harbour Post. Write to us.\nEnd"
            ),
            [
                ("By Ann Roe", true),
                ("Photo: Tom Lee", true),
                ("© Harbour Post. Write to us.", false)
            ]
        );
        assert_eq!(
            parts("Harbour Post – Lisbon\nThe port opened."),
            [("Harbour Post – Lisbon", true)]
        );
    }

    #[test]
    fn sentences_with_the_same_words_are_not() {
        assert_eq!(
            parts("By Monday the port was open.\nHe sold a photo by Tom Lee.\nBy the sea"),
            []
        );
    }
}
