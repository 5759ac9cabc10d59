//! Starting and ending a session: by password, by a one-time link, or by pairing.

use std::sync::Arc;

use axum::{
    Extension,
    body::Bytes,
    extract::{RawQuery, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Redirect, Response},
};
use maud::html;

use super::{
    pages,
    typed::Typed,
    visit::{SESSION, Visit, check_same_origin, forged},
};
use crate::{
    auth::{
        passwords,
        sessions::{Holder, Invitation, Session},
    },
    home::family::Member,
    store::keys,
    values::{Error, Result},
    web::{
        App,
        page::{DeadEnd, credential_fields, page, problem, status_of},
        site::Origin,
    },
};

/// Enough to tell one's sessions apart in a list.
fn browser(headers: &HeaderMap) -> &'static str {
    const KINDS: [(&str, &str); 7] = [
        ("iPhone", "an iPhone"),
        ("iPad", "an iPad"),
        ("Android", "an Android device"),
        ("Windows", "a Windows computer"),
        ("Macintosh", "a Mac"),
        ("CrOS", "a Chromebook"),
        ("Linux", "a Linux computer"),
    ];
    let agent = headers
        .get(header::USER_AGENT)
        .and_then(|agent| agent.to_str().ok())
        .unwrap_or_default();
    KINDS
        .iter()
        .find(|(sign, _)| agent.contains(sign))
        .map_or("a browser", |(_, kind)| kind)
}

fn enter(app: &App, origin: &Origin, session: &Session, address: &str) -> Result<Response> {
    let cookie = SESSION.set(
        origin,
        &session.seal(&app.guard)?,
        session.expires - app.guard.now().as_second(),
    );
    Ok((cookie, Redirect::to(address)).into_response())
}

/// Only a page of the console, so that a link to sign in cannot lead anywhere else.
fn destination(next: &str) -> &str {
    let is_a_page = pages::ALL
        .iter()
        .any(|page| next.split('?').next() == Some(page.path));
    if is_a_page && next.bytes().all(|byte| byte.is_ascii_graphic()) {
        next
    } else {
        "/"
    }
}

fn visit_of(typed: &Typed) -> Result<&str> {
    typed
        .text("visit")
        .filter(|visit| visit.len() >= 16)
        .ok_or_else(forged)
}

async fn password_page(app: &App, typed: &Typed, error: Option<&Error>) -> Result<Response> {
    let has_several = app.guard.households().sole().await.is_err();
    let content = html! {
        @if typed.raw("ended") == "pairing" {
            p.warning { "This device is no longer paired. To pair it again, ask an adult to open Settings, then Access, and to choose “Pair a device”. Scan the code that they are shown." }
        }
        p.soft { "For the adults of the household. The first time, open the link that “steward serve” or “steward sign-in” prints." }
        (problem(error))
        form method="post" action="/sign-in" {
            input type="hidden" name="visit" value=(keys::random_id()?);
            input type="hidden" name="next" value=(destination(typed.raw("next")));
            (credential_fields(has_several, typed.raw("household"), typed.raw("name")))
        }
    };
    Ok(page(
        error.map_or(StatusCode::OK, status_of),
        "Sign in",
        content,
    ))
}

pub async fn form(
    State(app): State<Arc<App>>,
    RawQuery(query): RawQuery,
) -> Result<Response, DeadEnd> {
    Ok(password_page(
        &app,
        &Typed::parse(query.unwrap_or_default().as_bytes()),
        None,
    )
    .await?)
}

pub async fn with_password(
    State(app): State<Arc<App>>,
    Extension(origin): Extension<Origin>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, DeadEnd> {
    check_same_origin(&origin, &headers)?;
    let typed = Typed::parse(&body);
    let visit = visit_of(&typed)?;
    let signed_in = async {
        let adult = passwords::sign_in(
            &app.guard,
            typed.raw("household"),
            typed.raw("name"),
            typed.raw("password"),
        )
        .await?;
        Session::of_adult(&app.guard, adult, browser(&headers), visit).await
    };
    Ok(match signed_in.await {
        Ok(session) => enter(&app, &origin, &session, destination(typed.raw("next")))?,
        Err(error) => password_page(&app, &typed, Some(&error)).await?,
    })
}

/// Looking does not spend the link, since chat apps and cameras fetch a link to preview it.
pub async fn welcome(
    State(app): State<Arc<App>>,
    RawQuery(query): RawQuery,
) -> Result<Response, DeadEnd> {
    let query = Typed::parse(query.unwrap_or_default().as_bytes());
    let invitation = Invitation::open(&app.guard, query.raw("link"))?;
    invitation.check_unused(&app.guard).await?;
    let (title, about, button) = match &invitation.holder {
        Holder::Paired { label, .. } => (
            "Pair this device",
            format!(
                "It will be known as {label}. It can tick the list and chores, and cannot approve anything."
            ),
            "Pair",
        ),
        _ => (
            "Welcome home",
            "This link signs this browser in as an adult of the household, for 30 days.".to_owned(),
            "Open the console",
        ),
    };
    let content = html! {
        p.soft { (about) }
        form.buttons method="post" action="/welcome" {
            input type="hidden" name="link" value=(query.raw("link"));
            input type="hidden" name="visit" value=(keys::random_id()?);
            button autofocus { (button) }
        }
    };
    Ok(page(StatusCode::OK, title, content))
}

pub async fn with_link(
    State(app): State<Arc<App>>,
    Extension(origin): Extension<Origin>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, DeadEnd> {
    check_same_origin(&origin, &headers)?;
    let typed = Typed::parse(&body);
    let session = Invitation::open(&app.guard, typed.raw("link"))?
        .accept(&app.guard, browser(&headers), visit_of(&typed)?)
        .await?;
    let is_new = session.holder.is_adult()
        && app
            .guard
            .read(&session.caller(), &[], |home| home.count::<Member>())
            .await?
            == 0;
    Ok(enter(
        &app,
        &origin,
        &session,
        if is_new { pages::start::PAGE.path } else { "/" },
    )?)
}

pub async fn sign_out(visit: Visit, body: Bytes) -> Result<Response, DeadEnd> {
    visit.check_once(&Typed::parse(&body))?;
    visit
        .guard()
        .credentials()
        .revoke(&visit.caller, |grant| grant.id == visit.session.id())
        .await?;
    // The list that was kept for the shop goes too.
    Ok((
        SESSION.clear(&visit.origin),
        [("clear-site-data", "\"storage\"")],
        Redirect::to("/sign-in"),
    )
        .into_response())
}
