//! The events, as values that own their text.

use coreflow_resolve::CERTAIN;
use coreflow_table::{self as table, Confidence, Heading};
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
        /// `None`, as is `entity`, for a name in the text that is in no chain.
        chain: Option<String>,
        entity: Option<String>,
        name: String,
        /// The probability that the document means the watched one.
        score: f32,
        /// The listed name that fitted.
        #[serde(default)]
        matched: Option<String>,
        /// `name`, `entity` or `text`.
        #[serde(default)]
        reason: String,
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
    pub(super) fn of(event: &table::Event) -> Option<Self> {
        use table::Event as Given;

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
            Given::Entity {
                entity,
                heading: Heading { entity_type, name, watch, known, latin },
                ..
            } => Self::Entity {
                entity: entity.to_string(),
                entity_type: entity_type.to_string(),
                name: name.to_string(),
                watch: owned(watch.as_deref()),
                known: owned(known.as_deref()),
                latin: owned(latin.as_deref()),
            },
            Given::Merge { entity, into, .. } => {
                Self::Merge { entity: entity.to_string(), into: into.to_string() }
            }
            Given::Split { entity, from, .. } => {
                Self::Split { entity: entity.to_string(), from: from.to_string() }
            }
            Given::Alert(_) => serde_json::to_value(event).and_then(serde_json::from_value).ok()?,
            Given::Epoch { epoch, lines } => Self::Epoch { epoch, lines },
            Given::Snapshot { .. } => return None,
        })
    }
}

pub(super) fn share(confidence: Confidence) -> f32 {
    f32::from(confidence.0) / f32::from(CERTAIN)
}
