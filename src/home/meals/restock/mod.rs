//! `restock_for_meals`: what the planned meals need, less what is in the pantry and on the list.

mod buying;
mod family;
mod questions;
mod report;
pub mod surplus;
mod tally;

use crate::plan::Entry;
use crate::{
    foods::food::Food,
    home::{list::habits::Habit, pantry::stock::Level},
    values::speech,
};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Meal, eating, meal_plan};
use crate::{
    foods::unit::Amount,
    home::{
        household::Household,
        list::{
            lines::{Line, Listed},
            shopping::Shopping,
        },
    },
    values::{Error, Result, dates, limits},
};
use family::Family;
use questions::{Question, Why};
use report::{Addition, Row};
use tally::Tally;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// 1 to 14, default 2
    pub days: Option<u32>,
    pub from: Option<String>,
    /// Names to leave out
    pub skip: Option<Vec<String>>,
    /// Names from checkFirst that are at home
    pub have: Option<Vec<String>>,
    pub drop_unneeded: Option<bool>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Restocked {
    added: Vec<Row>,
    already_listed: Vec<Row>,
    unit_conflicts: Vec<Row>,
    coverage: Vec<Row>,
    /// Lines of `added` that a glance at home might spare. The first five are spoken.
    check_first: Vec<Question>,
    /// Lines that no meal needs any more. They stay, without drop_unneeded.
    unneeded_lines: Vec<String>,
    #[serde(skip)]
    additions: Vec<Addition>,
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
        .filter(|meal| meal.is_to_come(from))
        .collect();
    home.want_rows(meals.iter().flat_map(Entry::rows))?;
    let mut shopping = Shopping::of(home)?;
    shopping.put_away_old_ticks(home)?;
    if let Some(day) = home.take_earliest_arrival() {
        eating::eat_again_since(home, day)?;
        shopping = Shopping::of(home)?;
    }
    let answers = input.have.unwrap_or_default();
    questions::settle(home, &mut shopping, &meals, &answers)?;
    let mut result = Restocked::default();
    let drops_unneeded = input.drop_unneeded == Some(true);
    for surplus in surplus::find(home, &shopping, &meals)? {
        if surplus.needed.is_none() {
            result.unneeded_lines.push(surplus.listed.line.name.clone());
        }
        if drops_unneeded {
            surplus.drop(home, &mut shopping)?;
        }
    }
    let skipped = input.skip.unwrap_or_default();
    let mut families = family::gather(home, &shopping, &meals)?;
    family::skip(home, &shopping.foods, &mut families, &skipped)?;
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
    add_regular_buys(home, &mut shopping, from, &skipped, &mut result)?;
    report::say_additions(home, std::mem::take(&mut result.additions));
    report::comment(home, &meals, &families, &result);
    if !drops_unneeded && !result.unneeded_lines.is_empty() {
        home.remark(format!(
            "I can also take off {}, which no meal needs now.",
            speech::some(&result.unneeded_lines, 2)
        ));
    }
    if input.days.is_none() && !meals.is_empty() {
        report::mention_later_meals(home, last)?;
    }
    questions::in_order_of_asking(&mut result.check_first);
    // One answer settles it. The rest stay on the list.
    if answers.is_empty() {
        questions::ask(home, &result.check_first);
    }

    let today = home.today();
    if from > today
        && Meal::between(home, today, dates::plus_days(from, -1))?
            .iter()
            .any(|meal| meal.is_to_come(today) && meal.takes_ingredients())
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
    let question = Question::about(shopping, family, &tally, home.today());
    let is_likely_there = question
        .as_ref()
        .is_some_and(|question| question.why == Why::Cupboard);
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
        ..Line::default()
    };
    let same = shopping
        .list
        .lines
        .iter()
        .filter(|listed| listed.food.identity == tally.food.identity)
        .cloned();
    let (bought, open): (Vec<_>, Vec<_>) = same.partition(|listed| listed.line.checked);
    for listed in bought {
        shopping.put_away(home, &listed)?;
    }
    result.check_first.extend(question);
    let listed = Listed {
        line,
        food: tally.food,
    };
    result.note_addition(shopping, &listed, row, is_likely_there);
    shopping.merge(home, open, listed)
}

impl Restocked {
    fn note_addition(
        &mut self,
        shopping: &Shopping,
        listed: &Listed,
        row: Row,
        is_likely_there: bool,
    ) {
        let buy = shopping.purchase(listed).view(&listed.line.name);
        self.additions.push(Addition {
            phrase: buy.text.clone(),
            gist: listed.gist(),
            is_likely_there,
        });
        self.added.push(Row {
            buy: Some(buy),
            ..row
        });
    }
}

fn add_regular_buys(
    home: &mut Household,
    shopping: &mut Shopping,
    day: Date,
    skipped: &[String],
    result: &mut Restocked,
) -> Result<()> {
    let habits = shopping.habits.likeliest_first(day).into_iter();
    let due: Vec<Habit> = habits.filter(|habit| habit.is_due(day)).cloned().collect();
    for habit in due {
        let food = shopping.foods.food(&habit.name);
        let is_it = |other: &Food| other.suits(&food);
        // Counted today, as by `have`, it has been seen to.
        let is_seen_to = shopping.list.lines.iter().any(|listed| is_it(&listed.food))
            || skipped.iter().any(|name| is_it(&shopping.foods.food(name)))
            || shopping.pantry.stocks.iter().any(|stock| {
                is_it(&stock.food)
                    && stock.item.noted == Some(home.today())
                    && stock.item.level == Some(Level::Plenty)
            });
        if is_seen_to || shopping.foods.is_never_bought(&food) {
            continue;
        }
        let row = Row::of_regular_buy(&habit.name, habit.buy_every_days.unwrap_or_default());
        let line = Line {
            name: habit.name,
            wanted: true,
            ..Line::default()
        };
        let listed = Listed { line, food };
        result.note_addition(shopping, &listed, row, false);
        shopping.list.save(home, None, listed)?;
    }
    Ok(())
}
