//! A document from an object in any known layout.

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};
use coreflow_core::document::{Document, Lang};
use coreflow_core::language_tag::parse_language;
use coreflow_core::languages::{self, PerLanguage};
use coreflow_core::text::Script;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_128;

use super::body::{caution_unread, fill_text, has_body, take_body};
use super::chains::check_chains;
use super::date::parse_date;
use super::fields::{CORRECTIONS, DATES, IDS, LANGUAGES, PERMALINKS, SOURCES, TITLES, URLS, names};
use super::options::Options;
use super::record::{Field, Record};
use super::reply::Inherited;
use super::spans::{Chainer, Spans};
use super::warning::{Cautions, Kind};

const YEAR_TWO: i64 = -62_104_060_800;
/// Of a text, to tell its script.
const SAMPLE_BYTES: usize = 1_000;
/// Far longer than any article.
const LONG_TEXT_BYTES: usize = 200_000;

pub fn read(
    mut record: Record,
    inherited: &Inherited,
    options: &Options,
    chainer: Chainer,
    cautions: &mut Cautions,
) -> Result<Document> {
    let given_chains = record.chains.take();
    let spans = if given_chains.is_some() { None } else { Spans::find(&record)? };
    let given_id = id(&record, options)?;
    let source = record.first_text(names(&options.fields.source, SOURCES))?;
    let mut document = Document {
        date: date(&record, options, given_chains.is_some(), cautions)?,
        title: record.first_text(names(&options.fields.title, TITLES))?,
        url: url(&record, options)?,
        source: source.or_else(|| inherited.source.clone()).filter(|name| !is_missing(name)),
        translation: record.text_of("translation")?,
        pair: record.text_of("pair")?.filter(|pair| !pair.is_empty()),
        ..Document::default()
    };
    let body = take_body(&mut record, options)?;
    if given_chains.is_none() && spans.is_none() && !record.flag("verbatim")? {
        fill_text(&mut document, body, &record, options, cautions)?;
    } else {
        if body.is_none() {
            caution_unread(&record, options, cautions);
        }
        // Offsets refer to the text as it was given, so it is not tidied.
        document.text = body.or_else(|| document.title.clone()).unwrap_or_default();
    }
    if document.text.len() > LONG_TEXT_BYTES && given_chains.is_none() && spans.is_none() {
        let cause = "this long text is taken as one article, in which each name stands for one \
                     entity; give each article a file of its own, or a line of JSON Lines or CSV";
        cautions.push((Kind::LongText, cause.into()));
    }
    let lang = language(&record, inherited, &document.text, options)?;
    document.lang = lang;
    let question = spans.as_ref().and_then(|spans| spans.question(&record));
    if let Some(given) = given_chains {
        document.chains = Some(check_chains(given, &document.text, options.offsets, cautions)?);
    } else if let Some(spans) = spans {
        let chains = spans.into_chains(&mut document.text, lang, options.offsets, chainer)?;
        document.chains = Some(chains);
    }
    if let (None, Some(name)) = (&given_id, &options.fields.id) {
        bail!("no id in the field \"{name}\"");
    }
    document.id = given_id.unwrap_or_else(|| content_id(&document));
    // Prodigy asks about each span of a text in a task of its own, and none may replace another.
    document.id.extend(question.filter(|_| record.get("id").is_none()));
    Ok(document)
}

/// A Hugging Face pipeline's output, which is only a list of spans.
pub fn from_bare_spans(items: &[Field], options: &Options, chainer: Chainer) -> Result<Document> {
    let mut document = Document { lang: options.lang, ..Document::default() };
    let spans = Spans::from_items(items)?;
    document.id = hash_id(spans.content().as_bytes());
    let chains = spans.into_chains(&mut document.text, options.lang, options.offsets, chainer)?;
    document.chains = Some(chains);
    Ok(document)
}

pub fn id(record: &Record, options: &Options) -> Result<Option<String>> {
    // Deletes and rulings say `id`, whatever the feed's documents call it.
    let is_command = || {
        let mut commands = CORRECTIONS.into_iter().chain(["delete"]);
        commands.any(|name| record.get(name).is_some())
    };
    let own = (options.fields.id.is_some() && is_command()).then_some("id");
    let mut is_blank = false;
    for name in names(&options.fields.id, IDS).chain(own) {
        let Some(field) = record.get(name) else { continue };
        let id = match field.word() {
            Err(_) if name != "id" && options.fields.id.is_none() => continue,
            id => id.with_context(|| format!("in \"{name}\""))?,
        };
        if !id.trim().is_empty() {
            return Ok(Some(id.into()));
        }
        is_blank |= name == "id";
    }
    ensure!(!is_blank, "the id is empty; give one or leave the field out");
    Ok(None)
}

pub fn has_text_or_title(record: &Record, options: &Options) -> bool {
    let mut titles = names(&options.fields.title, TITLES).filter_map(|name| record.get(name));
    has_body(record, options) || titles.any(Field::is_string)
}

/// Sending the same article again then changes nothing, as if it had an id.
fn content_id(document: &Document) -> String {
    let title = document.title.as_deref().unwrap_or_default();
    let mut content = format!("{:?}\0{title}\0{}", document.date, document.text);
    for mention in document.chains.iter().flatten().flat_map(|chain| &chain.mentions) {
        // Without a place in the text, a mention is content of its own.
        content
            .extend(["\0", mention.text.as_str()].into_iter().filter(|_| mention.span.is_none()));
    }
    hash_id(content.as_bytes())
}

fn hash_id(content: &[u8]) -> String {
    format!("doc-{:024x}", xxh3_128(content) >> 32)
}

/// The document's own, or else its feed's, unless that is written in another script than the text.
fn language(
    record: &Record,
    inherited: &Inherited,
    text: &str,
    options: &Options,
) -> Result<Option<Lang>> {
    // As it may have been typed into a table: in full-width letters, or with a full stop.
    let as_typed = |tag: &str| parse_language(tag.nfkc().collect::<String>().trim_end_matches('.'));
    let read = |tag: &str| parse_language(tag).or_else(|| as_typed(tag));
    let lang = match record.first_text(names(&options.fields.lang, LANGUAGES))? {
        Some(tag) => read(&tag),
        None => {
            let of_feed = record.first_text(["feed_language"].into_iter())?;
            let tag = of_feed.as_deref().or(inherited.language.as_deref());
            tag.and_then(read).filter(|&lang| may_be_in(text, lang))
        }
    };
    Ok(lang.or(options.lang))
}

fn may_be_in(text: &str, lang: Lang) -> bool {
    static SCRIPTS: PerLanguage<Option<Script>> = PerLanguage::new(|lang| {
        let letter = languages::list(lang, "names", "script").next().unwrap_or("a");
        Script::of_text(letter).filter(|_| lang != Lang::UNKNOWN)
    });
    let family = |script| match script {
        Script::Hiragana | Script::Katakana => Script::Han,
        script => script,
    };
    let written = Script::of_text(&text[..text.floor_char_boundary(SAMPLE_BYTES)]);
    SCRIPTS.get(lang).zip(written).is_none_or(|(usual, written)| family(usual) == family(written))
}

fn url(record: &Record, options: &Options) -> Result<Option<String>> {
    let link = record.first_text(names(&options.fields.url, URLS))?;
    if link.is_some() || options.fields.url.is_some() {
        return Ok(link.filter(|link| !is_missing(link)));
    }
    let permalink = record.first_text(PERMALINKS.iter().copied())?;
    Ok(permalink.filter(|id| id.starts_with("http://") || id.starts_with("https://")))
}

/// What a serialiser that turns all into strings makes of Python's `None`.
fn is_missing(value: &str) -> bool {
    matches!(value.trim(), "" | "None")
}

/// Only `date`, or the user's own field, must be a date: feeds pass on what they could not read.
fn date(
    record: &Record,
    options: &Options,
    has_chains: bool,
    cautions: &mut Cautions,
) -> Result<Option<i64>> {
    // Around Label Studio's `data` stand the dates of the task.
    let task = record.get("data").filter(|_| options.fields.date.is_none());
    let task = task.and_then(Field::object).filter(|data| data.get("text").is_some());
    let record = task.as_ref().unwrap_or(record);
    let mut unread = None;
    for name in names(&options.fields.date, DATES) {
        let Some(field) = record.get(name) else { continue };
        let is_own = name == "date" || options.fields.date.is_some();
        let read = || parse_date(&date_spelling(record, name, field)?, options.date_order);
        match read().with_context(|| format!("in \"{name}\"")) {
            Ok(None) => {}
            // What programs write for a date that they lack: the start of 1970, or the year 1.
            Ok(Some(seconds)) if !is_own && (seconds == 0 || seconds < YEAR_TWO) => {}
            // With chains, a document is in our own layout, where other fields may hold anything.
            Err(_) if !is_own && (has_chains || !field.is_string()) => {}
            Err(cause) if !is_own => unread = unread.or(Some(cause)),
            date => return date,
        }
    }
    let undated = |cause| (Kind::UnreadDate, format!("taken without a date: {cause:#}"));
    cautions.extend(unread.map(undated));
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
