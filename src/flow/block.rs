//! Compares the names that meet in a block.
//!
//! Only names are compared here, and a name never changes, so a pair is scored when it first meets
//! and when it parts, however many documents come between.

use std::sync::Arc;

use differential_dataflow::AsCollection;
use differential_dataflow::consolidation::consolidate;
use hashbrown::HashMap;

use super::{Collection, Stream, stage};
use crate::cluster::News;
use crate::cluster::bearers::Known;
use crate::cluster::blocks::{Blocks, Likeness, Listing};

/// A listing that comes (+1) or goes (-1), with its name.
pub type Listed = (Listing, Arc<Known>, isize);

/// Out: `(lower name, (higher name, likeness))`, once for each block in which they meet.
pub fn block<'s>(
    listings: Stream<'s, Listed>,
    news: Arc<News>,
) -> Collection<'s, (u64, (u64, Likeness))> {
    let mut blocks = Blocks::new(news.settings.window.0);
    // The names that are listed on this worker, and how often.
    let mut names = HashMap::<u64, (Arc<Known>, isize)>::new();
    let route = |(listing, ..): &Listed| listing.key;
    let likenesses = stage::per_epoch(listings, "Block", route, move |epoch, mut changes, out| {
        // In order, a crowded block that is filled at once pushes no pair out of its window.
        changes.sort_unstable_by_key(|&(listing, _, diff)| (diff, listing));
        let (mut candidates, mut unlisted) = (Vec::new(), Vec::new());
        for (listing, known, diff) in changes {
            blocks.update(listing, diff, &mut candidates);
            let count = &mut names.entry(listing.name).or_insert((known, 0)).1;
            *count += diff;
            unlisted.extend((*count == 0).then_some(listing.name));
        }
        consolidate(&mut candidates);
        for (candidate, diff) in candidates {
            let (left, right) = candidate.names;
            let likeness = news.likeness(&names[&left].0, &names[&right].0, candidate.by_alias);
            out.extend(likeness.map(|likeness| ((left, (right, likeness)), epoch, diff)));
        }
        for name in unlisted {
            if names.get(&name).is_some_and(|(_, count)| *count == 0) {
                names.remove(&name);
            }
        }
    });
    likenesses.as_collection()
}
