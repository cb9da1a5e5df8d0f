//! The common orthography of Table 8, in which names of two scripts are compared.

use unicode_normalization::UnicodeNormalization;

use coreflow_core::text::Script;

/// The name's words in lower-case ASCII, with a space between each two.
///
/// The table covers Arabic and English. Letters of other scripts are romanised, and then take the
/// English rules.
pub fn map(name: &str) -> String {
    let mut mapped = String::with_capacity(name.len());
    for letter in name.nfkc() {
        if let Some(latin) = arabic(letter) {
            mapped.push_str(latin);
        } else if !letter.is_alphanumeric() && is_gap(letter) {
            mapped.push(' ');
        } else if Script::of_char(letter) != Some(Script::Arabic) || is_persian(letter) {
            for ascii in any_ascii::any_ascii_char(letter).chars() {
                push_english(ascii.to_ascii_lowercase(), &mut mapped);
            }
        }
    }
    mapped.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn is_gap(letter: char) -> bool {
    letter.is_whitespace() || "-‐–—.,،/・·=".contains(letter)
}

fn is_persian(letter: char) -> bool {
    "پچژگڤڨ".contains(letter)
}

/// The table turns English k into c but ك into k; here both give c. Letters that are not listed,
/// such as ي and the forms of hamza, are dropped.
fn arabic(letter: char) -> Option<&'static str> {
    Some(match letter {
        'ا' | 'أ' | 'إ' | 'آ' | 'ٱ' | 'ى' | 'ع' => "a",
        'ة' => "ah",
        'ب' => "b",
        'ت' | 'ط' => "t",
        'ث' | 'ذ' | 'ظ' => "th",
        'ج' => "j",
        'ح' | 'ه' => "h",
        'خ' => "ch",
        'د' | 'ض' => "d",
        'ر' => "r",
        'ز' => "z",
        'س' | 'ص' => "s",
        'ش' => "sh",
        'غ' => "g",
        'ف' => "f",
        'ق' => "q",
        'ك' | 'ک' => "c",
        'ل' => "l",
        'م' => "m",
        'ن' => "n",
        'و' => "w",
        _ => return None,
    })
}

fn push_english(letter: char, mapped: &mut String) {
    match letter {
        'k' => mapped.push('c'),
        'p' => mapped.push('b'),
        'x' => mapped.push_str("cs"),
        'e' | 'i' | 'o' | 'u' => {}
        'a'..='z' | '0'..='9' => mapped.push(letter),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::map;

    #[test]
    fn the_papers_examples_map_as_printed_but_for_k() {
        for (name, printed) in [
            ("حمد بن خليفة آل ثاني", "hmd bn khlfah al than"),
            ("وكالة الانباء الفرنسية", "wkalah alanba alfrnsah"),
            ("اف سی کایزرسلاوترن", "af s kazrslawtrn"),
            ("FC Kaiserslautern", "fc kasrslatrn"),
        ] {
            assert_eq!(map(name), printed.replace('k', "c"));
        }
    }

    #[test]
    fn marks_are_dropped_and_other_scripts_romanised() {
        assert_eq!(map("مُحَمَّـد"), "mhmd");
        assert_eq!(map("Пётр  О'Кнокс-Ли"), map("Petr O’Knox Li"));
    }
}
