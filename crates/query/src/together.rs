//! The sentences that name two entities.

use anyhow::Result;
use coreflow_core::text::sentences;
use coreflow_table::{At, EntityId};
use hashbrown::HashSet;
use serde::Serialize;

use crate::article::resolved;
use crate::passage::{Citation, Piece, marked};
use crate::scope::{Found, Scope, distinct};

const MOST_SENTENCES: usize = 30;
const MOST_STORIES: usize = 500;
/// A longer stretch without a stop is a list or a table.
const LONGEST_BYTES: usize = 1500;

#[derive(Serialize)]
pub struct Together {
    #[serde(flatten)]
    pub citation: Citation,
    pub sentence: Vec<Piece>,
}

/// The first ones in the documents of these chains. A story counts once.
pub(crate) fn together(
    scope: &Scope,
    chains: &[Found],
    pair: [EntityId; 2],
) -> Result<Vec<Together>> {
    let (table, mut stories, mut found) = (&scope.catalog.table, HashSet::new(), Vec::new());
    let listings = distinct(chains.iter().copied()).filter(|listing| stories.insert(listing.story));
    for listing in listings.take(MOST_STORIES) {
        let Some(document) = coreflow_store::document(scope.database, listing.slot)? else {
            continue;
        };
        let mut mentions = Vec::<(_, At, EntityId)>::new();
        for (chain, entity, own) in resolved(table, listing.slot, &document) {
            let spans = own.iter().filter_map(|mention| mention.span.clone());
            mentions.extend(
                spans.filter(|_| pair.contains(&entity.id)).map(|it| (it, chain, entity.id)),
            );
        }
        mentions.sort_unstable_by_key(|(span, ..)| span.start);
        for sentence in sentences(&document.text).filter(|it| it.len() <= LONGEST_BYTES) {
            let [start, end] = [sentence.start, sentence.end]
                .map(|at| mentions.partition_point(|it| it.0.start < at));
            let within = &mentions[start..end];
            if let [Some(own), Some(_)] = pair.map(|entity| within.iter().find(|it| it.2 == entity))
            {
                let spans = Vec::from_iter(within.iter().map(|it| it.0.clone()));
                let sentence = marked(&document.text, &sentence, &spans);
                found.push(Together { citation: Citation::of(table, own.1, &document), sentence });
            }
            if found.len() == MOST_SENTENCES {
                return Ok(found);
            }
        }
    }
    Ok(found)
}
