//! A source file and its annotation, joined into documents.

use std::collections::HashMap;

use super::apf::{Annotation, ApfEntity, EntityMention, GlobalIds};
use super::sgm::{COUNTINGS, SourceDocument, SourceFile};
use crate::corpus::spans::trimmed;
use crate::corpus::{Fault, sgml};
use crate::input::{DateOrder, parse_date};
use coreflow_core::document::{Chain, Document, Mention};

/// The most bytes taken on trust from a `charseq` that does not repeat its text.
const MAX_UNCHECKED: usize = 1000;

pub struct AceDocument {
    pub document: Document,
    /// Where `<document>` stands in the APF file.
    pub line: usize,
    /// One for each chain.
    pub global_ids: Vec<GlobalIds>,
}

#[derive(Default)]
pub struct Joined {
    pub records: Vec<AceDocument>,
    /// Mentions whose offsets do not fit, by line of the APF file.
    pub bad_offsets: Vec<Fault>,
    /// Documents that the source file lacks, by line of the APF file.
    pub without_text: Vec<Fault>,
    /// Documents that the APF file lacks, by line of the source file.
    pub without_annotation: Vec<Fault>,
    /// By line of the source file.
    pub unread_dates: Vec<Fault>,
}

/// Of the ways to count offsets, takes the one that fits the most mentions of the whole file.
pub fn join(sgm: &str, annotations: &[Annotation]) -> Result<Joined, Fault> {
    let [usual, others @ ..] = COUNTINGS;
    let mut best = join_source(&SourceFile::read(sgm, usual)?, annotations);
    for counting in others {
        if !best.bad_offsets.is_empty()
            && let Ok(source) = SourceFile::read(sgm, counting)
        {
            let joined = join_source(&source, annotations);
            if joined.bad_offsets.len() < best.bad_offsets.len()
                && joined.records.len() == best.records.len()
            {
                best = joined;
            }
        }
    }
    Ok(best)
}

fn join_source(source: &SourceFile, annotations: &[Annotation]) -> Joined {
    let mut joined = Joined::default();
    let mut parts: HashMap<_, _> = source.parts.iter().map(|part| (&part.id, part)).collect();
    if let ([part], [annotation]) = (&source.parts[..], annotations) {
        // The files' names pair them, and their ids may be spelt differently.
        parts = HashMap::from([(&annotation.id, part)]);
    }
    for Annotation { line, id, entities } in annotations {
        let Some(part) = parts.remove(id) else {
            joined
                .without_text
                .push(Fault::new(*line, format!("the .sgm file has no document {id:?}")));
            continue;
        };
        let stated = date(&part.date);
        if stated.is_none() && !part.date.is_empty() {
            joined
                .unread_dates
                .push(Fault::new(part.line, format!("cannot read the date {:?}", part.date)));
        }
        let chains = entities.iter().map(|entity| {
            (chain(entity, source, part, &mut joined.bad_offsets), entity.global_ids.clone())
        });
        let (chains, global_ids) = chains.filter(|(chain, _)| !chain.mentions.is_empty()).unzip();
        let document = Document {
            id: id.clone(),
            date: stated.or_else(|| date(&part.first_post_date)).or_else(|| date_in_id(id)),
            text: source.text[part.body.clone()].to_owned(),
            chains: Some(chains),
            ..Document::default()
        };
        joined.records.push(AceDocument { document, line: *line, global_ids });
    }
    let unpaired = parts
        .values()
        .map(|part| Fault::new(part.line, format!("the APF file has no document {:?}", part.id)));
    joined.without_annotation.extend(unpaired);
    joined.without_annotation.sort_by_key(|fault| (fault.line, fault.cause.clone()));
    joined
}

/// A mention whose offsets do not fit keeps its text and loses them.
fn chain(
    entity: &ApfEntity,
    source: &SourceFile,
    part: &SourceDocument,
    bad_offsets: &mut Vec<Fault>,
) -> Chain {
    let mentions = entity.mentions.iter().map(|given| {
        place(given, source, part).unwrap_or_else(|cause| {
            bad_offsets.push(Fault::new(given.line, cause));
            Mention { span: None, text: given.quote.text.trim().into(), kind: given.kind }
        })
    });
    let mentions = mentions.filter(|mention| !mention.text.is_empty()).collect();
    Chain::new(entity.id.clone(), entity.entity_type.clone(), mentions)
}

fn place(
    mention: &EntityMention,
    source: &SourceFile,
    part: &SourceDocument,
) -> Result<Mention, String> {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|letter| !letter.is_whitespace())
    }
    let quoted = mention.quote.text.trim();
    let span = source
        .span(&mention.quote.offsets)
        .ok_or_else(|| format!("the offsets of {quoted:?} are not within the text"))?;
    let span = trimmed(&source.text, span);
    let found = &source.text[span.clone()];
    let fits = if quoted.is_empty() {
        (1..=MAX_UNCHECKED).contains(&found.len())
    } else {
        letters(found).eq(letters(quoted)) || letters(found).eq(letters(&sgml::decode(quoted)))
    };
    if !fits {
        return Err(format!(
            "the offsets of {quoted:?} hold {:?}",
            found.chars().take(60).collect::<String>()
        ));
    }
    // The header counts towards offsets, but is no part of the document's text.
    let is_in_body = part.body.start <= span.start && span.end <= part.body.end;
    let span = is_in_body.then(|| span.start - part.body.start..span.end - part.body.start);
    Ok(Mention { span, text: found.into(), kind: mention.kind })
}

fn date(spelling: &str) -> Option<i64> {
    // Telephone calls have `20041130-18:05:02`.
    let telephone =
        spelling.split_once('-').filter(|(day, time)| day.len() == 8 && time.contains(':'));
    let standard = telephone.map(|(day, time)| format!("{day}T{}", time.replace(':', "")));
    let read = |spelling| parse_date(spelling, Some(DateOrder::MonthFirst)).ok().flatten();
    read(spelling).or_else(|| read(standard.as_deref()?))
}

fn date_in_id(id: &str) -> Option<i64> {
    let numbers = id.split(|letter: char| !letter.is_ascii_digit());
    numbers
        .filter(|number| number.starts_with("19") || number.starts_with("20"))
        .find_map(|number| date(number.get(..8)?))
}
