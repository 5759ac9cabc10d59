//! The day's tariff, the present load, and shifting it.

use jiff::Timestamp;
use serde_json::Value;

use super::{home_assistant, prelude::*};
use crate::{
    guard::{Report, shifts::LastShift},
    home::{
        house::{Circuit, Tariff, Timer, energy, shift, tariff},
        household::NoFields,
        world::{device::source_of, state::rounded},
    },
    plan::Entry,
    values::times,
    web::console::charts,
};

pub static PAGE: Page = Page {
    path: "/energy",
    title: "Energy",
    menu: Menu::Item(Icon::Bolt),
    audience: Audience::Adults,
    show: Show::Own(|visit| Box::pin(show(visit))),
    forms: &[&SHIFT, &super::tariff::FORM],
};

static SHIFT: Form = Form::for_adults("shift", |_, typed| {
    let request = shift::Request {
        op: Some(typed.needed_choice("op")?),
        appliance: typed.string("appliance"),
        ready_by: typed.string("time"),
        minutes: typed.whole("minutes")?,
    };
    Ok(Call {
        detail: Some(arithmetic),
        ..Call::new(handles::ENERGY_SHIFT, request).blaming("time")
    })
});

fn arithmetic(report: &Report) -> Markup {
    let cell = |row: &Value, field: &str| {
        row.get(field).map(|value| {
            value
                .as_str()
                .map_or_else(|| format!("{value} kW"), speech::capitalized)
        })
    };
    html! {
        @if report.items("proposedActions").next().is_some() {
            table.coverage {
                thead { tr { @for title in ["Circuit", "Now", "Then"] { th scope="col" { (title) } } } }
                tbody { @for row in report.items("proposedActions") {
                    tr { th scope="row" { (cell(row, "circuit").unwrap_or_default()) } @for field in ["beforeKw", "afterKw"] { td { (cell(row, field).unwrap_or_default()) } } }
                } }
            }
        }
        p { small { (report.fields.get("savingsBasis").and_then(|basis| basis.as_str()).unwrap_or_default()) } }
    }
}

fn rates(home: &Household, tariff: &Tariff) -> Markup {
    let zone = home.now.time_zone();
    let day = tariff.stretches(home.today(), 1, home.now.time_zone());
    let steps: Vec<_> = day
        .iter()
        .map(|stretch| {
            (
                stretch.start.as_second(),
                stretch.end.as_second(),
                tariff::number(stretch.rate),
            )
        })
        .collect();
    html! {
        (charts::steps(&steps, home.now.timestamp().as_second()))
        .axis.whole aria-hidden="true" { @for label in ["12 AM", "6 AM", "Noon", "6 PM", "12 AM"] { small { (label) } } }
        ul.rows.plain { @for stretch in &day {
            li.spread {
                span { (times::clock(&stretch.start.to_zoned_datetime(zone.clone()))) " to " (times::clock(&stretch.end.to_zoned_datetime(zone.clone()))) }
                b { @if (stretch.start..stretch.end).contains(&home.now.timestamp()) { span.pill.add { "Now" } " " } (energy::say_rate(home, stretch.rate)) }
            }
        } }
        details.more { summary { "All of the tariff" } small { (tariff.title()) ": " (tariff.state()) } }
        @if !tariff.left_out.is_empty() { small { "Costs leave out " (speech::list(&tariff.left_out)) "." } }
    }
}

fn kilowatts(kw: Option<f64>) -> String {
    match kw {
        Some(kw) => format!("{} kW", rounded(kw, 2)),
        None => "No reading".into(),
    }
}

fn promised_and_delivered(visit: &Visit, shift: &LastShift) -> Markup {
    let at = visit.local(Timestamp::from_second(shift.at).unwrap_or_default());
    let result = &shift.result;
    html! {
        section #last-shift.card {
            h2 { "The last shift" }
            small { (speech::capitalized(&times::spoken(&at, visit.today()))) " · " (source_of(result.loads.iter().map(|load| &load.meter))) }
            p { (result.sentence()) }
            ul.rows.plain { @for load in &result.loads {
                li.spread {
                    b { (speech::capitalized(&load.circuit)) @if !load.has_obeyed { " " span.pill.late { "Not turned down" } } }
                    span { (kilowatts(load.before_kw)) " → " @if load.after_kw.is_none() && !result.is_final { "Waiting" } @else { (kilowatts(load.after_kw)) } }
                }
            } }
        }
    }
}

async fn show(visit: &Visit) -> Result<Markup> {
    let last_shift = visit.guard().last_shift(&visit.caller).await?;
    visit
        .read(&[Doc::House], |home| draw(visit, home, last_shift.as_ref()))
        .await
}

fn draw(visit: &Visit, home: &Household, last_shift: Option<&LastShift>) -> Result<Markup> {
    let now = energy::get(home, NoFields {})?.fields;
    let tariff = home.get::<Tariff>(Tariff::KEY)?;
    let timers = home.all::<Timer>()?;
    let runnable: Vec<String> = home
        .all::<Circuit>()?
        .into_iter()
        .filter(|circuit| circuit.run_minutes.is_some())
        .map(|circuit| circuit.name)
        .collect();
    let is_peak = now.tariff.as_ref().is_some_and(|tariff| tariff.is_peak);
    let is_partial = now
        .circuits
        .iter()
        .any(|circuit| circuit.power_kw.is_none());
    let trouble = if is_partial {
        home.readings()?.trouble.as_ref()
    } else {
        None
    };
    let later = visit.form(&SHIFT, "later").with("op", "schedule");
    Ok(html! {
        div data-live {
            (heading("Energy", "Costs are modelled from the present draw and your tariff. They are not your bill.", html! {}))
            @if let Some(trouble) = trouble { p.warning { (Icon::Warning) span { (trouble) } } }
            .two {
                section.card {
                    @if now.circuits.is_empty() {
                        (empty(Icon::Bolt, "No circuits are measured", "Each power sensor that you expose becomes a circuit."))
                        .buttons { a.button.quiet href=(home_assistant::PAGE.path) { "Home Assistant" } }
                    } @else {
                        h2.eyebrow { "Drawing now · " (now.data_source) }
                        p.figure { @if is_partial && now.total_kw.is_some() { "At least " } (kilowatts(now.total_kw)) " " @if is_peak { span.pill.soon { "Peak time" } } }
                        @if let Some(cost) = now.hourly_cost { p.soft { @if is_partial { "At least " } @else { "About " } (energy::money(home, cost)) " an hour" } }
                        ul.rows { @for circuit in &now.circuits {
                            li.row { .grow {
                                .spread {
                                    b { (speech::capitalized(&circuit.name)) }
                                    span { (kilowatts(circuit.power_kw)) @if let Some(cost) = circuit.hourly_cost { span.soft { " · " (energy::money(home, cost)) } } }
                                }
                                @if let Some((kw, total_kw)) = circuit.power_kw.zip(now.total_kw) { (charts::bar(kw, total_kw, false)) }
                                @if let Some(at) = &circuit.starts_at { small { "On a timer for " (visit.when(at).trim_start_matches("on ")) } }
                            } }
                        } }
                        .buttons {
                            @if is_peak { (visit.form(&SHIFT, "now").with("op", "shift").button("main", "Shift the load", "out of peak time")) }
                            @if timers.iter().any(|timer| timer.start_by.is_none()) { (visit.form(&SHIFT, "back").with("op", "restore").button("quiet", "Restore now", "every shifted load")) }
                        }
                        @if !runnable.is_empty() {
                            (later.folded("adder faint", html! { (Icon::Clock) "Find the cheapest time to run something" }, html! {
                                (later.select("appliance", "Appliance", runnable.iter().map(|name| (name.as_str(), name.as_str()))))
                                (later.field(Kind::Time, "time", "Ready by").value("07:00").needed())
                                .buttons { (later.submit("Find it")) }
                            }))
                        }
                    }
                }
                section.card {
                    h2 { "Today's tariff" }
                    @match &tariff { Some(tariff) => (rates(home, tariff)), None => p.soft { "Steward does not know what you pay yet." } }
                    (super::tariff::form(visit, tariff.as_ref()))
                }
            }
            @if let Some(shift) = last_shift { (promised_and_delivered(visit, shift)) }
        }
    })
}
