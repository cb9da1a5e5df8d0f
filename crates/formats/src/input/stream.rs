//! The bytes of one file or pipe, decompressed and with UTF-16 as UTF-8, a chunk at a time.

use std::io::{self, Cursor, Read};
use std::thread;

use crossbeam_channel::{Receiver, TryRecvError, bounded};
use encoding_rs::{Encoding, UTF_8};

const CHUNK_BYTES: usize = 1 << 16;
/// How far a pipe is read ahead. Past this, a fast producer waits.
const CHUNKS_AHEAD: usize = 16;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
const ZSTD_MAGIC: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];
/// The skippable frame with which `pzstd` starts.
const ZSTD_SKIPPABLE_MAGIC: &[u8] = &[0x50, 0x2a, 0x4d, 0x18];
/// The last two are the byte order marks of UTF-16.
const MAGIC_NUMBERS: [&[u8]; 5] =
    [GZIP_MAGIC, ZSTD_MAGIC, ZSTD_SKIPPABLE_MAGIC, &[0xff, 0xfe], &[0xfe, 0xff]];

/// Whether an input that starts so is compressed or in UTF-16, and cannot be read from its middle.
pub fn is_packed(start: &[u8]) -> bool {
    MAGIC_NUMBERS.iter().any(|magic| start.starts_with(magic))
}

pub enum Chunk {
    Bytes(Vec<u8>),
    /// With the cause, if the archive is cut short or damaged from here on.
    End(Option<String>),
}

pub enum Stream {
    /// A regular file or memory, which never makes a reader wait.
    Direct(Box<Decoder>),
    /// A thread reads and decompresses a pipe, so that its silence can be seen without blocking.
    Pumped(Receiver<io::Result<Chunk>>),
}

impl Stream {
    pub fn direct(bytes: impl Read + Send + 'static) -> io::Result<Self> {
        Decoder::new(bytes).map(Box::new).map(Self::Direct)
    }

    /// `open` runs on the new thread, since opening a named pipe waits for its writer.
    pub fn pumped<Pipe: Read + Send + 'static>(
        open: impl FnOnce() -> io::Result<Pipe> + Send + 'static,
    ) -> io::Result<Self> {
        let (sender, receiver) = bounded(CHUNKS_AHEAD);
        thread::Builder::new().name("read".into()).spawn(move || {
            let mut decoder = match open().and_then(Decoder::new) {
                Ok(decoder) => decoder,
                Err(error) => return drop(sender.send(Err(error))),
            };
            loop {
                let chunk = decoder.read();
                let is_last = !matches!(chunk, Ok(Chunk::Bytes(_)));
                if sender.send(chunk).is_err() || is_last {
                    return;
                }
            }
        })?;
        Ok(Self::Pumped(receiver))
    }

    /// The next chunk, or `None` if it has not arrived and `wait` is false.
    pub fn next_chunk(&mut self, wait: bool) -> io::Result<Option<Chunk>> {
        let lost = || io::Error::other("the reading thread has stopped");
        match self {
            Self::Direct(decoder) => decoder.read().map(Some),
            Self::Pumped(chunks) if wait => chunks.recv().map_err(|_| lost())?.map(Some),
            Self::Pumped(chunks) => match chunks.try_recv() {
                Ok(chunk) => chunk.map(Some),
                Err(TryRecvError::Empty) => Ok(None),
                Err(TryRecvError::Disconnected) => Err(lost()),
            },
        }
    }
}

pub struct Decoder {
    bytes: Box<dyn Read + Send>,
    compression: Option<&'static str>,
    buffer: Box<[u8]>,
    is_at_start: bool,
    utf16: Option<encoding_rs::Decoder>,
}

impl Decoder {
    fn new(mut raw: impl Read + Send + 'static) -> io::Result<Self> {
        // Byte by byte, so that a first line shorter than a magic number is not kept waiting.
        let mut start = Vec::new();
        while MAGIC_NUMBERS
            .iter()
            .any(|magic| magic.len() > start.len() && magic.starts_with(&start))
            && raw.by_ref().take(1).read_to_end(&mut start)? == 1
        {}
        let whole = Cursor::new(start.clone()).chain(raw);
        let (bytes, compression): (Box<dyn Read + Send>, _) = match &start[..] {
            // A terminal tells its end only once.
            [] => (Box::new(io::empty()), None),
            GZIP_MAGIC => (Box::new(flate2::read::MultiGzDecoder::new(whole)), Some("gzip")),
            ZSTD_MAGIC | ZSTD_SKIPPABLE_MAGIC => {
                (Box::new(zstd::Decoder::new(whole)?), Some("zstd"))
            }
            _ => (Box::new(whole), None),
        };
        Ok(Self {
            bytes,
            compression,
            is_at_start: true,
            utf16: None,
            buffer: vec![0; CHUNK_BYTES].into(),
        })
    }

    fn decode(&mut self, length: usize) -> Vec<u8> {
        let bytes = &self.buffer[..length];
        if std::mem::take(&mut self.is_at_start) {
            let marked = Encoding::for_bom(bytes).filter(|(encoding, _)| *encoding != UTF_8);
            self.utf16 = marked.map(|(encoding, _)| encoding.new_decoder_without_bom_handling());
        }
        let Some(utf16) = &mut self.utf16 else { return bytes.to_vec() };
        let mut text = String::with_capacity(utf16.max_utf8_buffer_length(length).unwrap_or(0));
        let _ = utf16.decode_to_string(bytes, &mut text, false);
        text.into()
    }

    fn read(&mut self) -> io::Result<Chunk> {
        loop {
            let error = match self.bytes.read(&mut self.buffer) {
                Ok(0) => return Ok(Chunk::End(None)),
                Ok(length) => return Ok(Chunk::Bytes(self.decode(length))),
                Err(error) => error,
            };
            let format = self.compression.filter(|_| error.raw_os_error().is_none());
            return match (error.kind(), format) {
                (io::ErrorKind::Interrupted, _) => continue,
                (_, None) => Err(error),
                (io::ErrorKind::UnexpectedEof, Some(format)) => {
                    Ok(Chunk::End(Some(format!("the {format} archive is cut short"))))
                }
                (_, Some(format)) => {
                    Ok(Chunk::End(Some(format!("the {format} archive is damaged: {error}"))))
                }
            };
        }
    }
}
