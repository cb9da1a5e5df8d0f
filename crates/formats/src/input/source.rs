//! The inputs of a run, one after another, cut into lines and then frames.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, ensure};
use serde::de::IgnoredAny;

use super::assemble::Assembler;
use super::stream::{Chunk, Stream};
use super::{Frame, Options, limits};
use coreflow_core::table::terminal_text;

pub struct Source {
    /// Paths with their id prefixes. Each is opened in its turn: there may be thousands.
    waiting: VecDeque<(PathBuf, String)>,
    current: Option<Reader>,
    frames: VecDeque<Frame>,
    /// Met while looking ahead, and due after the frames before it.
    failure: Option<Error>,
}

impl Source {
    /// No path, or `-`, is stdin. A path that cannot be read fails here, before any work is done.
    pub fn open(paths: &[PathBuf], options: &Options) -> Result<Self> {
        let stdin = [PathBuf::from("-")];
        let paths = if paths.is_empty() { &stdin } else { paths };
        for path in paths.iter().filter(|path| !is_stdin(path)) {
            check_readable(path).with_context(|| format!("cannot read {}", name_of(path)))?;
        }
        let prefixes = options.id_prefixes.iter().cloned().cycle();
        let prefixes = prefixes.chain(std::iter::repeat(String::new()));
        let waiting = paths.iter().cloned().zip(prefixes).collect();
        Ok(Self { waiting, current: None, frames: VecDeque::new(), failure: None })
    }

    /// Input that has arrived whole, such as a request's body.
    pub fn of_bytes(name: &str, bytes: Vec<u8>) -> Result<Self> {
        let current = Some(Reader::new(Stream::direct(io::Cursor::new(bytes))?, name, ""));
        Ok(Self { waiting: VecDeque::new(), current, frames: VecDeque::new(), failure: None })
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
        while self.frames.is_empty() {
            let Some(reader) = &mut self.current else {
                let Some((path, prefix)) = self.waiting.pop_front() else { break };
                let name = name_of(&path);
                let stream = open_stream(path).with_context(|| format!("cannot read {name}"))?;
                self.current = Some(Reader::new(stream, &name, &prefix));
                continue;
            };
            let progress = reader.advance(wait, &mut self.frames);
            match progress.with_context(|| format!("cannot read {}", reader.assembler.name()))? {
                Progress::More => {}
                Progress::Ended => self.current = None,
                Progress::Paused if wait => {}
                Progress::Paused => break,
            }
        }
        Ok(())
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn name_of(path: &Path) -> String {
    if is_stdin(path) { "stdin".into() } else { terminal_text(&path.to_string_lossy()).into() }
}

fn check_readable(path: &Path) -> Result<()> {
    let kind = path.metadata()?.file_type();
    ensure!(!kind.is_dir(), "it is a folder; name the files in it");
    if kind.is_file() {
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

enum Progress {
    More,
    Paused,
    Ended,
}

/// Cuts one stream into lines, and holds no more of a line than the limit allows.
struct Reader {
    stream: Stream,
    assembler: Assembler,
    /// The number of the line being read.
    number: u64,
    line: Vec<u8>,
    oversize: bool,
}

impl Reader {
    fn new(stream: Stream, name: &str, id_prefix: &str) -> Self {
        let assembler = Assembler::new(name, id_prefix);
        Self { stream, assembler, number: 1, line: Vec::new(), oversize: false }
    }

    fn advance(&mut self, wait: bool, frames: &mut VecDeque<Frame>) -> io::Result<Progress> {
        let progress = match self.stream.next_chunk(wait)? {
            Some(Chunk::Bytes(bytes)) => {
                self.split(&bytes);
                Progress::More
            }
            Some(Chunk::End) => {
                if self.oversize || !self.line.is_empty() {
                    self.pass_line();
                }
                self.assembler.finish();
                Progress::Ended
            }
            Some(Chunk::Damaged(cause)) => {
                if self.line_is_whole() {
                    self.pass_line();
                }
                self.assembler.reject(self.number, take(&mut self.line), cause);
                Progress::Ended
            }
            None => {
                // An API's reply has no line break at its end, and the next may be an hour away.
                if self.line_is_whole() {
                    self.pass_line();
                }
                self.assembler.count_blank_lines();
                Progress::Paused
            }
        };
        frames.extend(self.assembler.take_frames());
        Ok(progress)
    }

    fn split(&mut self, bytes: &[u8]) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', bytes) {
            self.extend_line(&bytes[start..end]);
            self.pass_line();
            self.number += 1;
            start = end + 1;
        }
        self.extend_line(&bytes[start..]);
    }

    fn extend_line(&mut self, bytes: &[u8]) {
        let counted = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        self.oversize |= self.line.len() + counted.len() > limits::LINE_BYTES;
        if self.oversize {
            self.line = Vec::new();
        } else {
            self.line.extend_from_slice(bytes);
        }
    }

    fn line_is_whole(&self) -> bool {
        !self.assembler.is_within_value()
            && matches!(self.line.last(), Some(b'}' | b']'))
            && serde_json::from_slice::<IgnoredAny>(&self.line).is_ok()
    }

    fn pass_line(&mut self) {
        if take(&mut self.oversize) {
            self.assembler.push_oversize(self.number);
        } else {
            self.assembler.push(self.number, take(&mut self.line));
        }
    }
}
