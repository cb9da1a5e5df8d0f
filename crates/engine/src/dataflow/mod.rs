//! The steps on timely's workers: how each is routed, and kept up to date. Their logic is elsewhere.

mod agglomerate;
mod collect;
mod hosts;
mod news;
mod note;
mod paper;
mod stage;
mod wiring;
mod workers;

pub use self::hosts::Hosts;
pub use self::news::Share;
pub use self::workers::{Feed, Plan, Workers};
