//! The inputs of a run, one after another, cut into frames.

use std::collections::VecDeque;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use anyhow::{Context, Error, Result, ensure};
use coreflow_core::table::terminal_text;
use walkdir::WalkDir;

use super::cutter::Cutter;
use super::frame::Frame;
use super::framing::{Arrival, Origin, Outbox};
use super::options::Options;
use super::stream::{Chunk, Stream};

pub struct Source {
    options: Arc<Options>,
    /// Each is opened in its turn: there may be thousands.
    waiting: VecDeque<Input>,
    current: Option<Reader>,
    frames: VecDeque<Frame>,
    /// Met while looking ahead, and due after the frames before it.
    failure: Option<Error>,
}

struct Input {
    path: PathBuf,
    id_prefix: String,
    is_in_folder: bool,
}

/// The input, once unpacked, has passed the size given to [`Source::at_most`].
#[derive(Debug)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("it is too large once unpacked")
    }
}

impl std::error::Error for TooLarge {}

impl Source {
    /// No path, or `-`, is stdin, and a folder stands for the files below it. A path that cannot be
    /// read fails here, before any work is done.
    pub fn open(paths: &[PathBuf], options: &Options) -> Result<Self> {
        let stdin = [PathBuf::from("-")];
        let paths = if paths.is_empty() { &stdin } else { paths };
        let mut prefixes = options.id_prefixes.iter().cycle();
        let mut waiting = VecDeque::new();
        for given in paths {
            let id_prefix = prefixes.next().cloned().unwrap_or_default();
            for path in files_of(given).with_context(|| cannot_read(given))? {
                check_readable(&path).with_context(|| cannot_read(&path))?;
                let is_in_folder = path != *given;
                waiting.push_back(Input { path, id_prefix: id_prefix.clone(), is_in_folder });
            }
        }
        let options = Arc::new(options.clone());
        Ok(Self { options, waiting, current: None, frames: VecDeque::new(), failure: None })
    }

    /// Input that has arrived whole, such as a request's body.
    pub fn of_bytes(name: &str, bytes: impl AsRef<[u8]> + Send + 'static) -> Result<Self> {
        Self::of_download(name, bytes, ("", Arc::default()))
    }

    /// The same, with a prefix for its ids and the user's options.
    pub fn of_download(
        name: &str,
        bytes: impl AsRef<[u8]> + Send + 'static,
        (id_prefix, options): (&str, Arc<Options>),
    ) -> Result<Self> {
        let cutter = Cutter::of(Outbox::new(name, id_prefix), Origin::Unnamed, options.clone());
        let current = Some(Reader::new(Stream::direct(io::Cursor::new(bytes))?, cutter));
        let (waiting, frames) = Default::default();
        Ok(Self { options, waiting, current, frames, failure: None })
    }

    /// Makes a source [of bytes](Self::of_bytes) fail with [`TooLarge`] once it has unpacked more.
    pub fn at_most(mut self, bytes: usize) -> Self {
        self.current.iter_mut().for_each(|reader| reader.allowance = bytes);
        self
    }

    /// Waits for the next frame. `None` is the end of the last input.
    pub fn next_frame(&mut self) -> Result<Option<Frame>> {
        if !self.has_ready() {
            self.read_ahead(true)?;
        }
        match self.frames.pop_front() {
            Some(frame) => Ok(Some(frame)),
            None => self.failure.take().map_or(Ok(None), Err),
        }
    }

    /// Whether `next_frame` has a frame, or an error, to give without waiting. Never blocks.
    pub fn has_ready(&mut self) -> bool {
        if self.failure.is_none() {
            self.failure = self.read_ahead(false).err();
        }
        !self.frames.is_empty() || self.failure.is_some()
    }

    fn read_ahead(&mut self, wait: bool) -> Result<()> {
        let mut must_wait = false;
        while self.frames.is_empty() {
            let Some(reader) = &mut self.current else {
                let Some(input) = self.waiting.pop_front() else { break };
                let reader = input.open(&self.options);
                self.current = Some(reader.with_context(|| cannot_read(&input.path))?);
                continue;
            };
            let arrival = reader.advance(must_wait);
            self.frames.extend(reader.cutter.take_frames());
            // A framer holds some things back until it is told of a pause, so one is looked for
            // before each wait.
            must_wait = false;
            match arrival.with_context(|| format!("cannot read {}", reader.cutter.name()))? {
                Arrival::More => {}
                Arrival::Ended => self.current = None,
                Arrival::Paused if wait => must_wait = true,
                Arrival::Paused => break,
            }
        }
        Ok(())
    }
}

impl Input {
    fn open(&self, options: &Arc<Options>) -> io::Result<Reader> {
        let origin = match &self.path {
            path if is_stdin(path) || !path.is_file() => Origin::Unnamed,
            path if self.is_in_folder => Origin::InFolder(path),
            path => Origin::File(path),
        };
        let outbox = Outbox::new(&name_of(&self.path), &self.id_prefix);
        Ok(Reader::new(
            open_stream(self.path.clone())?,
            Cutter::of(outbox, origin, options.clone()),
        ))
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn name_of(path: &Path) -> String {
    if is_stdin(path) { "stdin".into() } else { terminal_text(&path.to_string_lossy()).into() }
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", name_of(path))
}

/// The path itself or, for a folder, the files at any depth that are not hidden, by name.
pub fn files_of(path: &Path) -> Result<Vec<PathBuf>> {
    if is_stdin(path) || !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let walk = WalkDir::new(path).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
    {
        let entry = entry?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    ensure!(!files.is_empty(), "the folder holds no files");
    Ok(files)
}

fn check_readable(path: &Path) -> Result<()> {
    if !is_stdin(path) && path.metadata()?.is_file() {
        File::open(path)?;
    }
    Ok(())
}

fn open_stream(path: PathBuf) -> io::Result<Stream> {
    if is_stdin(&path) {
        if Path::new("/dev/stdin").is_file() {
            return Stream::direct(io::stdin());
        }
        Stream::pumped(|| Ok(io::stdin()))
    } else if path.is_file() {
        Stream::direct(File::open(path)?)
    } else {
        Stream::pumped(|| File::open(path))
    }
}

struct Reader {
    stream: Stream,
    cutter: Cutter,
    /// The bytes that may yet be read.
    allowance: usize,
}

impl Reader {
    fn new(stream: Stream, cutter: Cutter) -> Self {
        Self { stream, cutter, allowance: usize::MAX }
    }

    fn advance(&mut self, wait: bool) -> Result<Arrival> {
        let arrival = match self.stream.next_chunk(wait)? {
            Some(Chunk::Bytes(bytes)) => {
                self.allowance = self.allowance.checked_sub(bytes.len()).ok_or(TooLarge)?;
                self.cutter.push(&bytes);
                Arrival::More
            }
            Some(Chunk::End(damage)) => {
                self.cutter.finish(damage.as_deref());
                Arrival::Ended
            }
            None => {
                self.cutter.pause();
                Arrival::Paused
            }
        };
        Ok(if self.cutter.has_given_up() { Arrival::Ended } else { arrival })
    }
}
