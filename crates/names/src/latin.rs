//! A name in Latin letters, for a reader who does not know its script.

use coreflow_core::document::Lang;
use coreflow_core::text::Script;

use crate::gazetteer::{Entry, Gazetteer};
use crate::sounds::{Writing, romanise};
use crate::vocabulary::{Grammar, Part, Roles, is_family_name, language_of, latin_particle};

/// The words of a tidy text, with compounds such as "عبد الله" as one.
pub fn written_words(text: &str, lang: Lang) -> Vec<String> {
    let mut words = Vec::<String>::new();
    let mut goes_on = false;
    for word in text.split([' ', ',']).filter(|word| !word.is_empty()) {
        let roles = Roles::of(&word.to_lowercase(), lang);
        match words.last_mut() {
            Some(last) if goes_on || roles.has(Part::Suffix) => last.push_str(word),
            _ => words.push(word.to_owned()),
        }
        goes_on = roles.has(Part::Prefix) && Writing::of_word(word) == Writing::Arabic;
    }
    words
}

impl Gazetteer<'_> {
    /// Each word as English spells it in the name lists, or else letter by letter.
    pub(crate) fn romanise(&self, tidy_text: &str, is_person: bool, lang: Lang) -> String {
        let words = written_words(tidy_text, lang).into_iter();
        words.map(|word| self.romanise_word(&word, is_person, lang)).collect::<Vec<_>>().join(" ")
    }

    fn romanise_word(&self, word: &str, is_person: bool, lang: Lang) -> String {
        let listed =
            |word: &str| self.text(Entry::LatinSpelling.key(word.to_lowercase().as_bytes()));
        let writing = Writing::of_word(word);
        if Script::of_text(word).is_none_or(|script| script == Script::Latin) {
            return word.to_owned();
        }
        let by_list =
            || listed(word).filter(|it| is_person || writing > Writing::Greek && it.is_ascii());
        if let Some(spelling) = latin_particle(word).or_else(by_list) {
            return spelling.to_owned();
        }
        let article = Grammar::of(language_of(writing, lang)).article;
        let host = article.and_then(|article| Some((article, word.strip_prefix(article)?)));
        if let Some((article, host)) = host.filter(|(_, host)| host.chars().count() > 2) {
            let article = letters(article);
            return format!("{article}-{}", self.romanise_word(host, is_person, lang));
        }
        let mut syllables = word.chars();
        let first = syllables.next().filter(|first| is_person && is_family_name(*first));
        match (writing, first) {
            (Writing::Arabic | Writing::Hebrew, _) => capitalised(&with_vowels(&letters(word))),
            (Writing::Han | Writing::Hangul, Some(family)) if word.chars().count() <= 3 => {
                let parts = [family.to_string(), syllables.collect()];
                let part = |part: &String| capitalised(&any_ascii::any_ascii(part).to_lowercase());
                parts.iter().map(part).collect::<Vec<_>>().join(" ").trim_end().to_owned()
            }
            (Writing::Kana, _) => hepburn(word),
            (Writing::Cyrillic | Writing::Greek, _) => any_ascii::any_ascii(word).replace('\'', ""),
            _ => capitalised(&any_ascii::any_ascii(word).to_lowercase()),
        }
    }
}

/// An Arabic or Hebrew word, letter by letter.
fn letters(word: &str) -> String {
    let letter = |(at, letter)| match romanise(letter) {
        // Ayin, and the letters that are a consonant at the start of a word and a vowel inside it.
        "e" => "a",
        "u" if at == 0 => "w",
        "i" if at == 0 => "y",
        roman => roman,
    };
    word.chars().enumerate().map(letter).collect::<String>().to_lowercase().replace("aa", "a")
}

/// Those scripts leave short vowels out. An `a` after the first consonant, and wherever three would
/// meet or two would end the word, is the likeliest guess.
fn with_vowels(letters: &str) -> String {
    let is_vowel = |letter: u8| !letter.is_ascii_alphabetic() || b"aeiou".contains(&letter);
    let bytes: Vec<_> =
        letters.bytes().filter(|it| it.is_ascii_alphanumeric() || *it == b'-').collect();
    let (mut word, mut run) = (String::new(), 0);
    for (at, &letter) in bytes.iter().enumerate() {
        let is_digraph = letter == b'h' && at > 0 && b"kstdzc".contains(&bytes[at - 1]);
        if is_vowel(letter) {
            run = 0;
        } else if !is_digraph {
            let is_last = bytes[at + 1..].iter().all(|next| *next == b'h');
            let is_second = !word.bytes().any(is_vowel);
            if run >= 2 || run == 1 && (is_second || is_last) {
                word.push('a');
                run = 0;
            }
            run += 1;
        }
        word.push(char::from(letter));
    }
    word
}

/// Some lists have their names in lower case, and "F.C." as two words.
pub(crate) fn as_title(name: &str) -> String {
    if name.contains(char::is_uppercase) {
        return name.to_owned();
    }
    let is_letter = |word: &str| word.len() == 1;
    let (mut title, mut last) = (String::new(), "");
    for word in name.split(' ') {
        let is_joined = last.is_empty() || is_letter(last) && is_letter(word);
        title.extend((!is_joined).then_some(' '));
        let is_small = !last.is_empty()
            && !is_letter(word)
            && Roles::of(word, Lang::ENGLISH).has(Part::Function);
        title += &if is_small { word.to_owned() } else { capitalised(word) };
        last = word;
    }
    title
}

pub fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Katakana as English spells Japanese names: in Hepburn's way, without marks for long vowels.
pub fn hepburn(kana: &str) -> String {
    let mut roman = String::new();
    let mut doubles = false;
    for letter in kana.chars() {
        let syllable = any_ascii::any_ascii_char(letter).to_lowercase();
        match letter {
            'ッ' => doubles = true,
            'ー' => {}
            'ャ' | 'ュ' | 'ョ' => {
                roman.pop();
                let is_palatal = ["sh", "ch", "j"].iter().any(|start| roman.ends_with(start));
                roman.extend(syllable.chars().skip(is_palatal.into()));
            }
            _ => {
                roman.extend(syllable.chars().take(std::mem::take(&mut doubles).into()));
                roman.push_str(&syllable);
            }
        }
    }
    capitalised(&roman.replace("ou", "o").replace("oo", "o").replace("uu", "u"))
}
