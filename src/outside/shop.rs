//! Handing an order to Instacart, or to a signed webhook.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{fetch, notify, services};
use crate::{
    home::world::{
        effect::{EffectResult, Verdict},
        order::{Line, Order, Shop},
    },
    net,
    values::{Error, Result},
};

const TIME: Duration = Duration::from_secs(8);
const REPLY_BYTES: usize = 64 << 10;

/// Never `Debug`, and stored only encrypted.
#[derive(Clone, Serialize, Deserialize)]
pub struct Connection {
    id: String,
    way: Way,
}

#[derive(Clone, Serialize, Deserialize)]
enum Way {
    Instacart { key: String, is_development: bool },
    Webhook { url: String, secret: Vec<u8> },
}

impl Connection {
    pub fn instacart(id: String, key: &str, is_development: bool) -> Result<Self> {
        let key = Some(key.trim()).filter(|key| {
            (1..500).contains(&key.len()) && key.bytes().all(|byte| byte.is_ascii_graphic())
        });
        let key = key.ok_or_else(|| {
            Error::invalid("That is not an Instacart API key. Copy it again from their dashboard.")
        })?;
        Ok(Self {
            id,
            way: Way::Instacart {
                key: key.to_owned(),
                is_development,
            },
        })
    }

    pub fn webhook(id: String, url: &str, secret: &[u8]) -> Result<Self> {
        Ok(Self {
            id,
            way: Way::Webhook {
                url: notify::address(url)?.into(),
                secret: secret.to_vec(),
            },
        })
    }

    pub fn shop(&self) -> Shop {
        let is_link = matches!(self.way, Way::Instacart { .. });
        Shop {
            name: if is_link { "Instacart" } else { "your shop" }.into(),
            is_link,
            id: self.id.clone(),
        }
    }

    fn request(&self, order: &Order, key: &str, now: i64) -> Result<reqwest::RequestBuilder> {
        match &self.way {
            Way::Instacart {
                key,
                is_development,
            } => {
                let host = if *is_development {
                    "connect.dev.instacart.tools"
                } else {
                    "connect.instacart.com"
                };
                let url = format!("{}/idp/v1/products/products_link", services::origin(host));
                let item = |line: &Line| json!({ "name": line.name, "line_item_measurements": [{ "quantity": line.quantity, "unit": "each" }] });
                let items: Value = order.lines.iter().map(item).collect();
                let body = json!({ "title": format!("Steward, {}", order.date), "link_type": "shopping_list", "line_items": items });
                Ok(net::client_for(&url)?
                    .post(url)
                    .bearer_auth(key)
                    .json(&body))
            }
            Way::Webhook { url, secret } => {
                let items: Value = order.lines.iter().map(Line::view).collect();
                let body = json!({ "id": key, "kind": "order", "items": items, "total": order.total.number(), "currency": order.total.currency });
                notify::signed(url, key, body.to_string(), secret, now)
            }
        }
    }

    /// `key` is the same on every try of one order.
    pub async fn send(&self, order: &Order, key: &str, now: i64) -> EffectResult {
        let told = |verdict| EffectResult {
            verdict,
            ..EffectResult::default()
        };
        let Ok(request) = self.request(order, key, now) else {
            return told(Verdict::Unavailable);
        };
        let reply = match request
            .header("idempotency-key", key)
            .timeout(TIME)
            .send()
            .await
        {
            Err(error) if error.is_connect() => return told(Verdict::Unavailable),
            // A shop that broke down may first have taken the order.
            Ok(reply) if !reply.status().is_server_error() => reply,
            _ => {
                return told(if self.shop().is_link {
                    Verdict::Unavailable
                } else {
                    Verdict::Unknown
                });
            }
        };
        if !reply.status().is_success() {
            return told(Verdict::Failed);
        } else if !self.shop().is_link {
            return told(Verdict::Delivered);
        }
        let body = fetch::body(reply, REPLY_BYTES)
            .await
            .ok()
            .flatten()
            .and_then(|body| serde_json::from_slice::<Value>(&body).ok());
        let link = services::link(
            body.and_then(|body| Some(body.get("products_link_url")?.as_str()?.to_owned())),
        );
        EffectResult {
            verdict: if link.is_some() {
                Verdict::Delivered
            } else {
                Verdict::Failed
            },
            link,
            ..EffectResult::default()
        }
    }
}
