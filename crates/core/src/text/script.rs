//! Writing systems.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Script {
    Latin,
    Cyrillic,
    Greek,
    Arabic,
    Hebrew,
    Devanagari,
    Thai,
    Han,
    Hiragana,
    Katakana,
    Hangul,
    /// Letters of any other script.
    Other,
}

impl Script {
    /// The script of a letter; digits, punctuation and spaces have none.
    pub fn of_char(letter: char) -> Option<Self> {
        if letter.is_ascii() {
            return letter.is_ascii_alphabetic().then_some(Self::Latin);
        }
        letter.is_alphabetic().then_some(match letter as u32 {
            ..=0x2FF | 0x1E00..=0x1EFF | 0xFB00..=0xFB06 | 0xFF21..=0xFF5A => Self::Latin,
            0x370..=0x3FF | 0x1F00..=0x1FFF => Self::Greek,
            0x400..=0x52F => Self::Cyrillic,
            0x590..=0x5FF | 0xFB1D..=0xFB4F => Self::Hebrew,
            0x600..=0x6FF | 0x750..=0x77F | 0x8A0..=0x8FF => Self::Arabic,
            0xFB50..=0xFDFF | 0xFE70..=0xFEFF => Self::Arabic,
            0x900..=0x97F => Self::Devanagari,
            0xE00..=0xE7F => Self::Thai,
            0x3005..=0x3007 | 0x3400..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF => Self::Han,
            0x3040..=0x309F => Self::Hiragana,
            0x30A0..=0x30FF | 0x31F0..=0x31FF | 0xFF66..=0xFF9F => Self::Katakana,
            0x1100..=0x11FF | 0x3130..=0x318F | 0xAC00..=0xD7FF => Self::Hangul,
            _ => Self::Other,
        })
    }

    /// The script of most letters of `text`, or the first to reach that count.
    pub fn of_text(text: &str) -> Option<Self> {
        let mut counts = [0_usize; Self::Other as usize + 1];
        let mut leader: Option<Self> = None;
        for script in text.chars().filter_map(Self::of_char) {
            counts[script as usize] += 1;
            if leader.is_none_or(|leader| counts[script as usize] > counts[leader as usize]) {
                leader = Some(script);
            }
        }
        leader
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
        assert_eq!(Script::of_text("12 – ٣، ?"), None);
    }
}
