//! Whether two words of one document can be the same word in different cases.

use coreflow_core::document::Lang;
use coreflow_core::languages::{self, PerLanguage};
use coreflow_core::text::{Affixes, Side};

use crate::letters::{folded, is_vowel};

pub const LONGEST_ENDING: usize = 4;

/// The case endings of a language, as they fold.
pub struct Endings {
    listed: Affixes<char>,
    /// What turns a surname into an adjective that takes endings: Novák, Novákových.
    possessives: Vec<Vec<char>>,
    /// The end of a stem, and what it becomes with an ending: Praha, Praze.
    stem_changes: Vec<(Vec<char>, Vec<char>)>,
    /// Whether a stem's last vowel may drop before an ending: Marek, Marka.
    drops_vowels: bool,
}

static OF_PEOPLE: PerLanguage<Endings> = PerLanguage::new(|lang| Endings::read(lang, &["name"]));
static OF_ALL: PerLanguage<Endings> =
    PerLanguage::new(|lang| Endings::read(lang, &["name", "other"]));

impl Endings {
    pub fn of(lang: Lang) -> &'static Self {
        OF_ALL.get(lang)
    }

    pub fn of_people(lang: Lang) -> &'static Self {
        OF_PEOPLE.get(lang)
    }

    fn read(lang: Lang, keys: &[&'static str]) -> Self {
        let letters = |item: &str| folded(item).collect::<Vec<char>>();
        let listed = keys.iter().flat_map(|key| languages::list(lang, "endings", key));
        let mut listed: Vec<_> = listed.map(letters).collect();
        listed.retain(|ending| (1..=LONGEST_ENDING).contains(&ending.len()));
        listed.sort_by_key(|ending| std::cmp::Reverse(ending.len()));
        let rule = |key| languages::list(lang, "mentions", key);
        let changes = rule("stem-change").filter_map(|item| item.split_once('='));
        Self {
            listed: Affixes::new(Side::End, listed.into_iter().map(|ending| (ending, ()))),
            possessives: rule("possessive").map(letters).collect(),
            stem_changes: changes
                .map(|(plain, changed)| (letters(plain), letters(changed)))
                .collect(),
            drops_vowels: rule("drops-vowels").any(|answer| answer == "yes"),
        }
    }

    /// Whether folded letters are one of the endings, or none at all.
    pub fn has(&self, ending: &[char]) -> bool {
        let after_possessive = |possessive: &Vec<char>| ending.strip_prefix(&possessive[..]);
        ending.is_empty()
            || self.listed.contains(ending)
            || self
                .possessives
                .iter()
                .filter_map(after_possessive)
                .any(|rest| (1..LONGEST_ENDING).contains(&rest.len()))
    }

    /// A folded word without its longest ending.
    pub fn stem<'word>(&self, word: &'word [char]) -> &'word [char] {
        const SHORTEST_STEM: usize = 3;
        let mut lengths = self.listed.matches(word).map(|(ending, ())| word.len() - ending);
        &word[..lengths.find(|&length| length >= SHORTEST_STEM).unwrap_or(word.len())]
    }

    /// Whether two folded words differ only in their endings.
    pub fn relate(&self, one: &[char], other: &[char]) -> bool {
        let shared = one.iter().zip(other).take_while(|(left, right)| left == right).count();
        if shared < 2 || self.listed.is_empty() {
            return false;
        }
        let shortest_stem = shared.saturating_sub(2).max(3.min(one.len().min(other.len()) - 1));
        (shortest_stem.max(2)..=shared)
            .any(|stem| self.has(&one[stem..]) && self.has(&other[stem..]))
            || shared >= 3
                && (self.stem_changed(&one[shared..], &other[shared..])
                    || self.stem_changed(&other[shared..], &one[shared..]))
    }

    fn stem_changed(&self, plain: &[char], changed: &[char]) -> bool {
        let lost_vowel = match (plain, changed) {
            ([vowel, last], [consonant, ending @ ..]) if self.drops_vowels && is_vowel(*vowel) => {
                last == consonant && !ending.is_empty() && self.has(ending)
            }
            _ => false,
        };
        lost_vowel
            || self.stem_changes.iter().any(|(from, to)| {
                changed == &to[..]
                    && plain.strip_prefix(&from[..]).is_some_and(|ending| self.has(ending))
            })
    }
}
