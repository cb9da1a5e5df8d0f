//! Giving a long list a page at a time.

use serde::Serialize;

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
    /// The length of the whole list.
    pub total: usize,
}

impl Page {
    /// Takes this page out of the whole list.
    pub(crate) fn cut<Item>(self, items: Vec<Item>) -> (Vec<Item>, More) {
        let more = self.of(items.len());
        (items.into_iter().skip(self.offset).take(self.limit).collect(), more)
    }

    /// As `cut` after a sort, but sorts only up to the page's end.
    pub(crate) fn cut_least<Item: Ord>(self, mut items: Vec<Item>) -> (Vec<Item>, More) {
        let more = self.of(items.len());
        if let Some(end) = more.next {
            items.select_nth_unstable(end);
            items.truncate(end);
        }
        items.sort_unstable();
        (self.cut(items).0, more)
    }

    pub(crate) fn of(self, total: usize) -> More {
        More { next: Some(self.offset + self.limit).filter(|end| *end < total), total }
    }
}
