//! Fetching an address that someone else chose: bounded in size, time and redirects, and never a
//! private one.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    time::Duration,
};

use reqwest::{
    dns::{Addrs, Name, Resolve, Resolving},
    header,
};
use url::{Host, Url};

use crate::{
    net,
    values::{Error, Result, text},
};

pub struct Bounds {
    pub bytes: usize,
    /// For the whole fetch, redirects included.
    pub time: Duration,
    pub redirects: usize,
    pub accept: &'static str,
    /// What a person can do when the site turns programs away.
    pub instead: &'static str,
}

pub struct Fetched {
    pub body: Vec<u8>,
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let [a, b, c, _] = address.octets();
    let is_reserved = matches!(
        (a, b, c),
        (0, ..)
            | (100, 64..=127, _)
            | (192, 0, 0)
            | (192, 88, 99)
            | (198, 18..=19, _)
            | (224.., ..)
    );
    !(is_reserved
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation())
}

/// Of IPv6 only global unicast passes, less the ranges that carry an IPv4 address inside.
fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => match address.segments() {
            [0x2001, 0..=0x1FF | 0xDB8, ..] | [0x2002, ..] => false,
            [first, ..] => (0x2000..0x3FFF).contains(&first),
        },
    }
}

#[derive(Debug, thiserror::Error)]
#[error("a private address")]
struct Refused;

/// Checks the very addresses that are then connected to, so a name cannot change its answer in
/// between.
struct Resolver(fn(IpAddr) -> bool);

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let allows = self.0;
        Box::pin(async move {
            let addresses: Vec<SocketAddr> =
                tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if addresses.iter().all(|address| allows(address.ip())) {
                Ok(Box::new(addresses.into_iter()) as Addrs)
            } else {
                Err(Refused.into())
            }
        })
    }
}

fn private() -> Error {
    Error::invalid(
        "That address is on a private network, and I only fetch public ones. Save the page and import the file instead.",
    )
}

fn failed(error: reqwest::Error) -> Error {
    let mut causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| {
        error.source()
    });
    if causes.any(|cause| cause.is::<Refused>()) {
        private()
    } else {
        Error::outside("I couldn't reach that site. Check the address, or try again later.")
    }
}

/// `None` as soon as it passes `most_bytes`.
pub async fn body(
    mut reply: reqwest::Response,
    most_bytes: usize,
) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = reply.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > most_bytes {
            return Ok(None);
        }
    }
    Ok(Some(body))
}

pub async fn is_on_the_internet(url: &Url) -> bool {
    match url
        .host()
        .filter(|_| checked(Some(url.clone()), "", is_public).is_ok())
    {
        Some(Host::Domain(name)) if net::is_offline() || name.ends_with(".local") => false,
        Some(Host::Domain(name)) => tokio::net::lookup_host((name, 0))
            .await
            .is_ok_and(|mut found| found.all(|address| is_public(address.ip()))),
        literal => literal.is_some(),
    }
}

/// Refuses what is plainly not a public web address. A name is checked when it is connected to.
pub fn public_address(address: &str) -> Result<Url> {
    checked(Url::parse(address.trim()).ok(), address, is_public)
}

fn client(allows: fn(IpAddr) -> bool) -> Result<reqwest::Client> {
    // A proxy would resolve names itself, out of the resolver's sight.
    let builder = net::client_builder()?.no_proxy();
    builder
        .dns_resolver(Resolver(allows))
        .build()
        .map_err(Error::internal)
}

/// It connects only to names that have public addresses.
pub fn public_client() -> Result<reqwest::Client> {
    if net::is_offline() {
        return Err(net::offline());
    }
    client(is_public)
}

pub async fn get(address: &str, bounds: &Bounds) -> Result<Fetched> {
    let url = public_address(address)?;
    if net::is_offline() {
        return Err(net::offline());
    }
    get_from(url, bounds, is_public).await
}

fn checked(url: Option<Url>, given: &str, allows: fn(IpAddr) -> bool) -> Result<Url> {
    let is_web = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && url.password().is_none()
    };
    let url = url.filter(is_web).ok_or_else(|| {
        Error::invalid(format!(
            "{} is not a web address. Give one that starts with https.",
            text::quoted(given)
        ))
    })?;
    let literal = match url.host() {
        Some(Host::Ipv4(address)) => Some(address.into()),
        Some(Host::Ipv6(address)) => Some(address.into()),
        _ => net::is_loopback(&url).then_some(Ipv4Addr::LOCALHOST.into()),
    };
    if literal.is_none_or(allows) {
        Ok(url)
    } else {
        Err(private())
    }
}

async fn get_from(mut url: Url, bounds: &Bounds, allows: fn(IpAddr) -> bool) -> Result<Fetched> {
    let client = client(allows)?;
    let fetch = async {
        for _ in 0..=bounds.redirects {
            let reply = client
                .get(url.clone())
                .header(header::ACCEPT, bounds.accept)
                .send()
                .await
                .map_err(failed)?;

            if reply.status().is_redirection() {
                let location = reply
                    .headers()
                    .get(header::LOCATION)
                    .and_then(|value| value.to_str().ok())
                    .unwrap_or_default();
                url = checked(url.join(location).ok(), location, allows)?;
                continue;
            } else if matches!(reply.status().as_u16(), 401..=403 | 429) {
                return Err(Error::outside(format!(
                    "That site turns programs away. {}",
                    bounds.instead
                )));
            } else if !reply.status().is_success() {
                let status = reply.status().as_u16();
                return Err(Error::outside(format!(
                    "The site answered with error {status}. Check the address, or save the page and import the file."
                )));
            }
            let too_large = || {
                Error::limit(format!(
                    "That page is over the limit of {} KiB. Use a smaller one.",
                    bounds.bytes / 1024
                ))
            };
            return Ok(Fetched {
                body: body(reply, bounds.bytes)
                    .await
                    .map_err(failed)?
                    .ok_or_else(too_large)?,
            });
        }
        Err(Error::outside(
            "That address redirects too many times. Give the address that it ends at.",
        ))
    };
    tokio::time::timeout(bounds.time, fetch)
        .await
        .map_err(|_| Error::outside("That site took too long to answer. Try again later."))?
}

#[cfg(test)]
mod tests {
    use axum::{response::Redirect, routing::get};

    use super::*;
    use crate::values::Code;

    /// Only the check runs here; nothing is connected to.
    #[test]
    fn private_addresses_are_refused_however_they_are_spelled() {
        let passes = |host: &str| {
            checked(Url::parse(&format!("http://{host}/")).ok(), host, is_public).is_ok()
        };
        let private = "localhost 127.0.0.1 2130706433 0x7f.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 224.0.0.1 \
            [::1] [::ffff:10.0.0.1] [fd00::1] [fe80::1] [64:ff9b::a00:1] [2002:a00:1::] me:pw@example.com";
        assert_eq!(
            private
                .split(' ')
                .filter(|host| passes(host))
                .collect::<Vec<_>>(),
            [""; 0]
        );
        assert!(
            ["example.com", "93.184.216.34", "[2606:2800:220:1::1]"]
                .into_iter()
                .all(passes)
        );
        assert!(checked(Url::parse("file:///etc/hosts").ok(), "", is_public).is_err());
    }

    #[tokio::test]
    async fn a_fetch_is_bounded_in_size_time_and_redirects_and_checks_every_hop() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let site = (axum::Router::new()
            .route("/page", get("hello"))
            .route("/large", get("x".repeat(2_000))))
        .route("/moved", get(Redirect::to("/page")))
        .route("/paywall", get(axum::http::StatusCode::PAYMENT_REQUIRED))
        .route("/loop", get(Redirect::to("/loop")))
        .route(
            "/inward",
            get(Redirect::to(&format!("http://127.0.0.2:{port}/page"))),
        )
        .route("/slow", get(std::future::pending::<()>));
        tokio::spawn(axum::serve(listener, site).into_future());
        let fetch = |host: &'static str, path: &'static str, allows| async move {
            let time = Duration::from_millis(if path == "slow" { 50 } else { 30_000 });
            get_from(
                format!("http://{host}:{port}/{path}").parse().unwrap(),
                &Bounds {
                    instead: "Copy it and paste it.",
                    bytes: 1_024,
                    time,
                    redirects: 2,
                    accept: "*/*",
                },
                allows,
            )
            .await
        };
        let only_this_server: fn(IpAddr) -> bool = |address| address == Ipv4Addr::LOCALHOST;
        assert_eq!(
            fetch("127.0.0.1", "moved", only_this_server)
                .await
                .unwrap()
                .body,
            b"hello"
        );
        for (path, code, why) in [
            ("large", Code::Limit, "1 KiB"),
            ("loop", Code::Unavailable, "redirects"),
            ("slow", Code::Unavailable, "too long"),
            ("gone", Code::Unavailable, "404"),
            ("paywall", Code::Unavailable, "paste"),
            ("inward", Code::Invalid, "private"),
        ] {
            let error = fetch("127.0.0.1", path, only_this_server)
                .await
                .err()
                .unwrap();
            assert!(
                error.code == code && error.message.contains(why),
                "{path}: {error}"
            );
        }
        assert!(
            fetch("localhost", "page", is_public)
                .await
                .err()
                .unwrap()
                .message
                .contains("private"),
            "a name that resolves inward"
        );
    }
}
