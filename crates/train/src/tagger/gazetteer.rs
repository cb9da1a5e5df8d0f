//! The lexicon's names, from name lists, dictionaries and WordNet.

use hashbrown::{HashMap, HashSet};

use super::corpus::Translation;
use super::vocabulary::Vocabulary;
use coreflow_annotate::crf::arabic::is_arabic;
use coreflow_annotate::crf::lexicon::{
    Hint, Listing, PHRASE_GOES_ON, Shelf, rough_hash, stem, trigrams,
};
use coreflow_annotate::crf::reading::LONGEST_PHRASE;
use coreflow_annotate::crf::tags::Kind;
use coreflow_annotate::letters::{self, mix};
use coreflow_annotate::tokens::{Shape, Tokens};
use coreflow_core::document::Lang;

/// An organisation that is in this many lists is known by its initials too.
const KNOWN_BY_INITIALS: u32 = 17;

fn initials(name: &str) -> String {
    let long_words = name.split(' ').filter(|word| word.chars().count() > 3);
    long_words.flat_map(|word| word.chars().take(1).flat_map(char::to_uppercase)).collect()
}

/// How often a word is in each role.
#[derive(Clone, Copy, Default)]
struct Roles {
    given: u32,
    surname: u32,
    place: u32,
    body: u32,
    in_body: u32,
}

impl Roles {
    fn listing(self) -> Listing {
        let level =
            |count: u32, steps: [u32; 3]| steps.partition_point(|&step| step <= count) as u8;
        Listing {
            given: level(self.given, [1, 4, 20]),
            surname: level(self.surname, [1, 4, 12]),
            place: level(self.place, [1, 5, 14]),
            body: level(2 * self.body + self.in_body.min(1), [1, 2, 8]),
            inflected: false,
        }
    }

    fn add(&mut self, other: Self) {
        self.given += other.given;
        self.surname += other.surname;
        self.place = self.place.max(other.place);
        self.body = self.body.max(other.body);
        self.in_body += other.in_body;
    }
}

/// A listed name as running text would have it: "Veld, Anna" is "Anna Veld".
pub fn in_order(name: &str, kind: Kind) -> String {
    match name.split_once(", ") {
        Some((surname, given)) if kind == Kind::Person => format!("{given} {surname}"),
        Some((first, _)) => first.to_owned(),
        None => name.to_owned(),
    }
}

/// The table's entries for hints. Words that fold alike share their mean.
pub fn hint_entries(hints: &[(String, Hint)]) -> impl Iterator<Item = (u64, u16)> {
    let mut alike = HashMap::<u64, Vec<Hint>>::new();
    for (word, hint) in hints {
        let shelf =
            if word.chars().all(char::is_uppercase) { Shelf::AcronymHint } else { Shelf::Hint };
        alike.entry(shelf.key(&letters::folded(word).collect::<Vec<_>>())).or_default().push(*hint);
    }
    alike.into_iter().map(|(key, hints)| {
        let total = |kind: usize| hints.iter().map(|hint| usize::from(hint.0[kind])).sum::<usize>();
        (key, Hint(std::array::from_fn(|kind| (total(kind) / hints.len()) as u8)).pack())
    })
}

#[derive(Default)]
pub struct Gazetteer {
    words: HashMap<Vec<char>, Roles>,
    phrases: HashMap<u64, u16>,
}

impl Gazetteer {
    /// Takes the English side of every row, and the other side where it is one of `languages`.
    /// A row without a type takes that of its English name elsewhere.
    pub fn new(rows: &[&Translation], languages: &[Lang]) -> Self {
        // The number of lists that have a name stands for its fame.
        let mut fame = HashMap::<String, [u32; 3]>::new();
        for (row, kind) in rows.iter().filter_map(|row| Some((row, row.kind?))) {
            fame.entry(row.english.to_lowercase()).or_default()[kind as usize] += 1;
        }
        let mut gazetteer = Self::default();
        let mut taken = HashSet::new();
        for row in rows {
            let Some(fame) = fame.get(&row.english.to_lowercase()) else { continue };
            let Some(kind) =
                row.kind.or_else(|| Kind::ALL.into_iter().max_by_key(|&kind| fame[kind as usize]))
            else {
                continue;
            };
            let source = languages.contains(&row.lang).then_some((&row.source, row.lang));
            for (name, lang) in [(&row.english, Lang::ENGLISH)].into_iter().chain(source) {
                if taken.insert((name, kind as u8)) {
                    gazetteer.add(name, lang, kind, fame[kind as usize]);
                    if kind == Kind::Organisation
                        && fame[kind as usize] >= KNOWN_BY_INITIALS
                        && !is_arabic(lang)
                    {
                        gazetteer.add(&initials(name), lang, kind, fame[kind as usize]);
                    }
                }
            }
        }
        gazetteer.spread_fame(rows, languages);
        gazetteer
    }

    /// Lists of single words give no counts, so each takes those of its English spelling.
    fn spread_fame(&mut self, rows: &[&Translation], languages: &[Lang]) {
        let is_single = |row: &&&Translation| {
            row.kind.is_none_or(|kind| kind == Kind::Person)
                && languages.contains(&row.lang)
                && !row.source.contains(' ')
                && !row.source.is_ascii()
                && row.english.starts_with(char::is_lowercase)
        };
        let mut raised = Vec::new();
        for row in rows.iter().filter(is_single) {
            let english = self.words.get(&letters::folded(&row.english).collect::<Vec<_>>());
            raised.push((
                letters::folded(&row.source).collect(),
                english.copied().unwrap_or_default(),
            ));
        }
        for (word, english) in raised {
            let roles = self.words.entry(word).or_default();
            roles.given = roles.given.max(english.given / 2);
            roles.surname = roles.surname.max(english.surname / 2).max(1);
            roles.place = roles.place.max(english.place / 2);
        }
    }

    fn add(&mut self, name: &str, lang: Lang, kind: Kind, fame: u32) {
        let tokens = Tokens::new(&in_order(name, kind));
        let has_capitals = tokens.words().any(|word| word.shape.has_capital());
        let count = tokens.words().count();
        let mut phrase = 0;
        for (index, word) in tokens.words().enumerate() {
            let letters = tokens.letters(word);
            if kind != Kind::Person && count <= LONGEST_PHRASE {
                let hash = if is_arabic(lang) { word.hash } else { rough_hash(letters) };
                phrase = if index == 0 { hash } else { mix(phrase, hash) };
                if index > 0 {
                    let bit = if index + 1 == count { 1 << kind as u8 } else { PHRASE_GOES_ON };
                    *self.phrases.entry(phrase).or_default() |= bit;
                }
            }
            let role = match kind {
                _ if letters.len() < 2 || has_capitals && word.shape == Shape::Lower => continue,
                Kind::Person if index + 1 < count => Roles { given: 1, ..Roles::default() },
                Kind::Person => Roles {
                    surname: if count > 1 { fame.div_ceil(6) } else { 1 },
                    ..Roles::default()
                },
                Kind::Location if count == 1 => Roles { place: fame, ..Roles::default() },
                Kind::Location => continue,
                Kind::Organisation if count == 1 => Roles { body: fame, ..Roles::default() },
                Kind::Organisation => Roles { in_body: 1, ..Roles::default() },
            };
            self.words.entry(letters.to_vec()).or_default().add(role);
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = (u64, u16)> {
        let mut stems = HashMap::<&[char], Roles>::new();
        for (word, roles) in &self.words {
            if stem(word).len() < word.len()
                && roles.listing().strength() > u8::from(roles.place == 0)
            {
                stems.entry(stem(word)).or_default().add(*roles);
            }
        }
        let stems = stems
            .into_iter()
            .map(|(stem, roles)| (Shelf::NameStem.key(stem), roles.listing().pack()));
        let words =
            self.words.iter().map(|(word, roles)| (Shelf::Name.key(word), roles.listing().pack()));
        let phrases =
            self.phrases.iter().map(|(&hash, &bits)| (mix(hash, Shelf::Phrase.salt()), bits));
        words.chain(stems).chain(phrases)
    }

    /// For each three letters, the log odds in tenths that they are in a name and not in a word.
    pub fn trigram_entries(&self, arabic: &Vocabulary) -> impl Iterator<Item = (u64, u16)> {
        let mut counts = HashMap::<u64, [f64; 2]>::new();
        let mut totals = [1.0; 2];
        let is_uncased = |word: &&Vec<char>| {
            word.iter().all(|&letter| letters::classify(letter).class == letters::Class::Uncased)
        };
        let names = self.words.keys().filter(is_uncased).map(|name| (name.clone(), 0));
        let with_article = |word: &Vec<char>| [word.clone(), [&['ا', 'ل'], &word[..]].concat()];
        for (word, class) in
            names.chain(arabic.words.keys().flat_map(with_article).map(|word| (word, 1)))
        {
            for trigram in trigrams(&word) {
                counts.entry(trigram).or_default()[class] += 1.0;
                totals[class] += 1.0;
            }
        }
        let prior = totals[0] / totals[1];
        counts.into_iter().map(move |(trigram, [in_names, in_words])| {
            let odds = ((in_names / prior + 1.0) / (in_words + 1.0)).ln();
            (trigram, ((odds * 10.0).round() as i16).cast_unsigned())
        })
    }
}
