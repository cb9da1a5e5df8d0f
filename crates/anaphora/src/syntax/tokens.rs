//! Regrouping the words of a text into the tokens of the treebanks that the parser was trained on.

use std::ops::Range;
use std::sync::LazyLock;

use crate::language::{Language, normalise};
use coreflow_core::text::{self, Affixes};

/// Clitics that keep the mark after them, as in `s-a`, and before them, as in `văzut-o` and `it's`.
static CLITICS: LazyLock<[[Affixes; 2]; 2]> = LazyLock::new(|| {
    Language::BOTH.map(|language| {
        [
            Affixes::prefixes(language.list("clitic-before")),
            Affixes::suffixes(language.list("clitic-after")),
        ]
    })
});

pub fn split(text: &str, language: Language) -> Vec<Vec<Range<usize>>> {
    text::sentences_in(text, language.code())
        .map(|sentence| split_sentence(text, sentence, language))
        .collect()
}

fn split_sentence(text: &str, sentence: Range<usize>, language: Language) -> Vec<Range<usize>> {
    let mut tokens: Vec<Range<usize>> = Vec::new();
    let mut position = sentence.start;
    for word in text::words(&text[sentence.clone()]) {
        let mut span = sentence.start + word.start..sentence.start + word.span().end;
        let gap = &text[position..span.start];
        let joint = tokens
            .last()
            .map_or(Joint::Apart, |last| joint(&text[last.clone()], gap, word.text, language));
        match (joint, tokens.last_mut()) {
            (Joint::OneWord, Some(last)) => {
                span.start = last.start;
                tokens.pop();
            }
            (Joint::MarkGoesLeft, Some(last)) => last.end = span.start,
            (Joint::MarkGoesRight, _) => span.start = position,
            (Joint::Negation, Some(last)) => {
                last.end -= 1;
                span.start = last.end;
            }
            _ => {
                // Within a sentence, a stop right after a word ends an abbreviation.
                if let Some(last) =
                    tokens.last_mut().filter(|_| gap.starts_with('.') && !gap.starts_with(".."))
                {
                    last.end += 1;
                    position += 1;
                }
                push_marks(text, position..span.start, &mut tokens);
            }
        }
        position = span.end;
        tokens.push(span);
    }
    push_marks(text, position..sentence.end, &mut tokens);
    tokens
}

/// What becomes of the mark between two words.
enum Joint {
    Apart,
    OneWord,
    MarkGoesLeft,
    MarkGoesRight,
    /// `did|n't`
    Negation,
}

fn joint(before: &str, gap: &str, after: &str, language: Language) -> Joint {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let [proclitics, enclitics] = &CLITICS[language as usize];
    let is_in = |clitics: &Affixes, word: &str| clitics.contains(normalise(word).as_bytes());
    match (gap, language) {
        ("." | "&" | "@" | "_", _) => Joint::OneWord,
        ("," | ":", _) if before.ends_with(is_digit) && after.starts_with(is_digit) => {
            Joint::OneWord
        }
        ("'" | "’", Language::English) => {
            if after.eq_ignore_ascii_case("t") && before.len() > 1 && before.ends_with(['n', 'N']) {
                Joint::Negation
            } else if is_in(enclitics, after) {
                Joint::MarkGoesRight
            } else {
                Joint::OneWord
            }
        }
        ("-" | "‑", Language::Romanian) if is_in(proclitics, before) => Joint::MarkGoesLeft,
        ("-" | "‑", Language::Romanian) if is_in(enclitics, after) => Joint::MarkGoesRight,
        ("-" | "‑" | "'" | "’", Language::Romanian) => Joint::OneWord,
        _ => Joint::Apart,
    }
}

/// Each mark is a token, and so is a run of stops or dashes.
fn push_marks(text: &str, gap: Range<usize>, tokens: &mut Vec<Range<usize>>) {
    let mut previous = ' ';
    for (offset, mark) in text[gap.clone()].char_indices() {
        let span = gap.start + offset..gap.start + offset + mark.len_utf8();
        match tokens.last_mut() {
            _ if mark.is_whitespace() => {}
            Some(last) if mark == previous && matches!(mark, '.' | '-' | '`' | '\'') => {
                last.end = span.end
            }
            _ => tokens.push(span),
        }
        previous = mark;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parted(text: &str, language: Language) -> String {
        let tokens = split(text, language).into_iter().flatten();
        tokens.map(|span| &text[span]).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn english_clitics_are_tokens_and_abbreviations_keep_their_stops() {
        assert_eq!(
            parted(
                "Mr. O'Dowd's U.S. firm didn't pay $3,500.50 (half-yearly)...",
                Language::English
            ),
            "Mr. O'Dowd 's U.S. firm did n't pay $ 3,500.50 ( half - yearly ) ..."
        );
    }

    #[test]
    fn romanian_clitics_keep_the_hyphen() {
        assert_eq!(
            parted("Prim-ministrul l-a văzut într-o zi, dându-i ceva.", Language::Romanian),
            "Prim-ministrul l- a văzut într- o zi , dându -i ceva ."
        );
    }
}
