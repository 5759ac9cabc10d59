//! Finding a forgotten text in whatever was said about it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const GONE: &str = "(forgotten)";

/// How every sentence names a memory. Only text in these marks is ever erased, so remembering and
/// then forgetting "the front door" cannot blot out the record of a door.
pub fn marked(text: &str) -> String {
    format!("“{}”", text.replace(['“', '”'], "\""))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forgotten {
    pub text: String,
    /// What went with it. These are erased only from a record that has the text.
    pub details: Vec<String>,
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
        let named = marked(&self.text);
        let mut was_named = false;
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

/// Returns whether the record changed.
pub fn erase(forgotten: &[Forgotten], record: &mut Value) -> bool {
    forgotten
        .iter()
        .filter(|one| one.erase_from(record))
        .count()
        > 0
}
