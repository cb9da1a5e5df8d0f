//! Tests of the real binary, one module a topic.

mod consumer;
mod convert;
mod eval_chains;
mod eval_entities;
mod events;
mod feeds;
mod filter;
mod input;
mod promises;
mod random_feed;
mod replay;
mod rulings;
mod support;
