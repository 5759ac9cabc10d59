//! Small pieces that pages share.

use crate::home::household::{AllergyFindings, AllergyWarning, FoundIn};
use jiff::civil::Date;
use maud::{Markup, html};

use super::{Menu, Page, icons::Icon, typed::address, visit::Visit};
use crate::{
    auth::sessions::Holder,
    values::{Error, Result, dates, speech},
    web::page,
};

pub fn heading(title: &str, lead: &str, actions: Markup) -> Markup {
    html! {
        .heading {
            div { h1 tabindex="-1" { (title) } @if !lead.is_empty() { p.soft { (lead) } } }
            @if !actions.0.is_empty() { .actions { (actions) } }
        }
    }
}

pub fn back(address: &str, label: &str) -> Markup {
    html! { a.back href=(address) { (Icon::Left) (label) } }
}

pub fn empty(icon: Icon, title: &str, advice: &str) -> Markup {
    html! { .empty { (icon) p { b { (title) } } p.soft { (advice) } } }
}

pub fn failure(page: &Page, error: &Error) -> Markup {
    let way_out = if let Menu::Under(path) = page.menu {
        path
    } else {
        page.path
    };
    html! {
        (heading(page.title, "", html! {}))
        section.card {
            (page::problem(Some(error)))
            .buttons { a.button.quiet href="/" { "Go to Today" } a.button href=(way_out) { "Start this page again" } }
        }
    }
}

/// A row that leads to another page.
pub fn link_row(address: &str, icon: Icon, title: &str, detail: &str) -> Markup {
    html! { li { a.row href=(address) { span.medal { (icon) } span.grow { b { (title) } small { (detail) } } (Icon::Right) } } }
}

/// `kept` are the page's other query values.
pub fn search(label: &str, words: &str, kept: &[(&str, &str)]) -> Markup {
    html! {
        form.search role="search" {
            input type="search" name="q" value=(words) placeholder=(label) aria-label=(label);
            @for (name, value) in kept.iter().filter(|(_, value)| !value.is_empty()) { input type="hidden" name=(name) value=(value); }
            button.quiet aria-label="Search" { (Icon::Search) }
        }
    }
}

pub fn next_page(cursor: Option<&str>, path: &str, query: &[(&str, &str)]) -> Markup {
    html! { @if let Some(cursor) = cursor { .buttons { a.button.quiet href=(address(path, &[query, &[("cursor", cursor)]].concat())) { "Next page" } } } }
}

pub fn qr_code(text: &str, label: &str) -> Result<Markup> {
    let code = qrcode::QrCode::with_error_correction_level(text, qrcode::EcLevel::L)
        .map_err(Error::internal)?;
    let width = code.width();
    let modules = code.to_colors();
    let dark = modules
        .iter()
        .enumerate()
        .filter(|(_, module)| **module == qrcode::Color::Dark);
    let path: String = dark
        .map(|(index, _)| format!("M{} {}h1v1h-1z", index % width + 4, index / width + 4))
        .collect();
    Ok(html! {
        svg.qr viewBox=(format!("0 0 {0} {0}", width + 8)) role="img" aria-label=(label) shape-rendering="crispEdges" {
            rect width="100%" height="100%" fill="#fff" {}
            path d=(path) fill="#000" {}
        }
    })
}

/// Links to the periods before and after.
pub fn stepper(what: &str, earlier: &str, label: &str, later: &str) -> Markup {
    html! {
        .stepper {
            a.button.quiet href=(earlier) aria-label={ "Previous " (what) } { (Icon::Left) }
            b { (label) }
            a.button.quiet href=(later) aria-label={ "Next " (what) } { (Icon::Right) }
        }
    }
}

/// "Today", "Friday", "March 30".
pub fn day(date: Date, today: Date) -> String {
    speech::capitalized(dates::spoken(date, today).trim_start_matches("on "))
}

pub fn due(date: Date, today: Date) -> Markup {
    html! {
        @if date < today { span.pill.late { "Overdue since " (dates::spoken(date, today).trim_start_matches("on ")) } }
        @else { span.pill.soon[date == today] { (day(date, today)) } }
    }
}

/// A mark for each warning about one food or dish.
pub fn allergy_pills(warnings: &[AllergyWarning], name: &str) -> Markup {
    let is_about_it = |warning: &&AllergyWarning| match &warning.found_in {
        FoundIn::Dish(title) => title == name,
        _ => warning.food == name,
    };
    let mut marks: Vec<_> = warnings
        .iter()
        .filter(is_about_it)
        .map(|warning| (!warning.certain, &warning.member, &warning.allergy))
        .collect();
    marks.sort();
    marks.dedup();
    html! {
        @for (is_doubt, member, allergy) in marks {
            @if is_doubt { span.pill.soon { "Check for " (member) ": " (allergy) } } @else { span.pill.late { "Not for " (member) ": " (allergy) } }
            " "
        }
    }
}

/// The warnings in full, and for an adult the way to settle each doubt.
pub fn allergy_warnings(visit: &Visit, findings: &AllergyFindings) -> Markup {
    let doubted = findings.doubted();
    html! {
        @for sentence in findings.sentences() { p.warning { (sentence) } }
        @if visit.is_adult() && !doubted.is_empty() {
            .chips { @for food in doubted { a href=(super::pages::foods::address_of(food)) { "Settle " (food) } } }
        }
    }
}

/// A colour that stays with a name, as a class.
pub fn tint(name: &str) -> String {
    format!("tint-{}", name.bytes().map(usize::from).sum::<usize>() % 6)
}

/// Members take the colours in turn, so that no two of the first six share one.
pub fn member_tint(visit: &Visit, name: &str) -> String {
    match visit.members.iter().position(|member| member.name == name) {
        Some(place) => format!("tint-{}", [3, 2, 1, 5, 0, 4].get(place % 6).unwrap_or(&0)),
        None => tint(name),
    }
}

pub fn avatar(visit: &Visit, name: &str) -> Markup {
    html! { span class={ "avatar " (member_tint(visit, name)) } aria-hidden="true" { (speech::capitalized(name).chars().next().unwrap_or('?')) } }
}

/// Text that is shown once, to be copied.
pub fn copyable(label: &str, text: &str) -> Markup {
    html! { .field { label for="secret" { (label) } textarea #secret.code readonly rows="8" data-copy { (text) } } }
}

pub fn signed_in(visit: &Visit) -> Markup {
    let who = match &visit.session.holder {
        Holder::Owner => "Signed in by link",
        Holder::Adult(adult) => &adult.name,
        Holder::Paired { label, .. } => label,
    };
    html! {
        form.who method="post" action="/sign-out" data-plain {
            input type="hidden" name="once" value=(visit.once);
            span.grow { b { (visit.settings.name) } small { (who) } }
            button.quiet { "Sign out" }
        }
    }
}
