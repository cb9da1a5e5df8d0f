//! How the clusters of two partitions overlap, and the metrics that follow from that alone.
//!
//! An item may be in one partition only. The definitions are then those of the reference scorer
//! (Pradhan et al. 2014; Luo et al. 2014 for BLANC).

use super::assignment::{WeightedColumn, heaviest_matching};
use super::score::ScoreCounts;

/// Similarities become integers of this scale, so that ties in the matching are exact.
const SIMILARITY_SCALE: f64 = (1u64 << 36) as f64;

pub struct ContingencyTable {
    key_sizes: Vec<usize>,
    response_sizes: Vec<usize>,
    cells: Vec<Cell>,
}

/// The items that a key cluster shares with a response cluster; never none.
struct Cell {
    key: usize,
    response: usize,
    items: usize,
}

impl ContingencyTable {
    /// Takes each item's cluster in the key and in the response. Clusters are small numbers.
    pub fn new(items: impl IntoIterator<Item = (Option<usize>, Option<usize>)>) -> Self {
        let (mut key_sizes, mut response_sizes, mut both) = (Vec::new(), Vec::new(), Vec::new());
        for (key, response) in items {
            for (cluster, sizes) in [(key, &mut key_sizes), (response, &mut response_sizes)] {
                if let Some(cluster) = cluster {
                    sizes.resize(sizes.len().max(cluster + 1), 0);
                    sizes[cluster] += 1;
                }
            }
            both.extend(key.zip(response));
        }
        both.sort_unstable();
        let cell =
            |run: &[(usize, usize)]| Cell { key: run[0].0, response: run[0].1, items: run.len() };
        Self { key_sizes, response_sizes, cells: both.chunk_by(PartialEq::eq).map(cell).collect() }
    }

    /// The items that both sides have, whatever their clusters.
    pub fn items(&self) -> ScoreCounts {
        self.tally(self.over_cells(|cell| cell.items as f64), |size| size as f64)
    }

    /// Vilain et al. 1995: the fewest links that span each cluster.
    pub fn muc(&self) -> ScoreCounts {
        self.tally(self.over_cells(|cell| (cell.items - 1) as f64), |size| (size - 1) as f64)
    }

    /// Bagga and Baldwin 1998: for each item, the share of its cluster that the other side agrees on.
    pub fn b_cubed(&self) -> ScoreCounts {
        let credit = |cell: &Cell, size: usize| (cell.items as f64).powi(2) / size as f64;
        ScoreCounts {
            right: self.over_cells(|cell| credit(cell, self.response_sizes[cell.response])),
            recalled: self.over_cells(|cell| credit(cell, self.key_sizes[cell.key])),
            ..self.items()
        }
    }

    /// B³ over the items of the `targets` among the key's clusters (Green et al. 2011, A.4). Other
    /// items in their response clusters count against precision, each as `weight` of an item.
    pub fn b_cubed_target(&self, targets: &[bool], weight: f64) -> ScoreCounts {
        let mut sizes = vec![0.0; self.response_sizes.len()];
        for cell in &self.cells {
            sizes[cell.response] +=
                cell.items as f64 * if targets[cell.key] { 1.0 } else { weight };
        }
        let mut tally = ScoreCounts::default();
        for cell in self.cells.iter().filter(|cell| targets[cell.key]) {
            let items = cell.items as f64;
            tally += ScoreCounts {
                right: items * items / sizes[cell.response],
                response: items,
                recalled: items * items / self.key_sizes[cell.key] as f64,
                key: items,
            };
        }
        tally
    }

    /// Luo 2005, φ3: the items shared under the best one-to-one pairing of clusters.
    pub fn ceaf_mentions(&self) -> ScoreCounts {
        self.tally(self.best_pairing(|cell| cell.items as i64) as f64, |size| size as f64)
    }

    /// Luo 2005, φ4: as `ceaf_mentions`, but every cluster weighs the same.
    pub fn ceaf_entities(&self) -> ScoreCounts {
        let dice = |cell: &Cell| {
            let sizes = self.key_sizes[cell.key] + self.response_sizes[cell.response];
            (SIMILARITY_SCALE * 2.0 * cell.items as f64 / sizes as f64).round() as i64
        };
        self.tally(self.best_pairing(dice) as f64 / SIMILARITY_SCALE, |_| 1.0)
    }

    /// The pairs of items in one cluster: one half of BLANC.
    pub fn pairs_together(&self) -> ScoreCounts {
        self.tally(self.over_cells(|cell| pairs(cell.items)), pairs)
    }

    /// The pairs of items in different clusters: the other half.
    pub fn pairs_apart(&self) -> ScoreCounts {
        let mut shared_by_key = vec![0; self.key_sizes.len()];
        let mut shared_by_response = vec![0; self.response_sizes.len()];
        for cell in &self.cells {
            shared_by_key[cell.key] += cell.items;
            shared_by_response[cell.response] += cell.items;
        }
        let apart = |sizes: &[usize]| pairs(sizes.iter().sum()) - over_clusters(sizes, pairs);
        let separated_by_key_alone =
            over_clusters(&shared_by_response, pairs) - self.pairs_together().right;
        let common = apart(&shared_by_key) - separated_by_key_alone;
        ScoreCounts::shared(common, apart(&self.key_sizes), apart(&self.response_sizes))
    }

    /// Meilă's variation of information in nats, and that over the key's entropy (Reichart and
    /// Rappoport 2009). Both sides must hold the same items.
    pub fn variation_of_information(&self) -> (f64, f64) {
        let total = self.items().key;
        let surprise = |part: usize, whole: f64| part as f64 / total * (whole / part as f64).ln();
        let variation = self.over_cells(|cell| {
            surprise(cell.items, self.key_sizes[cell.key] as f64)
                + surprise(cell.items, self.response_sizes[cell.response] as f64)
        });
        let entropy = over_clusters(&self.key_sizes, |size| surprise(size, total));
        (variation, if entropy > 0.0 { variation / entropy } else { variation })
    }

    fn best_pairing(&self, similarity: impl Fn(&Cell) -> i64) -> i64 {
        let mut rows = vec![Vec::new(); self.key_sizes.len()];
        for cell in &self.cells {
            rows[cell.key].push(WeightedColumn { column: cell.response, weight: similarity(cell) });
        }
        heaviest_matching(rows, self.response_sizes.len())
    }

    fn over_cells(&self, value: impl Fn(&Cell) -> f64) -> f64 {
        self.cells.iter().fold(0.0, |sum, cell| sum + value(cell))
    }

    fn tally(&self, common: f64, worth: fn(usize) -> f64) -> ScoreCounts {
        let whole = |sizes| over_clusters(sizes, worth);
        ScoreCounts::shared(common, whole(&self.key_sizes), whole(&self.response_sizes))
    }
}

fn over_clusters(sizes: &[usize], value: impl Fn(usize) -> f64) -> f64 {
    sizes.iter().filter(|size| **size > 0).fold(0.0, |sum, size| sum + value(*size))
}

fn pairs(items: usize) -> f64 {
    items as f64 * items.saturating_sub(1) as f64 / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pair_counts_equal_those_from_listing_every_pair() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..300 {
            let mut cluster = || random.usize(0..5).checked_sub(1);
            let items: Vec<_> = (0..12).map(|_| (cluster(), cluster())).collect();
            let listed = |together: bool| {
                let holds = |one: Option<usize>, other: Option<usize>| {
                    one.zip(other).is_some_and(|(one, other)| (one == other) == together)
                };
                let mut tally = ScoreCounts::default();
                for (index, one) in items.iter().enumerate() {
                    for other in &items[..index] {
                        let (key, response) = (holds(one.0, other.0), holds(one.1, other.1));
                        tally += ScoreCounts::shared(
                            (key && response).into(),
                            key.into(),
                            response.into(),
                        );
                    }
                }
                tally
            };
            let overlap = ContingencyTable::new(items.iter().copied());
            assert_eq!(overlap.pairs_together(), listed(true));
            assert_eq!(overlap.pairs_apart(), listed(false));
        }
    }
}
