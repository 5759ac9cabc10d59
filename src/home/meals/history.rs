//! When each dish was last eaten.

use jiff::civil::Date;
use rustc_hash::FxHashMap;

use super::Meal;
use crate::{
    home::household::Household,
    values::{Result, dates, text},
};

/// Each past month is a row to read, so the work must not grow with a household's age.
const DAYS_LOOKED_BACK: i64 = 365;

/// By the keys of titles.
pub struct History(FxHashMap<String, Date>);

impl History {
    pub fn of(home: &Household) -> Result<Self> {
        let today = home.today();
        let mut last_days = FxHashMap::default();
        for meal in Meal::between(home, dates::plus_days(today, -DAYS_LOOKED_BACK), today)? {
            if !meal.skipped && !meal.is_to_come(today) {
                last_days.extend(
                    meal.dishes()
                        .map(|dish| (text::key(&dish.title), meal.date)),
                );
            }
        }
        Ok(Self(last_days))
    }

    /// Past meals keep the name that their recipe had then.
    pub fn last_eaten(&self, name: &str, former_names: &[String]) -> Option<Date> {
        if self.0.is_empty() {
            return None;
        }
        let names = former_names.iter().map(String::as_str).chain([name]);
        names
            .filter_map(|name| self.0.get(&text::key(name)).copied())
            .max()
    }
}
