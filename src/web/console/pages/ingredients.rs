//! The main job: what the planned meals need, beside the pantry and the list, and what to add.

use serde_json::Value;

use super::{meals, prelude::*, shopping};
use crate::{
    foods::unit::Amount, guard::Report, home::meals::restock, values::Quantity,
    web::console::review,
};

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
    };
    Ok(Call {
        detail: Some(|report| table(report, None)),
        ..Call::new(handles::RESTOCK_FOR_MEALS, request).then(shopping::PAGE.path)
    })
}

fn name(row: &Value) -> &str {
    row.get("name").and_then(Value::as_str).unwrap_or_default()
}

/// `None` where the figure is null: the food is not measured.
fn figure(row: &Value, field: &str) -> Option<String> {
    let quantity = Quantity::exactly(row.get(field)?.as_f64()?).ok()?;
    let unit = row.get("unit").and_then(Value::as_str).unwrap_or_default();
    if quantity.is_zero() {
        Some("–".into())
    } else {
        Amount::given(quantity, unit)
            .ok()
            .map(|amount| amount.to_string())
    }
}

/// With `here`, each addition links to that address without it.
fn table(report: &Report, here: Option<&str>) -> Markup {
    let added: Vec<&Value> = report.items("added").collect();
    let covered: Vec<&Value> = report
        .items("coverage")
        .filter(|row| !added.contains(row))
        .collect();
    let cells = |row: &Value| {
        html! {
            @for (field, unmeasured) in [("requiredQuantity", "some"), ("pantryQuantity", "not counted"), ("listedQuantity", "not counted")] {
                td { (figure(row, field).unwrap_or_else(|| unmeasured.into())) }
            }
        }
    };
    let food = |row: &Value| html! { (speech::capitalized(name(row))) @if row.get("estimated") == Some(&Value::Bool(true)) { small { "estimated" } } };
    let head = html! { thead { tr { @for title in ["Food", "Need", "Pantry", "List", "Add"] { th scope="col" { (title) } } } } };
    let without = |here: &str, row| {
        format!(
            "{here}{}{}",
            if here.contains('?') { '&' } else { '?' },
            address("", &[("skip", name(row))]).trim_start_matches('?')
        )
    };
    html! {
        @if !added.is_empty() {
            table.coverage {
                (head)
                tbody { @for row in &added {
                    tr {
                        th scope="row" { (food(row)) @if let Some(here) = here { a href=(without(here, row)) aria-label={ "Skip " (name(row)) } { "Skip" } } }
                        (cells(row))
                        td { span.pill.add { "+ " (figure(row, "quantity").unwrap_or_else(|| "some".into())) } }
                    }
                } }
            }
        }
        @if !covered.is_empty() {
            details.more open[added.is_empty()] {
                summary { (speech::count(covered.len(), "ingredient")) " already covered" }
                table.coverage {
                    (head)
                    tbody { @for row in covered { tr { th scope="row" { (food(row)) } (cells(row)) td { (Icon::Check) span.unseen { "Nothing" } } } } }
                }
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
    let changes = report.change_lines();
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
            (table(report, Some(&visit.here)))
            @if !skipped.is_empty() { p.soft { "Skipping " (skipped.join(", ")) ". " a href=(span(days)) { "Skip nothing" } } }
            @if changes.is_empty() { .buttons { a.button.quiet href=(meals::PAGE.path) { "Back to Meals" } } } @else {
                details.more { summary { "Exactly what will change" } (review::changes(&changes)) }
                (form.around(html! {
                    (review::agreed(&shown))
                    .buttons { (form.submit(&format!("Add {} to the list", speech::count(report.items("added").count(), "thing")))) }
                }))
            }
        }
    })
}
