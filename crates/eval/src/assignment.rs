//! The heaviest one-to-one matching in a sparse bipartite graph, which CEAF needs.
//!
//! This is the Hungarian method by shortest augmenting paths, on adjacency lists. A search stays
//! within its row's component and stops at the nearest free column, so one giant component costs
//! far less than the cube of its size that a dense matrix would.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy)]
pub struct WeightedColumn {
    pub column: usize,
    pub weight: i64,
}

/// The greatest total weight of edges that share no row and no column.
pub fn heaviest_matching(mut rows: Vec<Vec<WeightedColumn>>, columns: usize) -> i64 {
    // A worthless column of its own lets each row stay unmatched.
    for (row, edges) in rows.iter_mut().enumerate() {
        edges.push(WeightedColumn { column: columns + row, weight: 0 });
    }
    // In file order, a long path of overlapping clusters could be walked again for every row.
    fastrand::Rng::with_seed(0).shuffle(&mut rows);
    let mut matching = Matching {
        columns: vec![Column::default(); columns + rows.len()],
        column_of: vec![None; rows.len()],
        rows,
    };
    for row in 0..matching.rows.len() {
        matching.add(row);
    }
    matching.columns.iter().filter_map(|column| column.holder).map(|edge| edge.weight).sum()
}

/// Invariant: each matched row holds a column whose weight less its price is the best it can get.
struct Matching {
    rows: Vec<Vec<WeightedColumn>>,
    columns: Vec<Column>,
    column_of: Vec<Option<usize>>,
}

#[derive(Clone, Default)]
struct Column {
    price: i64,
    holder: Option<RowEdge>,
    /// The row whose search last came here; `distance` and `reached_by` belong to that search.
    search: Option<usize>,
    distance: i64,
    reached_by: RowEdge,
}

#[derive(Clone, Copy, Default)]
struct RowEdge {
    row: usize,
    weight: i64,
}

impl Matching {
    fn add(&mut self, start: usize) {
        let (free, passed) = self.nearest_free_column(start);
        let length = self.columns[free].distance;
        for column in passed {
            let column = &mut self.columns[column];
            column.price += length - column.distance;
        }
        let mut vacant = Some(free);
        while let Some(column) = vacant {
            let claim = self.columns[column].reached_by;
            self.columns[column].holder = Some(claim);
            vacant = self.column_of[claim.row].replace(column);
        }
    }

    /// Dijkstra's search. Also returns the held columns that were settled on the way.
    fn nearest_free_column(&mut self, start: usize) -> (usize, Vec<usize>) {
        let (mut queue, mut passed) = (BinaryHeap::new(), Vec::new());
        let (mut row, mut base) = (start, 0);
        let (mut nearest, mut bound) = (0, i64::MAX);
        loop {
            for edge in &self.rows[row] {
                let column = &mut self.columns[edge.column];
                let distance = base + column.price - edge.weight;
                let known = column.search == Some(start) && column.distance <= distance;
                if known || distance >= bound {
                    continue;
                }
                (column.search, column.distance) = (Some(start), distance);
                column.reached_by = RowEdge { row, weight: edge.weight };
                match column.holder {
                    None => (nearest, bound) = (edge.column, distance),
                    // Ties are common, and taking them breadth first keeps paths short.
                    Some(held) => {
                        queue.push(Reverse((
                            distance,
                            passed.len(),
                            edge.column,
                            held.row,
                            held.weight,
                        )));
                    }
                }
            }
            (row, base) = loop {
                match queue.pop() {
                    Some(Reverse((distance, _, column, holder, weight))) if distance < bound => {
                        if distance == self.columns[column].distance {
                            passed.push(column);
                            break (holder, distance + weight - self.columns[column].price);
                        }
                    }
                    _ => return (nearest, passed),
                }
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_trying_all(rows: &[Vec<WeightedColumn>], taken: u32) -> i64 {
        let Some((edges, rest)) = rows.split_first() else { return 0 };
        let free = edges.iter().filter(|edge| taken & (1 << edge.column) == 0);
        free.map(|edge| edge.weight + by_trying_all(rest, taken | (1 << edge.column)))
            .fold(by_trying_all(rest, taken), i64::max)
    }

    #[test]
    fn it_equals_exhaustive_search() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (columns, heaviest) = (random.usize(1..8), random.i64(1..30));
            let mut rows = vec![Vec::new(); random.usize(0..8)];
            for edges in &mut rows {
                for column in 0..columns {
                    if random.bool() {
                        edges.push(WeightedColumn { column, weight: random.i64(1..=heaviest) });
                    }
                }
            }
            assert_eq!(heaviest_matching(rows.clone(), columns), by_trying_all(&rows, 0));
        }
    }
}
