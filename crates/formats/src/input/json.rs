//! Small readers of JSON values, which borrow where they can and stop at a limit.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use anyhow::Result;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::limits;

/// serde_json's message without its position, which counts from the start of the piece parsed.
pub fn bare_message(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    message.strip_suffix(&position).unwrap_or(&message).to_owned()
}

/// A string, borrowed where it has no escapes, or a whole number as its digits.
#[derive(Debug)]
pub struct JsonString<'a>(pub Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for JsonString<'a> {
    fn deserialize<Reader: Deserializer<'de>>(reader: Reader) -> Result<Self, Reader::Error> {
        reader.deserialize_any(JsonStringVisitor)
    }
}

struct JsonStringVisitor;

impl<'de> Visitor<'de> for JsonStringVisitor {
    type Value = JsonString<'de>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a string")
    }

    fn visit_borrowed_str<Error>(self, text: &'de str) -> Result<JsonString<'de>, Error> {
        Ok(JsonString(text.into()))
    }

    fn visit_str<Error>(self, text: &str) -> Result<JsonString<'de>, Error> {
        Ok(JsonString(text.to_owned().into()))
    }

    fn visit_u64<Error>(self, number: u64) -> Result<JsonString<'de>, Error> {
        Ok(JsonString(number.to_string().into()))
    }

    fn visit_i64<Error>(self, number: i64) -> Result<JsonString<'de>, Error> {
        Ok(JsonString(number.to_string().into()))
    }
}

/// Reads a list, and stops at the first item that `admit` refuses, before the rest takes memory.
pub struct Checked<Item, Admit>(Admit, PhantomData<Item>);

/// `admit` is given each item and how many came before it.
pub fn checked<Item, Admit: FnMut(&Item, usize) -> Result<()>>(
    admit: Admit,
) -> Checked<Item, Admit> {
    Checked(admit, PhantomData)
}

pub fn capped<Item>(
    limit: usize,
    what: &'static str,
) -> Checked<Item, impl FnMut(&Item, usize) -> Result<()>> {
    checked(move |_: &Item, before| limits::check(before + 1, limit, what))
}

impl<'de, Item: Deserialize<'de>, Admit: FnMut(&Item, usize) -> Result<()>> DeserializeSeed<'de>
    for Checked<Item, Admit>
{
    type Value = Vec<Item>;

    fn deserialize<Reader: Deserializer<'de>>(
        self,
        reader: Reader,
    ) -> Result<Vec<Item>, Reader::Error> {
        reader.deserialize_seq(self)
    }
}

impl<'de, Item: Deserialize<'de>, Admit: FnMut(&Item, usize) -> Result<()>> Visitor<'de>
    for Checked<Item, Admit>
{
    type Value = Vec<Item>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list")
    }

    fn visit_seq<List: SeqAccess<'de>>(mut self, mut list: List) -> Result<Vec<Item>, List::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            self.0(&item, items.len()).map_err(de::Error::custom)?;
            items.push(item);
        }
        Ok(items)
    }
}

/// A document's text: a string or, as Telegram writes a formatted one, a list of its pieces.
pub struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<Reader: Deserializer<'de>>(reader: Reader) -> Result<Self, Reader::Error> {
        reader.deserialize_any(TextVisitor)
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = Text;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a string")
    }

    fn visit_str<Error>(self, text: &str) -> Result<Text, Error> {
        Ok(Text(text.to_owned()))
    }

    fn visit_seq<List: SeqAccess<'de>>(self, mut list: List) -> Result<Text, List::Error> {
        #[derive(Deserialize)]
        struct Formatted {
            text: String,
        }

        let (mut text, mut follows_plain) = (String::new(), false);
        while let Some(piece) = list.next_element::<&RawValue>()? {
            let is_plain = piece.get().starts_with('"');
            let piece = match is_plain {
                true => serde_json::from_str(piece.get()),
                false => serde_json::from_str(piece.get()).map(|Formatted { text }| text),
            };
            // Two plain pieces in a row are paragraphs, since formatting does not part them.
            text.extend((is_plain && follows_plain).then_some('\n'));
            text +=
                &piece.map_err(|_| de::Error::custom("expected a string, or a list of them"))?;
            follows_plain = is_plain;
        }
        Ok(Text(text))
    }
}
