//! What a language's `mentions.txt` and `roles.txt` say about names in running text.

use coreflow_core::document::Lang;
use coreflow_core::languages::{self, PerLanguage};

use crate::letters::folded;

const FILE: &str = "mentions";

/// Words as they fold.
pub struct Words(Vec<Vec<char>>);

impl Words {
    pub fn contains(&self, word: &[char]) -> bool {
        self.0.binary_search_by(|listed| listed[..].cmp(word)).is_ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[char]> {
        self.0.iter().map(Vec::as_slice)
    }
}

pub struct Rules {
    /// Words that can be left off either end of an organisation's name: Ltd.
    pub optional: Words,
    /// Last parts of a person's name that may be written as a word of their own.
    pub name_suffixes: Words,
    /// Words that follow a name without a space, and are easily taken for its last syllables.
    pub after_name: Words,
    pub and: Words,
    /// What stands between a person's own name and the father's: s/o.
    pub child_of: Words,
    /// The offices that have a portfolio, such as "minister", and the words for one, such as "health".
    pub offices: Words,
    pub fields: Words,
    /// The proclitics that mean "and".
    pub conjunctions: Vec<&'static str>,
    /// Those that seldom stand before a name.
    rare_proclitics: Vec<&'static str>,
    /// A proclitic, what it leaves of the article, and what it swallows.
    contractions: Vec<[&'static str; 3]>,
}

static RULES: PerLanguage<Rules> = PerLanguage::new(|lang| {
    let words_in = |file, key| {
        let lists = [lang, languages::SHARED].map(|lang| languages::list(lang, file, key));
        let forms = lists.into_iter().flatten().filter_map(|item| item.split('=').next());
        let mut words: Vec<Vec<char>> = forms.map(|word| folded(word).collect()).collect();
        words.sort();
        Words(words)
    };
    let words = |key| words_in(FILE, key);
    let contraction = |item: &'static str| {
        let (contracted, article) = item.split_once('=')?;
        let (proclitic, left) = contracted.split_at(contracted.char_indices().next_back()?.0);
        Some([proclitic, left, article.strip_suffix(left)?])
    };
    Rules {
        optional: words("optional"),
        name_suffixes: words("name-suffix"),
        after_name: words("after-name"),
        and: words("and"),
        child_of: words("child-of"),
        offices: words_in("roles", "portfolio"),
        fields: words_in("roles", "field"),
        conjunctions: languages::list(lang, FILE, "conjunction").collect(),
        rare_proclitics: languages::list(lang, FILE, "rare-proclitic").collect(),
        contractions: languages::list(lang, "clitics", "contraction")
            .filter_map(contraction)
            .collect(),
    }
});

impl Rules {
    pub fn of(lang: Lang) -> &'static Self {
        RULES.get(lang)
    }

    /// The letters that a name's article lost to the proclitic before it, as the Arabic alif does to ل.
    pub fn restored_article(&self, before: &str, name: &str) -> Option<&'static str> {
        let fits = |[proclitic, left, _]: &&[&str; 3]| {
            before.ends_with(proclitic) && name.starts_with(left)
        };
        self.contractions.iter().find(fits).map(|[.., lost]| *lost)
    }

    /// Roughly the log odds that a name which starts with these letters has them as a proclitic.
    pub fn proclitic_prior(&self, letters: &str) -> i32 {
        if self.conjunctions.contains(&letters) {
            1
        } else if self.rare_proclitics.contains(&letters) {
            -7
        } else {
            -3
        }
    }
}
