//! The routes that write: their lines join the feed, and are answered once their epoch is flushed.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use coreflow_engine::{CHUNK_FRAMES, Intake, Via};
use coreflow_formats::input::{Frame, Source, TooLarge};
use serde_json::json;

use crate::failure::{Answer, Failure, json};
use crate::pool::Lane;
use crate::shared::Shared;
use crate::uploads::{BODY_BYTES, SMALL_BYTES, too_large};

/// The epoch of a request's last line, and how many values it held.
type Pushed = Result<(u64, usize), Failure>;

pub async fn post(State(shared): State<Arc<Shared>>, body: Body) -> Answer {
    let mut upload = shared.uploads.receive(body).await?;
    if let Some(stall) = (shared.stall)() {
        return Err(Failure::unavailable(stall));
    }
    let receipt = shared.receipts.issue();
    let (name, intake) = (receipt.source.clone(), shared.intake.clone());
    let via = if shared.keeps_corrections { Via::Caller } else { Via::Visitor };
    let is_small = upload.length <= SMALL_BYTES && !unpacks_beyond(upload.read()?, SMALL_BYTES);
    let pushed = if is_small {
        shared.run(Lane::Writing, move |_| Ok(push(&name, upload.read()?, &intake, via))).await?
    } else {
        // Outside the lane, so that small writes go in between.
        let turn = shared.uploads.turn().await?;
        let pushing = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            if unpacks_beyond(upload.read()?, BODY_BYTES) {
                return Err(too_large("once decompressed, the body"));
            }
            push(&name, upload.read()?, &intake, via)
        });
        pushing.await.map_err(anyhow::Error::from)?
    };

    let (epoch, values) = pushed?;
    shared.await_indexed(epoch).await?;
    let (outcome, epoch) = (receipt.withdraw(), shared.tally.borrow().epoch);
    let accepted = outcome.accepted(values);
    let is_refused = accepted == 0 && outcome.rejected > 0;
    let status = if is_refused { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::OK };
    let mut reply = json!({"epoch": epoch, "accepted": accepted, "rejected": outcome.listed});
    if outcome.rejected > outcome.listed.len() {
        reply["more_rejected"] = json!(outcome.rejected - outcome.listed.len());
    }
    Ok((status, json(&reply)).into_response())
}

pub async fn delete(shared: State<Arc<Shared>>, id: Result<Path<String>, PathRejection>) -> Answer {
    post(shared, json!({"id": *id?, "delete": true}).to_string().into()).await
}

/// Reads a body through without keeping it, so that none of one that is too large is taken.
fn unpacks_beyond(bytes: Vec<u8>, limit: usize) -> bool {
    let Ok(mut source) = Source::of_bytes("", bytes).map(|source| source.at_most(limit)) else {
        return false;
    };
    let mut frames = std::iter::from_fn(|| source.next_frame().transpose());
    frames.find_map(Result::err).is_some_and(|error| error.is::<TooLarge>())
}

/// A few frames at a time, since a body of short lines would take many times its size as frames.
fn push(name: &str, bytes: Vec<u8>, intake: &Intake, via: Via) -> Pushed {
    let unreadable = |error| Failure::bad_request(format!("{error:#}"));
    let mut source = Source::of_bytes(name, bytes).map_err(unreadable)?;
    let (mut frames, mut values) = (Vec::<Frame>::new(), 0);
    let read = loop {
        let frame = match source.next_frame() {
            Ok(Some(frame)) => frame,
            ended => break ended,
        };
        if values > 0 && frames.len() >= CHUNK_FRAMES {
            intake.push(std::mem::take(&mut frames), via, true).ok_or_else(Failure::stopping)?;
        }
        values += usize::from(!frame.is_blank());
        frames.push(frame);
    };
    let Some(last) = frames.last_mut().filter(|_| values > 0) else {
        read.map_err(unreadable)?;
        return Err(Failure::bad_request("the body is empty; send JSON Lines"));
    };
    // An epoch without a line of its own would not be told of.
    last.lines = last.lines.max(1);
    let epoch = intake.push(frames, via, false).ok_or_else(Failure::stopping)?;
    read.map_err(unreadable)?;
    Ok((epoch, values))
}
