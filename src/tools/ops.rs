//! Which arguments belong to each `op`. One schema serves all of a tool's ops, so it cannot say,
//! and a model that gives a date where it means nothing would otherwise believe that it was kept.

use serde_json::Value;

use crate::{guard::Fields, values::speech};

/// A tool, some of its ops, and the arguments that those ops read.
#[rustfmt::skip]
const ARGUMENTS: &[(&str, &str, &str)] = &[
    ("pantry_update", "set", "name quantity unit level low_at expires location price pack clear lot"),
    ("pantry_update", "add", "name quantity unit level low_at expires location price pack clear"),
    ("pantry_update", "use", "name quantity unit low_at pack clear"),
    ("pantry_update", "out", "name unit low_at expires location pack clear"),
    ("pantry_update", "remove", "name"),
    ("groceries_update", "check", "name quantity unit seen store note"),
    ("groceries_update", "uncheck set", "name quantity unit store note"),
    ("groceries_update", "put_away", "name quantity unit"),
    ("groceries_update", "order_aisles", "store aisles"),
    ("groceries_update", "remove", "name unit"),
    ("groceries_update", "clear", "unit"),
    ("mealplan_update", "set add", "date slot recipe title servings for_members guests from_freezer repeat"),
    ("mealplan_update", "leftovers", "date slot from_date recipe title servings for_members guests"),
    ("mealplan_update", "copy", "date slot from_date to_date days"),
    ("mealplan_update", "move", "date slot servings guests to_date"),
    ("mealplan_update", "cooked", "date slot servings guests"),
    ("mealplan_update", "remove", "date slot recipe title for_members repeat"),
    ("mealplan_update", "skipped", "date slot recipe title for_members"),
    ("recipes_update", "save", "name servings total_minutes ingredients steps new_name tags rating notes"),
    ("recipes_update", "edit", "name servings total_minutes ingredients steps new_name tags rating notes url"),
    ("recipes_update", "import", "name servings text format url tags rating notes"),
    ("recipes_update", "remove", "name"),
    ("members_update", "add", "name role allergies diet diet_days dislikes"),
    ("members_update", "edit", "name new_name role allergies diet diet_days dislikes"),
    ("members_update", "remove", "name"),
    ("chores_update", "add edit", "name due repeat repeat_from assignees rotation lapses"),
    ("chores_update", "skip rotate untick remove", "name"),
    ("events_update", "add edit", "title start end repeat date members remind_minutes new_title location"),
    ("events_update", "skip remove", "title date"),
    ("reminders_update", "add edit", "text new_text at minutes repeat for_member"),
    ("reminders_update", "snooze done cancel", "text at minutes for_member"),
    ("bills_update", "add edit", "name amount currency due repeat category autopay paid_by split"),
    ("bills_update", "pay", "name amount currency due paid_by split"),
    ("bills_update", "remove", "name"),
    ("expenses_update", "add settle refund", "amount currency category date note paid_by split outsiders"),
    ("expenses_update", "edit", "amount currency category date note paid_by split outsiders new_date new_note"),
    ("expenses_update", "remove", "amount currency category date note"),
    ("expenses_update", "limit", "amount currency category"),
    ("routines_update", "save", "name steps"),
    ("routines_update", "remove", "name"),
    ("memory_update", "remember forget", "text about"),
    ("dinner_step", "start done", "step"),
    ("energy_shift", "shift restore", "appliance"),
    ("energy_shift", "schedule", "appliance ready_by minutes"),
];

fn arguments_of(tool: &str, op: &str) -> Option<Vec<&'static str>> {
    let mut rows = ARGUMENTS.iter();
    let (.., arguments) =
        rows.find(|(name, ops, _)| *name == tool && ops.split(' ').any(|own| own == op))?;
    Some(arguments.split(' ').chain(["op"]).collect())
}

/// A warning for each edit that has arguments which its op does not read.
pub fn unused_arguments(tool: &str, arguments: &Fields) -> Vec<String> {
    let edits: Vec<&Fields> = match arguments.get("edits").and_then(Value::as_array) {
        Some(edits) => edits.iter().filter_map(Value::as_object).collect(),
        None => vec![arguments],
    };
    let mut warnings = Vec::new();
    for (number, edit) in (1..).zip(&edits) {
        let op = edit.get("op").and_then(Value::as_str).unwrap_or_default();
        let Some(used) = arguments_of(tool, op) else {
            continue;
        };
        let unused: Vec<&str> = edit
            .keys()
            .map(String::as_str)
            .filter(|name| !used.contains(name))
            .collect();
        if unused.is_empty() {
            continue;
        }
        let place = if edits.len() > 1 {
            format!("Edit {number}: ")
        } else {
            String::new()
        };
        let names = speech::some(&unused, usize::MAX);
        warnings.push(format!(
            "{place}I ignored {names}, which the op {op} does not take."
        ));
    }
    warnings
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::plan::asker::Asker;

    #[test]
    fn the_table_has_every_op_and_every_argument_of_the_catalogue() {
        let mut tools_with_ops = BTreeSet::new();
        for tool in crate::tools::listed(&Asker::owner()) {
            let schema = Value::from((tool.input_schema)());
            let edit = schema.pointer("/properties/edits/items").unwrap_or(&schema);
            let Some(ops) = edit["properties"]["op"]["enum"].as_array() else {
                continue;
            };
            let mut used = BTreeSet::new();
            for op in ops {
                let arguments = arguments_of(tool.name, op.as_str().unwrap());
                used.extend(arguments.unwrap_or_else(|| panic!("{} {op}", tool.name)));
            }
            let offered = edit["properties"]
                .as_object()
                .unwrap()
                .keys()
                .map(String::as_str);
            let own = offered.filter(|name| !crate::tools::arguments::OPTIONS.contains(name));
            assert_eq!(used, own.collect(), "{}", tool.name);
            tools_with_ops.insert(tool.name);
        }
        assert_eq!(
            tools_with_ops,
            ARGUMENTS.iter().map(|(tool, ..)| *tool).collect()
        );
    }
}
