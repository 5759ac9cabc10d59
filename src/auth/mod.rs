//! Who is calling: bearer tokens, OAuth clients and links, and adults' sign-in.

pub mod authorize;
pub mod bearer;
mod built_in_clients;
pub mod clients;
pub mod exchange;
pub mod oauth_error;
pub mod passwords;
mod refresh;
pub mod sessions;

pub use crate::store::keys::digest;

use crate::values::{Code, Error};

pub fn same_secret(one: &str, other: &str) -> bool {
    subtle::ConstantTimeEq::ct_eq(one.as_bytes(), other.as_bytes()).into()
}

fn spent_link() -> Error {
    Error::new(
        Code::Expired,
        "This link has been used or has expired. Ask for a new one.",
    )
}
