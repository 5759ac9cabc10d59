//! "The same as two weeks ago".

use jiff::civil::Date;

use super::{
    Meal,
    dish::{Origin, Slot},
    following,
};
use crate::{
    home::household::Household,
    values::{Error, Result, dates, speech},
};

/// Copies the meals of one slot from `first` through `last`, so that they start on `to`. What is planned already stays.
pub(super) fn copy(
    home: &mut Household,
    slot: Slot,
    (first, last): (Date, Date),
    to: Date,
) -> Result<()> {
    let today = home.today();
    let shift = dates::days_between(first, to);
    let mut meals = Meal::between(home, first, last)?;
    meals.retain(|meal| meal.slot == slot && !meal.skipped);
    if meals.is_empty() {
        return Err(Error::not_found(format!(
            "No {slot} was planned then, so there is nothing to copy. Check the day."
        )));
    }
    let mut copied = Vec::new();
    let mut kept = Vec::new();
    for meal in meals {
        let mut again = meal.again_on(dates::plus_days(meal.date, shift));
        if let Some(planned) = Meal::on(home, again.date, slot)? {
            kept.push(planned.phrase(today));
            continue;
        }
        for (dish, original) in again.dishes_mut().zip(meal.dishes()) {
            if let Some(Origin::Leftovers(cooked_on, cooked_for)) = original.origin
                && cooked_for == slot
                && copied.contains(&cooked_on)
            {
                dish.origin = Some(Origin::Leftovers(dates::plus_days(cooked_on, shift), slot));
            }
        }
        // The recipes may have changed since.
        following::bring_up_to_date(home, &mut again)?;
        again.announce(home);
        home.put(&again.key(), &again)?;
        copied.push(meal.date);
    }
    if !kept.is_empty() {
        home.remark(format!("I left {} as planned.", speech::some(&kept, 2)));
    }
    Ok(())
}
