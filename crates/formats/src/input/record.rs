//! One JSON object, read in one pass: `text` and `chains` typed, every other field left unparsed
//! until a layout asks for it.

use std::borrow::Cow;
use std::fmt;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::chains::{GivenChain, GivenChains};
use super::json::{JsonString, Text, bare_message, capped};
use super::limits;

#[derive(Default)]
pub struct Record<'a> {
    pub text: Option<String>,
    pub chains: Option<Vec<GivenChain<'a>>>,
    others: SmallVec<[(Cow<'a, str>, &'a RawValue); 8]>,
}

/// How much of an object is typed as it is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Typed {
    TextAndChains,
    Chains,
    Nothing,
}

impl<'a> Record<'a> {
    /// On failure, also gives the typed field that was being read.
    pub fn parse(json: &'a str, typed: Typed) -> Result<Self, (serde_json::Error, &'static str)> {
        let mut field = "";
        let mut reader = serde_json::Deserializer::from_str(json);
        let record = reader.deserialize_map(RecordVisitor { typed, field: &mut field });
        record.and_then(|record| reader.end().map(|()| record)).map_err(|error| (error, field))
    }

    /// The field of that name, or at that dotted path, unless it is null.
    pub fn get(&self, path: &str) -> Option<Field<'a>> {
        let named = self.others.iter().rev().find(|(name, _)| name == path);
        let field = match named {
            Some((_, value)) => Field(value.get()),
            None => {
                let (name, rest) = path.split_once('.')?;
                self.get(name)?.get(rest)?
            }
        };
        (field.0 != "null").then_some(field)
    }

    pub fn text_of(&self, name: &str) -> Result<Option<String>> {
        let word = self.get(name).map(|field| field.word().map(Cow::into_owned));
        word.transpose().with_context(|| format!("in \"{name}\""))
    }

    /// Feeds use these names for other things too, so a field that is no string is passed over.
    pub fn first_text<'n>(&self, names: impl Iterator<Item = &'n str>) -> Result<Option<String>> {
        for name in names.filter(|name| self.get(name).is_some_and(Field::is_string)) {
            let text = self.text_of(name)?.filter(|text| !text.trim_start().is_empty());
            if text.is_some() {
                return Ok(text);
            }
        }
        Ok(None)
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        match self.get(name).map(|flag| flag.0) {
            None | Some("false") => Ok(false),
            Some("true") => Ok(true),
            Some(other) => bail!("\"{name}\" is {other}, not true or false"),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.others.iter().map(|(name, _)| name.as_ref())
    }

    pub fn values(&self) -> impl Iterator<Item = Field<'a>> {
        self.others.iter().map(|(_, value)| Field(value.get()))
    }
}

struct RecordVisitor<'a> {
    typed: Typed,
    field: &'a mut &'static str,
}

impl<'de> Visitor<'de> for RecordVisitor<'_> {
    type Value = Record<'de>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON object")
    }

    fn visit_map<Map: MapAccess<'de>>(self, mut map: Map) -> Result<Record<'de>, Map::Error> {
        let mut record = Record::default();
        while let Some(JsonString(name)) = map.next_key()? {
            match name.as_ref() {
                "text" if self.typed == Typed::TextAndChains => {
                    *self.field = "text";
                    record.text = map.next_value::<Option<Text>>()?.map(|text| text.0);
                }
                "chains" if self.typed != Typed::Nothing => {
                    *self.field = "chains";
                    record.chains = map.next_value::<Option<GivenChains>>()?.map(|given| given.0);
                }
                _ => record.others.push((name, map.next_value()?)),
            }
        }
        Ok(record)
    }
}

/// A value that is known to be well-formed JSON.
#[derive(Clone, Copy)]
pub struct Field<'a>(pub &'a str);

impl<'a> Field<'a> {
    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_number(self) -> bool {
        self.0.starts_with(|first: char| first == '-' || first.is_ascii_digit())
    }

    /// A string's text, or a number's digits as they were written: none is lost to rounding.
    pub fn word(self) -> Result<Cow<'a, str>> {
        if self.is_number() {
            return Ok(self.0.strip_suffix(".0").unwrap_or(self.0).into());
        }
        if !self.is_string() {
            bail!("expected a string, found {}", self.0);
        }
        Ok(self.parse::<JsonString>()?.0)
    }

    pub fn parse<Value: Deserialize<'a>>(self) -> Result<Value> {
        serde_json::from_str(self.0).map_err(|error| anyhow!(bare_message(&error)))
    }

    pub fn object(self) -> Option<Record<'a>> {
        self.0.starts_with('{').then(|| Record::parse(self.0, Typed::Nothing).ok())?
    }

    pub fn items(self) -> Result<Vec<Field<'a>>> {
        let mut reader = serde_json::Deserializer::from_str(self.0);
        let items = capped(limits::ITEMS, "items in a list").deserialize(&mut reader);
        let items: Vec<&RawValue> = items.map_err(|error| anyhow!(bare_message(&error)))?;
        Ok(items.into_iter().map(|item| Field(item.get())).collect())
    }

    pub fn get(self, path: &str) -> Option<Field<'a>> {
        if !self.is_list() {
            return self.object()?.get(path);
        }
        let (index, rest) = path.split_once('.').unwrap_or((path, ""));
        let item = *self.items().ok()?.get(index.parse::<usize>().ok()?)?;
        if rest.is_empty() { Some(item) } else { item.get(rest) }
    }
}
