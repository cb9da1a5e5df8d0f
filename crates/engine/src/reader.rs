//! From a frame to what is kept of it: parsing, annotating and weighing, with no shared state.

use std::sync::Arc;

use anyhow::Result;
use coreflow_annotate::{Coverage, chain_names};
use coreflow_core::body::{self, Guessed};
use coreflow_core::document::{Chain, Document, Line};
use coreflow_core::keys::DocKey;
use coreflow_core::text::index_terms;
use coreflow_formats::input::{self, Frame, OffsetUnit, Ruler};
use coreflow_paper::Untranslatable;
use coreflow_resolve::Record;
use coreflow_resolve::record::Header;
use coreflow_table::{Body, Entry, Live, Update, seal};
use xxhash_rust::xxh3::xxh3_64;

use crate::config::Dataflow;
use crate::message::{Diagnostic, Item, Parsed, Via};

pub struct Reader {
    pub dataflow: Dataflow,
    pub input: input::Options,
    /// Whether records carry their mentions' offsets.
    pub mentions: bool,
    /// Whether documents are sealed for a store.
    pub storing: bool,
}

/// What one item amounts to.
pub(crate) type Results = Vec<Result<Parsed, Box<Diagnostic>>>;

impl Reader {
    /// Equal between two readers that make the same records of the same documents.
    pub fn fingerprint(&self) -> String {
        format!("{}{}", self.dataflow.fingerprint, if self.mentions { "+mentions" } else { "" })
    }

    pub(crate) fn read(&self, sequence: u64, item: Item) -> Results {
        let mut results = Vec::with_capacity(1);
        match item {
            Item::Frame(frame, via) => self.read_frame(sequence, (&frame, via), &mut results),
            Item::Fetched(place, document) => {
                let read = self.document(*document, &mut results);
                let read = read.map_err(|cause| refusal(&Frame::at(place.clone()), &cause));
                let origin = Some((place, Via::Fetch));
                results.push(read.map(|(update, side)| Parsed { sequence, update, origin, side }));
            }
            Item::Told(diagnostic) => results.push(Err(diagnostic)),
            Item::Ready(update) => {
                results.push(Ok(Parsed { sequence, update, origin: None, side: None }))
            }
            Item::Stored { body, time, retags } => {
                let restored = self.restore(&body, time, retags);
                let fatal = |cause| Box::new(Diagnostic::Fatal(format!("{cause:#}")));
                let parsed = |(update, side)| Parsed { sequence, update, origin: None, side };
                results.push(restored.map(parsed).map_err(fatal));
            }
        }
        results
    }

    fn read_frame(&self, sequence: u64, (frame, via): (&Frame, Via), results: &mut Results) {
        let (lines, warnings) = input::parse_with_warnings(frame, &self.input, chain_names);
        results.extend(warnings.into_iter().map(|it| Err(Diagnostic::PartlyRead(it).into())));
        if lines.len() != 1 && !frame.is_blank() {
            results.push(Err(Diagnostic::Items(frame.place.clone(), lines.len()).into()));
        }
        for line in lines {
            let plain = |id: &str, entry| Ok((Update { key: DocKey::of(id), entry }, None));
            let read = match line {
                Ok(Line::Document(document)) => {
                    self.document(document, results).map_err(|cause| refusal(frame, &cause))
                }
                Ok(Line::Correction(line)) => {
                    plain(&line.id.clone(), Entry::Correction(line.into()))
                }
                Ok(Line::Delete { id }) => plain(&id, Entry::Absent),
                Err(rejection) => Err(Box::new(Diagnostic::Rejected(rejection))),
            };
            let origin = Some((frame.place.clone(), via));
            results.push(read.map(|(update, side)| Parsed { sequence, update, origin, side }));
        }
    }

    fn restore(&self, body: &Body, time: Option<i64>, retags: bool) -> Result<Read> {
        let (mut document, guessed) =
            body.open().map_err(|error| error.context("it is damaged"))?;
        let id = input::quote(&document.id);
        let is_side =
            guessed.chains && document.pair.is_some() && self.dataflow.annotator.reads_pairs();
        let read = if retags || is_side {
            guessed.undo(&mut document);
            self.document(document, &mut Vec::new())
        } else {
            self.keep(&document, guessed).map(|update| (update, None))
        };
        let (mut update, side) =
            read.map_err(|cause| cause.context(format!("stored document {id}")))?;
        if let Entry::Document(live) = &mut update.entry {
            live.time = live.time.or(time);
        }
        Ok((update, side))
    }

    fn document(&self, mut document: Document, diagnostics: &mut Results) -> Result<Read> {
        let (annotator, guessed) = (&self.dataflow.annotator, Guessed::in_document(&document));
        // A side is read alone as well, so that its faults are told with its line.
        let side = annotator.waits_for_pair(&document).then(|| Arc::new(document.clone()));
        if let Coverage::Untagged(lang) = annotator.annotate(&mut document) {
            diagnostics.push(Err(Box::new(Diagnostic::Untagged(lang))));
        }
        let warning = self.dataflow.method.warning(&document);
        diagnostics.extend(warning.map(|warning| Err(Box::new(Diagnostic::Warning(warning)))));
        Ok((self.keep(&document, guessed)?, side))
    }

    /// What is kept of an annotated document.
    pub(crate) fn keep(&self, document: &Document, guessed: Guessed) -> Result<Update> {
        input::check_found(document.chains.as_deref().unwrap_or_default())?;
        let bytes = body::encode(document, guessed);
        let record = Arc::new(self.record(document, xxh3_64(&bytes))?);
        let bytes = Arc::new(if self.storing { seal(&bytes) } else { bytes });
        let terms = if self.storing { index_terms(document).into() } else { Arc::default() };
        let (key, body) = (record.key, Some(Body { bytes, is_sealed: self.storing, terms }));
        let live = Live {
            record,
            ignored: Default::default(),
            body,
            time: document.date,
            follows_delete: false,
        };
        Ok(Update { key, entry: Entry::Document(live) })
    }

    /// `version` is a hash of the whole document.
    pub fn record(&self, document: &Document, version: u64) -> Result<Record> {
        let chains = document.chains.iter().flatten();
        let chains: Vec<_> = chains.filter(|chain| chain.names().next().is_some()).collect();
        let mut header = Header::new(document, chains.iter().map(|chain| &*chain.id), version);
        if self.mentions {
            let ruler = Ruler::new(&document.text, OffsetUnit::CodePoints);
            header.mentions = chains.iter().map(|chain| offsets(chain, &ruler)).collect();
        }
        self.dataflow.method.read(document, header, &chains)
    }
}

/// A document's update, and the document as it came if it waits for its translations.
type Read = (Update, Option<Arc<Document>>);

fn refusal(frame: &Frame, cause: &anyhow::Error) -> Box<Diagnostic> {
    Box::new(if cause.downcast_ref().is_some_and(Untranslatable::is_fatal) {
        Diagnostic::Fatal(format!("{}: {cause}", frame.place))
    } else {
        Diagnostic::Rejected(frame.rejection(cause))
    })
}

fn offsets(chain: &Chain, ruler: &Ruler) -> Box<[[u32; 2]]> {
    let spans = chain.mentions.iter().filter_map(|mention| mention.span.as_ref());
    spans.map(|span| [span.start, span.end].map(|byte| ruler.offset(byte) as u32)).collect()
}
