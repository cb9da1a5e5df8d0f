//! Going on with a folder's retention, and checking it before anything expires.

use anyhow::{Result, ensure};
use coreflow_formats::input::format_date;
use coreflow_store::{Store, meta, tombstones};
use coreflow_table::Snapshot;

use super::window::{Retention, Window, is_far_future};

/// The expiry of fewer documents is not worth stopping for.
const FEW_DOCUMENTS: usize = 10;

/// What the user asks of retention.
#[derive(Clone, Copy, Debug, Default)]
pub struct Retain {
    /// How long documents are kept, 0 for ever. Without it, as the folder remembers.
    pub seconds: Option<i64>,
    /// Sets the stream's time, forwards or back.
    pub stream_time: Option<i64>,
    /// The start may expire most of the stored documents.
    pub allow_expiry: bool,
}

impl Retain {
    /// For a run without a state folder.
    pub(crate) fn fresh(self) -> Option<Retention> {
        let seconds = self.seconds.filter(|seconds| *seconds > 0)?;
        Some(Retention { seconds, now: self.stream_time, tombstones: Vec::new() })
    }
}

/// `times` has what retention goes by for each stored document, and is put right if the stream's
/// time goes back. What the user must be told is added to `notices`.
pub fn resume(
    retain: Retain,
    store: &Store,
    (snapshot, times): (&Snapshot, &mut [Option<i64>]),
    notices: &mut Vec<String>,
) -> Result<Option<Retention>> {
    let (remembered, stored) =
        store.view().read(|it| Ok((meta(it, "retain")?, meta(it, "now")?)))?;
    let Some(seconds) = retain.seconds.or(remembered).filter(|seconds| *seconds > 0) else {
        ensure!(retain.stream_time.is_none(), "--stream-time needs --retain");
        remembered.map(|_| store.set_retention(None, stored, &[])).transpose()?;
        return Ok(None);
    };
    let window_at = |now, times: &[Option<i64>]| {
        let mut window = Window::new(Retention { seconds, now, tombstones: Vec::new() });
        snapshot.lines.values().for_each(|line| window.hold(&line.correction, 1));
        for ((_, doc), &time) in snapshot.docs.iter().zip(times) {
            window.insert(doc.record.key, doc.record.header.date, doc.record.header.date.or(time));
        }
        window
    };
    let suspect = stored.filter(|now| is_far_future(*now) && retain.stream_time.is_none());
    let mut now = retain.stream_time.or(stored).filter(|_| suspect.is_none());
    // A run without retention lets the time fall behind.
    if retain.stream_time.is_none() && (remembered.is_none() || suspect.is_some()) {
        let mut window = window_at(now, times);
        window.advance(true);
        now = window.bounds().map(|[now, _]| now);
    }
    notices.extend(suspect.map(|wrong| {
        let wrong = date(wrong);
        format!("the stream's time was {wrong}, which the stored documents do not bear out: it is set back")
    }));
    // Undated documents have taken their times from the stream, right or wrong.
    let mut untimed = Vec::new();
    for ((slot, doc), time) in snapshot.docs.iter().zip(times.iter_mut()) {
        untimed.extend(
            time.take_if(|it| doc.record.header.date.is_none() && Some(*it) > now).map(|_| slot),
        );
    }
    if let Some(now) = now.filter(|_| !retain.allow_expiry) {
        let (expiring, documents) = (window_at(Some(now), times).advance(false).len(), times.len());
        ensure!(
            expiring < FEW_DOCUMENTS || 2 * expiring <= documents,
            "this --retain would expire {expiring} of its {documents} documents, all from before {}, \
             as the stream's time is {}. Nothing was deleted; if that is meant, add --allow-expiry",
            date(now.saturating_sub(seconds)),
            date(now),
        );
    }
    store.set_retention(Some(seconds), now, &untimed)?;
    Ok(Some(Retention { seconds, now, tombstones: store.view().read(tombstones)? }))
}

fn date(seconds: i64) -> String {
    format_date(seconds).unwrap_or_else(|| seconds.to_string())
}
