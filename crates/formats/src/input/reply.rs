//! An API's reply: where it keeps its articles, and what it says of them all.

use serde_json::value::RawValue;

use super::limits;
use super::options::Options;
use super::record::{Field, Record};

const LISTS: &[&str] =
    &["articles", "articles.results", "posts", "stories", "entries", "items", "results"];
/// An article may have one of these too, so they count only where there is no title.
const UNTITLED_LISTS: &[&str] = &[
    "recentActivityArticles.activity",
    "response.docs",
    "response.results",
    "messages",
    "news",
    "data",
];

/// What holds for each article of a reply, unless it says otherwise.
#[derive(Default)]
pub struct Inherited {
    pub language: Option<String>,
    pub source: Option<String>,
}

impl Inherited {
    /// From a JSON Feed, feedparser's result or a Telegram channel.
    pub fn of(reply: &Record) -> Self {
        let first = |names: &[&str]| {
            let mut fields = names.iter().filter_map(|name| reply.get(name));
            let word = fields.find(|field| field.is_string())?.word().ok()?;
            Some(limits::inherited(&word).to_owned())
        };
        Self {
            language: first(&["language", "feed.language"]),
            source: first(&["title", "feed.title", "name"]),
        }
    }
}

pub fn chosen_list<'a>(record: &Record<'a>, options: &Options) -> Option<Field<'a>> {
    record.get(options.fields.list.as_ref()?).filter(|field| field.is_list())
}

pub fn usual_list<'a>(record: &Record<'a>) -> Option<Field<'a>> {
    let untitled = UNTITLED_LISTS.iter().filter(|_| record.get("title").is_none());
    LISTS.iter().chain(untitled).filter_map(|name| record.get(name)).find(|field| field.is_list())
}

/// GDELT's reply when it finds nothing, and Telegram's note that a message was pinned or the like.
pub fn holds_no_article(record: &Record, is_whole_line: bool) -> bool {
    let is_empty = record.text.is_none() && record.chains.is_none() && record.names().count() == 0;
    let is_note = || record.get("type").is_some_and(|kind| kind.is("service"));
    is_empty && is_whole_line || record.get("action").is_some() && is_note()
}

/// Escapes the stray backslashes and control characters within strings, which GDELT sends.
pub fn mend_strings(json: &str) -> String {
    let mut mended = String::with_capacity(json.len() + 16);
    let (mut in_string, mut letters) = (false, json.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' if in_string => match letters.as_str().as_bytes() {
                [b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => {
                    mended.push(letter);
                    mended.extend(letters.next());
                }
                [b'u', rest @ ..] if is_hexadecimal(rest.get(..4)) => mended.push(letter),
                [b'\'', ..] => {}
                _ => mended.push_str("\\\\"),
            },
            '\0'..' ' if in_string => mended.push(' '),
            _ => {
                in_string ^= letter == '"';
                mended.push(letter);
            }
        }
    }
    mended
}

/// The JSON with null for each `NaN` and `Infinity`, if it has any. DuckDB and Python write them.
pub fn without_nan(json: &str) -> Option<String> {
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while !rest.is_empty() {
        let (between, after) = rest.split_at(rest.find('"').unwrap_or(rest.len()));
        let words = ["NaN", "-Infinity", "Infinity"].into_iter();
        mended += &words.fold(between.to_owned(), |part, word| part.replace(word, "null"));
        let mut strings = serde_json::Deserializer::from_str(after).into_iter::<&RawValue>();
        let string = strings.next().transpose().ok()?.map_or("", RawValue::get);
        mended += string;
        rest = &after[string.len()..];
    }
    (mended != json).then_some(mended)
}

fn is_hexadecimal(digits: Option<&[u8]>) -> bool {
    digits.is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
}
