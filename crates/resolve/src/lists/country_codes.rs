//! Countries as lists write them.

use std::sync::LazyLock;

use coreflow_names::Country;
use hashbrown::HashMap;

/// A line has a country, its two codes, and the standard's name if that is no usual one.
static CODES: LazyLock<HashMap<&str, Country>> = LazyLock::new(|| {
    let lines = include_str!("country-codes.tsv").lines().filter_map(|it| it.split_once('\t'));
    let codes = lines.flat_map(|(name, codes)| {
        codes.split('\t').filter_map(|code| Some((code, Country::named(name)?)))
    });
    codes.collect()
});

/// The countries of a list's field, each by its English name or its ISO 3166 code. An error is one
/// that is not understood.
pub(super) fn countries_in(field: &str) -> Vec<Result<Country, &str>> {
    let mut countries = Vec::new();
    for part in field.split([';', '|']).map(str::trim).filter(|part| !part.is_empty()) {
        // "Korea, Republic of" is one, and "us, gb" two.
        match country_called(part) {
            Some(country) => countries.push(Ok(country)),
            None => countries.extend(part.split(',').map(|it| country_called(it).ok_or(it.trim()))),
        }
    }
    countries
}

/// Its two letters, in lower case.
pub fn country_code(country: Country) -> Option<&'static str> {
    let codes = CODES.iter().filter(|(code, own)| code.len() == 2 && **own == country);
    codes.map(|(code, _)| *code).min()
}

fn country_called(name: &str) -> Option<Country> {
    let name = name.trim().to_lowercase();
    // `gb-sct` is a part of `gb`.
    let code = name.split_once('-').filter(|(state, _)| state.len() == 2).map_or(&*name, |it| it.0);
    CODES.get(code).copied().or_else(|| Country::named(&name)).map(Country::state)
}
