//! How far to trust stock that was bought and that nobody has counted since.
//!
//! Such stock is sure for the week in which it was bought. After that, people have eaten from it
//! between meals, and its pack may never have been the usual size. So what is likeliest to be gone
//! becomes doubtful before it would go off. The record also errs the other way, since a meal that was
//! taken as eaten may have been skipped.

use jiff::civil::Date;

use super::{
    ageing,
    stock::{Lot, PantryItem},
};
use crate::{
    foods::food::Food,
    values::{Quantity, dates},
};

const SURE_DAYS: i64 = 6;
/// For the end of a pack of something that keeps.
const SURE_DAYS_OF_AN_END: i64 = 13;
/// What keeps no longer than this does not keep for a second week once it has been started on.
const PERISHABLE_DAYS: u16 = 14;
/// Butter and hard cheese keep for longer than this, and go by the spoonful.
const EVERYDAY_DAYS: u16 = 30;
/// If one dinner in six is skipped, by the third there is a fair chance of food left over.
const MEALS_BEFORE_ASKING: u8 = 3;

fn is_eaten_between_meals(food: &Food) -> bool {
    let is_fruit = food
        .head
        .is_some_and(|head| head.is_a("fruit") && !head.is_a("citrus"));
    food.days().is_some_and(|days| days <= EVERYDAY_DAYS)
        && (is_fruit || matches!(food.aisle, "dairy" | "bakery"))
}

impl Lot {
    pub fn note_bought(&mut self, food: &Food, day: Date) {
        self.is_unchecked = true;
        if is_eaten_between_meals(food) {
            self.doubt_after(dates::plus_days(day, SURE_DAYS));
        }
    }

    fn doubt_after(&mut self, day: Date) {
        let is_frozen = self.location.as_deref().is_some_and(ageing::is_a_freezer);
        if self.is_unchecked && !is_frozen {
            self.sure_until = Some(self.sure_until.map_or(day, |own| own.min(day)));
        }
    }
}

impl PantryItem {
    /// After a meal on `day` has taken `taken` out of one of its lots.
    pub fn note_started_on(&mut self, food: &Food, taken: &Lot, day: Date) {
        let is_perishable = food.days().is_some_and(|days| days <= PERISHABLE_DAYS);
        let two_more_meals = &taken.amount.quantity * &Quantity::from(2);
        for lot in self
            .lots
            .iter_mut()
            .filter(|lot| lot.is_same_purchase(taken))
        {
            let bought = lot.arrived.unwrap_or(day);
            if is_perishable {
                lot.doubt_after(dates::plus_days(bought, SURE_DAYS).max(day));
            } else if lot.is_usual_pack && lot.amount.quantity < two_more_meals {
                lot.doubt_after(dates::plus_days(bought, SURE_DAYS_OF_AN_END).max(day));
            }
        }
    }

    /// A person has asked for more, so what was bought before last week is probably gone.
    pub fn note_asked_for(&mut self, today: Date) {
        let is_old = |lot: &&mut Lot| {
            lot.arrived
                .is_some_and(|day| dates::days_between(day, today) > SURE_DAYS)
        };
        for lot in self.lots.iter_mut().filter(is_old) {
            lot.doubt_after(dates::plus_days(today, -1));
        }
    }

    /// Someone has seen that there is enough for the coming meals, and has not said how much.
    pub fn renew_for_a_week(&mut self, food: &Food, today: Date) {
        let were_doubtful: Vec<Lot> = self
            .lots
            .extract_if(.., |lot| lot.is_doubtful(today))
            .collect();
        for mut lot in were_doubtful {
            lot.renew(food, today);
            lot.sure_until = Some(dates::plus_days(today, SURE_DAYS));
            self.add_lot(lot, today);
        }
        self.renew(food, today);
    }

    /// For a meal that nobody said was cooked.
    pub fn note_assumed_meal(&mut self, food: &Food) {
        if food.days().is_none_or(|days| days > PERISHABLE_DAYS) {
            self.assumed_meals = self.assumed_meals.saturating_add(1);
        }
    }

    /// Whether skipped meals may well have left more in the house than the record shows.
    pub fn may_have_more(&self) -> bool {
        self.assumed_meals >= MEALS_BEFORE_ASKING
    }
}
