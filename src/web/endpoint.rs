//! `/mcp`: authenticates, then hands over to the protocol.

use std::sync::Arc;

use axum::{
    Extension,
    body::Bytes,
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header, request::Parts},
    response::Response,
};

use super::{App, oauth::RESOURCE_METADATA, site::Origin};
use crate::{
    auth::{self, authorize::USER_SCOPES, bearer},
    mcp::{Access, Handler, exchange},
    values::{Error, limits},
};

/// Tokens are taken from this header only, never from a query.
pub fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers
        .get(header::AUTHORIZATION)?
        .to_str()
        .ok()?
        .split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// Refuses a declared length at once, and an undeclared one as soon as it passes the limit.
pub async fn bounded_body(request: Request) -> Result<(Parts, Bytes), Response> {
    let (parts, body) = request.into_parts();
    let too_large = || {
        exchange::refusal(
            StatusCode::PAYLOAD_TOO_LARGE,
            &Error::limit("A request can be 1 MiB at most. Send less at a time."),
        )
    };
    let declared = parts
        .headers
        .get(header::CONTENT_LENGTH)
        .and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    if declared > Some(DRAINED_BYTES) {
        return Err(too_large());
    }
    let body = axum::body::to_bytes(body, DRAINED_BYTES)
        .await
        .map_err(|_| match declared {
            Some(_) => exchange::refusal(
                StatusCode::REQUEST_TIMEOUT,
                &Error::invalid("The request did not arrive whole. Send it again."),
            ),
            None => too_large(),
        })?;
    if body.len() > limits::REQUEST_BYTES {
        Err(too_large())
    } else {
        Ok((parts, body))
    }
}

/// A body somewhat over the limit is read to its end, so that a client still sending it hears the
/// refusal, not a reset.
const DRAINED_BYTES: usize = 6 * limits::REQUEST_BYTES;

/// Alexa+ speaks the first revision, which has no challenge, and must not be sent one. Later
/// revisions require it.
pub fn unauthorized(origin: &Origin, parts: &Parts, body: &[u8]) -> Response {
    let error = Error::forbidden(
        "This needs a valid bearer token. Link a household, or make a token with `steward token`.",
    );
    let mut response = exchange::refusal(StatusCode::UNAUTHORIZED, &error);
    if exchange::revision(parts, body).as_str() > exchange::FIRST_REVISION {
        let fault = if bearer_token(&parts.headers).is_some() {
            "error=\"invalid_token\", "
        } else {
            ""
        };
        let challenge = format!(
            "Bearer {fault}resource_metadata=\"{}{RESOURCE_METADATA}/mcp\", scope=\"{}\"",
            origin.0,
            USER_SCOPES.join(" ")
        );
        response.headers_mut().extend(
            HeaderValue::try_from(challenge)
                .ok()
                .map(|challenge| (header::WWW_AUTHENTICATE, challenge)),
        );
    }
    response
}

pub async fn mcp(
    State(app): State<Arc<App>>,
    Extension(origin): Extension<Origin>,
    request: Request,
) -> Result<Response, Response> {
    let (parts, body) = bounded_body(request).await?;
    let token = bearer_token(&parts.headers).unwrap_or_default();
    let endpoint = origin.endpoint();
    let access = match bearer::open(&app.guard, token, &endpoint) {
        Some(claims) => Access::User(claims.caller()),
        None => match auth::exchange::is_service_token(&app.guard, token, &endpoint).await {
            Ok(true) => Access::Service,
            Ok(false) => return Err(unauthorized(&origin, &parts, &body)),
            Err(error) => return Err(exchange::refusal(StatusCode::SERVICE_UNAVAILABLE, &error)),
        },
    };
    if parts.method != Method::POST {
        let mut response = exchange::refusal(
            StatusCode::METHOD_NOT_ALLOWED,
            &Error::invalid("Steward has no sessions or streams. Use POST."),
        );
        response
            .headers_mut()
            .insert(header::ALLOW, HeaderValue::from_static("POST"));
        return Err(response);
    }
    exchange::post(
        Handler::new(app.guard.clone(), access),
        parts.clone(),
        body.clone(),
    )
    .await
    .map_err(|_| unauthorized(&origin, &parts, &body))
}
