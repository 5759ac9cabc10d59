//! JSON logs on standard error.

use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

/// Only Steward's own events, which hold no secrets and no household text. Libraries log requests
/// whole, so theirs stay off.
pub fn start() {
    let level = std::env::var("STEWARD_LOG")
        .ok()
        .and_then(|level| level.parse().ok())
        .unwrap_or(tracing::level_filters::LevelFilter::INFO);
    let json = tracing_subscriber::fmt::layer()
        .json()
        .flatten_event(true)
        .with_current_span(false)
        .with_span_list(false)
        .with_writer(std::io::stderr);
    // It fails only if logging has already been started.
    let _ = tracing_subscriber::registry()
        .with(json)
        .with(Targets::new().with_target("steward", level))
        .try_init();
}
