//! The audit chain. Each row's MAC covers its metadata, the row before, and a salted hash of its
//! payload. So a payload can be erased while the chain still verifies. `docs/storage.md` gives the
//! encoding.

mod log;

use ring::{digest, hmac};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Caller, commit::Commit};
use crate::{
    plan::{Gate, entry},
    store::{Condition, keys, records::AUDIT_ROW},
    values::{
        Error, Result,
        forgotten::{self, Forgotten},
        times,
    },
};

pub use log::{Log, Query};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Happened {
    Proposed,
    Executed,
    Rejected,
    Expired,
    /// An executed action's effects did not all come about.
    Failed,
    /// Those effects came about on a later try.
    Delivered,
    Granted,
    Revoked,
    Secured,
}

pub struct Event {
    pub happened: Happened,
    pub action_id: String,
    pub tool: String,
    pub actor: String,
    pub gate: Gate,
    pub rule: String,
    pub summary: String,
    pub changes: Vec<String>,
    pub member: Option<String>,
    pub reason: Option<String>,
}

impl Event {
    /// Something done to the household's credentials and not to its data.
    pub fn administrative(happened: Happened, caller: &Caller, summary: &str) -> Self {
        Self {
            happened,
            action_id: String::new(),
            tool: String::new(),
            actor: caller.actor.clone(),
            gate: Gate::Console,
            rule: String::new(),
            summary: summary.to_owned(),
            changes: Vec::new(),
            member: None,
            reason: None,
        }
    }
}

/// Everything that could name a person or a thing.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Payload {
    pub summary: String,
    pub changes: Vec<String>,
    pub member: Option<String>,
    pub reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Row {
    seq: u64,
    at: i64,
    event: Happened,
    action_id: String,
    tool: String,
    actor: String,
    gate: Gate,
    rule: String,
    payload_hash: String,
    previous: String,
    mac: String,
    /// The salt and the payload's JSON, or `None` once erased.
    payload: Option<(String, String)>,
    /// In an erased payload's place: a MAC, and the JSON of what is left of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    remainder: Option<(String, String)>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RowView {
    pub seq: u64,
    pub at: String,
    pub event: Happened,
    pub action_id: Option<String>,
    pub tool: Option<String>,
    pub actor: String,
    pub gate: Gate,
    pub rule: String,
    #[serde(flatten)]
    pub payload: Payload,
    pub mac: String,
}

fn payload_hash(salt: &str, json: &str) -> String {
    hex::encode(digest::digest(
        &digest::SHA256,
        format!("{salt}{json}").as_bytes(),
    ))
}

fn row_id(seq: u64) -> String {
    format!("{seq:012}")
}

impl Row {
    fn expected_mac(&self, key: &hmac::Key) -> String {
        let fields = [
            &self.seq.to_string(),
            &self.at.to_string(),
            &self.event.to_string(),
            &self.action_id,
            &self.tool,
            &self.actor,
            &self.gate.to_string(),
            &self.rule,
            &self.payload_hash,
            &self.previous,
        ];
        let mut message = "steward/audit/1".to_owned();
        for field in fields {
            message.push_str(&format!("\n{}:{field}", field.len()));
        }
        hex::encode(hmac::sign(key, message.as_bytes()))
    }

    fn remainder_mac(&self, key: &hmac::Key, json: &str) -> String {
        let message = format!("steward/audit/remainder/1\n{}\n{json}", self.mac);
        hex::encode(hmac::sign(key, message.as_bytes()))
    }

    /// Whether Steward wrote it. That says nothing of the rows around it.
    fn is_authentic(&self, key: &hmac::Key) -> bool {
        let payload_matches = match (&self.payload, &self.remainder) {
            (Some((salt, json)), None) => payload_hash(salt, json) == self.payload_hash,
            (None, Some((mac, json))) => *mac == self.remainder_mac(key, json),
            _ => false,
        };
        payload_matches && self.mac == self.expected_mac(key)
    }

    /// Its payload, or what is left of that.
    fn said<T: DeserializeOwned>(&self) -> Option<T> {
        let (_, json) = self.payload.as_ref().or(self.remainder.as_ref())?;
        serde_json::from_str(json).ok()
    }

    fn view(self) -> RowView {
        let unless_empty = |text: String| if text.is_empty() { None } else { Some(text) };
        RowView {
            payload: self.said().unwrap_or_default(),
            seq: self.seq,
            at: times::utc(self.at),
            event: self.event,
            action_id: unless_empty(self.action_id),
            tool: unless_empty(self.tool),
            actor: self.actor,
            gate: self.gate,
            rule: self.rule,
            mac: self.mac,
        }
    }
}

/// Erases the payload of a stored row that names a forgotten text, and keeps the rest of what it
/// said. Returns whether it did.
pub fn redact(household_key: &hmac::Key, record: &mut Value, texts: &[Forgotten]) -> bool {
    let Ok(mut row) = Row::deserialize(&*record) else {
        return false;
    };
    let mut said: Value = row.said().unwrap_or_default();
    if !forgotten::erase(texts, &mut said) {
        return false;
    }
    let json = said.to_string();
    // Signing what is left of a row that was tampered with would make it sound again.
    let mac = if row.is_authentic(household_key) {
        row.remainder_mac(household_key, &json)
    } else {
        String::new()
    };
    row.payload = None;
    row.remainder = Some((mac, json));
    *record = entry::view_of(row);
    true
}

impl Commit {
    pub(super) fn audit(&mut self, event: Event) -> Result<()> {
        let payload = Payload {
            summary: event.summary,
            changes: event.changes,
            member: event.member,
            reason: event.reason,
        };
        let salt = keys::random_id()?;
        let json = serde_json::to_string(&payload).map_err(Error::internal)?;
        let mut row = Row {
            seq: self.head.audit_len + 1,
            at: self.records.now,
            event: event.happened,
            action_id: event.action_id,
            tool: event.tool,
            actor: event.actor,
            gate: event.gate,
            rule: event.rule,
            payload_hash: payload_hash(&salt, &json),
            previous: self.head.audit_mac.clone(),
            mac: String::new(),
            payload: Some((salt, json)),
            remainder: None,
        };
        row.mac = row.expected_mac(&self.household_key);
        self.head.audit_len = row.seq;
        self.head.audit_mac.clone_from(&row.mac);
        self.put(
            self.records.item(&AUDIT_ROW, &row_id(row.seq)),
            &row,
            Condition::Absent,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The vector in `docs/storage.md`, which was computed apart from this code.
    #[test]
    fn the_documented_encoding_gives_the_documented_mac() {
        let row = Row {
            seq: 1,
            at: 1_800_000_000,
            event: Happened::Executed,
            action_id: "a0000001beef".into(),
            tool: "groceries_add".into(),
            actor: "cli".into(),
            gate: Gate::Run,
            rule: String::new(),
            payload_hash: payload_hash("salt", "{}"),
            previous: String::new(),
            mac: String::new(),
            payload: None,
            remainder: None,
        };
        assert_eq!(
            row.payload_hash,
            "d7c765b399c3a6991ef0b6d49d47662966e2f7acc387535a84b65b7d8704d579"
        );
        assert_eq!(
            row.expected_mac(&hmac::Key::new(hmac::HMAC_SHA256, &[1; 32])),
            "dd9183f93f567d4a29229bd32e82763fce9081c62efebc1337f7bd1f62066de5"
        );
    }
}
