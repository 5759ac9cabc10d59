//! Members, their allergies, and adults' passwords and PINs.

use axum::response::{IntoResponse, Redirect};

use super::{prelude::*, settings};
use crate::{
    auth::passwords,
    home::family::{
        Member,
        member_edits::{MemberEdit, Op},
        members::Role,
    },
};

pub static PAGE: Page = Page {
    path: "/settings/people",
    title: "People",
    menu: Menu::Under("/settings"),
    audience: Audience::Adults,
    show: Show::Own(|visit| Box::pin(show(visit))),
    forms: &[&CHANGE, &PIN, &PASSWORD],
};

static CHANGE: Form = Form::for_adults("member", |_, typed| {
    let mut edit = MemberEdit {
        op: typed.needed_choice("op")?,
        name: typed.needed_name("name")?,
        ..MemberEdit::default()
    };
    if edit.op != Op::Remove {
        edit.new_name = typed.name("new-name")?.filter(|new| *new != edit.name);
        edit.role = Some(typed.needed_choice("role")?);
        edit.allergies = strings(typed.split("allergies", &[',', ';']));
        edit.diet = typed.choice("diet")?;
        edit.diet_days = strings(typed.all("diet-day")).filter(|_| edit.diet.is_some());
        edit.dislikes = strings(typed.split("dislikes", &[',', ';']));
    }
    Ok(Call::edit(handles::MEMBERS_UPDATE, edit))
});

static PIN: Form = Form::own("pin", |visit, typed, request| {
    Box::pin(pin(visit, typed, request))
});
static PASSWORD: Form = Form::own("password", |visit, typed, _| {
    Box::pin(password(visit, typed))
});

const DIETS: [(&str, &str); 4] = [
    ("none", "None"),
    ("pescatarian", "Pescatarian"),
    ("vegetarian", "Vegetarian"),
    ("vegan", "Vegan"),
];
const ROLES: [(&str, &str); 2] = [("adult", "Adult"), ("child", "Child")];

async fn pin(visit: &Visit, typed: &Typed, request: &str) -> Checked<Posted> {
    let pin = if typed.raw("op") == "remove" {
        None
    } else {
        Some(typed.needed("pin")?)
    };
    visit
        .guard()
        .credentials()
        .set_pin(&visit.caller, typed.needed("name")?, pin, Some(request))
        .await
        .map_err(|error| Fault::at("pin", error))?;
    Ok(Posted::Said(Flash::saying(if pin.is_some() {
        "The PIN is set. It works only on a trusted token or link."
    } else {
        "The PIN is removed."
    })))
}

async fn password(visit: &Visit, typed: &Typed) -> Checked<Posted> {
    let adult = visit
        .members
        .iter()
        .find(|member| member.name == typed.raw("name") && member.role == Role::Adult);
    let name = &adult
        .ok_or_else(|| {
            Error::not_found("Only an adult of the household can have a password. Choose one.")
        })?
        .name;
    let link = passwords::new_link(visit.guard(), &visit.caller, &visit.origin.0, name).await?;
    if visit.session.holder.member() == Some(name) {
        return Ok(Posted::Response(Redirect::to(&link).into_response()));
    }
    Ok(Posted::Shown(
        "A password link",
        html! {
            (heading(&format!("A password for {name}"), "This link works once, within 24 hours. Using it signs them out everywhere.", html! {}))
            section.card.plan {
                (parts::qr_code(&link, "The link as a QR code")?)
                (parts::copyable("The link", &link))
                .buttons { a.button.quiet href=(visit.here) { "Back" } a.button href=(link) { "I am " (name) } }
            }
        },
    ))
}

fn fields(form: &OnPage, member: Option<&Member>) -> Markup {
    let labels = dates::WEEKDAYS.map(speech::capitalized);
    let days: Vec<(&str, &str)> = dates::WEEKDAYS
        .into_iter()
        .zip(labels.iter().map(String::as_str))
        .collect();
    html! {
        (form.select("role", "Role", ROLES).maybe(member.map(|member| member.role.to_string())))
        (form.text("allergies", "Allergies").maybe(member.map(|member| member.allergies.join(", "))).hint("With commas: peanuts, milk."))
        (form.text("dislikes", "Dislikes").maybe(member.map(|member| member.dislikes.join(", "))))
        (form.select("diet", "Diet", DIETS).maybe(member.and_then(|member| member.diet)))
        (form.checks("diet-day", "The diet is only on", &days, member.map_or(&[], |member| &member.diet_days)))
    }
}

pub fn adding(visit: &Visit, is_open: bool) -> Markup {
    let form = visit.form(&CHANGE, "/").with("op", "add");
    let content = html! {
        (form.text("name", "Name or nickname").short().needed()) (fields(&form, None)) .buttons { (form.submit("Add them")) }
    };
    if is_open {
        form.around(content)
    } else {
        form.adder("Add someone", content)
    }
}

fn credentials(visit: &Visit, member: &Member, has_pin: bool) -> Markup {
    let pin = visit.form(&PIN, &member.key()).with("name", &member.name);
    let fields = html! {
        (pin.field(Kind::Secret, "pin", "New PIN").hint("4 to 12 digits, for approving by voice on an assistant that you trust.").needed())
        .buttons { (pin.op("set", "main", "Set PIN")) @if has_pin { (pin.op("remove", "danger", "Remove PIN")) } }
    };
    html! {
        .under {
            (visit.form(&PASSWORD, &member.key()).with("name", &member.name).button("quiet", "Set a password", &member.name))
            (pin.folded("adder faint", html! { (Icon::Key) (if has_pin { "Change PIN" } else { "Set a PIN" }) span.unseen { " for " (member.name) } }, fields))
        }
    }
}

async fn show(visit: &Visit) -> Result<Markup> {
    Ok(html! {
        (parts::back(settings::PAGE.path, "Settings"))
        (heading("People", "A member is a nickname and a role. Only adults can sign in and approve.", html! {}))
        (adding(visit, false))
        @if visit.members.is_empty() { section.card { (empty(Icon::People, "Nobody yet", "Add yourself first, as an adult.")) } }
        .aisles { @for member in &visit.members {
            @let form = visit.form(&CHANGE, &member.key()).about_this(&member.key(), member).with("name", &member.name);
            section.card {
                .row {
                    (parts::avatar(visit, &member.name))
                    .grow {
                        h2 { (member.name) }
                        small { (speech::capitalized(&member.role.to_string())) " " @for allergy in &member.allergies { span.pill.late { "Allergic to " (allergy) } " " } }
                        @for taste in member.tastes() { small { (speech::capitalized(&taste)) } }
                    }
                    (form.editor(&member.name, html! {
                        (form.text("new-name", "Name").value(&member.name).short().needed())
                        (fields(&form, Some(member)))
                        .buttons { (form.op("edit", "main", "Save")) (form.op("remove", "danger", "Remove")) }
                    }))
                }
                @if member.role == Role::Adult { (credentials(visit, member, visit.guard().credentials().has_pin(&visit.caller, member).await?)) }
            }
        } }
    })
}
