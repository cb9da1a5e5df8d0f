//! One fetched feed, of which only what is new or has changed goes into the run.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use coreflow_annotate::chain_names;
use coreflow_core::document::Line;
use coreflow_engine::{Bookmark, Diagnostic, Intake, Piece};
use coreflow_formats::input::{self, FEED_BYTES, Frame, Options, Rejection, Source};
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::address::Address;
use crate::download::{Failure, Validators, download};
use crate::health::Health;

/// An item that has left the feed may come back, as from a stale cache. So many of those are remembered.
const FORMER_ITEMS: usize = 500;

pub struct Feed {
    address: Address,
    id_prefix: String,
    options: Arc<Options>,
    pub health: Arc<Health>,
    memory: Memory,
}

/// The feed's bookmark.
#[derive(Default, Serialize, Deserialize)]
struct Memory {
    validators: Validators,
    /// Hashes of each item's id and of all of it, those of the last download first.
    seen: Vec<[u64; 2]>,
}

/// What one download holds.
#[derive(Default)]
struct Contents {
    /// Each with the hashes that it is remembered by.
    pieces: Vec<([u64; 2], Piece)>,
    has_item: bool,
    first_fault: Option<String>,
}

/// How a fetch has ended.
pub(crate) enum Fetched {
    Taken,
    Failed { retry_after: Option<Duration> },
    RunEnded,
}

impl Feed {
    pub fn new(address: Address, id_prefix: &str, options: Arc<Options>, tell: fn(&str)) -> Self {
        let (health, memory) = (Health::new(&address.name(), tell), Memory::default());
        Self {
            id_prefix: id_prefix.to_owned() + &address.id_prefix(),
            address,
            options,
            health,
            memory,
        }
    }

    /// That of its bookmark. It is the same for one feed that is given twice.
    pub fn key(&self) -> String {
        format!("{}{}", Bookmark::PREFIX, self.id_prefix)
    }

    pub fn resume(&mut self, bookmark: &str) -> Result<()> {
        self.memory = serde_json::from_str(bookmark)?;
        Ok(())
    }

    pub(crate) fn fetch(&mut self, intake: &Intake) -> Fetched {
        let read = download(&self.address, &self.memory.validators).and_then(|download| {
            let read =
                download.map(|(bytes, validators)| anyhow::Ok((self.read(bytes)?, validators)));
            read.transpose()
                .map_err(|error| Failure { cause: format!("{error:#}"), retry_after: None })
        });
        match read {
            Ok(Some((contents, validators))) => self.take(contents, validators, intake),
            Ok(None) => {
                self.health.succeed();
                Fetched::Taken
            }
            Err(Failure { cause, retry_after }) => {
                self.health.fail(&cause);
                Fetched::Failed { retry_after }
            }
        }
    }

    fn read(&self, bytes: Vec<u8>) -> Result<Contents> {
        let source = Source::of_download(
            &self.health.name(),
            bytes,
            (&self.id_prefix, self.options.clone()),
        );
        let (mut source, mut contents) = (source?.at_most(2 * FEED_BYTES), Contents::default());
        while let Some(frame) = source.next_frame()? {
            let (lines, warnings) = input::parse_with_warnings(&frame, &self.options, chain_names);
            lines.into_iter().for_each(|line| contents.add(&frame, line));
            for warning in warnings {
                let hash = xxh3_64(warning.cause().as_bytes());
                let piece = Piece::told(frame.place.clone(), Diagnostic::PartlyRead(warning));
                contents.pieces.push(([hash; 2], piece));
            }
        }
        Ok(contents)
    }

    fn take(&mut self, contents: Contents, validators: Validators, intake: &Intake) -> Fetched {
        let Contents { pieces, has_item, first_fault } = contents;
        // Of two items with one id, a feed lists the later first.
        let mut listed = HashMap::new();
        let pieces =
            pieces.into_iter().filter(|([id, all], _)| listed.try_insert(*id, *all).is_ok());
        let (mut seen, pieces): (Vec<_>, Vec<_>) = pieces.unzip();
        let before: HashMap<_, _> = self.memory.seen.iter().map(|&[id, all]| (id, all)).collect();
        let changed =
            pieces.into_iter().zip(&seen).filter(|(_, [id, all])| before.get(id) != Some(all));
        let mut changed: Vec<_> = changed.map(|(piece, _)| piece).collect();

        // A cut download or an error page lacks items that the feed still has.
        let lacking =
            first_fault.as_ref().map(|_| self.memory.seen.len().saturating_sub(seen.len()));
        let room = FORMER_ITEMS.max(lacking.unwrap_or(0));
        seen.extend(self.memory.seen.iter().filter(|[id, _]| !listed.contains_key(id)).take(room));
        let validators = if first_fault.is_some() { Validators::default() } else { validators };
        self.memory = Memory { validators, seen };
        if let Some(last) = changed.last_mut() {
            let value = serde_json::to_string(&self.memory).expect("it always serialises");
            last.bookmark = Some(Bookmark { key: self.key().into(), value });
            if intake.push_pieces(changed, false).is_none() {
                return Fetched::RunEnded;
            }
        }
        match first_fault.filter(|_| !has_item) {
            None => self.health.succeed(),
            // It has been told with its line.
            Some(cause) => {
                self.health.note(&cause);
                return Fetched::Failed { retry_after: None };
            }
        }
        Fetched::Taken
    }
}

impl Contents {
    fn add(&mut self, frame: &Frame, line: Result<Line, Rejection>) {
        let (place, hash) = (frame.place.clone(), |text: &str| xxh3_64(text.as_bytes()));
        let rejection = match line {
            Ok(Line::Document(document)) => {
                let hashes = [hash(&document.id), hash(&input::to_json(&document))];
                self.has_item = true;
                return self.pieces.push((hashes, Piece::fetched(place, document)));
            }
            Ok(Line::Delete { id }) => {
                return self.pieces.push(([hash(&id), 0], Piece::delete(place, &id)));
            }
            Ok(Line::Correction(line)) => Rejection::new(
                &place,
                line.to_json().as_bytes(),
                "a fetched feed may not correct or watch",
            ),
            Err(rejection) => rejection,
        };
        let cause = rejection.to_string();
        let hashes = [hash(&cause) ^ xxh3_64(&rejection.bytes); 2];
        self.first_fault.get_or_insert(cause);
        self.pieces.push((hashes, Piece::told(place, Diagnostic::Rejected(rejection))));
    }
}
