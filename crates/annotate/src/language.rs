//! Which language a text is in, from a bounded sample.
//!
//! A few dozen function words decide an ordinary article in a few microseconds. Only where they
//! do not (headlines, lists, other scripts) is `whatlang` asked, which is far slower.

use std::sync::LazyLock;

use coreflow_core::languages;
use hashbrown::HashMap;

use super::letters::{self, Class};
use coreflow_core::document::Lang;

const SAMPLE_BYTES: usize = 1500;
/// Function words are counted this many words at a time, until one language leads.
const WORDS_A_ROUND: u32 = 50;

struct FunctionWords {
    languages: Vec<Lang>,
    /// A bit for each of the languages that has the word.
    users: HashMap<&'static str, u64>,
}

static FUNCTION_WORDS: LazyLock<FunctionWords> = LazyLock::new(|| {
    let mut table = FunctionWords { languages: Vec::new(), users: HashMap::new() };
    let words_of = |lang| languages::list(lang, "function-words", "common");
    table
        .languages
        .extend(languages::all().filter(|&lang| words_of(lang).next().is_some()).take(64));
    for (index, &lang) in table.languages.iter().enumerate() {
        words_of(lang).for_each(|word| *table.users.entry(word).or_default() |= 1 << index);
    }
    table
});

/// The text's language, or `Lang::UNKNOWN` if it gives too little to go by.
pub fn identify(text: &str) -> Lang {
    let sample = sample(text);
    let votes = Votes::count(sample);
    if votes.is_decisive() {
        return votes.leader();
    }
    let Some(guess) = whatlang::detect(sample) else { return Lang::UNKNOWN };
    let guessed = short_code(guess.lang());
    let (most, runner_up) = votes.best_two();
    if guess.is_reliable() || (most > 0 && votes.of(guessed) == most) {
        guessed
    } else if most > runner_up {
        votes.leader()
    } else {
        Lang::UNKNOWN
    }
}

/// The middle of the text, since menus and notices in another language stand at its ends.
fn sample(text: &str) -> &str {
    let start = text.floor_char_boundary(text.len().saturating_sub(SAMPLE_BYTES) / 2);
    &text[start..text.floor_char_boundary(start + SAMPLE_BYTES)]
}

fn short_code(language: whatlang::Lang) -> Lang {
    let code = match language.code() {
        "cmn" => "zh",
        "pes" => "fa",
        code => {
            isolang::Language::from_639_3(code).and_then(|known| known.to_639_1()).unwrap_or(code)
        }
    };
    Lang::from_code(code).unwrap_or(Lang::UNKNOWN)
}

struct Votes {
    by_language: [u32; 64],
    words: u32,
}

impl Votes {
    fn count(sample: &str) -> Self {
        let mut votes = Self { by_language: [0; 64], words: 0 };
        let mut lowered = String::new();
        let parts_words = |character| {
            let class = letters::classify(character).class;
            !class.is_in_word() && class != Class::Silent
        };
        for mut word in sample.split(parts_words) {
            let Some(first) = word.chars().next() else { continue };
            // A lone capital is more likely an initial than a word.
            if letters::classify(first).class == Class::Upper && word.len() > first.len_utf8() {
                lowered.clear();
                lowered.extend(word.chars().flat_map(char::to_lowercase));
                word = &lowered;
            }
            let mut users = FUNCTION_WORDS.users.get(word).copied().unwrap_or(0);
            while users != 0 {
                votes.by_language[users.trailing_zeros() as usize] += 1;
                users &= users - 1;
            }
            votes.words += 1;
            if votes.words.is_multiple_of(WORDS_A_ROUND) && votes.is_decisive() {
                break;
            }
        }
        votes
    }

    fn best_two(&self) -> (u32, u32) {
        let rank =
            |(most, next): (u32, u32), &votes: &u32| (most.max(votes), next.max(most.min(votes)));
        self.by_language.iter().fold((0, 0), rank)
    }

    fn is_decisive(&self) -> bool {
        let (most, runner_up) = self.best_two();
        most >= runner_up + 4 && most * 7 >= self.words
    }

    fn leader(&self) -> Lang {
        let most = self.best_two().0;
        let index = self.by_language.iter().position(|&votes| votes == most);
        index.map_or(Lang::UNKNOWN, |index| FUNCTION_WORDS.languages[index])
    }

    fn of(&self, language: Lang) -> u32 {
        let index = FUNCTION_WORDS.languages.iter().position(|&listed| listed == language);
        index.map_or(0, |index| self.by_language[index])
    }
}
