//! Reading a person's name: titles, numbers, compounds, order and the part that each word plays.

use smallvec::SmallVec;

use super::sounds::Writing;
use super::tokens::{Case, Kind, Token, Tokens};
use super::vocabulary::{Part, Roles, is_family_name};
use coreflow_core::document::Lang;

const JUNIOR: u8 = 1;
const SENIOR: u8 = 2;

impl Token {
    fn arabic_ordinal(&self) -> Option<u32> {
        const ORDINALS: [&str; 10] =
            ["اول", "ثاني", "ثالث", "رابع", "خامس", "سادس", "سابع", "ثامن", "تاسع", "عاشر"];
        let bare = self.lower.strip_prefix("ال")?.trim_end_matches(['ة', 'ى']);
        ORDINALS.iter().position(|ordinal| *ordinal == bare).map(|position| position as u32 + 1)
    }

    fn is_patronymic(&self) -> bool {
        const MARKS: [&str; 19] = [
            "ович", "евич", "овн", "евн", "івн", "ївн", "ичн", "ьич", "ovich", "evich", "ovych",
            "ovič", "evič", "ovn", "evn", "ivn", "witsch", "yich", "ilich",
        ];
        let ending =
            |mark: &&str| self.lower.rfind(mark).map(|at| self.lower.len() - at - mark.len());
        MARKS.iter().filter_map(ending).any(|bytes| bytes <= 4)
    }

    /// A title that takes the words before it along, as in "Foreign Minister".
    fn is_office(&self) -> bool {
        const COMPOUNDED: [&str; 6] =
            ["minister", "präsident", "kanzler", "sekretär", "marschall", "general"];
        self.is(Part::Office)
            || self.lower.len() > 10 && COMPOUNDED.iter().any(|office| self.lower.contains(office))
    }

    fn is_title(&self) -> bool {
        [Part::Title, Part::Male, Part::Female].into_iter().any(|part| self.is(part))
            || self.is_office()
    }
}

impl Tokens {
    pub(super) fn read_person(&mut self, lang: Lang) {
        if let [_, .., last] = &self.words[..]
            && (last.is(Part::Junior) || last.is(Part::Senior))
        {
            self.generation = if last.is(Part::Junior) { JUNIOR } else { SENIOR };
            self.words.pop();
        }
        self.drop(|at, word| at == 0 && word.lower == "the");
        self.drop_titles(lang);
        self.take_regnal_number(lang);
        self.mark_epithets(lang);
        self.put_given_name_first();
        self.join_compounds();
        self.mark_fathers();
        self.drop_particles();
        self.mark_initials();
        self.mark_patronymic();
        self.split_family_name();
    }

    fn drop_titles(&mut self, lang: Lang) {
        let end = self.words.iter().position(|word| word.after_comma).unwrap_or(self.words.len());
        let before = &self.words[..end.saturating_sub(1)];
        let office =
            before.iter().rposition(|word| word.is_office() && word.case != Case::Caseless);
        let office =
            office.filter(|&at| !self.words[at + 1].is(Part::Particle)).map_or(0, |at| at + 1);
        let is_monsieur = |word: &Token| lang.as_str() == "fr" && word.lower == "m";
        let leads = |word: &&Token| word.is_title() || word.case == Case::Lower || word.is_letter();
        let run = before[office..].iter().take_while(leads);
        let titles =
            run.enumerate().filter(|(at, word)| word.is_title() || *at == 0 && is_monsieur(word));
        let count = office + titles.last().map_or(0, |(at, _)| at + 1);
        let has = |part| self.words[..count].iter().any(|word| word.is(part));
        self.sex = (u8::from(has(Part::Male)) + 2 * u8::from(has(Part::Female))) % 3;
        self.words.drain(..count);
        if self.words.iter().all(|word| word.writing == Writing::Hangul) {
            self.drop(|at, word| at > 0 && word.is_title());
        }
    }

    /// Takes the number of "Henry VIII", and makes what follows it an epithet.
    fn take_regnal_number(&mut self, lang: Lang) {
        let number = |at: usize| {
            let (word, next) = (&self.words[at], self.words.get(at + 1));
            // A lone I, V or X before a further name is an initial, but Turkish puts numbers first.
            let closes = next.is_none_or(|next| next.after_comma || next.is(Part::Particle));
            let placed = if at == 0 { lang.as_str() == "tr" } else { closes };
            let roman = word.roman_number().filter(|_| word.letters() > 1 || placed);
            let ordinal =
                word.arabic_ordinal().or(matches!(&*word.lower, "ier" | "ire").then_some(1));
            word.number().filter(|number| *number < 100).or(roman).or(ordinal.filter(|_| at > 0))
        };
        if let Some((at, number)) = (0..self.words.len()).find_map(|at| Some((at, number(at)?))) {
            self.numbers.push(number);
            if at > 0 {
                self.words[at..].iter_mut().for_each(|word| word.kind = Kind::Epithet);
            }
            self.drop(|position, word| position == at || matches!(&*word.lower, "세" | "世"));
        }
    }

    fn mark_epithets(&mut self, lang: Lang) {
        let opens = |word: &Token| match word.case {
            _ if matches!(&*word.lower, "of" | "the" | "من") => true,
            Case::Caseless => word.is_title() && !word.lower.starts_with("ال"),
            Case::Lower if word.after_comma => !word.is(Part::Particle),
            _ => word.after_comma && word.is_title(),
        };
        let count = self.words.len();
        let opens_at =
            |&at: &usize| opens(&self.words[at]) && (at + 1 < count || self.words[at].after_comma);
        if let Some(start) = (1..count).find(opens_at) {
            self.words[start..].iter_mut().for_each(|word| word.kind = Kind::Epithet);
        }
        // Korean and Turkish put the land first.
        let is_land = |word: &Token| {
            let ends = |ending| word.lower.ends_with(ending);
            ends("의")
                || lang.as_str() == "tr"
                    && word.letters() > 5
                    && ["lı", "li", "lu", "lü"].into_iter().any(ends)
        };
        if let Some(land) = self.words.iter().position(is_land)
            && land + 1 < count
        {
            self.words[..=land].iter_mut().for_each(|word| word.kind = Kind::Epithet);
            self.words.rotate_left(land + 1);
        }
        self.drop(|_, word| {
            word.kind == Kind::Epithet && (word.is_title() || word.is(Part::Function))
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
            let small = capitalised && word.case == Case::Lower;
            let particle = word.is(Part::Particle) && !word.is_letter() && (at > 0 || hyphened[at]);
            at + 1 < count && (small || particle || at > 0 && word.is(Part::Son))
        });
    }

    fn mark_initials(&mut self) {
        let shouted = self.words.iter().all(|word| word.case == Case::Upper);
        let mut before_name = self.words.len().saturating_sub(1);
        for word in &mut self.words {
            let spelt_out =
                word.writing == Writing::Arabic && word.roles.letter != 0 && before_name > 0;
            before_name = if spelt_out { before_name - 1 } else { 0 };
            if spelt_out {
                *word = Token::new(char::from(word.roles.letter).encode_utf8(&mut [0; 4]));
            }
            let initials = !shouted && word.case == Case::Upper && word.letters() == 2;
            if word.is_letter() || initials && !word.lower.contains(['a', 'e', 'i', 'o', 'u']) {
                word.kind = Kind::Initial;
            }
        }
    }

    fn mark_patronymic(&mut self) {
        let [_, middle, last] = &mut self.words[..] else { return };
        if middle.is_patronymic() && last.kind == Kind::Plain {
            middle.kind = Kind::Father;
        } else if last.is_patronymic()
            && last.writing == Writing::Cyrillic
            && middle.kind == Kind::Plain
            && !last.attached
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
            self.words = vec![Token::new(family), Token::new(given)];
        }
    }
}
