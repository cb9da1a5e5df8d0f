//! The word lists of `words/`.

use std::sync::LazyLock;

use hashbrown::HashMap;

use super::sounds::{Sounds, sounds_of};
use coreflow_core::document::Lang;
use coreflow_core::text::stem;

/// The parts that a word can play.
#[derive(Clone, Copy, Default)]
pub struct Roles {
    bits: u16,
    /// The Latin letter whose name it is, or 0.
    pub letter: u8,
}

/// As explained in `words/roles.txt`.
#[derive(Clone, Copy)]
pub enum Part {
    Title,
    Office,
    Particle,
    Son,
    Prefix,
    Suffix,
    Junior,
    Senior,
    Function,
    Legal,
    Male,
    Female,
    Head,
}

const PARTS: [&str; 13] = [
    "title", "office", "particle", "son", "prefix", "suffix", "junior", "senior", "function",
    "legal", "male", "female", "head",
];

fn lines(list: &'static str) -> impl Iterator<Item = &'static str> {
    list.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

type RoleTable = HashMap<&'static str, Roles>;

/// Whole words, and stems.
static ROLES: LazyLock<[RoleTable; 2]> = LazyLock::new(|| {
    let mut tables = [RoleTable::with_capacity(1024), RoleTable::new()];
    for (role, words) in
        lines(include_str!("words/roles.txt")).filter_map(|line| line.split_once(": "))
    {
        for word in words.split(' ') {
            let table = &mut tables[usize::from(word.ends_with('*'))];
            let roles = table.entry(word.trim_end_matches('*')).or_default();
            match PARTS.iter().position(|part| *part == role) {
                Some(part) => roles.bits |= 1 << part,
                None => roles.letter = role.as_bytes()[0],
            }
        }
    }
    tables
});

impl Roles {
    pub fn of(lower: &str) -> Self {
        let [words, stems] = &*ROLES;
        let cuts = lower.char_indices().rev().take(3).map(|(cut, _)| cut);
        let mut stems =
            [lower.len()].into_iter().chain(cuts).filter_map(|cut| stems.get(&lower[..cut]));
        words.get(lower).or_else(|| stems.next()).copied().unwrap_or_default()
    }

    pub fn has(self, part: Part) -> bool {
        self.bits >> part as u8 & 1 == 1
    }
}

/// Its sounds packed from the last, its length, and whether persons take it.
type Ending = (u64, u8, bool);

/// By language.
static ENDINGS: LazyLock<HashMap<&str, Vec<Ending>>> = LazyLock::new(|| {
    let mut endings = HashMap::<_, Vec<_>>::new();
    for (langs, list) in
        lines(include_str!("words/endings.txt")).filter_map(|line| line.split_once(':'))
    {
        let (all, things) = list.split_once(';').unwrap_or((list, ""));
        for (list, of_persons) in [(all, true), (things, false)] {
            for sounds in list.split_whitespace().map(sounds_of) {
                let ending = (tail(&sounds), sounds.len() as u8, of_persons);
                langs.split(' ').for_each(|lang| endings.entry(lang).or_default().push(ending));
            }
        }
    }
    endings
});

fn tail(sounds: &[u8]) -> u64 {
    sounds.iter().fold(0, |tail, &sound| tail << 8 | u64::from(sound))
}

/// Bit n is set if the last n sounds are an ending, and leave three or more.
pub fn endings(sounds: &[u8], lang: Lang, is_person: bool) -> u8 {
    let (tail, mut found) = (tail(sounds), 0);
    for &(ending, length, of_persons) in ENDINGS.get(lang.as_str()).into_iter().flatten() {
        let fits = (1..8).contains(&length) && usize::from(length) + 3 <= sounds.len();
        if fits && (of_persons || !is_person) && tail & ((1 << (8 * length)) - 1) == ending {
            found |= 1 << length;
        }
    }
    found
}

/// Pairs of a short form and its given name.
pub fn nicknames() -> impl Iterator<Item = (&'static str, &'static str)> {
    variants(include_str!("words/nicknames.txt"))
}

/// Pairs of a land's other name and its main one. `_` stands for a space.
pub fn lands() -> impl Iterator<Item = (&'static str, &'static str)> {
    variants(include_str!("words/lands.txt"))
}

/// Pairs of a word and the first of its kin, which is among them: given names that translate each
/// other, or else the words of things.
pub fn kin(is_person: bool) -> impl Iterator<Item = (&'static str, &'static str)> {
    let list =
        if is_person { include_str!("words/cognates.txt") } else { include_str!("words/kin.txt") };
    let pairs = |line: &'static str| line.split(' ').zip(line.split(' ').take(1).cycle());
    lines(list).flat_map(pairs)
}

/// Words of institutions' names, each with its language and its English word.
pub fn glossary() -> impl Iterator<Item = (&'static str, Lang, &'static str)> {
    let mut rows =
        lines(include_str!("words/glossary.txt")).map(|row| row.split('|').map(str::trim));
    let langs = rows.next().into_iter().flatten().skip(1).filter_map(Lang::from_code);
    rows.flat_map(move |mut cells| {
        let english = cells.next().unwrap_or_default();
        cells.zip(langs.clone()).flat_map(move |(words, lang)| {
            words.split_whitespace().map(move |word| (word, lang, english))
        })
    })
}

pub fn descriptors() -> impl Iterator<Item = &'static str> {
    lines(include_str!("words/descriptors.txt")).flat_map(|line| line.split(' '))
}

fn variants(list: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = lines(list).filter_map(|line| line.split_once(' '));
    lines.flat_map(|(main, others)| others.split(' ').map(move |other| (other, main)))
}

/// What an English word in the name of a thing shares with its derivatives: Asia and Asian.
pub fn english_root(lower: &str) -> Sounds {
    static MAIN_WORDS: LazyLock<HashMap<&str, &str>> =
        LazyLock::new(|| variants(include_str!("words/synonyms.txt")).chain(lands()).collect());
    let stem = stem(MAIN_WORDS.get(lower).unwrap_or(&lower), Lang::ENGLISH);
    let suffixes = ["iari", "ari", "ean", "ian", "an", "ia", "a", "i", "o"].iter();
    let mut roots = suffixes.filter_map(|suffix| stem.strip_suffix(suffix));
    roots.find(|root| root.len() >= 4).unwrap_or(&stem).bytes().collect()
}

/// Whether a letter is one of the commonest Chinese or Korean family names.
pub fn is_family_name(letter: char) -> bool {
    "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何高林罗羅郑鄭梁谢謝宋唐许許韩韓冯馮邓鄧曹彭曾肖田董袁潘于蒋蔣蔡余杜叶葉程苏蘇魏吕呂丁任沈姚卢盧姜崔钟鍾谭譚陆陸汪范金石廖贾賈夏韦方白邹孟熊秦邱江尹薛段雷侯龙史陶黎贺顾毛郝龚邵万钱严武戴莫孔向汤习習温溫赖賴朴文\
     김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하곽성차주우구민진지엄채원천방공현함변염여추도소석선설길연위표명기반왕금옥육인맹제모탁국"
        .contains(letter)
}
