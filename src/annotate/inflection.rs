//! Whether two words of one document can be the same word in different cases.

use super::letters::{is_vowel, spell};
use crate::document::Lang;

/// The case endings of a language's nouns and adjectives, as they fold.
#[derive(Clone, Copy)]
pub struct Endings {
    listed: &'static str,
    /// Whether a stem's last consonant or vowel may change: Praha, Praze; Marek, Marka.
    stems_change: bool,
}

const EAST_SLAVIC: &str = "а е и о у ю я ам ами ах ая еи ем ею его ему ев еви ие ии им ими их ию \
    ия иеи ием иею ои ом ою ого ому ое ови ую ям ями ях яя";
const SLAVIC_IN_LATIN: &str = "a e i o u y ach ami ech ego ega eho ej em emu ho ia ie iego iej \
    iem iemu ich ih im imi iu ja je jem jo ju m mu oj om ou ovi owi ych ym ymi";

impl Endings {
    pub fn of(lang: Lang) -> Self {
        let (listed, stems_change) = match lang.as_str() {
            "ru" | "uk" | "be" | "sr" => (EAST_SLAVIC, true),
            "pl" | "cs" | "sk" | "sl" | "hr" | "bs" => (SLAVIC_IN_LATIN, true),
            "bg" | "mk" => ("а и о т я ата ите ия ият ото та те то ят", false),
            "ro" => ("a e ei i ii ile ilor le lor lui ul ului", false),
            "el" => ("α ασ ε εσ η ησ ο οι οσ ου ουσ σ υ ων", false),
            "de" => ("e em en er es n s", false),
            "da" | "nb" | "nl" | "no" | "sv" => ("s", false),
            "fi" => ("a en in ia lla lle lta n ssa sta illa ille ilta issa ista", false),
            "hu" => ("ba ban be ben nak nek ot ra re rol t tol val vel", false),
            "lt" | "lv" => ("a ai am as e ei es i io is iui o os s u ui us ys", false),
            _ => ("", false),
        };
        Self { listed, stems_change }
    }

    fn has(self, ending: &[char]) -> bool {
        ending.is_empty()
            || ending.len() <= 4 && self.listed.split(' ').any(|listed| spell(ending, listed))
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
