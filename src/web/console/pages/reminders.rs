//! Reminders, each at its next time.

use jiff::{Timestamp, ZonedDateTime};

use super::prelude::*;
use crate::{
    home::calendar::{
        Reminder,
        reminder_edits::{Op, ReminderEdit},
        reminders::STALE,
    },
    values::times,
};

pub static PAGE: Page = Page {
    path: "/reminders",
    title: "Reminders",
    menu: Menu::Item(Icon::Bell),
    audience: Audience::Adults,
    show: Show::Home(&[Doc::Reminders], show),
    forms: &[&CHANGE],
};

static CHANGE: Form = Form::for_adults("reminder", |_, typed| {
    let mut edit = ReminderEdit {
        op: typed.needed_choice("op")?,
        text: typed.needed_string("text")?,
        for_member: typed.string("whose"),
        ..ReminderEdit::default()
    };
    match edit.op {
        Op::Add | Op::Edit => {
            // A repeat counts from its first day, so "the 31st" must not become the 28th by being
            // edited in February.
            let is_moved = typed.altered("day").or(typed.altered("repeat")).is_some();
            let day = match typed.text("first") {
                Some(first) if !is_moved => first,
                _ => typed.needed("day")?,
            };
            edit.at = Some(format!("{day}T{}", typed.needed("time")?));
            edit.repeat = typed.string("repeat");
            edit.for_member = typed.string("who");
        }
        Op::Snooze => edit.minutes = Some(60),
        Op::Done | Op::Cancel => edit.at = typed.string("occurrence"),
    }
    Ok(Call::edit(handles::REMINDERS_UPDATE, edit).blaming("time"))
});

pub fn line(visit: &Visit, at: &ZonedDateTime, reminder: &Reminder) -> Markup {
    let facts = [
        Some(speech::capitalized(
            times::spoken(at, visit.today()).trim_start_matches("on "),
        )),
        reminder.member.as_ref().map(|name| format!("For {name}")),
        reminder
            .repeat
            .as_ref()
            .map(|repeat| speech::capitalized(repeat.spoken())),
    ];
    html! {
        span.medal { (Icon::Bell) }
        .grow { b { (speech::capitalized(&reminder.text)) } small { (facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")) } }
    }
}

fn fields(visit: &Visit, form: &OnPage, at: &ZonedDateTime, reminder: Option<&Reminder>) -> Markup {
    let member = reminder.and_then(|reminder| reminder.member.as_ref());
    html! {
        (form.field(Kind::Date, "day", "Day").value(at.date()).needed())
        (form.field(Kind::Time, "time", "Time").maybe(reminder.map(|_| at.strftime("%H:%M"))).needed())
        (form.select("repeat", "Repeats", REPEATS).maybe(reminder.and_then(|reminder| reminder.repeat.as_ref()).map(|repeat| &repeat.rule)))
        (form.select("who", "For", [("everyone", "Everyone")].into_iter().chain(visit.people())).maybe(member))
    }
}

fn row(visit: &Visit, at: &ZonedDateTime, reminder: &Reminder) -> Markup {
    let is_snoozed = reminder.snoozed_until == Some(at.timestamp());
    let about = |key: &str| {
        (visit
            .form(&CHANGE, key)
            .about_this(&reminder.key(), reminder)
            .with("text", &reminder.text))
        .with("whose", reminder.member.as_deref().unwrap_or_default())
        .with(
            "occurrence",
            if is_snoozed {
                String::new()
            } else {
                times::rfc3339(at)
            },
        )
    };
    let rule = reminder.repeat.as_ref().map(|repeat| &repeat.rule);
    let first = rule
        .map(|_| reminder.at.date().to_string())
        .unwrap_or_default();
    let form = about(&reminder.key())
        .held("day", Some(at.date()))
        .held("repeat", rule)
        .with("first", first);
    html! {
        li.row {
            (line(visit, at, reminder))
            (about(&format!("/{}", reminder.key())).with("op", "done").button("quiet", "Done", &reminder.text))
            (form.editor(&reminder.text, html! {
                (fields(visit, &form, at, Some(reminder)))
                .buttons {
                    (form.op("edit", "main", "Save"))
                    @if *at <= visit.now || is_snoozed { (form.op("snooze", "quiet", "Snooze an hour")) }
                    (form.op("cancel", "danger", "Cancel it"))
                }
            }))
        }
    }
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let next = |reminder: Reminder| {
        Some((
            reminder
                .occurrences(
                    home.now.timestamp() - STALE,
                    Timestamp::MAX,
                    home.now.time_zone(),
                    1,
                )
                .pop()?,
            reminder,
        ))
    };
    let mut all: Vec<_> = home
        .all::<Reminder>()?
        .into_iter()
        .filter_map(next)
        .collect();
    all.sort_by(|one, other| one.0.cmp(&other.0));
    let (rung, coming) = all.split_at(all.partition_point(|(at, _)| *at <= home.now));
    let add = visit.form(&CHANGE, "/").with("op", "add");
    Ok(html! {
        (heading("Reminders", "", html! {}))
        (add.adder("Add a reminder", html! {
            (add.text("text", "Remind us to").example("call Grandma").needed())
            (fields(visit, &add, &home.now, None))
            .buttons { (add.submit("Set reminder")) }
        }))
        @if all.is_empty() { section.card { (empty(Icon::Bell, "No reminders", "Set one here, or ask your assistant.")) } }
        @for (title, reminders) in [("Due now", rung), ("Coming up", coming)].into_iter().filter(|(_, reminders)| !reminders.is_empty()) {
            section.card { h2 { (title) } ul.rows { @for (at, reminder) in reminders { (row(visit, at, reminder)) } } }
        }
    })
}
