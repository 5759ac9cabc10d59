//! A program that was written against a release keeps working. `fixtures/released.txt` has one line
//! for each tool, argument, choice, field, command and flag that was ever released. Before a
//! release, run this test with `RECORD_RELEASE=1` to add the new ones. Never remove a line.

use std::collections::BTreeSet;

use crate::support::*;

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/released.txt");

/// Adds a line for each type and choice that `schema` allows at `path`, and for all inside it.
fn describe(schema: &Value, path: &str, lines: &mut BTreeSet<String>) {
    let list = |name: &str| schema[name].as_array().cloned().unwrap_or_default();
    if let Some(kind) = schema["type"].as_str() {
        lines.insert(format!("{path}: {kind}"));
    }
    for choice in list("enum").iter().filter_map(Value::as_str) {
        lines.insert(format!("{path} = {choice}"));
    }
    for option in list("anyOf") {
        describe(&option, path, lines);
    }
    if schema["items"].is_object() {
        describe(&schema["items"], &format!("{path}[]"), lines);
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let path = format!("{path}.{name}");
        if path.contains(" arguments.") && !list("required").contains(&json!(name)) {
            lines.insert(format!("{path} is optional"));
        }
        describe(property, &path, lines);
    }
}

/// Adds a line for each flag and choice in the help of `command`, and then for its subcommands.
fn describe_command(home: &TestHome, command: &str, lines: &mut BTreeSet<String>) {
    let help = home.ok(format!("{command} --help").trim());
    let name = format!("steward {command}").trim().to_owned();
    let flag = regex::Regex::new(r"^ {2,6}(?:(-\w), )?(--[a-z-]+)").unwrap();
    let choices = regex::Regex::new(r"\[possible values: ([^\]]+)\]|^ +- (\w+)(?::|$)").unwrap();
    let mut heading = "";
    let mut subject = name.clone();
    for line in help.lines() {
        if line.ends_with(':') && !line.starts_with(' ') {
            heading = line;
        } else if heading == "Commands:" {
            match line.split_whitespace().next() {
                None | Some("help") => {}
                Some(inner) => describe_command(home, format!("{command} {inner}").trim(), lines),
            }
        } else if heading != "For every command:" || command.is_empty() {
            if let Some(found) = flag.captures(line) {
                for spelling in found.iter().skip(1).flatten() {
                    subject = format!("{name} {}", spelling.as_str());
                    lines.insert(subject.clone());
                }
            }
            if let Some(found) = choices.captures(line) {
                for choice in found.get(1).or(found.get(2)).unwrap().as_str().split(", ") {
                    lines.insert(format!("{subject} = {choice}"));
                }
            }
        }
    }
    lines.insert(name);
}

fn present_surface() -> BTreeSet<String> {
    let home = TestHome::empty();
    let list = |what: &str| {
        let mut reply = home
            .post(home.token(), &http::rpc(&format!("{what}/list"), json!({})))
            .json();
        reply["result"][what].take().as_array().unwrap().clone()
    };
    let mut lines = BTreeSet::new();
    let mut by_tool = Vec::new();
    for tool in list("tools") {
        let name = text(&tool["name"]).to_owned();
        let mut own = BTreeSet::new();
        describe(&tool["inputSchema"], " arguments", &mut own);
        describe(&tool["outputSchema"], " result", &mut own);
        by_tool.push((name, own));
    }
    // What every result has, and what every write has, is listed once and not for each tool.
    for (group, model) in [("every tool", "health"), ("every write", "action_reject")] {
        let shared = by_tool
            .iter()
            .find(|(name, _)| name == model)
            .unwrap()
            .1
            .clone();
        let is_in_group = |own: &BTreeSet<String>| {
            model == "health" || own.contains(" result.writeApplied: boolean")
        };
        for line in shared {
            if by_tool
                .iter()
                .all(|(_, own)| !is_in_group(own) || own.contains(&line))
            {
                for (_, own) in &mut by_tool {
                    if line != " result.writeApplied: boolean" && is_in_group(own) {
                        own.remove(&line);
                    }
                }
                lines.insert(format!("{group}{line}"));
            }
        }
    }
    for (name, own) in by_tool {
        lines.extend(own.iter().map(|line| format!("{name}{line}")));
        lines.insert(name);
    }
    lines.extend(
        list("prompts")
            .iter()
            .map(|prompt| format!("prompt {}", text(&prompt["name"]))),
    );
    for resource in list("resources") {
        lines.insert(format!("resource {}", text(&resource["uri"])));
    }
    describe_command(&home, "", &mut lines);
    lines
}

#[test]
fn every_released_tool_argument_field_command_and_flag_is_still_there() {
    let present = present_surface();
    let mut released: BTreeSet<String> = std::fs::read_to_string(RELEASED)
        .unwrap()
        .lines()
        .map(str::to_owned)
        .collect();
    if std::env::var("RECORD_RELEASE").is_ok() {
        released.extend(present.iter().cloned());
        let text: String = released.iter().map(|line| format!("{line}\n")).collect();
        std::fs::write(RELEASED, text).unwrap();
    }
    assert!(
        released.contains("steward token revoke")
            && released.contains("pantry_update arguments.edits[].op = use")
    );
    let lost: Vec<&String> = released.difference(&present).collect();
    assert!(lost.is_empty(), "no longer there: {lost:#?}");
}
