//! Telling the user, once, that a document names someone whom they watch.
//!
//! A chain raises an alert only if its own name fits, so a wrong neighbour in its entity raises none.

use std::cmp::Reverse;
use std::sync::Arc;

use coreflow_core::keys::DocKey;
use coreflow_knowledge::Knowledge;
use hashbrown::HashSet;

use super::anchors::Anchors;
use super::event::{Alert, Confidence, Date};
use super::table::{At, Table, Work};

/// A weaker likeness of names may join an entity, but is no reason to alert anyone.
const LEAST_SCORE: u16 = 400;

/// The watched ids and documents that have had their alert.
#[derive(Default)]
pub struct Alerts(HashSet<(DocKey, DocKey)>);

impl Alerts {
    /// Says whether it is the first for this id and document.
    pub fn note(&mut self, watch: &str, doc: DocKey) -> bool {
        self.0.insert((DocKey::of(watch), doc))
    }

    /// The new alerts: each with its document's best chain, the watched id and the score.
    pub fn raise(
        &mut self,
        mut chains: Vec<At>,
        work: &Work,
        table: &Table,
        anchors: &Anchors,
        knowledge: &Knowledge,
    ) -> Vec<(At, Arc<str>, u16)> {
        if knowledge.has_watchlist() || anchors.is_active() {
            chains.extend(work.moves.iter().map(|step| step.chain));
            let groups =
                work.rewatched_groups.iter().filter(|&&it| table.groups.contains(it as usize));
            chains.extend(groups.flat_map(|&group| table.chains_of(group)));
        }
        chains.sort_unstable();
        chains.dedup();
        let mut found = Vec::new();
        for chain in chains {
            let group = &table.groups[table.assignment(chain).group as usize];
            if let Some(known) = group.known.as_ref().filter(|known| known.watch) {
                let anchor = anchors.of(chain).filter(|it| it.known == DocKey::of(&known.id));
                found.extend(anchor.map(|anchor| (chain, Arc::from(&*known.id), anchor.score)));
            }
            // An entity without a watchlist id has no name that matches one.
            if let Some(id) = &group.watch {
                let (label, lang) = (table.label(chain), table.record(chain.0).lang);
                let watched = knowledge.watched(&label.name, &label.entity_type, lang, id);
                found.extend(watched.map(|(id, score)| (chain, id, score)));
            }
        }
        found.sort_by_key(|&((doc, _), _, score)| (doc, Reverse(score)));
        found.retain(|((doc, _), id, score)| {
            *score >= LEAST_SCORE && self.note(id, table.doc_key(*doc))
        });
        found
    }
}

pub fn alert<'a>(
    table: &'a Table,
    epoch: u64,
    chain: At,
    watch: &'a str,
    score: u16,
    late: bool,
) -> Alert<'a> {
    let (record, label) = (table.record(chain.0), table.label(chain));
    let entity = table.entity_of(table.assignment(chain).group);
    Alert {
        epoch,
        watch,
        doc: &record.id,
        chain: label.id(),
        entity: entity.expect("a group with chains has been given an id"),
        name: &label.name,
        score: Confidence(score as i16),
        sentence: record.citation.sentence(chain.1).unwrap_or(&label.name),
        title: record.citation.title(),
        url: record.citation.url(),
        source: record.citation.source(),
        date: record.date.map(Date),
        late,
    }
}
