//! Deals frames into epochs, and holds back producers that run ahead.

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use coreflow_dataflow::{Epoch, Feed, Item, Numbered};
use coreflow_formats::input::{Frame, Place};

/// Also closes an epoch, so that a feed of huge lines is not held in memory.
const EPOCH_BYTES: usize = 32 << 20;
/// Few enough that the workers finish their reading together.
pub const CHUNK_FRAMES: usize = 32;

/// The engine's entrance, for any number of producers.
#[derive(Clone)]
pub struct Intake(Arc<Gate>);

/// How far the input has been read.
#[derive(Clone, Default)]
pub struct Position {
    pub lines: u64,
    /// Of the last value.
    place: Option<Place>,
}

/// A closed epoch, which holds back the input until it is finished.
pub struct Ticket {
    pub epoch: Epoch,
    /// The count of lines up to its end.
    pub lines: u64,
    intake: Intake,
}

struct InFlight {
    end: Position,
    is_finished: bool,
}

struct Gate {
    feed: Feed,
    state: Mutex<State>,
    has_room: Condvar,
}

struct State {
    feed: Feed,
    epoch_frames: usize,
    most_in_flight: usize,
    open: Epoch,
    /// Of the open epoch.
    frames: usize,
    bytes: usize,
    /// Of the whole run.
    sequence: u64,
    taken: Position,
    finished: Position,
    /// The closed epochs, from the oldest that is not finished.
    in_flight: VecDeque<InFlight>,
    /// The input has nothing more ready.
    paused: bool,
    /// The stored documents are still on their way to the workers, and nothing may overtake them.
    is_held: bool,
    ended: bool,
}

impl Intake {
    /// Unless `first` is 0, it takes nothing until it is [released](Self::release).
    pub(super) fn new(
        feed: Feed,
        first: Epoch,
        epoch_frames: usize,
        most_in_flight: usize,
    ) -> Self {
        let state = State {
            feed: feed.clone(),
            epoch_frames,
            most_in_flight,
            open: first,
            frames: 0,
            bytes: 0,
            sequence: 0,
            taken: Position::default(),
            finished: Position::default(),
            in_flight: VecDeque::new(),
            paused: false,
            is_held: first > 0,
            ended: false,
        };
        Self(Arc::new(Gate { feed, state: Mutex::new(state), has_room: Condvar::new() }))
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
            // Not under the lock, which the registry and the server need meanwhile.
            drop(state);
            self.0.feed.wait_for_room();
            state = self.lock();
            let wait = self
                .0
                .has_room
                .wait_while(state, |state| (state.is_held || state.is_full()) && !state.ended);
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
            self.wake(&mut state);
        }
    }

    pub(super) fn release(&self) {
        let mut state = self.lock();
        state.is_held = false;
        self.wake(&mut state);
    }

    fn wake(&self, state: &mut State) {
        if state.ended && !state.is_held {
            // Even an empty epoch, so that whoever waits for the next one wakes.
            state.close();
        }
        self.0.has_room.notify_all();
    }

    /// The epochs that are closed but not yet finished.
    pub fn unfinished(&self) -> Range<Epoch> {
        let state = self.lock();
        state.oldest()..state.open
    }

    /// The end of the last finished epoch.
    pub fn finished(&self) -> Position {
        self.lock().finished.clone()
    }

    /// Whether the run has ended, and this epoch will never be.
    pub(super) fn ends_before(&self, epoch: Epoch) -> bool {
        let state = self.lock();
        state.ended && state.open <= epoch
    }

    /// The epoch must be closed and unfinished.
    pub(super) fn ticket(&self, epoch: Epoch) -> Ticket {
        let state = self.lock();
        let lines = state.in_flight[(epoch - state.oldest()) as usize].end.lines;
        Ticket { epoch, lines, intake: self.clone() }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Ticket {
    pub fn finish(self) {
        let mut state = self.intake.lock();
        let index = (self.epoch - state.oldest()) as usize;
        state.in_flight[index].is_finished = true;
        while let Some(epoch) = state.in_flight.pop_front_if(|epoch| epoch.is_finished) {
            state.finished = epoch.end;
        }
        state.close_if_due();
        self.intake.0.has_room.notify_all();
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} lines", self.lines)?;
        self.place.as_ref().map_or(Ok(()), |place| write!(out, " (up to {place})"))
    }
}

impl State {
    fn oldest(&self) -> Epoch {
        self.open - self.in_flight.len() as Epoch
    }

    fn number(&mut self, frame: Frame) -> Numbered {
        self.frames += 1;
        self.bytes += frame.size();
        self.taken.lines += frame.lines;
        self.taken.place = Some(frame.place.clone());
        self.sequence += 1;
        (self.sequence, Item::Frame(frame))
    }

    fn is_full(&self) -> bool {
        self.frames >= self.epoch_frames || self.bytes >= EPOCH_BYTES
    }

    fn close_if_due(&mut self) {
        let full = self.is_full() && self.in_flight.len() < self.most_in_flight;
        if full || self.paused && self.frames > 0 && self.in_flight.is_empty() {
            self.close();
        }
    }

    fn close(&mut self) {
        self.feed.close(self.open);
        self.in_flight.push_back(InFlight { end: self.taken.clone(), is_finished: false });
        self.open += 1;
        (self.frames, self.bytes) = (0, 0);
    }
}
