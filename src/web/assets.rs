//! Styles, scripts and pictures, from inside the binary.

use std::sync::LazyLock;

use axum::{Router, http::header, routing::get};
use tower_http::compression::CompressionLayer;

use crate::values::hash;

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLES: &str = concat!(
    include_str!("../mcp/cards/theme.css"),
    include_str!("assets/base.css"),
    include_str!("assets/frame.css"),
    include_str!("assets/parts.css"),
    include_str!("assets/pages.css"),
    include_str!("assets/calendar.css"),
);

const ASSETS: &[(&str, &str, &str)] = &[
    ("steward.css", "text/css; charset=utf-8", STYLES),
    ("icon.svg", "image/svg+xml", include_str!("assets/icon.svg")),
    (
        "app.webmanifest",
        "application/manifest+json",
        include_str!("assets/app.webmanifest"),
    ),
    ("console.js", SCRIPT, include_str!("assets/console.js")),
    ("shopping.js", SCRIPT, include_str!("assets/shopping.js")),
    ("kitchen.js", SCRIPT, include_str!("assets/kitchen.js")),
    ("push.js", SCRIPT, include_str!("assets/push.js")),
    ("device.js", SCRIPT, include_str!("assets/device.js")),
];

/// It changes with any asset, so browsers may keep each for good.
pub fn address(name: &str) -> String {
    static VERSION: LazyLock<String> = LazyLock::new(|| {
        hash::fingerprint(
            ASSETS
                .iter()
                .map(|(.., body)| *body)
                .collect::<String>()
                .as_bytes(),
        )
        .chars()
        .take(10)
        .collect()
    });
    format!("/assets/{name}?v={}", *VERSION)
}

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let asset = |kind, cache, body: &'static str| {
        get((
            [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, cache)],
            body,
        ))
    };
    let add = |router: Router<S>, (name, kind, body): &(&str, &'static str, &'static str)| {
        router.route(
            &format!("/assets/{name}"),
            asset(*kind, "public, max-age=31536000, immutable", body),
        )
    };
    // A service worker sees only the addresses under its own.
    let worker = asset(SCRIPT, "no-cache", include_str!("assets/worker.js"));
    ASSETS
        .iter()
        .fold(Router::new(), add)
        .route("/worker.js", worker)
        .layer(CompressionLayer::new())
}
