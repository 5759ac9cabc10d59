//! `mealplan_get`.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Meal, meal::MealView};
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

pub fn get(home: &Household, input: Span) -> Result<Answer<Planned>> {
    let from = home.date_or_today(input.from.as_deref())?;
    let today = home.today();
    let days = input.days.unwrap_or(7);
    let meals = Meal::between(home, from, last_day(from, days, limits::PLAN_DAYS)?)?;
    let spoken = match (meals.as_slice(), days) {
        ([], 1) => format!("Nothing is planned {}.", dates::spoken(from, today)),
        ([], _) => format!("Nothing is planned for those {days} days."),
        _ => format!(
            "The plan is {}.",
            speech::list(
                &meals
                    .iter()
                    .map(|meal| meal.phrase(today))
                    .collect::<Vec<_>>()
            )
        ),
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
