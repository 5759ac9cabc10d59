//! The one error type. Its codes are public; its message is spoken, so it names a next step.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Code {
    Invalid,
    NotFound,
    Ambiguous,
    Limit,
    Forbidden,
    PreviewRequired,
    PreviewChanged,
    Expired,
    NotPending,
    NeedsPerson,
    RequestIdReused,
    UnsafeFood,
    Unavailable,
    OutcomeUnknown,
}

#[derive(Clone, Debug, Serialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<String>,
    /// The technical cause, for an operator. It never holds household text and never reaches a client.
    #[serde(skip)]
    pub cause: Option<String>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            matches: Vec::new(),
            cause: None,
        }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::Invalid, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(Code::NotFound, message)
    }

    pub fn ambiguous(message: String, mut matches: Vec<String>) -> Self {
        matches.truncate(crate::values::limits::PAGE);
        Self {
            matches,
            ..Self::new(Code::Ambiguous, message)
        }
    }

    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(Code::Limit, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(Code::Forbidden, message)
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(Code::Unavailable, message)
    }

    /// Unreadable data is an error, never an empty household.
    pub fn damaged(what: &str) -> Self {
        Self::unavailable(format!(
            "Steward's stored data is damaged ({what}), so nothing was changed. Restore it from a backup."
        ))
    }

    /// A value of Steward's own could not be encoded, which only a bug can cause.
    pub fn internal(cause: impl ToString) -> Self {
        Self::unavailable(
            "Something went wrong inside Steward, and nothing was changed. Try again.",
        )
        .because(cause)
    }

    pub fn because(mut self, cause: impl ToString) -> Self {
        self.cause = Some(cause.to_string());
        self
    }

    /// Says where in a batch or a file the fault is.
    pub fn within(mut self, place: impl std::fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }
}

const UNLOADED: &str = "planning went on without something that it needs";

/// What planning fails with when it has asked for something that is not loaded. Nobody is shown it.
pub fn unloaded() -> Error {
    Error::internal(UNLOADED)
}

/// Stops at the first failure, unless that is only for want of something unloaded. The rest are then tried too,
/// so that all they need is fetched together and not one round trip each.
pub fn each<T>(
    things: impl IntoIterator<Item = T>,
    mut apply: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let mut things = things.into_iter();
    let Err(error) = things.try_for_each(&mut apply) else {
        return Ok(());
    };
    if error.cause.as_deref() == Some(UNLOADED) {
        things.for_each(|thing| drop(apply(thing)));
    }
    Err(error)
}

/// An argument that this kind of edit cannot do without.
pub fn required<T>(value: Option<T>, what: &str) -> Result<T> {
    value.ok_or_else(|| Error::invalid(format!("I need {what} for that. Add it and ask again.")))
}
