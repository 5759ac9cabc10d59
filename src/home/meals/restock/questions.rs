//! What a restock asks about at home, and what it does with the answers.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    family::{self, Family},
    tally::{self, Tally},
};
use crate::{
    foods::{food::Food, unit::Amount},
    home::{
        household::Household,
        list::{lines::Listed, shopping::Shopping},
        meals::Meal,
        pantry::{ageing, stock::Lot},
    },
    values::{Result, limits, speech, text},
};

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    /// Most cupboards hold it, and this pantry has never recorded it.
    Cupboard,
    /// The pantry has it, past its estimated date.
    Doubtful,
}

#[derive(Serialize, JsonSchema)]
pub struct Question {
    pub name: String,
    pub why: Why,
}

/// Whether a glance at home might spare this new line.
pub fn why_to_check(shopping: &Shopping, family: &Family, tally: &Tally) -> Option<Why> {
    if family
        .doubtful
        .iter()
        .any(|stock| stock.food.suits(&tally.food))
    {
        return Some(Why::Doubtful);
    }
    let is_staple = tally.food.facts.is_some_and(|facts| facts.is_staple());
    let is_known_here = family.stocks_for(&tally.food).next().is_some()
        || family.lines_for(&tally.food).next().is_some()
        || shopping
            .habits
            .get(&tally.food)
            .is_some_and(|habit| habit.last_bought.is_some());
    (is_staple && !is_known_here).then_some(Why::Cupboard)
}

/// Cupboard foods come first, since each is asked about only once. Then the doubtful, from those that
/// are least far past their dates and so the likeliest to be there.
pub fn in_order_of_asking(shopping: &Shopping, questions: &mut [Question], today: Date) {
    questions.sort_by_cached_key(|question| {
        let food = shopping.foods.food(&question.name);
        let stocks = shopping
            .pantry
            .stocks
            .iter()
            .filter(|stock| stock.food.suits(&food));
        let last_days = stocks.flat_map(|stock| {
            stock
                .item
                .lots
                .iter()
                .map(|lot| lot.use_by)
                .chain([stock.item.use_by])
        });
        let days_past = last_days
            .flatten()
            .max()
            .map_or(0, |day| crate::values::dates::days_between(day, today));
        let per_cent_past = 100 * days_past / i64::from(food.days().unwrap_or(1));
        (question.why == Why::Doubtful, per_cent_past)
    });
}

pub fn ask(home: &mut Household, questions: &[Question]) {
    let asked = || questions.iter().take(limits::SPOKEN_ITEMS);
    let names = |why: Why| -> Vec<&String> {
        asked()
            .filter(|question| question.why == why)
            .map(|question| &question.name)
            .collect()
    };
    let cupboard = names(Why::Cupboard);
    if !cupboard.is_empty() {
        home.remark(format!(
            "Do you already have {}?",
            speech::choices(&cupboard)
        ));
    }
    let doubtful = names(Why::Doubtful);
    if !doubtful.is_empty() {
        home.remark(format!(
            "You had {} a while ago. Is any still good?",
            speech::list(&doubtful)
        ));
    }
}

/// The food that a name in `have` means: one that the meals need, by any part of its name, or itself.
fn meant(shopping: &Shopping, families: &[Family], given: &str) -> Result<(String, Food)> {
    let name = text::name(given)?;
    let food = shopping.foods.food(&name);
    let needs = families
        .iter()
        .filter_map(|family| family.needs.first())
        .map(|(_, need)| need);
    if food.facts.is_none()
        && let Some(need) = text::find(&name, needs, |need| &need.name)?
    {
        return Ok((need.name.clone(), need.food.clone()));
    }
    Ok((name, food))
}

/// Records that there is as much as the meals need of one food.
fn note_there(
    home: &mut Household,
    shopping: &mut Shopping,
    name: &str,
    lacking: Option<&Tally>,
) -> Result<()> {
    let today = home.today();
    let mut stock = shopping
        .pantry
        .exact_or_new(&shopping.foods, lacking.map_or(name, |tally| &tally.name));
    let short = lacking.and_then(|tally| tally.measure.as_ref().zip(Some(&tally.short)));
    match short.filter(|(_, short)| !short.is_negligible()) {
        // Fresh food is taken for just enough, so that it is bought again for the meals after these.
        Some((measure, short))
            if ageing::is_fresh(&stock.food)
                && lacking.is_some_and(|tally| tally.size.is_none()) =>
        {
            let amount = Amount {
                quantity: short.clone(),
                unit: measure.unit.clone(),
            };
            stock.receive(home, &shopping.foods, Lot::of(amount), today)?;
        }
        // Cupboard food is taken for that and a usual pack, which the meals then use up.
        short => {
            let pack = stock
                .food
                .figures
                .and_then(|figures| figures.grams_in(figures.sold_by()?.as_str()));
            let needed = short
                .and_then(|(measure, short)| measure.grams(short))
                .unwrap_or_default();
            stock.note_plenty(pack.map(|grams| &grams + &needed), today);
        }
    }
    shopping.pantry.save(home, stock)
}

/// Applies `have`, and takes off the list what was there only for meals.
pub fn settle(
    home: &mut Household,
    shopping: &mut Shopping,
    meals: &[Meal],
    names: &[String],
) -> Result<()> {
    limits::at_most(names.len(), limits::EDITS, "foods that you have")?;
    if names.is_empty() {
        return Ok(());
    }
    let today = home.today();
    let families = family::gather(home, shopping, meals)?;
    let had = names
        .iter()
        .map(|name| meant(shopping, &families, name))
        .collect::<Result<Vec<_>>>()?;
    for mut stock in shopping.pantry.stocks.clone() {
        if stock.item.is_doubtful(today) && had.iter().any(|(_, food)| stock.food.suits(food)) {
            stock.item.renew(&stock.food, today);
            shopping.pantry.save(home, stock)?;
        }
    }
    let is_spared = |listed: &&Listed| {
        !listed.line.checked
            && !listed.line.wanted
            && had.iter().any(|(_, food)| listed.food.suits(food))
    };
    for listed in shopping
        .list
        .lines
        .iter()
        .filter(is_spared)
        .cloned()
        .collect::<Vec<_>>()
    {
        home.did(("take", "took"), &listed.line.name, "off the list");
        shopping.list.take(home, &listed.line)?;
    }

    let families = family::gather(home, shopping, meals)?;
    let mut noted = Vec::new();
    for (name, food) in &had {
        if noted.contains(&name) {
            continue;
        }
        noted.push(name);
        let family = families.iter().find(|family| family.key == food.family);
        let (tallies, _) = family
            .map(|family| tally::serve(&shopping.foods, family))
            .unwrap_or_default();
        let mut lacking = tallies
            .iter()
            .filter(|tally| tally.food.suits(food) && tally.is_short())
            .peekable();
        let is_recorded = shopping.pantry.stocks.iter().any(|stock| {
            stock.food.suits(food)
                && stock.item.has_some(today)
                && !stock.is_low(&shopping.foods, today)
        });
        if lacking.peek().is_none() && !is_recorded {
            note_there(home, shopping, name, None)?;
        }
        for tally in lacking {
            note_there(home, shopping, name, Some(tally))?;
        }
    }
    home.did(
        ("note", "noted"),
        format!("that you have {}", speech::some(&noted, 3)),
        "",
    );
    Ok(())
}
