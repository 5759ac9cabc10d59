//! Invoking the planner function. One signed POST needs no whole SDK in the endpoint's binary.

use std::time::SystemTime;

use aws_credential_types::Credentials;
use aws_sigv4::{
    http_request::{SignableBody, SignableRequest, SigningSettings, sign},
    sign::v4,
};

use super::{Report, Task};
use crate::{
    net,
    values::{Error, Result},
};

fn unreachable(cause: impl ToString) -> Error {
    Error::unavailable("The planner could not be reached. Try again, or check its function's logs.")
        .because(cause)
}

/// With the credentials that Lambda puts in the environment.
fn signed_headers(url: &str, region: &str, body: &[u8]) -> Result<Vec<(String, String)>> {
    let id = net::setting("AWS_ACCESS_KEY_ID").unwrap_or_default();
    let secret = net::setting("AWS_SECRET_ACCESS_KEY").unwrap_or_default();
    let identity = Credentials::new(
        id,
        secret,
        net::setting("AWS_SESSION_TOKEN"),
        None,
        "environment",
    )
    .into();
    let parameters = v4::SigningParams::builder()
        .identity(&identity)
        .region(region)
        .name("lambda")
        .time(SystemTime::now());
    let parameters = parameters
        .settings(SigningSettings::default())
        .build()
        .map_err(unreachable)?
        .into();
    let request = SignableRequest::new("POST", url, std::iter::empty(), SignableBody::Bytes(body))
        .map_err(unreachable)?;
    let (instructions, _) = sign(request, &parameters)
        .map_err(unreachable)?
        .into_parts();
    Ok(instructions
        .headers()
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect())
}

pub async fn function(name: &str, task: &Task) -> Result<Report> {
    let region = net::setting("AWS_REGION").unwrap_or_else(|| "us-east-1".into());
    let service = net::setting("AWS_ENDPOINT_URL_LAMBDA")
        .unwrap_or_else(|| format!("https://lambda.{region}.amazonaws.com"));
    let url = format!(
        "{}/2015-03-31/functions/{name}/invocations",
        service.trim_end_matches('/')
    );
    let body = serde_json::to_vec(task).map_err(Error::internal)?;
    let headers = signed_headers(&url, &region, &body)?;
    let request = headers.into_iter().fold(
        net::client_for(&url)?.post(&url),
        |request, (name, value)| request.header(name, value),
    );
    let reply = request
        .body(body)
        .send()
        .await
        .and_then(reqwest::Response::error_for_status)
        .map_err(unreachable)?;
    reply.json().await.map_err(|_| {
        unreachable("the function failed, or answered with something else than a report")
    })
}
