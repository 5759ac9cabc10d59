//! The OAuth 2.1 authorization server's routes.

mod linking;
mod password;

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::{App, site::Origin};
use crate::auth::{
    authorize::{Parameters, SERVICE_SCOPE, USER_SCOPES},
    clients::{self, Client, Metadata},
    exchange::{self, Tokens},
    oauth_error::{Fault, OAuthError, OAuthResult},
};

const BODY_BYTES: usize = 32 << 10;
pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
pub const SERVER_METADATA: &str = "/.well-known/oauth-authorization-server";

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route(RESOURCE_METADATA, get(resource_metadata))
        .route(&format!("{RESOURCE_METADATA}/mcp"), get(resource_metadata))
        .route(SERVER_METADATA, get(server_metadata))
        .route("/oauth/authorize", get(linking::authorize))
        .route("/oauth/sign-in", post(linking::sign_in))
        .route("/oauth/consent", post(linking::consent))
        .route("/oauth/token", post(token))
        .route("/oauth/revoke", post(revoke))
        .route("/oauth/register", post(register))
        .route("/password", get(password::form).post(password::set))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
}

impl IntoResponse for OAuthError {
    fn into_response(self) -> Response {
        match self.error {
            Fault::InvalidClient => (
                StatusCode::UNAUTHORIZED,
                [(header::WWW_AUTHENTICATE, "Basic realm=\"steward\"")],
                Json(self),
            )
                .into_response(),
            Fault::TemporarilyUnavailable => {
                (StatusCode::SERVICE_UNAVAILABLE, Json(self)).into_response()
            }
            _ => (StatusCode::BAD_REQUEST, Json(self)).into_response(),
        }
    }
}

/// Alexa+ asks a person for every scope listed here, so the service scope is not.
async fn resource_metadata(Extension(origin): Extension<Origin>) -> Json<Value> {
    Json(json!({
        "resource": origin.endpoint(),
        "resource_name": "Steward",
        "authorization_servers": [origin.0],
        "scopes_supported": USER_SCOPES,
        "bearer_methods_supported": ["header"],
    }))
}

async fn server_metadata(Extension(Origin(origin)): Extension<Origin>) -> Json<Value> {
    let methods = ["client_secret_basic", "client_secret_post", "none"];
    let scopes = [&USER_SCOPES[..], &[SERVICE_SCOPE]].concat();
    Json(json!({
        "issuer": origin,
        "authorization_endpoint": format!("{origin}/oauth/authorize"),
        "token_endpoint": format!("{origin}/oauth/token"),
        "revocation_endpoint": format!("{origin}/oauth/revoke"),
        "registration_endpoint": format!("{origin}/oauth/register"),
        "scopes_supported": scopes,
        "response_types_supported": ["code"],
        "grant_types_supported": ["authorization_code", "refresh_token", "client_credentials"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": methods,
        "revocation_endpoint_auth_methods_supported": methods,
        "client_id_metadata_document_supported": true,
        "authorization_response_iss_parameter_supported": true,
    }))
}

/// Steward's ids and secrets need no escaping, but an id that is a URL does.
fn basic_credentials(headers: &HeaderMap) -> Option<(String, String)> {
    let (scheme, encoded) = headers
        .get(header::AUTHORIZATION)?
        .to_str()
        .ok()?
        .split_once(' ')?;
    let decoded = String::from_utf8(
        STANDARD
            .decode(encoded.trim())
            .ok()
            .filter(|_| scheme.eq_ignore_ascii_case("basic"))?,
    )
    .ok()?;
    let unescaped = |part: &str| {
        url::form_urlencoded::parse(part.as_bytes())
            .map(|(text, _)| text)
            .collect()
    };
    decoded
        .rsplit_once(':')
        .map(|(id, secret)| (unescaped(id), unescaped(secret)))
}

async fn client_request(
    app: &App,
    headers: &HeaderMap,
    body: &[u8],
) -> OAuthResult<(Client, Parameters)> {
    let parameters = Parameters::parse(body)?;
    Ok((
        exchange::authenticate(&app.guard, &parameters, basic_credentials(headers)).await?,
        parameters,
    ))
}

async fn token(
    State(app): State<Arc<App>>,
    Extension(origin): Extension<Origin>,
    headers: HeaderMap,
    body: Bytes,
) -> OAuthResult<Json<Tokens>> {
    let (client, parameters) = client_request(&app, &headers, &body).await?;
    exchange::tokens(&app.guard, &client, &parameters, &origin.endpoint())
        .await
        .map(Json)
}

async fn revoke(
    State(app): State<Arc<App>>,
    Extension(origin): Extension<Origin>,
    headers: HeaderMap,
    body: Bytes,
) -> OAuthResult<()> {
    let (client, parameters) = client_request(&app, &headers, &body).await?;
    exchange::revoke(
        &app.guard,
        &client,
        parameters.required("token")?,
        &origin.endpoint(),
    )
    .await
}

async fn register(
    State(app): State<Arc<App>>,
    body: Bytes,
) -> OAuthResult<(StatusCode, Json<Value>)> {
    let metadata: Metadata = serde_json::from_slice(&body).map_err(|_| {
        Fault::InvalidClientMetadata.because("Send the client's metadata as a JSON object.")
    })?;
    let (client, secret) = clients::register(&app.guard, &metadata).await?;
    let mut registered = crate::tools::fields_of(json!({
        "client_id": client.id,
        "client_id_issued_at": client.updated,
        "client_name": client.name,
        "redirect_uris": client.redirect_uris,
        "token_endpoint_auth_method": metadata.token_endpoint_auth_method.as_deref().unwrap_or("client_secret_basic"),
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
    }));
    registered.extend(secret.into_iter().flat_map(|secret| {
        [
            ("client_secret".into(), secret.into()),
            ("client_secret_expires_at".into(), 0.into()),
        ]
    }));
    Ok((StatusCode::CREATED, Json(registered.into())))
}
