//! APF, the XML in which ACE keeps its annotation. Only entities are read; the DTD is never fetched.

use std::collections::HashSet;
use std::io::Write;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use quick_xml::events::{BytesStart, BytesText, Event};
use quick_xml::{Reader, Writer, XmlVersion};

use crate::corpus::{Fault, sgml};
use crate::input::parse_kind;
use coreflow_core::document::{ChainRef, EntityType, MentionKind};

/// The name under which our entity ids are written.
const RESOURCE: &str = "coreflow";

/// The DTD of ACE 2004, version 4, has no `external_resource`.
const FIRST_VERSION_WITH_RESOURCES: u32 = 5;

pub struct Annotation {
    pub line: usize,
    pub id: String,
    pub entities: Vec<ApfEntity>,
}

pub struct ApfEntity {
    pub id: String,
    pub entity_type: EntityType,
    pub global_ids: GlobalIds,
    pub mentions: Vec<EntityMention>,
}

/// What an entity says of its identity across documents.
#[derive(Clone, Default)]
pub struct GlobalIds {
    pub cdocid: Option<String>,
    /// Each `external_link`'s resource and id.
    pub links: Vec<(String, String)>,
}

pub struct EntityMention {
    pub line: usize,
    pub kind: MentionKind,
    /// The head, or the extent of a mention that has none.
    pub quote: CharSeq,
}

#[derive(Default)]
pub struct CharSeq {
    /// The end is exclusive.
    pub offsets: Range<usize>,
    pub text: String,
}

pub fn read(xml: &str) -> Result<Vec<Annotation>, Fault> {
    let mut parser = ApfParser { reader: Reader::from_str(xml), xml, counted: 0, line: 1 };
    parser.reader.config_mut().expand_empty_elements = true;
    parser.reader.config_mut().allow_dangling_amp = true;
    parser.source_file().map_err(|cause| Fault::new(parser.line, cause.to_string()))
}

struct ApfParser<'a> {
    reader: Reader<&'a [u8]>,
    xml: &'a str,
    /// The latest event starts at this byte, which is on `line`.
    counted: usize,
    line: usize,
}

impl<'a> ApfParser<'a> {
    fn source_file(&mut self) -> Result<Vec<Annotation>> {
        let mut documents = Vec::new();
        ensure!(
            is(&self.child()?.context("there is no <source_file>")?, "source_file"),
            "the root is not <source_file>"
        );
        while let Some(document) = self.child_named(&["document"])? {
            let (line, id) = (self.line, required(&document, "DOCID")?);
            let (mut entities, mut ids) = (Vec::new(), HashSet::new());
            while let Some(entity) = self.child_named(&["entity"])? {
                let id = required(&entity, "ID")?;
                ensure!(ids.insert(id.clone()), "two entities have the ID {id:?}");
                entities.push(self.entity(id, &entity)?);
            }
            documents.push(Annotation { line, id, entities });
        }
        ensure!(!documents.is_empty(), "there is no <document>");
        self.nothing_more()?;
        Ok(documents)
    }

    /// A second root, as in two files joined, must not be passed over.
    fn nothing_more(&mut self) -> Result<()> {
        loop {
            match self.event_or_end()? {
                Event::Eof => return Ok(()),
                Event::Start(_) => bail!("an element follows </source_file>"),
                _ => {}
            }
        }
    }

    fn entity(&mut self, id: String, start: &BytesStart) -> Result<ApfEntity> {
        let entity_type = EntityType::parse(&required(start, "TYPE")?);
        let mut global_ids = GlobalIds { cdocid: attribute(start, "CDOCID")?, links: Vec::new() };
        let mut mentions = Vec::new();
        while let Some(child) = self.child_named(&["entity_mention", "external_link"])? {
            if is(&child, "entity_mention") {
                mentions.push(self.mention(&child)?);
            } else {
                let resource = attribute(&child, "RESOURCE")?.unwrap_or_default();
                global_ids.links.push((resource, required(&child, "EID")?));
                self.content()?;
            }
        }
        Ok(ApfEntity { id, entity_type, global_ids, mentions })
    }

    fn mention(&mut self, start: &BytesStart) -> Result<EntityMention> {
        let line = self.line;
        // ACE 2004 calls every premodifier PRE, and says apart which of them are names.
        let is_name = attribute(start, "LDCTYPE")?.is_some_and(|label| label.starts_with("NAM"));
        let other = if is_name { MentionKind::Name } else { MentionKind::Nominal };
        let kind = parse_kind(&required(start, "TYPE")?).unwrap_or(other);
        let mut quote = None;
        while let Some(part) = self.child_named(&["extent", "head"])? {
            while let Some(sequence) = self.child_named(&["charseq", "charspan"])? {
                let found = self.quote(&sequence)?;
                if is(&part, "head") || quote.is_none() {
                    quote = Some(found);
                }
            }
        }
        Ok(EntityMention { line, kind, quote: quote.unwrap_or_default() })
    }

    fn quote(&mut self, start: &BytesStart) -> Result<CharSeq> {
        let offset = |name| {
            let value = required(start, name)?;
            value.parse::<i64>().ok().with_context(|| format!("{name} is {value:?}, not an offset"))
        };
        let end = offset("END")?.saturating_add(is(start, "charseq").into());
        // A negative offset fails to fit, like any other wrong one.
        let [start, end] =
            [offset("START")?, end].map(|offset| offset.try_into().unwrap_or(usize::MAX));
        Ok(CharSeq { offsets: start..end, text: self.content()? })
    }

    /// The current element's next child of one of these names. Others are skipped whole.
    fn child_named(&mut self, names: &[&str]) -> Result<Option<BytesStart<'a>>> {
        while let Some(child) = self.child()? {
            if names.iter().any(|name| is(&child, name)) {
                return Ok(Some(child));
            }
            self.content()?;
        }
        Ok(None)
    }

    fn child(&mut self) -> Result<Option<BytesStart<'a>>> {
        loop {
            match self.event()? {
                Event::Start(child) => return Ok(Some(child)),
                Event::End(_) => return Ok(None),
                _ => {}
            }
        }
    }

    /// Reads to the end of the current element, and returns its text.
    fn content(&mut self) -> Result<String> {
        let (mut text, mut depth) = (String::new(), 1);
        while depth > 0 {
            match self.event()? {
                Event::Start(_) => depth += 1,
                Event::End(_) => depth -= 1,
                Event::Text(piece) => text += &piece.xml10_content(),
                Event::CData(piece) => text += &piece.xml10_content(),
                Event::GeneralRef(name) => {
                    text += &sgml::decode(&format!("&{};", name.xml10_content()))
                }
                _ => {}
            }
        }
        Ok(text)
    }

    fn event(&mut self) -> Result<Event<'a>> {
        let event = self.event_or_end()?;
        ensure!(!matches!(event, Event::Eof), "the file ends before </source_file>");
        Ok(event)
    }

    /// All of an entity's attributes are checked, so that `relink` can copy whatever is taken.
    fn event_or_end(&mut self) -> Result<Event<'a>> {
        let start = (self.reader.buffer_position() as usize).clamp(self.counted, self.xml.len());
        self.line += memchr::memchr_iter(b'\n', &self.xml.as_bytes()[self.counted..start]).count();
        self.counted = start;
        let event = self.reader.read_event()?;
        if let Event::Start(element) = &event
            && is(element, "entity")
        {
            without_cdocid(element)?;
        }
        Ok(event)
    }
}

fn is(element: &BytesStart, name: &str) -> bool {
    element.name().0.eq_ignore_ascii_case(name)
}

/// A blank value counts as none.
fn attribute(element: &BytesStart, name: &str) -> Result<Option<String>> {
    for attribute in element.attributes() {
        let attribute = attribute?;
        if attribute.key.0.eq_ignore_ascii_case(name) {
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            return Ok(Some(value.trim().to_owned()).filter(|value| !value.is_empty()));
        }
    }
    Ok(None)
}

fn required(element: &BytesStart, name: &str) -> Result<String> {
    attribute(element, name)?.with_context(|| format!("<{}> has no {name}", element.name().0))
}

/// Copies an APF file, with our entity ids in place of whatever cross-document ids it had.
pub fn relink<'a>(
    xml: &str,
    entity_of: impl Fn(&ChainRef) -> Option<&'a str>,
    out: &mut dyn Write,
) -> Result<()> {
    let (mut reader, mut writer) = (Reader::from_str(xml), Writer::new(out));
    reader.config_mut().allow_dangling_amp = true;
    let is_link =
        |element: &BytesStart| is(element, "external_link") || is(element, "external_resource");
    let mut chain = ChainRef { doc: String::new(), chain: String::new() };
    let mut dtd_version = None;
    let line_break = || Event::Text(BytesText::new("\n"));
    loop {
        match reader.read_event()? {
            Event::Eof => return Ok(()),
            Event::Empty(element) if is_link(&element) => {}
            Event::Start(element) if is_link(&element) => _ = reader.read_to_end(element.name())?,
            Event::DocType(declaration) => {
                dtd_version = major_version(&declaration.xml10_content().to_lowercase(), "apf.v");
                writer.write_event(Event::DocType(declaration))?;
            }
            Event::Start(element) if is(&element, "source_file") => {
                let stated = || major_version(&attribute(&element, "VERSION").ok()??, "");
                let version = dtd_version.or_else(stated);
                writer.write_event(Event::Start(element))?;
                if version.is_some_and(|version| version < FIRST_VERSION_WITH_RESOURCES) {
                    continue;
                }
                writer.write_event(line_break())?;
                let attributes = [("URN", "urn:coreflow:entities"), ("NAME", RESOURCE)];
                writer
                    .create_element("external_resource")
                    .with_attributes(attributes)
                    .write_empty()?;
            }
            Event::Start(element) if is(&element, "document") => {
                chain.doc = required(&element, "DOCID").unwrap_or_default();
                writer.write_event(Event::Start(element))?;
            }
            Event::Start(element) if is(&element, "entity") => {
                chain.chain = required(&element, "ID").unwrap_or_default();
                writer.write_event(Event::Start(without_cdocid(&element)?))?;
            }
            Event::End(end) if end.name().0.eq_ignore_ascii_case("entity") => {
                if let Some(entity) = entity_of(&chain) {
                    let attributes = [("RESOURCE", RESOURCE), ("EID", entity)];
                    writer
                        .create_element("external_link")
                        .with_attributes(attributes)
                        .write_empty()?;
                    writer.write_event(line_break())?;
                }
                writer.write_event(Event::End(end))?;
            }
            event => writer.write_event(event)?,
        }
    }
}

/// The number between `prefix` and the next stop.
fn major_version(text: &str, prefix: &str) -> Option<u32> {
    text.split_once(prefix)?.1.split('.').next()?.parse().ok()
}

fn without_cdocid(entity: &BytesStart) -> Result<BytesStart<'static>> {
    let mut copy = BytesStart::new(entity.name().0.to_owned());
    for attribute in entity.attributes() {
        let attribute = attribute?;
        if !attribute.key.0.eq_ignore_ascii_case("CDOCID") {
            copy.push_attribute((
                attribute.key.0,
                &*attribute.normalized_value(XmlVersion::Implicit1_0)?,
            ));
        }
    }
    Ok(copy)
}
