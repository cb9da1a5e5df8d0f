//! From a frame to what is kept of it: parsing, annotating and weighing, with no shared state.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::annotate::Coverage;
use crate::dataflow::{Dataflow, Method};
use crate::document::{Chain, Document, Lang, Line};
use crate::input::{self, Frame, Rejection};
use crate::names::ChainNames;
use crate::record::Update;
use crate::record::{DocKey, Entry, Evidence, Label, Record};

pub struct Reader {
    pub dataflow: Dataflow,
    pub input: input::Options,
    /// Whether labels carry their mentions' offsets.
    pub mentions: bool,
}

/// Something about a line that the user must be told.
#[derive(Clone, Serialize, Deserialize)]
pub enum Remark {
    Rejected(Rejection),
    Untagged(Lang),
}

impl Reader {
    pub fn read(&self, sequence: u64, frame: &Frame) -> Vec<Result<Update, Box<Remark>>> {
        let mut results = Vec::with_capacity(1);
        for line in input::parse(frame, &self.input) {
            let (key, entry) = match line {
                Ok(Line::Document(mut document)) => {
                    if let Coverage::Untagged(lang) =
                        self.dataflow.annotator.annotate(&mut document)
                    {
                        results.push(Err(Box::new(Remark::Untagged(lang))));
                    }
                    (DocKey::of(&document.id), Entry::Document(Arc::new(self.record(&document))))
                }
                Ok(Line::Ruling(ruling)) => {
                    (DocKey::of(&ruling.id), Entry::Ruling(Arc::new(ruling)))
                }
                Ok(Line::Delete { id }) => (DocKey::of(&id), Entry::Absent),
                Err(rejection) => {
                    results.push(Err(Box::new(Remark::Rejected(rejection))));
                    continue;
                }
            };
            results.push(Ok(Update { sequence, key, entry }));
        }
        results
    }

    fn record(&self, document: &Document) -> Record {
        let lang = document.lang.unwrap_or(Lang::UNKNOWN);
        let chains = document.chains.iter().flatten();
        let named: Vec<_> =
            chains.filter_map(|chain| Some((chain, ChainNames::of(chain, lang)?))).collect();
        let starts = self.mentions.then(|| code_point_starts(&document.text));
        let labels = named.iter().map(|(chain, names)| Label {
            id: chain.id.as_str().into(),
            entity_type: chain.entity_type.clone(),
            name: names.own.into(),
            mentions: starts.as_ref().map(|starts| offsets(chain, starts)).unwrap_or_default(),
        });
        let chains = labels.collect();
        let evidence = match &self.dataflow.method {
            Method::News(news) => Evidence::News(news.sight(document, named)),
        };
        Record { id: document.id.as_str().into(), lang, date: document.date, chains, evidence }
    }
}

fn code_point_starts(text: &str) -> Vec<usize> {
    text.char_indices().map(|(start, _)| start).collect()
}

fn offsets(chain: &Chain, starts: &[usize]) -> Box<[[u32; 2]]> {
    let code_points = |byte: usize| starts.partition_point(|&start| start < byte) as u32;
    let spans = chain.mentions.iter().filter_map(|mention| mention.span.as_ref());
    spans.map(|span| [span.start, span.end].map(code_points)).collect()
}
