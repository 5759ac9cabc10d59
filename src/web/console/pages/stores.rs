//! The parts of the Shopping page that are about stores: choosing one, and ordering its aisles.

use super::{prelude::*, shopping};
use crate::home::list::{
    list_edits::{ListEdit, Op},
    stores::Store,
};

pub static ORDER: Form = Form::for_adults("aisles", |_, typed| {
    let mut aisles: Vec<String> = typed.all("aisle").into_iter().map(str::to_owned).collect();
    if let Some(position) = aisles.iter().position(|aisle| aisle == typed.raw("op")) {
        aisles.swap(position.saturating_sub(1), position);
    }
    let edit = ListEdit {
        op: Op::OrderAisles,
        store: Some(typed.needed_name("store")?),
        aisles: Some(aisles),
        ..ListEdit::default()
    };
    Ok(Call::edit(handles::GROCERIES_UPDATE, edit).then(format!(
        "{}&ordering=1#aisles",
        address(shopping::PAGE.path, &[("store", typed.raw("store"))])
    )))
});

pub fn choices(stores: &[Store], chosen: Option<&Store>) -> Markup {
    let is_chosen = |store: &Store| chosen.is_some_and(|chosen| chosen.name == store.name);
    html! {
        @if !stores.is_empty() {
            .chips role="group" aria-label="Stores" {
                a href=(shopping::PAGE.path) aria-current=[chosen.is_none().then_some("true")] { "Every store" }
                @for store in stores {
                    a href=(address(shopping::PAGE.path, &[("store", &store.name)])) aria-current=[is_chosen(store).then_some("true")] { (store.name) }
                }
            }
        }
    }
}

pub fn ordering(visit: &Visit, store: &Store) -> Markup {
    let walk = store.walk();
    let form = visit.form(&ORDER, "").with("store", &store.name);
    let form = walk
        .iter()
        .fold(form, |form, aisle| form.with("aisle", aisle));
    html! {
        @if visit.is_adult() {
            details #aisles.more open[visit.query.text("ordering").is_some()] {
                summary { "The order of aisles at " (store.name) }
                (form.inline(html! { ol.card.rows { @for (position, aisle) in walk.iter().enumerate() {
                    li.row {
                        span.grow { (speech::capitalized(aisle)) }
                        @if position > 0 {
                            button.quiet id={ (form.id) "-" (aisle.replace(' ', "-")) } name="op" value=(aisle) aria-label={ "Earlier: " (aisle) } { "Earlier" }
                        }
                    }
                } } }))
            }
        }
    }
}
