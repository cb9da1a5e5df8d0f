//! Light stemming, by each language's `stemming.txt`: enough for an inflected word to meet its
//! dictionary form.
//!
//! Lexicons and topic models are keyed by stems, so a change to a language's rules needs them
//! trained again.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};

use super::affixes::Affixes;
use crate::document::Lang;
use crate::languages::{self, PerLanguage};

const FILE: &str = "stemming";
const USUAL_SHORTEST_STEM: usize = 3;

/// The stem of a folded word. Words of a language without rules stay as they are.
pub fn stem(folded: &str, lang: Lang) -> Cow<'_, str> {
    static RULES: PerLanguage<Rules> = PerLanguage::new(Rules::read);
    let rules = RULES.get(lang);
    if let Some(algorithm) = rules.snowball {
        return Stemmer::create(algorithm).stem(folded);
    }
    let bare = strip(&rules.prefixes, folded);
    Cow::Borrowed(strip(&rules.suffixes, bare))
}

/// Affixes, and the number of letters that they must leave.
type Rule = (Affixes, usize);

/// Only the first rule that fits is applied.
fn strip<'word>(rules: &[Rule], word: &'word str) -> &'word str {
    rules.iter().find_map(|(affixes, keep)| affixes.strip(word, *keep)).unwrap_or(word)
}

#[derive(Default)]
struct Rules {
    snowball: Option<Algorithm>,
    prefixes: Vec<Rule>,
    suffixes: Vec<Rule>,
}

impl Rules {
    fn read(lang: Lang) -> Self {
        let (mut rules, mut keep) = (Self::default(), USUAL_SHORTEST_STEM);
        for (key, value) in languages::lines(lang, FILE) {
            let affixes = value.split_whitespace();
            match key {
                "prefixes" => rules.prefixes.push((Affixes::prefixes(affixes), keep)),
                "suffixes" => rules.suffixes.push((Affixes::suffixes(affixes), keep)),
                "shortest-stem" => keep = value.parse().expect("shortest-stem is a number"),
                "snowball" => rules.snowball = Some(snowball(value)),
                _ => panic!("languages/{lang}/{FILE}.txt: unknown key {key:?}"),
            }
        }
        rules
    }
}

fn snowball(name: &str) -> Algorithm {
    let name = serde::de::value::StrDeserializer::<serde::de::value::Error>::new(name);
    serde::Deserialize::deserialize(name).expect("the name of a Snowball stemmer")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::fold::fold;

    fn stem_of(code: &str, word: &str) -> String {
        stem(&fold(word), Lang::from_code(code).unwrap()).into_owned()
    }

    #[test]
    fn inflected_words_meet_their_dictionary_forms() {
        for (code, inflected, lemma, expected) in [
            ("en", "Elections", "election", "elect"),
            ("ar", "والمدارس", "مدارس", "مدارس"),
            ("ar", "للحكومات", "حكومة", "حكوم"),
            ("ru", "выборами", "выборы", "выбор"),
            ("pl", "rządów", "rząd", "rzad"),
            ("de", "Regierungen", "Regierung", "regierung"),
            ("ko", "정부는", "정부", "정부"),
        ] {
            assert_eq!([stem_of(code, inflected), stem_of(code, lemma)], [expected; 2]);
        }
    }

    #[test]
    fn every_language_has_readable_rules() {
        languages::all().for_each(|lang| assert_eq!(stem("", lang), ""));
    }

    #[test]
    fn short_words_and_unknown_languages_are_left_alone() {
        assert_eq!(stem_of("ar", "وزير"), "وزير");
        assert_eq!(stem_of("ru", "она"), "она");
        assert_eq!(stem_of("zzz", "talossa"), "talossa");
    }
}
