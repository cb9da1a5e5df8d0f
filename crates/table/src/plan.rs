//! Which id each part of a region gets, and so which chains move. Nothing is changed yet, so a plan
//! also serves as a preview.
//!
//! The chains of a node that go by it are counted together, so a cluster that gains a spelling costs
//! nothing for its thousands of chains.

use std::ops::Range;
use std::sync::Arc;

use coreflow_core::correction::Correction;
use coreflow_core::keys::DocKey;
use hashbrown::HashSet;
use smallvec::SmallVec;

use crate::changes::Claim;
use crate::corrections::{Contradiction, Part, Parts};
use crate::ids::{At, EntityId};
use crate::inherit::{self, Overlap};
use crate::nodes::sort_key;
use crate::region::Region;
use crate::snapshot::{NodeSlot, Standing};
use crate::state::Table;

#[derive(Default)]
pub struct Plan {
    pub entities: Vec<Planned>,
    /// Each node with the entity that its chains go to.
    pub nodes: Vec<(NodeSlot, EntityId)>,
    /// The chains that do not, by their nodes.
    pub loose: Vec<(NodeSlot, At)>,
    /// In order. A new chain has one even if it stays where the chain that it replaces was.
    pub steps: Vec<Step>,
    /// How many chains go from each old entity to each new one, the most first.
    pub flows: Vec<(EntityId, EntityId)>,
    pub last_entity: u64,
    pub pinned: HashSet<At>,
    pub contradictions: Vec<(DocKey, Contradiction)>,
}

pub struct Planned {
    pub id: EntityId,
    pub nodes: SmallVec<[NodeSlot; 4]>,
    pub known: Option<Arc<Correction>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub chain: At,
    pub from: EntityId,
    pub to: EntityId,
}

/// Chains of one node that were in one entity, and are in one part now.
struct Share {
    first: At,
    node: NodeSlot,
    part: Part,
    old: EntityId,
    chains: usize,
    /// Their places among the single chains, unless these are the chains that go by the node.
    singles: Option<Range<usize>>,
}

impl Table {
    pub(crate) fn plan(&self, region: &Region, claims: &[Claim]) -> Plan {
        let parts = self.correct(region);
        let mut singles: Vec<_> =
            parts.of_chain.keys().map(|&it| (self.snapshot.row(it).node, it)).collect();
        let nodes = region.clusters.iter().flatten().copied();
        singles.extend(
            nodes.clone().flat_map(|node| self.nodes[node].loose.iter().map(move |&it| (node, it))),
        );
        singles.sort_unstable_by_key(|&(node, chain)| sort_key(node.into(), true, chain));
        singles.dedup();
        let rest_of = |node: NodeSlot| {
            let own = &singles[singles.partition_point(|it| it.0 < node)..];
            let own = &own[..own.partition_point(|it| it.0 == node)];
            let (chains, mut taken) = (&self.nodes[node].chains, own.iter().peekable());
            let rest = chains.iter().filter(move |&&it| taken.next_if(|own| own.1 == it).is_none());
            (rest.copied(), chains.len() - own.len())
        };
        let mut shares = Vec::<Share>::new();
        for (at, &(node, first)) in singles.iter().enumerate() {
            let (part, old) = (parts.of_chain_in(node, first), self.snapshot.row(first).entity);
            match shares.last_mut().filter(|it| (it.node, it.part, it.old) == (node, part, old)) {
                Some(Share { chains, singles: Some(run), .. }) => {
                    (*chains, run.end) = (*chains + 1, at + 1)
                }
                _ => shares.push(Share {
                    first,
                    node,
                    part,
                    old,
                    chains: 1,
                    singles: Some(at..at + 1),
                }),
            }
        }
        shares.extend(nodes.clone().filter_map(|node| {
            let ((mut rest, chains), old) = (rest_of(node), self.nodes[node].entity);
            (chains > 0).then_some(())?;
            Some(Share {
                first: rest.next()?,
                node,
                part: parts.of_node(node),
                old,
                chains,
                singles: None,
            })
        }));
        // Parts are numbered by their first chains, so that ids do not depend on the workers' pace.
        shares.sort_unstable_by_key(|share| share.first);
        let (mut numbers, mut plan) = (vec![None; parts.count()], Plan::default());
        for share in &shares {
            let number = *numbers[share.part].get_or_insert(plan.entities.len());
            if number == plan.entities.len() {
                let known = parts.known(share.part).cloned();
                plan.entities.push(Planned { id: EntityId::NONE, nodes: SmallVec::new(), known });
            }
            let own = &mut plan.entities[number].nodes;
            own.extend((own.last() != Some(&share.node)).then_some(share.node));
        }
        self.pass_ids_on(&mut plan, (&parts, &numbers), (region, &shares), claims);
        let id_of = |part: Part| numbers[part].map_or(EntityId::NONE, |it| plan.entities[it].id);
        for Share { node, part, old: from, singles: run, .. } in &shares {
            let (from, to) = (*from, id_of(*part));
            let step = |chain| Step { chain, from, to };
            let is_new = |&chain: &At| self.snapshot.row(chain).standing != Standing::InEntity;
            match run.clone().map(|run| singles[run].iter().map(|it| it.1)) {
                Some(chains) => {
                    plan.steps.extend(chains.filter(|it| from != to || is_new(it)).map(step))
                }
                None if from != to => plan.steps.extend(rest_of(*node).0.map(step)),
                None => {}
            }
        }
        plan.steps.sort_unstable_by_key(|step| step.chain);
        plan.nodes = nodes.map(|node| (node, id_of(parts.of_node(node)))).collect();
        singles.retain(|(_, chain)| parts.of_chain.contains_key(chain));
        Plan { loose: singles, pinned: parts.pinned, contradictions: parts.contradictions, ..plan }
    }

    /// Claims on live ids go first, then the largest overlaps, then claims on ended ids.
    fn pass_ids_on(
        &self,
        plan: &mut Plan,
        (parts, numbers): (&Parts, &[Option<usize>]),
        (region, shares): (&Region, &[Share]),
        claims: &[Claim],
    ) {
        let overlap = |old: EntityId, part: Part, chains| {
            Some(Overlap { old: old.some()?, new: numbers[part]?, chains })
        };
        let mut overlaps: Vec<_> =
            shares.iter().filter_map(|it| overlap(it.old, it.part, it.chains)).collect();
        // A name whose documents were all replaced in one epoch keeps its entity too.
        let alive: HashSet<_> = overlaps.iter().map(|overlap| overlap.old).collect();
        let nodes = region.clusters.iter().flatten().map(|&node| (self.nodes[node].entity, node));
        let emptied = nodes.filter(|(old, _)| !alive.contains(old));
        overlaps.extend(emptied.filter_map(|(old, node)| overlap(old, parts.of_node(node), 0)));
        inherit::rank(&mut overlaps);
        let in_region: HashSet<_> =
            region.clusters.iter().flatten().filter(|_| !claims.is_empty()).collect();
        let claimed = claims.iter().filter_map(|claim| {
            let chain = self.snapshot.locate(&claim.chain)?;
            in_region.get(&self.snapshot.row(chain).node)?;
            overlap(claim.entity, parts.of(chain), 0)
        });
        let (live, ended): (Vec<_>, Vec<_>) =
            claimed.partition(|claim| self.snapshot.entity(claim.old).is_some());
        let is_own = |claim: &Overlap<_>| {
            overlaps.iter().any(|it| (it.old, it.new) == (claim.old, claim.new))
        };
        let ranked = live.into_iter().filter(is_own).chain(overlaps.iter().copied()).chain(ended);
        inherit::heirs(ranked).for_each(|heir| plan.entities[heir.new].id = heir.old);
        plan.last_entity = self.snapshot.last_entity;
        for entity in &mut plan.entities {
            entity.nodes.sort_unstable();
            entity.nodes.dedup();
            if entity.id == EntityId::NONE {
                plan.last_entity += 1;
                entity.id = EntityId(plan.last_entity);
            }
        }
        let flows = overlaps.iter().filter(|overlap| overlap.chains > 0);
        plan.flows = flows.map(|overlap| (overlap.old, plan.entities[overlap.new].id)).collect();
    }
}
