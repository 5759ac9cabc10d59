//! The calendars that the household subscribes to.

use super::{calendar, import, prelude::*};
use crate::{home::events::Subscription, jobs::calendars, values::times};

pub static PAGE: Page = Page {
    path: "/calendar/others",
    title: "Other calendars",
    menu: Menu::Under("/calendar"),
    audience: Audience::Adults,
    show: Show::Own(|visit| Box::pin(show(visit))),
    forms: &[&SUBSCRIBE, &UNSUBSCRIBE],
};

static SUBSCRIBE: Form = Form::own("subscribe", |visit, typed, _| {
    Box::pin(subscribe(visit, typed))
});
static UNSUBSCRIBE: Form = Form::own("unsubscribe", |visit, typed, _| {
    Box::pin(unsubscribe(visit, typed))
});

const WHERE_TO_LOOK: [(&str, &str); 4] = [
    (
        "Google",
        "Settings, your calendar, Integrate calendar, “Secret address in iCal format”.",
    ),
    (
        "iCloud",
        "In Calendar, share the calendar as a Public Calendar and copy its link.",
    ),
    (
        "Outlook",
        "Settings, Calendar, Shared calendars, Publish a calendar, the ICS link.",
    ),
    (
        "A school or a club",
        "Look for “Subscribe”, “iCal” or “ICS”, and copy the link.",
    ),
];

async fn subscribe(visit: &Visit, typed: &Typed) -> Checked<Posted> {
    let (name, address) = (typed.needed_name("name")?, typed.needed("address")?);
    let members = strings(typed.all("member")).unwrap_or_default();
    let said = calendars::subscribe(visit.guard(), &visit.caller, &name, address, members).await;
    Ok(Posted::Said(Flash::saying(
        said.map_err(|error| Fault::at("address", error))?,
    )))
}

async fn unsubscribe(visit: &Visit, typed: &Typed) -> Checked<Posted> {
    let name = typed.needed("name")?;
    let key = Subscription::key_for(name);
    let said = match visit
        .read(&[Doc::Calendars], |home| home.get::<Subscription>(&key))
        .await?
    {
        Some(_) => calendars::unsubscribe(visit.guard(), &visit.caller, name).await?,
        None => "That calendar is gone.".to_owned(),
    };
    Ok(Posted::Said(Flash::saying(said)))
}

async fn show(visit: &Visit) -> Result<Markup> {
    let all = visit
        .read(&[Doc::Calendars], |home| home.all::<Subscription>())
        .await?;
    let checks = calendars::checks(&visit.guard().admit(&visit.caller, &[]).await?).await?;
    let form = visit.form(&SUBSCRIBE, "");
    Ok(html! {
        (parts::back(calendar::PAGE.path, "Calendar"))
        (heading(PAGE.title, "Steward reads them every hour, and never changes them.", html! {}))
        @if !all.is_empty() {
            ul.card.rows { @for calendar in &all {
                li.row {
                    .grow {
                        b { (calendar.name) }
                        small {
                            (speech::count(calendar.event_count, "event"))
                            @if !calendar.members.is_empty() { " · For " (speech::list(&calendar.members)) }
                            @if let Some(read) = checks.get(&calendar.key()).and_then(|check| check.read) { " · Last read " (visit.when(&times::utc(read))) }
                        }
                        @if let Some(trouble) = &calendar.trouble { small.late { "Out of date. " (trouble.why) } }
                    }
                    (visit.form(&UNSUBSCRIBE, &calendar.key()).with("name", &calendar.name).button("danger", "Remove", &calendar.name))
                }
            } }
        }
        .two {
            section.card {
                h2 { "Subscribe" }
                (form.around(html! {
                    (form.text("name", "What to call it").example("School").needed())
                    (form.field(Kind::Secret, "address", "Its address").hint("It is kept encrypted, and is never shown again.").needed())
                    (form.checks("member", "Whose it is", &visit.people(), &[]))
                    .buttons { (form.submit("Subscribe")) }
                }))
            }
            section.card {
                h2 { "Where to find the address" }
                ul.rows.plain { @for (program, steps) in WHERE_TO_LOOK { li { b { (program) } small { (steps) } } } }
                .buttons { a.button.quiet href=(import::PAGE.path) { "Import a file instead" } }
            }
        }
    })
}
