//! JSON logs on standard error, and the id of the request that each line belongs to.

use std::cell::RefCell;

use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use crate::values::Error;

struct Request {
    id: String,
    /// The last server error that was turned into a reply.
    error: RefCell<Option<Error>>,
}

tokio::task_local! {
    static REQUEST: Request;
}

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
    // A panic's own message can quote the text that was being read.
    std::panic::set_hook(Box::new(|panic| {
        let cause = panic.location().map(|place| format!("a panic at {place}"));
        tracing::error!(request_id = request_id(), cause, "panic");
    }));
}

/// Runs `work` with `id` on its log lines.
pub fn in_request<T>(id: String, work: impl Future<Output = T>) -> impl Future<Output = T> {
    let error = RefCell::default();
    REQUEST.scope(Request { id, error }, work)
}

pub fn new_request_id() -> String {
    format!("{:016x}", fastrand::u64(..))
}

pub fn request_id() -> Option<String> {
    REQUEST.try_with(|request| request.id.clone()).ok()
}

/// Keeps the cause of a server error, for the line that is logged if the reply is a 5xx.
pub fn note_cause(error: &Error) {
    // An error that was made from another's message has no cause, and must not hide the first.
    if error.is_server_error() && error.cause.is_some() {
        // Outside a request there is no reply to explain.
        let _ = REQUEST.try_with(|request| request.error.replace(Some(error.clone())));
    }
}

pub fn noted_cause() -> Option<Error> {
    REQUEST.try_with(|request| request.error.take()).ok()?
}

/// An error's message can name a household's things, so only its code, kind and cause are logged.
pub fn failure(what: &str, error: &Error) {
    tracing::error!(request_id = request_id(), code = %error.code, kind = ?error.kind, cause = error.cause, "{what}");
}
