//! The items of an RSS 0.9, 1.0 or 2.0 feed and the entries of an Atom feed, each as an object.
//!
//! A fault costs only the item that it is in. Entities that a document type declares are never
//! expanded, so a feed can neither grow in memory nor name a file to be read.

use anyhow::{Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use serde_json::{Map, Value};

use super::framer::{Outbox, line_breaks, without_mark};
use crate::input::frame::quote;
use crate::input::limits;

/// Whether an element must have its parent's prefix, as `title` must and `media:title` has not.
#[derive(Clone, Copy, PartialEq)]
enum Prefix {
    Own,
    Any,
}

/// The elements that are read, each with the field that it fills; the best for a field first.
const ELEMENTS: &[(&str, Prefix, &str)] = &[
    ("guid", Prefix::Own, "id"),
    ("id", Prefix::Own, "id"),
    ("link", Prefix::Own, "link"),
    ("title", Prefix::Own, "title"),
    ("encoded", Prefix::Any, "content"),
    ("full-text", Prefix::Any, "content"),
    ("fulltext", Prefix::Any, "content"),
    ("content", Prefix::Own, "content"),
    ("description", Prefix::Own, "summary"),
    ("summary", Prefix::Own, "summary"),
    ("description", Prefix::Any, "summary"),
    ("summary", Prefix::Any, "summary"),
    ("pubDate", Prefix::Own, "published"),
    ("published", Prefix::Any, "published"),
    ("date", Prefix::Any, "published"),
    ("issued", Prefix::Any, "published"),
    ("updated", Prefix::Any, "updated"),
    ("modified", Prefix::Any, "updated"),
    ("language", Prefix::Any, "language"),
    ("source", Prefix::Own, "source"),
];
/// HTML that was not escaped leaves these open.
const VOID_ELEMENTS: &[&str] = &["br", "hr", "img"];

pub fn is_feed(root: &str) -> bool {
    is_among(root, &["rss", "feed", "RDF"])
}

pub fn read(bytes: &[u8], first_line: u64, outbox: &mut Outbox) {
    let encoding = match declared_encoding(bytes) {
        Ok(encoding) => encoding,
        Err(cause) => return outbox.reject(first_line, cause.to_string()),
    };
    let (xml, encoding, is_misencoded) = encoding.decode(bytes);
    let mut feed = Feed { line: first_line, ..Feed::default() };
    let ended = feed.read(&xml);
    for mut item in feed.items {
        if is_misencoded && item.texts.iter().any(|(_, text)| text.contains('\u{fffd}')) {
            let name = encoding.name();
            item.fault = Some(format!("invalid {name}; the feed must declare its true encoding"));
        }
        let json = item.to_json(&feed.channel);
        match item.fault {
            Some(cause) => outbox.emit(item.line, json, Some(cause)),
            None => outbox.emit_object(item.line, json),
        }
        outbox.count_through(item.line - 1);
    }
    if let Err(cause) = ended {
        outbox.reject(feed.line, format!("broken XML: {cause}"));
    }
}

fn declared_encoding(bytes: &[u8]) -> Result<&'static Encoding> {
    let first = memchr::memmem::find(bytes, b"<?xml ").unwrap_or(0);
    let is_prolog = !bytes[..first].windows(2).any(|pair| pair[0] == b'<' && pair[1] != b'!');
    let mut reader = Reader::from_reader(without_mark(&bytes[first..]));
    let (Ok(Event::Decl(declaration)), true) = (reader.read_event(), is_prolog) else {
        return Ok(UTF_8);
    };
    let Some(label) = declaration.encoding().transpose()? else { return Ok(UTF_8) };
    match Encoding::for_label_no_replacement(label.as_bytes()) {
        // Its tags could be read as ASCII, so it is not UTF-16, whatever it says.
        Some(encoding) => Ok(encoding.output_encoding()),
        None => bail!("the feed is in the unknown encoding {}", quote(&label)),
    }
}

/// An item, or the channel around it.
#[derive(Default)]
struct Item {
    line: u64,
    /// The count of open elements, with this one.
    depth: usize,
    prefix: String,
    /// By their rows in `ELEMENTS`, and at most one for each.
    texts: Vec<(usize, String)>,
    fault: Option<String>,
}

impl Item {
    fn set(&mut self, row: usize, text: &str) {
        let text = text.trim();
        if !text.is_empty() && self.texts.iter().all(|(known, _)| *known != row) {
            self.texts.push((row, text.to_owned()));
        }
    }

    fn get(&self, field: &str) -> Option<&str> {
        let texts = self.texts.iter().filter(|(row, _)| ELEMENTS[*row].2 == field);
        texts.min_by_key(|(row, _)| *row).map(|(_, text)| text.as_str())
    }

    fn to_json(&self, channel: &Self) -> Vec<u8> {
        let inherited = |field| match field {
            "language" => channel.get("language"),
            "source" => channel.get("title"),
            _ => None,
        };
        let value = |field| self.get(field).or(inherited(field).map(limits::inherited));
        let fields = ELEMENTS.iter().map(|(.., field)| *field);
        let fields = fields.filter_map(|field| Some((field.to_owned(), value(field)?.into())));
        Value::Object(fields.collect::<Map<_, _>>()).to_string().into()
    }
}

/// The element whose text is being gathered.
struct Capture {
    row: usize,
    depth: usize,
    text: String,
}

#[derive(Default)]
struct Feed {
    /// Of the latest event.
    line: u64,
    open: Vec<String>,
    declares_entities: bool,
    channel: Item,
    items: Vec<Item>,
    item: Option<Item>,
    capture: Option<Capture>,
}

impl Feed {
    fn read(&mut self, xml: &str) -> Result<()> {
        let mut reader = Reader::from_str(xml);
        let config = reader.config_mut();
        (config.expand_empty_elements, config.allow_dangling_amp) = (true, true);
        (config.check_end_names, config.allow_unmatched_ends) = (false, true);
        let mut counted = 0;
        loop {
            let position = (reader.buffer_position() as usize).clamp(counted, xml.len());
            self.line += line_breaks(&xml.as_bytes()[counted..position]);
            counted = position;
            match reader.read_event()? {
                Event::Start(element) => self.open(&element)?,
                Event::End(element) => self.close(element.name().into_inner()),
                Event::Text(text) => self.gather(&text.xml10_content()),
                Event::CData(text) => self.gather(&text.xml10_content()),
                Event::GeneralRef(name) => self.gather_entity(&name),
                Event::DocType(declarations) => {
                    self.declares_entities = declarations.contains("<!ENTITY");
                }
                Event::Eof => break,
                _ => {}
            }
        }
        ensure!(self.open.is_empty(), "the feed ends too soon");
        Ok(())
    }

    fn open(&mut self, element: &BytesStart) -> Result<()> {
        let name = element.name().into_inner();
        if !name.starts_with(|first: char| first.is_alphabetic() || first == '_') {
            self.spoil("broken XML: a \"<\" in the text must be written \"&lt;\"".into());
            return Ok(());
        }
        self.gather_tag("<", name);
        if self.capture.is_some() && is_among(name, VOID_ELEMENTS) {
            return Ok(());
        }
        let parent = self.open.last().map_or("", String::as_str);
        let is_item = is_among(name, &["item", "entry"])
            && (is_feed(parent) || is_among(parent, &["channel"]));
        let is_outlet = is_among(name, &["title"]) && is_among(parent, &["source"]);
        self.open.push(name.to_owned());
        limits::check(self.open.len(), limits::NESTING, "levels of nesting")?;
        let opened = Item {
            line: self.line,
            depth: self.open.len(),
            prefix: prefix_of(name).into(),
            ..Item::default()
        };
        if self.capture.is_some() {
            return Ok(());
        } else if is_item {
            limits::check(self.items.len() + 1, limits::ITEMS, "items in a feed")?;
            self.item = Some(opened);
        } else if self.item.is_none() && is_among(name, &["channel", "feed"]) {
            self.channel = opened;
        } else {
            let row = if is_outlet { Some(row_of("source")) } else { self.row_for(name) };
            self.capture = row.map(|row| Capture { row, depth: opened.depth, text: String::new() });
        }
        self.read_attributes(element);
        Ok(())
    }

    fn row_for(&self, name: &str) -> Option<usize> {
        let owner = self.item.as_ref().unwrap_or(&self.channel);
        let is_child = self.open.len() == owner.depth + 1;
        let is_own = is_child && prefix_of(name) == owner.prefix;
        // Atom's source is a feed's head, of which only the title is wanted.
        let is_atom = is_among(&self.open[0], &["feed"]);
        let is_grouped = self.open.iter().nth_back(1).is_some_and(|up| is_among(up, &["group"]));
        ELEMENTS.iter().position(|&(known, prefix, _)| {
            is_among(name, &[known])
                && (is_own || prefix == Prefix::Any && (is_child || is_grouped))
                && !(is_atom && known == "source")
        })
    }

    /// Atom keeps the language and the link in attributes.
    fn read_attributes(&mut self, element: &BytesStart) {
        let attribute = |name: &str| {
            let found = element.try_get_attribute(name).ok()??;
            let value = found.normalized_value(XmlVersion::Implicit1_0);
            Some(value.map_or_else(|_| found.value.to_string(), Into::into))
        };
        let owner = self.item.as_mut().unwrap_or(&mut self.channel);
        let field = self.capture.as_ref().map(|capture| ELEMENTS[capture.row].2);
        if owner.depth == self.open.len() || matches!(field, Some("content" | "summary")) {
            owner.set(row_of("language"), &attribute("xml:lang").unwrap_or_default());
        }
        if field == Some("link") && attribute("rel").is_none_or(|kind| kind == "alternate") {
            owner.set(row_of("link"), &attribute("href").unwrap_or_default());
        }
    }

    /// Also closes whatever was left open within the element.
    fn close(&mut self, name: &str) {
        let Some(index) = self.open.iter().rposition(|open| open == name) else { return };
        self.open.truncate(index);
        match self.capture.take_if(|capture| capture.depth > index) {
            Some(Capture { row, depth, text }) => {
                self.item.as_mut().unwrap_or(&mut self.channel).set(row, &text);
                if depth > index + 1 {
                    self.spoil(format!("broken XML: <{}> is not closed", ELEMENTS[row].0));
                }
            }
            None => self.gather_tag("</", name),
        }
        if let Some(mut item) = self.item.take_if(|item| item.depth > index) {
            if item.depth > index + 1 {
                item.fault = Some("broken XML: the item is not closed".into());
            }
            self.items.push(item);
        }
    }

    fn gather(&mut self, text: &str) {
        if let Some(capture) = &mut self.capture {
            capture.text.push_str(text);
        }
    }

    /// Elements within a text are XHTML, which is dropped later like any markup.
    fn gather_tag(&mut self, opening: &str, name: &str) {
        [opening, local_name(name), ">"].into_iter().for_each(|part| self.gather(part));
    }

    /// Feeds use HTML's entities freely, though XML knows only five.
    fn gather_entity(&mut self, name: &str) {
        let written = format!("&{name};");
        let meant = htmlize::unescape_attribute(&written);
        if self.declares_entities && meant == written && self.capture.is_some() {
            self.spoil(format!("the feed's own entity {} is not expanded", quote(&written)));
        }
        self.gather(&meant);
    }

    fn spoil(&mut self, cause: String) {
        if let Some(item) = &mut self.item {
            item.fault.get_or_insert(cause);
        }
    }
}

fn row_of(element: &str) -> usize {
    ELEMENTS.iter().position(|(name, ..)| *name == element).expect("an element of the table")
}

fn local_name(name: &str) -> &str {
    name.split_once(':').map_or(name, |(_, local)| local)
}

fn prefix_of(name: &str) -> &str {
    name.split_once(':').map_or("", |(prefix, _)| prefix)
}

fn is_among(name: &str, local_names: &[&str]) -> bool {
    local_names.iter().any(|known| known.eq_ignore_ascii_case(local_name(name)))
}
