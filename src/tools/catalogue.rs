//! Every tool. The names are public and fixed; `docs/tools.md` is generated from here.

use super::handles;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    governing, routines, skill,
    tool::{Card, Handler, Named, Tool},
};
use crate::{
    guard::{actions, audit},
    home::{
        assistant::{decisions, look_up, media, memory, orders},
        backup, brief,
        calendar::{reminder_edits, reminders},
        choosing::{proposal, search},
        dinner::{adjust, progress, start, status},
        events::{self, event_edits, subscriptions},
        family::{chore_edits, chores, member_edits, members},
        house::{devices, energy, inbox, setup, shift, timers},
        household::{FailedJob, Household, NoFields},
        list::{food_edits, groceries, habits, list_edits, trips},
        meals::{meal_edits, meal_plan, restock},
        money::{bill_edits, bills, budget, expense_edits, paying},
        pantry::{pantry_edits, pantry_query, prices},
        recipes::{cards, photos, recipe_edits},
        setup::{creation, demo, import, settings_edits},
    },
    jobs::{
        BOOK_AUTOPAY, CHOOSE_INBOX, FIRE_TIMERS, RECORD_FAILURE, SYNC_CALENDAR, TAKE_FROM_INBOX,
    },
    plan::{
        Doc::{
            Bills, Calendars, Chores, Dinner, Events, Expenses, Habits, House, List, Meals, Memory,
            Orders, Pantry, Photos, Recipes, Reminders,
        },
        Gate,
        asker::Toolset::{self, Core, Family, Food, Money, Outside},
    },
    values::{Answer, Result},
};

pub fn all() -> &'static [Tool] {
    static ALL: LazyLock<Vec<Tool>> = LazyLock::new(|| {
        [
            core(),
            food(),
            dinner(),
            family(),
            money(),
            house(),
            assistant(),
            unlisted(),
        ]
        .into_iter()
        .flatten()
        .collect()
    });
    &ALL
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Confirming {
    pub action_id: String,
    /// An adult's, with member
    pub pin: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rejecting {
    pub action_id: String,
    pub reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Health {
    ok: bool,
    version: &'static str,
}

pub(super) const HEALTH: &str = "health";

/// Reaching here took a verified read of the household. The caller also checks that there is room to write.
fn health(_: &Household, _: NoFields) -> Result<Answer<Health>> {
    Ok(Answer {
        spoken: "Steward is up, and can read your household.".into(),
        fields: Health {
            ok: true,
            version: env!("CARGO_PKG_VERSION"),
        },
    })
}

fn core() -> Vec<Tool> {
    const DAILY: &[crate::plan::Doc] = &[
        Pantry, List, Meals, Habits, Chores, Reminders, Bills, Events, Calendars,
    ];
    vec![
        Named(
            Core,
            HEALTH,
            "Use to check that Steward is reachable. Says nothing about the household.",
        )
        .reads(&[], health),
        Named(
            Core,
            "household_summary",
            "Use for how things stand: tonight's meal, low stock, list size, what is due. \
             Changes nothing.",
        )
        .reads(DAILY, brief::summary),
        Named(
            Core,
            "brief_get",
            "Use for a spoken daily briefing, or with since for what someone missed. Changes nothing.",
        )
        .reads(DAILY, brief::get),
        Named(
            Core,
            "brief_preferences",
            "Use to see what a brief can cover and its usual detail. Does not give the brief.",
        )
        .reads(&[], brief::preferences),
        Named(
            Core,
            "actions_list",
            "Use to see what waits for approval, or recent changes. Does not approve anything.",
        )
        .recalls::<actions::Listing, actions::ActionList>(Handler::Actions),
        Named(
            Core,
            "action_confirm",
            "Use only after the person says yes to a needs_confirmation result. Cannot pass the \
             person or console gates by itself.",
        )
        .decides::<Confirming>(Handler::Confirm)
        .destructive(),
        Named(
            Core,
            "action_reject",
            "Use when the person says no to a pending action. Does not undo one that ran.",
        )
        .decides::<Rejecting>(Handler::Reject),
        Named(
            Core,
            handles::ACTION_UNDO,
            "Use to take back a change. Cannot undo anything in the real world.",
        )
        .writes(&[], governing::undo)
        .destructive(),
        Named(
            Core,
            "audit_get",
            "Use for who changed what and when, or to verify the record. Changes nothing.",
        )
        .recalls::<audit::Query, audit::Log>(Handler::Audit),
    ]
}

fn food() -> Vec<Tool> {
    vec![
        Named(
            Food,
            "pantry_query",
            "Use for how much of an item is in the house, or what is low or expiring. Does not \
             read the shopping list.",
        )
        .reads(&[Pantry, Meals, Habits], pantry_query::query),
        Named(
            Food,
            handles::PANTRY_UPDATE,
            "Use to record stock: set a quantity or just a level, out when it is used up or thrown away, remove to stop tracking it. Does not add to the shopping list.",
        )
        .writes(&[Pantry, Meals, Habits], pantry_edits::update)
        .destructive(),
        Named(
            Food,
            "groceries_get",
            "Use to read the shopping list, in aisle order. Changes nothing.",
        )
        .reads(&[List, Pantry, Habits], groceries::get)
        .drawn_as(Card::List),
        Named(
            Food,
            handles::GROCERIES_ADD,
            "Use to put things on the shopping list; a listed thing is topped up. Does not \
             order anything.",
        )
        .writes(&[List, Pantry, Meals, Habits], groceries::add),
        Named(
            Food,
            handles::GROCERIES_UPDATE,
            "Use to check off, change or remove list lines. Checking does not fill the pantry; \
             put_away does, for all checked lines.",
        )
        .writes(&[List, Pantry, Meals, Habits], list_edits::update).destructive(),
        Named(Food, "groceries_suggest", "Use for what the household usually buys and has not listed. Adds nothing.")
        .reads(&[List, Habits], habits::suggest),
        Named(
            Food,
            handles::SHOPPING_RECORD,
            "Use when someone is back from shopping: clears those lines, fills the pantry, records the cost. \
             For a photo of a receipt, give items. Does not order anything.",
        )
        .writes(&[List, Pantry, Meals, Habits, Expenses], trips::record),
        Named(
            Food,
            "mealplan_get",
            "Use for what meals are planned. Does not check ingredients.",
        )
        .reads(&[Meals], meal_plan::get)
        .drawn_as(Card::Meals),
        Named(
            Food,
            handles::MEALPLAN_UPDATE,
            "Use to plan, move or drop meals: set replaces, add joins. A past meal counts as eaten unless skipped. Does not \
             shop for them.",
        )
        .writes(&[Meals, Recipes, List, Pantry, Habits], meal_edits::update)
        .destructive(),
        Named(
            Food,
            "mealplan_propose",
            "Use to choose dinners for the free nights. Preview with dry_run, then repeat with expected_token. Does not shop.",
        )
        .writes(&[Meals, Recipes, List, Pantry, Habits, Events, Calendars], proposal::propose)
        .gated(Gate::Preview)
        .drawn_as(Card::Meals),
        Named(
            Food,
            handles::RESTOCK_FOR_MEALS,
            "Use to make sure there is everything for the planned meals: lists what is missing, \
             low staples and regular buys. For one dish, plan it first. Preview with dry_run, then repeat with expected_token. Does not \
             order anything.",
        )
        .writes(&[Meals, Pantry, List, Habits], restock::restock)
        .gated(Gate::Preview)
        .drawn_as(Card::Restock),
        Named(
            Food,
            "recipe_search",
            "Use to find saved recipes by words, or by what can be cooked now. Does not search \
             the web.",
        )
        .reads(&[Recipes, Pantry, Meals, Habits], search::search)
        .drawn_as(Card::Meals),
        Named(
            Food,
            "recipe_get",
            "Use for one saved recipe, scaled to any servings, with allergy warnings. Does not check the pantry or search the web.",
        )
        .reads(&[Recipes], cards::get),
        Named(
            Food,
            handles::RECIPES_UPDATE,
            "Use to save, edit, import or remove recipes. Ingredients are lines of text. Does not \
             plan them.",
        )
        .writes(&[Recipes, Meals], recipe_edits::update)
        .destructive()
        .open_world(),
        Named(
            Food,
            handles::FOODS_UPDATE,
            "Use to correct a food, make it a regular buy, or settle an allergy doubt. \
             Cannot silence a known allergen.",
        )
        .writes(&[Habits], food_edits::update)
        .destructive(),
    ]
}

fn dinner() -> Vec<Tool> {
    let tools = [
        Named(
            Toolset::Dinner,
            handles::DINNER_START,
            "Use to time recipes so that all is ready together; says when to start. Does not \
             start any step.",
        )
        .writes(&[Dinner, Meals, Pantry, Habits], start::start),
        Named(
            Toolset::Dinner,
            "dinner_status",
            "Use for what is cooking, what is next and whether dinner is on time. Changes \
             nothing.",
        )
        .reads(&[Dinner], status::get),
        Named(
            Toolset::Dinner,
            handles::DINNER_STEP,
            "Use when someone says that a step has started or is done. Never because time has \
             passed.",
        )
        .writes(&[Dinner], progress::report),
        Named(
            Toolset::Dinner,
            handles::DINNER_ADJUST,
            "Use for a delay, a new serving time, other cooks or ending dinner; preview with \
             dry_run. Does not move running steps.",
        )
        .writes(&[Dinner], adjust::adjust)
        .destructive(),
    ];
    tools.map(|tool| tool.drawn_as(Card::Dinner)).into()
}

fn family() -> Vec<Tool> {
    vec![
        Named(
            Family,
            "household_profile",
            "Use for who lives here, their allergies, settings and policies. Changes nothing.",
        )
        .reads(&[], member_edits::profile),
        Named(
            Family,
            handles::MEMBERS_UPDATE,
            "Use to add, change or remove a member. Does not take birth dates.",
        )
        .writes(&[Chores, Meals], member_edits::update)
        .destructive(),
        Named(
            Family,
            handles::POLICY_SET,
            "Use to change what a tool needs before it runs. Cannot take effect without an \
             adult.",
        )
        .writes(&[], governing::set_policy)
        .gated(Gate::Console),
        Named(
            Family,
            handles::CHORES_UPDATE,
            "Use to add, change, skip, untick or hand on chores. Does not mark one done.",
        )
        .writes(&[Chores], chore_edits::update)
        .destructive(),
        Named(
            Family,
            "events_get",
            "Use for appointments and what is on the calendar. Changes nothing.",
        )
        .reads(&[Events, Calendars], events::listing::get),
        Named(
            Family,
            handles::EVENTS_UPDATE,
            "Use to add, move, skip or remove appointments. Cannot change a subscribed calendar.",
        )
        .writes(&[Events, Calendars], event_edits::update)
        .destructive(),
        Named(
            Family,
            "reminders_get",
            "Use for the reminders in a stretch of time. Changes nothing.",
        )
        .reads(&[Reminders, Events], reminders::get),
        Named(
            Family,
            handles::REMINDERS_UPDATE,
            "Use to set, snooze, finish or cancel reminders. Cannot choose where they are sent.",
        )
        .writes(&[Reminders], reminder_edits::update)
        .destructive(),
        Named(
            Family,
            handles::SETTINGS_UPDATE,
            "Use to change household settings. Cannot relax a rule without an adult.",
        )
        .writes(&[], settings_edits::update),
        Named(
            Family,
            "chores_get",
            "Use for which chores are due, whose turn it is and who did what lately. Changes nothing.",
        )
        .reads(&[Chores], chores::get),
        Named(
            Family,
            handles::CHORE_LOG,
            "Use when someone has done a chore. Does not create chores.",
        )
        .writes(&[Chores], chores::log),
    ]
}

fn money() -> Vec<Tool> {
    vec![
        Named(
            Money,
            "bills_get",
            "Use for which bills are due (the default), overdue or paid, or for one by name. Changes nothing.",
        )
        .reads(&[Bills], bills::get),
        Named(
            Money,
            handles::BILLS_UPDATE,
            "Use to add or change bills, or record one as paid. Does not move money.",
        )
        .writes(&[Bills, Expenses], bill_edits::update)
        .destructive(),
        Named(
            Money,
            "budget_get",
            "Use for a month's spending against limits, and who owes whom. Changes nothing.",
        )
        .reads(&[Expenses], budget::get),
        Named(
            Money,
            handles::EXPENSES_UPDATE,
            "Use to record, correct or split a cost, a refund or a payback, or set a category's monthly limit. Does not move money.",
        )
        .writes(&[Expenses], expense_edits::update)
        .destructive(),
    ]
}

fn house() -> Vec<Tool> {
    vec![
        Named(
            Toolset::House,
            "devices_get",
            "Use for the state of locks, lights, switches and thermostats, and the saved \
             routines. Changes nothing.",
        )
        .reads(&[House], devices::get)
        .open_world(),
        Named(
            Toolset::House,
            handles::DEVICE_SET,
            "Use to set one lock, light, switch, thermostat or appliance now; report the state that comes back. Has no timer: offer a reminder. Cannot unlock without a person.",
        )
        .writes(&[House], devices::set)
        .open_world(),
        Named(
            Toolset::House,
            handles::ROUTINES_UPDATE,
            "Use to save or remove a named list of tool calls. Does not run it.",
        )
        .writes(&[House], routines::update)
        .destructive(),
        Named(
            Toolset::House,
            handles::ROUTINE_RUN,
            "Use to run a routine as one approval. Never lowers the gate of a step.",
        )
        .writes(&[House, Memory], routines::run)
        .drawn_as(Card::Plan)
        .gated(Gate::Confirm)
        .open_world(),
        Named(
            Toolset::House,
            "decision_explain",
            "Use for why a routine did what it did, from its stored trace. Never guesses.",
        )
        .reads(&[Memory], decisions::explain)
        .drawn_as(Card::Decision),
        Named(
            Toolset::House,
            "energy_get",
            "Use for what each appliance draws now, its cost and the tariff now and next. Does not give the past or the bill.",
        )
        .reads(&[House], energy::get)
        .drawn_as(Card::Energy)
        .open_world(),
        Named(
            Toolset::House,
            handles::ENERGY_SHIFT,
            "Use to cut load at peak, restore it, or schedule an appliance for the cheapest hours before ready_by. \
             Cannot start at a chosen time, or run without a person.",
        )
        .writes(&[House], shift::plan)
        .gated(Gate::Person)
        .drawn_as(Card::Energy)
        .open_world(),
    ]
}

fn assistant() -> Vec<Tool> {
    vec![
        Named(
            Food,
            handles::ORDER_PLACE,
            "Use to order food from the connected shop, or else list it. Cannot set prices or \
             pass the spend cap.",
        )
        .writes(&[Orders, Pantry, List, Meals, Habits], orders::place)
        .gated(Gate::Confirm)
        .open_world(),
        Named(
            Family,
            handles::MEMORY_UPDATE,
            "Use to remember a fact, or forget one for good. Does not set reminders.",
        )
        .writes(&[Memory], memory::update)
        .destructive(),
        Named(
            Family,
            "memory_recall",
            "Use for remembered facts, and what routines did. Never guesses.",
        )
        .reads(&[Memory], memory::recall),
        Named(
            Outside,
            "look_up",
            "Use for weather (at home unless query names a place), headlines, a fact or, with price, a currency conversion. Never invents data.",
        )
        .reads(&[], look_up::get)
        .open_world(),
        Named(
            Outside,
            "media_search",
            "Use to find films or music, with ratings. Does not play them.",
        )
        .reads(&[], media::search)
        .drawn_as(Card::Titles)
        .open_world(),
        Named(
            Outside,
            "skill_load",
            "Use once for a guide to these tools. Changes nothing.",
        )
        .reads(&[], skill::load),
    ]
}

fn unlisted() -> Vec<Tool> {
    let commands = [
        Named(Core, handles::CREATE, "").writes(&[], creation::create),
        Named(Core, handles::CREATE_DEMO, "").writes(&[], demo::create),
        Named(Family, handles::ENROLL, "").writes(&[], members::enroll_adult),
        Named(Core, handles::PROPOSAL, "").writes(
            &[Recipes, Meals, Pantry, List, Habits],
            super::proposal::plan,
        ),
        Named(Toolset::House, handles::EXPOSE, "").writes(&[House], setup::expose),
        Named(Toolset::House, FIRE_TIMERS, "").writes(&[House], timers::fire_due),
        Named(Toolset::House, CHOOSE_INBOX, "").writes(&[House], inbox::choose),
        Named(Food, TAKE_FROM_INBOX, "").writes(&[House, List, Pantry, Meals, Habits], inbox::take),
        Named(Money, BOOK_AUTOPAY, "").writes(&[Bills, Expenses], paying::book_autopay),
        Named(Family, SYNC_CALENDAR, "").writes(&[Calendars], subscriptions::sync),
        Named(Core, RECORD_FAILURE, "").writes(&[Reminders], FailedJob::record),
        Named(Food, handles::PHOTO, "").writes(&[Recipes, Photos], photos::set),
        Named(Food, handles::PRICES, "").writes(&[Orders], prices::update),
        Named(Food, handles::IMPORT, "")
            .writes(&[Recipes, Meals, Pantry, List, Habits], import::plan),
        Named(Core, handles::RESTORE, "").writes(&[], backup::restore),
    ];
    commands.map(Tool::unlisted).into()
}
