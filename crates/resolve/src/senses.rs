//! From the chains of one name to the people or bodies that bear it.
//!
//! Everything is computed from a sample, the chains of the stories with the lowest hashes: it is
//! bounded, free of arrival order, counts copies once, and changes ever more seldom as a name grows.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::link_weights::{NodeFeatures, node_features};
use super::{CERTAIN, ChainFeatures, Cluster, News, Node, NodeKey, Placement, Rank};
use crate::aliases::Declared;
use crate::features::ambiguity_of;
use coreflow_context::{Ambiguity, Bag, Senses};
use coreflow_core::keys::ChainKey;
use coreflow_core::shared::{Shared, digest};
use coreflow_names::logistic::sigmoid;
use coreflow_names::{Name, Spelling, Traits, usual_spelling};

/// The sample of a type without context, which only has to show aliases and shared documents.
const PLAIN_SAMPLE: usize = 8;
const MOST_ALIASES: usize = 8;

/// A name, analysed once for as long as it has chains.
#[derive(Debug, Serialize, Deserialize)]
pub struct AnalysedName {
    pub id: u64,
    pub form: u64,
    pub spelling: Spelling,
    pub name: Arc<Name>,
    pub is_person: bool,
    pub declared: Option<Declared>,
    pub ambiguity: Ambiguity,
    pub sample_size: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NameSenses {
    pub analysed: Arc<AnalysedName>,
    pub grouping: Senses,
    /// One for each sense.
    pub senses: SmallVec<[Sense; 1]>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Sense {
    pub alone: Shared<Cluster>,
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

    pub fn analyse(&self, key: &Spelling) -> Arc<AnalysedName> {
        let name = self.matcher.name(key);
        let (is_person, ambiguity) = (key.is_person(), ambiguity_of(key, &name));
        let sample_size = if self.reads_context(key.entity_type()) {
            self.context.sample_size(ambiguity)
        } else {
            PLAIN_SAMPLE
        };

        let declared = self.aliases.declared(key, &self.matcher);
        Arc::new(AnalysedName {
            id: key.spelling_id(),
            form: key.stem_form(),
            spelling: key.clone(),
            name,
            is_person,
            declared,
            ambiguity,
            sample_size,
        })
    }

    /// `sample` holds the first chain of each of the name's stories with the lowest hashes, in order.
    pub fn senses(
        &self,
        analysed: &Arc<AnalysedName>,
        sample: &[&ChainFeatures],
    ) -> Shared<NameSenses> {
        let bags: Vec<_> = sample.iter().map(|features| &features.bag).collect();
        let grouping = Senses::find(&bags, analysed.ambiguity, &self.context);
        let mut by_sense = vec![Vec::new(); grouping.count()];
        for (position, features) in sample.iter().enumerate() {
            by_sense[grouping.of_sample(position)].push(*features);
        }
        let stories = stories(sample, analysed.sample_size);
        let senses = by_sense.iter().zip(0..).map(|(chains, sense)| {
            let share = stories * chains.len() as u64 / sample.len() as u64;
            let rank = Rank::new(analysed.name.fullness() > 0, share);
            let node = Node::new(rank, NodeKey { name: analysed.id, sense });
            let mut documents: SmallVec<_> = chains.iter().map(|chain| document(chain)).collect();
            documents.sort_unstable();
            let alone = Cluster::alone(node, analysed.traits());
            let years = chains.iter().filter_map(|chain| chain.year);
            let features = node_features(
                analysed.name.commonness(),
                rank,
                grouping.count(),
                grouping.cohesion(sense.into()),
            );
            let logit = features
                .iter()
                .zip(&self.link_weights.nodes)
                .map(|(value, weight)| value * weight)
                .sum();
            Sense {
                confidence: (sigmoid(logit) * f32::from(CERTAIN)) as i16,
                alone,
                documents,
                aliases: aliases(chains),
                is_tagged: chains.iter().any(|chain| chain.is_tagged),
                years: years.clone().min().zip(years.max()),
            }
        });
        let contents = sample.iter().flat_map(|features| {
            let aliases =
                features.aliases.iter().copied().chain(features.year.map(|year| year as u64));
            [features.story ^ features.version ^ u64::from(features.chain.index)]
                .into_iter()
                .chain(aliases)
        });
        let fingerprint = digest(contents) ^ analysed.id;
        Shared::new(
            fingerprint,
            NameSenses { analysed: analysed.clone(), senses: senses.collect(), grouping },
        )
    }
}

impl AnalysedName {
    /// A declared alias rules nothing out, since it may be quite unlike the name it stands for.
    fn traits(&self) -> Traits {
        let is_alias = self.declared.is_some_and(|declared| declared.is_alias);
        if is_alias { Traits::default() } else { self.name.traits() }
    }
}

impl NameSenses {
    /// The node of any chain of the name. `sampled` is the position of its story in the sample.
    pub fn place(
        &self,
        chain: ChainKey,
        bag: impl FnOnce() -> Bag,
        sampled: Option<usize>,
    ) -> Placement {
        let sense = match sampled {
            _ if self.senses.len() == 1 => Some(0),
            Some(position) => Some(self.grouping.of_sample(position)),
            None => self.grouping.place(&bag()),
        };
        let node = sense.map_or(Node::of_chain(chain), |sense| self.senses[sense].node());
        let confidence = sense.map_or(CERTAIN, |sense| self.senses[sense].confidence);
        Placement { chain, node, spelling: self.analysed.spelling.clone(), confidence }
    }

    pub(super) fn node_features(&self, sense: usize) -> NodeFeatures {
        let (rank, cohesion) = (self.senses[sense].node().rank, self.grouping.cohesion(sense));
        node_features(self.analysed.name.commonness(), rank, self.senses.len(), cohesion)
    }

    /// Whether both give every chain the same placement, whatever its context.
    pub fn places_like(&self, other: &Self) -> bool {
        matches!((&*self.senses, &*other.senses), ([one], [other]) if one.node() == other.node())
    }
}

impl Sense {
    pub fn node(&self) -> Node {
        self.alone.representative()
    }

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
fn stories(sample: &[&ChainFeatures], sample_size: usize) -> u64 {
    let counted = sample.len() as u64;
    match sample.last() {
        Some(ChainFeatures { story, .. }) if sample.len() == sample_size => {
            (((counted - 1) << 32) / ((story >> 32) + 1)).max(counted)
        }
        _ => counted,
    }
}

/// Never 0, which stands for no document.
fn document(features: &ChainFeatures) -> u32 {
    (features.chain.doc.short() >> 32) as u32 | 1
}

fn aliases(chains: &[&ChainFeatures]) -> Box<[Alias]> {
    let mut uses: Vec<_> = chains
        .iter()
        .flat_map(|chain| chain.aliases.iter().map(|&form| (form, document(chain))))
        .collect();
    uses.sort_unstable();
    let mut aliases: Vec<_> = uses
        .chunk_by(|one, other| one.0 == other.0)
        .map(|uses| Alias { form: uses[0].0, chains: uses.len() as u16, witness: uses[0].1 })
        .collect();
    aliases.sort_by_key(|alias| std::cmp::Reverse(alias.chains));
    aliases.truncate(MOST_ALIASES);
    aliases.into()
}
