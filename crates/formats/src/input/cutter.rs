//! Cutting one input's bytes into frames as they come, whatever their format turns out to be.

use std::sync::Arc;

use super::frame::Frame;
use super::framing::{Arrival, Detector, Framer, JsonLines, Origin, Outbox, take_over};
use super::options::Options;

pub struct Cutter(Box<dyn Framer>);

impl Cutter {
    pub(super) fn of(outbox: Outbox, origin: Origin, options: Arc<Options>) -> Self {
        Self(Box::new(Detector::new(outbox, origin, options)))
    }

    /// For an input from its start or, after so many `lines`, from where one [was at
    /// rest](Self::is_at_rest).
    pub fn after(lines: u64, name: &str, id_prefix: &str, options: Arc<Options>) -> Self {
        let outbox = Outbox::new(name, id_prefix).after(lines);
        if lines == 0 {
            return Self::of(outbox, Origin::Unnamed, options);
        }
        Self(Box::new(JsonLines::new(outbox, lines + 1)))
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.0.push(bytes);
        self.settle(Arrival::More);
    }

    /// The input has nothing more ready.
    pub fn pause(&mut self) {
        self.settle(Arrival::Paused);
        self.0.pause();
    }

    /// `damage` says why an archive has ended early.
    pub fn finish(&mut self, damage: Option<&str>) {
        self.settle(Arrival::Ended);
        if !self.has_given_up() {
            self.0.finish(damage);
        }
    }

    pub fn take_frames(&mut self) -> impl Iterator<Item = Frame> {
        self.0.outbox().frames.drain(..)
    }

    /// Whether nothing that it has been given bears on what follows.
    pub fn is_at_rest(&self) -> bool {
        self.0.is_at_rest()
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.0.has_given_up()
    }

    pub(super) fn name(&mut self) -> &str {
        self.0.outbox().name()
    }

    fn settle(&mut self, arrival: Arrival) {
        while let Some(successor) = self.0.successor(arrival) {
            self.0 = take_over(successor);
        }
    }
}
