//! Chores: what is due, whose turn it is, and who did what.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Member;
use crate::{
    home::household::Household,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Answer, Result, dates, limits, repeat::Repeat, speech, text},
};

/// How far back the fair-share tally looks.
const TALLY_DAYS: i64 = 30;
/// Ten years of a daily chore.
const MISSED_TURNS_COUNTED: usize = 3_660;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RepeatFrom {
    #[default]
    Due,
    Done,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Rotation {
    #[default]
    Turns,
    LeastDone,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Chore {
    pub name: String,
    pub due: Option<Date>,
    pub repeat: Option<Repeat>,
    pub repeat_from: RepeatFrom,
    pub assignees: Vec<String>,
    pub rotation: Rotation,
    /// Whose turn it is.
    pub assignee: Option<String>,
    /// A day that nobody ticks is let go, and is never overdue.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lapses: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChoreView {
    name: String,
    assignee: Option<String>,
    due: Option<String>,
    repeat: Option<String>,
    repeat_from: RepeatFrom,
    assignees: Vec<String>,
    rotation: Rotation,
    lapses: bool,
}

impl Chore {
    pub fn pick(home: &Household, name: &str) -> Result<Self> {
        text::pick(
            &text::name(name)?,
            Self::open(home)?,
            |chore| &chore.name,
            "among the chores",
        )
    }

    /// Soonest first, and those with no date last.
    pub fn open(home: &Household) -> Result<Vec<Self>> {
        let all = home.all::<Self>()?.into_iter();
        let mut chores: Vec<Self> = all
            .filter_map(|chore| chore.standing_on(home.today()))
            .collect();
        chores.sort_by_key(|chore| chore.due.unwrap_or(Date::MAX));
        Ok(chores)
    }

    /// One that lapses moves on with the days, and so do its turns. `None` once its last day has gone.
    pub fn standing_on(mut self, today: Date) -> Option<Self> {
        let Some(due) = self.due.filter(|due| self.lapses && *due < today) else {
            return Some(self);
        };
        let repeat = self.repeat.as_ref()?;
        self.due = Some(repeat.day_after(dates::plus_days(today, -1))?);
        if self.assignees.len() > 1 && self.rotation == Rotation::Turns {
            let later = repeat
                .starting(dates::plus_days(due, 1).into())
                .take(MISSED_TURNS_COUNTED);
            let missed_after_it = later.take_while(|time| time.date() < today).count();
            self.assignee = self
                .queue_after(None)
                .into_iter()
                .cycle()
                .nth(missed_after_it);
        }
        Some(self)
    }

    /// What a person's own device shows: their turns, and what anyone may do.
    pub fn is_for(&self, member: &str) -> bool {
        self.assignee.as_ref().is_none_or(|name| name == member)
    }

    pub fn is_due(&self, today: Date) -> bool {
        self.due.is_none_or(|due| due <= today)
    }

    pub fn phrase(&self, today: Date) -> String {
        let who = self
            .assignee
            .as_ref()
            .map_or(String::new(), |name| format!(" for {name}"));
        match self.due {
            Some(due) if due < today => format!("{}{who}, which is overdue", self.name),
            Some(due) if due > today => format!("{}{who} {}", self.name, dates::spoken(due, today)),
            _ => format!("{}{who}", self.name),
        }
    }

    /// Moves it on as done or skipped on `day`, and returns when it is next due. Missed occurrences leave no backlog.
    pub fn advance(&mut self, day: Date) -> Option<Date> {
        let repeat = self.repeat.as_ref()?;
        let (due, repeat) = match self.repeat_from {
            RepeatFrom::Due => (
                repeat.day_after(self.due.map_or(day, |due| due.max(day)))?,
                repeat.clone(),
            ),
            RepeatFrom::Done => repeat.restarted(day)?,
        };
        (self.due, self.repeat) = (Some(due), Some(repeat));
        self.due
    }

    /// The assignees in the order of their turns after `last`, or after the present turn if `last` is not one of them.
    pub fn queue_after(&self, last: Option<&String>) -> Vec<String> {
        let position = |name: Option<&String>| {
            self.assignees
                .iter()
                .position(|assignee| Some(assignee) == name)
        };
        let mut queue = self.assignees.clone();
        queue.rotate_left(
            position(last)
                .or_else(|| position(self.assignee.as_ref()))
                .map_or(0, |index| index + 1),
        );
        queue
    }

    pub fn next_assignee(&self, home: &Household, last: Option<&String>) -> Result<Option<String>> {
        let history = if self.rotation == Rotation::LeastDone {
            ChoreDone::recent(home)?
        } else {
            Vec::new()
        };
        Ok(self.queue_after(last).into_iter().min_by_key(|name| {
            history
                .iter()
                .filter(|done| done.by.as_ref() == Some(name))
                .count()
        }))
    }

    pub fn shown(&self) -> ChoreView {
        ChoreView {
            name: self.name.clone(),
            assignee: self.assignee.clone(),
            due: self.due.map(|date| date.to_string()),
            repeat: self.repeat.as_ref().map(|repeat| repeat.rule.clone()),
            repeat_from: self.repeat_from,
            assignees: self.assignees.clone(),
            rotation: self.rotation,
            lapses: self.lapses,
        }
    }
}

impl Entry for Chore {
    const KIND: &str = "chore";
    const DOC: Doc = Doc::Chores;
    const LIMIT: Limit = Limit::AtMost(500, "chores");
    const UNDO: Undo = Undo::ByField(&[&["due", "repeat"], &["assignees", "assignee"]]);

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_removing())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        if let Some(repeat) = &self.repeat {
            repeat.validate()?;
        }
        for name in self.assignees.iter().chain(&self.assignee) {
            text::name(name)?;
        }
        text::name(&self.name)?;
        entry::check_key(key, &text::key(&self.name))
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        let mut parts = vec![
            self.due
                .map_or("any time".into(), |due| format!("due {due}")),
        ];
        parts.extend(self.assignee.iter().map(|name| format!("{name}'s turn")));
        parts.extend(self.repeat.iter().map(Repeat::spoken));
        if self.lapses {
            parts.push("lapses if it is not done".into());
        }
        if self.repeat_from == RepeatFrom::Done {
            parts.push("counted from when it is done".into());
        }
        if self.assignees.len() > 1 {
            parts.push(format!("shared by {}", self.assignees.join(", ")));
        }
        if self.rotation == Rotation::LeastDone {
            parts.push("whoever has done least goes next".into());
        }
        parts.join(", ")
    }

    fn view(&self) -> Value {
        entry::view_of(self.shown())
    }
}

/// History keeps plain names, so it outlives the chore and the member.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ChoreDone {
    pub chore: String,
    pub by: Option<String>,
    #[schemars(with = "String")]
    pub date: Date,
    /// The chore as it was, so that the tick can be taken back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    was: Option<Box<Chore>>,
}

impl ChoreDone {
    fn shown(self) -> Self {
        Self { was: None, ..self }
    }

    /// The ticks that can still be taken back, each with the chore as it was.
    pub fn today(home: &Household) -> Result<Vec<(Self, Chore)>> {
        let done = home.dated::<Self>(home.today(), home.today())?.into_iter();
        let mut ticks: Vec<(Self, Chore)> = done
            .filter_map(|mut done| done.was.take().map(|was| (done, *was)))
            .rev()
            .collect();
        ticks.dedup_by(|earlier, latest| earlier.0.chore == latest.0.chore);
        Ok(ticks)
    }

    /// Takes back today's latest tick of a chore. Returns the chore with the day and the turn that it had.
    pub(super) fn take_back(home: &mut Household, name: &str) -> Result<Chore> {
        let (_, was) = text::pick(
            name,
            Self::today(home)?,
            |(done, _)| &done.chore,
            "among the chores that were done today",
        )?;
        let key = text::key(&was.name);
        let times = Self::times_today(home, &key)?;
        let today = home.today();
        home.take::<Self>(&format!("{today}/{key}/{times}"))?;
        Ok(match home.get::<Chore>(&key)? {
            Some(chore) => Chore {
                due: was.due,
                repeat: was.repeat,
                assignee: was.assignee,
                ..chore
            },
            None => was,
        })
    }

    fn times_today(home: &Household, key: &str) -> Result<usize> {
        let mut times = 0;
        while home
            .get::<Self>(&format!("{}/{key}/{}", home.today(), times + 1))?
            .is_some()
        {
            times += 1;
        }
        Ok(times)
    }

    fn recent(home: &Household) -> Result<Vec<Self>> {
        home.dated(dates::plus_days(home.today(), 1 - TALLY_DAYS), home.today())
    }
}

impl Entry for ChoreDone {
    const KIND: &str = "chore_done";
    const DOC: Doc = Doc::Chores;
    const LIMIT: Limit = Limit::EachMonth(20_000, "chores done");
    const UNDO: Undo = Undo::Whole;
    const DATED: bool = true;

    fn gate(transition: &Transition<Self>, plan: &Workspace) -> Result<Requirement> {
        Ok(match transition {
            Transition::UsedUp(done) if done.date == plan.today() => Requirement::NONE,
            _ => transition.confirm_rewriting(),
        })
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        text::name(&self.chore)?;
        text::check_stored(self.by.as_deref().unwrap_or_default(), limits::NAME_CHARS)?;
        entry::check_dated_key(key, self.date)
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.chore.clone()
    }

    fn state(&self) -> String {
        self.by.as_ref().map_or_else(
            || format!("on {}", self.date),
            |by| format!("by {by} on {}", self.date),
        )
    }

    fn view(&self) -> Value {
        entry::view_of(self.clone().shown())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Whose {
    pub for_member: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Chores {
    pub chores: Vec<ChoreView>,
    /// Over the last 30 days.
    pub tally: Vec<Share>,
    /// The latest first.
    pub history: Vec<ChoreDone>,
}

#[derive(Serialize, JsonSchema)]
pub struct Share {
    pub member: String,
    pub done: usize,
}

pub fn say_due(chores: &[Chore], today: Date) -> String {
    let due: Vec<String> = chores
        .iter()
        .filter(|chore| chore.is_due(today))
        .map(|chore| chore.phrase(today))
        .collect();
    match (due.as_slice(), chores.first()) {
        ([], None) => "There are no chores to do.".into(),
        ([], Some(next)) => format!("No chores are due today. Next is {}.", next.phrase(today)),
        _ => format!(
            "{} to do: {}.",
            speech::count(due.len(), "chore"),
            speech::phrases(&due)
        ),
    }
}

pub fn get(home: &Household, input: Whose) -> Result<Answer<Chores>> {
    let member = input
        .for_member
        .map(|name| Member::pick(home, &name))
        .transpose()?
        .map(|member| member.name);
    let mut chores = Chore::open(home)?;
    let mut history = ChoreDone::recent(home)?;
    let share = |Member { name, .. }| Share {
        done: history
            .iter()
            .filter(|done| done.by.as_ref() == Some(&name))
            .count(),
        member: name,
    };
    let tally = home.all::<Member>()?.into_iter().map(share).collect();
    if member.is_some() {
        chores.retain(|chore| chore.assignee == member);
        history.retain(|done| done.by == member);
    }
    let history = history
        .into_iter()
        .rev()
        .take(20)
        .map(ChoreDone::shown)
        .collect();
    Ok(Answer {
        spoken: say_due(&chores, home.today()),
        fields: Chores {
            chores: chores.iter().map(Chore::shown).collect(),
            tally,
            history,
        },
    })
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Doing {
    pub chore: String,
    /// Who did it. Default: whose turn it is
    pub by: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Logged {
    logged: ChoreDone,
}

pub fn log(home: &mut Household, input: Doing) -> Result<Logged> {
    let mut chore = Chore::pick(home, &input.chore)?;
    let today = home.today();
    let by = input
        .by
        .map(|name| Member::pick(home, &name))
        .transpose()?
        .map(|member| member.name)
        .or_else(|| chore.assignee.clone());
    let logged = ChoreDone {
        chore: chore.name.clone(),
        by,
        date: today,
        was: Some(chore.clone().into()),
    };
    let key = text::key(&chore.name);
    let times = ChoreDone::times_today(home, &key)? + 1;
    home.put(&format!("{today}/{key}/{times}"), &logged)?;
    home.did(
        ("mark", "marked"),
        &chore.name,
        logged
            .by
            .as_ref()
            .map_or("as done".into(), |by| format!("as done by {by}")),
    );
    match chore.advance(today) {
        Some(due) => {
            chore.assignee = chore.next_assignee(home, logged.by.as_ref())?;
            let turn = chore
                .assignee
                .as_ref()
                .map_or(String::new(), |name| format!(", and it's {name}'s turn"));
            let next = format!("is next due {}{turn}.", dates::spoken(due, today));
            home.remark_on_one(
                format!("It {next}"),
                format!("The chore {} {next}", chore.name),
            );
            home.put(&key, &chore)?;
        }
        None => home.take::<Chore>(&key)?,
    }
    Ok(Logged {
        logged: logged.shown(),
    })
}

/// Takes people who have left out of the chores, and gives their turns to whoever is next. What they did stays on record.
pub fn hand_on_turns(home: &mut Household) -> Result<()> {
    let present: Vec<String> = home
        .all::<Member>()?
        .into_iter()
        .map(|member| member.name)
        .collect();
    for mut chore in home
        .all::<Chore>()?
        .into_iter()
        .filter(|chore| chore.assignees.iter().any(|name| !present.contains(name)))
    {
        chore.assignee = chore
            .assignee
            .clone()
            .into_iter()
            .chain(chore.queue_after(None))
            .find(|name| present.contains(name));
        chore.assignees.retain(|name| present.contains(name));
        home.put(&text::key(&chore.name), &chore)?;
    }
    Ok(())
}
