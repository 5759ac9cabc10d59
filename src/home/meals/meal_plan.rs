//! `mealplan_get`.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Meal, Slot, meal::MealView};
use crate::{
    home::household::{AllergyWarning, Household},
    values::{Answer, Error, Result, dates, limits, speech},
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Span {
    from: Option<String>,
    days: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Planned {
    /// The household's date today.
    today: String,
    plan: Vec<MealView>,
    allergy_warnings: Vec<AllergyWarning>,
}

/// The last day of `days` days that start on `from`.
pub fn last_day(from: Date, days: u32, most: u32) -> Result<Date> {
    if !(1..=most).contains(&days) {
        return Err(Error::invalid(format!(
            "I can look at 1 to {most} days at a time, not {days}. Choose a number in that range."
        )));
    }
    Ok(dates::plus_days(from, i64::from(days) - 1))
}

/// A week of dinners is said whole, without their sides if need be. Other meals give way to them.
pub fn say(meals: &[Meal], today: Date) -> String {
    const WEEK: usize = 7;
    /// What is left of a reply by "The plan is" and the count of other meals.
    const WORDS: usize = 50;
    let fits = |phrases: &[String]| {
        phrases.len() <= WEEK && speech::word_count(&speech::some(phrases, WEEK)) <= WORDS
    };
    let all: Vec<String> = meals.iter().map(|meal| meal.phrase(today)).collect();
    let week: Vec<&Meal> = meals
        .iter()
        .filter(|meal| meal.slot == Slot::Dinner)
        .take(WEEK)
        .collect();
    if fits(&all) || week.is_empty() {
        return format!("The plan is {}.", speech::within(&all, WEEK, WORDS));
    }
    let mut phrases: Vec<String> = week.iter().map(|meal| meal.phrase(today)).collect();
    if !fits(&phrases) {
        phrases = week
            .iter()
            .map(|meal| meal.without_sides().phrase(today))
            .collect();
    }
    while phrases.len() > 1 && !fits(&phrases) {
        phrases.pop();
    }
    let dinners = speech::some(&phrases, WEEK);
    match meals.len() - phrases.len() {
        0 => format!("The plan is {dinners}."),
        1 => format!("The plan is {dinners}. There is 1 other meal."),
        others => format!("The plan is {dinners}. There are {others} other meals."),
    }
}

pub fn get(home: &Household, input: Span) -> Result<Answer<Planned>> {
    let from = home.date_or_today(input.from.as_deref())?;
    let today = home.today();
    let days = input.days.unwrap_or(7);
    let meals = Meal::between(home, from, last_day(from, days, limits::PLAN_DAYS)?)?;
    let spoken = match (meals.as_slice(), days) {
        ([], 1) => format!("Nothing is planned {}.", dates::spoken(from, today)),
        ([], _) => format!("Nothing is planned for those {days} days."),
        _ => say(&meals, today),
    };
    let findings = Meal::allergies(home, &meals)?;
    Ok(Answer {
        spoken: findings.spoken_after(spoken),
        fields: Planned {
            allergy_warnings: findings.listed(),
            today: today.to_string(),
            plan: meals.iter().map(Meal::shown).collect(),
        },
    })
}
