//! Lengths of time as users write them.

use anyhow::{Context, Result, ensure};

const DAY: i64 = 86_400;

/// [`parse_span`], but refuses an `m` that might stand for months, and gives 0 for `off`.
pub fn parse_retention(text: &str) -> Result<i64> {
    if text.trim().eq_ignore_ascii_case("off") {
        return Ok(0);
    }
    let count_before = |unit| text.trim().strip_suffix(unit)?.trim().parse::<u32>().ok();
    let is_ambiguous = count_before('M').is_some() || count_before('m').is_some_and(|n| n <= 12);
    let span: Option<jiff::Span> = text.trim().parse().ok();
    let follows_years = span.is_some_and(|span| span.get_years() > 0 && span.get_minutes() > 0);
    ensure!(!is_ambiguous && !follows_years, "m could be minutes or months; write min or months");
    parse_span(text)
}

/// Reads a span such as `30d` or `3 months`, and gives its seconds.
///
/// A month counts as 31 days and a year as 366, so that nothing goes sooner than was asked.
pub fn parse_span(text: &str) -> Result<i64> {
    let advice = "give a number and a unit, such as 30d, 12h, 2w, 3months or 1year";
    let span: jiff::Span = text.trim().to_lowercase().parse().ok().context(advice)?;
    let days = 366 * i64::from(span.get_years()) + 31 * i64::from(span.get_months());
    let rest = span.years(0).months(0).to_duration(jiff::SpanRelativeTo::days_are_24_hours());
    let seconds = days * DAY + rest.ok().context(advice)?.as_secs();
    ensure!(seconds > 0, "it must be at least a second");
    Ok(seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_read_in_any_letter_case() {
        for (text, seconds) in [
            ("30D", 30 * DAY),
            ("3 Months", 93 * DAY),
            ("1y 6mo", (366 + 186) * DAY),
            ("P3M", 93 * DAY),
            ("PT3M", 180),
            ("3min", 180),
            ("90m", 5400),
            ("1h30m", 5400),
        ] {
            assert_eq!(parse_retention(text).unwrap(), seconds, "{text}");
        }
    }

    #[test]
    fn what_is_ambiguous_or_no_length_is_refused() {
        for text in ["3M", "18M", "3 m", "1y6m", "30", "0d", "-1d", "1 month ago"] {
            assert!(parse_retention(text).is_err(), "{text}");
        }
    }
}
