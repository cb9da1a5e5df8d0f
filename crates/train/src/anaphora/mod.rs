//! The trainers of the 2000 paper's models.

pub mod heuristics;
mod perceptron;
pub mod syntax;
pub mod wordnet;
