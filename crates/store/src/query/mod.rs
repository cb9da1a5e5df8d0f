//! Questions about a state folder, for the command line and the HTTP server alike.
//!
//! Each takes a connection within [`View::read`](crate::View::read), so that its answer is
//! of one closed epoch.

mod entities;
mod evidence;
mod explain;
mod export;
mod index;
mod passage;
mod profile;
mod review;
mod rising;
mod rulings;
mod search;
mod wording;

use serde::Serialize;

pub use self::entities::{Listed, Summary, parse_entity, successor};
pub use self::evidence::{Models, Step};
pub use self::explain::{Explanation, explain};
pub use self::export::{write_csv, write_follow_the_money};
pub use self::index::Index;
pub use self::passage::Passage;
pub use self::profile::{Profile, profile};
pub use self::review::review;
pub use self::rising::rising;
pub use self::rulings::rulings;
pub use self::search::{Hit, search};

/// What was asked about does not exist.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Missing(String);

/// The part of a list that is asked for.
#[derive(Clone, Copy)]
pub struct Page {
    pub offset: usize,
    pub limit: usize,
}

/// Where a list goes on.
#[derive(Serialize)]
pub struct More {
    /// The offset of the next page.
    pub next: Option<usize>,
}

impl Page {
    /// Takes this page out of the whole list.
    fn cut<Item>(self, items: impl IntoIterator<Item = Item>) -> (Vec<Item>, More) {
        let mut items = items.into_iter().skip(self.offset);
        let page = items.by_ref().take(self.limit).collect();
        (page, More { next: items.next().map(|_| self.offset + self.limit) })
    }
}
