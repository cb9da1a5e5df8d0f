//! Whether two words of one document can be the same word in different cases.

use std::sync::LazyLock;

use super::letters::is_vowel;
use coreflow_core::document::Lang;

/// The case endings of a language's nouns and adjectives.
#[derive(Clone, Copy)]
pub struct Endings {
    listed: &'static [u64],
    /// Whether a stem's last consonant or vowel may change: Praha, Praze; Marek, Marka.
    stems_change: bool,
}

pub const LONGEST_ENDING: usize = 4;

/// Languages, whether their stems change, and their endings as they fold.
const FAMILIES: &[(&str, bool, &str)] = &[
    (
        "ru uk be sr",
        true,
        "а е и о у ю я ам ами ах ая еи ем ею его ему еви ие ии им ими их ию ия иеи ием иею ои ом \
         ою ого ому ое ови ую ям ями ях яя",
    ),
    (
        "pl cs sk sl hr bs",
        true,
        "a e i o u y ach ami ech ego ega eho ej em emu ho ia ie iego iej iem iemu ich ih im imi \
         iu ja je jem jo ju m mu oj om ou ovi owi ych ym ymi eva eve evo ova ove ovo ovou",
    ),
    ("bg mk", false, "а и о т я ата ите ия ият ото та те то ят"),
    ("ro", false, "a e ei i ii ile ilor le lor lui ul ului"),
    ("el", false, "α ασ ε εσ η ησ ο οι οσ ου ουσ σ υ ων"),
    ("de", false, "e em en er es n s"),
    ("da nb nl no sv", false, "s"),
    ("fi", false, "a en in ia lla lle lta n ssa sta illa ille ilta issa ista"),
    ("hu", false, "ba ban be ben nak nek ot ra re rol t tol val vel"),
    ("lt lv", false, "a ai am as e ei es i io is iui o os s u ui us ys"),
];

static PACKED: LazyLock<Vec<Vec<u64>>> = LazyLock::new(|| {
    let packed = |endings: &str| endings.split(' ').map(|ending| pack(ending.chars())).collect();
    FAMILIES.iter().map(|(_, _, endings)| packed(endings)).collect()
});

fn pack(ending: impl Iterator<Item = char>) -> u64 {
    ending.fold(0, |packed, letter| packed << 16 | u64::from(letter))
}

impl Endings {
    pub fn of(lang: Lang) -> Self {
        let has_lang = |languages: &str| languages.split(' ').any(|code| code == lang.as_str());
        match FAMILIES.iter().position(|(languages, ..)| has_lang(languages)) {
            Some(family) => Self { listed: &PACKED[family], stems_change: FAMILIES[family].1 },
            None => Self { listed: &[], stems_change: false },
        }
    }

    /// Whether folded letters are one of the endings, or none at all.
    pub fn has(self, ending: &[char]) -> bool {
        ending.is_empty()
            || ending.len() <= LONGEST_ENDING && self.listed.contains(&pack(ending.iter().copied()))
            // Czech and Slovene decline an adjective made of a surname: Novákův, Novákových.
            || self.stems_change
                && match ending {
                    ['u', 'v'] => true,
                    ['o' | 'e', 'v', rest @ ..] => !rest.is_empty() && self.has(rest),
                    _ => false,
                }
    }

    /// Whether two folded words differ only in their endings.
    pub fn relate(self, one: &[char], other: &[char]) -> bool {
        let shared = one.iter().zip(other).take_while(|(left, right)| left == right).count();
        if shared < 2 || self.listed.is_empty() {
            return false;
        }
        let shortest_stem = shared.saturating_sub(2).max(3.min(one.len().min(other.len()) - 1));
        (shortest_stem.max(2)..=shared)
            .any(|stem| self.has(&one[stem..]) && self.has(&other[stem..]))
            || self.stems_change
                && shared >= 3
                && (self.stem_changed(&one[shared..], &other[shared..])
                    || self.stem_changed(&other[shared..], &one[shared..]))
    }

    fn stem_changed(self, plain: &[char], changed: &[char]) -> bool {
        match (plain, changed) {
            ([vowel, last], [consonant, ending @ ..]) if is_vowel(*vowel) => {
                last == consonant && !ending.is_empty() && self.has(ending)
            }
            (['k', ending @ ..], ['c', 'e' | 'i'])
            | (['h' | 'g', ending @ ..], ['z', 'e'] | ['d', 'z', 'e'])
            | (['t', ending @ ..], ['c', 'i', 'e'])
            | (['к', ending @ ..], ['ц', 'и']) => self.has(ending),
            (ending, ['z', 'e'] | ['z', 'i', 'e']) => self.has(ending),
            _ => false,
        }
    }
}
