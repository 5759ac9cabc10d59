//! Everything that can reach the household: making it, and revoking it.

use super::{prelude::*, settings};
use crate::values::times;
use crate::{
    auth::{
        bearer,
        sessions::{self, Holder},
    },
    guard::credentials::grants::{self, Grant},
    plan::asker::{Scope, Toolset},
    web::calendar,
};

pub static PAGE: Page = Page {
    path: "/settings/access",
    title: "Access",
    menu: Menu::Under("/settings"),
    audience: Audience::Adults,
    show: Show::Own(|visit| Box::pin(show(visit))),
    forms: &[&PAIR, &TOKEN, &FEED, &REVOKE],
};

static PAIR: Form = Form::own("pair", |visit, typed, _| Box::pin(pair(visit, typed)));
static TOKEN: Form = Form::own("token", |visit, typed, request| {
    Box::pin(token(visit, typed, request))
});
static FEED: Form = Form::own("feed", |visit, _, request| Box::pin(feed(visit, request)));
static REVOKE: Form = Form::own("revoke", |visit, typed, _| Box::pin(revoke(visit, typed)));

fn shown(visit: &Visit, title: &'static str, lead: &str, content: Markup) -> Checked<Posted> {
    let content = html! { (heading(title, lead, html! {})) section.card.plan { (content) .buttons { a.button href=(visit.here) { "Done" } } } };
    Ok(Posted::Shown(title, content))
}

async fn pair(visit: &Visit, typed: &Typed) -> Checked<Posted> {
    let member = visit
        .members
        .iter()
        .find(|member| member.name == typed.raw("whose"))
        .map(|member| member.name.clone());
    let link = sessions::invite(
        visit.guard(),
        &visit.caller,
        &visit.origin.0,
        Holder::Paired {
            label: typed.needed_name("label")?,
            member,
        },
    )
    .await?;
    shown(
        visit,
        "Scan this with the other device",
        "It works once, within ten minutes.",
        html! {
            @if link.parse().is_ok_and(|link| crate::net::is_loopback(&link)) {
                p.warning { (Icon::Warning) span {
                    "This address works only on this computer. Start Steward with --bind or --public-url, open the console at the address that phones use, and pair from there."
                } }
            }
            (parts::qr_code(&link, "The pairing link as a QR code")?)
            (parts::copyable("Or open this link on it", &link))
        },
    )
}

async fn token(visit: &Visit, typed: &Typed, request: &str) -> Checked<Posted> {
    let chosen: Vec<Toolset> = typed
        .all("toolset")
        .into_iter()
        .filter_map(|word| word.parse().ok())
        .collect();
    let expires = typed
        .whole("days")?
        .map(|days| visit.now.timestamp().as_second() + i64::from(days.clamp(1, 3_660)) * 86_400);
    let grant = Grant {
        scope: typed.raw("scope").parse().unwrap_or(Scope::Read),
        toolsets: (!chosen.is_empty()).then(|| chosen.into_iter().chain([Toolset::Core]).collect()),
        trusted: typed.raw("trusted") == "yes",
        ..Grant::new(
            visit.guard(),
            grants::Kind::Token,
            &typed.needed_name("label")?,
            expires,
        )
    };
    let token = bearer::issue_once(visit.guard(), &visit.caller, grant, request).await?;
    shown(
        visit,
        "Your new token",
        "Copy it now. Anyone who has it can use the household, so keep it as you would a key.",
        html! {
            p { "Give the client the address " b { (visit.origin.endpoint()) } " and this as its bearer token." }
            (parts::copyable("Token", &token))
        },
    )
}

async fn feed(visit: &Visit, request: &str) -> Checked<Posted> {
    let token = bearer::issue_once(
        visit.guard(),
        &visit.caller,
        Grant::feed(visit.guard()),
        request,
    )
    .await?;
    let link = parts::copyable(
        "Subscribe to this address in a calendar app",
        &calendar::address(&visit.origin.0, &token),
    );
    shown(
        visit,
        "Your calendar feed",
        "Events, meals, chores, bills and reminders. Anyone who has the address can read them.",
        link,
    )
}

async fn revoke(visit: &Visit, typed: &Typed) -> Checked<Posted> {
    let id = typed.whole("grant")?;
    let revoked = visit
        .guard()
        .credentials()
        .revoke(&visit.caller, |grant| Some(grant.id) == id)
        .await?;
    Ok(Posted::Said(Flash::saying(
        revoked
            .first()
            .map_or("That access has ended.".into(), |grant| {
                format!("I revoked the access of {}.", grant.label)
            }),
    )))
}

fn row(visit: &Visit, grant: &Grant) -> Markup {
    let mut facts = vec![format!(
        "Since {}",
        visit
            .when(&times::utc(grant.created))
            .trim_start_matches("on ")
    )];
    if matches!(grant.kind, grants::Kind::Token | grants::Kind::Link) {
        facts.push(
            SCOPES
                .iter()
                .find(|(word, _)| *word == grant.scope.to_string())
                .map_or("", |(_, name)| name)
                .to_owned(),
        );
        facts.extend(grant.toolsets.iter().map(|sets| {
            format!(
                "Only {}",
                sets.iter()
                    .map(ToString::to_string)
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }));
    }
    facts.extend(
        grant
            .expires
            .map(|expires| format!("Ends {}", visit.when(&times::utc(expires)))),
    );
    html! {
        li.row {
            .grow {
                b { (speech::capitalized(&grant.label)) } " "
                @if grant.trusted { span.pill.soon { "Trusted" } } @if grant.id == visit.session.id() { span.pill.add { "This browser" } }
                small { (facts.join(" · ")) }
            }
            (visit.form(&REVOKE, &grant.id.to_string()).with("grant", grant.id).button("danger", "Revoke", &grant.label))
        }
    }
}

const SCOPES: [(&str, &str); 3] = [
    ("full", "Look and change"),
    ("read", "Only look"),
    ("preview", "Look and preview"),
];

fn token_form(visit: &Visit) -> Markup {
    let form = visit.form(&TOKEN, "");
    let sets: Vec<(String, String)> = Toolset::choosable()
        .map(|value| value.to_string())
        .map(|word| (speech::capitalized(&word), word))
        .collect();
    form.folded("adder faint", html! { (Icon::Plus) "Make a token" }, html! {
        (form.text("label", "What it is for").example("the kitchen speaker").needed())
        (form.select("scope", "It may", SCOPES))
        (form.select("days", "It lasts", [("", "Until revoked"), ("1", "A day"), ("30", "30 days"), ("365", "A year")]))
        (form.checks("toolset", "Limit it to", &sets.iter().map(|(name, word)| (word.as_str(), name.as_str())).collect::<Vec<_>>(), &[]))
        (form.checks("trusted", "When a person must approve", &[("yes", "Believe it when it says that someone did")], &[]))
        .buttons { (form.submit("Make token")) }
    })
}

async fn show(visit: &Visit) -> Result<Markup> {
    let mut all = Vec::new();
    for grant in visit.guard().credentials().grants(&visit.caller).await? {
        if !sessions::has_ended(
            visit.guard(),
            &visit.session.household,
            &visit.members,
            &grant,
        )
        .await?
        {
            all.push(grant);
        }
    }
    let pair = visit.form(&PAIR, "");
    let pairing = pair.folded(
        "adder faint",
        html! { (Icon::Plus) "Pair a device" },
        html! {
            (pair.text("label", "Its name").example("the fridge tablet").short().needed())
            (pair.select("whose", "Used by", [("", "Everyone")].into_iter().chain(visit.people())))
            .buttons { (pair.submit("Show the QR code")) }
        },
    );
    let sections = [
        (
            grants::Kind::Paired,
            "Paired devices",
            "A child's phone or the fridge tablet can tick the list and chores, and cannot approve.".to_owned(),
            pairing,
        ),
        (
            grants::Kind::Link,
            "Linked assistants",
            format!("Add {} in the assistant, then sign in with your password.", visit.origin.endpoint()),
            html! {},
        ),
        (grants::Kind::Token, "Tokens", "For an MCP client that takes a bearer token.".to_owned(), token_form(visit)),
        (grants::Kind::Session, "Signed in", "Each lasts 30 days.".to_owned(), html! {}),
        (
            grants::Kind::Calendar,
            "Calendar feeds",
            "Events, meals, chores, bills and reminders in any calendar app.".to_owned(),
            visit.form(&FEED, "").button("quiet", "Make a feed", "calendar"),
        ),
    ];
    Ok(html! {
        (parts::back(settings::PAGE.path, "Settings"))
        (heading("Access", "Everything that can reach this household. Revoking works at once.", html! {}))
        .aisles { @for (kind, title, about, action) in sections {
            section.card {
                h2 { (title) }
                p.soft { (about) }
                ul.rows { @for grant in all.iter().filter(|grant| grant.kind == kind) { (row(visit, grant)) } }
                (action)
            }
        } }
    })
}
