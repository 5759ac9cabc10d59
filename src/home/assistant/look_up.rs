//! `look_up`: the weather, headlines, a fact or a currency conversion.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    home::{
        household::Household,
        world::{
            findings::{Day, Fact, Finding, Headline, Question, Sourced, Weather},
            state::fahrenheit_of,
        },
    },
    values::{
        Answer, Error, Result,
        error::required,
        money::{Currency, Money},
        text,
    },
};

const HEADLINES_SAID: usize = 3;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Weather,
    Headlines,
    Fact,
    Price,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    kind: Kind,
    /// A place, topic or subject
    query: Option<String>,
    /// For another day's weather
    date: Option<String>,
    amount: Option<f64>,
    /// Currency code
    from: Option<String>,
    to: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Conversion {
    amount: f64,
    from: String,
    to: String,
    rate: f64,
    converted: f64,
}

/// It has the one part that was asked for.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LookedUp {
    #[serde(skip_serializing_if = "Option::is_none")]
    weather: Option<Weather>,
    #[serde(skip_serializing_if = "Option::is_none")]
    headlines: Option<Vec<Headline>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fact: Option<Fact>,
    #[serde(skip_serializing_if = "Option::is_none")]
    price: Option<Conversion>,
    data_source: &'static str,
}

pub fn weather_question(home: &Household, place: Option<String>) -> Result<Question> {
    let unknown = || {
        Error::invalid("I don't know where you live. Tell me a place, or set the household's own.")
    };
    let place = place
        .or_else(|| home.settings.place.clone())
        .ok_or_else(unknown)?;
    Ok(Question::Weather {
        place,
        zone: home.settings.timezone.clone(),
    })
}

pub fn weather(home: &Household, place: Option<String>) -> Result<Sourced<Weather>> {
    home.ask(&weather_question(home, place)?, |found| {
        if let Finding::Weather(weather) = found {
            Some(weather)
        } else {
            None
        }
    })
}

pub fn headlines(home: &Household, topic: Option<String>) -> Result<Sourced<Vec<Headline>>> {
    home.ask(&Question::Headlines(topic), |found| {
        if let Finding::Headlines(all) = found {
            Some(all)
        } else {
            None
        }
    })
}

/// In the scale that the household's part of the world speaks.
pub fn degrees(home: &Household, celsius: f64) -> String {
    let is_american = home.settings.currency == Currency::default()
        && ["America/", "US/", "Pacific/Honolulu"]
            .iter()
            .any(|start| home.settings.timezone.starts_with(start));
    let (figure, scale) = if is_american {
        (fahrenheit_of(celsius), "F")
    } else {
        (celsius, "C")
    };
    format!("{} °{scale}", figure.round() as i64)
}

pub fn say_day(home: &Household, when: &str, day: Option<&Day>) -> String {
    let high = day
        .and_then(|day| day.high_c)
        .map(|high| format!("a high of {}", degrees(home, high)));
    let rain = day
        .and_then(|day| day.rain_percent)
        .map(|chance| format!("a chance of rain of {chance}%"));
    let parts: Vec<String> = high.into_iter().chain(rain).collect();
    if parts.is_empty() {
        format!("There is no forecast for {when}.")
    } else {
        format!("Expect {} {when}.", parts.join(" and "))
    }
}

pub fn say_weather(home: &Household, found: &Sourced<Weather>) -> String {
    let Weather {
        place,
        temperature_c,
        sky,
        days,
        ..
    } = &found.value;
    found.labelled(format!(
        "In {place} it is {} with {sky}. {}",
        degrees(home, *temperature_c),
        say_day(home, "today", days.first())
    ))
}

fn say_forecast(home: &Household, found: &Sourced<Weather>, day: jiff::civil::Date) -> String {
    let forecast = found
        .value
        .days
        .iter()
        .find(|own| own.date.to_string() == day.to_string());
    let when = format!(
        "{} in {}",
        crate::values::dates::spoken(day, home.today()),
        found.value.place
    );
    found.labelled(say_day(home, &when, forecast).replace(" for on ", " for "))
}

pub fn say_headlines(found: &Sourced<Vec<Headline>>) -> String {
    let titles: Vec<String> = found
        .value
        .iter()
        .take(HEADLINES_SAID)
        .map(|headline| format!("“{}”", headline.title))
        .collect();
    match found.source {
        _ if titles.is_empty() => "I found no headlines.".into(),
        crate::home::world::findings::FIXTURE => found.labelled(format!("{}.", titles.join("; "))),
        _ => format!("On Hacker News: {}.", titles.join("; ")),
    }
}

fn convert(home: &Household, input: Request) -> Result<Answer<LookedUp>> {
    let currency = |given: &Option<String>| {
        given
            .as_deref()
            .map_or(Ok(home.settings.currency.clone()), Currency::parse)
    };
    required(
        input.from.as_ref().or(input.to.as_ref()),
        "a currency to convert from or to",
    )?;
    let amount = Money::new(input.amount.unwrap_or(1.0), &currency(&input.from)?)?;
    let to = currency(&input.to)?;
    let rates = home.ask(&Question::Rates(amount.currency.to_string()), |found| {
        if let Finding::Rates(rates) = found {
            Some(rates)
        } else {
            None
        }
    })?;
    let unknown = || Error::outside(format!("I have no rate for {to}. Try another currency."));
    let rate = rates
        .value
        .get(&to.to_string())
        .copied()
        .ok_or_else(unknown)?;
    let converted = Money::nearest(amount.number() * rate, &to);
    let price = Conversion {
        amount: amount.number(),
        from: amount.currency.to_string(),
        to: to.to_string(),
        rate,
        converted: converted.number(),
    };
    Ok(Answer {
        spoken: rates.labelled(format!("{amount} is about {converted} at the daily rate.")),
        fields: LookedUp {
            price: Some(price),
            data_source: rates.source,
            ..LookedUp::default()
        },
    })
}

pub fn get(home: &Household, input: Request) -> Result<Answer<LookedUp>> {
    let query = input
        .query
        .as_deref()
        .filter(|query| !query.trim().is_empty())
        .map(text::name)
        .transpose()?;
    let from = |data_source| LookedUp {
        data_source,
        ..LookedUp::default()
    };
    Ok(match input.kind {
        Kind::Price => convert(home, input)?,
        Kind::Weather => {
            let found = weather(home, query)?;
            let day = input
                .date
                .as_deref()
                .map(|date| home.date(date))
                .transpose()?;
            Answer {
                spoken: day.map_or_else(
                    || say_weather(home, &found),
                    |day| say_forecast(home, &found, day),
                ),
                fields: LookedUp {
                    weather: Some(found.value),
                    ..from(found.source)
                },
            }
        }
        Kind::Headlines => {
            let found = headlines(home, query)?;
            Answer {
                spoken: say_headlines(&found),
                fields: LookedUp {
                    headlines: Some(found.value),
                    ..from(found.source)
                },
            }
        }
        Kind::Fact => {
            let question = Question::Fact(required(query, "a subject")?);
            let found = home.ask(&question, |found| {
                if let Finding::Fact(fact) = found {
                    Some(fact)
                } else {
                    None
                }
            })?;
            let opening = opening(&found.value.extract);
            let spoken = if found.source == crate::home::world::findings::FIXTURE {
                found.labelled(opening)
            } else {
                format!("Wikipedia says: {opening}")
            };
            Answer {
                spoken,
                fields: LookedUp {
                    fact: Some(found.value),
                    ..from(found.source)
                },
            }
        }
    })
}

/// Whole sentences, as far as a listener will follow.
fn opening(extract: &str) -> String {
    const ENOUGH_CHARS: usize = 100;
    let end = extract
        .match_indices(". ")
        .map(|(at, _)| at + 1)
        .find(|end| *end >= ENOUGH_CHARS);
    text::shorten(
        end.and_then(|end| extract.get(..end)).unwrap_or(extract),
        300,
    )
}
