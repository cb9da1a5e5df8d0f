//! Refusing a command that would write over a file that it reads.

use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{Arg, ArgMatches, Command};
use coreflow_formats::input::files_of;

/// A file by whatever name: through links, or as a redirected stream.
#[derive(PartialEq)]
enum Identity {
    Inode {
        device: u64,
        inode: u64,
    },
    /// It does not exist yet.
    Path(PathBuf),
}

/// A file that the command uses, and how the user named it.
struct Used {
    identity: Identity,
    name: String,
    /// Such as `--clusters`, or `an input`.
    role: String,
    is_written: bool,
}

/// Goes by the command's own description of its arguments, so a new command is covered too.
pub fn check_outputs(mut command: &Command, mut matches: &ArgMatches) -> Result<()> {
    while let Some((name, inner)) = matches.subcommand()
        && let Some(subcommand) = command.find_subcommand(name)
    {
        (command, matches) = (subcommand, inner);
    }
    let mut files: Vec<_> =
        command.get_arguments().flat_map(|arg| files_named(arg, matches)).collect();
    files.extend(Used::stream(io::stdin(), "stdin", "an input", false));
    files.extend(Used::stream(io::stdout(), "stdout", "the standard output", true));
    for (index, output) in files.iter().enumerate().filter(|(_, file)| file.is_written) {
        let clashes = |&(at, other): &(usize, &Used)| {
            at != index && other.identity == output.identity && !other.is_stream_of(output)
        };
        if let Some((_, other)) = files.iter().enumerate().find(clashes) {
            let name = if other.name.starts_with("std") { &output.name } else { &other.name };
            bail!("{name} is both {} and {}", other.role, output.role);
        }
    }
    Ok(())
}

fn files_named(arg: &Arg, matches: &ArgMatches) -> Vec<Used> {
    let id = arg.get_id().as_str();
    let values = matches.get_raw(id).into_iter().flatten().map(Path::new);
    if id == "dataflow" {
        let files = values.flat_map(coreflow_engine::config::files_read);
        return files.filter_map(|path| Used::path(&path, "an input", false)).collect();
    }
    if matches.try_get_many::<PathBuf>(id).is_err() {
        return Vec::new();
    }
    if id == "state" {
        let files = values.flat_map(|folder| coreflow_store::FILES.map(|name| folder.join(name)));
        let role = "a file of the state folder";
        return files.filter_map(|path| Used::path(&path, role, false)).collect();
    }
    let is_written = ["out", "rejects", "tsv"].contains(&id)
        || arg.get_value_names().into_iter().flatten().any(|name| name.starts_with("OUT"));
    let role = match arg.get_long() {
        Some(long) if is_written => format!("--{long}"),
        _ => "an input".to_owned(),
    };
    let files = values.flat_map(|path| {
        // A folder of feeds stands for its files.
        let within = if id == "files" { files_of(path).ok() } else { None };
        within.unwrap_or_else(|| vec![path.to_owned()])
    });
    files.filter_map(|path| Used::path(&path, &role, is_written)).collect()
}

impl Used {
    /// `None` for a pipe, a device or a folder, which writing does not replace.
    fn path(path: &Path, role: &str, is_written: bool) -> Option<Self> {
        let identity = match path.metadata() {
            Ok(metadata) => Identity::of(&metadata)?,
            Err(_) => {
                let absolute = std::path::absolute(path).ok()?;
                let folder = absolute.parent()?;
                let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
                Identity::Path(folder.join(absolute.file_name()?))
            }
        };
        Some(Self { identity, name: path.display().to_string(), role: role.into(), is_written })
    }

    fn stream(stream: impl AsFd, name: &str, role: &str, is_written: bool) -> Option<Self> {
        let file = File::from(stream.as_fd().try_clone_to_owned().ok()?);
        let identity = Identity::of(&file.metadata().ok()?)?;
        Some(Self { identity, name: name.into(), role: role.into(), is_written })
    }

    /// Whether one of two outputs only spells out the other, as `/dev/stdout` does.
    fn is_stream_of(&self, other: &Self) -> bool {
        [self, other].iter().all(|file| file.is_written)
            && [self, other].iter().any(|file| file.name.starts_with("/dev/"))
    }
}

impl Identity {
    fn of(metadata: &Metadata) -> Option<Self> {
        metadata.is_file().then(|| Self::Inode { device: metadata.dev(), inode: metadata.ino() })
    }
}
