//! Who is calling: bearer tokens, OAuth clients and links, and adults' sign-in.

pub mod authorize;
pub mod bearer;
pub mod clients;
pub mod exchange;
pub mod oauth_error;
pub mod passwords;
mod refresh;
pub mod throttle;

use crate::store::keys;

/// For secrets that are long and random, which need no slow hash.
pub fn digest(secret: &str) -> String {
    keys::encode(ring::digest::digest(&ring::digest::SHA256, secret.as_bytes()))
}

pub fn same_secret(one: &str, other: &str) -> bool {
    subtle::ConstantTimeEq::ct_eq(one.as_bytes(), other.as_bytes()).into()
}
