//! Reminders, each at its next time.

use jiff::{Timestamp, ZonedDateTime};

use super::{notifications, prelude::*};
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
    menu: Menu::Item(Icon::Clock),
    audience: Audience::Adults,
    show: Show::Own(|visit| Box::pin(show(visit))),
    forms: &[&CHANGE],
};

static CHANGE: Form = Form::for_adults("reminder", |_, typed| {
    let is_skipping = typed.raw("op") == "skip";
    let mut edit = ReminderEdit {
        op: if is_skipping {
            Op::Cancel
        } else {
            typed.needed_choice("op")?
        },
        text: typed.needed_string("text")?,
        for_member: typed.string("whose"),
        ..ReminderEdit::default()
    };
    match edit.op {
        Op::Add | Op::Edit => {
            edit.repeat = typed.repeat("day")?;
            edit.for_member = typed.string("who");
            edit.new_text = typed.string("words");
            // A repeat counts from its first day, so "the 31st" must not become the 28th by being
            // edited in February.
            let is_moved = typed.altered("day").is_some() || edit.repeat.is_some();
            let day = match typed.text("first") {
                Some(first) if !is_moved => first,
                _ => typed.needed("day")?,
            };
            let at = format!("{day}T{}", typed.needed("time")?);
            edit.at = (is_moved || typed.altered("time").is_some()).then_some(at);
        }
        Op::Snooze => edit.minutes = Some(60),
        Op::Cancel if !is_skipping => {}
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
            .map(|repeat| speech::capitalized(&repeat.spoken())),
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
        (form.repeat_editor(reminder.and_then(|reminder| reminder.repeat.as_ref())))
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
    // The editor is about the series, which a snooze does not move.
    let mut own_times = reminder.scheduled(visit.now.timestamp() - STALE, visit.now.time_zone());
    let usual = if is_snoozed { own_times.next() } else { None };
    let usual = usual.as_ref().unwrap_or(at);
    let form = about(&reminder.key())
        .held("day", Some(usual.date()))
        .held("time", Some(usual.strftime("%H:%M")))
        .with("first", first);
    html! {
        li.row {
            (line(visit, at, reminder))
            // With tomorrow's under the same finger, a second tap would silence it.
            @if reminder.repeat.is_none() || is_snoozed || at.date() <= visit.today() {
                (about(&format!("/{}", reminder.key())).with("op", "done").button("quiet", "Done", &reminder.text))
            }
            (form.editor(&reminder.text, html! {
                (form.text("words", "Remind us to").value(&reminder.text).needed())
                (fields(visit, &form, usual, Some(reminder)))
                .buttons {
                    (form.op("edit", "main", "Save"))
                    @if *at <= visit.now || is_snoozed { (form.op("snooze", "quiet", "Snooze an hour")) }
                    @if reminder.repeat.is_some() && !is_snoozed { (form.op("skip", "quiet", "Skip this one")) }
                    (form.op("cancel", "danger", if reminder.repeat.is_some() { "Cancel all" } else { "Cancel it" }))
                }
            }))
        }
    }
}

async fn show(visit: &Visit) -> Result<Markup> {
    Ok(html! {
        (heading("Reminders", "", html! {}))
        (notifications::trouble(visit, true).await?)
        (visit.read(&[Doc::Reminders], |home| listed(visit, home)).await?)
    })
}

fn listed(visit: &Visit, home: &Household) -> Result<Markup> {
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
