//! Which address Steward is being reached at, and refusing requests that come by another name or
//! from another site.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use url::{Host, Url};

use super::App;
use crate::{
    mcp::exchange,
    net,
    values::{Error, Result, text},
};

#[derive(Clone, Default)]
pub struct Site {
    public: Option<Url>,
    /// Listening beyond loopback, where phones come by the machine's address.
    is_on_network: bool,
    /// Web apps that may call from a browser.
    allowed_origins: Vec<String>,
}

/// The name that Lambda says it was reached by. Unlike a header, no client chooses it.
#[derive(Clone)]
pub struct PlatformDomain(pub String);

/// Steward's own origin for this request, such as `https://home.example`.
#[derive(Clone)]
pub struct Origin(pub String);

impl Origin {
    pub fn is_secure(&self) -> bool {
        self.0.starts_with("https:")
    }

    /// The OAuth resource, and so the audience of its tokens.
    pub fn endpoint(&self) -> String {
        format!("{}/mcp", self.0)
    }
}

/// An address that a person typed, with or without `/mcp`.
pub fn parse_origin(given: &str) -> Result<Url> {
    let is_origin = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.has_host()
            && matches!(url.path(), "/" | "/mcp" | "/mcp/")
    };
    Url::parse(given.trim())
        .ok()
        .filter(is_origin)
        .ok_or_else(|| {
            Error::invalid(format!(
                "{} is not a site's address. Give one with no path, such as https://home.example.",
                text::quoted(given)
            ))
        })
}

pub fn origin_text(url: &Url) -> String {
    url.origin().ascii_serialization()
}

impl Site {
    pub fn new(
        public_url: Option<&str>,
        allowed_origins: Option<&str>,
        is_on_network: bool,
    ) -> Result<Self> {
        let origins = allowed_origins
            .into_iter()
            .flat_map(|list| list.split(','))
            .filter(|origin| !origin.trim().is_empty());
        let allowed_origins = origins
            .map(|origin| Ok(origin_text(&parse_origin(origin)?)))
            .collect::<Result<_>>()?;
        Ok(Self {
            public: public_url.map(parse_origin).transpose()?,
            is_on_network,
            allowed_origins,
        })
    }

    /// `None` if the request came by a name that is not Steward's, as one does in DNS rebinding.
    fn origin(&self, request: &Request) -> Option<Url> {
        let host = request
            .headers()
            .get(header::HOST)
            .and_then(|host| host.to_str().ok())
            .or_else(|| Some(request.uri().authority()?.as_str()))?;
        let asked = Url::parse(&format!("http://{host}"))
            .ok()
            .filter(|url| url.username().is_empty() && url.path() == "/")?;
        let platform = request
            .extensions()
            .get::<PlatformDomain>()
            .and_then(|domain| Url::parse(&format!("https://{}", domain.0)).ok());
        let is_named = self
            .public
            .iter()
            .chain(&platform)
            .any(|own| own.host() == asked.host());
        // An address, unlike a name, cannot be pointed somewhere else by an attacker.
        let is_address = self.is_on_network && !matches!(asked.host(), Some(Host::Domain(_)));
        let platform = platform.filter(|platform| !net::is_loopback(platform));
        (is_named || is_address || net::is_loopback(&asked))
            .then(|| self.public.clone().or(platform).unwrap_or(asked))
    }

    fn allows(&self, own: &Url, from: &str) -> bool {
        let is_local_tool =
            || net::is_loopback(own) && Url::parse(from).is_ok_and(|from| net::is_loopback(&from));
        from == origin_text(own)
            || self.allowed_origins.iter().any(|allowed| allowed == from)
            || is_local_tool()
    }
}

pub async fn check(State(app): State<Arc<App>>, mut request: Request, next: Next) -> Response {
    let Some(own) = app.site.origin(&request) else {
        let error = Error::forbidden(
            "Steward does not go by that host name. Use its own address, or set its public URL.",
        );
        return exchange::refusal(StatusCode::FORBIDDEN, &error);
    };
    let from = request.headers().get(header::ORIGIN).cloned();
    if from
        .as_ref()
        .is_some_and(|from| !from.to_str().is_ok_and(|from| app.site.allows(&own, from)))
    {
        let error = Error::forbidden(
            "Requests from that web site are not allowed. Add it to Steward's allowed origins if you trust it.",
        );
        return exchange::refusal(StatusCode::FORBIDDEN, &error);
    }
    request.extensions_mut().insert(Origin(origin_text(&own)));
    let asked_headers = request
        .headers()
        .get(header::ACCESS_CONTROL_REQUEST_HEADERS)
        .cloned();
    let is_preflight = request.method() == Method::OPTIONS && from.is_some();
    let mut response = if is_preflight {
        StatusCode::NO_CONTENT.into_response()
    } else {
        next.run(request).await
    };
    let headers = response.headers_mut();
    headers
        .entry(header::CACHE_CONTROL)
        .or_insert(HeaderValue::from_static("no-store"));
    headers.insert(
        header::X_CONTENT_TYPE_OPTIONS,
        HeaderValue::from_static("nosniff"),
    );
    // Credentials are never allowed, so another origin can use a bearer token but not a cookie.
    if let Some(from) = from {
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, from);
        headers.insert(
            header::ACCESS_CONTROL_EXPOSE_HEADERS,
            HeaderValue::from_static("www-authenticate"),
        );
        headers.extend(asked_headers.map(|asked| (header::ACCESS_CONTROL_ALLOW_HEADERS, asked)));
    }
    response
}
