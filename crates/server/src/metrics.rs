//! How the run is doing: for Prometheus, for a probe and for the page.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use super::Shared;
use super::failure::json;
use coreflow_dataflow::Epoch;
use coreflow_pipeline::registry::Registry;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    /// As the intake counts, from the start of this run.
    #[serde(skip)]
    pub flushed: Epoch,
    pub epoch: u64,
    pub lines: u64,
    pub rejected: u64,
    pub documents: u64,
    pub chains: u64,
    pub entities: u64,
}

/// By the first digit of the status.
#[derive(Default)]
pub struct Responses([AtomicU64; 6]);

impl Tally {
    pub fn of(registry: &Registry) -> Self {
        let [documents, chains, entities] =
            [registry.documents(), registry.chains(), registry.entities()]
                .map(|count| count as u64);
        Self { epoch: registry.epoch(), documents, chains, entities, ..Self::default() }
    }
}

impl Responses {
    pub fn count(&self, status: StatusCode) {
        self.0[usize::from(status.as_u16() / 100).min(5)].fetch_add(1, Ordering::Relaxed);
    }
}

pub async fn health() -> Response {
    json(&serde_json::json!({"status": "ok"}))
}

pub async fn status(State(shared): State<Arc<Shared>>) -> Response {
    json(&*shared.tally.borrow())
}

pub async fn metrics(State(shared): State<Arc<Shared>>) -> Response {
    let (tally, unfinished) = (*shared.tally.borrow(), shared.intake.unfinished());
    let unindexed = tally.flushed.saturating_sub(shared.indexed.borrow().unwrap_or(0));
    let heading = |name: &str, help: &str| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        format!("# HELP coreflow_{name} {help}\n# TYPE coreflow_{name} {kind}\n")
    };
    let mut text = String::new();
    for (name, help, value) in [
        ("epoch", "The last closed epoch.", tally.epoch),
        ("documents", "Live documents.", tally.documents),
        ("chains", "Live named chains.", tally.chains),
        ("entities", "Live entities.", tally.entities),
        ("lines_total", "Input lines dealt with in this run.", tally.lines),
        ("rejected_total", "Input lines rejected in this run.", tally.rejected),
        ("epochs_in_flight", "Epochs being resolved or stored.", unfinished.end - unfinished.start),
        ("epochs_unindexed", "Closed epochs that search does not see yet.", unindexed),
    ] {
        text += &format!("{}coreflow_{name} {value}\n", heading(name, help));
    }
    text += &heading("http_responses_total", "Responses by class of status.");
    for (class, count) in shared.responses.0.iter().enumerate().skip(2) {
        let count = count.load(Ordering::Relaxed);
        text += &format!("coreflow_http_responses_total{{class=\"{class}xx\"}} {count}\n");
    }
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text).into_response()
}
