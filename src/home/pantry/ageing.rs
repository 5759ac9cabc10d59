//! How stock ages with nobody keeping books. Fresh food gets an estimated last day when it comes in
//! or is counted. Past that day it is doubtful: it stays on record, but covers nothing.

use jiff::civil::Date;

use super::stock::{Level, Lot, PantryItem};
use crate::{
    foods::{
        food::{Food, Foods},
        table::Place,
    },
    plan::Workspace,
    values::{Result, dates},
};

/// What keeps longer than this is cupboard food, and is used up before it goes off.
const FRESH_DAYS: u16 = 60;
/// For a food whose row does not say. FoodKeeper gives most at least three months.
const FREEZER_DAYS: u16 = 90;

pub fn is_fresh(food: &Food) -> bool {
    food.days().is_some_and(|days| days <= FRESH_DAYS)
}

pub fn is_a_freezer(location: &str) -> bool {
    let lower = location.to_lowercase();
    lower.contains("freez") || lower.contains("frozen")
}

/// The last day of something that came in on `day`. `None` for cupboard food.
pub fn estimate(food: &Food, location: Option<&String>, day: Date) -> Option<Date> {
    let usual = food.days().filter(|days| *days <= FRESH_DAYS)?;
    let mut days = usual;
    if food.aisle == "frozen" || location.is_some_and(|place| is_a_freezer(place)) {
        let frozen = food
            .figures
            .and_then(|figures| figures.keeps().find(|(place, _)| *place == Place::Freezer));
        days = frozen.map_or(FREEZER_DAYS, |(_, days)| days).max(usual);
    }
    Some(dates::plus_days(day, days.into()))
}

impl Lot {
    /// Starts its age on `day`. A date that a person gave needs no estimate beside it.
    pub fn date_from(&mut self, food: &Food, day: Date) {
        self.arrived = Some(day);
        self.is_unchecked = false;
        self.sure_until = None;
        self.use_by = match self.expires {
            Some(_) => None,
            None => estimate(food, self.location.as_ref(), day),
        };
    }

    pub fn is_doubtful(&self, today: Date) -> bool {
        self.last_trusted_day()
            .is_some_and(|last_day| last_day < today)
    }

    /// Someone has looked at it. That does not make it keep for longer, unless its estimate has passed.
    pub fn renew(&mut self, food: &Food, today: Date) {
        let estimate = self.use_by.filter(|last_day| *last_day >= today);
        self.date_from(food, today);
        self.use_by = estimate.or(self.use_by);
    }

    pub fn last_trusted_day(&self) -> Option<Date> {
        self.use_by.into_iter().chain(self.sure_until).min()
    }
}

impl PantryItem {
    /// Every item. Those that an earlier release stored have no dates of their own, and age from the
    /// household's first change after the upgrade.
    pub fn all(home: &Workspace, foods: &Foods) -> Result<Vec<Self>> {
        let mut items = home.all::<Self>()?;
        let since = home.upgraded_on();
        for item in &mut items {
            for lot in item.lots.iter_mut().filter(|lot| lot.arrived.is_none()) {
                lot.date_from(&foods.food(&item.name), since);
            }
            if item.level == Some(Level::Plenty) && item.noted.is_none() {
                item.date_level_from(&foods.food(&item.name), since);
            }
        }
        Ok(items)
    }

    pub fn date_level_from(&mut self, food: &Food, day: Date) {
        self.noted = Some(day);
        self.use_by = None;
        if self.level == Some(Level::Plenty) && self.expires.is_none() {
            self.use_by = estimate(food, self.location.as_ref(), day);
        }
    }

    fn has_lapsed(&self, today: Date) -> bool {
        self.use_by.is_some_and(|last_day| last_day < today)
    }

    /// Some of it is past its estimated date.
    pub fn is_doubtful(&self, today: Date) -> bool {
        self.has_lapsed(today) || self.lots.iter().any(|lot| lot.is_doubtful(today))
    }

    pub fn drop_level(&mut self) {
        self.level = None;
        self.expires = None;
        self.use_by = None;
        self.grams_left = None;
    }

    pub fn drop_doubtful(&mut self, today: Date) {
        self.location = self.place().cloned();
        self.lots.retain(|lot| !lot.is_doubtful(today));
        if self.has_lapsed(today) {
            self.drop_level();
        }
        if !self.lots.is_empty() {
            self.location = None;
        }
    }

    /// What can be counted on today.
    pub fn trusted(&self, today: Date) -> Self {
        let mut item = self.clone();
        if item.is_doubtful(today) {
            item.drop_doubtful(today);
        }
        item
    }

    /// Someone has looked, and what was in doubt is still good.
    pub fn renew(&mut self, food: &Food, today: Date) {
        for lot in self.lots.iter_mut().filter(|lot| lot.is_doubtful(today)) {
            lot.renew(food, today);
        }
        self.lots.sort_by_key(Lot::soonest);
        if self.has_lapsed(today) {
            self.date_level_from(food, today);
        }
    }

    /// Nothing is left of it and nothing is asked of it, so no list of the pantry need show it.
    pub fn is_used_up(&self) -> bool {
        self.lots.is_empty() && self.level.is_none() && self.low_at.is_none()
    }
}
