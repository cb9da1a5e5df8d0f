//! How readily a name's chains are taken for several senses.

use serde::{Deserialize, Serialize};

use super::Depth;
use super::grouping::Weight;

/// Between these values of commonness, a person's full name goes from one sense to many.
const FULL_RARE: f32 = 100.0;
const FULL_COMMON: f32 = 150.0;
/// A name of one word mostly stands for whoever is best known, so it only starts there, and rises less far.
const LONE_COMMON: f32 = 210.0;
const LONE_MOST: f32 = 0.6;
/// How many full bags it takes to outweigh the doubt that the commonest name has a second sense.
const LEAST_DOUBT: f32 = 0.2;
/// So many stories that agree can be a second sense of any name.
const KNIT_STORIES: f32 = 3.0;
const KNIT_BAR: f32 = 0.5;

/// From 0, the default, for a name that is expected to have one sense in a feed, to 1.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Ambiguity {
    share: f32,
    /// Not even close-knit groups of stories part the name.
    is_unique: bool,
}

impl Ambiguity {
    pub const NONE: Self = Self { share: 0.0, is_unique: true };

    pub fn of_person(commonness: u8, is_full: bool) -> Self {
        let ramp = |rare: f32, common: f32| {
            ((f32::from(commonness) - rare) / (common - rare)).clamp(0.0, 1.0)
        };
        let share = if is_full {
            ramp(FULL_RARE, FULL_COMMON)
        } else {
            LONE_MOST * ramp(FULL_COMMON, LONE_COMMON)
        };
        Self { share, is_unique: false }
    }

    /// How much of the name's documents is worth reading: little, but for the commonest.
    pub fn depth(self) -> Depth {
        Depth((self.share.powi(6) * 100.0) as i16)
    }

    pub fn least(self, other: Self) -> Self {
        Self { share: self.share.min(other.share), is_unique: self.is_unique || other.is_unique }
    }

    pub(super) fn share(self) -> f32 {
        self.share
    }

    /// The share of the setting `affinity` below which two groups of chains are two senses.
    ///
    /// One story can be a new sense of the commonest names. Others need more evidence, and the
    /// better known an entity is, the likelier it is that an odd story is about them too.
    pub(super) fn bar(self, one: Weight, other: Weight) -> f32 {
        let rarity = 1.0 - self.share;
        let doubt = (LEAST_DOUBT + rarity) / one.evidence.min(other.evidence);
        let by_name =
            self.share * (1.0 - doubt).max(0.0) / (1.0 + rarity * one.popularity_beside(other));
        if self.is_unique || one.stories.min(other.stories) < KNIT_STORIES {
            return by_name;
        }
        // Only close-knit groups with next to nothing in common part a rare name.
        let cohesion = one.cohesion * other.cohesion;
        by_name.max(KNIT_BAR * cohesion * cohesion)
    }
}
