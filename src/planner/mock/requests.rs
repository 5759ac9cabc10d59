//! What the mock does about each kind of request.

use serde_json::{Value, json};

use super::{Pause, Session, dinner, numbers::Stretch};
use crate::values::{limits, speech, text};

pub enum Request {
    /// One reading call, whose sentence is the answer.
    Ask(&'static str, Value),
    /// One writing call.
    Change(&'static str, Value),
    /// With the names to skip when shopping.
    Restock(Stretch, Vec<String>),
    PlanDinners(Stretch, Vec<String>),
    OutOf(Vec<String>),
    ChoreDone {
        words: String,
        by: Option<String>,
    },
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

impl Request {
    /// Returns what there is to say besides the proposal, whose sentence is the server's.
    pub(super) fn pursue(&self, session: &mut Session) -> Result<String, Pause> {
        match self {
            Self::Nothing => {}
            Self::Ask(tool, arguments) => {
                return Ok(session.read(tool, arguments.clone())?.spoken());
            }
            Self::Change(tool, arguments) => session.propose(tool, arguments.clone())?,
            Self::Restock(stretch, skip) => restock(session, *stretch, skip)?,
            Self::PlanDinners(stretch, skip) => {
                let remark = plan_dinners(session, *stretch)?;
                return restock(session, *stretch, skip).map(|()| remark);
            }
            Self::OutOf(names) => out_of(session, names)?,
            Self::ChoreDone { words, by } => match which_chore(session, words)? {
                Some(chore) => session.propose("chore_log", json!({ "chore": chore, "by": by }))?,
                // "I chopped the onions" is said of a step as it is of a chore.
                None => dinner::report(session, words, &json!({ "op": "done" }))?,
            },
            Self::ServeAt(time) => dinner::serve_at(session, time)?,
            Self::Helper(name) => dinner::add_helper(session, name)?,
            Self::DinnerStep { words, arguments } => dinner::report(session, words, arguments)?,
        }
        Ok(String::new())
    }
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

fn out_of(session: &mut Session, names: &[String]) -> Result<(), Pause> {
    let listed: Vec<String> = session
        .read("groceries_get", json!({}))?
        .each("items", "name")
        .into_iter()
        .map(text::key)
        .collect();
    session.propose(
        "pantry_update",
        json!({ "edits": names.iter().map(|name| json!({ "op": "out", "name": name })).collect::<Vec<_>>() }),
    )?;
    let unlisted: Vec<String> = names
        .iter()
        .filter(|name| !listed.contains(&text::key(name)))
        .map(|name| format!("some {name}"))
        .collect();
    if unlisted.is_empty() {
        Ok(())
    } else {
        session.propose("groceries_add", json!({ "lines": unlisted }))
    }
}

/// The name has every word that was said, in any tense. Walking the dog is not refilling its bowl.
pub(super) fn is_named_by(name: &str, said: &str) -> bool {
    const PAST: [(&str, &str); 6] = [
        ("took", "take"),
        ("taken", "take"),
        ("fed", "feed"),
        ("swept", "sweep"),
        ("made", "make"),
        ("hung", "hang"),
    ];
    const IDLE: [&str; 10] = [
        "the", "a", "our", "my", "all", "did", "done", "finished", "chore", "that",
    ];
    let root = |word: &String| {
        let word = PAST
            .iter()
            .find(|(past, _)| past == word)
            .map_or(word.as_str(), |(_, present)| present);
        let mut letters: Vec<char> = word
            .trim_end_matches("ing")
            .trim_end_matches("ed")
            .trim_end_matches(['e', 'i', 'y'])
            .chars()
            .collect();
        letters.dedup();
        letters
    };
    let heard: Vec<_> = text::words(said)
        .iter()
        .filter(|word| !IDLE.contains(&word.as_str()))
        .map(root)
        .collect();
    !heard.is_empty()
        && heard
            .iter()
            .all(|word| text::words(name).iter().any(|own| root(own) == *word))
}

fn which_chore<'a>(session: &mut Session<'a>, said: &str) -> Result<Option<&'a str>, Pause> {
    let fits = |name: &&str| is_named_by(name, said);
    match session
        .read("chores_get", json!({}))?
        .each("chores", "name")
        .into_iter()
        .filter(fits)
        .collect::<Vec<_>>()
        .as_slice()
    {
        [chore] => Ok(Some(chore)),
        [] => Ok(None),
        several => Err(Pause::GiveUp(format!(
            "That could be {}. Which one do you mean?",
            speech::choices(several)
        ))),
    }
}
