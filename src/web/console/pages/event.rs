//! Adding an event, and changing one or all of its occurrences.

use jiff::civil::Date;

use super::{calendar, prelude::*};
use crate::home::events::{
    Event, Occurrence,
    event_edits::{EventEdit, Op},
};

pub static PAGE: Page = Page {
    path: "/calendar/event",
    title: "Event",
    menu: Menu::Under("/calendar"),
    audience: Audience::Adults,
    show: Show::Home(&[Doc::Events], show),
    forms: &[&CHANGE],
};

const REMINDERS: [(&str, &str); 8] = [
    ("-1", "None"),
    ("0", "At the start"),
    ("15", "15 minutes before"),
    ("30", "30 minutes before"),
    ("60", "An hour before"),
    ("120", "2 hours before"),
    ("1440", "A day before"),
    ("10080", "A week before"),
];

static CHANGE: Form = Form::for_adults("event", |visit, typed| {
    let mut edit = EventEdit {
        op: typed.needed_choice("op")?,
        title: typed.needed_name("title")?,
        date: typed.string("occurrence"),
        ..EventEdit::default()
    };
    if matches!(edit.op, Op::Add | Op::Edit) {
        read_times(typed, &mut edit)?;
        edit.new_title = typed.name("new-title")?;
    }
    if matches!(edit.op, Op::Add | Op::Edit) && edit.date.is_none() {
        edit.members = strings(typed.all("member"));
        edit.location = Some(typed.raw("location").to_owned());
        edit.remind_minutes = typed.raw("remind").parse().ok();
    }
    // The week that shows it, so that the change can be seen.
    let day = typed.text("day").and_then(|day| day.parse::<Date>().ok());
    let is_this_week = |day: &Date| (0..7).contains(&dates::days_between(visit.today(), *day));
    let from = day
        .filter(|day| !is_this_week(day))
        .map(|day| day.to_string());
    let week = address(calendar::PAGE.path, &[("from", &from.unwrap_or_default())]);
    Ok(Call::edit(handles::EVENTS_UPDATE, edit).then(week))
});

/// Times that were left alone are not sent, so that saving a new title moves nothing.
fn read_times(typed: &Typed, edit: &mut EventEdit) -> Checked<()> {
    edit.repeat = typed.repeat("day")?;
    let is_changed = |name: &&str| typed.altered(name).is_some() || typed.is_cleared(name);
    if !["day", "starts", "ends", "last-day"].iter().any(is_changed) && edit.repeat.is_none() {
        return Ok(());
    }
    let day = typed.needed("day")?;
    let last_day = typed.text("last-day");
    (edit.start, edit.end) = match (typed.text("starts"), typed.text("ends")) {
        (None, None) => (
            Some(day.to_owned()),
            Some(last_day.unwrap_or(day).to_owned()),
        ),
        (None, Some(_)) => return typed.needed("starts").map(drop),
        // An event that is moved keeps its length, unless its end is changed too.
        (Some(from), _)
            if typed.text("was-starts").is_some()
                && !["ends", "last-day"].iter().any(is_changed) =>
        {
            (Some(format!("{day} {from}")), None)
        }
        (Some(from), to) => {
            let end = last_day.map(|last_day| format!("{last_day} {}", to.unwrap_or(from)));
            (Some(format!("{day} {from}")), end.or(to.map(str::to_owned)))
        }
    };
    Ok(())
}

pub fn address_of(one: &Occurrence) -> String {
    address(
        PAGE.path,
        &[
            ("id", &one.event_id),
            ("day", &one.start.date().to_string()),
        ],
    )
}

/// The fields for when it is, with what each holds.
struct Times([(&'static str, Option<String>); 4]);

impl Times {
    fn of(one: &Occurrence) -> Self {
        let clock =
            |time: &jiff::ZonedDateTime| (!one.all_day).then(|| time.strftime("%H:%M").to_string());
        let last_day = if one.all_day {
            one.last_day()
        } else {
            one.end.date()
        };
        let is_long =
            last_day != one.start.date() && (one.all_day || one.period().minutes >= 24 * 60);
        Self([
            ("day", Some(one.start.date().to_string())),
            ("last-day", is_long.then(|| last_day.to_string())),
            ("starts", clock(&one.start)),
            ("ends", clock(&one.end)),
        ])
    }

    fn held<'a>(&self, form: OnPage<'a>) -> OnPage<'a> {
        self.0
            .iter()
            .fold(form, |form, (name, value)| form.held(name, value.as_ref()))
    }

    fn fields(&self, form: &OnPage) -> Markup {
        let [(_, day), (_, last_day), (_, from), (_, to)] = &self.0;
        html! {
            (form.field(Kind::Date, "day", "Day").maybe(day.as_ref()).needed())
            (form.field(Kind::Date, "last-day", "Last day, if later").maybe(last_day.as_ref()))
            (form.field(Kind::Time, "starts", "From").maybe(from.as_ref()).hint("Blank for all day."))
            (form.field(Kind::Time, "ends", "To").maybe(to.as_ref()))
        }
    }
}

fn details(visit: &Visit, form: &OnPage, event: &Event) -> Markup {
    let minutes = event
        .remind_minutes
        .map_or("-1".to_owned(), |minutes| minutes.to_string());
    let own_label = format!(
        "{} before",
        speech::duration(event.remind_minutes.unwrap_or(0).into())
    );
    let is_unusual = REMINDERS.iter().all(|(value, _)| *value != minutes);
    let own = is_unusual.then_some((minutes.as_str(), own_label.as_str()));
    html! {
        (form.checks("member", "For", &visit.people(), &event.members))
        (form.repeat_editor(event.rules.first()))
        (form.select("remind", "Reminder", REMINDERS.into_iter().chain(own)).value(&minutes))
        (form.text("location", "Where").maybe(event.location.as_ref()).short())
    }
}

pub fn adding(visit: &Visit, day: Date) -> Markup {
    let form = visit.form(&CHANGE, "/").with("op", "add");
    let times = Times([
        ("day", Some(day.to_string())),
        ("last-day", None),
        ("starts", None),
        ("ends", None),
    ]);
    form.adder(
        "Add an event",
        html! {
            (form.text("title", "What").example("Dentist").needed())
            (times.fields(&form))
            (details(visit, &form, &Event::default()))
            .buttons { (form.submit("Add event")) }
        },
    )
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let gone =
        || Error::not_found("That event is no longer on that day. Look at the calendar again.");
    let event = home.get::<Event>(visit.query.raw("id"))?.ok_or_else(gone)?;
    let day = home.date_or_today(visit.query.text("day"))?;
    let mut of_the_day = event.occurrences(day, day, home.now.time_zone());
    of_the_day.sort_by_key(|one| one.start.date() != day);
    let one = of_the_day.into_iter().next().ok_or_else(gone)?;
    let about = |key: &str| {
        visit
            .form(&CHANGE, key)
            .about_this(&event.id, &event)
            .with("title", &event.title)
    };

    let times = Times::of(&one);
    let this = times.held(about("this")).with("occurrence", day);
    // The series is shown from its first day, whatever has become of that one.
    let first_day = event.first.start.date();
    let plain = Event {
        id: event.id.clone(),
        first: event.first,
        zone: event.zone.clone(),
        ..Event::default()
    };
    let around = (
        dates::plus_days(first_day, -1),
        dates::plus_days(first_day, 1),
    );
    let first = plain
        .occurrences(around.0, around.1, home.now.time_zone())
        .pop();
    let all_times = Times::of(first.as_ref().unwrap_or(&one));
    let all = all_times.held(about("all"));
    let repeats = event
        .repeat_in_words()
        .map(|words| format!(" · Repeats {words}"));
    let lead = speech::capitalized(&one.when(home.today())) + &repeats.unwrap_or_default();
    Ok(html! {
        (parts::back(calendar::PAGE.path, "Calendar"))
        (heading(&one.title, &lead, html! {}))
        .two {
            @if event.repeats() {
                section.card {
                    h2 { "Only this one" }
                    (this.around(html! {
                        (this.text("new-title", "What").value(&one.title).needed())
                        (times.fields(&this))
                        .buttons { (this.op("edit", "main", "Save this one")) (this.op("skip", "quiet", "Skip it")) }
                    }))
                }
            }
            section.card {
                @if event.repeats() { h2 { "All of them" } }
                (all.around(html! {
                    (all.text("new-title", "What").value(&event.title).needed())
                    (all_times.fields(&all))
                    (details(visit, &all, &event))
                    .buttons {
                        (all.op("edit", "main", if event.repeats() { "Save all" } else { "Save" }))
                        (all.op("remove", "danger", if event.repeats() { "Remove all" } else { "Remove" }))
                    }
                }))
            }
        }
    })
}
