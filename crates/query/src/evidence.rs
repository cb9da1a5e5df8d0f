//! Gathering the stored chains that an explanation rests on, and showing a link between two.

use std::collections::BTreeSet;

use anyhow::Result;
use coreflow_core::keys::{ChainKey, DocKey};
use coreflow_names::{self as names, Matcher, NameKey, Verdict};
use coreflow_resolve::{Bridge, NamedChain};
use coreflow_store::{Connection, document};
use coreflow_table::{At, Confidence, Entity, Snapshot};
use hashbrown::HashSet;
use serde::Serialize;

use crate::models::Models;
use crate::passage::Opened;

const MOST_WITNESSES: usize = 5;

/// Two names side by side, and what ties their bearers.
#[derive(Serialize)]
pub struct Step {
    pub names: [String; 2],
    /// What the matcher says of the names alone.
    pub verdict: &'static str,
    pub name_score: Confidence,
    pub aligned: Vec<names::AlignedWords>,
    pub unaligned: [Vec<String>; 2],
    /// Of the link: the names, their aliases and the contexts together.
    pub link_score: Option<Confidence>,
    /// The user's alias table makes them one.
    pub declared: bool,
    pub alias_documents: Vec<String>,
}

impl Step {
    pub(crate) fn of_names(matcher: &Matcher, keys: [&NameKey; 2]) -> Self {
        let compared = matcher.explain(keys);
        Self {
            names: keys.map(|key| key.text().to_owned()),
            verdict: match compared.verdict {
                Verdict::Match(_) => "match",
                Verdict::Part(_) => "part",
                Verdict::Unrelated => "unrelated",
                Verdict::Conflict => "conflict",
            },
            name_score: Confidence(compared.verdict.score() as i16),
            aligned: compared.aligned,
            unaligned: compared.unaligned,
            link_score: None,
            declared: false,
            alias_documents: Vec::new(),
        }
    }
}

/// Every chain that bears a name of one of two entities, whichever entity it is in.
#[derive(Default)]
pub(crate) struct Gathered {
    pub chains: Vec<NamedChain>,
    pub members: [BTreeSet<ChainKey>; 2],
    /// The two chains asked about. One whose name says nothing is `None`.
    pub asked: [Option<NamedChain>; 2],
    table: Snapshot,
}

impl Gathered {
    pub fn around(
        database: &Connection,
        table: &Snapshot,
        models: &Models,
        asked: &[Opened; 2],
    ) -> Result<Self> {
        fn names(entity: &Entity) -> impl Iterator<Item = &str> {
            entity.variants.all().iter().map(|variant| variant.spelling.written())
        }
        let entities = asked.each_ref().map(|chain| chain.passage.entity);
        let own: HashSet<_> =
            entities.iter().filter_map(|&id| table.entity(id)).flat_map(names).collect();
        let bearers =
            table.entities().filter(|entity| names(entity).any(|name| own.contains(name)));
        let mut chains: Vec<At> =
            bearers.flat_map(|entity| entity.chains.iter().copied()).collect();
        chains.retain(|&chain| {
            let name = table.name(chain);
            own.contains(name.written()) && *name.entity_type() == asked[0].passage.entity_type
        });
        chains.sort_unstable();

        let mut gathered = Self { table: table.clone(), ..Self::default() };
        for chains in chains.chunk_by(|one, other| one.slot() == other.slot()) {
            let outdated =
                (!models.is_current).then(|| document(database, chains[0].slot())).transpose()?;
            let reread = outdated.flatten().map(|it| models.reader.record(&it, 0)).transpose()?;
            let record =
                &reread.map_or_else(|| table.docs[chains[0].slot()].record.clone(), Into::into);
            for &chain in chains.iter().filter(|chain| chain.index() < record.names.len()) {
                let Some(named) = NamedChain::of(record, chain.index()) else { continue };
                for side in (0..2).filter(|&side| Some(entities[side]) == table.row(chain).entity())
                {
                    gathered.members[side].insert(named.key());
                    if asked[side].at == chain {
                        gathered.asked[side] = Some(named.clone());
                    }
                }
                gathered.chains.push(named);
            }
        }
        Ok(gathered)
    }

    pub fn step(&self, matcher: &Matcher, bridge: &Bridge) -> Step {
        let witnesses = bridge.witnesses.iter().take(MOST_WITNESSES);
        let id =
            |doc: &DocKey| Some(self.table.docs[self.table.slot_of(*doc)?].record.id().to_owned());
        Step {
            link_score: bridge.score().map(Confidence),
            declared: bridge.is_declared,
            alias_documents: witnesses.filter_map(id).collect(),
            ..Step::of_names(matcher, bridge.ends.map(|end| end.name().key()))
        }
    }
}
