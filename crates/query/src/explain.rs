//! Why two chains are one entity, or two.
//!
//! The verdict is the stored partition's. The evidence is found by running the method's own steps
//! again over the names concerned, so that a run need keep none.

use anyhow::Result;
use coreflow_core::correction::Reference;
use coreflow_core::keys::DocKey;
use coreflow_store::Connection;
use coreflow_table::EntityId;
use serde::Serialize;

use crate::appearance::typical;
use crate::catalog::Catalog;
use crate::evidence::{Gathered, Step};
use crate::heading::Heading;
use crate::latin::latin;
use crate::lineage::successor;
use crate::models::Models;
use crate::passage::{Opened, Passage};
use crate::rulings::{self, Ruled};
use crate::wording::Cause;
use coreflow_context::Comparison;
use coreflow_core::document::{ChainRef, Lang};
use coreflow_resolve::{Bridge, NamedChain, News, Trace};

#[derive(Serialize)]
pub struct Explanation {
    pub epoch: u64,
    pub together: bool,
    pub cause: Cause,
    /// The cause, in a sentence.
    pub reason: &'static str,
    pub chains: [Passage; 2],
    /// The entity of each.
    pub entities: [Heading; 2],
    /// The names that decided: the way from one chain to the other, or the pair in the way.
    pub steps: Vec<ShownStep>,
    pub rulings: Vec<Ruled>,
    /// A document with a chain of each entity, if that is the cause.
    pub shared_document: Option<String>,
    /// Of the two chains themselves.
    pub context: Option<Comparison>,
    /// The build or a model has changed since the folder was written, and so may the evidence.
    pub outdated: bool,
}

#[derive(Serialize)]
pub struct ShownStep {
    #[serde(flatten)]
    pub step: Step,
    /// For each name that is in another script.
    pub latin: [Option<String>; 2],
    /// Of a path of several links, it is the one most likely to be wrong.
    pub weakest: bool,
}

/// The question, with what the store says at once.
struct Case<'a> {
    asked: &'a [ChainRef; 2],
    chains: &'a [Opened; 2],
    entities: [Heading; 2],
    together: bool,
    /// Those that can have brought the verdict about.
    rulings: Vec<Ruled>,
    shared_document: Option<String>,
}

type Finding = (Cause, Vec<Step>);

pub fn explain(
    database: &Connection,
    (catalog, models): (&Catalog, &Models),
    asked: &[ChainRef; 2],
) -> Result<Explanation> {
    let (table, news) = (&catalog.table, models.reader.dataflow.method.news());
    let chains =
        [Opened::named(database, table, &asked[0])?, Opened::named(database, table, &asked[1])?];
    let case = Case::open(catalog, asked, &chains)?;
    let (cause, steps) = match (case.settled(), news) {
        (Some(cause), _) => (cause, Vec::new()),
        (None, None) => (case.by_ruling().unwrap_or(Cause::Unknown), Vec::new()),
        (None, Some(news)) => {
            case.by_news(news, &Gathered::around(database, table, models, &chains)?)
        }
    };
    let context =
        news.filter(|news| chains.iter().all(|side| news.reads_context(&side.chain.entity_type)));
    let context = context
        .map(|news| news.compare_contexts(chains.each_ref().map(|it| (&it.document, &it.chain))));
    let Case { together, entities, mut rulings, shared_document, .. } = case;
    rulings.retain(|_| cause.is_a_users_word());
    let steps = shown(steps, &chains);
    Ok(Explanation {
        epoch: table.epoch,
        together,
        cause,
        reason: cause.sentence(),
        chains: chains.map(|chain| chain.passage),
        entities,
        steps,
        rulings,
        shared_document: shared_document
            .filter(|_| matches!(cause, Cause::OneDocument | Cause::SharedDocuments)),
        context,
        outdated: !models.is_current,
    })
}

/// The chain that stands for an entity in a question about two.
pub fn typical_chain(database: &Connection, catalog: &Catalog, id: EntityId) -> Result<ChainRef> {
    let entity = catalog.entity(successor(database, &catalog.table, id)?)?;
    let Reference { doc, chain, .. } = catalog.table.reference(typical(&catalog.table, entity)[0]);
    Ok(ChainRef { doc, chain })
}

fn shown(steps: Vec<Step>, chains: &[Opened; 2]) -> Vec<ShownStep> {
    let strength = |at: &usize| steps[*at].link_score.unwrap_or(steps[*at].name_score).0;
    let links = (0..steps.len()).filter(|&at| steps[at].names[0] != steps[at].names[1]);
    let weakest = links.min_by_key(strength).filter(|_| steps.len() > 1);
    let romanised = |name: &String| match chains.iter().find(|at| at.passage.name == *name) {
        Some(own) => own.passage.latin.clone(),
        None => latin(name, &chains[0].chain.entity_type, Lang::UNKNOWN),
    };
    let show = |(at, step): (usize, Step)| ShownStep {
        latin: step.names.each_ref().map(romanised),
        weakest: weakest == Some(at),
        step,
    };
    steps.into_iter().enumerate().map(show).collect()
}

impl<'a> Case<'a> {
    fn open(catalog: &Catalog, asked: &'a [ChainRef; 2], chains: &'a [Opened; 2]) -> Result<Self> {
        let (table, ids) = (&catalog.table, chains.each_ref().map(|chain| chain.passage.entity));
        let (entities, together) =
            ([catalog.entity(ids[0])?, catalog.entity(ids[1])?], ids[0] == ids[1]);
        let mut rulings = rulings::verdicts(table);
        rulings.retain(|ruling| {
            let [here, there] = ids.map(|entity| ruling.chains_in(entity));
            if together {
                ruling.kind != "different" && here > 1
            } else {
                !ruling.same && here > 0 && there > 0
            }
        });
        if let [Some(one), Some(other)] = entities.map(|entity| entity.heading.known.as_deref()) {
            rulings.retain(|_| together);
            let known = [one, other].into_iter().take(if together { 1 } else { 2 });
            rulings.extend(
                known.filter_map(|id| Some(Ruled::of(table, table.lines.get(&DocKey::of(id))?))),
            );
        }
        let candidates = chains.iter().map(|chain| &chain.at).chain(&entities[0].chains);
        let mut documents = candidates.map(|chain| &table.docs[chain.slot()]).filter(|_| !together);
        let shared = documents.find(|doc| ids.iter().all(|&entity| doc.has(entity)));
        let shared_document = shared.map(|doc| doc.record.id().to_owned());
        Ok(Self {
            asked,
            chains,
            entities: entities.map(Heading::of),
            together,
            rulings,
            shared_document,
        })
    }

    /// The causes that hold under every method.
    fn settled(&self) -> Option<Cause> {
        let [one, other] = self.chains.each_ref().map(|chain| &chain.passage);
        let names_both = |ruling: &Ruled| self.asked.iter().all(|chain| ruling.names(chain));
        if self.asked[0] == self.asked[1] {
            Some(Cause::SameChain)
        } else if self.are_known() && !self.together || self.rulings.iter().any(names_both) {
            self.by_ruling()
        } else if one.entity_type != other.entity_type {
            Some(if self.together { self.joined_by() } else { Cause::Types })
        } else if one.doc == other.doc {
            Some(if self.together { self.joined_by() } else { Cause::OneDocument })
        } else {
            None
        }
    }

    fn are_known(&self) -> bool {
        self.entities.iter().all(|entity| entity.known.is_some())
    }

    /// What a user said to join them, given that one did.
    fn joined_by(&self) -> Cause {
        if self.are_known() { Cause::KnownSame } else { Cause::RuledSame }
    }

    fn by_ruling(&self) -> Option<Cause> {
        let cause = match (self.together, self.are_known()) {
            (true, _) => self.joined_by(),
            (false, true) => Cause::KnownDifferent,
            (false, false) => Cause::RuledDifferent,
        };
        (self.are_known() || !self.rulings.is_empty()).then_some(cause)
    }

    fn by_news(&self, news: &News, gathered: &Gathered) -> Finding {
        let [Some(one), Some(other)] = &gathered.asked else {
            return (self.by_ruling().unwrap_or(Cause::Unreadable), Vec::new());
        };
        let trace = news.trace(&gathered.chains, gathered.members.each_ref());
        let inquiry = Inquiry { case: self, news, gathered, trace, pair: [one, other] };
        if self.together { inquiry.together() } else { inquiry.apart() }
    }
}

/// A case under the `news` method.
struct Inquiry<'a> {
    case: &'a Case<'a>,
    news: &'a News,
    gathered: &'a Gathered,
    trace: Trace<'a>,
    pair: [&'a NamedChain; 2],
}

impl Inquiry<'_> {
    fn together(&self) -> Finding {
        if self.trace.share_a_sense(self.pair) {
            return self.names(Cause::SameName, self.pair);
        }
        let settings = &self.news.settings;
        let path = |least| self.trace.path(self.pair, least);
        let accepted = path(settings.accept.0.min(settings.attach.0));
        // A sure way is the better account, unless it is a detour round a direct link.
        let best = match accepted {
            Some(direct) if direct.len() == 1 => Some(direct),
            accepted => path(settings.sure.0).or(accepted),
        };
        match (best, self.case.by_ruling()) {
            (Some(best), _) => self.links(Cause::Linked, &best),
            (None, Some(cause)) => self.names(cause, self.pair),
            (None, None) => match path(0) {
                Some(faint) => self.links(Cause::Linked, &faint),
                None => self.names(Cause::Unknown, self.pair),
            },
        }
    }

    fn apart(&self) -> Finding {
        let Self { case, trace, pair, .. } = self;
        let shares_documents = case.shared_document.as_ref().map(|_| Cause::SharedDocuments);
        if trace.share_a_sense(*pair) {
            let is_known = case.entities.iter().any(|entity| entity.known.is_some());
            let otherwise = if is_known { Cause::Namesakes } else { Cause::SetApart };
            let cause = case.by_ruling().or(shares_documents).unwrap_or(otherwise);
            return self.names(cause, *pair);
        }
        if pair[0].name().key() == pair[1].name().key() {
            return self.names(Cause::Namesakes, *pair);
        }
        let own = Step::of_names(&self.news.matcher, pair.map(|chain| chain.name().key()));
        if own.verdict == "conflict" {
            return (Cause::ConflictingNames, vec![own]);
        }
        if let Some(cause) = case.by_ruling() {
            return (cause, vec![own]);
        }
        if let Some(ban) = trace.ban() {
            return self.links(Cause::SharedDocuments, &[ban]);
        }
        if let Some(namesakes) = trace.namesakes() {
            return self.names(Cause::Namesakes, namesakes);
        }
        let accept = self.news.settings.accept.0;
        let Some(link) = trace.strongest_link() else {
            let cause = match own.name_score.0 {
                0 => Cause::UnrelatedNames,
                score if score < accept => Cause::WeakLink,
                _ => Cause::Contexts,
            };
            return (cause, vec![own]);
        };
        match trace.conflict() {
            _ if link.score() < Some(accept) => self.links(Cause::WeakLink, &[link]),
            Some(conflict) => self.names(Cause::ConflictingNames, conflict),
            None => self.links(shares_documents.unwrap_or(Cause::Outweighed), &[link]),
        }
    }

    fn names(&self, cause: Cause, pair: [&NamedChain; 2]) -> Finding {
        (cause, vec![Step::of_names(&self.news.matcher, pair.map(|chain| chain.name().key()))])
    }

    fn links(&self, cause: Cause, bridges: &[Bridge]) -> Finding {
        (cause, bridges.iter().map(|link| self.gathered.step(&self.news.matcher, link)).collect())
    }
}
