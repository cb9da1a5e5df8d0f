//! The embedded files: the web page and the API's description. They hold no data, and need no token.

use axum::Router;
use axum::http::header;
use axum::routing::get;

/// A module of the page, with the path that it is served at.
macro_rules! script {
    ($name:literal) => {
        (
            concat!("/page/", $name, ".js"),
            "text/javascript; charset=utf-8",
            include_str!(concat!("page/", $name, ".js")),
        )
    };
}

const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/openapi.json", "application/json", include_str!("openapi.json")),
    ("/page/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/page/style.css", "text/css; charset=utf-8", include_str!("page/style.css")),
    script!("actions"),
    script!("alerts"),
    script!("api"),
    script!("app"),
    script!("article"),
    script!("correct"),
    script!("dialog"),
    script!("dom"),
    script!("entity"),
    script!("explain"),
    script!("filters"),
    script!("format"),
    script!("history"),
    script!("keys"),
    script!("lists"),
    script!("notice"),
    script!("parts"),
    script!("passage"),
    script!("preview"),
    script!("profile"),
    script!("review"),
    script!("route"),
    script!("saving"),
    script!("screen"),
    script!("selection"),
    script!("sources"),
    script!("status"),
    script!("timeline"),
    script!("wording"),
];

pub fn routes<State: Clone + Send + Sync + 'static>() -> Router<State> {
    FILES.iter().fold(Router::new(), |router, &(path, kind, text)| {
        router.route(path, get(move || std::future::ready(([(header::CONTENT_TYPE, kind)], text))))
    })
}
