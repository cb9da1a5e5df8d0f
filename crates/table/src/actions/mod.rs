//! What a user can do to the table in one step, and the lines that record it.
//!
//! An action records what the user saw and said: the chains that they chose, and a typical chain or
//! two to stand for each entity that they named. It never vouches for the rest of an entity.

mod draft;
mod outcome;
mod request;

pub use self::draft::{Edit, Named, Summary};
pub use self::outcome::Moved;
pub use self::request::{Action, Refusal, Request};
