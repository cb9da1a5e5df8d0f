//! The names of months and time zones.

use std::sync::LazyLock;

use coreflow_core::languages;
use jiff::tz::Offset;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// Abbreviations by their minutes east of UTC. Those of several zones are as in RFC 2822 or London.
const ZONES: &[(i32, &str)] = &[
    (-600, "HST"),
    (-540, "AKST"),
    (-480, "PST AKDT"),
    (-420, "MST PDT"),
    (-360, "CST MDT"),
    (-300, "EST CDT"),
    (-240, "EDT"),
    (-180, "BRT ART"),
    (60, "CET MEZ BST WEST WAT"),
    (120, "CEST MESZ EET SAST CAT"),
    (180, "MSK EEST EAT TRT IDT"),
    (300, "PKT"),
    (420, "WIB ICT"),
    (480, "HKT SGT MYT PHT AWST"),
    (540, "JST KST"),
    (570, "ACST"),
    (600, "AEST"),
    (630, "ACDT"),
    (660, "AEDT"),
    (720, "NZST"),
    (780, "NZDT"),
];

/// The English abbreviation of the month whose name starts so, in English or else in all other
/// languages that have such a month.
pub fn month_of(word: &str) -> Option<&'static str> {
    static NAMES: LazyLock<Vec<&str>> =
        LazyLock::new(|| languages::list_of_all("dates", "months").map(|(_, name)| name).collect());
    let word = word.starts_with(char::is_alphabetic).then(|| word.to_lowercase())?;
    word.chars().nth(2)?;
    let month = MONTHS.iter().position(|name| name.starts_with(&word)).or_else(|| {
        let fitting = NAMES.iter().enumerate().filter(|(_, name)| name.starts_with(&word));
        let mut months = fitting.map(|(place, _)| place % MONTHS.len());
        months.next().filter(|first| months.all(|other| other == *first))
    });
    Some(&MONTHS[month?][..3])
}

/// Of `+0300`, `GMT+3` or `MSK`. As in RFC 2822, an unknown abbreviation is UTC: that is hours out
/// at most, and dates serve to tell days apart.
pub fn zone_offset(zone: &str) -> Option<Offset> {
    let zone = zone.trim_start_matches("UTC").trim_start_matches("GMT").trim_start();
    let Some(digits) = zone.strip_prefix(['+', '-']) else {
        let known = ZONES.iter().find(|(_, names)| names.split(' ').any(|name| name == zone));
        let is_abbreviation = zone.len() <= 5 && zone.bytes().all(|byte| byte.is_ascii_uppercase());
        let minutes = known.map(|(minutes, _)| *minutes).or(is_abbreviation.then_some(0))?;
        return Offset::from_seconds(60 * minutes).ok();
    };
    let digits = digits.split(' ').next()?.replace(':', "");
    let number = i32::from(digits.parse::<u16>().ok()?);
    let minutes = if digits.len() <= 2 { 60 * number } else { number / 100 * 60 + number % 100 };
    Offset::from_seconds(if zone.starts_with('-') { -60 } else { 60 } * minutes).ok()
}
