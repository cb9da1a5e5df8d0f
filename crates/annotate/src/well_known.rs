//! What the name matcher's lists know of a whole name, where the network sees only its words.

use std::sync::LazyLock;

use coreflow_core::document::{EntityType, Lang};
use coreflow_names::{Matcher, NameKey, OtherMeaning, Verdict};

/// The built-in one, so that a user's name model changes no span or chain.
pub static MATCHER: LazyLock<Matcher> = LazyLock::new(Matcher::shipped);

pub fn other_meaning(name: &str, lang: Lang) -> Option<OtherMeaning> {
    MATCHER.other_meaning(name, lang)
}

/// Whether two names may be one name in two scripts.
pub fn are_alike(names: [&str; 2], lang: Lang) -> bool {
    [EntityType::Person, EntityType::Organisation].iter().any(|entity_type| {
        let [one, other] =
            names.map(|name| MATCHER.analyse(&NameKey::new(name, entity_type, lang)));
        matches!(MATCHER.compare_above(&one, &other, 30), Verdict::Match(_) | Verdict::Part(_))
    })
}
