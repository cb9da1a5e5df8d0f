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

    /// The units of the character that starts with `byte`, and none within a character.
    #[inline]
    fn width(self, byte: u8) -> u8 {
        let starts = byte as i8 >= -0x40 || self == Self::Bytes;
        u8::from(starts) + u8::from(byte >= 0xf0 && self == Self::Utf16)
    }

    /// The units of the characters that start in a block.
    #[inline]
    fn count(self, block: &[u8]) -> usize {
        block.iter().fold(0, |units: u8, byte| units.wrapping_add(self.width(*byte))).into()
    }
}

/// Small enough for a block's count to fit a byte, which lets the counting vectorise.
const BLOCK_BYTES: usize = 32;

/// Converts any number of offsets, in any order, after one pass over the text.
pub struct Ruler<'a> {
    text: &'a str,
    unit: OffsetUnit,
    /// The units before each block, and then the total. Empty where units are bytes.
    marks: Vec<usize>,
}

impl<'a> Ruler<'a> {
    pub fn new(text: &'a str, unit: OffsetUnit) -> Self {
        let mut marks = Vec::new();
        if unit != OffsetUnit::Bytes && !text.is_ascii() {
            let mut total = 0;
            marks.reserve_exact(text.len() / BLOCK_BYTES + 2);
            marks.push(0);
            marks.extend(text.as_bytes().chunks(BLOCK_BYTES).map(|block| {
                total += unit.count(block);
                total
            }));
        }
        Self { text, unit, marks }
    }

    /// The offset of the character that starts at `byte`.
    pub fn offset(&self, byte: usize) -> usize {
        let block = byte / BLOCK_BYTES;
        let Some(before) = self.marks.get(block) else { return byte };
        before + self.unit.count(&self.text.as_bytes()[block * BLOCK_BYTES..byte])
    }

    /// The byte at `offset`, unless that is past the end or within a character.
    fn byte(&self, offset: usize) -> Option<usize> {
        if self.marks.is_empty() {
            return self.text.is_char_boundary(offset).then_some(offset);
        }
        let block = self.marks.partition_point(|before| *before <= offset) - 1;
        let mut reached = self.marks[block];
        for (index, byte) in self.text.bytes().enumerate().skip(block * BLOCK_BYTES) {
            let next = reached + usize::from(self.unit.width(byte));
            if next > offset {
                return (reached == offset).then_some(index);
            }
            reached = next;
        }
        (reached == offset).then_some(self.text.len())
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
#[derive(Clone, Copy)]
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
