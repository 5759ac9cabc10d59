//! Every post in the console: check it, make its command, and let the guard run it or show it
//! first.

use axum::{
    extract::{FromRequest, Multipart, Request},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};

use super::{
    Page,
    flash::Flash,
    form::{Call, Draft, Handler, Posted},
    frame, pages, review,
    typed::{Checked, Fault, Typed},
    visit::{self, Visit},
};
use crate::{
    guard::{Intent, Options, Outcome, PointedAt},
    jobs,
    plan::Gate,
    store::keys,
    values::{Code, Error, Result, limits, text},
    web::page::DeadEnd,
};

/// Fields that the console adds to a form, as opposed to those that a person fills in.
const PLUMBING: [&str; 8] = [
    "once", "attempt", "form", "from", "entry", "version", "token", "shown",
];

pub async fn submit(mut visit: Visit, page: &'static Page, request: Request) -> Response {
    let (mut typed, upload) = match read(&visit, request).await {
        Ok(posted) => posted,
        Err(error) => return DeadEnd(error).into_response(),
    };
    if let Err(error) = visit.check_once(&typed) {
        return DeadEnd(error).into_response();
    }
    match perform(&visit, page, &mut typed, upload).await {
        Ok(response) => response,
        Err(fault) => {
            // Trying again from this page must count as the same request, in case the first one
            // landed.
            if matches!(fault.error.code, Code::OutcomeUnknown | Code::Unavailable) {
                typed.raw("once").clone_into(&mut visit.once);
            }
            visit.draft = Some(Draft { typed, fault });
            frame::show(visit, page).await
        }
    }
}

/// A file's name and content.
pub type Upload = (String, axum::body::Bytes);

async fn read(visit: &Visit, mut request: Request) -> Result<(Typed, Option<Upload>)> {
    let is_upload = request
        .headers()
        .get(header::CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/"));
    if !(is_upload && visit.is_adult()) {
        let body = axum::body::to_bytes(request.into_body(), limits::REQUEST_BYTES).await;
        return Ok((
            Typed::parse(&body.map_err(|_| {
                Error::limit("A form can hold 1 MiB at most. Send less at a time.")
            })?),
            None,
        ));
    }
    axum::extract::DefaultBodyLimit::max(limits::UPLOAD_BYTES).apply(&mut request);
    let failed = |error: axum::extract::multipart::MultipartError| match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => Error::limit(
            "A file can be 32 MiB at most here. Import a larger one with “steward import”.",
        ),
        _ => Error::invalid("The file did not arrive whole. Try again."),
    };
    let mut parts = Multipart::from_request(request, &())
        .await
        .map_err(|_| visit::forged())?;
    let mut typed = Typed::default();
    let mut upload = None;
    while let Some(part) = parts.next_field().await.map_err(failed)? {
        match part
            .file_name()
            .map(|name| text::shorten(&name.replace(text::is_refused, ""), limits::NAME_CHARS))
        {
            Some(name) => upload = Some((name, part.bytes().await.map_err(failed)?)),
            None => typed.0.push((
                part.name().unwrap_or_default().to_owned(),
                part.text().await.map_err(failed)?,
            )),
        }
    }
    Ok((typed, upload))
}

/// The same for the same entries posted from the same page, however often. A tick that waited
/// offline brings its own `attempt`.
fn request_id(typed: &Typed) -> String {
    let page = typed.text("attempt").unwrap_or(typed.raw("once"));
    let entries: Vec<_> = typed
        .0
        .iter()
        .filter(|(name, _)| name == "form" || !PLUMBING.contains(&name.as_str()))
        .collect();
    keys::digest(&format!("{page}{entries:?}"))
}

async fn perform(
    visit: &Visit,
    page: &'static Page,
    typed: &mut Typed,
    upload: Option<Upload>,
) -> Checked<Response> {
    let form = pages::ALL
        .iter()
        .flat_map(|page| page.forms)
        .find(|form| form.name == typed.raw("form"));
    let form = form.ok_or_else(visit::forged)?;
    if !visit.is_among(form.audience) {
        return Err(Error::forbidden(
            "This device can tick the list and chores. For that, ask an adult to sign in.",
        )
        .into());
    }
    if let Some(upload) = upload {
        let kept = if form.name == pages::photo::TAKE.name {
            pages::photo::keep(visit, upload).await?
        } else {
            pages::import::keep(visit, typed, upload).await?
        };
        typed.0.push(("upload".into(), kept));
    }
    let request_id = request_id(typed);
    let outcome = match form.handler {
        Handler::Call(call) => Posted::Call(call(visit, typed)?),
        Handler::Own(run) => run(visit, typed, &request_id).await?,
    };
    match outcome {
        Posted::Call(call) => write(visit, page, typed, &call, request_id).await,
        Posted::Said(flash) => Ok(flash.at(visit, &back(visit, typed))?),
        Posted::Shown(title, content) => {
            Ok(frame::around(visit, page, StatusCode::OK, title, content).await)
        }
        Posted::Response(response) => Ok(response),
    }
}

async fn write(
    visit: &Visit,
    page: &'static Page,
    typed: &Typed,
    call: &Call,
    request_id: String,
) -> Checked<Response> {
    let token = typed.text("token").map(str::to_owned);
    let has_token = token.is_some();
    let member = visit.session.holder.member().cloned();
    let pointed_at = |path: &str| PointedAt {
        path: path.to_owned(),
        version: typed.text("version").map(str::to_owned),
    };
    let options = Options {
        dry_run: call.is_previewed && !has_token,
        expected_token: token,
        request_id: Some(request_id),
        member,
        // An adult's yes passes every gate, but the guard counts it only for a plan that they were
        // shown.
        assent: if visit.is_adult() {
            Gate::Console
        } else {
            Gate::Run
        },
        by_pin: false,
        shows_first: visit.is_adult(),
        pointed_at: typed.text("entry").map(pointed_at),
    };
    let mut outcome =
        jobs::submit(visit.guard(), &visit.caller, &call.intent, options.clone()).await;
    let has_lapsed = has_token
        && outcome
            .as_ref()
            .is_err_and(|error| error.code == Code::Expired);
    if has_lapsed {
        let afresh = Options {
            dry_run: true,
            expected_token: None,
            ..options
        };
        outcome = visit
            .guard()
            .submit(&visit.caller, &call.intent, afresh)
            .await;
    }
    if let Ok(shown) = &outcome
        && shown.preview_token().is_some()
    {
        let status = if shown.has_changed() {
            StatusCode::CONFLICT
        } else {
            StatusCode::OK
        };
        let review = review::page(visit, typed, call, shown, has_lapsed);
        return Ok(frame::around(visit, page, status, "Check and confirm", review).await);
    }
    let outcome = outcome
        .and_then(Outcome::into_result)
        .map_err(|error| fault(typed, call, error))?;
    let next = call.then.clone().unwrap_or_else(|| back(visit, typed));
    Ok(Flash::of(&outcome).at(visit, &next)?)
}

/// A refusal in the console's words, with the field to mark.
fn fault(typed: &Typed, call: &Call, mut error: Error) -> Fault {
    match (error.code, &call.intent) {
        (Code::OutcomeUnknown, _) => error.message =
            "I couldn't tell whether that went through. Send it again: it will happen only once."
                .into(),
        (Code::NotPending, Intent::Reject { .. }) => {
            error.message = "That has already been decided.".into()
        }
        _ => {}
    }
    Fault {
        field: blamed(typed, &error).or(call.blame.map(str::to_owned)),
        error: Box::new(error),
    }
}

/// The fragment brings a browser without scripts back to the button that was pressed.
fn back(visit: &Visit, typed: &Typed) -> String {
    let from: String = typed
        .raw("from")
        .chars()
        .filter(|c| c.is_ascii_alphanumeric() || *c == '-')
        .take(60)
        .collect();
    format!("{}#{from}-go", visit.here)
}

/// A tool's refusal names the value that it could not take, which leads back to the field that it
/// was typed in.
fn blamed(typed: &Typed, error: &Error) -> Option<String> {
    let fields = || {
        typed.0.iter().filter(|(name, _)| {
            name != "op" && !name.starts_with("was-") && !PLUMBING.contains(&name.as_str())
        })
    };
    let parts = |value: &str| {
        value
            .lines()
            .map(text::squeeze)
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
    };
    let quoted = fields().find(|(_, value)| {
        parts(value)
            .iter()
            .any(|part| error.message.contains(&text::quoted(part)))
    });
    let said = format!(" {} ", text::words(&error.message).join(" "));
    let is_named = |value: &str| {
        Some(text::words(value).join(" "))
            .is_some_and(|words| !words.is_empty() && said.contains(&format!(" {words} ")))
    };
    let named = || {
        fields()
            .filter(|(_, value)| is_named(value))
            .max_by_key(|(_, value)| value.len())
    };
    let is_about_input = matches!(
        error.code,
        Code::Invalid | Code::NotFound | Code::Ambiguous | Code::Limit
    );
    quoted
        .or_else(named)
        .filter(|_| is_about_input)
        .map(|(name, _)| name.clone())
}
