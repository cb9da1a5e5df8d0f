//! A document from an object in any known layout. Each table lists a part's names, best first.

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};
use xxhash_rust::xxh3::xxh3_128;

use super::chains::check_chains;
use super::date::parse_date;
use super::html::plain_text;
use super::record::{Field, Record};
use super::spans::{Chainer, Spans};
use super::{Options, parse_language};
use coreflow_core::document::{Document, Lang};

const IDS: &[&str] = &["id", "uuid", "uri", "url", "link", "guid", "_id", "meta.id"];
const TITLES: &[&str] = &["title", "headline", "spoiler_text", "data.title"];
/// After `text`, which a `Record` holds apart.
const BODIES: &[&str] = &["maintext", "body", "content", "content.0.value", "data.text"];
const SUMMARIES: &[&str] = &["description", "summary"];
const LANGUAGES: &[&str] = &["lang", "language", "content.0.language", "meta.lang", "data.lang"];
/// When it was published, or failing that when it was changed or seen.
const DATES: &[&str] = &[
    "dateTimePub",
    "dateTime",
    "date",
    "date_publish",
    "publishedAt",
    "publish_date",
    "published_parsed",
    "published",
    "published_at",
    "pubDate",
    "created_at",
    "seendate",
    "updated_parsed",
    "updated",
    "date_modify",
    "date_download",
    "indexed_date",
    "crawled",
];

pub fn read(mut record: Record, options: &Options, chainer: Chainer) -> Result<Document> {
    let given_chains = record.chains.take();
    let spans = if given_chains.is_some() { None } else { Spans::find(&record)? };
    let (given_id, lang) = (id(&record, options)?, language(&record, options)?);
    let mut document = Document {
        lang,
        date: date(&record, options, given_chains.is_some())?,
        title: first_text(&record, names(&options.fields.title, TITLES))?,
        url: first_text(&record, ["url"].into_iter())?,
        source: first_text(&record, ["source", "source.name"].into_iter())?,
        translation: own_field(&record, "translation")?,
        pair: own_field(&record, "pair")?.filter(|pair| !pair.is_empty()),
        ..Document::default()
    };
    let body = take_body(&mut record, options)?;
    if given_chains.is_none() && spans.is_none() && !record.flag("verbatim")? {
        fill_text(&mut document, body, &record, options)?;
    } else {
        // Offsets refer to the text as it was given, so it is not tidied.
        document.text = body.or_else(|| document.title.clone()).unwrap_or_default();
    }
    if let Some(given) = given_chains {
        document.chains = Some(check_chains(given, &document.text, options.offsets)?);
    } else if let Some(spans) = spans {
        document.chains =
            Some(spans.into_chains(&mut document.text, lang, options.offsets, chainer)?);
    }
    if let (None, Some(name)) = (&given_id, &options.fields.id) {
        bail!("no id in the field \"{name}\"");
    }
    document.id = given_id.unwrap_or_else(|| content_id(&document));
    Ok(document)
}

/// A Hugging Face pipeline's output, which is only a list of spans.
pub fn from_bare_spans(items: &[Field], options: &Options, chainer: Chainer) -> Result<Document> {
    let mut document = Document { lang: options.lang, ..Document::default() };
    let spans = Spans::from_items(items)?;
    document.id = hash_id(spans.content().as_bytes());
    document.chains =
        Some(spans.into_chains(&mut document.text, options.lang, options.offsets, chainer)?);
    Ok(document)
}

pub fn id(record: &Record, options: &Options) -> Result<Option<String>> {
    // Deletes and rulings say `id`, whatever the feed's documents call it.
    let is_command = || {
        ["delete", "same", "different", "known", "ignore"]
            .iter()
            .any(|name| record.get(name).is_some())
    };
    let own = (options.fields.id.is_some() && is_command()).then_some("id");
    for name in names(&options.fields.id, IDS).chain(own) {
        let Some(field) = record.get(name) else { continue };
        let id = match field.word() {
            Err(_) if name != "id" && options.fields.id.is_none() => continue,
            id => id.with_context(|| format!("in \"{name}\""))?,
        };
        if !id.trim().is_empty() {
            return Ok(Some(id.into()));
        }
    }
    Ok(None)
}

/// Sending the same article again then changes nothing, as if it had an id.
fn content_id(document: &Document) -> String {
    let title = document.title.as_deref().unwrap_or_default();
    let mut content = format!("{:?}\0{title}\0{}", document.date, document.text);
    for mention in document.chains.iter().flatten().flat_map(|chain| &chain.mentions) {
        // Without a place in the text, a mention is content of its own.
        content.extend(["\0", &mention.text].into_iter().filter(|_| mention.span.is_none()));
    }
    hash_id(content.as_bytes())
}

fn hash_id(content: &[u8]) -> String {
    format!("doc-{:024x}", xxh3_128(content) >> 32)
}

pub fn has_body(record: &Record, options: &Options) -> bool {
    let mut bodies = names(&options.fields.text, BODIES).filter_map(|name| record.get(name));
    record.text.is_some() || bodies.any(Field::is_string)
}

pub fn has_text_or_title(record: &Record, options: &Options) -> bool {
    let mut titles = names(&options.fields.title, TITLES).filter_map(|name| record.get(name));
    has_body(record, options) || titles.any(Field::is_string)
}

/// The first body that is not blank, or else a blank one if there is one.
fn take_body(record: &mut Record, options: &Options) -> Result<Option<String>> {
    let has_one = has_body(record, options);
    match record.text.take() {
        Some(text) if !text.trim_start().is_empty() => Ok(Some(text)),
        blank => {
            let body = first_text(record, names(&options.fields.text, BODIES))?;
            Ok(body.or(blank).or_else(|| has_one.then(String::new)))
        }
    }
}

/// Makes the text that the annotator will read: the body without markup, then the summary if the
/// body is missing or cut, then the title. What is added comes last, so that offsets into a plain
/// body stay true of the feed's own copy.
fn fill_text(
    document: &mut Document,
    body: Option<String>,
    record: &Record,
    options: &Options,
) -> Result<()> {
    document.title = document.title.take().map(plain_text).filter(|title| !title.trim().is_empty());
    let has_body = body.is_some();
    let text = &mut document.text;
    *text = plain_text(body.unwrap_or_default());
    if text.trim_start().is_empty() {
        text.clear();
    }
    if document.translation.is_some() && !text.is_empty() {
        // It must stay line for line with its translation.
        return Ok(());
    }
    let is_partial = remove_cut_end(text) || text.is_empty();
    let summaries = SUMMARIES.iter().copied().filter(|_| is_partial);
    let summary = first_text(record, summaries)?.map(plain_text);
    for part in [&summary, &document.title].into_iter().flatten().map(|part| part.trim()) {
        if !text.contains(part) {
            text.extend([if text.is_empty() { "" } else { "\n\n" }, part]);
        }
    }
    if !has_body && text.is_empty() {
        let is_span = record.get("start").is_some() && record.get("end").is_some();
        ensure!(!is_span, "a span without its document; keep a tagger's list on one line");
        let found = record.names().collect::<Vec<_>>().join(", ");
        match &options.fields.text {
            Some(name) => bail!("no text in the field \"{name}\" (the fields are: {found})"),
            None => bail!("no text or title; name its field with --text-field (found: {found})"),
        }
    }
    Ok(())
}

/// Removes the end of `Ann Roe told the Minis… [+2140 chars]`, with its part of a word.
fn remove_cut_end(text: &mut String) -> bool {
    let cut = text.strip_suffix(" chars]").and_then(|rest| rest.rsplit_once("[+"));
    let Some((kept, _)) = cut.filter(|(_, count)| count.parse::<u64>().is_ok()) else {
        return false;
    };
    let kept = kept.trim_end();
    let in_word = kept.strip_suffix('…').and_then(|kept| kept.rsplit_once(char::is_whitespace));
    text.truncate(in_word.map_or(kept, |(whole_words, _)| whole_words).len());
    true
}

fn language(record: &Record, options: &Options) -> Result<Option<Lang>> {
    let tag = first_text(record, names(&options.fields.lang, LANGUAGES))?;
    Ok(tag.as_deref().and_then(parse_language).or(options.lang))
}

/// A document with chains is in our own layout, where only `date` must be a date.
fn date(record: &Record, options: &Options, has_chains: bool) -> Result<Option<i64>> {
    for name in names(&options.fields.date, DATES) {
        let Some(field) = record.get(name) else { continue };
        let is_own = name == "date" || options.fields.date.is_some();
        let read = || parse_date(&date_spelling(record, name, field)?, options.date_order);
        match read() {
            Ok(None) => {}
            Err(_) if !is_own && (has_chains || !field.is_string()) => {}
            date => return date.with_context(|| format!("in \"{name}\"")),
        }
    }
    Ok(None)
}

fn date_spelling<'a>(record: &Record, name: &str, field: Field<'a>) -> Result<Cow<'a, str>> {
    if field.is_list() {
        // Python's `struct_time`, in UTC.
        let [year, month, day, hour, minute, second, ..]: [i32; 9] = field.parse()?;
        return Ok(format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}").into());
    }
    let spelling = field.word()?;
    let is_day = name == "date" && spelling.len() == "2026-03-01".len();
    let time = record.get("time").filter(|_| is_day).and_then(|time| time.word().ok());
    Ok(match time.filter(|time| time.parse::<jiff::civil::Time>().is_ok() && time.contains(':')) {
        Some(time) => format!("{spelling} {time}").into(),
        None => spelling,
    })
}

/// The user's name for a part if there is one, or else the usual names.
fn names<'a>(chosen: &'a Option<String>, usual: &'a [&'a str]) -> impl Iterator<Item = &'a str> {
    chosen.as_deref().into_iter().chain(usual.iter().copied().filter(|_| chosen.is_none()))
}

/// Feeds use these names for other things too, so a field that is no string is passed over.
fn first_text<'a>(record: &Record, names: impl Iterator<Item = &'a str>) -> Result<Option<String>> {
    for name in names {
        if record.get(name).is_some_and(Field::is_string) {
            let text = own_field(record, name)?.filter(|text| !text.trim_start().is_empty());
            if text.is_some() {
                return Ok(text);
            }
        }
    }
    Ok(None)
}

fn own_field(record: &Record, name: &str) -> Result<Option<String>> {
    let word = record.get(name).map(|field| field.word().map(Cow::into_owned));
    word.transpose().with_context(|| format!("in \"{name}\""))
}
