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

/// What Steward's own code needs to know about an error, where its public code is too coarse.
/// Nothing may tell errors apart by their messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ErrorKind {
    /// Bad input, a refusal, or trouble with the table.
    #[default]
    Ordinary,
    /// Someone else's site, service or device has failed. That is no server error of Steward's.
    Outside,
    /// Planning has asked for something that is not loaded yet. Nobody is shown this.
    Unloaded,
    /// A bug in Steward.
    Internal,
    /// The caller's token is no longer good, which HTTP must answer with 401.
    Revoked,
    /// A stored record is missing, altered or unreadable.
    Damaged,
    /// SQLite cannot read its file at all.
    DamagedFile,
    /// A later release stored it.
    NewerFormat,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<String>,
    #[serde(skip)]
    pub kind: ErrorKind,
    /// The argument or flag that would put it right, where the error is about only one.
    #[serde(skip)]
    pub argument: Option<&'static str>,
    /// With `outcome_unknown`, the id under which the request is safe to repeat.
    #[serde(skip)]
    pub request_id: Option<Box<str>>,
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
            kind: ErrorKind::Ordinary,
            argument: None,
            request_id: None,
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

    pub fn outside(message: impl Into<String>) -> Self {
        Self::unavailable(message).of_kind(ErrorKind::Outside)
    }

    /// Whether an operator should look into it.
    pub fn is_server_error(&self) -> bool {
        matches!(self.code, Code::Unavailable | Code::OutcomeUnknown)
            && self.kind != ErrorKind::Outside
    }

    /// Unreadable data is an error, never an empty household.
    pub fn damaged(what: &str) -> Self {
        let message = format!(
            "Steward's stored data is damaged ({what}), so nothing was changed. Restore it from a backup."
        );
        Self::unavailable(message)
            .of_kind(ErrorKind::Damaged)
            .because(format_args!("damaged: {what}"))
    }

    pub fn lost_row() -> Self {
        Self::damaged("a recipe or a past month is missing")
    }

    pub fn newer_format() -> Self {
        let message = "This household was saved by a newer Steward, so this one will not touch it. Upgrade Steward.";
        Self::unavailable(message)
            .of_kind(ErrorKind::NewerFormat)
            .because("stored by a newer release")
    }

    /// `now` says how things stand.
    pub fn preview_changed(now: impl std::fmt::Display) -> Self {
        let message = format!("Things have changed, so I did nothing. {now}");
        Self::new(Code::PreviewChanged, message)
    }

    pub fn outcome_unknown(request_id: &str) -> Self {
        let message = "I couldn't tell whether that went through. Ask again with the same request id, and it will happen only once.";
        Self {
            request_id: Some(request_id.into()),
            ..Self::new(Code::OutcomeUnknown, message)
        }
    }

    pub fn revoked() -> Self {
        let message = "This access to Steward has been revoked. Get a new token, or link the assistant again.";
        Self::forbidden(message).of_kind(ErrorKind::Revoked)
    }

    pub fn unloaded() -> Self {
        Self::internal("planning went on without something that it needs")
            .of_kind(ErrorKind::Unloaded)
    }

    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub fn about(self, argument: &'static str) -> Self {
        Self {
            argument: Some(argument),
            ..self
        }
    }

    /// A value of Steward's own could not be encoded, which only a bug can cause.
    pub fn internal(cause: impl ToString) -> Self {
        Self::unavailable(
            "Something went wrong inside Steward, and nothing was changed. Try again.",
        )
        .of_kind(ErrorKind::Internal)
        .because(cause)
    }

    pub fn panicked() -> Self {
        Self::unavailable("Something went wrong inside Steward. See whether that went through before you try again.").of_kind(ErrorKind::Internal).because("a panic")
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
    if error.kind == ErrorKind::Unloaded {
        for thing in things {
            // Only what it asks for matters, since the plan is made again.
            let _ = apply(thing);
        }
    }
    Err(error)
}

/// An argument that this kind of edit cannot do without.
pub fn required<T>(value: Option<T>, what: &str) -> Result<T> {
    value.ok_or_else(|| Error::invalid(format!("I need {what} for that. Add it and ask again.")))
}
