//! Turns a client's JSON arguments into a tool's typed input, or into a sentence that says what is
//! wrong.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    guard::{Fields, Options},
    values::{Error, Result, text},
};

pub const OPTIONS: [&str; 4] = ["dry_run", "expected_token", "request_id", "member"];

/// One spelling for one request: models send `null` for "not given" and `2.0` for 2.
pub fn canonical(fields: Fields) -> Fields {
    fn tidy(value: Value) -> Value {
        match value {
            Value::Object(fields) => canonical(fields).into(),
            Value::Array(items) => items.into_iter().map(tidy).collect(),
            Value::Number(number) => match number
                .as_f64()
                .filter(|n| number.is_f64() && n.fract() == 0.0 && n.abs() < 1e15)
            {
                Some(whole) => (whole as i64).into(),
                None => number.into(),
            },
            other => other,
        }
    }
    fields
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name, tidy(value)))
        .collect()
}

pub fn take_options(arguments: &mut Fields) -> Result<Options> {
    parse(
        &OPTIONS
            .iter()
            .filter_map(|name| arguments.remove_entry(*name))
            .collect(),
    )
}

pub fn parse<T: DeserializeOwned>(arguments: &Fields) -> Result<T> {
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let path = error.path().iter().rev().find_map(|segment| match segment {
            serde_path_to_error::Segment::Map { key } => Some(key.as_str()),
            _ => None,
        });
        Error::invalid(explain(&error.inner().to_string(), path.unwrap_or("that")))
    })
}

/// serde's messages name Rust's types; these name what a caller can do.
fn explain(message: &str, argument: &str) -> String {
    let (found, expected) = message.rsplit_once(", expected ").unwrap_or((message, ""));
    let named = text::quoted(found.split('`').nth(1).unwrap_or_default());
    let choices = expected.trim_start_matches("one of ").replace('`', "");
    if message.starts_with("unknown field") && choices.is_empty() {
        format!("I don't know the argument {named}. Leave it out.")
    } else if message.starts_with("unknown field") {
        format!("I don't know the argument {named}. Use only {choices}.")
    } else if message.starts_with("unknown variant") {
        format!("{named} is not a choice for {argument}. Use {choices}.")
    } else if message.starts_with("missing field") {
        format!("The argument {named} is missing. Add it and ask again.")
    } else {
        let kind = match expected {
            "f64" => "a number",
            "a sequence" => "a list",
            "a boolean" => "true or false",
            kind if kind.starts_with(['u', 'i']) => "a whole number that is not negative",
            kind if kind.starts_with("struct") || kind.starts_with("a map") => "an object",
            _ => "text",
        };
        format!(
            "The argument {} must be {kind}. Correct it and ask again.",
            text::quoted(argument)
        )
    }
}
