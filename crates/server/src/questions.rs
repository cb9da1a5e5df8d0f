//! The routes that read the state folder.

use std::sync::{Arc, PoisonError};

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, RawQuery, State};
use axum::response::{IntoResponse, Redirect, Response};
use rusqlite::Connection;
use serde::Deserialize;

use super::failure::{Answer, json};
use super::pool::Lane;
use super::{Failure, Shared};
use coreflow_core::document::ChainRef;
use coreflow_store::query::{self, Page};

const USUAL_LIMIT: u32 = 20;
const HIGHEST_LIMIT: u32 = 1000;

pub type Asked<Parameters> = Result<Query<Parameters>, QueryRejection>;

#[derive(Deserialize)]
pub struct Listing {
    #[serde(default)]
    q: String,
    #[serde(rename = "type")]
    entity_type: Option<String>,
    lang: Option<String>,
    #[serde(default)]
    offset: u32,
    limit: Option<u32>,
}

#[derive(Deserialize)]
pub struct Pair {
    doc1: String,
    chain1: String,
    doc2: String,
    chain2: String,
}

impl Listing {
    fn read(asked: Asked<Self>) -> Result<(Self, Page), Failure> {
        let Query(mut listing) = asked?;
        listing.entity_type.take_if(|label| label.is_empty());
        listing.lang.take_if(|code| code.is_empty());
        let limit = listing.limit.unwrap_or(USUAL_LIMIT);
        if !(1..=HIGHEST_LIMIT).contains(&limit) {
            return Err(Failure::bad_request(format!("limit must be from 1 to {HIGHEST_LIMIT}")));
        }
        let page = Page { offset: listing.offset as usize, limit: limit as usize };
        Ok((listing, page))
    }
}

async fn answer(
    shared: &Arc<Shared>,
    lane: Lane,
    question: impl FnOnce(&Shared, &Connection) -> anyhow::Result<Response> + Send + 'static,
) -> Answer {
    let ask = |shared: &Shared| {
        shared.pool.with_view(|view| view.read(|database| question(shared, database)))
    };
    Ok(shared.run(lane, ask).await?)
}

pub async fn entities(State(shared): State<Arc<Shared>>, asked: Asked<Listing>) -> Answer {
    let (Listing { q, entity_type, .. }, page) = Listing::read(asked)?;
    shared.await_index().await?;
    answer(&shared, Lane::Search, move |shared, database| {
        let index = shared.index.read().unwrap_or_else(PoisonError::into_inner);
        let means = (&*index, shared.models.matcher());
        Ok(json(&query::search(database, means, &q, entity_type.as_deref(), page)?))
    })
    .await
}

pub async fn entity(
    State(shared): State<Arc<Shared>>,
    id: Result<Path<String>, PathRejection>,
    RawQuery(parameters): RawQuery,
    asked: Asked<Listing>,
) -> Answer {
    let (Listing { lang, .. }, page) = Listing::read(asked)?;
    let id = query::parse_entity(&id?).map_err(Failure::not_found)?;
    answer(&shared, Lane::Reading, move |_, database| {
        let entity = query::successor(database, id)?;
        if entity == id {
            return Ok(json(&query::profile(database, entity, lang.as_deref(), page)?));
        }
        let parameters = parameters.map_or(String::new(), |text| format!("?{text}"));
        Ok(Redirect::temporary(&format!("/entities/{entity}{parameters}")).into_response())
    })
    .await
}

pub async fn rising(State(shared): State<Arc<Shared>>, asked: Asked<Listing>) -> Answer {
    let (Listing { entity_type, .. }, page) = Listing::read(asked)?;
    answer(&shared, Lane::Reading, move |_, database| {
        Ok(json(&query::rising(database, entity_type.as_deref(), page)?))
    })
    .await
}

pub async fn explain(State(shared): State<Arc<Shared>>, asked: Asked<Pair>) -> Answer {
    let usage = |_| Failure::bad_request("name two chains: ?doc1=…&chain1=…&doc2=…&chain2=…");
    let Query(Pair { doc1, chain1, doc2, chain2 }) = asked.map_err(usage)?;
    let chains = [(doc1, chain1), (doc2, chain2)].map(|(doc, chain)| ChainRef { doc, chain });
    answer(&shared, Lane::Scanning, move |shared, database| {
        Ok(json(&query::explain(database, &shared.models, &chains)?))
    })
    .await
}

pub async fn review(State(shared): State<Arc<Shared>>, asked: Asked<Listing>) -> Answer {
    let (Listing { entity_type, .. }, page) = Listing::read(asked)?;
    answer(&shared, Lane::Scanning, move |_, database| {
        Ok(json(&query::review(database, entity_type.as_deref(), page)?))
    })
    .await
}

pub async fn rulings(State(shared): State<Arc<Shared>>, asked: Asked<Listing>) -> Answer {
    let (_, page) = Listing::read(asked)?;
    answer(&shared, Lane::Reading, move |_, database| Ok(json(&query::rulings(database, page)?)))
        .await
}
