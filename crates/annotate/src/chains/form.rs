//! One spelling of a name, and how well it fits a fuller one.

use coreflow_core::document::{EntityType, Lang};
use coreflow_core::text::{Clitics, Gender, Script, title};
use smallvec::SmallVec;

use crate::inflection::Endings;
use crate::rules::Rules;
use crate::tokens::{Shape, Tie, Tokens};
use crate::well_known;

/// What the document's language says about names.
#[derive(Clone, Copy)]
pub struct Grammar {
    pub rules: &'static Rules,
    lang: Lang,
    clitics: &'static Clitics,
    of_people: &'static Endings,
    of_all: &'static Endings,
}

impl Grammar {
    pub fn of(lang: Lang) -> Self {
        let (of_people, of_all) = (Endings::of_people(lang), Endings::of(lang));
        Self { rules: Rules::of(lang), lang, clitics: Clitics::of(lang), of_people, of_all }
    }

    fn without_article(self, letters: &[char]) -> &[char] {
        if self.clitics.articles.is_empty() {
            return letters;
        }
        let word: String = letters.iter().collect();
        let bare = self.clitics.articles.strip(&word, 3).unwrap_or(&word);
        &letters[letters.len() - bare.chars().count()..]
    }
}

/// How a shorter name fits a fuller one; the later, the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// A given name, an acronym or the head of an organisation's name.
    Loose,
    Inflected,
    Exact,
}

pub struct FormWord {
    pub letters: SmallVec<[char; 12]>,
    shape: Shape,
}

pub struct Form {
    text: Box<str>,
    pub entity_type: EntityType,
    /// Without titles, legal forms and possessives.
    pub words: SmallVec<[FormWord; 3]>,
    /// What a title such as "Mrs" says.
    pub gender: Option<Gender>,
    /// The hash of "Jr" or the like.
    generation: Option<u64>,
    /// Of a well-known body.
    pub english_name: Option<&'static str>,
}

/// A name longer than this is compared by its first words only.
const MOST_WORDS: usize = 16;

/// What a word says of the gender of the person that it stands before, if it is a title.
pub fn gender_of_title(word: &str) -> Option<Gender> {
    title(&word.trim_end_matches('.').to_lowercase())?.gender
}

impl Form {
    pub fn new(
        text: &str,
        entity_type: EntityType,
        gender: Option<Gender>,
        grammar: Grammar,
    ) -> Self {
        let tokens = Tokens::new(text);
        let is_body = entity_type == EntityType::Organisation;
        let english_name = is_body.then(|| well_known::english_name(text, grammar.lang)).flatten();
        let mut form = Self {
            text: text.into(),
            entity_type,
            words: SmallVec::new(),
            gender,
            generation: None,
            english_name,
        };
        let mut words = tokens.words().take(MOST_WORDS).peekable();
        while let Some(token) = words.next() {
            let (letters, shape) = (tokens.letters(token), token.shape);
            let is_ending = token.tie != Tie::None && shape == Shape::Lower && letters.len() <= 4;
            if is_ending || letters.is_empty() {
                continue;
            }
            let is_person = form.entity_type == EntityType::Person;
            let is_generation = || grammar.rules.generations.contains(letters);
            let may_be_title = is_person && form.words.is_empty() && words.peek().is_some();
            if may_be_title && let Some(gender) = gender_of_title(&text[token.span.clone()]) {
                form.gender = Some(gender);
            } else if is_person && !form.words.is_empty() && is_generation() {
                form.generation = Some(token.hash);
            } else if is_person && shape == Shape::Upper && text[token.span.clone()].contains('.') {
                let initial =
                    |&letter| FormWord { letters: [letter][..].into(), shape: Shape::Initial };
                form.words.extend(letters.iter().map(initial));
            } else {
                form.words
                    .push(FormWord { letters: grammar.without_article(letters).into(), shape });
            }
        }
        if form.entity_type == EntityType::Person && form.words.len() == 2 && text.contains(',') {
            form.words.reverse();
        }
        form.drop_outer_words(grammar.rules);
        form
    }

    fn drop_outer_words(&mut self, rules: &Rules) {
        let is_person = self.entity_type == EntityType::Person;
        let is_optional = |word: &FormWord| !is_person && rules.optional.contains(&word.letters);
        while self.words.len() > 1 && self.words.last().is_some_and(is_optional) {
            self.words.pop();
        }
        if self.words.len() > 1 && is_optional(&self.words[0]) {
            self.words.remove(0);
        }
        let joined = if is_person { &rules.joined_titles } else { &rules.optional };
        for word in self.words.iter_mut().filter(|word| word.is_unspaced()) {
            let without =
                |affix| word.letters.strip_prefix(affix).or(word.letters.strip_suffix(affix));
            let shortest = joined.iter().filter_map(without).min_by_key(|rest| rest.len());
            if let Some(rest) = shortest.filter(|rest| rest.len() >= 2) {
                word.letters = rest.into();
            }
        }
    }

    /// Fuller names have more words, and in scripts without spaces more letters.
    pub fn fullness(&self) -> (usize, usize) {
        let unspaced = self.words.iter().filter(|word| word.is_unspaced());
        (self.words.len(), unspaced.map(|word| word.letters.len()).sum())
    }

    /// A guess from the given name's last letter, good only for choosing among namesakes.
    pub fn likely_gender(&self, rules: &Rules) -> Option<Gender> {
        let [given, _, ..] = &self.words[..] else { return None };
        let is_feminine = rules.feminine_endings.contains(&[*given.letters.last()?]);
        Some(if is_feminine { Gender::Feminine } else { Gender::Masculine })
    }

    /// The letters of a name like `NATO`.
    pub fn acronym(&self) -> Option<&[char]> {
        match &self.words[..] {
            [word] if matches!(word.shape, Shape::Upper | Shape::Mixed) => Some(&word.letters),
            _ => None,
        }
    }

    /// How this name fits one that has at least as many words.
    pub fn fit(&self, fuller: &Self, grammar: Grammar) -> Option<Fit> {
        let endings = grammar.of_all;
        if self.entity_type != fuller.entity_type {
            None
        } else if self.is_unspaced_part_of(fuller) {
            Some(Fit::Loose)
        } else if self.entity_type == EntityType::Person {
            self.fit_person(fuller, grammar.of_people)
        } else if self.words.len() == fuller.words.len() {
            let fits =
                self.words.iter().zip(&fuller.words).map(|(one, other)| one.fit(other, endings));
            let is_short =
                || self.abbreviates_compound(fuller) || fuller.abbreviates_compound(self);
            fits.min().flatten().or_else(|| is_short().then_some(Fit::Loose))
        } else {
            let fits = self.abbreviates(fuller) && self.may_stand_for(fuller, grammar.lang)
                || self.is_head_of(fuller, grammar)
                || self.is_core_of(fuller, grammar)
                || self.is_compound_of(fuller, endings);
            fits.then_some(Fit::Loose)
        }
    }

    fn fit_person(&self, fuller: &Self, endings: &Endings) -> Option<Fit> {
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
        let mut unused: SmallVec<[&FormWord; 8]> = fuller.words.iter().collect();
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
        let is_initial = |word: &FormWord| word.shape == Shape::Initial;
        let initials_differ =
            self.words[1..].iter().any(is_initial) && unused.into_iter().any(is_initial);
        (shares_a_word && !initials_differ && self.generation == fuller.generation).then_some(worst)
    }

    /// A well-known acronym fits the initials of other bodies by chance, above all a short one.
    fn may_stand_for(&self, fuller: &Self, lang: Lang) -> bool {
        let is_doubtful = self.words[0].letters.len() <= 2 || fuller.english_name.is_some();
        let listed = self.english_name.filter(|_| is_doubtful);
        listed.is_none_or(|english| well_known::means(&fuller.text, lang, english))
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
    fn is_compound_of(&self, fuller: &Self, endings: &Endings) -> bool {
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
    fn is_head_of(&self, fuller: &Self, Grammar { rules, of_all: endings, .. }: Grammar) -> bool {
        let ([only], [first, .., last]) = (&self.words[..], &fuller.words[..]) else {
            return false;
        };
        let is_branch = || rules.branches.contains(&last.letters);
        self.entity_type == EntityType::Organisation
            && only.shape != Shape::Lower
            && (only.shape != Shape::Uncased && only.fit(first, endings).is_some() && !is_branch()
                || only.fit(last, endings).is_some() && !fuller.has_small_word())
    }

    fn has_small_word(&self) -> bool {
        self.words[1..self.words.len() - 1]
            .iter()
            .any(|word| word.shape == Shape::Lower && word.letters.len() <= 3)
    }

    /// "Safety Commission" for the "Harbour Safety Commission": several words, with the head among them.
    fn is_core_of(&self, fuller: &Self, grammar: Grammar) -> bool {
        if self.entity_type != EntityType::Organisation
            || self.words.len() < 2
            || self.words.len() > fuller.words.len()
        {
            return false;
        }
        let is_head_last = grammar.rules.is_head_last && !fuller.has_small_word();
        let start = if is_head_last { fuller.words.len() - self.words.len() } else { 0 };
        self.words
            .iter()
            .zip(&fuller.words[start..])
            .all(|(one, other)| one.fit(other, grammar.of_all).is_some())
    }

    /// In Chinese, Japanese and Korean: the surname at the start of a full name, or two or three
    /// characters picked from an organisation's name.
    fn is_unspaced_part_of(&self, fuller: &Self) -> bool {
        let ([short], [long]) = (&self.words[..], &fuller.words[..]) else { return false };
        if !short.is_unspaced() || short.letters.len() >= long.letters.len() {
            return false;
        }
        let mut letters = long.letters.iter();
        match self.entity_type {
            EntityType::Person => long.letters.starts_with(&short.letters),
            EntityType::Organisation => {
                short.letters.len() <= 3
                    && !long.letters.starts_with(&short.letters)
                    && short.letters.iter().all(|letter| letters.any(|other| other == letter))
            }
            _ => false,
        }
    }
}

impl FormWord {
    fn is_unspaced(&self) -> bool {
        let is_unspaced = |script: Script| script.is_unspaced() || script == Script::Hangul;
        self.shape == Shape::Uncased && Script::of_char(self.letters[0]).is_some_and(is_unspaced)
    }

    fn fit(&self, other: &Self, endings: &Endings) -> Option<Fit> {
        let is_acronym = self.shape == Shape::Upper && other.shape == Shape::Upper;
        if self.letters == other.letters {
            Some(Fit::Exact)
        } else {
            (!is_acronym
                && (endings.relate(&self.letters, &other.letters) || self.is_misspelling_of(other)))
            .then_some(Fit::Inflected)
        }
    }

    /// One letter more, less or other in a long word. Where there are capitals, a last letter may tell a gender.
    fn is_misspelling_of(&self, other: &Self) -> bool {
        let (short, long) =
            if self.letters.len() < other.letters.len() { (self, other) } else { (other, self) };
        let (is_uncased, short, long) =
            (short.shape == Shape::Uncased, &short.letters, &long.letters);
        if long.len() > short.len() + 1 || short.len() < if is_uncased { 5 } else { 7 } {
            return false;
        }
        let shared = short.iter().zip(long).take_while(|(one, other)| one == other).count();
        if long.len() == short.len() {
            let is_inside = short.len() >= 7 && (2..short.len() - 1).contains(&shared);
            return is_inside && short[shared + 1..] == long[shared + 1..];
        }
        short[shared..] == long[shared + 1..] && (is_uncased || shared < short.len())
    }

    /// An initial or a clipped given name, in either direction.
    fn is_short_for(&self, other: &Self) -> bool {
        let (short, long) =
            if self.letters.len() < other.letters.len() { (self, other) } else { (other, self) };
        let is_clipped = short.letters.len() >= 3 && long.letters.len() >= short.letters.len() + 3;
        (short.shape == Shape::Initial || is_clipped) && long.letters.starts_with(&short.letters)
    }
}
