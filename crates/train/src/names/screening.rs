//! Fits the list model on what a long watchlist finds in labelled feeds.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use coreflow_core::document::{Document, Lang};
use coreflow_core::keys::ChainKey;
use coreflow_names::{Spelling, Weights};
use coreflow_resolve::lists::score::ListFeature;
use coreflow_resolve::lists::{FitKind, Holder, Scorer, Tables, keys_of};
use coreflow_resolve::record::Header;
use coreflow_resolve::{NamedChain, News, Record};
use hashbrown::HashSet;

use super::newton::{Observation, fit};

/// On the square of each weight.
const PENALTY: f64 = 0.1;
/// The list has all of a corpus's entities, where a real one has some. So a stranger counts for more.
const STRANGER: f32 = 3.5;

/// A reason to think that a document means a listed name.
#[derive(Clone)]
struct Lead {
    listed: Spelling,
    /// 2 for a chain with that very name, 1 for one with such a mention, else 0.
    directness: u8,
    features: Vec<(usize, f32)>,
    span: Option<Range<usize>>,
}

/// What a list finds in one corpus.
pub struct Screening(Vec<Observation>);

impl Screening {
    /// `named_in` has, for each entity of the corpus, the ids of the documents that name it.
    pub fn of(
        (news, list): (&News, &Tables),
        documents: &[Document],
        named_in: &BTreeMap<&str, BTreeSet<&str>>,
    ) -> Self {
        let records = Vec::from_iter(documents.iter().map(|document| read(news, document)));
        let named_in_full = named_in_full(news, &records);
        let mut by_entry = BTreeMap::<&str, BTreeMap<&str, Vec<Lead>>>::new();
        for (document, record) in documents.iter().zip(&records) {
            for lead in leads(list, (document, record), &named_in_full) {
                for Holder { line, .. } in list.holders.of(&lead.listed) {
                    let mut lead = lead.clone();
                    if let Some((entry, span)) = line.listed().zip(lead.span.clone()) {
                        let emit = &mut |it, value| lead.features.push((it as usize, value));
                        list.scorer.describe_country((entry, &lead.listed), document, span, emit);
                    }
                    by_entry
                        .entry(&line.id)
                        .or_default()
                        .entry(&document.id)
                        .or_default()
                        .push(lead);
                }
            }
        }
        let present = list.entries.values().filter(|it| named_in.contains_key(&*it.id)).count();
        let share = present as f32 / (list.entries.len() - present).max(1) as f32;
        let mut observations = Vec::new();
        for (id, by_document) in by_entry {
            // The hundredth article on one person teaches little.
            let damping = (by_document.len() as f32).sqrt();
            let named_in = named_in.get(id);
            for (document, mut leads) in by_document {
                // A likeness must not take the credit for the very name beside it.
                let best = leads.iter().map(|lead| lead.directness).max();
                leads.retain(|lead| Some(lead.directness) == best);
                let target = named_in.is_some_and(|it| it.contains(document)).into();
                let weight = 1.0 / leads.len() as f32 / damping;
                // Each is seen again as on a short list, where only half are strangers.
                let [long, short] = if named_in.is_some() { [1.0; 2] } else { [STRANGER, share] };
                for Lead { mut features, .. } in leads {
                    observations.push(Observation {
                        features: features.clone(),
                        target,
                        weight: weight * long,
                    });
                    features.push((ListFeature::ShortList as usize, 1.0));
                    observations.push(Observation { features, target, weight: weight * short });
                }
            }
        }
        Self(observations)
    }
}

pub fn learn(corpora: &[&Screening]) -> Weights {
    let observations = Vec::from_iter(corpora.iter().flat_map(|corpus| corpus.0.iter().cloned()));
    let weights = fit(&observations, ListFeature::NAMES.len(), PENALTY);
    let names = ListFeature::NAMES.iter().map(|name| name.to_string());
    Weights { kind: Scorer::MODEL, by_feature: names.zip(weights).collect() }
}

fn read(news: &News, document: &Document) -> Arc<Record> {
    let chains = Vec::from_iter(document.chains.iter().flatten());
    news.read(document, Header::new(document, chains.iter().map(|it| &*it.id), 0), &chains).into()
}

/// The chains with a short name whose entity has a full one, and so is not anybody of that name.
fn named_in_full(news: &News, records: &[Arc<Record>]) -> HashSet<ChainKey> {
    let chains =
        records.iter().flat_map(|it| (0..it.names.len()).filter_map(|at| NamedChain::of(it, at)));
    let (placements, clusters) = news.resolve(&Vec::from_iter(chains));
    let members = clusters.iter().flat_map(|cluster| cluster.representatives());
    let members = members.filter(|(node, leader)| !node.rank.is_full() && leader.rank.is_full());
    let nodes: HashSet<_> = members.map(|(node, _)| node).collect();
    placements.into_iter().filter(|it| nodes.contains(&it.node)).flat_map(|it| it.chains).collect()
}

fn leads(
    Tables { scorer, names, .. }: &Tables,
    (document, record): (&Document, &Record),
    named_in_full: &HashSet<ChainKey>,
) -> Vec<Lead> {
    let mut leads = Vec::new();
    for (index, (own, chain)) in
        record.names.iter().zip(document.chains.iter().flatten()).enumerate()
    {
        let span = chain.names().find_map(|mention| mention.span.clone());
        let keys = keys_of(own, scorer.matcher.name(own), false, &scorer.matcher);
        for listed in names.meeting(&keys) {
            let mut features = Vec::new();
            let kind =
                scorer.describe(own, listed, &mut |it, value| features.push((it as usize, value)));
            let is_taken =
                kind == Some(FitKind::Part) && named_in_full.contains(&record.chain_key(index));
            if kind.is_some() && !is_taken {
                let directness = if kind == Some(FitKind::Same) { 2 } else { 0 };
                leads.push(Lead {
                    listed: listed.clone(),
                    directness,
                    features,
                    span: span.clone(),
                });
            }
        }
    }
    let occurrences = names.occurrences(&document.text, document.lang.unwrap_or(Lang::UNKNOWN));
    for occurrences in occurrences.chunk_by(|one, other| one.0 == other.0) {
        let mut features = Vec::new();
        let found = scorer
            .sight(occurrences, document, &mut |it, value| features.push((it as usize, value)));
        let directness = found.chain.is_some().into();
        leads.push(Lead { listed: found.listed, directness, features, span: Some(found.span) });
    }
    leads
}
