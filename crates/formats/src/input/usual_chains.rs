//! A shortcut for chains that are written as the docs show them, which are most of a line's bytes.
//!
//! It takes a third of serde's time. On anything else it gives up, and serde reads or explains it.

use serde::Deserialize;

use super::chains::{GivenChain, GivenMention};
use super::json::JsonString;
use super::offsets::Offset;

/// Too few to pass any limit on chains or mentions.
const MOST_BYTES: usize = 512 << 10;

/// The list that `json` starts with, and what follows it.
pub fn read(json: &str) -> Option<(Vec<GivenChain<'_>>, &str)> {
    let mut scan = Scan(Some(json.trim_ascii_start()).filter(|_| json.len() <= MOST_BYTES)?);
    Some((scan.list(Scan::chain)?, scan.0))
}

/// The JSON that is left.
struct Scan<'a>(&'a str);

impl<'a> Scan<'a> {
    fn chain(&mut self) -> Option<GivenChain<'a>> {
        let id = self.take("{\"id\":")?.string()?;
        let label = self.take(",")?.take("\"type\":")?.string()?;
        let mentions = self.take(",")?.take("\"mentions\":")?.list(Self::mention)?;
        let score = self.optional("\"score\":", Self::any)?;
        let boilerplate = self.optional("\"boilerplate\":", Self::any)?;
        self.take("}").map(|_| GivenChain { id, label, mentions, score, boilerplate })
    }

    fn mention(&mut self) -> Option<GivenMention<'a>> {
        let start = Some(self.take("{\"start\":")?.offset()?);
        let end = Some(self.take(",")?.take("\"end\":")?.offset()?);
        let text = self.optional("\"text\":", Self::string)?;
        let kind = self.optional("\"kind\":", Self::string)?;
        self.take("}").map(|_| GivenMention { start, end, text, kind })
    }

    /// Also takes a space after it, which Python writes.
    #[inline(always)]
    fn take(&mut self, token: &str) -> Option<&mut Self> {
        let rest = self.0.strip_prefix(token)?;
        self.0 = rest.strip_prefix(' ').unwrap_or(rest);
        Some(self)
    }

    #[inline(always)]
    fn optional<Value>(
        &mut self,
        key: &str,
        read: impl Fn(&mut Self) -> Option<Value>,
    ) -> Option<Option<Value>> {
        let mut ahead = Self(self.0);
        if ahead.take(",").and_then(|ahead| ahead.take(key)).is_none() {
            return Some(None);
        }
        *self = ahead;
        read(self).map(Some)
    }

    fn list<Item>(&mut self, read: impl Fn(&mut Self) -> Option<Item>) -> Option<Vec<Item>> {
        let mut items = vec![read(self.take("[")?)?];
        while self.take(",").is_some() {
            items.push(read(self)?);
        }
        self.take("]").map(|_| items)
    }

    fn offset(&mut self) -> Option<Offset> {
        let length = self.0.bytes().take(9).position(|byte| !byte.is_ascii_digit())?;
        let (digits, rest) = self.0.split_at(length);
        self.0 = rest;
        let number =
            digits.bytes().fold(0, |number, digit| 10 * number + usize::from(digit - b'0'));
        (length == 1 || length > 1 && !digits.starts_with('0')).then_some(Offset(number))
    }

    fn string(&mut self) -> Option<JsonString<'a>> {
        let Some(inner) = self.0.strip_prefix('"') else { return self.any() };
        let length = inner.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
        let (text, rest) = inner.split_at(length);
        let Some(rest) = rest.strip_prefix('"') else { return self.any() };
        self.0 = rest;
        Some(JsonString(text.into()))
    }

    fn any<Value: Deserialize<'a>>(&mut self) -> Option<Value> {
        let mut values = serde_json::Deserializer::from_str(self.0).into_iter();
        let value = values.next()?.ok()?;
        self.0 = &self.0[values.byte_offset()..];
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::chains::GivenChains;

    #[test]
    fn whatever_it_reads_serde_reads_the_same() {
        let usual = r#"[{"id":"c1","type":"PER","mentions":[{"start":0,"end":17,"text":"Рой \"А\""},
            {"start": 20, "end": 22, "kind": "PRO"}],"score":0.5,"boilerplate":true},
            {"id": 2, "type": "ORG", "mentions": [{"start":30,"end":31,"text":"X"}]}]"#;
        let usual: Vec<char> = usual.replace("\n           ", "").chars().collect();
        let (mut random, mut taken) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let (mut json, start) = (usual.clone(), random.usize(..usual.len()));
            let stray = random.choice("0 9.e-,:\"\\{}[]\tя".chars().collect::<Vec<_>>());
            json.splice(start..start + random.usize(..2), stray.filter(|_| random.bool()));
            let json = String::from_iter(json);
            if let Some((chains, "")) = read(&json) {
                let GivenChains(expected) = serde_json::from_str(&json).expect(&json);
                assert_eq!(format!("{chains:?}"), format!("{expected:?}"));
                taken += 1;
            }
        }
        assert!(taken > 5_000, "{taken}");
    }
}
