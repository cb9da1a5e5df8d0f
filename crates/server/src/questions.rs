//! The routes that read the state folder.

use std::io::{Read, Write};
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::body::Body;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, Query, State};
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use coreflow_core::document::ChainRef;
use coreflow_query::{self as query, Catalog, Format, RulingsQuery};
use coreflow_store::Connection;
use coreflow_table::EntityId;
use futures_util::stream;
use serde::Deserialize;

use crate::failure::{Answer, Failure, json};
use crate::indexer::Index;
use crate::parameters::{Asked, Filtered, Paged, given, parsed};
use crate::pool::Lane;
use crate::shared::Shared;

const CHUNK_BYTES: u64 = 1 << 16;

type Server = State<Arc<Shared>>;
type Id = Result<Path<String>, PathRejection>;

#[derive(Deserialize)]
struct Text {
    #[serde(default)]
    q: String,
}

#[derive(Deserialize)]
struct Folding {
    #[serde(default)]
    fold: bool,
}

#[derive(Deserialize)]
struct Pair {
    doc1: String,
    chain1: String,
    doc2: String,
    chain2: String,
}

#[derive(Deserialize)]
struct Watched {
    watch: Option<String>,
    #[serde(default)]
    after: i64,
}

#[derive(Deserialize)]
struct Exported {
    #[serde(default)]
    format: Format,
    entity: Option<String>,
}

pub fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/entities", get(entities))
        .route("/entities/{id}", get(entity))
        .route("/entities/{id}/chains", get(chains))
        .route("/documents/{*id}", get(document))
        .route("/known/{*id}", get(known))
        .route("/overview", get(overview))
        .route("/rising", get(rising))
        .route("/explain", get(explain))
        .route("/review", get(review))
        .route("/rulings", get(rulings))
        .route("/corrections", get(corrections))
        .route("/alerts", get(alerts))
        .route("/export", get(export))
}

/// For an answer that needs no text.
async fn count(
    shared: &Arc<Shared>,
    lane: Lane,
    question: impl FnOnce(&Shared, &Index) -> Result<Response> + Send + 'static,
) -> Answer {
    let index = shared.index().await?;
    Ok(shared.run(lane, move |shared| question(shared, &index)).await?)
}

async fn read(
    shared: &Arc<Shared>,
    lane: Lane,
    question: impl FnOnce(&Shared, &Connection, &Index) -> Result<Response> + Send + 'static,
) -> Answer {
    count(shared, lane, |shared, index| {
        shared.pool.with_view(|view| view.read(|database| question(shared, database, index)))
    })
    .await
}

/// Redirects a merged id.
async fn about_entity(
    shared: &Arc<Shared>,
    (id, uri): (Id, Uri),
    lane: Lane,
    question: impl FnOnce(&Connection, &Catalog, EntityId) -> Result<Response> + Send + 'static,
) -> Answer {
    let id = query::parse_entity(&id?).map_err(Failure::not_found)?;
    shared.index_with(id).await?;
    read(shared, lane, move |_, database, Index { catalog, .. }| {
        let entity = query::successor(database, &catalog.table, id)?;
        if entity == id {
            return question(database, catalog, id);
        }
        let rest = if uri.path().ends_with("/chains") { "/chains" } else { "" };
        let parameters = uri.query().map_or(String::new(), |text| format!("?{text}"));
        Ok(Redirect::temporary(&format!("/entities/{entity}{rest}{parameters}")).into_response())
    })
    .await
}

async fn entities(
    State(shared): Server,
    Paged(page): Paged,
    Filtered(filter): Filtered,
    text: Asked<Text>,
) -> Answer {
    let Query(Text { q }) = text?;
    let lane = if q.trim().is_empty() { Lane::Listing } else { Lane::Search };
    read(&shared, lane, move |shared, database, Index { catalog, names, .. }| {
        Ok(json(&match q.trim() {
            "" => query::most_mentioned((database, catalog), &filter, page)?,
            q => {
                query::search((database, catalog), (Some(names), &shared.models), q, &filter, page)?
            }
        }))
    })
    .await
}

async fn entity(
    State(shared): Server,
    asked: (Id, Uri),
    Paged(page): Paged,
    Filtered(filter): Filtered,
    folding: Asked<Folding>,
) -> Answer {
    let Query(Folding { fold }) = folding?;
    about_entity(&shared, asked, Lane::Reading, move |database, catalog, id| {
        Ok(json(&query::details(database, catalog, id, &filter, (page, fold))?))
    })
    .await
}

async fn chains(State(shared): Server, asked: (Id, Uri), Filtered(filter): Filtered) -> Answer {
    about_entity(&shared, asked, Lane::Scanning, move |database, catalog, id| {
        Ok(json(&query::chains(database, catalog, id, &filter)?))
    })
    .await
}

async fn document(State(shared): Server, id: Id) -> Answer {
    let Path(id) = id?;
    read(&shared, Lane::Reading, move |_, database, Index { catalog, .. }| {
        Ok(json(&query::article(database, catalog, &id)?))
    })
    .await
}

async fn known(State(shared): Server, id: Id) -> Answer {
    let Path(id) = id?;
    count(&shared, Lane::Reading, move |shared, index| {
        Ok(json(&query::known(&index.catalog.table, &shared.models, &id)?))
    })
    .await
}

async fn overview(State(shared): Server, Filtered(filter): Filtered) -> Answer {
    read(&shared, Lane::Listing, move |_, database, index| {
        Ok(json(&query::overview((database, &index.catalog), &filter)?))
    })
    .await
}

async fn rising(State(shared): Server, Paged(page): Paged, Filtered(filter): Filtered) -> Answer {
    read(&shared, Lane::Listing, move |_, database, index| {
        Ok(json(&query::rising((database, &index.catalog), &filter, page)?))
    })
    .await
}

async fn explain(State(shared): Server, asked: Asked<Pair>) -> Answer {
    let usage = |_| Failure::bad_request("name two chains: ?doc1=…&chain1=…&doc2=…&chain2=…");
    let Query(Pair { doc1, chain1, doc2, chain2 }) = asked.map_err(usage)?;
    let chains = [(doc1, chain1), (doc2, chain2)].map(|(doc, chain)| ChainRef { doc, chain });
    read(&shared, Lane::Scanning, move |shared, database, Index { catalog, .. }| {
        Ok(json(&query::explain(database, (catalog, &*shared.models), &chains)?))
    })
    .await
}

async fn review(State(shared): Server, Paged(page): Paged, Filtered(filter): Filtered) -> Answer {
    read(&shared, Lane::Scanning, move |shared, database, Index { catalog, .. }| {
        let means = (catalog, &*shared.models);
        Ok(json(&query::review(database, means, &filter, page)?))
    })
    .await
}

async fn rulings(State(shared): Server, Paged(page): Paged, asked: Asked<RulingsQuery>) -> Answer {
    let Query(asked) = asked?;
    count(&shared, Lane::Scanning, move |_, index| {
        Ok(json(&query::rulings(&index.catalog.table, &asked, page)))
    })
    .await
}

async fn corrections(State(shared): Server, Paged(page): Paged, text: Asked<Text>) -> Answer {
    let Query(Text { q }) = text?;
    read(&shared, Lane::Scanning, move |_, database, Index { catalog, .. }| {
        Ok(json(&query::corrections(database, &catalog.table, &q, page)?))
    })
    .await
}

async fn alerts(State(shared): Server, Paged(page): Paged, asked: Asked<Watched>) -> Answer {
    let Query(Watched { watch, after }) = asked?;
    read(&shared, Lane::Reading, move |shared, database, index| {
        Ok(json(&query::alerts(
            (database, &index.catalog, Some(&shared.models)),
            given(watch).as_deref(),
            after,
            page,
        )?))
    })
    .await
}

/// It is spooled first, so that a slow client holds no transaction.
async fn export(
    State(shared): Server,
    Filtered(filter): Filtered,
    asked: Asked<Exported>,
) -> Answer {
    let Query(Exported { format, entity }) = asked?;
    let only = parsed("entity", entity, query::parse_entity)?;
    let index = shared.index().await?;
    let write = move |shared: &Shared| {
        let export = |database: &_, out: &mut dyn Write| {
            let only =
                only.map(|id| query::successor(database, &index.catalog.table, id)).transpose()?;
            query::export((database, &index.catalog), format, (&filter, only), out)
        };
        shared.pool.with_view(|view| view.spool(export))
    };
    let ((), mut spool) = shared.run(Lane::Exporting, write).await?;
    let chunks = std::iter::from_fn(move || {
        let mut chunk = Vec::new();
        let read = (&mut spool).take(CHUNK_BYTES).read_to_end(&mut chunk);
        read.map(|bytes| (bytes > 0).then_some(chunk)).transpose()
    });
    let body = Body::from_stream(stream::iter(chunks));
    Ok(([(header::CONTENT_TYPE, format.media_type())], body).into_response())
}
