//! The text that the annotator reads, made of an article's body, summary and title.

use anyhow::{Result, bail, ensure};
use coreflow_core::document::Document;

use super::excerpt::{trim_cut_body, trim_cut_summary};
use super::fields::{self, BODIES, EXCERPTS, PLAIN_BODIES, SUMMARIES, names};
use super::frame::{quote, shorten};
use super::gdelt;
use super::html::plain_text;
use super::options::Options;
use super::record::{Field, Record};
use super::warning::{Cautions, Kind};

/// How far into a record's objects and lists a body is looked for, to name it in a message.
const SEARCH_DEPTH: usize = 3;

pub fn has_body(record: &Record, options: &Options) -> bool {
    let mut bodies = names(&options.fields.text, BODIES).filter_map(|name| record.get(name));
    record.text.is_some() || bodies.any(Field::is_string)
}

/// The first body that is not blank, or else a blank one if there is one.
pub fn take_body(record: &mut Record, options: &Options) -> Result<Option<String>> {
    let has_one = has_body(record, options);
    match record.text.take() {
        Some(text) if !text.trim_start().is_empty() => Ok(Some(text)),
        blank => {
            let body = record.first_text(names(&options.fields.text, BODIES))?;
            Ok(body.or(blank).or_else(|| has_one.then(String::new)))
        }
    }
}

/// The body without markup, then the summary if the body is missing or cut, then the title. What
/// is added comes last, so that offsets into a plain body stay true of the feed's own copy.
pub fn fill_text(
    document: &mut Document,
    body: Option<String>,
    record: &Record,
    options: &Options,
    cautions: &mut Cautions,
) -> Result<()> {
    document.title = document.title.take().map(plain_text).filter(|title| !title.trim().is_empty());
    let has_body = body.is_some();
    let text = &mut document.text;
    let body = body.unwrap_or_default();
    let is_plain = record.first_text(PLAIN_BODIES.iter().copied())?.is_some_and(|it| it == body);
    *text = if is_plain { body } else { plain_text(body) };
    let is_missing = text.trim_start().is_empty();
    if is_missing {
        text.clear();
    } else if document.translation.is_some() {
        // It must stay line for line with its translation.
        return Ok(());
    }
    if trim_cut_body(text) || is_missing {
        for names in [EXCERPTS, SUMMARIES] {
            let mut part =
                plain_text(record.first_text(names.iter().copied())?.unwrap_or_default());
            trim_cut_summary(&mut part);
            append(text, &part);
        }
    }
    let summary_bytes = text.len();
    if let Some(title) = &mut document.title {
        if !has_body && gdelt::is_article(record) {
            *title = gdelt::unpad(title, document.url.as_deref().unwrap_or_default());
        }
        append(text, title);
    }
    if !has_body && text.is_empty() {
        return refuse(record, options);
    }
    if is_missing {
        let read = match (summary_bytes, text.len()) {
            (_, 0) => "the document is empty",
            (0, _) => "only its title is read",
            _ => "only its summary is read",
        };
        // Many feeds have nothing but summaries, which is worth no word unless more lies unread.
        let advice = advice(record, options, summary_bytes / 2);
        if summary_bytes == 0 || !advice.is_empty() {
            cautions.push((Kind::NoBody, format!("no body was found, so {read}{advice}")));
        }
    }
    Ok(())
}

/// Chains may come without any text, but one under an unknown name would be lost.
pub fn caution_unread(record: &Record, options: &Options, cautions: &mut Cautions) {
    let advice = advice(record, options, 0);
    if !advice.is_empty() {
        cautions.push((Kind::NoBody, format!("no body was found for its names{advice}")));
    }
}

fn append(text: &mut String, part: &str) {
    if !text.contains(part.trim()) {
        text.extend([if text.is_empty() { "" } else { "\n\n" }, part.trim()]);
    }
}

fn refuse(record: &Record, options: &Options) -> Result<()> {
    let is_span = record.get("start").is_some() && record.get("end").is_some();
    ensure!(!is_span, "a span without its document; keep a tagger's list on one line");
    let found = record.names().collect::<Vec<_>>().join(", ");
    let unread = longest_prose(record, options, SEARCH_DEPTH);
    let list = unread.as_ref().and_then(|(_, path)| Some(path.split_once(".0.")?.0));
    match (&options.fields, list) {
        (fields, Some(list)) if fields.list.as_deref() != Some(list) => bail!(
            "no text or title; if this is a reply, name its list with --list-field {}, or else \
             the text with --text-field (found: {found})",
            shorten(list, 60)
        ),
        (fields, _) => match &fields.text {
            Some(name) => bail!("no text in the field \"{name}\" (the fields are: {found})"),
            None => bail!("no text or title; name its field with --text-field (found: {found})"),
        },
    }
}

/// The end of a message, if the user's field is missing or another has more than `bytes` of prose.
fn advice(record: &Record, options: &Options, bytes: usize) -> String {
    if let Some(name) = &options.fields.text {
        return format!("; it has no text in the field {}", quote(name));
    }
    match longest_prose(record, options, SEARCH_DEPTH) {
        Some((length, path)) if length > bytes => {
            let option = if path.contains(".0.") { "--list-field or " } else { "" };
            format!("; if it is in {}, say so with {option}--text-field", quote(&path))
        }
        _ => String::new(),
    }
}

/// The length and path of the longest field that reads like a sentence and has no known use.
fn longest_prose(record: &Record, options: &Options, depth: usize) -> Option<(usize, String)> {
    let unused = record.names().zip(record.values()).filter(|(name, _)| {
        // feedparser repeats each text in an object of details.
        !name.ends_with("_detail") && !fields::STRUCTURES.contains(name)
    });
    let found = unused.filter_map(|(name, field)| {
        if field.is_string() {
            let is_used = depth == SEARCH_DEPTH && fields::is_known(name, &options.fields);
            return (!is_used && is_sentence(&field.word().ok()?))
                .then(|| (field.0.len(), name.to_owned()));
        }
        let (inner, step) = if field.is_list() { (field.get("0")?, ".0.") } else { (field, ".") };
        let (length, path) = longest_prose(&inner.object()?, options, depth.checked_sub(1)?)?;
        Some((length, format!("{name}{step}{path}")))
    });
    found.max()
}

fn is_sentence(text: &str) -> bool {
    text.split_whitespace().nth(3).is_some() || !text.is_ascii() && text.len() > 40
}
