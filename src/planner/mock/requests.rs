//! What the mock does about each kind of request.

use serde_json::{Value, json};

use super::{Pause, Session, numbers::Stretch};
use crate::home::{dates, speech, text};

pub enum Request {
    /// One reading call, whose sentence is the answer.
    Ask(&'static str, Value),
    /// One writing call.
    Change(&'static str, Value),
    Restock(Stretch, Vec<String>),
    PlanDinners(Stretch),
    OutOf(Vec<String>),
    /// The words in which someone said that they did it.
    ChoreDone(String),
    /// Already covered by the request before it.
    Nothing,
}

impl Request {
    /// Returns what there is to say besides the proposal, whose sentence is the server's.
    pub(super) fn pursue(&self, session: &mut Session) -> Result<String, Pause> {
        let (tool, arguments) = match self {
            Self::Nothing => return Ok(String::new()),
            Self::Ask(tool, arguments) => return Ok(session.call(tool, arguments.clone())?.spoken()),
            Self::PlanDinners(stretch) => return plan_dinners(session, stretch),
            Self::OutOf(names) => return out_of(session, names),
            Self::ChoreDone(words) => ("chore_log", which_chore(session, words)?),
            Self::Change(tool, arguments) => (*tool, arguments.clone()),
            Self::Restock(Stretch { from, days }, skip) => {
                ("restock_for_meals", json!({ "from": from, "days": days, "skip": skip }))
            }
        };
        session.call(tool, arguments).map(|_| String::new())
    }
}

/// Fills the free nights with what the pantry suits best, using no recipe twice while another is unused.
fn plan_dinners(session: &mut Session, Stretch { from, days }: &Stretch) -> Result<String, Pause> {
    let plan = session.call("mealplan_get", json!({ "from": from, "days": days }))?;
    let today = plan.0.get("today").and_then(|today| today.as_str()?.parse().ok());
    let first = today.and_then(|today| dates::parse(from, today).ok()).ok_or_else(|| Pause::GiveUp(plan.spoken()))?;
    let taken: Vec<_> = plan.each("plan", "date").into_iter().zip(plan.each("plan", "slot")).collect();
    let nights = (0..i64::from(*days)).map(|day| dates::plus_days(first, day).to_string());
    let free: Vec<String> = nights.filter(|night| !taken.contains(&(night, "dinner"))).collect();
    if !free.is_empty() {
        let mut recipes = session.call("recipe_search", json!({}))?.each("recipes", "name");
        recipes.sort_by_key(|recipe| plan.each("plan", "meal").contains(recipe));
        if recipes.is_empty() {
            return Err(Pause::GiveUp("There are no recipes to plan from. Save or import some first.".into()));
        }
        let set = |(date, recipe)| json!({ "op": "set", "date": date, "recipe": recipe });
        session
            .call("mealplan_update", json!({ "edits": free.iter().zip(recipes.iter().cycle()).map(set).collect::<Vec<_>>() }))?;
    }
    session.call("restock_for_meals", json!({ "from": first.to_string(), "days": days }))?;
    Ok(if free.is_empty() { "Those nights are already planned.".into() } else { String::new() })
}

fn out_of(session: &mut Session, names: &[String]) -> Result<String, Pause> {
    let listed: Vec<String> =
        session.call("groceries_get", json!({}))?.each("items", "name").into_iter().map(text::key).collect();
    session.call(
        "pantry_update",
        json!({ "edits": names.iter().map(|name| json!({ "op": "out", "name": name })).collect::<Vec<_>>() }),
    )?;
    let unlisted: Vec<&String> = names.iter().filter(|name| !listed.contains(&text::key(name))).collect();
    if !unlisted.is_empty() {
        session.call("groceries_add", json!({ "lines": unlisted }))?;
    }
    Ok(String::new())
}

/// The one chore that shares most words with what was said. Its last word, which names the thing, must be among them.
fn which_chore(session: &mut Session, said: &str) -> Result<Value, Pause> {
    let chores = session.call("chores_get", json!({}))?;
    let heard = text::words(said);
    let is_heard = |word: &String| {
        word.len() > 2 && word != "the" && word != "out" && heard.iter().any(|own| own.starts_with(word.as_str()))
    };
    let score = |name: &str| {
        let words = text::words(name);
        let names_the_thing = words.iter().skip(usize::from(words.len() > 1)).any(is_heard);
        words.iter().filter(|word| names_the_thing && is_heard(word)).count()
    };
    let names = chores.each("chores", "name");
    let best = names.iter().map(|name| score(name)).max().filter(|best| *best > 0);
    let by =
        chores.each("tally", "member").into_iter().find(|member| text::words(member).iter().all(|word| heard.contains(word)));
    match names.iter().filter(|name| Some(score(name)) == best).collect::<Vec<_>>().as_slice() {
        [chore] => Ok(json!({ "chore": chore, "by": by })),
        [] => Err(Pause::GiveUp(format!(
            "I don't understand {}: no chore sounds like that. {}",
            text::quoted(said),
            chores.spoken()
        ))),
        several => Err(Pause::GiveUp(format!("That could be {}. Which one do you mean?", speech::choices(several)))),
    }
}
