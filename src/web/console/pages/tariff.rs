//! The tariff's form, on the Energy page. Saving replaces the whole tariff, so the form holds all of
//! it.

use super::{import, prelude::*};
use crate::home::{
    house::{
        Tariff,
        tariff::{self, EVERY_DAY, EVERY_MONTH, GivenPeriod, GivenTariff, Period},
    },
    setup::settings_edits::Changes,
};

const BLANK_PERIODS: usize = 2;
const DAYS: [(&str, &str); 3] = [
    ("", "Every day"),
    ("mon tue wed thu fri", "Weekdays"),
    ("sat sun", "Weekends"),
];

pub static FORM: Form = Form::for_adults("tariff", |_, typed| {
    let mut periods = Vec::new();
    for number in 1.. {
        if typed.all(&format!("rate-{number}")).is_empty() {
            break;
        }
        periods.extend(typed_period(typed, number)?);
    }
    let tariff = GivenTariff {
        rate: typed_price(typed, "rate")?,
        periods: Some(periods),
    };
    let changes = Changes {
        tariff: Some(tariff),
        ..Changes::default()
    };
    Ok(Call::new(handles::SETTINGS_UPDATE, changes).previewed())
});

/// Unlike other amounts, a price may be negative.
fn typed_price(typed: &Typed, field: &str) -> Checked<f64> {
    match typed.needed(field)?.parse::<f64>() {
        Ok(price) if price.is_finite() => Ok(price),
        _ => typed.needed_number(field),
    }
}

fn typed_months(typed: &Typed, field: &str) -> Checked<Vec<u8>> {
    let mut months = Vec::new();
    for word in typed.split(field, &[' ', ',']) {
        let Ok(month @ 1..=12) = word.parse() else {
            let message = format!(
                "{} is not a month. Give numbers from 1 to 12, such as 6 7 8.",
                text::quoted(word)
            );
            return Err(Fault::at(field, Error::invalid(message)));
        };
        months.push(month);
    }
    Ok(months)
}

/// `None` for one that was left blank, or whose price was cleared.
fn typed_period(typed: &Typed, number: usize) -> Checked<Option<GivenPeriod>> {
    let rate = format!("rate-{number}");
    let from = format!("from-{number}");
    let to = format!("to-{number}");
    let is_blank = [&rate, &from, &to]
        .iter()
        .all(|field| typed.text(field).is_none());
    if is_blank || typed.is_cleared(&rate) {
        return Ok(None);
    }
    Ok(Some(GivenPeriod {
        rate: typed_price(typed, &rate)?,
        from: typed.needed_string(&from)?,
        to: typed.needed_string(&to)?,
        days: strings(typed.split(&format!("days-{number}"), &[' '])),
        months: Some(typed_months(typed, &format!("months-{number}"))?),
    }))
}

/// A browser's time field has no 24:00.
fn time_of(minutes: u16) -> String {
    tariff::clock(minutes).replace("24:00", "00:00")
}

fn days_of(period: &Period) -> String {
    if period.days == EVERY_DAY {
        return String::new();
    }
    period.day_names().join(" ")
}

fn months_of(period: &Period) -> String {
    if period.months == EVERY_MONTH {
        return String::new();
    }
    let months: Vec<String> = period.month_numbers().iter().map(u8::to_string).collect();
    months.join(" ")
}

fn period_fields(form: &OnPage, number: usize, period: Option<&Period>) -> Markup {
    html! {
        b { @if period.is_some() { "Period " (number) } @else { "Add a period at another price" } }
        (form.field(Kind::Amount, &format!("rate-{number}"), "Price").maybe(period.map(|period| tariff::number(period.rate))))
        (form.select(&format!("days-{number}"), "Days", DAYS).maybe(period.map(days_of)))
        (form.field(Kind::Time, &format!("from-{number}"), "From").maybe(period.map(|period| time_of(period.from))))
        (form.field(Kind::Time, &format!("to-{number}"), "Until").maybe(period.map(|period| time_of(period.to))))
        (form.text(&format!("months-{number}"), "Months, if not all year").example("6 7 8").maybe(period.map(months_of)))
    }
}

pub fn form(visit: &Visit, known: Option<&Tariff>) -> Markup {
    let periods = known.map_or(&[][..], |known| &known.periods);
    let mut form = visit.form(&FORM, "");
    for (number, period) in (1..).zip(periods) {
        form = form.held(&format!("rate-{number}"), Some(tariff::number(period.rate)));
    }
    let title = if known.is_some() {
        "Change the tariff"
    } else {
        "Enter a tariff"
    };
    form.folded("adder faint", html! { (Icon::Pencil) (title) }, html! {
        (form.field(Kind::Amount, "rate", "Usual price of a kWh").maybe(known.map(|known| tariff::number(known.rate))).example("0.34").needed())
        @for place in 0..periods.len() + BLANK_PERIODS { (period_fields(&form, place + 1, periods.get(place))) }
        @if !periods.is_empty() { small { "To remove a period, clear its price." } }
        .buttons { (form.submit("See the tariff")) a.button.quiet href=(import::PAGE.path) { "Import from OpenEI" } }
    })
}
