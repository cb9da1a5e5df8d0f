//! Which chains belong to which known entity.
//!
//! A known entity has its pinned chains, and the nodes whose names surely are its own: its *seeds*.
//! The rest of a seed's cluster follows, since the ordinary evidence has joined it; where a cluster
//! has several seeds, each node goes with the one whose name is most like its own. Context then
//! decides among entities of one name, and may turn a namesake away.

use std::rc::Rc;
use std::sync::{Arc, PoisonError};

use coreflow_annotate::identify_language;
use coreflow_context::{Ambiguity, Attribution, Bag};
use coreflow_core::correction::Correction;
use coreflow_core::document::Lang;
use coreflow_core::keys::DocKey;
use coreflow_core::shared::{digest, hash_under};
use coreflow_names::Spelling;
use coreflow_resolve::ambiguity_of;
use coreflow_resolve::lists::{EVEN_ODDS, Fit, FitKind};
use hashbrown::HashMap;

use super::by_context::Rule;
use super::must_link::Contradiction;
use super::parts::{MOST_SEEDS, NAME_MARGIN, Part, Parts};
use crate::ids::At;
use crate::region::Region;
use crate::snapshot::NodeSlot;

/// So many entities of one name contend for its chains, by the order of their ids.
const MOST_CONTENDERS: usize = 64;
/// Fits whose scores are this close count as equal.
const FIT_MARGIN: i16 = 20;
/// Seeds with less than one in so many of a cluster's stories are strays, and take none of the rest.
const LEAST_BACKING: i32 = 8;

/// The known entities that a name fits best, in the order of their ids. None means somebody else.
type Candidates<'a> = Rc<[&'a Arc<Correction>]>;

#[derive(Default)]
struct Known<'a> {
    /// By id.
    parts: HashMap<&'a str, Part>,
    pins: HashMap<&'a str, Vec<At>>,
    /// By a spelling's id; `None` if no list speaks of it.
    candidates: HashMap<u64, Option<Candidates<'a>>>,
}

impl<'a> Parts<'a> {
    pub(super) fn take_known(&mut self, region: &'a Region) {
        let mut known = Known::default();
        self.pin(region, &mut known);
        for cluster in &region.clusters {
            let fits =
                |&node: &NodeSlot| !self.table.fits(&self.table.nodes[node].spelling).is_empty();
            if cluster.iter().any(fits) {
                self.divide(cluster, &mut known);
            }
        }
    }

    fn part_of(&mut self, line: &'a Arc<Correction>, known: &mut Known<'a>) -> Part {
        *known.parts.entry(&line.id).or_insert_with(|| self.add(Some(line)))
    }

    /// A chain that is pinned twice goes to the lowest id.
    fn pin(&mut self, region: &'a Region, known: &mut Known<'a>) {
        for line in &region.lines {
            let Some(listed) = line.known() else { continue };
            let part = self.part_of(line, known);
            for chain in self.locate_all(&listed.chains) {
                self.put_chain(chain, part);
                if self.pinned.insert(chain) {
                    known.pins.entry(&line.id).or_default().push(chain);
                } else if let Some(holder) =
                    self.known(self.of(chain)).filter(|it| it.id != line.id)
                {
                    let record = self.table.snapshot.record(chain);
                    let (doc, chain) = (record.id().into(), record.chain_id(chain.index()).into());
                    let known = [holder.id.clone(), line.id.clone()];
                    self.contradict(line, Contradiction::PinnedTwice { doc, chain, known });
                }
            }
        }
    }

    /// Gives each node of a cluster to the known entities that its name leads to.
    fn divide(&mut self, cluster: &[NodeSlot], known: &mut Known<'a>) {
        let table = self.table;
        let mut seeds: Vec<_> = (cluster.iter().rev())
            .filter_map(|&node| Some((node, self.candidates(&table.nodes[node].spelling, known)?)))
            .collect();
        let leader = cluster[cluster.len() - 1];
        let stories = |node: NodeSlot| table.nodes[node].rank().stories();
        let backing: i32 = seeds.iter().map(|(node, _)| stories(*node)).sum();
        if seeds.is_empty() {
            seeds.extend(self.only_bearer(leader).map(|line| (leader, [line].into())));
        } else if backing * LEAST_BACKING < stories(leader) {
            seeds.insert(0, (leader, [].into()));
        }
        let mut shares: Vec<(Candidates, Vec<NodeSlot>)> = Vec::new();
        for &node in cluster.iter().filter(|_| !seeds.is_empty()) {
            let own = seeds.iter().find(|(seed, _)| *seed == node).map(|(_, own)| own.clone());
            let candidates = own.unwrap_or_else(|| self.nearest(node, &seeds));
            match shares.iter_mut().find(|(other, _)| *other == candidates) {
                Some((_, nodes)) => nodes.push(node),
                None => shares.push((candidates, vec![node])),
            }
        }
        for (candidates, nodes) in
            shares.into_iter().filter(|(candidates, _)| !candidates.is_empty())
        {
            // A chain that is set apart from its cluster still bears its own name.
            let own = nodes.iter().filter(|node| seeds.iter().any(|(seed, _)| seed == *node));
            let apart = own.flat_map(|&node| &table.nodes[node].loose).copied();
            let mut apart: Vec<_> =
                apart.filter(|&chain| table.snapshot.row(chain).is_apart).collect();
            apart.sort_unstable();
            apart.dedup();
            self.share_out(&candidates, &nodes, &apart, known);
        }
    }

    /// The entities that a name surely fits best, but for those that disown it.
    fn candidates(&self, own: &Spelling, known: &mut Known<'a>) -> Option<Candidates<'a>> {
        let table = self.table;
        let find = || {
            let merit = |fit: &Fit| fit.score + i16::from(fit.kind == FitKind::Same) * 2000;
            let fits = table.fits(own).iter().filter(|fit| fit.is_sure());
            let holders =
                fits.flat_map(|fit| table.holders(&fit.listed).map(|it| (merit(fit), it)));
            let holders = holders.filter(|(_, holder)| holder.line.known().is_some());
            let (disowning, mut fitting): (Vec<_>, Vec<_>) = holders.partition(|it| it.1.disowns);
            let disowning: HashMap<_, _> =
                disowning.iter().rev().map(|(merit, it)| (&it.line.id, *merit)).collect();
            fitting.retain(|(merit, it)| {
                disowning.get(&it.line.id).is_none_or(|other| other + FIT_MARGIN < *merit)
            });
            let best = fitting.iter().map(|(merit, _)| *merit).max();
            let equals = fitting.iter().filter(|(merit, _)| Some(merit + FIT_MARGIN) >= best);
            let mut lines: Vec<_> = equals.map(|(_, holder)| &holder.line).collect();
            lines.sort_unstable_by_key(|line| &line.id);
            lines.dedup_by_key(|line| &line.id);
            lines.truncate(MOST_CONTENDERS);
            (!lines.is_empty() || !disowning.is_empty()).then(|| lines.into())
        };
        known.candidates.entry(own.spelling_id()).or_insert_with(find).clone()
    }

    /// The one known entity of which a short name is a part, if the feed has no full name for it.
    fn only_bearer(&self, leader: NodeSlot) -> Option<&'a Arc<Correction>> {
        let node = Some(&self.table.nodes[leader]).filter(|node| !node.rank().is_full())?;
        let fits = self.table.fits(&node.spelling).iter();
        let fits = fits.filter(|fit| fit.kind == FitKind::Part && fit.score >= EVEN_ODDS);
        let holders = fits.flat_map(|fit| self.table.holders(&fit.listed));
        let mut holders = holders.filter(|holder| holder.line.known().is_some());
        let first = holders.next().filter(|first| !first.disowns)?;
        holders.all(|other| other.line.id == first.line.id && !other.disowns).then_some(&first.line)
    }

    /// The candidates of the seeds whose names are most like a node's. Where a seed that is somebody
    /// else is among those, the highest in rank decides.
    fn nearest(&self, node: NodeSlot, seeds: &[(NodeSlot, Candidates<'a>)]) -> Candidates<'a> {
        if seeds.iter().all(|(_, candidates)| *candidates == seeds[0].1) {
            return seeds[0].1.clone();
        }
        let name = |node: NodeSlot| &self.table.nodes[node].spelling;
        let seeds = seeds.iter().take(MOST_SEEDS);
        let scored: Vec<_> =
            seeds.map(|(seed, it)| (self.likeness(name(node), name(*seed)), it)).collect();
        let best = scored.iter().map(|(score, _)| *score).max().unwrap_or(0);
        let nearest = scored.iter().filter(|(score, _)| score + NAME_MARGIN >= best).map(|it| it.1);
        let has_context = |line: &&Arc<Correction>| line.known().is_some_and(|it| it.has_context());
        if nearest.clone().any(|it| it.is_empty() || !it.iter().all(has_context)) {
            return nearest.clone().next().cloned().unwrap_or_default();
        }
        let mut lines: Vec<_> = nearest.flat_map(|candidates| candidates.iter().copied()).collect();
        lines.sort_unstable_by_key(|line| &line.id);
        lines.dedup_by_key(|line| &line.id);
        lines.into_iter().take(MOST_CONTENDERS).collect()
    }

    /// Gives the chains of some nodes, and some chains besides, to the candidates whose contexts they
    /// fit. The first candidate that has no context takes whatever the others leave.
    fn share_out(
        &mut self,
        candidates: &Candidates<'a>,
        nodes: &[NodeSlot],
        apart: &[At],
        known: &mut Known<'a>,
    ) {
        let table = self.table;
        let news = table.news.as_ref();
        let leader = &table.nodes[nodes[nodes.len() - 1]];
        let news = news.filter(|news| news.reads_context(leader.spelling.entity_type()));
        let pins = |line: &Correction| {
            let pins = known.pins.get(&*line.id).map_or(&[][..], Vec::as_slice);
            &pins[..pins.len().min(MOST_SEEDS)]
        };
        let about = |line: &'a Correction| line.known().and_then(|it| it.about.as_deref());
        let has_context = |line: &&'a Arc<Correction>| {
            news.is_some() && (about(line).is_some() || !self.contexts(pins(line)).is_empty())
        };
        let (contenders, others): (Vec<_>, Vec<_>) =
            candidates.iter().copied().partition(has_context);
        let mut chains = Vec::from(apart);
        let choices = match news.filter(|_| !contenders.is_empty()) {
            None => vec![None; apart.len()],
            Some(news) => {
                chains.extend(nodes.iter().flat_map(|&node| self.chains_of(node)));
                let sides = digest(contenders.iter().flat_map(|line| {
                    let words = about(line).unwrap_or_default().as_bytes();
                    let own = hash_under(DocKey::of(&line.id).short(), words);
                    pins(line).iter().map(|chain| chain.number()).chain([own])
                }));
                let id =
                    digest([DocKey::of(&contenders[0].id).short(), leader.spelling.spelling_id()]);
                let id = id ^ u64::from(leader.node.key().sense);
                let is_name_shared = candidates.len() > 1;
                let find_rule = |sample: &[&Bag]| -> Rule {
                    let contexts = contenders.iter().map(|line| {
                        let name = line.known().map_or("", |it| &it.name);
                        let about =
                            about(line).map(|it| news.contexts.describe(name, it, language_of(it)));
                        about.into_iter().chain(self.contexts(pins(line))).collect()
                    });
                    let contexts: Vec<Vec<Bag>> = contexts.collect();
                    let ambiguity: Ambiguity =
                        ambiguity_of(&leader.spelling, news.matcher.name(&leader.spelling));
                    let found = Attribution::find(
                        &contexts,
                        sample,
                        ambiguity,
                        is_name_shared,
                        &news.context,
                    );
                    Box::new(move |bag, sampled| {
                        let side =
                            sampled.map_or_else(|| found.place(bag), |at| found.of_sample(at));
                        side.map(|side| side as u8)
                    })
                };
                let sides = sides ^ id ^ u64::from(is_name_shared) << 32;
                let mut context_choices =
                    table.context_choices.lock().unwrap_or_else(PoisonError::into_inner);
                context_choices.decide([id, sides], (&table.snapshot, &chains), find_rule)
            }
        };
        let otherwise = others.first().map(|line| self.part_of(line, known));
        let sides: Vec<_> = contenders.iter().map(|line| self.part_of(line, known)).collect();
        let part_for =
            |choice: Option<u8>| choice.map(|side| sides[usize::from(side)]).or(otherwise);
        // The nodes go where most of their chains do, so that few chains are singled out.
        let mut votes = vec![0; sides.len() + 1];
        choices
            .iter()
            .for_each(|choice| votes[choice.map_or(0, |side| usize::from(side) + 1)] += 1);
        let usual =
            (0..votes.len()).max_by_key(|&side| votes[side]).and_then(|it| it.checked_sub(1));
        let (usual, outside) = (part_for(usual.map(|side| side as u8)), self.of_node(nodes[0]));
        nodes.iter().for_each(|&node| self.put_node(node, usual.unwrap_or(outside)));
        for (position, (chain, choice)) in chains.into_iter().zip(choices).enumerate() {
            match part_for(choice) {
                Some(part) if position < apart.len() => self.put_chain(chain, part),
                part if part == usual || position < apart.len() => {}
                part => self.put_chain(chain, part.unwrap_or(outside)),
            }
        }
    }
}

/// A few words in plain letters are too few to tell their language by.
fn language_of(about: &str) -> Lang {
    if about.is_ascii() { Lang::ENGLISH } else { identify_language(about) }
}
