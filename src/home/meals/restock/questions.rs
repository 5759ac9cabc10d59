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
        pantry::{
            ageing,
            stock::{Lot, Stock},
        },
    },
    values::{Result, dates, limits, speech, text},
};

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    /// Most cupboards hold it, and this pantry has never recorded it.
    Cupboard,
    /// The pantry had it, and some may be left.
    Doubtful,
}

#[derive(Serialize, JsonSchema)]
pub struct Question {
    pub name: String,
    pub why: Why,
    /// Roughly how likely the answer is to be yes, from 0 to 1.
    #[serde(skip)]
    chance: f64,
}

impl Question {
    /// `None` unless a glance at home might spare this new line.
    pub fn about(shopping: &Shopping, family: &Family, tally: &Tally, today: Date) -> Option<Self> {
        let question = |why: Why, chance: f64| Self {
            name: tally.name.clone(),
            why,
            chance,
        };
        let stocks = || family.stocks_for(&tally.food);

        let doubtful: Vec<&Stock> = family
            .doubtful
            .iter()
            .filter(|stock| stock.food.suits(&tally.food))
            .collect();
        if !doubtful.is_empty() {
            let chances = doubtful
                .iter()
                .map(|stock| chance_of_enough(shopping, stock, tally, today));
            return Some(question(Why::Doubtful, chances.fold(0.0, f64::max)));
        }
        let is_staple = tally.food.facts.is_some_and(|facts| facts.is_staple());
        if !is_staple && stocks().any(|stock| stock.item.may_have_more()) {
            return Some(question(Why::Doubtful, 0.4));
        }
        let is_known_here = stocks().next().is_some()
            || family.lines_for(&tally.food).next().is_some()
            || shopping
                .habits
                .get(&tally.food)
                .is_some_and(|habit| habit.last_bought.is_some());
        (is_staple && !is_known_here).then(|| question(Why::Cupboard, 1.0))
    }
}

/// Likelier the more the record holds against what is wanted, and the less far that is past its estimate.
fn chance_of_enough(shopping: &Shopping, stock: &Stock, tally: &Tally, today: Date) -> f64 {
    let in_its_measure = |lot: &Lot| {
        let held = stock
            .measure(&shopping.foods, &lot.amount.unit)
            .convert(&lot.amount.quantity, tally.measure.as_ref()?)?;
        Some(held.quantity.number())
    };
    let held: f64 = stock.item.lots.iter().filter_map(in_its_measure).sum();
    let is_enough = match stock.item.level {
        Some(_) => 0.5,
        None => held / (held + tally.required.number()).max(f64::MIN_POSITIVE),
    };
    let last_day = stock
        .item
        .lots
        .iter()
        .map(|lot| lot.use_by)
        .chain([stock.item.use_by])
        .flatten()
        .max();
    let days_past = last_day.map_or(0, |day| dates::days_between(day, today).max(0));
    let lives_past = days_past as f64 / f64::from(stock.food.days().unwrap_or(1));
    is_enough * (1.0 - 2.0 * lives_past).max(0.0)
}

/// Only a few are spoken, so those that are likeliest to spare a line come first.
pub fn in_order_of_asking(questions: &mut [Question]) {
    questions.sort_by(|one, other| other.chance.total_cmp(&one.chance));
}

pub fn ask(home: &mut Household, questions: &[Question]) {
    let asked: Vec<&Question> = questions.iter().take(limits::SPOKEN_ITEMS).collect();
    let names: Vec<&String> = asked.iter().map(|question| &question.name).collect();
    if asked.iter().any(|question| question.why == Why::Doubtful) {
        home.insist(format!(
            "Do you still have enough {}?",
            speech::choices(&names)
        ));
    } else if !asked.is_empty() {
        home.insist(format!("Do you already have {}?", speech::choices(&names)));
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
    let short = short.filter(|(_, short)| !short.is_negligible());
    let needed = short
        .and_then(|(measure, short)| measure.grams(short))
        .unwrap_or_default();
    let pack = stock
        .food
        .figures
        .and_then(|figures| figures.grams_in(figures.sold_by()?.as_str()));
    let is_cupboard_food = stock.food.facts.is_some_and(|facts| facts.is_staple());
    let lasts_many_meals = !ageing::is_fresh(&stock.food)
        && (is_cupboard_food
            || pack
                .as_ref()
                .is_none_or(|pack| *pack >= &needed * &8.into()));
    match short.filter(|_| !lasts_many_meals && lacking.is_some_and(|tally| tally.size.is_none())) {
        // It is taken for just enough, so that it is listed again for the meals after these.
        Some((measure, short)) => {
            let amount = Amount {
                quantity: short.clone(),
                unit: measure.unit.clone(),
            };
            stock.receive(home, &shopping.foods, Lot::of(amount), today)?;
        }
        // An open jar is half full, on average. The meals then use that up.
        None => stock.note_plenty(pack.map(|grams| &(&grams / &2.into()) + &needed), today),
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
            stock.item.renew_for_a_week(&stock.food, today);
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
