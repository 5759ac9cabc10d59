//! Configuration for the AWS SDKs, sending through Steward's one HTTP client.

use aws_config::{
    BehaviorVersion, ConfigLoader, Region, SdkConfig,
    environment::EnvironmentVariableCredentialsProvider,
};
use aws_smithy_runtime_api::client::{
    http::{
        HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpConnector,
    },
    orchestrator::{HttpRequest, HttpResponse},
    result::ConnectorError,
    runtime_components::RuntimeComponents,
};
use aws_smithy_types::body::SdkBody;

use crate::values::Result;

#[derive(Clone, Debug)]
struct Transport(reqwest::Client);

impl Transport {
    async fn send(self, request: HttpRequest) -> Result<HttpResponse, ConnectorError> {
        let request = request
            .try_into_http1x()
            .map_err(|error| ConnectorError::user(error.into()))?;
        // Nothing that Steward sends is streamed.
        let request = request.map(|body| body.bytes().unwrap_or_default().to_vec());
        let io = |error: reqwest::Error| ConnectorError::io(error.without_url().into());
        let reply = self
            .0
            .execute(request.try_into().map_err(io)?)
            .await
            .map_err(io)?;
        let status = reply.status();
        let headers = reply.headers().clone();
        let mut response = HttpResponse::new(
            status.into(),
            SdkBody::from(reply.bytes().await.map_err(io)?),
        );
        *response.headers_mut() = headers
            .try_into()
            .map_err(|error| ConnectorError::other(Box::new(error), None))?;
        Ok(response)
    }
}

impl HttpConnector for Transport {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        HttpConnectorFuture::new(self.clone().send(request))
    }
}

impl HttpClient for Transport {
    fn http_connector(
        &self,
        _: &HttpConnectorSettings,
        _: &RuntimeComponents,
    ) -> SharedHttpConnector {
        SharedHttpConnector::new(self.clone())
    }
}

pub fn loader() -> Result<ConfigLoader> {
    // The SDK's connect timeout does not reach a custom client, and looking for credentials must
    // not hang.
    let client = super::client_builder()?
        .connect_timeout(std::time::Duration::from_secs(2))
        .build()
        .map_err(crate::values::Error::internal)?;
    Ok(aws_config::defaults(BehaviorVersion::v2026_12_14()).http_client(Transport(client)))
}

/// The usual chain: environment, profiles, single sign-on.
pub async fn config() -> Result<SdkConfig> {
    Ok(loader()?.load().await)
}

/// Lambda puts everything in the environment, so there is no chain to build or search.
pub async fn lambda_config() -> Result<SdkConfig> {
    let region = super::setting("AWS_REGION").map(Region::new);
    Ok(loader()?
        .region(region)
        .credentials_provider(EnvironmentVariableCredentialsProvider::new())
        .load()
        .await)
}
