//! Language tags as feeds spell them.

use std::sync::LazyLock;

use hashbrown::HashMap;
use isolang::Language;

use crate::document::Lang;

/// What ISO 639-3 does not lead to the usual code: ISO 639-2's library codes, withdrawn codes,
/// the standard forms of macrolanguages, and everyday names.
const ALIASES: &[(&str, &[&str])] = &[
    ("ar", &["arb"]),
    ("az", &["azj"]),
    ("bo", &["tib"]),
    ("cs", &["cze"]),
    ("cy", &["wel"]),
    ("de", &["ger"]),
    ("el", &["gre", "greek"]),
    ("et", &["ekk"]),
    ("eu", &["baq"]),
    ("fa", &["per", "pes", "farsi"]),
    ("fr", &["fre"]),
    ("he", &["iw"]),
    ("hy", &["arm"]),
    ("id", &["in"]),
    ("is", &["ice"]),
    ("ka", &["geo"]),
    ("ky", &["kyrgyz"]),
    ("lv", &["lvs"]),
    ("mk", &["mac"]),
    ("ms", &["may", "zsm"]),
    ("my", &["bur"]),
    ("nl", &["dut"]),
    ("pa", &["punjabi"]),
    ("ps", &["pashto"]),
    ("ro", &["rum", "mo", "moldovan"]),
    ("sk", &["slo"]),
    ("sl", &["slovene"]),
    ("sq", &["alb"]),
    ("sw", &["swh"]),
    ("zh", &["chi", "cmn", "mandarin", "chineset"]),
];
/// Ways to say that the language is not known.
const UNKNOWN: &[&str] = &["und", "unk", "un", "mul", "mis", "zxx", "nan"];

/// Reads `en`, `eng`, `en-GB`, `en_US` or `English`. `None` leaves the language to be identified.
pub fn parse_language(tag: &str) -> Option<Lang> {
    static NAMES: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
        let named = |found: Language| Some((found.to_name().to_lowercase(), found.to_639_1()?));
        isolang::languages().filter_map(named).collect()
    });

    let tag = tag.trim().to_lowercase();
    let first = tag.split(['-', '_', ' ', ',', '(']).next()?;
    let code = match ALIASES.iter().find(|(_, aliases)| aliases.contains(&first)) {
        Some((code, _)) => code,
        None if UNKNOWN.contains(&first) => return None,
        None if first.len() == 2 => first,
        None => match Language::from_639_3(first) {
            Some(found) => found.to_639_1().unwrap_or(first),
            None => NAMES.get(&tag).or_else(|| NAMES.get(first))?,
        },
    };
    Lang::from_code(code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_shortest_code() {
        for (code, tags) in [
            ("en", "en|EN|eng|en-GB|en_US.UTF-8|English| english |English (UK)"),
            ("de", "deu|ger|german"),
            ("el", "Greek|ell|Modern Greek"),
            ("zh", "zh-Hant|zho|cmn|Chinese"),
            ("ceb", "ceb"),
        ] {
            for tag in tags.split('|') {
                assert_eq!(parse_language(tag), Lang::from_code(code), "{tag}");
            }
        }
        for tag in ["", "und", "None", "unknown", "n/a"] {
            assert_eq!(parse_language(tag), None, "{tag}");
        }
    }
}
