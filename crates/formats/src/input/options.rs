//! What the user can say about a feed that the feed does not say itself.

use serde::{Deserialize, Serialize};

use super::date::DateOrder;
use super::offsets::OffsetUnit;
use coreflow_core::document::Lang;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    /// `None` tells each input's format from its content and name.
    pub format: Option<InputFormat>,
    pub offsets: OffsetUnit,
    pub fields: FieldNames,
    /// None, one for all sources, or one for each.
    pub id_prefixes: Vec<String>,
    /// The language of documents that name none.
    pub lang: Option<Lang>,
    pub date_order: Option<DateOrder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum InputFormat {
    Json,
    /// RSS or Atom.
    Rss,
    /// CSV or TSV.
    Table,
    /// All of an input is one document's text.
    Text,
}

/// Fields to read in place of the usual ones. A dot steps into an object or list: `meta.url`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FieldNames {
    pub id: Option<String>,
    pub text: Option<String>,
    pub title: Option<String>,
    pub lang: Option<String>,
    pub date: Option<String>,
    pub url: Option<String>,
    pub source: Option<String>,
    /// Where a reply keeps its articles.
    pub list: Option<String>,
}
