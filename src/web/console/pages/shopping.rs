//! The shopping list, by aisle. `assets/shopping.js` keeps it working with no signal, and in step with
//! other phones.

use std::collections::BTreeMap;

use axum::{
    Json,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};

use super::{coming_home, prelude::*, stores};
use crate::{
    foods::ingredient,
    home::{
        family::allergy::Checker,
        household::{Edits, FoundIn},
        list::{
            Line,
            groceries::{Addition, Wish},
            lines::Listed,
            list_edits::{ListEdit, Op},
            shopping::Shopping,
            stores::Store,
        },
    },
    web::page::DeadEnd,
};

pub static PAGE: Page = Page {
    path: "/shopping",
    title: "Shopping",
    menu: Menu::Tab(Icon::Basket),
    audience: Audience::Everyone,
    show: Show::Home(&[Doc::List, Doc::Pantry, Doc::Habits], show),
    forms: &[&ADD, &TICK, &CHANGE, &WHOLE, &DROP, &stores::ORDER],
};

const USUALS_SHOWN: usize = 8;
const NAMES_COMPLETED: usize = 300;

static ADD: Form = Form::for_adults("list-add", |_, typed| {
    typed.needed("things")?;
    let things = typed.raw("things").lines().flat_map(ingredient::split_list);
    let addition = Addition {
        lines: Some(things.collect()),
        ..Addition::default()
    };
    Ok(Call::new(handles::GROCERIES_ADD, addition).blaming("things"))
});

static TICK: Form = Form::for_everyone("tick", |_, typed| {
    // Something that was added with no signal is known only by what was typed.
    let name = match typed.text("typed") {
        Some(line) => Wish::written(line)?.name,
        None => typed.needed_string("name")?,
    };
    let is_ticked = typed.raw("to") == "true";
    let edit = ListEdit {
        op: if is_ticked { Op::Check } else { Op::Uncheck },
        name: Some(name),
        unit: typed.string("own"),
        seen: typed.raw("seen").parse().ok().filter(|_| is_ticked),
        ..ListEdit::default()
    };
    Ok(Call::edit(handles::GROCERIES_UPDATE, edit))
});

static CHANGE: Form = Form::for_adults("line", |_, typed| {
    let mut edit = ListEdit {
        op: typed.needed_choice("op")?,
        name: Some(typed.needed_string("name")?),
        unit: typed.string("own"),
        ..ListEdit::default()
    };
    if edit.op == Op::Set {
        edit.store = Some(typed.raw("store").to_owned());
        edit.note = Some(typed.raw("note").to_owned());
        if typed.raw("quantity") != typed.raw("was-quantity")
            || typed.raw("unit") != typed.raw("own")
        {
            edit.quantity = Some(typed.needed_number("quantity")?);
            edit.unit = Some(typed.text("unit").unwrap_or("each").to_owned());
        }
    }
    Ok(Call::edit(handles::GROCERIES_UPDATE, edit))
});

/// What is ticked by now may be more than this page showed, so putting away is previewed as
/// clearing is.
static WHOLE: Form = Form::for_adults("list", |_, typed| {
    let edit = ListEdit {
        op: typed.needed_choice("op")?,
        ..ListEdit::default()
    };
    Ok(Call::edit(handles::GROCERIES_UPDATE, edit).previewed())
});

static DROP: Form = Form::for_adults("list-drop", |_, typed| {
    let removal = |name: &str| ListEdit {
        op: Op::Remove,
        name: Some(name.to_owned()),
        ..ListEdit::default()
    };
    let edits = typed.all("line").into_iter().map(removal).collect();
    Ok(Call::new(handles::GROCERIES_UPDATE, Edits { edits }))
});

/// Offers to take off what was listed only for meals that have since been dropped.
pub fn orphans(visit: &Visit, home: &Household) -> Result<Markup> {
    let lines = home.all::<Line>()?;
    let mut names: Vec<&String> = lines
        .iter()
        .filter(|line| line.is_orphaned())
        .map(|line| &line.name)
        .collect();
    names.dedup();
    let form = names
        .iter()
        .fold(visit.form(&DROP, ""), |form, name| form.with("line", name));
    Ok(html! {
        @if visit.is_adult() && !names.is_empty() {
            section.card { .row {
                p.grow { "No meal needs " (speech::list(&names)) " any more." }
                (form.button("quiet", "Take off the list", &speech::list(&names)))
            } }
        }
    })
}

fn row(visit: &Visit, checker: &Checker, shopping: &Shopping, listed: &Listed) -> Markup {
    let line = &listed.line;
    let view = shopping.shown(listed);
    let findings = checker.foods([&line.name], &FoundIn::List);
    let key = line.key();
    let unit = line
        .amount
        .as_ref()
        .map_or("", |amount| amount.unit.as_str());
    let about = |form| {
        visit
            .form(form, &key)
            .with("name", &line.name)
            .with("own", unit)
    };
    let quantity = view
        .quantity
        .map(|quantity| quantity.to_string())
        .unwrap_or_default();
    let tick = about(&TICK)
        .about::<Line>(&key)
        .with("seen", &quantity)
        .with("to", !line.checked);
    let toggled = line.with_tick(!line.checked, visit.today());
    let change = about(&CHANGE)
        .about_any(&key, &[line, &toggled])
        .held("quantity", Some(&quantity));

    let mut small_print = Vec::new();
    if let Some(amount) = line
        .amount
        .as_ref()
        .filter(|_| view.buy.text != line.phrase() && !line.meals.is_empty())
    {
        let needed = amount.for_shopping();
        small_print.push(if needed.unit.is_each() {
            needed.of(&line.name)
        } else {
            needed.to_string()
        });
    }
    if !view.meals.is_empty() {
        small_print.push(format!("for {}", view.meals.join(", ")));
    }
    html! {
        li.row {
            (tick.tick(line.checked, html! {
                b { (speech::capitalized(&view.buy.text)) }
                @if let Some(note) = &view.note { small { (note) } }
                @if !small_print.is_empty() { small.clipped { (speech::capitalized(&small_print.join(" "))) } }
                @if let Some(store) = &view.store { span.pill { (store) } " " }
                (parts::allergy_pills(&findings.warnings, &line.name))
            }))
            (change.editor(&line.name, html! {
                (change.field(Kind::Amount, "quantity", "Amount").value(&quantity))
                (change.text("unit", "Unit").value(unit).short())
                (change.text("store", "Store").maybe(view.store.as_ref()).suggesting("stores").short())
                (change.text("note", "Note").maybe(view.note.as_ref()).hint("The store and the note are kept for next time."))
                .buttons {
                    (change.op("set", "main", "Save"))
                    (change.op("remove", "danger", "Remove"))
                    a.button.quiet href=(super::foods::address_of(&line.name)) { "About this food" }
                }
            }))
        }
    }
}

fn usuals(visit: &Visit, shopping: &Shopping) -> Markup {
    let usuals = shopping
        .habits
        .usuals(&shopping.foods, &shopping.list, visit.today());
    html! {
        @if visit.is_adult() && !usuals.is_empty() {
            .chips.usuals role="group" aria-label="Your usuals" {
                span.soft { "Your usuals" }
                @for habit in usuals.iter().take(USUALS_SHOWN) {
                    @let form = visit.form(&ADD, &habit.name).with("things", format!("some {}", habit.name));
                    (form.inline(html! { button.quiet id={ (form.id) "-go" } aria-label={ "Add " (habit.name) } { "+ " (habit.name) } }))
                }
            }
        }
    }
}

/// The household's own foods, the usual ones first.
fn own_names<'a>(visit: &Visit, shopping: &'a Shopping) -> Vec<&'a String> {
    let habits = shopping.habits.likeliest_first(visit.today()).into_iter();
    let stocks = shopping
        .pantry
        .stocks
        .iter()
        .filter(|stock| shopping.habits.get(&stock.food).is_none());
    let names = habits
        .map(|habit| &habit.name)
        .chain(stocks.map(|stock| &stock.item.name));
    names.take(NAMES_COMPLETED).collect()
}

fn as_text(shopping: &Shopping, aisles: &[&[&Listed]]) -> String {
    let mut sections = Vec::new();
    for aisle in aisles {
        let mut section = Vec::new();
        for listed in aisle.iter().filter(|listed| !listed.line.checked) {
            let view = shopping.shown(listed);
            if section.is_empty() {
                section.push(speech::capitalized(view.aisle));
            }
            let details = view
                .note
                .iter()
                .chain(&view.store)
                .map(|detail| format!(", {detail}"));
            section.push(format!(
                "- {}{}",
                view.buy.text,
                details.collect::<String>()
            ));
        }
        if !section.is_empty() {
            sections.push(section.join("\n"));
        }
    }
    sections.join("\n\n")
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let checker = Checker::of(home)?;
    let shopping = Shopping::of(home)?;
    let known_stores = home.all::<Store>()?;
    let store = visit
        .query
        .text("store")
        .map(|name| Store::named(home, name))
        .transpose()?;
    // A ticked line stays where it was, so that nothing moves under a thumb.
    let lines = shopping.walk(store.as_ref());
    let aisles: Vec<&[&Listed]> = lines
        .chunk_by(|one, other| one.food.aisle_rank() == other.food.aisle_rank())
        .collect();
    let ticked = lines.iter().filter(|listed| listed.line.checked).count();
    let add = visit.form(&ADD, "");
    let whole = visit.form(&WHOLE, "");
    let unsent = visit
        .form(&TICK, "unsent")
        .with("typed", "")
        .with("to", true);
    Ok(html! {
        #shopping data-live data-revision=(visit.revision) {
            (heading("Shopping", "", html! {
                @if !lines.is_empty() { span #progress.pill.add { (ticked) " of " (lines.len()) " in the basket" } }
            }))
            p #signal.warning role="status" hidden {}
            (stores::choices(&known_stores, store.as_ref()))
            .quick { (add.around(html! { (add.text("things", "Add to the list").example("2 l milk, bread, 6 eggs").suggesting("own-foods").needed()) (add.submit("Add")) })) }
            (usuals(visit, &shopping))
            (orphans(visit, home)?)
            section #unsent.card hidden { h2.eyebrow { "Added on this device" } ul.rows {} }
            @if lines.is_empty() {
                section.card { (empty(Icon::Basket, "The list is empty", "Add things here, or check the ingredients of your planned meals.")) }
            }
            .aisles {
                @for aisle in &aisles {
                    section.card {
                        h2.eyebrow { (aisle.first().map_or("", |listed| listed.food.aisle)) }
                        ul.rows { @for listed in *aisle { (row(visit, &checker, &shopping, listed)) } }
                    }
                }
            }
            @if visit.is_adult() {
                .buttons { a.button href=(address(coming_home::PAGE.path, &[("store", visit.query.raw("store"))])) { "Back from the shop" } }
            }
            @if !lines.is_empty() {
                (whole.inline(html! { .buttons { (whole.op("put_away", "quiet", "Put ticked things away")) (whole.op("clear", "danger", "Clear the list")) } }))
                details.more {
                    summary { "Share as text" }
                    .field { label for="as-text" { "What is still to buy" } textarea #as-text readonly rows="10" data-copy { (as_text(&shopping, &aisles)) } }
                    .buttons { button #share.quiet type="button" hidden { "Share" } }
                }
            }
            template #unsent-row { li.row { (unsent.tick(false, html! { b {} })) } }
            @if let Some(store) = &store { (stores::ordering(visit, store)) }
            @if visit.is_adult() {
                (suggestions("own-foods", own_names(visit, &shopping)))
                (suggestions("stores", known_stores.iter().map(|store| &store.name)))
            }
        }
    })
}

/// Which lines are ticked, by the ids of their forms. Open pages ask every few seconds, and while nothing
/// has changed the answer takes no more than the read that checks their session.
pub async fn ticks(visit: Visit, headers: HeaderMap) -> Response {
    let tag = format!("\"{}\"", visit.revision);
    let sent = headers
        .get(header::IF_NONE_MATCH)
        .and_then(|sent| sent.to_str().ok());
    // A proxy that compresses the reply marks its tag as weak.
    if sent.is_some_and(|sent| sent.trim_start_matches("W/") == tag) {
        return (StatusCode::NOT_MODIFIED, [(header::ETAG, tag)]).into_response();
    }
    match visit.read(&[Doc::List], |home| home.all::<Line>()).await {
        Ok(lines) => {
            let id_and_tick = |line: &Line| (visit.form(&TICK, &line.key()).id, line.checked);
            let ticks: BTreeMap<String, bool> = lines.iter().map(id_and_tick).collect();
            (
                [
                    (header::ETAG, tag),
                    (header::CACHE_CONTROL, "no-store".to_owned()),
                ],
                Json(ticks),
            )
                .into_response()
        }
        Err(error) => DeadEnd(error).into_response(),
    }
}
