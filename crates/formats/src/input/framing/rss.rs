//! The items of an RSS 0.9, 1.0 or 2.0 feed and the entries of an Atom feed, each as a frame.
//!
//! Each item is decoded and parsed by itself, so a fault costs only the item that it is in.

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs::{Encoding, UTF_8};
use hashbrown::HashMap;
use quick_xml::Reader;
use quick_xml::events::Event;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::elements::{Elements, Texts, is_among};
use super::framer::{Outbox, line_breaks};
use crate::input::frame::{Cell, quote};
use crate::input::limits;

const CUT: &str = "broken XML: the feed ends too soon";

/// What a scan of a feed's bytes has found.
pub struct Outline {
    /// The byte at which each starts, and that at which it ends if it is closed.
    pub items: Vec<(usize, Option<usize>)>,
    /// Whether the root is closed.
    pub is_whole: bool,
    /// Whether it follows a byte order mark, which overrides its declaration.
    pub has_mark: bool,
}

pub fn is_feed(root: &str) -> bool {
    is_among(root, &["rss", "feed", "RDF", "entry"])
}

pub fn is_item(name: &str) -> bool {
    is_among(name, &["item", "entry"])
}

/// An item, or a fault between items.
struct Item {
    line: u64,
    texts: Texts,
    fault: Option<String>,
}

pub fn read(bytes: &[u8], outline: &Outline, line: u64, outbox: &mut Outbox) {
    let (spans, is_whole) = (&outline.items, outline.is_whole);
    let within_limit = limits::check(spans.len(), limits::ITEMS, "items in a feed");
    let encoding = |()| if outline.has_mark { Ok(UTF_8) } else { declared_encoding(bytes) };
    let encoding = match within_limit.and_then(encoding) {
        Ok(encoding) => encoding,
        Err(cause) => return outbox.reject(line, cause.to_string()),
    };
    let mut feed = Feed { encoding, line, elements: Elements::default(), items: Vec::new() };
    let (mut channel, mut position) = (Texts::default(), 0);
    for (index, &(start, end)) in spans.iter().enumerate() {
        feed.read_channel(&bytes[position..start], &mut channel, None);
        let next = spans.get(index + 1).map(|next| next.0);
        position = end.or(next).unwrap_or(bytes.len());
        let is_cut = next.is_none() && !is_whole;
        let fault = if is_cut { CUT } else { "broken XML: the item is not closed" };
        feed.read_item(&bytes[start..position], end.is_none().then_some(fault));
    }
    if spans.last().is_none_or(|last| last.1.is_some()) {
        feed.read_channel(&bytes[position..], &mut channel, (!is_whole).then_some(CUT));
    }
    tell_apart(&mut feed.items);
    for Item { line, texts, fault } in feed.items {
        match fault {
            Some(cause) if texts.is_empty() => outbox.reject(line, cause),
            fault => outbox.emit_cells(line, cells(texts, &channel), fault),
        }
        outbox.count_through(line - 1);
    }
}

fn declared_encoding(bytes: &[u8]) -> Result<&'static Encoding> {
    let mut reader = Reader::from_reader(bytes);
    let Ok(Event::Decl(declaration)) = reader.read_event() else { return Ok(UTF_8) };
    let Some(label) = declaration.encoding().transpose()? else { return Ok(UTF_8) };
    let encoding = Encoding::for_label_no_replacement(label.as_bytes());
    let unknown = || format!("the feed is in the unknown encoding {}", quote(&label));
    // Its tags could be read as ASCII, so it is not UTF-16, whatever it says.
    encoding.map(Encoding::output_encoding).with_context(unknown)
}

struct Feed {
    encoding: &'static Encoding,
    /// On which the next piece starts.
    line: u64,
    elements: Elements,
    items: Vec<Item>,
}

impl Feed {
    /// Reads what stands between two items. `fault` is one that lies at its end.
    fn read_channel(&mut self, bytes: &[u8], channel: &mut Texts, fault: Option<&str>) {
        let (xml, _) = self.encoding.decode_without_bom_handling(bytes);
        let broken = self.elements.read_channel(&xml, channel).err();
        let broken = broken.map(|(at, cause)| (&xml.as_bytes()[..at], cause.to_string()));
        if let Some((before, cause)) = fault.map(|cause| (bytes, cause.into())).or(broken) {
            let line = self.line + line_breaks(before.trim_ascii_end());
            self.items.push(Item { line, texts: Texts::default(), fault: Some(cause) });
        }
        self.line += line_breaks(bytes);
    }

    fn read_item(&mut self, bytes: &[u8], fault: Option<&str>) {
        let (mut texts, line) = (Texts::default(), self.line);
        self.line += line_breaks(bytes);
        let (xml, is_misencoded) = self.encoding.decode_without_bom_handling(bytes);
        let checked = self.elements.read_item(&xml, &mut texts).and_then(|()| {
            let name = self.encoding.name();
            let spoils_text = is_misencoded && texts.iter().any(|text| text.contains('\u{fffd}'));
            ensure!(!spoils_text, "invalid {name}; the feed must declare its true encoding");
            ensure!(!texts.is_empty(), "the item has no text or title");
            Ok(())
        });
        let fault = fault.map(|cause| anyhow!("{cause}")).or(checked.err());
        // A list of something else, such as the channel's categories.
        if !texts.is_empty() || self.elements.is_in_channel() {
            self.items.push(Item { line, texts, fault: fault.map(|cause| format!("{cause:#}")) });
        }
    }
}

/// An item without an id goes by its link, which all entries of a live blog may share.
fn tell_apart(items: &mut [Item]) {
    let link = |item: &Item| {
        item.texts.get("link").filter(|_| item.texts.get("id").is_none()).map(String::from)
    };
    let mut uses = HashMap::<String, usize>::new();
    items.iter().filter_map(link).for_each(|link| *uses.entry(link).or_default() += 1);
    for item in items {
        if let Some(link) = link(item).filter(|link| uses[link] > 1) {
            let prose = ["title", "content", "summary"].map(|it| item.texts.get(it).unwrap_or(""));
            let id = format!("{link}#{:016x}", xxh3_64(prose.join("\0").as_bytes()));
            item.texts.set("id", 0, id);
        }
    }
}

fn cells(mut texts: Texts, channel: &Texts) -> Vec<Cell> {
    for (field, of_channel) in [("source", "title"), ("feed_language", "language")] {
        let inherited = channel.get(of_channel).map(limits::inherited);
        texts.set(field, usize::MAX, inherited.unwrap_or_default().into());
    }
    let relative = texts.get("link").filter(|link| link.starts_with('/'));
    let absolute = relative.and_then(|link| Url::parse(channel.get("link")?).ok()?.join(link).ok());
    texts.set("link", 0, absolute.map(String::from).unwrap_or_default());
    texts.into_cells()
}
