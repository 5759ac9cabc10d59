//! Movie night, and music.

use serde_json::json;

use super::{Run, snacks};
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

const LIKELY_PERCENT: f64 = 50.0;
const WARM_ENOUGH_C: f64 = 16.0;
const OUTDOOR_LIGHTS: &str = "porch patio garden yard backyard deck terrace balcony";
const INDOOR_LIGHTS: &str = "living lounge tv den family";
pub const CALM: &str = "calm piano";

/// The first plan is an evening outside.
fn choose_the_place(run: &mut Run) -> Result<()> {
    let found = run.observe("look_up", "the weather", |home| {
        look_up::weather(home, None)
    })?;
    let against = match &found {
        None => Some("The weather is not known".to_owned()),
        Some(found) => {
            let weather = &found.value;
            run.note(
                "look_up",
                StepStatus::Ran,
                look_up::say_weather(run.home, found),
            );
            run.sources.push(found.source);
            let chance = weather
                .days
                .first()
                .and_then(|day| day.rain_percent)
                .filter(|chance| *chance >= LIKELY_PERCENT);
            let cold = || {
                format!(
                    "It is only {}",
                    look_up::degrees(run.home, weather.temperature_c)
                )
            };
            (chance.map(|chance| format!("The chance of rain is {chance}%")))
                .or_else(|| {
                    weather
                        .is_wet
                        .then(|| format!("Outside there is {}", weather.sky))
                })
                .or_else(|| (weather.temperature_c < WARM_ENOUGH_C).then(cold))
                .map(|reason| found.labelled(reason))
        }
    };
    let Some(against) = against else {
        run.home
            .remark("It is dry and warm enough to watch outside.");
        for light in run.devices(Kind::Light, OUTDOOR_LIGHTS)? {
            run.set(
                &light,
                json!({ "on": true }),
                StepStatus::Ran,
                format!("The evening is outside, by the {}.", light.name),
            )?;
        }
        return Ok(());
    };
    run.skip_aloud(
        "device_set",
        format!("{against}, so the evening moves indoors."),
    );
    for light in run.devices(Kind::Light, INDOOR_LIGHTS)? {
        let state = if run.home.reading(&light.entity)?.is_dimmable {
            json!({ "brightness": 20 })
        } else {
            json!({ "on": false })
        };
        run.set(
            &light,
            state,
            StepStatus::Added,
            format!("The evening is indoors, so the {} goes down.", light.name),
        )?;
    }
    Ok(())
}

pub fn movie_night(run: &mut Run) -> Result<()> {
    if let Some(curfew) = run.is_after_curfew() {
        run.skip_aloud("media_search", format!("{curfew}, so there is no film."));
        snacks::order(run)?;
        return run.pick(
            Medium::Music,
            CALM,
            StepStatus::Added,
            "After curfew, audio replaces video.",
        );
    }
    let term = if run.children().is_empty() {
        "comedy"
    } else {
        "family"
    };
    run.look_ahead([Question::Titles(Medium::Movie, term.into())])?;
    choose_the_place(run)?;
    run.pick(Medium::Movie, term, StepStatus::Ran, "")?;
    snacks::order(run)
}

pub fn music(run: &mut Run) -> Result<()> {
    let Some(hours) = run.is_quiet().or_else(|| run.is_after_curfew()) else {
        return run.pick(Medium::Music, "feel good", StepStatus::Ran, "");
    };
    run.skip_aloud(
        "media_search",
        format!("{hours}, so there is nothing lively."),
    );
    run.pick(
        Medium::Music,
        CALM,
        StepStatus::Added,
        "Calm music takes its place.",
    )
}
