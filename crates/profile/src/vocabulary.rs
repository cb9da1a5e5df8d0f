//! The words that describe people and organisations, from each language's `roles.txt`.

use std::sync::LazyLock;

use coreflow_core::document::Lang;
use coreflow_core::languages::{self, PerLanguage};
use coreflow_core::text::{Clitics, fold, words};
use coreflow_lexicon::{Term, stem_of};
use hashbrown::{HashMap, HashSet};

const FILE: &str = "roles";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    /// An office or a trade.
    Role,
    /// A role that gives way to any other beside it: "Prince", "General".
    Rank,
    /// "Deputy". Alone, some are roles.
    Modifier,
    /// "Energy", "tennis".
    Field,
    /// What an organisation is: "party".
    Kind,
    Former,
    /// "Of", which ties a name as well as a role to a body or a place.
    Origin,
    /// "At", which ties only a role.
    Link,
    /// "To": the place after it is nobody's own.
    Toward,
    Possessive,
    /// "Is", which opens a description as a comma does.
    Copula,
    /// An article, or another word that says nothing here.
    Filler,
}

const CLASSES: [(&str, Class); 12] = [
    ("role", Class::Role),
    ("rank", Class::Rank),
    ("modifier", Class::Modifier),
    ("field", Class::Field),
    ("kind", Class::Kind),
    ("former", Class::Former),
    ("origin", Class::Origin),
    ("link", Class::Link),
    ("toward", Class::Toward),
    ("possessive", Class::Possessive),
    ("copula", Class::Copula),
    ("filler", Class::Filler),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word {
    pub class: Class,
    /// In English, with `_` for a space.
    pub gloss: &'static str,
}

pub struct Vocabulary {
    lang: Lang,
    /// By a phrase's first word: its other words and its meaning, the longest first.
    phrases: HashMap<String, Vec<(Vec<String>, Word)>>,
    /// Stems would join words that differ here, as "minister" and "ministers" do.
    is_unstemmed: bool,
    adjectives: HashSet<&'static str>,
    /// "Told", before an outlet.
    pub citing: Vec<&'static str>,
    /// The role opens its phrase, as in "ministre des Finances".
    pub is_head_first: bool,
    /// A title stands right after the name, as in Japanese.
    pub title_follows: bool,
}

impl Vocabulary {
    pub fn of(lang: Lang) -> &'static Self {
        static VOCABULARIES: PerLanguage<Vocabulary> = PerLanguage::new(Vocabulary::read);
        VOCABULARIES.get(lang)
    }

    fn read(lang: Lang) -> Self {
        let has = |habit| languages::list(lang, FILE, "habits").any(|it| it == habit);
        let countries = languages::lines(lang, "countries");
        let mut vocabulary = Self {
            lang,
            phrases: HashMap::new(),
            is_unstemmed: has("unstemmed"),
            adjectives: countries
                .filter_map(|(_, others)| others.split_whitespace().next())
                .collect(),
            citing: languages::list(lang, FILE, "citing").collect(),
            is_head_first: has("head-first"),
            title_follows: has("title-follows"),
        };
        for (key, items) in languages::lines(lang, FILE) {
            for item in items.split_whitespace() {
                // `form=gloss` under a class, or else the item is its own gloss.
                let (form, gloss) = item.split_once('=').unwrap_or((item, item));
                let Some(word) = class_named(key).map(|class| Word { class, gloss }) else {
                    continue;
                };
                let mut keys = words(form).map(|it| vocabulary.key(it.text)).collect::<Vec<_>>();
                let first = keys.remove(0);
                let proclitics = languages::list(lang, "clitics", "proclitic")
                    .filter(|_| vocabulary.is_unstemmed && word.class == Class::Role);
                for proclitic in Vec::from_iter(proclitics.chain([""])) {
                    vocabulary
                        .phrases
                        .entry(format!("{proclitic}{first}"))
                        .or_default()
                        .push((keys.clone(), word));
                }
            }
        }
        for phrases in vocabulary.phrases.values_mut() {
            phrases.sort_by_key(|(rest, _)| std::cmp::Reverse(rest.len()));
        }
        vocabulary
    }

    pub fn key(&self, word: &str) -> String {
        match self.is_unstemmed {
            true => Clitics::of(self.lang).without_article(&fold(word)).to_owned(),
            false => stem_of(word, self.lang),
        }
    }

    /// Whether the key of a place is that of an adjective before its noun.
    pub fn is_adjective(&self, key: &str) -> bool {
        self.adjectives.contains(key)
    }

    /// The longest phrase that these keys begin with, and its length.
    pub fn find(&self, keys: &[String]) -> Option<(Word, usize)> {
        let (first, later) = keys.split_first()?;
        let found = self.phrases.get(first)?.iter().find(|(rest, _)| later.starts_with(rest));
        found.map(|(rest, word)| (*word, 1 + rest.len()))
    }
}

fn class_named(key: &str) -> Option<Class> {
    CLASSES.iter().find(|(name, _)| *name == key).map(|(_, class)| *class)
}

/// Whether a line of the English file lists this word.
pub fn is_listed(key: &str, gloss: &str) -> bool {
    static LISTED: LazyLock<HashSet<(&str, &str)>> = LazyLock::new(|| {
        let lines = languages::lines(Lang::ENGLISH, FILE);
        lines.flat_map(|(key, items)| items.split_whitespace().map(move |it| (key, it))).collect()
    });
    let listed: &HashSet<(&str, &str)> = &LISTED;
    listed.contains(&(key, gloss))
}

/// The word that the lexicon's translation stands for, if its stem has no other meaning.
pub fn translated(term: Term) -> Option<Word> {
    static WORDS: LazyLock<HashMap<Term, Word>> = LazyLock::new(|| {
        let listed = languages::list(Lang::ENGLISH, FILE, "translated").filter_map(|gloss| {
            let (word, _) = Vocabulary::of(Lang::ENGLISH).find(&[gloss.to_owned()])?;
            Some((Term::of_stem(&stem_of(gloss, Lang::ENGLISH)), word))
        });
        listed.collect()
    });
    WORDS.get(&term).copied()
}
