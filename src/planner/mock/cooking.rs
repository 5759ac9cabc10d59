//! The calls for a dinner that is being cooked, which depend on how it stands.

use serde_json::{Value, json};

use super::{Pause, Session, names, not_understood};
use crate::values::text;

pub(super) fn serve_at(session: &mut Session, time: &str) -> Result<(), Pause> {
    let is_under_way = session
        .read("dinner_status", json!({}))?
        .each("steps", "state")
        .iter()
        .any(|state| *state != "done");
    session.propose(
        if is_under_way {
            "dinner_adjust"
        } else {
            "dinner_start"
        },
        json!({ "serve_at": time }),
    )
}

pub(super) fn add_helper(session: &mut Session, name: &str) -> Result<(), Pause> {
    let status = session.read("dinner_status", json!({}))?;
    let mut cooks: Vec<Value> = status
        .0
        .get("cooks")
        .and_then(Value::as_array)
        .cloned()
        .unwrap_or_default();
    cooks.extend(
        cooks
            .is_empty()
            .then(|| "the cook".into())
            .into_iter()
            .chain([name.into()]),
    );
    session.propose("dinner_adjust", json!({ "cooks": cooks }))
}

/// Finds the step by its words in any tense, and leaves a choice among several to the server.
pub(super) fn report(session: &mut Session, words: &str, arguments: &Value) -> Result<(), Pause> {
    let status = session.read("dinner_status", json!({}))?;
    let steps = status
        .each("steps", "name")
        .into_iter()
        .zip(status.each("steps", "state"))
        .zip(status.each("steps", "id"));
    let fitting: Vec<_> = steps
        .filter(|((name, state), _)| *state != "done" && names::is_named_by(name, words))
        .collect();
    let step = match fitting.as_slice() {
        [] if arguments.get("op").is_some() && status.each("steps", "id").is_empty() => {
            return Err(not_understood(words));
        }
        _ if status.each("steps", "id").is_empty() => return Err(Pause::GiveUp(status.spoken())),
        [] => {
            return Err(Pause::GiveUp(format!(
                "No step of this dinner sounds like {}.",
                text::quoted(words)
            )));
        }
        [(_, id)] => id,
        _ => words,
    };
    let mut arguments = crate::tools::fields_of(arguments);
    arguments.insert("step".into(), step.into());
    session.propose(
        if arguments.contains_key("op") {
            "dinner_step"
        } else {
            "dinner_adjust"
        },
        arguments.into(),
    )
}
