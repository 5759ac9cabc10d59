//! Devices, routines and energy.

use serde_json::{Value, json};

use super::ask;
use crate::planner::mock::{
    Context, amounts,
    clause::Clause,
    names,
    requests::{Missing, Request, lacks},
    when,
};

/// No room is kept at this many degrees Celsius, or below it in Fahrenheit.
const LEAST_FAHRENHEIT: f64 = 45.0;

/// The server finds the device by what is left of the clause.
fn set(clause: &mut Clause, state: Value) -> Option<Request> {
    clause.take_courtesies();
    clause.take("^lock|^unlock|^turn|^switch|^shut|^dim|^brighten|^set|^put|^start|^stop|^run");
    // "Turn it back on", but "the back door".
    clause.take("back on|back off|back up|back down|back to|back$|charging");
    match clause.name("percent|all") {
        Some(device) => Some(Request::Change(
            "device_set",
            json!({ "device": device, "state": state }),
        )),
        None => lacks("device_set", Missing::Name, "Which device?"),
    }
}

/// A device is set at once, so a request for another time is not understood.
fn is_for_later(clause: &Clause, context: &Context) -> bool {
    let when = when::take(&mut clause.clone(), context.now);
    when.clock.is_some()
        || when.minutes.is_some()
        || when.day.is_some()
        || when.is_unreadable
        || clause.has("when|if|after|until")
}

pub fn lock(clause: &mut Clause, context: &Context) -> Option<Request> {
    let state = json!({ "locked": clause.has("^lock") });
    if clause.has("^lock up$") {
        return Some(Request::Change(
            "device_set",
            json!({ "device": "door", "state": state }),
        ));
    }
    if is_for_later(clause, context) {
        None
    } else {
        set(clause, state)
    }
}

pub fn switch(clause: &mut Clause, context: &Context) -> Option<Request> {
    let state = json!({ "on": !clause.has("off|^stop") });
    if is_for_later(clause, context) {
        None
    } else {
        set(clause, state)
    }
}

pub fn dim(clause: &mut Clause, context: &Context) -> Option<Request> {
    match amounts::take_number(clause) {
        _ if is_for_later(clause, context) => None,
        Some(percent) => set(clause, json!({ "brightness": percent as u32 })),
        None => lacks("device_set", Missing::Amount, "To what percent?"),
    }
}

pub fn thermostat(clause: &mut Clause, context: &Context) -> Option<Request> {
    // "Up by two" needs the present setting, which is not known here.
    if clause.has("by") || (clause.has("up|down") && !clause.has("to")) {
        return None;
    }
    let mode = ["eco", "cool", "auto", "heat"]
        .into_iter()
        .find(|mode| clause.take(&format!("{mode} mode|{mode}$")));
    let state = match (amounts::take_number(clause), mode) {
        (Some(degrees), _)
            if clause.has("fahrenheit|f|°f")
                || (degrees >= LEAST_FAHRENHEIT && !clause.has("celsius|c|°c")) =>
        {
            json!({ "target_f": degrees })
        }
        (Some(degrees), _) => json!({ "target_c": degrees }),
        (None, mode) => json!({ "mode": mode? }),
    };
    if is_for_later(clause, context) {
        return None;
    }
    clause.take_all("degrees|degree|fahrenheit|celsius|f|c|°f|°c|^make|^change");
    if clause.has("thermostat") {
        return set(clause, state);
    }
    Some(Request::Change(
        "device_set",
        json!({ "device": "thermostat", "state": state }),
    ))
}

pub fn energy_schedule(clause: &mut Clause, context: &Context) -> Option<Request> {
    let clock = when::take(clause, context.now).clock?;
    // Loads run overnight, so "by seven" is in the morning.
    let is_afternoon = clock.in_half(false).hour() < 4;
    clause.take_range(0..clause.lead() + 1);
    let appliance = if clause.has("car|ev") {
        "EV".to_owned()
    } else {
        clause.name("ready|done|finished|charged|finish")?
    };
    let ready_by = clock.in_half(is_afternoon).strftime("%H:%M").to_string();
    Some(Request::Change(
        "energy_shift",
        json!({ "op": "schedule", "appliance": appliance, "ready_by": ready_by }),
    ))
}

pub fn routine(clause: &mut Clause, context: &Context) -> Option<Request> {
    let built_in = [
        ("movie night|film night", "movie night"),
        ("wind down|good night|goodnight", "wind down"),
        ("the day|my day|our day", "good morning"),
        ("music", "music"),
        ("snacks", "snacks"),
        ("bedtime|for bed", "bedtime"),
    ];
    let is_named = clause.take("routine");
    let known = built_in
        .into_iter()
        .find(|(words, _)| clause.has(words))
        .filter(|_| !is_named);
    if is_for_another_day(clause, context) {
        return None;
    }
    let present: Vec<String> =
        std::iter::from_fn(|| names::take_member(clause, &context.names.members, "for|and|with"))
            .collect();
    clause.take_range(0..clause.lead() + 1);
    let routine = known
        .map(|(_, name)| name.to_owned())
        .or_else(|| clause.name("tonight"))?;
    Some(Request::Change(
        "routine_run",
        json!({ "routine": routine, "present": Some(present).filter(|present| !present.is_empty()) }),
    ))
}

fn is_for_another_day(clause: &Clause, context: &Context) -> bool {
    let when = when::take(&mut clause.clone(), context.now);
    when.is_unreadable || when.day.is_some_and(|day| day != context.now.date())
}

pub fn explain(clause: &mut Clause) -> Option<Request> {
    clause.take_through("why did");
    clause.split_off("routine|change|do that|skip|go that way");
    ask(
        "decision_explain",
        json!({ "routine": clause.name("this") }),
    )
}
