//! The word lists that name matching takes from `languages/`.

use std::sync::LazyLock;

use coreflow_core::document::Lang;
use coreflow_core::languages::{self, PerLanguage, WordClasses};
use coreflow_core::memo::Memo;
use coreflow_core::shared::hash_under;
use coreflow_core::text::{Affixes, Script, Side, stem};
use hashbrown::{HashMap, HashSet};

use crate::recent::Recent;
use crate::sounds::{Sounds, Writing, sounds_of};

/// The file of each language that holds the parts of names.
pub const FILE: &str = "names";

/// What a word can be, other than a word of the name proper. `languages/README.md` explains each.
#[derive(Clone, Copy)]
pub enum Part {
    Title,
    Office,
    Male,
    Female,
    Particle,
    Son,
    Prefix,
    Suffix,
    Junior,
    Senior,
    Function,
    Legal,
    /// A title that is also a given name.
    GivenName,
    /// Opens an epithet: "of", "the".
    Of,
    /// Follows a regnal number.
    Reign,
}

const TITLE_KEYS: [&str; 4] = ["title", "office", "male", "female"];
const PART_KEYS: [&str; 11] = [
    "particle",
    "son",
    "prefix",
    "suffix",
    "junior",
    "senior",
    "function",
    "legal",
    "given-name",
    "of",
    "reign",
];

/// What a word's English meaning is in a body's name, in the order of [`CLASS_KEYS`]. `languages/README.md` explains each.
#[derive(Clone, Copy)]
pub enum Class {
    NationalBody,
    NationalWord,
    PartyWord,
    Supranational,
    Uniting,
    Organ,
    Splinter,
}

pub const CLASS_KEYS: [&str; 7] = [
    "national-body",
    "national-word",
    "party-word",
    "supranational",
    "uniting",
    "organ",
    "splinter",
];

/// The parts that one word can play.
#[derive(Clone, Copy, Default)]
pub struct Roles(u16);

impl Roles {
    /// A title counts only in its own language. The other parts travel with the name.
    pub fn of(lower: &str, lang: Lang) -> Self {
        static TITLES: PerLanguage<WordClasses> = PerLanguage::new(|lang| {
            let is_own = |other: &Lang| [lang, languages::SHARED].contains(other);
            let langs = languages::all().filter(|other| lang == Lang::UNKNOWN || is_own(other));
            WordClasses::new(langs, "titles", &TITLE_KEYS, str::to_owned)
        });
        static PARTS: LazyLock<WordClasses> =
            LazyLock::new(|| WordClasses::new(languages::all(), FILE, &PART_KEYS, str::to_owned));
        static KNOWN: LazyLock<Memo> = LazyLock::new(Memo::default);
        let find = || (TITLES.get(lang).of(lower) | PARTS.of(lower) << TITLE_KEYS.len()) as i16;
        Self(KNOWN.get_or(hash_in(lang, lower), find) as u16)
    }

    pub fn has(self, part: Part) -> bool {
        self.0 >> part as u8 & 1 == 1
    }
}

/// A hash of a word of one language, for a [`Memo`].
pub fn hash_in(lang: Lang, word: &str) -> u64 {
    hash_under(
        lang.bytes().iter().fold(0, |seed, &byte| seed << 8 | u64::from(byte)),
        word.as_bytes(),
    )
}

/// The `word=value` items under one key, in all languages.
fn definitions(key: &'static str) -> HashMap<&'static str, &'static str> {
    languages::list_of_all(FILE, key).filter_map(|(_, item)| item.split_once('=')).collect()
}

/// The Latin letter that a word of another script is the name of, as "би" is of B.
pub fn letter_named(lower: &str) -> Option<char> {
    static LETTERS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| definitions("letter"));
    (!lower.is_ascii() && lower.len() <= 12).then(|| LETTERS.get(lower)?.chars().next())?
}

/// How English spells a particle such as "بن".
pub fn latin_particle(word: &str) -> Option<&'static str> {
    static PARTICLES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| definitions("latin"));
    PARTICLES.get(word).copied()
}

/// The number of the kind of club that letters such as "FC" stand for, or 0.
pub fn club_kind(lower: &str) -> u8 {
    static KINDS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| definitions("club"));
    KINDS.get(lower).and_then(|kind| kind.parse().ok()).unwrap_or(0)
}

/// The regnal number that a word spells out, as "الثاني" does.
pub fn ordinal(lower: &str) -> Option<u32> {
    static ORDINALS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| definitions("ordinal"));
    ORDINALS.get(lower)?.parse().ok()
}

/// How one language builds and inflects names.
pub struct Grammar {
    /// Case and number endings as sounds, each with whether people's names take it.
    endings: Affixes<u8, bool>,
    /// Endings that the base form of a name may have.
    pub nominative: Affixes,
    /// Endings of surnames that tell a man from a woman: see [`crate::gender`].
    pub masculine: Affixes,
    pub feminine: Affixes,
    pub feminine_or_oblique: Affixes,
    pub feminine_or_masculine: Affixes,
    /// Endings that no given name has in its base form.
    pub oblique_given: Affixes,
    /// Endings of the verbs whose subject is a woman.
    pub feminine_verb: Affixes,
    /// Endings of the nouns for women, such as those of their trades.
    pub feminine_noun: Affixes,
    /// Endings of a place that stands before a name, where English puts it after "of".
    pub place_first: Affixes,
    /// Proclitics that are far more often a name's own first letter.
    pub rare_proclitics: Affixes,
    /// Words that make an office of any compound that holds them.
    pub compound_offices: Vec<&'static str>,
    /// Stock abbreviations of institutions, with their English words joined by `_`.
    abbreviations: HashMap<&'static str, &'static str>,
    /// Languages whose words may serve where this one's are not known.
    pub kindred: Vec<Lang>,
    /// The article, in a language that writes it as part of the next word.
    pub article: Option<&'static str>,
    /// The country that the language's news is mostly from.
    pub home: u8,
    /// The last parts of its compounds.
    pub heads: WordClasses,
    /// The word between the given names of a couple.
    pub and: Option<&'static str>,
    pub puts_number_first: bool,
    /// The script that it is written in, if that is not Latin.
    writing: Option<Writing>,
}

impl Grammar {
    pub fn of(lang: Lang) -> &'static Self {
        static GRAMMARS: PerLanguage<Grammar> = PerLanguage::new(Grammar::read);
        GRAMMARS.get(lang)
    }

    fn read(lang: Lang) -> Self {
        let list = |key| languages::list(lang, FILE, key);
        let suffixes = |key| Affixes::suffixes(list(key));
        let endings =
            [("name", true), ("other", false)].into_iter().flat_map(|(key, of_people)| {
                let endings = languages::list(lang, "endings", key);
                endings.map(move |ending| (sounds_of(ending).to_vec(), of_people))
            });
        let kindred = match lang {
            Lang::UNKNOWN => languages::list(languages::SHARED, FILE, "kindred").collect(),
            _ => list("kindred").collect::<Vec<_>>(),
        };
        Self {
            endings: Affixes::new(Side::End, endings),
            nominative: suffixes("nominative"),
            masculine: suffixes("masculine"),
            feminine: suffixes("feminine"),
            feminine_or_oblique: suffixes("feminine-or-oblique"),
            feminine_or_masculine: suffixes("feminine-or-masculine"),
            oblique_given: suffixes("oblique-given"),
            feminine_verb: suffixes("feminine-verb"),
            feminine_noun: suffixes("feminine-noun"),
            place_first: suffixes("place-first"),
            rare_proclitics: Affixes::prefixes(list("rare-proclitic")),
            compound_offices: list("compound-office").collect(),
            abbreviations: list("abbreviation").filter_map(|item| item.split_once('=')).collect(),
            kindred: kindred.into_iter().filter_map(Lang::from_code).collect(),
            article: list("name-article").next(),
            home: list("home").find_map(country_named).unwrap_or(0),
            heads: WordClasses::new([lang], FILE, &["head"], str::to_owned),
            and: languages::list(lang, "mentions", "and").next(),
            puts_number_first: list("habits").any(|habit| habit == "number-first"),
            writing: list("script").next().map(Writing::of_word),
        }
    }

    /// Bit n is set if the last n sounds are an ending, and leave three or more.
    pub fn endings(&self, sounds: &[u8], is_person: bool) -> u8 {
        let fits = |&(length, &of_people): &(usize, &bool)| {
            (1..8).contains(&length) && length + 3 <= sounds.len() && (of_people || !is_person)
        };
        self.endings.matches(sounds).filter(fits).fold(0, |found, (length, _)| found | 1 << length)
    }

    /// The English words of an abbreviation such as "Минздрав", which may have a case ending.
    pub fn spell_out(&self, lower: &str) -> Option<impl Iterator<Item = &'static str> + use<>> {
        if self.abbreviations.is_empty() {
            return None;
        }
        let cuts = lower.char_indices().rev().take(2).map(|(cut, _)| cut);
        let is_inflected = |&cut: &usize| {
            let ending = sounds_of(&lower[cut..]);
            lower[..cut].chars().count() > 2 && self.endings.contains(&ending)
        };
        let mut stems = cuts.filter(|&cut| self.abbreviations.contains_key(&lower[..cut]));
        let stem = || stems.find(is_inflected).map(|cut| &self.abbreviations[&lower[..cut]]);
        Some(self.abbreviations.get(lower).or_else(stem)?.split('_'))
    }
}

/// The language of a word: its document's, unless that is not written in the word's script.
pub fn language_of(writing: Writing, lang: Lang) -> Lang {
    static MAIN_LANGUAGES: LazyLock<[Option<Lang>; Writing::COUNT]> = LazyLock::new(|| {
        let mut main = [None; Writing::COUNT];
        let listed = languages::list(languages::SHARED, FILE, "main-language");
        for (letter, code) in listed.filter_map(|item| item.split_once('=')) {
            main[Writing::of_word(letter) as usize] = Lang::from_code(code);
        }
        main
    });
    let own = Grammar::of(lang).writing.unwrap_or(Writing::Latin);
    let is_own = own == writing || (own, writing) == (Writing::Kana, Writing::Han);
    if is_own { lang } else { MAIN_LANGUAGES[writing as usize].unwrap_or(lang) }
}

/// The main language of a text's script, or none for Latin letters.
pub fn main_language(text: &str) -> Lang {
    let letter = Script::of_text(text)
        .and_then(|script| text.chars().find(|&letter| Script::of_char(letter) == Some(script)));
    language_of(letter.map_or(Writing::Latin, Writing::of_char), Lang::UNKNOWN)
}

/// Pairs of a word and the key that it is listed under, from one of a language's files.
pub fn variants(
    lang: Lang,
    file: &'static str,
) -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = languages::lines(lang, file);
    lines.flat_map(|(main, others)| others.split_whitespace().map(move |other| (other, main)))
}

/// The number of the first country. Model files hold these numbers, so the list only grows at its end.
pub const FIRST_COUNTRY: u8 = 2;

/// The English name of each country, in the order of their numbers.
pub fn countries() -> &'static [&'static str] {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        languages::lines(Lang::ENGLISH, "countries").map(|(name, _)| name).collect()
    });
    &NAMES
}

/// The number of a country, by any of its English names or adjectives, with `_` for a space.
pub fn country_named(lower: &str) -> Option<u8> {
    static NUMBERS: LazyLock<HashMap<&str, u8>> = LazyLock::new(|| {
        let lines = languages::lines(Lang::ENGLISH, "countries").zip(FIRST_COUNTRY..);
        let names = lines.flat_map(|((main, others), number)| {
            others.split_whitespace().chain([main]).map(move |name| (name, number))
        });
        names.collect()
    });
    NUMBERS.get(lower).copied()
}

/// What an English word in an organisation's name shares with its derivatives: Asia and Asian.
pub fn english_root(lower: &str) -> Sounds {
    thread_local! {
        static RECENT: Recent<Sounds> = Recent::default();
    }
    RECENT
        .with(|recent| recent.get_or(hash_under(0, lower.as_bytes()), || find_english_root(lower)))
}

fn find_english_root(lower: &str) -> Sounds {
    static MAIN_WORDS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        variants(Lang::ENGLISH, "synonyms").chain(variants(Lang::ENGLISH, "countries")).collect()
    });
    static COUNTRY_ROOTS: LazyLock<HashSet<Sounds>> =
        LazyLock::new(|| countries().iter().map(|name| stripped(name)).collect());
    let root = stripped(MAIN_WORDS.get(lower).unwrap_or(&lower));
    // By their roots alone, "Liberal" would be Liberia and "Indiana" India.
    let singular = lower.strip_suffix('s').unwrap_or(lower);
    let is_country = || [lower, singular].into_iter().any(|word| country_named(word).is_some());
    if COUNTRY_ROOTS.contains(&root) && !is_country() {
        return singular.bytes().chain([b'\'']).collect();
    }
    root
}

fn stripped(word: &str) -> Sounds {
    static DERIVING: LazyLock<Affixes> =
        LazyLock::new(|| Affixes::suffixes(languages::list(Lang::ENGLISH, FILE, "deriving")));
    let stem = stem(word, Lang::ENGLISH);
    DERIVING.strip(&stem, 4).unwrap_or(&stem).bytes().collect()
}

/// Of a word in lower case. The mark may be followed by a case ending of up to two letters.
pub fn is_patronymic(lower: &str) -> bool {
    static MARKS: LazyLock<Affixes> = LazyLock::new(|| affixes_of_all("patronymic", Side::End));
    let cuts = lower.char_indices().rev().take(2).map(|(cut, _)| cut);
    cuts.chain([lower.len()]).any(|cut| MARKS.strip(&lower[..cut], 1).is_some())
}

/// Whether a letter is one of the commonest Chinese or Korean family names.
pub fn is_family_name(letter: char) -> bool {
    static NAMES: LazyLock<String> =
        LazyLock::new(|| languages::list_of_all(FILE, "family-name").map(|it| it.1).collect());
    NAMES.contains(letter)
}

/// One key's items in all languages, as a table of prefixes or suffixes.
pub fn affixes_of_all(key: &'static str, side: Side) -> Affixes {
    let items = languages::list_of_all(FILE, key).map(|(_, item)| item);
    if side == Side::Start { Affixes::prefixes(items) } else { Affixes::suffixes(items) }
}
