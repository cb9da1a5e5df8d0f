//! What an alignment leaves of one name.

use crate::align::WordPair;
use crate::model::UNSEEN;
use crate::name::{Name, NameWord};
use crate::spelling::UNIT;
use crate::tokens::Kind;

#[derive(Default)]
pub struct Rest {
    /// Words without a partner, but for initials, patronymics and epithets.
    pub words: usize,
    pub minor: usize,
    /// The share of the name's rarity that is in epithets without a partner.
    pub epithets: f32,
    pub rarest: f32,
    /// The share of the name's rarity that has a partner, each by its probability.
    pub covered: f32,
    pub first: bool,
    pub last: bool,
}

/// From 0 to 1; common words still count for something.
fn weight(word: &NameWord) -> f32 {
    if word.kind == Kind::Initial {
        0.15
    } else {
        f32::from(word.rarity.max(8)) / f32::from(UNSEEN)
    }
}

fn logit(pair: &WordPair) -> f32 {
    f32::from(pair.logit) / f32::from(UNIT)
}

fn sureness(pair: &WordPair) -> f32 {
    ((logit(pair) + 3.0) / 6.0).clamp(0.0, 1.0)
}

impl Rest {
    pub fn of(name: &Name, side: usize, pairs: &[WordPair]) -> Self {
        let (mut rest, mut total) = (Self::default(), 0.0);
        let last = name.words.iter().rposition(|word| word.kind != Kind::Epithet);
        for (at, word) in name.words.iter().enumerate() {
            total += weight(word);
            match pairs.iter().find(|pair| pair.words[side].contains(&at)) {
                Some(pair) => rest.covered += weight(word) * sureness(pair),
                None if matches!(word.kind, Kind::Plain | Kind::Acronym) => {
                    rest.words += 1;
                    rest.rarest = rest.rarest.max(weight(word));
                    rest.first |= at == 0;
                    rest.last |= Some(at) == last;
                }
                None => {
                    rest.minor += 1;
                    rest.epithets += weight(word) * f32::from(word.kind == Kind::Epithet);
                }
            }
        }
        rest.covered /= total;
        rest.epithets /= total;
        rest
    }
}
