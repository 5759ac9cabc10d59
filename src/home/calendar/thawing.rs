//! A meal from the freezer comes with a reminder, the evening before, to thaw it.

use jiff::civil::{Date, time};

use super::Reminder;
use crate::{
    home::{
        household::Household,
        meals::{Meal, dish::Origin},
    },
    values::{Result, dates, speech, times},
};

const HOUR: i8 = 20;

fn reminders_for(meal: Option<&Meal>, today: Date) -> Vec<(String, Reminder)> {
    let Some(meal) = meal.filter(|meal| meal.is_to_come(today)) else {
        return Vec::new();
    };
    let frozen = meal
        .dishes()
        .filter(|dish| dish.origin == Some(Origin::Freezer));
    let reminder = |title: &String| Reminder {
        text: format!("Take the {title} out of the freezer"),
        at: dates::plus_days(meal.date, -1).to_datetime(time(HOUR, 0, 0, 0)),
        ..Reminder::default()
    };
    frozen
        .map(|dish| (dish.title.clone(), reminder(&dish.title)))
        .collect()
}

/// The reminder comes, moves and goes with its meal. One that a person has cancelled stays cancelled.
pub fn follow_meals(home: &mut Household) -> Result<()> {
    let today = home.today();
    for edit in home.transitions::<Meal>()? {
        let before = reminders_for(edit.before(), today);
        let after = reminders_for(edit.after(), today);
        let is_among = |all: &[(String, Reminder)], one: &Reminder| {
            all.iter().any(|(_, other)| other.key() == one.key())
        };
        for (_, gone) in before.iter().filter(|(_, old)| !is_among(&after, old)) {
            home.take::<Reminder>(&gone.key())?;
        }
        for (title, new) in after.iter().filter(|(_, new)| !is_among(&before, new)) {
            match times::in_zone(new.at, home.now.time_zone()).filter(|at| *at > home.now) {
                Some(at) => {
                    home.remark(format!(
                        "The reminder to thaw it is {}.",
                        times::spoken(&at, today)
                    ));
                    home.put(&new.key(), new)?;
                }
                None => home.stress(format!(
                    "{} needs to come out of the freezer now.",
                    speech::capitalized(title)
                )),
            }
        }
    }
    Ok(())
}
