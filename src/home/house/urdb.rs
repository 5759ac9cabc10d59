//! A tariff from OpenEI's Utility Rate Database, as its API or its bulk download gives one.

use std::collections::BTreeMap;

use serde_json::Value;

use super::tariff::{EVERY_DAY, Period, Rate, Tariff, rate_of};
use crate::values::{Error, Result, text};

const WEEKDAYS: u8 = 0x1F;

pub fn is_tariff(content: &str) -> bool {
    content.contains("\"energyratestructure\"") || content.contains("\"energyRateStrux\"")
}

fn broken(what: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "I can't read that tariff: {what}. Download it from OpenEI again, or enter the rates by hand."
    ))
}

fn either<'a>(tariff: &'a Value, names: [&str; 2]) -> Option<&'a Vec<Value>> {
    names
        .iter()
        .find_map(|name| tariff.get(name)?.as_array())
        .filter(|rows| !rows.is_empty())
}

fn tiers(period: &Value) -> &[Value] {
    period
        .get("energyRateTiers")
        .unwrap_or(period)
        .as_array()
        .map_or(&[], Vec::as_slice)
}

fn number(value: &Value) -> Option<f64> {
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())
}

fn price(period: &Value) -> Result<Rate> {
    let first = tiers(period)
        .first()
        .ok_or_else(|| broken("a period has no rate"))?;
    let part = |name: &str| match first.get(name).filter(|value| !value.is_null()) {
        Some(value) => number(value).ok_or_else(|| broken("a rate is not a number")),
        None => Ok(0.0),
    };
    rate_of(part("rate")? + part("adj")?)
}

/// Each run of hours at one rate, with the months and days that have it.
fn runs(tariff: &Value, prices: &[Rate]) -> Result<BTreeMap<(u8, u16, u16, Rate), u16>> {
    let mut runs = BTreeMap::new();
    for (days, names) in [
        (WEEKDAYS, ["energyweekdayschedule", "energyWeekdaySched"]),
        (
            EVERY_DAY ^ WEEKDAYS,
            ["energyweekendschedule", "energyWeekendSched"],
        ),
    ] {
        let months = either(tariff, names)
            .filter(|months| months.len() == 12)
            .ok_or_else(|| broken("a schedule does not have 12 months"))?;
        for (month, hours) in months.iter().enumerate() {
            let hours = hours
                .as_array()
                .filter(|hours| hours.len() == 24)
                .ok_or_else(|| broken("a month does not have 24 hours"))?;
            let rate = |period: &Value| {
                prices
                    .get(number(period).filter(|at| *at >= 0.0 && at.fract() == 0.0)? as usize)
                    .copied()
            };
            let rates = hours
                .iter()
                .map(rate)
                .collect::<Option<Vec<Rate>>>()
                .ok_or_else(|| broken("an hour names a period that has no rate"))?;
            let mut from = 0;
            for run in rates.chunk_by(|one, other| one == other) {
                let to = from + 60 * run.len() as u16;
                *runs
                    .entry((days, from, to, run.first().copied().unwrap_or(0)))
                    .or_default() |= 1 << month;
                from = to;
            }
        }
    }
    Ok(runs)
}

pub fn read(content: &str) -> Result<Tariff> {
    crate::values::limits::check_json_size(content)?;
    let json: Value = serde_json::from_str(content).map_err(|_| broken("it is not whole JSON"))?;
    let tariff = match json
        .get("items")
        .unwrap_or(&json)
        .as_array()
        .map(Vec::as_slice)
    {
        Some([only]) => only,
        Some(several) => {
            return Err(broken(format!(
                "the file holds {} tariffs, and I need just yours",
                several.len()
            )));
        }
        None => &json,
    };
    let structure = either(tariff, ["energyratestructure", "energyRateStrux"])
        .ok_or_else(|| broken("it has no energy rates"))?;
    let runs = runs(
        tariff,
        &structure.iter().map(price).collect::<Result<Vec<_>>>()?,
    )?;
    let rate = runs.keys().map(|(.., rate)| *rate).min().unwrap_or(0);
    let periods = runs.into_iter().filter(|((.., own), _)| *own != rate).map(
        |((days, from, to, rate), months)| Period {
            rate,
            from,
            to,
            days,
            months,
        },
    );
    let has = |part: &str| {
        tariff
            .as_object()
            .into_iter()
            .flatten()
            .any(|(key, value)| {
                key.to_lowercase().contains(part) && !value.is_null() && *value != 0
            })
    };
    let left_out = [
        (
            structure.iter().any(|period| tiers(period).len() > 1),
            "tiers above the first",
        ),
        (
            has("demandratestru") || has("flatdemandstru") || has("coincidentratestru"),
            "demand charges",
        ),
        (
            has("fixedchargefirstmeter") || has("fixedmonthlycharge"),
            "the fixed charge",
        ),
        (
            has("mincharge") || has("minmonthlycharge"),
            "the minimum charge",
        ),
        (has("fueladjustmentsmonthly"), "monthly fuel adjustments"),
    ];
    let named = |field: &str| tariff.get(field)?.as_str();
    let name = [
        named("utility").or(named("utilityName")),
        named("name").or(named("rateName")),
    ]
    .into_iter()
    .flatten()
    .collect::<Vec<_>>()
    .join(" ");
    Ok(Tariff {
        name: Some(
            text::name(&text::shorten(&name, 120)).unwrap_or_else(|_| "an OpenEI tariff".into()),
        ),
        rate,
        periods: periods.collect(),
        left_out: left_out
            .into_iter()
            .filter(|(is_there, _)| *is_there)
            .map(|(_, part)| part.to_owned())
            .collect(),
    })
}
