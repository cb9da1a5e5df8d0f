//! Who may ask: no other site's page, and with a token only those who hold it.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use super::{Failure, Shared};

const SAFETY_HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    // A proxy that compresses would hold events back.
    ("cache-control", "no-store, no-transform"),
];

pub async fn check_site(
    State(shared): State<Arc<Shared>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match objection(&request, shared.token.is_some()) {
        Some(cause) => Failure(StatusCode::FORBIDDEN, cause.into()).into_response(),
        None => next.run(request).await,
    };
    for (name, value) in SAFETY_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    let class = format!("{}xx", response.status().as_u16() / 100);
    shared.responses.with_label_values(&[class]).inc();
    response
}

pub async fn check_token(
    State(shared): State<Arc<Shared>>,
    request: Request,
    next: Next,
) -> Response {
    let given = text_of(&request, "authorization").and_then(|value| value.split_once(' '));
    let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let given = given.map(|(_, given)| given.trim().as_bytes());
    let is_held = |token: &String| given.is_some_and(|given| given.ct_eq(token.as_bytes()).into());
    if shared.token.as_ref().is_none_or(is_held) {
        return next.run(request).await;
    }
    let cause = "send the token as `Authorization: Bearer TOKEN`";
    let failure = Failure(StatusCode::UNAUTHORIZED, cause.into());
    ([(header::WWW_AUTHENTICATE, "Bearer")], failure).into_response()
}

fn objection(request: &Request, has_token: bool) -> Option<&'static str> {
    let host = text_of(request, "host");
    // A site can point its own name at this machine, and its page would then be of our origin.
    if !has_token && !host.is_none_or(is_loopback) {
        return Some("without a token, the Host must be localhost or a loopback address");
    }
    let is_ours = |origin: &str| origin.split_once("://").is_some_and(|(_, at)| Some(at) == host);
    let follows_link = request.method() == Method::GET && request.uri().path() == "/";
    let is_foreign = !text_of(request, "origin").is_none_or(is_ours)
        || matches!(text_of(request, "sec-fetch-site"), Some("cross-site" | "same-site"));
    (is_foreign && !follows_link).then_some("requests from another site's page are refused")
}

/// A value that is not text counts as empty, not as absent.
fn text_of<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}
