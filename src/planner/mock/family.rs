//! Wordings for reminders, bills, expenses and undo.

use jiff::civil::Date;
use serde_json::{Value, json};

use super::{
    numbers::{self, DAY},
    requests::Request,
    wordings::{capture, says},
};

fn edit(tool: &'static str, edit: Value) -> Option<Request> {
    Some(Request::Change(tool, json!({ "edits": [edit] })))
}

/// "7 pm", "18:30" or "noon". A bare "7" could be either, so it is not understood.
pub fn clock(words: &str) -> Option<String> {
    let [hour, minute, half] = capture(
        r"^(\d{1,2})(?::(\d\d))? ?([ap])?\.?m?\.?$",
        if words == "noon" { "12 pm" } else { words },
    )?;
    let (number, half): (u8, _) = (hour.parse().ok()?, half.to_lowercase());
    let hour = match half.as_str() {
        "" if number > 12 || hour.starts_with('0') => number,
        "" => return None,
        _ => number % 12 + if half == "p" { 12 } else { 0 },
    };
    Some(format!("{hour:02}:{minute:0>2}"))
}

fn reminder(clause: &str, today: Date) -> Option<Request> {
    let [who, mut rest] = capture(r"^remind (\w+) (.+)$", clause)?;
    let mut take = |pattern: &str| {
        let [before, found, after] = capture(&format!(r"^(.*?)\b{pattern}\b(.*)$"), &rest)?;
        rest = format!("{before} {after}").trim().to_owned();
        Some(found.to_lowercase())
    };
    let soon = take(r"in ((?:\w+) (?:minutes?|hours?))").and_then(|span| {
        span.split_once(' ').and_then(|(number, unit)| {
            Some(numbers::whole(number)? * if unit.starts_with('h') { 60 } else { 1 })
        })
    });
    let (time, every) = (
        take(r"at (noon|\d[\d:]*(?: ?[ap]m)?)"),
        take(r"every (\w+)"),
    );
    let day = take(&format!("(?:on )?({DAY})"))
        .or(every.clone())
        .and_then(|day| numbers::day(&day, today))
        .unwrap_or(today);
    let repeat = match every.as_deref() {
        None => None,
        Some("day" | "morning" | "evening" | "night") => Some("daily"),
        Some("weekday") => Some("weekdays"),
        Some("month") => Some("monthly"),
        Some(other) => Some("weekly")
            .filter(|_| other == "week" || other.ends_with("day"))
            .map(Some)?,
    };
    let at = if soon.is_some() {
        None
    } else {
        Some(format!("{day}T{}", clock(&time?)?))
    };
    let [text] = capture(r"^(?:to|about|that) (.+)$", &rest)?;
    edit(
        "reminders_update",
        json!({ "op": "add", "text": text, "at": at, "minutes": soon, "repeat": repeat, "for_member": Some(who).filter(|who| !says("^(?:me|us)$", who)) }),
    )
}

pub fn understand(clause: &str, today: Date) -> Option<Request> {
    let is_asking = says(
        r"^(?:what|which|are|any|do|tell me|show|how|who|list)\b",
        clause,
    );
    if let Some([name]) = capture(
        r"^(?:pay|(?:i|we)(?:'ve)? paid|mark) (?:the |our )?(.+?) bill(?: as paid)?$",
        clause,
    ) {
        return edit("bills_update", json!({ "op": "pay", "name": name }));
    } else if let Some([amount, category]) = capture(
        r"^(?:i|we)(?: just)? spent [$€£]?(\d+(?:\.\d+)?)(?: dollars| euros| pounds)? on (\w+(?: \w+)?)$",
        clause,
    ) {
        return edit(
            "expenses_update",
            json!({ "op": "add", "amount": amount.parse::<f64>().ok()?, "category": category }),
        )
        .filter(|_| !says(DAY, &category));
    } else if let Some([text]) = capture(r"^(?:cancel|delete) the (.+) reminder$", clause) {
        return edit("reminders_update", json!({ "op": "cancel", "text": text }));
    }
    match clause {
        _ if says(r"^undo(?: that| it| the last (?:change|thing))?$", clause) => {
            Some(Request::Change("action_undo", json!({})))
        }
        _ if is_asking && says(r"\bbills?\b", clause) => Some(Request::Ask(
            "bills_get",
            json!({ "status": if says("overdue|late", clause) { "overdue" } else { "unpaid" } }),
        )),
        _ if is_asking && says(r"\breminders?\b", clause) => {
            Some(Request::Ask("reminders_get", json!({})))
        }
        _ if is_asking
            && says(r"\b(?:spent|spend|budget|owes?)\b", clause)
            && !says(r"\blast\b", clause) =>
        {
            Some(Request::Ask("budget_get", json!({})))
        }
        _ => reminder(clause, today),
    }
}
