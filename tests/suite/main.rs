//! Tests of the real binary, one module a topic.

mod consumer;
mod events;
mod filter;
mod promises;
mod random_feed;
mod rulings;
mod support;
