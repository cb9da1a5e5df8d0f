//! The organisation that an article is about where it names someone, if no phrase ties them to one.

use std::ops::Range;

use coreflow_core::text::words;
use hashbrown::{HashMap, HashSet};

use crate::vocabulary::Vocabulary;

/// In bytes: how far before a role, and how far from any mention, an organisation counts.
const BEFORE_ROLE: usize = 150;
const AROUND: usize = 200;
/// How often it must be named there, and its least share of those that are, in fifths.
const LEAST_MENTIONS: usize = 2;
const LEAST_FIFTHS: usize = 3;
/// So many words may stand between "told" and the outlet.
const CITING_REACH: usize = 4;

/// Where each organisation is named, in order, but for those that the article cites or that
/// interview someone.
pub struct Setting(Vec<(Range<usize>, usize)>);

impl Setting {
    pub fn new(
        text: &str,
        vocabulary: &Vocabulary,
        bodies: impl Iterator<Item = (Range<usize>, usize)> + Clone,
    ) -> Self {
        let is_cited = |(name, _): &(Range<usize>, usize)| {
            let near =
                &text[text.ceil_char_boundary(name.start.saturating_sub(BEFORE_ROLE))..name.start];
            let clause = near.rsplit(['.', ',', '\n']).next().unwrap_or_default();
            let mut before = clause.split_whitespace().rev().take(CITING_REACH).flat_map(words);
            text[name.end..].starts_with(':')
                || before.any(|word| vocabulary.citing.contains(&word.text))
        };
        let outlets =
            HashSet::<_>::from_iter(bodies.clone().filter(is_cited).map(|(_, body)| body));
        Self(bodies.filter(|(_, body)| !outlets.contains(body)).collect())
    }

    /// For a coach or a spokesman, who must be somebody's.
    pub fn just_before(&self, mention: &Range<usize>) -> Option<usize> {
        let (name, body) =
            self.0[..self.0.partition_point(|(name, _)| name.end <= mention.start)].last()?;
        (name.end + BEFORE_ROLE >= mention.start).then_some(*body)
    }

    /// `mentions` are in order.
    pub fn around(&self, mentions: &[Range<usize>]) -> Option<usize> {
        let (mut counts, mut done) = (HashMap::<usize, usize>::new(), 0);
        for mention in mentions {
            done += self.0[done..].partition_point(|(name, _)| name.end + AROUND <= mention.start);
            for (_, body) in
                self.0[done..].iter().take_while(|it| it.0.start < mention.end + AROUND)
            {
                *counts.entry(*body).or_default() += 1;
                done += 1;
            }
        }
        let least = LEAST_MENTIONS.max((LEAST_FIFTHS * counts.values().sum::<usize>()).div_ceil(5));
        counts.into_iter().find(|(_, count)| *count >= least).map(|(body, _)| body)
    }
}
