//! Tests of the real binary, one module a topic.

mod anaphora;
mod annotate;
mod consumer;
mod convert;
mod eval_chains;
mod eval_entities;
mod events;
mod feeds;
mod filter;
mod fuzz;
mod hosts;
mod input;
mod knowledge;
mod pairs;
mod paper;
mod promises;
mod query;
mod random_feed;
mod replay;
mod retention;
mod rulings;
mod serve;
mod state;
mod support;
mod translation;
mod tune;
