//! From a frame to what is kept of it: parsing, annotating and weighing, with no shared state.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::citation::Citation;
use crate::config::{Dataflow, Method};
use crate::packing::{self, Guessed, Packed, Stored};
use crate::record::Update;
use crate::record::{Entry, Evidence, Label, Record};
use coreflow_annotate::Coverage;
use coreflow_annotate::chain_names;
use coreflow_cluster::DocumentFeatures;
use coreflow_core::correction::Correction;
use coreflow_core::document::{Chain, Document, Lang, Line};
use coreflow_core::keys::DocKey;
use coreflow_formats::input::{self, Frame, Place, Rejection};
use coreflow_names::ChainNames;
use coreflow_paper::{Untranslatable, first_name};

pub struct Reader {
    pub dataflow: Dataflow,
    pub input: input::Options,
    /// Whether labels carry their mentions' offsets.
    pub mentions: bool,
    /// Whether documents are packed for a store.
    pub storing: bool,
}

/// Something about a line that the user must be told.
#[derive(Clone, Serialize, Deserialize)]
pub enum Diagnostic {
    Rejected(Rejection),
    /// The line was taken, but not all of it could be read.
    PartlyRead(input::Warning),
    /// The line is a list or a reply of this many items, which whoever sent it may want to count.
    Items(Place, usize),
    Untagged(Lang),
    /// Older than the retention window when it came.
    Expired,
    /// What the store sent cannot be read, for this cause.
    Damaged(String),
    /// To be said once, however many lines give cause.
    Warning(String),
    /// The translator cannot go on, so the run must stop before the line counts as dealt with.
    Untranslated(String),
}

impl Diagnostic {
    /// Whether a good line was neither taken nor kept, so that its epoch must not be acknowledged.
    pub fn voids_epoch(&self) -> bool {
        matches!(self, Self::Untranslated(_))
    }
}

/// What one line amounts to.
pub type Results = Vec<Result<Update, Box<Diagnostic>>>;

impl Reader {
    /// Equal between two readers that make the same records of the same documents.
    pub fn fingerprint(&self) -> String {
        format!("{}{}", self.dataflow.fingerprint, if self.mentions { "+mentions" } else { "" })
    }

    pub fn read(&self, sequence: u64, frame: &Frame) -> Results {
        let mut results = Vec::with_capacity(1);
        let (lines, warnings) = input::parse_with_warnings(frame, &self.input, chain_names);
        results.extend(
            warnings.into_iter().map(|warning| Err(Diagnostic::PartlyRead(warning).into())),
        );
        if lines.len() != 1 && !frame.is_blank() {
            results.push(Err(Diagnostic::Items(frame.place.clone(), lines.len()).into()));
        }
        for line in lines {
            let result = match line {
                Ok(Line::Document(document)) => self
                    .document(sequence, document, &mut results)
                    .map_err(|cause| refusal(frame, &cause)),
                Ok(Line::Correction(correction)) => Ok(correction_update(sequence, correction)),
                Ok(Line::Delete { id }) => {
                    Ok(Update::new(sequence, DocKey::of(&id), Entry::Absent))
                }
                Err(rejection) => Err(Box::new(Diagnostic::Rejected(rejection))),
            };
            results.push(result);
        }
        results
    }

    pub fn restore(&self, sequence: u64, stored: Stored) -> Results {
        let damaged = |error: anyhow::Error| Box::new(Diagnostic::Damaged(format!("{error:#}")));
        let (update, time) = match stored {
            Stored::Correction(correction) => (Ok(correction_update(sequence, correction)), None),
            Stored::Record { record, time } => {
                let record = packing::unpack_record(&record).map_err(damaged);
                (record.map(|record| record_update(sequence, record)), time)
            }
            Stored::Annotated { body, guessed, time } => {
                let update = packing::unpack_body(&body).map_err(damaged).and_then(|document| {
                    let update = self.keep(sequence, &document, guessed, true);
                    update.map_err(|cause| unrestorable(&document.id, &cause))
                });
                (update, time)
            }
            Stored::Body { body, guessed, time } => {
                let update =
                    packing::unpack_body(&body).map_err(damaged).and_then(|mut document| {
                        guessed.undo(&mut document);
                        let id = document.id.clone();
                        let update = self.document(sequence, document, &mut Vec::new());
                        update.map_err(|cause| unrestorable(&id, &cause))
                    });
                (update, time)
            }
        };
        vec![update.map(|update| Update { time, ..update })]
    }

    fn document(
        &self,
        sequence: u64,
        mut document: Document,
        diagnostics: &mut Results,
    ) -> anyhow::Result<Update> {
        let guessed = Guessed::in_document(&document);
        // A side is read alone as well, so that its faults are told with its line.
        let side = self.dataflow.annotator.waits_for_pair(&document).then(|| document.clone());
        if let Coverage::Untagged(lang) = self.dataflow.annotator.annotate(&mut document) {
            diagnostics.push(Err(Box::new(Diagnostic::Untagged(lang))));
        }
        if let Method::Paper(paper) = &self.dataflow.method {
            diagnostics
                .extend(paper.gap(&document).map(|gap| Err(Box::new(Diagnostic::Warning(gap)))));
        }
        let update = self.keep(sequence, &document, guessed, true)?;
        Ok(match side {
            Some(side) => Update { entry: Entry::PairSide(Arc::new(side)), packed: None, ..update },
            None => update,
        })
    }

    /// What is kept of an annotated document. `is_alone` says that no other had a part in it.
    pub fn keep(
        &self,
        sequence: u64,
        document: &Document,
        guessed: Guessed,
        is_alone: bool,
    ) -> anyhow::Result<Update> {
        input::check_found(document.chains.as_deref().unwrap_or_default())?;
        let mut record = self.record(document)?;
        let packed =
            self.storing.then(|| Packed::new(document, guessed, &mut record, is_alone).into());
        Ok(Update { packed, ..record_update(sequence, record) })
    }

    pub fn record(&self, document: &Document) -> Result<Record, Untranslatable> {
        let lang = document.lang.unwrap_or(Lang::UNKNOWN);
        let chains = document.chains.iter().flatten();
        let named = chains
            .filter_map(|chain| Some((chain, ChainNames::of(chain, lang)?)))
            .filter(|(_, names)| !self.dataflow.knowledge.ignores(&names.key));
        let starts = self.mentions.then(|| code_point_starts(&document.text));
        let label = |chain: &Chain, name: &str| {
            let mentions = starts.as_ref().map(|starts| offsets(chain, starts)).unwrap_or_default();
            Label::new(&chain.id, &chain.entity_type, name, &mentions)
        };
        let (chains, citation, evidence) = match &self.dataflow.method {
            Method::News(news) => {
                let named: Vec<_> = named.collect();
                let labels = named.iter().map(|(chain, names)| label(chain, names.own));
                let citation = Citation::new(document, named.iter().map(|(chain, _)| *chain));
                let labels = labels.collect();
                let features = DocumentFeatures::pack(&news.features_of(document, named));
                (labels, citation, Evidence::News(features))
            }
            Method::Paper(paper) => {
                let named: Vec<_> =
                    named.filter_map(|(chain, _)| Some((chain, first_name(chain)?))).collect();
                let labels = named.iter().map(|(chain, name)| label(chain, name));
                let citation = Citation::new(document, named.iter().map(|(chain, _)| *chain));
                (labels.collect(), citation, Evidence::Paper(paper.read(document, &named)?))
            }
        };
        let id = document.id.as_str().into();
        Ok(Record { id, lang, date: document.date, version: 0, chains, evidence, citation })
    }
}

fn unrestorable(id: &str, cause: &anyhow::Error) -> Box<Diagnostic> {
    Box::new(Diagnostic::Untranslated(format!("stored document {}: {cause}", input::quote(id))))
}

fn refusal(frame: &Frame, cause: &anyhow::Error) -> Box<Diagnostic> {
    Box::new(if cause.downcast_ref().is_some_and(Untranslatable::is_fatal) {
        Diagnostic::Untranslated(format!("{}: {cause}", frame.place))
    } else {
        Diagnostic::Rejected(frame.rejection(cause))
    })
}

fn record_update(sequence: u64, record: Record) -> Update {
    let (key, time) = (DocKey::of(&record.id), record.date);
    Update { time, ..Update::new(sequence, key, Entry::Document(Arc::new(record))) }
}

fn correction_update(sequence: u64, correction: Correction) -> Update {
    Update::new(sequence, DocKey::of(correction.id()), Entry::Correction(Arc::new(correction)))
}

fn code_point_starts(text: &str) -> Vec<usize> {
    text.char_indices().map(|(start, _)| start).collect()
}

fn offsets(chain: &Chain, starts: &[usize]) -> Box<[[u32; 2]]> {
    let code_points = |byte: usize| starts.partition_point(|&start| start < byte) as u32;
    let spans = chain.mentions.iter().filter_map(|mention| mention.span.as_ref());
    spans.map(|span| [span.start, span.end].map(code_points)).collect()
}
