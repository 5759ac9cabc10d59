//! Records of older versions, as the present ones. These work on JSON and use no types of
//! Steward's, so that they stay true of what was stored however those types change.

use serde_json::{Value, json};

use super::Item;

/// What every write's reply had at version 1, besides its tool's own fields.
const ENVELOPE: [&str; 15] = [
    "status",
    "changes",
    "warnings",
    "writeApplied",
    "replayed",
    "dryRun",
    "previewRequired",
    "previewChanged",
    "gate",
    "gateRule",
    "previewToken",
    "actionId",
    "expiresAt",
    "spoken",
    "error",
];

fn field(record: &Value, name: &str) -> Value {
    record.get(name).cloned().unwrap_or_default()
}

/// Version 1 kept the whole reply as a client saw it. Version 2 keeps a report, from which that is
/// made.
pub fn action(_: u8, _: &Item, mut action: Value) -> Value {
    let reply = field(&action, "reply");
    let mut fields = reply.as_object().cloned().unwrap_or_default();
    fields.retain(|name, _| !ENVELOPE.contains(&name.as_str()));
    let has_run = field(&action, "state") == "executed";
    // While it waited, its reply also said how to approve it.
    let is_waiting = field(&reply, "status") == "needs_confirmation";
    let report = json!({
        "spoken": if is_waiting { field(&action, "summary") } else { field(&reply, "spoken") },
        "changes": field(&reply, "changes"),
        "warnings": field(&reply, "warnings"),
        "gate": field(&reply, "gate"),
        "rule": field(&reply, "gateRule").as_str().unwrap_or_default(),
        "is_empty": has_run && field(&reply, "writeApplied") == false,
        "has_effects": fields.contains_key("effects"),
        "achieved_nothing": field(&reply, "error").is_object(),
        "fields": fields,
    });
    if let Some(action) = action.as_object_mut() {
        action.remove("reply");
        action.insert("report".into(), report);
    }
    action
}

fn job(work: Value, attempts: u64, deadline: Value) -> Value {
    json!({ "work": work, "attempts": attempts, "deadline": deadline })
}

/// Version 1 counted a job's attempts in its item's version.
pub fn notice_job(_: u8, item: &Item, old: Value) -> Value {
    job(
        json!({ "notify": field(&old, "notice") }),
        item.version,
        field(&old, "deadline"),
    )
}

pub fn effects_job(_: u8, item: &Item, old: Value) -> Value {
    let (_, action_id) = item.key.sort_key.split_once('#').unwrap_or_default();
    let work = json!({ "effects": {
        "action_id": action_id,
        "effects": field(&old, "effects"),
        "said": field(&old, "said"),
        "has_edits": field(&old, "has_edits"),
        "send_by": field(&old, "deadline"),
    } });
    job(work, item.version, field(&old, "deadline"))
}

pub fn lapse_job(_: u8, _: &Item, old: Value) -> Value {
    let work = json!({ "lapse": { "epoch": old.get(0), "view": old.get(1) } });
    job(work, 0, Value::Null)
}

pub fn erasure_job(_: u8, _: &Item, old: Value) -> Value {
    job(json!({ "erase": old }), 0, Value::Null)
}

pub fn reminders_job(_: u8, _: &Item, _: Value) -> Value {
    job(json!("ring_reminders"), 0, Value::Null)
}

pub fn timers_job(_: u8, _: &Item, _: Value) -> Value {
    job(json!("fire_timers"), 0, Value::Null)
}
