//! The audit log, whether its chain is intact, and undo.

use super::{approvals, prelude::*};
use crate::{
    guard::audit::{Happened, Log, Query, RowView},
    store::records::ACTION_SECONDS,
    tools::governing::Undoing,
    web::console::review,
};

pub static PAGE: Page = Page {
    path: "/activity",
    title: "Activity",
    menu: Menu::Item(Icon::Clock),
    audience: Audience::Adults,
    show: Show::Own(|visit| Box::pin(show(visit))),
    forms: &[&UNDO, &UNDO_NOW],
};

static UNDO: Form = Form::for_adults("undo", |_, typed| undo(typed).map(Call::previewed));
/// For the change that has just been made, and is still on the screen.
pub static UNDO_NOW: Form = Form::for_adults("undo-now", |_, typed| undo(typed));

/// Checking reads every row, so a longer record is checked only on request.
const CHECKED_UNASKED: u64 = 2_000;

fn undo(typed: &Typed) -> Checked<Call> {
    let action_id = Some(typed.needed_string("action")?);
    Ok(Call::new(handles::ACTION_UNDO, Undoing { action_id }))
}

fn standing(log: &Log) -> Markup {
    let rows = speech::count(usize::try_from(log.total).unwrap_or(usize::MAX), "row");
    html! {
        @match (log.intact, log.first_bad_seq) {
            (_, Some(seq)) => p.problem role="alert" { "The record has been altered, starting at row " (seq) " of " (log.total) ". Compare it with a backup." },
            (Some(_), _) => p.assurance { (Icon::Shield) "Chain intact, " (rows) },
            _ => p { a.button.quiet href=(address(PAGE.path, &[("check", "1")])) { (Icon::Shield) "Check the chain of " (rows) } },
        }
    }
}

async fn show(visit: &Visit) -> Result<Markup> {
    let guard = visit.guard();
    let cursor = visit.query.text("cursor").map(str::to_owned);
    let mut log = guard
        .audit_log()
        .get(
            &visit.caller,
            Query {
                cursor: cursor.clone(),
                ..Query::default()
            },
        )
        .await?
        .fields;
    if log.total <= CHECKED_UNASKED || visit.query.text("check").is_some() {
        log = guard
            .audit_log()
            .get(
                &visit.caller,
                Query {
                    cursor,
                    verify: Some(true),
                    action_id: None,
                },
            )
            .await?
            .fields;
    }
    let undone = guard
        .actions()
        .undone(
            &visit.caller,
            &log.rows
                .iter()
                .filter_map(|row| row.action_id.as_ref())
                .collect(),
        )
        .await?;
    let grants = guard.credentials().grants(&visit.caller).await?;
    let is_recent = |row: &RowView| {
        row.at
            .parse::<jiff::Timestamp>()
            .is_ok_and(|at| guard.now().as_second() - at.as_second() < ACTION_SECONDS)
    };
    Ok(html! {
        (heading("Activity", "Every change, who asked for it, and what became of it.", html! {}))
        (standing(&log))
        @if log.rows.is_empty() { section.card { (empty(Icon::Clock, "Nothing here", "There are no earlier rows.")) } }
        @else { ol.card.rows.log {
            @for row in &log.rows {
                @let (icon, class, mark) = match row.event {
                    Happened::Executed if row.action_id.as_ref().is_some_and(|id| undone.contains(id)) => (Icon::Left, "", "Undone"),
                    Happened::Executed => (Icon::Check, "", ""),
                    Happened::Delivered => (Icon::Check, "", "Done later"),
                    Happened::Proposed => (Icon::Shield, "soon", "Asked"),
                    Happened::Rejected => (Icon::Close, "late", "Rejected"),
                    Happened::Failed => (Icon::Warning, "late", "Failed"),
                    Happened::Expired => (Icon::Clock, "", "Lapsed"),
                    Happened::Granted | Happened::Revoked | Happened::Secured => (Icon::Key, "", ""),
                };
                li.row {
                    span.medal { (icon) }
                    .grow {
                        @if !mark.is_empty() { span class={ "pill " (class) } { (mark) } " " }
                        (row.payload.summary)
                        small {
                            (speech::capitalized(visit.when(&row.at).trim_start_matches("on "))) " · " (approvals::actor(&row.actor, &grants))
                            @if let Some(member) = row.payload.member.as_ref().filter(|_| row.action_id.is_some() && !row.actor.starts_with("session")) { " for " (member) }
                            @if let Some(reason) = &row.payload.reason { " · " (reason) }
                        }
                        @if !row.payload.changes.is_empty() {
                            details.more {
                                summary { (speech::count(row.payload.changes.len(), "change")) }
                                (review::changes(row.payload.changes.get(..100).unwrap_or(&row.payload.changes)))
                                @if row.payload.changes.len() > 100 { small { "These are the first hundred." } }
                            }
                        }
                    }
                    @if let (Happened::Executed, Some(id), "") = (row.event, &row.action_id, mark) {
                        @if is_recent(row) && !row.payload.changes.is_empty() {
                            (visit.form(&UNDO, id).with("action", id).button("quiet", "Undo", &row.payload.summary))
                        }
                    }
                }
            }
        } }
        (parts::next_page(log.next_cursor.as_deref(), PAGE.path, &[]))
    })
}
