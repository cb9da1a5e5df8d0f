//! Offsets into a text, as code points, bytes or UTF-16 units.

use std::fmt;
use std::ops::Range;

use anyhow::{Result, bail};
use serde::de::{self, Deserializer, Unexpected, Visitor};
use serde::{Deserialize, Serialize};

use super::frame::quote;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum OffsetUnit {
    #[default]
    CodePoints,
    Bytes,
    Utf16,
}

impl OffsetUnit {
    fn plural(self) -> &'static str {
        match self {
            Self::CodePoints => "code points",
            Self::Bytes => "bytes",
            Self::Utf16 => "UTF-16 units",
        }
    }

    /// The value of `--offsets` that selects it.
    pub fn option(self) -> &'static str {
        match self {
            Self::CodePoints => "chars",
            Self::Bytes => "bytes",
            Self::Utf16 => "utf16",
        }
    }
}

const BLOCK_BYTES: usize = 32;

/// Converts any number of offsets, in any order, after one pass over the text.
pub struct Ruler<'a> {
    text: &'a str,
    /// Empty where units are bytes. The last is filled up with zeros.
    blocks: Vec<Block>,
    unit: OffsetUnit,
}

#[derive(Clone, Copy)]
struct Block {
    units_before: usize,
    /// A bit for each byte that starts a unit.
    starts: u32,
}

impl Block {
    /// Eight bytes at a time: all but `10xxxxxx` start a character, and a product gathers the bits.
    fn of(bytes: &[u8; BLOCK_BYTES]) -> Self {
        let starts = bytes.as_chunks().0.iter().rev().fold(0, |starts, word| {
            let word = u64::from_le_bytes(*word);
            let flags = (!word >> 7 | word >> 6) & 0x0101_0101_0101_0101;
            starts << 8 | (flags.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32
        });
        Self { units_before: 0, starts }
    }
}

impl<'a> Ruler<'a> {
    pub fn new(text: &'a str, unit: OffsetUnit) -> Self {
        if unit == OffsetUnit::Bytes || text.is_ascii() {
            return Self { text, blocks: Vec::new(), unit };
        }
        let (whole, rest) = text.as_bytes().as_chunks();
        let mut last = [0; BLOCK_BYTES];
        last[..rest.len()].copy_from_slice(rest);
        let mut blocks: Vec<_> = whole.iter().chain([&last]).map(Block::of).collect();
        if unit == OffsetUnit::Utf16 {
            // The second byte of a character of four stands for its second unit.
            for (_, second) in text.bytes().zip(1..).filter(|(byte, _)| *byte >= 0xf0) {
                blocks[second / BLOCK_BYTES].starts |= 1 << (second % BLOCK_BYTES);
            }
        }
        let mut total = 0;
        for block in &mut blocks {
            block.units_before = total;
            total += block.starts.count_ones() as usize;
        }
        Self { text, blocks, unit }
    }

    /// The offset of the character that starts at `byte`.
    pub fn offset(&self, byte: usize) -> usize {
        let Some(block) = self.blocks.get(byte / BLOCK_BYTES) else { return byte };
        block.units_before + (block.starts & !(!0 << (byte % BLOCK_BYTES))).count_ones() as usize
    }

    /// The byte at `offset`, unless that is past the end or within a character.
    fn byte(&self, offset: usize) -> Option<usize> {
        let place = self.blocks.partition_point(|block| block.units_before <= offset);
        let byte = place.checked_sub(1).map_or(offset, |place| {
            let Block { units_before, starts } = self.blocks[place];
            let skipped = 0..(offset - units_before).min(BLOCK_BYTES);
            let left = skipped.fold(starts, |left, _| left & left.wrapping_sub(1));
            place * BLOCK_BYTES + left.trailing_zeros() as usize
        });
        self.text.is_char_boundary(byte).then_some(byte)
    }

    /// The bytes that a claim covers, if it is true of the text.
    fn verify(&self, claim: &Claim) -> Option<Range<usize>> {
        let start = self.byte(claim.start)?;
        let end = match claim.text {
            None => self.byte(claim.end)?,
            Some(text) => {
                let end = start + text.len();
                let agrees = self.text.get(start..end) == Some(text);
                (agrees && self.offset(end) == claim.end).then_some(end)?
            }
        };
        (start < end).then_some(start..end)
    }

    fn explain(&self, claim: &Claim) -> String {
        let length = self.offset(self.text.len());
        // A line break is shown as `\n`, and must not look like those two characters.
        let show = |text: &str| quote(&text.replace('\\', "\\\\"));
        let fault = match (self.byte(claim.start), self.byte(claim.end)) {
            _ if claim.start >= claim.end => "do not end after they start".into(),
            _ if claim.end > length => {
                format!("are outside the text, which has {length} {}", self.unit.plural())
            }
            (Some(start), Some(end)) => format!(
                "disagree with the text: it has {} there, not {}",
                show(&self.text[start..end]),
                show(claim.text.unwrap_or_default())
            ),
            _ => "cut a character in two".into(),
        };
        format!("offsets {}..{} {fault}", claim.start, claim.end)
    }
}

/// That a mention stands between two offsets, and perhaps what it reads.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    /// The id of its chain, for messages.
    pub chain: Option<&'a str>,
    pub start: usize,
    pub end: usize,
    pub text: Option<&'a str>,
}

/// The bytes of every claim. If one is false, the error names the units in which all would hold.
pub fn to_bytes(text: &str, unit: OffsetUnit, claims: &[Claim]) -> Result<Vec<Range<usize>>> {
    let ruler = Ruler::new(text, unit);
    let mut spans = Vec::with_capacity(claims.len());
    spans.extend(claims.iter().map_while(|claim| ruler.verify(claim)));
    let Some(wrong) = claims.get(spans.len()) else { return Ok(spans) };
    let mut message = ruler.explain(wrong);
    if let Some(chain) = wrong.chain {
        message = format!("chain {}: {message}", quote(chain));
    }
    for other in [OffsetUnit::CodePoints, OffsetUnit::Bytes, OffsetUnit::Utf16] {
        let ruler = Ruler::new(text, other);
        if claims.iter().all(|claim| ruler.verify(claim).is_some()) {
            let (units, option) = (other.plural(), other.option());
            message += &format!("; they would fit as {units} (--offsets {option})");
        }
    }
    bail!(message)
}

/// A whole number from 0, also when a data frame has written it as `12.0` or `"12"`.
#[derive(Clone, Copy, Debug)]
pub struct Offset(pub usize);

impl<'de> Deserialize<'de> for Offset {
    fn deserialize<Reader: Deserializer<'de>>(reader: Reader) -> Result<Self, Reader::Error> {
        reader.deserialize_any(OffsetVisitor)
    }
}

struct OffsetVisitor;

impl Visitor<'_> for OffsetVisitor {
    type Value = Offset;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an offset, a whole number from 0")
    }

    fn visit_u64<Error>(self, number: u64) -> Result<Offset, Error> {
        Ok(Offset(number.try_into().unwrap_or(usize::MAX)))
    }

    fn visit_f64<Error: de::Error>(self, number: f64) -> Result<Offset, Error> {
        if number < 0.0 || number.fract() != 0.0 {
            return Err(Error::invalid_value(Unexpected::Float(number), &self));
        }
        Ok(Offset(number as usize))
    }

    fn visit_str<Error: de::Error>(self, digits: &str) -> Result<Offset, Error> {
        digits.parse().map(Offset).map_err(|_| Error::invalid_value(Unexpected::Str(digits), &self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ruler_agrees_with_counting_from_the_start() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..150 {
            let text: String =
                (0..length).filter_map(|_| random.choice(['a', 'ж', '語', '😀'])).collect();
            for unit in [OffsetUnit::CodePoints, OffsetUnit::Bytes, OffsetUnit::Utf16] {
                let count = |byte: usize| match unit {
                    OffsetUnit::CodePoints => text[..byte].chars().count(),
                    OffsetUnit::Bytes => byte,
                    OffsetUnit::Utf16 => text[..byte].encode_utf16().count(),
                };
                let ruler = Ruler::new(&text, unit);
                let mut bytes = vec![None; text.len() + 3];
                for byte in (0..=text.len()).filter(|byte| text.is_char_boundary(*byte)) {
                    assert_eq!(ruler.offset(byte), count(byte));
                    bytes[count(byte)] = Some(byte);
                }
                for (offset, byte) in bytes.into_iter().enumerate() {
                    assert_eq!(ruler.byte(offset), byte, "{unit:?} {offset} of {text}");
                }
            }
        }
    }
}
