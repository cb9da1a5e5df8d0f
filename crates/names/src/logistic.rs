//! Logistic regression with an L1 penalty, fitted by follow-the-regularised-leader.

const RATE: f32 = 0.1;

pub struct Example {
    /// Indices into the weights, with their values.
    pub features: Vec<(usize, f32)>,
    pub label: bool,
}

pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// `size` weights, of which a greater `l1` leaves more at zero. The same examples give the same
/// weights. A bias is a feature like any other.
pub fn fit(examples: &[Example], size: usize, l1: f32, epochs: usize) -> Vec<f32> {
    let weight = |(pull, squares): (f32, f32)| {
        -pull.signum() * (pull.abs() - l1).max(0.0) * RATE / (1.0 + squares.sqrt())
    };
    let mut state = vec![(0.0, 0.0); size];
    let mut order: Vec<_> = examples.iter().collect();
    let mut random = fastrand::Rng::with_seed(2011);
    for _ in 0..epochs {
        random.shuffle(&mut order);
        for example in &order {
            let terms = example.features.iter();
            let logit = terms.map(|&(index, value)| weight(state[index]) * value).sum();
            let error = sigmoid(logit) - f32::from(example.label);
            for &(index, value) in &example.features {
                let (pull, squares) = state[index];
                let gradient = error * value;
                let more = squares + gradient * gradient;
                let inertia = (more.sqrt() - squares.sqrt()) / RATE * weight((pull, squares));
                state[index] = (pull + gradient - inertia, more);
            }
        }
    }
    state.into_iter().map(weight).collect()
}
