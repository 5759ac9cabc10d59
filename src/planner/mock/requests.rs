//! What the mock does about each kind of request.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Pause, Session, cooking, days::Stretch, names};
use crate::values::{limits, speech, text};

/// What an answer has to be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Missing {
    Name,
    When,
    Amount,
    Currency,
}

#[derive(Debug)]
pub enum Request {
    /// One reading call, whose sentence is the answer.
    Ask(&'static str, Value),
    /// One writing call.
    Change(&'static str, Value),
    /// The tool lacks something, and this asks for it.
    Lacks(&'static str, Missing, String),
    /// It cannot be done as it was asked, and this says why. Nothing of the sentence is proposed.
    Declined(&'static str),
    /// Says this before the answer.
    Prefaced(&'static str, Box<Request>),
    /// With the names to skip when shopping.
    Restock(Stretch, Vec<String>),
    PlanDinners(Stretch, Vec<String>),
    OutOf(Vec<String>),
    AddUnlessListed(Vec<String>),
    IsListed(Vec<String>),
    /// Gives the recipe itself if just one fits.
    FindRecipe(String),
    ClearDay(Date),
    ServeAt(String),
    Helper(String),
    /// The arguments lack only the step.
    DinnerStep {
        words: String,
        arguments: Value,
    },
    /// Already covered by the request before it.
    Nothing,
}

pub const ONE_TIME_ONLY: Request = Request::Declined(
    "I couldn't follow all of when that is. Say it again with one day and time, and give the date if you can.",
);

pub fn edit(tool: &'static str, edit: Value) -> Option<Request> {
    Some(Request::Change(tool, json!({ "edits": [edit] })))
}

pub fn lacks(tool: &'static str, missing: Missing, question: impl Into<String>) -> Option<Request> {
    Some(Request::Lacks(tool, missing, question.into()))
}

impl Request {
    pub fn only_reads(&self) -> bool {
        match self {
            Self::Prefaced(_, request) => request.only_reads(),
            request => matches!(
                request,
                Self::Ask(..) | Self::IsListed(_) | Self::FindRecipe(_)
            ),
        }
    }

    /// The things that a later "it" or "them" would mean.
    pub fn topic(&self) -> Vec<String> {
        match self {
            Self::OutOf(names) | Self::IsListed(names) => names.clone(),
            Self::Change("pantry_update", arguments) => {
                let edits = arguments
                    .get("edits")
                    .and_then(Value::as_array)
                    .into_iter()
                    .flatten();
                edits
                    .filter_map(|edit| Some(edit.get("name")?.as_str()?.to_owned()))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Returns what there is to say besides the proposal, whose sentence is the server's.
    pub(super) fn pursue(&self, session: &mut Session) -> Result<String, Pause> {
        match self {
            Self::Nothing | Self::Lacks(..) => {}
            Self::Declined(why) => return Err(Pause::GiveUp((*why).to_owned())),
            Self::Ask(tool, arguments) => {
                return Ok(session.read(tool, arguments.clone())?.spoken());
            }
            Self::Change(tool, arguments) => session.propose(tool, arguments.clone())?,
            Self::Prefaced(preface, request) => {
                return Ok(format!("{preface} {}", request.pursue(session)?));
            }
            Self::Restock(stretch, skip) => restock(session, *stretch, skip)?,
            Self::PlanDinners(stretch, skip) => {
                let remark = plan_dinners(session, *stretch)?;
                return restock(session, *stretch, skip).map(|()| remark);
            }
            Self::OutOf(names) => {
                let unlisted = sort_by_list(session, names)?.1;
                let edits: Vec<Value> = names
                    .iter()
                    .map(|name| json!({ "op": "out", "name": name }))
                    .collect();
                session.propose("pantry_update", json!({ "edits": edits }))?;
                add_some(session, &unlisted)?;
            }
            Self::AddUnlessListed(names) => {
                let (listed, unlisted) = sort_by_list(session, names)?;
                add_some(session, &unlisted)?;
                return Ok(sentence("The list already has", &listed));
            }
            Self::IsListed(names) => {
                let (listed, unlisted) = sort_by_list(session, names)?;
                return Ok(format!(
                    "{} {}",
                    sentence("The list has", &listed),
                    sentence("The list does not have", &unlisted)
                ));
            }
            Self::FindRecipe(query) => return find_recipe(session, query),
            Self::ClearDay(day) => return clear_day(session, *day),
            Self::ServeAt(time) => cooking::serve_at(session, time)?,
            Self::Helper(name) => cooking::add_helper(session, name)?,
            Self::DinnerStep { words, arguments } => cooking::report(session, words, arguments)?,
        }
        Ok(String::new())
    }
}

fn sentence(start: &str, names: &[&String]) -> String {
    if names.is_empty() {
        String::new()
    } else {
        format!("{start} {}.", speech::list(names))
    }
}

/// Those that are on the list, and those that are not.
fn sort_by_list<'a>(
    session: &mut Session,
    names: &'a [String],
) -> Result<(Vec<&'a String>, Vec<&'a String>), Pause> {
    let mut listed = Vec::new();
    let mut arguments = json!({});
    loop {
        let page = session.read("groceries_get", arguments)?;
        listed.extend(page.each("items", "name").into_iter().map(text::key));
        match page.0.get("nextCursor").filter(|cursor| cursor.is_string()) {
            Some(cursor) => arguments = json!({ "cursor": cursor }),
            None => {
                return Ok(names
                    .iter()
                    .partition(|name| listed.contains(&text::key(name))));
            }
        }
    }
}

fn add_some(session: &mut Session, names: &[&String]) -> Result<(), Pause> {
    if names.is_empty() {
        return Ok(());
    }
    session.propose("groceries_add", json!({ "lines": names }))
}

fn find_recipe(session: &mut Session, query: &str) -> Result<String, Pause> {
    let found = session.read("recipe_search", json!({ "query": query }))?;
    let mut fitting = found.each("recipes", "name");
    fitting.retain(|name| names::is_named_by(name, query));
    match fitting.as_slice() {
        [name] => Ok(session
            .read("recipe_get", json!({ "recipe": name }))?
            .spoken()),
        _ => Ok(found.spoken()),
    }
}

fn clear_day(session: &mut Session, day: Date) -> Result<String, Pause> {
    let found = session.read("events_get", json!({ "from": day, "to": day }))?;
    let events = found
        .0
        .get("events")
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    let own = events.filter(|event| event.get("calendar").is_none_or(Value::is_null));
    let edits: Vec<Value> = own
        .map(|event| json!({ "op": "remove", "title": event.get("title"), "date": day }))
        .collect();
    if edits.is_empty() {
        return Ok(format!(
            "I found nothing that I can remove. {}",
            found.spoken()
        ));
    }
    session
        .propose("events_update", json!({ "edits": edits }))
        .map(|()| String::new())
}

fn restock(
    session: &mut Session,
    Stretch { from, days }: Stretch,
    skip: &[String],
) -> Result<(), Pause> {
    session.propose(
        "restock_for_meals",
        json!({ "from": from, "days": days, "skip": skip }),
    )
}

/// Returns what there is to say about nights that stay as they are.
fn plan_dinners(session: &mut Session, Stretch { from, days }: Stretch) -> Result<String, Pause> {
    if days > limits::RESTOCK_DAYS.into() {
        return Err(Pause::GiveUp(
            "I can plan two weeks at a time. Ask for fewer nights.".into(),
        ));
    }
    let stretch = json!({ "from": from, "days": days });
    let plan = session.read("mealplan_get", stretch.clone())?;
    let dinners = plan
        .each("plan", "slot")
        .into_iter()
        .filter(|slot| *slot == "dinner");
    if dinners.count() as i64 == days {
        return Ok("Those nights are already planned.".into());
    }
    session.propose("mealplan_propose", stretch)?;
    Ok(String::new())
}
