//! The built-in tagger: a small convolutional network over subwords and name lists, in integers.

mod agreement;
mod cues;
mod doubt;
mod edges;
mod encoder;
mod features;
mod kernels;
mod passage;
mod tagger;
mod tags;
mod units;
mod vocabulary;

pub use encoder::FORMAT;
pub use tagger::Tagger;
pub use tags::{NAT, percent};
