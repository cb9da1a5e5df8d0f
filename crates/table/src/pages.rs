//! A map from numbers that are given out in order. A clone shares every page that neither side has
//! changed since, and a look-up is three steps, however large it is.

use std::ops::Index;
use std::sync::Arc;

const WIDTH: usize = 64;

type Page<Item> = Option<Arc<[Item; WIDTH]>>;

pub struct Pages<Item> {
    books: Vec<Page<Page<Option<Item>>>>,
    len: usize,
}

fn place(number: u64) -> [usize; 3] {
    let number = number as usize;
    [number / WIDTH / WIDTH, number / WIDTH % WIDTH, number % WIDTH]
}

fn open<Item: Clone>(page: &mut Page<Option<Item>>) -> &mut [Option<Item>; WIDTH] {
    Arc::make_mut(page.get_or_insert_with(|| Arc::new([const { None }; WIDTH])))
}

impl<Item: Clone> Pages<Item> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn get(&self, number: u64) -> Option<&Item> {
        let [book, page, line] = place(number);
        self.books.get(book)?.as_ref()?[page].as_ref()?[line].as_ref()
    }

    pub fn get_mut(&mut self, number: u64) -> Option<&mut Item> {
        self.get(number)?;
        self.entry(number).as_mut()
    }

    pub fn insert(&mut self, number: u64, item: Item) {
        let is_new = self.entry(number).replace(item).is_none();
        self.len += usize::from(is_new);
    }

    pub fn remove(&mut self, number: u64) -> Option<Item> {
        self.get(number)?;
        let (item, [book, page, _]) = (self.entry(number).take(), place(number));
        self.len -= 1;
        let pages = open(&mut self.books[book]);
        pages[page].take_if(|page| page.iter().all(Option::is_none));
        self.books[book].take_if(|book| book.iter().all(Option::is_none));
        item
    }

    /// In the order of their numbers.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &Item)> + Clone {
        fn filled<Item>(
            first: u64,
            items: &[Option<Item>],
        ) -> impl Iterator<Item = (u64, &Item)> + Clone {
            (first..).zip(items).filter_map(|(number, item)| Some((number, item.as_ref()?)))
        }
        let width = WIDTH as u64;
        let pages = filled(0, &self.books).flat_map(move |(book, it)| filled(book * width, &**it));
        pages.flat_map(move |(page, items)| filled(page * width, &**items))
    }

    fn entry(&mut self, number: u64) -> &mut Option<Item> {
        let [book, page, line] = place(number);
        if self.books.len() <= book {
            self.books.resize(book + 1, None);
        }
        &mut open(&mut open(&mut self.books[book])[page])[line]
    }
}

impl<Item: Clone> Index<u64> for Pages<Item> {
    type Output = Item;

    fn index(&self, number: u64) -> &Item {
        self.get(number).expect("the number is in use")
    }
}

impl<Item> Default for Pages<Item> {
    fn default() -> Self {
        Self { books: Vec::new(), len: 0 }
    }
}

impl<Item> Clone for Pages<Item> {
    fn clone(&self) -> Self {
        Self { books: self.books.clone(), len: self.len }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_holds_what_a_map_does_and_a_clone_keeps_what_it_had() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut pages, mut map, mut clones) = (Pages::default(), BTreeMap::new(), Vec::new());
        for step in 0..20_000 {
            let number = random.u64(..40) * 251;
            if random.bool() {
                pages.insert(number, step);
                map.insert(number, step);
            } else {
                assert_eq!(pages.remove(number), map.remove(&number));
            }
            clones.extend((step % 500 == 0).then(|| (pages.clone(), map.clone())));
        }
        for (pages, map) in clones {
            assert_eq!(pages.len(), map.len());
            assert!(pages.iter().eq(map.iter().map(|(number, step)| (*number, step))));
        }
    }
}
