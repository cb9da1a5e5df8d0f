//! Which handler answers which request, behind which guards.

use std::sync::Arc;

use axum::Router;
use axum::routing::{delete, get, post};

use crate::failure::Failure;
use crate::shared::Shared;
use crate::{actions, feed, follow, guard, metrics, page, questions};

pub fn routes(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/documents", post(feed::post))
        .route("/documents/{*id}", delete(feed::delete))
        .route("/corrections", post(actions::post))
        .merge(questions::routes())
        .route("/events", get(follow::events))
        .route("/metrics", get(metrics::metrics))
        .route("/status", get(metrics::status))
        .route_layer(axum::middleware::from_fn_with_state(shared.clone(), guard::check_token))
        .route("/healthz", get(metrics::health))
        .merge(page::routes())
        .fallback(async || Failure::not_found("there is no such route; see /openapi.json"))
        .layer(axum::middleware::from_fn_with_state(shared.clone(), guard::check_site))
        .with_state(shared)
}
