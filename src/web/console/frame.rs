//! What stands around every page of the console: the menu, and what the last write said.

use std::sync::LazyLock;

use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use maud::{Markup, html};

use super::{
    Menu, Page, Show, flash,
    icons::Icon,
    menu::{groups, is_unused},
    pages::{self, activity::UNDO_NOW},
    parts,
    visit::Visit,
};
use crate::{
    guard::actions::Listing,
    mcp::cards,
    values::{Code, Error, Result},
    web::{assets, page},
};

/// The hashes are the cards', which the simulated device draws in frames that inherit this policy.
static POLICY: LazyLock<String> = LazyLock::new(|| {
    let (scripts, styles) = cards::hashes();
    format!(
        "default-src 'none'; script-src 'self' {scripts}; style-src 'self' {styles}; img-src 'self' data:; connect-src 'self'; \
         manifest-src 'self'; worker-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
});

async fn content(visit: &Visit, page: &Page) -> Result<Markup> {
    if !visit.is_among(page.audience) {
        return Err(Error::forbidden(
            "This page is for the household's adults. Ask one to sign in.",
        ));
    }
    match page.show {
        Show::Home(docs, show) => visit.read(docs, |home| show(visit, home)).await,
        Show::Own(show) => show(visit).await,
    }
}

fn status_of(error: &Error) -> StatusCode {
    match error.code {
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::Limit => StatusCode::BAD_REQUEST,
        _ => page::status_of(error),
    }
}

pub async fn show(visit: Visit, page: &'static Page) -> Response {
    let refusal = visit.draft.as_ref().map(|draft| &*draft.fault.error);
    let (status, content) = match content(&visit, page).await {
        Ok(content) => (refusal.map_or(StatusCode::OK, status_of), content),
        Err(error) => (status_of(&error), parts::failure(page, &error)),
    };
    // The form that was refused may be only a button, or no longer on the page.
    let unplaced = refusal.filter(|_| !content.0.contains(" data-refusal role=\""));
    let content = html! {
        @if let Some(error) = unplaced { p.problem data-refusal role="alert" tabindex="-1" autofocus { (error.message) } }
        (content)
    };
    around(&visit, page, status, page.title, content).await
}

fn menu(visit: &Visit, current: &Page, waiting: usize) -> Markup {
    let section = if let Menu::Under(path) = current.menu {
        path
    } else {
        current.path
    };
    let is_on_a_tab = pages::ALL
        .iter()
        .any(|page| page.path == section && matches!(page.menu, Menu::Tab(_)));
    let groups = groups(visit, |page| {
        page.path == section || !is_unused(visit, page)
    });
    let hides_nothing = !pages::ALL
        .iter()
        .any(|page| visit.is_among(page.audience) && is_unused(visit, page));
    let badge = html! { @if waiting > 0 { span.badge { (waiting) span.unseen { " waiting" } } } };
    html! {
        nav aria-label="Main" {
            @for (at, group) in groups.into_iter().enumerate() {
                @if at > 0 { p.eyebrow.wide-only { (group.title) } }
                @for (page, icon) in group.pages {
                    a.wide-only[page.menu == Menu::Item(icon)] href=(page.path) aria-current=[(page.path == section).then_some("page")] {
                        (icon) span { (page.title) } @if page.path == pages::approvals::PAGE.path { (badge) }
                    }
                }
            }
            a.narrow-only href=(pages::more::PAGE.path) aria-current=[(!is_on_a_tab).then_some("true")] { (Icon::More) span { "More" } (badge) }
            @if !hides_nothing {
                a.wide-only href=(pages::more::PAGE.path) aria-current=[(section == pages::more::PAGE.path).then_some("page")] { (Icon::More) span { "More" } }
            }
        }
    }
}

fn said(visit: &Visit) -> Markup {
    html! {
        @if let Some(flash) = &visit.flash {
            #said.toast.warns[flash.warns] tabindex="-1" {
                p { (flash.text) }
                @if let Some(id) = &flash.undo { (visit.form(&UNDO_NOW, id).with("action", id).button("quiet", "Undo", "the last change")) }
                a.close href=(visit.here) aria-label="Close this message" { (Icon::Close) }
            }
        }
    }
}

pub async fn around(
    visit: &Visit,
    page: &Page,
    status: StatusCode,
    title: &str,
    content: Markup,
) -> Response {
    let mut waiting = 0;
    if visit.is_adult() {
        // A count that cannot be had is left out; the page itself reports what is wrong.
        waiting = visit
            .guard()
            .actions()
            .list(&visit.caller, Listing::default())
            .await
            .map_or(0, |answer| answer.fields.actions.len());
    }
    let head = html! {
        link rel="manifest" href=(assets::address("app.webmanifest"));
        link rel="apple-touch-icon" href="/assets/icon-180.png";
        @for script in ["console.js", "shopping.js", "kitchen.js", "push.js", "device.js"] { script type="module" src=(assets::address(script)) {} }
    };
    let body = html! {
        #app data-once=(visit.once) data-household=(visit.session.household) {
            a.skip href="#main" { "Skip to the page" }
            header {
                a.brand.wide-only href="/" { (page::brand()) }
                (menu(visit, page, waiting))
                .wide-only { (parts::signed_in(visit)) }
            }
            main #main tabindex="-1" {
                @if visit.settings.demo { p.demo { "Demo household. All of it is fictional." } }
                (content)
                div role="status" { (said(visit)) }
            }
        }
    };
    let response = page::document(status, &POLICY, title, head, body);
    if visit.flash.is_some() {
        (flash::COOKIE.clear(&visit.origin), response).into_response()
    } else {
        response
    }
}
