//! Deals frames into epochs, and holds back producers that run ahead.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use coreflow_dataflow::{Epoch, Feed, Item, Numbered};
use coreflow_formats::input::Frame;

/// One epoch can be clustered while the one before is written.
const MOST_IN_FLIGHT: usize = 2;
/// Also closes an epoch, so that a feed of huge lines is not held in memory.
const EPOCH_BYTES: usize = 32 << 20;
/// Few enough that the workers finish their reading together.
pub const CHUNK_FRAMES: usize = 32;

/// The engine's entrance, for any number of producers.
#[derive(Clone)]
pub struct Intake(Arc<Gate>);

struct Gate {
    state: Mutex<State>,
    has_room: Condvar,
}

struct State {
    feed: Feed,
    epoch_frames: usize,
    open: Epoch,
    /// Of the open epoch.
    frames: usize,
    bytes: usize,
    /// Of the whole run.
    sequence: u64,
    lines: u64,
    /// The line count at the end of each epoch that is closed but not yet finished.
    in_flight: VecDeque<u64>,
    /// The input has nothing more ready.
    paused: bool,
    ended: bool,
}

impl Intake {
    pub(super) fn new(feed: Feed, first: Epoch, epoch_frames: usize) -> Self {
        let state = State {
            feed,
            epoch_frames,
            open: first,
            frames: 0,
            bytes: 0,
            sequence: 0,
            lines: 0,
            in_flight: VecDeque::new(),
            paused: false,
            ended: false,
        };
        Self(Arc::new(Gate { state: Mutex::new(state), has_room: Condvar::new() }))
    }

    /// Adds frames, waiting while the engine is behind. Unless `more_ready`, their epoch closes as
    /// soon as the engine is free; until then it takes in whatever else comes.
    ///
    /// Gives the last frame's epoch, or `None` if the run ended before all were taken.
    pub fn push(&self, frames: Vec<Frame>, more_ready: bool) -> Option<Epoch> {
        let mut state = self.lock();
        let mut epoch = state.open;
        let mut frames = frames.into_iter().peekable();
        while frames.peek().is_some() {
            let wait = self.0.has_room.wait_while(state, |state| state.is_full() && !state.ended);
            state = wait.unwrap_or_else(PoisonError::into_inner);
            if state.ended {
                return None;
            }
            let room = (state.epoch_frames - state.frames).min(CHUNK_FRAMES);
            let chunk = frames.by_ref().take(room).map(|frame| state.number(frame)).collect();
            epoch = state.open;
            state.feed.send(epoch, chunk);
            state.paused = false;
            state.close_if_due();
        }
        state.paused = !more_ready;
        state.close_if_due();
        Some(epoch)
    }

    /// Takes no more frames, and lets those that were taken finish.
    pub fn end(&self) {
        let mut state = self.lock();
        if !std::mem::replace(&mut state.ended, true) {
            // Even an empty epoch, so that whoever waits for the next one wakes.
            state.close();
            self.0.has_room.notify_all();
        }
    }

    /// The epochs that are closed but not yet finished.
    pub fn unfinished(&self) -> Range<Epoch> {
        let state = self.lock();
        state.open - state.in_flight.len() as Epoch..state.open
    }

    /// The line count of the oldest unfinished epoch.
    pub(super) fn lines_of_next(&self) -> u64 {
        self.lock().in_flight.front().copied().unwrap_or(0)
    }

    /// Marks the oldest epoch as dealt with, and says whether it was the run's last.
    pub(super) fn finish_epoch(&self) -> bool {
        let mut state = self.lock();
        state.in_flight.pop_front();
        state.close_if_due();
        self.0.has_room.notify_all();
        state.ended && state.in_flight.is_empty()
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn number(&mut self, frame: Frame) -> Numbered {
        self.frames += 1;
        self.bytes += frame.bytes.len();
        self.lines += frame.lines;
        self.sequence += 1;
        (self.sequence, Item::Frame(frame))
    }

    fn is_full(&self) -> bool {
        self.frames >= self.epoch_frames || self.bytes >= EPOCH_BYTES
    }

    fn close_if_due(&mut self) {
        let full = self.is_full() && self.in_flight.len() < MOST_IN_FLIGHT;
        if full || self.paused && self.frames > 0 && self.in_flight.is_empty() {
            self.close();
        }
    }

    fn close(&mut self) {
        self.feed.close(self.open);
        self.in_flight.push_back(self.lines);
        self.open += 1;
        (self.frames, self.bytes) = (0, 0);
    }
}
