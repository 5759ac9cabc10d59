//! Home Assistant's REST API.

mod todo;

use std::{collections::BTreeMap, time::Duration};

use async_trait::async_trait;
use reqwest::{Method, StatusCode};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use tokio::sync::OnceCell;
use url::Url;

use super::{Port, Sent};
use crate::{
    home::world::state::{
        Condition, Kind, Reading, State, celsius_of, fahrenheit_of, is_no_preset, rounded,
    },
    net,
    outside::fetch,
    values::{Error, Result, text},
};

const READ_TIME: Duration = Duration::from_secs(3);
const SEND_TIME: Duration = Duration::from_secs(5);
/// Every state of a very large home.
const REPLY_BYTES: usize = 16 << 20;
const REFUSAL_BYTES: usize = 16 << 10;
/// It is spoken.
const REFUSAL_CHARS: usize = 160;
/// `ClimateEntityFeature.TARGET_TEMPERATURE_RANGE`.
const TAKES_BAND: u64 = 2;

/// Never `Debug`, and stored only encrypted.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    pub url: String,
    token: String,
}

impl Connection {
    /// With `from_afar`, Steward runs where no home network can be reached.
    pub async fn checked(url: &str, token: &str, from_afar: bool) -> Result<Self> {
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.username().is_empty()
                && url.query().is_none()
        };
        let parsed = Url::parse(url.trim()).ok().filter(is_plain);
        let parsed = parsed.ok_or_else(|| {
            Error::invalid(format!(
                "{} is not Home Assistant's address. Give the one that you open in a browser, such as http://homeassistant.local.",
                text::quoted(url)
            ))
        })?;
        if token.trim().is_empty() || !token.trim().bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::invalid(
                "That is not a token. Make a long-lived access token on your profile page in Home Assistant, under Security.").about("token"));
        } else if from_afar
            && (parsed.scheme() != "https" || !fetch::is_on_the_internet(&parsed).await)
        {
            return Err(Error::invalid(format!(
                "Steward runs on AWS, which can't reach {} on a home network. Give Home Assistant a public HTTPS address, by its cloud service or a tunnel, or run Steward at home.",
                text::quoted(url)
            )));
        }
        Ok(Self {
            url: parsed.origin().ascii_serialization(),
            token: token.trim().to_owned(),
        })
    }
}

pub struct HomeAssistant {
    connection: Connection,
    client: reqwest::Client,
    in_fahrenheit: OnceCell<bool>,
}

#[derive(Deserialize)]
struct Entity {
    entity_id: String,
    state: String,
    #[serde(default)]
    attributes: Map<String, Value>,
}

impl Entity {
    fn supports(&self, feature: u64) -> bool {
        let features = self.attributes.get("supported_features");
        features.and_then(Value::as_u64).unwrap_or(0) & feature != 0
    }

    /// `None` for a kind of entity that Steward does not handle.
    fn reading(&self, in_fahrenheit: bool) -> Option<Reading> {
        let attribute = |name: &str| self.attributes.get(name).filter(|value| !value.is_null());
        let state = self.state.as_str();
        let word = |name: &str| attribute(name).and_then(Value::as_str);
        let words = |name: &str| {
            attribute(name)
                .and_then(Value::as_array)
                .into_iter()
                .flatten()
                .filter_map(|word| Some(word.as_str()?.to_owned()))
                .collect::<Vec<_>>()
        };
        let celsius = |name: &str| {
            attribute(name)?.as_f64().map(|degrees| {
                if in_fahrenheit {
                    celsius_of(degrees)
                } else {
                    degrees
                }
            })
        };
        let name = text::squeeze(
            &word("friendly_name")
                .unwrap_or(&self.entity_id)
                .replace(text::is_refused, " "),
        );
        let mut reading = Reading {
            name,
            in_fahrenheit,
            condition: Condition::Ok,
            ..Reading::default()
        };
        match self.entity_id.split('.').next()? {
            "lock" => {
                reading.kind = Kind::Lock;
                match state {
                    "locked" | "unlocked" | "open" => {
                        reading.state.locked = Some(state == "locked")
                    }
                    "jammed" => reading.condition = Condition::Jammed,
                    _ => reading.condition = Condition::Moving,
                }
            }
            domain @ ("light" | "switch") => {
                (reading.kind, reading.state.on) = (
                    if domain == "light" {
                        Kind::Light
                    } else {
                        Kind::Switch
                    },
                    Some(state == "on"),
                );
                reading.state.brightness = attribute("brightness")
                    .and_then(Value::as_f64)
                    .filter(|_| state == "on")
                    .map(|level| (level / 2.55).round() as u8);
                reading.is_dimmable = words("supported_color_modes")
                    .iter()
                    .any(|mode| mode != "onoff")
                    || attribute("brightness").is_some();
            }
            "climate" => {
                (reading.kind, reading.modes, reading.presets) =
                    (Kind::Climate, words("hvac_modes"), words("preset_modes"));
                let preset = word("preset_mode").map(str::to_owned).or_else(|| {
                    reading
                        .presets
                        .iter()
                        .find(|preset| is_no_preset(preset))
                        .cloned()
                });
                reading.state = State {
                    mode: Some(state.to_owned()),
                    preset,
                    target_c: celsius("temperature"),
                    current_c: celsius("current_temperature"),
                    ..State::default()
                };
                reading.range_c = celsius("min_temp").zip(celsius("max_temp"));
                let band = celsius("target_temp_low").zip(celsius("target_temp_high"));
                reading.takes_band = band.is_some() || self.supports(TAKES_BAND);
                // Some report both a target and a band, and follow the one that their mode uses.
                if let Some((low_c, high_c)) = band
                    && (reading.state.target_c.is_none() || state == "heat_cool")
                {
                    reading.has_band = true;
                    reading.state.target_c = None;
                    reading.state.low_c = Some(low_c);
                    reading.state.high_c = Some(high_c);
                }
                // Fahrenheit is sent in whole degrees.
                reading.step = attribute("target_temp_step")
                    .and_then(Value::as_f64)
                    .filter(|step| *step > 0.0)
                    .map(|step| if in_fahrenheit { step.ceil() } else { step });
            }
            "sensor" if word("device_class") == Some("power") => {
                let kw_in_unit = match word("unit_of_measurement") {
                    Some("mW") => Some(1e-6),
                    Some("W") => Some(1e-3),
                    Some("kW") => Some(1.0),
                    Some("MW") => Some(1e3),
                    Some("GW") => Some(1e6),
                    _ => None,
                };
                (reading.kind, reading.state.power_kw) = (
                    Kind::Power,
                    state
                        .parse::<f64>()
                        .ok()
                        .filter(|power| power.is_finite())
                        .zip(kw_in_unit)
                        .map(|(power, kw)| power * kw),
                );
            }
            _ => return None,
        }
        if matches!(state, "unavailable" | "unknown")
            || (reading.kind == Kind::Power && reading.state.power_kw.is_none())
        {
            (reading.condition, reading.state) = (Condition::Unavailable, State::default());
        }
        Some(reading)
    }
}

fn silent(error: reqwest::Error) -> Error {
    Error::outside("Home Assistant is not answering. Check that it is running, and its address.")
        .because(error.without_url())
}

fn strange() -> Error {
    Error::outside(
        "What answered is not Home Assistant, or it is in trouble. Check it and its address.",
    )
}

fn check_token(reply: &reqwest::Response) -> Result<()> {
    if matches!(
        reply.status(),
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN
    ) {
        let message =
            "Home Assistant refused Steward's token. Make a new one, and connect it again.";
        return Err(Error::outside(message).about("token"));
    }
    Ok(())
}

/// Why a service call was refused. Older releases, and proxies, give no reason.
async fn refusal_of(reply: reqwest::Response) -> Option<String> {
    let body = fetch::body(reply, REFUSAL_BYTES).await.ok()??;
    let body: Value = serde_json::from_slice(&body).ok()?;
    let message = body.get("message")?.as_str()?;
    let plain = text::squeeze(&message.replace(text::is_refused, " ")).replace(['“', '”'], "\"");
    let plain = plain.trim_end_matches('.');
    if plain.is_empty() {
        return None;
    }
    Some(text::shorten(plain, REFUSAL_CHARS))
}

impl HomeAssistant {
    pub fn new(connection: Connection) -> Result<Self> {
        Ok(Self {
            client: net::client_for(&connection.url)?,
            connection,
            in_fahrenheit: OnceCell::new(),
        })
    }

    fn request(&self, method: Method, path: &str) -> reqwest::RequestBuilder {
        self.client
            .request(method, format!("{}/api/{path}", self.connection.url))
            .bearer_auth(&self.connection.token)
    }

    /// Tries a new connection.
    pub async fn count_entities(&self) -> Result<usize> {
        match self.read_all().await {
            Ok(entities) => Ok(entities.len()),
            Err(mut error) => {
                if error.argument.is_none() {
                    error.message.push_str(" New installs listen on port 80, and older ones on 8123: give the address that you open in a browser.");
                }
                Err(error)
            }
        }
    }

    async fn post(
        &self,
        domain: &str,
        service: &str,
        body: &Value,
    ) -> reqwest::Result<reqwest::Response> {
        self.request(Method::POST, &format!("services/{domain}/{service}"))
            .json(body)
            .timeout(SEND_TIME)
            .send()
            .await
    }

    /// `None` for 404.
    async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        let reply = self
            .request(Method::GET, path)
            .timeout(READ_TIME)
            .send()
            .await
            .map_err(silent)?;
        check_token(&reply)?;
        match reply.status() {
            StatusCode::NOT_FOUND => Ok(None),
            StatusCode::OK => serde_json::from_slice(
                &fetch::body(reply, REPLY_BYTES)
                    .await
                    .map_err(silent)?
                    .ok_or_else(strange)?,
            )
            .map_err(|_| strange()),
            _ => Err(strange()),
        }
    }

    async fn is_in_fahrenheit(&self) -> Result<bool> {
        let unit = async || {
            let config = self.get::<Value>("config").await?.unwrap_or_default();
            let unit = config
                .pointer("/unit_system/temperature")
                .and_then(Value::as_str);
            unit.map(|unit| unit.ends_with('F')).ok_or_else(|| {
                Error::outside("What answered is not Home Assistant. Check its address.")
            })
        };
        self.in_fahrenheit.get_or_try_init(unit).await.copied()
    }

    /// The services that make an entity as wanted, in order.
    async fn services(&self, entity: &str, wanted: &State) -> Result<Vec<(&'static str, Value)>> {
        let mut temperatures = Map::new();
        for (field, celsius) in [
            ("temperature", wanted.target_c),
            ("target_temp_low", wanted.low_c),
            ("target_temp_high", wanted.high_c),
        ] {
            let Some(mut degrees) = celsius else {
                continue;
            };
            if self.is_in_fahrenheit().await? {
                degrees = rounded(fahrenheit_of(degrees), 0);
            }
            temperatures.insert(field.into(), degrees.into());
        }
        let dimmed = wanted.brightness.map_or(
            json!({ "entity_id": entity }),
            |percent| json!({ "entity_id": entity, "brightness_pct": percent }),
        );
        let services = [
            wanted.locked.map(|locked| {
                (
                    if locked { "lock" } else { "unlock" },
                    json!({ "entity_id": entity }),
                )
            }),
            wanted
                .on
                .map(|on| (if on { "turn_on" } else { "turn_off" }, dimmed)),
            wanted.mode.as_ref().map(|mode| {
                (
                    "set_hvac_mode",
                    json!({ "entity_id": entity, "hvac_mode": mode }),
                )
            }),
            wanted.preset.as_ref().map(|preset| {
                (
                    "set_preset_mode",
                    json!({ "entity_id": entity, "preset_mode": preset }),
                )
            }),
        ];
        let mut services: Vec<_> = services.into_iter().flatten().collect();
        if !temperatures.is_empty() {
            temperatures.insert("entity_id".into(), entity.into());
            services.push(("set_temperature", temperatures.into()));
        }
        Ok(services)
    }
}

/// An id goes into a path, and one from a backup could be anything.
fn domain_of(entity: &str) -> Option<&str> {
    let is_slug = |part: &str| {
        !part.is_empty()
            && part
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    entity
        .split_once('.')
        .filter(|(domain, name)| is_slug(domain) && is_slug(name))
        .map(|(domain, _)| domain)
}

#[async_trait]
impl Port for HomeAssistant {
    async fn read_all(&self) -> Result<BTreeMap<String, Reading>> {
        let (entities, in_fahrenheit) =
            tokio::try_join!(self.get::<Vec<Entity>>("states"), self.is_in_fahrenheit())?;
        let known = entities
            .iter()
            .flatten()
            .filter(|entity| domain_of(&entity.entity_id).is_some());
        Ok(known
            .filter_map(|entity| Some((entity.entity_id.clone(), entity.reading(in_fahrenheit)?)))
            .collect())
    }

    async fn read(&self, entity: &str) -> Result<Reading> {
        let Some(domain) = domain_of(entity) else {
            return Ok(Reading::default());
        };
        let in_fahrenheit = domain == "climate" && self.is_in_fahrenheit().await?;
        Ok(self
            .get::<Entity>(&format!("states/{entity}"))
            .await?
            .and_then(|entity| entity.reading(in_fahrenheit))
            .unwrap_or_default())
    }

    async fn send(&self, entity: &str, wanted: &State) -> Sent {
        let Some((domain, services)) =
            domain_of(entity).zip(self.services(entity, wanted).await.ok())
        else {
            return Sent::Unreachable;
        };
        for (place, (service, body)) in services.into_iter().enumerate() {
            match self.post(domain, service, &body).await {
                Ok(reply) if reply.status().is_success() => {}
                // A proxy that gave up waiting does not know either.
                Ok(reply) if reply.status() == StatusCode::GATEWAY_TIMEOUT => {
                    return Sent::Unanswered;
                }
                Ok(reply) => return Sent::Refused(refusal_of(reply).await),
                Err(error) if error.is_connect() && place == 0 => return Sent::Unreachable,
                Err(_) => return Sent::Unanswered,
            }
        }
        Sent::Accepted
    }
}
