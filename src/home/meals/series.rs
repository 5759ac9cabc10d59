//! Taco night: a meal that repeats. Its days are worked out as the plan is read. One gets an entry of
//! its own only once it is changed or eaten, and a meal that has an entry takes a repeat's place.

use std::{collections::BTreeSet, iter};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Meal, dish::Slot, meal};
use crate::{
    home::household::Household,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace},
    values::{Result, dates, limits, repeat::Repeat},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Series {
    /// As on its first day.
    pub meal: Meal,
    repeat: Repeat,
    /// Its last day, once it has been ended.
    until: Option<Date>,
    /// Days from which it was taken off or moved.
    left_out: BTreeSet<Date>,
}

impl Series {
    pub fn key(&self) -> String {
        self.meal.key()
    }

    pub fn is_over(&self, today: Date) -> bool {
        self.until.is_some_and(|last| last < today)
    }

    fn days(&self, from: Date, to: Date) -> impl Iterator<Item = Date> {
        let last = self.until.unwrap_or(Date::MAX).min(to);
        let first = self.repeat.day_after(dates::plus_days(from, -1));
        iter::successors(first, |day| self.repeat.day_after(*day))
            .take_while(move |day| *day <= last)
            .filter(|day| !self.left_out.contains(day))
    }

    fn on(home: &Household, date: Date, slot: Slot) -> Result<Vec<Self>> {
        let mut all = home.all::<Self>()?;
        all.retain(|series| series.meal.slot == slot && series.days(date, date).next().is_some());
        Ok(all)
    }

    /// Adds to `meals` what repeats on those days. Of two in one slot, the one that began later counts.
    pub(super) fn fill_in(
        home: &Household,
        meals: &mut Vec<Meal>,
        from: Date,
        to: Date,
    ) -> Result<()> {
        let to = to.min(dates::plus_days(home.today(), limits::PLAN_DAYS.into()));
        for series in home.all::<Self>()?.iter().rev() {
            let repeats = Some(series.repeat.spoken());
            for day in series.days(from, to) {
                let in_slot = |meal: &&mut Meal| (meal.date, meal.slot) == (day, series.meal.slot);
                match meals.iter_mut().find(in_slot) {
                    Some(meal) if meal.main.is_called(&series.meal.main.title) => {
                        meal.repeats.clone_from(&repeats)
                    }
                    Some(_) => {}
                    None => meals.push(Meal {
                        repeats: repeats.clone(),
                        ..series.meal.again_on(day)
                    }),
                }
            }
        }
        Ok(())
    }

    /// Makes `meal` repeat by `rule`, in place of what repeated on its day. The rule may be "never".
    pub(super) fn start(home: &mut Household, meal: &Meal, rule: &str) -> Result<()> {
        if Repeat::is_never(rule) {
            return Self::end(home, meal);
        }
        let replaced = Self::on(home, meal.date, meal.slot)?;
        Self::end_from(home, replaced, meal.date)?;
        let series = Self {
            meal: meal.again_on(meal.date),
            repeat: Repeat::parse(rule, meal.date.into(), home.now.time_zone())?,
            until: None,
            left_out: BTreeSet::new(),
        };
        home.remark(format!("It repeats {}.", series.repeat.spoken()));
        home.put(&series.key(), &series)
    }

    /// Ends what repeats in the slot of `meal`, from its day on. It may have been moved there from its usual day.
    pub(super) fn end(home: &mut Household, meal: &Meal) -> Result<()> {
        let mut ending = Self::on(home, meal.date, meal.slot)?;
        if ending.is_empty() {
            ending = home.all()?;
            ending.retain(|series| {
                series.meal.slot == meal.slot
                    && series.meal.main.is_called(&meal.main.title)
                    && !series.is_over(meal.date)
            });
        }
        Self::end_from(home, ending, meal.date)
    }

    fn end_from(home: &mut Household, ending: Vec<Self>, date: Date) -> Result<()> {
        let yesterday = dates::plus_days(home.today(), -1);
        for mut series in ending {
            home.did(
                ("stop", "stopped"),
                format!("repeating {}", series.meal.spoken_name()),
                "",
            );
            let last = dates::plus_days(date, -1);
            // Days that have passed were given entries as they were eaten.
            if last <= yesterday || last < series.meal.date {
                home.take::<Self>(&series.key())?;
            } else {
                series.until = Some(last);
                home.put(&series.key(), &series)?;
            }
        }
        for series in home.all::<Self>()? {
            if series.is_over(home.today()) {
                home.take::<Self>(&series.key())?;
            }
        }
        Ok(())
    }

    /// Keeps a slot that has been emptied from filling again.
    pub(super) fn leave_out(home: &mut Household, date: Date, slot: Slot) -> Result<()> {
        for mut series in Self::on(home, date, slot)? {
            series.left_out.insert(date);
            home.put(&meal::key(series.meal.date, slot), &series)?;
        }
        Ok(())
    }
}

impl Entry for Series {
    const KIND: &str = "repeating_meal";
    const DOC: Doc = Doc::Meals;
    const LIMIT: Limit = Limit::AtMost(30, "repeating meals");
    const UNDO: Undo = Undo::Whole;
    const BACKUP_FORMAT: u32 = 2;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_removing())
    }

    fn validate(&self, key: &str, plan: &Workspace) -> Result<()> {
        self.repeat.validate()?;
        self.meal.validate(key, plan)
    }

    fn rows(&self) -> Vec<&RowId> {
        self.meal.rows()
    }

    fn without_rows(self) -> Option<Self> {
        let meal = self.meal.clone().without_rows()?;
        Some(Self { meal, ..self })
    }

    fn differences(before: &Self, after: &Self, plan: &Workspace) -> Result<Vec<String>> {
        let mut differences = Meal::differences(&before.meal, &after.meal, plan)?;
        let dropped = after.left_out.difference(&before.left_out);
        differences.extend(dropped.map(|day| format!("not on {day}")));
        let restored = before.left_out.difference(&after.left_out);
        differences.extend(restored.map(|day| format!("on {day} again")));
        Ok(differences)
    }

    fn title(&self) -> String {
        format!("{} from {}", self.meal.slot, self.meal.date)
    }

    fn state(&self) -> String {
        let until = self
            .until
            .map_or(String::new(), |last| format!(" until {last}"));
        format!("{}, {}{until}", self.meal.state(), self.repeat.spoken())
    }

    fn view(&self) -> Value {
        json!({ "meal": self.meal.main.title, "from": self.meal.date, "slot": self.meal.slot, "repeat": self.repeat.rule, "until": self.until })
    }
}
