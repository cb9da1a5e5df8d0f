//! Spaces for names in the scripts that are written without them.

use std::borrow::Cow;

/// Thai titles, of which several may stand in a row before a name.
const THAI_TITLES: [&str; 22] = [
    "สมเด็จ",
    "พระบาท",
    "พระเจ้า",
    "พระสันตะปาปา",
    "พระราชินีนาถ",
    "พระราชินี",
    "พระนาง",
    "พระ",
    "เจ้าหญิง",
    "เจ้าชาย",
    "จักรพรรดินี",
    "จักรพรรดิ",
    "อาร์ชดัชเชส",
    "อาร์ชดยุก",
    "แกรนด์",
    "ดัชเชส",
    "ดยุก",
    "ฟาโรห์",
    "นักบุญ",
    "นางสาว",
    "นาย",
    "นาง",
];
const HAN_DIGITS: &str = "一二三四五六七八九";

/// A person's name with its titles, number and land set apart.
pub fn spaced(text: &str) -> Cow<'_, str> {
    if text.contains(is_thai) {
        let words = text.split(' ').map(|mut word| {
            while let Some(rest) = THAI_TITLES.iter().find_map(|title| word.strip_prefix(title)) {
                word = rest;
            }
            word.replace("แห่ง", " of ").replace("และ", " ").trim_end_matches("ที่").to_owned()
        });
        let spaced = words.collect::<Vec<_>>().join(" ");
        return if spaced.trim().is_empty() { text.into() } else { spaced.into() };
    }
    let Some((before, after)) = text.split_once('世') else { return text.into() };
    let name = before.trim_end_matches(|letter| letter == '十' || HAN_DIGITS.contains(letter));
    let number = before[name.len()..].chars().fold(0, |number, letter| {
        let digit = HAN_DIGITS.chars().position(|digit| digit == letter);
        digit.map_or(10 * number.max(1), |digit| number + digit + 1).min(100)
    });
    if number == 0 { text.into() } else { format!("{name} {number} {after}").into() }
}

pub fn is_thai(letter: char) -> bool {
    ('\u{e01}'..='\u{e5b}').contains(&letter)
}

/// Thai letters in the order of their sounds: some vowels are written before their consonant.
pub fn thai_as_spoken(word: &str) -> String {
    let mut letters: Vec<_> = word.chars().collect();
    let mut at = 0;
    while at + 1 < letters.len() {
        if ('เ'..='ไ').contains(&letters[at]) {
            let cluster = letters.get(at + 2).is_some_and(|next| "รล".contains(*next))
                && "กขคปพฟบดตท".contains(letters[at + 1]);
            let end = at + 1 + usize::from(cluster);
            letters[at..=end].rotate_left(1);
            at = end;
        }
        at += 1;
    }
    letters.into_iter().collect()
}
