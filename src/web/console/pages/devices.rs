//! Devices with their controls, and saved routines.

use super::{home_assistant, prelude::*};
use crate::{
    guard::Command,
    home::{
        house::{
            Routine,
            devices::{Setting, Wanted},
            routine,
        },
        world::{
            device::{Device, SIMULATED},
            state::{self, Condition, Reading, fahrenheit_of},
        },
    },
    plan::Entry,
    tools::{
        built_in,
        routines::{Op, RoutineEdit, Running},
    },
};

pub static PAGE: Page = Page {
    path: "/devices",
    title: "Devices",
    menu: Menu::Item(Icon::Bulb),
    audience: Audience::Adults,
    show: Show::Home(&[Doc::House], show),
    forms: &[&SET, &RUN, &SAVE],
};

static SET: Form = Form::for_adults("device", |_, typed| {
    let number = |field| match typed.altered(field) {
        Some(_) => typed.needed_number(field).map(Some),
        None => Ok(None),
    };
    let state = match plain(typed.raw("op")) {
        Some(state) => state,
        None => Wanted {
            brightness: number("brightness")?,
            mode: typed.altered_string("mode"),
            target_c: number("c")?,
            target_f: number("f")?,
            low_c: number("low-c")?,
            high_c: number("high-c")?,
            low_f: number("low-f")?,
            high_f: number("high-f")?,
            ..Wanted::default()
        },
    };
    let device = typed.needed_string("name")?;
    Ok(Call::new(handles::DEVICE_SET, Setting { device, state }))
});

pub static RUN: Form = Form::for_adults("routine-run", |_, typed| {
    let running = Running {
        routine: typed.needed_string("name")?,
        present: None,
    };
    Ok(Call::new(handles::ROUTINE_RUN, running))
});

static SAVE: Form = Form::for_adults("routine", |_, typed| {
    let step = |(field, op): &(String, String)| {
        let setting = Setting {
            device: field.strip_prefix("set:")?.to_owned(),
            state: plain(op)?,
        };
        let Command { tool, arguments } = handles::DEVICE_SET.command(setting);
        Some(routine::Call { tool, arguments })
    };
    let op = typed.needed_choice("op")?;
    let steps = match op {
        Op::Save => Some(typed.0.iter().filter_map(step).collect()),
        Op::Remove => None,
    };
    let name = typed.needed_name("name")?;
    Ok(Call::edit(handles::ROUTINES_UPDATE, RoutineEdit { op, name, steps }).previewed())
});

fn plain(op: &str) -> Option<Wanted> {
    let mut wanted = Wanted::default();
    match op {
        "on" | "off" => wanted.on = Some(op == "on"),
        "lock" | "unlock" => wanted.locked = Some(op == "lock"),
        _ => wanted.mode = Some(op.strip_prefix("mode-")?.to_owned()),
    }
    Some(wanted)
}

fn choices(kind: state::Kind) -> [(&'static str, &'static str); 2] {
    match kind {
        state::Kind::Lock => [("lock", "Lock"), ("unlock", "Unlock")],
        state::Kind::Climate => [("mode-heat", "Heat"), ("mode-off", "Turn off")],
        _ => [("on", "Turn on"), ("off", "Turn off")],
    }
}

/// Each one's name, label and value, in the degrees that the thermostat shows.
fn temperature_fields(reading: &Reading) -> Vec<(String, String, Option<f64>)> {
    let now = &reading.state;
    let field = |prefix: &str, label: &str, celsius: Option<f64>| {
        if reading.in_fahrenheit {
            let degrees = celsius.map(|celsius| fahrenheit_of(celsius).round());
            (format!("{prefix}f"), format!("{label}, °F"), degrees)
        } else {
            (format!("{prefix}c"), format!("{label}, °C"), celsius)
        }
    };
    if reading.has_band {
        vec![
            field("low-", "Heat below", now.low_c),
            field("high-", "Cool above", now.high_c),
        ]
    } else {
        vec![field("", "Target", now.target_c)]
    }
}

fn card(visit: &Visit, device: &Device, reading: &Reading) -> Markup {
    let (now, [one, other]) = (&reading.state, choices(device.kind));
    let mode = now
        .preset
        .as_ref()
        .filter(|preset| !state::is_no_preset(preset))
        .or(now.mode.as_ref());
    let temperatures = temperature_fields(reading);
    let mut fine = visit
        .form(&SET, &format!("/{}", device.entity))
        .with("name", &device.name)
        .held("brightness", now.brightness)
        .held("mode", mode);
    for (field, _, degrees) in &temperatures {
        fine = fine.held(field, *degrees);
    }
    let modes: Vec<(&String, String)> = reading
        .modes
        .iter()
        .chain(&reading.presets)
        .map(|mode| {
            (
                mode,
                if state::is_no_preset(mode) {
                    "No preset".into()
                } else {
                    speech::capitalized(&mode.replace('_', " "))
                },
            )
        })
        .collect();
    let is_active = now.on == Some(true)
        || now.locked == Some(false)
        || now.mode.as_ref().is_some_and(|mode| mode != "off");
    let (op, label_of_op) = if now.on == Some(true) || now.locked == Some(true) {
        other
    } else {
        one
    };
    let icon = match device.kind {
        state::Kind::Lock => Icon::Key,
        state::Kind::Climate => Icon::Flame,
        state::Kind::Light => Icon::Bulb,
        _ => Icon::Bolt,
    };
    html! {
        section.card { .row {
            span.medal.tint-0[is_active] { (icon) }
            .grow {
                h2 { (speech::capitalized(&device.name)) }
                small {
                    span.pill.late[reading.condition != Condition::Ok] { (speech::capitalized(&reading.words())) }
                    @if let Some(celsius) = now.current_c { " Now " (state::degrees(celsius, reading.in_fahrenheit)) }
                    @if device.entity.starts_with(SIMULATED) { " Simulated" }
                }
            }
            @if device.kind != state::Kind::Climate { (visit.form(&SET, &device.entity).with("name", &device.name).with("op", op).button("quiet", label_of_op, &device.name)) }
            @if reading.is_dimmable || !modes.is_empty() {
                (fine.editor(&device.name, html! {
                    @if reading.is_dimmable { (fine.field(Kind::Whole, "brightness", "Brightness, %").maybe(now.brightness).needed()) }
                    @else {
                        (fine.select("mode", "Mode", modes.iter().map(|(mode, name)| (mode.as_str(), name.as_str()))).maybe(mode))
                        @for (field, label, degrees) in &temperatures { (fine.field(Kind::Amount, field, label).maybe(*degrees)) }
                    }
                    .buttons { (fine.submit("Set")) }
                }))
            }
        } }
    }
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let devices = Device::listed(home)?;
    let routines = home.all::<Routine>()?;
    let add = visit.form(&SAVE, "/").with("op", "save");
    let trouble = if devices.is_empty() {
        None
    } else {
        home.readings()?.trouble.as_ref()
    };
    Ok(html! {
        div data-live {
            (heading("Devices", "", html! { a.button.quiet href=(home_assistant::PAGE.path) { "Home Assistant" } }))
            @if let Some(trouble) = trouble { p.warning { (Icon::Warning) span { (trouble) } } }
            @if devices.is_empty() { section.card { (empty(Icon::Bulb, "No devices", "Connect Home Assistant, and choose what Steward may see.")) } }
            .aisles { @for device in &devices { (card(visit, device, &home.reading(&device.entity)?)) } }
            section.card {
                h2 { "Routines" }
                @if routines.is_empty() { p.soft { "A routine is several steps under one approval. An assistant can save one with any tool in it." } }
                ul.rows { @for routine in &routines {
                    @let remove = visit.form(&SAVE, &routine.name).with("op", "remove").with("name", &routine.name);
                    li.row {
                        .grow { b { (speech::capitalized(&routine.name)) } details.more { summary { (speech::count(routine.steps.len(), "step")) } small { (routine.state()) } } }
                        (visit.form(&RUN, &routine.name).with("name", &routine.name).button("quiet", "Run", &routine.name))
                        (remove.inline(html! { button.bare aria-label={ "Remove " (routine.name) } { (Icon::Close) } }))
                    }
                } }
                h3 { "Built in" }
                .buttons { @for (name, _) in built_in::ALL { (visit.form(&RUN, &format!("/{name}")).with("name", name).button("quiet", &speech::capitalized(name), "")) } }
                @if !devices.is_empty() {
                    (add.folded("adder faint", html! { (Icon::Plus) "Save a routine" }, html! {
                        (add.text("name", "Name").example("leaving home").needed())
                        @for device in &devices { (add.select(&format!("set:{}", device.name), &speech::capitalized(&device.name), [("", "Leave it")].into_iter().chain(choices(device.kind)))) }
                        .buttons { (add.submit("Save routine")) }
                    }))
                }
            }
        }
    })
}
