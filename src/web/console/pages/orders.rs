//! Recent orders, the prices on which the spend cap rests, and the shop that orders go to.

use super::prelude::*;
use crate::{
    guard::shop_answers::{ShopAnswer, ShopAnswers},
    home::{
        pantry::{Price, prices::PriceEdit},
        world::{effect::Verdict, order::Order},
    },
    plan::Entry,
};

pub static PAGE: Page = Page {
    path: "/orders",
    title: "Orders",
    menu: Menu::Item(Icon::Cart),
    audience: Audience::Adults,
    show: Show::Own(|visit| Box::pin(show(visit))),
    forms: &[&PRICE, &CONNECT],
};

static PRICE: Form = Form::for_adults("price", |visit, typed| {
    let each = match typed.raw("op") {
        "remove" => None,
        _ => Some(typed.needed_money("each", &visit.settings.currency)?),
    };
    let edit = PriceEdit {
        name: typed.needed_name("name")?,
        each,
        snack: Some(typed.raw("snack") == "true"),
    };
    Ok(Call::edit(handles::PRICES, edit))
});

static CONNECT: Form = Form::own("shop", |visit, typed, _| Box::pin(connect(visit, typed)));

const RECENT_DAYS: i64 = 14;
const SHOWN: usize = 50;

async fn connect(visit: &Visit, typed: &Typed) -> Checked<Posted> {
    if typed.raw("op") == "disconnect" {
        visit
            .guard()
            .connections()
            .disconnect_shop(&visit.caller)
            .await?;
        return Ok(Posted::Said(Flash::saying(
            "Orders now go on the shopping list.",
        )));
    }
    let connected = visit
        .guard()
        .connections()
        .connect_instacart(&visit.caller, typed.needed("secret")?, false)
        .await;
    connected.map_err(|error| Fault::at("secret", error))?;
    Ok(Posted::Said(Flash::saying(
        "Orders now go to Instacart. The key is first tried with the first order.",
    )))
}

fn fields(form: &OnPage, price: Option<&Price>) -> Markup {
    html! {
        (form.field(Kind::Amount, "each", "Price of one").maybe(price.map(|price| price.each.number())).needed())
        (form.select("snack", "A snack for routines", [("false", "No"), ("true", "Yes")]).maybe(price.map(|price| price.is_snack)))
    }
}

fn order_row(visit: &Visit, order: &Order, answer: Option<&ShopAnswer>) -> Markup {
    let link = answer.and_then(|answer| answer.link.as_ref());
    let (class, label, advice) = match answer.map(|answer| answer.verdict) {
        _ if order.shop.is_none() => ("", "On the list", ""),
        Some(Verdict::Delivered) if link.is_some() => (
            "add",
            "Basket ready",
            "Nothing is bought until someone pays there.",
        ),
        Some(Verdict::Delivered) => ("add", "Sent", ""),
        Some(Verdict::Failed | Verdict::Jammed) => (
            "late",
            "Refused",
            "The shop did not take it. Check the connection, then order again.",
        ),
        Some(Verdict::Unavailable) => (
            "late",
            "Not sent",
            "The shop could not be reached. Order again later.",
        ),
        Some(Verdict::TimedOut | Verdict::Replaced | Verdict::Unknown) | None => (
            "soon",
            "Not confirmed",
            "It may not have arrived. Check with the shop before you order again.",
        ),
    };
    html! {
        li.row { .grow {
            span class={ "pill " (class) } { (label) } " "
            b { (parts::day(order.date, visit.today())) ", " (order.title()) }
            small { (order.state()) }
            @if !advice.is_empty() { small { (advice) } }
            @if let Some(link) = link { .buttons { a.button.quiet href=(link) target="_blank" rel="noreferrer" { "Choose a store and pay" } } }
        } }
    }
}

fn records(visit: &Visit, home: &Household, answers: &ShopAnswers) -> Result<Markup> {
    let today = home.today();
    let words = visit.query.raw("q");
    let add = visit.form(&PRICE, "/");
    let orders = home.dated::<Order>(dates::plus_days(today, -RECENT_DAYS), today)?;
    let mut prices = home.all::<Price>()?;
    let is_long = prices.len() > SHOWN;
    prices.retain(|price| {
        price
            .name
            .to_lowercase()
            .contains(&words.trim().to_lowercase())
    });
    let spent = orders
        .iter()
        .filter(|order| order.date == today)
        .fold(0_i64, |sum, order| sum.saturating_add(order.total.minor));
    Ok(html! {
        .two {
            section.card {
                h2 { "The last " (RECENT_DAYS) " days" }
                @if let Some(cap) = &home.settings.spend_cap { p.soft { "Today's known prices come to " (cap.of(spent)) ", of a spend cap of " (cap) "." } }
                @else { p.soft { "No spend cap is set, so every order waits for a person." } }
                @if orders.is_empty() { (empty(Icon::Cart, "No orders", "Ask your assistant to order something, or run the snacks routine.")) }
                ul.rows { @for (order, answer) in answers.beside(&orders).into_iter().rev() { (order_row(visit, order, answer)) } }
            }
            section.card {
                h2 { "Prices" }
                p.soft { "Only people set these. An order with any other price waits for a person." }
                @if is_long { (parts::search("Find a price", words, &[])) }
                ul.rows { @for price in prices.iter().take(SHOWN) {
                    @let form = visit.form(&PRICE, &text::key(&price.name)).with("name", &price.name);
                    li.row {
                        .grow { b { (speech::capitalized(&price.name)) } small { (price.state()) } }
                        (form.editor(&price.name, html! { (fields(&form, Some(price))) .buttons { (form.op("save", "main", "Save")) (form.op("remove", "danger", "Remove")) } }))
                    }
                } }
                (add.folded("adder faint", html! { (Icon::Plus) "Add a price" }, html! {
                    (add.text("name", "What").example("popcorn").needed()) (fields(&add, None)) .buttons { (add.submit("Add price")) }
                }))
            }
        }
    })
}

async fn show(visit: &Visit) -> Result<Markup> {
    let shop = visit.guard().connections().shop(&visit.caller).await?;
    let since = dates::plus_days(visit.today(), -RECENT_DAYS);
    let answers = visit.guard().shop_answers(&visit.caller, since).await?;
    let form = visit.form(&CONNECT, "");
    let lead = shop.as_ref().map_or(
        "No shop is connected, so orders go on the shopping list.".into(),
        |shop| format!("Orders go to {}.", shop.name),
    );
    Ok(html! {
        (heading("Orders", &lead, html! { @if shop.is_some() { (visit.form(&CONNECT, "off").with("op", "disconnect").button("quiet", "Disconnect", "the shop")) } }))
        (form.folded("adder", html! { (Icon::Key) "Connect Instacart" }, html! {
            (form.field(Kind::Secret, "secret", "API key").hint("It is stored encrypted, and never shown again. For a shop of your own, see steward shop webhook.").needed())
            .buttons { (form.submit("Connect")) }
        }))
        (visit.read(&[Doc::Orders], |home| records(visit, home, &answers)).await?)
    })
}
