//! What a question is narrowed to, as the command line and HTTP both give it.

use anyhow::Result;

use coreflow_core::document::{EntityType, Lang};
use coreflow_engine::retention::parse_span;
use coreflow_formats::input::{parse_date, parse_language};

use coreflow_table::EntityId;

pub(crate) const DAY: i64 = 86_400;

/// Dates are in seconds since 1970, and both ends count.
#[derive(Clone, Default)]
pub struct Filter {
    pub since: Option<i64>,
    pub until: Option<i64>,
    /// An outlet's name, in any letter case.
    pub source: Option<String>,
    pub lang: Option<Lang>,
    /// Only documents that also name this entity.
    pub with: Option<EntityId>,
    /// Only documents that have all these words.
    pub text: Option<String>,
    /// Only chains with this name.
    pub name: Option<String>,
    pub entity_type: Option<EntityType>,
    /// Without a type, only those.
    pub people_and_organisations: bool,
    /// Only entities whose earliest dated document is no older.
    pub new_since: Option<i64>,
}

/// The first second of a period that begins with that date, or so long ago.
pub fn parse_since(spelling: &str) -> Result<i64> {
    let ago = parse_span(spelling).ok().map(|span| jiff::Timestamp::now().as_second() - span);
    // `12:30:00` reads as a span too.
    let ago = ago.filter(|_| spelling.trim_end().ends_with(char::is_alphabetic));
    let date = if ago.is_some() { ago } else { parse_date(spelling, None)? };
    date.ok_or_else(|| anyhow::anyhow!("{spelling:?} is no date; write it like 2026-03-01, or 7d"))
}

/// The last second of a period that ends with that date. A day without a time counts whole.
pub fn parse_until(spelling: &str) -> Result<i64> {
    let date = parse_since(spelling)?;
    let digits = spelling.bytes().filter(u8::is_ascii_digit).count();
    let is_day = date % DAY == 0 && digits <= "YYYYMMDD".len() && !spelling.contains(':');
    Ok(if is_day { date + DAY - 1 } else { date })
}

/// A code or name that no language has is taken as a language without documents.
pub fn parse_lang(spelling: &str) -> Lang {
    const NO_LANGUAGE: Lang = Lang::from_code("zxx").unwrap();
    let code = Lang::from_code(&spelling.trim().to_lowercase());
    parse_language(spelling).or(code).unwrap_or(NO_LANGUAGE)
}
