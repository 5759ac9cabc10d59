//! The main job: what the planned meals need, beside the pantry and the list, and what to add.

use serde_json::Value;

use super::{meals, prelude::*, shopping};
use crate::{guard::Report, home::meals::restock, web::console::review};

pub static PAGE: Page = Page {
    path: "/meals/check",
    title: "Check ingredients",
    menu: Menu::Under("/meals"),
    audience: Audience::Adults,
    show: Show::Own(|visit| Box::pin(show(visit))),
    forms: &[&RESTOCK],
};

static RESTOCK: Form = Form::for_adults("restock", |visit, _| call(&visit.query));

const SPANS: [(&str, &str); 5] = [
    ("1", "1 day"),
    ("2", "2 days"),
    ("4", "4 days"),
    ("7", "A week"),
    ("14", "2 weeks"),
];

fn call(query: &Typed) -> Checked<Call> {
    let request = restock::Request {
        days: query.whole("days")?,
        from: query.string("from"),
        skip: strings(query.all("skip")),
        have: strings(query.all("have")),
        drop_unneeded: Some(query.text("drop").is_some()),
    };
    Ok(Call {
        detail: Some(|report| lines(report, None)),
        ..Call::new(handles::RESTOCK_FOR_MEALS, request).then(shopping::PAGE.path)
    })
}

fn name(row: &Value) -> &str {
    row.get("name").and_then(Value::as_str).unwrap_or_default()
}

fn words<'a>(row: &'a Value, pointer: &str) -> &'a str {
    row.pointer(pointer)
        .and_then(Value::as_str)
        .unwrap_or_default()
}

/// `here` with more in its query.
fn with_more(here: &str, more: &[(&str, &str)]) -> String {
    let joiner = if here.contains('?') { "&" } else { "?" };
    format!(
        "{here}{joiner}{}",
        address("", more).trim_start_matches('?')
    )
}

/// `link` is the name of a query value to add for this food, and the label of the link that does it.
fn line(row: &Value, here: Option<&str>, (field, label): (&str, &str)) -> Markup {
    let title = Some(words(row, "/buy/text"))
        .filter(|text| !text.is_empty())
        .unwrap_or(name(row));
    html! {
        li.row {
            .grow { b { (speech::capitalized(title)) } small { (words(row, "/reason")) } }
            @if let Some(here) = here {
                a.button.quiet href=(with_more(here, &[(field, name(row))])) data-swap aria-label={ (label) ": " (name(row)) } { (label) }
            }
        }
    }
}

/// With `here`, each addition links to that address without it.
fn lines(report: &Report, here: Option<&str>) -> Markup {
    let asked: Vec<&str> = report.items("checkFirst").map(name).collect();
    let (to_check, to_buy): (Vec<&Value>, Vec<&Value>) = report
        .items("added")
        .partition(|row| asked.contains(&name(row)));
    let is_covered = |row: &&Value| report.items("added").all(|added| name(added) != name(row));
    let covered: Vec<&Value> = report.items("coverage").filter(is_covered).collect();
    let all_of_them: Vec<(&str, &str)> = asked.iter().map(|name| ("have", *name)).collect();
    html! {
        @if !to_check.is_empty() {
            h2 { "Check at home" }
            p.soft { "These go on the list unless you have them." }
            ul.rows.coverage { @for row in &to_check { (line(row, here, ("have", "Have it"))) } }
            @if let Some(here) = here.filter(|_| to_check.len() > 1) {
                .buttons { a.button.quiet href=(with_more(here, &all_of_them)) data-swap { "We have all of these" } }
            }
        }
        @if !to_buy.is_empty() {
            h2 { "To buy" }
            ul.rows.coverage { @for row in &to_buy { (line(row, here, ("skip", "Skip"))) } }
        }
        @if !covered.is_empty() {
            details.more open[to_buy.is_empty() && to_check.is_empty()] {
                summary { (speech::count(covered.len(), "ingredient")) " already covered" }
                ul.rows { @for row in covered { (line(row, None, ("", ""))) } }
            }
        }
    }
}

async fn show(visit: &Visit) -> Result<Markup> {
    let query = &visit.query;
    let call = call(&visit.query).map_err(|fault| *fault.error)?;
    let member = visit.session.holder.member().cloned();
    let shown = visit
        .guard()
        .preview(&visit.caller, &call.intent, member)
        .await?;
    let report = &shown.report;
    let form = visit.form(&RESTOCK, "");
    let skipped = query.all("skip");
    let had = query.all("have");
    let unneeded: Vec<&str> = report
        .items("unneededLines")
        .filter_map(Value::as_str)
        .collect();
    let changes = report.change_lines();
    let action = match report.items("added").count() {
        0 => "Save".to_owned(),
        count => format!("Add {} to the list", speech::count(count, "thing")),
    };
    let days = query.text("days").unwrap_or("2");
    let from = query.raw("from");
    let starting = dates::spoken(
        dates::parse(query.text("from").unwrap_or("today"), visit.today())?,
        visit.today(),
    );
    let span = |days| address(PAGE.path, &[("from", from), ("days", days)]);
    Ok(html! {
        (parts::back(meals::PAGE.path, "Meals"))
        (heading("Check ingredients", &format!("For the meals that are planned, starting {starting}."), html! {}))
        .chips { @for (own, label) in SPANS { a href=(span(own)) aria-current=[(own == days).then_some("true")] { (label) } } }
        section.card.plan {
            p.said { (review::sentence(&report.spoken, &report.warnings)) }
            (review::warnings(&report.warnings))
            (lines(report, Some(&visit.here)))
            @if !unneeded.is_empty() && query.text("drop").is_none() {
                .buttons { a.button.quiet href=(with_more(&visit.here, &[("drop", "1")])) data-swap { "Also take off " (speech::list(&unneeded)) } }
            }
            @if !had.is_empty() { p.soft { "You have " (had.join(", ")) ". " a href=(span(days)) { "Start again" } } }
            @if !skipped.is_empty() { p.soft { "Skipping " (skipped.join(", ")) ". " a href=(span(days)) { "Skip nothing" } } }
            @if changes.is_empty() { .buttons { a.button.quiet href=(meals::PAGE.path) { "Back to Meals" } } } @else {
                details.more { summary { "Exactly what will change" } (review::changes(&changes)) }
                (form.around(html! {
                    (review::agreed(&shown))
                    .buttons { (form.submit(&action)) }
                }))
            }
        }
    })
}
