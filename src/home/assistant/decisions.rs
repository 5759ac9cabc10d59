//! The record of why each run of a routine went as it did, and `decision_explain`.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::memory::RUN_DAYS;
use crate::{
    home::household::Household,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Answer, Result, dates, forgotten::marked, speech, text},
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Ran,
    /// Not in the first plan.
    Added,
    Skipped,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Traced {
    pub tool: String,
    pub status: StepStatus,
    pub why: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    pub routine: String,
    pub date: Date,
    /// Runs of one day sort by it.
    pub number: u32,
    /// What came of it, in a sentence.
    pub outcome: String,
    /// The film or music that it chose.
    pub pick: Option<String>,
    pub trace: Vec<Traced>,
}

impl Entry for Decision {
    const KIND: &str = "decision";
    const DOC: Doc = Doc::Memory;
    const LIMIT: Limit = Limit::EachMonth(10_000, "runs of routines");
    const UNDO: Undo = Undo::Never;
    const DATED: bool = true;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_rewriting())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        text::name(&self.routine)?;
        entry::check_key(key, &self.key())
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        marked(&self.outcome)
    }

    fn state(&self) -> String {
        format!(
            "a note of {} and their reasons, on {}",
            speech::count(self.trace.len(), "step"),
            self.date
        )
    }

    fn view(&self) -> Value {
        entry::view_of(self)
    }
}

impl Decision {
    pub fn key(&self) -> String {
        format!("{}/{:04}", self.date, self.number)
    }

    pub fn record(
        home: &mut Household,
        routine: &str,
        clauses: &[String],
        pick: Option<String>,
        trace: &[Traced],
    ) -> Result<()> {
        let date = home.today();
        let number = home
            .dated::<Self>(date, date)?
            .last()
            .map_or(0, |latest| latest.number + 1);
        let what = if clauses.is_empty() {
            "ran".into()
        } else {
            speech::list(clauses)
        };
        let outcome = format!(
            "The {} routine {what}",
            routine.trim_end_matches(" routine")
        );
        let run = Self {
            routine: routine.to_owned(),
            date,
            number,
            outcome,
            pick,
            trace: trace.to_vec(),
        };
        home.put(&run.key(), &run)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Which {
    routine: Option<String>,
    /// Default: the latest run
    date: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Explained {
    found: bool,
    routine: Option<String>,
    date: Option<String>,
    trace: Vec<Traced>,
}

pub fn explain(home: &Household, input: Which) -> Result<Answer<Explained>> {
    const SAID: usize = 3;
    let day = input
        .date
        .as_deref()
        .map(|date| home.date(date))
        .transpose()?;
    let today = home.today();
    let runs = home.dated::<Decision>(
        day.unwrap_or(dates::plus_days(today, -RUN_DAYS)),
        day.unwrap_or(today),
    )?;
    let is_meant = |run: &Decision| {
        input.routine.as_deref().is_none_or(|name| {
            text::find(name, [run], |run| &run.routine).is_ok_and(|found| found.is_some())
        })
    };
    let Some(run) = runs.into_iter().rfind(is_meant) else {
        return Ok(Answer {
            spoken: "I have no record of such a run, so there is nothing to explain.".into(),
            fields: Explained::default(),
        });
    };
    let reasons: Vec<&str> = run
        .trace
        .iter()
        .filter(|step| step.status != StepStatus::Ran)
        .map(|step| step.why.as_str())
        .collect();
    let more = (reasons.len() > SAID).then(|| {
        format!(
            "And {}.",
            speech::count(reasons.len() - SAID, "more reason")
        )
    });
    let said: Vec<&str> = reasons
        .into_iter()
        .take(SAID)
        .chain(more.as_deref())
        .collect();
    let reasons = match run.trace.iter().any(|step| matches!(step.tool.as_str(), "device_set" | "order_place")) {
        _ if !said.is_empty() => said.join(" "),
        true => "No step was added or skipped. The record of changes says if a device or a shop then failed.".into(),
        false => "No step was added or skipped.".into(),
    };
    let spoken = format!(
        "{} ran {}. {reasons}",
        speech::capitalized(&run.routine),
        dates::spoken(run.date, today)
    );
    Ok(Answer {
        spoken,
        fields: Explained {
            found: true,
            routine: Some(run.routine),
            date: Some(run.date.to_string()),
            trace: run.trace,
        },
    })
}
