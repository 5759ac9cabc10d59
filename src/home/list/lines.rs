//! The shopping list. A food has one line, or one for each unit that cannot be converted.

use super::shelf::{BuyView, Purchase};
use crate::home::{family::allergy::Checker, household::FoundIn};
use jiff::civil::Date;
use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    foods::{
        food::{Food, Foods},
        measure::{Measure, Pack},
        spoken,
        unit::{self, Amount, Dimension, Unit},
    },
    home::household::Household,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{
        Quantity, Result, limits,
        speech::{self, Gist},
        text,
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Line {
    pub name: String,
    /// None for "some".
    pub amount: Option<Amount>,
    /// What each one holds, as in a 14 oz can.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<Amount>,
    pub checked: bool,
    /// The meals that it is for: their titles, by their keys.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub meals: BTreeMap<String, String>,
    /// Someone asked for it, or it is a staple, so it stays when its meals go.
    pub wanted: bool,
    /// A person gave its amount, although it is for a meal.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_exact: bool,
    /// Of a line that is for meals too, how much a person asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_share: Option<Quantity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked_on: Option<Date>,
}

#[derive(Serialize, JsonSchema)]
pub struct LineView {
    pub name: String,
    pub quantity: Option<f64>,
    pub unit: Option<Unit>,
    /// As a shopper would read it.
    pub text: String,
    pub checked: bool,
    pub aisle: &'static str,
    pub meals: Vec<String>,
    /// What to take off the shelf.
    pub buy: BuyView,
    pub store: Option<String>,
    pub note: Option<String>,
}

impl Line {
    pub fn key(&self) -> String {
        format!(
            "{}|{}",
            text::key(&self.name),
            self.amount
                .as_ref()
                .map_or("", |amount| amount.unit.as_str())
        )
    }

    /// As the recipes or a person gave it.
    pub fn phrase(&self) -> String {
        unit::sized_phrase(self.amount.as_ref(), self.size.as_ref(), &self.name)
    }

    /// As [`Line::phrase`], but "2 loaves of bread" for a person's "2 bread".
    pub fn spoken(&self) -> String {
        match &self.amount {
            Some(amount)
                if self.size.is_none() && self.meals.is_empty() && amount.quantity != 1.into() =>
            {
                unit::phrase(Some(&spoken::in_packs(amount, &self.name)), &self.name)
            }
            _ => self.phrase(),
        }
    }

    pub fn with_tick(&self, checked: bool, today: Date) -> Self {
        Self {
            checked,
            checked_on: if checked == self.checked {
                self.checked_on
            } else {
                checked.then_some(today)
            },
            ..self.clone()
        }
    }

    pub fn meal_days(&self) -> impl Iterator<Item = Date> {
        self.meals
            .keys()
            .filter_map(|key| key.split('/').next()?.parse().ok())
    }

    /// The first release kept no day for a tick, but that came before the line's first meal.
    pub fn bought_on(&self, today: Date) -> Date {
        let first_meal = || self.meal_days().min().filter(|_| self.checked);
        self.checked_on
            .or_else(first_meal)
            .map_or(today, |day| day.min(today))
    }

    /// How much stays if its meals go.
    pub fn share_of_person(&self) -> Option<Quantity> {
        let whole = self
            .amount
            .as_ref()
            .filter(|_| self.wanted && self.meals.is_empty());
        self.own_share
            .clone()
            .or(whole.map(|amount| amount.quantity.clone()))
    }

    /// It is for no meal any more, and nobody asked for it.
    pub fn is_orphaned(&self) -> bool {
        self.meals.is_empty() && !self.wanted && !self.checked
    }
}

impl Entry for Line {
    const KIND: &str = "list";
    const DOC: Doc = Doc::List;
    const LIMIT: Limit = Limit::AtMost(limits::LIST_LINES, "lines on the list");
    const UNDO: Undo = Undo::ByField(&[
        &["amount", "size", "is_exact", "own_share"],
        &["checked", "checked_on"],
    ]);

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_removing())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        text::check_stored(&self.name, limits::FOOD_NAME_CHARS)?;
        if let Some(amount) = &self.amount
            && amount.quantity > limits::QUANTITY_MAX.into()
        {
            amount.quantity.clone().checked()?;
        }
        entry::check_key(key, &self.key())
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn differences(before: &Self, after: &Self, _: &Workspace) -> Result<Vec<String>> {
        let meals = |line: &Self| line.meals.values().cloned().collect::<BTreeSet<String>>();
        // A line that grows for another meal says enough by growing.
        if before.state() != after.state() || meals(before) == meals(after) {
            return Ok(Vec::new());
        }
        let titles = Vec::from_iter(meals(after));
        let purpose = if titles.is_empty() {
            "no meal".to_owned()
        } else {
            speech::list(&titles)
        };
        Ok(vec![format!("{}, now for {purpose}", after.state())])
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        let mut state = self
            .amount
            .as_ref()
            .map_or("some".into(), Amount::to_string);
        if let Some(size) = &self.size {
            state.push_str(&format!(" of {size}"));
        }
        if self.checked {
            state.push_str(", checked");
        }
        state
    }

    fn view(&self) -> Value {
        let foods = Foods::default();
        let listed = Listed {
            food: foods.food(&self.name),
            line: self.clone(),
        };
        entry::view_of(listed.shown(&listed.purchase(&foods, None)))
    }
}

#[derive(Clone)]
pub struct Listed {
    pub line: Line,
    pub food: Food,
}

impl Listed {
    pub fn gist(&self) -> Gist {
        spoken::gist(&self.food, &self.line.name)
    }

    pub(super) fn shown(&self, purchase: &Purchase) -> LineView {
        let Self { line, food } = self;
        let mut meals: Vec<String> = line.meals.values().cloned().collect();
        meals.dedup();
        let mut text = line.phrase();
        // Produce is not sold by the cup, so a shopper is told what that comes to.
        let is_by_volume = line
            .amount
            .as_ref()
            .is_some_and(|amount| amount.unit.dimension() == Dimension::Volume);
        if let Some(taken) = purchase
            .taken
            .as_ref()
            .filter(|_| is_by_volume && food.aisle == "produce" && purchase.is_estimate)
        {
            text.push_str(&format!(" (about {taken})"));
        }
        LineView {
            name: line.name.clone(),
            quantity: line.amount.as_ref().map(|amount| amount.quantity.number()),
            unit: line.amount.as_ref().map(|amount| amount.unit.clone()),
            text,
            checked: line.checked,
            aisle: food.aisle,
            meals,
            buy: purchase.view(&line.name),
            store: None,
            note: None,
        }
    }

    pub fn measure(&self, foods: &Foods, pack: Option<&Pack>) -> Option<Measure> {
        let unit = &self.line.amount.as_ref()?.unit;
        Some(match &self.line.size {
            Some(size) => foods.measure(&self.food, unit, Some(size)),
            None => foods.measure_packed(&self.food, unit, pack),
        })
    }
}

/// The whole list, read once for a plan.
pub struct List {
    pub lines: Vec<Listed>,
}

impl List {
    pub fn of(home: &Household, foods: &Foods) -> Result<Self> {
        Ok(Self {
            lines: home
                .all()?
                .into_iter()
                .map(|line: Line| Listed {
                    food: foods.food(&line.name),
                    line,
                })
                .collect(),
        })
    }

    /// Every line of the one food that `name` means, found by part of its name if need be.
    pub fn pick(&self, foods: &Foods, name: &str) -> Result<Vec<Listed>> {
        let meant = foods.food(name).identity;
        let mut distinct = BTreeMap::new();
        for listed in &self.lines {
            distinct.insert(&listed.food.identity, listed);
        }
        let is_meant = |listed: &&Listed| listed.food.identity == meant;
        let found = text::find_or_other_name(
            name,
            distinct.into_values(),
            |listed| &listed.line.name,
            is_meant,
        )?;
        let identity = &found
            .ok_or_else(|| text::missing(name, "on the list"))?
            .food
            .identity;
        Ok(self
            .lines
            .iter()
            .filter(|listed| listed.food.identity == *identity)
            .cloned()
            .collect())
    }

    pub fn take(&mut self, home: &mut Household, line: &Line) -> Result<()> {
        let name = &line.name;
        self.lines
            .retain(|listed| listed.line.name != *name || listed.line.key() != line.key());
        home.take::<Line>(&line.key())
    }

    pub fn delete(&mut self, home: &mut Household, line: &Line) -> Result<()> {
        self.take(home, line)?;
        home.delete::<Line>(&line.key())
    }

    /// Writes `new`, in place of `old` if there was one.
    pub fn save(&mut self, home: &mut Household, old: Option<&Line>, new: Listed) -> Result<()> {
        if let Some(old) = old {
            self.take(home, old)?;
        }

        home.put(&new.line.key(), &new.line)?;
        self.lines.push(new);
        // Not left to the rules, so that a huge file is refused at the first line too many.
        if old.is_none() {
            limits::at_most(self.lines.len(), limits::LIST_LINES, "lines on the list")
        } else {
            Ok(())
        }
    }
}

/// Checks whatever the plan puts on the list or buys more of, by whatever route.
pub fn warn_of_new_lines(home: &mut Household) -> Result<()> {
    let checker = Checker::of(home)?;
    if !checker.is_needed() {
        return Ok(());
    }
    let quantity = |line: &Line| line.amount.as_ref().map(|amount| amount.quantity.clone());
    let mut names = Vec::new();
    for transition in home.transitions::<Line>()? {
        let is_more = |after: &&Line| {
            transition
                .before()
                .is_none_or(|before| quantity(after) > quantity(before))
        };
        names.extend(
            transition
                .after()
                .filter(is_more)
                .map(|line| line.name.clone()),
        );
    }
    home.warn_of_allergies(checker.foods(names, &FoundIn::List));
    Ok(())
}
