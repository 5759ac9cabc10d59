//! The console: pages that are rendered on the server, whose every change to the household is a
//! command through the guard.
//!
//! To add a page, write a module in `pages/` with a [`Page`] and its [`form::Form`]s, and list it
//! in `pages::ALL`.

mod actors;
mod art;
mod charts;
mod fields;
mod flash;
mod form;
mod frame;
mod icons;
mod menu;
mod pages;
mod parts;
mod repeat_editor;
mod review;
mod sign_in;
mod submit;
mod typed;
mod visit;

use std::{pin::Pin, sync::Arc};

use axum::{
    Router,
    extract::DefaultBodyLimit,
    http::StatusCode,
    response::Response,
    routing::{get, post},
};
use maud::{Markup, html};
use tower_http::compression::CompressionLayer;

use super::{App, page};
use crate::{home::household::Household, plan::Doc, values::Result};
use form::Form;
use icons::Icon;
use visit::Visit;

type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

#[derive(Clone, Copy, PartialEq)]
enum Audience {
    Adults,
    /// Paired devices too.
    Everyone,
}

/// Where a page is reached from.
#[derive(Clone, Copy, PartialEq)]
enum Menu {
    /// A phone's bottom bar, and the side bar.
    Tab(Icon),
    /// The side bar, and a phone's "More".
    Item(Icon),
    /// The page at this path.
    Under(&'static str),
}

enum Show {
    /// From one read of these documents.
    Home(&'static [Doc], fn(&Visit, &Household) -> Result<Markup>),
    Own(for<'a> fn(&'a Visit) -> BoxFuture<'a, Result<Markup>>),
}

struct Page {
    path: &'static str,
    title: &'static str,
    menu: Menu,
    audience: Audience,
    show: Show,
    /// The forms that it defines. Any page may show them.
    forms: &'static [&'static Form],
}

pub fn routes() -> Router<Arc<App>> {
    let add = |router: Router<Arc<App>>, page: &&'static Page| {
        let page = *page;
        let show = move |visit: Visit| frame::show(visit, page);
        router.route(
            page.path,
            get(show).post(move |visit, request| submit::submit(visit, page, request)),
        )
    };
    (pages::ALL.iter().fold(Router::new(), add))
        .route("/export", get(pages::settings::export))
        .route("/photos/{row}", get(pages::photo::serve))
        .route("/shopping/ticks", get(pages::shopping::ticks))
        .route("/sign-in", get(sign_in::form).post(sign_in::with_password))
        .route("/welcome", get(sign_in::welcome).post(sign_in::with_link))
        .route("/sign-out", post(sign_in::sign_out))
        .fallback(not_found)
        .layer(DefaultBodyLimit::max(crate::values::limits::REQUEST_BYTES))
        .layer(CompressionLayer::new())
}

async fn not_found() -> Response {
    let content = html! {
        p.soft { "There is nothing at this address. MCP clients connect at /mcp." }
        a.button href="/" { "Go to the console" }
    };
    page::page(StatusCode::NOT_FOUND, "Not found", content)
}
