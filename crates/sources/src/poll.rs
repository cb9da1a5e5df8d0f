//! When each feed is fetched. A fetch has a thread of its own, so none waits for a slow one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::thread;
use std::time::{Duration, Instant};

use coreflow_engine::Intake;
use hashbrown::HashMap;

use crate::feed::{Feed, Fetched};

/// So many fetches go at once, besides those that have turned out slow.
const MOST_AT_ONCE: usize = 32;
const SLOW: Duration = Duration::from_secs(1);
/// With the slow ones. It leaves room under the usual limit of 1,024 open files.
const MOST_OPEN: usize = 512;
/// Failures lengthen the wait up to this, or to `every` if that is more.
const LONGEST_BACKOFF: Duration = Duration::from_secs(3600);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(86_400);
/// A run that fetches once obeys a `Retry-After` up to so long, so many times.
const BRIEF_WAIT: Duration = Duration::from_secs(60);
const MOST_RETRIES: u32 = 2;

/// Fetches each feed once, or again and again. Says whether it was done before the run ended.
pub fn poll(feeds: Vec<Feed>, every: Option<Duration>, intake: &Intake) -> bool {
    let (start, (finish, finished)) = (Instant::now(), crossbeam_channel::unbounded());
    let mut due: BinaryHeap<_> = (0..feeds.len()).map(|number| Reverse((start, number))).collect();
    let mut idle: HashMap<_, _> = feeds.into_iter().enumerate().collect();
    // When each fetch began.
    let mut open = HashMap::<usize, Instant>::new();
    while !(due.is_empty() && open.is_empty()) {
        let now = Instant::now();
        let turning_slow = open.values().map(|began| *began + SLOW).filter(|time| *time > now);
        let has_room = turning_slow.clone().count() < MOST_AT_ONCE && open.len() < MOST_OPEN;
        let wake = match due.peek() {
            Some(&Reverse((time, number))) if has_room && time <= now => {
                due.pop();
                open.insert(number, now);
                let mut feed = idle.remove(&number).expect("a feed that is due is idle");
                let (finish, intake) = (finish.clone(), intake.clone());
                thread::spawn(move || drop(finish.send((feed.fetch(&intake), number, feed))));
                continue;
            }
            Some(&Reverse((time, _))) if has_room => Some(time),
            _ => turning_slow.min(),
        };
        let next =
            wake.map_or_else(|| finished.recv().ok(), |wake| finished.recv_deadline(wake).ok());
        let Some((fetched, number, feed)) = next else { continue };
        let began = open.remove(&number).unwrap_or(now);
        let again = match fetched {
            Fetched::RunEnded => return false,
            Fetched::Taken => every.map(|every| began + every),
            Fetched::Failed { retry_after } => {
                let wait = backoff(feed.health.report().failures, retry_after, every);
                wait.map(|wait| Instant::now() + wait)
            }
        };
        due.extend(again.map(|time| Reverse((time, number))));
        idle.insert(number, feed);
    }
    true
}

/// The wait after so many failures in a row. One failure changes nothing, and each further one doubles it.
fn backoff(failures: u32, asked: Option<Duration>, every: Option<Duration>) -> Option<Duration> {
    let Some(every) = every else {
        return asked.filter(|wait| *wait <= BRIEF_WAIT && failures <= MOST_RETRIES);
    };
    let doubled = every.saturating_mul(2_u32.saturating_pow(failures.saturating_sub(1)));
    Some(
        doubled
            .min(LONGEST_BACKOFF)
            .max(every)
            .max(asked.unwrap_or_default().min(LONGEST_RETRY_AFTER)),
    )
}
