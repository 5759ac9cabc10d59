//! `pantry_update`.

use crate::home::{family::allergy::Checker, household::FoundIn};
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
    /// A further lot in an imported file. It was not bought today, so it gets no estimated date.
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

pub fn update(home: &mut Household, input: Edits<PantryEdit>) -> Result<NoFields> {
    let foods = Foods::of(home)?;
    let mut pantry = Pantry::of(home, &foods)?;
    limits::each_edit(input.edits, |edit| apply(home, &foods, &mut pantry, &edit))?;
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
            let family = foods.food(&name).family;
            let kin = pantry
                .stocks
                .iter()
                .filter(|stock| stock.food.family == family);
            let found = pantry.exact(foods, &name).map_or_else(
                || text::find(&name, kin, |stock| &stock.item.name),
                |s| Ok(Some(s)),
            )?;
            found
                .cloned()
                .unwrap_or_else(|| pantry.exact_or_new(foods, &name))
        }
        Op::Out => pantry
            .find(foods, &name)?
            .cloned()
            .unwrap_or_else(|| pantry.exact_or_new(foods, &name)),
        Op::Use | Op::Remove => pantry.find(foods, &name)?.ok_or_else(missing)?.clone(),
    };
    if edit.op == Op::Remove {
        home.did(("remove", "removed"), &stock.item.name, "from the pantry");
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
        .transpose()?;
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
    edit.clear
        .iter()
        .flatten()
        .for_each(|detail| clear(&mut stock.item, *detail));
    restate_low_mark(foods, &mut stock);
    pantry.save(home, stock)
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

fn clear(item: &mut PantryItem, detail: Detail) {
    match detail {
        Detail::Expires => item
            .lots
            .iter_mut()
            .map(|lot| &mut lot.expires)
            .chain([&mut item.expires])
            .for_each(|date| *date = None),
        Detail::Location => item
            .lots
            .iter_mut()
            .map(|lot| &mut lot.location)
            .chain([&mut item.location])
            .for_each(|place| *place = None),
        Detail::LowAt => item.low_at = None,
    }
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
    let item = &mut stock.item;
    let is_new = home.get::<PantryItem>(&text::key(&item.name))?.is_none();
    let level = if edit.op == Op::Out {
        Some(Level::Out)
    } else {
        edit.level
    };
    if edit.op == Op::Replace && item.lots.len() > 1 && amount.is_some() {
        item.lots.clear();
    }
    let place = item.place().cloned();
    match (amount, level) {
        (Some(amount), _) => {
            (item.level, item.expires) = (None, None);
            recount(item, amount, home.today());
            item.lots
                .iter_mut()
                .for_each(|lot| lot.location = lot.location.take().or_else(|| place.clone()));
        }
        (None, Some(level)) => {
            (item.level, item.lots, item.expires) = (Some(level), Vec::new(), None)
        }
        // "We have salt."
        (None, None) if is_new => item.level = Some(Level::Plenty),
        (None, None) => {}
    }
    if let (Some(unit), true) = (&edit.unit, item.lots.is_empty()) {
        item.unit = Unit::parse(unit)?.0;
    }
    item.lots = std::mem::take(&mut item.lots)
        .into_iter()
        .map(|lot| with_details(home, edit, lot))
        .collect::<Result<_>>()?;
    let details = with_details(
        home,
        edit,
        Lot::of(Amount {
            quantity: Quantity::default(),
            unit: Unit::default(),
        }),
    )?;
    item.location = details.location.or(place).filter(|_| item.lots.is_empty());
    item.expires = details
        .expires
        .or(item.expires)
        .filter(|_| item.level.is_some());
    home.did(("note", "noted"), item.phrase(), "in the pantry");
    Ok(())
}

/// Counting what is left does not make it fresh: the newest lots stay, with their dates. More than there was is a new lot.
fn recount(item: &mut PantryItem, amount: Amount, today: jiff::civil::Date) {
    item.lots
        .retain(|lot| lot.amount.unit == amount.unit && lot.is_good_on(today));
    let mut left = amount.quantity.clone();
    for lot in item.lots.iter_mut().rev() {
        lot.amount.quantity = lot.amount.quantity.clone().min(left.clone());
        left = &left - &lot.amount.quantity;
    }
    item.unit = amount.unit.clone();
    if !left.is_zero() {
        item.lots = vec![Lot::of(amount)];
    }
    item.lots.retain(|lot| !lot.amount.quantity.is_zero());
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
        (None, _) if stock.item.level.is_some() => {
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
        amount.of(&stock.item.name),
        "to the pantry",
    );
    let measure = stock.measure(foods, &amount.unit);
    let lot = with_details(home, edit, Lot::of(amount))?;
    let lot = if edit.op == Op::Add {
        stock.fresh_lot(lot, home.today())
    } else {
        lot
    };
    stock.receive(home, foods, lot, &measure)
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
        jiff::civil::Date::MIN,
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
    home.did(("take", "took"), amount.of(&name), "out of the pantry");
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
