//! The legal form at either end of a firm's name, and the like letters before a club's.

use std::sync::LazyLock;

use coreflow_core::text::{Affixes, Side};
use xxhash_rust::xxh3::xxh3_64;

use crate::tokens::{Case, Token, Tokens};
use crate::vocabulary::{Part, affixes_of_all, club_kind};

/// The longer forms in lower case, sorted, each with its class. `models/gazetteer_lists.py` writes them.
static LISTED: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    let lines = include_str!("../../../models/legal-forms.txt").lines();
    lines.filter_map(|line| line.split_once('\t')).collect()
});

/// The class of a listed form. Lists cut long names short, so in capitals its last word may be clipped.
fn listed(words: &[Token]) -> Option<&'static str> {
    let last = words.last()?;
    let may_be_clipped = last.case == Case::Upper && last.letters() > 3;
    let opens = |form: &str, word: &Token| form.starts_with(&word.lower);
    let from = LISTED.partition_point(|form| form.0 < words[0].lower.as_str());
    let mut forms = LISTED[from..].iter().take_while(|form| opens(form.0, &words[0]));
    let is_it = |form: &&(&str, &str)| {
        let mut parts = form.0.split(' ');
        let agrees = |word: &Token| {
            let is_clipped = |part| may_be_clipped && std::ptr::eq(word, last) && opens(part, word);
            parts.next().is_some_and(|part| part == word.lower || is_clipped(part))
        };
        words.iter().all(agrees) && parts.next().is_none()
    };
    forms.find(is_it).map(|form| form.1)
}

impl Tokens {
    /// Takes the legal form off a name that has more than that.
    pub(crate) fn take_legal_form(&mut self) {
        static JOINED: LazyLock<[Affixes; 2]> = LazyLock::new(|| {
            [Side::Start, Side::End].map(|side| affixes_of_all("joined-legal", side))
        });
        let hash = |form: &str| xxh3_64(form.as_bytes()) as u16 | 1;
        let count = self.words.len();
        let closing = (1..count).find_map(|at| Some((at..count, listed(&self.words[at..])?)));
        let opening = || (2..count).rev().find_map(|at| Some((0..at, listed(&self.words[..at])?)));
        if let Some((words, class)) = closing.or_else(opening) {
            self.legal_form = hash(class);
            self.words.drain(words);
        }

        let count = self.words.len();
        let is_form = |at: usize, word: &Token| {
            count > 1 && word.is(Part::Legal) && (at == 0 || at + 2 >= count)
        };
        if let Some((_, word)) = self.words.iter().enumerate().find(|it| is_form(it.0, it.1)) {
            self.legal_form = hash(&word.lower);
            self.club = club_kind(&word.lower);
        }
        self.drop(is_form);
        for word in self.words.iter_mut().filter(|word| word.case == Case::Caseless) {
            if let Some(rest) = JOINED.iter().find_map(|forms| forms.strip(&word.lower, 2)) {
                *word = Token::new(rest, word.lang);
            }
        }
    }
}
