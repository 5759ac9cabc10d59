//! Chores: what is due, whose turn it is, and who has done their share.

use std::collections::BTreeMap;

use super::prelude::*;
use crate::{
    home::family::{
        Chore, ChoreDone,
        chore_edits::{ChoreEdit, Op},
        chores::{self, Doing, Whose},
    },
    web::console::charts,
};

pub static PAGE: Page = Page {
    path: "/chores",
    title: "Chores",
    menu: Menu::Tab(Icon::Chores),
    audience: Audience::Everyone,
    show: Show::Home(&[Doc::Chores], show),
    forms: &[&DONE, &NOT_DONE, &DONE_BY, &CHANGE],
};

static DONE: Form =
    Form::own_for_everyone("chore-done", |visit, typed, _| Box::pin(done(visit, typed)));
static NOT_DONE: Form = Form::own_for_everyone("chore-undone", |visit, typed, _| {
    Box::pin(not_done(visit, typed))
});

fn not_yours() -> Fault {
    Error::forbidden(
        "This device can tick only its own chores, on the day that they are due. Ask an adult.",
    )
    .into()
}

/// On a child's own phone it counts for that child. Anywhere else, for whoever's turn it is.
async fn done(visit: &Visit, typed: &Typed) -> Checked<Posted> {
    let chore = typed.needed_string("name")?;
    let may_tick = |home: &Household| {
        let is_open = open_for(visit, home)?
            .iter()
            .any(|own| own.name == chore && own.is_due(home.today()));
        // A repeated post is answered as the first one was, and the guard refuses any other.
        Ok(is_open
            || (typed.text("version").is_some()
                && ticked_for(visit, home)?
                    .iter()
                    .any(|(done, _)| done.chore == chore)))
    };
    if !visit.is_adult() && !visit.read(&[Doc::Chores], may_tick).await? {
        return Err(not_yours());
    }
    let by = visit.child().cloned();
    Ok(Posted::Call(Call::new(
        handles::CHORE_LOG,
        Doing { chore, by },
    )))
}

async fn not_done(visit: &Visit, typed: &Typed) -> Checked<Posted> {
    let name = typed.needed_string("name")?;
    let is_anothers = |home: &Household| {
        let is_theirs = ticked_for(visit, home)?
            .iter()
            .any(|(done, _)| done.chore == name);
        Ok(!is_theirs
            && text::find(&name, ChoreDone::today(home)?, |(done, _)| &done.chore)?.is_some())
    };
    if visit.read(&[Doc::Chores], is_anothers).await? {
        return Err(not_yours());
    }
    let edit = ChoreEdit {
        op: Op::Untick,
        name,
        ..ChoreEdit::default()
    };
    Ok(Posted::Call(Call::edit(handles::CHORES_UPDATE, edit)))
}

pub fn open_for(visit: &Visit, home: &Household) -> Result<Vec<Chore>> {
    let mut open = Chore::open(home)?;
    open.retain(|chore| visit.child().is_none_or(|name| chore.is_for(name)));
    Ok(open)
}

fn ticked_for(visit: &Visit, home: &Household) -> Result<Vec<(ChoreDone, Chore)>> {
    let mut ticked = ChoreDone::today(home)?;
    ticked.retain(|(done, _)| {
        visit
            .child()
            .is_none_or(|name| done.by.as_ref() == Some(name))
    });
    Ok(ticked)
}

/// What is due today and what has been ticked, by name. So a chore stays under the finger that ticked it.
pub fn todays_rows(
    visit: &Visit,
    home: &Household,
    row: fn(&Visit, &Household, &Chore) -> Result<Markup>,
) -> Result<Markup> {
    let mut rows = BTreeMap::new();
    for (done, _) in ticked_for(visit, home)? {
        let form = visit
            .form(&NOT_DONE, &text::key(&done.chore))
            .with("name", &done.chore);
        let label = html! {
            b { (speech::capitalized(&done.chore)) }
            small { "Done" @if let Some(by) = &done.by { " by " (by) } " · Tap to take it back" }
        };
        rows.insert(
            text::key(&done.chore),
            html! { li.row { (form.tick(true, label)) } },
        );
    }
    for chore in open_for(visit, home)?
        .iter()
        .filter(|chore| chore.is_due(home.today()))
    {
        rows.insert(text::key(&chore.name), row(visit, home, chore)?);
    }
    Ok(html! {
        @if rows.is_empty() { p.soft { "None are due today." } }
        ul.rows { @for row in rows.values() { (row) } }
    })
}

/// The form is about the chore as it is stored, which for one that lapses may be days behind.
fn about<'a>(form: OnPage<'a>, home: &Household, chore: &Chore) -> Result<OnPage<'a>> {
    let key = text::key(&chore.name);
    let stored = home.get::<Chore>(&key)?;
    Ok(form
        .about_this(&key, stored.as_ref().unwrap_or(chore))
        .with("name", &chore.name))
}

static DONE_BY: Form = Form::for_adults("chore-by", |_, typed| {
    let doing = Doing {
        chore: typed.needed_string("name")?,
        by: Some(typed.needed_string("by")?),
    };
    Ok(Call::new(handles::CHORE_LOG, doing))
});

static CHANGE: Form = Form::for_adults("chore", |_, typed| {
    let mut edit = ChoreEdit {
        op: typed.needed_choice("op")?,
        name: typed.needed_name("name")?,
        ..ChoreEdit::default()
    };
    if matches!(edit.op, Op::Add | Op::Edit) {
        edit.due = if typed.is_cleared("due") {
            Some("never".into())
        } else {
            typed.altered_string("due")
        };
        edit.repeat = typed.repeat(if typed.text("due").is_some() {
            "due"
        } else {
            "today"
        })?;
        edit.lapses = typed.text("missed").map(|missed| missed == "lapses");
        // What is done only once has no next day to move on to.
        if typed.raw("repeat") == "never" && edit.op == Op::Add {
            edit.lapses = None;
        }
        edit.assignees = strings(typed.all("who"));
        edit.repeat_from = typed.choice("counted")?;
        edit.rotation = typed.choice("rotation")?;
    }
    Ok(Call::edit(handles::CHORES_UPDATE, edit))
});

fn tick(visit: &Visit, home: &Household, chore: &Chore) -> Result<Markup> {
    let form = about(visit.form(&DONE, &text::key(&chore.name)), home, chore)?;
    let turn = chore.assignee.as_ref().map(|name| format!("{name}'s turn"));
    let repeat = chore
        .repeat
        .as_ref()
        .map(|repeat| speech::capitalized(&repeat.spoken()));
    let facts: Vec<String> = turn.into_iter().chain(repeat).collect();
    let label = html! {
        b { (speech::capitalized(&chore.name)) }
        small { (facts.join(" · ")) " " @if let Some(due) = chore.due.filter(|due| *due != visit.today()) { @if !facts.is_empty() { "· " } (parts::due(due, visit.today())) } }
    };
    Ok(
        html! { @if visit.is_adult() || chore.is_due(visit.today()) { (form.tick(false, label)) } @else { .grow { (label) } } },
    )
}

pub fn plain_row(visit: &Visit, home: &Household, chore: &Chore) -> Result<Markup> {
    Ok(html! { li.row { (tick(visit, home, chore)?) } })
}

fn fields(visit: &Visit, form: &OnPage, chore: &Chore) -> Markup {
    let order = chore
        .assignees
        .iter()
        .map(|name| (name.as_str(), name.as_str()));
    let people: Vec<_> = order
        .chain(
            visit
                .people()
                .into_iter()
                .filter(|(name, _)| !chore.assignees.iter().any(|own| own == name)),
        )
        .collect();
    html! {
        (form.field(Kind::Date, "due", "Due").maybe(chore.due))
        input type="hidden" name="today" value=(visit.today());
        (form.select("missed", "If nobody ticks it", [("lapses", "Let it go"), ("waits", "Keep it due")]).value(if chore.lapses { "lapses" } else { "waits" }))
        (form.repeat_editor(chore.repeat.as_ref()))
        (form.checks("who", "Who takes turns", &people, &chore.assignees))
        (form.select("rotation", "Next turn", [("turns", "In order"), ("least_done", "Who did least")]).value(chore.rotation.to_string()))
        (form.select("counted", "Counted from", [("due", "The due day"), ("done", "When it's done")]).value(chore.repeat_from.to_string()))
    }
}

fn row(visit: &Visit, home: &Household, chore: &Chore) -> Result<Markup> {
    let key = text::key(&chore.name);
    let form = about(visit.form(&CHANGE, &key), home, chore)?.held("due", chore.due);
    let by = about(visit.form(&DONE_BY, &key), home, chore)?;
    let also = by.inline(html! {
        @if !visit.members.is_empty() {
            .chips { span.soft { "Done by" } @for member in &visit.members { button.quiet name="by" value=(member.name) { (member.name) } } }
        }
    });
    Ok(html! {
        li.row {
            (tick(visit, home, chore)?)
            (form.editor_with(&chore.name, also, html! {
                (fields(visit, &form, chore))
                .buttons {
                    (form.op("edit", "main", "Save"))
                    @if chore.repeat.is_some() { (form.op("skip", "quiet", "Skip")) }
                    @if chore.assignees.len() > 1 { (form.op("rotate", "quiet", "Pass on")) }
                    (form.op("remove", "danger", "Remove"))
                }
            }))
        }
    })
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let (due, later): (Vec<Chore>, Vec<Chore>) = open_for(visit, home)?
        .into_iter()
        .partition(|chore| chore.is_due(home.today()));
    let record = chores::get(home, Whose { for_member: None })?.fields;
    let most = record
        .tally
        .iter()
        .map(|share| share.done)
        .max()
        .unwrap_or(0);
    let add = visit.form(&CHANGE, "/").with("op", "add");
    Ok(html! {
        div data-live {
            (heading("Chores", "", html! {}))
            (add.adder("Add a chore", html! {
                (add.text("name", "Chore").example("take out the bins").needed())
                (fields(visit, &add, &Chore { lapses: true, ..Chore::default() }))
                .buttons { (add.submit("Add chore")) }
            }))
            .two {
                div {
                    section.card {
                        @if due.is_empty() && later.is_empty() && record.history.is_empty() && visit.is_adult() { (empty(Icon::Chores, "No chores yet", "Add one, say who takes turns, and Steward keeps track.")) }
                        @else { h2 { "Today" } (todays_rows(visit, home, row)?) }
                    }
                    @if !later.is_empty() { section.card { h2 { "Later" } ul.rows { @for chore in &later { (row(visit, home, chore)?) } } } }
                }
                @if !record.tally.is_empty() {
                    section.card {
                        h2 { "The last 30 days" }
                        ul.rows {
                            @for share in &record.tally {
                                li.row { (parts::avatar(visit, &share.member)) .grow { .spread { b { (share.member) } span { (share.done) " done" } } (charts::bar(share.done as f64, most as f64, false)) } }
                            }
                        }
                        @if !record.history.is_empty() {
                            details.more {
                                summary { "Who did what" }
                                ul.rows.plain { @for done in &record.history {
                                    li { (speech::capitalized(&done.chore)) small { (parts::day(done.date, home.today())) @if let Some(by) = &done.by { ", by " (by) } } }
                                } }
                            }
                        }
                    }
                }
            }
        }
    })
}
