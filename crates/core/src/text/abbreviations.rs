//! Words whose full stop ends no sentence, from each language's `abbreviations.txt`.

use hashbrown::HashMap;

use crate::document::Lang;
use crate::languages::{self, PerLanguage};

const FILE: &str = "abbreviations";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abbreviation {
    /// Stands before a name or inside one: Dr., St.
    BeforeName,
    /// Inc., Dec., no.
    Other,
}

/// By a word's lower case: what it is when written in lower case, and when with a capital.
type Table = HashMap<String, [Option<Abbreviation>; 2]>;

static TABLES: PerLanguage<Table> = PerLanguage::new(|lang| {
    let has_own = languages::file(lang, FILE).is_some();
    let langs = if has_own { vec![lang, languages::SHARED] } else { languages::all().collect() };
    let mut table = Table::new();
    for (key, kind) in [("other", Abbreviation::Other), ("before-name", Abbreviation::BeforeName)] {
        for word in langs.iter().flat_map(|&lang| languages::list(lang, FILE, key)) {
            let cases = table.entry(word.to_lowercase()).or_default();
            cases[usize::from(word.starts_with(char::is_uppercase))..].fill(Some(kind));
        }
    }
    table
});

/// What a word, given without its stop, abbreviates. A language without a list of its own, such as
/// [`Lang::UNKNOWN`], has those of all languages.
pub fn abbreviation(word: &str, lang: Lang) -> Option<Abbreviation> {
    TABLES.get(lang).get(&word.to_lowercase())?[usize::from(word.starts_with(char::is_uppercase))]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capital_in_the_list_asks_for_one_in_the_text() {
        let english = |word| abbreviation(word, Lang::ENGLISH);
        assert_eq!([english("Sgt"), english("SGT")], [Some(Abbreviation::BeforeName); 2]);
        assert_eq!([english("inc"), english("Inc")], [Some(Abbreviation::Other); 2]);
        assert_eq!([english("sgt"), english("bzw")], [None; 2]);
        assert_eq!(abbreviation("bzw", Lang::UNKNOWN), Some(Abbreviation::Other));
    }
}
