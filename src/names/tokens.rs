//! A name's words as written, less titles, particles and legal forms.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::sounds::Writing;
use super::vocabulary::{Part, Roles, is_family_name};
use crate::document::Lang;

/// Words past these many are not compared.
pub const MOST_WORDS: usize = 12;
pub const JUNIOR: u32 = 1;
pub const SENIOR: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    Plain,
    Initial,
    Acronym,
    /// A patronymic, or the name after "bin".
    Father,
    /// The land or rank that follows a name: "of Aragon".
    Epithet,
}

#[derive(Clone)]
pub struct Token {
    pub lower: String,
    pub kind: Kind,
    pub writing: Writing,
    /// Written without a space before it.
    pub attached: bool,
    roles: Roles,
    case: Case,
    after_comma: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Case {
    Lower,
    Upper,
    Other,
}

#[derive(Default)]
pub struct Tokens {
    pub words: Vec<Token>,
    pub numbers: SmallVec<[u32; 2]>,
    pub generation: u32,
}

impl Token {
    pub fn new(text: &str) -> Self {
        let lower = text.to_lowercase();
        let capitals = text.chars().filter(|letter| letter.is_uppercase()).count();
        let smalls = text.chars().filter(|letter| letter.is_lowercase()).count();
        let case = match (capitals, smalls) {
            (0, 1..) => Case::Lower,
            (1.., 0) | (2.., 1) => Case::Upper,
            _ => Case::Other,
        };
        let (writing, roles) = (Writing::of_word(&lower), Roles::of(&lower));
        Self { lower, kind: Kind::Plain, writing, attached: false, roles, case, after_comma: false }
    }

    fn is(&self, part: Part) -> bool {
        self.roles.has(part)
    }

    fn letters(&self) -> usize {
        self.lower.chars().count()
    }

    fn is_letter(&self) -> bool {
        self.letters() == 1 && self.writing <= Writing::Hebrew
    }

    fn number(&self) -> Option<u32> {
        let digits = self.lower.bytes().take_while(u8::is_ascii_digit).count();
        // What follows the digits may be an ordinal's ending.
        self.lower[..digits].parse().ok().filter(|_| self.letters() <= digits + 2)
    }

    fn roman_number(&self) -> Option<u32> {
        const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
        let units = self.lower.trim_start_matches('x');
        let tens = self.lower.len() - units.len();
        let units = UNITS.iter().position(|unit| *unit == units)?;
        (self.case == Case::Upper && tens < 4).then_some((10 * tens + units) as u32)
    }

    fn arabic_ordinal(&self) -> Option<u32> {
        const ORDINALS: [&str; 10] =
            ["اول", "ثاني", "ثالث", "رابع", "خامس", "سادس", "سابع", "ثامن", "تاسع", "عاشر"];
        let bare = self.lower.strip_prefix("ال")?.trim_end_matches(['ة', 'ى']);
        ORDINALS.iter().position(|ordinal| *ordinal == bare).map(|position| position as u32 + 1)
    }

    fn is_patronymic(&self) -> bool {
        const MARKS: [&str; 16] = [
            "ович",
            "евич",
            "йович",
            "овн",
            "евн",
            "івн",
            "ївн",
            "ичн",
            "ьич",
            "ovich",
            "evich",
            "ovych",
            "ovn",
            "evn",
            "ivn",
            "owitsch",
        ];
        let ending =
            |mark: &&str| self.lower.rfind(mark).map(|at| self.lower.len() - at - mark.len());
        MARKS.iter().filter_map(ending).any(|bytes| bytes <= 4)
    }
}

/// The words of a tidy text. They part at gaps, and where the script changes or digits start.
fn split(text: &str) -> Vec<Token> {
    let mut spans = SmallVec::<[Range<usize>; 8]>::new();
    let mut last = None;
    for (at, letter) in text.char_indices() {
        let class = match letter {
            ' ' | '-' | ',' => None,
            '0'..='9' => Some(1),
            '\u{3040}'..='\u{30ff}' => Some(2),
            '\u{3005}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' => Some(3),
            _ if last == Some(1) => last,
            _ => Some(0),
        };
        match spans.last_mut() {
            _ if class.is_none() => {}
            Some(span) if class == last => span.end = at + letter.len_utf8(),
            _ => spans.push(at..at + letter.len_utf8()),
        }
        last = class;
    }
    let token = |span: Range<usize>| Token {
        attached: span.start > 0 && !text[..span.start].ends_with(' '),
        after_comma: text[..span.start].ends_with(", "),
        ..Token::new(without_clitics(&text[span]))
    };
    spans.into_iter().take(3 * MOST_WORDS).map(token).collect()
}

/// "l'Union" and "Moore's" lose their small part; "O'Neill" keeps it.
fn without_clitics(word: &str) -> &str {
    match word.split_once('\'') {
        Some(("l" | "L" | "d" | "dell" | "all", rest)) if !rest.is_empty() => rest,
        Some((stem, ending)) if stem.len() > 2 && ending.len() <= 3 && ending.is_ascii() => stem,
        _ => word,
    }
}

impl Tokens {
    pub fn of(text: &str, is_person: bool, lang: Lang) -> Self {
        let mut tokens = Self { words: split(text), ..Self::default() };
        if is_person {
            tokens.read_person(lang);
        } else {
            tokens.read_thing();
        }
        tokens.words.truncate(MOST_WORDS);
        tokens
    }

    /// Drops the words that `unwanted` picks, unless that would leave none.
    fn drop(&mut self, unwanted: impl Fn(usize, &Token) -> bool) {
        if self.words.iter().enumerate().any(|(at, word)| !unwanted(at, word)) {
            let mut positions = 0..;
            self.words.retain(|word| !positions.next().is_some_and(|at| unwanted(at, word)));
        }
    }

    fn take_numbers(&mut self, number: impl Fn(usize, &Token) -> Option<u32>) {
        let numbers = self.words.iter().enumerate().filter_map(|(at, word)| number(at, word));
        self.numbers = numbers.collect();
        self.drop(|at, word| number(at, word).is_some());
    }

    fn read_person(&mut self, lang: Lang) {
        self.drop_titles(lang);
        let count = self.words.len();
        // A lone I, V or X before a further name is an initial.
        let closes: SmallVec<[bool; 8]> = (1..=count)
            .map(|next| {
                self.words.get(next).is_none_or(|next| next.after_comma || next.is(Part::Particle))
            })
            .collect();
        self.take_numbers(|at, word| {
            let roman = word.roman_number().filter(|_| word.letters() > 1 || at > 0 && closes[at]);
            let ordinal = word.arabic_ordinal().filter(|_| at > 0);
            word.number().filter(|number| *number < 100).or(roman).or(ordinal)
        });
        self.drop(|_, word| word.number().is_some() || matches!(&*word.lower, "세" | "世"));
        if let [_, .., last] = &self.words[..]
            && (last.is(Part::Junior) || last.is(Part::Senior))
        {
            self.generation = if last.is(Part::Junior) { JUNIOR } else { SENIOR };
            self.words.pop();
        }
        self.put_given_name_first();
        self.join_compounds();
        self.mark_parts();
        self.split_family_name();
    }

    fn drop_titles(&mut self, lang: Lang) {
        let is_title = |word: &Token| {
            let german = ["minister", "präsident", "kanzler", "sekretär", "marschall", "general"];
            word.is(Part::Title)
                || word.lower.len() > 11 && german.iter().any(|rank| word.lower.contains(rank))
        };
        let french = lang.as_str() == "fr";
        let name_end = self.words.iter().position(|word| word.after_comma);
        let before = &self.words[..name_end.unwrap_or(self.words.len()).saturating_sub(1)];
        // All that leads up to a title goes with it, as in "Foreign Minister".
        let leading = before.iter().rposition(is_title).map_or(0, |title| title + 1);
        let named = |word: &Token| word.is(Part::Particle) && word.case != Case::Upper;
        let leading = match self.words.get(leading) {
            Some(next) if leading > 1 && named(next) => {
                before.iter().take_while(|word| is_title(word)).count()
            }
            _ => leading,
        };
        self.words.drain(..leading);
        self.drop(|at, word| french && at == 0 && word.lower == "m");
        let apposition = self.words.iter().position(|word| {
            word.after_comma && (is_title(word) || word.case == Case::Lower && !named(word))
        });
        if let Some(start @ 1..) = apposition {
            self.words[start..].iter_mut().for_each(|word| word.kind = Kind::Epithet);
            self.drop(|at, word| at >= start && is_title(word));
        }
    }

    fn put_given_name_first(&mut self) {
        let comma = self.words.iter().position(|word| word.after_comma);
        if let Some(comma @ 1..=2) = comma
            && self.numbers.is_empty()
            && self.words.iter().all(|word| word.kind == Kind::Plain)
        {
            self.words.rotate_left(comma);
        }
    }

    fn join_compounds(&mut self) {
        let mut at = 0;
        while at + 1 < self.words.len() {
            let (word, next) = (&self.words[at], &self.words[at + 1]);
            let leads = word.is(Part::Servant)
                || matches!(&*word.lower, "abdal" | "abdel" | "mc" | "mac" | "ماك");
            if leads || matches!(&*next.lower, "الله" | "الدين" | "din" | "дин") {
                let next = self.words.remove(at + 1);
                let word = &mut self.words[at];
                word.lower.push_str(&next.lower);
                word.case = Case::Other;
                if next.is(Part::Particle) && at + 1 < self.words.len() {
                    continue;
                }
                self.words[at].roles = Roles::default();
            }
            at += 1;
        }
    }

    fn mark_parts(&mut self) {
        let count = self.words.len();
        for at in 1..count {
            let before = &self.words[at - 1];
            if at > 1 && before.is(Part::Son) {
                self.words[at].kind = Kind::Father;
            } else if at > 1 && before.lower == "of" {
                self.words[at].kind = Kind::Epithet;
            }
        }
        let capitalised = self.words.iter().any(|word| word.case != Case::Lower);
        self.drop(|at, word| {
            let small = capitalised && word.case == Case::Lower;
            let inner = at + 1 < count && (at > 0 || small || word.attached || word.lower == "al");
            let particle = word.is(Part::Particle) && !(word.is_letter() && !small);
            inner && (particle || at > 0 && word.is(Part::Son))
                || small && !word.attached && at + 1 < count
        });
        let shouted = self.words.iter().all(|word| word.case == Case::Upper);
        for word in &mut self.words {
            let initials = !shouted && word.case == Case::Upper && word.letters() == 2;
            if word.is_letter() || initials && !word.lower.contains(['a', 'e', 'i', 'o', 'u']) {
                word.kind = Kind::Initial;
            }
        }
        if let [_, middle, last] = &mut self.words[..] {
            if middle.is_patronymic() {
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
        if fits && is_family_name(first) {
            let (family, given) = word.lower.split_at(first.len_utf8());
            self.words = vec![Token::new(family), Token::new(given)];
        }
    }

    fn read_thing(&mut self) {
        self.join_letters();
        let count = self.words.len();
        self.take_numbers(|at, word| {
            let roman = word
                .roman_number()
                .filter(|_| count > 1 && (word.letters() > 1 || at + 1 == count));
            word.number().or(roman)
        });
        let shouted = self.words.iter().all(|word| word.case == Case::Upper);
        let count = self.words.len();
        self.drop(|at, word| {
            let telling = word.case == Case::Upper && !shouted && (at > 0 || word.letters() > 1);
            word.is(Part::Function) && !telling && at + 1 < count
        });
        let count = self.words.len();
        self.drop(|at, word| word.is(Part::Legal) && (at == 0 || at + 2 >= count));
        let longest = if shouted && self.words.len() > 1 { 3 } else { 5 };
        for word in &mut self.words {
            if word.case == Case::Upper && word.letters() <= longest {
                word.kind = Kind::Acronym;
            }
        }
    }

    /// "B. B. C." and its spelling in the names of its letters become one word.
    fn join_letters(&mut self) {
        let letter = |word: &Token| match word.roles.letter {
            _ if word.is_letter() && word.case == Case::Upper => word.lower.chars().next(),
            0 => None,
            letter => Some(char::from(letter)),
        };
        let mut at = 0;
        while at < self.words.len() {
            let letters: String = self.words[at..].iter().map_while(letter).collect();
            let count = letters.chars().count();
            if count > 1 {
                self.words.splice(at..at + count, [Token::new(&letters.to_uppercase())]);
            }
            at += 1;
        }
    }
}
