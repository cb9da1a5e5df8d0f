//! Unit tests of the rounds, on graphs that are written out by hand.

use coreflow_core::document::{EntityType, Lang};
use coreflow_names::{Matcher, NameKey, Traits};

use crate::edge::{Edge, Weight};
use crate::rounds::{GraphUpdate, Round, file};
use crate::scratch::play;
use crate::{Cluster, Node, NodeKey, Rank, Settings};

fn full(name: u64, stories: u64) -> Node {
    Node::new(Rank::new(true, stories), NodeKey { name, sense: 0 })
}

fn short(name: u64, stories: u64) -> Node {
    Node::new(Rank::new(false, stories), NodeKey { name, sense: 0 })
}

/// The names in each cluster after all rounds.
fn clusters(edges: &[(Node, Node, Weight)], traits: impl Fn(Node) -> Traits) -> Vec<Vec<u64>> {
    let mut updates = Vec::new();
    for &(from, to, weight) in edges {
        updates.extend(file(from, to, Edge { from, to, weight }));
        let alone = |node| (node, GraphUpdate::Cluster(Cluster::alone(node, traits(node))));
        updates.extend([from, to].map(alone));
    }
    let updates = Round::schedule(&Settings::default()).into_iter().fold(updates, play);
    let clusters = updates.into_iter().filter_map(|(_, update)| match update {
        GraphUpdate::Cluster(cluster) => {
            let mut names: Vec<_> = cluster.members.iter().map(|it| it.node.key().name).collect();
            names.sort_unstable();
            Some(names)
        }
        GraphUpdate::Edge(..) => None,
    });
    let mut clusters: Vec<_> = clusters.collect();
    clusters.sort();
    clusters
}

fn plain(edges: &[(Node, Node, Weight)]) -> Vec<Vec<u64>> {
    clusters(edges, |_| Traits::default())
}

#[test]
fn a_short_name_joins_the_better_of_two_full_ones_and_does_not_bridge_them() {
    let surname = short(3, 100);
    let edges =
        [(surname, full(1, 4), Weight::Score(700)), (surname, full(2, 4), Weight::Score(900))];
    assert_eq!(plain(&edges), [vec![1], vec![2, 3]]);
}

#[test]
fn a_stray_name_bridges_small_clusters_but_not_large_ones() {
    let bridged = |stories| {
        let stray = full(3, 1);
        let [one, other] = [full(1, stories), full(2, stories)];
        plain(&[(stray, one, Weight::Score(950)), (stray, other, Weight::Score(800))]).len()
    };
    assert_eq!([bridged(2), bridged(64)], [1, 2]);
}

#[test]
fn a_well_attested_short_name_does_not_follow_a_stray_into_a_large_cluster() {
    let stray = full(2, 1);
    // The stray joins in the first round, or in the same round as the short name.
    for score in [950, 700] {
        let edges =
            [(stray, full(1, 64), Weight::Score(score)), (short(3, 64), stray, Weight::Score(950))];
        assert_eq!(plain(&edges).len(), 2);
    }
}

#[test]
fn a_short_name_does_not_ride_on_a_rarer_span_that_only_may_be_somebody() {
    let (person, span, word) = (full(1, 256), full(2, 32), short(3, 128));
    let with =
        |score| plain(&[(span, person, Weight::Score(score)), (word, span, Weight::Score(950))]);
    assert_eq!(with(700), [vec![1, 2], vec![3]]);
    assert_eq!(with(1000), [[1, 2, 3]]);
}

#[test]
fn one_document_moves_only_a_small_cluster() {
    let alias = Weight::SingleDocument { score: 900, witness: 7 };
    assert_eq!(plain(&[(full(1, 2), full(2, 64), alias)]), [[1, 2]]);
    assert_eq!(plain(&[(full(1, 8), full(2, 64), alias)]), [[1], [2]]);
}

#[test]
fn a_cannot_link_holds_against_a_third_name() {
    let (one, other, third) = (full(1, 2), full(2, 2), full(3, 8));
    let edges = [
        (one, third, Weight::Score(1000)),
        (other, third, Weight::Score(900)),
        (one, other, Weight::CannotLink),
    ];
    assert_eq!(plain(&edges), [vec![1, 3], vec![2]]);
}

#[test]
fn of_two_names_that_conflict_the_better_known_joins_their_common_form() {
    let matcher = Matcher::shipped();
    let traits = |node: Node| {
        let name = ["Osric Vane II", "Osric Vane III", "Osric Vane"][node.key().name as usize - 1];
        matcher.analyse(&NameKey::new(name, &EntityType::Person, Lang::ENGLISH)).traits()
    };
    let common = full(3, 64);
    let edges =
        [(full(1, 1), common, Weight::Score(925)), (full(2, 16), common, Weight::Score(900))];
    assert_eq!(clusters(&edges, traits), [vec![1], vec![2, 3]]);
}

#[test]
fn a_stray_with_a_wrong_gender_does_not_keep_two_usual_names_apart() {
    let matcher = Matcher::shipped();
    let traits = |node: Node| {
        let name = ["Mr Ilka Vane", "Mrs Ilka Vane", "Ilka Vane"][node.key().name as usize - 1];
        matcher.analyse(&NameKey::new(name, &EntityType::Person, Lang::ENGLISH)).traits()
    };
    let main = full(3, 256);
    let edges = [(full(1, 1), main, Weight::Score(950)), (full(2, 128), main, Weight::Score(700))];
    assert_eq!(clusters(&edges, traits), [vec![1], vec![2, 3]]);
}
