//! A form: what posting it means, and its markup around the fields.

use axum::response::Response;
use maud::{Markup, html};
use serde::Serialize;

use super::{
    Audience, BoxFuture,
    flash::Flash,
    icons::Icon,
    typed::{Checked, Fault, Typed},
    visit::Visit,
};
use crate::{
    guard::{Intent, Report},
    home::household::Edits,
    plan::{Entry, entry},
    tools::handles::Handle,
    values::hash,
};

pub struct Form {
    pub name: &'static str,
    pub audience: Audience,
    pub handler: Handler,
}

pub enum Handler {
    /// One command from the catalogue.
    Call(fn(&Visit, &Typed) -> Checked<Call>),
    /// What no tool does, such as making a token. It gets an id that is the same whenever this post
    /// is repeated.
    Own(for<'a> fn(&'a Visit, &'a Typed, &'a str) -> BoxFuture<'a, Checked<Posted>>),
}

/// What a post comes to.
pub enum Posted {
    Call(Call),
    Said(Flash),
    /// Something to see once, under a title.
    Shown(&'static str, Markup),
    Response(Response),
}

pub struct Call {
    pub intent: Intent,
    /// Show the plan first, whatever its gate.
    pub is_previewed: bool,
    /// Where to go afterwards, if not back to the same page.
    pub then: Option<String>,
    /// The field to mark for a refusal that names no value.
    pub blame: Option<&'static str>,
    /// More to show with the plan than its changes.
    pub detail: Option<fn(&Report) -> Markup>,
    /// Shown below the plan, in a form that posts the same fields again for a new preview.
    pub revision: Option<fn(&Report) -> Markup>,
}

impl Call {
    pub fn of(intent: Intent) -> Self {
        Self {
            intent,
            is_previewed: false,
            then: None,
            blame: None,
            detail: None,
            revision: None,
        }
    }

    pub fn new<Input: Serialize>(tool: Handle<Input>, input: Input) -> Self {
        Self::of(Intent::Run(tool.command(input)))
    }

    pub fn edit<Edit: Serialize>(tool: Handle<Edits<Edit>>, edit: Edit) -> Self {
        Self::of(Intent::Run(tool.edit(edit)))
    }

    pub fn blaming(self, field: &'static str) -> Self {
        Self {
            blame: Some(field),
            ..self
        }
    }

    pub fn previewed(self) -> Self {
        Self {
            is_previewed: true,
            ..self
        }
    }

    pub fn then(self, address: impl Into<String>) -> Self {
        Self {
            then: Some(address.into()),
            ..self
        }
    }
}

impl Form {
    pub const fn for_adults(name: &'static str, call: fn(&Visit, &Typed) -> Checked<Call>) -> Self {
        Self {
            name,
            audience: Audience::Adults,
            handler: Handler::Call(call),
        }
    }

    pub const fn for_everyone(
        name: &'static str,
        call: fn(&Visit, &Typed) -> Checked<Call>,
    ) -> Self {
        Self {
            name,
            audience: Audience::Everyone,
            handler: Handler::Call(call),
        }
    }

    pub const fn own(
        name: &'static str,
        run: for<'a> fn(&'a Visit, &'a Typed, &'a str) -> BoxFuture<'a, Checked<Posted>>,
    ) -> Self {
        Self {
            name,
            audience: Audience::Adults,
            handler: Handler::Own(run),
        }
    }

    pub const fn own_for_everyone(
        name: &'static str,
        run: for<'a> fn(&'a Visit, &'a Typed, &'a str) -> BoxFuture<'a, Checked<Posted>>,
    ) -> Self {
        Self {
            audience: Audience::Everyone,
            ..Self::own(name, run)
        }
    }
}

pub struct Draft {
    pub typed: Typed,
    pub fault: Fault,
}

/// One form on a page. It draws nothing for a visitor who may not post it.
pub struct OnPage<'a> {
    visit: &'a Visit,
    form: &'static Form,
    pub id: String,
    pub draft: Option<&'a Draft>,
    hidden: Vec<(String, String)>,
}

impl Visit {
    /// `key` tells this one from others of its kind on the page.
    pub fn form(&self, form: &'static Form, key: &str) -> OnPage<'_> {
        let id: String = form
            .name
            .chars()
            .chain(['-'])
            .chain(hash::fingerprint(key.as_bytes()).chars().take(8))
            .collect();
        let draft = self
            .draft
            .as_ref()
            .filter(|draft| draft.typed.raw("from") == id);
        OnPage {
            visit: self,
            form,
            id,
            draft,
            hidden: Vec::new(),
        }
    }
}

impl OnPage<'_> {
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.hidden.push((name.to_owned(), value.to_string()));
        self
    }

    /// What a field held when the page was drawn, for [`Typed::altered`] and [`Typed::cleared`].
    pub fn held(self, field: &str, value: Option<impl ToString>) -> Self {
        let name = format!("was-{field}");
        let value = self.draft.map_or_else(
            || value.map(|value| value.to_string()).unwrap_or_default(),
            |draft| draft.typed.raw(&name).to_owned(),
        );
        self.with(&name, value)
    }

    /// Refuses the post if this entry has gone. See [`crate::guard::PointedAt`].
    pub fn about<T: Entry>(self, key: &str) -> Self {
        self.with("entry", entry::path(T::KIND, key))
    }

    /// Also asks again if it has changed.
    pub fn about_this<T: Entry>(self, key: &str, value: &T) -> Self {
        self.about_any(key, &[value])
    }

    pub fn about_any<T: Entry>(self, key: &str, values: &[&T]) -> Self {
        // A refused form still holds what was typed over the old entry.
        let version = match self.draft {
            Some(draft) => draft.typed.raw("version").to_owned(),
            None => values
                .iter()
                .flat_map(entry::encode)
                .map(|raw| hash::fingerprint(raw.get().as_bytes()))
                .collect(),
        };
        self.about::<T>(key).with("version", version)
    }

    fn element(&self, class: &str, encoding: Option<&str>, content: Markup) -> Markup {
        let is_placed =
            |draft: &&Draft| draft.fault.field.is_some() && content.0.contains("aria-invalid");
        html! {
            @if self.visit.is_among(self.form.audience) {
                form id=(self.id) class=(class) method="post" action=(self.visit.here) enctype=[encoding] {
                    input type="hidden" name="once" value=(self.visit.once);
                    input type="hidden" name="form" value=(self.form.name);
                    input type="hidden" name="from" value=(self.id);
                    @for (name, value) in &self.hidden { input type="hidden" name=(name) value=(value); }
                    @if let Some(draft) = self.draft.filter(|draft| !is_placed(draft) && class != "inline") {
                        p.problem data-refusal role="alert" tabindex="-1" autofocus { (draft.fault.error.message) }
                    }
                    (content)
                }
            }
        }
    }

    pub fn around(&self, content: Markup) -> Markup {
        self.element("fields", None, content)
    }

    pub fn around_upload(&self, content: Markup) -> Markup {
        self.element("fields", Some("multipart/form-data"), content)
    }

    /// For a form that is only buttons. Its errors show at the top of the page.
    pub fn inline(&self, content: Markup) -> Markup {
        self.element("inline", None, content)
    }

    /// `whole` names the thing too, for someone who hears the button without its row.
    pub fn button(&self, class: &str, label: &str, whole: &str) -> Markup {
        self.inline(html! { button id={ (self.id) "-go" } class=(class) aria-label={ (label) ": " (whole) } { (label) } })
    }

    /// A round box to tick, with `content` as part of the target.
    pub fn tick(&self, is_ticked: bool, content: Markup) -> Markup {
        self.inline(html! {
            button.tick id={ (self.id) "-go" } aria-pressed=(is_ticked) { span.box { (Icon::Check) } span.grow { (content) } }
        })
    }

    pub fn submit(&self, label: &str) -> Markup {
        html! { button id={ (self.id) "-go" } { (label) } }
    }

    /// One of several buttons, which sets `op`.
    pub fn op(&self, op: &str, class: &str, label: &str) -> Markup {
        html! { button id={ (self.id) "-" (op) } class=(class) name="op" value=(op) formnovalidate[class != "main"] { (label) } }
    }

    /// Behind `summary`, until it is opened or refused.
    pub fn folded(&self, class: &str, summary: Markup, content: Markup) -> Markup {
        self.fold(class, summary, self.around(content))
    }

    fn fold(&self, class: &str, summary: Markup, inside: Markup) -> Markup {
        html! {
            @if self.visit.is_among(self.form.audience) {
                details class=(class) open[self.draft.is_some()] { summary id={ (self.id) "-open" } { (summary) } (inside) }
            }
        }
    }

    pub fn adder(&self, label: &str, content: Markup) -> Markup {
        self.folded("adder", html! { (Icon::Plus) (label) }, content)
    }

    /// Opens under the row that it ends.
    pub fn editor(&self, what: &str, content: Markup) -> Markup {
        self.editor_with(what, html! {}, content)
    }

    /// `other` is another form that belongs in the same fold.
    pub fn editor_with(&self, what: &str, other: Markup, content: Markup) -> Markup {
        self.fold(
            "editor",
            html! { (Icon::Pencil) span.unseen { "Change " (what) } },
            html! { (other) (self.around(content)) },
        )
    }
}
