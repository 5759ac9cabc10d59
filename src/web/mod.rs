//! One router, for Lambda and for `steward serve` alike.

pub mod addon;
mod assets;
pub mod calendar;
mod console;
mod cookies;
mod endpoint;
pub mod failures;
pub mod listener;
pub mod oauth;
pub mod page;
pub mod planning;
pub mod site;

use std::sync::Arc;

use axum::{
    Json, Router,
    http::StatusCode,
    middleware,
    routing::{any, get, post},
};
use serde_json::json;

use crate::{
    guard::Guard,
    mcp::exchange,
    values::{Error, Result},
};

pub use site::Site;

pub struct App {
    pub guard: Arc<Guard>,
    pub site: Site,
    pub planner: planning::Planner,
}

impl App {
    pub fn new(guard: Arc<Guard>, site: Site) -> Result<Self> {
        Ok(Self {
            guard,
            site,
            planner: planning::Planner::from_environment()?,
        })
    }
}

pub fn router(app: App) -> Router {
    let app = Arc::new(app);
    Router::new()
        .route("/mcp", any(endpoint::mcp))
        .route("/calendar/{token}/steward.ics", get(calendar::feed))
        .route("/plan", post(planning::plan))
        .merge(console::routes())
        .merge(oauth::routes())
        .merge(assets::routes())
        .merge(addon::pictures())
        .layer(middleware::from_fn_with_state(app.clone(), site::check))
        .layer(middleware::from_fn(failures::log))
        // A health check may come by any name, and learns nothing.
        .route("/healthz", get(Json(json!({ "ok": true }))))
        .with_state(app)
}

/// What is served when Steward cannot authenticate anyone. It never falls open.
pub fn closed(mut why: Error) -> Router {
    // It is about the settings, and so holds no household text.
    why.cause.get_or_insert_with(|| why.message.clone());
    Router::new()
        .fallback(move || async move { exchange::refusal(StatusCode::SERVICE_UNAVAILABLE, &why) })
        .layer(middleware::from_fn(failures::log))
}
