//! The part of the device page that shows what a routine would do at another hour.

use super::{device, prelude::*};
use crate::{
    guard::Report,
    home::{
        assistant::decisions::{StepStatus, Traced},
        house::Routine,
    },
    tools::{built_in, routines::Running},
    values::times,
    web::console::review,
};

pub fn steps(trace: &[Traced]) -> Markup {
    html! {
        ol.timeline { @for step in trace {
            li {
                @match step.status {
                    StepStatus::Ran => span.pill { "As planned" },
                    StepStatus::Added => span.pill.soon { "Added" },
                    StepStatus::Skipped => span.pill.late { "Skipped" },
                }
                small { (step.why) }
            }
        } }
    }
}

async fn rehearse(visit: &Visit, routine: &str) -> Result<Report> {
    let at = times::next(visit.query.raw("at"), &visit.now)?.timestamp();
    let command = handles::ROUTINE_RUN.command(Running {
        routine: routine.to_owned(),
        present: None,
    });
    Ok(visit
        .guard()
        .rehearse(&visit.caller, command, at)
        .await?
        .report)
}

pub async fn section(visit: &Visit) -> Result<Markup> {
    let saved = visit
        .read(&[Doc::House], |home| home.all::<Routine>())
        .await?;
    let names = built_in::ALL
        .iter()
        .map(|(name, _)| *name)
        .chain(saved.iter().map(|routine| routine.name.as_str()));
    let chosen = visit.query.text("routine");
    let rehearsed = if let Some(routine) = chosen {
        Some(rehearse(visit, routine).await)
    } else {
        None
    };
    Ok(html! {
        section #rehearsal.card {
            h2 { "Try a routine at another hour" }
            form.fields method="get" action={ (device::PAGE.path) "#rehearsal" } {
                .field.short {
                    label for="rehearsed" { "Routine" }
                    select #rehearsed name="routine" { @for name in names { option value=(name) selected[chosen == Some(name)] { (speech::capitalized(name)) } } }
                }
                .field.short {
                    label for="rehearsed-at" { "At" }
                    input #rehearsed-at type="time" name="at" value=(visit.query.text("at").unwrap_or("22:30")) required;
                }
                .buttons { button.quiet { "Preview" } }
            }
            @match &rehearsed {
                None => {},
                Some(Err(error)) => {
                    h3 { "What it would do" }
                    p.warning { (Icon::Warning) span { (error.message) } }
                },
                Some(Ok(report)) => {
                    h3 { "What it would do" }
                    p { (report.spoken) }
                    (steps(&report.items("trace").filter_map(|step| serde_json::from_value(step.clone()).ok()).collect::<Vec<_>>()))
                    (review::changes(&report.change_lines()))
                    small { "Only a preview, with the weather and the devices as they are now." }
                    @for source in report.items("dataSources").filter_map(|source| source.as_str()) { small { " Source: " (source) "." } }
                },
            }
        }
    })
}
