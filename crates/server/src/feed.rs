//! The routes that write: their lines join the feed, and are answered once their epoch is flushed.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use futures_util::StreamExt;
use hashbrown::HashMap;
use serde::Serialize;
use serde_json::json;

use super::failure::{Answer, json};
use super::pool::Lane;
use super::{Failure, Shared};
use coreflow_formats::input::{Rejection, Source};

const BODY_BYTES: usize = 32 << 20;
/// The longest silence within a body.
const PATIENCE: Duration = Duration::from_secs(30);

/// The rejected lines of the requests that are waiting, by their names as sources.
#[derive(Default)]
pub struct Receipts {
    issued: AtomicU64,
    open: Mutex<HashMap<String, Vec<Rejected>>>,
}

#[derive(Serialize)]
struct Rejected {
    line: u64,
    cause: String,
}

/// Withdrawn when its request ends, however that happens.
struct Receipt<'a> {
    source: String,
    receipts: &'a Receipts,
}

impl Receipts {
    pub fn note(&self, rejection: &Rejection) {
        if let Some(rejected) = self.lock().get_mut(&*rejection.place.source) {
            rejected.push(Rejected { line: rejection.place.line, cause: rejection.to_string() });
        }
    }

    fn issue(&self) -> Receipt<'_> {
        let source = format!("request {}", self.issued.fetch_add(1, Ordering::Relaxed) + 1);
        self.lock().insert(source.clone(), Vec::new());
        Receipt { source, receipts: self }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, Vec<Rejected>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Receipt<'_> {
    fn withdraw(&self) -> Vec<Rejected> {
        self.receipts.lock().remove(&self.source).unwrap_or_default()
    }
}

impl Drop for Receipt<'_> {
    fn drop(&mut self) {
        self.withdraw();
    }
}

pub async fn post(State(shared): State<Arc<Shared>>, body: Body) -> Answer {
    submit(&shared, receive(body).await?).await
}

pub async fn delete(
    State(shared): State<Arc<Shared>>,
    id: Result<Path<String>, PathRejection>,
) -> Answer {
    submit(&shared, json!({"id": *id?, "delete": true}).to_string().into()).await
}

async fn receive(body: Body) -> Result<Vec<u8>, Failure> {
    let too_large = || {
        let cause = format!("the body is over the limit of {} MiB", BODY_BYTES >> 20);
        Failure(StatusCode::PAYLOAD_TOO_LARGE, cause)
    };
    let too_slow = |_| Failure(StatusCode::REQUEST_TIMEOUT, "the body has stopped coming".into());
    if body.size_hint().lower() > BODY_BYTES as u64 {
        return Err(too_large());
    }
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = tokio::time::timeout(PATIENCE, chunks.next()).await.map_err(too_slow)? {
        bytes.extend_from_slice(&chunk.map_err(Failure::bad_request)?);
        if bytes.len() > BODY_BYTES {
            return Err(too_large());
        }
    }
    Ok(bytes)
}

async fn submit(shared: &Arc<Shared>, bytes: Vec<u8>) -> Answer {
    let receipt = shared.receipts.issue();
    let name = receipt.source.clone();
    let frames = shared.run(Lane::Writing, move |_| {
        let mut source = Source::of_bytes(&name, bytes)?;
        std::iter::from_fn(|| source.next_frame().transpose()).collect()
    });
    let mut frames: Vec<_> =
        frames.await.map_err(|error| Failure::bad_request(format!("{error:#}")))?;
    let values =
        frames.iter().filter(|frame| !frame.bytes.is_empty() || frame.fault.is_some()).count();
    let Some(last) = frames.last_mut().filter(|_| values > 0) else {
        return Err(Failure::bad_request("the body is empty; send JSON Lines"));
    };
    // An epoch without a line of its own would not be told of.
    last.lines = last.lines.max(1);

    let pushed = shared.run(Lane::Writing, |shared| Ok(shared.intake.push(frames, false))).await?;
    shared.await_indexed(pushed.ok_or_else(Failure::stopping)?).await?;
    let (rejected, epoch) = (receipt.withdraw(), shared.tally.borrow().epoch);
    let accepted = values.saturating_sub(rejected.len());
    let status = if accepted == 0 { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::OK };
    let outcome = json!({"epoch": epoch, "accepted": accepted, "rejected": rejected});
    Ok((status, json(&outcome)).into_response())
}
