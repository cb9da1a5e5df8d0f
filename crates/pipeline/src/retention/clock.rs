//! The stream's time: the latest date that enough documents bear out.

use serde::{Deserialize, Serialize};

use coreflow_core::keys::DocKey;

const DAY: i64 = 86_400;
/// So many documents must be dated at or after a time before the clock takes a step to it.
const STEP_QUORUM: usize = 5;
/// A step is at most this part of the retention window. Anything further is a leap.
const STEPS_IN_WINDOW: i64 = 4;
/// A leap needs one in so many of all dated lines, between `STEP_QUORUM` and `MOST_LEAP_QUORUM`.
const LINES_FOR_EACH_VOTE: u64 = 50;
const MOST_LEAP_QUORUM: usize = 100;
/// A leap to a date that [`is_far_future`].
const FAR_FUTURE_QUORUM: usize = 1_000;

/// Whether a date is more than a year ahead of this machine's own clock.
pub fn is_far_future(date: i64) -> bool {
    date > jiff::Timestamp::now().as_second() + 366 * DAY
}

/// A document's date, as a vote for moving the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Vote {
    date: i64,
    doc: u64,
    /// Judged once, so that the clocks of all workers agree.
    #[serde(default)]
    is_far_future: bool,
}

impl Vote {
    pub fn new(doc: DocKey, date: i64) -> Self {
        Self { date, doc: doc.short(), is_far_future: is_far_future(date) }
    }
}

/// Never goes back. It follows the fifth-latest date in small steps, and leaps only when the feed
/// as a whole has moved on: each line that stays near the clock cancels one vote for a leap.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Clock {
    /// In seconds since 1970.
    pub now: Option<i64>,
    dated_lines: u64,
    /// Later than `now`, and one for each document.
    ahead: Vec<Vote>,
}

impl Clock {
    /// Sets the clock, forwards or back.
    pub fn set(&mut self, now: i64) {
        self.now = Some(now);
        self.ahead.clear();
    }

    /// `window` is how many seconds documents are kept for.
    pub fn tick(&mut self, vote: Vote, window: i64) {
        self.dated_lines += 1;
        self.ahead.retain(|earlier| earlier.doc != vote.doc);
        if !self.is_leap(&vote, window)
            && let Some(cancelled) = self.ahead.iter().position(|it| self.is_leap(it, window))
        {
            self.ahead.remove(cancelled);
        }
        if self.now < Some(vote.date) {
            self.ahead.push(vote);
        }
        while let Some(&earliest) = self.ahead.iter().min_by_key(|vote| vote.date)
            && self.ahead.len() >= self.quorum(&earliest, window)
        {
            self.now = Some(earliest.date);
            self.ahead.retain(|vote| vote.date > earliest.date);
        }
    }

    fn is_leap(&self, vote: &Vote, window: i64) -> bool {
        // Dates without a time of day cannot move by less than a day.
        let least_step = if vote.date % DAY == 0 { DAY } else { 0 };
        let step = least_step.max(window / STEPS_IN_WINDOW);
        self.now.map_or(vote.is_far_future, |now| vote.date.saturating_sub(now) > step)
    }

    fn quorum(&self, vote: &Vote, window: i64) -> usize {
        if !self.is_leap(vote, window) {
            STEP_QUORUM
        } else if vote.is_far_future {
            FAR_FUTURE_QUORUM
        } else {
            ((self.dated_lines / LINES_FOR_EACH_VOTE) as usize).clamp(STEP_QUORUM, MOST_LEAP_QUORUM)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: i64 = 10 * DAY;
    const YEAR_2199: i64 = 229 * 365 * DAY;

    fn clock_after(dates: impl IntoIterator<Item = i64>) -> Option<i64> {
        let mut clock = Clock::default();
        for (line, date) in dates.into_iter().enumerate() {
            clock.tick(Vote::new(DocKey::of(&line.to_string()), date), WINDOW);
        }
        clock.now
    }

    fn minutes(count: i64) -> impl Iterator<Item = i64> {
        (0..count).map(|minute| 60 * minute)
    }

    #[test]
    fn an_orderly_feed_is_at_its_fifth_latest_date() {
        assert_eq!(clock_after(minutes(1000)), Some(60 * 995));
        assert_eq!(clock_after((0..1000).map(|day| day * DAY)), Some(995 * DAY));
    }

    #[test]
    fn scattered_wrong_dates_never_move_the_clock() {
        for wrong in [30 * DAY, YEAR_2199] {
            let dates = (0..20_000).map(|line| if line % 4 == 3 { wrong } else { line });
            assert!((19_990..20_000).contains(&clock_after(dates).unwrap()));
        }
    }

    #[test]
    fn a_burst_of_wrong_dates_does_not_move_it() {
        for (wrong, count) in [(30 * DAY, 90), (YEAR_2199, 900)] {
            let dates = minutes(5000).chain(std::iter::repeat_n(wrong, count));
            assert_eq!(clock_after(dates), Some(60 * 4999));
        }
        let at_the_start = std::iter::repeat_n(YEAR_2199, 50).chain(minutes(100));
        assert_eq!(clock_after(at_the_start), Some(60 * 95));
    }

    #[test]
    fn it_follows_a_feed_that_resumes_after_a_pause() {
        for (resumed, count) in [(300 * DAY, 100), (YEAR_2199, 1000)] {
            let dates = minutes(5000).chain(minutes(count).map(|time| resumed + time));
            assert_eq!(clock_after(dates), Some(resumed + 60 * (count - 5)));
        }
    }
}
