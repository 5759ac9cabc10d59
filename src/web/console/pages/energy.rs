//! The day's tariff, the present load, and shifting it.

use serde_json::Value;

use super::{home_assistant, import, prelude::*};
use crate::{
    guard::Report,
    home::{
        house::{
            Circuit, Tariff, Timer, energy, shift,
            tariff::{self, GivenPeriod, GivenTariff},
        },
        household::NoFields,
        setup::settings_edits::Changes,
        world::state::rounded,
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
    show: Show::Home(&[Doc::House], show),
    forms: &[&SHIFT, &TARIFF],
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

static TARIFF: Form = Form::for_adults("tariff", |_, typed| {
    let mut periods = Vec::new();
    for [rate, from, to, days] in PERIOD_FIELDS {
        if let Some(rate) = typed.number(rate)? {
            periods.push(GivenPeriod {
                rate,
                from: typed.needed_string(from)?,
                to: typed.needed_string(to)?,
                days: strings(typed.split(days, &[' '])),
                months: None,
            });
        }
    }
    let tariff = GivenTariff {
        rate: typed.needed_number("rate")?,
        periods: Some(periods),
    };
    let changes = Changes {
        tariff: Some(tariff),
        ..Changes::default()
    };
    Ok(Call::new(handles::SETTINGS_UPDATE, changes).previewed())
});

const PERIOD_FIELDS: [[&str; 4]; 2] = [
    ["rate-1", "from-1", "to-1", "days-1"],
    ["rate-2", "from-2", "to-2", "days-2"],
];
const DAYS: [(&str, &str); 3] = [
    ("", "Every day"),
    ("mon tue wed thu fri", "Weekdays"),
    ("sat sun", "Weekends"),
];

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

fn entering(visit: &Visit) -> Markup {
    let form = visit.form(&TARIFF, "");
    form.folded("adder faint", html! { (Icon::Pencil) "Enter a tariff" }, html! {
        (form.field(Kind::Amount, "rate", "Usual price of a kWh").example("0.34").needed())
        @for ([rate, from, to, days], title) in PERIOD_FIELDS.into_iter().zip(["A period at another price", "And another"]) {
            b { (title) }
            (form.field(Kind::Amount, rate, "Price")) (form.select(days, "Days", DAYS)) (form.field(Kind::Time, from, "From")) (form.field(Kind::Time, to, "Until"))
        }
        .buttons { (form.submit("See the tariff")) a.button.quiet href=(import::PAGE.path) { "Import from OpenEI" } }
    })
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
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
    let later = visit.form(&SHIFT, "later").with("op", "schedule");
    Ok(html! {
        div data-live {
            (heading("Energy", "Costs are modelled from the present draw and your tariff. They are not your bill.", html! {}))
            .two {
                section.card {
                    @if now.circuits.is_empty() {
                        (empty(Icon::Bolt, "No circuits are measured", "Each power sensor that you expose becomes a circuit."))
                        .buttons { a.button.quiet href=(home_assistant::PAGE.path) { "Home Assistant" } }
                    } @else {
                        h2.eyebrow { "Drawing now · " (now.data_source) }
                        p.figure { (rounded(now.total_kw, 2)) " kW " @if is_peak { span.pill.soon { "Peak time" } } }
                        @if let Some(cost) = now.hourly_cost { p.soft { "About " (energy::money(home, cost)) " an hour" } }
                        ul.rows { @for circuit in &now.circuits {
                            li.row { .grow {
                                .spread {
                                    b { (speech::capitalized(&circuit.name)) }
                                    span { @match circuit.power_kw { Some(kw) => { (rounded(kw, 2)) " kW" }, None => "No reading" } @if let Some(cost) = circuit.hourly_cost { span.soft { " · " (energy::money(home, cost)) } } }
                                }
                                (charts::bar(circuit.power_kw.unwrap_or(0.0), now.total_kw, false))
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
                    (entering(visit))
                }
            }
        }
    })
}
