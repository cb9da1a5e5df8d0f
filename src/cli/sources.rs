//! What `run` reads: files and stdin once, followed files, and feeds over HTTP.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use coreflow_annotate::chain_names;
use coreflow_engine::Intake;
use coreflow_engine::retention::parse_span;
use coreflow_formats::input::{self, Frame, Options, Source};
use coreflow_sources::{Address, Feed, FollowedFile, Health, poll, read_feed_list};
use coreflow_store::{View, meta};

use super::input::{InputArgs, Rejects, is_finite, misuse};
use super::output;
use super::producer::{Fed, feed};

/// The help heading of these options.
const SOURCES: &str = "Following the news";

#[derive(clap::Args)]
pub struct SourceArgs {
    /// Fetch the feeds in this list: OPML, or an address a line. A FILE may be an address too
    #[arg(long, help_heading = SOURCES, value_name = "FILE")]
    feeds: Vec<PathBuf>,
    /// Fetch them again and again, such as every 10min [default: once]
    #[arg(long, help_heading = SOURCES, value_name = "SPAN", value_parser = parse_span)]
    every: Option<i64>,
    /// Keep reading the files as they grow or are rotated; with --state, from the last stored line
    #[arg(long, help_heading = SOURCES)]
    follow: bool,
}

pub struct Sources {
    once: Option<Source>,
    followed: Vec<FollowedFile>,
    feeds: Vec<Feed>,
    every: Option<Duration>,
    /// Under `--strict`, lines are parsed as they are read too, so that none after a bad one is taken.
    strict: Option<Arc<Options>>,
    /// Whether they have an end, where a pipe may go on for ever.
    pub is_finite: bool,
}

impl Sources {
    pub fn open(args: &SourceArgs, input: &InputArgs, rejects: &mut Rejects) -> Result<Self> {
        let (options, tell) = (Arc::new(input.options()), output::warn);
        let (mut once, mut followed, mut feeds) = (Vec::new(), Vec::new(), Vec::new());
        for ((path, prefix), number) in input.prefixed_files().zip(1..) {
            let is_stream =
                path == Path::new("-") || path.exists() && !is_finite(std::slice::from_ref(path));
            match path.to_str().filter(|text| Address::is_meant(text)) {
                Some(text) => {
                    let address =
                        Address::parse(text).with_context(|| format!("input {number}"))?;
                    feeds.push(Feed::new(address, prefix, options.clone(), tell));
                }
                None if args.follow && !is_stream => {
                    followed.push(FollowedFile::new(path, prefix, options.clone(), tell)?);
                }
                None => once.push((path.clone(), prefix.to_owned())),
            }
        }
        let shared_prefix = if let [prefix] = &options.id_prefixes[..] { prefix } else { "" };
        for list in &args.feeds {
            for entry in read_feed_list(list)? {
                match entry {
                    Ok(address) => {
                        feeds.push(Feed::new(address, shared_prefix, options.clone(), tell))
                    }
                    Err(rejection) => rejects.report(&rejection)?,
                }
            }
        }
        let mut keys = HashSet::new();
        feeds.retain(|feed| keys.insert(feed.key()));
        followed.retain(|file| keys.insert(file.key()));
        if args.every.is_some() && feeds.is_empty() {
            misuse(
                "--every needs a feed's address, or --feeds; for a file that grows, use --follow",
            );
        } else if args.follow && followed.is_empty() {
            misuse("--follow needs a file; stdin is read until it ends, and feeds take --every");
        }

        let (paths, id_prefixes): (Vec<_>, Vec<_>) = once.into_iter().unzip();
        let once = match &paths[..] {
            [] if input.files.is_empty() && args.feeds.is_empty() => Some(input.source()?),
            [] => None,
            _ => Some(Source::open(&paths, &Options { id_prefixes, ..input.options() })?),
        };
        Ok(Self {
            is_finite: args.every.is_none()
                && !args.follow
                && (once.is_none() || is_finite(&paths)),
            every: args.every.map(|seconds| Duration::from_secs(seconds.unsigned_abs())),
            strict: input.strict.then_some(options),
            once,
            followed,
            feeds,
        })
    }

    pub fn health(&self) -> Vec<Arc<Health>> {
        let files = self.followed.iter().map(|file| file.health.clone());
        files.chain(self.feeds.iter().map(|feed| feed.health.clone())).collect()
    }

    /// Whether all that it has are feeds.
    pub fn are_fetched(&self) -> bool {
        self.once.is_none() && self.followed.is_empty()
    }

    /// Takes up the folder's bookmarks, and fails now for a file that cannot be followed.
    pub fn resume(&mut self, folder: Option<&View>) -> Result<()> {
        let bookmarks = |database: &_| {
            let bookmark = |key: String| meta::<String>(database, &key);
            for file in &mut self.followed {
                bookmark(file.key())?.map(|it| file.resume(&it)).transpose()?;
            }
            for feed in &mut self.feeds {
                bookmark(feed.key())?.map(|it| feed.resume(&it)).transpose()?;
            }
            Ok(())
        };
        folder.map(|folder| folder.read(bookmarks)).transpose()?;
        self.followed.iter().try_for_each(FollowedFile::check)
    }

    /// Reads them all side by side, until each has ended.
    pub fn produce(self, intake: &Intake) -> Result<Fed> {
        let Self { once, followed, feeds, every, strict, .. } = self;
        let is_last = move |frame: &Frame| {
            strict
                .as_ref()
                .is_some_and(|it| input::parse(frame, it, chain_names).iter().any(Result::is_err))
        };
        let mut threads = Vec::new();
        for file in followed {
            let (intake, is_last) = (intake.clone(), is_last.clone());
            threads.push(thread::spawn(move || {
                file.follow(&intake, is_last);
                false
            }));
        }
        if !feeds.is_empty() {
            let intake = intake.clone();
            threads.push(thread::spawn(move || poll(feeds, every, &intake)));
        }
        let mut fed = once.map_or(Ok(Fed::All), |source| feed(source, is_last, intake))?;
        for thread in threads {
            if !thread.join().map_err(|_| anyhow!("reading a source has failed"))? {
                fed = Fed::Part;
            }
        }
        Ok(fed)
    }
}
