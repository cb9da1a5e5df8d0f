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
const HAN_TITLES: [&str; 26] = [
    "女大公",
    "大統領",
    "大公",
    "王子",
    "公主",
    "王女",
    "女王",
    "國王",
    "国王",
    "皇后",
    "皇帝",
    "公爵",
    "伯爵",
    "教皇",
    "教宗",
    "先生",
    "女士",
    "總統",
    "总统",
    "總理",
    "总理",
    "主席",
    "首相",
    "部長",
    "部长",
    "博士",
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
    if !text.contains(|letter| ('\u{3040}'..='\u{9fff}').contains(&letter)) {
        return text.into();
    }
    // The land comes first, before "of" or before a title that follows its name in kana.
    let is_title = |(before, letter): &(char, (usize, char))| {
        ('ァ'..='ー').contains(before) && "王公伯侯".contains(letter.1)
    };
    let title = text.chars().zip(text.char_indices().skip(1)).find(is_title).map(|found| found.1);
    let of = text.char_indices().rfind(|(_, letter)| "的の".contains(*letter));
    let parts = of.or(title).map(|(at, letter)| (&text[..at], &text[at + letter.len_utf8()..]));
    match parts.filter(|(land, name)| land.chars().count() > 1 && name.chars().count() > 1) {
        Some((land, name)) => format!("{} of {land}", with_digits(without_han_title(name))).into(),
        None => with_digits(without_han_title(text)),
    }
}

/// A title goes only where it leaves two letters or more.
fn without_han_title(name: &str) -> &str {
    let bare =
        HAN_TITLES.iter().find_map(|title| name.strip_suffix(title).or(name.strip_prefix(title)));
    let saint = || name.strip_prefix(['聖', '圣']).filter(|rest| rest.chars().count() > 2);
    bare.filter(|bare| bare.chars().count() > 1).or_else(saint).unwrap_or(name)
}

/// Writes a regnal number in digits.
fn with_digits(text: &str) -> Cow<'_, str> {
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
