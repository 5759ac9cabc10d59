//! The audit chain. Each row's MAC covers its metadata, the row before, and a salted hash of its payload,
//! so a payload can be erased while the chain still verifies. `docs/storage.md` gives the encoding.

use ring::{digest, hmac};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Caller, Guard, actions::instant, commit::Commit};
use crate::{
    home::assistant::forgetting::{self, Forgotten},
    plan::{Gate, entry},
    store::{Condition, Range, keys, load::Loaded, record},
    values::{Answer, Result, paging, speech},
};

pub(super) const ROWS: &str = "audit#";
const LISTED_AT_ONCE: usize = 20;
const READ_AT_ONCE: usize = 500;
/// The most rows between an action's first and last that looking one up will read.
const SEARCHED_ROWS: usize = 5_000;
/// How long after an action ran a row that its effects failed is looked for.
const FAILURE_SECONDS: i64 = 600;

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Happened {
    Proposed,
    Executed,
    Rejected,
    Expired,
    /// An executed action's effects did not all come about.
    Failed,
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
    /// Something done to the household's credentials rather than to its data.
    pub fn administrative(happened: Happened, caller: &Caller, summary: String) -> Self {
        let (actor, none) = (caller.actor.clone(), String::new);
        Self {
            happened,
            action_id: none(),
            tool: none(),
            actor,
            gate: Gate::Console,
            rule: none(),
            summary,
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

fn sort_key(seq: u64) -> String {
    format!("{ROWS}{seq:012}")
}

impl Row {
    fn expected_mac(&self, key: &[u8]) -> String {
        let (seq, at, event, gate) = (
            self.seq.to_string(),
            self.at.to_string(),
            self.event.to_string(),
            self.gate.to_string(),
        );
        let fields = [
            &seq,
            &at,
            &event,
            &self.action_id,
            &self.tool,
            &self.actor,
            &gate,
            &self.rule,
            &self.payload_hash,
            &self.previous,
        ];
        let message = fields
            .iter()
            .fold("steward/audit/1".to_owned(), |message, field| {
                format!("{message}\n{}:{field}", field.len())
            });
        hex::encode(hmac::sign(
            &hmac::Key::new(hmac::HMAC_SHA256, key),
            message.as_bytes(),
        ))
    }

    fn remainder_mac(&self, key: &[u8], json: &str) -> String {
        let message = format!("steward/audit/remainder/1\n{}\n{json}", self.mac);
        hex::encode(hmac::sign(
            &hmac::Key::new(hmac::HMAC_SHA256, key),
            message.as_bytes(),
        ))
    }

    fn is_sound(&self, key: &[u8], seq: u64, previous: &str) -> bool {
        let payload_matches = match (&self.payload, &self.remainder) {
            (Some((salt, json)), None) => payload_hash(salt, json) == self.payload_hash,
            (None, Some((mac, json))) => *mac == self.remainder_mac(key, json),
            _ => false,
        };
        self.seq == seq
            && self.previous == previous
            && self.mac == self.expected_mac(key)
            && payload_matches
    }

    fn view(self) -> RowView {
        let given = |text: String| Some(text).filter(|text| !text.is_empty());
        RowView {
            seq: self.seq,
            at: instant(self.at),
            event: self.event,
            action_id: given(self.action_id),
            tool: given(self.tool),
            actor: self.actor,
            gate: self.gate,
            rule: self.rule,
            payload: self
                .payload
                .or(self.remainder)
                .and_then(|(_, json)| serde_json::from_str(&json).ok())
                .unwrap_or_default(),
            mac: self.mac,
        }
    }
}

/// Erases the payload of a stored row that names a forgotten text, and keeps the rest of what it said. Returns whether it did.
pub(super) fn redact(key: &[u8], record: &mut Value, forgotten: &[Forgotten]) -> Result<bool> {
    let Ok(mut row) = Row::deserialize(&*record) else {
        return Ok(false);
    };
    let said = row
        .payload
        .as_ref()
        .or(row.remainder.as_ref())
        .and_then(|(_, json)| serde_json::from_str::<Value>(json).ok());
    let Some(json) =
        said.and_then(|mut said| forgetting::erase(forgotten, &mut said).then(|| said.to_string()))
    else {
        return Ok(false);
    };
    // Signing what is left of a row that was tampered with would make it sound again.
    let mac = if row.is_sound(key, row.seq, &row.previous) {
        row.remainder_mac(key, &json)
    } else {
        String::new()
    };
    (row.payload, row.remainder) = (None, Some((mac, json)));
    *record = entry::view_of(row);
    Ok(true)
}

impl Commit<'_> {
    pub fn audit(&mut self, guard: &Guard, event: Event) -> Result<()> {
        let payload = Payload {
            summary: event.summary,
            changes: event.changes,
            member: event.member,
            reason: event.reason,
        };
        let (salt, json) = (
            keys::random_id()?,
            entry::encode(&payload)?.get().to_owned(),
        );
        let mut row = Row {
            seq: self.head.audit_len + 1,
            at: guard.now().as_second(),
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
        row.mac = row.expected_mac(
            &self
                .head
                .household_key(&guard.keys, &self.loaded.partition)?,
        );
        (self.head.audit_len, self.head.audit_mac) = (row.seq, row.mac.clone());
        let item = record::pack(
            self.loaded.key(sort_key(row.seq)),
            &row,
            None,
            &mut self.batch,
        )?;
        self.batch.put(item, Condition::Absent);
        Ok(())
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    pub action_id: Option<String>,
    /// Check the whole chain
    pub verify: Option<bool>,
    pub cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Log {
    /// The latest first; for one action, in the order they happened.
    pub rows: Vec<RowView>,
    pub total: u64,
    /// Null unless the chain was checked.
    pub intact: Option<bool>,
    pub first_bad_seq: Option<u64>,
    pub next_cursor: Option<String>,
}

impl Guard {
    /// Hands each row after `after` to `visit`, oldest first, until it says to stop. An unreadable row is `None`.
    async fn walk(
        &self,
        loaded: &Loaded,
        after: u64,
        mut visit: impl FnMut(Option<Row>) -> bool,
    ) -> Result<()> {
        // Many walks stop within a few rows, so the pages start small.
        let mut range = Range {
            after: Some(sort_key(after)),
            ..Range::new(ROWS, LISTED_AT_ONCE)
        };
        loop {
            let items = self.table.query(&loaded.partition, &range).await?;
            for item in &items {
                if !visit(self.audit_row(item).await?) {
                    return Ok(());
                }
            }
            let Some(last) = items.get(range.limit - 1) else {
                return Ok(());
            };
            (range.after, range.limit) = (
                Some(last.key.sort_key.clone()),
                READ_AT_ONCE.min(5 * range.limit),
            );
        }
    }

    async fn audit_row(&self, item: &crate::store::Item) -> Result<Option<Row>> {
        match record::unpack(&*self.table, item).await {
            // Only a failure to reach the table has a cause; that says nothing about the row.
            Err(error) if error.cause.is_some() => Err(error),
            row => Ok(row.ok()),
        }
    }

    /// The first row that was edited, removed or cut off, if any was.
    async fn first_bad_row(&self, loaded: &Loaded) -> Result<Option<u64>> {
        let key = loaded.head.household_key(&self.keys, &loaded.partition)?;
        let (mut sound, mut previous) = (0, String::new());
        let visit =
            |row: Option<Row>| match row.filter(|row| row.is_sound(&key, sound + 1, &previous)) {
                Some(row) => {
                    (sound, previous) = (row.seq, row.mac);
                    sound < loaded.head.audit_len
                }
                None => false,
            };
        self.walk(loaded, 0, visit).await?;
        Ok(if sound < loaded.head.audit_len {
            Some(sound + 1)
        } else {
            (previous != loaded.head.audit_mac).then_some(sound)
        })
    }

    /// Rows through the last change to the household's data, so that an unchanged household exports the same.
    pub(super) async fn rows_for_export(&self, loaded: &Loaded) -> Result<Vec<serde_json::Value>> {
        let mut rows = Vec::new();
        let visit = |row: Option<Row>| {
            let is_within = row
                .as_ref()
                .is_none_or(|row| row.seq <= loaded.head.last_change);
            rows.extend(
                row.filter(|_| is_within)
                    .map(|row| entry::view_of(row.view())),
            );
            is_within
        };
        self.walk(loaded, 0, visit).await.map(|()| rows)
    }

    /// Each commit writes one row and an action's id starts with its revision, so the search can start at its first row.
    async fn rows_of_action(&self, loaded: &Loaded, id: &str) -> Result<Vec<Row>> {
        let Some(first) = id
            .get(1..id.len().saturating_sub(4))
            .and_then(|hex| u64::from_str_radix(hex, 16).ok())
        else {
            return Ok(Vec::new());
        };
        let (mut rows, mut searched) = (Vec::<Row>::new(), 0);
        let visit = |row: Option<Row>| {
            let latest = row.as_ref().map_or(0, |row| row.at);
            rows.extend(row.filter(|row| row.action_id == id));
            searched += 1;
            let is_open = |row: &Row| match row.event {
                Happened::Proposed => true,
                Happened::Executed => latest - row.at < FAILURE_SECONDS,
                _ => false,
            };
            searched < SEARCHED_ROWS && rows.last().is_some_and(is_open)
        };
        self.walk(loaded, first.saturating_sub(1), visit)
            .await
            .map(|()| rows)
    }

    pub async fn audit(&self, caller: &Caller, input: Query) -> Result<Answer<Log>> {
        let loaded = self.load(caller, &[], &[]).await?;
        let (mut rows, mut next_cursor, total) = (Vec::new(), None, loaded.head.audit_len);
        if let Some(id) = &input.action_id {
            rows = self.rows_of_action(&loaded, id.trim()).await?;
        } else {
            let before = input
                .cursor
                .map_or(Ok(total + 1), |cursor| cursor.parse())
                .map_err(|_| paging::bad_cursor())?;
            let range = Range {
                after: Some(sort_key(before)),
                newest_first: true,
                ..Range::new(ROWS, LISTED_AT_ONCE)
            };
            for item in self.table.query(&loaded.partition, &range).await? {
                rows.extend(self.audit_row(&item).await?);
            }
            next_cursor = rows
                .last()
                .filter(|row| row.seq > 1)
                .map(|row| row.seq.to_string());
        }
        let rows: Vec<RowView> = rows.into_iter().map(Row::view).collect();
        let checked = if input.verify == Some(true) {
            Some(self.first_bad_row(&loaded).await?)
        } else {
            None
        };
        let latest = if input.action_id.is_some() {
            rows.last()
        } else {
            rows.first()
        };
        let size = speech::count(usize::try_from(total).unwrap_or(usize::MAX), "row");
        let spoken = match (checked, latest) {
            (Some(None), _) => format!("The record is intact, with {size}."),
            (Some(Some(seq)), _) => format!(
                "The record has been altered, starting at row {seq}. Compare it with a backup."
            ),
            (None, Some(row)) if !matches!(row.event, Happened::Rejected | Happened::Expired) => {
                format!("The latest on the record: {}", row.payload.summary)
            }
            (None, Some(row)) => {
                format!(
                    "The latest on the record was {}, and never ran: {}",
                    row.event.to_string(),
                    row.payload.summary
                )
            }
            (None, None) => "There is nothing on the record about that.".to_owned(),
        };
        let fields = Log {
            rows,
            total,
            intact: checked.map(|bad| bad.is_none()),
            first_bad_seq: checked.flatten(),
            next_cursor,
        };
        Ok(Answer { spoken, fields })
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
            row.expected_mac(&[1; 32]),
            "dd9183f93f567d4a29229bd32e82763fce9081c62efebc1337f7bd1f62066de5"
        );
    }
}
