//! Which of a feed's elements are read, and the text of each.
//!
//! Entities that a document type declares are never expanded, so a feed can neither grow in memory
//! nor name a file to be read.

use anyhow::{Error, Result, anyhow, bail, ensure};
use compact_str::CompactString;
use quick_xml::escape::{partial_escape, resolve_xml_entity};
use quick_xml::events::{BytesStart, Event};
use quick_xml::name::{NamespaceResolver, ResolveResult};
use quick_xml::{Reader, XmlVersion};
use url::Url;

use crate::input::frame::{Cell, quote};
use crate::input::limits;

const ATOM: &str = "http://www.w3.org/2005/Atom";
const XHTML: &str = "http://www.w3.org/1999/xhtml";
const STRAY_BRACKET: &str = "a \"<\" in the text must be written \"&lt;\"";

/// The namespace that an element must be in.
#[derive(Clone, Copy)]
enum Space {
    /// That of its item or none, as `title` is and `media:title` is not.
    Own,
    Named(&'static str),
    Any,
}

/// The elements that are read, each with the field that it fills; the best for a field first.
const ELEMENTS: &[(&str, Space, &str)] = &[
    ("guid", Space::Own, "id"),
    ("id", Space::Own, "id"),
    ("link", Space::Own, "link"),
    ("link", Space::Named(ATOM), "link"),
    ("title", Space::Own, "title"),
    ("title", Space::Named(ATOM), "title"),
    ("encoded", Space::Any, "content"),
    ("full-text", Space::Any, "content"),
    ("fulltext", Space::Any, "content"),
    ("content", Space::Own, "content"),
    ("content", Space::Named(ATOM), "content"),
    ("body", Space::Named(XHTML), "content"),
    ("description", Space::Own, "summary"),
    ("summary", Space::Own, "summary"),
    ("description", Space::Any, "summary"),
    ("summary", Space::Any, "summary"),
    ("pubDate", Space::Own, "published"),
    ("published", Space::Any, "published"),
    ("date", Space::Any, "published"),
    ("issued", Space::Any, "published"),
    ("updated", Space::Any, "updated"),
    ("modified", Space::Any, "updated"),
    ("language", Space::Any, "language"),
    ("source", Space::Own, "source"),
];

/// The best text for each field of an item or a channel, with its rank.
#[derive(Default)]
pub struct Texts(Vec<(&'static str, usize, String)>);

impl Texts {
    /// The lowest rank stays, and of equals the first.
    pub fn set(&mut self, field: &'static str, rank: usize, mut text: String) {
        text.truncate(text.trim_end().len());
        text.drain(..text.len() - text.trim_start().len());
        match self.0.iter_mut().find(|known| known.0 == field) {
            _ if text.is_empty() => {}
            Some(known) if rank < known.1 => *known = (field, rank, text),
            Some(_) => {}
            None => self.0.push((field, rank, text)),
        }
    }

    pub fn get(&self, field: &str) -> Option<&str> {
        self.0.iter().find(|known| known.0 == field).map(|known| known.2.as_str())
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|known| known.2.as_str())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_cells(self) -> Vec<Cell> {
        self.0.into_iter().map(|(field, _, text)| Cell::text(field, text)).collect()
    }
}

/// The item or channel whose children are being read.
#[derive(Default)]
struct Owner {
    /// The count of open elements, with this one.
    depth: usize,
    namespace: String,
    is_item: bool,
    /// Whether an element that would be read as its child was found deeper down.
    has_buried: bool,
}

/// Reads a feed's pieces in their order, and keeps what the open elements mean for the next.
#[derive(Default)]
pub struct Elements {
    open: Vec<CompactString>,
    namespaces: NamespaceResolver,
    /// Each `xml:base` in force, with the count of open elements at it.
    bases: Vec<(usize, Url)>,
    owner: Owner,
    declares_entities: bool,
}

impl Elements {
    /// On failure, also gives the byte at which it was met.
    pub fn read_channel(&mut self, xml: &str, texts: &mut Texts) -> Result<(), (usize, Error)> {
        if xml.trim_ascii().is_empty() {
            return Ok(());
        }
        let mut reader = lenient_reader(xml);
        let read = self.read(&mut reader, texts);
        read.map_err(|cause| (xml.len().min(reader.buffer_position() as usize), cause))
    }

    pub fn read_item(&mut self, xml: &str, texts: &mut Texts) -> Result<()> {
        let depth = self.open.len();
        let item = Owner { depth: depth + 1, is_item: true, ..Owner::default() };
        let channel = std::mem::replace(&mut self.owner, item);
        let read = self.read(&mut lenient_reader(xml), texts);
        self.close_to(depth);
        self.owner = channel;
        read
    }

    pub fn is_in_channel(&self) -> bool {
        self.open.last().is_none_or(|name| is_among(name, &["channel", "feed", "RDF", "rss"]))
    }

    fn read(&mut self, reader: &mut Reader<&[u8]>, texts: &mut Texts) -> Result<()> {
        loop {
            match reader.read_event().map_err(broken)? {
                Event::Start(element) => self.open(&element, reader, texts)?,
                Event::End(element) => self.close(element.name().into_inner())?,
                Event::DocType(declared) => self.declares_entities = declared.contains("<!ENTITY"),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    fn open(
        &mut self,
        element: &BytesStart,
        reader: &mut Reader<&[u8]>,
        texts: &mut Texts,
    ) -> Result<()> {
        let name = element.name().into_inner();
        let is_tag = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
        ensure!(is_tag && !element.contains("</"), broken(STRAY_BRACKET));
        limits::check(self.open.len() + 1, limits::NESTING, "levels of nesting")?;
        self.open.push(name.into());
        // A faulty declaration binds nothing, which costs less than refusing the item.
        self.namespaces.push(element).ok();
        let base = attribute(element, "base").and_then(|base| self.resolve(&base));
        self.bases.extend(base.map(|base| (self.open.len(), base)));

        if !self.owner.is_item && is_among(name, &["channel", "feed"]) {
            self.owner.depth = self.open.len();
        }
        let row = if self.open.len() == self.owner.depth {
            self.owner.namespace = self.namespace_of(element).into();
            texts.set("id", usize::MAX, attribute(element, "about").unwrap_or_default());
            None
        } else {
            let Some(row) = self.row_for(element) else { return Ok(()) };
            Some(row)
        };
        if row.is_none_or(|row| matches!(ELEMENTS[row].2, "content" | "summary")) {
            texts.set("language", 0, attribute(element, "lang").unwrap_or_default());
        }
        row.map_or(Ok(()), |row| self.fill(row, element, reader, texts))
    }

    fn namespace_of(&self, element: &BytesStart) -> &str {
        match self.namespaces.resolve_element(element.name()).0 {
            ResolveResult::Bound(namespace) => namespace.into_inner(),
            ResolveResult::Unbound => "",
            ResolveResult::Unknown(_) => "undeclared",
        }
    }

    fn row_for(&mut self, element: &BytesStart) -> Option<usize> {
        let (name, namespace) = (element.local_name().into_inner(), self.namespace_of(element));
        let below = self.open.len().checked_sub(self.owner.depth)?;
        let parent = self.open.iter().nth_back(1).map_or("", CompactString::as_str);
        // Atom's source is a feed's head, of which only the title is wanted.
        if below == 2 && is_among(parent, &["source"]) && name == "title" {
            return Some(ELEMENTS.len() - 1);
        }
        let row = ELEMENTS.iter().position(|&(known, space, _)| {
            known.eq_ignore_ascii_case(name)
                && match space {
                    Space::Own => namespace.is_empty() || namespace == self.owner.namespace,
                    Space::Named(named) => namespace == named,
                    Space::Any => true,
                }
        });
        let row = row.filter(|_| name != "source" || namespace != ATOM)?;
        let is_grouped = is_among(parent, &["group"]) && matches!(ELEMENTS[row].1, Space::Any);
        self.owner.has_buried |= below > 1 && !is_grouped;
        (below == 1 || is_grouped).then_some(row)
    }

    /// Reads an element to its end.
    fn fill(
        &mut self,
        row: usize,
        element: &BytesStart,
        reader: &mut Reader<&[u8]>,
        texts: &mut Texts,
    ) -> Result<()> {
        let (name, _, field) = ELEMENTS[row];
        let kind = attribute(element, "type").unwrap_or_default().to_lowercase();
        // Prose is read as HTML later on, so what is declared to be anything else is escaped.
        let is_prose = self.owner.is_item && matches!(field, "title" | "content" | "summary");
        let is_literal = matches!(&*kind, "text" | "text/plain") || kind.contains("xhtml");
        let mut text = self.text_of(element, reader, is_prose && (is_literal || name == "body"))?;
        match field {
            "link" if attribute(element, "rel").is_some_and(|it| it != "alternate") => text.clear(),
            "link" => {
                text = attribute(element, "href").unwrap_or(text);
                if !text.contains("://") && !text.trim().is_empty() {
                    text = self.resolve(&text).map_or(text, String::from);
                }
            }
            "id" if name == "guid"
                && attribute(element, "isPermaLink").is_none_or(|it| it != "false") =>
            {
                texts.set("guid", row, text.clone());
            }
            // Other media come in Base64.
            "content"
                if kind.contains('/') && !kind.starts_with("text/") && !kind.ends_with("xml") =>
            {
                text.clear();
            }
            _ => {}
        }
        texts.set(field, row, text);
        self.close_to(self.open.len() - 1);
        Ok(())
    }

    /// Elements within a text are XHTML or unescaped HTML, and are dropped later like any markup.
    fn text_of(
        &self,
        element: &BytesStart,
        reader: &mut Reader<&[u8]>,
        escapes: bool,
    ) -> Result<String> {
        let (mut text, mut depth, name) = (String::new(), 0, element.name());
        let add = |text: &mut String, part: &str| match escapes {
            true => text.push_str(&partial_escape(part)),
            false => text.push_str(part),
        };
        loop {
            match reader.read_event() {
                Ok(Event::Text(part)) => add(&mut text, &part.xml10_content()),
                Ok(Event::CData(part)) => add(&mut text, &part.xml10_content()),
                Ok(Event::GeneralRef(entity)) => match resolve_xml_entity(&entity) {
                    Some(meant) => add(&mut text, meant),
                    None => add(&mut text, &self.html_entity(&entity)?),
                },
                Ok(Event::Start(inner)) => {
                    depth += usize::from(inner.name() == name);
                    text.extend([
                        "<",
                        inner.local_name().into_inner(),
                        inner.attributes_raw(),
                        ">",
                    ]);
                }
                Ok(Event::End(inner)) if inner.name() == name && depth == 0 => return Ok(text),
                Ok(Event::End(inner)) => {
                    depth -= usize::from(inner.name() == name);
                    text.extend(["</", inner.local_name().into_inner(), ">"]);
                }
                Ok(Event::Eof) | Err(_) => {
                    let name = name.into_inner();
                    bail!(broken(format!("<{name}> is not closed; {STRAY_BRACKET}")))
                }
                Ok(_) => {}
            }
        }
    }

    /// Feeds use HTML's entities freely, though XML knows only five.
    fn html_entity(&self, name: &str) -> Result<String> {
        let written = format!("&{name};");
        let meant = htmlize::unescape_attribute(&written);
        let is_declared = self.declares_entities && self.owner.is_item && meant == written;
        ensure!(!is_declared, "the feed's own entity {} is not expanded", quote(&written));
        Ok(meant.into())
    }

    /// Also closes whatever was left open within the element.
    fn close(&mut self, name: &str) -> Result<()> {
        let floor = if self.owner.is_item { self.owner.depth - 1 } else { 0 };
        let Some(index) = self.open[floor..].iter().rposition(|open| open.as_str() == name) else {
            ensure!(!is_among(name, &["item", "entry"]), broken("an item is not opened"));
            return Ok(());
        };
        let left_open = self.open.get(floor + 1).filter(|_| self.owner.is_item && index == 0);
        if let Some(child) = left_open.filter(|_| self.owner.has_buried) {
            bail!(broken(format!("<{child}> is not closed")));
        }
        self.close_to(floor + index);
        Ok(())
    }

    fn close_to(&mut self, depth: usize) {
        self.open.truncate(depth);
        self.namespaces.set_level(depth as u16);
        self.bases.retain(|(at, _)| *at <= depth);
    }

    fn resolve(&self, link: &str) -> Option<Url> {
        Url::options().base_url(self.bases.last().map(|(_, base)| base)).parse(link).ok()
    }
}

fn broken(cause: impl std::fmt::Display) -> Error {
    anyhow!("broken XML: {cause}")
}

fn lenient_reader(xml: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(xml);
    let config = reader.config_mut();
    (config.expand_empty_elements, config.allow_dangling_amp) = (true, true);
    (config.check_end_names, config.allow_unmatched_ends) = (false, true);
    reader
}

/// By its local name: `xml:base`, `xml:lang` and `rdf:about` have no namesakes in feeds.
fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let mut all =
        element.attributes_raw().contains(name).then(|| element.attributes().flatten())?;
    let found = all.find(|found| found.key.local_name().into_inner() == name)?;
    let value = found.normalized_value(XmlVersion::Implicit1_0);
    Some(value.map_or_else(|_| found.value.to_string(), Into::into))
}

pub fn is_among(name: &str, local_names: &[&str]) -> bool {
    let local = name.rsplit(':').next().unwrap_or(name);
    local_names.iter().any(|known| known.eq_ignore_ascii_case(local))
}
