//! The query parameters that several routes share: the page of a list, and the filters.

use axum::extract::rejection::QueryRejection;
use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use coreflow_core::document::EntityType;
use coreflow_query::{self as query, Filter, Page};
use serde::Deserialize;

use crate::failure::Failure;

const USUAL_LIMIT: u32 = 20;
const HIGHEST_LIMIT: u32 = 1000;

pub type Asked<Parameters> = Result<Query<Parameters>, QueryRejection>;

pub struct Paged(pub Page);
pub struct Filtered(pub Filter);

#[derive(Deserialize)]
struct Paging {
    #[serde(default)]
    offset: u32,
    limit: Option<u32>,
}

#[derive(Deserialize)]
struct Filters {
    since: Option<String>,
    until: Option<String>,
    new_since: Option<String>,
    source: Option<String>,
    lang: Option<String>,
    #[serde(rename = "type")]
    entity_type: Option<String>,
    with: Option<String>,
    name: Option<String>,
    text: Option<String>,
}

impl<State: Sync> FromRequestParts<State> for Paged {
    type Rejection = Failure;

    async fn from_request_parts(request: &mut Parts, _: &State) -> Result<Self, Failure> {
        let Query(Paging { offset, limit }) = Query::try_from_uri(&request.uri)?;
        let limit = limit.unwrap_or(USUAL_LIMIT);
        if !(1..=HIGHEST_LIMIT).contains(&limit) {
            return Err(Failure::bad_request(format!("limit must be from 1 to {HIGHEST_LIMIT}")));
        }
        Ok(Self(Page { offset: offset as usize, limit: limit as usize }))
    }
}

impl<State: Sync> FromRequestParts<State> for Filtered {
    type Rejection = Failure;

    async fn from_request_parts(request: &mut Parts, _: &State) -> Result<Self, Failure> {
        let Query(asked): Query<Filters> = Query::try_from_uri(&request.uri)?;
        Ok(Self(Filter {
            since: parsed("since", asked.since, query::parse_since)?,
            until: parsed("until", asked.until, query::parse_until)?,
            new_since: parsed("new_since", asked.new_since, query::parse_since)?,
            source: given(asked.source),
            lang: given(asked.lang).map(|code| query::parse_lang(&code)),
            entity_type: given(asked.entity_type).map(|label| EntityType::parse(&label)),
            with: parsed("with", asked.with, query::parse_entity)?,
            name: given(asked.name),
            text: given(asked.text),
            people_and_organisations: false,
        }))
    }
}

/// An empty parameter counts as absent, since forms send them so.
pub fn given(value: Option<String>) -> Option<String> {
    value.filter(|value| !value.trim().is_empty())
}

pub fn parsed<Value, Cause: std::fmt::Display>(
    parameter: &str,
    value: Option<String>,
    parse: impl Fn(&str) -> Result<Value, Cause>,
) -> Result<Option<Value>, Failure> {
    let value = given(value).map(|value| parse(&value)).transpose();
    value.map_err(|cause| Failure::bad_request(format!("{parameter}: {cause}")))
}
