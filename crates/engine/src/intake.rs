//! Deals frames into epochs, and holds back producers that run ahead.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use coreflow_formats::input::{Frame, Place};

use crate::dataflow::Feed;
use crate::message::{Item, Numbered, Via};
use crate::piece::Piece;

type Epoch = u64;
/// The workers and the table can each be at an epoch of their own.
const MOST_IN_FLIGHT: usize = 2;

/// Also closes an epoch, so that a feed of huge lines is not held in memory.
const EPOCH_BYTES: usize = 32 << 20;
/// Few enough that the workers finish their reading together.
pub const CHUNK_FRAMES: usize = 32;

/// The last of each source in one epoch, by key.
pub(super) type Bookmarks = BTreeMap<Arc<str>, String>;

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

/// The intake for one producer alone, with no epoch in flight. The others go on when it is dropped.
pub(crate) struct Turn<'a>(&'a Intake);

struct Gate {
    feed: Feed,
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
    bookmarks: Bookmarks,
    /// Of the whole run.
    sequence: u64,
    taken: Position,
    finished: Position,
    /// The ends of the closed epochs that are not finished.
    in_flight: VecDeque<(Position, Bookmarks)>,
    /// The input has nothing more ready.
    paused: bool,
    /// The stored documents or an action are on their way, and nothing may overtake them.
    is_held: bool,
    ended: bool,
    /// Nobody finishes epochs any more.
    is_abandoned: bool,
}

impl Intake {
    /// Unless `first` is 0, it takes nothing until it is [released](Self::release).
    pub(super) fn new(feed: Feed, first: Epoch, epoch_frames: usize) -> Self {
        let state = State {
            feed: feed.clone(),
            epoch_frames,
            open: first,
            frames: 0,
            bytes: 0,
            bookmarks: Bookmarks::new(),
            sequence: 0,
            taken: Position::default(),
            finished: Position::default(),
            in_flight: VecDeque::new(),
            paused: false,
            is_held: first > 0,
            ended: false,
            is_abandoned: false,
        };
        Self(Arc::new(Gate { feed, state: Mutex::new(state), has_room: Condvar::new() }))
    }

    /// Adds frames, waiting while the engine is behind. Unless `more_ready`, their epoch closes as
    /// soon as the engine is free; until then it takes in whatever else comes.
    ///
    /// Gives the last frame's epoch, or `None` if the run ended before all were taken.
    pub fn push(&self, frames: Vec<Frame>, via: Via, more_ready: bool) -> Option<Epoch> {
        self.push_pieces(frames.into_iter().map(|frame| Piece::frame(frame, via)), more_ready)
    }

    pub fn push_pieces(
        &self,
        pieces: impl IntoIterator<Item = Piece>,
        more_ready: bool,
    ) -> Option<Epoch> {
        let mut state = self.lock();
        let mut epoch = state.open;
        let mut pieces = pieces.into_iter().peekable();
        while pieces.peek().is_some() {
            // Not under the lock, which the table and the server need meanwhile.
            drop(state);
            self.0.feed.wait_for_room();
            state = self.wait_while(|state| (state.is_held || state.is_full()) && !state.ended);
            if state.ended {
                return None;
            }
            let room = (state.epoch_frames - state.frames).min(CHUNK_FRAMES);
            let chunk = pieces.by_ref().take(room).map(|piece| state.number(piece)).collect();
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

    /// Releases all who wait.
    pub(super) fn abandon(&self) {
        self.lock().is_abandoned = true;
        self.end();
        self.0.has_room.notify_all();
    }

    /// Waits until all that was taken is finished. `None` if the run ends first.
    pub(crate) fn hold(&self) -> Option<Turn<'_>> {
        let mut state = self.wait_while(|state| state.is_held && !state.ended);
        if state.ended {
            return None;
        }
        state.is_held = true;
        if state.frames > 0 {
            state.close();
        }
        drop(state);
        Turn(self).drained()
    }

    /// The same without waiting: `None` unless all that was taken is finished already.
    pub(crate) fn hold_if_idle(&self) -> Option<Turn<'_>> {
        let mut state = self.lock();
        let is_idle = state.frames == 0 && state.in_flight.is_empty() && !state.ended;
        (is_idle && !std::mem::replace(&mut state.is_held, true)).then(|| Turn(self))
    }

    fn wait_while(&self, waits: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let state = self.0.has_room.wait_while(self.lock(), |state| waits(state));
        state.unwrap_or_else(PoisonError::into_inner)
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
        state.ended && !state.is_held && state.open <= epoch
    }

    /// The lines up to the end of the oldest epoch that is closed and unfinished, and its bookmarks.
    pub(super) fn take_oldest(&self) -> (u64, Bookmarks) {
        let mut state = self.lock();
        let oldest = state.in_flight.front_mut();
        oldest.map(|(end, bookmarks)| (end.lines, std::mem::take(bookmarks))).unwrap_or_default()
    }

    /// Finishes that epoch.
    pub(super) fn finish(&self) {
        let mut state = self.lock();
        state.finished = state.in_flight.pop_front().unwrap_or_default().0;
        state.close_if_due();
        self.0.has_room.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Turn<'_> {
    /// Makes an epoch of these items alone, and waits until it is finished.
    pub fn push(self, items: Vec<Item>) -> Option<Self> {
        let mut state = self.0.lock();
        let first = state.sequence + 1;
        state.sequence += items.len() as u64;
        state.feed.send(state.open, (first..).zip(items).collect());
        state.close();
        drop(state);
        self.drained()
    }

    fn drained(self) -> Option<Self> {
        let waits = |state: &State| !state.in_flight.is_empty() && !state.is_abandoned;
        let is_drained = self.0.wait_while(waits).in_flight.is_empty();
        is_drained.then_some(self)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.release();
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

    fn number(&mut self, Piece { item, place, lines, bytes, bookmark }: Piece) -> Numbered {
        self.frames += 1;
        self.bytes += bytes;
        self.taken = Position { lines: self.taken.lines + lines, place: Some(place) };
        self.bookmarks.extend(bookmark.map(|bookmark| (bookmark.key, bookmark.value)));
        self.sequence += 1;
        (self.sequence, item)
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
        self.in_flight.push_back((self.taken.clone(), std::mem::take(&mut self.bookmarks)));
        self.open += 1;
        (self.frames, self.bytes) = (0, 0);
    }
}
