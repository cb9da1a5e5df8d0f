//! Spaces for names in the scripts that are written without them.

use std::borrow::Cow;
use std::sync::LazyLock;

use coreflow_core::text::{Affixes, Side};

use crate::sounds::is_thai;
use crate::vocabulary::affixes_of_all;

/// Titles that are written as part of the name. In Thai several may stand in a row.
static TITLES_BEFORE: LazyLock<Affixes> =
    LazyLock::new(|| affixes_of_all("joined-title", Side::Start));
static TITLES_AFTER: LazyLock<Affixes> =
    LazyLock::new(|| affixes_of_all("joined-title", Side::End));
const HAN_DIGITS: &str = "一二三四五六七八九";

/// A person's name with its titles, number and place set apart.
pub fn spaced(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte < 0xE0) {
        return text.into();
    }
    if text.contains(is_thai) {
        let words = text.split(' ').map(|mut word| {
            while let Some(rest) = TITLES_BEFORE.strip(word, 0) {
                word = rest;
            }
            word.replace("แห่ง", " of ").replace("และ", " ").trim_end_matches("ที่").to_owned()
        });
        let spaced = words.collect::<Vec<_>>().join(" ");
        return if spaced.trim().is_empty() { text.into() } else { spaced.into() };
    }
    if !text.contains(|letter| ('\u{3040}'..='\u{9fff}').contains(&letter)) {
        return text.into();
    }
    // The place comes first, before "of" or before a title that follows its name in kana.
    let is_title = |(before, letter): &(char, (usize, char))| {
        ('ァ'..='ー').contains(before) && "王公伯侯".contains(letter.1)
    };
    let title = text.chars().zip(text.char_indices().skip(1)).find(is_title).map(|found| found.1);
    let of = text.char_indices().rfind(|(_, letter)| "的の".contains(*letter));
    let parts = of.or(title).map(|(at, letter)| (&text[..at], &text[at + letter.len_utf8()..]));
    match parts.filter(|(place, name)| place.chars().count() > 1 && name.chars().count() > 1) {
        Some((place, name)) => {
            format!("{} of {place}", with_digits(without_han_title(name))).into()
        }
        None => with_digits(without_han_title(text)),
    }
}

/// A title goes only where it leaves two letters or more.
fn without_han_title(name: &str) -> &str {
    let bare = TITLES_AFTER.strip(name, 2).or_else(|| TITLES_BEFORE.strip(name, 2));
    let saint = || name.strip_prefix(['聖', '圣']).filter(|rest| rest.chars().count() > 2);
    bare.or_else(saint).unwrap_or(name)
}

/// Writes a regnal number in digits.
fn with_digits(text: &str) -> Cow<'_, str> {
    let Some((before, after)) = text.split_once('世') else { return text.into() };
    let name = before.trim_end_matches(|letter| letter == '十' || HAN_DIGITS.contains(letter));
    let number = before[name.len()..].chars().fold(0, |number, letter| {
        let digit = HAN_DIGITS.chars().position(|digit| digit == letter);
        digit.map_or(10 * number.max(1), |digit| number + digit + 1).min(100)
    });
    if number == 0 { text.into() } else { format!("{name} {number} {after}").into() }
}
