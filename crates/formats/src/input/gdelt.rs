//! GDELT's titles, in which it puts spaces around all punctuation.

use super::record::Record;

/// All that its article list has.
const FIELDS: &[&str] = &[
    "url",
    "url_mobile",
    "title",
    "seendate",
    "socialimage",
    "domain",
    "language",
    "sourcecountry",
];

pub fn is_article(record: &Record) -> bool {
    record.get("url").is_some()
        && record.get("seendate").or(record.get("language")).is_some()
        && record.names().all(|name| FIELDS.contains(&name))
}

/// Makes `Jean - Luc O ' Hara , 61` into `Jean-Luc O'Hara, 61`.
pub fn unpad(title: &str, url: &str) -> String {
    let outlet = title.rfind(" - ").filter(|&dash| is_outlet(&title[dash + 3..], url));
    let (headline, outlet) = title.split_at(outlet.unwrap_or(title.len()));
    let words: Vec<_> = headline.split_whitespace().collect();
    let is_cased = |letter: char| letter.is_lowercase() || letter.is_uppercase();
    let is_letter = |word: &str| word.chars().count() == 1 && word.starts_with(is_cased);
    let joins = |at: usize| match words.get(at.wrapping_sub(1)..at + 2) {
        Some([before, "-" | "'" | "’", after]) => {
            before.ends_with(is_cased) && after.starts_with(is_cased)
        }
        Some([before, ".", after]) => is_letter(before) && is_letter(after),
        _ => false,
    };
    let mut text = String::with_capacity(title.len());
    for (at, word) in words.iter().enumerate() {
        let closes = matches!(*word, "," | "." | ":" | ";" | "?" | "!" | ")" | "%");
        let is_tight = at == 0 || closes || words[at - 1] == "(" || joins(at) || joins(at - 1);
        text.extend([if is_tight { "" } else { " " }, word]);
    }
    text + outlet
}

/// Whether the end of a title, after a dash, names the site and not half a person.
fn is_outlet(tail: &str, url: &str) -> bool {
    let host = url.split_once("//").map_or(url, |(_, rest)| rest).split('/').next().unwrap_or(url);
    let words = || tail.split_whitespace().map(str::to_lowercase);
    let initials: String = words().filter_map(|word| word.chars().next()).collect();
    let is_in_host = |word: String| word.len() >= 3 && host.contains(&word);
    // An address cannot vouch for a name in another script.
    let is_foreign = !tail.starts_with(|first: char| first.is_ascii());
    tail.starts_with(char::is_uppercase)
        && words().count() <= 5
        && (is_foreign || words().chain([initials]).any(is_in_host))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_whole_again_but_the_outlet_stays_apart() {
        for (padded, title) in [
            (
                "Anne - Marie O ' Dea ( 61 ) meets Li Su - jin",
                "Anne-Marie O'Dea (61) meets Li Su-jin",
            ),
            ("U . S . envoy meets Roe - Harbour Post", "U.S. envoy meets Roe - Harbour Post"),
            ("Roe meets Anne - Marie Dea", "Roe meets Anne-Marie Dea"),
            ("Won 3 - 1 , says Roe", "Won 3 - 1, says Roe"),
        ] {
            assert_eq!(unpad(padded, "https://harbourpost.example/dea"), title);
        }
    }
}
