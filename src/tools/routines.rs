//! `routines_update` and `routine_run`. Each step is planned as the call that it is, so it brings
//! its own gate and policies.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Catalogue, arguments, built_in, tool::Handler};
use crate::{
    guard::{Command, Commands},
    home::{
        assistant::{
            Decision,
            decisions::{StepStatus, Traced},
        },
        house::{
            Routine, devices,
            routine::{Call, ROUTINE_STEPS},
        },
        household::{Edits, Household, NoFields},
        world::findings::Title,
    },
    plan::asker::Toolset,
    values::{Code, Error, ErrorKind, Result, error::required, hash, limits, speech, text, work},
};

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    Save,
    Remove,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RoutineEdit {
    pub op: Op,
    pub name: String,
    pub steps: Option<Vec<Call>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Running {
    /// A saved one, or movie night, good morning, wind down, music, snacks
    pub routine: String,
    /// Members who are there; default all
    pub present: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ran {
    routine: String,
    trace: Vec<Traced>,
    /// Films or music, the chosen one first.
    picks: Vec<Title>,
    data_sources: Vec<&'static str>,
    /// Where to pay, once Instacart has an order.
    link: Option<String>,
}

fn saved(home: &Household, name: &str) -> Result<Option<Routine>> {
    let name = text::name(name)?;
    if let Some(exact) = home.get(&text::key(&name))? {
        return Ok(Some(exact));
    }
    let name = name.trim_end_matches(" routine");
    // A saved routine takes a built-in one's place only under its very name.
    match built_in::named(name) {
        Some((name, _)) => home.get(&text::key(name)),
        None => text::find(name, home.all::<Routine>()?, |routine| &routine.name),
    }
}

/// Refuses a routine that contains itself by any route, or that comes to too many steps.
fn count_steps(home: &Household, routine: &Routine, within: &mut Vec<String>) -> Result<usize> {
    if within.contains(&routine.name) {
        return Err(Error::invalid(format!(
            "The routine {} would contain itself. Take that step out.",
            routine.name
        )));
    }
    within.push(routine.name.clone());
    let mut count = routine.steps.len();
    for step in routine
        .steps
        .iter()
        .filter(|step| step.tool == super::handles::ROUTINE_RUN.name)
    {
        if let Some(inner) = saved(home, &arguments::parse::<Running>(&step.arguments)?.routine)? {
            count += count_steps(home, &inner, within)?;
        }
        limits::at_most(count, ROUTINE_STEPS, "steps in a routine")?;
    }
    within.pop();
    limits::at_most(count, ROUTINE_STEPS, "steps in a routine").map(|()| count)
}

fn checked(home: &Household, step: Call) -> Result<Call> {
    let called = step.tool.replace('_', " ");
    let tool = super::public(&step.tool).map_err(|_| {
        Error::invalid(format!(
            "There is no tool called {}. Choose one from the list of tools.",
            text::quoted(&called)
        ))
    })?;
    if tool.name.starts_with("action_")
        || tool.name == "routines_update"
        || !matches!(tool.handler, Handler::Read(_) | Handler::Write(_))
    {
        return Err(Error::invalid(format!(
            "A routine can't hold {called}, since that is about requests and routines themselves. Take that step out."
        )));
    }
    tool.admits(&home.asker, true)?;
    let arguments = arguments::canonical(step.arguments);
    if tool.name == "device_set" {
        devices::check(home, arguments::parse(&arguments)?)?;
    }
    (tool.check)(&arguments).map(|()| Call {
        tool: step.tool,
        arguments,
    })
}

/// Devices move only once the plan is committed, so a reading in the same plan would be spoken as fact and be wrong.
fn refuse_stale_readings(tools: &[String]) -> Result<()> {
    let has = |names: [&str; 2]| tools.iter().any(|tool| names.contains(&tool.as_str()));
    if has(["devices_get", "energy_get"]) && has(["device_set", "energy_shift"]) {
        return Err(Error::invalid(
            "A routine can't both move devices and read them. Take the reading out: each device's state is reported anyway.",
        ));
    }
    Ok(())
}

pub fn update(home: &mut Household, input: Edits<RoutineEdit>) -> Result<NoFields> {
    limits::each_edit(input.edits, |edit| {
        let name = text::name(&edit.name)?;
        if matches!(edit.op, Op::Remove) {
            let routine = text::pick(
                &name,
                home.all::<Routine>()?,
                |routine| &routine.name,
                "among the saved routines",
            )?;
            home.did(
                ("remove the routine", "removed the routine"),
                &routine.name,
                "",
            );
            return home.delete::<Routine>(&text::key(&routine.name));
        }
        let steps = required(
            edit.steps.filter(|steps| !steps.is_empty()),
            "at least one step",
        )?;
        let steps = steps.into_iter().zip(1..).map(|(step, number)| {
            checked(home, step).map_err(|error| error.within(format!("Step {number}")))
        });
        let routine = Routine {
            steps: steps.collect::<Result<_>>()?,
            name,
        };
        refuse_stale_readings(
            &routine
                .steps
                .iter()
                .map(|step| step.tool.clone())
                .collect::<Vec<_>>(),
        )?;
        let is_new = home.get::<Routine>(&text::key(&routine.name))?.is_none();
        home.did(
            if is_new {
                ("save the routine", "saved the routine")
            } else {
                ("replace the routine", "replaced the routine")
            },
            format!(
                "{} ({})",
                routine.name,
                speech::count(routine.steps.len(), "step")
            ),
            "",
        );
        home.put(&text::key(&routine.name), &routine)?;
        count_steps(home, &routine, &mut Vec::new()).map(drop)
    })?;
    Ok(NoFields {})
}

/// A reading step's answer may be cut short, but not its warnings.
fn pass_on(home: &mut Household, spoken: &str) {
    let mut answer = Vec::new();
    for sentence in speech::sentences(spoken) {
        if speech::is_allergy_warning(sentence) {
            home.alert(sentence);
        } else {
            answer.push(sentence);
        }
    }
    home.remark(answer.join(" "));
}

/// Plans a writing call, or says what a reading one finds.
pub(super) fn perform(home: &mut Household, Command { tool, arguments }: Command) -> Result<()> {
    let Call { tool, arguments } = checked(home, Call { tool, arguments })?;
    match &super::public(&tool)?.handler {
        Handler::Read(read) => {
            home.uses(&tool);
            read(home, &arguments).map(|reply| pass_on(home, reply.spoken()))
        }
        _ => Catalogue.plan(home, &Command { tool, arguments }).map(drop),
    }
}

fn run_saved(home: &mut Household, routine: Routine) -> Result<Vec<Traced>> {
    count_steps(home, &routine, &mut Vec::new())?;
    // Whoever agreed to a run agreed to the routine as it then was.
    home.assume(hash::fingerprint_json(&routine)?);
    let mut trace = Vec::new();
    for (Call { tool, arguments }, number) in routine.steps.into_iter().zip(1..) {
        if number > 1 {
            work::check()
                .map_err(|error| error.within(format!("Step {number} of {}", routine.name)))?;
        }
        let is_outside = super::public(&tool)?.set == Toolset::Outside;
        let (status, why) = match perform(
            home,
            Command {
                tool: tool.clone(),
                arguments,
            },
        ) {
            Ok(()) => (
                StepStatus::Ran,
                format!("It is step {number} of {}.", routine.name),
            ),
            Err(error)
                if is_outside
                    && error.code == Code::Unavailable
                    && error.kind == ErrorKind::Ordinary =>
            {
                home.stress(format!("Step {number} is skipped. {error}"));
                (StepStatus::Skipped, error.message)
            }
            Err(error) => return Err(error.within(format!("Step {number} of {}", routine.name))),
        };
        trace.push(Traced { tool, status, why });
    }
    Ok(trace)
}

pub fn run(home: &mut Household, input: Running) -> Result<Ran> {
    let mut ran = Ran {
        routine: String::new(),
        trace: Vec::new(),
        picks: Vec::new(),
        data_sources: Vec::new(),
        link: None,
    };
    let mut outcome = Vec::new();
    match (
        saved(home, &input.routine)?,
        built_in::named(input.routine.trim().trim_end_matches(" routine")),
    ) {
        (Some(routine), _) => {
            (ran.routine, ran.trace) = (routine.name.clone(), run_saved(home, routine)?)
        }
        (None, Some((name, steps))) => {
            let mut run = built_in::Run::new(home, input.present.as_deref())?;
            steps(&mut run)?;
            run.sources.dedup();
            (ran.routine, ran.trace, ran.picks, ran.data_sources, outcome) =
                (name.into(), run.trace, run.picks, run.sources, run.outcome);
        }
        (None, None) => {
            let name = text::quoted(&input.routine);
            return Err(Error::not_found(format!(
                "I have no routine called {name}. Ask which routines there are."
            )));
        }
    }
    refuse_stale_readings(&home.notes().tools)?;
    let called = format!(
        "the {} routine",
        ran.routine
            .trim_start_matches("the ")
            .trim_end_matches(" routine")
    );
    home.did(("run", "ran"), called, "");
    Decision::record(
        home,
        &ran.routine,
        &outcome,
        ran.picks.first().map(|pick| pick.title.clone()),
        &ran.trace,
    )
    .map(|()| ran)
}
