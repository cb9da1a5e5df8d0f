//! The embedded files: the web page and the API's description. They hold no data, and need no token.

use axum::Router;
use axum::http::header;
use axum::routing::get;

const SCRIPT: &str = "text/javascript; charset=utf-8";

const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/openapi.json", "application/json", include_str!("openapi.json")),
    ("/page/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/page/style.css", "text/css; charset=utf-8", include_str!("page/style.css")),
    ("/page/api.js", SCRIPT, include_str!("page/api.js")),
    ("/page/app.js", SCRIPT, include_str!("page/app.js")),
    ("/page/entity.js", SCRIPT, include_str!("page/entity.js")),
    ("/page/explain.js", SCRIPT, include_str!("page/explain.js")),
    ("/page/lists.js", SCRIPT, include_str!("page/lists.js")),
    ("/page/parts.js", SCRIPT, include_str!("page/parts.js")),
    ("/page/review.js", SCRIPT, include_str!("page/review.js")),
];

pub fn routes<State: Clone + Send + Sync + 'static>() -> Router<State> {
    FILES.iter().fold(Router::new(), |router, &(path, kind, text)| {
        router.route(path, get(move || std::future::ready(([(header::CONTENT_TYPE, kind)], text))))
    })
}
