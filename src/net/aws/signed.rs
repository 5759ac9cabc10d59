//! A signed POST to an AWS service, where a few calls are not worth a whole SDK.

use std::time::{Duration, SystemTime};

use aws_config::SdkConfig;
use aws_credential_types::{Credentials, provider::ProvideCredentials};
use aws_sigv4::{
    http_request::{SignableBody, SignableRequest, SigningSettings, sign},
    sign::v4,
};

use crate::{
    net,
    values::{Error, Result},
};

/// As long as the endpoint's function may wait for the planner's.
const TIMEOUT: Duration = Duration::from_secs(57);

#[derive(Clone)]
pub struct Signer {
    pub region: String,
    credentials: Credentials,
}

impl Signer {
    /// Fails with what to do if there is no region, or no credentials.
    pub async fn of(config: &SdkConfig) -> Result<Self> {
        let region = config.region().ok_or_else(|| {
            Error::invalid("No AWS region is set. Give the one that Steward is deployed in with --region, or set AWS_REGION.")
        })?;
        let none = || {
            let profile = net::setting("AWS_PROFILE").unwrap_or_else(|| "default".into());
            Error::unavailable(format!(
                "I found no usable AWS credentials in the environment or the profile {profile}. Run `aws login` or `aws sso login`, or set AWS_PROFILE to a profile that works."
            ))
        };
        let provider = config.credentials_provider().ok_or_else(none)?;
        let credentials = provider.provide_credentials().await;
        Ok(Self {
            region: region.to_string(),
            credentials: credentials.map_err(|error| none().because(net::chain_of(&error)))?,
        })
    }

    /// With what Lambda puts in the environment. `cargo lambda watch` puts nothing there, and checks nothing.
    pub fn of_function() -> Self {
        let setting = |name| net::setting(name).unwrap_or_default();
        let token = net::setting("AWS_SESSION_TOKEN");
        Self {
            region: net::setting("AWS_REGION").unwrap_or_else(|| "us-east-1".into()),
            credentials: Credentials::new(
                setting("AWS_ACCESS_KEY_ID"),
                setting("AWS_SECRET_ACCESS_KEY"),
                token,
                None,
                "environment",
            ),
        }
    }

    /// `service` is as the SDKs' settings spell it, such as `SECRETS_MANAGER`.
    pub async fn post(
        &self,
        service: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: Vec<u8>,
    ) -> Result<reqwest::Response> {
        let name = service.replace('_', "").to_lowercase();
        let origin = net::setting(&format!("AWS_ENDPOINT_URL_{service}"))
            .or_else(|| net::setting("AWS_ENDPOINT_URL"))
            .unwrap_or_else(|| format!("https://{name}.{}.amazonaws.com", self.region));
        let url = format!("{}{path}", origin.trim_end_matches('/'));

        let identity = self.credentials.clone().into();
        let parameters = v4::SigningParams::builder()
            .identity(&identity)
            .region(&self.region)
            .name(&name)
            .time(SystemTime::now())
            .settings(SigningSettings::default());
        let parameters = parameters.build().map_err(Error::internal)?.into();
        let signable = SignableRequest::new(
            "POST",
            &url,
            headers.iter().copied(),
            SignableBody::Bytes(&body),
        );
        let signed =
            sign(signable.map_err(Error::internal)?, &parameters).map_err(Error::internal)?;

        let mut request = super::client()?.post(&url).timeout(TIMEOUT);
        for (name, value) in signed.output().headers().chain(headers.iter().copied()) {
            request = request.header(name, value);
        }
        request.body(body).send().await.map_err(|error| {
            let region = &self.region;
            Error::unavailable(format!("AWS did not answer in the region {region}. Check the region's name and the network."))
                .because(net::cause_of(error))
        })
    }
}
