//! Countries, as the models number them.

use std::sync::LazyLock;

use coreflow_core::document::Lang;
use coreflow_core::languages;
use serde::{Deserialize, Serialize};

use crate::key::tidy;
use crate::vocabulary::{FILE, FIRST_COUNTRY, country_named};

/// A country, by its line in `languages/en/countries.txt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Country(pub(crate) u8);

impl Country {
    pub(crate) fn numbered(number: u8) -> Option<Self> {
        (number >= FIRST_COUNTRY).then_some(Self(number))
    }

    /// By an English name or adjective.
    pub fn named(english: &str) -> Option<Self> {
        country_named(&tidy(english).to_lowercase().replace([' ', '-', '\''], "_")).map(Self)
    }

    pub fn number(self) -> u8 {
        self.0
    }

    /// Britain for Scotland and the like, and else itself.
    pub fn state(self) -> Self {
        static STATES: LazyLock<Vec<[Country; 2]>> = LazyLock::new(|| pairs("region"));
        STATES.iter().find(|[part, _]| *part == self).map_or(self, |[_, state]| *state)
    }
}

/// The countries whose name is also that of a region, each with the region's state.
pub fn homonyms() -> &'static [[Country; 2]] {
    static HOMONYMS: LazyLock<Vec<[Country; 2]>> = LazyLock::new(|| pairs("also-region"));
    &HOMONYMS
}

fn pairs(key: &str) -> Vec<[Country; 2]> {
    let pairs = languages::list(Lang::ENGLISH, FILE, key).filter_map(|it| it.split_once('='));
    pairs
        .filter_map(|(part, state)| Some([Country::named(part)?, Country::named(state)?]))
        .collect()
}
