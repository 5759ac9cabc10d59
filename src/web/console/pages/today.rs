//! Today: what waits for approval, tonight's meal, the brief and what is due.

use super::{
    approvals, bills, calendar, chores, meals, missed, notifications, prelude::*, reminders, start,
};
use crate::home::{
    brief::{self, Source},
    calendar::reminders::coming,
    household::{FailedJob, settings::Detail},
    meals::{Meal, Slot},
    money::Bill,
    pantry::PantryItem,
};

pub static PAGE: Page = Page {
    path: "/",
    title: "Today",
    menu: Menu::Tab(Icon::Sun),
    audience: Audience::Everyone,
    show: Show::Own(|visit| Box::pin(show(visit))),
    forms: &[],
};

async fn show(visit: &Visit) -> Result<Markup> {
    let waiting = if visit.is_adult() {
        approvals::waiting(visit, 3).await?
    } else {
        html! {}
    };
    let docs = [
        Doc::Meals,
        Doc::Photos,
        Doc::Pantry,
        Doc::Habits,
        Doc::List,
        Doc::Chores,
        Doc::Reminders,
        Doc::Bills,
        Doc::Events,
        Doc::Calendars,
    ];
    let day = visit.read(&docs, |home| day(visit, home)).await?;
    let greeting = match visit.now.hour() {
        4..12 => "Good morning",
        12..17 => "Good afternoon",
        _ => "Good evening",
    };
    let name = visit
        .session
        .holder
        .member()
        .map_or(String::new(), |name| format!(", {name}"));
    Ok(html! {
        div data-live {
            (heading(&format!("{greeting}{name}"), &visit.now.strftime("%A, %B %-d").to_string(), html! {}))
            (super::device::tell_steward(visit).await?)
            (waiting)
            (notifications::trouble(visit, false).await?)
            (day)
        }
    })
}

fn tonight(visit: &Visit, home: &Household) -> Result<Markup> {
    let Some(meal) = Meal::on(home, home.today(), Slot::Dinner)? else {
        return Ok(html! {
            section.card {
                h2 { "Tonight" }
                (empty(Icon::Meal, "No dinner is planned", "Plan the week, and Steward works out what to buy."))
                .buttons { a.button.quiet href=(meals::PAGE.path) { "Go to Meals" } }
            }
        });
    };
    let recipe = meal.main.read_recipe(home, meal.guests)?;
    Ok(html! {
        section.card.hero {
            (meals::picture(home, &meal, recipe.as_ref(), super::photo::Size::Large)?)
            div {
                p.eyebrow { "Tonight" }
                h2 { (meals::link(&meal, &meal.main)) }
                (meals::other_dishes(&meal))
                p.soft { (meals::facts(&meal, recipe.as_ref())) }
                (parts::allergy_warnings(visit, &Meal::allergies(home, std::slice::from_ref(&meal))?))
                @if visit.is_adult() && !meal.cooked {
                    .buttons {
                        @if meal.takes_ingredients() { a.button.quiet href=(super::kitchen::PAGE.path) { (Icon::Flame) "Cook" } }
                        (meals::cooked(visit, &meal))
                        @if meal.takes_ingredients() { a.button href=(super::ingredients::PAGE.path) { "Check ingredients" } }
                    }
                }
            }
        }
    })
}

fn day(visit: &Visit, home: &Household) -> Result<Markup> {
    let today = home.today();
    let mut coming = coming(home, 1)?;
    coming.retain(|(_, reminder)| visit.may_see_reminder(reminder));
    let mut events = calendar::events_for(visit, home, today, dates::plus_days(today, 1))?;
    events.retain(|event| event.end >= home.now);
    let pressing = if visit.is_adult() {
        Bill::pressing(home)?
    } else {
        Vec::new()
    };
    let is_new = visit.members.is_empty()
        || (home.count::<PantryItem>()? == 0
            && home
                .dated::<Meal>(today, dates::plus_days(today, 7))?
                .is_empty());
    let mut brief = brief::sections(home, Detail::Standard, &[])?;
    // The rest of the brief is on this page in full.
    brief.retain(|section| {
        matches!(
            section.source,
            Source::Pantry | Source::Groceries | Source::Meals
        )
    });
    let chore_card = html! { section.card { h2 { "Chores" } (chores::todays_rows(visit, home, chores::plain_row)?) } };
    let is_a_childs = visit.child().is_some();
    Ok(html! {
        @if visit.is_adult() {
            @for failed in FailedJob::recent(home)?.iter().take(10) {
                p.warning { (Icon::Warning) span { b { (parts::day(failed.date, today)) ": " } (failed.text) } }
            }
        }
        @for warning in crate::home::events::Subscription::warnings(home)?.iter().filter(|_| visit.is_adult()) {
            p.warning { (Icon::Warning) span { (warning) " " a href=(super::calendars::PAGE.path) { "See why" } } }
        }
        @if is_a_childs { (chore_card) }
        @if is_new && visit.is_adult() {
            ul.card.rows { (parts::link_row(start::PAGE.path, Icon::Sun, "Finish setting up", "A few short steps to your first shopping list.")) }
        }
        .two {
            div {
                @if !events.is_empty() {
                    section.card {
                        h2 { "On the calendar" }
                        ul.agenda { @for event in events.iter().take(10) { (calendar::event_row(visit, event, &speech::capitalized(&event.when(today)))) } }
                    }
                }
                (tonight(visit, home)?)
                section.card {
                    h2 { "In brief" }
                    @if brief.is_empty() { p.soft { "All is quiet: nothing is planned, low or to buy." } }
                    ul.rows {
                        @for section in &brief {
                            @let (page, icon) = match section.source {
                                Source::Meals => (&meals::PAGE, Icon::Meal),
                                Source::Pantry => (&super::pantry::PAGE, Icon::Jar),
                                _ => (&super::shopping::PAGE, Icon::Basket),
                            };
                            li { a.row href=(page.path) { span.medal { (icon) } span.grow { (section.text) } (Icon::Right) } }
                        }
                    }
                }
            }
            div {
                @if !is_a_childs { (chore_card) }
                section.card {
                    h2 { "Coming up" }
                    @if coming.is_empty() && pressing.is_empty() { p.soft { "Nothing is due soon." } }
                    ul.rows {
                        @for (at, reminder) in coming.iter().take(10) { li.row { (reminders::line(visit, at, reminder)) } }
                        @for bill in &pressing { li.row { (bills::line(visit, bill)) } }
                    }
                    @if visit.is_adult() { .chips { a href=(missed::PAGE.path) { "What did I miss?" } } }
                }
            }
        }
    })
}
