//! Spaces for names in the scripts that are written without them.

use std::borrow::Cow;
use std::sync::LazyLock;

use coreflow_core::languages;
use coreflow_core::text::{Affixes, Side};

use crate::sounds::{Writing, is_thai};
use crate::vocabulary::{FILE, affixes_of_all};

/// Titles that are written as part of the name. In Thai several may stand in a row.
static TITLES_BEFORE: LazyLock<Affixes> =
    LazyLock::new(|| affixes_of_all("joined-title", Side::Start));
static TITLES_AFTER: LazyLock<Affixes> =
    LazyLock::new(|| affixes_of_all("joined-title", Side::End));

/// The other words that such a name holds. `languages/README.md` explains their keys.
struct Joined {
    of_before: Vec<&'static str>,
    of_after: Vec<&'static str>,
    ranks: Vec<&'static str>,
    silent: Vec<&'static str>,
    saints: Affixes,
    reigns: Vec<&'static str>,
    /// From one to ten.
    digits: Vec<char>,
}

static JOINED: LazyLock<Joined> = LazyLock::new(|| {
    let list = |key| languages::list_of_all(FILE, key).map(|(_, item)| item).collect::<Vec<_>>();
    Joined {
        of_before: list("joined-of"),
        of_after: list("joined-of-after"),
        ranks: list("joined-rank"),
        silent: list("joined-silent"),
        saints: affixes_of_all("joined-saint", Side::Start),
        reigns: list("reign"),
        digits: list("digits").concat().chars().collect(),
    }
});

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
            let word =
                JOINED.of_before.iter().fold(word.to_owned(), |word, of| word.replace(of, " of "));
            JOINED.silent.iter().fold(word, |word, silent| word.replace(silent, " "))
        });
        let spaced = words.collect::<Vec<_>>().join(" ");
        return if spaced.trim().is_empty() { text.into() } else { spaced.into() };
    }
    if !text.contains(|letter| matches!(Writing::of_char(letter), Writing::Han | Writing::Kana)) {
        return text.into();
    }
    // The place comes first, before "of" or before a rank that follows its name in kana.
    let at_of = JOINED.of_after.iter().find_map(|of| text.rsplit_once(of));
    let is_kana = |place: &str| place.ends_with(|last| ('ァ'..='ー').contains(&last));
    let at_rank =
        || JOINED.ranks.iter().filter_map(|rank| text.split_once(rank)).find(|it| is_kana(it.0));
    match at_of
        .or_else(at_rank)
        .filter(|(place, name)| place.chars().count() > 1 && name.chars().count() > 1)
    {
        Some((place, name)) => {
            format!("{} of {place}", with_digits(without_han_title(name))).into()
        }
        None => with_digits(without_han_title(text)),
    }
}

/// A title goes only where it leaves two letters or more.
fn without_han_title(name: &str) -> &str {
    let bare = TITLES_AFTER.strip(name, 2).or_else(|| TITLES_BEFORE.strip(name, 2));
    bare.or_else(|| JOINED.saints.strip(name, 3)).unwrap_or(name)
}

/// Writes a regnal number in digits.
fn with_digits(text: &str) -> Cow<'_, str> {
    let Some((before, after)) = JOINED.reigns.iter().find_map(|reign| text.split_once(reign))
    else {
        return text.into();
    };
    let name = before.trim_end_matches(&JOINED.digits[..]);
    let number = before[name.len()..].chars().fold(0, |number, letter| {
        let digit = JOINED.digits.iter().position(|&digit| digit == letter).filter(|at| *at < 9);
        digit.map_or(10 * number.max(1), |digit| number + digit + 1).min(100)
    });
    if number == 0 { text.into() } else { format!("{name} {number} {after}").into() }
}
