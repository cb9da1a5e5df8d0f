//! A chain as the `news` method sees it.

use std::sync::Arc;

use coreflow_context::{Ambiguity, Bag, Comparison, Depth};
use coreflow_core::document::{Chain, Document, EntityType, Lang};
use coreflow_core::keys::{ChainKey, DocKey};
use coreflow_names::{ChainNames, Name, Spelling};

use crate::news::News;
use crate::record::{Evidence, Header, Record};

/// In seconds.
const YEAR: i64 = 31_556_952;

/// One of a record's chains, whose name says something.
#[derive(Clone, Debug)]
pub struct NamedChain {
    pub record: Arc<Record>,
    pub index: usize,
}

impl NamedChain {
    /// `None` if its name has no letter or digit.
    pub fn of(record: &Arc<Record>, index: usize) -> Option<Self> {
        record.names[index].is_readable().then(|| Self { record: record.clone(), index })
    }

    pub fn key(&self) -> ChainKey {
        self.record.chain_key(self.index)
    }

    pub fn name(&self) -> &Spelling {
        &self.record.names[self.index]
    }

    pub fn aliases(&self) -> impl Iterator<Item = u64> {
        self.record.aliases(self.index)
    }
}

impl Record {
    pub fn chain_key(&self, index: usize) -> ChainKey {
        ChainKey { doc: self.key, index: index as u32 }
    }

    pub fn bag(&self, index: usize) -> Bag {
        self.evidence.contexts.bag(index)
    }

    /// The forms of a chain's other names.
    pub fn aliases(&self, index: usize) -> impl Iterator<Item = u64> {
        let aliases = &self.evidence.aliases;
        let later = aliases[aliases.partition_point(|it| (it.0 as usize) < index)..].iter();
        later.take_while(move |it| it.0 as usize == index).map(|it| it.1)
    }

    /// Whole years since 1970.
    pub fn year(&self) -> Option<i16> {
        self.header.date.map(|date| date.div_euclid(YEAR) as i16)
    }
}

impl News {
    /// The record of a document, whose header lists these chains.
    pub fn read(&self, document: &Document, header: Header, chains: &[&Chain]) -> Record {
        let (mut names, mut aliases) = (Vec::with_capacity(chains.len()), Vec::new());
        for (chain, index) in chains.iter().zip(0..) {
            let found = ChainNames::of(chain, header.lang).expect("the chain has a name");
            aliases.extend(found.aliases.into_iter().map(|form| (index, form)));
            names.push(found.own);
        }
        let wanted = chains.iter().map(|&it| self.reads_context(&it.entity_type).then_some(it));
        let contexts = self.contexts.read(document, &Vec::from_iter(wanted), self.depth(&names));
        let story = header.sketch.story().unwrap_or_else(|| DocKey::of(&document.id).short());
        let aliases = if self.settings.aliases { aliases.into() } else { Box::default() };
        let in_context =
            |(name, chain): (_, &&Chain)| self.matcher.key_in_context(name, chain, &document.text);
        let names = names.into_iter().zip(chains).map(in_context).collect();
        let is_tagged = chains.iter().any(|chain| chain.score.is_some());
        Record::new(
            header,
            names,
            Evidence { story, aliases, is_tagged, contexts, other: Box::default() },
        )
    }

    /// Two chains' contexts, read as they were for their records.
    pub fn compare_contexts(&self, sides: [(&Document, &Chain); 2]) -> Comparison {
        self.contexts.compare(sides.map(|(document, chain)| {
            let lang = document.lang.unwrap_or(Lang::UNKNOWN);
            let chains = document.chains.iter().flatten();
            let names = chains.filter_map(|chain| Some(ChainNames::of(chain, lang)?.own));
            (document, chain, self.depth(&Vec::from_iter(names)))
        }))
    }

    /// The most ambiguous of a document's people decides how much of it is read.
    fn depth(&self, names: &[Spelling]) -> Depth {
        let people = names.iter().filter(|name| name.is_person() && self.context.enabled);
        let depths = people.map(|name| ambiguity_of(name, self.matcher.name(name)).depth());
        depths.max().unwrap_or_default()
    }

    pub fn reads_context(&self, entity_type: &EntityType) -> bool {
        self.context.enabled && matches!(entity_type, EntityType::Person | EntityType::Organisation)
    }
}

/// How readily the chains of a name are taken for several people or bodies.
pub fn ambiguity_of(spelling: &Spelling, name: &Name) -> Ambiguity {
    if spelling.is_person() {
        Ambiguity::of_person(name.commonness(), name.fullness() > 0)
    } else if name.is_distinctive() {
        Ambiguity::NONE
    } else {
        Ambiguity::default()
    }
}
