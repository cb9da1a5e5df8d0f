//! Carrying out `join` and `move` lines.
//!
//! A move takes its own chains, and of the entity that they leave, those that follow. A node whose
//! name is clearly more like the moved chains' than like the staying ones' follows whole, now and
//! later. Where names do not decide, as between namesakes, a chain follows by its context.

use std::sync::PoisonError;

use coreflow_context::{Bag, Parting};
use coreflow_core::correction::{Correction, Move, Statement};
use coreflow_core::keys::DocKey;
use coreflow_core::shared::digest;
use hashbrown::{HashMap, HashSet};

use super::by_context::Rule;
use super::must_link::Contradiction;
use super::parts::{MOST_SEEDS, NAME_MARGIN, Part, Parts};
use crate::ids::At;
use crate::snapshot::NodeSlot;

/// A name that is less like the moved ones than this stays, as it would not link with them.
const LEAST_LIKENESS: i16 = 400;

#[derive(Clone, Copy, PartialEq)]
enum ByName {
    Follows,
    Undecided,
    Stays,
}

impl Parts<'_> {
    pub(super) fn carry_out(&mut self, line: &Correction) {
        match &line.says {
            Statement::Join(chains) => self.join(line, &self.locate_all(chains)),
            Statement::Move(moved) => self.take(line, moved),
            _ => {}
        }
    }

    fn join(&mut self, line: &Correction, chains: &[At]) {
        for &chain in chains {
            let sides = [chains[0], chain].map(|chain| self.of(chain));
            if self.unite(sides[0], sides[1]).is_none() {
                let known =
                    sides.map(|side| self.known(side).map_or(String::new(), |it| it.id.clone()));
                self.contradict(line, Contradiction::AcrossKnown { same: line.id.clone(), known });
            }
        }
    }

    fn take(&mut self, line: &Correction, Move { chains, from, to, only }: &Move) {
        let (moved, staying) = (self.locate_all(chains), self.locate_all(from));
        let target = self.locate_all(to).first().map(|&chain| self.of(chain));
        let target = target.unwrap_or_else(|| self.add(None));
        let mut by_source = HashMap::<Part, Vec<At>>::new();
        moved.iter().for_each(|&chain| by_source.entry(self.of(chain)).or_default().push(chain));
        for (source, own) in by_source.into_iter().filter(|(source, _)| *source != target && !only)
        {
            let staying =
                Vec::from_iter(staying.iter().copied().filter(|&it| self.of(it) == source));
            self.draw(line, [source, target], [&own, &staying]);
        }
        moved.into_iter().for_each(|chain| self.put_chain(chain, target));
    }

    /// Takes those of the source that follow the moved chains.
    fn draw(&mut self, line: &Correction, [source, target]: [Part; 2], sides: [&[At]; 2]) {
        let (nodes, singled_out) = self.members(source);
        let [moved, mut staying] = sides.map(|chains| {
            let mut seeds = chains.iter().map(|&chain| self.node_of(chain)).collect();
            self.by_rank(&mut seeds);
            seeds
        });
        // A part that has none of the staying chains is theirs who lead it.
        if staying.is_empty() {
            staying.extend(nodes.first().filter(|leader| !moved.contains(leader)));
        }
        let by_name = |parts: &Self, node| parts.by_name(node, &moved, &staying);
        let named: HashSet<_> = sides.into_iter().flatten().copied().collect();
        let (mut undecided, mut followers) = (Vec::new(), Vec::new());
        for chain in singled_out {
            match by_name(self, self.node_of(chain)) {
                ByName::Follows => followers.push(chain),
                ByName::Undecided => undecided.push(chain),
                ByName::Stays => {}
            }
        }
        for node in nodes {
            match by_name(self, node) {
                ByName::Follows => self.put_node(node, target),
                ByName::Undecided => undecided.extend(self.chains_of(node)),
                ByName::Stays => {}
            }
        }
        undecided.retain(|chain| !named.contains(chain));
        followers.extend(self.by_context(line, &undecided, sides));
        followers.into_iter().for_each(|chain| self.put_chain(chain, target));
    }

    fn by_name(&self, node: NodeSlot, moved: &[NodeSlot], staying: &[NodeSlot]) -> ByName {
        let name = |node: NodeSlot| &self.table.nodes[node].spelling;
        let [to_moved, to_staying] = [moved, staying].map(|seeds| {
            let seeds = seeds.iter().take(MOST_SEEDS).chain(seeds.iter().filter(|it| **it == node));
            seeds.map(|&seed| self.likeness(name(node), name(seed))).max()
        });
        match (to_moved.unwrap_or(0), to_staying) {
            (_, None) => ByName::Follows,
            (..LEAST_LIKENESS, _) => ByName::Stays,
            (moved, Some(staying)) if moved > staying + NAME_MARGIN => ByName::Follows,
            (moved, Some(staying)) if staying > moved + NAME_MARGIN => ByName::Stays,
            _ => ByName::Undecided,
        }
    }

    fn by_context(&self, line: &Correction, chains: &[At], sides: [&[At]; 2]) -> Vec<At> {
        let Some(news) = self.table.news.as_ref().filter(|_| !chains.is_empty()) else {
            return Vec::new();
        };
        let id = digest([DocKey::of(&line.id).short(), sides[0][0].number()]);
        let named = sides.map(|side| digest(side.iter().take(MOST_SEEDS).map(|it| it.number())));
        let find_rule = |sample: &[&Bag]| -> Rule {
            let [moved, staying] = sides.map(|side| self.contexts(side));
            let parting = Parting::find(&moved, &staying, sample, &news.context);
            Box::new(move |bag, sampled| parting.follows(bag, sampled).then_some(0))
        };
        let mut context_choices =
            self.table.context_choices.lock().unwrap_or_else(PoisonError::into_inner);
        let choices =
            context_choices.decide([id, digest(named)], (&self.table.snapshot, chains), find_rule);
        chains.iter().zip(choices).filter_map(|(&chain, choice)| choice.map(|_| chain)).collect()
    }
}
