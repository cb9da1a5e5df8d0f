//! Training and tuning the models of the 2011 paper.

mod classifier;
mod split;
mod tune;

pub use classifier::train_classifier;
pub use split::development_entities;
pub use tune::{DevelopmentSet, Parameter, Trial, tune};
