//! Memory and look-ups.

use serde_json::json;

use super::ask;
use crate::planner::mock::{
    Context, amounts,
    clause::Clause,
    currencies,
    days::{self, Tense},
    requests::{Missing, Request, edit, lacks},
};

pub fn remember(clause: &mut Clause) -> Option<Request> {
    clause.take("remember that$|make a note of that$");
    clause.take_through("^remember that|^remember|^note that|^note|^make a note that|^make a note of|^make a note|^keep in mind that|^keep in mind");
    match clause.rest_within(".|:|,|please").replace(" .", ".") {
        fact if fact.is_empty() => lacks("memory_update", Missing::Name, "What should I remember?"),
        fact => edit("memory_update", json!({ "op": "remember", "text": fact })),
    }
}

pub fn forget(clause: &mut Clause) -> Option<Request> {
    clause.take_through("^forget");
    edit(
        "memory_update",
        json!({ "op": "forget", "text": clause.name("about")? }),
    )
}

pub fn recall(clause: &mut Clause, context: &Context) -> Option<Request> {
    let date = days::take_day(clause, context.now.date(), Tense::Past);
    clause.take_through(
        "remember about|know about|remember|what did we|^where is|^where are|put|keep",
    );
    ask(
        "memory_recall",
        json!({ "query": clause.name("where|anything"), "date": date }),
    )
}

pub fn weather(clause: &mut Clause, context: &Context) -> Option<Request> {
    const NOT_A_PLACE: &str = "@weather|right now|now|currently|like|be|going to|this week|the week|next week|week*|this weekend|the weekend|morning|afternoon|evening|night|outside|here|my area|my city|days|next|report|later";
    let today = context.now.date();
    let stretch = days::take_stretch(&mut clause.clone(), today, 1);
    let day = days::take_day(clause, today, Tense::Coming);
    let Some(date) = day.or(stretch.map(|stretch| stretch.from)) else {
        return lacks("look_up", Missing::When, "For which day?");
    };
    let date = Some(date).filter(|date| *date != today);
    clause.take_all(NOT_A_PLACE);
    let mut place = None;
    while let Some(after) = place
        .as_mut()
        .unwrap_or(&mut *clause)
        .split_off("in|for|at|near")
    {
        place = Some(after);
    }
    let query = place
        .filter(|place| amounts::find_number(place).is_none())
        .and_then(|place| place.name("this|coming"));
    let request = Request::Ask(
        "look_up",
        json!({ "kind": "weather", "query": query, "date": date }),
    );
    Some(match stretch {
        Some(stretch) if stretch.days > 1 => {
            Request::Prefaced("I give the weather a day at a time.", request.into())
        }
        _ => request,
    })
}

pub fn exchange(clause: &mut Clause) -> Option<Request> {
    let mut named = currencies::named(clause);
    let number = amounts::find_number(clause);
    // The currency that follows the number is the one that is held: "how many pesos for 5 dollars".
    let held_from = match &number {
        Some((_, place)) => place.start,
        None if clause.has("how many") => named.first().map_or(0, |(_, at)| at + 1),
        None => 0,
    };
    named.sort_by_key(|(_, at)| *at < held_from);
    let amount = number.map(|(amount, _)| amount);
    match named.as_slice() {
        [] => lacks("look_up", Missing::Currency, "Which two currencies?"),
        [(only, _)] if *only == "USD" => {
            lacks("look_up", Missing::Currency, "Into which currency?")
        }
        [(from, _), rest @ ..] => ask(
            "look_up",
            json!({ "kind": "price", "amount": amount, "from": from, "to": rest.first().map(|(to, _)| to) }),
        ),
    }
}

pub fn headlines(clause: &mut Clause) -> Option<Request> {
    clause.take_through("headlines|news");
    let topic = clause
        .split_off("about|on")
        .and_then(|rest| rest.name("today"));
    ask("look_up", json!({ "kind": "headlines", "query": topic }))
}

pub fn fact(clause: &mut Clause) -> Option<Request> {
    clause.take_through("say about|^look up");
    clause.take("wikipedia");
    ask(
        "look_up",
        json!({ "kind": "fact", "query": clause.name("about")? }),
    )
}

pub fn media(clause: &mut Clause) -> Option<Request> {
    let media = if clause.has("film*|movie*") {
        "movie"
    } else {
        "music"
    };
    let family_safe = clause.has("family|kids|kids'|children");
    let term = clause.split_off("about|by|with|called")?.name("some")?;
    ask(
        "media_search",
        json!({ "term": term, "media": media, "family_safe": family_safe }),
    )
}
