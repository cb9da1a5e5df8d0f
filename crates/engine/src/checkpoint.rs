//! The workers' names, senses, blocks and links on disk, so that a restart works out only what has
//! changed since.
//!
//! It is a cache, and need not be of the last epoch: a restart brings all the live chains, and the
//! workers treat the difference as they would any other. So it is not synced, and one that is
//! missing, damaged, or of another build, dataflow or number of workers is passed over.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;

use anyhow::Result;
use coreflow_resolve::News;
use coreflow_store::CHECKPOINT_FOLDER;
use hashbrown::HashMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::dataflow::Share;
use crate::locking::lock;

/// A restart works out fewer names than this in a fifth of a second.
const LEAST_NAMES: usize = 20_000;
/// A new one is due once one in so many names has changed: during a run, and at its end.
const TAIL_SHARE: [usize; 2] = [2, 16];

pub struct Checkpoint {
    folder: PathBuf,
    /// Of all that the shares depend on besides the chains.
    fingerprint: String,
    pub shares: Vec<Arc<Mutex<Share>>>,
}

impl Checkpoint {
    /// With the workers' shares as a state folder has them, or else with empty ones.
    pub fn open(state: &Path, fingerprint: &str, news: &News, workers: usize) -> Self {
        let (folder, fingerprint) =
            (state.join(CHECKPOINT_FOLDER), format!("{fingerprint}/{workers}"));
        let shares = read_all(&folder, &fingerprint, workers).unwrap_or_else(|| {
            // It would only keep the names of documents that may have been deleted since.
            let _ = fs::remove_dir_all(&folder);
            (0..workers).map(|_| Share::new(news, workers)).collect()
        });
        let shares = shares.into_iter().map(|share| Arc::new(Mutex::new(share))).collect();
        Self { folder, fingerprint, shares }
    }

    /// The workers must be between epochs, for this and for [`Self::write`].
    pub fn is_due(&self, is_last: bool) -> bool {
        let (mut tail, mut names) = (0, 0);
        for share in &self.shares {
            let samples = &lock(share).samples;
            (tail, names) = (tail + samples.revised, names + samples.count());
        }
        // One that is there is renewed however few names are left, so that deleted ones leave it.
        let least = if self.folder.exists() { 1 } else { LEAST_NAMES };
        tail >= (names / TAIL_SHARE[usize::from(is_last)]).max(least)
    }

    /// If it fails, there is none, and it is not due again until as much has changed once more.
    pub fn write(&self) -> Result<()> {
        // The files of one checkpoint share this, and those of two never pass for one.
        let stamp = fastrand::u64(..);
        let folder = fs::create_dir_all(&self.folder);
        let written = in_parallel(self.shares.len(), |worker| {
            let share = &mut *lock(&self.shares[worker]);
            share.samples.revised = 0;
            let file =
                Checksummed(File::create(self.folder.join(worker.to_string()))?, Xxh3::new());
            let mut out = BufWriter::with_capacity(1 << 18, file);
            bincode::serialize_into(&mut out, &(&self.fingerprint, stamp, &*share))?;
            let Checksummed(mut file, hash) =
                out.into_inner().map_err(io::IntoInnerError::into_error)?;
            anyhow::Ok(file.write_all(&hash.digest().to_le_bytes())?)
        });
        let written = folder.map_err(Into::into).and(written.into_iter().collect());
        written.inspect_err(|_| _ = fs::remove_dir_all(&self.folder))
    }
}

fn read_all(folder: &Path, fingerprint: &str, workers: usize) -> Option<Vec<Share>> {
    let read = in_parallel(workers, |worker| {
        let bytes = fs::read(folder.join(worker.to_string())).ok()?;
        let (body, checksum) = bytes.split_last_chunk()?;
        let is_whole = xxh3_64(body) == u64::from_le_bytes(*checksum);
        (is_whole && bincode::deserialize::<&str>(body).ok()? == fingerprint).then_some(())?;
        let (_, stamp, share): (&str, u64, Share) = bincode::deserialize(body).ok()?;
        Some((stamp, (share.samples, share.graph)))
    });
    let (stamps, (samples, mut graphs)): (Vec<_>, (Vec<_>, Vec<_>)) =
        read.into_iter().collect::<Option<_>>()?;
    let mut senses = HashMap::with_capacity(samples.iter().map(|it| it.count()).sum());
    senses.extend(samples.iter().flat_map(|it| it.senses()).map(|it| (it.id(), it)));
    let is_whole = stamps.iter().all(|stamp| *stamp == stamps[0])
        && graphs.iter_mut().all(|graph| graph.reattach(&senses));
    drop(senses);
    let shares = samples.into_iter().zip(graphs).map(|(samples, graph)| Share { samples, graph });
    is_whole.then(|| shares.collect())
}

fn in_parallel<Out: Send>(workers: usize, job: impl Fn(usize) -> Out + Sync) -> Vec<Out> {
    thread::scope(|scope| {
        let job = &job;
        let threads = Vec::from_iter((0..workers).map(|worker| scope.spawn(move || job(worker))));
        threads
            .into_iter()
            .map(|it| it.join().unwrap_or_else(|it| std::panic::resume_unwind(it)))
            .collect()
    })
}

struct Checksummed(File, Xxh3);

impl Write for Checksummed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&written| self.1.update(&bytes[..written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
