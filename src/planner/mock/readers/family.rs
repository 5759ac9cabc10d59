//! Chores, and what someone missed.

use serde_json::{Value, json};

use super::ask;
use crate::{
    planner::mock::{
        Context,
        clause::Clause,
        days::{self, Tense},
        names,
        requests::{Missing, ONE_TIME_ONLY, Request, edit, lacks},
        when,
    },
    values::speech,
};

pub fn chores_get(clause: &mut Clause, context: &Context) -> Option<Request> {
    let for_member = names::member_at(clause, &context.names.members).map(|(_, name)| name);
    ask("chores_get", json!({ "for_member": for_member }))
}

pub fn chore_add(clause: &mut Clause, context: &Context) -> Option<Request> {
    let when = when::take(clause, context.now);
    if when.is_partly_read {
        return Some(ONE_TIME_ONLY);
    }
    let members = &context.names.members;
    let is_theirs = names::member_at(clause, members).is_some_and(|(place, _)| {
        clause.is_at(place.end, "needs to|has to|should|must|a chore|@todo")
    });
    let member = if is_theirs {
        names::take_member(clause, members, "for|to|on")
    } else {
        names::take_member_after(clause, members, "for|to")
    };
    clause.take_courtesies();
    clause.take("the chore of|the task of|a chore to|a task to");
    clause.take_container("@todo");
    clause.take("^make sure that|^make sure|^new|^create|^assign|^give|needs to be on|need to be on|needs to be|needs to|has to|should|must|@add");
    clause.take("remember to");
    match clause.name("put|added|do") {
        _ if when.is_unreadable && clause.has("next|end of") => {
            lacks("chores_update", Missing::When, "Which day is it due?")
        }
        Some(name) => edit(
            "chores_update",
            json!({ "op": "add", "name": name, "due": when.day, "repeat": when.repeat, "assignees": member.map(|member| vec![member]) }),
        ),
        None => lacks("chores_update", Missing::Name, "What is the chore?"),
    }
}

pub fn chore_remove(clause: &mut Clause, context: &Context) -> Option<Request> {
    let is_clearing = clause.has("@everything|clear|empty|wipe|finished with|done with")
        || !clause.has("from|off|of my|of the");
    clause.take_courtesies();
    clause.take_container("@todo");
    clause.take_all("no longer need to|no longer need|do not need to|do not need|get rid of|get rid off|finished with|done with|@remove|^take|^get|^knock");
    let names = match clause.name("@everything|items|am|out|anymore|completely") {
        Some(name) => vec![name],
        None if is_clearing && !context.names.chores.is_empty() => context.names.chores.clone(),
        None => {
            return lacks(
                "chores_update",
                Missing::Name,
                "Which chore should I remove?",
            );
        }
    };
    let edits: Vec<Value> = names
        .iter()
        .map(|name| json!({ "op": "remove", "name": name }))
        .collect();
    Some(Request::Change("chores_update", json!({ "edits": edits })))
}

pub fn chore_done(clause: &mut Clause, context: &Context) -> Option<Request> {
    let meant = names::chores_meant(clause, &context.names.chores);
    // The server refuses someone who is no member, which is better than crediting nobody.
    let is_report = !clause.has("^log|^mark|^record|^check|^complete|^cross|^tick|^scratch|is done|are done|is finished|are finished");
    let subject = clause.text_of(clause.lead()..clause.lead() + 1);
    let subject = Some(subject).filter(|_| is_report && !clause.has("^i|^we|^someone|^somebody"));
    let by = names::take_member(clause, &context.names.members, "by").or(subject);
    clause.take_courtesies();
    clause.take_container("@todo");
    clause.take_all("@tick|^check|^mark|^complete|as done|as complete*|as finished|done$");
    let chore = match meant.as_slice() {
        [chore] => (*chore).clone(),
        [] => match clause.name("@pronoun") {
            Some(words) => words,
            None if matches!(
                context.earlier.last(),
                Some(Request::Change("chore_log", _))
            ) =>
            {
                return Some(Request::Nothing);
            }
            None => return lacks("chore_log", Missing::Name, "Which chore is done?"),
        },
        several => {
            return lacks(
                "chore_log",
                Missing::Name,
                format!(
                    "That could be {}. Which one do you mean?",
                    speech::choices(several)
                ),
            );
        }
    };
    Some(Request::Change(
        "chore_log",
        json!({ "chore": chore, "by": by }),
    ))
}

pub fn chore_skip(clause: &mut Clause, context: &Context) -> Option<Request> {
    match names::chores_meant(clause, &context.names.chores).as_slice() {
        [name] => edit("chores_update", json!({ "op": "skip", "name": name })),
        _ => None,
    }
}

pub fn missed(clause: &mut Clause, context: &Context) -> Option<Request> {
    match days::take_day(clause, context.now.date(), Tense::Past) {
        None if days::has_unread_day(clause) => {
            lacks("brief_get", Missing::When, "Since which day?")
        }
        since => ask(
            "brief_get",
            json!({ "since": since.map_or("yesterday".to_owned(), |day| day.to_string()) }),
        ),
    }
}
