//! What a write said, carried in a signed cookie to the page that follows it.

use axum::{
    http::HeaderMap,
    response::{IntoResponse, Redirect, Response},
};
use serde::{Deserialize, Serialize};

use super::visit::Visit;
use crate::{
    guard::{Guard, Outcome},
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

    pub fn of(outcome: &Outcome) -> Self {
        let mut text = outcome.spoken();
        for warning in &outcome.report.warnings {
            if !text.contains(warning) {
                text = format!("{text} {warning}");
            }
        }
        let undo = if outcome.report.offers_undo {
            outcome.action_id.clone()
        } else {
            None
        };
        Self {
            text,
            warns: !outcome.report.warnings.is_empty(),
            undo,
        }
    }

    pub fn take(guard: &Guard, origin: &Origin, headers: &HeaderMap) -> Option<Self> {
        guard.store.keys.open(PURPOSE, COOKIE.get(origin, headers)?)
    }

    /// After a post comes a redirect, so that a reload only reads.
    pub fn at(mut self, visit: &Visit, address: &str) -> Result<Response> {
        if self.text.len() > TEXT_BYTES {
            self.text
                .truncate(self.text.floor_char_boundary(TEXT_BYTES));
            self.text.push('…');
        }
        let sealed = visit.guard().store.keys.seal(PURPOSE, &self)?;
        Ok((
            COOKIE.set(&visit.origin, &sealed, SECONDS),
            Redirect::to(address),
        )
            .into_response())
    }
}
