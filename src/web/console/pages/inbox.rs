//! Choosing the inbox, and how it is doing: a part of the Home Assistant page.

use jiff::Timestamp;

use super::prelude::*;
use crate::{jobs::inbox, values::times};

pub static FORM: Form = Form::own("inbox", |visit, typed, _| Box::pin(post(visit, typed)));

async fn post(visit: &Visit, typed: &Typed) -> Checked<Posted> {
    let guard = visit.guard();
    let said = match typed.raw("op") {
        "off" => inbox::turn_off(guard, &visit.caller).await?,
        "check" => inbox::check_now(guard, &visit.caller).await?,
        _ => inbox::choose(guard, &visit.caller, typed.needed("entity")?)
            .await
            .map_err(|error| Fault::at("entity", error))?,
    };
    Ok(Posted::Said(Flash::saying(said)))
}

fn when(visit: &Visit, seconds: i64) -> String {
    let instant = Timestamp::from_second(seconds).unwrap_or_default();
    times::spoken(&visit.local(instant), visit.today())
}

pub async fn section(visit: &Visit, is_connected: bool) -> Result<Markup> {
    let guard = visit.guard();
    let chosen = inbox::chosen(guard, &visit.caller).await?;
    if chosen.is_none() && !is_connected {
        return Ok(html! {});
    }
    let checks = inbox::checks(guard, &visit.caller).await?;
    // If Home Assistant is down, the rest of the page says so.
    let offered = inbox::offered(guard, &visit.caller).await.ok();
    let choosing = visit.form(&FORM, "choose");
    Ok(html! {
        section #inbox.card {
            h2 { "Shopping list inbox" }
            @if let Some(list) = &chosen {
                p { "What is said into " b { (list.name) } " moves to the shopping list within five minutes, and is cleared there." }
                @if let Some(trouble) = &checks.trouble {
                    p.warning { (Icon::Warning) span { "Failing since " (when(visit, trouble.since).trim_start_matches("on ")) ". " (trouble.why) " Nothing is lost meanwhile." } }
                } @else if let Some(seconds) = checks.last_success {
                    small { "Last checked " (when(visit, seconds)) "." }
                }
                .buttons {
                    (visit.form(&FORM, "check").with("op", "check").button("quiet", "Check now", &list.name))
                    (visit.form(&FORM, "off").with("op", "off").button("quiet", "Turn off", "the inbox"))
                }
            } @else {
                p.soft { "Pick a to-do list, such as Alexa's shopping list. Then “Alexa, add milk to my shopping list” puts milk on Steward's." }
            }
            @match &offered {
                Some(lists) if lists.is_empty() => p.soft { "Home Assistant has no to-do list that Steward can clear. Add its Shopping list or Alexa Devices integration." },
                Some(lists) => (choosing.folded("adder faint", html! { (Icon::Basket) @if chosen.is_some() { "Choose another list" } @else { "Choose a list" } }, html! {
                    (choosing.select("entity", "List", lists.iter().map(|list| (list.entity.as_str(), list.name.as_str()))).maybe(chosen.as_ref().map(|list| &list.entity)).hint("Everything on it that is not ticked moves too."))
                    .buttons { (choosing.submit("Use as the inbox")) }
                })),
                None => {},
            }
        }
    })
}
