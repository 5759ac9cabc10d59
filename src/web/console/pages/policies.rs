//! The household's own gates.

use super::{prelude::*, settings};
use crate::{
    home::family::{Policy, policy_words},
    plan::Entry,
    tools::{self, governing::Setting},
};

pub static PAGE: Page = Page {
    path: "/settings/policies",
    title: "Policies",
    menu: Menu::Under("/settings"),
    audience: Audience::Adults,
    show: Show::Home(&[], show),
    forms: &[&SET],
};

static SET: Form = Form::for_adults("policy", |_, typed| {
    let setting = Setting {
        tool: typed.needed_string("tool")?,
        gate: typed.choice("gate")?,
        scope: typed.choice("scope")?,
        for_member: typed.string("who"),
    };
    Ok(Call::new(handles::POLICY_SET, setting))
});

/// Each gate's word, its name here, and what it takes.
const GATES: [(&str, &str, &str); 5] = [
    (
        "run",
        "Nothing",
        "It happens when it is asked for. This is usual for adding and editing.",
    ),
    (
        "preview",
        "A preview",
        "The assistant must be shown the plan first. This is usual for restocking.",
    ),
    (
        "confirm",
        "A yes",
        "The assistant must ask, and hear a yes. Deleting and paying a bill always need this.",
    ),
    (
        "person",
        "A person",
        "Someone approves here, or gives a PIN to an assistant that you trust.",
    ),
    (
        "console",
        "An adult, here",
        "Only an adult who is signed in can approve. Roles, allergies and policies always need this.",
    ),
];

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let policies = home.all::<Policy>()?;
    let form = visit.form(&SET, "/");
    let tools: Vec<(&str, String)> = tools::all()
        .iter()
        .filter(|tool| tool.takes_policies())
        .map(|tool| {
            (
                tool.name,
                speech::capitalized(&policy_words::kind_of_change(tool.name)),
            )
        })
        .collect();
    Ok(html! {
        (parts::back(settings::PAGE.path, "Settings"))
        (heading("Policies", "Ask for more than the usual before a kind of change happens.", html! {}))
        (form.adder("Add a policy", html! {
            (form.select("tool", "Kind of change", tools.iter().map(|(name, title)| (*name, title.as_str()))))
            (form.select("gate", "It needs", GATES.map(|(word, name, _)| (word, name))).value("confirm"))
            (form.select("who", "When asked by", [("", "Anyone")].into_iter().chain(visit.people())))
            .buttons { (form.submit("Set policy")) }
        }))
        .two {
            section.card {
                @if policies.is_empty() { (empty(Icon::Shield, "No policies", "Every change needs only its usual approval.")) } @else { h2 { "Your policies" } }
                ul.rows { @for policy in &policies {
                    @let needs = GATES.iter().find(|(word, ..)| *word == policy.gate.to_string()).map_or("", |(_, name, _)| name);
                    @let remove = visit.form(&SET, &policy.key()).with("tool", &policy.tool).with("who", policy.for_member.as_deref().unwrap_or_default());
                    li.row {
                        .grow { b { (speech::capitalized(&policy.title())) } small { "Needs " (needs.to_lowercase()) } }
                        (remove.with("scope", policy.scope.map(|value| value.to_string()).unwrap_or_default()).button("danger", "Remove", &policy.title()))
                    }
                } }
            }
            section.card { h2 { "What a change can need" } ul.rows.plain { @for (_, name, about) in GATES { li { b { (name) } small { (about) } } } } }
        }
    })
}
