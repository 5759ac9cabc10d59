//! Wordings for cooking dinner.

use serde_json::{Value, json};

use super::{
    Pause, Session, family, not_understood, numbers,
    requests::{self, Request},
    wordings::{capture, says},
};
use crate::values::text;

const DINNER: &str = "(?:dinner|supper|the food|it)";

/// Nobody has dinner at seven in the morning.
fn evening(words: &str) -> Option<String> {
    let [half, hour, minutes] =
        capture(r"^(half past )?([a-z]+|\d\d?)(?::(\d\d)| (fifteen|thirty|forty[- ]five))?(?: o'clock)?(?: tonight)?$", words)
            .map(|[half, hour, digits, spelled]: [String; 4]| [half, hour, digits + &spelled.to_lowercase()])
            .unwrap_or_default();
    let minutes = match minutes.as_str() {
        _ if !half.is_empty() => "30",
        "" => "00",
        "fifteen" => "15",
        "thirty" => "30",
        spelled if spelled.starts_with("forty") => "45",
        digits => digits,
    };
    numbers::whole(&hour)
        .filter(|hour| (1..=11).contains(hour))
        .map(|hour| format!("{}:{minutes}", hour + 12))
        .or_else(|| family::clock(words))
}

fn minutes(words: &str) -> Option<i64> {
    match words.to_lowercase().as_str() {
        "a few" => Some(3),
        "a couple" | "a couple of" => Some(2),
        words => numbers::whole(words),
    }
}

pub fn understand(clause: &str) -> Option<Request> {
    let step = |words: &str, arguments| {
        Some(Request::DinnerStep {
            words: words.to_owned(),
            arguments,
        })
    };
    let longer = concat!(
        r"^(?:give (.+?)|(.+?) (?:needs?|will need|will take|could use|is going to need|are going to need))",
        r" (?:another |an extra |about )*(a few|a couple(?: of)?|[\w-]+) (?:more |extra )?min(?:ute)?s?(?: more| longer)?$"
    );
    let serving = format!(
        r"^(?:we(?:'re|'ll| will| want to| are)? (?:eat|eating)|eat|serve(?: {DINNER})?|{DINNER}(?:'s| is)?(?: ready)?|(?:have|i want|we want) {DINNER}(?: ready)?|(?:move|push) {DINNER}(?: back| forward)?) (?:at|by|to|for) (.+?)(?: instead| now)?$"
    );
    if let Some([given, named, number]) = capture(longer, clause) {
        return step(
            &(given + &named),
            json!({ "delay_minutes": minutes(&number)? }),
        );
    } else if let Some([time]) = capture(&serving, clause) {
        return Some(Request::ServeAt(evening(&time)?));
    } else if let Some([name, named]) = capture(
        r"^(\w+)(?: is taking| takes| will take) over(?: the cooking| dinner)?$|^hand (?:dinner |the cooking )?(?:over |off )?to (\w+)$",
        clause,
    ) {
        return Some(Request::Change(
            "dinner_adjust",
            json!({ "cooks": [name + &named] }),
        ));
    } else if let Some([name]) = capture(
        r"^(\w+)(?: is helping| will help| can help)(?: with dinner| cook| me)?$",
        clause,
    ) {
        return Some(Request::Helper(name));
    } else if let Some([begun, placed]) = capture(
        r"^(?:(?:i|we)(?:'ve|'m|'re| have| am| are)? )?(?:just )?start(?:ed|ing)? (?:on |to )?(.+)$|^(.+?) (?:is|are|just went|went) (?:in|into|on) the (?:oven|hob|stove|pan|grill)$",
        clause,
    ) {
        return step(&(begun + &placed), json!({ "op": "start" }));
    } else if let Some([words]) = capture(
        r"^(.+?) (?:is|are) (?:out of the oven|ready|cooked|hot)$",
        clause,
    ) {
        return step(&words, json!({ "op": "done" }));
    }
    match clause {
        _ if says(
            r"^(?:end|stop|cancel) (?:the )?(?:dinner|cooking)(?: timeline| timers?)?$",
            clause,
        ) =>
        {
            Some(Request::Change("dinner_adjust", json!({ "end": true })))
        }
        _ if says(
            &format!(
                r"^what(?:'s| is| do i do| should i do) (?:next|now|cooking)$|^(?:when|what time) (?:will|is) {DINNER} (?:be )?ready$|^how(?:'s| is| long until) {DINNER}\b|^(?:are we|is {DINNER}) on time$|^when (?:do|should) (?:i|we) start"
            ),
            clause,
        ) =>
        {
            Some(Request::Ask("dinner_status", json!({})))
        }
        _ => None,
    }
}

pub(super) fn serve_at(session: &mut Session, time: &str) -> Result<(), Pause> {
    let is_under_way = session
        .read("dinner_status", json!({}))?
        .each("steps", "state")
        .iter()
        .any(|state| *state != "done");
    session.propose(
        if is_under_way {
            "dinner_adjust"
        } else {
            "dinner_start"
        },
        json!({ "serve_at": time }),
    )
}

pub(super) fn add_helper(session: &mut Session, name: &str) -> Result<(), Pause> {
    let status = session.read("dinner_status", json!({}))?;
    let mut cooks: Vec<Value> = status
        .0
        .get("cooks")
        .and_then(Value::as_array)
        .cloned()
        .unwrap_or_default();
    cooks.extend(
        cooks
            .is_empty()
            .then(|| "the cook".into())
            .into_iter()
            .chain([name.into()]),
    );
    session.propose("dinner_adjust", json!({ "cooks": cooks }))
}

/// Finds the step by its words in any tense, and leaves a choice among several to the server.
pub(super) fn report(session: &mut Session, words: &str, arguments: &Value) -> Result<(), Pause> {
    let status = session.read("dinner_status", json!({}))?;
    let steps = status
        .each("steps", "name")
        .into_iter()
        .zip(status.each("steps", "state"))
        .zip(status.each("steps", "id"));
    let fitting: Vec<_> = steps
        .filter(|((name, state), _)| *state != "done" && requests::is_named_by(name, words))
        .collect();
    let step = match fitting.as_slice() {
        [] if arguments.get("op").is_some() && status.each("steps", "id").is_empty() => {
            return Err(not_understood(words));
        }
        _ if status.each("steps", "id").is_empty() => return Err(Pause::GiveUp(status.spoken())),
        [] => {
            return Err(Pause::GiveUp(format!(
                "No step of this dinner sounds like {}.",
                text::quoted(words)
            )));
        }
        [(_, id)] => id,
        _ => words,
    };
    let mut arguments = crate::tools::fields_of(arguments);
    arguments.insert("step".into(), step.into());
    session.propose(
        if arguments.contains_key("op") {
            "dinner_step"
        } else {
            "dinner_adjust"
        },
        arguments.into(),
    )
}
