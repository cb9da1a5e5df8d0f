//! Reading a person's name: titles, numbers, compounds, order and the part that each word plays.

use coreflow_core::document::Lang;
use coreflow_core::text::Gender;
use smallvec::SmallVec;

use crate::sounds::Writing;
use crate::tokens::{Case, Kind, MOST_WORDS, Token, Tokens};
use crate::unspaced::spaced;
use crate::vocabulary::{
    Grammar, Part, Roles, is_family_name, is_patronymic, letter_named, ordinal,
};

const JUNIOR: u8 = 1;
const SENIOR: u8 = 2;

/// The words of a tidy text that tell one person from another, the given name first.
pub fn read(text: &str, lang: Lang) -> Tokens {
    let mut tokens = Tokens::split(&spaced(text), true, lang);
    if let [_, .., last] = &tokens.words[..]
        && (last.is(Part::Junior) || last.is(Part::Senior))
    {
        tokens.generation = if last.is(Part::Junior) { JUNIOR } else { SENIOR };
        tokens.words.pop();
    }
    tokens.drop(|at, word| at == 0 && word.is(Part::Of));
    tokens.drop_titles();
    tokens.take_regnal_number(Grammar::of(lang));
    tokens.mark_epithets(Grammar::of(lang));
    tokens.put_given_name_first();
    tokens.join_compounds();
    tokens.mark_fathers();
    tokens.drop_particles();
    tokens.mark_initials();
    tokens.mark_patronymic();
    tokens.split_family_name();
    tokens.words.truncate(MOST_WORDS);
    tokens
}

impl Token {
    fn is_office(&self) -> bool {
        let is_compound =
            || Grammar::of(self.lang).compound_offices.iter().any(|head| self.lower.contains(head));
        self.is(Part::Office) || self.lower.len() > 10 && is_compound()
    }

    fn is_title(&self) -> bool {
        [Part::Title, Part::Male, Part::Female].into_iter().any(|part| self.is(part))
            || self.is_office()
    }
}

impl Tokens {
    fn drop_titles(&mut self) {
        let end = self.words.iter().position(|word| word.after_comma).unwrap_or(self.words.len());
        let before = &self.words[..end.saturating_sub(1)];
        let office =
            before.iter().rposition(|word| word.case != Case::Caseless && word.is_office());
        let office =
            office.filter(|&at| !self.words[at + 1].is(Part::Particle)).map_or(0, |at| at + 1);
        let is_title = |at: usize| {
            let word = &self.words[at];
            // Earl Dunmore and سلطان بن ناصر bear those names; Earl of Dunmore does not.
            let starts_name = self.words.len() == at + 2 || self.words[at + 1].is(Part::Son);
            let is_given = word.is(Part::GivenName) && word.case != Case::Lower && starts_name;
            word.is_title() && !is_given && (at == office || !word.is_letter())
        };
        let leads = |&at: &usize| {
            is_title(at) || self.words[at].case == Case::Lower || self.words[at].is_letter()
        };
        let run = (office..before.len()).take_while(leads);
        let count = run.filter(|&at| is_title(at)).last().map_or(office, |at| at + 1);

        let has = |part| self.words[..count].iter().any(|word| word.is(part));
        self.gender = match (has(Part::Male), has(Part::Female)) {
            (true, false) => Some(Gender::Masculine),
            (false, true) => Some(Gender::Feminine),
            _ => None,
        };
        self.has_title = count > 0;
        self.words.drain(..count);
        if self.words.iter().all(|word| word.writing == Writing::Hangul) {
            self.drop(|at, word| at > 0 && word.is_title());
        }
    }

    /// Takes the number of "Henry VIII", and makes what follows it an epithet.
    fn take_regnal_number(&mut self, grammar: &Grammar) {
        let number = |at: usize| {
            let (word, next) = (&self.words[at], self.words.get(at + 1));
            // A lone I, V or X before a further name is an initial.
            let closes = next.is_none_or(|next| next.after_comma || next.is(Part::Particle));
            let placed = if at == 0 { grammar.puts_number_first } else { closes };
            let roman = || word.roman_number().filter(|_| word.letters() > 1 || placed);
            let spelt_out = || (at > 0).then(|| ordinal(&word.lower))?;
            word.number().filter(|number| *number < 100).or_else(roman).or_else(spelt_out)
        };
        if let Some((at, number)) = (0..self.words.len()).find_map(|at| Some((at, number(at)?))) {
            self.numbers.push(number);
            if at > 0 {
                self.words[at..].iter_mut().for_each(|word| word.kind = Kind::Epithet);
            }
            self.drop(|position, word| position == at || word.is(Part::Reign));
        }
    }

    fn mark_epithets(&mut self, grammar: &Grammar) {
        let has_article =
            |word: &Token| grammar.article.is_some_and(|it| word.lower.starts_with(it));
        let opens = |word: &Token| match word.case {
            _ if word.is(Part::Of) => true,
            Case::Caseless => word.is_title() && !word.is(Part::GivenName) && !has_article(word),
            Case::Lower if word.after_comma => !word.is(Part::Particle),
            _ => word.after_comma && word.is_title(),
        };
        let count = self.words.len();
        let opens_at =
            |&at: &usize| (at + 1 < count || self.words[at].after_comma) && opens(&self.words[at]);
        if let Some(start) = (1..count).find(opens_at) {
            self.words[start..].iter_mut().for_each(|word| word.kind = Kind::Epithet);
        }
        let is_place = |word: &Token| {
            let keep = if word.writing == Writing::Hangul { 1 } else { 4 };
            grammar.place_first.strip(&word.lower, keep).is_some()
        };
        if let Some(place) = self.words.iter().position(is_place)
            && place + 1 < count
        {
            self.words[..=place].iter_mut().for_each(|word| word.kind = Kind::Epithet);
            self.words.rotate_left(place + 1);
        }
        self.drop(|_, word| {
            word.kind == Kind::Epithet
                && (word.is_title() || word.is(Part::Function) || word.is(Part::Of))
        });
    }

    fn put_given_name_first(&mut self) {
        let comma = self.words.iter().position(|word| word.after_comma);
        if let Some(comma @ 1..=2) = comma
            && self.words.iter().all(|word| word.kind == Kind::Plain)
        {
            self.words.rotate_left(comma);
        }
    }

    fn join_compounds(&mut self) {
        let mut at = 0;
        while at + 1 < self.words.len() {
            let (word, next) = (&self.words[at], &self.words[at + 1]);
            let is_son = word.is(Part::Son) && next.attached;
            if word.is(Part::Prefix) || next.is(Part::Suffix) || is_son {
                let next = self.words.remove(at + 1);
                let word = &mut self.words[at];
                word.lower.push_str(&next.lower);
                if next.is(Part::Particle) && at + 1 < self.words.len() {
                    continue;
                }
                self.words[at].roles = Roles::default();
            }
            at += 1;
        }
    }

    fn mark_fathers(&mut self) {
        for at in 2..self.words.len() {
            if self.words[at - 1].is(Part::Son) {
                let article = self.words[at].is(Part::Particle) && at + 1 < self.words.len();
                self.words[at + usize::from(article)].kind = Kind::Father;
                self.has_lineage = true;
            }
        }
    }

    fn drop_particles(&mut self) {
        let count = self.words.len();
        let capitalised = self.words.iter().any(|word| word.case != Case::Lower);
        let hyphened: SmallVec<[_; 8]> = (1..=count)
            .map(|next| self.words.get(next).is_some_and(|next| next.attached))
            .collect();
        self.drop(|at, word| {
            let small = capitalised && word.case == Case::Lower && word.kind != Kind::Father;
            let particle = word.is(Part::Particle) && !word.is_letter() && (at > 0 || hyphened[at]);
            at + 1 < count && (small || particle || at > 0 && word.is(Part::Son))
        });
    }

    fn mark_initials(&mut self) {
        let shouted = self.words.iter().all(|word| word.case == Case::Upper);
        // Arabic spells initials out, but a name may open with a word that is a letter's name too.
        let letter =
            |word: &Token| (word.writing == Writing::Arabic).then(|| letter_named(&word.lower))?;
        let mut letters: SmallVec<[_; 8]> = self.words.iter().map(letter).collect();
        letters.pop();
        if let [first] | [first, None, ..] = &mut letters[..] {
            *first = None;
        }
        for (at, word) in self.words.iter_mut().enumerate() {
            if let Some(Some(letter)) = letters.get(at) {
                word.lower = letter.to_string();
            }
            let initials = !shouted && word.case == Case::Upper && word.letters() == 2;
            if word.is_letter() || initials && !word.lower.contains(['a', 'e', 'i', 'o', 'u']) {
                word.kind = Kind::Initial;
            }
        }
    }

    fn mark_patronymic(&mut self) {
        let [_, middle, last] = &mut self.words[..] else { return };
        if last.kind == Kind::Plain && is_patronymic(&middle.lower) {
            middle.kind = Kind::Father;
        } else if last.writing == Writing::Cyrillic
            && middle.kind == Kind::Plain
            && !last.attached
            && is_patronymic(&last.lower)
        {
            last.kind = Kind::Father;
            self.words.rotate_left(1);
        }
    }

    /// Chinese and Korean names are written without a space after the family name.
    fn split_family_name(&mut self) {
        let [word] = &self.words[..] else { return };
        let Some(first) = word.lower.chars().next() else { return };
        let fits = match word.writing {
            Writing::Han => (2..=3).contains(&word.letters()),
            Writing::Hangul => word.letters() == 3,
            _ => false,
        };
        if fits && is_family_name(first) && self.numbers.is_empty() {
            let (family, given) = word.lower.split_at(first.len_utf8());
            self.words = vec![Token::new(family, word.lang), Token::new(given, word.lang)];
            self.is_split = true;
        }
    }

    /// Undoes that, for a foreign surname that starts like such a name.
    pub fn join_family_name(&mut self) {
        if let [family, given] = &self.words[..] {
            self.words = vec![Token::new(&[&*family.lower, &given.lower].concat(), family.lang)];
        }
    }
}
