//! What is in the house: exact amounts in lots, or only "plenty", "low" and "out".

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    foods::{
        food::{Food, Foods},
        measure::{Measure, Pack, estimate_warning},
        unit::{Amount, Unit},
    },
    home::household::Household,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Quantity, Result, dates, limits, money::Money, text},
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

/// One purchase. It has its item's unit, unless it could not be converted to that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lot {
    pub amount: Amount,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires: Option<Date>,
    /// By the food's usual shelf life. It orders and reminds, but unlike `expires` never makes stock count for less.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub use_by: Option<Date>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price: Option<Money>,
}

impl Lot {
    pub fn of(amount: Amount) -> Self {
        Self {
            amount,
            expires: None,
            use_by: None,
            location: None,
            price: None,
        }
    }

    pub fn is_good_on(&self, day: Date) -> bool {
        self.expires.is_none_or(|last_day| last_day >= day)
    }

    fn described(&self) -> String {
        let mut parts = vec![self.amount.to_string()];
        parts.extend(self.expires.map(|date| format!("expiring {date}")));
        parts.extend(self.use_by.map(|date| format!("good until about {date}")));
        parts.extend(self.location.iter().map(|place| format!("in {place}")));
        parts.extend(self.price.iter().map(|price| format!("at {price}")));
        parts.join(" ")
    }

    pub fn soonest(&self) -> Date {
        self.expires.or(self.use_by).unwrap_or(Date::MAX)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PantryItem {
    pub name: String,
    pub unit: Unit,
    /// Soonest to expire first.
    pub lots: Vec<Lot>,
    /// Set when nobody counts this food; there are then no lots.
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
    fn total(&self) -> Amount {
        let own = self.lots.iter().filter(|lot| lot.amount.unit == self.unit);
        Amount {
            quantity: own.map(|lot| lot.amount.quantity.clone()).sum(),
            unit: self.unit.clone(),
        }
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
            _ => self
                .other_amounts()
                .fold(self.total().of(&self.name), |said, more| {
                    format!("{said} plus {more}")
                }),
        }
    }

    pub fn shown(&self) -> PantryView {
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
            lots: self.lots.iter().map(lot).collect(),
        }
    }
}

impl Entry for PantryItem {
    const KIND: &str = "pantry";
    const DOC: Doc = Doc::Pantry;
    const LIMIT: Limit = Limit::AtMost(limits::PANTRY_ITEMS, "pantry items");
    const UNDO: Undo = Undo::ByField(&[&["unit", "lots", "level", "expires"]]);

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_any_loss())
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
        if before.state() != after.state() || lots(before) == lots(after) {
            return Ok(Vec::new());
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
        entry::view_of(self.shown())
    }
}

/// A pantry item together with what is known about its food.
#[derive(Clone)]
pub struct Stock {
    pub item: PantryItem,
    pub food: Food,
}

impl Stock {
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

    /// Adds a purchase of what `from` measures.
    pub fn receive(
        &mut self,
        home: &mut Household,
        foods: &Foods,
        mut lot: Lot,
        from: &Measure,
    ) -> Result<()> {
        match from.convert(&lot.amount.quantity, &self.measure(foods, &self.item.unit)) {
            Some(converted) if !(converted.estimated && self.item.lots.is_empty()) => {
                if converted.estimated {
                    home.warn(estimate_warning(&self.item.name));
                }
                lot.amount = Amount {
                    quantity: converted.tidy(),
                    unit: self.item.unit.clone(),
                };
            }
            _ if self.item.lots.is_empty() => self.item.unit = lot.amount.unit.clone(),
            _ => home.warn(format!(
                "I can't convert {} to {}, so it is kept beside the rest.",
                lot.amount.of(&self.item.name),
                self.item.unit.as_str()
            )),
        }
        lot.location = lot.location.or_else(|| self.item.place().cloned());
        (self.item.level, self.item.expires) = (None, None);
        let is_alike = |other: &&mut Lot| {
            (
                &other.amount.unit,
                other.expires,
                other.use_by,
                &other.location,
                &other.price,
            ) == (
                &lot.amount.unit,
                lot.expires,
                lot.use_by,
                &lot.location,
                &None,
            ) && lot.price.is_none()
        };
        match self.item.lots.iter_mut().find(is_alike) {
            Some(alike) => alike.amount.quantity = &alike.amount.quantity + &lot.amount.quantity,
            None => self.item.lots.push(lot),
        }
        self.item.lots.sort_by_key(Lot::soonest);
        self.merge_oldest_lots();
        if self.item.total().quantity > limits::QUANTITY_MAX.into() {
            self.item.total().quantity.checked()?;
        }
        limits::at_most(
            self.item.lots.len(),
            limits::LOTS,
            "separately dated purchases of one food",
        )
    }

    /// A food that is bought every week and never marked as used must not fill up with lots.
    fn merge_oldest_lots(&mut self) {
        let mut undated = self
            .item
            .lots
            .iter()
            .enumerate()
            .filter(|(_, lot)| lot.expires.is_none() && lot.amount.unit == self.item.unit);
        if let (Some((first, _)), Some((second, _))) = (undated.next(), undated.next())
            && self.item.lots.len() > limits::LOTS
        {
            let merged = self.item.lots.remove(second);
            if let Some(kept) = self.item.lots.get_mut(first) {
                kept.amount.quantity = &kept.amount.quantity + &merged.amount.quantity;
            }
        }
    }

    /// A lot bought today, dated by the food's usual shelf life unless it goes in the freezer.
    pub fn fresh_lot(&self, mut lot: Lot, today: Date) -> Lot {
        const WORTH_A_REMINDER_DAYS: u16 = 60;
        let is_frozen = lot
            .location
            .as_ref()
            .or(self.item.place())
            .is_some_and(|place| place.to_lowercase().contains("freez"))
            || self.item.name.to_lowercase().contains("frozen");
        let days = self
            .food
            .days()
            .filter(|days| *days <= WORTH_A_REMINDER_DAYS);
        lot.use_by = days
            .filter(|_| lot.expires.is_none() && !is_frozen)
            .map(|days| dates::plus_days(today, days.into()));
        lot
    }
}

/// What was drawn from stock towards one need.
#[derive(Default)]
pub struct Drawn {
    /// Still wanted, in the need's own measure.
    pub short: Quantity,
    pub estimated: bool,
    /// Stock that could not be converted, and so covered nothing.
    pub unconvertible: Vec<Amount>,
}

/// Takes `wanted` from these items' lots, soonest expiry first and never below zero. Lots that expire before `day` stay.
pub fn draw(
    stocks: &mut [&mut Stock],
    foods: &Foods,
    wanted: &Quantity,
    measure: &Measure,
    day: Date,
) -> Drawn {
    let mut drawn = Drawn {
        short: wanted.clone(),
        ..Drawn::default()
    };
    let mut lots: Vec<(Measure, &mut Lot)> = Vec::new();
    for stock in stocks.iter_mut() {
        let measures: Vec<Measure> = stock
            .item
            .lots
            .iter()
            .map(|lot| stock.measure(foods, &lot.amount.unit))
            .collect();
        lots.extend(
            measures
                .into_iter()
                .zip(&mut stock.item.lots)
                .filter(|(_, lot)| lot.is_good_on(day)),
        );
    }
    lots.sort_by_key(|(_, lot)| lot.soonest());
    for (own, lot) in lots {
        if drawn.short.is_zero() {
            break;
        }
        let Some(held) = own.convert(&lot.amount.quantity, measure) else {
            drawn.unconvertible.push(lot.amount.clone());
            continue;
        };
        let left = &lot.amount.quantity * &(&(&held.quantity - &drawn.short) / &held.quantity);
        lot.amount.quantity = if held.estimated {
            left.round_to(&Quantity::ratio(1, 1000))
        } else {
            left
        };
        drawn.short = &drawn.short - &held.quantity;
        drawn.estimated |= held.estimated;
    }
    for stock in stocks {
        stock.item.location = stock.item.place().cloned();
        stock
            .item
            .lots
            .retain(|lot| !lot.amount.quantity.is_negligible());
        stock.item.location.take_if(|_| !stock.item.lots.is_empty());
    }
    drawn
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
            stocks: home.all()?.into_iter().map(stock).collect(),
        })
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
