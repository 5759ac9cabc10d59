//! What waits for a person: the preview that the assistant was given, who asked, and the decision.

use super::prelude::*;
use crate::{
    guard::{
        Intent,
        actions::{ActionView, Listing},
    },
    home::family::Policy,
    plan::Gate,
    web::console::{actors::Actors, review},
};

pub static PAGE: Page = Page {
    path: "/approvals",
    title: "Approvals",
    menu: Menu::Item(Icon::Shield),
    audience: Audience::Adults,
    show: Show::Own(|visit| Box::pin(show(visit))),
    forms: &[&DECIDE],
};

static DECIDE: Form = Form::for_adults("decide", |_, typed| {
    let action_id = typed.needed("action")?.to_owned();
    Ok(match typed.raw("op") {
        "approve" => Call::of(Intent::Confirm { action_id }),
        "review" => Call::of(Intent::Confirm { action_id }).previewed(),
        _ => Call::of(Intent::Reject {
            action_id,
            reason: None,
        }),
    })
});

async fn askers(visit: &Visit, actions: &[ActionView]) -> Result<Actors> {
    let actors: Vec<&str> = actions.iter().map(|action| &*action.asked_by).collect();
    Actors::look_up(visit, &actors).await
}

/// Nobody approves what they were not shown, so a plan too long for its card is opened in full
/// first.
pub fn buttons(visit: &Visit, action: &ActionView, token: Option<&str>) -> Markup {
    let form = visit
        .form(&DECIDE, &action.action_id)
        .with("action", &action.action_id);
    form.inline(html! {
        (review::remembered(if action.change_count == action.changes.len() { action.changes.as_slice() } else { &[] }))
        .buttons {
            (form.op("reject", "quiet", "Reject"))
            @if action.change_count > action.changes.len() { (form.op("review", "main", &format!("See all {} changes", action.change_count))) }
            @else {
                @if let Some(token) = token { input type="hidden" name="token" value=(token); }
                (form.op("approve", "main", "Approve"))
            }
        }
    })
}

/// A request is shown as it would run now. An order, for one, may have come to pass the spend cap
/// while it waited.
async fn card(visit: &Visit, action: &ActionView, askers: &Actors) -> Markup {
    let confirming = Intent::confirm(&action.action_id);
    match visit
        .guard()
        .preview(&visit.caller, &confirming, None)
        .await
    {
        Ok(fresh) if fresh.has_changed() => {
            let action = action.clone().showing(&fresh.report);
            plan(visit, &action, fresh.preview_token(), askers)
        }
        // If it can no longer be planned, Approve says why.
        _ => plan(visit, action, None, askers),
    }
}

/// `token` stands for the plan, if that is no longer the one that was proposed.
fn plan(visit: &Visit, action: &ActionView, token: Option<&str>, askers: &Actors) -> Markup {
    let needs = match action.gate {
        Gate::Console => "Needs an adult",
        Gate::Person => "Needs a person",
        _ => "Needs a yes",
    };
    let has_own_reason = !action.gate_rule.is_empty() && action.gate_rule != Policy::USUAL_RULE;
    html! {
        section.card.plan.waiting {
            h2.eyebrow { (needs) @if has_own_reason { " · " (action.gate_rule) } }
            @if token.is_some() { p.soft { "Things have changed since this was asked for. Here it is as it stands." } }
            p.said { (review::sentence(&action.summary, &action.warnings)) }
            (review::warnings(&action.warnings))
            (review::changes(&action.changes))
            p { small {
                "Asked " (visit.when(&action.created_at)) " through " b { (askers.name(&action.asked_by)) }
                @if let Some(member) = &action.member { ", which says it was " (member) }
                @if action.tool == handles::PROPOSAL.name { ", by way of the planner" }
                ". " @if let Some(expires) = &action.expires_at { "It lapses " (visit.when(expires)) "." }
            } }
            (buttons(visit, action, token))
        }
    }
}

/// The latest few, and a link to any others.
pub async fn waiting(visit: &Visit, most: usize) -> Result<Markup> {
    let page = visit
        .guard()
        .actions()
        .list(&visit.caller, Listing::default())
        .await?
        .fields;
    let actions = page.actions;
    let has_more = actions.len() > most || page.next_cursor.is_some();
    let askers = askers(visit, &actions).await?;
    Ok(html! {
        @for action in actions.iter().take(most) { (card(visit, action, &askers).await) }
        @if has_more { ul.card.rows { (parts::link_row(PAGE.path, Icon::Shield, "More is waiting", "See every request.")) } }
    })
}

async fn show(visit: &Visit) -> Result<Markup> {
    let listing = Listing {
        status: None,
        cursor: visit.query.text("cursor").map(str::to_owned),
    };
    let page = visit
        .guard()
        .actions()
        .list(&visit.caller, listing)
        .await?
        .fields;
    let askers = askers(visit, &page.actions).await?;
    Ok(html! {
        div data-live {
            (heading("Approvals", "What you approve is exactly what happens, once.", html! {}))
            @if page.actions.is_empty() {
                section.card { (empty(Icon::Shield, "Nothing is waiting", "When an assistant asks for something that it may not do alone, it waits here.")) }
            }
            @for action in &page.actions { (card(visit, action, &askers).await) }
            (parts::next_page(page.next_cursor.as_deref(), PAGE.path, &[]))
        }
    })
}
