//! The function behind the Function URL.

use axum::{extract::Request, http::StatusCode, middleware, response::Response};
use lambda_http::request::RequestContext;
use maud::html;
use std::time::{Duration, SystemTime};

use crate::{
    logs, net,
    values::Result,
    web::{self, App, Site, failures::Invocation, site::PlatformDomain},
};

async fn app() -> Result<App> {
    let site = Site::new(
        net::setting("STEWARD_PUBLIC_URL").as_deref(),
        net::setting("STEWARD_ALLOWED_ORIGINS").as_deref(),
        false,
    )?;
    App::new(super::guard().await?.into(), site)
}

async fn note_platform(mut request: Request) -> Request {
    if let Some(context) = request.extensions().get::<lambda_runtime::Context>() {
        // A local emulator may name a deadline that is long past.
        let time_left = context
            .deadline()
            .duration_since(SystemTime::now())
            .unwrap_or(Duration::MAX);
        let id = context.request_id.clone();
        request
            .extensions_mut()
            .insert(Invocation { id, time_left });
    }
    if let Some(RequestContext::ApiGatewayV2(context)) =
        request.extensions().get::<RequestContext>()
        && let Some(domain) = context.domain_name.clone()
    {
        request.extensions_mut().insert(PlatformDomain(domain));
    }
    request
}

/// Lambda drops a reply of over 6 MB, with a bare 502. Base64 or escaping adds up to a third to a body.
async fn refuse_too_large(response: Response) -> Response {
    const MOST_BYTES: usize = 4_400_000;
    let (parts, body) = response.into_parts();
    match axum::body::to_bytes(body, MOST_BYTES).await {
        Ok(body) => Response::from_parts(parts, body.into()),
        Err(_) => {
            let advice = html! { p { "That is more than AWS lets Steward send at once. For an export, run “steward export --stack NAME” on a computer." } };
            web::page::page(StatusCode::PAYLOAD_TOO_LARGE, "Too large to send", advice)
        }
    }
}

/// Runs `steward-mcp` until Lambda stops it.
#[tokio::main(flavor = "current_thread")]
pub async fn serve_mcp() -> Result<(), lambda_runtime::Error> {
    logs::start();
    let router = app().await.map(web::router).unwrap_or_else(|error| {
        tracing::error!(why = error.message, "answering every request with 503");
        web::closed(error)
    });
    let router = router.layer(middleware::map_response(refuse_too_large));
    lambda_http::run(router.layer(middleware::map_request(note_platform))).await
}
