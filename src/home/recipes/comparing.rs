//! What an edit changes in a recipe, for its preview.

use crate::{
    foods::recipe::Recipe,
    values::{speech, text},
};

/// Enough of a step to know it by.
const STEP_CHARS_SHOWN: usize = 160;

/// Every ingredient line that comes or goes is named, since any one of them may be an allergen.
pub fn differences(old: &Recipe, new: &Recipe) -> Vec<String> {
    let mut differences = Vec::new();
    describe_lines(
        &mut differences,
        "ingredients",
        &old.lines(),
        &new.lines(),
        usize::MAX,
    );
    let steps = |recipe: &Recipe| {
        recipe
            .steps
            .iter()
            .map(|step| step.text.clone())
            .collect::<Vec<_>>()
    };
    describe_lines(
        &mut differences,
        "steps",
        &steps(old),
        &steps(new),
        STEP_CHARS_SHOWN,
    );
    describe_lines(&mut differences, "tags", &old.tags, &new.tags, usize::MAX);
    for (old_step, new_step) in old.steps.iter().zip(&new.steps) {
        if old_step.text == new_step.text && old_step.corrections != new_step.corrections {
            differences.push(format!(
                "new timing for “{}”",
                text::shorten(&new_step.text, STEP_CHARS_SHOWN)
            ));
        }
    }
    if old.total_minutes != new.total_minutes {
        let time = |recipe: &Recipe| {
            recipe
                .total_minutes
                .map_or("no stated time".into(), |minutes| {
                    speech::duration(minutes.into())
                })
        };
        differences.push(format!("{} → {}", time(old), time(new)));
    }
    if old.makes != new.makes {
        let makes = new
            .makes
            .as_ref()
            .map_or("no stated amount".into(), ToString::to_string);
        differences.push(format!("now makes {makes}"));
    }
    if old.description != new.description {
        differences.push("another description".to_owned());
    }
    if old.notes != new.notes {
        let notes = new
            .notes
            .as_ref()
            .map(|notes| format!("the notes are “{}”", text::shorten(notes, STEP_CHARS_SHOWN)));
        differences.push(notes.unwrap_or("no notes".into()));
    }
    if old.source != new.source {
        differences.push(format!(
            "now from {}",
            new.source.as_deref().unwrap_or("no source")
        ));
    }
    differences
}

fn describe_lines(
    differences: &mut Vec<String>,
    what: &str,
    old: &[String],
    new: &[String],
    most_chars: usize,
) {
    // A line that is there twice counts twice.
    let mut dropped: Vec<&String> = old.iter().collect();
    let mut added = Vec::new();
    for line in new {
        match dropped.iter().position(|kept| *kept == line) {
            Some(position) => {
                dropped.remove(position);
            }
            None => added.push(line),
        }
    }
    if dropped.is_empty() && added.is_empty() && old != new {
        differences.push(format!("{what} in another order"));
    }
    for (verb, lines) in [("lose", dropped), ("gain", added)] {
        if !lines.is_empty() {
            let quoted: Vec<String> = lines
                .iter()
                .map(|line| format!("“{}”", text::shorten(line, most_chars)))
                .collect();
            differences.push(format!("{what} {verb} {}", quoted.join(", ")));
        }
    }
}
