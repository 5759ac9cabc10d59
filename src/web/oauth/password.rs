//! The page behind the one-time link that `steward password` prints.

use std::sync::Arc;

use axum::{
    Form,
    extract::{Query, State},
    http::StatusCode,
    response::Response,
};
use maud::html;
use serde::Deserialize;

use crate::{
    auth::passwords::{self, Link, PASSWORD_CHARS},
    values::{Code, Error},
    web::{
        App,
        page::{DeadEnd, page, problem, status_of},
    },
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    link: String,
    password: String,
    again: String,
}

fn render(token: &str, link: &Link, error: Option<&Error>) -> Response {
    let content = html! {
        p.soft { "Hello, " (link.adult.name) ". You will use it to sign in to the console, and to link assistants." }
        (problem(error))
        form method="post" action="/password" {
            input type="hidden" name="link" value=(token);
            input hidden autocomplete="username" value=(link.adult.name);
            label.field {
                "Password" small { "At least " (PASSWORD_CHARS.start()) " characters." }
                input type="password" name="password" autocomplete="new-password" minlength=(PASSWORD_CHARS.start()) required autofocus;
            }
            label.field { "The same again" input type="password" name="again" autocomplete="new-password" required; }
            .buttons { button { "Save password" } }
        }
    };
    page(
        error.map_or(StatusCode::OK, status_of),
        "Choose a password",
        content,
    )
}

/// Looking does not spend the link, since chat apps fetch a link to preview it.
pub async fn form(
    State(app): State<Arc<App>>,
    Query(fields): Query<Fields>,
) -> Result<Response, DeadEnd> {
    Ok(render(
        &fields.link,
        &passwords::open_link(&app.guard, &fields.link).await?,
        None,
    ))
}

fn saved(link: &Link) -> Response {
    let content = html! {
        p { "When you sign in to Steward, your name is " b { (link.adult.name) } " and your household is " b { (link.adult.household) } "." }
        a.button href="/sign-in" { "Sign in to the console" }
    };
    page(StatusCode::OK, "Your password is saved", content)
}

async fn save(app: &App, fields: &Fields) -> Result<Response, Error> {
    let link = passwords::open_link(&app.guard, &fields.link).await?;
    let outcome = match fields.password == fields.again {
        true => passwords::set(&app.guard, &link, &fields.password).await,
        false => Err(Error::invalid("The two passwords differ. Type them again.")),
    };
    match outcome {
        Err(error) if error.code == Code::Invalid => Ok(render(&fields.link, &link, Some(&error))),
        outcome => outcome.map(|()| saved(&link)),
    }
}

pub async fn set(
    State(app): State<Arc<App>>,
    Form(fields): Form<Fields>,
) -> Result<Response, DeadEnd> {
    match save(&app, &fields).await {
        Ok(response) => Ok(response),
        Err(error) => {
            match passwords::already_saved(&app.guard, &fields.link, &fields.password).await {
                Some(link) => Ok(saved(&link)),
                None => Err(error.into()),
            }
        }
    }
}
