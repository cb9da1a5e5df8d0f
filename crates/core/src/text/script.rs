//! Writing systems, by Unicode's Script property.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use unicode_script::{Script as Unicode, UnicodeScript};

macro_rules! scripts {
    ($($name:ident)*) => {
        /// The scripts that some rule tells apart.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Script {
            $($name,)*
            /// Letters of any other script.
            Other,
        }

        impl Script {
            fn named(script: Unicode) -> Self {
                match script {
                    $(Unicode::$name => Self::$name,)*
                    _ => Self::Other,
                }
            }
        }
    };
}

scripts! {
    Latin Cyrillic Greek Arabic Hebrew Devanagari Thai Han Hiragana Katakana Hangul Armenian Georgian
    Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala Lao Khmer Myanmar Tibetan
    Ethiopic
}

impl Script {
    /// The script of a letter; digits, punctuation and spaces have none.
    #[inline]
    pub fn of_char(letter: char) -> Option<Self> {
        if letter.is_ascii() {
            return letter.is_ascii_alphabetic().then_some(Self::Latin);
        }
        // Latin, Greek, Cyrillic, Hebrew and Arabic are spared two searches of Unicode's tables.
        static SHORT: LazyLock<[Option<Script>; 0x700]> = LazyLock::new(|| {
            std::array::from_fn(|code| char::from_u32(code as u32).and_then(Script::look_up))
        });
        SHORT.get(letter as usize).copied().unwrap_or_else(|| Self::look_up(letter))
    }

    fn look_up(letter: char) -> Option<Self> {
        letter.is_alphabetic().then(|| Self::of_letter(letter))
    }

    fn of_letter(letter: char) -> Self {
        match letter.script() {
            // A letter of several scripts, such as the Japanese ー, goes to its most usual one.
            Unicode::Common | Unicode::Inherited => {
                let users = letter.script_extension();
                let usual = [Unicode::Latin, Unicode::Arabic, Unicode::Han, Unicode::Katakana];
                let usual = usual.into_iter().find(|&script| users.contains_script(script));
                usual.map_or(Self::Other, Self::named)
            }
            script => Self::named(script),
        }
    }

    /// The script of most letters of `text`, or the first to reach that count.
    pub fn of_text(text: &str) -> Option<Self> {
        let mut counts = [0_usize; Self::Other as usize + 1];
        let mut commonest: Option<Self> = None;
        for script in text.chars().filter_map(Self::of_char) {
            counts[script as usize] += 1;
            if commonest.is_none_or(|best| counts[script as usize] > counts[best as usize]) {
                commonest = Some(script);
            }
        }
        commonest
    }

    /// Whether the script is written without spaces between words.
    pub fn is_unspaced(self) -> bool {
        use Script::{Han, Hiragana, Katakana, Khmer, Lao, Myanmar, Thai, Tibetan};
        matches!(self, Han | Hiragana | Katakana | Thai | Lao | Khmer | Myanmar | Tibetan)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_has_the_script_of_most_of_its_letters() {
        assert_eq!(Script::of_text("Банк VTB 2024"), Some(Script::Cyrillic));
        assert_eq!(Script::of_text("Łódź"), Some(Script::Latin));
        assert_eq!(Script::of_text("وزارة النقل"), Some(Script::Arabic));
        assert_eq!(Script::of_text("თბილისი"), Some(Script::Georgian));
        assert_eq!(Script::of_text("12 – ٣، ?"), None);
    }

    #[test]
    fn a_letter_of_several_scripts_has_its_most_usual_one() {
        let expected = [Script::Katakana, Script::Arabic, Script::Arabic, Script::Latin];
        assert_eq!(['ー', 'ـ', '\u{64e}', 'ʼ'].map(Script::of_char), expected.map(Some));
    }
}
