//! `GET /events`: the stored events as server-sent events, at each client's own pace.

use std::io::{self, BufRead, BufReader};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use coreflow_store::catch_up;
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use tempfile::SpooledTempFile;
use tokio::sync::watch;

use super::failure::Answer;
use super::parameters::Asked;
use super::pool::Lane;
use super::tally::Tally;
use super::{Failure, Shared};

const CHUNK_BYTES: usize = 1 << 16;
const HEARTBEAT: Duration = Duration::from_secs(15);

#[derive(Deserialize)]
pub struct Start {
    since: Option<u64>,
    #[serde(default)]
    snapshot: bool,
    /// Only say that epochs have closed.
    #[serde(default)]
    ticks: bool,
}

struct Follower {
    shared: Arc<Shared>,
    tally: watch::Receiver<Tally>,
    ticks: bool,
    /// The last epoch that was fetched; none before a snapshot.
    epoch: Option<u64>,
    backlog: Option<BufReader<SpooledTempFile>>,
}

pub async fn events(
    State(shared): State<Arc<Shared>>,
    headers: HeaderMap,
    asked: Asked<Start>,
) -> Answer {
    let Query(Start { since, snapshot, ticks }) = asked?;
    let resumed = headers.get("last-event-id").map(|id| {
        let epoch = id.to_str().ok().and_then(|id| id.parse().ok());
        epoch.ok_or_else(|| Failure::bad_request("Last-Event-ID must be an epoch's number"))
    });
    let stored = shared.run(Lane::Events, |shared| shared.pool.with_view(|view| view.epoch()));
    let now = stored.await?;
    let epoch = resumed.transpose()?.or(since).or((!snapshot).then_some(now));
    // An epoch that is yet to come is of another folder, whose table a snapshot replaces.
    let epoch = epoch.filter(|epoch| *epoch <= now);

    // With an id from the start, a client that is cut off before the next epoch misses none. One that
    // waits for a snapshot has no epoch to resume from.
    let opening = epoch.map_or(": open\n\n".into(), |epoch| format!(": open\nid: {epoch}\n\n"));
    let follower = Follower { tally: shared.tally.clone(), shared, ticks, epoch, backlog: None };
    let chunks = stream::try_unfold(follower, async |mut follower| {
        anyhow::Ok(follower.next_chunk().await?.map(|chunk| (chunk, follower)))
    });
    let body = Body::from_stream(stream::iter([Ok(opening)]).chain(chunks));
    let headers = [("content-type", "text/event-stream"), ("x-accel-buffering", "no")];
    Ok((headers, body).into_response())
}

impl Follower {
    async fn next_chunk(&mut self) -> Result<Option<String>> {
        loop {
            if let Some(backlog) = &mut self.backlog {
                let chunk = read_chunk(backlog)?;
                if !chunk.is_empty() {
                    return Ok(Some(chunk));
                }
                self.backlog = None;
            }
            let since = self.epoch;
            let news = self.tally.wait_for(|tally| Some(tally.epoch) > since);
            let tally = match tokio::time::timeout(HEARTBEAT, news).await {
                Ok(Ok(tally)) => *tally,
                Ok(Err(_ended)) => return Ok(None),
                Err(_quiet) => return Ok(Some(":\n\n".to_owned())),
            };
            if self.ticks {
                let Tally { epoch, lines, .. } = tally;
                self.epoch = Some(epoch);
                let event = format!(r#"{{"event":"epoch","epoch":{epoch},"lines":{lines}}}"#);
                return Ok(Some(message(&event)));
            }
            let (epoch, spool) =
                self.shared.run(Lane::Events, move |shared| spool(shared, since)).await?;
            (self.epoch, self.backlog) = (Some(epoch), Some(BufReader::new(spool)));
        }
    }
}

/// A backlog waits in a file, so that a slow client holds no memory or transaction.
fn spool(shared: &Shared, since: Option<u64>) -> Result<(u64, SpooledTempFile)> {
    shared.pool.with_view(|view| view.spool(|database, out| catch_up(database, since, out)))
}

fn read_chunk(backlog: &mut impl BufRead) -> io::Result<String> {
    let (mut chunk, mut line) = (String::new(), String::new());
    while chunk.len() < CHUNK_BYTES && backlog.read_line(&mut line)? > 0 {
        chunk += &message(line.trim_end());
        line.clear();
    }
    Ok(chunk)
}

/// Only an epoch's end has an id, so a client that resumes gets a broken epoch again, whole.
fn message(event: &str) -> String {
    let closing = event.strip_prefix(r#"{"event":"epoch","epoch":"#);
    match closing.and_then(|rest| rest.split_once(',')) {
        Some((epoch, _)) => format!("id: {epoch}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    }
}
