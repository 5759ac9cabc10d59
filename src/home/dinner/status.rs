//! `dinner_status`, whose fields every dinner tool returns, and the sentences about where dinner
//! stands.

use jiff::{Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Cooking, Minute, State, Step, minute_of, timeline::Timeline};
use crate::{
    home::{
        household::{
            Household, NoFields,
            kitchen::{COOK, Kitchen},
        },
        meals::{Meal, Slot},
    },
    values::{Answer, Result, dates, speech, times},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StepView {
    pub id: String,
    pub name: String,
    pub text: Option<String>,
    pub dish: Option<String>,
    /// Of the foods that it is the first to use.
    pub amounts: Vec<String>,
    pub state: State,
    pub start: String,
    pub end: String,
    pub minutes: u32,
    /// The recipe gives no time for it.
    pub guessed: bool,
    pub overdue: bool,
    /// Its inputs and resources are free now.
    pub can_start: bool,
    pub after: Vec<String>,
    pub uses: Kitchen,
    pub oven_c: Option<u16>,
    pub cooks: Vec<String>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// In the order in which they start.
    pub steps: Vec<StepView>,
    pub serve_at: Option<String>,
    pub start_at: Option<String>,
    pub ready_at: Option<String>,
    pub late_minutes: i64,
    pub total_minutes: i64,
    /// The resource that makes it late, if one does.
    pub bottleneck: Option<String>,
    pub cooks: Vec<String>,
    /// Once every step is done: the day whose dinner is still to be marked cooked.
    pub mark_cooked: Option<String>,
}

/// The planned meal that this dinner is, unless it is marked as cooked.
pub(super) fn uncooked(home: &Household, cooking: &Cooking) -> Result<Option<Meal>> {
    let meal = cooking
        .dinner
        .meal
        .map(|date| Meal::on(home, date, Slot::Dinner))
        .transpose()?;
    Ok(meal.flatten().filter(|meal| {
        !meal.cooked && cooking.dinner.dishes.iter().any(|name| meal.has_dish(name))
    }))
}

/// A dinner at one moment.
pub struct Standing<'a> {
    pub cooking: &'a Cooking,
    pub timeline: Timeline,
    now: ZonedDateTime,
    uncooked: Option<Meal>,
}

impl<'a> Standing<'a> {
    pub fn of(home: &Household, cooking: &'a Cooking) -> Result<Self> {
        let uncooked = if cooking.is_over() {
            uncooked(home, cooking)?
        } else {
            None
        };
        Ok(Self {
            timeline: cooking.timeline(minute_of(&home.now)),
            cooking,
            now: home.now.clone(),
            uncooked,
        })
    }

    pub fn time(&self, minute: Minute) -> ZonedDateTime {
        Timestamp::from_second(minute.saturating_mul(60))
            .unwrap_or_default()
            .to_zoned_datetime(self.now.time_zone().clone())
    }

    /// "at 6:15 PM", with the day if that is not today.
    pub fn at(&self, minute: Minute) -> String {
        let time = self.time(minute);
        if time.date() == self.now.date() {
            format!("at {}", times::clock(&time))
        } else {
            times::spoken(&time, self.now.date())
        }
    }

    fn is_overdue(&self, step: &Step) -> bool {
        step.standing() == State::Running && step.due() < Some(minute_of(&self.now))
    }

    fn bottleneck(&self) -> Option<&String> {
        (self.timeline.late > 0 && !self.cooking.is_over())
            .then(|| self.cooking.bottleneck(minute_of(&self.now)))?
    }

    /// Positions, by start.
    pub fn in_order(&self) -> Vec<(usize, &'a Step, (Minute, Minute))> {
        let spans = self
            .cooking
            .steps
            .iter()
            .zip(&self.timeline.spans)
            .enumerate();
        let mut steps: Vec<_> = spans
            .map(|(position, (step, span))| (position, step, *span))
            .collect();
        steps.sort_by_key(|(_, _, span)| *span);
        steps
    }

    pub fn fields(&self) -> Status {
        let cooking = self.cooking;
        let instant = |minute| times::rfc3339(&self.time(minute));
        let cooks = cooking.assignments(&self.timeline);
        let first = self.timeline.spans.iter().map(|(start, _)| *start).min();
        let view = |(position, step, (start, end)): (usize, &Step, _)| StepView {
            id: step.id.clone(),
            name: step.name.clone(),
            text: step.text.clone(),
            dish: step.dish.clone(),
            amounts: step.amounts.clone(),
            state: step.standing(),
            start: instant(start),
            end: instant(end),
            minutes: step.minutes,
            guessed: step.is_guess,
            overdue: self.is_overdue(step),
            can_start: step.standing() == State::Pending && cooking.obstacle(step).is_none(),
            after: step
                .after
                .iter()
                .filter_map(|before| Some(cooking.steps.get(*before)?.id.clone()))
                .collect(),
            uses: step.uses.clone(),
            oven_c: step.oven_c,
            cooks: cooks.get(position).cloned().unwrap_or_default(),
        };
        Status {
            steps: self.in_order().into_iter().map(view).collect(),
            serve_at: Some(instant(minute_of(&cooking.dinner.serve_at))),
            start_at: first.map(instant),
            ready_at: Some(instant(self.timeline.ready)),
            late_minutes: self.timeline.late,
            total_minutes: first.map_or(0, |first| self.timeline.ready - first),
            bottleneck: self.bottleneck().cloned(),
            cooks: cooking.dinner.cooks.clone(),
            mark_cooked: self.uncooked.as_ref().map(|meal| meal.date.to_string()),
        }
    }

    /// Whether it is on time, and if not, why not.
    pub fn say_outlook(&self) -> String {
        let ready = self.at(self.timeline.ready);
        let late = speech::duration(self.timeline.late);
        match (self.bottleneck().map(String::as_str), &self.uncooked) {
            (_, Some(meal)) => {
                let day = Some(meal.date)
                    .filter(|date| *date != self.now.date())
                    .map(|date| format!(" {}", dates::spoken(date, self.now.date())));
                format!(
                    "Dinner is ready. Shall I mark {}{} as cooked?",
                    meal.spoken_name(),
                    day.unwrap_or_default()
                )
            }
            _ if self.cooking.is_over() => "Dinner is ready.".into(),
            _ if self.timeline.late == 0 => format!("Dinner is on time, ready {ready}."),
            (Some(COOK), _) => {
                format!("Dinner will be {late} late, {ready}, for want of another cook.")
            }
            (Some(resource), _) => format!(
                "Dinner will be {late} late, {ready}, because of waiting for the {resource}."
            ),
            (None, _) => format!(
                "Dinner will be {late} late, {ready}: what is left takes that long, whoever helps."
            ),
        }
    }

    /// For each hot dish that the oven or the hob forces to be ready long before the others.
    pub fn cooling(&self) -> Vec<String> {
        const LONG_MINUTES: Minute = 20;
        let steps = self.in_order();
        let wait_of = |dish: &String| {
            let own = || {
                steps
                    .iter()
                    .filter(|(_, step, _)| step.dish.as_ref() == Some(dish))
            };
            let off_heat = own()
                .filter(|(_, step, _)| step.impatience >= super::reading::HOT)
                .map(|(.., (_, end))| *end)
                .max()?;
            let work: Minute = own()
                .filter(|(.., (start, _))| *start >= off_heat)
                .map(|(.., (start, end))| end - start)
                .sum();
            let wait =
                Some(self.timeline.ready - off_heat - work).filter(|wait| *wait >= LONG_MINUTES)?;
            Some(format!(
                "{} will wait {}, so keep it warm.",
                speech::capitalized(dish),
                speech::duration(wait)
            ))
        };
        self.cooking
            .dinner
            .dishes
            .iter()
            .filter_map(wait_of)
            .collect()
    }

    pub fn say_running(&self) -> Option<String> {
        let running = self
            .in_order()
            .into_iter()
            .filter(|(_, step, _)| step.standing() == State::Running && !self.is_overdue(step));
        let said: Vec<String> = running
            .map(|(_, step, (_, end))| {
                format!(
                    "{} until {}",
                    step.quoted(),
                    self.at(end).trim_start_matches("at ")
                )
            })
            .collect();
        (!said.is_empty()).then(|| format!("Under way: {}.", speech::some(&said, 2)))
    }

    /// A question about an overdue step, or else what to do next.
    pub fn say_next(&self) -> Option<String> {
        let steps = self.in_order();
        let now = minute_of(&self.now);
        if let Some((_, step, _)) = steps.iter().find(|(_, step, _)| self.is_overdue(step)) {
            return Some(format!(
                "{} should have ended {} ago. Is it done, or does it need longer?",
                step.quoted(),
                speech::duration(now - step.due()?)
            ));
        }
        let (position, step, (start, _)) = steps
            .iter()
            .find(|(_, step, _)| step.standing() == State::Pending)?;
        let cooks = self
            .cooking
            .assignments(&self.timeline)
            .into_iter()
            .nth(*position)
            .filter(|cooks| !cooks.is_empty() && self.cooking.dinner.cooks.len() > 1);
        let who = cooks.map_or(String::new(), |cooks| {
            format!(" for {}", speech::list(&cooks))
        });
        let when = if *start <= now {
            "now".into()
        } else {
            self.at(*start)
        };
        let is_first = steps
            .iter()
            .all(|(_, step, _)| step.standing() == State::Pending);
        Some(if is_first {
            format!("Start {when} with {}{who}.", step.quoted())
        } else {
            format!("Next{who}, {when}: {}.", step.quoted())
        })
    }

    pub fn say(&self) -> String {
        [
            Some(self.say_outlook()),
            self.say_running(),
            self.say_next(),
        ]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
    }
}

pub fn get(home: &Household, _: NoFields) -> Result<Answer<Status>> {
    let Some(cooking) = Cooking::under_way(home)? else {
        return Ok(Answer {
            spoken: "No dinner is under way. Tell me when you want to eat, and I'll plan it."
                .into(),
            fields: Status::default(),
        });
    };
    let standing = Standing::of(home, &cooking)?;
    Ok(Answer {
        spoken: standing.say(),
        fields: standing.fields(),
    })
}
