//! Fields that keep what was typed, and show a refusal beside themselves.

use maud::{Markup, Render, html};

use super::form::OnPage;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Amount,
    Whole,
    Date,
    Time,
    Url,
    /// Never sent back to the browser.
    Secret,
    File,
    /// On a phone it offers the camera.
    Picture,
    Lines(u8),
}

pub struct Field<'a> {
    form: &'a OnPage<'a>,
    name: &'a str,
    label: &'a str,
    kind: Kind,
    value: String,
    hint: Option<&'a str>,
    example: Option<&'a str>,
    /// The id of a `datalist`.
    suggestions: Option<&'a str>,
    options: Vec<(&'a str, &'a str)>,
    is_needed: bool,
    is_short: bool,
}

impl<'a> OnPage<'a> {
    pub fn field(&'a self, kind: Kind, name: &'a str, label: &'a str) -> Field<'a> {
        let value = String::new();
        let options = Vec::new();
        Field {
            form: self,
            name,
            label,
            kind,
            value,
            hint: None,
            example: None,
            suggestions: None,
            options,
            is_needed: false,
            is_short: matches!(kind, Kind::Amount | Kind::Whole | Kind::Date | Kind::Time),
        }
    }

    pub fn text(&'a self, name: &'a str, label: &'a str) -> Field<'a> {
        self.field(Kind::Text, name, label)
    }

    /// `options` are values with their labels.
    pub fn select(
        &'a self,
        name: &'a str,
        label: &'a str,
        options: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Field<'a> {
        Field {
            options: options.into_iter().collect(),
            ..self.text(name, label).short()
        }
    }

    pub fn checks(
        &self,
        name: &str,
        legend: &str,
        options: &[(&str, &str)],
        chosen: &[String],
    ) -> Markup {
        let is_chosen = |value: &str| {
            self.draft
                .map_or(chosen.iter().any(|own| own == value), |draft| {
                    draft.typed.all(name).contains(&value)
                })
        };
        html! {
            @if !options.is_empty() {
                fieldset.checks {
                    legend { (legend) }
                    @for (value, label) in options {
                        label { input type="checkbox" name=(name) value=(value) checked[is_chosen(value)]; (label) }
                    }
                }
            }
        }
    }
}

impl<'a> Field<'a> {
    pub fn value(self, value: impl ToString) -> Self {
        Self {
            value: value.to_string(),
            ..self
        }
    }

    pub fn maybe(self, value: Option<impl ToString>) -> Self {
        self.value(value.map(|value| value.to_string()).unwrap_or_default())
    }

    pub fn hint(self, hint: &'a str) -> Self {
        Self {
            hint: Some(hint),
            ..self
        }
    }

    pub fn example(self, example: &'a str) -> Self {
        Self {
            example: Some(example),
            ..self
        }
    }

    pub fn suggesting(self, list: &'a str) -> Self {
        Self {
            suggestions: Some(list),
            ..self
        }
    }

    /// Shares its line with another.
    pub fn short(self) -> Self {
        Self {
            is_short: true,
            ..self
        }
    }

    pub fn needed(self) -> Self {
        Self {
            is_needed: true,
            ..self
        }
    }
}

impl Render for Field<'_> {
    fn render(&self) -> Markup {
        let draft = self.form.draft;
        let name = self.name;
        let id = format!("{}-{}", self.form.id, self.name.replace(' ', "-"));
        let value = draft.map_or(self.value.as_str(), |draft| draft.typed.raw(name));
        let refusal = draft
            .filter(|draft| draft.fault.field.as_deref() == Some(name))
            .map(|draft| &draft.fault.error.message);
        let invalid = refusal.map(|_| "true");
        let note = (refusal.is_some() || self.hint.is_some()).then(|| format!("{id}-note"));
        let (kind, keyboard) = match self.kind {
            Kind::Amount => ("text", Some("decimal")),
            Kind::Whole => ("text", Some("numeric")),
            Kind::Date => ("date", None),
            Kind::Time => ("time", None),
            Kind::Url => ("url", None),
            Kind::Secret => ("password", None),
            Kind::File | Kind::Picture => ("file", None),
            Kind::Text | Kind::Lines(_) => ("text", None),
        };
        html! {
            .field.short[self.is_short] {
                label for=(id) { (self.label) }
                @if let Kind::Lines(rows) = self.kind {
                    textarea id=(id) name=(name) rows=(rows) placeholder=[self.example] required[self.is_needed]
                        aria-invalid=[invalid] aria-describedby=[&note] autofocus[invalid.is_some()] { (value) }
                } @else if !self.options.is_empty() {
                    select id=(id) name=(name) aria-invalid=[invalid] aria-describedby=[&note] autofocus[invalid.is_some()] {
                        @for (own, label) in &self.options { option value=(own) selected[*own == value] { (label) } }
                        // A value from elsewhere, such as an RRULE, must survive saving the form.
                        @if !value.is_empty() && self.options.iter().all(|(own, _)| *own != value) { option selected { (value) } }
                    }
                } @else {
                    input id=(id) type=(kind) name=(name) value=[(!matches!(self.kind, Kind::Secret | Kind::File | Kind::Picture)).then_some(value)]
                        accept=[(self.kind == Kind::Picture).then_some("image/*")]
                        inputmode=[keyboard] placeholder=[self.example] list=[self.suggestions] required[self.is_needed]
                        autocomplete=(if self.kind == Kind::Secret { "new-password" } else { "off" })
                        aria-invalid=[invalid] aria-describedby=[&note] autofocus[invalid.is_some()];
                }
                @if let Some(message) = refusal { p.problem id=[&note] data-refusal role="alert" { (message) } }
                @else if let Some(hint) = self.hint { small id=[&note] { (hint) } }
            }
        }
    }
}

pub fn suggestions(id: &str, values: impl IntoIterator<Item = impl AsRef<str>>) -> Markup {
    html! { datalist id=(id) { @for value in values { option value=(value.as_ref()) {} } } }
}
