//! Charts as SVG geometry, since the policy allows no inline styles. Each stands beside its figures in words.

use maud::{Markup, html};

fn percent(part: f64, whole: f64) -> String {
    format!("{:.1}%", if whole > 0.0 { (100.0 * part / whole).clamp(0.0, 100.0) } else { 0.0 })
}

pub fn bar(part: f64, whole: f64, is_over: bool) -> Markup {
    html! {
        svg.bar.over[is_over] aria-hidden="true" {
            rect.track width="100%" height="100%" rx="5" {}
            rect.fill width=(percent(part, whole)) height="100%" rx="5" {}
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
    let tallest = columns.iter().map(|column| column.value).fold(0.0, f64::max);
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
