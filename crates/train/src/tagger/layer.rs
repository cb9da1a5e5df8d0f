//! A layer of the tagger in real numbers, which can learn. Its unit is one step of an activation.

use coreflow_annotate::network::StoredLayer;
use ndarray::{Array1, Array2, Axis};

/// A bias moves this many steps for each unit of the learning rate.
const BIAS_SCALE: f32 = 10.0;

pub struct Layer {
    pub dilation: usize,
    /// The input that stands for 0. Inputs are centred on it, or all weights would act as a bias.
    zero: f32,
    /// By input, then output.
    weights: Array2<f32>,
    biases: Array1<f32>,
    /// The weights' root mean square, to which their changes are in proportion.
    scale: f32,
    optimisers: [Adam; 2],
}

impl Layer {
    /// Only the first `outputs` are used.
    pub fn new(stored: &StoredLayer, outputs: usize, zero: f32) -> Self {
        let columns: Vec<_> = (0..outputs).map(|output| stored.output(output)).collect();
        let weights =
            Array2::from_shape_fn((columns[0].0.len(), outputs), |(n, m)| columns[m].0[n]);
        let biases = columns.iter().map(|(_, bias)| *bias).collect::<Array1<f32>>();
        Self {
            dilation: stored.dilation as usize,
            zero,
            biases: biases + zero * weights.sum_axis(Axis(0)),
            scale: weights.pow2().mean().unwrap_or(0.0).sqrt(),
            optimisers: [Adam::new(weights.len()), Adam::new(outputs)],
            weights,
        }
    }

    pub fn store(&self, stored: &mut StoredLayer) {
        for (output, (weights, bias)) in
            self.weights.columns().into_iter().zip(&self.biases).enumerate()
        {
            stored.set_output(
                output,
                &weights.to_vec(),
                bias - self.zero * weights.sum(),
                self.zero,
            );
        }
    }

    pub fn apply(&self, input: &Array2<f32>) -> Array2<f32> {
        (input - self.zero).dot(&self.weights) + &self.biases
    }

    /// Takes a step against the `gradient` of its outputs, and returns that of its input.
    pub fn learn(&mut self, input: &Array2<f32>, gradient: &Array2<f32>, rate: f32) -> Array2<f32> {
        let of_input = gradient.dot(&self.weights.t());
        let of_weights = (input - self.zero).t().dot(gradient);
        let [weights, biases] = &mut self.optimisers;
        weights.step(&mut self.weights, &of_weights, rate * self.scale);
        biases.step(&mut self.biases, &gradient.sum_axis(Axis(0)), rate * BIAS_SCALE);
        of_input
    }
}

/// Kingma and Ba's optimiser, for one array.
pub struct Adam {
    /// The running means of each gradient and of its square.
    moments: Vec<[f32; 2]>,
    steps: i32,
}

impl Adam {
    const DECAYS: [f32; 2] = [0.9, 0.99];
    /// A gradient far below this moves nothing.
    const NEGLIGIBLE: f32 = 1e-4;

    pub fn new(size: usize) -> Self {
        Self { moments: vec![[0.0; 2]; size], steps: 0 }
    }

    pub fn step<'a>(
        &mut self,
        values: impl IntoIterator<Item = &'a mut f32>,
        gradients: impl IntoIterator<Item = &'a f32>,
        rate: f32,
    ) {
        self.steps += 1;
        let [first, second] = Self::DECAYS.map(|decay| 1.0 / (1.0 - decay.powi(self.steps)));
        for ((value, &gradient), [mean, square]) in
            values.into_iter().zip(gradients).zip(&mut self.moments)
        {
            *mean += (1.0 - Self::DECAYS[0]) * (gradient - *mean);
            *square += (1.0 - Self::DECAYS[1]) * (gradient * gradient - *square);
            *value -= rate * *mean * first / ((*square * second).sqrt() + Self::NEGLIGIBLE);
        }
    }
}
