//! The best one-to-one pairing of two names' words.

use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;
use smallvec::SmallVec;

pub type Pairs = SmallVec<[(usize, usize); 8]>;

/// The (row, column) pairs of greatest total weight, one for each word of the shorter side.
pub fn assign(rows: usize, columns: usize, weight: &dyn Fn(usize, usize) -> i32) -> Pairs {
    if rows > columns {
        let turned = assign(columns, rows, &|row, column| weight(column, row));
        let mut pairs: Pairs = turned.into_iter().map(|(column, row)| (row, column)).collect();
        pairs.sort_unstable();
        return pairs;
    }
    // Most words want different partners, and then each can have its favourite.
    let mut pairs = Pairs::new();
    for row in 0..rows {
        let taken = |column: usize| pairs.iter().any(|pair| pair.1 == column);
        let appeal = |&column: &usize| (weight(row, column), !taken(column));
        match (0..columns).rev().max_by_key(appeal) {
            Some(column) if !taken(column) => pairs.push((row, column)),
            _ => {
                let weights = Matrix::from_fn(rows, columns, |(row, column)| weight(row, column));
                return kuhn_munkres(&weights).1.into_iter().enumerate().collect();
            }
        }
    }
    pairs
}
