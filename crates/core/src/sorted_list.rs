//! A sorted list in chunks. Unlike a `BTreeSet` it allocates nothing for one item, wastes little room
//! on many, and finds a place and its neighbours in one search.

use std::mem::take;
use std::slice;

use serde::{Deserialize, Serialize};

/// An insertion moves at most so many items.
const CHUNK: usize = 128;

#[derive(Clone, Serialize, Deserialize)]
pub struct SortedList<Item>(Chunks<Item>);

#[derive(Clone, Serialize, Deserialize)]
enum Chunks<Item> {
    Single(Item),
    One(Vec<Item>),
    /// None is empty.
    Many(Vec<Vec<Item>>),
}

/// The gap before an item, or the end. It holds until the list changes.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    chunk: usize,
    index: usize,
}

impl<Item> Default for Chunks<Item> {
    fn default() -> Self {
        Self::One(Vec::new())
    }
}

impl<Item> Default for SortedList<Item> {
    fn default() -> Self {
        Self(Chunks::default())
    }
}

impl<Item> SortedList<Item> {
    pub fn is_empty(&self) -> bool {
        self.chunk(0).is_none_or(<[Item]>::is_empty)
    }

    /// As [`slice::partition_point`].
    pub fn seek(&self, is_before: impl Fn(&Item) -> bool) -> Cursor {
        let chunk = match &self.0 {
            Chunks::Many(chunks) => {
                let earlier = &chunks[..chunks.len() - 1];
                earlier.partition_point(|chunk| chunk.last().is_some_and(&is_before))
            }
            _ => 0,
        };
        Cursor { chunk, index: self.chunk(chunk).unwrap_or_default().partition_point(is_before) }
    }

    pub fn after(&self, Cursor { chunk, index }: Cursor) -> impl Iterator<Item = &Item> {
        let later = (chunk + 1..).map_while(|chunk| self.chunk(chunk)).flatten();
        self.chunk(chunk).unwrap_or_default()[index..].iter().chain(later)
    }

    /// Nearest first.
    pub fn before(&self, Cursor { chunk, index }: Cursor) -> impl Iterator<Item = &Item> {
        let earlier = (0..chunk).filter_map(|chunk| self.chunk(chunk)).flatten();
        earlier.chain(&self.chunk(chunk).unwrap_or_default()[..index]).rev()
    }

    pub fn insert(&mut self, Cursor { chunk, index }: Cursor, item: Item) {
        let mut items = match (take(&mut self.0), item) {
            (Chunks::One(items), item) if items.is_empty() => return self.0 = Chunks::Single(item),
            (Chunks::Single(only), item) if index == 0 => vec![item, only],
            (Chunks::Single(only), item) => vec![only, item],
            (Chunks::One(mut items), item) => {
                insert_tightly(&mut items, index, item);
                items
            }
            (Chunks::Many(mut chunks), item) => {
                insert_tightly(&mut chunks[chunk], index, item);
                if let Some(half) = split_if_full(&mut chunks[chunk]) {
                    chunks.insert(chunk + 1, half);
                }
                return self.0 = Chunks::Many(chunks);
            }
        };
        self.0 = match split_if_full(&mut items) {
            Some(half) => Chunks::Many(vec![items, half]),
            None => Chunks::One(items),
        };
    }

    /// Removes the item after the cursor, which must come from [`Self::seek`] and not be at the end.
    pub fn remove(&mut self, Cursor { chunk, index }: Cursor) {
        match &mut self.0 {
            Chunks::Single(_) => self.0 = Chunks::default(),
            Chunks::One(items) => remove_tightly(items, index),
            Chunks::Many(chunks) => {
                remove_tightly(&mut chunks[chunk], index);
                if chunks[chunk].is_empty() {
                    chunks.remove(chunk);
                }
                if let [only] = &mut chunks[..] {
                    self.0 = Chunks::One(take(only));
                }
            }
        }
    }

    fn chunk(&self, number: usize) -> Option<&[Item]> {
        match &self.0 {
            Chunks::Single(item) => (number == 0).then(|| slice::from_ref(item)),
            Chunks::One(items) => (number == 0).then_some(items),
            Chunks::Many(chunks) => chunks.get(number).map(Vec::as_slice),
        }
    }
}

fn insert_tightly<Item>(items: &mut Vec<Item>, index: usize, item: Item) {
    if items.len() == items.capacity() {
        items.reserve_exact(items.len() / 4 + 2);
    }
    items.insert(index, item);
}

fn remove_tightly<Item>(items: &mut Vec<Item>, index: usize) {
    items.remove(index);
    if items.len() * 2 < items.capacity() {
        items.shrink_to_fit();
    }
}

fn split_if_full<Item>(items: &mut Vec<Item>) -> Option<Vec<Item>> {
    (items.len() >= CHUNK).then(|| {
        // Both halves move, since an allocator may keep a shrunk block at its old size.
        let second = items.split_off(CHUNK / 2);
        let mut first = Vec::with_capacity(items.len());
        first.append(items);
        *items = first;
        second
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_agrees_with_a_b_tree_while_it_grows_and_empties() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut list, mut set) = (SortedList::<u16>::default(), BTreeSet::new());
        for step in 0..8000 {
            let (value, grows) = (random.u16(..600), step < 2000);
            let cursor = list.seek(|&item| item < value);
            assert!(list.before(cursor).eq(set.range(..value).rev()));
            assert!(list.after(cursor).eq(set.range(value..)));
            if grows && set.insert(value) {
                list.insert(cursor, value);
            } else if !grows && set.remove(&value) {
                list.remove(cursor);
            }
            assert_eq!(list.is_empty(), set.is_empty());
        }
        assert!(list.is_empty());
    }
}
