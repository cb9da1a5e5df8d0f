//! CorefUD: CoNLL-U with mentions in the `Entity` attribute of its last column.

use std::io::{self, Write};

use super::columns::{Bracket, DocumentBuilder, WrittenBracket, brackets, filled, marks};
use super::conll::directive;
use super::tokenise::sentences_of;
use super::{Annotated, Fault, Token};
use crate::input::{kind_label, parse_kind};
use coreflow_core::document::EntityType;
use coreflow_core::table::tsv_field;

const DEFAULT_FIELDS: &str = "eid-etype-head-other";

pub fn read(text: &str) -> Vec<Result<Annotated, Fault>> {
    let mut documents = Vec::new();
    let mut reader = CorefudReader::new(DEFAULT_FIELDS, "1".to_owned());
    let (mut is_begun, mut fault) = (false, None);
    let finish = |reader: CorefudReader, fault: Option<Fault>| {
        fault.map_or_else(|| reader.builder.finish(), Err)
    };
    for (line, row) in (1..).zip(text.lines()) {
        if let Some(rest) = directive(row, "newdoc") {
            let number = documents.len() + usize::from(is_begun) + 1;
            let id =
                rest.split_once('=').map_or(number.to_string(), |(_, id)| id.trim().to_owned());
            let next = CorefudReader::new(reader.fields, id);
            let ended = std::mem::replace(&mut reader, next);
            documents.extend(is_begun.then(|| finish(ended, fault.take())));
            is_begun = true;
        } else if row.starts_with('#') {
            reader.read_comment(row);
        } else if row.trim().is_empty() {
            reader.end_sentence();
        } else if fault.is_none() {
            is_begun = true;
            fault = reader.read_row(row, line).err().map(|cause| Fault::new(line, cause));
        }
    }
    documents.extend(is_begun.then(|| finish(reader, fault)));
    documents
}

struct CorefudReader<'a> {
    builder: DocumentBuilder,
    /// The names of an opening bracket's fields.
    fields: &'a str,
    speaker: Option<String>,
    contraction: Option<Contraction<'a>>,
}

/// A written token that stands for several words, as "don't" does.
struct Contraction<'a> {
    /// What its words have not yet spelt.
    rest: &'a str,
    last_word: usize,
    space_after: bool,
}

impl<'a> CorefudReader<'a> {
    fn new(fields: &'a str, id: String) -> Self {
        Self { builder: DocumentBuilder::new(id), fields, speaker: None, contraction: None }
    }

    fn read_comment(&mut self, row: &'a str) {
        let value = |name| Some(directive(row, name)?.strip_prefix('=')?.trim());
        self.fields = value("global.Entity").unwrap_or(self.fields);
        if let Some(speaker) = value("speaker") {
            self.speaker = filled(speaker);
        }
    }

    fn end_sentence(&mut self) {
        self.builder.end_sentence();
        (self.speaker, self.contraction) = (None, None);
    }

    fn read_row(&mut self, row: &'a str, line: usize) -> Result<(), String> {
        let columns: Vec<_> = row.trim().split('\t').collect();
        let [id, form, lemma, upos, xpos, feats, head, deprel, _, misc] = columns[..] else {
            return Err(format!("a token needs 10 tab-separated columns, not {}", columns.len()));
        };
        let number = |text: &str| {
            text.parse::<usize>().map_err(|_| format!("{text:?} is not a token number"))
        };
        let space_after = !misc.split('|').any(|attribute| attribute == "SpaceAfter=No");
        let token = self.builder.token_count();
        if let Some((_, last)) = id.split_once('-') {
            self.contraction =
                Some(Contraction { rest: form, last_word: number(last)?, space_after });
        } else if let Some((_, empty_node)) = id.split_once('.') {
            number(empty_node)?;
        } else {
            let (word, expected) = (number(id)?, self.builder.sentence_length() + 1);
            if word != expected {
                return Err(format!("token {word} stands where token {expected} should"));
            }
            if form.is_empty() {
                return Err("the token has no form".to_owned());
            }
            let tags = Token {
                span: 0..0,
                lemma: filled(lemma),
                upos: filled(upos),
                xpos: filled(xpos),
                feats: filled(feats),
                head: filled(head).map(|head| number(&head)).transpose()?,
                deprel: filled(deprel),
                speaker: self.speaker.clone(),
            };
            let space_after = self.space_in_contraction(word, form).unwrap_or(space_after);
            self.builder.push(form, tags, space_after);
        }
        for entity in misc.split('|').filter_map(|attribute| attribute.strip_prefix("Entity=")) {
            for bracket in brackets(entity)? {
                self.read_bracket(&bracket, token, line)?;
            }
        }
        Ok(())
    }

    /// Words that spell their contraction are joined; others ("de el" for "del") stay apart.
    fn space_in_contraction(&mut self, word: usize, form: &str) -> Option<bool> {
        let contraction = self.contraction.as_mut().filter(|found| word <= found.last_word)?;
        if word == contraction.last_word {
            return Some(contraction.space_after);
        }
        contraction.rest = contraction.rest.strip_prefix(form).unwrap_or_default();
        Some(contraction.rest.is_empty())
    }

    /// A mention in parts runs from the start of its first part to the end of its last.
    fn read_bracket(&mut self, bracket: &Bracket, token: usize, line: usize) -> Result<(), String> {
        let field = |names: [&str; 2]| {
            let mut fields = self.fields.split('-').zip(bracket.label.split('-'));
            fields
                .find(|(name, value)| names.contains(name) && !value.is_empty())
                .map(|(_, value)| value)
        };
        let id = field(["eid", "GRP"]).filter(|_| bracket.opens).unwrap_or(bracket.label);
        let parted = id.strip_suffix(']').and_then(|id| id.split_once('['));
        let (id, parts) = parted.unwrap_or((id, "1/1"));
        let (part, parts) = parts
            .split_once('/')
            .ok_or_else(|| format!("[{parts}] is not a part, such as [1/2]"))?;
        if bracket.opens && part == "1" {
            let mut others = field(["other"; 2]).unwrap_or_default().split(',');
            let opening = self.builder.open(id, token, line)?;
            opening.mention.kind =
                others.find_map(|other| parse_kind(other.strip_prefix("kind:")?).ok());
            // The head of a mention in parts does not count the words between them.
            opening.head =
                field(["head"; 2]).filter(|_| parts == "1").and_then(|head| head.parse().ok());
            let chain = opening.chain;
            if let Some(label) = field(["etype", "entity"]) {
                let label = if label == "place" { "LOC" } else { label };
                self.builder
                    .chain(chain)
                    .entity_type
                    .get_or_insert_with(|| EntityType::parse(label));
            }
        }
        if bracket.closes && part == parts {
            self.builder.close(id)?;
        }
        Ok(())
    }
}

/// Entity ids hold for a whole file, so this document's follow the `earlier_chains`. Returns how
/// many mentions the format could not hold.
pub fn write(
    document: &Annotated,
    earlier_chains: usize,
    out: &mut dyn Write,
) -> io::Result<usize> {
    let id = tsv_field(&document.id);
    writeln!(out, "# newdoc id = {id}\n# global.Entity = {DEFAULT_FIELDS}")?;
    let sentences = sentences_of(document);
    let (marks, left_out) = marks(document, &sentences);
    let mut marks = marks.iter();
    for (number, sentence) in (1..).zip(sentences.iter()) {
        let Some((first, last)) = sentence.first().zip(sentence.last()) else { continue };
        writeln!(out, "# sent_id = {}-{number}", id.replace(char::is_whitespace, "_"))?;
        if let Some(speaker) = &first.speaker {
            writeln!(out, "# speaker = {speaker}")?;
        }
        let words: Vec<_> =
            document.text[first.span.start..last.span.end].split_whitespace().collect();
        writeln!(out, "# text = {}", words.join(" "))?;
        for ((word, token), marks) in (1..).zip(sentence).zip(&mut marks) {
            let entity: String =
                marks.iter().map(|mark| bracket(document, mark, earlier_chains)).collect();
            let mut misc = Vec::from_iter((!entity.is_empty()).then(|| format!("Entity={entity}")));
            if sentence.get(word).is_some_and(|next| next.span.start == token.span.end) {
                misc.push("SpaceAfter=No".to_owned());
            }
            let head = token.head.map(|head| head.to_string());
            let misc = (!misc.is_empty()).then(|| misc.join("|"));
            write!(out, "{word}\t{}", document.form(token))?;
            for column in [
                &token.lemma,
                &token.upos,
                &token.xpos,
                &token.feats,
                &head,
                &token.deprel,
                &None,
                &misc,
            ] {
                write!(out, "\t{}", column.as_deref().unwrap_or("_"))?;
            }
            writeln!(out)?;
        }
        writeln!(out)?;
    }
    Ok(left_out)
}

fn bracket(document: &Annotated, mark: &WrittenBracket, earlier_chains: usize) -> String {
    let id = earlier_chains + mark.chain + 1;
    if !mark.opens {
        return format!("e{id})");
    }
    let entity_type = match &document.chains[mark.chain].entity_type {
        Some(EntityType::Person) => "person".to_owned(),
        Some(EntityType::Organisation) => "organization".to_owned(),
        Some(EntityType::Location) => "place".to_owned(),
        Some(EntityType::Other(label)) => {
            label.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "_")
        }
        None => String::new(),
    };
    let head = mark.head.map(|head| head.to_string()).unwrap_or_default();
    let kind =
        mark.mention.kind.map(|kind| format!("kind:{}", kind_label(kind))).unwrap_or_default();
    let fields = format!("e{id}-{entity_type}-{head}-{kind}");
    format!("({}{}", fields.trim_end_matches('-'), if mark.closes { ")" } else { "" })
}
