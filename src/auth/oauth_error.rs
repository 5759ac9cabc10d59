//! Errors as OAuth names them.

use serde::Serialize;

use crate::values::{Code, Error};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Fault {
    InvalidRequest,
    InvalidClient,
    InvalidGrant,
    InvalidScope,
    InvalidTarget,
    UnauthorizedClient,
    UnsupportedGrantType,
    UnsupportedResponseType,
    AccessDenied,
    InvalidRedirectUri,
    InvalidClientMetadata,
    TemporarilyUnavailable,
}

#[derive(Debug, Serialize)]
pub struct OAuthError {
    pub error: Fault,
    pub error_description: String,
}

pub type OAuthResult<T> = Result<T, OAuthError>;

impl Fault {
    /// RFC 6749 allows a description only printable ASCII, without quotes or backslashes.
    pub fn because(self, description: &str) -> OAuthError {
        OAuthError {
            error: self,
            error_description: description.replace(
                |c: char| !matches!(c, ' '..='~') || matches!(c, '"' | '\\'),
                "",
            ),
        }
    }
}

/// A client throws its tokens away on `invalid_grant`, so trouble with the store must never look
/// like that.
impl From<Error> for OAuthError {
    fn from(error: Error) -> Self {
        crate::logs::note_cause(&error);
        match error.code {
            Code::Unavailable | Code::OutcomeUnknown => Fault::TemporarilyUnavailable,
            _ => Fault::InvalidGrant,
        }
        .because(&error.message)
    }
}
