//! Weighs each pair of like names by the contexts, aliases and documents of their bearers.

use std::sync::Arc;

use super::Collection;
use crate::cluster::bearers::Bearers;
use crate::cluster::blocks::Likeness;
use crate::cluster::rounds::Fact;
use crate::cluster::{News, Node};
use crate::shared::Shared;

/// Cost: when a name's sample changes, each of its pairs is weighed twice, as it was and as it is.
/// The two mostly cancel in the next arrangement, and nothing further happens.
pub fn link<'s>(
    likenesses: Collection<'s, (u64, (u64, Likeness))>,
    bearers: Collection<'s, (u64, Shared<Bearers>)>,
    news: Arc<News>,
) -> Collection<'s, (Node, Fact)> {
    let bearers = bearers.arrange_by_key_named("Bearers");
    likenesses
        .arrange_by_key_named("Likenesses")
        .join_core(bearers.clone(), |_, &(right, likeness), left| {
            Some((right, (left.clone(), likeness)))
        })
        .arrange_by_key_named("HalfLinks")
        .join_core(bearers, move |_, (left, likeness), right| news.facts(left, right, *likeness))
}
