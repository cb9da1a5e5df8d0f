//! The join of a feed's spellings and texts with the listed names, kept up to date.
//!
//! A fit depends on its two names alone, so it is only ever announced: once either name is gone,
//! nobody asks for it.

use std::sync::Arc;

use coreflow_core::document::Document;
use coreflow_core::keys::DocKey;
use coreflow_names::{BlockingKey, Spelling};
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::fit::Fit;
use super::name_list::{NameList, keys_of};
use super::sighting::Sighting;
use super::tables::Tables;

/// A name that has come into use (true), or has gone out of it.
#[derive(Clone, Serialize, Deserialize)]
pub enum Notice {
    InFeed(Spelling, bool),
    /// By a line. Every screen must hear of it.
    Listed(Spelling, bool),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Finding {
    /// With the id of the feed's spelling.
    Fit(u64, Fit),
    Sighting(DocKey, Sighting),
}

/// For a share of the feed.
pub struct Screen {
    tables: Arc<Tables>,
    by_lines: NameList,
    feed: NameList,
    /// The feed's spellings are indexed only once a line lists a name.
    unindexed: HashMap<u64, Spelling>,
}

impl Screen {
    pub fn new(tables: Arc<Tables>) -> Self {
        let (by_lines, feed, unindexed) = Default::default();
        Self { tables, by_lines, feed, unindexed }
    }

    /// Takes an epoch's notices in their order, before its texts.
    pub fn update(&mut self, notices: Vec<Notice>, emit: &mut dyn FnMut(Finding)) {
        let tables = self.tables.clone();
        let (scorer, matcher) = (&tables.scorer, &tables.scorer.matcher);
        let feed_keys = |own: &Spelling| keys_of(own, matcher.name(own), false, matcher);
        let mut compare = |own: &Spelling, listed: &Spelling| {
            if let Some(fit) = scorer.fit(own, listed) {
                emit(Finding::Fit(own.spelling_id(), fit));
            }
        };
        for notice in notices {
            match notice {
                Notice::InFeed(own, true) => {
                    let keys: Vec<BlockingKey> = feed_keys(&own);
                    let listed = tables.names.meeting(&keys).chain(self.by_lines.meeting(&keys));
                    listed.for_each(|listed| compare(&own, listed));
                    if self.by_lines.is_empty() {
                        self.unindexed.insert(own.spelling_id(), own);
                    } else {
                        self.feed.insert(&own, &keys);
                    }
                }
                Notice::InFeed(own, false) => {
                    if self.unindexed.remove(&own.spelling_id()).is_none() {
                        self.feed.remove(&own, &feed_keys(&own));
                    }
                }
                Notice::Listed(listed, true) => {
                    for own in std::mem::take(&mut self.unindexed).into_values() {
                        self.feed.insert(&own, &feed_keys(&own));
                    }
                    let keys = self.by_lines.list(&listed, matcher);
                    self.feed.meeting(&keys).for_each(|own| compare(own, &listed));
                }
                Notice::Listed(listed, false) => {
                    let keys = keys_of(&listed, &matcher.analyse(&listed), true, matcher);
                    self.by_lines.remove(&listed, &keys);
                }
            }
        }
    }

    pub fn read(&self, document: &Document, emit: &mut dyn FnMut(Finding)) {
        for list in [&self.tables.names, &self.by_lines] {
            for sighting in self.tables.scorer.sightings(list, document) {
                emit(Finding::Sighting(DocKey::of(&document.id), sighting));
            }
        }
    }
}
