//! What the name matcher's lists know of a whole name, where the network sees only its words.

use std::sync::LazyLock;

use coreflow_core::document::{EntityType, Lang};
use coreflow_names::{Matcher, NameKey, OtherMeaning, Verdict};

/// The built-in one, so that a user's name model changes no span.
static MATCHER: LazyLock<Matcher> = LazyLock::new(Matcher::shipped);

/// The English name of a well-known body.
pub fn english_name(name: &str, lang: Lang) -> Option<&'static str> {
    MATCHER.english_name(&NameKey::new(name, &EntityType::Organisation, lang))
}

pub fn other_meaning(name: &str, lang: Lang) -> Option<OtherMeaning> {
    MATCHER.other_meaning(name, lang)
}

/// Whether a body's name is a translation or spelling of an English one.
pub fn means(name: &str, lang: Lang, english: &str) -> bool {
    let [one, other] = [(name, lang), (english, Lang::ENGLISH)]
        .map(|(name, lang)| MATCHER.analyse(&NameKey::new(name, &EntityType::Organisation, lang)));
    MATCHER.compare(&one, &other).score() > 0
}

/// Whether two names may be one name in two scripts.
pub fn are_alike(names: [&str; 2], lang: Lang) -> bool {
    [EntityType::Person, EntityType::Organisation].iter().any(|entity_type| {
        let [one, other] =
            names.map(|name| MATCHER.analyse(&NameKey::new(name, entity_type, lang)));
        matches!(MATCHER.compare_above(&one, &other, 30), Verdict::Match(_) | Verdict::Part(_))
    })
}
