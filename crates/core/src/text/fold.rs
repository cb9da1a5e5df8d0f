//! One spelling for the ways in which one word is typed.

use std::sync::LazyLock;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Appends `text` to `out` in lower case, without accents, vowel marks or tatweel, and with one form
/// for the variants of an Arabic letter. Scripts whose marks are letters (Indic, kana) keep them.
pub fn fold_into(text: &str, out: &mut String) {
    if text.is_ascii() {
        let start = out.len();
        out.push_str(text);
        out[start..].make_ascii_lowercase();
        return;
    }
    let single = &*SINGLE_FOLDS;
    for letter in text.chars() {
        match single.get(letter as usize) {
            Some(Some(folded)) => out.push(*folded),
            _ => fold_letter(letter, &mut |folded| out.push(folded)),
        }
    }
}

pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    fold_into(text, &mut folded);
    folded
}

/// What each character up to the end of Arabic folds to, where that is one character.
static SINGLE_FOLDS: LazyLock<[Option<char>; 0x700]> = LazyLock::new(|| {
    std::array::from_fn(|code| {
        let (mut last, mut count) = (None, 0);
        fold_letter(char::from_u32(code as u32)?, &mut |folded| {
            (last, count) = (Some(folded), count + 1);
        });
        last.filter(|_| count == 1)
    })
});

fn fold_letter(letter: char, emit: &mut impl FnMut(char)) {
    match letter as u32 {
        0x200C..=0x200F | 0xFE00..=0xFE0F | 0xFEFF => {}
        0x800..=0x1DFF | 0x3040..=0xD7FF | 0xFF61..=0xFFDF => emit(letter),
        _ => decompose_compatible(letter, |part| {
            for lower in part.to_lowercase().filter(|lower| !is_combining_mark(*lower)) {
                emit_plain(lower, emit);
            }
        }),
    }
}

/// Handles the variants that Unicode does not decompose.
fn emit_plain(letter: char, emit: &mut impl FnMut(char)) {
    let digit = |zero: char| char::from(b'0' + (letter as u32 - zero as u32) as u8);
    match letter {
        'ـ' | '\u{AD}' => {}
        'ß' => "ss".chars().for_each(emit),
        'æ' => "ae".chars().for_each(emit),
        'œ' => "oe".chars().for_each(emit),
        'ł' => emit('l'),
        'ø' => emit('o'),
        'đ' => emit('d'),
        'ı' => emit('i'),
        'ς' => emit('σ'),
        'ٱ' => emit('ا'),
        'ى' | 'ی' | 'ے' => emit('ي'),
        'ة' | 'ە' | 'ہ' | 'ھ' => emit('ه'),
        'ک' => emit('ك'),
        '٠'..='٩' => emit(digit('٠')),
        '۰'..='۹' => emit(digit('۰')),
        _ => emit(letter),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_marks_and_variants_are_folded() {
        assert_eq!(fold("ŁÓDŹ Straße İzmir ﬁn Ｂ"), "lodz strasse izmir fin b");
        assert_eq!(fold("ΟΔΌΣ οδός Ёлка"), "οδοσ οδοσ елка");
        assert_eq!(fold("إِدَارَة كبـــرى کتابی ٣"), "اداره كبري كتابي 3");
    }

    #[test]
    fn marks_that_are_letters_stay() {
        assert_eq!(fold("किताब ガス 한국"), "किताब ガス 한국");
    }
}
