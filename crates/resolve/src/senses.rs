//! From the chains of one name to the people or bodies that bear it.
//!
//! Everything is computed from a sample, the chains of the stories with the lowest hashes: it is
//! bounded, free of arrival order, counts copies once, and changes ever more seldom as a name grows.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::link_weights::{NodeFeatures, node_features};
use super::{CERTAIN, Cluster, News, Node, NodeKey, Placement, Rank, Record};
use crate::aliases::Declared;
use crate::features::ambiguity_of;
use coreflow_context::{Ambiguity, Bag, Senses};
use coreflow_core::keys::ChainKey;
use coreflow_core::shared::{Shared, mix};
use coreflow_names::logistic::sigmoid;
use coreflow_names::{Spelling, Traits, usual_spelling};

/// The sample of a type without context, which only has to show aliases and shared documents.
const PLAIN_SAMPLE: usize = 8;
const MOST_ALIASES: usize = 8;

/// The first chain of each of a name's stories with the lowest hashes, in order.
pub type Sample<'a> = [(&'a Record, usize)];

#[derive(Debug, Serialize, Deserialize)]
pub struct NameSenses {
    /// The one by which the name is compared. Its id is the name's.
    pub spelling: Spelling,
    pub declared: Option<Box<Declared>>,
    traits: Traits,
    pub grouping: Senses,
    /// One for each sense.
    pub senses: SmallVec<[Sense; 1]>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Sense {
    pub node: Node,
    /// Sorted hashes of the sampled documents.
    pub documents: SmallVec<[u32; 4]>,
    pub aliases: Box<[Alias]>,
    /// Whether the tagger found any of the sampled chains.
    pub is_tagged: bool,
    /// See [`Placement::confidence`].
    confidence: i16,
    /// The first and the last among the sampled documents.
    years: Option<(i16, i16)>,
}

/// Another name that a sense's chains use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Alias {
    pub form: u64,
    /// In how many of the sampled chains.
    pub chains: u16,
    /// The document of one of them.
    pub witness: u32,
}

impl News {
    /// How many chains every name's sample has room for.
    pub fn least_sample_size(&self) -> usize {
        PLAIN_SAMPLE.min(self.context.sample_size(Ambiguity::default()))
    }

    /// The spelling by which the inflections of a name are compared with other names, from the first
    /// chains of their sample.
    pub fn usual_name<'a>(
        &self,
        sample: impl Iterator<Item = &'a Spelling>,
    ) -> Option<&'a Spelling> {
        usual_spelling(sample.take(self.least_sample_size()))
    }

    /// `known` are earlier senses of the name.
    pub fn sample_size(&self, spelling: &Spelling, known: Option<&NameSenses>) -> usize {
        if !self.reads_context(spelling.entity_type()) {
            return PLAIN_SAMPLE;
        }
        let by_name = || ambiguity_of(spelling, self.matcher.name(spelling));
        self.context.sample_size(known.map_or_else(by_name, |it| it.grouping.ambiguity()))
    }

    pub fn senses(&self, spelling: &Spelling, sample: &Sample) -> Shared<NameSenses> {
        let name = self.matcher.name(spelling);
        let bags: SmallVec<[_; 16]> = sample.iter().map(|(record, at)| record.bag(*at)).collect();
        let grouping = Senses::find(&bags, ambiguity_of(spelling, name), &self.context);
        let stories = stories(sample, self.sample_size(spelling, None));
        let senses = (0..grouping.count()).map(|sense| {
            let own = (0..sample.len()).filter(|&position| grouping.of_sample(position) == sense);
            let chains: SmallVec<[_; 16]> = own.map(|position| sample[position]).collect();
            let share = stories * chains.len() as u64 / sample.len() as u64;
            let rank = Rank::new(name.fullness() > 0, share);
            let mut documents: SmallVec<_> = chains.iter().map(|it| document(it.0)).collect();
            documents.sort_unstable();
            let years = chains.iter().filter_map(|(record, _)| record.year());
            let features =
                node_features(name.commonness(), rank, grouping.count(), grouping.cohesion(sense));
            let logit = features.iter().zip(&self.link_weights.nodes).map(|(it, by)| it * by).sum();
            Sense {
                node: Node::new(
                    rank,
                    NodeKey { name: spelling.spelling_id(), sense: sense as u16 },
                ),
                confidence: (sigmoid(logit) * f32::from(CERTAIN)) as i16,
                documents,
                aliases: aliases(&chains),
                is_tagged: chains.iter().any(|(record, _)| record.evidence.is_tagged),
                years: years.clone().min().zip(years.max()),
            }
        });
        let (senses, declared) = (senses.collect(), self.aliases.declared(spelling, &self.matcher));
        // A declared alias rules nothing out, since it may be quite unlike the name it stands for.
        let is_alias = declared.is_some_and(|declared| declared.is_alias);
        let traits = if is_alias { Traits::default() } else { name.traits() };
        let (spelling, declared) = (spelling.clone(), declared.map(Box::new));
        let fingerprint = fingerprint(&spelling, sample);
        Shared::new(fingerprint, NameSenses { spelling, declared, traits, grouping, senses })
    }

    pub(super) fn node_features(&self, name: &NameSenses, sense: usize) -> NodeFeatures {
        let (rank, cohesion) = (name.senses[sense].node.rank, name.grouping.cohesion(sense));
        let commonness = self.matcher.name(&name.spelling).commonness();
        node_features(commonness, rank, name.senses.len(), cohesion)
    }
}

/// Of all that a name's senses depend on.
pub fn fingerprint(spelling: &Spelling, sample: &Sample) -> u64 {
    let chains = sample
        .iter()
        .flat_map(|&(record, index)| [record.header.version ^ record.key.short(), index as u64]);
    mix(chains) ^ spelling.spelling_id()
}

impl NameSenses {
    pub fn id(&self) -> u64 {
        self.senses[0].node.key().name
    }

    /// One of its nodes as a cluster of one.
    pub fn alone(&self, node: Node) -> Shared<Cluster> {
        Cluster::alone(node, self.traits)
    }

    /// The sense of any chain of the name, or `None` if it is a node of its own. `sampled` is the
    /// position of its story in the sample.
    pub fn sense_of(&self, bag: impl FnOnce() -> Bag, sampled: Option<usize>) -> Option<usize> {
        match sampled {
            _ if self.senses.len() == 1 => Some(0),
            Some(position) => Some(self.grouping.of_sample(position)),
            None => self.grouping.place(&bag()),
        }
    }

    /// Gathers chains by their senses.
    pub fn place(
        &self,
        chains: impl Iterator<Item = (ChainKey, Option<usize>)>,
        placements: &mut Vec<Placement>,
    ) {
        let mut by_sense = SmallVec::<[_; 4]>::from_elem(None, self.senses.len());
        for (chain, sense) in chains {
            let mut open = || {
                let own = sense.map(|sense| &self.senses[sense]);
                placements.push(Placement {
                    chains: SmallVec::new(),
                    node: own.map_or_else(|| Node::of_chain(chain), |own| own.node),
                    spelling: self.spelling.clone(),
                    confidence: own.map_or(CERTAIN, |own| own.confidence),
                });
                placements.len() - 1
            };
            let at = match sense {
                Some(sense) => *by_sense[sense].get_or_insert_with(open),
                None => open(),
            };
            placements[at].chains.push(chain);
        }
    }

    /// Whether both give every chain the same placement, whatever its context.
    pub fn places_like(&self, other: &Self) -> bool {
        matches!((&*self.senses, &*other.senses), ([one], [other]) if one.node == other.node)
    }
}

impl Sense {
    /// How many years lie between the documents of the two; 0 if that is not known.
    pub fn years_from(&self, other: &Self) -> i16 {
        let gap = |(one, other): ((i16, i16), (i16, i16))| {
            one.0.max(other.0).saturating_sub(one.1.min(other.1))
        };
        self.years.zip(other.years).map_or(0, gap).max(0)
    }

    pub fn alias(&self, form: u64) -> Option<Alias> {
        self.aliases.iter().find(|alias| alias.form == form).copied()
    }
}

/// The number of distinct stories: beyond the sample, estimated from how low its last hash is.
fn stories(sample: &Sample, sample_size: usize) -> u64 {
    let counted = sample.len() as u64;
    match sample.last() {
        Some((record, _)) if sample.len() == sample_size => {
            (((counted - 1) << 32) / ((record.evidence.story >> 32) + 1)).max(counted)
        }
        _ => counted,
    }
}

/// Never 0, which stands for no document.
fn document(record: &Record) -> u32 {
    (record.key.short() >> 32) as u32 | 1
}

fn aliases(chains: &Sample) -> Box<[Alias]> {
    let mut uses = SmallVec::<[_; 32]>::new();
    for &(record, index) in chains {
        uses.extend(record.aliases(index).map(|form| (form, document(record))));
    }
    uses.sort_unstable();
    let mut aliases: Vec<_> = uses
        .chunk_by(|one, other| one.0 == other.0)
        .map(|uses| Alias { form: uses[0].0, chains: uses.len() as u16, witness: uses[0].1 })
        .collect();
    aliases.sort_by_key(|alias| std::cmp::Reverse(alias.chains));
    aliases.truncate(MOST_ALIASES);
    aliases.into()
}
