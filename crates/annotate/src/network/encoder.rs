//! The network's arithmetic: a vector for each unit, then residual convolutions over the units.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use hashbrown::HashMap;

use super::features::{Features, NGRAM_ROWS};
use super::kernels::{Kernel, Layer, TILE_ROWS};
use super::model::{Exit, Model};
use super::tags::Scores;
use super::units::{Kind, Unit, Units};
use super::vocabulary::Vocabulary;
use super::weights::{FRACTION_BITS, TILE_WIDTH};

const SUBWORD_WIDTH: usize = 64;
pub const NGRAM_WIDTH: usize = 32;
/// Where a unit's input has the sum of its n-grams' vectors: after its subwords, and before its flags.
pub const NGRAM_INPUTS: Range<usize> = 4 * SUBWORD_WIDTH..4 * SUBWORD_WIDTH + NGRAM_WIDTH;
pub const INPUT_WIDTH: usize = NGRAM_INPUTS.end + 64;
const WIDTH: usize = 128;
/// The byte that stands for 0 among the inputs and in the residual stream.
pub const ZERO: u8 = 64;
/// Lower-case words further than this from any possible name are not read: a third of a text.
const READ_BEFORE: usize = 3;
const READ_AFTER: usize = 4;
/// The units that go through the layers together. Their sums fit the second-level cache.
const BATCH: usize = 768;
const CACHE_SLOTS: usize = 1 << 16;
/// Rows of zeros around the activations, for the widest convolution.
const MARGIN: usize = 4;

pub struct Encoder {
    subword_vectors: &'static [[u8; SUBWORD_WIDTH]],
    ngram_vectors: Cow<'static, [u8]>,
    word_layers: [Layer; 2],
    /// A convolution over the residual stream, and the layer that adds its result to the stream.
    blocks: Vec<[Layer; 2]>,
    exit: Option<Exit<Layer>>,
    head: Layer,
    kernel: Kernel,
    /// Tells this encoder's cached vectors from another's. It is never 0.
    number: usize,
}

/// A thread's buffers, and the vectors of the units that it met last. Zipf's law makes most of them hits.
#[derive(Default)]
struct Workspace {
    /// The number of the encoder that the cached vectors come from.
    owner: usize,
    keys: Vec<u64>,
    vectors: Vec<u8>,
    sums: Vec<i32>,
    other_sums: Vec<i32>,
    active: [Vec<u8>; 2],
    /// The residual stream as the layers read it, between margins.
    stream: Vec<u8>,
    /// The rows of the stream that are still in the network. `sums` has only these.
    rows: Vec<usize>,
}

thread_local!(static WORKSPACE: RefCell<Workspace> = RefCell::default());

impl Encoder {
    pub fn new(model: &Model<'static>) -> Result<Self> {
        const MISFIT: &str = "the layers of the model do not fit together";
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let stored = &model.network;
        let layers = stored.layers.iter().map(Layer::new).collect::<Option<Vec<_>>>();
        let mut layers = layers.context(MISFIT)?.into_iter();
        let (Some(first), Some(second), Some(head)) =
            (layers.next(), layers.next(), layers.next_back())
        else {
            anyhow::bail!(MISFIT);
        };
        let shape = |layer: &Layer| (layer.inputs, layer.outputs, layer.dilation);
        let blocks: Vec<_> =
            std::iter::from_fn(|| Some([layers.next()?, layers.next()?])).collect();
        let is_block = |[convolution, mixer]: &[Layer; 2]| {
            convolution.inputs == 3 * WIDTH
                && (1..=MARGIN).contains(&convolution.dilation)
                && shape(mixer) == (convolution.outputs, WIDTH, 0)
        };
        let is_head = |head: &Layer| shape(head) == (WIDTH, TILE_WIDTH, 0);
        let exit = match &model.exit {
            Some(Exit { head, after_blocks, below }) => Some(Exit {
                head: Layer::new(head).context(MISFIT)?,
                after_blocks: *after_blocks,
                below: *below,
            }),
            None => None,
        };
        ensure!(
            shape(&first) == (INPUT_WIDTH, second.inputs, 0)
                && shape(&second) == (first.outputs, WIDTH, 0)
                && blocks.iter().all(is_block)
                && is_head(&head)
                && exit.as_ref().is_none_or(|exit| is_head(&exit.head))
                && stored.ngram_vectors.len() == NGRAM_ROWS * NGRAM_WIDTH,
            MISFIT
        );
        Ok(Self {
            subword_vectors: stored.subword_vectors.as_chunks().0,
            ngram_vectors: stored.ngram_vectors.clone(),
            word_layers: [first, second],
            blocks,
            exit,
            head,
            kernel: Kernel::chosen(),
            number: 1 + MADE.fetch_add(1, Ordering::Relaxed),
        })
    }

    /// The scores of each unit's tags.
    pub fn score(&self, units: &Units, vocabulary: &Vocabulary) -> Vec<Scores> {
        let read = places_to_read(&units.list);
        let reach: usize = self.blocks.iter().map(|[convolution, _]| convolution.dilation).sum();
        let mut scores = vec![Scores::NO_NAME; units.list.len()];
        WORKSPACE.with_borrow_mut(|space| {
            for start in (0..read.len()).step_by(BATCH) {
                // With `reach` more units on each side, a batch scores as the whole text would.
                let (first, end) = (start.saturating_sub(reach), read.len().min(start + BATCH));
                let batch = &read[first..read.len().min(end + reach)];
                self.look_up(batch, units, vocabulary, space);
                self.convolve(batch.len(), space, |row, found| {
                    if let Some(place) =
                        batch[row].filter(|_| (start..end).contains(&(first + row)))
                    {
                        match units.list[place].kind {
                            Kind::Gap => {}
                            Kind::LineBreak => scores[place] = found.only_within_person(),
                            _ => scores[place] = found,
                        }
                    }
                });
            }
        });
        scores
    }

    /// Fills the sums with the units' vectors.
    fn look_up(
        &self,
        batch: &[Option<usize>],
        units: &Units,
        vocabulary: &Vocabulary,
        space: &mut Workspace,
    ) {
        if space.owner != self.number {
            (space.owner, space.keys) = (self.number, vec![0; CACHE_SLOTS]);
            space.vectors = vec![0; CACHE_SLOTS * WIDTH];
        }
        let Workspace { keys, vectors, sums, other_sums, active: [hidden, unused], .. } = space;
        let vectors = vectors.as_chunks_mut::<WIDTH>().0;
        sums.resize(batch.len().next_multiple_of(TILE_ROWS) * WIDTH, 0);
        let rows = sums.as_chunks_mut::<WIDTH>().0;
        // The half makes the later shifts round to the nearest.
        let widen = |vector: &[u8; WIDTH], row: &mut [i32; WIDTH]| {
            for (sum, byte) in row.iter_mut().zip(vector) {
                *sum = (2 * (i32::from(byte.cast_signed()) + i32::from(ZERO)) + 1)
                    << (FRACTION_BITS - 1);
            }
        };

        // Fetches all the slots from memory at once.
        for &place in batch.iter().flatten() {
            let slot = units.list[place].key as usize % CACHE_SLOTS;
            std::hint::black_box((keys[slot], vectors[slot][0], vectors[slot][WIDTH - 1]));
        }
        let (mut missed, mut numbers, mut inputs) = (Vec::new(), HashMap::new(), Vec::new());
        for (row, place) in batch.iter().enumerate() {
            let unit = place.map_or(&Unit::GAP, |place| &units.list[place]);
            let slot = unit.key as usize % CACHE_SLOTS;
            if keys[slot] == unit.key {
                widen(&vectors[slot], &mut rows[row]);
                continue;
            }
            let number = *numbers.entry(unit.key).or_insert_with(|| {
                inputs.push(self.input(&Features::of(unit, units, vocabulary)));
                inputs.len() - 1
            });
            missed.push((row, unit.key, number));
        }

        inputs.resize(inputs.len().next_multiple_of(TILE_ROWS), [ZERO; INPUT_WIDTH]);
        let [first, second] = &self.word_layers;
        self.apply(first, inputs.as_flattened(), other_sums, hidden);
        self.apply(second, hidden, other_sums, unused);
        for (row, key, number) in missed {
            let slot = key as usize % CACHE_SLOTS;
            keys[slot] = key;
            for (byte, sum) in vectors[slot].iter_mut().zip(&other_sums[number * WIDTH..]) {
                *byte = (sum >> FRACTION_BITS).clamp(-127, 127) as u8;
            }
            widen(&vectors[slot], &mut rows[row]);
        }
    }

    pub fn input(&self, features: &Features) -> [u8; INPUT_WIDTH] {
        let vector = |number: &u32| {
            self.subword_vectors.get(*number as usize).unwrap_or(&[ZERO; SUBWORD_WIDTH])
        };
        let mut input = [0; INPUT_WIDTH];
        let (ends, rest) = input.split_at_mut(3 * SUBWORD_WIDTH);
        let (mean, rest) = rest.split_at_mut(SUBWORD_WIDTH);
        let (ngrams, flags) = rest.split_at_mut(NGRAM_WIDTH);
        ends.copy_from_slice(features.ends.each_ref().map(|number| *vector(number)).as_flattened());

        let mut totals = [0_u16; SUBWORD_WIDTH];
        for vector in features.subwords.iter().map(vector) {
            totals.iter_mut().zip(vector).for_each(|(total, &byte)| *total += u16::from(byte));
        }
        let share = 4096 / features.subwords.len() as u32;
        for (byte, total) in mean.iter_mut().zip(totals) {
            *byte = ((u32::from(total) * share + 2048) >> 12) as u8;
        }

        let mut totals = [0_i16; NGRAM_WIDTH];
        let ngram_vectors = self.ngram_vectors.as_chunks::<NGRAM_WIDTH>().0;
        for vector in features.ngrams.iter().map(|&row| &ngram_vectors[row as usize]) {
            let signed = vector.iter().map(|byte| i16::from(byte.cast_signed()));
            totals.iter_mut().zip(signed).for_each(|(total, value)| *total += value);
        }
        for (byte, total) in ngrams.iter_mut().zip(totals) {
            *byte = (total.clamp(-63, 63) + i16::from(ZERO)) as u8;
        }
        for (bit, byte) in flags.iter_mut().enumerate() {
            *byte = ZERO + 63 * (features.flags >> bit & 1) as u8;
        }
        input
    }

    /// A layer from sums of zero.
    fn apply(&self, layer: &Layer, input: &[u8], sums: &mut Vec<i32>, active: &mut Vec<u8>) {
        sums.clear();
        sums.resize(input.len() / layer.inputs * layer.outputs, 0);
        active.resize(sums.len(), 0);
        layer.add(self.kernel, input, sums, active);
    }

    /// From the vectors of `count` units in the sums to their tags' scores, which `take` gets by row.
    fn convolve(&self, count: usize, space: &mut Workspace, mut take: impl FnMut(usize, Scores)) {
        let Workspace { sums, other_sums, active: [hidden, gathered], stream, rows, .. } = space;
        stream.clear();
        stream.resize(MARGIN * WIDTH, 0);
        stream.extend(
            sums[..count * WIDTH].iter().map(|sum| (sum >> FRACTION_BITS).clamp(0, 127) as u8),
        );
        stream.resize((count + 2 * MARGIN) * WIDTH, 0);
        let stream = stream.as_chunks_mut::<WIDTH>().0;
        rows.clear();
        rows.extend(0..count);
        let scores =
            |sums: &[i32], n: usize| Scores::from_sums(&sums[n * TILE_WIDTH..], FRACTION_BITS);

        for (done, [convolution, mixer]) in (0..).zip(&self.blocks) {
            if let Some(exit) = self.exit.as_ref().filter(|exit| exit.after_blocks == done) {
                self.apply(&exit.head, gather(stream, rows, 0, gathered), other_sums, hidden);
                rows.clear();
                for row in 0..count {
                    let early = scores(other_sums, row);
                    if early.best() > exit.below {
                        sums.copy_within(row * WIDTH..(row + 1) * WIDTH, rows.len() * WIDTH);
                        rows.push(row);
                    } else {
                        take(row, early);
                    }
                }
                sums.truncate(rows.len().next_multiple_of(TILE_ROWS) * WIDTH);
            }
            let windows = gather(stream, rows, convolution.dilation, gathered);
            self.apply(convolution, windows, other_sums, hidden);
            mixer.add(self.kernel, hidden, sums, gathered);
            for (row, active) in rows.iter().zip(gathered.as_chunks().0) {
                stream[MARGIN + row] = *active;
            }
        }
        self.apply(&self.head, gather(stream, rows, 0, gathered), other_sums, hidden);
        rows.iter().enumerate().for_each(|(n, &row)| take(row, scores(other_sums, n)));
    }
}

/// What a layer reads for each of the `rows`, filled up to whole tiles.
fn gather<'a>(
    stream: &[[u8; WIDTH]],
    rows: &[usize],
    dilation: usize,
    out: &'a mut Vec<u8>,
) -> &'a [u8] {
    let taps = if dilation == 0 { 1 } else { 3 };
    out.clear();
    for row in rows {
        for tap in 0..taps {
            out.extend_from_slice(&stream[MARGIN + row + tap * dilation - dilation]);
        }
    }
    out.resize(rows.len().next_multiple_of(TILE_ROWS) * taps * WIDTH, 0);
    out
}

/// The places of the units near a possible name, with one `None` for each run of the others.
pub fn places_to_read(units: &[Unit]) -> Vec<Option<usize>> {
    let (mut places, mut done) = (Vec::with_capacity(units.len()), 0);
    for (place, _) in units.iter().enumerate().filter(|(_, unit)| unit.may_be_name()) {
        let (start, end) =
            (place.saturating_sub(READ_BEFORE), units.len().min(place + READ_AFTER + 1));
        if start > done {
            places.push(None);
        }
        places.extend((start.max(done)..end).map(Some));
        done = end;
    }
    if done < units.len() {
        places.push(None);
    }
    places
}
