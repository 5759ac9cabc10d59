//! What a person has taken off the list, or bought something else for, although a meal calls for it.
//! Without this the next restock would put it straight back.

use crate::foods::food::{Food, Foods};
use std::collections::BTreeSet;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Line;
use crate::{
    home::household::Household,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Result, dates, limits, speech, text},
};

/// As long as a past meal can still be found to have used the substitute.
const KEPT_DAYS: i64 = 31;

#[derive(Clone, Serialize, Deserialize)]
pub struct Struck {
    pub name: String,
    /// The titles of the meals that do without it.
    pub meals: BTreeSet<String>,
    /// The day of the last of them. The same dish on a later day is shopped for afresh.
    pub until: Date,
    /// What was bought in its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instead: Option<String>,
}

impl Struck {
    /// Does nothing for a line that is for no meal.
    pub fn note(home: &mut Household, line: &Line, instead: Option<&str>) -> Result<()> {
        let Some(until) = line.meal_days().max() else {
            return Ok(());
        };
        for old in home.all::<Self>()? {
            if dates::days_between(old.until, home.today()) > KEPT_DAYS {
                home.take::<Self>(&text::key(&old.name))?;
            }
        }
        let struck = Self {
            name: line.name.clone(),
            meals: line.meals.values().cloned().collect(),
            until,
            instead: instead.map(str::to_owned),
        };
        home.put(&text::key(&struck.name), &struck)
    }

    /// A meal that is put off still does without what it did.
    pub fn follow_move(home: &mut Household, title: &str, from: Date, to: Date) -> Result<()> {
        for mut struck in home.all::<Self>()? {
            if struck.meals.contains(title) && (from..to).contains(&struck.until) {
                struck.until = to;
                home.put(&text::key(&struck.name), &struck)?;
            }
        }
        Ok(())
    }

    /// Which of `all` is about this food, in the meal of that title and date.
    pub fn find<'a>(
        all: &'a [Self],
        foods: &Foods,
        food: &Food,
        title: &str,
        date: Date,
    ) -> Option<&'a Self> {
        all.iter().find(|struck| {
            date <= struck.until
                && struck.meals.contains(title)
                && foods.food(&struck.name).suits(food)
        })
    }
}

impl Entry for Struck {
    const KIND: &str = "struck_line";
    const DOC: Doc = Doc::Habits;
    const LIMIT: Limit = Limit::AtMost(2 * limits::LIST_LINES, "lines struck off in a month");
    const UNDO: Undo = Undo::Whole;
    const BACKUP_FORMAT: u32 = 2;

    /// Taking the line off has the gate.
    fn gate(_: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(Requirement::NONE)
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        for name in self.meals.iter().chain(&self.instead).chain([&self.name]) {
            text::check_stored(name, limits::FOOD_NAME_CHARS)?;
        }
        entry::check_key(key, &text::key(&self.name))
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        let meals = speech::list(&Vec::from_iter(&self.meals));
        match &self.instead {
            Some(other) => format!("replaced by {other} in {meals}, through {}", self.until),
            None => format!("not listed again for {meals}, through {}", self.until),
        }
    }

    fn view(&self) -> Value {
        entry::view_of(self)
    }
}
