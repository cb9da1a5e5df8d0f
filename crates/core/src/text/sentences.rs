//! Splitting text into sentences.

use std::ops::Range;

use super::abbreviations::abbreviation;
use crate::document::Lang;

/// In letters. Longer words are not looked up.
const LONGEST_ABBREVIATION: usize = 10;

/// [`sentences_in`] for text of an unknown language.
pub fn sentences(text: &str) -> impl Iterator<Item = Range<usize>> + Clone {
    sentences_in(text, Lang::UNKNOWN)
}

/// The byte ranges of the sentences, in order, without the space around them.
///
/// A line break ends a sentence unless the line looks wrapped: it ends in a word or a comma, and the
/// next one starts in lower case.
pub fn sentences_in(text: &str, lang: Lang) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut position = 0;
    std::iter::from_fn(move || {
        let start = text.len() - text[position..].trim_start().len();
        position = sentence_end(text, start, lang);
        (start < position).then(|| start..start + text[start..position].trim_end().len())
    })
}

/// The part of `whole` within so many bytes of `focus`. No word is cut, but in text without spaces.
pub fn within_reach(
    text: &str,
    whole: &Range<usize>,
    focus: &Range<usize>,
    reach: usize,
) -> Range<usize> {
    let start = text.ceil_char_boundary(whole.start.max(focus.start.saturating_sub(reach)));
    let end = text.floor_char_boundary(whole.end.min(focus.end + reach));
    let first_space = text[start..focus.start].find(' ').filter(|_| start > whole.start);
    let last_space = text[focus.end..end].rfind(' ').filter(|_| end < whole.end);
    start + first_space.map_or(0, |space| space + 1)..last_space.map_or(end, |at| focus.end + at)
}

/// Bytes that may start a stop or a line break, so that all others are passed over quickly.
const MAY_START_STOP: [bool; 256] = {
    let mut table = [false; 256];
    let stops = [
        "\n", "\r", ".", "!", "?", "…", "؟", "۔", "।", "։", "።", "。", "！", "？", "\u{2028}",
        "\u{2029}",
    ];
    let mut index = 0;
    while index < stops.len() {
        table[stops[index].as_bytes()[0] as usize] = true;
        index += 1;
    }
    table
};

fn sentence_end(text: &str, start: usize, lang: Lang) -> usize {
    let mut position = start;
    while let Some(skipped) =
        text.as_bytes()[position..].iter().position(|byte| MAY_START_STOP[usize::from(*byte)])
    {
        let (before, rest) = text.split_at(position + skipped);
        let mut letters = rest.chars();
        let stop = letters.next().unwrap_or_default();
        let mut after = letters.as_str();
        let ends = match stop {
            '\n' | '\r' | '\u{2028}' | '\u{2029}' => {
                after = after.strip_prefix('\n').filter(|_| stop == '\r').unwrap_or(after);
                !is_wrapped(before, after)
            }
            '。' | '！' | '？' | '؟' | '۔' | '।' | '։' | '።' => {
                after = after.trim_start_matches(is_closer);
                true
            }
            '.' | '!' | '?' | '…' => {
                after = after.trim_start_matches(is_closer);
                after.starts_with(char::is_whitespace)
                    && !after.trim_start().starts_with(char::is_lowercase)
                    && !(stop == '.' && ends_in_abbreviation(&before[start..], lang))
            }
            _ => false,
        };
        position = text.len() - after.len();
        if ends {
            return position;
        }
    }
    text.len()
}

fn is_closer(letter: char) -> bool {
    matches!(
        letter,
        '.' | '!' | '?' | '"' | '\'' | ')' | ']' | '»' | '”' | '’' | '」' | '』' | '）'
    )
}

fn is_wrapped(before: &str, after: &str) -> bool {
    after.trim_start_matches([' ', '\t']).starts_with(char::is_lowercase)
        && before
            .trim_end_matches(' ')
            .ends_with(|last: char| last.is_alphanumeric() || matches!(last, ',' | '-' | '¬'))
}

/// A single letter is taken for an initial.
fn ends_in_abbreviation(before: &str, lang: Lang) -> bool {
    let letters = before.chars().rev().take_while(|letter| letter.is_alphanumeric());
    let length: usize = letters.take(LONGEST_ABBREVIATION + 1).map(char::len_utf8).sum();
    let (earlier, word) = before.split_at(before.len() - length);
    match word.chars().count() {
        0 => false,
        1 => word.starts_with(char::is_alphabetic) && !earlier.ends_with(['\'', '’']),
        count => count <= LONGEST_ABBREVIATION && abbreviation(word, lang).is_some(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        sentences(text).map(|span| &text[span]).collect()
    }

    #[test]
    fn titles_initials_and_decimals_end_no_sentence() {
        assert_eq!(
            split(
                " Dr. J. Marlow paid 3.5 million. \"Why?\" he asked. \"It's Ann's.\" Проф. Лим ушёл "
            ),
            [
                "Dr. J. Marlow paid 3.5 million.",
                "\"Why?\" he asked.",
                "\"It's Ann's.\"",
                "Проф. Лим ушёл"
            ]
        );
    }

    #[test]
    fn other_scripts_have_their_own_stops() {
        assert_eq!(split("هل وصل؟ نعم وصل. ثم غادر"), ["هل وصل؟", "نعم وصل.", "ثم غادر"]);
        assert_eq!(split("他说：「好。」我们走了！"), ["他说：「好。」", "我们走了！"]);
    }

    #[test]
    fn a_line_break_ends_a_sentence_unless_the_line_is_wrapped() {
        assert_eq!(
            split("Headline\r\nThe port was\r\nopened\n\nby night\u{2028}End\n"),
            ["Headline", "The port was\r\nopened", "by night", "End"]
        );
        assert!(split(" \n ").is_empty());
    }
}
