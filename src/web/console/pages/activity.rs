//! The audit log, whether its chain is intact, and undo.
//!
//! The row of an execution is written before any device or shop has answered, so it says "I locked
//! the front door" whatever came of that. A failure is a later row. This page shows the two as one,
//! in the words of the failure.

use super::prelude::*;
use crate::{
    guard::{
        actions::Aftermath,
        audit::{Happened, Log, Query, RowView},
    },
    tools::governing::Undoing,
    web::console::{actors::Actors, review},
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
const SHOWN_CHANGES: usize = 100;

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

async fn page_of_log(visit: &Visit, cursor: Option<&str>, verify: bool) -> Result<Log> {
    let query = Query {
        cursor: cursor.map(str::to_owned),
        verify: Some(verify),
        action_id: None,
    };
    let answer = visit.guard().audit_log().get(&visit.caller, query).await?;
    Ok(answer.fields)
}

/// The rows that follow a page, since the failure of something on it may be among them.
async fn later_rows(visit: &Visit, log: &Log) -> Result<Vec<RowView>> {
    let Some(latest) = log.rows.first().map(|row| row.seq) else {
        return Ok(Vec::new());
    };
    let mut rows = Vec::new();
    let mut before = (latest + Log::PAGE_ROWS as u64).min(log.total) + 1;
    // Large rows make a page short, and then it takes more than one to reach back to `latest`.
    while before > latest + 1 {
        let page = page_of_log(visit, Some(&before.to_string()), false).await?;
        before = page.rows.last().map_or(0, |row| row.seq);
        rows.extend(page.rows);
    }
    Ok(rows)
}

/// The row in which `event` happened to the same action.
fn related<'a>(rows: &'a [RowView], row: &RowView, event: Happened) -> Option<&'a RowView> {
    rows.iter()
        .find(|other| other.event == event && other.action_id == row.action_id)
}

/// A row as it is shown.
struct Line<'a> {
    icon: Icon,
    pill_class: &'static str,
    pill: &'static str,
    sentence: &'a str,
    /// What its changes are called.
    noun: &'static str,
    can_be_undone: bool,
}

impl<'a> Line<'a> {
    fn as_recorded(row: &'a RowView) -> Self {
        let (icon, pill_class, pill) = match row.event {
            Happened::Executed => (Icon::Check, "", ""),
            Happened::Delivered => (Icon::Check, "", "Done later"),
            Happened::Proposed => (Icon::Shield, "soon", "Asked"),
            Happened::Rejected => (Icon::Close, "late", "Rejected"),
            Happened::Failed => (Icon::Warning, "late", "Failed"),
            Happened::Expired => (Icon::Clock, "", "Lapsed"),
            Happened::Granted | Happened::Revoked | Happened::Secured => (Icon::Key, "", ""),
        };
        Self {
            icon,
            pill_class,
            pill,
            sentence: &row.payload.summary,
            noun: "change",
            can_be_undone: false,
        }
    }

    fn executed(row: &'a RowView, failure: Option<&'a RowView>, aftermath: &'a Aftermath) -> Self {
        let mut line = Self::as_recorded(failure.unwrap_or(row));
        if let (None, Some(report)) = (failure, &aftermath.undelivered) {
            line.icon = Icon::Warning;
            line.pill_class = "soon";
            line.pill = "Not confirmed";
            line.sentence = report;
        }
        if failure.is_some() || aftermath.undelivered.is_some() {
            line.noun = "attempted change";
        }
        if aftermath.is_undone {
            line.icon = Icon::Left;
            line.pill_class = "";
            line.pill = "Undone";
        }
        line.can_be_undone = aftermath.can_be_undone;
        line
    }
}

fn item(visit: &Visit, row: &RowView, line: &Line, actors: &Actors) -> Markup {
    let changes = &row.payload.changes;
    html! {
        li.row {
            span.medal { (line.icon) }
            .grow {
                @if !line.pill.is_empty() { span class={ "pill " (line.pill_class) } { (line.pill) } " " }
                (line.sentence)
                small {
                    (speech::capitalized(visit.when(&row.at).trim_start_matches("on "))) " · " (actors.name(&row.actor))
                    @if let Some(member) = row.payload.member.as_ref().filter(|_| row.action_id.is_some() && !row.actor.starts_with("session")) { " for " (member) }
                    @if let Some(reason) = &row.payload.reason { " · " (reason) }
                }
                @if !changes.is_empty() {
                    details.more {
                        summary { (speech::count(changes.len(), line.noun)) }
                        (review::changes(changes.get(..SHOWN_CHANGES).unwrap_or(changes)))
                        @if changes.len() > SHOWN_CHANGES { small { "These are the first hundred." } }
                    }
                }
            }
            @if let (Some(id), true) = (&row.action_id, line.can_be_undone) {
                (visit.form(&UNDO, id).with("action", id).button("quiet", "Undo", line.sentence))
            }
        }
    }
}

async fn items(visit: &Visit, log: &Log) -> Result<Vec<Markup>> {
    let rows = &log.rows;
    let later = later_rows(visit, log).await?;
    let executed = rows
        .iter()
        .filter(|row| row.event == Happened::Executed)
        .filter_map(|row| row.action_id.as_deref())
        .collect();
    let actions = visit.guard().actions();
    let aftermaths = actions.aftermaths(&visit.caller, &executed).await?;
    let actors: Vec<&str> = rows.iter().map(|row| &*row.actor).collect();
    let actors = Actors::look_up(visit, &actors).await?;

    let mut items = Vec::new();
    for row in rows {
        let aftermath = row.action_id.as_ref().and_then(|id| aftermaths.get(id));
        let line = match (row.event, aftermath) {
            (Happened::Executed, Some(aftermath)) => {
                let failure = related(rows, row, Happened::Failed)
                    .or_else(|| related(&later, row, Happened::Failed));
                Line::executed(row, failure, aftermath)
            }
            // Its execution is on this page, and tells of it.
            (Happened::Failed, Some(_)) => continue,
            _ => Line::as_recorded(row),
        };
        items.push(item(visit, row, &line, &actors));
    }
    Ok(items)
}

async fn show(visit: &Visit) -> Result<Markup> {
    let cursor = visit.query.text("cursor");
    let mut log = page_of_log(visit, cursor, false).await?;
    if log.total <= CHECKED_UNASKED || visit.query.text("check").is_some() {
        log = page_of_log(visit, cursor, true).await?;
    }
    let items = items(visit, &log).await?;
    Ok(html! {
        (heading("Activity", "Every change, who asked for it, and what became of it.", html! {}))
        (standing(&log))
        @if items.is_empty() { section.card { (empty(Icon::Clock, "Nothing here", "There are no earlier rows.")) } }
        @else { ol.card.rows.log { @for item in &items { (item) } } }
        (parts::next_page(log.next_cursor.as_deref(), PAGE.path, &[]))
    })
}
