//! `pantry_update`.

use super::ageing;
use crate::home::{family::allergy::Checker, household::FoundIn};
use crate::{foods::food::Food, values::speech};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    prices,
    stock::{self, Level, Lot, Pantry, PantryItem, Stock},
};
use crate::{
    foods::{
        food::Foods,
        measure::{Pack, estimate_warning},
        spoken,
        unit::{Amount, Dimension, Unit},
    },
    home::household::{Edits, Household, NoFields},
    values::{Error, Quantity, Result, error::required, limits, money::Money, text},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Set,
    Add,
    Use,
    Out,
    Remove,
    /// A food's first row in an imported file, where the rows that follow give its other lots.
    #[serde(skip)]
    Replace,
    /// A further lot in an imported file.
    #[serde(skip)]
    Count,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PantryEdit {
    pub op: Op,
    pub name: String,
    pub quantity: Option<f64>,
    pub unit: Option<String>,
    pub level: Option<Level>,
    /// Makes it a staple
    pub low_at: Option<f64>,
    pub expires: Option<String>,
    pub location: Option<String>,
    pub price: Option<f64>,
    pub pack: Option<PackEdit>,
    pub clear: Option<Vec<Detail>>,
    /// With set: the one lot, from 1, that expires and location are for
    pub lot: Option<usize>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    Expires,
    Location,
    LowAt,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PackEdit {
    pub name: Option<String>,
    pub quantity: f64,
    pub unit: Option<String>,
}

/// Nobody adds so few grams of anything.
const MOST_PACKS: i64 = 12;

pub fn update(home: &mut Household, input: Edits<PantryEdit>) -> Result<NoFields> {
    let foods = Foods::of(home)?;
    let mut pantry = Pantry::of(home, &foods)?;
    limits::each_named_edit(
        input.edits,
        |edit| Some(&edit.name),
        |edit| apply(home, &foods, &mut pantry, &edit),
    )?;
    Ok(NoFields {})
}

pub fn apply(
    home: &mut Household,
    foods: &Foods,
    pantry: &mut Pantry,
    edit: &PantryEdit,
) -> Result<()> {
    let name = text::name(&edit.name)?;
    let quantity = edit.quantity.map(Quantity::stock).transpose()?;
    if quantity.is_some() && edit.level.is_some() {
        return Err(Error::invalid(
            "Give either a quantity or a level, not both.",
        ));
    }
    if matches!(edit.op, Op::Out | Op::Remove) && (quantity.is_some() || edit.level.is_some()) {
        return Err(Error::invalid(
            "That takes no amount. To take out only some, say how much was used.",
        ));
    }
    let missing = || {
        Error::not_found(format!(
            "I can't find {} in the pantry. Check the name, or add it first.",
            text::quoted(&name)
        ))
    };
    let mut stock = match edit.op {
        Op::Set | Op::Add | Op::Replace | Op::Count => pantry.exact_or_new(foods, &name),
        // Being out of milk says nothing about oat milk, so a known food stands for itself.
        Op::Out if foods.food(&name).facts.is_some() => {
            empty_every_sort(home, foods, pantry, &name)?
        }
        Op::Out => pantry
            .find(foods, &name)?
            .cloned()
            .unwrap_or_else(|| pantry.exact_or_new(foods, &name)),
        Op::Use | Op::Remove => pantry.find(foods, &name)?.ok_or_else(missing)?.clone(),
    };
    if edit.op == Op::Remove {
        home.did(("remove", "removed"), &stock.item.name, "from the pantry");
        home.in_short(stock.gist());
        pantry
            .stocks
            .retain(|kept| kept.item.name != stock.item.name);
        return home.delete::<PantryItem>(&text::key(&stock.item.name));
    }
    let unit = edit
        .unit
        .clone()
        .unwrap_or_else(|| stock.item.unit.as_str().to_owned());
    describe(&mut stock, edit, &unit)?;
    let amount = quantity
        .map(|quantity| Amount::given(quantity, &unit))
        .transpose()?
        .map(|amount| as_packs(&stock, edit, amount));
    if edit.price.is_some() && amount.is_none() && matches!(edit.op, Op::Set | Op::Add) {
        home.warn(format!(
            "I ignored the price of {}, since it came with no quantity.",
            stock.item.name
        ));
    }
    if let Some((price, bought)) = edit
        .price
        .zip(amount.as_ref())
        .filter(|_| matches!(edit.op, Op::Set | Op::Add | Op::Replace))
    {
        prices::note_paid(
            home,
            &stock.item.name,
            &Money::new(price, &home.settings.currency)?,
            bought,
        )?;
    }
    match edit.op {
        Op::Use => use_up(
            home,
            foods,
            &mut stock,
            &required(amount, "the quantity that was used")?,
        )?,
        Op::Add | Op::Count if edit.level.is_none() => add(home, foods, &mut stock, edit, amount)?,
        _ => set(home, &mut stock, edit, amount)?,
    }
    for detail in edit.clear.iter().flatten() {
        clear(&mut stock, edit.lot, *detail, home.today());
    }
    restate_low_mark(foods, &mut stock);
    pantry.save(home, stock)
}

/// "Out of milk" is out of the 2% milk too. Empties all such items but one, and returns that one.
fn empty_every_sort(
    home: &mut Household,
    foods: &Foods,
    pantry: &mut Pantry,
    name: &str,
) -> Result<Stock> {
    let food = foods.food(name);
    let is_meant = |stock: &&Stock| {
        stock.food.suits(&food)
            && stock.food.sorts.len() >= food.sorts.len()
            && (food.general_name() == food.facts.map(|facts| facts.name())
                || stock.food.facts == food.facts)
    };
    let kin: Vec<Stock> = pantry.stocks.iter().filter(is_meant).cloned().collect();
    let own = pantry.exact(foods, name).or(kin.first()).cloned();
    let own = own.unwrap_or_else(|| pantry.exact_or_new(foods, name));
    for mut other in kin {
        if other.item.name != own.item.name && other.item.has_some(Date::MIN) {
            empty(&mut other.item, home.today());
            home.did(("note", "noted"), other.item.phrase(), "in the pantry");
            pantry.save(home, other)?;
        }
    }
    Ok(own)
}

fn empty(item: &mut PantryItem, today: Date) {
    item.location = item.place().cloned();
    item.lots.clear();
    item.drop_level();
    item.assumed_meals = 0;
    item.noted = Some(today);
}

/// Being out of most things is a reason to buy them. But herbs or fish that were bought for a meal and
/// are now thrown out are not wanted again until a recipe calls for them.
fn is_only_thrown_out(stock: &Stock) -> bool {
    let is_for_recipes = matches!(stock.food.aisle, "meat" | "fish")
        || stock
            .food
            .head
            .is_some_and(|head| head.aisle() == "produce" && !head.is_a("fruit"));
    is_for_recipes && stock.item.low_at.is_none() && stock.item.has_some(Date::MIN)
}

/// "2 spaghetti" is two packs, although the pantry counts it in grams.
fn as_packs(stock: &Stock, edit: &PantryEdit, amount: Amount) -> Amount {
    let is_a_count = edit.op == Op::Add
        && edit.unit.is_none()
        && matches!(amount.unit.as_str(), "g" | "ml")
        && amount
            .quantity
            .whole()
            .is_some_and(|count| count <= MOST_PACKS);
    let usual = || stock.food.figures?.sold_by();
    let unit = stock
        .item
        .pack
        .as_ref()
        .map(|pack| pack.name.clone())
        .or_else(usual);
    match unit {
        Some(unit) if is_a_count => Amount { unit, ..amount },
        _ => amount,
    }
}

/// What holds for the food whatever its stock: its low mark and its pack.
fn describe(stock: &mut Stock, edit: &PantryEdit, unit: &str) -> Result<()> {
    if let Some(low_at) = edit.low_at {
        stock.item.low_at = Some(Amount::given(Quantity::stock(low_at)?, unit)?);
    }
    if let Some(pack) = &edit.pack {
        let holds = Amount::given(
            Quantity::positive(pack.quantity)?,
            pack.unit.as_deref().unwrap_or(unit),
        )?;
        let (name, _) = Unit::parse(pack.name.as_deref().unwrap_or("pack"))?;
        if name.dimension() != Dimension::Count {
            return Err(Error::invalid(
                "A pack's name is a word such as box or bag. Give its weight as the pack's unit.",
            ));
        }
        stock.item.pack = Some(Pack { name, holds });
    }
    Ok(())
}

fn clear(stock: &mut Stock, only_lot: Option<usize>, detail: Detail, today: Date) {
    let Stock { item, food } = stock;
    let lots = chosen_lots(&mut item.lots, only_lot);
    match detail {
        Detail::Expires => {
            for lot in lots.filter(|lot| lot.expires.is_some()) {
                lot.expires = None;
                lot.use_by = ageing::estimate(food, lot.location.as_ref(), today);
            }
            item.expires = None;
        }
        Detail::Location => {
            lots.for_each(|lot| lot.location = None);
            item.location = None;
        }
        Detail::LowAt => item.low_at = None,
    }
}

/// The lot of that number, or all of them.
fn chosen_lots(lots: &mut [Lot], number: Option<usize>) -> impl Iterator<Item = &mut Lot> {
    let numbered = (1..).zip(lots);
    numbered
        .filter(move |(own, _)| number.is_none_or(|number| number == *own))
        .map(|(_, lot)| lot)
}

fn restate_low_mark(foods: &Foods, stock: &mut Stock) {
    let unit = stock.item.unit.clone();
    let restated = stock.item.low_at.as_ref().and_then(|low| {
        stock
            .measure(foods, &low.unit)
            .convert(&low.quantity, &stock.measure(foods, &unit))
    });
    if let Some(restated) = restated {
        stock.item.low_at = Some(Amount {
            quantity: restated.tidy(),
            unit,
        });
    }
}

fn with_details(home: &Household, edit: &PantryEdit, mut lot: Lot) -> Result<Lot> {
    if let Some(expires) = &edit.expires {
        (lot.expires, lot.use_by) = (Some(home.date(expires)?), None);
    }
    lot.location = edit
        .location
        .as_deref()
        .map(text::name)
        .transpose()?
        .or(lot.location);
    lot.price = edit
        .price
        .map(|price| Money::new(price, &home.settings.currency))
        .transpose()?
        .or(lot.price);
    Ok(lot)
}

fn set(
    home: &mut Household,
    stock: &mut Stock,
    edit: &PantryEdit,
    amount: Option<Amount>,
) -> Result<()> {
    let today = home.today();
    let mut level = edit.level;
    if edit.op == Op::Out && is_only_thrown_out(stock) {
        empty(&mut stock.item, today);
    } else if edit.op == Op::Out {
        level = Some(Level::Out);
    }
    let Stock { item, food } = stock;
    if edit.op == Op::Replace && item.lots.len() > 1 && amount.is_some() {
        item.lots.clear();
    }
    // "We have salt." A low mark or a pack alone says nothing of what is there.
    let is_new = home.get::<PantryItem>(&text::key(&item.name))?.is_none();
    let is_only_a_name = edit.clear.iter().flatten().next().is_none()
        && edit.pack.is_none()
        && (is_new || edit.location.is_none());
    if amount.is_none()
        && edit.op != Op::Out
        && edit.low_at.is_none()
        && is_only_a_name
        && !item.trusted(today).has_some(Date::MIN)
    {
        level = level.or(Some(Level::Plenty));
    }
    let place = item.place().cloned();
    match (amount, level) {
        // Importing a file again is no new count.
        (Some(amount), _)
            if item.is_exactly(&amount)
                && !item.is_doubtful(today)
                && (edit.op == Op::Replace
                    || item.lots.iter().all(|lot| lot.arrived == Some(today))) => {}
        (Some(amount), _) => recount(item, food, amount, today),
        (None, Some(level)) => {
            empty(item, today);
            item.level = Some(level);
        }
        (None, None) => {}
    }
    if let (Some(unit), true) = (&edit.unit, item.lots.is_empty()) {
        item.unit = Unit::parse(unit)?.0;
    }
    if edit
        .lot
        .is_some_and(|number| !(1..=item.lots.len()).contains(&number))
    {
        return Err(Error::not_found(format!(
            "The pantry has {} of {}. Give one of those numbers, or none for all.",
            speech::count(item.lots.len(), "lot"),
            item.name
        )));
    }
    let is_frozen =
        |location: &Option<String>| location.as_deref().is_some_and(ageing::is_a_freezer);
    for lot in chosen_lots(&mut item.lots, edit.lot) {
        let was_frozen = is_frozen(&lot.location);
        *lot = with_details(home, edit, lot.clone())?;
        // Freezing stops the clock, and thawing starts it afresh.
        if is_frozen(&lot.location) != was_frozen && lot.expires.is_none() {
            lot.use_by = ageing::estimate(food, lot.location.as_ref(), today);
            lot.sure_until = None;
        }
    }
    item.lots.sort_by_key(Lot::soonest);
    let location = edit
        .location
        .as_deref()
        .map(text::name)
        .transpose()?
        .or(place);
    let is_moved = is_frozen(&location) != is_frozen(&item.location);
    item.location = location.filter(|_| item.lots.is_empty());
    if item.level.is_some() {
        item.expires = edit
            .expires
            .as_deref()
            .map(|date| home.date(date))
            .transpose()?
            .or(item.expires);
        if level.is_some() || is_moved || edit.expires.is_some() {
            item.date_level_from(food, today);
        }
    }
    home.did(("note", "noted"), item.phrase(), "in the pantry");
    Ok(())
}

/// Correcting an amount or its unit does not make it fresh: the newest lots stay, with their dates.
/// Only what was doubtful is dated afresh, since someone has now looked at it.
fn recount(item: &mut PantryItem, food: &Food, amount: Amount, today: Date) {
    item.renew(food, today);
    item.assumed_meals = 0;
    let newest = item.lots.last().cloned().unwrap_or_else(|| {
        let mut lot = Lot {
            expires: item.expires,
            location: item.location.clone(),
            ..Lot::of(amount.clone())
        };
        lot.date_from(food, today);
        lot
    });
    item.drop_level();
    item.lots.retain(|lot| lot.amount.unit == amount.unit);
    let mut left = amount.quantity.clone();
    for lot in item.lots.iter_mut().rev() {
        lot.amount.quantity = lot.amount.quantity.clone().min(left.clone());
        left = &left - &lot.amount.quantity;
    }
    item.unit = amount.unit.clone();
    match item.lots.last_mut() {
        Some(lot) => lot.amount.quantity = &lot.amount.quantity + &left,
        None => item.lots.push(Lot { amount, ..newest }),
    }
    item.lots.retain(|lot| !lot.amount.quantity.is_zero());
    for lot in &mut item.lots {
        lot.arrived = Some(today);
        lot.is_unchecked = false;
        lot.sure_until = None;
    }
    item.noted = Some(today);
}

fn add(
    home: &mut Household,
    foods: &Foods,
    stock: &mut Stock,
    edit: &PantryEdit,
    amount: Option<Amount>,
) -> Result<()> {
    let amount = match (amount, &stock.item.pack) {
        (Some(amount), _) => amount,
        (None, Some(pack)) if edit.unit.is_none() => pack.holds.clone(),
        (None, _)
            if stock.item.level.is_some()
                || (stock.item.lots.is_empty()
                    && edit.unit.is_none()
                    && stock.item.unit.dimension() != Dimension::Count) =>
        {
            return set(
                home,
                stock,
                &PantryEdit {
                    level: Some(Level::Plenty),
                    ..details_of(edit)
                },
                None,
            );
        }
        (None, _) => {
            let one = Amount::given(
                1.into(),
                edit.unit.as_deref().unwrap_or(stock.item.unit.as_str()),
            )?;
            required(
                Some(one).filter(|one| one.unit.dimension() == Dimension::Count),
                "the quantity",
            )?
        }
    };
    amount.quantity.clone().checked()?;
    home.did(
        ("add", "added"),
        spoken::roughly_of(&amount, &stock.item.name),
        "to the pantry",
    );
    home.in_short(stock.gist());
    let lot = with_details(home, edit, Lot::of(amount))?;
    if stock.receive(home, foods, lot, home.today())? {
        home.warn(estimate_warning(&stock.item.name));
    }
    Ok(())
}

fn details_of(edit: &PantryEdit) -> PantryEdit {
    PantryEdit {
        expires: edit.expires.clone(),
        location: edit.location.clone(),
        ..PantryEdit::default()
    }
}

fn use_up(home: &mut Household, foods: &Foods, stock: &mut Stock, amount: &Amount) -> Result<()> {
    let name = stock.item.name.clone();
    if stock.item.level.is_some() {
        home.remark(format!(
            "Nobody counts the {name}, so tell me when it is low or out."
        ));
        return Ok(());
    }
    let measure = stock.measure(foods, &amount.unit);
    let before = stock.item.phrase();
    let drawn = stock::draw(
        &mut [stock],
        foods,
        &amount.quantity,
        &measure,
        Date::MIN,
        |_| true,
    );
    if let Some(held) = drawn
        .unconvertible
        .first()
        .filter(|_| !drawn.short.is_negligible())
    {
        return Err(Error::invalid(format!(
            "I can't convert {} to {}. Say it in that unit, or say how much is left.",
            amount.of(&name),
            held.unit.as_str()
        )));
    }
    if !drawn.short.is_negligible() {
        home.warn(format!(
            "The pantry showed {before}, which is less than was used."
        ));
    }
    if drawn.estimated {
        home.warn(estimate_warning(&name));
    }
    home.did(
        ("take", "took"),
        spoken::roughly_of(amount, &name),
        "out of the pantry",
    );
    home.in_short(stock.gist());
    Ok(())
}

/// Checks whatever the plan brings into the pantry, by whatever route.
pub fn warn_of_new_stock(home: &mut Household) -> Result<()> {
    let checker = Checker::of(home)?;
    if !checker.is_needed() {
        return Ok(());
    }
    let none = PantryItem::default();
    let mut names = Vec::new();
    for transition in home.transitions::<PantryItem>()? {
        let before = transition.before().unwrap_or(&none);
        let gained = transition
            .after()
            .filter(|after| after.has_more_than(before));
        names.extend(gained.map(|item| item.name.clone()));
    }
    home.warn_of_allergies(checker.foods(names, &FoundIn::Pantry));
    Ok(())
}
