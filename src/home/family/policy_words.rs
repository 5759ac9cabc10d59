//! Tools, gates and scopes in a family's words, for the policies that an adult is asked to approve.

use crate::plan::{Gate, asker::Scope};

const KINDS_OF_CHANGE: &[(&str, &str)] = &[
    ("action_undo", "undoing changes"),
    ("bills_update", "changing or paying bills"),
    ("chore_log", "ticking off chores"),
    ("chores_update", "changing chores"),
    ("device_set", "controlling devices"),
    ("dinner_adjust", "changing dinner's timing"),
    ("dinner_start", "starting to cook dinner"),
    ("dinner_step", "ticking off cooking steps"),
    ("energy_shift", "pausing or scheduling appliances"),
    ("events_update", "changing the calendar"),
    ("expenses_update", "recording expenses"),
    ("foods_update", "changing notes on foods"),
    ("groceries_add", "adding to the shopping list"),
    ("groceries_update", "ticking or changing the shopping list"),
    ("mealplan_propose", "choosing the week's dinners"),
    ("mealplan_update", "changing the meal plan"),
    ("members_update", "changing who is in the household"),
    ("memory_update", "remembering or forgetting things"),
    ("order_place", "placing orders"),
    ("pantry_update", "changing the pantry"),
    ("policy_set", "changing what needs approval"),
    ("recipes_update", "changing recipes"),
    ("reminders_update", "changing reminders"),
    ("restock_for_meals", "listing what the meals need"),
    ("routine_run", "running routines"),
    ("routines_update", "changing routines"),
    ("settings_update", "changing settings"),
    ("shopping_record", "recording shopping trips"),
];

/// A backup from a later release may name a tool that this one lacks.
pub fn kind_of_change(tool: &str) -> String {
    match KINDS_OF_CHANGE.iter().find(|(name, _)| *name == tool) {
        Some((_, words)) => (*words).to_owned(),
        None => tool.replace('_', " "),
    }
}

/// Follows "needs" or "require".
pub fn approval(gate: Gate) -> &'static str {
    match gate {
        Gate::Run => "no approval",
        Gate::Preview => "a preview",
        Gate::Confirm => "a yes",
        Gate::Person => "a person's approval",
        Gate::Console => "an adult's approval in the console",
    }
}

pub fn connection(scope: Scope) -> &'static str {
    match scope {
        Scope::Full => "an assistant with full access",
        Scope::Read => "an assistant that may only look",
        Scope::Preview => "an assistant that may only preview",
    }
}
