//! A chain as the `news` method sees it.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::News;
use coreflow_context::{Bag, Comparison, Depth};
use coreflow_core::document::{Chain, Document, EntityType, Lang};
use coreflow_core::interned::Interned;
use coreflow_core::keys::{ChainKey, DocKey};
use coreflow_core::shared::digest;
use coreflow_names::{ChainNames, NameKey};

/// In seconds.
const YEAR: i64 = 31_556_952;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChainFeatures {
    pub chain: ChainKey,
    /// Equal for copies of one story. All names sample their chains by it, so two names that
    /// share many documents also share some of their samples.
    pub story: u64,
    pub name: Interned<NameKey>,
    /// The forms of the chain's other names.
    pub aliases: SmallVec<[u64; 3]>,
    pub bag: Bag,
    /// Whole years since 1970.
    pub year: Option<i16>,
}

/// Where a chain stands in the queue for its name's sample. Copies have equal priorities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SamplePriority {
    pub story: u64,
    pub bag: u32,
}

impl SamplePriority {
    pub const LAST: Self = Self { story: u64::MAX, bag: u32::MAX };

    pub fn of(features: &ChainFeatures) -> Self {
        Self { story: features.story, bag: features.bag.fingerprint() }
    }
}

impl News {
    /// The features of a document's named chains, but for those whose name says nothing.
    pub fn features_of(
        &self,
        document: &Document,
        named: Vec<(&Chain, ChainNames)>,
    ) -> Vec<ChainFeatures> {
        let has_context = |chain: &&Chain| self.reads_context(&chain.entity_type);
        let in_context: Vec<_> =
            named.iter().map(|(chain, _)| *chain).filter(has_context).collect();
        let depth = self.depth(named.iter().map(|(_, names)| &names.key));
        let bags = self.contexts.read(document, &in_context, depth);
        let telling = bags.iter().filter(|bag| !bag.is_empty());
        let story = match telling.map(Bag::content_hash).min() {
            Some(least) => digest([least]),
            None if document.text.is_empty() => xxh3_64(document.id.as_bytes()),
            None => xxh3_64(document.text.as_bytes()),
        };

        let doc = DocKey::of(&document.id);
        let year = document.date.map(|date| date.div_euclid(YEAR) as i16);
        let mut bags = bags.into_iter();
        let all_features = named.into_iter().zip(0..).filter_map(|((chain, names), index)| {
            let bag = if has_context(&chain) { bags.next() } else { None }.unwrap_or_default();
            let aliases = if self.settings.aliases { names.aliases } else { SmallVec::new() };
            let (source, chain) = (chain, ChainKey { doc, index });
            let readable = names.key.is_readable();
            let name = self.matcher.key_in_context(names.key, source, &document.text);
            let name = Interned::new(name);
            readable.then_some(ChainFeatures { chain, story, name, aliases, bag, year })
        });
        all_features.collect()
    }

    /// Two chains' contexts, read as they were for their features.
    pub fn compare_contexts(&self, sides: [(&Document, &Chain); 2]) -> Comparison {
        self.contexts.compare(sides.map(|(document, chain)| {
            let lang = document.lang.unwrap_or(Lang::UNKNOWN);
            let chains = document.chains.iter().flatten();
            let keys = chains.filter_map(|chain| Some(ChainNames::of(chain, lang)?.key));
            let keys: Vec<_> = keys.filter(|key| !self.knowledge.ignores(key)).collect();
            (document, chain, self.depth(keys.iter()))
        }))
    }

    /// The most ambiguous of a document's people decides how much of it is read.
    fn depth<'a>(&self, names: impl Iterator<Item = &'a NameKey>) -> Depth {
        let people = names.filter(|key| *key.entity_type() == EntityType::Person);
        let depths = people.filter(|key| self.reads_context(key.entity_type())).map(|key| {
            self.depths.get_or(key.spelling_id(), || self.analyse(key).ambiguity.depth().0)
        });
        Depth(depths.max().unwrap_or(0))
    }

    pub fn reads_context(&self, entity_type: &EntityType) -> bool {
        self.context.enabled && matches!(entity_type, EntityType::Person | EntityType::Organisation)
    }
}
