//! The household's settings, the way to the other settings pages, and exports.

use crate::home::recipes::Photo;
use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use clap::ValueEnum;

use super::{access, import, people, policies, prelude::*};
use crate::{
    files::export::Part,
    home::{
        household::Settings,
        setup::settings_edits::{Changes, Clearable},
    },
    values::{
        money::Money,
        times::{GivenHours, Hours},
    },
    web::page::DeadEnd,
};

pub static PAGE: Page = Page {
    path: "/settings",
    title: "Settings",
    menu: Menu::Item(Icon::Gear),
    audience: Audience::Adults,
    show: Show::Home(&[], show),
    forms: &[&SAVE],
};

static SAVE: Form = Form::for_adults("settings", |visit, typed| {
    let hours = |from: &str, to: &str| -> Checked<GivenHours> {
        if typed.text(from).or(typed.text(to)).is_none() {
            return Ok(GivenHours {
                from: "00:00".into(),
                to: "00:00".into(),
            });
        }
        Ok(GivenHours {
            from: typed.needed_string(from)?,
            to: typed.needed_string(to)?,
        })
    };
    let changes = Changes {
        name: Some(typed.needed_name("name")?),
        timezone: Some(typed.needed_string("timezone")?),
        currency: Some(typed.needed_string("currency")?),
        unlock_by_pin: Some(typed.raw("pin") == "true"),
        measures: typed.choice("measures")?,
        brief: typed.choice("brief")?,
        place: typed.name("place")?,
        spend_cap: typed.money("cap", &visit.settings.currency)?,
        outing_budget: typed.money("outing", &visit.settings.currency)?,
        clear: Some(typed.cleared(&[
            ("place", Clearable::Place),
            ("cap", Clearable::SpendCap),
            ("outing", Clearable::OutingBudget),
        ])),
        quiet_hours: Some(hours("quiet-from", "quiet-to")?),
        curfew: Some(hours("curfew-from", "curfew-to")?),
        ..Changes::default()
    };
    Ok(Call::new(handles::SETTINGS_UPDATE, changes))
});

const EXPORTS: [(&str, &str); 4] = [
    ("backup", "Everything"),
    ("recipes", "Recipes"),
    ("pantry", "Pantry"),
    ("groceries", "Shopping list"),
];

pub async fn export(visit: Visit) -> Result<Response, DeadEnd> {
    if !visit.is_adult() {
        return Err(Error::forbidden(
            "Exports are for the household's adults. Ask one to sign in.",
        )
        .into());
    }
    let part = Part::from_str(visit.query.text("kind").unwrap_or("backup"), true);
    let part =
        part.map_err(|_| Error::invalid("There is no such export. Choose one under Settings."))?;
    let (name, kind) = part.file();
    let headers = [
        (header::CONTENT_TYPE, kind.to_owned()),
        (
            header::CONTENT_DISPOSITION,
            format!("attachment; filename=\"{name}\""),
        ),
    ];
    let text = part.text(visit.guard(), &visit.caller).await?;
    // Lambda sends 6 MB at most. Text shrinks well below that on the way, but photos do not.
    if crate::net::is_on_lambda()
        && visit
            .read(&[Doc::Photos], |home| home.count::<Photo>())
            .await?
            > 0
        && text.len() > 5 << 20
    {
        return Err(Error::limit("With its photos, this backup is too large to download here. Make it with “steward export”.").into());
    }
    Ok((headers, text + "\n").into_response())
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let settings = &home.settings;
    let form = visit
        .form(&SAVE, "")
        .about_this(Settings::KEY, settings)
        .held("place", settings.place.as_ref())
        .held("cap", settings.spend_cap.as_ref())
        .held("outing", settings.outing_budget.as_ref());
    let hours = |hours: Option<Hours>, (from, from_label), (to, to_label)| {
        html! {
            (form.field(Kind::Time, from, from_label).maybe(hours.map(|hours| hours.from.strftime("%H:%M"))))
            (form.field(Kind::Time, to, to_label).maybe(hours.map(|hours| hours.to.strftime("%H:%M"))))
        }
    };
    Ok(html! {
        (heading("Settings", "", html! {}))
        .two {
            div {
                ul.card.rows {
                    (parts::link_row(people::PAGE.path, Icon::People, "People", "Members, allergies, passwords and PINs"))
                    (parts::link_row(super::foods::PAGE.path, Icon::Jar, "Foods", "What is in them, where they are sold, and your corrections"))
                    (parts::link_row(policies::PAGE.path, Icon::Shield, "Policies", "What needs a yes, and from whom"))
                    (parts::link_row(access::PAGE.path, Icon::Key, "Access", "Assistants, tokens, paired devices and sign-ins"))
                    (parts::link_row(super::home_assistant::PAGE.path, Icon::Bulb, "Home Assistant", "Which devices and meters Steward sees"))
                    (parts::link_row(import::PAGE.path, Icon::Upload, "Import", "Recipes, a pantry, a list, a calendar, expenses or a tariff"))
                }
                section.card {
                    h2 { "Export" }
                    p.soft { "Your data is yours. No export holds a password, PIN or token." }
                    .chips { @for (kind, label) in EXPORTS { a href=(address("/export", &[("kind", kind)])) { (label) } } }
                }
            }
            section.card {
                h2 { "Household" }
                (form.around(html! {
                    (form.text("name", "Name").value(&settings.name).needed())
                    (form.text("timezone", "Time zone").value(&settings.timezone).hint("Such as Europe/Berlin.").needed())
                    (form.text("currency", "Currency").value(&settings.currency).short().needed())
                    (form.text("place", "Town").maybe(settings.place.as_ref()).short())
                    (form.select("measures", "Cups and spoons", [("us", "US"), ("metric", "Metric"), ("australian", "Australian")]).value(settings.measures.to_string()))
                    (form.select("brief", "Spoken brief", [("headline", "Headlines"), ("standard", "Standard"), ("deep", "In depth")]).value(settings.brief.to_string()))
                    (hours(settings.quiet_hours, ("quiet-from", "Quiet hours from"), ("quiet-to", "Quiet hours until")))
                    (hours(settings.curfew, ("curfew-from", "Curfew from"), ("curfew-to", "Curfew until")))
                    (form.field(Kind::Amount, "cap", "Daily spend cap").maybe(settings.spend_cap.as_ref().map(Money::number)))
                    (form.field(Kind::Amount, "outing", "Outing budget").maybe(settings.outing_budget.as_ref().map(Money::number)))
                    (form.select("pin", "Unlocking by PIN", [("false", "Refused"), ("true", "Allowed")]).value(settings.unlock_by_pin))
                    .buttons { (form.submit("Save settings")) }
                }))
            }
        }
    })
}
