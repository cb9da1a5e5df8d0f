//! One layer of the network on many rows, in integers.
//!
//! Inputs have seven bits, so no instruction saturates and every kernel gives the same sums.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::LazyLock;

use super::weights::{FRACTION_BITS, LONGEST_RUN, StoredLayer, TILE_WIDTH, fits_run};

/// A kernel works out a tile of outputs for this many rows at once, all in registers.
pub const TILE_ROWS: usize = 6;

/// The weights of four adjacent inputs, for each output of a tile.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Quad([[i8; 4]; TILE_WIDTH]);

type Tile = [[i32; TILE_WIDTH]; TILE_ROWS];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    AvxVnni,
    #[cfg(target_arch = "x86_64")]
    Avx512Vnni,
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl Kernel {
    /// Those that this processor can run, the fastest last. No other function makes a `Kernel`.
    pub fn available() -> Vec<Self> {
        let mut kernels = vec![Self::Portable];
        #[cfg(target_arch = "x86_64")]
        {
            kernels.extend(is_x86_feature_detected!("avx2").then_some(Self::Avx2));
            kernels.extend(is_x86_feature_detected!("avxvnni").then_some(Self::AvxVnni));
            let has_vnni =
                is_x86_feature_detected!("avx512vnni") && is_x86_feature_detected!("avx512bw");
            kernels.extend(has_vnni.then_some(Self::Avx512Vnni));
        }
        #[cfg(target_arch = "aarch64")]
        kernels.extend(std::arch::is_aarch64_feature_detected!("neon").then_some(Self::Neon));
        kernels
    }

    /// The fastest, or the one that `COREFLOW_KERNEL` names if it can run here.
    pub fn chosen() -> Self {
        static CHOSEN: LazyLock<Kernel> = LazyLock::new(|| {
            let wanted = std::env::var("COREFLOW_KERNEL").unwrap_or_default();
            let is_wanted = |kernel: &Kernel| format!("{kernel:?}").eq_ignore_ascii_case(&wanted);
            Kernel::available().into_iter().max_by_key(is_wanted).unwrap_or(Kernel::Portable)
        });
        *CHOSEN
    }
}

pub struct Layer {
    /// 0 if its input is one row of the stream; otherwise it is three, this far apart.
    pub dilation: usize,
    pub inputs: usize,
    pub outputs: usize,
    weights: Vec<Quad>,
    multipliers: Vec<i32>,
    biases: Vec<i32>,
    /// How many quads' products fit 16 bits together, whatever the inputs. Trainers scale the
    /// weights for the longest run, which costs them about two of their eight bits.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    run: usize,
}

impl Layer {
    /// `None` if the sizes do not fit together.
    pub fn new(stored: &StoredLayer) -> Option<Self> {
        let outputs = stored.biases.len();
        let inputs = stored.weights.len().checked_div(outputs)?;
        let fits = outputs.is_multiple_of(TILE_WIDTH)
            && inputs > 0
            && inputs.is_multiple_of(4)
            && stored.multipliers.len() == outputs
            && stored.weights.len() == inputs * outputs;
        fits.then_some(())?;
        let quad = |bytes: &[u8; 4 * TILE_WIDTH]| {
            Quad(std::array::from_fn(|output| bytes.as_chunks().0[output].map(u8::cast_signed)))
        };
        let weights: Vec<Quad> = stored.weights.as_chunks().0.iter().map(quad).collect();
        let is_safe = |&run: &usize| {
            weights.chunks(inputs / 4).flat_map(|tile| tile.chunks(run)).all(|quads| {
                (0..TILE_WIDTH).all(|output| fits_run(quads.iter().map(|quad| quad.0[output])))
            })
        };
        Some(Self {
            dilation: stored.dilation as usize,
            inputs,
            outputs,
            run: Some(LONGEST_RUN).filter(is_safe).unwrap_or(1),
            weights,
            multipliers: stored.multipliers.clone(),
            biases: stored.biases.clone(),
        })
    }

    /// Adds the layer's result to `sums`, a whole number of tiles of rows, and writes the new sums
    /// to `active`, cut to 0..=127.
    pub fn add(&self, kernel: Kernel, input: &[u8], sums: &mut [i32], active: &mut [u8]) {
        // SAFETY: `Kernel::available` has found the features that each of these needs.
        match kernel {
            Kernel::Portable => self.add_by(portable_tile, input, sums, active),
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2 => unsafe { x86::add_avx2(self, input, sums, active) },
            #[cfg(target_arch = "x86_64")]
            Kernel::AvxVnni => unsafe { x86::add_avx_vnni(self, input, sums, active) },
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512Vnni => unsafe { x86::add_avx512_vnni(self, input, sums, active) },
            #[cfg(target_arch = "aarch64")]
            Kernel::Neon => unsafe { neon::add(self, input, sums, active) },
        }
    }

    /// Inlined into each kernel, so that the scaling is compiled for its instructions too.
    #[inline(always)]
    fn add_by(
        &self,
        multiply: impl Fn(&Operands) -> Tile,
        input: &[u8],
        sums: &mut [i32],
        active: &mut [u8],
    ) {
        let tile_weights = self.weights.chunks_exact(self.inputs / 4);
        let scales = self.multipliers.as_chunks::<TILE_WIDTH>().0.iter();
        let scales = scales.zip(self.biases.as_chunks::<TILE_WIDTH>().0);
        // One tile's weights stay in the first-level cache while all rows pass.
        for (column, (weights, (multipliers, biases))) in tile_weights.zip(scales).enumerate() {
            for first in (0..sums.len() / self.outputs).step_by(TILE_ROWS) {
                let input = input[first * self.inputs..][..TILE_ROWS * self.inputs].as_chunks().0;
                let tile = multiply(&Operands { input, weights });
                for (row, products) in (first..).zip(&tile) {
                    let start = row * self.outputs + column * TILE_WIDTH;
                    let sums = &mut sums[start..][..TILE_WIDTH];
                    let active = &mut active[start..][..TILE_WIDTH];
                    for n in 0..TILE_WIDTH {
                        let added =
                            products[n].wrapping_mul(multipliers[n]).wrapping_add(biases[n]);
                        sums[n] = sums[n].wrapping_add(added);
                        active[n] = (sums[n] >> FRACTION_BITS).clamp(0, 127) as u8;
                    }
                }
            }
        }
    }
}

/// What one tile is made from.
struct Operands<'a> {
    input: &'a [[u8; 4]],
    weights: &'a [Quad],
}

impl Operands<'_> {
    fn all(&self) -> Range<usize> {
        0..self.weights.len()
    }

    /// Calls `step` with these quads of weights, each with the four inputs of each row that it multiplies.
    #[inline(always)]
    fn for_each(&self, quads: Range<usize>, mut step: impl FnMut(&Quad, [[u8; 4]; TILE_ROWS])) {
        let length = self.weights.len();
        assert!(self.input.len() == TILE_ROWS * length);
        for (place, quad) in (quads.start..).zip(&self.weights[quads]) {
            let mut inputs = [[0; 4]; TILE_ROWS];
            for (row, inputs) in inputs.iter_mut().enumerate() {
                // SAFETY: `place` is that of a quad, and each row is as long as the weights.
                *inputs = unsafe { *self.input.get_unchecked(row * length + place) };
            }
            step(quad, inputs);
        }
    }
}

/// The plain version, which the others must equal.
fn portable_tile(operands: &Operands) -> Tile {
    let mut tile = [[0; TILE_WIDTH]; TILE_ROWS];
    operands.for_each(operands.all(), |quad, inputs| {
        // Two products fit 16 bits, which a compiler can vectorise for any processor.
        let [a, b, c, d] = [0, 1, 2, 3].map(|n| quad.0.map(|weights| i16::from(weights[n])));
        for (sums, inputs) in tile.iter_mut().zip(inputs) {
            let [w, x, y, z] = inputs.map(i16::from);
            for n in 0..TILE_WIDTH {
                sums[n] += i32::from(a[n] * w + b[n] * x) + i32::from(c[n] * y + d[n] * z);
            }
        }
    });
    tile
}

#[cfg(target_arch = "x86_64")]
#[expect(clippy::needless_range_loop, reason = "with iterators, the sums leave the registers")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{Layer, Operands, Quad, TILE_ROWS, Tile};

    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    pub fn add_avx512_vnni(layer: &Layer, input: &[u8], sums: &mut [i32], active: &mut [u8]) {
        let multiply = |operands: &Operands| {
            let mut tile = [[_mm512_setzero_si512(); 4]; TILE_ROWS];
            operands.for_each(operands.all(), |quad, inputs| {
                // SAFETY: both types are 256 plain bytes.
                let weights = unsafe { transmute::<Quad, [__m512i; 4]>(*quad) };
                for row in 0..TILE_ROWS {
                    let inputs = _mm512_set1_epi32(i32::from_ne_bytes(inputs[row]));
                    for part in 0..4 {
                        tile[row][part] =
                            _mm512_dpbusd_epi32(tile[row][part], inputs, weights[part]);
                    }
                }
            });
            // SAFETY: both types are plain integers, and of one size.
            unsafe { transmute::<[[__m512i; 4]; TILE_ROWS], Tile>(tile) }
        };
        layer.add_by(multiply, input, sums, active);
    }

    /// With 16 registers, a quarter of the tile's width is done at a time.
    type Quarters = [[[__m256i; 2]; 4]; TILE_ROWS];

    #[inline(always)]
    fn quarter_of(quad: &Quad, quarter: usize) -> [__m256i; 2] {
        // SAFETY: both types are 256 plain bytes, and a quad is the more strictly aligned.
        unsafe { transmute::<&Quad, &[[__m256i; 2]; 4]>(quad)[quarter] }
    }

    #[target_feature(enable = "avx2,avxvnni")]
    pub fn add_avx_vnni(layer: &Layer, input: &[u8], sums: &mut [i32], active: &mut [u8]) {
        let multiply = |operands: &Operands| {
            let mut tile = [[[_mm256_setzero_si256(); 2]; 4]; TILE_ROWS];
            for quarter in 0..4 {
                let mut part = [[_mm256_setzero_si256(); 2]; TILE_ROWS];
                operands.for_each(operands.all(), |quad, inputs| {
                    let weights = quarter_of(quad, quarter);
                    for row in 0..TILE_ROWS {
                        let inputs = _mm256_set1_epi32(i32::from_ne_bytes(inputs[row]));
                        for half in 0..2 {
                            part[row][half] =
                                _mm256_dpbusd_avx_epi32(part[row][half], inputs, weights[half]);
                        }
                    }
                });
                (0..TILE_ROWS).for_each(|row| tile[row][quarter] = part[row]);
            }
            // SAFETY: both types are plain integers, and of one size.
            unsafe { transmute::<Quarters, Tile>(tile) }
        };
        layer.add_by(multiply, input, sums, active);
    }

    /// Widening costs as much as multiplying, so it is done once for each run.
    #[target_feature(enable = "avx2")]
    pub fn add_avx2(layer: &Layer, input: &[u8], sums: &mut [i32], active: &mut [u8]) {
        let multiply = |operands: &Operands| {
            let mut tile = [[[_mm256_setzero_si256(); 2]; 4]; TILE_ROWS];
            for quarter in 0..4 {
                let mut rest = operands.all();
                while !rest.is_empty() {
                    let run = rest.start..rest.end.min(rest.start + layer.run);
                    rest.start = run.end;
                    let mut pairs = [[_mm256_setzero_si256(); 2]; TILE_ROWS];
                    operands.for_each(run, |quad, inputs| {
                        let weights = quarter_of(quad, quarter);
                        for row in 0..TILE_ROWS {
                            let inputs = _mm256_set1_epi32(i32::from_ne_bytes(inputs[row]));
                            for half in 0..2 {
                                let products = _mm256_maddubs_epi16(inputs, weights[half]);
                                pairs[row][half] = _mm256_add_epi16(pairs[row][half], products);
                            }
                        }
                    });
                    for row in 0..TILE_ROWS {
                        for half in 0..2 {
                            let fours = _mm256_madd_epi16(pairs[row][half], _mm256_set1_epi16(1));
                            let sum = &mut tile[row][quarter][half];
                            *sum = _mm256_add_epi32(*sum, fours);
                        }
                    }
                }
            }
            // SAFETY: both types are plain integers, and of one size.
            unsafe { transmute::<Quarters, Tile>(tile) }
        };
        layer.add_by(multiply, input, sums, active);
    }
}

#[cfg(target_arch = "aarch64")]
mod neon {
    use std::arch::aarch64::*;
    use std::mem::transmute;

    use super::{Layer, Operands, Quad, TILE_ROWS, Tile};

    /// Eight outputs at a time. Each keeps two partial sums, which are added at the end.
    #[target_feature(enable = "neon")]
    pub fn add(layer: &Layer, input: &[u8], sums: &mut [i32], active: &mut [u8]) {
        let multiply = |operands: &Operands| {
            let mut tile = [[[vdupq_n_s32(0); 2]; 8]; TILE_ROWS];
            for eighth in 0..8 {
                let mut part = [[vdupq_n_s32(0); 4]; TILE_ROWS];
                operands.for_each(operands.all(), |quad, inputs| {
                    // SAFETY: both types are 256 plain bytes, and a quad is the more strictly aligned.
                    let weights = unsafe { transmute::<&Quad, &[[int8x8_t; 4]; 8]>(quad) }[eighth];
                    for row in 0..TILE_ROWS {
                        let inputs =
                            vreinterpret_s8_s32(vdup_n_s32(i32::from_ne_bytes(inputs[row])));
                        for n in 0..4 {
                            part[row][n] = vpadalq_s16(part[row][n], vmull_s8(inputs, weights[n]));
                        }
                    }
                });
                for (row, sums) in part.into_iter().enumerate() {
                    tile[row][eighth] =
                        [vpaddq_s32(sums[0], sums[1]), vpaddq_s32(sums[2], sums[3])];
                }
            }
            // SAFETY: both types are plain integers, and of one size.
            unsafe { transmute::<[[[int32x4_t; 2]; 8]; TILE_ROWS], Tile>(tile) }
        };
        layer.add_by(multiply, input, sums, active);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_equals_the_definition_even_at_the_extremes() {
        let mut random = fastrand::Rng::with_seed(1);
        let (inputs, outputs, rows) = (88, 128, 12);
        // Weights of 8 come as near to overflowing a run as can be, and those of 9 would.
        for (least, most, run) in
            [(-128, 127, 1), (127, 127, 1), (-128, -128, 1), (-8, 8, 16), (8, 8, 16), (9, 9, 1)]
        {
            let mut weight = || random.i8(least..=most).cast_unsigned();
            let weights: Vec<u8> = (0..inputs * outputs).map(|_| weight()).collect();
            let lowest = if least == most { 127 } else { 0 };
            let input: Vec<u8> = (0..rows * inputs).map(|_| random.u8(lowest..=127)).collect();
            let wanted = (0..rows * outputs).map(|place| {
                let (row, output) = (place / outputs, place % outputs);
                let products = (0..inputs).map(|n| {
                    let quad = (output / 64 * inputs + n) / 4;
                    let weight = weights[quad * 256 + output % 64 * 4 + n % 4].cast_signed();
                    i32::from(weight) * i32::from(input[row * inputs + n])
                });
                5 + products.sum::<i32>() * 90 - 7
            });
            let wanted: Vec<i32> = wanted.collect();
            let (multipliers, biases) = (vec![90; outputs], vec![-7; outputs]);
            let layer = Layer::new(&StoredLayer {
                dilation: 0,
                weights: weights.into(),
                multipliers,
                biases,
            });
            let layer = layer.unwrap();
            assert_eq!(layer.run, run);
            for kernel in Kernel::available() {
                let (mut sums, mut active) = (vec![5; rows * outputs], vec![0; rows * outputs]);
                layer.add(kernel, &input, &mut sums, &mut active);
                assert_eq!(sums, wanted, "{kernel:?}");
                let cut = wanted.iter().map(|sum| (sum / 65536).clamp(0, 127) as u8);
                assert!(cut.eq(active), "{kernel:?}");
            }
        }
    }
}
