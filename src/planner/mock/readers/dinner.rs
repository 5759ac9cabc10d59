//! Cooking dinner.

use serde_json::{Value, json};

use crate::planner::mock::{Context, clause::Clause, names, requests::Request, when};

pub fn serve_at(clause: &mut Clause, context: &Context) -> Option<Request> {
    let when = when::take(clause, context.now);
    if when.is_unreadable || when.day.is_some_and(|day| day != context.now.date()) {
        return None;
    }
    // Nobody has dinner at seven in the morning.
    Some(Request::ServeAt(
        when.clock?.in_half(true).strftime("%H:%M").to_string(),
    ))
}

fn step(clause: &mut Clause, arguments: Value) -> Option<Request> {
    clause.take_courtesies();
    Some(Request::DinnerStep {
        words: clause.name("am|went|will|going")?,
        arguments,
    })
}

pub fn step_longer(clause: &mut Clause) -> Option<Request> {
    let minutes = when::take_minutes(clause, "another|an extra|about")
        .or_else(|| when::take_minutes(clause, ""))?;
    clause.take_all("^give|needs|need|could use|will take|more|longer");
    step(clause, json!({ "delay_minutes": minutes }))
}

pub fn step_start(clause: &mut Clause) -> Option<Request> {
    clause.take_all(
        "start*|in the oven|into the oven|on the hob|on the stove|on the grill|in the pan",
    );
    step(clause, json!({ "op": "start" }))
}

pub fn step_done(clause: &mut Clause) -> Option<Request> {
    clause.take_all("is done|are done|is finished|are finished|out of the oven|is ready|are ready|is cooked|are cooked|is hot");
    step(clause, json!({ "op": "done" }))
}

pub fn take_over(clause: &mut Clause, context: &Context) -> Option<Request> {
    let cook = names::take_member(clause, &context.names.members, "to");
    clause.take_all("taking over|takes over|take over|^hand|over|will|cooking|dinner");
    Some(Request::Change(
        "dinner_adjust",
        json!({ "cooks": [cook.or_else(|| clause.name("now"))?] }),
    ))
}

pub fn helper(clause: &mut Clause, context: &Context) -> Option<Request> {
    names::take_member(clause, &context.names.members, "and").map(Request::Helper)
}
