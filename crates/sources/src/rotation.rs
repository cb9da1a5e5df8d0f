//! Finding a followed file again after it has been renamed, copied or truncated.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// A file is known by its first and its latest line. An inode would not do: it is soon used again,
/// it stays when the file is truncated, and a copy has another.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Fingerprint([Option<Stretch>; 2]);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Stretch {
    start: u64,
    length: usize,
    hash: u64,
}

impl Fingerprint {
    pub fn note(&mut self, start: u64, bytes: &[u8]) {
        let stretch = Stretch { start, length: bytes.len(), hash: xxh3_64(bytes) };
        // The end of a line that came in two parts may be only its line break.
        let is_less_telling = |last: Stretch| stretch.length < last.length.min(16);
        if !self.0[1].is_some_and(is_less_telling) {
            self.0 = [self.0[0].or(Some(stretch)), Some(stretch)];
        }
    }

    pub fn is_of(&self, file: &File) -> bool {
        self.0.iter().flatten().all(|&Stretch { start, length, hash }| {
            let mut bytes = vec![0; length];
            file.read_exact_at(&mut bytes, start).is_ok() && xxh3_64(&bytes) == hash
        })
    }

    /// The file at `path`, or one beside it that was rotated from there.
    pub fn find(&self, path: &Path) -> Option<File> {
        let beside = siblings(path).into_iter().map(|(path, _)| path);
        let files =
            [path.to_owned()].into_iter().chain(beside).filter_map(|it| File::open(it).ok());
        files.into_iter().find(|file| self.is_of(file))
    }
}

/// The file that took the place of `current` at `path`, once anything has been written to it. Until
/// then its writer may still be writing to the old one.
pub fn successor(path: &Path, current: &File) -> io::Result<Option<File>> {
    let (own, live) = (current.metadata()?, File::open(path)?);
    let newest = live.metadata()?;
    if is_same(&own, &newest) {
        return Ok(None);
    }
    let siblings = siblings(path);
    let own_name = siblings.iter().find(|(_, it)| is_same(it, &own)).map(|(it, _)| shape(it));
    let is_rotated = |other: &Path| {
        let ending =
            other.file_name().and_then(|it| it.to_str()?.strip_prefix(path.file_name()?.to_str()?));
        ending.is_some_and(|it| !it.contains(char::is_lowercase)) || Some(shape(other)) == own_name
    };
    let later = siblings.iter().filter(|(other, it)| {
        is_rotated(other) && it.len() > 0 && !is_same(it, &own) && age(it) > age(&own)
    });
    match later.min_by_key(|(_, it)| age(it)) {
        Some((between, listed)) => {
            let file = File::open(between)?;
            // It may have been renamed once more.
            Ok(is_same(&file.metadata()?, listed).then_some(file))
        }
        None => Ok((newest.len() > 0).then_some(live)),
    }
}

/// The other files in its folder whose names start as its own does.
fn siblings(path: &Path) -> Vec<(PathBuf, Metadata)> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
    let entries = folder.read_dir().into_iter().flatten().flatten().filter(|entry| {
        let name = entry.file_name();
        name.as_encoded_bytes().starts_with(stem) && Some(&*name) != path.file_name()
    });
    let described = entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)));
    described.filter(|(_, metadata)| metadata.is_file()).collect()
}

/// The same for `feed-0301.jsonl` and `feed-0302.jsonl`.
fn shape(path: &Path) -> String {
    path.to_string_lossy().replace(|letter: char| letter.is_ascii_digit(), "")
}

fn is_same(one: &Metadata, other: &Metadata) -> bool {
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

fn age(file: &Metadata) -> impl Ord + use<> {
    (file.modified().ok(), file.created().ok(), file.ino())
}
