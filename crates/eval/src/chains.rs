//! Within-document scores. The unit is the mention, and counts add up over documents.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use super::alignment::{Aligned, ChainOptions, align};
use super::overlap::ContingencyTable;
use super::score::{Score, ScoreCounts};
use coreflow_core::annotated::Annotated;

#[derive(Clone, Debug, Serialize)]
pub struct ChainScores {
    pub mentions: Score,
    pub muc: Score,
    /// The MUC links whose later end is a name or a common noun phrase.
    pub nominal: Score,
    /// The MUC links whose later end is a pronoun.
    pub pronominal: Score,
    pub b3: Score,
    pub ceaf_m: Score,
    pub ceaf_e: Score,
    pub blanc: Score,
    /// The mean of MUC, B³ and CEAF-e.
    pub conll: Score,
    pub documents: usize,
    pub key_mentions: usize,
    pub response_mentions: usize,
    pub key_nominal_links: usize,
    pub key_pronominal_links: usize,
}

/// The counts of the documents scored so far.
#[derive(Default)]
pub struct ChainTally {
    documents: usize,
    mentions: ScoreCounts,
    muc: ScoreCounts,
    nominal: ScoreCounts,
    pronominal: ScoreCounts,
    b3: ScoreCounts,
    ceaf_m: ScoreCounts,
    ceaf_e: ScoreCounts,
    together: ScoreCounts,
    apart: ScoreCounts,
}

impl ChainTally {
    /// Fails if the two are not the same text.
    pub fn add(
        &mut self,
        key: &Annotated,
        response: &Annotated,
        options: &ChainOptions,
    ) -> Result<()> {
        let mentions = align(key, response, options)?;
        let overlap =
            ContingencyTable::new(mentions.iter().map(|mention| (mention.key, mention.response)));
        self.documents += 1;
        self.mentions += overlap.items();
        self.muc += overlap.muc();
        self.b3 += overlap.b_cubed();
        self.ceaf_m += overlap.ceaf_mentions();
        self.ceaf_e += overlap.ceaf_entities();
        self.together += overlap.pairs_together();
        self.apart += overlap.pairs_apart();
        self.add_links(&mentions);
        Ok(())
    }

    /// Each mention but a chain's first makes one link, which is right if both sides put it with
    /// the same earlier mention. The two kinds therefore add up to MUC's counts.
    fn add_links(&mut self, mentions: &[Aligned]) {
        let (mut keys, mut responses, mut both) = (HashSet::new(), HashSet::new(), HashSet::new());
        for mention in mentions {
            let in_key = mention.key.is_some_and(|chain| !keys.insert(chain));
            let in_response = mention.response.is_some_and(|chain| !responses.insert(chain));
            let right = mention.key.zip(mention.response).is_some_and(|pair| !both.insert(pair));
            let tally = if mention.is_pronoun { &mut self.pronominal } else { &mut self.nominal };
            *tally += ScoreCounts::shared(right.into(), in_key.into(), in_response.into());
        }
    }

    pub fn scores(&self) -> ChainScores {
        let (muc, b3, ceaf_e) = (self.muc.score(), self.b3.score(), self.ceaf_e.score());
        // BLANC leaves out a kind of pair that the key does not have.
        let halves = [self.together, self.apart].into_iter().filter(|half| half.key > 0.0);
        ChainScores {
            mentions: self.mentions.score(),
            muc,
            nominal: self.nominal.score(),
            pronominal: self.pronominal.score(),
            b3,
            ceaf_m: self.ceaf_m.score(),
            ceaf_e,
            blanc: Score::mean(&halves.map(ScoreCounts::score).collect::<Vec<_>>()),
            conll: Score::mean(&[muc, b3, ceaf_e]),
            documents: self.documents,
            key_mentions: self.mentions.key as usize,
            response_mentions: self.mentions.response as usize,
            key_nominal_links: self.nominal.key as usize,
            key_pronominal_links: self.pronominal.key as usize,
        }
    }
}
