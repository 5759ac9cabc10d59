//! Gives each request an id, and sees that no server error goes without a line in the log.

use std::{panic::AssertUnwindSafe, time::Duration};

use axum::{
    extract::{MatchedPath, Request},
    middleware::Next,
    response::{IntoResponse, Response},
};
use futures_util::FutureExt;

use super::page::DeadEnd;
use crate::{logs, values::Error};

/// What Lambda says of a request.
#[derive(Clone)]
pub struct Invocation {
    /// The id under which Lambda logs it too.
    pub id: String,
    /// After this, Lambda ends it with a bare 502.
    pub time_left: Duration,
}

/// For saying that time has run out, while there is still some.
const TIME_TO_REPLY: Duration = Duration::from_secs(1);

fn out_of_time() -> Error {
    Error::unavailable("That took longer than AWS allows. See whether it went through. For a large file, use “steward import” on a computer.").because("the function ran out of time")
}

pub async fn log(request: Request, next: Next) -> Response {
    let invocation = request.extensions().get::<Invocation>();
    let id = invocation.map_or_else(logs::new_request_id, |own| own.id.clone());
    let time = invocation.map_or(Duration::MAX, |own| {
        own.time_left.saturating_sub(TIME_TO_REPLY)
    });
    // A path itself can hold a token.
    let route = request.extensions().get::<MatchedPath>().cloned();
    let answer = async move {
        let answering = AssertUnwindSafe(next.run(request)).catch_unwind();
        let response = match tokio::time::timeout(time, answering).await {
            Ok(Ok(response)) => response,
            Ok(Err(_)) => DeadEnd(Error::panicked()).into_response(),
            Err(_) => DeadEnd(out_of_time()).into_response(),
        };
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
    async fn a_panic_and_a_request_that_runs_out_of_time_are_answered() {
        async fn broken() -> StatusCode {
            panic!("a parser met a file that it did not expect")
        }
        for route in [get(broken), get(std::future::pending::<()>)] {
            let router = Router::new()
                .route("/", route)
                .layer(middleware::from_fn(log));
            let mut request = Request::new(Body::empty());
            request.extensions_mut().insert(Invocation {
                id: "1".into(),
                time_left: TIME_TO_REPLY,
            });
            let response = TowerToHyperService::new(router)
                .call(request)
                .await
                .unwrap();
            assert_eq!(response.status(), StatusCode::SERVICE_UNAVAILABLE);
        }
    }
}
