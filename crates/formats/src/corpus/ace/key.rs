//! The cross-document key of an ACE corpus, from whichever form its ids take.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::io::Write;

use anyhow::{Result, ensure};

use super::AceCorpus;
use super::apf::GlobalIds;
use crate::corpus::EntityTable;
use coreflow_core::document::{Chain, ChainRef};
use coreflow_core::table::tsv_field;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum IdForm {
    /// The EID of an entity's <external_link>
    Link,
    /// An entity's CDOCID attribute
    Cdocid,
    /// An entity's ID, used again in other files
    Id,
}

/// Where the ids are. What is not said is worked out from the corpus.
pub struct IdSource<'a> {
    pub form: Option<IdForm>,
    pub resource: Option<&'a str>,
    pub table: Option<&'a EntityTable>,
}

/// The entity of each chain that has a name, since only those are clustered.
pub struct AceKey {
    rows: Vec<(ChainRef, String)>,
    /// Where its ids came from, for the user to check.
    pub summary: String,
}

type Named<'a> = (ChainRef, &'a Chain, &'a GlobalIds);

impl AceKey {
    /// A chain without an id is an entity of its own.
    pub fn new(corpus: &AceCorpus, source: &IdSource) -> Result<Self> {
        let mut chains: Vec<Named> = Vec::new();
        for record in corpus.entries.iter().map(|entry| &entry.record) {
            let all = record.document.chains.iter().flatten().zip(&record.global_ids);
            for (chain, ids) in all.filter(|(chain, _)| chain.names().next().is_some()) {
                chains.push((
                    ChainRef { doc: record.document.id.clone(), chain: chain.id.clone() },
                    chain,
                    ids,
                ));
            }
        }
        let resource = source.resource.or_else(|| commonest_resource(&chains));
        let has_cdocid = chains.iter().any(|(_, _, ids)| ids.cdocid.is_some());
        let forms = match (source.form, source.table) {
            (Some(form), _) => vec![form],
            (None, Some(_)) => Vec::new(),
            (None, None) if source.resource.is_some() => vec![IdForm::Link],
            (None, None) if resource.is_some() || has_cdocid => vec![IdForm::Link, IdForm::Cdocid],
            (None, None) if ids_may_be_global(&chains) => vec![IdForm::Id],
            (None, None) => Vec::new(),
        };

        let mut origins = BTreeMap::new();
        let mut rows = Vec::new();
        for (place, chain, ids) in &chains {
            let in_form = |form: &IdForm| match form {
                IdForm::Link => {
                    let (resource, id) =
                        ids.links.iter().find(|link| Some(&*link.0) == resource)?;
                    Some((id, format!("by a link to {resource:?}")))
                }
                IdForm::Cdocid => Some((ids.cdocid.as_ref()?, "by CDOCID".to_owned())),
                IdForm::Id => Some((&chain.id, "by entity ID".to_owned())),
            };
            let listed = source.table.and_then(|table| table.rows.get(place));
            let listed = listed.map(|row| (&row.entity, "by the table".to_owned()));
            let alone = format!("{}/{}", place.doc, place.chain);
            let found = listed.or_else(|| forms.iter().find_map(in_form));
            let (entity, origin) = found.unwrap_or((&alone, WITHOUT_ID.to_owned()));
            *origins.entry(origin).or_insert(0) += 1;
            rows.push((place.clone(), entity.clone()));
        }
        let is_asked = source.form.is_some() || source.resource.is_some() || source.table.is_some();
        ensure!(
            !is_asked || origins.keys().any(|origin| origin != WITHOUT_ID),
            "no chain of the corpus has a cross-document id of the kind asked for"
        );
        let counts: Vec<_> =
            origins.iter().map(|(origin, count)| format!("{count} {origin}")).collect();
        Ok(Self {
            summary: format!("the key has {} chains: {}", rows.len(), counts.join(", ")),
            rows,
        })
    }

    pub fn write(&self, out: &mut dyn Write) -> Result<()> {
        writeln!(out, "doc\tchain\tentity")?;
        for (ChainRef { doc, chain }, entity) in &self.rows {
            writeln!(out, "{}\t{}\t{}", tsv_field(doc), tsv_field(chain), tsv_field(entity))?;
        }
        Ok(())
    }
}

const WITHOUT_ID: &str = "without a cross-document id";

fn commonest_resource<'a>(chains: &[Named<'a>]) -> Option<&'a str> {
    let mut uses = BTreeMap::new();
    for (resource, _) in chains.iter().flat_map(|(_, _, ids)| &ids.links) {
        *uses.entry(resource.as_str()).or_insert(0) += 1;
    }
    uses.into_iter().min_by_key(|(_, count)| Reverse(*count)).map(|(resource, _)| resource)
}

/// Some ID must recur, and always with one type: files that each count from `E1` soon break that.
fn ids_may_be_global(chains: &[Named]) -> bool {
    let mut types = HashMap::new();
    let agree = chains.iter().all(|(_, chain, _)| {
        *types.entry(&chain.id).or_insert(&chain.entity_type) == &chain.entity_type
    });
    agree && types.len() < chains.len()
}
