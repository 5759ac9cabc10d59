//! `chores_update`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Chore, ChoreDone, Member,
    chores::{RepeatFrom, Rotation},
};
use crate::{
    home::household::{Edits, Household, NoFields},
    values::{Error, Result, dates, limits, repeat::Repeat, speech, text},
};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Add,
    Edit,
    Skip,
    Rotate,
    Untick,
    Remove,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChoreEdit {
    pub op: Op,
    pub name: String,
    pub due: Option<String>,
    /// daily, weekdays, weekly, monthly, quarterly, yearly, never or an RRULE
    pub repeat: Option<String>,
    pub repeat_from: Option<RepeatFrom>,
    pub assignees: Option<Vec<String>>,
    pub rotation: Option<Rotation>,
    /// Never overdue
    pub lapses: Option<bool>,
}

pub fn update(home: &mut Household, input: Edits<ChoreEdit>) -> Result<NoFields> {
    limits::each_edit(input.edits, |edit| apply(home, edit))?;
    Ok(NoFields {})
}

fn apply(home: &mut Household, edit: ChoreEdit) -> Result<()> {
    let name = text::name(&edit.name)?;
    let today = home.today();
    let mut chore = match edit.op {
        Op::Add
            if home
                .get::<Chore>(&text::key(&name))?
                .and_then(|chore| chore.standing_on(today))
                .is_some() =>
        {
            return Err(Error::invalid(format!(
                "{name} is already a chore. Edit it instead."
            )));
        }
        Op::Add => Chore {
            name,
            ..Chore::default()
        },
        Op::Untick => ChoreDone::take_back(home, &name)?,
        _ => Chore::pick(home, &name)?,
    };
    match edit.op {
        Op::Add | Op::Edit => {
            let verb = if edit.op == Op::Add {
                ("add the chore", "added the chore")
            } else {
                ("change the chore to", "changed the chore to")
            };
            describe(home, &mut chore, edit)?;
            let repeating = chore
                .repeat
                .as_ref()
                .map(|repeat| format!(", repeating {}", repeat.spoken()));
            home.did(
                verb,
                chore.phrase(today) + &repeating.unwrap_or_default(),
                "",
            );
            home.in_short(speech::Gist::new("chore", &chore.name));
        }
        Op::Skip => {
            let next = chore.advance(today.max(chore.due.unwrap_or(today)));
            let next = next.ok_or_else(|| {
                Error::invalid(format!(
                    "{} does not come round again, so it can't be skipped. Remove it instead.",
                    chore.name
                ))
            })?;
            home.did(
                ("skip", "skipped"),
                format!(
                    "{}, so that it is next due {}",
                    chore.name,
                    dates::spoken(next, today)
                ),
                "",
            );
        }
        Op::Rotate if chore.assignees.len() < 2 => {
            return Err(Error::invalid(format!(
                "Nobody else takes turns at {}. Add someone to it first.",
                chore.name
            )));
        }
        Op::Rotate => {
            chore.assignee = chore.queue_after(None).into_iter().next();
            home.did(
                ("pass", "passed"),
                format!(
                    "{} to {}",
                    chore.name,
                    chore.assignee.as_deref().unwrap_or_default()
                ),
                "",
            );
        }
        Op::Untick => home.did(("mark", "marked"), &chore.name, "as not done"),
        Op::Remove => {
            home.did(("remove the chore", "removed the chore"), &chore.name, "");
            return home.delete::<Chore>(&text::key(&chore.name));
        }
    }
    home.put(&text::key(&chore.name), &chore)
}

fn describe(home: &Household, chore: &mut Chore, edit: ChoreEdit) -> Result<()> {
    (chore.repeat_from, chore.rotation) = (
        edit.repeat_from.unwrap_or(chore.repeat_from),
        edit.rotation.unwrap_or(chore.rotation),
    );
    chore.lapses = edit.lapses.unwrap_or(chore.lapses);
    let is_undated = edit.due.as_deref() == Some("never");
    chore.due.take_if(|_| is_undated);
    let due = edit
        .due
        .as_deref()
        .filter(|_| !is_undated)
        .map(|due| home.date(due))
        .transpose()?;
    (chore.due, chore.repeat) = Repeat::by_day(
        &home.now,
        (chore.due, chore.repeat.take()),
        due,
        edit.repeat.as_deref(),
    )?;
    // With no next time to lapse into, it would vanish and still be kept.
    chore.lapses &= chore.repeat.is_some();
    if let Some(names) = edit.assignees {
        chore.assignees.clear();
        for name in names {
            let Member { name, .. } = Member::pick(home, &name)?;
            chore
                .assignees
                .extend((!chore.assignees.contains(&name)).then_some(name));
        }
        if chore
            .assignee
            .take_if(|name| !chore.assignees.contains(name))
            .is_some()
            || chore.assignee.is_none()
        {
            chore.assignee = chore.next_assignee(home, None)?;
        }
    }
    Ok(())
}
