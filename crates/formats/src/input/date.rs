//! Dates as feeds and people spell them, as seconds since 1970. Without a zone they are UTC.

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use super::date_words::{month_of, zone_offset};
use super::frame::quote;

/// How to read `01/02/2026`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// What serialisers write for a missing date.
const MISSING: &[&str] = &["", "none", "null", "nat", "nan", "n/a"];
const CLEAR_DAYS: &[&str] =
    &["%d %b %Y", "%b %d %Y", "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d-%b-%Y"];
/// Thai feeds count from the Buddhist era.
const BUDDHIST_YEARS: std::ops::Range<i16> = 2500..2600;
const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y"];
/// Nobody writes the month first with dots.
const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m-%d-%Y"];
const TIMES: &[&str] = &["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

pub fn parse_date(spelling: &str, order: Option<DateOrder>) -> Result<Option<i64>> {
    let spelling = spelling.trim();
    if MISSING.iter().any(|word| word.eq_ignore_ascii_case(spelling)) {
        return Ok(None);
    }
    // As seconds since 1970 these are in 2033 or later; as an hour, they are of this century.
    let is_hour = || spelling.starts_with("20") && from_digits(spelling).is_some();
    if spelling.len() == 10 && is_hour() {
        bail!("the date {} is ambiguous; write it like 2026-03-01T09:00:00Z", quote(spelling));
    }
    let seconds = match from_standard(spelling) {
        Some(seconds) => Some(seconds),
        None => from_everyday(spelling, order)?,
    };
    let advice = "write it like 2026-03-01 or 2026-03-01T09:30:00Z";
    seconds.map(Some).with_context(|| format!("cannot read the date {}; {advice}", quote(spelling)))
}

/// A count since 1970, or ISO 8601.
fn from_standard(spelling: &str) -> Option<i64> {
    let whole = spelling.split_once('.').filter(|_| spelling.parse::<f64>().is_ok());
    let whole = whole.map_or(spelling, |(whole, _)| whole);
    if let Ok(count) = whole.parse::<i64>() {
        // The length tells the unit, for dates from 1973 on.
        let seconds = match whole.len() {
            8 => return from_iso(whole),
            14 => return from_digits(whole),
            // As milliseconds, these would be in the one year 1976.
            12 if whole.starts_with("19") || whole.starts_with("20") => return from_digits(whole),
            9 | 10 => count,
            12 | 13 => count / 1_000,
            16 => count / 1_000_000,
            19 => count / 1_000_000_000,
            _ => return None,
        };
        return Some(seconds);
    }
    from_iso(spelling)
}

/// A day and a time with nothing between their digits.
fn from_digits(digits: &str) -> Option<i64> {
    let (day, time) = digits.split_at_checked(8)?;
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| from_iso(&format!("{day}T{time}")))?
}

fn from_iso(spelling: &str) -> Option<i64> {
    let pieces = Pieces::parse(spelling).ok()?;
    let offset = pieces.to_numeric_offset().unwrap_or(Offset::UTC);
    to_seconds(pieces.date(), pieces.time().unwrap_or_default(), offset)
}

fn from_everyday(spelling: &str, order: Option<DateOrder>) -> Result<Option<i64>> {
    let words = normalise(spelling);
    let read = |days: &[&str]| days.iter().find_map(|day| from_pattern(day, &words));
    Ok(match (read(CLEAR_DAYS), order) {
        (Some(seconds), _) => Some(seconds),
        (None, Some(DateOrder::DayFirst)) => read(DAY_FIRST),
        (None, Some(DateOrder::MonthFirst)) => read(MONTH_FIRST).or_else(|| read(&["%m.%d.%Y"])),
        (None, None) => match (read(DAY_FIRST), read(MONTH_FIRST)) {
            (Some(day_first), Some(month_first)) if day_first != month_first => bail!(
                "the date {} is ambiguous; say which comes first with --date-order dmy or mdy",
                quote(spelling)
            ),
            (day_first, month_first) => day_first.or(month_first),
        },
    })
}

/// Drops the weekday, comments and small words, and puts a named month and its year in one form.
fn normalise(spelling: &str) -> String {
    let words =
        spelling.split('(').next().unwrap_or_default().split([' ', ',', '\u{a0}', '\u{202f}']);
    let words = words.map(|word| word.trim_end_matches('.'));
    let mut words: Vec<_> = words.filter(|word| !matches!(*word, "" | "-" | "at" | "de")).collect();
    let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let is_month_first =
        matches!(words[..], [_, day, year, ..] if is_number(day) && is_number(year));
    if !is_month_first && words.first().is_some_and(|word| word.starts_with(char::is_alphabetic)) {
        words.remove(0);
    }
    let Some((place, month)) = (0..2).find_map(|at| Some((at, month_of(words.get(at)?)?))) else {
        return words.join(" ");
    };
    words[place] = month;
    // C's `ctime` has the year after the time.
    if words.len() > 3 && words[2].contains(':') {
        words[2..].rotate_right(1);
    }
    let year = match words.get(2).map(|year| (year.len(), year.parse::<i16>())) {
        Some((2, Ok(year))) if words.len() > 3 => year + if year < 50 { 2000 } else { 1900 },
        Some((_, Ok(year))) if BUDDHIST_YEARS.contains(&year) => year - 543,
        _ => return words.join(" "),
    };
    format!("{} {year} {}", words[..2].join(" "), words[3..].join(" "))
}

/// A day in that pattern, then perhaps a time, then perhaps a zone.
fn from_pattern(day: &str, words: &str) -> Option<i64> {
    let (parsed, length) = BrokenDownTime::parse_prefix(day, words).ok()?;
    // A year of two digits could be the day.
    let date = parsed.to_date().ok().filter(|date| date.year() >= 1000)?;
    let rest = words[length..].trim_start_matches([' ', 'T']);
    // Java's `kk` counts a day's first hour as 24.
    let rest = &rest.strip_prefix("24:").map_or_else(|| rest.into(), |rest| format!("00:{rest}"));
    let timed = TIMES.iter().find_map(|time| BrokenDownTime::parse_prefix(time, rest).ok());
    let (time, zone) = match timed {
        Some((parsed, length)) => (parsed.to_time().ok()?, rest[length..].trim()),
        None => (Time::midnight(), rest.as_str()),
    };
    let offset =
        zone_offset(zone).or_else(|| Some(date.to_datetime(time).in_tz(zone).ok()?.offset()));
    to_seconds(date, time, offset?)
}

fn to_seconds(date: Date, time: Time, offset: Offset) -> Option<i64> {
    offset.to_timestamp(date.to_datetime(time)).ok().map(|instant| instant.as_second())
}

/// ISO 8601 in UTC, and only the day at midnight.
pub fn format_date(seconds: i64) -> Option<String> {
    let spelling = Timestamp::from_second(seconds).ok()?.to_string();
    Some(spelling.trim_end_matches("T00:00:00Z").to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(spelling: &str, order: Option<DateOrder>) -> String {
        match parse_date(spelling, order) {
            Ok(seconds) => seconds.and_then(format_date).unwrap_or_default(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn spellings_of_one_instant_agree() {
        for spelling in [
            "2026-03-25 15:06:59",
            "2026-03-25T15:06:59.1234567Z",
            "2026-03-25T17:06:59.760+02:00",
            "2026-03-25 15:06:59 UTC",
            "2026-03-25 10:06:59 -0500",
            "20260325T150659Z",
            "20260325150659",
            "Wed, 25 Mar 2026 15:06:59 GMT",
            "Mon, 25 Mar 2026 10:06:59 EST",
            "Thu, 26 Mar 2026 00:06:59 JST",
            "Thu, 26 Mar 2026 24:06:59 +09:00",
            "Wednesday,25 March 26 18:06:59 GMT+3",
            "Wed, 25 Mar 2026 16:06:59.000 +0100 (CET)",
            "Wed, 25 Mar 2026 10:06:59 AM EST",
            "Wed Mar 25 15:06:59 UTC 2026",
            "Mi, 25 Mär 2026 16:06:59 CET",
            "Mar, 25 de marzo de 2026 15:06:59 Z",
            "Wed, 25 Mar 2569 22:06:59 +0700",
            "Wed, 03/25/2026 - 15:06:59",
            "2026-03-25 10:06:59 EST",
            "3/25/2026 3:06:59 PM",
            "25.03.2026 15:06:59",
            "1774451219",
            "1774451219.5",
            "1774451219000",
        ] {
            assert_eq!(read(spelling, None), "2026-03-25T15:06:59Z", "{spelling}");
        }
    }

    #[test]
    fn spellings_of_one_day_agree() {
        let days = "2026-03-01|20260301|2026/3/1|1 March 2026|Mar 1, 2026|01-MAR-2026|1.3.2026";
        for spelling in days.split('|') {
            assert_eq!(read(spelling, None), "2026-03-01", "{spelling}");
        }
    }

    #[test]
    fn digits_to_the_minute_are_no_count_of_milliseconds() {
        assert_eq!(read("202603251506", None), "2026-03-25T15:06:00Z");
        assert_eq!(read("199803251506", None), "1998-03-25T15:06:00Z");
        assert_eq!(read("946684800000", None), "2000-01-01");
        assert!(read("202613251506", None).starts_with("cannot read the date"));
    }

    #[test]
    fn a_date_is_never_guessed() {
        assert!(read("2026032515", None).contains("ambiguous"));
        assert!(read("01/02/2026", None).contains("ambiguous"));
        assert_eq!(read("01/02/2026", Some(DateOrder::DayFirst)), "2026-02-01");
        assert_eq!(read("01/02/2026", Some(DateOrder::MonthFirst)), "2026-01-02");
        assert_eq!(read("None", None), "");
        for spelling in ["01/02/26", "46082", "2026", "2026-02-30", "yesterday", "2026-03-01 x"] {
            assert!(read(spelling, None).starts_with("cannot read the date"), "{spelling}");
        }
    }
}
