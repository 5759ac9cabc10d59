//! Back from the shop: what was bought, what was swapped and what it cost, on one screen.

use super::{prelude::*, shopping};
use crate::{
    foods::ingredient,
    home::list::{
        groceries::Wish,
        shopping::Shopping,
        stores::Store,
        trips::{Homecoming, Item, Trip},
    },
};

pub static PAGE: Page = Page {
    path: "/shopping/home",
    title: "Back from the shop",
    menu: Menu::Under("/shopping"),
    audience: Audience::Adults,
    show: Show::Home(&[Doc::List, Doc::Pantry, Doc::Habits], show),
    forms: &[&UNPACK, &RECEIPT, &EXPLAIN],
};

const UNREAD_SHOWN: usize = 20;

fn item(line: &str, instead_of: Option<&str>) -> Result<Item> {
    let wish = Wish::written(line)?;
    // "Oat milk" with no number is however much the list had.
    let has_amount = wish.name != line.trim();
    Ok(Item {
        quantity: wish
            .quantity
            .filter(|_| has_amount)
            .map(|quantity| quantity.precise()),
        unit: wish.unit.map(|unit| unit.as_str().to_owned()),
        name: wish.name,
        instead_of: instead_of.map(str::to_owned),
        ..Item::default()
    })
}

/// The lines are named one by one, so that nothing which was added since is taken for bought.
static UNPACK: Form = Form::for_adults("unpack", |visit, typed| {
    let mut items = Vec::new();
    for (number, name) in typed.all("line").into_iter().enumerate() {
        match typed.text(&format!("instead-{number}")) {
            Some(other) => items.push(item(other, Some(name))?),
            None if typed.all("got").contains(&name) => items.push(Item {
                name: name.to_owned(),
                ..Item::default()
            }),
            None => {}
        }
    }
    for extra in ingredient::split_list(typed.raw("extras")) {
        items.push(item(&extra, None)?);
    }
    let trip = Homecoming {
        items: Some(items),
        total: typed.money("total", &visit.settings.currency)?,
        store: typed.name("store")?,
        paid_by: typed.string("paid-by"),
        ..Homecoming::default()
    };
    Ok(Call::new(handles::SHOPPING_RECORD, trip).then(shopping::PAGE.path))
});

static RECEIPT: Form = Form::for_adults("receipt", |_, typed| {
    typed.needed("receipt")?;
    let trip = Homecoming {
        receipt: Some(typed.raw("receipt").to_owned()),
        paid_by: typed.string("paid-by"),
        ..Homecoming::default()
    };
    Ok(Call::new(handles::SHOPPING_RECORD, trip)
        .blaming("receipt")
        .previewed())
});

static EXPLAIN: Form = Form::for_adults("unread", |_, typed| {
    let trip = Homecoming {
        items: Some(vec![item(
            typed.needed("name")?,
            Some(typed.needed("printed")?),
        )?]),
        ..Homecoming::default()
    };
    Ok(Call::new(handles::SHOPPING_RECORD, trip).blaming("name"))
});

fn payer(visit: &Visit, form: &OnPage) -> Markup {
    html! { @if visit.members.len() > 1 { (form.select("paid-by", "Paid by", [("", "Shared")].into_iter().chain(visit.people()))) } }
}

fn unread(visit: &Visit, home: &Household) -> Result<Markup> {
    let mut trips = home.all::<Trip>()?;
    trips.retain(|trip| dates::days_between(trip.date, home.today()) <= 14);
    let mut lines: Vec<&String> = trips.iter().flat_map(|trip| &trip.unread).collect();
    lines.sort();
    lines.dedup();
    Ok(html! {
        @if !lines.is_empty() {
            section.card {
                h2 { "What were these?" }
                p.soft { "Steward could not read them on a receipt. Say once, and it remembers." }
                @for printed in lines.iter().take(UNREAD_SHOWN) {
                    @let form = visit.form(&EXPLAIN, printed).with("printed", printed);
                    p { b { (printed) } }
                    .quick { (form.around(html! { (form.text("name", printed).needed()) (form.submit("Save")) })) }
                }
            }
        }
    })
}

fn from_the_list(visit: &Visit, home: &Household) -> Result<Markup> {
    let shopping = Shopping::of(home)?;
    let store = visit
        .query
        .text("store")
        .map(|name| Store::named(home, name))
        .transpose()?;
    let mut lines = shopping.walk(store.as_ref());
    lines.dedup_by_key(|listed| &listed.food.identity);
    // Someone who ticked as they went has said what they got. Anyone else most likely got it all.
    let has_ticks = lines.iter().any(|listed| listed.line.checked);
    let got = lines
        .iter()
        .filter(|listed| listed.line.checked || !has_ticks);
    let got: Vec<String> = got.map(|listed| listed.line.name.clone()).collect();
    let labels: Vec<String> = lines
        .iter()
        .map(|listed| speech::capitalized(&shopping.phrase(listed)))
        .collect();
    let options: Vec<(&str, &str)> = lines
        .iter()
        .zip(&labels)
        .map(|(listed, label)| (listed.line.name.as_str(), label.as_str()))
        .collect();
    let form = options
        .iter()
        .fold(visit.form(&UNPACK, ""), |form, (name, _)| {
            form.with("line", name)
        });
    Ok(form.around(html! {
        .stacked { (form.checks("got", "What came home", &options, &got)) }
        @if !options.is_empty() {
            details.more.stacked {
                summary { "I got something else instead" }
                @for (number, (name, _)) in options.iter().enumerate() { (form.text(&format!("instead-{number}"), &format!("Instead of {name}"))) }
            }
        }
        (form.text("extras", "Anything else").example("apples, 2 l juice"))
        (form.field(Kind::Amount, "total", "Total paid").hint("Blank to record no cost."))
        (form.text("store", "Store").maybe(store.map(|store| store.name)).short())
        (payer(visit, &form))
        .buttons { (form.submit("Put it all away")) }
    }))
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let form = visit.form(&RECEIPT, "");
    Ok(html! {
        (parts::back(shopping::PAGE.path, "Shopping"))
        (heading("Back from the shop", "This clears the list, fills the pantry and records the cost.", html! {}))
        (unread(visit, home)?)
        .two {
            section.card { h2 { "From the list" } (from_the_list(visit, home)?) }
            section.card {
                h2 { "Or from a receipt" }
                (form.around(html! {
                    (form.field(Kind::Lines(8), "receipt", "Paste a receipt or an order email").needed())
                    (payer(visit, &form))
                    .buttons { (form.submit("Read it")) }
                }))
            }
        }
    })
}
