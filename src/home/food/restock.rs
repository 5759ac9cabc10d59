//! `restock_for_meals`: what the planned meals need, less what is in the pantry and on the list.

use std::collections::BTreeMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    foods::Food,
    groceries::Shopping,
    list::{Line, Listed},
    meals::{self, Meal},
    measure::{Measure, estimate_warning},
    pantry::{Level, Lot, PantryItem, Stock},
    requirements::{Requirement, Shortage},
    unit::{Amount, Dimension, Unit},
};
use crate::home::{Error, Household, Quantity, Result, dates, limits, speech, text};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// 1 to 14, default 2
    days: Option<u32>,
    from: Option<String>,
    /// Names to leave out
    skip: Option<Vec<String>>,
}

/// One food. Every quantity is in `unit`; null means that it is not measured.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    name: String,
    /// What is added to the list.
    quantity: Option<f64>,
    unit: Option<Unit>,
    reason: String,
    required_quantity: Option<f64>,
    pantry_quantity: Option<f64>,
    listed_quantity: Option<f64>,
    resulting_list_quantity: Option<f64>,
    /// A typical density or piece weight went into these figures.
    estimated: bool,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Restocked {
    added: Vec<Row>,
    already_listed: Vec<Row>,
    unit_conflicts: Vec<Row>,
    coverage: Vec<Row>,
}

/// Needs for one food whose amounts can be added together.
struct Tally {
    name: String,
    food: Food,
    /// The listed line's, else the first recipe's. `None` when nothing is measured.
    measure: Option<Measure>,
    size: Option<Amount>,
    meals: BTreeMap<String, String>,
    required: Quantity,
    /// What the pantry leaves wanting, and then what the list does too.
    after_pantry: Quantity,
    short: Quantity,
    is_missing: bool,
    is_staple: bool,
    estimated: bool,
    unconvertible: Vec<Amount>,
}

impl Tally {
    fn new(name: &str, food: &Food, measure: Option<Measure>, size: Option<Amount>) -> Self {
        Self {
            name: name.to_owned(),
            food: food.clone(),
            measure,
            size,
            meals: BTreeMap::new(),
            required: Quantity::default(),
            after_pantry: Quantity::default(),
            short: Quantity::default(),
            is_missing: false,
            is_staple: false,
            estimated: false,
            unconvertible: Vec::new(),
        }
    }

    fn is_short(&self) -> bool {
        self.is_missing || !self.short.is_negligible()
    }
}

/// Everything about one family of foods, as it was before the restock.
#[derive(Default)]
struct Family<'a> {
    needs: Vec<(&'a Meal, Requirement)>,
    stocks: Vec<Stock>,
    lines: Vec<Listed>,
}

pub fn restock(home: &mut Household, input: Request) -> Result<Restocked> {
    let from = home.date_or_today(input.from.as_deref())?;
    if from < home.today() {
        return Err(Error::invalid("That day has passed. Start from today or a later day."));
    }
    let last = meals::last_day(from, input.days.unwrap_or(2), limits::RESTOCK_DAYS)?;
    let meals: Vec<Meal> = Meal::between(home, from, last)?.into_iter().filter(|meal| !meal.cooked).collect();
    home.want_rows(meals.iter().filter_map(|meal| meal.recipe.as_ref()))?;
    let mut shopping = Shopping::of(home)?;
    let mut families = gather(home, &shopping, &meals)?;
    skip(home, &shopping, &mut families, &input.skip.unwrap_or_default())?;
    let mut result = Restocked::default();
    for family in &families {
        let (mut tallies, left) = tally(&shopping, family);
        add_staple(&shopping, family, &left, last, &mut tallies);
        for tally in tallies {
            settle(home, &mut shopping, family, tally, (from, last), &mut result)?;
        }
    }
    comment(home, &meals, from, &result)?;
    Ok(result)
}

/// Groups needs, stock and lines by family: the meals' foods in the order of the recipes, then the rest of the pantry.
fn gather<'a>(home: &Household, shopping: &Shopping, meals: &'a [Meal]) -> Result<Vec<Family<'a>>> {
    let mut families: BTreeMap<String, (usize, Family)> = BTreeMap::new();
    fn family<'f, 'a>(families: &'f mut BTreeMap<String, (usize, Family<'a>)>, food: &Food) -> &'f mut Family<'a> {
        let order = families.len();
        &mut families.entry(food.family.clone()).or_insert_with(|| (order, Family::default())).1
    }
    for meal in meals {
        let is_at_hand = |food: &Food| {
            shopping.pantry.has_some(food, meal.date) || shopping.list.lines.iter().any(|l| l.food.family == food.family)
        };
        for ingredient in meal.read_recipe(home)?.iter().flat_map(|recipe| &recipe.ingredients) {
            for requirement in Requirement::of(&shopping.foods, ingredient, is_at_hand) {
                family(&mut families, &requirement.food.clone()).needs.push((meal, requirement));
            }
        }
    }
    for stock in &shopping.pantry.stocks {
        if stock.item.low_at.is_some() || stock.item.level.is_some() || families.contains_key(&stock.food.family) {
            family(&mut families, &stock.food).stocks.push(stock.clone());
        }
    }
    for listed in &shopping.list.lines {
        if let Some((_, family)) = families.get_mut(&listed.food.family) {
            family.lines.push(listed.clone());
        }
    }
    let mut ordered: Vec<_> = families.into_values().collect();
    ordered.sort_by_key(|(order, _)| *order);
    Ok(ordered.into_iter().map(|(_, family)| family).collect())
}

impl Family<'_> {
    /// The household's own name for the food, where it has one.
    fn name(&self) -> &str {
        let first = self.needs.first().map(|(_, need)| need);
        let own = self.stocks.iter().find(|stock| first.is_none_or(|need| need.food.identity == stock.food.identity));
        let listed = self.lines.first().map(|listed| &listed.line.name);
        listed.or(own.map(|stock| &stock.item.name)).or(first.map(|need| &need.name)).map_or("", String::as_str)
    }

    fn key(&self) -> Option<&String> {
        self.needs.first().map(|(_, need)| &need.food.family).or(self.stocks.first().map(|stock| &stock.food.family))
    }

    fn line_measure(&self, shopping: &Shopping, listed: &Listed) -> Option<Measure> {
        let unit = &listed.line.amount.as_ref()?.unit;
        let pack = self.stocks.iter().find_map(|stock| stock.item.pack.as_ref());
        Some(match &listed.line.size {
            Some(size) => shopping.foods.measure(&listed.food, unit, Some(size)),
            None => shopping.foods.measure_packed(&listed.food, unit, pack),
        })
    }
}

fn skip(home: &mut Household, shopping: &Shopping, families: &mut Vec<Family>, names: &[String]) -> Result<()> {
    limits::at_most(names.len(), limits::EDITS, "names to skip")?;
    for name in names {
        let name = text::name(name)?;
        let key = shopping.foods.food(&name).family;
        let found = match families.iter().position(|family| family.key() == Some(&key)) {
            Some(exact) => Some(exact),
            None => text::find(&name, families.iter().enumerate(), |(_, family)| family.name())?.map(|(index, _)| index),
        };
        match found {
            Some(index) => drop(families.remove(index)),
            None => home.warn(format!("These meals don't call for {name}, so there was nothing to skip.")),
        }
    }
    Ok(())
}

/// Serves each meal in turn from the pantry and then from the list. Returns the tallies, and the stock that is left.
fn tally(shopping: &Shopping, family: &Family) -> (Vec<Tally>, Vec<Stock>) {
    let foods = &shopping.foods;
    let mut left = family.stocks.clone();
    let mut listed: Vec<(Measure, Amount)> =
        family.lines.iter().filter_map(|l| family.line_measure(shopping, l).zip(l.line.amount.clone())).collect();
    let mut tallies: Vec<Tally> = Vec::new();
    let name = family.name();
    let food = foods.food(name);
    // An unmeasured need rides on a measured one of the same food, so the measured ones go first.
    let (measured, unmeasured): (Vec<_>, Vec<_>) =
        family.needs.iter().filter(|n| !n.1.optional).partition(|n| n.1.amount.is_some());
    for (meal, need) in measured.into_iter().chain(unmeasured) {
        let own = need.measure(foods);
        let fits = |measure: &Measure| own.as_ref().is_none_or(|own| own.convert(&1.into(), measure).is_some());
        let index = tallies.iter().position(|tally| tally.measure.as_ref().is_none_or(fits)).unwrap_or_else(|| {
            let open_first = family.lines.iter().filter(|l| !l.line.checked).chain(&family.lines);
            let line =
                open_first.filter_map(|l| Some((family.line_measure(shopping, l)?, l.line.size.clone()))).find(|(m, _)| fits(m));
            let (measure, size) =
                line.map_or_else(|| (first_measure(shopping, &food, need), need.size.clone()), |(m, size)| (Some(m), size));
            tallies.push(Tally::new(name, &food, measure, size));
            tallies.len() - 1
        });
        let Some(tally) = tallies.get_mut(index) else { continue };
        tally.meals.insert(meal.key(), meal.title.clone());
        let mut before = family.stocks.clone();
        let stocks = if own.is_some() { &mut left } else { &mut before };
        let (shortage, drawn) = need.draw(foods, &mut stocks.iter_mut().collect::<Vec<_>>(), meal.date);
        tally.is_missing |= shortage == Some(Shortage::Some) && family.lines.is_empty();
        let (Some(own), Some(amount), Some(into)) = (own, &need.amount, tally.measure.clone()) else { continue };
        let Some(unit) = own.convert(&1.into(), &into) else { continue };
        let mut short = drawn.short.clone();
        tally.unconvertible.extend(drawn.unconvertible);
        for (measure, on_list) in listed.iter_mut().filter(|_| !drawn.short.is_negligible()) {
            match measure.convert(&on_list.quantity, &own) {
                Some(held) => {
                    on_list.quantity = &on_list.quantity * &(&(&held.quantity - &short) / &held.quantity);
                    short = &short - &held.quantity;
                }
                None => tally.unconvertible.push(on_list.clone()),
            }
        }
        tally.required = &tally.required + &(&amount.quantity * &unit.quantity);
        tally.after_pantry = &tally.after_pantry + &(&drawn.short * &unit.quantity);
        tally.short = &tally.short + &(&short * &unit.quantity);
        tally.estimated |= unit.estimated || drawn.estimated;
    }
    (tallies, left)
}

/// The first recipe's unit, as it applies to the name that the line will have: 2 "garlic cloves" are 2 cloves of "garlic".
fn first_measure(shopping: &Shopping, listed_as: &Food, need: &Requirement) -> Option<Measure> {
    let unit = &need.amount.as_ref()?.unit;
    let renamed =
        need.food.counted_in.as_ref().filter(|counted| unit.is_each() && listed_as.counted_in.as_ref() != Some(counted));
    let food = if unit.is_each() && need.food.counted_in.is_none() { &need.food } else { listed_as };
    let whole = Unit::known("head").map(|(unit, _)| unit).filter(|_| food.counted_in != listed_as.counted_in);
    Some(shopping.foods.measure(listed_as, renamed.or(whole.as_ref()).unwrap_or(unit), need.size.as_ref()))
}

/// A staple that is low, or will be after the meals, adds one shopping unit unless it is listed or its shortfall is larger.
fn add_staple(shopping: &Shopping, family: &Family, left: &[Stock], last: Date, tallies: &mut Vec<Tally>) {
    let foods = &shopping.foods;
    let has_plenty = |stock: &Stock| stock.item.level_on(last) == Some(Level::Plenty);
    for stock in left.iter().filter(|stock| stock.is_low(foods, last) && !has_plenty(stock)) {
        let unit = shopping_unit(&stock.item);
        let measure = unit.as_ref().map(|amount| stock.measure(foods, &amount.unit));
        let is_main = left.len() == 1 || foods.food(family.name()).identity == stock.food.identity;
        let fits = |tally: &Tally| {
            is_main && (tally.is_short() || measure.is_none() || tally.measure.is_some() || !family.lines.is_empty())
        };
        let index = tallies.iter().position(fits).unwrap_or_else(|| {
            tallies.push(Tally::new(&stock.item.name, &stock.food, measure.clone(), None));
            tallies.len() - 1
        });
        let Some(tally) = tallies.get_mut(index) else { continue };
        tally.is_staple = true;
        if family.lines.iter().any(|listed| is_main || listed.food.identity == stock.food.identity) {
            continue;
        }
        let (Some(unit), Some(measure)) = (unit, measure) else {
            tally.is_missing = true;
            continue;
        };
        let converted = tally.measure.as_ref().and_then(|into| measure.convert(&unit.quantity, into));
        if converted.is_none_or(|staple| staple.quantity > tally.short) {
            restate(tally, measure);
            (tally.short, tally.name, tally.food) = (unit.quantity, stock.item.name.clone(), stock.food.clone());
        }
    }
}

fn shopping_unit(item: &PantryItem) -> Option<Amount> {
    let unit = item.low_at.as_ref().map_or(&item.unit, |low| &low.unit);
    let is_counted = unit.dimension() == Dimension::Count && (item.low_at.is_some() || !unit.is_each());
    let one = is_counted.then(|| Amount { quantity: 1.into(), unit: unit.clone() });
    item.pack
        .as_ref()
        .map(|pack| pack.holds.clone())
        .or(one)
        .or_else(|| item.low_at.clone().filter(|low| !low.quantity.is_zero()))
}

/// Puts a tally's figures in another measure. Returns false, and zeroes them, if they cannot be converted.
fn restate(tally: &mut Tally, into: Measure) -> bool {
    let factor = tally.measure.as_ref().and_then(|own| own.convert(&1.into(), &into));
    let times = factor.as_ref().map(|factor| factor.quantity.clone()).unwrap_or_default();
    (tally.required, tally.after_pantry, tally.short) =
        (&tally.required * &times, &tally.after_pantry * &times, &tally.short * &times);
    tally.estimated |= factor.as_ref().is_some_and(|factor| factor.estimated);
    (tally.measure, tally.size) = (Some(into), None);
    factor.is_some()
}

/// Rounds a shortfall up to what can be bought: whole packs, else whole pieces.
fn round_up(shopping: &Shopping, family: &Family, tally: &mut Tally) {
    let Some(own) = tally.measure.clone() else { return };
    let packed = family.stocks.iter().find_map(|stock| {
        let pack = stock.item.pack.as_ref()?;
        let pack_measure = stock.measure(&shopping.foods, &pack.holds.unit);
        let in_own = pack_measure.convert(&pack.holds.quantity, &own)?;
        let pantry_measure = stock.measure(&shopping.foods, &stock.item.unit);
        let exact = pack_measure.convert(&pack.holds.quantity, &pantry_measure).filter(|held| !held.estimated);
        Some(match exact {
            _ if family.lines.iter().any(|listed| !listed.line.checked && listed.line.amount.is_some()) => {
                (own.clone(), in_own.tidy())
            }
            Some(held) => (pantry_measure, held.quantity),
            None => (pack_measure, pack.holds.quantity.clone()),
        })
    });
    if let Some((measure, step)) = packed {
        if measure.unit != own.unit {
            restate(tally, measure);
        }
        tally.short = tally.short.round_up_to(&step);
    }
    if tally.measure.as_ref().is_some_and(Measure::is_counted) {
        tally.short = (&tally.short - &Quantity::ratio(1, 1001)).round_up_to(&1.into());
    } else if tally.estimated {
        tally.short = tally.short.round_up_to(&Quantity::ratio(1, 1000));
    }
}

fn settle(
    home: &mut Household,
    shopping: &mut Shopping,
    family: &Family,
    mut tally: Tally,
    days: (Date, Date),
    result: &mut Restocked,
) -> Result<()> {
    let is_measured = !tally.short.is_negligible();
    if is_measured {
        round_up(shopping, family, &mut tally);
    }
    let row = row(shopping, family, &tally, days);
    if tally.estimated {
        home.warn(estimate_warning(&tally.name));
    }
    if let (Some(held), Some(measure), true) = (tally.unconvertible.first(), &tally.measure, is_measured) {
        let reason = format!("I can't convert {} to {}, so it covers nothing.", held.of(&tally.name), measure.unit.as_str());
        home.warn(&reason);
        result.unit_conflicts.push(Row { reason, ..row.clone() });
    }
    if !tally.meals.is_empty() {
        result.coverage.push(row.clone());
    }
    if !tally.is_short() {
        let leans_on_list =
            !tally.after_pantry.is_negligible() || tally.is_staple || (tally.required.is_zero() && family.stocks.is_empty());
        result.already_listed.extend((leans_on_list && !family.lines.is_empty()).then_some(row));
        return Ok(());
    }
    let amount = tally.measure.filter(|_| is_measured).map(|measure| Amount { quantity: tally.short, unit: measure.unit });
    let line = Line { name: tally.name, amount, size: tally.size, checked: false, meals: tally.meals, wanted: tally.is_staple };
    let same: Vec<Listed> =
        shopping.list.lines.iter().filter(|listed| listed.food.identity == tally.food.identity).cloned().collect();
    let (bought, open): (Vec<_>, Vec<_>) = same.into_iter().partition(|listed| listed.line.checked);
    for listed in bought {
        shopping.put_away(home, &listed)?;
    }
    home.did(("add", "added"), line.phrase(), "to the list");
    result.added.push(row);
    shopping.merge(home, open, Listed { line, food: tally.food })
}

fn row(shopping: &Shopping, family: &Family, tally: &Tally, (from, last): (Date, Date)) -> Row {
    let total = |amounts: &mut dyn Iterator<Item = (Measure, &Amount)>| {
        let into = tally.measure.as_ref()?;
        Some(amounts.filter_map(|(measure, amount)| Some(measure.convert(&amount.quantity, into)?.quantity)).sum::<Quantity>())
    };
    let lots = |day: Date| {
        let good =
            move |stock: &'_ Stock, lot: &Lot| lot.is_good_on(day).then(|| stock.measure(&shopping.foods, &lot.amount.unit));
        family
            .stocks
            .iter()
            .flat_map(move |stock| stock.item.lots.iter().filter_map(move |lot| Some((good(stock, lot)?, &lot.amount))))
    };
    let lines = |with_checked: bool| {
        let counted = family.lines.iter().filter(move |listed| with_checked || !listed.line.checked);
        counted.filter_map(|listed| family.line_measure(shopping, listed).zip(listed.line.amount.as_ref()))
    };
    let has_plenty = family.stocks.iter().any(|stock| stock.item.level_on(last) == Some(Level::Plenty));
    let in_pantry = total(&mut lots(from)).filter(|_| !has_plenty);
    let on_list = total(&mut lines(true));
    let adding = Some(tally.short.clone()).filter(|short| !tally.is_missing || !short.is_negligible());
    let staying = if tally.is_short() { total(&mut lines(false)) } else { on_list.clone() };
    let unit = tally.measure.as_ref().map(|measure| measure.unit.clone()).filter(|_| adding.is_some());
    let say = |quantity: &Quantity| Amount { quantity: quantity.clone(), unit: unit.clone().unwrap_or_default() }.to_string();

    let mut titles: Vec<&String> = tally.meals.values().collect();
    titles.dedup();
    let mut reasons = Vec::new();
    if !titles.is_empty() {
        let needed = if tally.required.is_zero() { "some".into() } else { say(&tally.required) };
        reasons.push(format!("{needed} needed for {}", speech::list(&titles)));
    }
    let stock_phrase = || family.stocks.first().map_or("none".into(), |stock| stock.item.phrase());
    reasons.push(format!("the pantry has {}", in_pantry.as_ref().filter(|held| !held.is_zero()).map_or_else(stock_phrase, say)));
    if lots(Date::MIN).count() > lots(last).count() {
        reasons.push("some of it expires too soon".into());
    }
    reasons.extend(family.lines.first().map(|listed| format!("the list has {}", listed.line.phrase())));
    reasons.extend(tally.is_staple.then(|| "it is a staple that is low, or will be".into()));
    let number = |quantity: Option<Quantity>| quantity.map(|quantity| quantity.number());
    Row {
        name: tally.name.clone(),
        quantity: number(adding.clone()),
        reason: format!("{}.", speech::capitalized(&reasons.join("; "))),
        unit: unit.clone(),
        required_quantity: number(Some(tally.required.clone()).filter(|required| !required.is_zero() || titles.is_empty())),
        pantry_quantity: number(in_pantry),
        listed_quantity: number(on_list),
        resulting_list_quantity: number(staying.zip(adding).map(|(staying, adding)| &staying + &adding)),
        estimated: tally.estimated,
    }
}

fn comment(home: &mut Household, meals: &[Meal], from: Date, result: &Restocked) -> Result<()> {
    let today = home.today();
    let unknown: Vec<String> = meals.iter().filter(|meal| meal.recipe.is_none()).map(|meal| meal.phrase(today)).collect();
    if meals.is_empty() {
        home.remark("No meals are waiting to be cooked on those days. Plan some, and I'll check their ingredients.");
    } else if result.added.is_empty() && unknown.len() < meals.len() {
        let is_listed = |row: &Row| row.required_quantity != Some(0.0);
        let some_listed = result.already_listed.iter().any(is_listed);
        home.remark(if some_listed {
            "Everything for those meals is in the pantry or already on the list."
        } else {
            "You have everything for those meals."
        });
    }
    if !unknown.is_empty() {
        home.remark(format!("There is no recipe to check for {}.", speech::list(&unknown)));
    }
    let mut optional = Vec::new();
    for meal in meals {
        let recipe = meal.read_recipe(home)?.unwrap_or_default();
        optional
            .extend(recipe.ingredients.into_iter().filter(|ingredient| ingredient.optional).map(|ingredient| ingredient.name));
    }
    if !optional.is_empty() {
        home.warn(format!("I left out what is optional: {}.", speech::list(&optional)));
    }
    if from > today
        && Meal::between(home, today, dates::plus_days(from, -1))?.iter().any(|meal| !meal.cooked && meal.recipe.is_some())
    {
        home.warn("Earlier meals may use some of the same stock. Start from today to count them too.");
    }
    Ok(())
}
