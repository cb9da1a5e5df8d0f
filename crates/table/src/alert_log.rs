//! Which documents have alerted which watches.

use std::collections::VecDeque;

use coreflow_core::keys::DocKey;
use coreflow_core::sketch::Sketch;
use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

/// What keeps a document from alerting twice. State folders keep it in this layout.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Alerted {
    /// The keys of the watches that have been told.
    pub watches: HashSet<DocKey>,
    /// Once the document is gone: what tells a copy from another article, and the stream's time then.
    pub gone: Option<(Sketch, Option<i64>)>,
}

#[derive(Default)]
pub struct AlertLog {
    pub by_doc: HashMap<DocKey, Alerted>,
    /// The documents that have gone under retention, the earliest first.
    pub gone: VecDeque<(i64, DocKey)>,
}

impl AlertLog {
    pub fn of(alerted: Vec<(DocKey, Alerted)>) -> Self {
        let gone = alerted.iter().filter_map(|(key, it)| Some((it.gone.as_ref()?.1?, *key)));
        let mut gone: Vec<_> = gone.collect();
        gone.sort_unstable();
        Self { by_doc: alerted.into_iter().collect(), gone: gone.into() }
    }

    pub fn has(&self, doc: DocKey, watch: &str) -> bool {
        self.by_doc.get(&doc).is_some_and(|it| it.watches.contains(&DocKey::of(watch)))
    }
}
