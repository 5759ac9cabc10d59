//! `groceries_get`, `groceries_add` and `groceries_update`.

use crate::home::{
    family::allergy::Checker,
    household::{AllergyWarning, FoundIn},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lines::{Line, LineView, List, Listed};
use crate::{
    foods::{
        food::Foods,
        ingredient::Ingredient,
        measure::{Converted, estimate_warning},
        plurals,
        unit::{Amount, Dimension, Unit},
    },
    home::{
        household::{Edits, Household, NoFields},
        pantry::stock::{Level, Lot, Pantry},
    },
    plan::Gate,
    values::{Answer, Error, Quantity, Result, error::required, limits, paging, speech, text},
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Page {
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Groceries {
    items: Vec<LineView>,
    /// Lines on every page together.
    total: usize,
    next_cursor: Option<String>,
    allergy_warnings: Vec<AllergyWarning>,
}

pub fn say_list(lines: &[Listed]) -> String {
    let open: Vec<String> = lines
        .iter()
        .filter(|listed| !listed.line.checked)
        .map(|listed| listed.line.phrase())
        .collect();
    match (open.len(), lines.len()) {
        (_, 0) => "The shopping list is empty.".into(),
        (0, _) => "Everything on the list is checked off, and ready to be put away.".into(),
        (count, _) => format!(
            "The list has {} to buy: {}.",
            speech::count(count, "thing"),
            speech::list(&open)
        ),
    }
}

pub fn get(home: &Household, input: Page) -> Result<Answer<Groceries>> {
    let checker = Checker::of(home)?;
    let lines = List::of(home, &checker.foods)?.in_shop_order();
    let spoken = say_list(&lines);
    let total = lines.len();
    let (lines, next_cursor) = paging::page(lines, input.cursor.as_deref())?;
    let items = lines
        .iter()
        .map(|listed| listed.line.shown(&listed.food))
        .collect();
    let findings = checker.foods(lines.iter().map(|listed| &listed.line.name), &FoundIn::List);
    Ok(Answer {
        spoken: findings.spoken_after(spoken),
        fields: Groceries {
            allergy_warnings: findings.listed(),
            items,
            total,
            next_cursor,
        },
    })
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Addition {
    pub name: Option<String>,
    pub quantity: Option<f64>,
    pub unit: Option<String>,
    /// Instead of name: text such as "2 l milk"
    pub lines: Option<Vec<String>>,
}

/// Something to buy. With no unit it means the listed line's, if that is counted, and otherwise each.
pub struct Wish {
    pub name: String,
    pub quantity: Option<Quantity>,
    pub unit: Option<Unit>,
    pub size: Option<Amount>,
}

impl Wish {
    pub fn given(name: &str, quantity: Option<f64>, unit: Option<&str>) -> Result<Self> {
        let quantity = quantity.map_or(Ok(1.into()), Quantity::positive)?;
        let amount = Amount::given(quantity, unit.unwrap_or_default())?;
        Ok(Self {
            name: text::name(name)?,
            quantity: Some(amount.quantity),
            unit: unit.map(|_| amount.unit),
            size: None,
        })
    }

    /// A line of text. What a shopper adds to a name, such as "large" or "sliced", matters here and is kept.
    pub fn written(line: &str) -> Result<Self> {
        let line = text::line(line, limits::INGREDIENT_CHARS, "line")?;
        if line
            .strip_prefix(['-', '−'])
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        {
            return Err(Error::invalid(format!(
                "{} has a negative quantity. Give one above zero.",
                text::quoted(&line)
            )));
        }
        let (stated, name) = Ingredient::split_amount(&line);
        let quantity = stated
            .most
            .or(stated.quantity)
            .map(Quantity::checked)
            .transpose()?;
        // "Eggs" does not mean one egg.
        let is_plural = name.ends_with('s') && plurals::comes_in_pieces(&name);
        let is_hedged = quantity.is_none()
            && (stated.unit.is_some() || is_plural || line.to_lowercase().starts_with("some "));
        let is_vague = is_hedged
            || stated
                .unit
                .as_ref()
                .is_some_and(|unit| unit.dimension() == Dimension::Vague);
        Ok(Self {
            name: text::name(if name.is_empty() { &line } else { &name })?,
            quantity: (!is_vague).then(|| quantity.unwrap_or_else(|| 1.into())),
            unit: stated.unit,
            size: stated.size,
        })
    }
}

/// The list and the pantry together, since a purchase moves from one to the other.
pub struct Shopping {
    pub foods: Foods,
    pub list: List,
    pub pantry: Pantry,
}

impl Shopping {
    pub fn of(home: &Household) -> Result<Self> {
        let foods = Foods::of(home)?;
        Ok(Self {
            list: List::of(home, &foods)?,
            pantry: Pantry::of(home, &foods)?,
            foods,
        })
    }

    pub fn add(&mut self, home: &mut Household, wish: Wish) -> Result<()> {
        let food = self.foods.food(&wish.name);
        let mut same: Vec<Listed> = self
            .list
            .lines
            .iter()
            .filter(|listed| listed.food.identity == food.identity)
            .cloned()
            .collect();
        let usual = same
            .iter()
            .filter_map(|listed| listed.line.amount.as_ref())
            .find(|a| a.unit.dimension() == Dimension::Count);
        let unit = wish
            .unit
            .or_else(|| usual.map(|amount| amount.unit.clone()))
            .unwrap_or_default();
        let amount = wish.quantity.map(|quantity| Amount { quantity, unit });
        let name = same
            .first()
            .map_or(wish.name, |listed| listed.line.name.clone());
        for bought in same.extract_if(.., |listed| listed.line.checked) {
            self.put_away(home, &bought)?;
        }
        let line = Line {
            name,
            amount,
            size: wish.size,
            wanted: true,
            ..Line::default()
        };
        home.did(("add", "added"), line.phrase(), "to the list");
        self.merge(home, same, Listed { line, food })
    }

    /// Adds `new` to the best of `candidates` that can take it, in that line's unit, or else as a line of its own.
    pub fn merge(
        &mut self,
        home: &mut Household,
        candidates: Vec<Listed>,
        new: Listed,
    ) -> Result<()> {
        let pack = self
            .pantry
            .exact(&self.foods, &new.line.name)
            .and_then(|stock| stock.item.pack.clone());
        let measure = |listed: &Listed| listed.measure(&self.foods, pack.as_ref());
        let sums =
            candidates
                .into_iter()
                .filter_map(|old| match (&old.line.amount, &new.line.amount) {
                    (Some(listed), Some(more)) => {
                        let into = measure(&old)?;
                        let same_unit = || {
                            (listed.unit == more.unit).then(|| Converted {
                                quantity: more.quantity.clone(),
                                estimated: true,
                            })
                        };
                        let converted = measure(&new)?
                            .convert(&more.quantity, &into)
                            .or_else(same_unit)?;
                        let estimated = converted.estimated;
                        let is_whole = into.is_counted()
                            && (listed.unit != more.unit || old.line.size != new.line.size);
                        let sum = &listed.quantity + &converted.tidy();
                        let quantity = if is_whole {
                            sum.round_up_to(&1.into())
                        } else {
                            sum
                        };
                        Some((
                            (estimated, listed.unit != more.unit),
                            Some(Amount {
                                quantity,
                                unit: listed.unit.clone(),
                            }),
                            old.clone(),
                        ))
                    }
                    (listed, more) => Some((
                        (false, true),
                        listed.clone().or_else(|| more.clone()),
                        old.clone(),
                    )),
                });
        let Some(((estimated, _), amount, old)) =
            sums.min_by_key(|(rank, _, old)| (*rank, old.line.amount.is_none()))
        else {
            return self.list.save(home, None, new);
        };
        if estimated {
            home.warn(estimate_warning(&old.line.name));
        }
        let mut merged = old.clone();
        if old.line.amount.is_none() {
            merged.line.size = new.line.size;
        }
        merged.line.amount = amount;
        merged.line.meals.extend(new.line.meals);
        merged.line.wanted |= new.line.wanted;
        self.list.save(home, Some(&old.line), merged)
    }

    /// Moves a bought line into the pantry, as a level where counting it would be false precision.
    fn put_away(&mut self, home: &mut Household, bought: &Listed) -> Result<()> {
        let item = self
            .pantry
            .exact_or_new(&self.foods, &bought.line.name)
            .item;
        let keeps_long = bought.food.days().is_some_and(|days| days > 90)
            && bought.food.grams_in("cup").is_some();
        // Nobody buys a spoonful of cumin or "1 salt": what came home is a jar of unknown size.
        let is_nominal = |amount: &Amount| {
            matches!(amount.unit.as_str(), "tsp" | "tbsp")
                || (amount.unit.is_each() && keeps_long && !plurals::comes_in_pieces(&item.name))
        };
        let is_uncounted = item.lots.is_empty() && item.low_at.is_none();
        let stays_a_level = is_uncounted
            && (matches!(item.level, Some(Level::Plenty | Level::Low))
                || bought.line.amount.as_ref().is_some_and(is_nominal));
        self.move_to_pantry(
            home,
            bought,
            bought.line.amount.clone().filter(|_| !stays_a_level),
        )
    }

    /// For a restock, which has counted on exactly the listed amount.
    pub fn put_away_as_listed(&mut self, home: &mut Household, bought: &Listed) -> Result<()> {
        self.move_to_pantry(home, bought, bought.line.amount.clone())
    }

    fn move_to_pantry(
        &mut self,
        home: &mut Household,
        bought: &Listed,
        amount: Option<Amount>,
    ) -> Result<()> {
        let mut stock = self.pantry.exact_or_new(&self.foods, &bought.line.name);
        match (amount, &bought.line.size) {
            // Two 28 oz cans are kept as 56 oz, since a lot has no size.
            (Some(amount), size) => {
                let amount = size.as_ref().map_or(amount.clone(), |size| Amount {
                    quantity: &size.quantity * &amount.quantity,
                    unit: size.unit.clone(),
                });
                let from = stock.measure(&self.foods, &amount.unit);
                let lot = stock.fresh_lot(Lot::of(amount), home.today());
                stock.receive(home, &self.foods, lot, &from)?;
            }
            (None, _) => {
                stock.item.location = stock.item.place().cloned();
                (stock.item.level, stock.item.expires, stock.item.lots) =
                    (Some(Level::Plenty), None, Vec::new());
            }
        }
        home.did(("put", "put"), bought.line.phrase(), "away in the pantry");
        self.pantry.save(home, stock)?;
        self.list.take(home, &bought.line)
    }
}

pub fn add(home: &mut Household, input: Addition) -> Result<NoFields> {
    let mut shopping = Shopping::of(home)?;
    match input {
        Addition {
            name: Some(name),
            quantity,
            unit,
            lines: None,
        } => shopping.add(home, Wish::given(&name, quantity, unit.as_deref())?)?,
        Addition {
            name: None,
            quantity: None,
            unit: None,
            lines: Some(lines),
        } => {
            let lines = lines
                .iter()
                .flat_map(|text| text.lines())
                .filter(|line| !line.trim().is_empty())
                .collect();
            limits::each_edit(lines, |line| shopping.add(home, Wish::written(line)?))?;
        }
        _ => {
            return Err(Error::invalid(
                "Tell me what to add: either one name with its amount, or lines of text.",
            ));
        }
    }
    Ok(NoFields {})
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Check,
    Uncheck,
    Set,
    Remove,
    Clear,
    PutAway,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListEdit {
    pub op: Op,
    pub name: Option<String>,
    /// With check: what was really bought
    pub quantity: Option<f64>,
    pub unit: Option<String>,
}

pub fn update(home: &mut Household, input: Edits<ListEdit>) -> Result<NoFields> {
    let mut shopping = Shopping::of(home)?;
    limits::each_edit(input.edits, |edit| apply(home, &mut shopping, &edit))?;
    Ok(NoFields {})
}

fn apply(home: &mut Household, shopping: &mut Shopping, edit: &ListEdit) -> Result<()> {
    if edit.quantity.is_some() && matches!(edit.op, Op::Remove | Op::Clear) {
        return Err(Error::invalid(
            "Removing takes no quantity. To buy less, set the line's new quantity.",
        ));
    }
    let mut lines = match (edit.op, edit.name.as_deref()) {
        (Op::Clear, Some(_)) => {
            return Err(Error::invalid(
                "Clearing empties the whole list. For one line, remove it instead.",
            ));
        }
        (Op::Clear, None) => shopping.list.lines.clone(),
        (Op::PutAway, None) => shopping
            .list
            .lines
            .iter()
            .filter(|listed| listed.line.checked)
            .cloned()
            .collect(),
        (_, name) => shopping.list.pick(
            &shopping.foods,
            &text::name(required(name, "the item's name")?)?,
        )?,
    };
    if let Some((unit, _)) = edit.unit.as_deref().map(Unit::parse).transpose()? {
        let is_in_unit = |listed: &Listed| {
            listed
                .line
                .amount
                .as_ref()
                .is_some_and(|amount| amount.unit == unit)
        };
        if edit.op == Op::Clear || lines.iter().any(is_in_unit) {
            lines.retain(is_in_unit);
        }
    }
    if lines.is_empty() {
        home.remark(match (edit.op, &edit.unit) {
            (Op::Clear, Some(_)) => "Nothing on the list is in that unit.",
            (Op::Clear, None) => "The list is already empty.",
            _ => "Nothing is checked off, so there is nothing to put away.",
        });
    }
    if edit.op == Op::Set || edit.quantity.is_some() {
        lines = vec![with_quantity(home, shopping, edit, lines)?];
    }
    for listed in lines {
        match edit.op {
            Op::Set => home.did(("make it", "made it"), listed.line.phrase(), "on the list"),
            Op::PutAway => shopping.put_away(home, &listed)?,
            Op::Remove | Op::Clear => {
                if edit.op == Op::Clear {
                    home.require(Gate::Confirm, "clearing");
                }
                home.did(("take", "took"), &listed.line.name, "off the list");
                shopping.list.delete(home, &listed.line)?;
            }
            Op::Check | Op::Uncheck => {
                let checked = edit.op == Op::Check;
                home.did(
                    if checked {
                        ("check off", "checked off")
                    } else {
                        ("uncheck", "unchecked")
                    },
                    &listed.line.name,
                    "",
                );
                let line = Line {
                    checked,
                    ..listed.line.clone()
                };
                shopping.list.save(
                    home,
                    Some(&listed.line),
                    Listed {
                        line,
                        food: listed.food,
                    },
                )?;
            }
        }
    }
    Ok(())
}

fn with_quantity(
    home: &mut Household,
    shopping: &mut Shopping,
    edit: &ListEdit,
    mut lines: Vec<Listed>,
) -> Result<Listed> {
    let (Some(old), None) = (lines.pop().filter(|_| edit.name.is_some()), lines.pop()) else {
        return Err(Error::invalid(
            "A quantity is for one line. Give its name, and its unit if it is listed twice.",
        ));
    };
    let quantity = Quantity::positive(required(edit.quantity, "the new quantity")?)?;
    let own_unit = old.line.amount.as_ref().map(|amount| amount.unit.as_str());
    let amount = Amount::given(
        quantity,
        edit.unit.as_deref().or(own_unit).unwrap_or_default(),
    )?;
    let size = old
        .line
        .size
        .clone()
        .filter(|_| own_unit == Some(amount.unit.as_str()));
    let new = Listed {
        line: Line {
            amount: Some(amount),
            size,
            ..old.line.clone()
        },
        food: old.food,
    };
    shopping.list.save(home, Some(&old.line), new.clone())?;
    Ok(new)
}
