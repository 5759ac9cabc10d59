//! Events and reminders.

use jiff::civil::{Date, DateTime};
use serde_json::json;

use super::ask;
use crate::{
    planner::mock::{
        Context,
        clause::Clause,
        days::{self, Stretch, Tense},
        names,
        requests::{Missing, ONE_TIME_ONLY, Request, edit, lacks},
        sentence,
        when::{self, When},
    },
    values::dates,
};

const WHICH_DAY: &str = "I couldn't tell which day you mean. Which day is it?";
const WHICH_HALF: &str = "Is that in the morning or the evening?";
const ABOUT_EVENTS: &str = "an event called|event called|the event|an event|this event|new event|an entry for|entry|date of|called|named|titled";

fn written(start: DateTime) -> String {
    start.strftime("%Y-%m-%dT%H:%M").to_string()
}

fn last_day(stretch: Stretch) -> Date {
    dates::plus_days(stretch.from, stretch.days - 1)
}

pub fn events_get(clause: &mut Clause, context: &Context) -> Option<Request> {
    let for_member = names::member_at(clause, &context.names.members).map(|(_, name)| name);
    let known = names::mentioned(clause, &context.names.events).cloned();
    let is_search = clause.has("^is|^when|^does|^where|^what time|calendar for")
        && !clause.has("anything|what does|what is|like");
    let Some(stretch) = days::take_stretch(clause, context.now.date(), 0) else {
        return lacks("events_get", Missing::When, WHICH_DAY);
    };
    if stretch.days > 0 {
        return ask(
            "events_get",
            json!({ "from": stretch.from, "to": last_day(stretch), "for_member": for_member }),
        );
    }
    clause.take_courtesies();
    clause.take_container("@calendar");
    clause.take_all(ABOUT_EVENTS);
    match known.or_else(|| {
        clause
            .name("when|where|does|check|include|noted|listed|there|what time|next|scheduled")
            .filter(|_| is_search)
    }) {
        Some(query) => ask("events_get", json!({ "query": query })),
        None => ask("events_get", json!({ "for_member": for_member })),
    }
}

/// The start as the tool takes it, or the question to ask.
fn start_of(when: &When, now: DateTime) -> Result<String, &'static str> {
    match (when.start(now), when.day) {
        _ if when.is_unreadable => Err(WHICH_DAY),
        (Some(start), _) => Ok(written(start)),
        (None, _) if when.clock.is_some() => Err(WHICH_HALF),
        (None, Some(day)) => Ok(day.to_string()),
        (None, None) => Err("When is it?"),
    }
}

/// Takes the members of "Leo and Maya have…".
fn take_subjects(clause: &mut Clause, household: &[String]) -> Vec<String> {
    let mut rest = clause.clone();
    let mut subjects = Vec::new();
    while let Some((place, _)) = names::member_at(&rest, household) {
        subjects.extend(names::take_member(&mut rest, household, "for|and|,"));
        if rest.is_at(place.end, "has|have|is going to|are going to|goes to") {
            *clause = rest;
            return subjects;
        }
        if !rest.is_at(place.end, "and|,") {
            break;
        }
    }
    Vec::new()
}

pub fn event_add(clause: &mut Clause, context: &Context) -> Option<Request> {
    let when = when::take(clause, context.now);
    if when.is_partly_read {
        return Some(ONE_TIME_ONLY);
    }
    let household = &context.names.members;
    let mut members = take_subjects(clause, household);
    if members.is_empty() {
        members.extend(names::take_member_after(clause, household, "for"));
    }
    clause.take_courtesies();
    clause.take_container("@calendar");
    clause.take("@add|^mark|^set up|^set|^create|^make|^schedule|^book|^save|^block|^pencil in|^log|^new|has got|have got|is going to|are going to|goes to|there is");
    clause.take_all("put that|stick that|add that|put it");
    clause.take_all(ABOUT_EVENTS);
    let Some(title) = clause.name("got|event|something|coming") else {
        return lacks(
            "events_update",
            Missing::Name,
            "What should I put on the calendar?",
        );
    };
    let start = match start_of(&when, context.now) {
        Ok(start) => start,
        Err(question) => return lacks("events_update", Missing::When, question),
    };
    let end = when
        .start(context.now)
        .and_then(|start| Some(written(start.date().to_datetime(when.end_after(start)?))));
    let members = Some(members).filter(|members| !members.is_empty());
    edit(
        "events_update",
        json!({ "op": "add", "title": title, "start": start, "end": end, "repeat": when.repeat, "members": members }),
    )
}

pub fn event_remove(clause: &mut Clause, context: &Context) -> Option<Request> {
    let known = names::mentioned(clause, &context.names.events).cloned();
    let op = if clause.has("^skip|^no|is off|this week") {
        "skip"
    } else {
        "remove"
    };
    clause.take("this week");
    let when = when::take(clause, context.now);
    if when.is_partly_read {
        return Some(ONE_TIME_ONLY);
    }
    clause.take_courtesies();
    clause.take_container("@calendar");
    clause.take_all("no longer want|no longer need|get rid of|@remove|^undo|^take|^get|^free up|^skip|^no|is off");
    clause.take_all(ABOUT_EVENTS);
    let title = known.or_else(|| {
        clause.name("@everything|event|events|appointments|this|out|last|plans|scheduled")
    });
    match (title, when.day) {
        _ if when.is_unreadable => lacks("events_update", Missing::When, WHICH_DAY),
        (Some(title), date) => edit(
            "events_update",
            json!({ "op": op, "title": title, "date": date }),
        ),
        (None, Some(day)) => Some(Request::ClearDay(day)),
        (None, None) => lacks(
            "events_update",
            Missing::Name,
            "Which event should I remove?",
        ),
    }
}

pub fn event_move(clause: &mut Clause, context: &Context) -> Option<Request> {
    let known = names::mentioned(clause, &context.names.events).cloned();
    let to = clause.find("to")?;
    let mut old = clause.clone();
    old.take_range(to.start..old.len());
    let date = days::take_day(&mut old, context.now.date(), Tense::Coming);
    clause.take_range(clause.lead() + 1..to.start);
    let mut when = when::take(clause, context.now);
    if when.is_partly_read {
        return Some(ONE_TIME_ONLY);
    }
    let keeps_its_day = when.day.is_none();
    when.day = when
        .day
        .or(Some(dates::plus_days(context.now.date(), 1)).filter(|_| when.clock.is_some()));
    let start = match start_of(&when, context.now) {
        // A time alone leaves the event on its own day.
        Ok(start) if keeps_its_day => start.split_once('T')?.1.to_owned(),
        Ok(start) => start,
        Err(question) => return lacks("events_update", Missing::When, question),
    };
    old.take_range(0..old.lead() + 1);
    old.take_container("@calendar");
    edit(
        "events_update",
        json!({ "op": "edit", "title": known.or_else(|| old.name("back|forward"))?, "date": date, "start": start }),
    )
}

pub fn reminders_get(clause: &mut Clause, context: &Context) -> Option<Request> {
    match days::take_stretch(clause, context.now.date(), 0) {
        Some(stretch) if stretch.days > 0 => ask(
            "reminders_get",
            json!({ "from": stretch.from, "to": last_day(stretch) }),
        ),
        Some(_) => ask("reminders_get", json!({})),
        None => lacks("reminders_get", Missing::When, WHICH_DAY),
    }
}

pub fn reminder_add(clause: &mut Clause, context: &Context) -> Option<Request> {
    let when = when::take(clause, context.now);
    if when.is_partly_read {
        return Some(ONE_TIME_ONLY);
    }
    let is_answered = clause.has(":");
    let household = &context.names.members;
    let member = names::take_member_after(clause, household, "remind|for");
    let is_placed_last = clause.has("@add")
        && clause.has("list of reminders|reminder list|reminders list|to my reminders");
    if is_placed_last {
        clause.take_courtesies();
        clause.take_container("@reminder");
        clause.take("@add");
    } else if !clause.take_through("remind me|remind us|remind everyone|reminder*|reminded|remember|^nudge me|^ping me|^notify me|^alert me|^tell me") {
        clause.take_courtesies();
        // "Remind Grandma" names someone who is no member.
        member.as_ref()?;
    }
    clause.take_all("at a later time|at the right time|later on|later|for me|for myself");
    // Its own last word may be a preposition: "turn the oven on".
    let text = clause.rest_within(",|:|.|please|thanks");
    // What stands between "remind me" and "to" says when, in words that were not read.
    let says_when = |start: &str| {
        Clause::new(sentence::words(start)).is_at(
            0,
            "on|before|next|this|the day|the night|the morning|the week",
        )
    };
    let (is_unread, text) = match text.split_once(" to ") {
        Some((start, rest)) if says_when(start) && (when.day.is_none() || is_answered) => {
            (when.day.is_none(), rest.to_owned())
        }
        _ => (false, text),
    };
    let text = ["to ", "about ", "that ", "of ", "for ", ": "]
        .iter()
        .fold(text.as_str(), |text, start| {
            text.strip_prefix(start).unwrap_or(text)
        });
    if matches!(
        text,
        "" | "to"
            | "for"
            | "something"
            | "do something"
            | "this"
            | "that"
            | "it"
            | "do this"
            | "do that"
            | "set"
            | "made"
    ) {
        return lacks(
            "reminders_update",
            Missing::Name,
            "What should I remind you about?",
        );
    }
    let at = match (when.minutes, when.start(context.now)) {
        (Some(_), _) => None,
        _ if when.is_unreadable || is_unread => {
            return lacks("reminders_update", Missing::When, WHICH_DAY);
        }
        (None, Some(start)) => Some(written(start)),
        _ if when.clock.is_some() => return lacks("reminders_update", Missing::When, WHICH_HALF),
        _ if when.day.is_some() || when.repeat.is_some() => {
            return lacks("reminders_update", Missing::When, "At what time?");
        }
        _ => {
            return lacks(
                "reminders_update",
                Missing::When,
                "When should I remind you?",
            );
        }
    };
    edit(
        "reminders_update",
        json!({ "op": "add", "text": text, "at": at, "minutes": when.minutes, "repeat": when.repeat, "for_member": member }),
    )
}

fn which_reminder(clause: &mut Clause) -> Option<String> {
    clause.take_range(0..clause.lead() + 1);
    clause.take_container("@reminder");
    clause.name("rid|about|reminding|list")
}

pub fn reminder_cancel(clause: &mut Clause, context: &Context) -> Option<Request> {
    let day = days::take_day(clause, context.now.date(), Tense::Coming);
    match which_reminder(clause) {
        Some(text) => edit(
            "reminders_update",
            json!({ "op": "cancel", "text": text, "at": day }),
        ),
        None => lacks(
            "reminders_update",
            Missing::Name,
            "Which reminder should I cancel?",
        ),
    }
}

pub fn reminder_snooze(clause: &mut Clause, context: &Context) -> Option<Request> {
    let minutes = when::take_minutes(clause, "for|by");
    let mut at = None;
    if let Some(until) = clause.split_off("until|till") {
        let mut until = Clause::new(sentence::words(&format!("at {}", until.text())));
        match when::take(&mut until, context.now).start(context.now) {
            Some(start) => at = Some(written(start)),
            None => return Some(ONE_TIME_ONLY),
        }
    }
    match which_reminder(clause) {
        Some(text) => edit(
            "reminders_update",
            json!({ "op": "snooze", "text": text, "minutes": minutes, "at": at }),
        ),
        None => lacks(
            "reminders_update",
            Missing::Name,
            "Which reminder should I snooze?",
        ),
    }
}
