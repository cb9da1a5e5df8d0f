//! Adapts the built-in name tagger to labelled text.

mod adapt;
mod corpus;
mod layer;
mod score;

use anyhow::Result;
use coreflow_annotate::network::{Model, Tagger};

pub use self::corpus::Corpus;

/// The built-in model, with its network adapted to one set of corpora and its scores fitted on another.
pub fn train(labelled: &[Corpus], held_out: &[Corpus]) -> Result<Model<'static>> {
    let mut model = Model::built_in();
    if !labelled.is_empty() {
        adapt::adapt(&Tagger::new(&model)?, labelled, &mut model);
    }
    if !held_out.is_empty() {
        model.score_weights = score::fit(&Tagger::new(&model)?, held_out)?;
    }
    Ok(model)
}
