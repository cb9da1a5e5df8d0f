//! What the user should know about a line that was taken all the same.

use std::fmt;

use coreflow_core::table::terminal_text;
use serde::{Deserialize, Serialize};

use super::frame::Place;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    NoBody,
    UnreadDate,
    BlankMention,
    LongText,
    MendedJson,
}

const KINDS: usize = Kind::MendedJson as usize + 1;

/// The warnings about the value that is being read, which has no place yet.
pub type Cautions = Vec<(Kind, String)>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    place: Place,
    kind: Kind,
    cause: String,
}

impl Warning {
    pub(super) fn new(place: &Place, kind: Kind, cause: &str) -> Self {
        Self { place: place.clone(), kind, cause: terminal_text(cause).into_owned() }
    }

    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "warning: {}: {}", self.place, self.cause)
    }
}

/// Keeps a feed in which every line gives cause from flooding the log.
#[derive(Default)]
pub struct WarningCounts([u64; KINDS]);

impl WarningCounts {
    /// What to say: of each kind the first three, then the 10th, the 100th and so on.
    pub fn message(&mut self, warning: &Warning) -> Option<String> {
        let count = &mut self.0[warning.kind as usize];
        *count += 1;
        match *count {
            1 | 2 => Some(warning.to_string()),
            3 => Some(format!("{warning} (further such warnings are only counted)")),
            count if count == 10_u64.pow(count.ilog10()) => {
                Some(format!("{warning} ({count} such so far)"))
            }
            _ => None,
        }
    }
}
