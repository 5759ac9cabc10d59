//! Finding a forgotten text in what was said about it. `guard/erasure.rs` takes it out of the guard's own records.

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use super::{Decision, Memory};
use crate::{
    home::{backup, household::Household},
    plan::{Doc, Entry, entry},
    values::Result,
};

pub const GONE: &str = "(forgotten)";

/// How every sentence names a memory. Only text in these marks is ever erased, so remembering and then forgetting
/// "the front door" cannot blot out the record of a door.
pub fn marked(text: &str) -> String {
    format!("“{}”", text.replace(['“', '”'], "\""))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forgotten {
    text: String,
    /// What went with it. These are erased only from a record that has the text.
    details: Vec<String>,
}

fn each_text(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, visit)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| each_text(field, visit)),
        _ => {}
    }
}

/// The parts of a reply that hold an entry's own fields, where a text stands bare.
fn each_view(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_view(item, visit)),
        Value::Object(fields) => {
            for (name, field) in fields {
                match name.as_str() {
                    "text" | "about" | "outcome" | "why" | "picks" => each_text(field, visit),
                    _ => each_view(field, visit),
                }
            }
        }
        _ => {}
    }
}

impl Forgotten {
    /// Returns whether the record named it.
    fn erase_from(&self, record: &mut Value) -> bool {
        let (named, mut was_named) = (marked(&self.text), false);
        each_text(record, &mut |text| {
            if text.contains(&named) {
                (*text, was_named) = (text.replace(&named, GONE), true);
            }
        });
        if was_named {
            each_text(record, &mut |text| {
                self.details
                    .iter()
                    .for_each(|detail| *text = text.replace(&marked(detail), GONE))
            });
            each_view(record, &mut |text| {
                if *text == self.text || self.details.contains(text) {
                    GONE.clone_into(text);
                }
            });
        }
        was_named
    }
}

/// For one of a reply's `changes`.
pub fn is_of_memory(change: &Value) -> bool {
    change
        .get("kind")
        .is_some_and(|kind| kind == Memory::KIND || kind == Decision::KIND)
}

/// Returns whether the record changed.
pub fn erase(forgotten: &[Forgotten], record: &mut Value) -> bool {
    forgotten
        .iter()
        .filter(|one| one.erase_from(record))
        .count()
        > 0
}

/// Has an entry of the memory, as it is stored, erased from all records.
pub fn note(home: &mut Household, path: &str, stored: &RawValue) -> Result<()> {
    let forgotten = if entry::kind_of(path)?.name == Memory::KIND {
        let Memory { text, about, .. } = entry::decode(stored)?;
        Forgotten {
            text,
            details: about.into_iter().collect(),
        }
    } else {
        let Decision {
            outcome,
            pick,
            trace,
            ..
        } = entry::decode(stored)?;
        Forgotten {
            text: outcome,
            details: trace.into_iter().map(|step| step.why).chain(pick).collect(),
        }
    };
    if !home.forgotten().contains(&forgotten) {
        home.forgotten().push(forgotten);
    }
    Ok(())
}

/// Whatever leaves the memory is erased everywhere, by whichever route it leaves.
pub fn follow_edits(home: &mut Household) -> Result<()> {
    for edit in home.edits_in(Doc::Memory)? {
        edit.before
            .filter(|_| edit.after.is_none())
            .map_or(Ok(()), |before| note(home, &edit.path, &before))?;
    }
    let forgotten = home.forgotten().clone();
    if forgotten.is_empty() {
        Ok(())
    } else {
        backup::rewrite_archives(home, |row| erase(&forgotten, row))
    }
}
