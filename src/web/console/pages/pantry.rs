//! What is in the house, with what expires soon and what is low first.

use super::prelude::*;
use crate::home::{family::allergy::Checker, household::FoundIn};
use crate::{
    home::{household::Edits, pantry::stock::Level},
    values::limits,
};
use crate::{
    home::{
        list::groceries::Addition,
        pantry::{
            PantryItem,
            pantry_edits::{Detail, Op, PantryEdit},
            pantry_query,
        },
    },
    plan::Entry,
};

pub static PAGE: Page = Page {
    path: "/pantry",
    title: "Pantry",
    menu: Menu::Item(Icon::Jar),
    audience: Audience::Everyone,
    show: Show::Home(&crate::home::PANTRY_NOW, show),
    forms: &[&ADD, &CHANGE, &TO_LIST, &LOOKED],
};

static ADD: Form = Form::for_adults("pantry-add", |_, typed| {
    let op = if typed.text("quantity").is_some() {
        Op::Add
    } else {
        Op::Set
    };
    let edit = PantryEdit {
        op,
        name: typed.needed_name("name")?,
        quantity: typed.number("quantity")?,
        unit: typed.string("unit"),
        expires: typed.string("expires"),
        location: typed.name("location")?,
        low_at: typed.number("low")?,
        ..PantryEdit::default()
    };
    Ok(Call::edit(handles::PANTRY_UPDATE, edit).blaming("quantity"))
});

/// Only what was altered is sent, since a date or a place given with `set` goes on every lot.
static CHANGE: Form = Form::for_adults("pantry", |_, typed| {
    let mut edit = PantryEdit {
        op: typed.needed_choice("op")?,
        name: typed.needed_string("name")?,
        ..PantryEdit::default()
    };
    if edit.op != Op::Set {
        return Ok(Call::edit(handles::PANTRY_UPDATE, edit));
    }
    if typed.altered("level").is_some() || typed.altered("quantity").is_none() {
        edit.level = typed.choice("level")?;
    }
    let is_recounted = typed
        .altered("quantity")
        .or(typed.altered("unit"))
        .is_some()
        || !typed.raw("was-level").is_empty();
    if edit.level.is_none() && is_recounted {
        edit.quantity = Some(typed.needed_number("quantity")?);
    }
    if typed.altered("low").is_some() {
        edit.low_at = Some(typed.needed_number("low")?);
    }
    edit.unit = typed.string("unit");
    edit.expires = match edit.level {
        Some(_) => typed.string("expires"),
        None => typed.altered_string("expires"),
    };
    edit.location = typed.altered_string("location");
    edit.clear = Some(typed.cleared(&[
        ("low", Detail::LowAt),
        ("expires", Detail::Expires),
        ("location", Detail::Location),
    ]));
    let mut edits = Vec::new();
    // Before any recount, which renumbers the lots.
    for number in 1..=limits::LOTS {
        let field = format!("expires-{number}");
        if typed.altered(&field).is_some() || typed.is_cleared(&field) {
            edits.push(PantryEdit {
                name: edit.name.clone(),
                lot: Some(number),
                expires: typed.string(&field),
                clear: Some(typed.cleared(&[(&field, Detail::Expires)])),
                ..PantryEdit::default()
            });
        }
    }
    if edits.len() > 1 {
        return Err(Error::invalid(
            "Change one purchase's date at a time, since a new date puts them in another order.",
        )
        .into());
    }
    edits.push(edit);
    Ok(Call::new(handles::PANTRY_UPDATE, Edits { edits }))
});

/// The answer to a doubt. Counting it again is what says that it is still good.
static LOOKED: Form = Form::for_adults("pantry-looked", |_, typed| {
    let mut edit = PantryEdit {
        name: typed.needed_string("name")?,
        ..PantryEdit::default()
    };
    match (typed.raw("op"), typed.raw("quantity").parse()) {
        ("gone", _) => edit.quantity = Some(0.0),
        (_, Ok(quantity)) => edit.quantity = Some(quantity),
        (_, Err(_)) => edit.level = Some(Level::Plenty),
    }
    Ok(Call::edit(handles::PANTRY_UPDATE, edit))
});

static TO_LIST: Form = Form::for_adults("pantry-buy", |_, typed| {
    let addition = Addition {
        lines: Some(vec![format!("some {}", typed.needed("name")?)]),
        ..Addition::default()
    };
    Ok(Call::new(handles::GROCERIES_ADD, addition))
});

const LEVELS: [(&str, &str); 4] = [
    ("", "By amount"),
    ("plenty", "Plenty"),
    ("low", "Low"),
    ("out", "Out"),
];
const SHOWN: usize = 60;

fn summary(visit: &Visit, checker: &Checker, item: &PantryItem) -> Markup {
    let findings = checker.foods([&item.name], &FoundIn::Pantry);
    let today = visit.today();
    let amounts = item.state();
    let passed = item.first_expiry().filter(|day| *day < today);
    let soon = pantry_query::use_soon(item, today);
    html! {
        .grow { b { (speech::capitalized(&item.name)) } small { (speech::capitalized(&amounts)) } (parts::allergy_pills(&findings.warnings, &item.name)) }
        @if item.is_doubtful(today) { span.pill { "May be gone" } }
        @else if passed.is_some() { span.pill.late { "Date passed" } }
        @else if let Some(day) = soon { span.pill.soon { @if item.first_expiry() != Some(day) { "About " } (parts::day(day, today)) } }
    }
}

fn doubt(visit: &Visit, item: &PantryItem) -> Markup {
    let quantity = item
        .shown(visit.today())
        .quantity
        .map(|quantity| quantity.to_string());
    let form = visit
        .form(&LOOKED, &item.name)
        .with("name", &item.name)
        .with("quantity", quantity.unwrap_or_default());
    html! {
        li.row {
            .grow { b { (speech::capitalized(&item.name)) } small { (speech::capitalized(&item.state())) } }
            (form.inline(html! { .buttons { (form.op("good", "quiet", "Still good")) (form.op("gone", "quiet", "Gone")) } }))
        }
    }
}

/// `stored` is the item before past meals took their share, which is what a post is checked against.
fn row(visit: &Visit, checker: &Checker, item: &PantryItem, stored: &PantryItem) -> Markup {
    let key = text::key(&item.name);
    let view = item.shown(visit.today());
    let level = item
        .level
        .map(|value| value.to_string())
        .unwrap_or_default();
    let quantity = view
        .quantity
        .filter(|_| level.is_empty())
        .map(|quantity| quantity.to_string())
        .unwrap_or_default();
    let expires = view.expires.unwrap_or_default();
    let location = view.location.unwrap_or_default();
    // One date would go on every lot.
    let is_one_lot = item.lots.len() < 2;
    let form = (visit
        .form(&CHANGE, &key)
        .about_this(&key, stored)
        .with("name", &item.name))
    .held("quantity", Some(&quantity))
    .held("unit", Some(item.unit.as_str()))
    .held("level", Some(&level))
    .held("low", view.low_at)
    .held("expires", Some(&expires).filter(|_| is_one_lot))
    .held("location", Some(&location));
    let lots = (1..).zip(&item.lots).filter(|_| !is_one_lot);
    let lots: Vec<_> = lots
        .map(|(number, lot)| {
            (
                format!("expires-{number}"),
                format!(
                    "{} expires",
                    speech::capitalized(&lot.amount.of(&item.name))
                ),
                lot.expires,
            )
        })
        .collect();
    let form = lots
        .iter()
        .fold(form, |form, (field, _, expires)| form.held(field, *expires));
    html! {
        li.row {
            (summary(visit, checker, item))
            (form.editor(&item.name, html! {
                (form.field(Kind::Amount, "quantity", "Amount").value(quantity))
                (form.text("unit", "Unit").value(item.unit.as_str()).short())
                (form.select("level", "Or just", LEVELS).value(level))
                (form.field(Kind::Amount, "low", "Low at").maybe(view.low_at))
                @if is_one_lot { (form.field(Kind::Date, "expires", "Expires").value(expires)) }
                @for (field, label, expires) in &lots { (form.field(Kind::Date, field, label).maybe(*expires)) }
                (form.text("location", "Kept in").value(location).short())
                .buttons { (form.op("set", "main", "Save")) (form.op("out", "quiet", "We're out")) (form.op("remove", "danger", "Remove")) }
            }))
        }
    }
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let checker = &Checker::of(home)?;
    let foods = &checker.foods;
    let mut all = PantryItem::all(home, foods)?;
    all.retain(|item| !item.is_used_up());
    let today = home.today();
    let mut pressing: Vec<&PantryItem> = all
        .iter()
        .filter(|item| item.first_expiry().is_some_and(|day| day < today))
        .collect();
    pressing.extend(
        pantry_query::expiring(&all, today)
            .into_iter()
            .map(|(_, item)| item)
            .filter(|item| item.first_expiry().is_none_or(|day| day >= today)),
    );
    let low = pantry_query::low(home, foods, &all);
    let doubtful: Vec<&PantryItem> = all.iter().filter(|item| item.is_doubtful(today)).collect();
    let words = visit.query.raw("q");
    let start = crate::values::paging::start(visit.query.text("cursor"))?;
    let mut found: Vec<_> = all
        .iter()
        .filter(|item| !words.is_empty() || !item.trusted(today).is_used_up())
        .filter(|item| text::key(&item.name).contains(text::key(words).trim()))
        .map(|item| (foods.food(&item.name), item))
        .collect();
    found.sort_by_key(|(food, _)| food.aisle_rank());
    let next = (found.len() > start.saturating_add(SHOWN)).then(|| (start + SHOWN).to_string());
    let found: Vec<_> = found.into_iter().skip(start).take(SHOWN).collect();
    let add = visit.form(&ADD, "");
    Ok(html! {
        (heading("Pantry", "", html! { @if visit.is_adult() { a.button.quiet href=(super::import::PAGE.path) { (Icon::Upload) "Import" } } }))
        (add.adder("Add to the pantry", html! {
            (add.text("name", "Food").needed())
            (add.field(Kind::Amount, "quantity", "Amount").hint("Blank for “plenty”."))
            (add.text("unit", "Unit").example("g, lb, can").short())
            (add.field(Kind::Date, "expires", "Expires"))
            (add.text("location", "Kept in").example("fridge").short())
            (add.field(Kind::Amount, "low", "Low at").hint("Makes it a staple."))
            .buttons { (add.submit("Add")) }
        }))
        @if all.is_empty() {
            section.card { (empty(Icon::Jar, "The pantry is empty", "It fills as you put the shopping away. You can also add things here, or import a spreadsheet.")) }
        } @else {
            @if words.is_empty() && start == 0 { .two {
                section.card {
                    h2 { "Use soon" }
                    @if pressing.is_empty() { p.soft { "Nothing expires in the next three days." } }
                    ul.rows { @for item in pressing.iter().take(SHOWN) { li.row { (summary(visit, checker, item)) } } }
                }
                section.card {
                    h2 { "Running low" }
                    @if low.is_empty() { p.soft { "Nothing is running low." } }
                    ul.rows { @for item in low.iter().take(SHOWN) {
                        li.row { (summary(visit, checker, item)) (visit.form(&TO_LIST, &item.name).with("name", &item.name).button("quiet", "To the list", &item.name)) }
                    } }
                }
            } }
            (parts::search("Find in the pantry", words, &[]))
            @if found.is_empty() { section.card { (empty(Icon::Search, "Nothing found", "Try fewer letters.")) } }
            .aisles {
                @for aisle in found.chunk_by(|(one, _), (other, _)| one.aisle_rank() == other.aisle_rank()) {
                    section.card {
                        h2.eyebrow { (aisle.first().map_or("", |(food, _)| food.aisle)) }
                        ul.rows { @for (_, item) in aisle { (row(visit, checker, item, &home.get_as_stored(&text::key(&item.name))?.unwrap_or_default())) } }
                    }
                }
            }
            @if words.is_empty() && !doubtful.is_empty() {
                details.more {
                    summary { (speech::count(doubtful.len(), "thing")) " that may be gone" }
                    section.card {
                        p.soft { "These are past their usual life, so no meal counts on them. You need not answer." }
                        ul.rows { @for item in doubtful.iter().take(SHOWN) { (doubt(visit, item)) } }
                    }
                }
            }
            (parts::next_page(next.as_deref(), PAGE.path, &[("q", words)]))
        }
    })
}
