//! The frame of every page. Pages have no scripts and load nothing from elsewhere.

use axum::{
    Router,
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use maud::{DOCTYPE, Markup, html};

use crate::home::{Code, Error};

/// No `form-action`: browsers apply it to the redirect that follows consent, which goes to the client.
const POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'";

pub fn assets<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let asset =
        |kind, body: &'static str| get(([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "public, max-age=3600")], body));
    Router::new()
        .route("/assets/steward.css", asset("text/css", include_str!("assets/steward.css")))
        .route("/assets/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
}

pub fn page(status: StatusCode, title: &str, content: Markup) -> Response {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Steward" }
                link rel="stylesheet" href="/assets/steward.css";
                link rel="icon" href="/assets/icon.svg";
            }
            body {
                header { img src="/assets/icon.svg" alt="" width="36" height="36"; "Steward" }
                main { h1 { (title) } (content) }
            }
        }
    };
    // `no-referrer` would make a form's own Origin `null`.
    let headers =
        [(header::CONTENT_SECURITY_POLICY, POLICY), (header::REFERRER_POLICY, "same-origin"), (header::X_FRAME_OPTIONS, "DENY")];
    (status, headers, Html(page.into_string())).into_response()
}

pub fn status_of(error: &Error) -> StatusCode {
    match error.code {
        Code::Forbidden => StatusCode::FORBIDDEN,
        Code::Limit => StatusCode::TOO_MANY_REQUESTS,
        Code::Unavailable | Code::OutcomeUnknown => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::BAD_REQUEST,
    }
}

pub fn problem(error: Option<&Error>) -> Markup {
    html! { @if let Some(error) = error { p.problem role="alert" { (error.message) } } }
}

/// An error with no form to go back to.
pub struct DeadEnd(pub Error);

impl From<Error> for DeadEnd {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for DeadEnd {
    fn into_response(self) -> Response {
        page(status_of(&self.0), "That didn't work", problem(Some(&self.0)))
    }
}
