//! Receiving requests' bodies, so that any number of them take little memory.

use std::io::{Read, Seek, Write};
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use futures_util::StreamExt;
use tempfile::SpooledTempFile;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::failure::Failure;

/// The most that a body may hold, as sent and once decompressed.
pub const BODY_BYTES: usize = 32 << 20;
/// A larger body waits in a temporary file until it is its turn.
pub const SMALL_BYTES: usize = 128 << 10;
const LARGE_AT_ONCE: usize = 2;
/// Of all the bodies that are waiting.
const WAITING_BYTES: usize = 2 << 30;
/// The longest silence within a body.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Uploads {
    /// A permit is a KiB.
    room: Arc<Semaphore>,
    turns: Arc<Semaphore>,
}

pub struct Upload {
    pub length: usize,
    spool: SpooledTempFile,
    room: Option<OwnedSemaphorePermit>,
}

impl Default for Uploads {
    fn default() -> Self {
        let [room, turns] = [WAITING_BYTES >> 10, LARGE_AT_ONCE].map(Semaphore::new).map(Arc::new);
        Self { room, turns }
    }
}

impl Uploads {
    pub async fn receive(&self, body: Body) -> Result<Upload, Failure> {
        if body.size_hint().lower() > BODY_BYTES as u64 {
            return Err(too_large("the body"));
        }
        let too_slow =
            |_| Failure(StatusCode::REQUEST_TIMEOUT, "the body has stopped coming".into());
        let mut upload = Upload { length: 0, spool: SpooledTempFile::new(SMALL_BYTES), room: None };
        let mut chunks = body.into_data_stream();
        while let Some(chunk) =
            tokio::time::timeout(PATIENCE, chunks.next()).await.map_err(too_slow)?
        {
            let chunk = chunk.map_err(Failure::bad_request)?;
            upload.length += chunk.len();
            if upload.length > BODY_BYTES {
                return Err(too_large("the body"));
            }
            self.make_room(&mut upload)?;
            upload.spool.write_all(&chunk).map_err(|error| {
                Failure::unavailable(format!("cannot hold the body in a temporary file: {error}"))
            })?;
        }
        Ok(upload)
    }

    /// Waits until a large body may be read into memory.
    pub async fn turn(&self) -> Result<OwnedSemaphorePermit, Failure> {
        self.turns.clone().acquire_owned().await.map_err(|_| Failure::stopping())
    }

    fn make_room(&self, upload: &mut Upload) -> Result<(), Failure> {
        let held = upload.room.as_ref().map_or(0, OwnedSemaphorePermit::num_permits);
        let wanted = upload.length.saturating_sub(SMALL_BYTES) >> 10;
        let more = self.room.clone().try_acquire_many_owned((wanted - held) as u32);
        let more =
            more.map_err(|_| Failure::unavailable("too many bodies are waiting; try again"))?;
        match &mut upload.room {
            Some(room) => room.merge(more),
            None => upload.room = Some(more),
        }
        Ok(())
    }
}

impl Upload {
    pub fn read(&mut self) -> anyhow::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.length);
        self.spool.rewind()?;
        self.spool.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

pub fn too_large(what: &str) -> Failure {
    let cause = format!("{what} is over the limit of {} MiB", BODY_BYTES >> 20);
    Failure(StatusCode::PAYLOAD_TOO_LARGE, cause)
}
