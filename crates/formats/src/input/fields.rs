//! What feeds call each part of an article, best first. A dot steps into an object or a list.

use super::options::FieldNames;

/// The fields that make a line a correction.
pub const CORRECTIONS: [&str; 8] =
    ["same", "different", "known", "ignore", "watch", "label", "join", "move"];

pub const IDS: &[&str] = &["id", "uuid", "uri", "url", "link", "guid", "_id", "meta.id"];
pub const TITLES: &[&str] = &[
    "title",
    "headline",
    "spoiler_text",
    "data.title",
    "headline.main",
    "webTitle",
    "title.rendered",
];
/// After `text`, which a `Record` holds apart.
pub const BODIES: &[&str] = &[
    "maintext",
    "body",
    "content",
    "content.0.value",
    "data.text",
    "content_text",
    "content_html",
    "content.rendered",
    "fields.bodyText",
    "fields.body",
    "articleBody",
    "body_text",
    "full_text",
];
/// The bodies that are plain text by definition, so that nothing in them is markup.
pub const PLAIN_BODIES: &[&str] = &["content_text", "fields.bodyText"];
/// What stands in for a body that is missing or cut: its start, and a summary.
pub const EXCERPTS: &[&str] = &["lead_paragraph"];
pub const SUMMARIES: &[&str] =
    &["description", "summary", "abstract", "snippet", "fields.trailText", "excerpt.rendered"];
pub const LANGUAGES: &[&str] =
    &["lang", "language", "content.0.language", "meta.lang", "data.lang", "fields.lang"];
/// When it was published, or failing that when it was changed or seen.
pub const DATES: &[&str] = &[
    "dateTimePub",
    "dateTime",
    "date_unixtime",
    "date_gmt",
    "date",
    "date_publish",
    "publishedAt",
    "publish_date",
    "published_parsed",
    "published",
    "published_at",
    "pubDate",
    "pub_date",
    "date_published",
    "datePublished",
    "published_date",
    "publication_date",
    "webPublicationDate",
    "created_at",
    "seendate",
    "updated_parsed",
    "updated",
    "date_modify",
    "date_modified",
    "date_download",
    "indexed_date",
    "crawled",
];
pub const URLS: &[&str] =
    &["url", "link", "web_url", "webUrl", "external_url", "meta.url", "data.url"];
/// Ids that stand in for a missing link, if they are web addresses.
pub const PERMALINKS: &[&str] = &["uri", "guid"];
/// The outlet's name, or failing that its domain.
pub const SOURCES: &[&str] = &[
    "source",
    "source.name",
    "source.title",
    "source_name",
    "media_name",
    "fields.publication",
    "publisher",
    "publisher.name",
    "outlet",
    "meta.source",
    "data.source",
    "account.acct",
    "source.uri",
    "source.id",
    "source_id",
    "source_domain",
    "domain",
    "thread.site",
];
/// Fields whose value is a list, which a table's cell holds as JSON.
pub const STRUCTURES: &[&str] = &["chains", "ents", "spans", "entities", "ner"];
pub const FLAGS: &[&str] = &["delete", "verbatim"];
const OTHERS: &[&str] = &["text", "translation", "pair", "time"];
/// A column's name is repeated in every row's JSON, so a longer one is cut.
const NAME_BYTES: usize = 100;

/// The user's name for a part if there is one, or else the usual names.
pub fn names<'a>(
    chosen: &'a Option<String>,
    usual: &'a [&'a str],
) -> impl Iterator<Item = &'a str> {
    chosen.as_deref().into_iter().chain(usual.iter().copied().filter(|_| chosen.is_none()))
}

/// Every name that is read, the user's first.
pub fn known(chosen: &FieldNames) -> impl Iterator<Item = &str> {
    let FieldNames { id, text, title, lang, date, url, source, list: _ } = chosen;
    let parts = [IDS, TITLES, BODIES, EXCERPTS, SUMMARIES, LANGUAGES, DATES, URLS, SOURCES];
    let usual = parts.into_iter().chain([STRUCTURES, FLAGS, OTHERS]).flatten().copied();
    let chosen = [id, text, title, lang, date, url, source].into_iter().flatten();
    chosen.map(String::as_str).chain(usual)
}

pub fn is_known(name: &str, chosen: &FieldNames) -> bool {
    known(chosen).any(|field| field == name)
}

/// Whether the field holds something in which names are looked for.
pub fn is_prose(name: &str, chosen: &FieldNames) -> bool {
    let is_chosen =
        [&chosen.text, &chosen.title].iter().any(|field| field.as_deref() == Some(name));
    let usual = [TITLES, BODIES, EXCERPTS, SUMMARIES];
    is_chosen || name == "text" || usual.iter().any(|names| names.contains(&name))
}

/// `Published At` stands for `publishedAt`: only letters and digits count, in any case.
pub fn field_of_column(name: &str, chosen: &FieldNames) -> String {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
    }

    let name = name.trim();
    let name = &name[..name.floor_char_boundary(NAME_BYTES)];
    let exact = known(chosen).find(|field| field.eq_ignore_ascii_case(name));
    let alike = || known(chosen).find(|field| letters(field).eq(letters(name)));
    exact.or_else(alike).unwrap_or(name).to_owned()
}
