//! One HTTP stack and one TLS stack for everything that leaves the process, the AWS SDKs included.

#[cfg(feature = "aws")]
pub mod aws;

use std::sync::Arc;

use rustls::pki_types::{CertificateDer, pem::PemObject};

use crate::values::{Error, Result};

/// `STEWARD_OFFLINE=1` stops every outside request. The household's own table is not outside.
pub fn is_offline() -> bool {
    setting("STEWARD_OFFLINE").is_some_and(|value| value != "0")
}

/// An environment variable, where empty means unset, as it does for a template's parameter.
pub fn setting(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .filter(|value| !value.trim().is_empty())
}

pub fn is_on_lambda() -> bool {
    setting("AWS_LAMBDA_RUNTIME_API").is_some()
}

/// What went wrong beneath a failed request, such as a refused certificate. An address can hold a secret, and is left out.
pub fn cause_of(error: reqwest::Error) -> String {
    chain_of(&error.without_url())
}

pub fn chain_of(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    causes
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ")
}

/// `STEWARD_CA_FILE` names a PEM file of further authorities, such as the one behind a Home Assistant at home.
fn trusted_roots() -> Result<rustls::RootCertStore> {
    let mut roots = rustls::RootCertStore {
        roots: webpki_roots::TLS_SERVER_ROOTS.to_vec(),
    };
    let Some(path) = setting("STEWARD_CA_FILE") else {
        return Ok(roots);
    };
    let unusable = |why: String| {
        Error::unavailable("Steward can't use the file that STEWARD_CA_FILE names. Give it a file of certificates in PEM form.").because(format_args!("{path}: {why}"))
    };
    let certificates =
        CertificateDer::pem_file_iter(&path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    match roots
        .add_parsable_certificates(certificates.map_err(|error| unusable(error.to_string()))?)
    {
        (0, _) => Err(unusable("it has no certificate".into())),
        _ => Ok(roots),
    }
}

/// The trusted roots are compiled in: reading the system's would take longer than the rest of a
/// cold start.
#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but unlike aws-lc it adds nothing to a cold start"
)]
pub fn client_builder() -> Result<reqwest::ClientBuilder> {
    let tls = rustls::ClientConfig::builder_with_provider(Arc::new(
        rustls::crypto::ring::default_provider(),
    ))
    .with_safe_default_protocol_versions()
    .map_err(Error::internal)?
    .with_root_certificates(trusted_roots()?)
    .with_no_client_auth();
    Ok(reqwest::Client::builder()
        .tls_backend_preconfigured(tls)
        .user_agent(concat!("steward/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none()))
}

pub fn is_loopback(url: &url::Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost",
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// A client for an address that the operator chose. This machine is never reached through a proxy,
/// and is not outside.
pub fn client_for(url: &str) -> Result<reqwest::Client> {
    let is_local = url::Url::parse(url).is_ok_and(|url| is_loopback(&url));
    if !is_local && is_offline() {
        return Err(offline());
    }
    let builder = client_builder()?.timeout(std::time::Duration::from_secs(30));
    if is_local {
        builder.no_proxy()
    } else {
        builder
    }
    .build()
    .map_err(Error::internal)
}

pub fn offline() -> Error {
    Error::outside(
        "Steward is set to stay offline, so it can't reach that. Turn the offline setting off and try again.",
    )
}

#[cfg(not(feature = "aws"))]
pub fn built_without_aws() -> Error {
    Error::invalid(
        "This Steward was built without AWS. For that, install it again without --no-default-features.",
    )
}
