//! The commands that Steward's own code gives, each with the type of its input. The catalogue lists
//! a command under its handle, so the compiler checks that both sides mean the same input.

use crate::home::list::{food_edits::FoodEdit, list_edits::ListEdit, trips::Homecoming};
use std::marker::PhantomData;

use serde::Serialize;

use super::{
    arguments, fields_of, governing,
    proposal::Proposal,
    routines::{RoutineEdit, Running},
};
use crate::{
    guard::Command,
    home::{
        assistant::{memory::MemoryEdit, orders},
        backup::Backup,
        calendar::reminder_edits::ReminderEdit,
        dinner::{adjust::Adjustment, progress, start::Starting},
        events::event_edits::EventEdit,
        family::{
            chore_edits::ChoreEdit, chores::Doing, member_edits::MemberEdit, members::Enrolling,
        },
        house::{devices, setup::Exposure, shift},
        household::{Edits, NoFields},
        list::groceries::Addition,
        meals::{meal_edits::MealEdit, restock},
        money::{bill_edits::BillEdit, expense_edits::ExpenseEdit},
        pantry::{pantry_edits::PantryEdit, prices::PriceEdit},
        recipes::{photos::Taking, recipe_edits::RecipeEdit},
        setup::{creation::NewHousehold, import::Contents, settings_edits::Changes},
    },
};

pub struct Handle<Input> {
    pub name: &'static str,
    input: PhantomData<fn(Input)>,
}

const fn handle<Input>(name: &'static str) -> Handle<Input> {
    Handle {
        name,
        input: PhantomData,
    }
}

impl<Input: Serialize> Handle<Input> {
    pub fn command(self, input: Input) -> Command {
        Command {
            tool: self.name.to_owned(),
            arguments: arguments::canonical(fields_of(input)),
        }
    }
}

impl<Edit: Serialize> Handle<Edits<Edit>> {
    pub fn edit(self, edit: Edit) -> Command {
        self.command(Edits { edits: vec![edit] })
    }
}

pub const ACTION_UNDO: Handle<governing::Undoing> = handle("action_undo");
pub const PANTRY_UPDATE: Handle<Edits<PantryEdit>> = handle("pantry_update");
pub const GROCERIES_ADD: Handle<Addition> = handle("groceries_add");
pub const GROCERIES_UPDATE: Handle<Edits<ListEdit>> = handle("groceries_update");
pub const MEALPLAN_UPDATE: Handle<Edits<MealEdit>> = handle("mealplan_update");
pub const RESTOCK_FOR_MEALS: Handle<restock::Request> = handle("restock_for_meals");
pub const RECIPES_UPDATE: Handle<Edits<RecipeEdit>> = handle("recipes_update");
pub const FOODS_UPDATE: Handle<Edits<FoodEdit>> = handle("foods_update");
pub const SHOPPING_RECORD: Handle<Homecoming> = handle("shopping_record");
pub const DINNER_START: Handle<Starting> = handle("dinner_start");
pub const DINNER_STEP: Handle<progress::Report> = handle("dinner_step");
pub const DINNER_ADJUST: Handle<Adjustment> = handle("dinner_adjust");
pub const MEMBERS_UPDATE: Handle<Edits<MemberEdit>> = handle("members_update");
pub const POLICY_SET: Handle<governing::Setting> = handle("policy_set");
pub const CHORES_UPDATE: Handle<Edits<ChoreEdit>> = handle("chores_update");
pub const CHORE_LOG: Handle<Doing> = handle("chore_log");
pub const EVENTS_UPDATE: Handle<Edits<EventEdit>> = handle("events_update");
pub const REMINDERS_UPDATE: Handle<Edits<ReminderEdit>> = handle("reminders_update");
pub const SETTINGS_UPDATE: Handle<Changes> = handle("settings_update");
pub const BILLS_UPDATE: Handle<Edits<BillEdit>> = handle("bills_update");
pub const EXPENSES_UPDATE: Handle<Edits<ExpenseEdit>> = handle("expenses_update");
pub const DEVICE_SET: Handle<devices::Setting> = handle("device_set");
pub const ROUTINES_UPDATE: Handle<Edits<RoutineEdit>> = handle("routines_update");
pub const ROUTINE_RUN: Handle<Running> = handle("routine_run");
pub const ENERGY_SHIFT: Handle<shift::Request> = handle("energy_shift");
pub const ORDER_PLACE: Handle<orders::Request> = handle("order_place");
pub const MEMORY_UPDATE: Handle<Edits<MemoryEdit>> = handle("memory_update");

// No client can call these.
pub const CREATE: Handle<NewHousehold> = handle("household_create");
pub const CREATE_DEMO: Handle<NoFields> = handle("household_create_demo");
pub const ENROLL: Handle<Enrolling> = handle("adult_enroll");
pub const EXPOSE: Handle<Edits<Exposure>> = handle("entities_expose");
pub const IMPORT: Handle<Contents> = handle("file_import");
pub const PHOTO: Handle<Taking> = handle("photo_set");
pub const PRICES: Handle<Edits<PriceEdit>> = handle("prices_update");
pub const PROPOSAL: Handle<Proposal> = handle("planner_proposal");
pub const RESTORE: Handle<Backup> = handle("backup_restore");
