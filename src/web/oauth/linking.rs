//! Account linking in a browser: sign in, then consent. The flow travels in a signed form field,
//! tied to the browser by a cookie.

use std::sync::Arc;

use axum::{
    Extension, Form,
    extract::{RawQuery, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Redirect, Response},
};
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use crate::{
    auth::{
        self,
        authorize::{self, Consent, Parameters, Request},
        clients::{self, Client, Source},
        oauth_error::{Fault, OAuthError},
        passwords::{self, Adult},
    },
    plan::asker::{Scope, Toolset},
    store::keys,
    values::{Error, Result},
    web::{
        App, cookies,
        page::{DeadEnd, credential_fields, page, problem, status_of},
        site::Origin,
    },
};

const PURPOSE: &str = "flow";
const COOKIE: &str = "steward_browser";
const FLOW_SECONDS: i64 = 900;

#[derive(Serialize, Deserialize)]
struct Flow {
    request: Request,
    /// A digest of the cookie, so that a form posted from anywhere else is no use.
    browser: String,
    expires: i64,
    /// Makes each visit a page of its own, which can be answered once.
    nonce: String,
    adult: Option<Adult>,
}

type Posted = Vec<(String, String)>;

fn field<'a>(posted: &'a Posted, name: &str) -> &'a str {
    posted
        .iter()
        .find(|(key, _)| key == name)
        .map_or("", |(_, value)| value)
}

fn cookie(headers: &HeaderMap) -> Option<&str> {
    cookies::get(headers, COOKIE).filter(|value| value.len() == 22 && keys::decode(value).is_some())
}

impl From<OAuthError> for DeadEnd {
    fn from(error: OAuthError) -> Self {
        let message = format!("{} ({})", error.error_description, error.error);
        Self(if error.error == Fault::TemporarilyUnavailable {
            Error::unavailable(message)
        } else {
            Error::invalid(message)
        })
    }
}

async fn resume(app: &App, headers: &HeaderMap, posted: &Posted) -> Result<(Flow, Client)> {
    let is_this_browser = |flow: &Flow| {
        cookie(headers)
            .is_some_and(|cookie| auth::same_secret(&auth::digest(cookie), &flow.browser))
    };
    let flow = app
        .guard
        .store
        .keys
        .open::<Flow>(PURPOSE, field(posted, "flow"))
        .filter(|flow| is_this_browser(flow) && flow.expires > app.guard.now().as_second());
    let stale = || {
        Error::forbidden(
            "This page has expired, or was opened in another browser. Go back to the app and start linking again.",
        )
    };
    let flow = flow.ok_or_else(stale)?;
    let client = clients::find(&app.guard, &flow.request.client)
        .await?
        .filter(|client| client.may_redirect_to(&flow.request.back.uri))
        .ok_or_else(stale)?;
    Ok((flow, client))
}

pub async fn authorize(
    State(app): State<Arc<App>>,
    Extension(origin): Extension<Origin>,
    headers: HeaderMap,
    RawQuery(query): RawQuery,
) -> Result<Response, DeadEnd> {
    let parameters = Parameters::parse(query.unwrap_or_default().as_bytes())?;
    let (client, back) = authorize::identify(&app.guard, &parameters).await?;
    let request = match Request::check(&parameters, &client, &back, &origin.endpoint()) {
        Ok(request) => request,
        // Anyone can register a client, so sending a browser to an unknown one's site unasked would
        // be an open redirect.
        Err(error)
            if !client.is_kept
                && !back
                    .uri
                    .parse()
                    .is_ok_and(|uri| crate::net::is_loopback(&uri)) =>
        {
            return Err(error.into());
        }
        Err(error) => return Ok(Redirect::to(&back.refusing(&origin.0, &error)).into_response()),
    };
    let browser = cookie(&headers).map_or_else(keys::random_id, |known| Ok(known.to_owned()))?;
    let flow = Flow {
        request,
        browser: auth::digest(&browser),
        expires: app.guard.now().as_second() + FLOW_SECONDS,
        nonce: keys::random_id()?,
        adult: None,
    };

    Ok((
        cookies::set(&origin, "/oauth", COOKIE, &browser, FLOW_SECONDS),
        sign_in_page(&app, &flow, &client, &Posted::new(), None).await?,
    )
        .into_response())
}

async fn sign_in_page(
    app: &App,
    flow: &Flow,
    client: &Client,
    typed: &Posted,
    error: Option<&Error>,
) -> Result<Response> {
    let has_several = app.guard.households().sole().await.is_err();
    let content = html! {
        p.soft { b { (client.name) } " wants to connect to your household. Sign in as one of its adults." }
        (problem(error))
        form method="post" action="/oauth/sign-in" {
            input type="hidden" name="flow" value=(app.guard.store.keys.seal(PURPOSE, flow)?);
            (credential_fields(has_several, field(typed, "household"), field(typed, "name")))
        }
    };
    Ok(page(
        error.map_or(StatusCode::OK, status_of),
        "Sign in",
        content,
    ))
}

pub async fn sign_in(
    State(app): State<Arc<App>>,
    headers: HeaderMap,
    Form(posted): Form<Posted>,
) -> Result<Response, DeadEnd> {
    let (flow, client) = resume(&app, &headers, &posted).await?;
    Ok(
        match passwords::sign_in(
            &app.guard,
            field(&posted, "household"),
            field(&posted, "name"),
            field(&posted, "password"),
        )
        .await
        {
            Ok(adult) => consent_page(
                &app,
                &Flow {
                    adult: Some(adult),
                    ..flow
                },
                &client,
                &Choices::usual(),
                None,
            )?,
            Err(error) => sign_in_page(&app, &flow, &client, &posted, Some(&error)).await?,
        },
    )
}

/// What is ticked on the consent page.
struct Choices {
    scope: Scope,
    toolsets: Vec<Toolset>,
    trusted: bool,
}

impl Choices {
    fn usual() -> Self {
        Self {
            scope: Scope::Full,
            toolsets: Toolset::choosable().collect(),
            trusted: false,
        }
    }

    fn posted(posted: &Posted) -> Self {
        Self {
            scope: if field(posted, "scope") == "full" {
                Scope::Full
            } else {
                Scope::Read
            },
            toolsets: Toolset::choosable()
                .filter(|set| posted.contains(&("toolset".into(), set.to_string())))
                .collect(),
            trusted: field(posted, "trusted") == "yes",
        }
    }
}

fn choice(
    kind: &str,
    name: &str,
    value: &str,
    is_checked: bool,
    label: &str,
    detail: &str,
) -> Markup {
    html! { label.choice { input type=(kind) name=(name) value=(value) checked[is_checked]; span { (label) small { (detail) } } } }
}

fn consent_page(
    app: &App,
    flow: &Flow,
    client: &Client,
    choices: &Choices,
    error: Option<&Error>,
) -> Result<Response> {
    let host = |address: &str| {
        url::Url::parse(address).ok().map(|url| {
            url.host_str()
                .filter(|_| url.scheme().starts_with("http"))
                .unwrap_or(url.scheme())
                .to_owned()
        })
    };
    let standing = match client.source {
        Source::Configured => "Whoever runs this Steward added this app.".to_owned(),
        Source::Document => format!(
            "Its name comes from {}.",
            host(&client.id).unwrap_or_default()
        ),
        Source::Registered => {
            "It chose that name itself, so go on only if you started this.".to_owned()
        }
    };
    let content = html! {
        p.soft { (standing) " Afterwards you go back to " b { (host(&flow.request.back.uri).unwrap_or_default()) } "." }
        (problem(error))
        form method="post" action="/oauth/consent" {
            input type="hidden" name="flow" value=(app.guard.store.keys.seal(PURPOSE, flow)?);
            fieldset {
                legend { "What it may do" }
                (choice("radio", "scope", "full", choices.scope == Scope::Full, "Look and make changes", "Bigger changes still wait for a yes."))
                (choice("radio", "scope", "read", choices.scope != Scope::Full, "Only look", ""))
            }
            fieldset {
                legend { "What it may use" }
                @for set in Toolset::choosable() { (choice("checkbox", "toolset", &set.to_string(), choices.toolsets.contains(&set), &crate::values::speech::capitalized(&set.to_string()), set.covers())) }
                small { "It always gets the daily brief, approvals and the record of changes, which mention all of these." }
            }
            fieldset {
                legend { "When a person must approve" }
                (choice("radio", "trusted", "no", !choices.trusted, "Don't take its word", "You approve those things in Steward's console."))
                (choice("radio", "trusted", "yes", choices.trusted, "Trust it to ask a person", "Any app can claim that someone said yes. Choose this only for one that really asks."))
            }
            p { small { "It asked for these scopes: " (flow.request.scopes.replace(' ', ", ")) "." } }
            .buttons { button.quiet name="decision" value="deny" { "Don't allow" } button name="decision" value="allow" { "Allow" } }
        }
    };
    Ok(page(
        error.map_or(StatusCode::OK, status_of),
        &format!("Connect {}?", client.name),
        content,
    ))
}

pub async fn consent(
    State(app): State<Arc<App>>,
    Extension(origin): Extension<Origin>,
    headers: HeaderMap,
    Form(posted): Form<Posted>,
) -> Result<Response, DeadEnd> {
    let (flow, client) = resume(&app, &headers, &posted).await?;
    let adult = flow.adult.clone().ok_or_else(|| {
        Error::forbidden("Nobody has signed in. Go back to the app and start linking again.")
    })?;
    let decision = format!("{posted:?}");
    let decide = || authorize::decide_once(&app.guard, &flow.nonce, &decision);
    if field(&posted, "decision") != "allow" {
        decide().await?;
        return Ok(Redirect::to(&flow.request.back.refusing(
            &origin.0,
            &Fault::AccessDenied.because("The person did not allow it."),
        ))
        .into_response());
    }
    let choices = Choices::posted(&posted);
    if choices.toolsets.is_empty() {
        return Ok(consent_page(
            &app,
            &flow,
            &client,
            &choices,
            Some(&Error::invalid(
                "Choose at least one thing that it may use.",
            )),
        )?);
    }
    decide().await?;
    let consent = Consent {
        adult,
        scope: choices.scope,
        toolsets: (choices.toolsets.len() < Toolset::choosable().count()).then(|| {
            choices
                .toolsets
                .into_iter()
                .chain([Toolset::Core])
                .collect()
        }),
        trusted: choices.trusted,
    };
    Ok(
        Redirect::to(&authorize::approve(&app.guard, &origin.0, flow.request, consent).await?)
            .into_response(),
    )
}
