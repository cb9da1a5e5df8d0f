//! All that a run settles before it starts: its dataflow, its state folder and its retention.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result};
use coreflow_formats::input::Options;
use coreflow_resolve::CERTAIN;
use coreflow_store::{self as store, Extent, Store, View, meta};
use coreflow_table::Table;

use crate::checkpoint::Checkpoint;
use crate::config::{self, Dataflow, Origin};
use crate::dataflow::Plan;
use crate::ledger::Ledger;
use crate::reader::Reader;
use crate::retention::{self, Retain};

const USUAL_ALERT_AT: f64 = 0.5;

/// Whatever is `None` is as the state folder remembers it, or else the default.
#[derive(Clone, Default)]
pub struct Settings {
    /// A preset or a file.
    pub dataflow: Option<String>,
    /// A list of watches; `off` for none.
    pub watchlist: Option<PathBuf>,
    /// The least score that raises an alert.
    pub alert_at: Option<f64>,
    pub input: Options,
    /// Whether events carry the mentions' offsets.
    pub mentions: Option<bool>,
    pub state: Option<PathBuf>,
    /// One for each core if `None`.
    pub workers: Option<usize>,
    pub retain: Retain,
}

/// What [`Engine::start`](crate::Engine::start) needs.
pub struct Setup {
    pub reader: Arc<Reader>,
    /// For the user to read.
    pub notices: Vec<String>,
    pub(crate) ledger: Ledger,
    pub(crate) plan: Plan,
    pub(crate) restart: Restart,
    /// It is read while the table is.
    pub(crate) checkpoint: Option<JoinHandle<Checkpoint>>,
}

/// How the stored documents come back.
#[derive(Default)]
pub(crate) struct Restart {
    /// What retention goes by for each.
    pub times: Vec<Option<i64>>,
    pub reuse: Reuse,
}

/// How much of the work on the stored documents still holds.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Reuse {
    #[default]
    Records,
    /// The annotator would find the same chains, but they must be read again.
    Chains,
    Nothing,
}

impl Setup {
    pub fn new(settings: Settings) -> Result<Self> {
        let Settings { dataflow, watchlist, alert_at, input, mentions, state, workers, retain } =
            settings;
        let watchlist = watchlist.map(config::watchlist_path).transpose()?;
        // First, so that a mistake in it leaves no folder behind.
        let named = dataflow.as_deref().map(Origin::of).transpose()?;
        let is_new = state.as_ref().is_none_or(|folder| !folder.exists());
        let mut notices = Vec::new();
        let mut choose = |remembered| {
            choose_dataflow(named.clone(), watchlist.clone(), remembered, &mut notices)
        };
        let early = is_new.then(|| choose(None)).transpose()?;
        let store = state.as_deref().map(Store::open).transpose()?;
        let remembered = |key| {
            let stored = store.as_ref().map(|it| it.view().read(|it| meta::<String>(it, key)));
            stored.transpose().map(Option::flatten)
        };
        let origin = store.as_ref().map(|store| Origin::of_folder(store.view())).transpose()?;
        let dataflow = early.map_or_else(|| choose(origin.flatten()), Ok)?;
        let mentions = mentions.unwrap_or(remembered("mentions")?.is_some_and(|it| it == "true"));
        let alert_at = alert_at.or(remembered("alert_at")?.and_then(|it| it.parse().ok()));
        let alert_at = alert_at.unwrap_or(USUAL_ALERT_AT);
        let reader = Arc::new(Reader { dataflow, input, mentions, storing: store.is_some() });
        let (dataflow, tables) = (&reader.dataflow, reader.dataflow.tables()?);
        notices.extend(tables.notices.iter().cloned());
        let least_score = (alert_at * f64::from(CERTAIN)).round() as i16;
        let mut table = Table::new(tables.clone(), dataflow.method.news().cloned(), least_score);
        let (mut restart, mut plan) = (Restart::default(), Plan::new(workers, retain.fresh()));
        let checkpoint = state.zip(dataflow.method.news().cloned()).map(|(folder, news)| {
            let (fingerprint, workers) = (dataflow.fingerprint.clone(), plan.workers);
            thread::spawn(move || Checkpoint::open(&folder, &fingerprint, &news, workers))
        });
        if let Some(store) = &store {
            if remembered("fingerprint")?.is_some_and(|it| it != reader.fingerprint()) {
                let is_tagged =
                    remembered("annotation")?.as_ref() == Some(&dataflow.annotation_fingerprint);
                restart.reuse = if is_tagged { Reuse::Chains } else { Reuse::Nothing };
                notices.push(describe(restart.reuse));
            } else if dataflow.annotator.reads_pairs() {
                // The records of translations depend on each other.
                restart.reuse = Reuse::Chains;
            }
            let extent =
                if restart.reuse == Reuse::Records { Extent::Evidence } else { Extent::Whole };
            let read =
                |it: &_| Ok((store::load(it, extent)?, store::times(it)?, store::alerted(it)?));
            let (snapshot, alerted);
            (snapshot, restart.times, alerted) = store.view().read(read)?;
            let resumed =
                retention::resume(retain, store, (&snapshot, &mut restart.times), &mut notices);
            plan.retention = resumed
                .with_context(|| format!("state folder {}", store.view().folder().display()))?;
            table.restore(snapshot, alerted);
        }
        let kept = [
            ("fingerprint", reader.fingerprint()),
            ("annotation", dataflow.annotation_fingerprint.clone()),
            ("dataflow", serde_json::to_string(&dataflow.origin)?),
            ("mentions", mentions.to_string()),
            ("alert_at", alert_at.to_string()),
        ];
        let ledger = Ledger::new(table, store, kept.map(|(key, value)| (key.into(), value)).into());
        Ok(Self { reader, notices, ledger, plan, restart, checkpoint })
    }

    pub fn has_watches(&self) -> bool {
        self.ledger.table.has_watches()
    }

    /// Whether the stored records lack their evidence until the first epoch has closed.
    pub fn is_outdated(&self) -> bool {
        self.restart.reuse != Reuse::Records
    }

    pub fn view(&self) -> Option<&View> {
        self.ledger.store.as_ref().map(Store::view)
    }
}

fn choose_dataflow(
    named: Option<Origin>,
    watchlist: Option<Option<PathBuf>>,
    remembered: Option<Origin>,
    notices: &mut Vec<String>,
) -> Result<Dataflow> {
    let is_remembered = named.is_none() && remembered.is_some();
    let watchlist = watchlist.unwrap_or_else(|| remembered.as_ref()?.watchlist.clone());
    let mut origin = named.or(remembered).map_or_else(|| Origin::of(config::DEFAULT), Ok)?;
    origin.watchlist = watchlist;
    notices.extend(origin.edited_file().filter(|_| is_remembered).map(|path| {
        let path = path.display();
        format!("{path} has been edited; the state folder keeps its earlier text until --dataflow names it")
    }));
    let dataflow = Dataflow::reopen(origin).and_then(|it| it.tables().map(drop).map(|()| it));
    match dataflow {
        Err(error) if is_remembered => {
            Err(error
                .context("the state folder's dataflow cannot be loaded; mend it, or name another"))
        }
        dataflow => dataflow,
    }
}

fn describe(reuse: Reuse) -> String {
    let work =
        if reuse == Reuse::Chains { "with the chains that they have" } else { "tagging included" };
    format!(
        "the dataflow file, a model, a list, --mentions or coreflow itself has changed: \
         the stored documents are resolved again, {work}, keeping ids by overlap"
    )
}
