//! `restock_for_meals`: what the planned meals need, less what is in the pantry and on the list.

mod buying;
mod family;
mod report;
mod tally;

use crate::plan::Entry;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::meal_plan::{self, Meal};
use crate::{
    foods::unit::Amount,
    home::{
        household::Household,
        list::{
            groceries::Shopping,
            lines::{Line, Listed},
        },
    },
    values::{Error, Result, dates, limits},
};
use family::Family;
use report::Row;
use tally::Tally;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// 1 to 14, default 2
    pub days: Option<u32>,
    pub from: Option<String>,
    /// Names to leave out
    pub skip: Option<Vec<String>>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Restocked {
    added: Vec<Row>,
    already_listed: Vec<Row>,
    unit_conflicts: Vec<Row>,
    coverage: Vec<Row>,
}

pub fn restock(home: &mut Household, input: Request) -> Result<Restocked> {
    let from = home.date_or_today(input.from.as_deref())?;
    if from < home.today() {
        return Err(Error::invalid(
            "That day has passed. Start from today or a later day.",
        ));
    }
    let last = meal_plan::last_day(from, input.days.unwrap_or(2), limits::RESTOCK_DAYS)?;
    let meals: Vec<Meal> = Meal::between(home, from, last)?
        .into_iter()
        .filter(|meal| !meal.cooked)
        .collect();
    home.want_rows(meals.iter().flat_map(Entry::rows))?;
    let mut shopping = Shopping::of(home)?;
    let mut families = family::gather(home, &shopping, &meals)?;
    family::skip(
        home,
        &shopping.foods,
        &mut families,
        &input.skip.unwrap_or_default(),
    )?;
    let mut result = Restocked::default();
    for family in &families {
        let (mut tallies, left) = tally::serve(&shopping.foods, family);
        buying::add_staples(&shopping.foods, family, &left, last, &mut tallies);
        for tally in tallies {
            list_shortfall(
                home,
                &mut shopping,
                family,
                tally,
                (from, last),
                &mut result,
            )?;
        }
    }
    report::comment(home, &meals, &families, &result);
    let today = home.today();
    if from > today
        && Meal::between(home, today, dates::plus_days(from, -1))?
            .iter()
            .any(|meal| !meal.cooked && meal.recipe.is_some())
    {
        home.warn(
            "Earlier meals may use some of the same stock. Start from today to count them too.",
        );
    }
    Ok(result)
}

/// Reports one tally, and puts what it lacks on the list.
fn list_shortfall(
    home: &mut Household,
    shopping: &mut Shopping,
    family: &Family,
    mut tally: Tally,
    days: (Date, Date),
    result: &mut Restocked,
) -> Result<()> {
    let is_measured = !tally.short.is_negligible();
    if is_measured {
        buying::round_up(&shopping.foods, family, &mut tally);
    }
    let row = Row::of(&shopping.foods, family, &tally, days);
    if let Some((held, wanted)) = tally.conflict.as_ref().filter(|_| is_measured) {
        let reason = format!(
            "I can't convert {} to {}, so it covers nothing.",
            held.of(&tally.name),
            wanted.as_str()
        );
        home.warn(&reason);
        result.unit_conflicts.push(Row {
            reason,
            ..row.clone()
        });
    }
    if !tally.meals.is_empty() {
        result.coverage.push(row.clone());
    }
    if !tally.is_short() {
        let leans_on_list = tally.leans_on_list
            || (tally.is_staple && family.lines_for(&tally.food).next().is_some());
        result.already_listed.extend(leans_on_list.then_some(row));
        return Ok(());
    }
    let amount = tally.measure.filter(|_| is_measured).map(|measure| Amount {
        quantity: tally.short,
        unit: measure.unit,
    });
    let line = Line {
        name: tally.name,
        amount,
        size: tally.size,
        checked: false,
        meals: tally.meals,
        wanted: tally.is_staple,
    };
    let same = shopping
        .list
        .lines
        .iter()
        .filter(|listed| listed.food.identity == tally.food.identity)
        .cloned();
    let (bought, open): (Vec<_>, Vec<_>) = same.partition(|listed| listed.line.checked);
    for listed in bought {
        shopping.put_away_as_listed(home, &listed)?;
    }
    home.did(("add", "added"), line.phrase(), "to the list");
    result.added.push(row);
    shopping.merge(
        home,
        open,
        Listed {
            line,
            food: tally.food,
        },
    )
}
