//! One JSON object or row, read in one pass: `text` and `chains` typed, every other field left unparsed
//! until a layout asks for it.

use std::borrow::Cow;
use std::fmt;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde::de::value::BorrowedStrDeserializer;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::chains::{GivenChain, GivenChains};
use super::fields::field_of_column;
use super::frame::Cell;
use super::json::{JsonString, Text, bare_message, capped};
use super::limits;
use super::options::FieldNames;
use super::usual_chains;

#[derive(Default)]
pub struct Record<'a> {
    pub text: Option<String>,
    pub chains: Option<Vec<GivenChain<'a>>>,
    others: SmallVec<[(Cow<'a, str>, Field<'a>); 8]>,
    /// A bit for the first letter of each of the others, since most names that are asked for are absent.
    initials: u64,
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
        let mut visitor =
            RecordVisitor { json, typed, record: Self::default(), field: "", is_done: false };
        let mut reader = serde_json::Deserializer::from_str(json);
        match reader.deserialize_map(&mut visitor).and_then(|()| reader.end()) {
            Err(error) if !visitor.is_done => Err((error, visitor.field)),
            _ => Ok(visitor.record),
        }
    }

    pub fn of_cells(cells: &'a [Cell], typed: Typed) -> Result<Self> {
        let mut record = Self::default();
        for Cell { name, value, is_json } in cells {
            let field = Field(value, if *is_json { Form::Json } else { Form::Text });
            record
                .insert(name.as_str().into(), field, typed)
                .with_context(|| format!("in \"{name}\""))?;
        }
        Ok(record)
    }

    /// Reads `Text` and `Published At` as a table's headings, as which they were most likely meant.
    pub fn read_headings(&mut self, chosen: &FieldNames, typed: Typed) {
        for index in 0..self.others.len() {
            let (heading, field) = &self.others[index];
            if heading.starts_with(char::is_uppercase) || heading.contains(' ') {
                let (name, field) = (field_of_column(heading, chosen), *field);
                let is_taken = match name.as_str() {
                    "text" if self.text.is_some() => true,
                    "chains" => self.chains.is_some(),
                    name => heading == name || self.get(name).is_some(),
                };
                if !is_taken {
                    // With a value of another kind, it is some other field.
                    self.insert(name.into(), field, typed).ok();
                }
            }
        }
    }

    fn insert(&mut self, name: Cow<'a, str>, field: Field<'a>, typed: Typed) -> Result<()> {
        match name.as_ref() {
            "text" if typed == Typed::TextAndChains => self.text = Some(field.word()?.into()),
            "chains" => {
                self.chains = Some(match usual_chains::read(field.0) {
                    Some((chains, "")) => chains,
                    _ => field.parse::<GivenChains>()?.0,
                });
            }
            _ => self.add(name, field),
        }
        Ok(())
    }

    fn add(&mut self, name: Cow<'a, str>, field: Field<'a>) {
        self.initials |= initial(&name);
        self.others.push((name, field));
    }

    /// The field of that name, or at that dotted path, unless it is null.
    #[inline]
    pub fn get(&self, path: &str) -> Option<Field<'a>> {
        (self.initials & initial(path) != 0).then(|| self.find(path))?
    }

    fn find(&self, path: &str) -> Option<Field<'a>> {
        let named = self.others.iter().rev().find(|(name, _)| name == path);
        let field = match named {
            Some((_, field)) => *field,
            None => {
                let (name, rest) = path.split_once('.')?;
                self.get(name)?.get(rest)?
            }
        };
        (field.0 != "null" || field.1 == Form::Text).then_some(field)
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
        self.others.iter().map(|(_, field)| *field)
    }
}

fn initial(name: &str) -> u64 {
    1 << (name.bytes().next().unwrap_or_default() % 64)
}

struct RecordVisitor<'a> {
    json: &'a str,
    typed: Typed,
    record: Record<'a>,
    /// The typed field that is being read.
    field: &'static str,
    /// The rest has been read without serde, whose error at being left behind is none.
    is_done: bool,
}

impl<'a> RecordVisitor<'a> {
    /// The chains after this key, if they are written as usual and end the object.
    fn closing_chains(&self, key: &str) -> Option<Vec<GivenChain<'a>>> {
        let start = key.as_ptr().addr().checked_sub(self.json.as_ptr().addr())?;
        let (chains, rest) =
            usual_chains::read(self.json.get(start..)?.strip_prefix("chains\":")?)?;
        (rest.trim_ascii() == "}").then_some(chains)
    }
}

impl<'de> Visitor<'de> for &mut RecordVisitor<'de> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON object")
    }

    fn visit_map<Map: MapAccess<'de>>(self, mut map: Map) -> Result<(), Map::Error> {
        while let Some(JsonString(name)) = map.next_key()? {
            match name.as_ref() {
                "text" if self.typed == Typed::TextAndChains => {
                    self.field = "text";
                    self.record.text = map.next_value::<Option<Text>>()?.map(|text| text.0);
                }
                "chains" if self.typed != Typed::Nothing => {
                    self.field = "chains";
                    if let Some(chains) = self.closing_chains(&name) {
                        (self.record.chains, self.is_done) = (Some(chains), true);
                        break;
                    }
                    self.record.chains =
                        map.next_value::<Option<GivenChains>>()?.map(|given| given.0);
                }
                _ => self.record.add(name, Field::json(map.next_value::<&RawValue>()?.get())),
            }
        }
        Ok(())
    }
}

/// A value that is known to be well-formed JSON.
#[derive(Clone, Copy)]
pub struct Field<'a>(pub &'a str, Form);

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Json,
    /// A string without quotes or escapes, as a table's cell holds it.
    Text,
}

impl<'a> Field<'a> {
    pub fn json(json: &'a str) -> Self {
        Self(json, Form::Json)
    }

    /// Whether it is this string.
    pub fn is(self, word: &str) -> bool {
        self.is_string() && self.word().is_ok_and(|own| own == word)
    }

    pub fn is_string(self) -> bool {
        self.1 == Form::Text || self.0.starts_with('"')
    }

    pub fn is_list(self) -> bool {
        self.1 == Form::Json && self.0.starts_with('[')
    }

    pub fn is_number(self) -> bool {
        self.1 == Form::Json
            && self.0.starts_with(|first: char| first == '-' || first.is_ascii_digit())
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
        if self.1 == Form::Text {
            let text = BorrowedStrDeserializer::<serde_json::Error>::new(self.0);
            return Ok(Value::deserialize(text)?);
        }
        serde_json::from_str(self.0).map_err(|error| anyhow!(bare_message(&error)))
    }

    pub fn object(self) -> Option<Record<'a>> {
        (self.1 == Form::Json && self.0.starts_with('{'))
            .then(|| Record::parse(self.0, Typed::Nothing).ok())?
    }

    pub fn items(self) -> Result<Vec<Field<'a>>> {
        let mut reader = serde_json::Deserializer::from_str(self.0);
        let items = capped(limits::ITEMS, "items in a list").deserialize(&mut reader);
        let items: Vec<&RawValue> = items.map_err(|error| anyhow!(bare_message(&error)))?;
        Ok(items.into_iter().map(|item| Field::json(item.get())).collect())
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
