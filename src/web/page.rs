//! What every page shares, and the plain frame of those that stand outside the console. Nothing is
//! loaded from elsewhere.

use axum::{
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
};
use maud::{DOCTYPE, Markup, html};

use super::assets;
use crate::{
    logs,
    values::{Code, Error, ErrorKind},
};

/// No `form-action`: browsers apply it to the redirect that follows consent, which goes to the
/// client.
const POLICY: &str =
    "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'";

pub fn document(
    status: StatusCode,
    policy: &str,
    title: &str,
    head: Markup,
    body: Markup,
) -> Response {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover";
                meta name="theme-color" media="(prefers-color-scheme: light)" content="#faf6ef";
                meta name="theme-color" media="(prefers-color-scheme: dark)" content="#1b1916";
                title { (title) " · Steward" }
                link rel="stylesheet" href=(assets::address("steward.css"));
                link rel="icon" href=(assets::address("icon.svg"));
                (head)
            }
            body { (body) }
        }
    };
    // `no-referrer` would make a form's own Origin `null`.
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_FRAME_OPTIONS, "DENY"),
    ];
    (status, headers, Html(page.into_string())).into_response()
}

pub fn brand() -> Markup {
    html! { img src=(assets::address("icon.svg")) alt="" width="34" height="34"; "Steward" }
}

pub fn page(status: StatusCode, title: &str, content: Markup) -> Response {
    let body =
        html! { .solo { header.brand { (brand()) } main.card { h1 { (title) } (content) } } };
    document(status, POLICY, title, html! {}, body)
}

/// The inside of a form at which an adult signs in.
pub fn credential_fields(has_several_households: bool, household: &str, name: &str) -> Markup {
    html! {
        @if has_several_households {
            label.field { "Household" input name="household" value=(household) autocapitalize="none" required; }
        }
        label.field { "Your name" input name="name" value=(name) autocomplete="username" required; }
        label.field { "Password" input type="password" name="password" autocomplete="current-password" required; }
        .buttons { button { "Sign in" } }
        small {
            "No password, or forgotten it? Another adult can make you a link under Settings, People. "
            "Whoever runs Steward can make one with “steward password”."
        }
    }
}

/// Also notes the error for the log.
pub fn status_of(error: &Error) -> StatusCode {
    logs::note_cause(error);
    match error.code {
        _ if error.kind == ErrorKind::Outside => StatusCode::FAILED_DEPENDENCY,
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
        page(
            status_of(&self.0),
            "That didn't work",
            html! { (problem(Some(&self.0))) a.button.quiet href="/" { "Go to the console" } },
        )
    }
}
