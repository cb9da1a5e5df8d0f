//! From the chains of one name to the people or bodies that bear it.
//!
//! Everything is computed from a sample, the chains of the stories with the lowest hashes: it is
//! bounded, free of arrival order, counts copies once, and changes ever more seldom as a name grows.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CERTAIN, Cluster, News, Node, NodeKey, Placement, Rank, Sighting};
use crate::context::{Ambiguity, Senses};
use crate::knowledge::Declared;
use crate::names::{Name, NameKey, Traits};
use crate::shared::{Shared, digest};

/// The sample of a type without context, which only has to show aliases and shared documents.
const PLAIN_SAMPLE: usize = 8;
const MOST_ALIASES: usize = 8;

/// Where a chain stands in the queue for its name's sample. Copies have equal lots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lot(u64, u64);

impl Lot {
    pub const FIRST: Self = Self(0, 0);
    pub const LAST: Self = Self(u64::MAX, u64::MAX);

    pub fn of(sighting: &Sighting) -> Self {
        Self(sighting.story, sighting.bag.fingerprint())
    }
}

/// A name, analysed once for as long as it has chains.
#[derive(Debug, Serialize, Deserialize)]
pub struct Known {
    pub id: u64,
    pub form: u64,
    pub name: Name,
    pub is_person: bool,
    pub declared: Option<Declared>,
    pub ambiguity: Ambiguity,
    pub sample_size: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Bearers {
    pub known: Arc<Known>,
    pub senses: Senses,
    /// One for each sense.
    pub bearers: Box<[Bearer]>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Bearer {
    pub alone: Shared<Cluster>,
    /// Sorted hashes of the sampled documents.
    pub documents: Box<[u32]>,
    pub aliases: Box<[Alias]>,
    /// The first and the last among the sampled documents.
    years: Option<(i16, i16)>,
}

/// Another name that a bearer's chains use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Alias {
    pub form: u64,
    /// In how many of the sampled chains.
    pub chains: u16,
    /// The document of one of them.
    pub witness: u32,
}

impl News {
    pub fn know(&self, key: &NameKey) -> Arc<Known> {
        let name = self.matcher.analyse(key);
        let is_person = *key.entity_type() == crate::document::EntityType::Person;
        let ambiguity = if is_person {
            Ambiguity::of_person(name.commonness(), name.fullness() > 0)
        } else {
            Ambiguity::default()
        };
        let sample_size = if self.reads_context(key.entity_type()) {
            self.context.sample_size(ambiguity)
        } else {
            PLAIN_SAMPLE
        };

        let declared = self.knowledge.declared(key);
        Arc::new(Known {
            id: key.id(),
            form: key.form(),
            name,
            is_person,
            declared,
            ambiguity,
            sample_size,
        })
    }

    /// `sample` holds the first chain of each of the name's lowest lots, in order.
    pub fn bearers(&self, known: &Arc<Known>, sample: &[(Lot, &Sighting)]) -> Shared<Bearers> {
        let bags: Vec<_> = sample.iter().map(|(_, sighting)| &sighting.bag).collect();
        let senses = Senses::find(&bags, known.ambiguity, &self.context);
        let mut by_sense = vec![Vec::new(); senses.len()];
        for (position, (_, sighting)) in sample.iter().enumerate() {
            by_sense[senses.of_sample(position)].push(*sighting);
        }
        let stories = stories(sample, known.sample_size);
        let bearers = by_sense.iter().zip(0..).map(|(chains, sense)| {
            let share = stories * chains.len() as u64 / sample.len() as u64;
            let rank = Rank::new(known.name.fullness() > 0, share);
            let node = Node::new(rank, NodeKey { name: known.id, sense });
            let mut documents: Box<[_]> = chains.iter().map(|chain| document(chain)).collect();
            documents.sort_unstable();
            let alone = Cluster::alone(node, known.traits());
            let years = chains.iter().filter_map(|chain| chain.year);
            Bearer {
                alone,
                documents,
                aliases: aliases(chains),
                years: years.clone().min().zip(years.max()),
            }
        });
        let contents = sample.iter().flat_map(|(lot, sighting)| {
            let aliases =
                sighting.aliases.iter().copied().chain(sighting.year.map(|year| year as u64));
            [lot.0 ^ lot.1.rotate_left(1) ^ sighting.chain.doc.short()].into_iter().chain(aliases)
        });
        let fingerprint = digest(contents) ^ known.id;
        Shared::new(
            fingerprint,
            Bearers { known: known.clone(), bearers: bearers.collect(), senses },
        )
    }
}

impl Known {
    /// A declared alias rules nothing out, since it may be quite unlike the name it stands for.
    fn traits(&self) -> Traits {
        let is_alias = self.declared.is_some_and(|declared| declared.is_alias);
        if is_alias { Traits::default() } else { self.name.traits() }
    }
}

impl Bearers {
    /// The node of any chain of the name. `sampled` is the position of its lot in the sample.
    pub fn place(&self, sighting: &Sighting, sampled: Option<usize>) -> Placement {
        let sense = match sampled {
            _ if self.bearers.len() == 1 => Some(0),
            Some(position) => Some(self.senses.of_sample(position)),
            None => self.senses.place(&sighting.bag),
        };
        let chain = sighting.chain;
        let node = sense.map_or(Node::of_chain(chain), |sense| self.bearers[sense].node());
        Placement { chain, node, confidence: self.confidence(node) }
    }

    /// Common names, and those known to have several bearers, are the ones that hide namesakes.
    /// A name in few stories is the likelier to be misplaced.
    fn confidence(&self, node: Node) -> i16 {
        let seldom = 50 * i16::from(5_u8.saturating_sub(node.rank.doublings()));
        let shared = if self.bearers.len() > 1 { 150 } else { 0 };
        let short = if self.known.name.fullness() == 0 { 50 } else { 0 };
        CERTAIN - i16::from(self.known.name.commonness()) / 2 - shared - short - seldom
    }

    /// Whether both give every chain the same placement, whatever its context.
    pub fn places_like(&self, other: &Self) -> bool {
        matches!((&*self.bearers, &*other.bearers), ([one], [other]) if one.node() == other.node())
    }
}

impl Bearer {
    pub fn node(&self) -> Node {
        self.alone.leader()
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
fn stories(sample: &[(Lot, &Sighting)], sample_size: usize) -> u64 {
    let counted = sample.len() as u64;
    match sample.last() {
        Some((Lot(story, _), _)) if sample.len() == sample_size => {
            (((counted - 1) << 32) / ((story >> 32) + 1)).max(counted)
        }
        _ => counted,
    }
}

/// Never 0, which stands for no document.
fn document(sighting: &Sighting) -> u32 {
    (sighting.chain.doc.short() >> 32) as u32 | 1
}

fn aliases(chains: &[&Sighting]) -> Box<[Alias]> {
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
