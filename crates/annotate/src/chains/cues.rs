//! What a text says outright of its names, in the words of its language's `mentions.txt`.

use std::sync::LazyLock;

use coreflow_core::document::{EntityType, Lang};
use coreflow_core::languages::{self, PerLanguage, WordClasses};
use coreflow_core::memo::Memo;
use coreflow_core::text::{Affixes, Gender, Script, title, words};
use coreflow_names::vocabulary::hash_in;
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::found::FoundName;
use crate::well_known;

const FILE: &str = "mentions";
const SENTENCE_ENDS: [char; 6] = ['.', '!', '?', '\n', '。', '؟'];
/// A cue stands within so many words and bytes of its name.
const REACH: (usize, usize) = (6, 112);

/// What the lists say of a word as it is written.
static KNOWN: LazyLock<Memo> = LazyLock::new(Memo::default);

/// What stands between two names of one type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    /// "formerly known as", "née"
    Alias,
    /// The second is alone in brackets.
    Brackets,
    /// "his wife"
    Relative(Gender),
    /// "its subsidiary", "a rival"
    Affiliate,
    /// No more than that they are in one sentence.
    Sentence,
}

/// In the order of [`KEYS`].
#[derive(Clone, Copy)]
enum Class {
    Kinsman,
    Kinswoman,
    Owner,
    Of,
    Affiliate,
    He,
    She,
}

const KEYS: [&str; 7] = ["kinsman", "kinswoman", "owner", "of", "affiliate", "he", "she"];

pub struct Cues {
    classes: WordClasses,
    /// Whether a relative is somebody else only after a word such as "his".
    needs_owner: bool,
    lang: Lang,
    /// The words of each phrase.
    aliases: Vec<Vec<&'static str>>,
    /// What makes a family of a surname.
    pub plurals: Affixes,
    /// The last letters of most women's given names.
    feminine_endings: Affixes,
}

impl Cues {
    pub fn of(lang: Lang) -> &'static Self {
        static CUES: PerLanguage<Cues> = PerLanguage::new(|lang| {
            let langs = [lang, languages::SHARED];
            let list = |key| langs.into_iter().flat_map(move |it| languages::list(it, FILE, key));
            Cues {
                classes: WordClasses::new(langs, FILE, &KEYS, str::to_owned),
                needs_owner: list("owner").next().is_some(),
                lang,
                aliases: list("alias").map(|phrase| phrase.split('_').collect()).collect(),
                plurals: Affixes::suffixes(list("plural")),
                feminine_endings: Affixes::suffixes(list("feminine-ending")),
            }
        });
        CUES.get(lang)
    }

    /// `are_adjacent` if no name of another type stands between the two.
    pub fn between(
        &self,
        text: &str,
        first: &FoundName,
        second: &FoundName,
        are_adjacent: bool,
    ) -> Option<Cue> {
        let gap = text.get(first.span.end..second.span.start)?;
        if is_bracketed(text, first, second) {
            return Some(Cue::Brackets);
        }
        if first.entity_type == EntityType::Location && (!are_adjacent || gap.len() > REACH.1) {
            return None;
        }
        // The words before the second name, within its sentence.
        let near = last_bytes(gap.strip_prefix('.').unwrap_or(gap), REACH.1);
        let start = near.char_indices().rfind(|(_, letter)| SENTENCE_ENDS.contains(letter));
        let is_one_sentence = start.is_none() && gap.len() <= REACH.1 && gap != ". ";
        let all: SmallVec<[_; 24]> =
            words(&near[start.map_or(0, |it| it.0)..]).map(|it| it.text).collect();
        let near = &all[all.len().saturating_sub(REACH.0)..];
        let ends_in = |phrase: &Vec<&str>| near.ends_with(phrase);
        if is_one_sentence
            && are_adjacent
            && all.len() <= REACH.0
            && self.aliases.iter().any(ends_in)
        {
            return Some(Cue::Alias);
        }
        let stated = match first.entity_type {
            EntityType::Person => self.relative(near).map(Cue::Relative),
            EntityType::Organisation => {
                near.iter().any(|word| self.has(word, Class::Affiliate)).then_some(Cue::Affiliate)
            }
            _ => None,
        };
        stated.or(is_one_sentence.then_some(Cue::Sentence))
    }

    /// "His son Ivo" is another person than the one before, but "the son of Ivo" need not be.
    fn relative(&self, words: &[&str]) -> Option<Gender> {
        let kin = |word| self.gender(word, [Class::Kinsman, Class::Kinswoman]);
        let (at, gender) =
            (0..words.len()).rev().take(4).find_map(|at| Some((at, kin(words[at])?)))?;
        let is_owned = words[..at].iter().rev().take(2).any(|word| self.has(word, Class::Owner));
        let is_of = words.get(at + 1).is_some_and(|word| self.has(word, Class::Of));
        ((is_owned || !self.needs_owner) && !is_of).then_some(gender)
    }

    /// What the last word before a name says of the person, if it is a title.
    pub fn title(&self, before: &str) -> Option<Gender> {
        let word = last_bytes(before, 24).strip_suffix(' ')?.rsplit([' ', '\n']).next()?;
        let find = || title(&word.trim_end_matches('.').to_lowercase()).and_then(|it| it.gender);
        let number = KNOWN.get_or(!hash_in(self.lang, word), || find().map_or(-1, |it| it as i16));
        [Gender::Masculine, Gender::Feminine].into_iter().find(|it| *it as i16 == number)
    }

    /// What the first subject pronoun says in the rest of a sentence.
    pub fn pronoun(&self, after: &str) -> Option<Gender> {
        let rest = after[..after.floor_char_boundary(REACH.1)].split(SENTENCE_ENDS).next()?;
        words(rest).find_map(|word| self.gender(word.text, [Class::He, Class::She]))
    }

    /// By the last letter of the given name, which is good only for choosing among namesakes.
    pub fn guess(&self, full_name: &str) -> Option<Gender> {
        let is_feminine = self.feminine_endings.strip(full_name.split_once(' ')?.0, 2).is_some();
        Some(if is_feminine { Gender::Feminine } else { Gender::Masculine })
    }

    fn has(&self, word: &str, class: Class) -> bool {
        let find = || self.classes.of(&word.to_lowercase()) as i16;
        KNOWN.get_or(hash_in(self.lang, word), find) >> class as u8 & 1 == 1
    }

    fn gender(&self, word: &str, classes: [Class; 2]) -> Option<Gender> {
        match classes.map(|class| self.has(word, class)) {
            [true, _] => Some(Gender::Masculine),
            [_, true] => Some(Gender::Feminine),
            _ => None,
        }
    }
}

fn last_bytes(text: &str, most: usize) -> &str {
    &text[text.floor_char_boundary(text.len().saturating_sub(most))..]
}

fn is_bracketed(text: &str, first: &FoundName, second: &FoundName) -> bool {
    let gap = text.get(first.span.end..second.span.start).unwrap_or_default();
    matches!(gap.trim_matches([' ', '"', '”', '“', '»']), "(" | "（")
        && text[second.span.end..].starts_with([')', '）'])
}

/// Where the tagger gave a name and its bracketed spelling in another script different types, all
/// their mentions take that of the surer one.
pub fn retype_glosses(text: &str, lang: Lang, names: &mut [FoundName]) {
    let mut types = HashMap::new();
    for [first, second] in names.array_windows() {
        let spellings = [first, second].map(|name| &text[name.span.clone()]);
        if first.entity_type != second.entity_type
            && first.log_odds.is_some()
            && is_bracketed(text, first, second)
            && Script::of_text(spellings[0]) != Script::of_text(spellings[1])
            && well_known::are_alike(spellings, lang)
        {
            let surer = if first.log_odds > second.log_odds { first } else { second };
            types.extend(spellings.map(|spelling| (spelling, surer.entity_type.clone())));
        }
    }
    for name in names.iter_mut().filter(|name| name.log_odds.is_some()) {
        if let Some(entity_type) = types.get(&text[name.span.clone()]) {
            name.entity_type = entity_type.clone();
        }
    }
}
