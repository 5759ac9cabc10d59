//! JSON Schemas from the tools' own types, cut down to what a model needs to read and every host
//! accepts.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};

use super::reply::Envelope;
use crate::{
    guard::{Fields, Options},
    values::Error,
};

fn generate<T: JsonSchema>(is_input: bool) -> Fields {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let settings = if is_input {
        settings.for_deserialize()
    } else {
        settings.for_serialize()
    };
    let mut schema = settings
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value();
    simplify(&mut schema, is_input);
    let mut schema = crate::tools::fields_of(schema);
    schema.remove("description");
    schema.entry("properties").or_insert_with(|| json!({}));
    schema
}

fn is_null(schema: &Value) -> bool {
    schema.get("type").is_some_and(|kind| kind == "null")
}

fn simplify(schema: &mut Value, is_input: bool) {
    let Some(object) = schema.as_object_mut() else {
        return;
    };
    for noise in ["title", "format", "default", "minimum", "maximum"] {
        object.remove(noise);
    }
    // Documented variants come as one `const` each.
    if let Some(Value::Array(variants)) = object.remove("oneOf") {
        let words = variants.iter().flat_map(|v| {
            v.get("enum")
                .and_then(Value::as_array)
                .cloned()
                .unwrap_or_else(|| Vec::from_iter(v.get("const").cloned()))
        });
        object.extend([
            ("type".to_owned(), "string".into()),
            ("enum".to_owned(), words.collect()),
        ]);
    }
    for child in object
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(Fields::values_mut)
    {
        simplify(child, is_input);
    }
    for child in object
        .get_mut("anyOf")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
    {
        simplify(child, is_input);
    }
    for (_, child) in object
        .iter_mut()
        .filter(|(key, _)| matches!(key.as_str(), "items" | "additionalProperties"))
    {
        simplify(child, is_input);
    }
    // A list of types is valid JSON Schema that several hosts refuse. An input that may be null is
    // simply optional.
    if let Some(kind) = object
        .get("type")
        .and_then(Value::as_array)
        .and_then(|kinds| kinds.first().cloned())
    {
        object.insert("type".into(), kind);
        object
            .get_mut("enum")
            .and_then(Value::as_array_mut)
            .into_iter()
            .for_each(|words| words.retain(|word| !word.is_null()));
        let description = object.remove_entry("description");
        *object = description
            .into_iter()
            .chain([(
                "anyOf".to_owned(),
                json!([object.clone(), { "type": "null" }]),
            )])
            .collect();
    }
    if is_input && let Some(Value::Array(options)) = object.remove("anyOf") {
        let chosen = options
            .into_iter()
            .find(|option| !is_null(option))
            .map(crate::tools::fields_of)
            .unwrap_or_default();
        object.extend(chosen.into_iter().filter(|(key, _)| key != "description"));
    }
    if object.get("additionalProperties") == Some(&Value::Bool(true)) {
        object.remove("additionalProperties");
    }
}

fn merged(mut schema: Fields, more: Fields) -> Fields {
    if let (Some(Value::Object(properties)), Some(Value::Object(more))) =
        (schema.get_mut("properties"), more.get("properties"))
    {
        properties.extend(more.clone());
    }
    schema
}

pub fn read_input<T: JsonSchema>() -> Fields {
    generate::<T>(true)
}

pub fn write_input<T: JsonSchema>() -> Fields {
    merged(generate::<T>(true), generate::<Options>(true))
}

#[derive(JsonSchema)]
#[expect(
    dead_code,
    reason = "only its schema is used; `Reply` writes these fields"
)]
#[serde(rename_all = "camelCase")]
struct EveryResult {
    spoken: String,
    demo: bool,
    error: Error,
    matches: Vec<String>,
    request_id: String,
}

/// A failure has none of the tool's own fields, and some clients check failures too, so only `spoken` is required.
pub fn read_output<T: JsonSchema>() -> Fields {
    let mut schema = merged(generate::<T>(false), generate::<EveryResult>(false));
    schema.insert("required".into(), json!(["spoken"]));
    schema.remove("additionalProperties");
    schema
}

pub fn write_output<T: JsonSchema>() -> Fields {
    merged(read_output::<T>(), generate::<Envelope>(false))
}
