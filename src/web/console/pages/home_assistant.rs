//! Connecting Home Assistant, and choosing what Steward may see of it.

use super::{inbox, prelude::*, settings};
use crate::{
    home::{
        house::{Circuit, setup::Exposure},
        world::{
            device::{Device, SIMULATED},
            state,
        },
    },
    jobs, net,
};

pub static PAGE: Page = Page {
    path: "/settings/home-assistant",
    title: "Home Assistant",
    menu: Menu::Under("/settings"),
    audience: Audience::Adults,
    show: Show::Own(|visit| Box::pin(show(visit))),
    forms: &[&CONNECT, &EXPOSE, &inbox::FORM],
};

static CONNECT: Form = Form::own("connect", |visit, typed, _| Box::pin(connect(visit, typed)));

static EXPOSE: Form = Form::for_adults("expose", |_, typed| {
    let edit = Exposure {
        entity: typed.needed_string("entity")?,
        hide: typed.raw("op") == "hide",
        name: typed.name("name")?,
        needs_person: typed.text("guard").map(|guard| guard == "true"),
        control: typed
            .all("control")
            .first()
            .map(|control| (*control).to_owned()),
        eco_kw: typed.number("eco")?,
        run_kw: typed.number("run")?,
        run_minutes: typed.whole("minutes")?,
    };
    Ok(Call::edit(handles::EXPOSE, edit))
});

const OFFERED: usize = 100;

async fn connect(visit: &Visit, typed: &Typed) -> Checked<Posted> {
    if typed.raw("op") == "disconnect" {
        visit
            .guard()
            .connections()
            .disconnect_home_assistant(&visit.caller)
            .await?;
        jobs::inbox::turn_off(visit.guard(), &visit.caller).await?;
        return Ok(Posted::Said(Flash::saying(
            "Home Assistant is disconnected, and its token is forgotten.",
        )));
    }
    let is_on_aws = net::setting("STEWARD_TABLE").is_some() && net::is_on_lambda();
    let connected = visit
        .guard()
        .connections()
        .connect_home_assistant(
            &visit.caller,
            typed.needed("url")?,
            typed.needed("secret")?,
            is_on_aws,
        )
        .await;
    let count = connected.map_err(|error| {
        Fault::at(
            if error.argument == Some("token") {
                "secret"
            } else {
                "url"
            },
            error,
        )
    })?;
    Ok(Posted::Said(Flash::saying(format!(
        "Connected. Steward sees none of its {} until you choose them.",
        speech::count(count, "device")
    ))))
}

fn exposed(visit: &Visit, name: &str, entity: &str, more: impl Fn(&OnPage) -> Markup) -> Markup {
    let form = visit.form(&EXPOSE, entity).with("entity", entity);
    html! {
        li.row {
            .grow { b { (speech::capitalized(name)) } small { (entity) } }
            (form.editor(name, html! {
                (form.text("name", "Called").value(name).needed())
                (more(&form))
                .buttons { (form.op("save", "main", "Save")) (form.op("hide", "danger", "Hide from Steward")) }
            }))
        }
    }
}

fn entities(visit: &Visit, home: &Household, is_connected: bool) -> Result<Markup> {
    let devices = home.all::<Device>()?;
    let circuits = home.all::<Circuit>()?;
    let words = visit.query.raw("q");
    let readings = if is_connected {
        home.readings()?.clone()
    } else {
        Default::default()
    };
    let is_exposed = |entity: &String| {
        devices.iter().any(|device| device.entity == *entity)
            || circuits.iter().any(|circuit| circuit.meter == *entity)
    };
    let is_found = |entity: &String, name: &str| {
        format!("{entity} {name}")
            .to_lowercase()
            .contains(&words.trim().to_lowercase())
    };
    let offered: Vec<_> = readings
        .entities
        .iter()
        .filter(|(entity, reading)| {
            !entity.starts_with(SIMULATED) && !is_exposed(entity) && is_found(entity, &reading.name)
        })
        .collect();
    let can_control =
        |device: &&Device| matches!(device.kind, state::Kind::Switch | state::Kind::Climate);
    let controls: Vec<_> = devices
        .iter()
        .filter(can_control)
        .map(|device| (device.entity.clone(), device.name.clone()))
        .collect();
    Ok(html! {
        @if let Some(trouble) = &readings.trouble { p.warning { (Icon::Warning) span { (trouble) } } }
        .two {
            section.card {
                h2 { "Steward sees" }
                @if devices.is_empty() && circuits.is_empty() { p.soft { "Nothing yet." } }
                ul.rows {
                    @for device in &devices { (exposed(visit, &device.name, &device.entity, |form| html! {
                        @if device.kind == state::Kind::Switch {
                            (form.select("guard", "Each use needs", [("true", "A person"), ("false", "No approval")]).value(device.needs_person).hint("A switch may be a garage door."))
                        }
                    })) }
                    @for circuit in &circuits { (exposed(visit, &circuit.name, &circuit.meter, |form| html! {
                        (form.select("control", "Turned down by", [("", "Nothing")].into_iter().chain(controls.iter().map(|(entity, name)| (&**entity, &**name)))).maybe(circuit.control.as_ref()))
                        (form.field(Kind::Amount, "eco", "kW in eco").maybe(circuit.eco_kw))
                        (form.field(Kind::Amount, "run", "kW in a run").maybe(circuit.run_kw))
                        (form.field(Kind::Whole, "minutes", "Minutes a run").maybe(circuit.run_minutes))
                    })) }
                }
            }
            @if is_connected { section.card {
                h2 { "Steward does not see" }
                (parts::search("Find an entity", words, &[]))
                ul.rows { @for (entity, reading) in offered.iter().take(OFFERED) {
                    li.row {
                        .grow { b { (reading.name) } small { (speech::capitalized(&reading.kind.to_string())) " · " (entity) } }
                        (visit.form(&EXPOSE, entity).with("entity", entity).button("quiet", "Add", &reading.name))
                    }
                } }
                @if offered.len() > OFFERED { small { "And " (offered.len() - OFFERED) " more. Search to find them." } }
            } }
        }
    })
}

async fn show(visit: &Visit) -> Result<Markup> {
    let address = visit
        .guard()
        .connections()
        .home_assistant_address(&visit.caller)
        .await?;
    let form = visit.form(&CONNECT, "");
    let fields = html! {
        (form.field(Kind::Url, "url", "Its address").maybe(address.as_ref()).example("http://homeassistant.local").hint("As you open it in a browser. Older installs end in :8123. On AWS it must be a public HTTPS address.").needed())
        (form.field(Kind::Secret, "secret", "Long-lived access token").hint("From your profile in Home Assistant, under Security. It is stored encrypted, and never shown again.").needed())
        .buttons { (form.op("connect", "main", "Test and connect")) @if address.is_some() { (form.op("disconnect", "danger", "Disconnect")) } }
    };
    // Side by side, since each waits for Home Assistant.
    let (inbox, entities) = tokio::try_join!(
        inbox::section(visit, address.is_some()),
        visit.read(&[Doc::House], |home| entities(
            visit,
            home,
            address.is_some()
        ))
    )?;
    Ok(html! {
        (parts::back(settings::PAGE.path, "Settings"))
        (heading("Home Assistant", &address.as_ref().map_or("Not connected.".into(), |address| format!("Connected to {address}.")), html! {}))
        @if address.is_some() { (form.folded("adder", html! { (Icon::Key) "Change the connection" }, fields)) } @else { section.card.plan { (form.around(fields)) } }
        (inbox)
        (entities)
    })
}
