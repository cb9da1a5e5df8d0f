//! An action as it is asked for.

use coreflow_core::correction::Reference;
use coreflow_core::document::EntityType;
use serde::Deserialize;

use crate::ids::EntityId;

#[derive(Debug, Deserialize)]
pub struct Request {
    #[serde(flatten)]
    pub action: Action,
    /// Only say what would move.
    #[serde(default)]
    pub preview: bool,
    /// A request with the key of an earlier one gets that one's answer.
    pub key: Option<String>,
    /// That of the table that the user saw. A later correction of the same entity stops the action.
    pub epoch: Option<u64>,
}

impl Request {
    pub fn parse(json: &[u8]) -> Result<Self, Refusal> {
        serde_json::from_slice(json)
            .map_err(|cause| Refusal::Invalid(format!("that is no action: {cause}")))
    }
}

#[derive(Debug, Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Action {
    Rename {
        entity: EntityId,
        name: String,
    },
    Join {
        entities: Vec<EntityId>,
    },
    Part {
        entity: EntityId,
        #[serde(flatten)]
        selection: Selection,
    },
    Move {
        entity: EntityId,
        #[serde(flatten)]
        selection: Selection,
        to: EntityId,
    },
    /// An entity, or a name.
    Watch {
        entity: Option<EntityId>,
        name: Option<String>,
        #[serde(default)]
        names: Vec<String>,
        #[serde(rename = "type")]
        entity_type: Option<EntityType>,
        country: Option<String>,
    },
    /// All watches of an entity, or one by its id.
    Unwatch {
        entity: Option<EntityId>,
        watch: Option<String>,
    },
    /// Some names, or else all those of an entity.
    Ignore {
        entity: Option<EntityId>,
        name: Option<String>,
        #[serde(default)]
        names: Vec<String>,
    },
    /// That chains are rightly together, or rightly apart.
    Confirm {
        chains: Vec<Reference>,
        same: bool,
    },
    Undo {
        correction: String,
    },
}

#[derive(Debug, Deserialize)]
pub struct Selection {
    pub chains: Vec<Reference>,
    /// Chains that a preview showed would follow, and must not.
    #[serde(default)]
    pub stay: Vec<Reference>,
    /// No other chain follows, now or later.
    #[serde(default)]
    pub only: bool,
}

/// Why an action is not carried out.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// It makes no sense.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Missing(String),
    /// The table is no longer as the user saw it, or does not allow it.
    #[error("{0}")]
    Conflict(String),
}
