//! Reading the name of anything but a person: acronyms, compounds, numbers and legal forms.

use std::sync::LazyLock;

use coreflow_core::document::Lang;
use coreflow_core::memo::Memo;

use crate::sounds::{LONGEST_WORD, Writing};
use crate::tokens::{Case, Kind, MOST_WORDS, Token, Tokens};
use crate::vocabulary::{Grammar, Part, country_named, hash_in, letter_named};

/// The words of a tidy text that tell one organisation or place from another.
pub fn read(text: &str, lang: Lang) -> Tokens {
    let mut tokens = Tokens::split(text, false, lang);
    join_letters(&mut tokens.words, lang);
    tokens.take_legal_form();
    spell_out_abbreviations(&mut tokens.words);
    split_compounds(&mut tokens.words);

    let count = tokens.words.len();
    let number = |at: usize, word: &Token| {
        let placed = count > 1 && (word.letters() > 1 || at + 1 == count);
        word.number().or_else(|| word.roman_number().filter(|_| placed))
    };
    let words = tokens.words.iter().enumerate();
    tokens.numbers = words.filter_map(|(at, word)| number(at, word)).collect();
    tokens.drop(|at, word| number(at, word).is_some());

    let shouted = tokens.words.iter().all(|word| word.case == Case::Upper);
    let count = tokens.words.len();
    tokens.drop(|at, word| {
        let telling = word.case == Case::Upper && !shouted && (at > 0 || word.letters() > 1);
        word.is(Part::Function) && !telling && at + 1 < count
    });
    if let [first, .., last] = &mut tokens.words[..]
        && first.letters() > 3
        && is_tail(last)
    {
        last.kind = Kind::Epithet;
    }
    let longest = if shouted && tokens.words.len() > 1 { 3 } else { 5 };
    for word in &mut tokens.words {
        if word.kind == Kind::Plain && word.case == Case::Upper && word.letters() <= longest {
            word.kind = Kind::Acronym;
        }
    }
    tokens.words.truncate(MOST_WORDS);
    tokens
}

/// The end of "Norvex.com" or "Norvex TV", which is often left out.
fn is_tail(last: &Token) -> bool {
    let longest = if last.case == Case::Lower { 3 } else { 2 };
    (2..=longest).contains(&last.lower.len())
        && last.lower.is_ascii()
        && country_named(&last.lower).is_none()
}

/// "B. B. C." and its spelling in the names of its letters become one word.
fn join_letters(words: &mut Vec<Token>, lang: Lang) {
    let letter = |word: &Token| match word.case {
        Case::Upper if word.is_letter() => word.lower.chars().next(),
        _ => letter_named(&word.lower),
    };
    for word in words.iter_mut().filter(|word| word.writing > Writing::Greek) {
        if let Some(letters) = run_of_letters(&word.lower).filter(|letters| letters.len() > 2) {
            *word = Token::new(&letters.to_uppercase(), lang);
        }
    }
    let mut at = 0;
    while at + 1 < words.len() {
        let letters: String = words[at..].iter().map_while(letter).collect();
        let count = letters.chars().count();
        if count > 1 {
            words.splice(at..at + count, [Token::new(&letters.to_uppercase(), lang)]);
        }
        at += 1;
    }
}

/// The letters of a word that is nothing but their names, as "बीबीसी" is.
fn run_of_letters(mut word: &str) -> Option<String> {
    let mut letters = String::new();
    while !word.is_empty() {
        let ends = word.char_indices().take(4).map(|(at, letter)| at + letter.len_utf8());
        let (end, letter) =
            ends.filter_map(|end| Some((end, letter_named(&word[..end])?))).last()?;
        letters.push(letter);
        word = &word[end..];
    }
    Some(letters)
}

/// "Минздрав" becomes "ministry" and "health".
fn spell_out_abbreviations(words: &mut Vec<Token>) {
    for at in (0..words.len()).rev() {
        if let Some(english) = Grammar::of(words[at].lang).spell_out(&words[at].lower) {
            words.splice(at..=at, english.map(|word| Token::new(word, Lang::ENGLISH)));
        }
    }
}

/// "Handelskammer" and "Еврокомиссия" are two words in most other languages.
fn split_compounds(words: &mut Vec<Token>) {
    static SEAMS: LazyLock<Memo> = LazyLock::new(Memo::default);
    for at in (0..words.len()).rev() {
        let Token { lower, lang, case, .. } = &words[at];
        let heads = &Grammar::of(*lang).heads;
        if *case == Case::Upper || heads.is_empty() || lower.chars().nth(6).is_none() {
            continue;
        }
        let find = || {
            let mut cuts = lower.char_indices().skip(3).map(|(cut, _)| cut).take(LONGEST_WORD);
            cuts.find(|&cut| cut > 3 && heads.of(&lower[cut..]) != 0).unwrap_or(0) as i16
        };
        if let cut @ 1.. = SEAMS.get_or(hash_in(*lang, lower), find) as usize {
            let parts = [&lower[..cut], &lower[cut..]].map(|part| Token::new(part, *lang));
            words.splice(at..=at, parts);
        }
    }
}
