//! Fitting a reply into its limit in bytes. Lists that can be asked for a page at a time already fit.
//! This is for the rest, such as the result of two hundred large edits.

use serde_json::Value;

use crate::{
    guard::Fields,
    values::{limits, paging::json_bytes},
};

/// Says, for each list that was cut short, how many of its items are missing from its end.
const OMITTED: &str = "omitted";

/// These are for safety, so they are cut only when there is nothing else to cut.
const WARNINGS: [&str; 2] = ["warnings", "allergyWarnings"];

/// The two sides of each change go first, since its `text` tells the same. Then the largest list is
/// halved until all fits.
pub fn fit(fields: &mut Fields) {
    if json_bytes(fields) <= limits::REPLY_BYTES {
        return;
    }
    if let Some(Value::Array(changes)) = fields.get_mut("changes") {
        for change in changes.iter_mut().filter_map(Value::as_object_mut) {
            change.insert("before".into(), Value::Null);
            change.insert("after".into(), Value::Null);
        }
    }
    let mut omitted = Fields::new();
    while json_bytes(fields) > limits::REPLY_BYTES {
        let Some((name, count)) = halve_largest_list(fields) else {
            break;
        };
        let before = omitted
            .get(&name)
            .and_then(Value::as_u64)
            .unwrap_or_default();
        omitted.insert(name, (before + count as u64).into());
    }
    fields.insert(OMITTED.into(), omitted.into());
}

/// Returns the list's path, such as `recipe.ingredients`, and how many items it lost.
fn halve_largest_list(fields: &mut Fields) -> Option<(String, usize)> {
    let mut by_size: Vec<_> = fields.iter_mut().collect();
    by_size.sort_by_cached_key(|(name, value)| {
        let is_warning = WARNINGS.contains(&name.as_str());
        (is_warning, std::cmp::Reverse(json_bytes(value)))
    });
    by_size.into_iter().find_map(|(name, value)| match value {
        Value::Array(items) if !items.is_empty() => {
            let lost = items.split_off(items.len() / 2);
            Some((name.clone(), lost.len()))
        }
        Value::Object(inner) => {
            let (path, count) = halve_largest_list(inner)?;
            Some((format!("{name}.{path}"), count))
        }
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::tools::fields_of;

    #[test]
    fn changes_lose_their_sides_before_any_is_left_out() {
        let change =
            json!({ "text": "tea", "before": null, "after": { "note": "n".repeat(5_000) } });
        let mut fields = fields_of(json!({ "changes": vec![change; 200], "previewToken": "t" }));
        fit(&mut fields);
        let bare = json!({ "text": "tea", "before": null, "after": null });
        let wanted = json!({ "changes": vec![bare; 200], "previewToken": "t", "omitted": {} });
        assert_eq!(Value::Object(fields), wanted);
    }

    #[test]
    fn warnings_are_cut_last() {
        let lines = |count| vec!["x".repeat(3_000); count];
        let mut fields = fields_of(json!({ "allergyWarnings": lines(50), "meals": lines(30) }));
        fit(&mut fields);
        assert_eq!(fields["omitted"], json!({ "meals": 15 }));
    }

    #[test]
    fn a_list_that_is_cut_short_says_by_how_much() {
        let lines = vec!["x".repeat(3_000); 200];
        let mut fields = fields_of(json!({ "recipe": { "lines": lines }, "warnings": ["nuts"] }));
        fit(&mut fields);
        assert_eq!(fields["recipe"]["lines"].as_array().unwrap().len(), 50);
        assert_eq!(fields["omitted"], json!({ "recipe.lines": 150 }));
        assert_eq!(fields["warnings"], json!(["nuts"]));
    }
}
