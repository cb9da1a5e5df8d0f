//! CoNLL-2012: documents between `#begin document` and `#end document`, chains in the last column.

use std::io::{self, Write};

use super::columns::{DocumentBuilder, brackets, filled, marks};
use super::tokenise::sentences_of;
use super::{Annotated, Fault, Token};

/// The shared task's files have at least this many columns; shorter rows carry no tags.
const FULL_WIDTH: usize = 12;

pub fn read(text: &str) -> Vec<Result<Annotated, Fault>> {
    let mut documents = Vec::new();
    // The open document and the line of its header. After a fault, the rest of it is skipped.
    let mut open: Option<(usize, Result<DocumentBuilder, Fault>)> = None;
    let unended = |(line, builder): (usize, Result<DocumentBuilder, Fault>)| {
        builder.and(Err(Fault::new(line, "this document has no #end document")))
    };
    for (line, row) in (1..).zip(text.lines().map(str::trim)) {
        if let Some(name) = directive(row, "begin document") {
            documents.extend(
                open.replace((line, Ok(DocumentBuilder::new(document_id(name))))).map(unended),
            );
        } else if directive(row, "end document").is_some() {
            documents.push(match open.take() {
                Some((_, builder)) => builder.and_then(DocumentBuilder::finish),
                None => Err(Fault::new(line, "#end document without #begin document")),
            });
        } else if let Some((_, state)) = &mut open {
            if let Ok(builder) = state
                && let Err(cause) = read_row(builder, row, line)
            {
                *state = Err(Fault::new(line, cause));
            }
        } else if !row.is_empty() && !row.starts_with('#') {
            open = Some((line, Err(Fault::new(line, "a token before #begin document"))));
        }
    }
    documents.extend(open.map(unended));
    documents
}

/// What follows `#` and the given words, if the row starts with them.
pub fn directive<'a>(row: &'a str, words: &str) -> Option<&'a str> {
    let (start, rest) = row.strip_prefix('#')?.trim_start().split_at_checked(words.len())?;
    start.eq_ignore_ascii_case(words).then(|| rest.trim())
}

/// `(name); part 002` is `name#2`, and part 0 is the bare name.
fn document_id(header: &str) -> String {
    let (name, part) = header.rsplit_once(';').unwrap_or((header, ""));
    let name = name.strip_prefix('(').and_then(|name| name.strip_suffix(')')).unwrap_or(name);
    match part.trim().trim_start_matches("part").trim_start().trim_start_matches('0') {
        "" => name.to_owned(),
        part => format!("{name}#{part}"),
    }
}

fn read_row(builder: &mut DocumentBuilder, row: &str, line: usize) -> Result<(), String> {
    let fields: Vec<_> = row.split([' ', '\t']).filter(|field| !field.is_empty()).collect();
    let Some((&chains, columns)) = fields.split_last() else {
        builder.end_sentence();
        return Ok(());
    };
    let is_unmarked = matches!(chains, "-" | "_");
    if row.starts_with('#') && !is_unmarked && brackets(chains).is_err() {
        return Ok(());
    }
    let form =
        columns.get(3).or(columns.last()).ok_or("a token needs a word and a chain column")?;
    let tag = |column: usize| filled(fields.get(column).filter(|_| fields.len() >= FULL_WIDTH)?);
    let token = builder.token_count();
    builder.push(
        form,
        Token { xpos: tag(4), lemma: tag(6), speaker: tag(9), ..Token::default() },
        true,
    );
    for bracket in if is_unmarked { Vec::new() } else { brackets(chains)? } {
        if bracket.opens {
            builder.open(bracket.label, token, line)?;
        }
        if bracket.closes {
            builder.close(bracket.label)?;
        }
    }
    Ok(())
}

/// Returns how many mentions the format could not hold.
pub fn write(document: &Annotated, out: &mut dyn Write) -> io::Result<usize> {
    let parted = document.id.rsplit_once('#').filter(|(_, part)| !part.starts_with(['0', '+']));
    let parted = parted.and_then(|(name, part)| Some((name, part.parse::<u32>().ok()?)));
    let (name, part) = parted.unwrap_or((&document.id, 0));
    writeln!(out, "#begin document ({}); part {part:03}", coreflow_core::table::tsv_field(name))?;
    let name = column(Some(name.trim_start_matches('#')));
    let sentences = sentences_of(document);
    let (marks, left_out) = marks(document, &sentences);
    let mut marks = marks.iter();
    for sentence in sentences.iter() {
        for ((index, token), marks) in sentence.iter().enumerate().zip(&mut marks) {
            let brackets = marks.iter().map(|mark| {
                let (open, close) =
                    (if mark.opens { "(" } else { "" }, if mark.closes { ")" } else { "" });
                format!("{open}{}{close}", mark.chain)
            });
            writeln!(
                out,
                "{name}\t{part}\t{index}\t{}\t{}\t*\t{}\t-\t-\t{}\t*\t{}",
                column(Some(document.form(token))),
                column(token.xpos.as_deref().or(token.upos.as_deref())),
                column(token.lemma.as_deref()),
                column(token.speaker.as_deref()),
                column(Some(&brackets.collect::<Vec<_>>().join("|"))),
            )?;
        }
        writeln!(out)?;
    }
    writeln!(out, "#end document")?;
    Ok(left_out)
}

/// White space separates the columns, so no value may hold any or be empty.
fn column(value: Option<&str>) -> String {
    value.filter(|value| !value.is_empty()).unwrap_or("-").replace(char::is_whitespace, "_")
}
