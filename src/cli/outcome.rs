//! What a command reports to `main`.

/// How a command that ran to its end went.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Complete,
    /// Some input was reported and skipped.
    Rejected,
}
