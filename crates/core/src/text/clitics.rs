//! Small words that are written as part of their neighbour, from each language's `clitics.txt`.

use std::borrow::Cow;

use super::affixes::Affixes;
use crate::document::Lang;
use crate::languages::{self, PerLanguage};

const FILE: &str = "clitics";
/// No word is cut down to fewer letters.
const SHORTEST_HOST: usize = 2;

pub struct Clitics {
    /// The article, alone and with each conjunction or preposition that joins before it.
    pub articles: Affixes,
    /// Conjunctions and prepositions at the front of a word, alone and combined.
    pub proclitics: Affixes,
    /// Particles at the end of a word.
    pub enclitics: Affixes,
    /// Words that an apostrophe joins to the next, without it: French `l`.
    pub elided: Affixes,
    /// Proclitics that swallow part of the article, each with the article in full.
    contractions: Vec<(&'static str, &'static str)>,
}

impl Clitics {
    pub fn of(lang: Lang) -> &'static Self {
        static CLITICS: PerLanguage<Clitics> = PerLanguage::new(|lang| {
            let list = |key| languages::list(lang, FILE, key);
            Clitics {
                articles: Affixes::prefixes(list("article")),
                proclitics: Affixes::prefixes(list("proclitic")),
                enclitics: Affixes::suffixes(list("enclitic")),
                elided: Affixes::prefixes(list("elided")),
                contractions: list("contraction").filter_map(|item| item.split_once('=')).collect(),
            }
        });
        CLITICS.get(lang)
    }

    /// A folded word without its article and whatever is joined before that.
    pub fn without_article<'word>(&self, folded: &'word str) -> &'word str {
        self.articles.strip(folded, SHORTEST_HOST).unwrap_or(folded)
    }

    /// What a folded word is if its first letters are proclitics, for each way to read them so. The
    /// article stays. Only a dictionary or the context can tell whether a reading is right.
    pub fn readings<'word>(&self, folded: &'word str) -> impl Iterator<Item = Cow<'word, str>> {
        let expanded = self.contractions.iter().filter_map(move |(contracted, article)| {
            let host = folded.strip_prefix(contracted)?;
            (host.chars().count() >= SHORTEST_HOST).then(|| Cow::Owned([article, host].concat()))
        });
        expanded.chain(self.proclitics.stems(folded, SHORTEST_HOST).map(Cow::Borrowed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arabic_proclitics_come_off_and_a_contracted_article_is_restored() {
        let arabic = Clitics::of(Lang::from_code("ar").unwrap());
        assert_eq!(arabic.without_article("وبالمدرسه"), "مدرسه");
        assert_eq!(arabic.readings("وبسالم").collect::<Vec<_>>(), ["سالم", "بسالم"]);
        assert_eq!(arabic.readings("للوزاره").next().unwrap(), "الوزاره");
        assert_eq!(Clitics::of(Lang::ENGLISH).readings("والد").count(), 0);
    }
}
