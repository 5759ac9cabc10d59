//! `events_update`.

use jiff::civil::{Date, DateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Event, Occurrence,
    event::{DAY_MINUTES, Exception, Period},
    importing, occurrences,
};
use crate::{
    home::{
        family::Member,
        household::{Edits, Household, NoFields},
    },
    values::{
        Error, Result, dates, error::required, hash, limits, repeat::Repeat, speech, text, times,
        work,
    },
};

const USUAL_MINUTES: i64 = 60;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Add,
    Edit,
    Skip,
    Remove,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EventEdit {
    pub op: Op,
    pub title: String,
    /// "friday 16:00"; a date alone is all day
    pub start: Option<String>,
    /// As start; a date alone is the last day
    pub end: Option<String>,
    /// daily, weekly, monthly, yearly, never or an RRULE
    pub repeat: Option<String>,
    /// Only the occurrence on this day
    pub date: Option<String>,
    pub members: Option<Vec<String>>,
    /// Before the start; -1 for none
    pub remind_minutes: Option<i64>,
    pub new_title: Option<String>,
    pub location: Option<String>,
}

pub fn update(home: &mut Household, input: Edits<EventEdit>) -> Result<NoFields> {
    limits::each_named_edit(
        input.edits,
        |edit| Some(&edit.title),
        |edit| apply(home, &edit),
    )?;
    importing::make_room(home)?;
    Ok(NoFields {})
}

fn apply(home: &mut Household, edit: &EventEdit) -> Result<()> {
    let title = text::name(&edit.title)?;
    let day = edit
        .date
        .as_deref()
        .map(|date| home.date(date))
        .transpose()?;
    if edit.op == Op::Add {
        return add(home, edit, title, day);
    }
    let event = pick(home, &title, day)?;
    let one = match day.filter(|_| event.repeats()) {
        Some(day) => Some(occurrence_on(home, &event, day)?),
        None if edit.op == Op::Skip && event.repeats() => {
            Some(required(event.next(&home.now), "the date to skip")?)
        }
        None => None,
    };
    match (edit.op, one) {
        (Op::Edit, Some(one)) => change_one(home, edit, event, &one),
        (Op::Edit, None) => change_all(home, edit, event, ("change", "changed")),
        (_, Some(one)) => skip(home, event, &one),
        (_, None) => {
            let what = match event.next(&home.now) {
                _ if event.repeats() => format!("{} and all its repeats", event.title),
                Some(next) => next.phrase(home.today()),
                None => event.title.clone(),
            };
            home.did(("take", "took"), what, "off the calendar");
            home.delete::<Event>(&event.id)
        }
    }
}

/// Of several with those words, the day tells which. Failing that, one that is over does not count.
fn pick(home: &Household, title: &str, day: Option<Date>) -> Result<Event> {
    if let Some(event) = home.pointed_at()? {
        return Ok(event);
    }
    let words = text::words(title);
    let has_the_words = |own: &str| {
        let own_words = text::words(own);
        text::key(own) == text::key(title)
            || (!words.is_empty() && words.iter().all(|word| own_words.contains(word)))
    };
    let mut found = home.all::<Event>()?;
    found.retain(|event| {
        let mut other_titles = event
            .exceptions
            .iter()
            .flat_map(|exception| &exception.title);
        // "Dentist for Sam" is how the event is spoken of.
        let spoken = format!("{} for {}", event.title, event.members.join(" "));
        let shares_a_word = text::words(&event.title)
            .iter()
            .any(|word| words.contains(word));
        has_the_words(&event.title)
            || (shares_a_word && has_the_words(&spoken))
            || other_titles.any(|own| has_the_words(own))
    });
    let mut prefer = |is_wanted: &dyn Fn(&Event) -> bool| {
        if found.iter().any(is_wanted) {
            found.retain(is_wanted);
        }
    };
    match day {
        Some(day) => prefer(&|event| !event.occurrences(day, day, home.now.time_zone()).is_empty()),
        None => prefer(&|event| event.extent().1 > home.today()),
    }
    prefer(&|event| text::key(&event.title) == text::key(title));
    if found.len() > 1 {
        let describe = |event: &Event| match event.next(&home.now) {
            Some(next) => next.phrase(home.today()),
            None => format!(
                "{} {}",
                event.title,
                dates::spoken(event.first.start.date(), home.today())
            ),
        };
        let matches: Vec<String> = found.iter().take(limits::PAGE).map(describe).collect();
        let message = format!(
            "That could be {}. Which day do you mean?",
            speech::choices(&matches)
        );
        return Err(Error::ambiguous(message, matches));
    }
    if let Some(event) = found.pop() {
        return day
            .map_or(Ok(()), |day| occurrence_on(home, &event, day).map(drop))
            .map(|()| event);
    }
    let first = day.unwrap_or(home.today());
    let coming = occurrences::between(home, first, dates::plus_days(first, 62))?;
    let mut subscribed = coming.into_iter().filter(|one| has_the_words(&one.title));
    Err(match subscribed.find_map(|one| one.calendar) {
        Some(calendar) => Error::invalid(format!(
            "That is on the calendar {calendar}, which I can only read. Change it there, and it will follow."
        )),
        None => text::missing(title, "on the calendar"),
    })
}

fn occurrence_on(home: &Household, event: &Event, day: Date) -> Result<Occurrence> {
    let mut found = event.occurrences(day, day, home.now.time_zone());
    found.sort_by_key(|occurrence| occurrence.start.date() != day);
    found.into_iter().next().ok_or_else(|| {
        let today = home.today();
        let advice = match event.next(&home.now) {
            Some(next) => format!("The next is {}.", next.when(today)),
            None => "Check the date.".to_owned(),
        };
        Error::not_found(format!(
            "There is no {} {}. {advice}",
            event.title,
            dates::spoken(day, today)
        ))
    })
}

/// By the household's clock. What the edit leaves out stays as in `old`, so a move keeps the length.
fn period_of(home: &Household, edit: &EventEdit, old: Period) -> Result<Period> {
    let mut period = old;
    if let Some(start) = &edit.start {
        let (start, all_day) = match (home.date(start), times::of_day(start)) {
            // "Move it to Friday" keeps its time, unless an end that is a date makes it all day.
            (Ok(day), _)
                if old.all_day || edit.end.as_ref().is_some_and(|end| home.date(end).is_ok()) =>
            {
                (day.into(), true)
            }
            (Ok(day), _) => (day.to_datetime(old.start.time()), false),
            (_, Ok(time)) => (old.start.date().to_datetime(time), false),
            _ => (times::parse(start, &home.now)?, false),
        };
        let minutes = match all_day {
            _ if all_day == old.all_day => old.minutes,
            true => DAY_MINUTES,
            false => USUAL_MINUTES,
        };
        period = Period {
            start,
            minutes,
            all_day,
        };
    }
    if let Some(end) = &edit.end {
        period.minutes = minutes_until(home, period, end)?;
    }
    Ok(period)
}

fn minutes_until(home: &Household, period: Period, end: &str) -> Result<i64> {
    let first_day = period.start.date();
    let end: DateTime = match (
        dates::parse_end(end, first_day, home.today()),
        times::of_day(end),
    ) {
        (Ok(last_day), _) => dates::plus_days(last_day, 1).into(),
        _ if period.all_day => {
            return Err(Error::invalid(
                "An event with an end time needs a start time too. Give both, or dates for both.",
            ));
        }
        // A party from nine until one ends the next day.
        (_, Ok(time)) => {
            dates::plus_days(first_day, (time < period.start.time()).into()).to_datetime(time)
        }
        _ => times::parse(end, &home.now)?,
    };
    let in_zone = |time| required(times::in_zone(time, home.now.time_zone()), "a real time");
    let minutes = match period.all_day {
        true => period.start.duration_until(end).as_mins(),
        false => in_zone(period.start)?
            .duration_until(&in_zone(end)?)
            .as_mins(),
    };
    if minutes < i64::from(period.all_day) {
        return Err(Error::invalid("That ends before it starts. Check the end."));
    }
    Ok(minutes)
}

impl Occurrence {
    /// By the household's clock.
    pub fn period(&self) -> Period {
        let minutes = match self.all_day {
            true => self.start.datetime().duration_until(self.end.datetime()),
            false => self.start.duration_until(&self.end),
        };
        Period {
            start: self.start.datetime(),
            minutes: minutes.as_mins(),
            all_day: self.all_day,
        }
    }
}

/// An imported event may keep the clock of another time zone.
fn by_its_own_clock(home: &Household, event: &Event, period: Period) -> Period {
    let zone = home.now.time_zone();
    match times::in_zone(period.start, zone) {
        Some(start) if !period.all_day && event.zone.is_some() => Period {
            start: start.with_time_zone(event.zone_or(zone)).datetime(),
            ..period
        },
        _ => period,
    }
}

/// Adding the same again changes what is there, and keeps whatever the edit does not mention.
fn add(home: &mut Household, edit: &EventEdit, title: String, day: Option<Date>) -> Result<()> {
    required(
        edit.start.as_ref().map(drop).or(day.map(drop)),
        "when it starts",
    )?;
    let whole_day = Period {
        start: day.unwrap_or(home.today()).into(),
        minutes: DAY_MINUTES,
        all_day: true,
    };
    let mut event = Event {
        title,
        first: period_of(home, edit, whole_day)?,
        ..Event::default()
    };
    set_repeat(home, &mut event, edit.repeat.as_deref())?;
    let members = edit
        .members
        .as_deref()
        .map(|names| Member::pick_all(home, names))
        .transpose()?;
    let is_the_same = |other: &Event| {
        other.first.start == event.first.start
            && text::key(&other.title) == text::key(&event.title)
            && members
                .as_ref()
                .is_none_or(|names| other.members.is_empty() || *names == other.members)
    };
    let on_that_day = home.all_holding::<Event>(&event.first.start.date().to_string())?;
    if let Some(known) = on_that_day.into_iter().find(is_the_same) {
        return change_all(home, edit, known, ("change", "changed"));
    }
    event.id = format!("{} {}", event.title, event.first.start);
    loop {
        event.id = hash::fingerprint(event.id.as_bytes())
            .chars()
            .take(16)
            .collect();
        if home.get::<Event>(&event.id)?.is_none() {
            break;
        }
    }
    set_details(home, &mut event, edit)?;
    announce(home, event, ("add", "added"))
}

/// The first occurrence is the first that the rule gives: "Tuesdays, from Monday" starts on Tuesday.
fn set_repeat(home: &Household, event: &mut Event, rule: Option<&str>) -> Result<()> {
    let Some(rule) = rule else {
        return Ok(());
    };
    event.rules.clear();
    if !Repeat::is_never(rule) {
        let zone = event.zone_or(home.now.time_zone());
        let repeat = Repeat::parse(rule, event.first.start, &zone)?;
        event.first.start = repeat.starting(repeat.from).next().unwrap_or(repeat.from);
        event
            .rules
            .push(Repeat::parse(rule, event.first.start, &zone)?);
    }
    Ok(())
}

fn set_details(home: &mut Household, event: &mut Event, edit: &EventEdit) -> Result<()> {
    if let Some(title) = &edit.new_title {
        event.title = text::name(title)?;
    }
    if let Some(names) = &edit.members {
        event.members = Member::pick_all(home, names)?;
    }
    if let Some(location) = &edit.location {
        event.location = text::optional_name(Some(location))?;
    }
    if let Some(minutes) = edit.remind_minutes {
        event.remind_minutes = u32::try_from(minutes.min(u32::MAX.into())).ok();
        if event.remind_minutes.is_some() {
            home.warn_if_nobody_is_reached()?;
        }
    }
    Ok(())
}

/// A weekly rule that names only the old day follows the event to its new one.
fn rule_after_moving(rule: &Repeat, start: DateTime) -> String {
    let code = |time: DateTime| {
        time.strftime("%^a")
            .to_string()
            .chars()
            .take(2)
            .collect::<String>()
    };
    let old_day = code(rule.from);
    if rule.weekday_codes() != [old_day.as_str()] {
        return rule.rule.clone();
    }
    rule.rule.replace(
        &format!("BYDAY={old_day}"),
        &format!("BYDAY={}", code(start)),
    )
}

fn change_all(
    home: &mut Household,
    edit: &EventEdit,
    mut event: Event,
    verb: (&'static str, &'static str),
) -> Result<()> {
    let before = event.clone();
    if edit.start.is_some() || edit.end.is_some() {
        let mut old = event.first;
        if let Some(start) =
            times::in_zone(old.start, &event.zone_or(home.now.time_zone())).filter(|_| !old.all_day)
        {
            old.start = start
                .with_time_zone(home.now.time_zone().clone())
                .datetime();
        }
        event.first = by_its_own_clock(home, &event, period_of(home, edit, old)?);
    }
    let moved_rule = event
        .rules
        .first()
        .filter(|_| event.first.start != before.first.start);
    let moved_rule = moved_rule.map(|rule| rule_after_moving(rule, event.first.start));
    set_repeat(
        home,
        &mut event,
        edit.repeat.as_deref().or(moved_rule.as_deref()),
    )?;
    if (event.first.start, &event.rules) != (before.first.start, &before.rules) {
        keep_exceptions_that_apply(&mut event);
    }
    set_details(home, &mut event, edit)?;
    if event == before {
        return Ok(());
    }
    announce(home, event, verb)
}

/// An exception is about a day, so it outlasts a change of the time of day.
fn keep_exceptions_that_apply(event: &mut Event) {
    let skipped_times = std::mem::take(&mut event.skipped_times);
    event
        .skipped_days
        .extend(skipped_times.iter().map(|time| time.date()));
    for exception in std::mem::take(&mut event.exceptions) {
        let day = exception.was.date();
        let usual = event
            .usual_periods(day, day)
            .into_keys()
            .find(|start| start.date() == day);
        let kept = usual
            .filter(|_| event.repeats())
            .map(|was| Exception { was, ..exception });
        event.exceptions.extend(kept);
    }
    if !event.repeats() {
        event.skipped_days.clear();
    }
}

fn save(home: &mut Household, mut event: Event) -> Result<()> {
    event.edited_on = Some(home.today());
    home.put(&event.id, &event)
}

fn announce(home: &mut Household, event: Event, verb: (&'static str, &'static str)) -> Result<()> {
    event.check()?;
    let today = home.today();
    let next = event.next(&home.now);
    let mut what = match &next {
        Some(next) if verb.0 == "add" => next.phrase(today),
        Some(next) => format!(
            "{} to {}",
            next.name(),
            next.when(today).trim_start_matches("on ")
        ),
        None => format!(
            "{} {}",
            event.title,
            dates::spoken(event.first.start.date(), today)
        ),
    };
    what.extend(
        event
            .repeat_in_words()
            .map(|words| format!(", repeating {words}")),
    );
    what.extend(event.remind_minutes.map(|minutes| match minutes {
        0 => ", with a reminder".to_owned(),
        _ => format!(
            ", with a reminder {} before",
            speech::duration(minutes.into())
        ),
    }));
    home.did(verb, what, "");
    home.in_short(speech::Gist::new("event", &event.title));
    match next {
        Some(next) if work::has_plenty() => mention_a_clash(home, &next)?,
        Some(_) => {}
        None => home.remark("That is in the past."),
    }
    save(home, event)
}

fn mention_a_clash(home: &mut Household, new: &Occurrence) -> Result<()> {
    let day = new.start.date();
    let clashes = |other: &Occurrence| {
        let is_for_the_same =
            new.members.is_empty() || new.members.iter().any(|name| other.involves(name));
        let overlaps = other.start < new.end && new.start < other.end;
        other.event_id != new.event_id
            && !other.all_day
            && !new.all_day
            && overlaps
            && is_for_the_same
    };
    if let Some(other) = occurrences::between(home, day, day)?
        .into_iter()
        .find(clashes)
    {
        let clash = format!(
            "overlaps {} at {}.",
            other.name(),
            times::clock(&other.start)
        );
        home.remark_on_one(
            format!("It {clash}"),
            format!("{} {clash}", speech::capitalized(&new.name())),
        );
    }
    Ok(())
}

fn change_one(
    home: &mut Household,
    edit: &EventEdit,
    mut event: Event,
    one: &Occurrence,
) -> Result<()> {
    let is_about_all = edit.repeat.is_some()
        || edit.members.is_some()
        || edit.remind_minutes.is_some()
        || edit.location.is_some();
    if is_about_all {
        return Err(Error::invalid(
            "One occurrence can have its own start, end and title. For anything else, leave out the date and change them all.",
        ));
    }
    let title = match &edit.new_title {
        Some(title) => text::name(title)?,
        None => one.title.clone(),
    };
    let period = period_of(home, edit, one.period())?;
    if period == one.period() && title == one.title {
        return Ok(());
    }
    let old = event
        .exceptions
        .iter()
        .position(|exception| exception.was == one.usual_start);
    let is_onward = old.is_some_and(|at| event.exceptions.remove(at).is_onward);
    event.exceptions.push(Exception {
        was: one.usual_start,
        period: by_its_own_clock(home, &event, period),
        title: Some(title).filter(|title| *title != event.title),
        is_cancelled: false,
        is_onward,
    });
    event.exceptions.sort_by_key(|exception| exception.was);
    event.check()?;
    let today = home.today();
    let day = period.start.date();
    let mut moved = event
        .occurrences(day, day, home.now.time_zone())
        .into_iter();
    let moved = required(
        moved.find(|own| own.usual_start == one.usual_start),
        "a real time",
    )?;
    let mut to = moved.when(today).trim_start_matches("on ").to_owned();
    if moved.title != one.title {
        to = moved.phrase(today);
    }
    home.did(
        ("change", "changed"),
        format!("{} to {to}", one.phrase(today)),
        "",
    );
    home.remark(if is_onward {
        "The later ones follow this one, as they did in the calendar that it came from."
    } else {
        "The others stay as they are."
    });
    mention_a_clash(home, &moved)?;
    save(home, event)
}

fn skip(home: &mut Household, mut event: Event, one: &Occurrence) -> Result<()> {
    let today = home.today();
    event.skipped_times.insert(one.usual_start);
    home.did(("skip", "skipped"), one.phrase(today), "");
    if let Some(next) = event.next(&home.now) {
        home.remark(format!("The next is {}.", next.when(today)));
    }
    save(home, event)
}
