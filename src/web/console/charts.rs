//! Charts as SVG geometry, since the policy allows no inline styles. Each stands beside its figures
//! in words.

use maud::{Markup, html};

fn percent(part: f64, whole: f64) -> String {
    format!(
        "{:.1}%",
        if whole > 0.0 {
            (100.0 * part / whole).clamp(0.0, 100.0)
        } else {
            0.0
        }
    )
}

pub fn bar(part: f64, whole: f64, is_over: bool) -> Markup {
    html! {
        svg.bar.over[is_over] aria-hidden="true" {
            rect.track width="100%" height="100%" rx="5" {}
            rect.fill width=(percent(part, whole)) height="100%" rx="5" {}
        }
    }
}

/// One row of a Gantt chart.
pub struct Span<'a> {
    pub class: &'a str,
    pub own: (i64, i64),
    pub whole: (i64, i64),
    /// Lines across it, each with its class.
    pub marks: &'a [(&'a str, i64)],
}

pub fn span(
    Span {
        class,
        own,
        whole,
        marks,
    }: &Span,
) -> Markup {
    let share = |length: i64| percent(length as f64, (whole.1 - whole.0) as f64);
    html! {
        svg.span aria-hidden="true" {
            rect.track y="20%" width="100%" height="60%" rx="3" {}
            rect class=(class) x=(share(own.0 - whole.0)) width=(share((own.1 - own.0).max(1).min(whole.1 - own.0))) height="100%" rx="4" {}
            @for (class, at) in marks.iter().filter(|(_, at)| (whole.0..=whole.1).contains(at)) {
                line class=(class) x1=(share(at - whole.0)) x2=(share(at - whole.0)) y1="-25%" y2="125%" {}
            }
        }
    }
}

/// A value that holds from one time until another, over a whole day, with a line at `now`.
pub fn steps(steps: &[(i64, i64, f64)], now: i64) -> Markup {
    let first = steps.first().map_or(0, |step| step.0);
    let last = steps.last().map_or(0, |step| step.1);
    let along = |length: i64| percent(length as f64, (last - first) as f64);
    let tallest = steps.iter().map(|step| step.2).fold(0.0, f64::max);
    let is_flat = steps.iter().all(|step| step.2 == tallest);
    html! {
        svg.span.steps aria-hidden="true" {
            @for (start, end, value) in steps {
                rect class=(if *value == tallest && !is_flat { "heat" } else { "hands" }) x=(along(start - first)) width=(along(end - start))
                    y=(percent(tallest - value, tallest)) height=(percent(*value, tallest)) {}
            }
            line.now x1=(along(now - first)) x2=(along(now - first)) y1="-6%" y2="100%" {}
        }
    }
}

pub struct Column {
    pub label: String,
    pub value: f64,
    pub figure: String,
    pub address: String,
    pub is_current: bool,
}

pub fn columns(columns: &[Column]) -> Markup {
    let tallest = columns
        .iter()
        .map(|column| column.value)
        .fold(0.0, f64::max);
    html! {
        ol.columns {
            @for column in columns {
                li { a href=(column.address) aria-current=[column.is_current.then_some("true")] {
                    small { (column.figure) }
                    svg aria-hidden="true" { rect.fill y=(percent(tallest - column.value, tallest)) width="100%" height=(percent(column.value, tallest)) rx="6" {} }
                    span { (column.label) }
                } }
            }
        }
    }
}
