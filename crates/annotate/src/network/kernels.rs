//! One layer of the network on many rows, in integers.
//!
//! Inputs have seven bits, so no instruction saturates and every kernel gives the same sums.
#![allow(unsafe_code)]

use std::sync::LazyLock;

use serde::Deserialize;

/// A kernel works out this many outputs for this many rows at once, all in registers.
pub const TILE_ROWS: usize = 6;
pub const TILE_WIDTH: usize = 64;
/// The bits of a sum below one step of an activation.
pub const FRACTION_BITS: u32 = 16;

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

/// A layer as a model file holds it.
#[derive(Deserialize)]
pub struct StoredLayer<'a> {
    /// 0 if an output row sees one input row; otherwise it sees three, this far apart.
    pub dilation: u32,
    /// By tile of outputs, then input row, then four inputs.
    pub weights: &'a [u8],
    pub multipliers: Vec<i32>,
    pub biases: Vec<i32>,
}

pub struct Layer {
    pub dilation: usize,
    pub inputs: usize,
    pub outputs: usize,
    weights: Vec<Quad>,
    multipliers: Vec<i32>,
    biases: Vec<i32>,
}

impl Layer {
    /// `None` if the sizes do not fit together.
    pub fn new(stored: StoredLayer) -> Option<Self> {
        let StoredLayer { dilation, weights, multipliers, biases } = stored;
        let (outputs, taps) = (biases.len(), if dilation == 0 { 1 } else { 3 });
        let inputs = weights.len().checked_div(outputs * taps)?;
        let fits = outputs.is_multiple_of(TILE_WIDTH)
            && inputs.is_multiple_of(4)
            && multipliers.len() == outputs
            && weights.len() == taps * inputs * outputs;
        let quad = |bytes: &[u8; 4 * TILE_WIDTH]| {
            Quad(std::array::from_fn(|output| bytes.as_chunks().0[output].map(u8::cast_signed)))
        };
        let weights = weights.as_chunks().0.iter().map(quad).collect();
        let dilation = dilation as usize;
        fits.then_some(Self { dilation, inputs, outputs, weights, multipliers, biases })
    }

    /// Adds the layer's result to `sums`, a whole number of tiles of rows, and writes the new sums
    /// to `active`, cut to 0..=127. Row `n` reads `input` from its row `n` on.
    pub fn add(&self, kernel: Kernel, input: &[u8], sums: &mut [i32], active: &mut [u8]) {
        // SAFETY: `Kernel::available` has found the features that each of these needs.
        match kernel {
            Kernel::Portable => self.add_by(portable_tile, input, sums, active),
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2 => unsafe { x86::add_avx2(self, input, sums, active) },
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512Vnni => unsafe { x86::add_vnni(self, input, sums, active) },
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
        let tile_weights =
            self.weights.chunks_exact(self.weights.len() * TILE_WIDTH / self.outputs);
        let scales = self.multipliers.as_chunks::<TILE_WIDTH>().0.iter();
        let scales = scales.zip(self.biases.as_chunks::<TILE_WIDTH>().0);
        // One tile's weights stay in the first-level cache while all rows pass.
        for (column, (weights, (multipliers, biases))) in tile_weights.zip(scales).enumerate() {
            for first in (0..sums.len() / self.outputs).step_by(TILE_ROWS) {
                let rows = first..first + TILE_ROWS + 2 * self.dilation;
                let input = input[rows.start * self.inputs..rows.end * self.inputs].as_chunks().0;
                let (quads, dilation) = (self.inputs / 4, self.dilation);
                let tile = multiply(&Operands { input, weights, quads, dilation });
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
    /// In a row of the input.
    quads: usize,
    dilation: usize,
}

impl Operands<'_> {
    /// Calls `step` with each quad of weights and the four inputs of each row that it multiplies.
    #[inline(always)]
    fn for_each<const ROWS: usize>(
        &self,
        first: usize,
        mut step: impl FnMut(&Quad, [[u8; 4]; ROWS]),
    ) {
        for (tap, weights) in self.weights.chunks_exact(self.quads).enumerate() {
            let mut rows = [&self.input[..weights.len()]; ROWS];
            for (row, inputs) in (first + tap * self.dilation..).zip(&mut rows) {
                *inputs = &self.input[row * self.quads..][..weights.len()];
            }
            for (place, quad) in weights.iter().enumerate() {
                let mut inputs = [[0; 4]; ROWS];
                for row in 0..ROWS {
                    // SAFETY: each row was just cut to the length of `weights`.
                    inputs[row] = unsafe { *rows[row].get_unchecked(place) };
                }
                step(quad, inputs);
            }
        }
    }
}

/// The plain version, which the others must equal.
fn portable_tile(operands: &Operands) -> Tile {
    let mut tile = [[0; TILE_WIDTH]; TILE_ROWS];
    operands.for_each::<TILE_ROWS>(0, |quad, inputs| {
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
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{Layer, Operands, Quad, TILE_ROWS, Tile};

    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    pub fn add_vnni(layer: &Layer, input: &[u8], sums: &mut [i32], active: &mut [u8]) {
        let multiply = |operands: &Operands| {
            let mut tile = [[_mm512_setzero_si512(); 4]; TILE_ROWS];
            operands.for_each::<TILE_ROWS>(0, |quad, inputs| {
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

    /// With 16 registers, a quarter of the tile's width is done at a time, for half its rows.
    #[target_feature(enable = "avx2")]
    pub fn add_avx2(layer: &Layer, input: &[u8], sums: &mut [i32], active: &mut [u8]) {
        const ROWS: usize = TILE_ROWS / 2;
        let multiply = |operands: &Operands| {
            let mut tile = [[[_mm256_setzero_si256(); 2]; 4]; TILE_ROWS];
            for (first, quarter) in (0..8).map(|part| (part / 4 * ROWS, part % 4)) {
                let mut part = [[_mm256_setzero_si256(); 2]; ROWS];
                operands.for_each::<ROWS>(first, |quad, inputs| {
                    // SAFETY: both types are 256 plain bytes, and a quad is the more strictly aligned.
                    let weights = unsafe { transmute::<&Quad, &[[__m256i; 2]; 4]>(quad) }[quarter];
                    for row in 0..ROWS {
                        let inputs = _mm256_set1_epi32(i32::from_ne_bytes(inputs[row]));
                        for half in 0..2 {
                            let pairs = _mm256_maddubs_epi16(inputs, weights[half]);
                            let fours = _mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
                            part[row][half] = _mm256_add_epi32(part[row][half], fours);
                        }
                    }
                });
                (0..ROWS).for_each(|row| tile[first + row][quarter] = part[row]);
            }
            // SAFETY: both types are plain integers, and of one size.
            unsafe { transmute::<[[[__m256i; 2]; 4]; TILE_ROWS], Tile>(tile) }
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
                operands.for_each::<TILE_ROWS>(0, |quad, inputs| {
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
        let mut state = 1_u32;
        let mut random = || {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 24) as u8
        };
        for (dilation, extreme) in [(0, None), (2, None), (1, Some(127)), (1, Some(128))] {
            let (inputs, outputs, rows, taps) = (36, 128, 12, if dilation == 0 { 1 } else { 3 });
            let mut bytes =
                |count| (0..count).map(|_| extreme.unwrap_or_else(&mut random)).collect();
            let weights: Vec<u8> = bytes(taps * inputs * outputs);
            let input: Vec<u8> = bytes((rows + 2 * dilation) * inputs);
            let input: Vec<u8> = input.into_iter().map(|byte| byte.min(127)).collect();
            let wanted = (0..rows * outputs).map(|place| {
                let (row, output) = (place / outputs, place % outputs);
                let products = (0..taps * inputs).map(|n| {
                    let quad = (output / 64 * taps * inputs + n) / 4;
                    let weight = weights[quad * 256 + output % 64 * 4 + n % 4].cast_signed();
                    let input = input[(row + n / inputs * dilation) * inputs + n % inputs];
                    i32::from(weight) * i32::from(input)
                });
                5 + products.sum::<i32>() * 90 - 7
            });
            let wanted: Vec<i32> = wanted.collect();
            let (multipliers, biases) = (vec![90; outputs], vec![-7; outputs]);
            let stored =
                StoredLayer { dilation: dilation as u32, weights: &weights, multipliers, biases };
            let layer = Layer::new(stored).unwrap();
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
