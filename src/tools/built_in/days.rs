//! The two ends of a day.

use serde_json::json;

use super::{Run, evening::CALM};
use crate::{
    home::{
        assistant::{decisions::StepStatus, look_up},
        world::{
            findings::{Medium, Question},
            state::Kind,
        },
    },
    values::Result,
};

pub fn good_morning(run: &mut Run) -> Result<()> {
    let quiet = run.is_quiet();
    run.look_ahead(quiet.is_none().then_some(Question::Headlines(None)))?;
    let brief = crate::tools::command("brief_get", json!({ "detail": "headline" }));
    crate::tools::routines::perform(run.home, brief)?;
    run.note(
        "brief_get",
        StepStatus::Ran,
        "The day starts with what is most urgent.",
    );
    if let Some(found) = run.observe("look_up", "the weather", |home| {
        look_up::weather(home, None)
    })? {
        let sentence = look_up::say_weather(run.home, &found);
        run.home.remark(&sentence);
        run.note("look_up", StepStatus::Ran, sentence);
        run.sources.push(found.source);
    }
    if let Some(quiet) = quiet {
        run.skip_aloud(
            "look_up",
            format!("{quiet}, so the headlines are left out."),
        );
    } else if let Some(found) = run.observe("look_up", "the headlines", |home| {
        look_up::headlines(home, None)
    })? {
        run.home.remark(look_up::say_headlines(&found));
        run.note(
            "look_up",
            StepStatus::Ran,
            "Outside quiet hours, the headlines are read.",
        );
        run.sources.push(found.source);
    }
    for plug in run.devices(Kind::Switch, "coffee")? {
        run.set(
            &plug,
            json!({ "on": true }),
            StepStatus::Ran,
            format!("The {} goes on in the morning.", plug.name),
        )?;
    }
    Ok(())
}

pub fn wind_down(run: &mut Run) -> Result<()> {
    run.look_ahead([Question::Titles(Medium::Music, CALM.into())])?;
    for lock in run.devices(Kind::Lock, "")? {
        run.set(
            &lock,
            json!({ "locked": true }),
            StepStatus::Ran,
            format!("The {} is to be locked for the night.", lock.name),
        )?;
    }
    for light in run.devices(Kind::Light, "")? {
        if run.home.reading(&light.entity)?.state.on == Some(true) {
            run.set(
                &light,
                json!({ "on": false }),
                StepStatus::Added,
                format!("The {} was still on.", light.name),
            )?;
        }
    }
    if let Some(found) = run.observe("look_up", "the weather", |home| {
        look_up::weather(home, None)
    })? {
        let sentence = found.labelled(look_up::say_day(
            run.home,
            "tomorrow",
            found.value.days.get(1),
        ));
        run.home.remark(&sentence);
        run.note("look_up", StepStatus::Ran, sentence);
        run.sources.push(found.source);
    }
    run.pick(Medium::Music, CALM, StepStatus::Ran, "")
}
