//! What a write said, carried in a signed cookie to the page that follows it.

use axum::{
    http::HeaderMap,
    response::{IntoResponse, Redirect, Response},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::visit::Visit;
use crate::{
    guard::{Guard, Reply},
    home::assistant::forgetting,
    values::Result,
    web::{cookies::Cookie, site::Origin},
};

pub const COOKIE: Cookie = Cookie("steward_said");
const PURPOSE: &str = "said";
const SECONDS: i64 = 30;
/// What is left of a cookie's 4 KB once it is encoded and signed.
const TEXT_BYTES: usize = 2_400;

#[derive(Default, Serialize, Deserialize)]
pub struct Flash {
    pub text: String,
    /// It holds a warning, so it stays until it is closed.
    pub warns: bool,
    /// The action to offer to undo.
    pub undo: Option<String>,
}

impl Flash {
    pub fn saying(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    pub fn of(reply: &Reply) -> Self {
        let (spoken, warnings) = (reply.spoken(), reply.warnings());
        let unspoken = warnings
            .iter()
            .copied()
            .filter(|warning| !spoken.contains(warning));
        let is_forgetting = |change: &Value| {
            forgetting::is_of_memory(change) && change.get("after").is_none_or(Value::is_null)
        };
        let can_undo = reply.text("status") == Some("executed")
            && !reply.change_lines().is_empty()
            && reply.text("undoneActionId").is_none()
            && reply.items("effects").next().is_none()
            && !reply.items("changes").any(is_forgetting);
        Self {
            text: [spoken]
                .into_iter()
                .chain(unspoken)
                .collect::<Vec<_>>()
                .join(" "),
            warns: !warnings.is_empty(),
            undo: reply
                .text("actionId")
                .filter(|_| can_undo)
                .map(str::to_owned),
        }
    }

    pub fn take(guard: &Guard, origin: &Origin, headers: &HeaderMap) -> Option<Self> {
        guard.keys.open(PURPOSE, COOKIE.get(origin, headers)?)
    }

    /// After a post comes a redirect, so that a reload only reads.
    pub fn at(mut self, visit: &Visit, address: &str) -> Result<Response> {
        if self.text.len() > TEXT_BYTES {
            self.text
                .truncate(self.text.floor_char_boundary(TEXT_BYTES));
            self.text.push('…');
        }
        let sealed = visit.guard().keys.seal(PURPOSE, &self)?;
        Ok((
            COOKIE.set(&visit.origin, &sealed, SECONDS),
            Redirect::to(address),
        )
            .into_response())
    }
}
