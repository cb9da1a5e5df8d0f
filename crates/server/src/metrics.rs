//! How the run is doing: for Prometheus, for a probe and for the page.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use prometheus::{IntCounter, IntGauge, IntGaugeVec, Opts, Registry, TextEncoder};
use serde_json::json;

use crate::failure::{Answer, json};
use crate::shared::Shared;

pub async fn health(State(shared): State<Arc<Shared>>) -> Response {
    let has_indexer = shared.indexed.has_changed().is_ok();
    let trouble = (shared.stall)().or_else(|| (!has_indexer).then(|| "search has stopped".into()));
    let Some(cause) = trouble else { return json(&json!({"status": "ok"})) };
    let report = json(&json!({"status": "stalled", "error": cause}));
    (StatusCode::SERVICE_UNAVAILABLE, report).into_response()
}

pub async fn status(State(shared): State<Arc<Shared>>) -> Response {
    let mut status = json!(*shared.tally.borrow());
    status["keeps_corrections"] = shared.keeps_corrections.into();
    status["busy"] = (!shared.intake.unfinished().is_empty()).into();
    status["sources"] = shared.sources.iter().map(|source| json!(source.report())).collect();
    json(&status)
}

pub async fn metrics(State(shared): State<Arc<Shared>>) -> Answer {
    let text = render(&shared).map_err(anyhow::Error::from)?;
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text).into_response())
}

fn render(shared: &Shared) -> prometheus::Result<String> {
    let (tally, unfinished) = (*shared.tally.borrow(), shared.intake.unfinished());
    let unindexed = tally.flushed.saturating_sub(shared.indexed_epoch());
    let is_stalled = (shared.stall)().is_some();
    let registry = Registry::new_custom(Some("coreflow".into()), None)?;
    for (name, help, value) in [
        ("epoch", "The last closed epoch.", tally.epoch),
        ("documents", "Live documents.", tally.documents),
        ("chains", "Live named chains.", tally.chains),
        ("entities", "Live entities.", tally.entities),
        ("epochs_in_flight", "Epochs being resolved or stored.", unfinished.end - unfinished.start),
        ("epochs_unindexed", "Closed epochs that search does not see yet.", unindexed),
        ("stalled", "1 while an unread stdout or stderr holds up the feed.", is_stalled.into()),
    ] {
        let gauge = IntGauge::new(name, help)?;
        gauge.set(value as i64);
        registry.register(Box::new(gauge))?;
    }
    for (name, help, value) in [
        ("lines_total", "Input lines dealt with in this run.", tally.lines),
        ("rejected_total", "Input lines rejected in this run.", tally.rejected),
    ] {
        let counter = IntCounter::new(name, help)?;
        counter.inc_by(value);
        registry.register(Box::new(counter))?;
    }
    let by_source = [
        ("source_last_success_seconds", "When it was last read, since 1970; 0 for never."),
        ("source_last_error_seconds", "When reading it last failed, since 1970; 0 for never."),
        ("source_failures", "Failures since its last success."),
    ];
    for (at, (name, help)) in by_source.into_iter().enumerate() {
        let gauges = IntGaugeVec::new(Opts::new(name, help), &["source"])?;
        for it in shared.sources.iter().map(|source| source.report()) {
            let value = [it.last_success, it.last_error_time, Some(it.failures.into())][at];
            gauges.with_label_values(&[&*it.source]).set(value.unwrap_or(0));
        }
        registry.register(Box::new(gauges))?;
    }
    registry.register(Box::new(shared.responses.clone()))?;
    TextEncoder::new().encode_to_string(&registry.gather())
}
