//! Goes on training the network by gradient descent. It mirrors the annotator's `Encoder`.

use coreflow_annotate::network::{
    INPUT_WIDTH, Input, Model, NAT, NGRAM_INPUTS, NGRAM_WIDTH, NameType, Part, TAGS, Tagger, ZERO,
};
use hashbrown::HashMap;
use ndarray::{Array1, Array2, Axis, Zip, s};

use super::corpus::{Corpus, Passage};
use super::layer::{Adam, Layer};

const UNITS_A_BATCH: usize = 300;
/// Few sentences are learnt many times over, and many twice.
const WANTED_STEPS: usize = 300;
const EPOCHS: (usize, usize) = (2, 20);
/// The most that a weight moves in a step, against the usual size of its layer's weights.
const RATE: f32 = 0.003;
/// An n-gram's vector moves this many steps for each unit of the rate.
const NGRAM_SCALE: f32 = 150.0;
/// The built-in network saw more names than plain text has, and its scores are fitted to that.
const OUTSIDE_WEIGHT: f32 = 0.6;
const EARLY_WEIGHT: f32 = 0.25;
/// The share of hidden values that each step leaves out, so that few sentences are not learnt by rote.
const DROPOUT: f32 = 0.15;

/// A unit as the network reads it.
struct Example {
    input: Input,
    /// A bit for each tag that its label allows.
    allowed: u16,
    /// The number of its passage, beyond which it sees nothing.
    passage: usize,
}

/// `unlabelled` is what a unit outside all names allows.
fn examples(tagger: &Tagger, number: usize, passage: &Passage, unlabelled: u16) -> Vec<Example> {
    let example = |input| Example { input, allowed: unlabelled, passage: number };
    let mut units: Vec<_> = tagger.inputs(&passage.text).into_iter().map(example).collect();
    for (span, name_type) in &passage.names {
        let is_in_name = |&place: &usize| {
            let unit = &units[place].input.span;
            unit.start < span.end && span.start < unit.end
        };
        let mut places = (0..units.len()).filter(is_in_name);
        let Some(first) = places.next() else { continue };
        let name = first..places.next_back().unwrap_or(first) + 1;
        for place in name.clone() {
            units[place].allowed = 1 << name_type.tag(Part::at(place, &name));
        }
    }
    units
}

/// `tagger` is that of the `model` as it is.
pub fn adapt(tagger: &Tagger, corpora: &[Corpus], model: &mut Model) {
    let mut passages = Vec::new();
    for corpus in corpora {
        let unmarked = NameType::ALL.into_iter().filter(|&name_type| !corpus.marks(name_type));
        let unlabelled =
            unmarked.fold(1, |tags, name_type| tags | 0b1111 << name_type.tag(Part::Beginning));
        passages.extend(corpus.passages.iter().map(|passage| (passage, unlabelled)));
    }
    let units: usize = passages.iter().map(|(passage, _)| tagger.inputs(&passage.text).len()).sum();
    let batches = units.div_ceil(UNITS_A_BATCH).max(1);
    let epochs = WANTED_STEPS.div_ceil(batches).clamp(EPOCHS.0, EPOCHS.1);
    let (mut network, mut random) = (Network::new(model), fastrand::Rng::with_seed(1));
    for epoch in 0..epochs {
        random.shuffle(&mut passages);
        let all = passages.iter().enumerate();
        let mut all =
            all.flat_map(|(number, &(passage, tags))| examples(tagger, number, passage, tags));
        for step in epoch * batches..(epoch + 1) * batches {
            let batch: Vec<_> = all.by_ref().take(UNITS_A_BATCH).collect();
            let progress = (step + 1) as f32 / (epochs * batches + 1) as f32;
            network.learn(&batch, RATE * (10.0 * progress).min(1.0 - progress), &mut random);
        }
    }
    network.store(model);
}

struct Network {
    /// What has been added to the vectors of n-grams.
    ngrams: HashMap<u32, (Array1<f32>, Adam)>,
    /// Pairs of a hidden layer and the layer after it. The first makes the units' vectors.
    pairs: Vec<[Layer; 2]>,
    head: Layer,
    /// With the number of blocks before it, and the score above which a unit goes on.
    exit: Option<(Layer, usize, f32)>,
}

/// What the backward pass needs of a pair of layers.
struct Trace {
    input: Array2<f32>,
    hidden: Array2<f32>,
    /// The derivative of each hidden value by its sum.
    slopes: Array2<f32>,
}

/// A batch's residual stream before a layer reads it, and the rows that the layer works out.
#[derive(Clone)]
struct Stream<'a> {
    sums: Array2<f32>,
    rows: Vec<usize>,
    batch: &'a [Example],
}

/// The integer network rounds down, which loses half a step on average.
fn activate(sum: f32) -> f32 {
    (sum - 0.5).clamp(0.0, 127.0)
}

fn slope(sum: f32) -> f32 {
    f32::from((0.5..127.5).contains(&sum))
}

impl Stream<'_> {
    /// For each row and tap, the row that it reads, if any.
    fn taps(&self, dilation: usize) -> impl Iterator<Item = (usize, usize, usize)> {
        let taps = if dilation == 0 { 1 } else { 3 };
        self.rows.iter().enumerate().flat_map(move |(place, &row)| {
            (0..taps).filter_map(move |tap| {
                let read = (row + tap * dilation).checked_sub(dilation)?;
                (self.batch.get(read)?.passage == self.batch[row].passage)
                    .then_some((place, tap, read))
            })
        })
    }

    fn gather(&self, dilation: usize) -> Array2<f32> {
        let (width, taps) = (self.sums.ncols(), if dilation == 0 { 1 } else { 3 });
        let mut input = Array2::zeros((self.rows.len(), taps * width));
        for (place, tap, read) in self.taps(dilation) {
            let mut part = input.slice_mut(s![place, tap * width..(tap + 1) * width]);
            part.zip_mut_with(&self.sums.row(read), |value, &sum| *value = activate(sum));
        }
        input
    }

    /// Adds the gradient of what was gathered to that of the stream.
    fn scatter(&self, dilation: usize, of_input: &Array2<f32>, gradient: &mut Array2<f32>) {
        let width = self.sums.ncols();
        for (place, tap, read) in self.taps(dilation) {
            Zip::from(gradient.row_mut(read))
                .and(of_input.slice(s![place, tap * width..(tap + 1) * width]))
                .and(self.sums.row(read))
                .for_each(|total, &part, &sum| *total += part * slope(sum));
        }
    }
}

impl Network {
    fn new(model: &Model) -> Self {
        let head = |stored| Layer::new(stored, TAGS, ZERO.into());
        let layers = &model.network.layers;
        let pairs = layers.as_chunks().0.iter().map(|[first, second]| {
            [(first, ZERO), (second, 0)]
                .map(|(stored, zero)| Layer::new(stored, stored.biases.len(), zero.into()))
        });
        Self {
            ngrams: HashMap::new(),
            pairs: pairs.collect(),
            head: head(&layers[layers.len() - 1]),
            exit: (model.exit.as_ref())
                .map(|exit| (head(&exit.head), exit.after_blocks as usize, exit.below as f32)),
        }
    }

    fn store(&self, model: &mut Model) {
        let layers = self.pairs.iter().flatten().chain([&self.head]);
        layers.zip(&mut model.network.layers).for_each(|(layer, stored)| layer.store(stored));
        if let Some(((head, ..), stored)) = self.exit.as_ref().zip(model.exit.as_mut()) {
            head.store(&mut stored.head);
        }
        let vectors = model.network.ngram_vectors.to_mut().as_chunks_mut::<NGRAM_WIDTH>().0;
        for (&row, (added, _)) in &self.ngrams {
            for (byte, added) in vectors[row as usize].iter_mut().zip(added) {
                *byte = ((f32::from(byte.cast_signed()) + added).round() as i8).cast_unsigned();
            }
        }
    }

    fn learn(&mut self, batch: &[Example], rate: f32, random: &mut fastrand::Rng) {
        let inputs: Vec<&Input> = batch.iter().map(|example| &example.input).collect();
        let (words, vectors) = forward(&self.pairs[0], self.values(&inputs), random);
        let sums = vectors.mapv(|sum| sum.clamp(-127.0, 128.0) + f32::from(ZERO));
        let mut stream = Stream { sums, rows: (0..inputs.len()).collect(), batch };
        let (mut blocks, mut early) = (Vec::new(), None);
        for (done, pair) in self.pairs[1..].iter().enumerate() {
            if let Some((head, _, below)) = self.exit.as_mut().filter(|exit| exit.1 == done) {
                let (scores, gradient) = learn_head(head, &stream, rate);
                let may_be_name = |row: usize| {
                    scores.row(row).iter().skip(1).any(|score| score - scores[[row, 0]] > *below)
                };
                stream.rows.retain(|&row| batch[row].allowed & 1 == 0 || may_be_name(row));
                early = Some((done, gradient));
            }
            let (trace, added) = forward(pair, stream.gather(pair[0].dilation), random);
            blocks.push((stream.clone(), trace));
            for (&row, added) in stream.rows.iter().zip(added.rows()) {
                stream.sums.row_mut(row).scaled_add(1.0, &added);
            }
        }

        let (_, mut gradient) = learn_head(&mut self.head, &stream, rate);
        for (done, (pair, (stream, trace))) in
            self.pairs[1..].iter_mut().zip(&blocks).enumerate().rev()
        {
            let of_input = backward(pair, trace, &gradient.select(Axis(0), &stream.rows), rate);
            stream.scatter(pair[0].dilation, &of_input, &mut gradient);
            if let Some((_, of_exit)) = early.as_ref().filter(|early| early.0 == done) {
                gradient.scaled_add(EARLY_WEIGHT, of_exit);
            }
        }
        gradient.zip_mut_with(&vectors, |gradient, sum| *gradient *= f32::from(sum.abs() < 127.0));
        let of_values = backward(&mut self.pairs[0], &words, &gradient, rate);
        self.learn_ngrams(&inputs, &of_values, rate);
    }

    fn values(&self, inputs: &[&Input]) -> Array2<f32> {
        let mut values = Array2::from_shape_fn((inputs.len(), INPUT_WIDTH), |(row, n)| {
            inputs[row].values[n].into()
        });
        for (input, mut sums) in
            inputs.iter().zip(values.slice_mut(s![.., NGRAM_INPUTS]).rows_mut())
        {
            input
                .ngrams
                .iter()
                .filter_map(|row| self.ngrams.get(row))
                .for_each(|(added, _)| sums += added);
            sums.mapv_inplace(|sum: f32| sum.clamp(1.0, 127.0));
        }
        values
    }

    fn learn_ngrams(&mut self, inputs: &[&Input], of_values: &Array2<f32>, rate: f32) {
        let zeros = || Array1::<f32>::zeros(NGRAM_WIDTH);
        let mut gradients = HashMap::new();
        for (input, gradient) in inputs.iter().zip(of_values.slice(s![.., NGRAM_INPUTS]).rows()) {
            input
                .ngrams
                .iter()
                .for_each(|&row| *gradients.entry(row).or_insert_with(zeros) += &gradient);
        }
        for (row, gradient) in gradients {
            let (added, adam) =
                self.ngrams.entry(row).or_insert_with(|| (zeros(), Adam::new(NGRAM_WIDTH)));
            adam.step(added, &gradient, rate * NGRAM_SCALE);
        }
    }
}

fn forward(
    [first, second]: &[Layer; 2],
    input: Array2<f32>,
    random: &mut fastrand::Rng,
) -> (Trace, Array2<f32>) {
    let sums = first.apply(&input);
    let kept = sums.mapv(|_| f32::from(random.f32() >= DROPOUT) / (1.0 - DROPOUT));
    let (hidden, slopes) = (sums.mapv(activate) * &kept, sums.mapv(slope) * &kept);
    let output = second.apply(&hidden);
    (Trace { input, hidden, slopes }, output)
}

/// From the gradient of a pair's output to that of its input. Both layers learn on the way.
fn backward(
    [first, second]: &mut [Layer; 2],
    trace: &Trace,
    gradient: &Array2<f32>,
    rate: f32,
) -> Array2<f32> {
    let of_sums = second.learn(&trace.hidden, gradient, rate) * &trace.slopes;
    first.learn(&trace.input, &of_sums, rate)
}

/// The scores of the stream's rows, and the stream's gradient. The loss is the negative log
/// probability of the allowed tags together.
fn learn_head(head: &mut Layer, stream: &Stream, rate: f32) -> (Array2<f32>, Array2<f32>) {
    let input = stream.gather(0);
    let scores = head.apply(&input);
    let mut of_scores = Array2::zeros(scores.raw_dim());
    for ((mut gradient, scores), &row) in
        of_scores.rows_mut().into_iter().zip(scores.rows()).zip(&stream.rows)
    {
        let softmax = |tags: u16| {
            let score =
                |tag: usize| if tags >> tag & 1 == 1 { scores[tag] } else { f32::NEG_INFINITY };
            let best = (0..TAGS).map(score).fold(f32::NEG_INFINITY, f32::max);
            let odds = Array1::from_shape_fn(TAGS, |tag| ((score(tag) - best) / NAT as f32).exp());
            &odds / odds.sum()
        };
        let allowed = stream.batch[row].allowed;
        let weight = if allowed & 1 == 1 { OUTSIDE_WEIGHT } else { 1.0 };
        gradient.assign(&((softmax(u16::MAX) - softmax(allowed)) * (weight / NAT as f32)));
    }
    let mut gradient = Array2::zeros(stream.sums.raw_dim());
    stream.scatter(0, &head.learn(&input, &of_scores, rate), &mut gradient);
    (scores, gradient)
}
