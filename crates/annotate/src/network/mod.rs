//! The built-in tagger: a small convolutional network over subwords and name lists, in integers.

mod agreement;
mod boundaries;
mod convention;
mod edges;
mod encoder;
mod evidence;
mod features;
mod kernels;
mod model;
mod passage;
mod tagger;
mod tags;
mod units;
mod vocabulary;
mod weights;

pub use boundaries::{BOUNDARY_MODEL, boundary_features};
pub use encoder::{INPUT_WIDTH, NGRAM_INPUTS, NGRAM_WIDTH, ZERO};
pub use evidence::{Evidence, WEIGHT_UNIT};
pub use model::{FORMAT, Model};
pub use tagger::{Candidate, Input, Tagger};
pub use tags::{NAT, NameType, Part, TAGS, percent};
pub use weights::StoredLayer;
