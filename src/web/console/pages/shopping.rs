//! The shopping list, by aisle. `assets/shopping.js` keeps it working with no signal.

use super::prelude::*;
use crate::home::{family::allergy::Checker, household::FoundIn};
use crate::{
    foods::ingredient,
    home::list::{
        Line,
        groceries::{Addition, ListEdit, Op},
        lines::{List, Listed},
    },
};

pub static PAGE: Page = Page {
    path: "/shopping",
    title: "Shopping",
    menu: Menu::Tab(Icon::Basket),
    audience: Audience::Everyone,
    show: Show::Home(&[Doc::List], show),
    forms: &[&ADD, &TICK, &CHANGE, &WHOLE],
};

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
    let edit = ListEdit {
        op: if typed.raw("to") == "true" {
            Op::Check
        } else {
            Op::Uncheck
        },
        name: Some(typed.needed_string("name")?),
        quantity: None,
        unit: typed.string("own"),
    };
    Ok(Call::edit(handles::GROCERIES_UPDATE, edit))
});

static CHANGE: Form = Form::for_adults("line", |_, typed| {
    let name = Some(typed.needed_string("name")?);
    let edit = match typed.raw("op") {
        "remove" => ListEdit {
            op: Op::Remove,
            name,
            quantity: None,
            unit: typed.string("own"),
        },
        _ => ListEdit {
            op: Op::Set,
            name,
            quantity: Some(typed.needed_number("quantity")?),
            unit: Some(typed.text("unit").unwrap_or("each").to_owned()),
        },
    };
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

fn row(visit: &Visit, checker: &Checker, Listed { line, food }: &Listed) -> Markup {
    let findings = checker.foods([&line.name], &FoundIn::List);
    let view = line.shown(food);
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
    let tick = about(&TICK)
        .about_any(
            &key,
            &[
                line,
                &Line {
                    checked: !line.checked,
                    ..line.clone()
                },
            ],
        )
        .with("to", !line.checked);
    let change = about(&CHANGE).about_this(&key, line);
    html! {
        li.row {
            (tick.tick(line.checked, html! {
                b { (speech::capitalized(&view.text)) }
                (parts::allergy_pills(&findings.warnings, &line.name))
                @if !view.meals.is_empty() { small.clipped { "For " (view.meals.join(", ")) } }
            }))
            (change.editor(&line.name, html! {
                (change.field(Kind::Amount, "quantity", "Amount").maybe(view.quantity))
                (change.text("unit", "Unit").value(unit).short())
                .buttons { (change.op("set", "main", "Save")) (change.op("remove", "danger", "Remove")) a.button.quiet href=(super::foods::address_of(&line.name)) { "About this food" } }
            }))
        }
    }
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let checker = Checker::of(home)?;
    let mut lines = List::of(home, &checker.foods)?.in_shop_order();
    // A ticked line stays where it was, so that nothing moves under a thumb.
    lines.sort_by_cached_key(|listed| (listed.food.aisle_rank(), listed.line.key()));
    let ticked = lines.iter().filter(|listed| listed.line.checked).count();
    let add = visit.form(&ADD, "");
    let whole = visit.form(&WHOLE, "");
    Ok(html! {
        #shopping data-live {
            (heading("Shopping", "", html! {
                @if !lines.is_empty() { span #progress.pill.add { (ticked) " of " (lines.len()) " in the basket" } }
            }))
            p #signal.warning role="status" hidden {}
            .quick { (add.around(html! { (add.text("things", "Add to the list").example("2 l milk, bread, 6 eggs").needed()) (add.submit("Add")) })) }
            @if lines.is_empty() {
                section.card { (empty(Icon::Basket, "The list is empty", "Add things here, or check the ingredients of your planned meals.")) }
            }
            .aisles {
                @for aisle in lines.chunk_by(|one, other| one.food.aisle_rank() == other.food.aisle_rank()) {
                    section.card {
                        h2.eyebrow { (aisle.first().map_or("", |listed| listed.food.aisle)) }
                        ul.rows { @for listed in aisle { (row(visit, &checker, listed)) } }
                    }
                }
            }
            @if !lines.is_empty() {
                (whole.inline(html! { .buttons { (whole.op("put_away", "main", "Put ticked things away")) (whole.op("clear", "danger", "Clear the list")) } }))
            }
        }
    })
}
