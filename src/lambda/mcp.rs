//! The function behind the Function URL.

use axum::{extract::Request, middleware};
use lambda_http::request::RequestContext;

use crate::{
    logs, net,
    values::Result,
    web::{self, App, Site, site::PlatformDomain},
};

async fn app() -> Result<App> {
    let site = Site::new(
        net::setting("STEWARD_PUBLIC_URL").as_deref(),
        net::setting("STEWARD_ALLOWED_ORIGINS").as_deref(),
        false,
    )?;
    App::new(super::guard().await?.into(), site)
}

async fn note_domain(mut request: Request) -> Request {
    if let Some(RequestContext::ApiGatewayV2(context)) =
        request.extensions().get::<RequestContext>()
        && let Some(domain) = context.domain_name.clone()
    {
        request.extensions_mut().insert(PlatformDomain(domain));
    }
    request
}

/// Runs `steward-mcp` until Lambda stops it.
#[tokio::main(flavor = "current_thread")]
pub async fn serve_mcp() -> Result<(), lambda_runtime::Error> {
    logs::start();
    let router = app().await.map(web::router).unwrap_or_else(|error| {
        tracing::error!(why = error.message, "answering every request with 503");
        web::closed(error)
    });
    lambda_http::run(router.layer(middleware::map_request(note_domain))).await
}
