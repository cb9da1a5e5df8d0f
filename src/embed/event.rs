//! The events, as values that own their text.

use coreflow_cluster::CERTAIN;
use coreflow_formats::input::format_date;
use coreflow_pipeline::registry::{self, Confidence};
use serde::Deserialize;

/// A change to the table of chains and entities, as in the output of `coreflow run`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are those of the JSON events")]
pub enum Event {
    /// The chain, whose own name is `name`, is now in this entity.
    #[non_exhaustive]
    Assign {
        doc: String,
        chain: String,
        entity: String,
        #[serde(rename = "type")]
        entity_type: String,
        name: String,
        confidence: f32,
        watch: Option<String>,
        known: Option<String>,
        /// Each mention's start and end in code points, if `Config::mentions` asks for them.
        #[serde(default)]
        mentions: Vec<[u32; 2]>,
    },
    /// The chain is gone.
    #[non_exhaustive]
    Retract { doc: String, chain: String },
    /// The entity is new, or has a new display name or watched or known id.
    #[non_exhaustive]
    Entity {
        entity: String,
        #[serde(rename = "type")]
        entity_type: String,
        name: String,
        watch: Option<String>,
        known: Option<String>,
        /// A romanisation, if the entity has no name in Latin letters.
        latin: Option<String>,
    },
    /// The entity has ended, and most of its chains are in another.
    #[non_exhaustive]
    Merge { entity: String, into: String },
    /// The entity is new, and most of its chains were in another.
    #[non_exhaustive]
    Split { entity: String, from: String },
    /// The document names someone who is watched. It comes once for each id and document.
    #[non_exhaustive]
    Alert {
        watch: String,
        doc: String,
        chain: String,
        entity: String,
        name: String,
        score: f32,
        sentence: String,
        title: Option<String>,
        url: Option<String>,
        source: Option<String>,
        date: Option<String>,
        /// Whether the document came in an earlier epoch.
        #[serde(default)]
        late: bool,
    },
    /// The table is consistent, and the first `lines` lines pushed are dealt with.
    #[non_exhaustive]
    Epoch { epoch: u64, lines: u64 },
    /// The line with this number, counting from 1, was not taken.
    #[non_exhaustive]
    Rejected { line: u64, cause: String },
}

impl Event {
    /// `None` for the start of a snapshot, which only the command's `--since` asks for.
    pub(super) fn of(event: &registry::Event) -> Option<Self> {
        use registry::Event as Given;

        let owned = |text: Option<&str>| text.map(str::to_owned);
        Some(match *event {
            Given::Assign {
                doc,
                chain,
                entity,
                entity_type,
                name,
                confidence,
                watch,
                known,
                mentions,
                ..
            } => Self::Assign {
                doc: doc.into(),
                chain: chain.into(),
                entity: entity.to_string(),
                entity_type: entity_type.into(),
                name: name.into(),
                confidence: share(confidence),
                watch: owned(watch),
                known: owned(known),
                mentions: mentions.into(),
            },
            Given::Retract { doc, chain, .. } => {
                Self::Retract { doc: doc.into(), chain: chain.into() }
            }
            Given::Entity { entity, entity_type, name, watch, known, latin, .. } => Self::Entity {
                entity: entity.to_string(),
                entity_type: entity_type.into(),
                name: name.into(),
                watch: owned(watch),
                known: owned(known),
                latin: owned(latin),
            },
            Given::Merge { entity, into, .. } => {
                Self::Merge { entity: entity.to_string(), into: into.to_string() }
            }
            Given::Split { entity, from, .. } => {
                Self::Split { entity: entity.to_string(), from: from.to_string() }
            }
            Given::Alert(alert) => Self::Alert {
                watch: alert.watch.into(),
                doc: alert.doc.into(),
                chain: alert.chain.into(),
                entity: alert.entity.to_string(),
                name: alert.name.into(),
                score: share(alert.score),
                sentence: alert.sentence.into(),
                title: owned(alert.title),
                url: owned(alert.url),
                source: owned(alert.source),
                date: alert.date.and_then(|date| format_date(date.0)),
                late: alert.late,
            },
            Given::Epoch { epoch, lines } => Self::Epoch { epoch, lines },
            Given::Snapshot { .. } => return None,
        })
    }
}

pub(super) fn share(confidence: Confidence) -> f32 {
    f32::from(confidence.0) / f32::from(CERTAIN)
}
