//! Wordings for devices, routines and energy.

use serde_json::{Value, json};

use super::{
    family, numbers,
    requests::Request,
    wordings::{capture, says},
};

const THE: &str = "(?:the |our |my )?";

fn set(device: &str, state: Value) -> Option<Request> {
    Some(Request::Change(
        "device_set",
        json!({ "device": device, "state": state }),
    ))
}

fn device(clause: &str) -> Option<Request> {
    if let Some([verb, name]) = capture(&format!("^(lock|unlock) {THE}(.+)$"), clause) {
        return set(
            &name,
            json!({ "locked": verb.eq_ignore_ascii_case("lock") }),
        );
    } else if let Some([before, first, second, after]) = capture(
        &format!("^(?:turn|switch) (?:(on|off) {THE}(.+)|{THE}(.+) (on|off))$"),
        clause,
    ) {
        return set(
            &(first + &second),
            json!({ "on": (before + &after).eq_ignore_ascii_case("on") }),
        );
    } else if let Some([name, percent]) = capture(
        &format!(r"^(?:dim|set|brighten) {THE}(.+?) to (\w+) ?(?:%|per ?cent)$"),
        clause,
    ) {
        return set(&name, json!({ "brightness": numbers::whole(&percent)? }));
    } else if let Some([name, mode]) = capture(
        &format!("^(?:set|put|switch) {THE}(.+?) (?:to|on|in) (eco|heat|cool|auto)(?: mode)?$"),
        clause,
    ) {
        return set(&name, json!({ "mode": mode }));
    }
    let [name, degrees, scale] = capture(
        &format!(
            r"^set {THE}(thermostat|heat\w*|temperature|.+? thermostat) to (\d+(?:\.\d)?) ?(?:°|degrees)? ?([cf])?\w*$"
        ),
        clause,
    )?;
    let (degrees, name): (f64, _) = (
        degrees.parse().ok()?,
        if name.to_lowercase().contains("thermostat") {
            name.as_str()
        } else {
            "thermostat"
        },
    );
    // No room is kept at 45 in Celsius or below it in Fahrenheit.
    let is_fahrenheit = if scale.is_empty() {
        degrees >= 45.0
    } else {
        scale.eq_ignore_ascii_case("f")
    };
    set(
        name,
        if is_fahrenheit {
            json!({ "target_f": degrees })
        } else {
            json!({ "target_c": degrees })
        },
    )
}

pub fn understand(clause: &str) -> Option<Request> {
    let scheduling = format!(
        r"^(?:run|charge|schedule|have) {THE}(.+?)(?: ready| done| finished| charged| to finish| to be ready)? by (.+?)(?: tomorrow)?(?: in the morning)?$"
    );
    let shift = |arguments| Some(Request::Change("energy_shift", arguments));
    if let Some([name, time]) = capture(&scheduling, clause) {
        let time = family::clock(&time).or_else(|| {
            numbers::whole(&time)
                .filter(|hour| (4..12).contains(hour))
                .map(|hour| format!("{hour:02}:00"))
        })?;
        return shift(
            json!({ "op": "schedule", "appliance": if says("^(?:car|ev)$", &name) { "EV" } else { &name }, "ready_by": time }),
        );
    } else if let Some([routine]) = capture(
        &format!(
            "^why did {THE}(?:that|it|(.+?))(?: routine)? (?:change|do that|skip .+|go that way)$"
        ),
        clause,
    ) {
        return Some(Request::Ask(
            "decision_explain",
            json!({ "routine": Some(routine).filter(|routine| !routine.is_empty()) }),
        ));
    } else if let Some([named, bedtime]) = capture(
        &format!("^(?:run|start|do) {THE}(.+?) routine$|^(?:run |it's )?(bedtime)$"),
        clause,
    ) {
        return Some(Request::Change(
            "routine_run",
            json!({ "routine": named + &bedtime }),
        ));
    }
    let is_asking = says(
        r"^(?:what|how|is|are|when|which|show|tell me|did)\b",
        clause,
    );
    match clause {
        _ if says(
            r"^(?:restore|resume|end|stop|cancel) (?:the |all |our )*(?:loads?|(?:load )?shift|charging)$",
            clause,
        ) =>
        {
            shift(json!({ "op": "restore" }))
        }
        _ if !is_asking
            && says(
                r"^(?:shift|cut|reduce|lower|save(?: money)? on|save) .*\b(?:loads?|energy|electricity|power|peak)\b",
                clause,
            ) =>
        {
            shift(json!({}))
        }
        _ if is_asking
            && !says(r"\bbill\b", clause)
            && says(r"\b(?:energy|electricity|power|tariff|peak)\b", clause) =>
        {
            Some(Request::Ask("energy_get", json!({})))
        }
        _ if is_asking
            && says(
                r"\b(?:locked|unlocked|devices|thermostat|routines|(?:lights?|plug) (?:still )?(?:on|off))\b",
                clause,
            ) =>
        {
            Some(Request::Ask("devices_get", json!({})))
        }
        _ => device(clause),
    }
}
