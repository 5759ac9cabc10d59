//! What is in the house: exact amounts in lots, or only "plenty", "low" and "out".

use super::ageing;
pub use super::{
    drawing::{Drawn, draw},
    lot::Lot,
};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    foods::{
        food::{Food, Foods},
        measure::{Measure, Pack},
        spoken,
        unit::{Amount, Unit},
    },
    home::household::Household,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Quantity, Result, limits, money::Money, speech::Gist, text},
};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Level {
    Plenty,
    Low,
    Out,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PantryItem {
    pub name: String,
    pub unit: Unit,
    /// Soonest to expire first.
    pub lots: Vec<Lot>,
    /// Set when nobody counts this food. There are then no lots, unless more of no known amount has
    /// been bought on top of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Level>,
    /// For stock that is not counted. A lot has its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    /// Makes it a staple. It keeps the unit that it was given in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub low_at: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pack: Option<Pack>,
    /// When it was last counted, or given a level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub noted: Option<Date>,
    /// When "plenty" of a fresh food lapses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub use_by: Option<Date>,
    /// How much more meals can use of a "plenty" that is Steward's own guess, and not a person's word.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grams_left: Option<Quantity>,
    /// How many meals that nobody marked have used it, since someone last found none to spare.
    #[serde(skip_serializing_if = "num_traits::Zero::is_zero")]
    pub assumed_meals: u8,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PantryView {
    pub name: String,
    /// Null when only a level is kept.
    pub quantity: Option<f64>,
    pub unit: Unit,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Level>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub low_at: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pack: Option<PackView>,
    /// Past its estimated date, so it covers nothing.
    pub doubtful: bool,
    lots: Vec<LotView>,
}

#[derive(Serialize, JsonSchema)]
struct PackView {
    name: Unit,
    quantity: f64,
    unit: Unit,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct LotView {
    quantity: f64,
    unit: Unit,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires: Option<String>,
    /// From the food's usual shelf life.
    #[serde(skip_serializing_if = "Option::is_none")]
    estimated_use_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    price: Option<f64>,
}

impl PantryItem {
    pub(super) fn total(&self) -> Amount {
        let own = self.lots.iter().filter(|lot| lot.amount.unit == self.unit);
        Amount {
            quantity: own.map(|lot| lot.amount.quantity.clone()).sum(),
            unit: self.unit.clone(),
        }
    }

    pub fn is_exactly(&self, amount: &Amount) -> bool {
        self.level.is_none() && self.other_amounts().next().is_none() && self.total() == *amount
    }

    fn other_amounts(&self) -> impl Iterator<Item = &Amount> {
        self.lots
            .iter()
            .map(|lot| &lot.amount)
            .filter(|amount| amount.unit != self.unit)
    }

    pub fn first_expiry(&self) -> Option<Date> {
        self.lots
            .iter()
            .filter_map(|lot| lot.expires)
            .chain(self.expires)
            .min()
    }

    pub fn place(&self) -> Option<&String> {
        self.lots
            .iter()
            .find_map(|lot| lot.location.as_ref())
            .or(self.location.as_ref())
    }

    /// Some is there and not counted, and it is still good on `day`.
    pub fn level_on(&self, day: Date) -> Option<Level> {
        self.level.map(|level| {
            if self.expires.is_some_and(|last_day| last_day < day) {
                Level::Out
            } else {
                level
            }
        })
    }

    pub fn has_some(&self, day: Date) -> bool {
        matches!(self.level_on(day), Some(Level::Plenty | Level::Low))
            || self.lots.iter().any(|lot| lot.is_good_on(day))
    }

    /// Whether anything has come into the house since it was `before`.
    pub fn has_more_than(&self, before: &Self) -> bool {
        let is_refilled = self.level == Some(Level::Plenty) && before.level != self.level;
        is_refilled
            || self.lots.len() > before.lots.len()
            || self.total().quantity > before.total().quantity
    }

    /// `None` where telling takes a conversion, and so knowledge of the food.
    pub fn is_plainly_low(&self, day: Date) -> Option<bool> {
        match (self.level_on(day), &self.low_at) {
            (Some(level), _) => Some(level != Level::Plenty),
            (None, None) => Some(false),
            (None, Some(low)) => {
                let good = self.lots.iter().filter(|lot| lot.is_good_on(day));
                let amounts = good
                    .map(|lot| (lot.amount.unit == low.unit).then(|| lot.amount.quantity.clone()));
                Some(amounts.sum::<Option<Quantity>>()? <= low.quantity)
            }
        }
    }

    /// "4 chicken thighs", "plenty of salt".
    pub fn phrase(&self) -> String {
        match self.level {
            Some(Level::Plenty) => format!("plenty of {}", self.name),
            Some(Level::Low) => format!("only a little {}", self.name),
            _ if self.lots.is_empty() => format!("no {}", self.name),
            _ => self.other_amounts().fold(
                spoken::roughly_of(&self.total(), &self.name),
                |said, more| format!("{said} plus {}", spoken::roughly(more, &self.name)),
            ),
        }
    }

    pub fn shown(&self, today: Date) -> PantryView {
        let lot = |lot: &Lot| LotView {
            quantity: lot.amount.quantity.number(),
            unit: lot.amount.unit.clone(),
            expires: lot.expires.map(|date| date.to_string()),
            estimated_use_by: lot.use_by.map(|date| date.to_string()),
            location: lot.location.clone(),
            price: lot.price.as_ref().map(Money::number),
        };
        let pack = |pack: &Pack| PackView {
            name: pack.name.clone(),
            quantity: pack.holds.quantity.number(),
            unit: pack.holds.unit.clone(),
        };
        PantryView {
            name: self.name.clone(),
            quantity: matches!(self.level, None | Some(Level::Out))
                .then(|| self.total().quantity.number()),
            unit: self.unit.clone(),
            level: self.level,
            low_at: self
                .low_at
                .as_ref()
                .filter(|low| low.unit == self.unit)
                .map(|low| low.quantity.number()),
            expires: self.first_expiry().map(|date| date.to_string()),
            location: self.place().cloned(),
            pack: self.pack.as_ref().map(pack),
            doubtful: self.is_doubtful(today),
            lots: self.lots.iter().map(lot).collect(),
        }
    }
}

impl Entry for PantryItem {
    const KIND: &str = "pantry";
    const DOC: Doc = Doc::Pantry;
    const LIMIT: Limit = Limit::AtMost(limits::PANTRY_ITEMS, "pantry items");
    const UNDO: Undo = Undo::ByField(&[&[
        "unit",
        "lots",
        "level",
        "expires",
        "noted",
        "use_by",
        "grams_left",
        "assumed_meals",
    ]]);

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_removing())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        // A name can come from a recipe's line, by way of the list.
        text::check_stored(&self.name, limits::FOOD_NAME_CHARS)?;
        limits::at_most(
            self.lots.len(),
            limits::LOTS,
            "separately dated purchases of one food",
        )?;
        for place in self
            .lots
            .iter()
            .flat_map(|lot| &lot.location)
            .chain(&self.location)
        {
            text::name(place)?;
        }
        for price in self.lots.iter().flat_map(|lot| &lot.price) {
            price.validate()?;
        }
        entry::check_key(key, &text::key(&self.name))
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    /// The state gives only the first date, place and price among the lots.
    fn differences(before: &Self, after: &Self, _: &Workspace) -> Result<Vec<String>> {
        let lots = |item: &Self| {
            item.lots
                .iter()
                .map(Lot::described)
                .collect::<Vec<_>>()
                .join(" and ")
        };
        if before.state() != after.state() {
            return Ok(Vec::new());
        }
        if lots(before) == lots(after) {
            let is_used = (after.grams_left < before.grams_left && after.grams_left.is_some())
                || after.assumed_meals > before.assumed_meals;
            let news = if is_used { "some used" } else { "as of today" };
            return Ok(vec![format!("{}, {news}", after.state())]);
        }
        Ok(vec![format!("{} → {}", lots(before), lots(after))])
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        let mut parts = vec![
            self.level
                .map_or_else(|| self.total().to_string(), |value| value.to_string()),
        ];
        parts.extend(self.other_amounts().map(|amount| format!("plus {amount}")));
        parts.extend(self.low_at.iter().map(|low| format!("low at {low}")));
        parts.extend(self.first_expiry().map(|date| format!("expires {date}")));
        parts.extend(self.place().map(|place| format!("kept in {place}")));
        parts.extend(
            self.lots
                .iter()
                .rev()
                .find_map(|lot| lot.price.as_ref())
                .map(|price| format!("cost {price}")),
        );
        parts.extend(
            self.pack
                .iter()
                .map(|pack| format!("{} a {}", pack.holds, pack.name.as_str())),
        );
        parts.join(", ")
    }

    fn view(&self) -> Value {
        entry::view_of(self.shown(Date::MIN))
    }
}

/// A pantry item together with what is known about its food.
#[derive(Clone)]
pub struct Stock {
    pub item: PantryItem,
    pub food: Food,
}

impl Stock {
    pub fn gist(&self) -> Gist {
        spoken::gist(&self.food, &self.item.name)
    }

    pub fn measure(&self, foods: &Foods, unit: &Unit) -> Measure {
        foods.measure_packed(&self.food, unit, self.item.pack.as_ref())
    }

    pub fn is_low(&self, foods: &Foods, day: Date) -> bool {
        if let Some(is_low) = self.item.is_plainly_low(day) {
            return is_low;
        }
        self.item.low_at.as_ref().is_some_and(|low| {
            let into = self.measure(foods, &low.unit);
            let good = self.item.lots.iter().filter(|lot| lot.is_good_on(day));
            // Stock that cannot be compared with the mark is not known to be low.
            let amounts = good.map(|lot| {
                Some(
                    self.measure(foods, &lot.amount.unit)
                        .convert(&lot.amount.quantity, &into)?
                        .quantity,
                )
            });
            amounts
                .sum::<Option<Quantity>>()
                .is_some_and(|stock| stock <= low.quantity)
        })
    }

    /// Adds what came in on `day`. Returns whether putting it in the item's unit took an estimate.
    pub fn receive(
        &mut self,
        home: &mut Household,
        foods: &Foods,
        mut lot: Lot,
        day: Date,
    ) -> Result<bool> {
        // That the last chicken went into the freezer does not put this one there.
        let is_for_all =
            |place: &&String| self.food.aisle == "frozen" || !ageing::is_a_freezer(place);
        lot.location = lot
            .location
            .or_else(|| self.item.place().filter(is_for_all).cloned());
        let is_bought = lot.is_unchecked;
        lot.date_from(&self.food, day);
        if is_bought {
            lot.note_bought(&self.food, day);
        }
        // Nobody buys more of what they still have, so the doubt is over.
        self.item.drop_doubtful(day);
        self.item.drop_level();
        let from = self.measure(foods, &lot.amount.unit);
        let mut is_estimate = false;
        match from.convert(&lot.amount.quantity, &self.measure(foods, &self.item.unit)) {
            Some(converted) if !(converted.estimated && self.item.lots.is_empty()) => {
                is_estimate = converted.estimated;
                lot.amount = Amount {
                    quantity: converted.tidy(),
                    unit: self.item.unit.clone(),
                };
            }
            _ if self.item.lots.is_empty() => {}
            _ => home.warn(format!(
                "I can't convert {} to {}, so it is kept beside the rest.",
                lot.amount.of(&self.item.name),
                self.item.unit.as_str()
            )),
        }
        self.item.add_lot(lot, home.today());
        if self.item.total().quantity > limits::QUANTITY_MAX.into() {
            self.item.total().quantity.checked()?;
        }
        limits::at_most(
            self.item.lots.len(),
            limits::LOTS,
            "separately dated purchases of one food",
        )?;
        Ok(is_estimate)
    }

    /// Some is there, and nobody has counted it. Meals use up `grams` of it, if that is given.
    pub fn note_plenty(&mut self, grams: Option<Quantity>, day: Date) {
        let is_a_persons_word =
            self.item.level == Some(Level::Plenty) && self.item.grams_left.is_none();
        self.item.drop_level();
        self.item.level = Some(Level::Plenty);
        if !is_a_persons_word {
            self.item.grams_left = grams.map(|grams| grams.round_up_to(&1.into()));
        }
        self.item.date_level_from(&self.food, day);
    }
}

impl PantryItem {
    pub fn add_lot(&mut self, lot: Lot, today: Date) {
        if self.lots.is_empty() {
            self.unit = lot.amount.unit.clone();
            self.location = None;
        }
        match self
            .lots
            .iter_mut()
            .find(|other| other.is_same_purchase(&lot))
        {
            // Two purchases at one price each would become one at that price.
            Some(alike) if lot.price.is_none() || lot.arrived != Some(today) => {
                alike.amount.quantity = &alike.amount.quantity + &lot.amount.quantity;
                alike.sure_until = lot.sure_until;
            }
            _ => self.lots.push(lot),
        }
        self.lots.sort_by_key(Lot::soonest);
        if self.lots.len() > limits::LOTS {
            self.drop_or_merge_a_lot(today);
        }
    }

    /// A food that is bought every week and never marked as used must not fill up with lots.
    fn drop_or_merge_a_lot(&mut self, today: Date) {
        if self
            .lots
            .first()
            .is_some_and(|oldest| !oldest.is_good_on(today))
        {
            self.lots.remove(0);
            return;
        }
        let can_merge = |one: &Lot, other: &Lot| {
            one.expires.is_none() && other.expires.is_none() && one.amount.unit == other.amount.unit
        };
        for later in 1..self.lots.len() {
            let (before, after) = self.lots.split_at_mut(later);
            if let Some(merged) = after.first()
                && let Some(kept) = before.iter_mut().find(|lot| can_merge(lot, merged))
            {
                kept.amount.quantity = &kept.amount.quantity + &merged.amount.quantity;
                self.lots.remove(later);
                return;
            }
        }
    }
}

/// The whole pantry, read once for a plan.
pub struct Pantry {
    pub stocks: Vec<Stock>,
}

impl Pantry {
    pub fn of(home: &Household, foods: &Foods) -> Result<Self> {
        let stock = |item: PantryItem| Stock {
            food: foods.food(&item.name),
            item,
        };
        Ok(Self {
            stocks: PantryItem::all(home, foods)?
                .into_iter()
                .map(stock)
                .collect(),
        })
    }

    /// Without what is doubtful, for working out what is covered.
    pub fn trusted(&self, today: Date) -> impl Iterator<Item = Stock> {
        self.stocks.iter().map(move |stock| Stock {
            item: stock.item.trusted(today),
            food: stock.food.clone(),
        })
    }

    /// Years of receipts name many things once. A full pantry forgets one that is gone or doubtful.
    pub fn make_room(&mut self, home: &mut Household) -> Result<()> {
        if self.stocks.len() < limits::PANTRY_ITEMS {
            return Ok(());
        }
        let is_gone = |stock: &Stock| {
            stock.item.pack.is_none() && stock.item.trusted(home.today()).is_used_up()
        };
        match self.stocks.iter().position(is_gone) {
            Some(position) => {
                home.take::<PantryItem>(&text::key(&self.stocks.remove(position).item.name))
            }
            None => Ok(()),
        }
    }

    /// By exact name or alias, as adding and setting must.
    pub fn exact(&self, foods: &Foods, name: &str) -> Option<&Stock> {
        let food = foods.food(name);
        let key = text::key(name);
        let same = || {
            self.stocks
                .iter()
                .filter(|stock| stock.food.identity == food.identity)
        };
        same()
            .find(|stock| text::key(&stock.item.name) == key)
            .or_else(|| same().next())
    }

    pub fn exact_or_new(&self, foods: &Foods, name: &str) -> Stock {
        let new = || Stock {
            food: foods.food(name),
            item: PantryItem {
                name: name.to_owned(),
                ..PantryItem::default()
            },
        };
        self.exact(foods, name).cloned().unwrap_or_else(new)
    }

    /// Also by part of a name, for reading, changing and removing.
    pub fn find(&self, foods: &Foods, name: &str) -> Result<Option<&Stock>> {
        let same = self.exact(foods, name);
        let is_same = |stock: &&Stock| same.is_some_and(|same| same.item.name == stock.item.name);
        text::find_or_other_name(name, &self.stocks, |stock| &stock.item.name, is_same)
    }

    pub fn save(&mut self, home: &mut Household, stock: Stock) -> Result<()> {
        home.put(&text::key(&stock.item.name), &stock.item)?;
        match self
            .stocks
            .iter_mut()
            .find(|kept| kept.item.name == stock.item.name)
        {
            Some(kept) => *kept = stock,
            None => {
                self.stocks.push(stock);
                limits::at_most(self.stocks.len(), limits::PANTRY_ITEMS, "pantry items")?;
            }
        }
        Ok(())
    }
}
