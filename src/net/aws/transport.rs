//! Lets the AWS SDKs send through Steward's one HTTP client.

use aws_smithy_runtime_api::client::{
    http::{
        HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpConnector,
    },
    orchestrator::{HttpRequest, HttpResponse},
    result::ConnectorError,
    runtime_components::RuntimeComponents,
};
use aws_smithy_types::body::SdkBody;

#[derive(Clone, Debug)]
pub struct Transport(pub reqwest::Client);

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
