//! The steps run again over the chains of a few names, to find what tied two chains or kept them apart.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use hashbrown::HashMap;

use super::blocks::Likeness;
use super::edge::Weight;
use super::rounds::GraphUpdate;
use super::senses::NameSenses;
use super::{CERTAIN, NamedChain, News, Node};
use coreflow_core::keys::{ChainKey, DocKey};
use coreflow_core::shared::Shared;

pub struct Trace<'a> {
    news: &'a News,
    names: HashMap<u64, Shared<NameSenses>>,
    nodes: HashMap<ChainKey, Node>,
    /// The chains of the two entities, or twice those of the one, by node.
    sides: [BTreeMap<Node, Vec<&'a NamedChain>>; 2],
    /// In both directions.
    links: BTreeMap<Node, BTreeMap<Node, Weight>>,
}

/// A link between two senses, each shown by one of its chains.
pub struct Bridge<'a> {
    pub ends: [&'a NamedChain; 2],
    pub weight: Weight,
    pub is_declared: bool,
    /// The documents that use both names for one entity, or a third name that both go by.
    pub witnesses: Vec<DocKey>,
}

impl News {
    /// `chains` are all chains of the names of the chains in `members`.
    pub fn trace<'a>(
        &'a self,
        chains: &'a [NamedChain],
        members: [&BTreeSet<ChainKey>; 2],
    ) -> Trace<'a> {
        let (placements, names) = self.find_senses(chains);
        let nodes: HashMap<_, _> = placements
            .iter()
            .flat_map(|it| it.chains.iter().map(|&chain| (chain, it.node)))
            .collect();
        let sides = members.map(|members| {
            let mut side = BTreeMap::<_, Vec<_>>::new();
            for chain in chains.iter().filter(|seen| members.contains(&seen.key())) {
                side.entry(nodes[&chain.key()]).or_default().push(chain);
            }
            side
        });
        let mut links = BTreeMap::<Node, BTreeMap<Node, Weight>>::new();
        for (_, update) in self.find_links(&names) {
            if let GraphUpdate::Edge(_, link) = update {
                links.entry(link.from).or_default().insert(link.to, link.weight);
                links.entry(link.to).or_default().insert(link.from, link.weight);
            }
        }
        let by_inflection = |chain: &NamedChain| {
            let node = nodes[&chain.key()].key().name;
            Some((chain.name().id(), names.get(&node)?.clone()))
        };
        let names = chains.iter().filter_map(by_inflection).collect();
        Trace { news: self, names, nodes, sides, links }
    }
}

impl<'a> Trace<'a> {
    pub fn share_a_sense(&self, [one, other]: [&NamedChain; 2]) -> bool {
        self.nodes[&one.key()] == self.nodes[&other.key()]
    }

    /// The shortest way between two chains of one entity, by links of at least that score.
    pub fn path(&self, [from, to]: [&NamedChain; 2], least: i16) -> Option<Vec<Bridge<'a>>> {
        let (start, goal) = (self.nodes[&from.key()], self.nodes[&to.key()]);
        let mut onward = BTreeMap::from([(goal, goal)]);
        let mut queue = VecDeque::from([goal]);
        while let Some(node) = queue.pop_front() {
            let mut near: Vec<_> = self.links_of(node, 0).collect();
            near.sort_by_key(|(_, weight)| std::cmp::Reverse(score(*weight)));
            for (next, _) in near.into_iter().filter(|(_, weight)| score(*weight) >= Some(least)) {
                onward.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    node
                });
            }
        }
        let (mut node, mut path) = (start, Vec::new());
        while node != goal {
            let next = *onward.get(&node)?;
            path.push(self.bridge(node, next));
            node = next;
        }
        Some(path)
    }

    /// The best link between the two entities, if any is not a ban.
    pub fn strongest_link(&self) -> Option<Bridge<'a>> {
        let scored =
            self.across().filter_map(|(from, to, weight)| Some((score(weight)?, from, to)));
        scored.max().map(|(_, from, to)| self.bridge(from, to))
    }

    /// Two senses that are barred from each other for the documents that they share.
    pub fn ban(&self) -> Option<Bridge<'a>> {
        let (from, to, _) = self.across().find(|(_, _, weight)| *weight == Weight::CannotLink)?;
        Some(self.bridge(from, to))
    }

    pub fn conflict(&self) -> Option<[&'a NamedChain; 2]> {
        let traits =
            |chain: &NamedChain| self.news.matcher.name(&self.senses(chain).spelling).traits();
        self.find_pair(|one, other| traits(one).conflicts(&traits(other)))
    }

    /// A name of which each entity holds another sense.
    pub fn namesakes(&self) -> Option<[&'a NamedChain; 2]> {
        self.find_pair(|one, other| {
            one.name().id() == other.name().id() && !self.share_a_sense([one, other])
        })
    }

    fn find_pair(
        &self,
        fits: impl Fn(&NamedChain, &NamedChain) -> bool,
    ) -> Option<[&'a NamedChain; 2]> {
        let [left, right] = self.sides.each_ref().map(|side| side.values().rev());
        let mut pairs = left.flat_map(|one| right.clone().map(move |other| [one[0], other[0]]));
        pairs.find(|[one, other]| fits(one, other))
    }

    fn links_of(&self, node: Node, side: usize) -> impl Iterator<Item = (Node, Weight)> {
        let links = self.links.get(&node).into_iter().flatten();
        links
            .filter(move |(to, _)| self.sides[side].contains_key(to))
            .map(|(to, weight)| (*to, *weight))
    }

    fn across(&self) -> impl Iterator<Item = (Node, Node, Weight)> {
        let from = |&from| self.links_of(from, 1).map(move |(to, weight)| (from, to, weight));
        self.sides[0].keys().flat_map(from)
    }

    fn senses(&self, chain: &NamedChain) -> &NameSenses {
        &self.names[&chain.name().id()]
    }

    fn bridge(&self, from: Node, to: Node) -> Bridge<'a> {
        let chains = [&self.sides[0][&from], &self.sides[1][&to]];
        let ends = chains.map(|chains| chains[0]);
        let [one, other] = ends.map(|end| self.senses(end));
        let aliases = chains
            .map(|chains| BTreeSet::from_iter(chains.iter().flat_map(|chain| chain.aliases())));
        let mut telling = BTreeSet::from([one, other].map(|it| it.spelling.stem_form()));
        if !one.spelling.is_person() && aliases.iter().all(|aliases| aliases.is_disjoint(&telling))
        {
            telling = &aliases[0] & &aliases[1];
        }
        let witnesses = chains
            .into_iter()
            .flatten()
            .filter(|chain| chain.aliases().any(|alias| telling.contains(&alias)));
        Bridge {
            ends,
            weight: self.links[&from][&to],
            is_declared: self.news.likeness(one, other, false) == Some(Likeness::Declared),
            witnesses: witnesses.map(|chain| chain.key().doc).collect(),
        }
    }
}

impl Bridge<'_> {
    pub fn score(&self) -> Option<i16> {
        // Context can lift a score past certainty, which only serves to rank links.
        score(self.weight).map(|score| score.min(CERTAIN))
    }
}

fn score(weight: Weight) -> Option<i16> {
    match weight {
        Weight::Score(score) | Weight::SingleDocument { score, .. } => Some(score),
        Weight::CannotLink => None,
    }
}
