//! Reading a file as it grows and is rotated, so that each of its lines counts once.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use coreflow_engine::{Bookmark, Intake, Piece, Via};
use coreflow_formats::input::{Cutter, Frame, Options, is_packed};
use serde::{Deserialize, Serialize};

use crate::health::Health;
use crate::rotation::{self, Fingerprint};

const LOOK_EVERY: Duration = Duration::from_millis(50);
const CHUNK_BYTES: usize = 1 << 18;

pub struct FollowedFile {
    path: PathBuf,
    key: Arc<str>,
    id_prefix: String,
    options: Arc<Options>,
    pub health: Arc<Health>,
    /// The stored one, until reading starts.
    bookmark: Option<Position>,
}

/// A file's bookmark. Between two lines of JSON, reading can start afresh. Other formats have a
/// header or enclosing tags, so they are cut again from their start, and the frames counted.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Position {
    /// The bytes and lines before the last such place, and the frames since.
    bytes: u64,
    lines: u64,
    frames: u64,
    file: Fingerprint,
}

/// The file that is being read, which may have been rotated since.
struct Reading {
    file: File,
    cutter: Cutter,
    /// How far it has been read.
    bytes: u64,
    lines: u64,
    position: Position,
    /// How many frames were dealt with before the last stop, and are yet to be passed over.
    to_skip: u64,
    /// Frames that wait for the intake, each with the position after it.
    ready: Vec<(Frame, Position)>,
}

impl FollowedFile {
    pub fn new(
        path: &Path,
        id_prefix: &str,
        options: Arc<Options>,
        tell: fn(&str),
    ) -> Result<Self> {
        let key =
            format!("{}{id_prefix} {}", Bookmark::PREFIX, std::path::absolute(path)?.display());
        let health = Health::new(&path.to_string_lossy(), tell);
        let (path, id_prefix) = (path.to_owned(), id_prefix.to_owned());
        Ok(Self { path, key: key.into(), id_prefix, options, health, bookmark: None })
    }

    pub fn key(&self) -> String {
        self.key.to_string()
    }

    pub fn resume(&mut self, bookmark: &str) -> Result<()> {
        self.bookmark = Some(serde_json::from_str(bookmark)?);
        Ok(())
    }

    /// Fails for what is most likely a mistake. A file that was read before may be in mid-rotation.
    pub fn check(&self) -> Result<()> {
        let check = || {
            ensure!(!self.path.is_dir(), "it is a folder; name the files in it");
            let mut start = [0; 4];
            File::open(&self.path)?.read_at(&mut start, 0)?;
            ensure!(!is_packed(&start), "it is compressed or in UTF-16; read it without --follow");
            Ok(())
        };
        let checked = if self.bookmark.is_some() && !self.path.exists() { Ok(()) } else { check() };
        checked.with_context(|| format!("cannot follow {}", self.health.name()))
    }

    /// Goes on until the run ends, or after a frame that `is_last`.
    pub fn follow(mut self, intake: &Intake, is_last: impl Fn(&Frame) -> bool) {
        let (mut reading, mut buffer) = (None, vec![0; CHUNK_BYTES]);
        loop {
            let advanced = self.advance(&mut reading, &mut buffer);
            let has_more = matches!(advanced, Ok(true));
            let mut ready =
                reading.as_mut().map(|it| std::mem::take(&mut it.ready)).unwrap_or_default();
            let last = ready.iter().position(|(frame, _)| is_last(frame));
            ready.truncate(last.map_or(usize::MAX, |last| last + 1));
            let pieces = ready.into_iter().map(|(frame, position)| {
                let value = serde_json::to_string(&position).expect("numbers always serialise");
                let mut piece = Piece::frame(frame, Via::File);
                piece.bookmark = Some(Bookmark { key: self.key.clone(), value });
                piece
            });
            if intake.push_pieces(pieces, has_more && last.is_none()).is_none() || last.is_some() {
                return;
            }
            match advanced {
                Ok(_) => self.health.succeed(),
                // For a moment between two files there is none.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    _ = self.health.note("it is missing")
                }
                Err(error) => self.health.fail(&error.to_string()),
            }
            if !has_more {
                std::thread::sleep(LOOK_EVERY);
            }
        }
    }

    /// Takes one step, and says whether another may bring more at once.
    fn advance(&mut self, reading: &mut Option<Reading>, buffer: &mut [u8]) -> io::Result<bool> {
        let Some(current) = reading else {
            *reading = Some(self.open()?);
            return Ok(true);
        };
        // Asked first, so that what is written to the old file meanwhile is still read.
        let successor = rotation::successor(&self.path, &current.file);
        let length = current.file.read_at(buffer, current.bytes)?;
        let next = if !current.position.file.is_of(&current.file) {
            if let Some(copy) = current.position.file.find(&self.path) {
                current.file = copy;
                return Ok(true);
            }
            self.health.tell("it has been truncated or rewritten, and is read from its start");
            File::open(&self.path)?
        } else if length > 0 {
            current.cut(&buffer[..length]);
            return Ok(true);
        } else {
            current.cutter.pause();
            current.collect();
            let Some(next) = successor? else { return Ok(false) };
            next
        };
        current.cutter.finish(None);
        current.collect();
        let ready = std::mem::take(&mut current.ready);
        *current = Reading { ready, ..self.read_from(next, Position::default()) };
        Ok(true)
    }

    fn open(&mut self) -> io::Result<Reading> {
        if let Some(position) = self.bookmark.take() {
            if let Some(file) = position.file.find(&self.path) {
                return Ok(self.read_from(file, position));
            }
            self.health.tell(
                "the file that was being read is gone, changed or compressed, with any lines that \
                 were added to it; the one now there is read from its start",
            );
        }
        Ok(self.read_from(File::open(&self.path)?, Position::default()))
    }

    fn read_from(&self, file: File, position: Position) -> Reading {
        let Position { bytes, lines, frames: to_skip, .. } = position;
        let cutter =
            Cutter::after(lines, &self.health.name(), &self.id_prefix, self.options.clone());
        let position = Position { frames: 0, ..position };
        Reading { file, cutter, bytes, lines, position, to_skip, ready: Vec::new() }
    }
}

impl Reading {
    fn cut(&mut self, bytes: &[u8]) {
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            if self.to_skip == 0 {
                self.position.file.note(self.bytes, line);
            }
            self.bytes += line.len() as u64;
            self.lines += u64::from(line.ends_with(b"\n"));
            self.cutter.push(line);
            let before = self.ready.len();
            self.collect();
            if line.ends_with(b"\n") && self.cutter.is_at_rest() && self.to_skip == 0 {
                let Self { bytes, lines, position, .. } = *self;
                self.position = Position { bytes, lines, frames: 0, ..position };
                self.ready[before..].last_mut().into_iter().for_each(|it| it.1 = self.position);
            }
        }
    }

    fn collect(&mut self) {
        for frame in self.cutter.take_frames() {
            // How many frames stand for blank lines depends on when the writer paused.
            let counts = u64::from(!frame.is_blank());
            self.position.frames += counts;
            if self.to_skip > 0 {
                self.to_skip -= counts;
            } else {
                self.ready.push((frame, self.position));
            }
        }
    }
}
