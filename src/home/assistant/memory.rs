//! `memory_update` and `memory_recall`: facts that someone told Steward, and what its routines did.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Decision, forgetting, ranking};
use crate::{
    home::household::{Edits, Household, NoFields},
    plan::{Doc, Entry, Gate, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{
        Answer, Error, Result, dates, error::required, forgotten::marked, hash, limits, speech,
        text,
    },
};

const TEXT_CHARS: usize = 500;
const SHOWN: usize = 20;
const SAID: usize = 3;
/// Leaves room for "And 4 more."
const SAID_WORDS: usize = limits::SPOKEN_WORDS - 3;
/// Runs that are older are found by their date.
pub const RUN_DAYS: i64 = 92;
/// Today's memory counts this much more than a very old one, and half of that after [`FRESH_DAYS`].
const FRESHNESS: f64 = 0.25;
const FRESH_DAYS: f64 = 30.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Memory {
    pub text: String,
    pub about: Option<String>,
    pub at: Date,
}

impl Memory {
    /// A hash, so that no key keeps the text once it is forgotten.
    pub fn key(&self) -> String {
        hash::fingerprint(text::person_key(self.text.trim_end_matches('.')).as_bytes())
    }
}

impl Entry for Memory {
    const KIND: &str = "memory";
    const DOC: Doc = Doc::Memory;
    const LIMIT: Limit = Limit::AtMost(2_000, "memories");
    const UNDO: Undo = Undo::Whole;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_any_loss())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        text::line(&self.text, TEXT_CHARS, "memory")?;
        text::check_stored(
            self.about.as_deref().unwrap_or_default(),
            limits::NAME_CHARS,
        )?;
        entry::check_key(key, &self.key())
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        marked(&self.text)
    }

    fn state(&self) -> String {
        format!(
            "noted on {}{}",
            self.at,
            self.about
                .as_ref()
                .map_or(String::new(), |about| format!(" about {}", marked(about)))
        )
    }

    fn view(&self) -> Value {
        entry::view_of(self)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    Remember,
    Forget,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemoryEdit {
    pub op: Op,
    pub text: Option<String>,
    pub about: Option<String>,
}

/// A fact or a run, with where it is kept.
#[derive(Serialize, JsonSchema)]
pub struct Recalled {
    pub text: String,
    pub about: Option<String>,
    /// The day on which it was noted, or on which the routine ran.
    #[schemars(with = "String")]
    pub at: Date,
    /// `memory`, or `decision` for a routine's run.
    pub kind: &'static str,
    #[serde(skip)]
    pub key: String,
}

/// The latest first.
fn gathered(home: &Household, runs: Vec<Decision>, day: Option<Date>) -> Result<Vec<Recalled>> {
    let runs = runs.into_iter().rev().map(|run| Recalled {
        key: run.key(),
        text: run.outcome,
        about: Some(run.routine),
        at: run.date,
        kind: Decision::KIND,
    });
    let facts = home
        .all::<Memory>()?
        .into_iter()
        .filter(|fact| day.is_none_or(|day| fact.at == day));
    let facts = facts.map(|fact| Recalled {
        key: fact.key(),
        text: fact.text,
        about: fact.about,
        at: fact.at,
        kind: Memory::KIND,
    });
    let mut all: Vec<Recalled> = runs.chain(facts).collect();
    all.sort_by_key(|recalled| std::cmp::Reverse(recalled.at));
    Ok(all)
}

fn forget(home: &mut Household, words: Option<String>, about: Option<String>) -> Result<()> {
    let mut all = gathered(home, home.all()?, None)?;
    all.retain(|one| {
        about
            .as_ref()
            .is_none_or(|about| one.about.as_deref().map(text::key) == Some(text::key(about)))
    });
    let pointed_at =
        |one: &&Recalled| home.asker.pointing_at == Some(entry::path(one.kind, &one.key));
    let doomed: Vec<&Recalled> = match words {
        _ if home.asker.pointing_at.is_some() => all.iter().filter(pointed_at).collect(),
        Some(words) => {
            // Runs that came to the same are forgotten together.
            let texts: std::collections::BTreeSet<&String> =
                all.iter().map(|one| &one.text).collect();
            let meant = text::pick(&words, texts, |text| text, "in my memory")?;
            all.iter().filter(|one| one.text == *meant).collect()
        }
        None => required(about, "the text to forget, or what it is about")
            .map(|_| all.iter().collect())?,
    };
    if doomed.is_empty() {
        return Err(Error::not_found(
            "I remember nothing about that. Ask what I remember.",
        ));
    }
    for one in doomed {
        home.did(("forget", "forgot"), marked(&one.text), "for good");
        // Noted here too, since a later edit may put something else under the same key.
        let path = entry::path(one.kind, &one.key);
        home.raw(&path)?
            .map_or(Ok(()), |stored| forgetting::note(home, &path, &stored))?;
        home.require(Gate::Confirm, "deleting");
        home.set_raw(path, None)?;
    }
    Ok(())
}

pub fn update(home: &mut Household, input: Edits<MemoryEdit>) -> Result<NoFields> {
    limits::each_edit(input.edits, |edit| {
        let words = edit
            .text
            .map(|words| text::line(&words, TEXT_CHARS, "memory"))
            .transpose()?;
        let about = edit.about.as_deref().map(text::name).transpose()?;
        if matches!(edit.op, Op::Forget) {
            return forget(home, words, about);
        }
        let new = Memory {
            text: required(words, "the text to remember")?,
            about,
            at: home.today(),
        };
        let memory = match home.get::<Memory>(&new.key())? {
            Some(known) => Memory {
                about: known.about.or(new.about),
                ..known
            },
            None => new,
        };
        home.did(("note", "noted"), marked(&memory.text), "");
        home.put(&memory.key(), &memory)
    })?;
    Ok(NoFields {})
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    pub query: Option<String>,
    pub date: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Memories {
    /// The best twenty.
    pub memories: Vec<Recalled>,
    pub total: usize,
}

/// Every match, the best first.
pub fn matching(home: &Household, input: &Query) -> Result<Vec<Recalled>> {
    let day = input
        .date
        .as_deref()
        .map(|date| home.date(date))
        .transpose()?;
    let (from, to) = day.map_or(
        (dates::plus_days(home.today(), -RUN_DAYS), home.today()),
        |day| (day, day),
    );
    let all = gathered(home, home.dated(from, to)?, day)?;
    let texts: Vec<String> = all
        .iter()
        .map(|one| format!("{} {}", one.about.as_deref().unwrap_or_default(), one.text))
        .collect();
    let question = input
        .query
        .as_deref()
        .filter(|query| !query.trim().is_empty());
    let question = question
        .map(|query| text::line(query, TEXT_CHARS, "question"))
        .transpose()?;
    let Some(scores) = question.and_then(|question| ranking::scores(&question, &texts)) else {
        return Ok(all);
    };
    let age = |one: &Recalled| dates::days_between(one.at, home.today()).max(0) as f64;
    let weighed = |(score, one): (f64, Recalled)| {
        (
            score * (1.0 + FRESHNESS * 0.5_f64.powf(age(&one) / FRESH_DAYS)),
            one,
        )
    };
    let mut ranked: Vec<_> = scores
        .into_iter()
        .zip(all)
        .filter(|(score, _)| *score > 0.0)
        .map(weighed)
        .collect();
    ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    Ok(ranked.into_iter().map(|(_, one)| one).collect())
}

pub fn recall(home: &Household, input: Query) -> Result<Answer<Memories>> {
    let mut memories = matching(home, &input)?;
    let total = memories.len();
    memories.truncate(SHOWN);
    let say = |one: &Recalled| {
        format!(
            "{}: {}.",
            speech::capitalized(&dates::spoken(one.at, home.today())),
            marked(&one.text)
        )
    };
    let mut said: Vec<String> = memories.iter().take(SAID).map(say).collect();
    while said.len() > 1 && speech::word_count(&said.join(" ")) > SAID_WORDS {
        said.pop();
    }
    if total > said.len() {
        said.push(format!("And {} more.", total - said.len()));
    }
    let spoken = if said.is_empty() {
        "I remember nothing about that.".into()
    } else {
        said.join(" ")
    };
    Ok(Answer {
        spoken,
        fields: Memories { memories, total },
    })
}
