//! MUC-6 and MUC-7: `<COREF ID="2" REF="1" MIN="…">` elements within the running text.

use std::collections::HashMap;
use std::io::{self, Write};
use std::ops::Range;

use super::sgml::{self, SgmlPiece, Tag, TagSyntax, escape_text, escape_value};
use super::spans::{self, MAX_NESTING};
use super::{Annotated, Fault, Markable, MarkedChain};
use coreflow_core::disjoint_sets::DisjointSets;

/// How many of a mention's `MIN` strings, and how many places of each, are kept.
const MAX_MINIMAL: usize = 8;

pub fn read(text: &str) -> Vec<Result<Annotated, Fault>> {
    let mut documents = Vec::new();
    let mut reader = MucReader::default();
    for (line, piece) in sgml::scan(text, TagSyntax::Sgml) {
        match piece {
            SgmlPiece::Tag(tag) if tag.is(&["DOC"]) => {
                if !tag.closes {
                    reader.note_unended();
                }
                // Text around the documents is no document, unless it is marked up.
                if reader.doc_line.is_some()
                    || !reader.elements.is_empty()
                    || reader.fault.is_some()
                {
                    documents.push(reader.finish(documents.len() + 1));
                }
                reader =
                    MucReader { doc_line: (!tag.closes).then_some(line), ..MucReader::default() };
                reader.id = tag.attribute(&["ID"]).ok().flatten().unwrap_or_default().into_owned();
            }
            _ if reader.fault.is_some() => {}
            SgmlPiece::Tag(tag) => {
                reader.fault =
                    reader.read_tag(&tag, line).err().map(|cause| Fault::new(line, cause))
            }
            SgmlPiece::Text(text) => reader.read_text(text),
        }
    }
    reader.note_unended();
    let is_bare_text = documents.is_empty() && !reader.text.is_empty();
    if is_bare_text || !reader.elements.is_empty() || reader.fault.is_some() {
        documents.push(reader.finish(documents.len() + 1));
    }
    documents
}

#[derive(Default)]
struct MucReader {
    /// Where `<DOC>` stands, if the document has one.
    doc_line: Option<usize>,
    id: String,
    is_in_id: bool,
    text: String,
    elements: Vec<Element>,
    numbers: HashMap<String, usize>,
    open: Vec<usize>,
    fault: Option<Fault>,
}

struct Element {
    line: usize,
    id: String,
    antecedents: String,
    minimal: String,
    mention: Markable,
}

impl MucReader {
    fn note_unended(&mut self) {
        if let Some(line) = self.doc_line {
            self.fault.get_or_insert_with(|| Fault::new(line, "this <DOC> is never closed"));
        }
    }

    fn read_text(&mut self, written: &str) {
        let written = written.replace("\r\n", "\n");
        let text = sgml::decode(&written);
        if self.is_in_id {
            self.id.push_str(&text);
        } else {
            self.text.push_str(if self.text.is_empty() { text.trim_start() } else { &text });
        }
    }

    fn read_tag(&mut self, tag: &Tag, line: usize) -> Result<(), String> {
        if !tag.is_whole {
            return Err(format!("the tag {:?} has no closing >", tag.name));
        }
        self.is_in_id = tag.is(&["DOCNO", "DOCID"]) && !tag.closes;
        if self.is_in_id {
            // MUC-6 has both, and the later, DOCNO, names the document.
            self.id.clear();
        } else if tag.is(&["COREF"]) && tag.closes {
            let element = self.open.pop().ok_or("</COREF> closes nothing")?;
            self.elements[element].mention.span.end = self.text.len();
        } else if tag.is(&["COREF"]) {
            self.open_element(tag, line)?;
        }
        Ok(())
    }

    fn open_element(&mut self, tag: &Tag, line: usize) -> Result<(), String> {
        if self.open.len() == MAX_NESTING {
            return Err(format!("more than {MAX_NESTING} mentions are open at once"));
        }
        let value =
            |names| tag.attribute(names).map(|value| value.unwrap_or_default().trim().to_owned());
        let id = value(&["ID"])?;
        if id.is_empty() {
            return Err("<COREF> has no ID".to_owned());
        }
        if let Some(earlier) = self.numbers.insert(id.clone(), self.elements.len()) {
            return Err(format!(
                "ID {id:?} is already used on line {}",
                self.elements[earlier].line
            ));
        }
        let optional = value(&["STATUS", "STAT"])?.to_uppercase().starts_with("OPT");
        let mention = Markable { optional, ..Markable::new(self.text.len()..self.text.len()) };
        self.open.push(self.elements.len());
        self.elements.push(Element {
            line,
            id,
            antecedents: value(&["REF"])?,
            minimal: value(&["MIN"])?,
            mention,
        });
        Ok(())
    }

    /// A document without an id takes its `number` in the file.
    fn finish(mut self, number: usize) -> Result<Annotated, Fault> {
        if let Some(fault) = self.fault {
            return Err(fault);
        }
        if let Some(&element) = self.open.first() {
            return Err(Fault::new(self.elements[element].line, "this <COREF> is never closed"));
        }
        let firsts = self.first_of_each_chain()?;
        let mut chains = vec![MarkedChain::default(); firsts.len()];
        for (element, first) in self.elements.into_iter().zip(firsts) {
            let mention =
                element.mention(&self.text).map_err(|cause| Fault::new(element.line, cause))?;
            if chains[first].mentions.is_empty() {
                chains[first].id = element.id;
            }
            chains[first].mentions.push(mention);
        }
        chains.retain(|chain| !chain.mentions.is_empty());
        self.text.truncate(self.text.trim_end().len());
        let id = Some(self.id.trim().to_owned()).filter(|id| !id.is_empty());
        Ok(Annotated {
            id: id.unwrap_or_else(|| number.to_string()),
            text: self.text,
            chains,
            ..Annotated::default()
        })
    }

    /// For each element, the earliest that `REF`s join it to, in either direction.
    fn first_of_each_chain(&self) -> Result<Vec<usize>, Fault> {
        let mut chains = DisjointSets::new(self.elements.len());
        for (number, element) in self.elements.iter().enumerate() {
            for id in element.antecedents.split_whitespace() {
                let unknown =
                    || Fault::new(element.line, format!("REF {id:?} is no ID of this document"));
                let antecedent = *self.numbers.get(id).ok_or_else(unknown)?;
                let (one, other) = (chains.root(number), chains.root(antecedent));
                chains.merge_into(one.min(other), one.max(other));
            }
        }
        Ok((0..self.elements.len()).map(|element| chains.root(element)).collect())
    }
}

impl Element {
    fn mention(&self, text: &str) -> Result<Markable, String> {
        let span = spans::trimmed(text, self.mention.span.clone());
        if span.is_empty() {
            return Err("this <COREF> holds no text".to_owned());
        }
        let choices = self.minimal.split('|').filter(|choice| !choice.trim().is_empty());
        let minimal: Vec<_> =
            choices.take(MAX_MINIMAL).flat_map(|choice| places(choice, text, &span)).collect();
        if minimal.is_empty() && !self.minimal.is_empty() {
            return Err(format!("MIN {:?} is not part of its mention", self.minimal));
        }
        Ok(Markable { span, minimal, ..self.mention.clone() })
    }
}

/// Where `wanted` stands within a span, whatever its letter case and line breaks. Whole words are
/// preferred, so that "man" is not found in "the German man" twice.
fn places(wanted: &str, text: &str, span: &Range<usize>) -> Vec<Range<usize>> {
    let (mut squeezed, mut origins) = (String::new(), Vec::new());
    for (start, letter) in
        text[span.clone()].char_indices().filter(|(_, letter)| !letter.is_whitespace())
    {
        squeezed.push(letter.to_ascii_lowercase());
        origins.extend((0..letter.len_utf8()).map(|byte| span.start + start + byte));
    }
    let wanted = wanted.replace(char::is_whitespace, "").to_ascii_lowercase();
    let found = || {
        squeezed
            .match_indices(&wanted)
            .map(|(at, _)| origins[at]..origins[at + wanted.len() - 1] + 1)
    };
    let is_whole = |place: &Range<usize>| {
        !text[span.start..place.start].ends_with(char::is_alphanumeric)
            && !text[place.end..span.end].starts_with(char::is_alphanumeric)
    };
    let any_is_whole = found().any(|place| is_whole(&place));
    found().filter(|place| !any_is_whole || is_whole(place)).take(MAX_MINIMAL).collect()
}

/// Returns how many mentions the format could not hold: elements cannot cross.
pub fn write(document: &Annotated, out: &mut dyn Write) -> io::Result<usize> {
    let text = &document.text;
    let mut mentions = Vec::new();
    for (number, chain) in document.chains.iter().enumerate() {
        let placed = chain
            .mentions
            .iter()
            .map(|mention| (spans::trimmed(text, mention.span.clone()), (number, mention)));
        mentions.extend(placed);
    }
    let total = mentions.len();
    let mentions = spans::nested(mentions);

    let mut tags = Vec::new();
    let mut latest = vec![None; document.chains.len()];
    for (id, (span, (chain, mention))) in (1..).zip(&mentions) {
        let mut tag = format!("<COREF ID=\"{id}\"");
        if let Some(antecedent) = latest[*chain].replace(id) {
            tag += &format!(" TYPE=\"IDENT\" REF=\"{antecedent}\"");
        }
        let mut minimal: Vec<_> = mention.minimal.iter().map(|span| &text[span.clone()]).collect();
        minimal.dedup();
        minimal.retain(|choice| !choice.contains('|'));
        if !minimal.is_empty() {
            tag += &format!(" MIN=\"{}\"", escape_value(&minimal.join("|")));
        }
        tag += if mention.optional { " STATUS=\"OPT\">" } else { ">" };
        tags.extend([(span.start, id, tag), (span.end, 0, "</COREF>".to_owned())]);
    }
    tags.sort_unstable();

    write!(out, "<DOC>\n<DOCNO> {} </DOCNO>\n<TEXT>\n", escape_text(&document.id))?;
    let mut written = 0;
    for (place, _, tag) in tags {
        write!(out, "{}{tag}", escape_text(&text[written..place]))?;
        written = place;
    }
    writeln!(out, "{}\n</TEXT>\n</DOC>", escape_text(&text[written..]))?;
    Ok(total - mentions.len())
}
