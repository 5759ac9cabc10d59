//! Open-Meteo: from a place's name to its forecast.

use jiff::civil::Date;
use serde::Deserialize;

use super::{
    Failure, Service, cleaned,
    places::{self, Place},
};
use crate::{
    home::world::findings::{Day, Finding, Weather},
    values::{Error, text},
};

const DAYS: usize = 3;

#[derive(Deserialize)]
struct Places {
    #[serde(default)]
    results: Vec<Place>,
}

#[derive(Deserialize)]
struct Forecast {
    current: Current,
    #[serde(default)]
    daily: Daily,
}

#[derive(Deserialize)]
struct Current {
    temperature_2m: f64,
    weather_code: Option<u8>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Daily {
    time: Vec<Date>,
    temperature_2m_max: Vec<Option<f64>>,
    temperature_2m_min: Vec<Option<f64>>,
    precipitation_probability_max: Vec<Option<f64>>,
}

/// By WMO code, and whether it is wet.
fn sky(code: Option<u8>) -> (&'static str, bool) {
    match code {
        Some(0 | 1) => ("a clear sky", false),
        Some(2) => ("some cloud", false),
        Some(3) => ("an overcast sky", false),
        Some(45 | 48) => ("fog", false),
        Some(51..=57) => ("drizzle", true),
        Some(61..=67 | 80..=82) => ("rain", true),
        Some(71..=77 | 85 | 86) => ("snow", true),
        Some(95..=99) => ("a thunderstorm", true),
        _ => ("no word on the sky", false),
    }
}

/// The service takes only a name, so in "Portland, Maine" the rest is matched here.
async fn locate(service: &Service, given: &str, zone: &str) -> Result<Place, Failure> {
    let (name, region) = given.split_once(',').unwrap_or((given, ""));
    let query = [("name", name.trim()), ("count", "100")];
    let found: Places = service
        .get_some("geocoding-api.open-meteo.com", &["v1", "search"], &query)
        .await?;
    let unknown = || {
        Error::not_found(format!(
            "I can't find a place called {}. Try the nearest town.",
            text::quoted(given)
        ))
        .into()
    };
    places::likeliest(found.results, name, region, zone).ok_or_else(unknown)
}

pub(super) async fn at(service: &Service, given: &str, zone: &str) -> Result<Finding, Failure> {
    let place = locate(service, given, zone).await?;
    let latitude = place.latitude.to_string();
    let longitude = place.longitude.to_string();
    let days = DAYS.to_string();
    let query = [
        ("latitude", latitude.as_str()),
        ("longitude", &longitude),
        ("current", "temperature_2m,weather_code"),
        (
            "daily",
            "temperature_2m_max,temperature_2m_min,precipitation_probability_max",
        ),
        ("timezone", "auto"),
        ("forecast_days", &days),
    ];
    let Forecast { current, daily } = service
        .get_some("api.open-meteo.com", &["v1", "forecast"], &query)
        .await?;
    let day = |(index, date): (usize, &Date)| {
        let of = |figures: &[Option<f64>]| figures.get(index).copied().flatten();
        Day {
            date: *date,
            high_c: of(&daily.temperature_2m_max),
            low_c: of(&daily.temperature_2m_min),
            rain_percent: of(&daily.precipitation_probability_max),
        }
    };
    // With its region, so that a wrong Springfield is heard to be wrong.
    let region = place
        .admin1
        .filter(|region| !region.contains(&place.name))
        .or(place.country);
    let name = region.map_or(place.name.clone(), |region| {
        format!("{}, {region}", place.name)
    });
    let (sky, is_wet) = sky(current.weather_code);
    Ok(Finding::Weather(Weather {
        place: cleaned(Some(name), 80).ok_or_else(|| service.malformed())?,
        temperature_c: current.temperature_2m,
        sky: sky.into(),
        is_wet,
        days: daily.time.iter().take(DAYS).enumerate().map(day).collect(),
    }))
}
