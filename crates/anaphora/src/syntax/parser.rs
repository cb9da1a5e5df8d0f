//! A greedy arc-hybrid parser (Kuhlmann and others, 2011): two moves a word, then a label for each arc.

use super::ParsedWord;
use super::linear::HashedFeatures;

pub const MOVES: usize = 3;
const SHIFT: usize = 0;
/// The top of the stack depends on the next word.
const LEFT: usize = 1;
/// The top of the stack depends on the word under it.
const RIGHT: usize = 2;

/// What the features know of a word and of its dependents so far.
#[derive(Clone, Copy, Default)]
struct ParserNode {
    word: u32,
    ending: u32,
    pos: u32,
    tag: u32,
    /// The outermost dependent on each side, and the one before it.
    left: [Option<usize>; 2],
    right: [Option<usize>; 2],
    /// A bit for each part of speech among the dependents on each side.
    left_kinds: u32,
    right_kinds: u32,
}

/// The root stands after the last word, so a governor equal to the length means none.
pub struct ParserState {
    nodes: Vec<ParserNode>,
    stack: Vec<usize>,
    next: usize,
    pub governors: Vec<usize>,
}

impl ParserState {
    pub fn new(words: &[ParsedWord]) -> Self {
        let node = |word: &ParsedWord| {
            let (pos, tag) = word.tag.codes();
            ParserNode {
                word: word.hash,
                ending: word.spelling.endings[2],
                pos,
                tag,
                ..ParserNode::default()
            }
        };
        let nodes = words.iter().map(node).collect();
        Self { nodes, stack: Vec::new(), next: 0, governors: vec![words.len(); words.len()] }
    }

    pub fn is_done(&self) -> bool {
        self.next == self.nodes.len() && self.stack.len() <= 1
    }

    pub fn allows(&self, step: usize) -> bool {
        match step {
            SHIFT => self.next < self.nodes.len(),
            LEFT => self.next < self.nodes.len() && !self.stack.is_empty(),
            _ => self.stack.len() > 1,
        }
    }

    pub fn apply(&mut self, step: usize) {
        if step == SHIFT {
            self.stack.push(self.next);
            self.next += 1;
        } else if let Some(dependent) = self.stack.pop() {
            let under = self.stack.last().filter(|_| step == RIGHT);
            self.attach(dependent, under.copied().unwrap_or(self.next));
        }
    }

    fn attach(&mut self, dependent: usize, governor: usize) {
        self.governors[dependent] = governor;
        let kind = 1 << (self.nodes[dependent].pos % 16);
        let node = &mut self.nodes[governor];
        if dependent < governor {
            node.left = [Some(dependent), node.left[0]];
            node.left_kinds |= kind;
        } else {
            node.right = [Some(dependent), node.right[0]];
            node.right_kinds |= kind;
        }
    }

    /// How many right arcs each move would put out of reach (Goldberg and Nivre, 2013).
    pub fn costs(&self, gold: &[usize]) -> [usize; MOVES] {
        let Some((&top, below)) = self.stack.split_last() else { return [0; MOVES] };
        let orphans = gold[self.next..].iter().filter(|&&governor| governor == top).count();
        let stranded = self.stack.iter().filter(|&&word| gold[word] == self.next).count();
        let is_buried = gold.get(self.next).is_some_and(|governor| below.contains(governor));
        [
            stranded + usize::from(is_buried),
            orphans + usize::from(gold[top] > self.next || below.last() == Some(&gold[top])),
            orphans + usize::from(gold[top] >= self.next),
        ]
    }

    fn node(&self, place: Option<usize>) -> &ParserNode {
        const NONE: &ParserNode = &ParserNode {
            word: 0,
            ending: 0,
            pos: 0,
            tag: 0,
            left: [None; 2],
            right: [None; 2],
            left_kinds: 0,
            right_kinds: 0,
        };
        place.and_then(|place| self.nodes.get(place)).unwrap_or(NONE)
    }

    pub fn describe(&self, features: &mut HashedFeatures) {
        let stacked = |depth| self.stack.iter().rev().nth(depth).copied();
        let [top, under, third] = [0, 1, 2].map(|depth| self.node(stacked(depth)));
        let [next, second, later, last] =
            [0, 1, 2, 3].map(|ahead| self.node(Some(self.next + ahead)));
        let gap = stacked(0).map_or(0, |top| distance(top, self.next));
        let inner_gap = stacked(1).zip(stacked(0)).map_or(0, |(under, top)| distance(under, top));
        let before_next = self.node(self.next.checked_sub(1));
        features.clear();
        for node in [top, under, next, second] {
            features.add([node.word, node.pos]);
            features.add([node.tag]);
        }
        for (first, second, gap) in [(top, next, gap), (under, top, inner_gap)] {
            let (first_left, first_right) = (self.node(first.left[0]), self.node(first.right[0]));
            let (second_left, second_inner) =
                (self.node(second.left[0]), self.node(second.left[1]));
            features.add([first.word, second.word]);
            features.add([first.word, first.pos, second.pos]);
            features.add([first.pos, second.word, second.pos]);
            features.add([first.tag, second.tag]);
            features.add([first.ending, second.ending]);
            features.add([first.pos, second.pos, gap]);
            features.add([first.pos, second.pos, first_left.pos]);
            features.add([first.pos, second.pos, first_left.word]);
            features.add([first.pos, second.pos, first_right.pos]);
            features.add([first.pos, second.pos, second_left.word]);
            features.add([first.word, second.pos, second_left.word]);
            features.add([first.pos, second.word, second_left.word]);
            features.add([first.pos, second.pos, second_left.pos, second_inner.pos]);
            features.add([first.pos, second.pos, first_left.word, second_left.word]);
            features.add([first.pos, second.pos, first.left_kinds]);
            features.add([first.pos, second.pos, first.right_kinds]);
            features.add([first.pos, second.pos, second.left_kinds]);
        }
        let (top_left, top_right) = (self.node(top.left[0]), self.node(top.right[0]));
        features.add([later.word]);
        features.add([next.word, second.word]);
        features.add([top.pos, next.pos, second.pos]);
        features.add([top.pos, next.word, second.pos]);
        features.add([top.pos, next.pos, second.word]);
        features.add([top.word, next.pos, second.pos]);
        features.add([next.pos, second.pos, later.pos]);
        features.add([top.pos, next.pos, second.pos, later.pos]);
        features.add([top.pos, next.word, second.pos, later.pos, last.pos]);
        features.add([under.pos, top.pos, next.pos]);
        features.add([under.pos, top.pos, next.word]);
        features.add([under.pos, top.word, next.pos]);
        features.add([under.word, top.pos, next.pos]);
        features.add([under.pos, top.pos, next.pos, second.pos]);
        features.add([third.pos, under.pos, top.pos]);
        features.add([third.pos, under.pos, top.pos, top_left.word]);
        features.add([third.pos, under.pos, top.pos, next.pos]);
        features.add([under.pos, top.pos, top_left.word, next.pos]);
        features.add([top.pos, top_right.pos, self.node(top.right[1]).pos]);
        features.add([top.pos, top_right.word, next.pos]);
        features.add([top.pos, before_next.word, next.pos]);
        features.add([top.pos, top.left_kinds, next.pos, next.left_kinds]);
        features.add([under.pos, under.left_kinds, top.pos, top.left_kinds]);
    }

    /// The features for labelling the arc to `index`, once the tree is whole.
    pub fn describe_arc(&self, index: usize, features: &mut HashedFeatures) {
        let place = self.governors[index];
        let (word, governor) = (&self.nodes[index], self.node(Some(place)));
        let side = u32::from(index < place);
        let [outer, inner] = word.left.map(|dependent| self.node(dependent));
        let [before, after] = [index.checked_sub(1), Some(index + 1)].map(|near| self.node(near));
        let sibling = self.governors.get(index + 1) == Some(&place);
        features.clear();
        features.add([word.tag, side]);
        features.add([word.word, side]);
        features.add([word.word, governor.pos, side]);
        features.add([word.pos, governor.word, side]);
        features.add([word.word, governor.word]);
        features.add([word.pos, governor.pos, side, distance(index, place)]);
        features.add([word.pos, governor.pos, side, outer.word]);
        features.add([word.pos, governor.pos, inner.word]);
        features.add([word.pos, governor.pos, side, word.left_kinds]);
        features.add([word.pos, governor.pos, word.right_kinds]);
        features.add([word.pos, governor.pos, side, governor.left_kinds]);
        features.add([word.word, governor.pos, governor.right_kinds]);
        features.add([
            word.word,
            self.node(governor.right[0]).pos,
            self.node(governor.right[1]).pos,
        ]);
        features.add([word.pos, self.node(word.right[0]).word]);
        features.add([word.pos, before.word, side]);
        features.add([word.pos, after.word, side]);
        features.add([before.pos, word.pos, after.pos, u32::from(sibling)]);
    }
}

fn distance(one: usize, other: usize) -> u32 {
    match one.abs_diff(other) {
        near @ ..5 => near as u32,
        5..8 => 5,
        8..14 => 6,
        _ => 7,
    }
}
