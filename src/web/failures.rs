//! Gives each request an id, and sees that no server error goes without a line in the log.

use std::panic::AssertUnwindSafe;

use axum::{
    extract::{MatchedPath, Request},
    middleware::Next,
    response::{IntoResponse, Response},
};
use futures_util::FutureExt;

use super::page::DeadEnd;
use crate::{logs, values::Error};

/// The id under which Lambda logs the invocation itself.
#[derive(Clone)]
pub struct PlatformRequestId(pub String);

pub async fn log(request: Request, next: Next) -> Response {
    let given = request.extensions().get::<PlatformRequestId>();
    let id = given.map_or_else(logs::new_request_id, |given| given.0.clone());
    // A path itself can hold a token.
    let route = request.extensions().get::<MatchedPath>().cloned();
    let answer = async move {
        let answered = AssertUnwindSafe(next.run(request)).catch_unwind().await;
        let response = answered.unwrap_or_else(|_| DeadEnd(Error::panicked()).into_response());
        if response.status().is_server_error() {
            let error = logs::noted_cause();
            tracing::error!(
                request_id = logs::request_id(),
                route = route.as_ref().map(MatchedPath::as_str),
                status = response.status().as_u16(),
                kind = error.as_ref().map(|error| format!("{:?}", error.kind)),
                cause = error.and_then(|error| error.cause),
                "server error"
            );
        }
        response
    };
    logs::in_request(id, answer).await
}

#[cfg(test)]
mod tests {
    use axum::{Router, body::Body, http::StatusCode, middleware, routing::get};
    use hyper::service::Service;
    use hyper_util::service::TowerToHyperService;

    use super::*;

    #[tokio::test]
    async fn a_panic_is_answered() {
        async fn broken() -> StatusCode {
            panic!("a parser met a file that it did not expect")
        }
        let router = Router::new()
            .route("/", get(broken))
            .layer(middleware::from_fn(log));
        let response = TowerToHyperService::new(router)
            .call(Request::new(Body::empty()))
            .await
            .unwrap();
        assert_eq!(response.status(), StatusCode::SERVICE_UNAVAILABLE);
    }
}
