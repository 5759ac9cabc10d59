//! The shopping list, the pantry and orders.

use serde_json::{Value, json};

use super::ask;
use crate::{
    foods::unit::Dimension,
    home::list::groceries::Wish,
    planner::mock::{
        Context, amounts,
        clause::Clause,
        days::{self, Tense},
        requests::{Missing, Request, edit, lacks},
        things,
    },
};

fn edits(
    tool: &'static str,
    names: &[String],
    edit: impl Fn(&String) -> Option<Value>,
) -> Option<Request> {
    let edits: Vec<Value> = names.iter().map(edit).collect::<Option<_>>()?;
    (!edits.is_empty()).then(|| Request::Change(tool, json!({ "edits": edits })))
}

/// What is left once the list itself and these verbs are taken.
fn things_after(clause: &mut Clause, verbs: &str) -> Option<Vec<String>> {
    clause.take_courtesies();
    clause.take_container("@list");
    clause.take_all("make sure to|make sure that|make sure|remember to");
    clause.take_all(verbs);
    things::listed(clause)
}

pub fn add_to_list(clause: &mut Clause, context: &Context) -> Option<Request> {
    let names = things_after(
        clause,
        "^pop|^stick|^toss|^note|^place|add|added|adding|put|placed|write|jot|throw|include|included|insert|append|enter|mark down|needs to be|need to be|needs to go|should be|to be|to go|buy|^get|pick up|^grab|could use|^update|^with",
    )?;
    if !names.is_empty() && !context.is_conditional {
        return Some(Request::Change("groceries_add", json!({ "lines": names })));
    }
    match context.earlier.last() {
        _ if !names.is_empty() => Some(Request::AddUnlessListed(names)),
        // Being out of it has put it there already.
        Some(Request::OutOf(_)) => Some(Request::Nothing),
        Some(earlier) if !earlier.topic().is_empty() => {
            Some(Request::AddUnlessListed(earlier.topic()))
        }
        _ => lacks(
            "groceries_add",
            Missing::Name,
            "What should I add to the list?",
        ),
    }
}

pub fn remove_from_list(clause: &mut Clause, context: &Context) -> Option<Request> {
    let is_clearing = clause.has("^clear|^empty|^wipe|^erase|^delete");
    let mut names = things_after(
        clause,
        "no longer need|no longer want|do not need|do not want|get rid of|get rid off|@remove|^take|^get|^knock|off|out",
    )?;
    let is_everything =
        |name: &String| matches!(name.as_str(), "everything" | "items" | "entire" | "whole");
    if names.iter().any(is_everything)
        || (names.is_empty() && is_clearing && context.earlier.is_empty())
    {
        return edit("groceries_update", json!({ "op": "clear" }));
    }
    if names.is_empty() {
        names = context
            .earlier
            .last()
            .map(Request::topic)
            .unwrap_or_default();
    }
    match context.earlier.last() {
        Some(Request::Change("groceries_update", _)) if names.is_empty() => Some(Request::Nothing),
        _ if names.is_empty() => lacks(
            "groceries_update",
            Missing::Name,
            "What should I take off the list?",
        ),
        _ => edits("groceries_update", &names, |name| {
            Some(json!({ "op": "remove", "name": name }))
        }),
    }
}

pub fn check_off(clause: &mut Clause) -> Option<Request> {
    let names = things_after(clause, "@tick|^check|off|bought|got|picked up")?;
    edits("groceries_update", &names, |name| {
        Some(json!({ "op": "check", "name": name }))
    })
}

pub fn went_shopping(clause: &mut Clause, context: &Context) -> Option<Request> {
    let except = clause
        .split_off("except|but not|apart from")
        .map(|rest| things::listed(&rest));
    let except = except.map_or(Some(Vec::new()), |except| except)?;
    let total = amounts::take_money(clause).map(|sum| sum.amount);
    let date = days::take_day(clause, context.now.date(), Tense::Past);
    Some(Request::Change(
        "shopping_record",
        json!({ "everything": true, "except": except, "total": total, "date": date }),
    ))
}

pub fn read_list(clause: &mut Clause, context: &Context) -> Option<Request> {
    let is_about_one = clause.has("^is|^are|^do i|^do we|^did|^have|^has|^does|if|whether")
        && !clause.has("what|anything");
    clause.take_through("if|whether");
    let asked = things_after(
        clause,
        "^is|^are|^does|^has|has|have|do i|do we|did i|did we|remember to|forget to|put|add|added|include*|write|wrote|already|at the store|from the store|contain*",
    );
    match asked.filter(|names| is_about_one && !names.is_empty()) {
        Some(names) => Some(Request::IsListed(names)),
        // "Update my list, delete the olives" asks for nothing to be read.
        None if clause.has("update") && context.earlier.is_empty() => Some(Request::Nothing),
        None => ask("groceries_get", json!({})),
    }
}

pub fn out_of(clause: &mut Clause, _: &Context) -> Option<Request> {
    if !clause.take("ran out$|is gone$|are gone$|is all gone$|are all gone$") {
        clause.take_through("out of|no more|have no more|have no|is no more|is no|are no more|are no|have any|got any|used up the last of|used up|used the last of|threw out|threw away|had to toss|tossed|the last of|the last|finished the last of|finished");
    }
    Some(Request::OutOf(
        things::listed(clause).filter(|names| !names.is_empty())?,
    ))
}

pub fn low_on(clause: &mut Clause) -> Option<Request> {
    if !clause.take("is running low$|are running low$|is getting low$|are getting low$") {
        clause.take_through("low on|short on|out of|the last of|the last");
    }
    edits("pantry_update", &things::listed(clause)?, |name| {
        Some(json!({ "op": "set", "name": name, "level": "low" }))
    })
}

fn counted(op: &str, thing: &str, location: Option<&str>) -> Option<Value> {
    let wish = Wish::written(thing).ok()?;
    let unit = wish.unit.map(|unit| unit.as_str().to_owned());
    Some(
        json!({ "op": op, "name": wish.name, "quantity": wish.quantity?.number(), "unit": unit, "location": location }),
    )
}

pub fn have_stock(clause: &mut Clause) -> Option<Request> {
    let op = if clause.has("^put|^add") {
        "add"
    } else {
        "set"
    };
    let location = ["freezer", "fridge"]
        .into_iter()
        .find(|place| clause.has(place));
    clause.take_through("^put|^add|have got|have|there are|there is");
    clause.take_all("to the pantry|in the pantry|in the fridge|in the freezer|in the cupboard");
    let is_plenty = clause.take("plenty of|lots of|enough");
    let plenty = |name: &String| json!({ "op": "set", "name": name, "level": "plenty" });
    edits("pantry_update", &things::listed(clause)?, |thing| {
        if is_plenty {
            Some(plenty(thing))
        } else {
            counted(op, thing, location)
        }
    })
}

pub fn used(clause: &mut Clause) -> Option<Request> {
    clause.take_through("used");
    edits("pantry_update", &things::listed(clause)?, |thing| {
        counted("use", thing, None)
    })
}

pub fn pantry_item(clause: &mut Clause) -> Option<Request> {
    let location = ["fridge", "freezer"]
        .into_iter()
        .find(|place| clause.has(place));
    clause.take_courtesies();
    clause.take_container("pantry|fridge|freezer|cupboard*|house");
    clause.take_all("how much|how many|do we have|do i have|have we got|have i got|is there|are there|are we out of|am i out of|on hand|in stock|at home|what|tell me|show me|if|check|still");
    match clause.name("any|left|enough|some|more") {
        Some(item) => ask("pantry_query", json!({ "item": item })),
        None => ask(
            "pantry_query",
            json!({ "show": "all", "location": location }),
        ),
    }
}

pub fn order(clause: &mut Clause) -> Option<Request> {
    let item = |thing: String| {
        let wish = Wish::written(&thing).ok().filter(|wish| {
            wish.unit
                .as_ref()
                .is_none_or(|unit| unit.dimension() == Dimension::Count)
        })?;
        Some(
            json!({ "name": wish.name, "quantity": wish.quantity.map(|quantity| quantity.number()) }),
        )
    };
    let items = things_after(clause, "^order us|^order me|^order")?
        .into_iter()
        .map(item)
        .collect::<Option<Vec<Value>>>()?;
    Some(Request::Change("order_place", json!({ "items": items })))
}
