//! The envelope of every trained model: a line `coreflow KIND VERSION`, a checksum, then bincode.
//!
//! Large tables are best kept as borrowed bytes, so that opening an embedded model copies nothing.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use bincode::Options;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::files::write_atomically;

/// The bytes of model files, by their names without `.bin`.
static REPLACEMENTS: OnceLock<HashMap<OsString, Vec<u8>>> = OnceLock::new();

/// Makes the `.bin` files of a folder stand for the embedded models of the same names, so that a
/// trainer can build on models that are newer than the binary. Call it once, before any is opened.
pub fn replace_embedded(folder: &Path) -> Result<()> {
    let mut files = HashMap::new();
    for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
        let path = entry?.path();
        if let Some(name) = path.file_stem().filter(|_| path.extension() == Some(OsStr::new("bin")))
        {
            let bytes =
                std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            files.insert(name.to_owned(), bytes);
        }
    }
    ensure!(REPLACEMENTS.set(files).is_ok(), "the embedded models were already replaced");
    Ok(())
}

/// A kind of model and the version of its layout.
#[derive(Clone, Copy)]
pub struct Format {
    pub kind: &'static str,
    pub version: u32,
}

impl Format {
    pub fn write(self, model: &impl Serialize, path: &Path) -> Result<()> {
        let body = encoding().serialize(model)?;
        write_atomically(path, |out| {
            writeln!(out, "coreflow {} {}", self.kind, self.version)?;
            out.write_all(&xxh3_64(&body).to_le_bytes())?;
            Ok(out.write_all(&body)?)
        })
    }

    /// Opens a model that is part of the binary, without the cost of checking its sum.
    /// Its file in `models` must be named after its kind.
    pub fn embedded<Model: Deserialize<'static>>(self, bytes: &'static [u8]) -> Model {
        self.embedded_as(self.kind, bytes)
    }

    /// As [`Self::embedded`], for the file `models/<name>.bin`.
    pub fn embedded_as<Model: Deserialize<'static>>(
        self,
        name: &str,
        bytes: &'static [u8],
    ) -> Model {
        if let Some(replacement) = REPLACEMENTS.get().and_then(|files| files.get(OsStr::new(name)))
        {
            match self.decode(replacement) {
                Ok(model) => return model,
                Err(error) => eprintln!("warning: {name}.bin: {error:#}; using the built-in model"),
            }
        }
        self.open(bytes)
            .and_then(|(_, body)| Ok(encoding().deserialize(body)?))
            .unwrap_or_else(|error| panic!("the embedded {} model is broken: {error}", self.kind))
    }

    /// Opens a user's model file, whose bytes then stay for the life of the process.
    pub fn read<Model: Deserialize<'static>>(self, path: &Path) -> Result<Model> {
        let read = || self.decode(std::fs::read(path)?.leak());
        read().with_context(|| path.display().to_string())
    }

    /// Whether a file says that it has this kind and version.
    pub fn is_that_of(self, bytes: &[u8]) -> bool {
        self.open(bytes).is_ok()
    }

    pub fn decode<'a, Model: Deserialize<'a>>(self, bytes: &'a [u8]) -> Result<Model> {
        let (checksum, body) = self.open(bytes)?;
        ensure!(checksum == xxh3_64(body), "the model file is damaged or cut short");
        encoding().deserialize(body).context("the model file is damaged")
    }

    fn open(self, bytes: &[u8]) -> Result<(u64, &[u8])> {
        let (header, checksum, body) = split(bytes).context("not a coreflow model file")?;
        let ["coreflow", kind, version] = header.split(' ').collect::<Vec<_>>()[..] else {
            bail!("not a coreflow model file");
        };
        ensure!(kind == self.kind, "a {kind:?} model, where a {:?} model is needed", self.kind);
        ensure!(
            version == self.version.to_string(),
            "model format version {version:?} is not known to this coreflow, which reads version {}",
            self.version
        );
        Ok((checksum, body))
    }
}

fn split(bytes: &[u8]) -> Option<(&str, u64, &[u8])> {
    let end = memchr::memchr(b'\n', bytes)?;
    let (checksum, body) = bytes[end + 1..].split_first_chunk()?;
    Some((std::str::from_utf8(&bytes[..end]).ok()?, u64::from_le_bytes(*checksum), body))
}

fn encoding() -> impl Options {
    bincode::DefaultOptions::new().with_fixint_encoding()
}
