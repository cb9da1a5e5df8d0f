//! What surrounds a chain, and how that tells namesakes apart.
//!
//! A chain's context is a small entity language model (ELM), its [`Bag`]. ELMs are compared by
//! their affinity, the sum of √(p·q), from which the Hellinger distance √(1 − affinity) follows.
//! Unlike the Jensen-Shannon divergence it is a dot product, so a group is compared by its sum.

mod ambiguity;
mod attribution;
mod bag;
mod compare;
mod contexts;
mod grouping;
mod pairing;
mod parting;
mod propagation;
mod reading;
mod senses;
mod settings;
mod stretches;
mod word_counts;

pub use ambiguity::Ambiguity;
pub use attribution::Attribution;
pub use bag::Bag;
pub use compare::Comparison;
pub use contexts::Contexts;
pub use pairing::{SensePair, pair_senses};
pub use parting::{Parting, most_typical};
pub use senses::Senses;
pub use settings::Settings;
pub use stretches::Depth;
pub use word_counts::WordCounts;
