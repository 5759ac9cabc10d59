//! The region, the credentials and the client with which Steward calls AWS.

mod credentials;
mod signed;
mod transport;

use std::time::Duration;

use aws_config::{
    BehaviorVersion, ConfigLoader, Region, SdkConfig,
    environment::EnvironmentVariableCredentialsProvider,
};
use aws_credential_types::provider::SharedCredentialsProvider;
use tokio::sync::OnceCell;

use crate::values::{Error, Result};
use credentials::Remembered;
pub use signed::Signer;
use transport::Transport;

fn client() -> Result<reqwest::Client> {
    // The SDK's connect timeout does not reach a custom client, and looking for credentials must
    // not hang.
    let builder = super::client_builder()?.connect_timeout(Duration::from_secs(5));
    builder.build().map_err(Error::internal)
}

pub fn loader() -> Result<ConfigLoader> {
    Ok(aws_config::defaults(BehaviorVersion::v2026_12_14()).http_client(Transport(client()?)))
}

/// The usual chain: environment, profiles, `aws login`, single sign-on and helpers. A process loads it
/// once, so the region of the first call holds for all.
pub async fn config(region: Option<&str>) -> Result<&'static SdkConfig> {
    static CONFIG: OnceCell<SdkConfig> = OnceCell::const_new();
    let load = async || {
        let config = match region {
            Some(region) => {
                loader()?
                    .region(Region::new(region.to_owned()))
                    .load()
                    .await
            }
            None => loader()?.load().await,
        };
        let mut builder = config.to_builder();
        let remembered = config.credentials_provider().map(Remembered::new);
        builder.set_credentials_provider(remembered.map(SharedCredentialsProvider::new));
        Ok(builder.build())
    };
    CONFIG.get_or_try_init(load).await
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

/// Whether an error's code says that AWS does not accept the credentials at all.
pub fn is_about_credentials(code: &str) -> bool {
    [
        "UnrecognizedClient",
        "InvalidClientTokenId",
        "ExpiredToken",
        "InvalidSignature",
        "SignatureDoesNotMatch",
    ]
    .iter()
    .any(|start| code.starts_with(start))
}
