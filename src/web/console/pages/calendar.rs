//! One week on one screen: events, dinners, chores and bills, coloured by member.

use jiff::civil::Date;

use super::{bills, calendars, chores, event, meals, prelude::*};
use crate::{
    home::{
        calendar::agenda,
        events::{Occurrence, Subscription, occurrences},
        family::{Chore, chores::RepeatFrom},
        meals::{Meal, Slot},
        money::Bill,
    },
    values::times,
};

pub static PAGE: Page = Page {
    path: "/calendar",
    title: "Calendar",
    menu: Menu::Tab(Icon::Calendar),
    audience: Audience::Everyone,
    show: Show::Home(
        &[
            Doc::Events,
            Doc::Calendars,
            Doc::Meals,
            Doc::Chores,
            Doc::Bills,
        ],
        show,
    ),
    forms: &[],
};

const EVENTS_SHOWN_A_DAY: usize = 30;

/// Those that this visitor may see.
pub fn events_for(
    visit: &Visit,
    home: &Household,
    from: Date,
    to: Date,
) -> Result<Vec<Occurrence>> {
    let mut events = occurrences::between(home, from, to)?;
    events.retain(|event| visit.child().is_none_or(|name| event.involves(name)));
    Ok(events)
}

/// A colour alone would say nothing to some people, so the names stand beside it.
pub fn event_row(visit: &Visit, one: &Occurrence, when: &str) -> Markup {
    let tint = match one.members.as_slice() {
        [name] => parts::member_tint(visit, name),
        _ => "shared".to_owned(),
    };
    let members = speech::some(&one.members, usize::MAX);
    let facts = [Some(&members), one.location.as_ref(), one.calendar.as_ref()]
        .into_iter()
        .flatten();
    let facts: Vec<&str> = facts
        .map(String::as_str)
        .filter(|fact| !fact.is_empty())
        .collect();
    let content = html! { small { (when) } b { (one.title) } @if !facts.is_empty() { small { (facts.join(" · ")) } } };
    html! {
        li class={ "event " (tint) } {
            @if visit.is_adult() && one.calendar.is_none() { a href=(event::address_of(one)) { (content) } } @else { div { (content) } }
        }
    }
}

fn hours_on(one: &Occurrence, day: Date) -> String {
    let (start, end) = (times::clock(&one.start), times::clock(&one.end));
    match (one.start.date() == day, one.last_day() == day) {
        _ if one.all_day => "All day".to_owned(),
        (true, true) if one.start == one.end => start,
        (true, true) => format!("{start} to {end}"),
        (true, false) => format!("From {start}"),
        (false, true) => format!("Until {end}"),
        (false, false) => "All day".to_owned(),
    }
}

/// Each day on which a chore comes up, with whose turn it will be if every turn is taken in order.
fn chore_days(chore: &Chore, today: Date, last: Date) -> Vec<(Date, Option<String>)> {
    let Some(due) = chore.due else {
        return Vec::new();
    };
    let repeat = chore
        .repeat
        .as_ref()
        .filter(|_| chore.repeat_from == RepeatFrom::Due);
    let days = agenda::days(due.max(today), repeat, due.max(today), last);
    let later_turns = chore
        .queue_after(None)
        .into_iter()
        .cycle()
        .map(Some)
        .chain(std::iter::repeat(None));
    days.into_iter()
        .zip([chore.assignee.clone()].into_iter().chain(later_turns))
        .collect()
}

fn small_row(page: &Page, icon: Icon, content: Markup) -> Markup {
    html! { li.note { a href=(page.path) { (icon) span { (content) } } } }
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let today = home.today();
    let first = home.date_or_today(visit.query.text("from"))?;
    let last = dates::plus_days(first, 6);
    let who = visit
        .child()
        .map(String::as_str)
        .or(visit.query.text("who"));
    let mut events = events_for(visit, home, first, last)?;
    events.retain(|event| who.is_none_or(|name| event.involves(name)));
    let mut dinners = Meal::between(home, first, last)?;
    dinners.retain(|meal| meal.slot == Slot::Dinner && !meal.skipped);
    let mut turns = Vec::new();
    for chore in Chore::open(home)? {
        let days = chore_days(&chore, today, last).into_iter();
        let shown = days.filter(|(day, turn)| {
            *day >= first
                && who
                    .zip(turn.as_deref())
                    .is_none_or(|(who, turn)| who == turn)
        });
        turns.extend(shown.map(|(day, turn)| (day, chore.name.clone(), turn)));
    }
    let mut payments = Vec::new();
    for bill in home
        .all::<Bill>()?
        .into_iter()
        .filter(|_| visit.is_adult() && who.is_none())
    {
        let days = agenda::days(bill.due, bill.repeat.as_ref(), bill.due, last).into_iter();
        payments.extend(days.map(|day| {
            (
                day,
                format!("{}, {}", speech::capitalized(&bill.name), bill.amount),
            )
        }));
    }
    let link = |from: Date, who: Option<&str>| {
        let from = if from == today {
            String::new()
        } else {
            from.to_string()
        };
        address(
            PAGE.path,
            &[
                ("from", &from),
                (
                    "who",
                    who.filter(|_| visit.child().is_none()).unwrap_or_default(),
                ),
            ],
        )
    };
    let label = format!(
        "{} to {}",
        first.strftime("%b %-d"),
        last.strftime("%b %-d")
    );
    let actions = html! { @if visit.is_adult() { a.button.quiet href=(calendars::PAGE.path) { "Other calendars" } } };
    Ok(html! {
        div.wide data-live {
            (heading("Calendar", "", actions))
            @for warning in Subscription::warnings(home)? { p.warning { (Icon::Warning) span { (warning) } } }
            (event::adding(visit, first))
            (parts::stepper("week", &link(dates::plus_days(first, -7), who), &label, &link(dates::plus_days(first, 7), who)))
            @if visit.child().is_none() && visit.members.len() > 1 {
                .chips.people {
                    a href=(link(first, None)) aria-current=[who.is_none().then_some("true")] { "Everyone" }
                    @for member in &visit.members {
                        a href=(link(first, Some(&member.name))) aria-current=[(who == Some(&member.name)).then_some("true")] {
                            span class={ "dot " (parts::member_tint(visit, &member.name)) } {} (member.name)
                        }
                    }
                }
            }
            .seven-days { @for day in dates::each_day(first, last) {
                @let of_the_day: Vec<&Occurrence> = events.iter().filter(|event| event.touches(day, day)).collect();
                section.today[day == today] {
                    h2 { (if day == today { "Today".to_owned() } else { day.strftime("%a").to_string() }) " " span { (day.day()) } }
                    ul.agenda {
                        @for one in of_the_day.iter().take(EVENTS_SHOWN_A_DAY) { (event_row(visit, one, &hours_on(one, day))) }
                        @if of_the_day.len() > EVENTS_SHOWN_A_DAY { li { small { "And " (of_the_day.len() - EVENTS_SHOWN_A_DAY) " more" } } }
                        @for meal in dinners.iter().filter(|meal| meal.date == day) { (small_row(&meals::PAGE, Icon::Meal, html! { (speech::capitalized(&meal.name())) })) }
                        @for (_, name, turn) in turns.iter().filter(|(own, ..)| *own == day) {
                            (small_row(&chores::PAGE, Icon::Chores, html! {
                                (speech::capitalized(name))
                                @if let Some(turn) = turn { " " span class={ "pill " (parts::member_tint(visit, turn)) } { (turn) } }
                            }))
                        }
                        @for (_, payment) in payments.iter().filter(|(own, _)| *own == day) { (small_row(&bills::PAGE, Icon::Receipt, html! { (payment) })) }
                    }
                }
            } }
        }
    })
}
