//! A plan as a person sees it before agreeing: the sentence, the warnings and every change.

use maud::{Markup, html};

use super::{form::Call, icons::Icon, parts, typed::Typed, visit::Visit};
use crate::{guard::Outcome, values::speech};

/// Changes that a form carries along, so that a stale preview can say which of them differ.
const REMEMBERED: usize = 200;
const UNFOLDED: usize = 12;

pub fn warnings(warnings: &[impl AsRef<str>]) -> Markup {
    html! { @for warning in warnings { p.warning { (Icon::Warning) span { (warning.as_ref()) } } } }
}

fn change(line: &str, mark: Option<(&str, &str)>) -> Markup {
    let (what, how) = line.split_once(": ").unwrap_or((line, ""));
    html! {
        li class=[mark.map(|(class, _)| class)] {
            span { b { (what) ":" } " " (how) }
            @if let Some((_, label)) = mark { span.pill { (label) } }
        }
    }
}

pub fn changes(lines: &[impl AsRef<str>]) -> Markup {
    let (first, rest) = lines.split_at(if lines.len() > UNFOLDED + 3 {
        UNFOLDED
    } else {
        lines.len()
    });
    let list = |lines: &[_]| html! { ul.changes { @for line in lines { (change(AsRef::<str>::as_ref(line), None)) } } };
    html! {
        @if !first.is_empty() { (list(first)) }
        @if !rest.is_empty() { details.more { summary { (speech::count(rest.len(), "more change")) } (list(rest)) } }
    }
}

fn differences(before: &[&str], now: &[&str]) -> Markup {
    html! {
        ul.changes {
            @for line in before.iter().filter(|line| !now.contains(line)) { (change(line, Some(("gone", "Before")))) }
            @for line in now.iter().filter(|line| !before.contains(line)) { (change(line, Some(("new", "Now")))) }
            @for line in now.iter().filter(|line| before.contains(line)) { (change(line, None)) }
        }
    }
}

/// Hidden fields that hold what was shown.
pub fn remembered(lines: &[impl AsRef<str>]) -> Markup {
    html! { @if lines.len() <= REMEMBERED { @for line in lines { input type="hidden" name="shown" value=(line.as_ref()); } } }
}

pub fn agreed(shown: &Outcome) -> Markup {
    html! { input type="hidden" name="token" value=[shown.preview_token()]; (remembered(&shown.report.change_lines())) }
}

/// The plan's own sentence, without the warnings that are shown apart.
pub fn sentence(spoken: &str, warnings: &[impl AsRef<str>]) -> String {
    warnings
        .iter()
        .fold(spoken.to_owned(), |said, warning| {
            said.replacen(warning.as_ref(), "", 1)
        })
        .trim()
        .to_owned()
}

pub fn page(
    visit: &Visit,
    typed: &Typed,
    call: &Call,
    shown: &Outcome,
    has_lapsed: bool,
) -> Markup {
    let report = &shown.report;
    let lines = report.change_lines();
    let before = typed.all("shown");
    let is_stale = shown.has_changed() || (has_lapsed && !before.is_empty() && before != lines);
    let posted = html! {
        @for (name, value) in typed.0.iter().filter(|(name, _)| name != "token" && name != "shown") {
            input type="hidden" name=(name) value=(value);
        }
    };
    html! {
        @if is_stale {
            (parts::heading("Things have changed", "Nothing was done, because the plan is no longer the one that you saw. Here it is as it stands.", html! {}))
        } @else if has_lapsed {
            (parts::heading("Check and confirm", "That preview was over ten minutes old, so here it is afresh. Nothing has been done yet.", html! {}))
        } @else {
            (parts::heading("Check and confirm", "Nothing has been done yet.", html! {}))
        }
        section.card.plan {
            p.said { (sentence(&report.spoken, &report.warnings)) }
            (warnings(&report.warnings))
            @if is_stale && !before.is_empty() { (differences(&before, &lines)) } @else { (changes(&lines)) }
            @if let Some(detail) = call.detail { (detail(report)) }
            form.buttons #review method="post" action=(visit.here) {
                (posted)
                (agreed(shown))
                a.button.quiet href=(visit.here) { (if lines.is_empty() { "Back" } else { "Cancel" }) }
                @if !lines.is_empty() { button #review-go { "Confirm" } }
            }
        }
        @if let Some(revision) = call.revision {
            form.card #revision method="post" action=(visit.here) { (posted) (revision(report)) }
        }
    }
}
