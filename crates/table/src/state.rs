//! All that the table holds.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use coreflow_core::keys::DocKey;
use coreflow_core::memo::Memo;
use coreflow_resolve::News;
use coreflow_resolve::lists::{Fit, Holders, Tables};
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::alert_log::{AlertLog, Alerted};
use crate::corrections::{ContextChoices, Contradiction};
use crate::ids::{At, EntityId, Slot};
use crate::nodes::{Nodes, Revisions};
use crate::snapshot::{NodeSlot, Snapshot};

pub struct Table {
    pub(crate) snapshot: Snapshot,
    pub(crate) nodes: Nodes,
    pub(crate) lines: LineIndex,
    pub(crate) tables: Arc<Tables>,
    /// Unless another method resolves the feed, in which case no context is consulted.
    pub(crate) news: Option<Arc<News>>,
    /// The least score of an alert, in thousandths.
    pub(crate) alert_at: i16,
    pub(crate) alert_log: AlertLog,
    /// By line: what the user has been told cannot be obeyed.
    pub(crate) told: HashMap<DocKey, BTreeSet<Contradiction>>,
    pub(crate) context_choices: Mutex<ContextChoices>,
    /// Of two nodes' names.
    pub(crate) likenesses: Memo,
    /// Until the epoch that places the stored documents in their nodes again.
    pub(crate) is_restoring: bool,
}

#[derive(Default)]
pub struct LineIndex {
    /// By a document, live or not: the lines that refer to it.
    pub referrers: HashMap<DocKey, HashSet<DocKey>>,
    pub holders: Holders,
    /// By the id of a spelling in the feed.
    pub fits: HashMap<u64, SmallVec<[Fit; 1]>>,
    /// How many lines watch something.
    pub watches: usize,
}

/// What an epoch has disturbed, and so must be worked out again.
#[derive(Default)]
pub struct Dirty {
    pub nodes: Vec<NodeSlot>,
    pub entities: Vec<EntityId>,
    pub lines: Vec<DocKey>,
    /// Those whose chains may have come to share a cluster, or ceased to.
    pub docs: Vec<Slot>,
    /// The ids of the listed spellings whose holders, or their contexts, have changed.
    pub listed: Vec<u64>,
    /// Those that may raise an alert although they have not moved.
    pub watched: Vec<At>,
    pub node_chains: Revisions<NodeSlot>,
    pub entity_chains: Revisions<EntityId>,
}

impl Table {
    pub fn new(tables: Arc<Tables>, news: Option<Arc<News>>, alert_at: i16) -> Self {
        let (snapshot, nodes, lines, alert_log, told, context_choices, likenesses) =
            Default::default();
        Self {
            snapshot,
            nodes,
            lines,
            tables,
            news,
            alert_at,
            alert_log,
            told,
            context_choices,
            likenesses,
            is_restoring: false,
        }
    }

    /// For an empty table, whose next epoch must bring all the stored documents and lines again.
    /// That epoch is not counted unless it has something to say.
    pub fn restore(&mut self, snapshot: Snapshot, alerted: Vec<(DocKey, Alerted)>) {
        (self.snapshot, self.is_restoring) = (snapshot, true);
        self.alert_log = AlertLog::of(alerted);
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }
}
