//! Logistic regression on a few dozen features, fitted exactly by Newton's method.

const STEPS: usize = 12;

#[derive(Clone)]
pub struct Observation {
    pub features: Vec<(usize, f32)>,
    /// From 0 to 1.
    pub target: f32,
    pub weight: f32,
}

/// `size` weights. `penalty` is that on the square of each.
pub fn fit(observations: &[Observation], size: usize, penalty: f64) -> Vec<f32> {
    let mut weights = vec![0.0; size];
    for _ in 0..STEPS {
        // The Hessian, with the gradient as its last column.
        let mut system = vec![vec![0.0; size + 1]; size];
        for (at, row) in system.iter_mut().enumerate() {
            (row[at], row[size]) = (penalty, penalty * weights[at]);
        }
        for Observation { features, target, weight } in observations {
            let logit: f64 =
                features.iter().map(|&(at, value)| weights[at] * f64::from(value)).sum();
            let probability = 1.0 / (1.0 + (-logit).exp());
            for &(row, value) in features {
                let value = f64::from(value * weight);
                system[row][size] += value * (probability - f64::from(*target));
                for &(column, other) in features {
                    system[row][column] +=
                        value * f64::from(other) * probability * (1.0 - probability);
                }
            }
        }
        weights.iter_mut().zip(solve(system)).for_each(|(weight, step)| *weight -= step);
    }
    weights.into_iter().map(|weight| (weight * 100.0).round() as f32 / 100.0).collect()
}

/// Gauss-Jordan elimination. The penalty keeps the matrix positive definite, so no pivot is 0.
fn solve(mut system: Vec<Vec<f64>>) -> Vec<f64> {
    for at in 0..system.len() {
        let pivot: Vec<_> = system[at].iter().map(|value| value / system[at][at]).collect();
        for row in &mut system {
            let factor = row[at];
            row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= factor * pivot);
        }
        system[at] = pivot;
    }
    system.iter().map(|row| row[row.len() - 1]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weights_are_the_logits_of_the_targets() {
        let observe = |features: &[usize], target| Observation {
            features: features.iter().map(|&at| (at, 1.0)).collect(),
            target,
            weight: 1.0,
        };
        // ln(1/4) and ln(9) - ln(1/4).
        assert_eq!(fit(&[observe(&[0], 0.2), observe(&[0, 1], 0.9)], 2, 1e-9), [-1.39, 3.58]);
    }
}
