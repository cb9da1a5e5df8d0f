//! Answers as JSON, good and bad.

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use coreflow_table::actions::Refusal;
use serde::Serialize;

use coreflow_query::Missing;

pub type Answer = Result<Response, Failure>;

/// Sent as `{"error": cause}`.
pub struct Failure(pub StatusCode, pub String);

pub fn json(value: &impl Serialize) -> Response {
    let mut body = serde_json::to_vec(value).expect("answers always serialise");
    body.push(b'\n');
    ([(header::CONTENT_TYPE, "application/json")], body).into_response()
}

impl Failure {
    pub fn bad_request(cause: impl ToString) -> Self {
        Self(StatusCode::BAD_REQUEST, cause.to_string())
    }

    pub fn not_found(cause: impl ToString) -> Self {
        Self(StatusCode::NOT_FOUND, cause.to_string())
    }

    pub fn unavailable(cause: impl ToString) -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, cause.to_string())
    }

    pub fn stopping() -> Self {
        Self::unavailable("the run is ending")
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.0, json(&serde_json::json!({"error": self.1}))).into_response()
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        if let Some(refusal) = error.downcast_ref::<Refusal>() {
            let status = match refusal {
                Refusal::Invalid(_) => StatusCode::BAD_REQUEST,
                Refusal::Missing(_) => StatusCode::NOT_FOUND,
                Refusal::Conflict(_) => StatusCode::CONFLICT,
            };
            return Self(status, refusal.to_string());
        }
        match error.downcast_ref::<Missing>() {
            Some(missing) => Self::not_found(missing),
            None => Self(StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}")),
        }
    }
}

impl From<QueryRejection> for Failure {
    fn from(rejection: QueryRejection) -> Self {
        Self::bad_request(rejection.body_text())
    }
}

impl From<PathRejection> for Failure {
    fn from(rejection: PathRejection) -> Self {
        Self::bad_request(rejection.body_text())
    }
}
