//! What has happened since a day.

use super::prelude::*;
use crate::home::brief::missed;

pub static PAGE: Page = Page {
    path: "/missed",
    title: "What did I miss?",
    menu: Menu::Under("/"),
    audience: Audience::Adults,
    show: Show::Home(
        &[
            Doc::Events,
            Doc::Calendars,
            Doc::Reminders,
            Doc::Chores,
            Doc::Meals,
            Doc::Bills,
            Doc::Expenses,
        ],
        show,
    ),
    forms: &[],
};

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let today = home.today();
    let since = dates::parse_past(visit.query.text("since").unwrap_or("yesterday"), today)?;
    let sections = missed::sections(home, since)?;
    Ok(html! {
        (parts::back("/", "Today"))
        (heading(PAGE.title, &since.strftime("Since %A, %B %-d").to_string(), html! {}))
        .chips { @for day in (1..=7).rev().map(|back| dates::plus_days(today, -back)) {
            a href=(address(PAGE.path, &[("since", &day.to_string())])) aria-current=[(day == since).then_some("true")] { (day.strftime("%a")) }
        } }
        section.card {
            @if sections.is_empty() { p.soft { (missed::say(&sections)) } }
            ul.rows.plain { @for section in &sections { li { (section.text) } } }
            .buttons { a.button.quiet href=(super::activity::PAGE.path) { "Every change" } }
        }
    })
}
