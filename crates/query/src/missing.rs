//! The error for a question about something that is not there.

/// What was asked about does not exist.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Missing(pub(crate) String);
