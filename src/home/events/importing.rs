//! The events of a calendar file, as the household's own.

use jiff::civil::Date;

use super::{Event, event::EVENTS};
use crate::{
    home::household::Household,
    values::{Result, dates, speech},
};

/// A calendar's export goes back to its first day. What ended longer ago than this is left out.
const DAYS_KEPT: i64 = 366;

pub fn is_long_over(event: &Event, today: Date) -> bool {
    event.extent().1 < dates::plus_days(today, -DAYS_KEPT)
}

/// Returns how many the household already had. One that has changed in the file is changed here,
/// and keeps the members and the reminder that it was given.
pub fn import(home: &mut Household, mut events: Vec<Event>) -> Result<usize> {
    let today = home.today();
    let in_the_file = events.len();
    events.retain(|event| !is_long_over(event, today));
    if events.len() < in_the_file {
        let old = speech::count(in_the_file - events.len(), "event");
        home.remark(format!("I left out {old} that ended over a year ago."));
    }
    let (mut added, mut changed, mut unchanged) = (0, 0, 0);
    for mut event in events {
        if event.zone.as_ref() == Some(&home.settings.timezone) {
            event.zone = None;
        }
        match home.get::<Event>(&event.id)? {
            None => added += 1,
            Some(known) => {
                event.members.clone_from(&known.members);
                (event.remind_minutes, event.edited_on) = (known.remind_minutes, known.edited_on);
                *if event == known {
                    &mut unchanged
                } else {
                    &mut changed
                } += 1;
            }
        }
        home.put(&event.id, &event)?;
    }
    if added > 0 {
        home.did(
            ("add", "added"),
            speech::count(added, "event"),
            "to the calendar",
        );
    }
    if changed > 0 {
        home.did(("update", "updated"), speech::count(changed, "event"), "");
    }
    make_room(home)?;
    Ok(unchanged)
}

pub fn remove_cancelled(home: &mut Household, ids: &[String]) -> Result<()> {
    for id in ids {
        if let Some(event) = home.get::<Event>(id)? {
            home.did(("remove", "removed"), &event.title, "as canceled");
            home.delete::<Event>(id)?;
        }
    }
    Ok(())
}

/// A full calendar lets go of what is long over.
pub fn make_room(home: &mut Household) -> Result<()> {
    if home.count::<Event>()? <= EVENTS {
        return Ok(());
    }
    for event in home.all::<Event>()? {
        if is_long_over(&event, home.today()) {
            home.take::<Event>(&event.id)?;
        }
    }
    Ok(())
}
