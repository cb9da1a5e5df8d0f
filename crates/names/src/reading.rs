//! A word's sounds, and the places where a clitic or an ending may be cut off.

use std::sync::LazyLock;

use coreflow_core::text::{Affixes, Clitics, Side};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::sounds::{Sounds, Writing, initial_of, sounds_of};
use crate::spelling::Spelt;
use crate::tokens::{Kind, Token};
use crate::vocabulary::{Grammar, affixes_of_all, english_root};

pub struct Reading {
    pub token: Token,
    pub sounds: Sounds,
    /// See [`Spelt`].
    prefixes: u8,
    endings: u8,
}

impl Reading {
    pub fn new(token: Token, is_first: bool, is_person: bool) -> Self {
        let mut sounds = if token.kind == Kind::Acronym && token.letters() < 4 {
            let letters = token.lower.chars().map(initial_of).filter(|letter| *letter != 0);
            letters.map(|letter| letter | 0x60).collect()
        } else {
            sounds_of(&token.lower)
        };
        if sounds.is_empty() {
            // Digits and letters without a reading still tell one name from another.
            let hash = xxh3_64(token.lower.as_bytes()).to_le_bytes();
            sounds.extend(hash.iter().map(|byte| b"bdklmnrs"[usize::from(byte % 8)]));
        }
        let (mut prefixes, mut endings) = (0, 0);
        if !matches!(token.kind, Kind::Acronym | Kind::Initial) {
            endings = Grammar::of(token.lang).endings(&sounds, is_person);
            let stem = sounds.len() - endings.checked_ilog2().unwrap_or(0) as usize;
            for length in prefix_lengths(&token, is_first, is_person) {
                if length < 8 && length + 2 + usize::from(length < 2) <= stem {
                    prefixes |= 1 << length;
                }
            }
        }
        Self { token, sounds, prefixes, endings }
    }

    /// With the articles and endings of a common word.
    pub fn as_common_word(&self, is_first: bool) -> Self {
        Self::new(self.token.clone(), is_first, false)
    }

    pub fn spelt(&self) -> Spelt<'_> {
        let Self { prefixes, endings, .. } = *self;
        Spelt { writing: self.token.writing, sounds: &self.sounds, prefixes, endings }
    }

    /// The form under which the word is counted: without an article, but with its ending.
    pub fn bare_form(&self) -> &[u8] {
        match self.token.writing {
            Writing::Han => self.token.lower.as_bytes(),
            _ => Spelt { endings: 0, ..self.spelt() }.stem(),
        }
    }

    /// The forms under which a model may know the word, the fullest first.
    pub fn forms(&self) -> impl Iterator<Item = &[u8]> {
        let spelt = self.spelt();
        let cuts = spelt.ends().flat_map(move |end| spelt.starts().map(move |start| start..end));
        cuts.map(|cut| match self.token.writing {
            Writing::Han => self.token.lower.as_bytes(),
            _ => &self.sounds[cut],
        })
    }

    /// The form under which a model knows an English word.
    pub fn english_form(&self, is_person: bool) -> Sounds {
        let lower = &self.token.lower;
        if is_person { Sounds::from_slice(lower.as_bytes()) } else { english_root(lower) }
    }

    /// How many sounds a stock first part has, such as that of Abdulaziz and Abdulrahman. Only the
    /// rest tells such names apart.
    pub fn stock_start(&self) -> usize {
        static STARTS: LazyLock<Affixes> =
            LazyLock::new(|| affixes_of_all("stock-start", Side::Start));
        let lower = &self.token.lower;
        let start = STARTS.strip(lower, 1).map(|rest| &lower[..lower.len() - rest.len()]);
        start.map_or(0, |start| sounds_of(start).len().min(self.sounds.len() - 1))
    }
}

/// The lengths of the articles and proclitics that a word may start with. In the scripts that have
/// them, a letter is a sound.
fn prefix_lengths(token: &Token, is_first: bool, is_person: bool) -> impl Iterator<Item = usize> {
    let (clitics, grammar, word) = (Clitics::of(token.lang), Grammar::of(token.lang), &token.lower);
    let may_lead = (is_first || !is_person) && grammar.rare_proclitics.strip(word, 0).is_none();
    let articles = clitics.articles.stems(word, 1).filter(move |_| may_lead && !is_person);
    let length = |rest: &str| word[..word.len() - rest.len()].chars().count();
    let proclitics = clitics.proclitics.stems(word, 1).filter(move |_| may_lead).map(length);
    // A person's name has the article only where family names take it.
    let of_people = clitics.articles.stems(word, 1).filter(move |rest| {
        let is_plain = |article| word.strip_suffix(rest) == Some(article);
        is_person && grammar.article.is_some_and(|article| may_lead || is_plain(article))
    });
    articles.chain(of_people).map(length).chain(proclitics.filter(|length| *length == 1))
}

/// A hash of a name's stems, the same for its inflected forms.
pub fn stems_key(readings: &[Reading], is_person: bool) -> u64 {
    readings.iter().fold(u64::from(is_person), |hash, reading| {
        let is_han = reading.token.writing == Writing::Han;
        xxh3_64_with_seed(if is_han { reading.bare_form() } else { reading.spelt().stem() }, hash)
    })
}
