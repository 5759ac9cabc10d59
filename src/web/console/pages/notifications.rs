//! Where reminders and news of approvals go: this phone, the others, and ntfy or a webhook.

use super::prelude::*;
use crate::{
    guard::notifications::{CHANNEL_ID, Failure, PushDevice, signing_secret},
    net,
    outside::{
        notify::{self, Channel, Notice, NoticeKind},
        push::Subscription,
    },
    store::{Loaded, keys},
    values::times,
};

pub static PAGE: Page = Page {
    path: "/notifications",
    title: "Notifications",
    menu: Menu::Item(Icon::Bell),
    audience: Audience::Everyone,
    show: Show::Own(|visit| Box::pin(show(visit))),
    forms: &[&TURN_ON, &TURN_OFF, &CHANNEL, &TEST],
};

static TURN_ON: Form =
    Form::own_for_everyone("push-on", |visit, typed, _| Box::pin(turn_on(visit, typed)));
static TURN_OFF: Form = Form::own_for_everyone("push-off", |visit, typed, _| {
    Box::pin(turn_off(visit, typed))
});
static CHANNEL: Form = Form::own("channel", |visit, typed, request| {
    Box::pin(set_channel(visit, typed, request))
});
static TEST: Form = Form::own_for_everyone("notify-test", |visit, typed, request| {
    Box::pin(test(visit, typed, request))
});

fn said(text: &str) -> Checked<Posted> {
    Ok(Posted::Said(Flash::saying(text)))
}

async fn load(visit: &Visit) -> Result<Loaded> {
    visit.guard().admit(&visit.caller, &[]).await
}

fn is_this_one(visit: &Visit, device: &PushDevice) -> bool {
    device.credential.grant == Some(visit.session.id())
}

/// An adult looks after them all, and any other device only after itself.
async fn devices(visit: &Visit, loaded: &Loaded) -> Result<Vec<PushDevice>> {
    let mut devices = visit.guard().notifications().devices(loaded).await?;
    devices.retain(|device| visit.is_adult() || is_this_one(visit, device));
    Ok(devices)
}

async fn turn_on(visit: &Visit, typed: &Typed) -> Checked<Posted> {
    let may_be_local = visit.is_adult() && !net::is_on_lambda();
    let subscription = Subscription::checked(
        typed.raw("endpoint"),
        typed.raw("p256dh"),
        typed.raw("auth"),
        &visit.origin.0,
        may_be_local,
    )?;
    let chosen = visit
        .members
        .iter()
        .find(|member| visit.is_adult() && member.name == typed.raw("whose"));
    let grants = visit.guard().credentials().grants(&visit.caller).await?;
    let own = grants
        .into_iter()
        .find(|grant| grant.id == visit.session.id());
    let (credential, tenure) = visit.session.standing();
    let device = PushDevice {
        subscription,
        label: own.map_or("a browser".to_owned(), |grant| grant.label),
        member: visit
            .session
            .holder
            .member()
            .or(chosen.map(|member| &member.name))
            .cloned(),
        is_adult: visit.is_adult(),
        credential,
        tenure,
    };
    visit
        .guard()
        .notifications()
        .add_device(&visit.caller, &device)
        .await?;
    said("Notifications are on for this device.")
}

async fn turn_off(visit: &Visit, typed: &Typed) -> Checked<Posted> {
    let devices = devices(visit, &load(visit).await?).await?;
    if let Some(device) = devices
        .iter()
        .find(|device| device.id() == typed.raw("device"))
    {
        visit
            .guard()
            .notifications()
            .remove_device(&visit.caller, device)
            .await?;
    }
    said("Notifications are off for that device.")
}

async fn set_channel(visit: &Visit, typed: &Typed, request: &str) -> Checked<Posted> {
    let notifications = visit.guard().notifications();
    if typed.raw("op") == "remove" {
        notifications.set_channel(&visit.caller, None).await?;
        return said("Nothing more is sent there.");
    }
    let url = typed.needed("url")?;
    let channel = match typed.raw("kind") {
        // Salted with the post's own id, so that a second tap shows the same secret.
        "webhook" => Channel::webhook(url, request.to_owned()),
        _ => Channel::ntfy(url),
    };
    let channel = channel.map_err(|error| Fault::at("url", error))?;
    if net::is_on_lambda() {
        channel
            .check_reachable_from_afar()
            .await
            .map_err(|error| Fault::at("url", error))?;
    }
    notifications
        .set_channel(&visit.caller, Some(&channel))
        .await?;
    if matches!(channel, Channel::Ntfy { .. }) {
        return said(
            "Notifications go to that topic. Anyone who can read the topic sees them all.",
        );
    }
    let secret = notify::secret_text(&signing_secret(&load(visit).await?, &channel)?);
    let content = html! {
        (heading("Your webhook's secret", "It signs each request. Copy it now.", html! {}))
        section.card.plan { (parts::copyable("Secret", &secret)) .buttons { a.button href=(visit.here) { "Done" } } }
    };
    Ok(Posted::Shown("Your webhook's secret", content))
}

async fn test(visit: &Visit, typed: &Typed, request: &str) -> Checked<Posted> {
    let loaded = load(visit).await?;
    let devices = devices(visit, &loaded).await?;
    let chosen: Vec<&PushDevice> = devices
        .iter()
        .filter(|device| device.id() == typed.raw("device"))
        .collect();
    let is_for_the_channel = visit.is_adult() && typed.raw("device") == CHANNEL_ID;
    let notice = Notice::new(
        keys::digest(request),
        NoticeKind::Test,
        "Notifications work.",
    );
    if visit
        .guard()
        .notifications()
        .send(&loaded, &notice, &chosen, is_for_the_channel)
        .await?
    {
        return said("I sent a test.");
    }
    Err(Error::invalid("Notifications are no longer on there. Turn them on again.").into())
}

fn failure_line(visit: &Visit, failure: &Failure) -> String {
    let since = visit.when(&times::utc(failure.since));
    format!(
        "Notifications to {}{} have failed since {}. {}",
        failure.label,
        failure
            .member
            .as_ref()
            .filter(|name| !failure.label.contains(*name))
            .map_or(String::new(), |name| format!(" ({name}'s)")),
        since.trim_start_matches("on "),
        failure.why
    )
}

/// For the pages on which reminders are met. With `is_expected`, also that they have nowhere to go.
pub async fn trouble(visit: &Visit, is_expected: bool) -> Result<Markup> {
    if !visit.is_adult() {
        return Ok(html! {});
    }
    let (loaded, notifications) = (load(visit).await?, visit.guard().notifications());
    let failure = notifications.failures(&loaded).await?.into_values().next();
    let sentence = match failure {
        Some(failure) => failure_line(visit, &failure),
        None if is_expected && !notifications.can_go_anywhere(&loaded).await? => {
            "Reminders have nowhere to go yet.".to_owned()
        }
        None => return Ok(html! {}),
    };
    Ok(
        html! { p.warning { (Icon::Warning) span { (sentence) " " a href=(PAGE.path) { "Go to Notifications" } } } },
    )
}

fn what_it_gets(device: &PushDevice) -> String {
    match (&device.member, device.is_adult) {
        (Some(name), true) => format!("Approvals, and reminders for {name} or for everyone"),
        (None, true) => "Everyone's reminders, and approvals".to_owned(),
        (Some(name), false) => format!("{name}'s reminders"),
        (None, false) => "Reminders that are for everyone".to_owned(),
    }
}

fn test_button(visit: &Visit, id: &str, label: &str) -> Markup {
    visit
        .form(&TEST, id)
        .with("device", id)
        .button("quiet", "Send a test", label)
}

fn device_row(visit: &Visit, device: &PushDevice) -> Markup {
    let id = device.id();
    html! {
        li {
            b { (speech::capitalized(&device.label)) } " " @if is_this_one(visit, device) { span.pill.add { "This device" } }
            small { (what_it_gets(device)) }
            .buttons {
                (test_button(visit, &id, &device.label))
                (visit.form(&TURN_OFF, &id).with("device", &id).button("danger", "Turn off", &device.label))
            }
        }
    }
}

/// `assets/push.js` asks the browser, fills in what it answers, and posts the form.
fn turning_on(visit: &Visit, key: &str) -> Markup {
    let form = visit
        .form(&TURN_ON, "")
        .with("endpoint", "")
        .with("p256dh", "")
        .with("auth", "");
    let is_nobodys =
        visit.is_adult() && visit.session.holder.member().is_none() && !visit.members.is_empty();
    form.around(html! {
        @if is_nobodys { (form.select("whose", "It belongs to", [("", "The adults")].into_iter().chain(visit.people())).hint("This browser stays signed in as an adult. For a child's own phone, pair it instead.")) }
        p #push-advice.soft role="status" { "This needs a browser with scripts, and an address that starts with https." }
        .buttons { button #push-on type="button" data-key=(key) hidden { (Icon::Bell) "Turn on for this device" } }
    })
}

fn channel_card(visit: &Visit, channel: Option<&Channel>) -> Markup {
    let form = visit.form(&CHANNEL, "");
    html! {
        section.card {
            h2 { "ntfy or a webhook" }
            p.soft { "One address for the whole household. It gets every notification, whoever it is for." }
            @if let Some(channel) = channel {
                p { "They go to " (channel.label()) " at " b { (channel.host()) } "." }
                .buttons {
                    (test_button(visit, CHANNEL_ID, channel.label()))
                    (visit.form(&CHANNEL, "off").with("op", "remove").button("danger", "Turn off", channel.label()))
                }
            }
            (form.folded("adder faint", html! { (Icon::Plus) (if channel.is_some() { "Use another address" } else { "Set an address" }) }, html! {
                (form.select("kind", "It is", [("ntfy", "An ntfy topic"), ("webhook", "A webhook")]))
                (form.field(Kind::Url, "url", "Address").example("https://ntfy.sh/a-name-nobody-will-guess").needed())
                .buttons { (form.submit("Save address")) }
            }))
        }
    }
}

async fn show(visit: &Visit) -> Result<Markup> {
    let (loaded, notifications) = (load(visit).await?, visit.guard().notifications());
    let devices = devices(visit, &loaded).await?;
    let mut failures = notifications.failures(&loaded).await?;
    failures.retain(|id, _| visit.is_adult() || devices.iter().any(|device| device.id() == *id));
    // One that cannot be read is replaced by setting another.
    let channel = notifications.channel(&loaded).await.unwrap_or(None);
    Ok(html! {
        (heading(PAGE.title, "Each phone gets its own person's reminders, with no other account or app.", html! {}))
        @for failure in failures.values() { p.warning { (Icon::Warning) span { (failure_line(visit, failure)) } } }
        .two {
            section.card {
                h2 { "Phones and tablets" }
                @if !devices.iter().any(|device| is_this_one(visit, device)) { (turning_on(visit, &notifications.push_key(&loaded)?.public())) }
                ul.rows.plain { @for device in &devices { (device_row(visit, device)) } }
            }
            @if visit.is_adult() { (channel_card(visit, channel.as_ref())) }
        }
    })
}
