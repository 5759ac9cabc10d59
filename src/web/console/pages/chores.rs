//! Chores: what is due, whose turn it is, and who has done their share.

use super::prelude::*;
use crate::{
    home::family::{
        Chore,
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
    forms: &[&DONE, &DONE_BY, &CHANGE],
};

/// On a child's own phone it counts for that child. Anywhere else, for whoever's turn it is.
static DONE: Form = Form::for_everyone("chore-done", |visit, typed| {
    let by = if visit.is_adult() {
        None
    } else {
        visit.session.holder.member().cloned()
    };
    let chore = typed.needed_string("name")?;
    Ok(Call::new(handles::CHORE_LOG, Doing { chore, by }))
});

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
        edit.repeat = typed.altered_string("repeat");
        edit.assignees = strings(typed.all("who"));
        edit.repeat_from = typed.choice("counted")?;
        edit.rotation = typed.choice("rotation")?;
    }
    Ok(Call::edit(handles::CHORES_UPDATE, edit))
});

pub fn tick(visit: &Visit, chore: &Chore) -> Markup {
    let key = text::key(&chore.name);
    let form = visit
        .form(&DONE, &key)
        .about_this(&key, chore)
        .with("name", &chore.name);
    let turn = chore.assignee.as_ref().map(|name| format!("{name}'s turn"));
    let facts: Vec<String> = turn
        .into_iter()
        .chain(
            chore
                .repeat
                .as_ref()
                .map(|repeat| speech::capitalized(repeat.spoken())),
        )
        .collect();
    form.tick(false, html! {
        b { (speech::capitalized(&chore.name)) }
        small { (facts.join(" · ")) " " @if let Some(due) = chore.due.filter(|due| *due != visit.today()) { @if !facts.is_empty() { "· " } (parts::due(due, visit.today())) } }
    })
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
        (form.select("repeat", "Repeats", REPEATS).value(rule(chore)))
        (form.checks("who", "Who takes turns", &people, &chore.assignees))
        (form.select("rotation", "Next turn", [("turns", "In order"), ("least_done", "Who did least")]).value(chore.rotation.to_string()))
        (form.select("counted", "Counted from", [("due", "The due day"), ("done", "When it's done")]).value(chore.repeat_from.to_string()))
    }
}

fn rule(chore: &Chore) -> &str {
    chore.repeat.as_ref().map_or("never", |repeat| &repeat.rule)
}

fn row(visit: &Visit, chore: &Chore) -> Markup {
    let key = text::key(&chore.name);
    let due = chore.due.map(|due| due.to_string()).unwrap_or_default();
    let form = visit
        .form(&CHANGE, &key)
        .about_this(&key, chore)
        .with("name", &chore.name)
        .held("due", Some(due))
        .held("repeat", Some(rule(chore)));
    let by = visit
        .form(&DONE_BY, &key)
        .about_this(&key, chore)
        .with("name", &chore.name);
    let also = by.inline(html! {
        @if !visit.members.is_empty() {
            .chips { span.soft { "Done by" } @for member in &visit.members { button.quiet name="by" value=(member.name) { (member.name) } } }
        }
    });
    html! {
        li.row {
            (tick(visit, chore))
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
    }
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let (due, later): (Vec<Chore>, Vec<Chore>) = Chore::open(home)?
        .into_iter()
        .partition(|chore| chore.is_due(home.today()));
    let record = chores::get(home, Whose { for_member: None })?.fields;
    let most = record
        .tally
        .iter()
        .map(|share| share.done)
        .max()
        .unwrap_or(0);
    let add = visit
        .form(&CHANGE, "/")
        .with("op", "add")
        .held("repeat", Some("never"));
    Ok(html! {
        div data-live {
            (heading("Chores", "", html! {}))
            (add.adder("Add a chore", html! {
                (add.text("name", "Chore").example("take out the bins").needed())
                (fields(visit, &add, &Chore::default()))
                .buttons { (add.submit("Add chore")) }
            }))
            .two {
                div {
                    section.card {
                        @if due.is_empty() && later.is_empty() { (empty(Icon::Chores, "No chores yet", "Add one, say who takes turns, and Steward keeps track.")) }
                        @else { h2 { "To do" } @if due.is_empty() { p.soft { "All done for today." } } }
                        ul.rows { @for chore in &due { (row(visit, chore)) } }
                    }
                    @if !later.is_empty() { section.card { h2 { "Later" } ul.rows { @for chore in &later { (row(visit, chore)) } } } }
                }
                @if !record.tally.is_empty() {
                    section.card {
                        h2 { "The last 30 days" }
                        ul.rows {
                            @for share in &record.tally {
                                li.row { (parts::avatar(&share.member)) .grow { .spread { b { (share.member) } span { (share.done) " done" } } (charts::bar(share.done as f64, most as f64, false)) } }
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
