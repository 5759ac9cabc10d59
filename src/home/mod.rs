//! The household, pure: no I/O, clock, async or protocol. There is one folder a subject, and each
//! uses only those before it in `docs/architecture.md`. This file is the one place that knows them
//! all.

pub mod assistant;
pub mod backup;
pub mod brief;
pub mod calendar;
pub mod choosing;
pub mod dinner;
pub mod events;
pub mod family;
pub mod house;
pub mod household;
pub mod list;
pub mod meals;
pub mod money;
pub mod pantry;
pub mod recipes;
pub mod setup;
pub mod world;

use crate::{
    plan::{Doc, Entry, Kind, Kinds},
    values::Result,
};
use household::{Household, Settings};

pub const KINDS: Kinds = Kinds(&[
    Kind::of::<Settings>(),
    Kind::of::<household::FailedJob>(),
    Kind::of::<family::Member>(),
    Kind::of::<family::Chore>(),
    Kind::of::<family::ChoreDone>(),
    Kind::of::<family::Policy>(),
    Kind::of::<family::Alias>(),
    Kind::of::<family::FoodNote>(),
    Kind::of::<events::Event>(),
    Kind::of::<events::Subscription>(),
    Kind::of::<calendar::Reminder>(),
    Kind::of::<money::Bill>(),
    Kind::of::<money::Expense>(),
    Kind::of::<money::MonthlyLimit>(),
    Kind::of::<money::payees::Payee>(),
    Kind::of::<money::statement::BankLayout>(),
    Kind::of::<pantry::PantryItem>(),
    Kind::of::<pantry::Price>(),
    Kind::of::<list::Line>(),
    Kind::of::<list::habits::Habit>(),
    Kind::of::<list::stores::Store>(),
    Kind::of::<list::struck::Struck>(),
    Kind::of::<list::trips::Trip>(),
    Kind::of::<meals::Meal>(),
    Kind::of::<meals::Series>(),
    Kind::of::<recipes::RecipeCard>(),
    Kind::of::<recipes::Photo>(),
    Kind::of::<dinner::Dinner>(),
    Kind::of::<dinner::Step>(),
    Kind::of::<world::device::Device>(),
    Kind::of::<house::Circuit>(),
    Kind::of::<house::Timer>(),
    Kind::of::<house::Tariff>(),
    Kind::of::<house::Routine>(),
    Kind::of::<house::inbox::Inbox>(),
    Kind::of::<assistant::Memory>(),
    Kind::of::<assistant::Decision>(),
    Kind::of::<world::order::Order>(),
    Kind::of::<backup::Archive>(),
]);

/// A tool or page that lists all of these among its documents sees the pantry as it is now, with past meals eaten.
pub const PANTRY_NOW: [Doc; 3] = [Doc::Pantry, Doc::Meals, Doc::Habits];

/// Runs before each command and each read. See [`meals::eating`].
pub fn catch_up(home: &mut Household, docs: &[Doc]) -> Result<()> {
    if PANTRY_NOW.iter().all(|doc| docs.contains(doc)) {
        let checkpoint = home.checkpoint();
        meals::eating::eat_past_meals(home)?;
        home.mark_provisional_since(checkpoint);
    }
    Ok(())
}

/// Makes the edits that follow from a command's own: a planned meal follows its recipe, and a
/// member who leaves takes no more turns. It runs after every command, an undo or an import too, so
/// the next step of a routine starts from a household that holds together.
pub fn follow_edits(home: &mut Household) -> Result<()> {
    setup::renaming::follow(home)?;
    let touched = home.take_touched_kinds();
    if touched.contains(pantry::PantryItem::KIND) || touched.contains(meals::Meal::KIND) {
        home.keep_provisional();
    } else {
        home.drop_provisional();
    }
    if let Some(day) = home.take_earliest_arrival() {
        meals::eating::eat_again_since(home, day)?;
    }
    if touched.contains(Settings::KIND) {
        household::settings::drop_amounts_in_other_currencies(home)?;
    }
    if touched.contains(family::Member::KIND) {
        family::drop_policies_of_former_members(home)?;
    }
    if touched.contains(family::Member::KIND) || touched.contains(family::Chore::KIND) {
        family::hand_on_turns(home)?;
    }
    // A restore brings its meals as they were, and forgets nothing.
    if !home.notes().replaces_everything {
        if touched.contains(family::Member::KIND) || touched.contains(family::FoodNote::KIND) {
            meals::warn_of_new_allergies(home)?;
        }
        if touched.contains(list::Line::KIND) {
            list::lines::warn_of_new_lines(home)?;
        }
        if touched.contains(pantry::PantryItem::KIND) {
            pantry::pantry_edits::warn_of_new_stock(home)?;
        }
        if touched.contains(recipes::RecipeCard::KIND) {
            recipes::photos::follow_recipes(home)?;
        }
        let meal_kinds = [
            recipes::RecipeCard::KIND,
            meals::Meal::KIND,
            meals::Series::KIND,
        ];
        if meal_kinds.iter().any(|kind| touched.contains(kind)) {
            meals::follow_recipes(home)?;
            meals::leftovers::follow(home)?;
            calendar::thawing::follow_meals(home)?;
            meals::warn_of_new_meals(home)?;
        }
        if touched.contains(assistant::Memory::KIND) || touched.contains(assistant::Decision::KIND)
        {
            assistant::forgetting::follow_edits(home)?;
        }
    }
    home.take_touched_kinds();
    Ok(())
}
