//! One spelling of a name, and how well it fits a fuller one.

use smallvec::SmallVec;

use crate::inflection::Endings;
use crate::letters::spell;
use crate::tokens::{Shape, Tie, Tokens};
use coreflow_core::document::EntityType;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gender {
    Female,
    Male,
}

/// How a shorter name fits a fuller one; the later, the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// A given name, an acronym or the head of an organisation's name.
    Loose,
    Inflected,
    Exact,
}

pub struct Word {
    pub letters: SmallVec<[char; 12]>,
    shape: Shape,
}

pub struct Form {
    pub entity_type: EntityType,
    /// Without titles, legal forms and possessives.
    pub words: SmallVec<[Word; 3]>,
    /// What a title such as "Mrs" says.
    pub gender: Option<Gender>,
    /// The hash of "Jr" or the like.
    generation: Option<u64>,
}

/// Words that can be left off either end of an organisation's name, as they fold.
const DROPPABLE: &[&str] = &[
    "the",
    "inc",
    "corp",
    "corporation",
    "co",
    "company",
    "ltd",
    "limited",
    "llc",
    "plc",
    "group",
    "holding",
    "holdings",
    "party",
    "ag",
    "gmbh",
    "sa",
    "srl",
    "spa",
    "nv",
    "fc",
    "ооо",
    "оао",
    "пао",
    "зао",
    "ао",
    "شركة",
    "صحيفة",
    "مجلة",
    "قناة",
    "شبكة",
    "نادي",
];
/// The first word of a name that ends in one of these names the body that it belongs to.
const BRANCHES: &[&str] = &["committee", "subcommittee", "commission", "department", "office"];
const GENERATIONS: &[&str] =
    &["jr", "sr", "junior", "senior", "ii", "iii", "iv", "младшии", "الابن"];
/// A name longer than this is compared by its first words only.
const MOST_WORDS: usize = 16;

impl Gender {
    pub fn of_title(folded: &[char]) -> Option<Self> {
        let is_one_of = |titles: &[&str]| titles.iter().any(|title| spell(folded, title));
        if is_one_of(&["mrs", "ms", "miss", "lady", "frau", "mme", "doamna", "госпожа", "السيدة"])
        {
            Some(Self::Female)
        } else if is_one_of(&["mr", "sir", "lord", "herr", "domnul", "господин", "السيد"])
        {
            Some(Self::Male)
        } else {
            None
        }
    }
}

impl Form {
    pub fn new(text: &str, entity_type: EntityType, gender: Option<Gender>) -> Self {
        let tokens = Tokens::new(text);
        let mut form = Self { entity_type, words: SmallVec::new(), gender, generation: None };
        for token in tokens.words().take(MOST_WORDS) {
            let (letters, shape) = (tokens.letters(token), token.shape);
            let is_ending = token.tie != Tie::None && shape == Shape::Lower && letters.len() <= 4;
            if is_ending || letters.is_empty() {
                continue;
            }
            let is_person = form.entity_type == EntityType::Person;
            let is_generation = || GENERATIONS.iter().any(|word| spell(letters, word));
            if is_person && !form.words.is_empty() && is_generation() {
                form.generation = Some(token.hash);
            } else if is_person && shape == Shape::Upper && text[token.span.clone()].contains('.') {
                let initial =
                    |&letter| Word { letters: [letter][..].into(), shape: Shape::Initial };
                form.words.extend(letters.iter().map(initial));
            } else {
                form.words.push(Word { letters: without_article(letters).into(), shape });
            }
        }
        form.drop_outer_words();
        form
    }

    fn drop_outer_words(&mut self) {
        let is_droppable =
            |word: &Word| DROPPABLE.iter().any(|listed| spell(&word.letters, listed));
        if self.entity_type == EntityType::Person {
            if let [title, _, ..] = &self.words[..]
                && let Some(gender) = Gender::of_title(&title.letters)
            {
                self.gender = Some(gender);
                self.words.remove(0);
            }
            return;
        }
        while self.words.len() > 1 && self.words.last().is_some_and(is_droppable) {
            self.words.pop();
        }
        if self.words.len() > 1 && is_droppable(&self.words[0]) {
            self.words.remove(0);
        }
    }

    /// A guess from the given name's last letter, good only for choosing among namesakes.
    pub fn likely_gender(&self) -> Option<Gender> {
        let [given, _, ..] = &self.words[..] else { return None };
        Some(if matches!(given.letters.last()?, 'a' | 'а' | 'я' | 'ة' | 'ا') {
            Gender::Female
        } else {
            Gender::Male
        })
    }

    /// The letters of a name like `NATO`.
    pub fn acronym(&self) -> Option<&[char]> {
        match &self.words[..] {
            [word] if matches!(word.shape, Shape::Upper | Shape::Mixed) => Some(&word.letters),
            _ => None,
        }
    }

    /// How this name fits one that has at least as many words.
    pub fn fit(&self, fuller: &Self, endings: Endings) -> Option<Fit> {
        if self.entity_type != fuller.entity_type {
            None
        } else if self.entity_type == EntityType::Person {
            self.fit_person(fuller, endings)
        } else if self.words.len() == fuller.words.len() {
            let fits =
                self.words.iter().zip(&fuller.words).map(|(one, other)| one.fit(other, endings));
            let is_short =
                || self.abbreviates_compound(fuller) || fuller.abbreviates_compound(self);
            fits.min().flatten().or_else(|| is_short().then_some(Fit::Loose))
        } else {
            let fits = self.abbreviates(fuller)
                || self.is_head_of(fuller, endings)
                || self.is_compound_of(fuller, endings);
            fits.then_some(Fit::Loose)
        }
    }

    fn fit_person(&self, fuller: &Self, endings: Endings) -> Option<Fit> {
        if let [only] = &self.words[..] {
            let (surname, given) = fuller.words.split_last()?;
            let as_given = || given.iter().find_map(|word| only.fit(word, endings));
            let fit = only.fit(surname, endings).or_else(|| as_given().map(|_| Fit::Loose))?;
            return match (self.generation, fuller.generation) {
                (own, other) if own == other => Some(fit),
                (None, _) => Some(Fit::Loose),
                _ => None,
            };
        }
        let mut unused: SmallVec<[&Word; 8]> = fuller.words.iter().collect();
        let (mut worst, mut shares_a_word) = (Fit::Exact, false);
        for word in self.words.iter().rev() {
            let whole = unused
                .iter()
                .enumerate()
                .filter_map(|(index, other)| word.fit(other, endings).map(|fit| (fit, index)));
            let (fit, index) = whole.max().or_else(|| {
                let index = unused.iter().position(|other| word.is_short_for(other))?;
                Some((Fit::Loose, index))
            })?;
            shares_a_word |= fit > Fit::Loose && word.shape != Shape::Initial;
            worst = worst.min(fit);
            unused.remove(index);
        }
        // A father and son may differ by one more initial.
        let is_initial = |word: &Word| word.shape == Shape::Initial;
        let initials_differ =
            self.words[1..].iter().any(is_initial) && unused.into_iter().any(is_initial);
        (shares_a_word && !initials_differ && self.generation == fuller.generation).then_some(worst)
    }

    /// Whether this is made of the initials of the fuller name, with or without its small words.
    fn abbreviates(&self, fuller: &Self) -> bool {
        let Some(mut rest) = self.acronym() else { return false };
        for word in &fuller.words {
            match rest {
                [first, others @ ..] if *first == word.letters[0] => rest = others,
                _ if word.shape == Shape::Lower && word.letters.len() <= 4 => {}
                _ => return false,
            }
        }
        rest.is_empty()
    }

    /// The places at which a body's name of one long word may be a clipped word and a whole one.
    fn seams(&self) -> impl Iterator<Item = (&[char], &[char])> {
        let letters = match &self.words[..] {
            [only]
                if only.shape == Shape::Title && self.entity_type == EntityType::Organisation =>
            {
                &only.letters[..]
            }
            _ => &[],
        };
        (3..=5)
            .filter_map(|seam| letters.split_at_checked(seam))
            .filter(|(_, last)| last.len() >= 4)
    }

    /// "Госдума" for "Государственная дума".
    fn is_compound_of(&self, fuller: &Self, endings: Endings) -> bool {
        let [first, .., last] = &fuller.words[..] else { return false };
        self.seams().any(|(clipped, whole)| {
            first.letters.starts_with(&clipped[..3])
                && (whole == &last.letters[..] || endings.relate(whole, &last.letters))
        })
    }

    /// "ГД" for "Госдума".
    fn abbreviates_compound(&self, compound: &Self) -> bool {
        let Some(&[first, second]) = self.acronym() else { return false };
        compound.seams().any(|(clipped, whole)| clipped[0] == first && whole[0] == second)
    }

    /// "The Commission" for the "Harbour Safety Commission".
    fn is_head_of(&self, fuller: &Self, endings: Endings) -> bool {
        let ([only], [first, .., last]) = (&self.words[..], &fuller.words[..]) else {
            return false;
        };
        let is_branch = || BRANCHES.iter().any(|branch| spell(&last.letters, branch));
        self.entity_type == EntityType::Organisation
            && only.shape == Shape::Title
            && (only.fit(first, endings).is_some() && !is_branch()
                || only.fit(last, endings).is_some())
    }
}

impl Word {
    fn fit(&self, other: &Self, endings: Endings) -> Option<Fit> {
        let is_acronym = self.shape == Shape::Upper && other.shape == Shape::Upper;
        if self.letters == other.letters {
            Some(Fit::Exact)
        } else {
            (!is_acronym && endings.relate(&self.letters, &other.letters)).then_some(Fit::Inflected)
        }
    }

    /// An initial or a clipped given name, in either direction.
    fn is_short_for(&self, other: &Self) -> bool {
        let (short, long) =
            if self.letters.len() < other.letters.len() { (self, other) } else { (other, self) };
        let is_clipped = short.letters.len() >= 3 && long.letters.len() >= short.letters.len() + 3;
        (short.shape == Shape::Initial || is_clipped) && long.letters.starts_with(&short.letters)
    }
}

fn without_article(letters: &[char]) -> &[char] {
    match letters {
        ['ا', 'ل', rest @ ..] if rest.len() >= 3 => rest,
        _ => letters,
    }
}
