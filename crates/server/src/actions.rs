//! `POST /corrections`: one action, carried out as a whole.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use coreflow_engine::Corrector;
use coreflow_table::actions::Request;

use crate::failure::{Answer, Failure, json};
use crate::pool::Lane;
use crate::shared::Shared;

pub async fn post(State(shared): State<Arc<Shared>>, body: Body) -> Answer {
    let bytes = shared.uploads.receive(body).await?.read()?;
    let request = Request::parse(&bytes).map_err(Failure::bad_request)?;
    if !shared.keeps_corrections {
        return Err(Failure(StatusCode::CONFLICT, Corrector::UNKEPT.into()));
    } else if let Some(stall) = (shared.stall)() {
        return Err(Failure::unavailable(stall));
    }
    let answer = shared.run(Lane::Correcting, |shared| shared.corrector.correct(request)).await?;
    let flushed = shared.tally.borrow().flushed;
    shared.await_indexed(flushed).await?;
    Ok(json(&answer))
}
