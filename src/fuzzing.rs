//! What `fuzz/run` drives: each of Steward's own parsers, and what is then done with what it read.
//! A refusal is fine. A panic is a fault, and so is an error that blames Steward rather than the
//! input.

use std::sync::LazyLock;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    files::{self, Found, Hints},
    foods::{ingredient::Ingredient, reading::Draft},
    guard::{Command, Commands},
    home::{
        KINDS, dinner,
        household::{Household, Plan},
    },
    plan::{Snapshot, Tense, asker::Asker, entry},
    planner,
    tools::{self, Catalogue},
    values::{Code, Quantity, Result},
};

/// Nine days before a change of the clocks.
const NOW: Timestamp = Timestamp::constant(1_804_208_400, 0);

static DEMO: LazyLock<Snapshot> = LazyLock::new(|| {
    let mut snapshot = Snapshot::blank(KINDS);
    let created = plan(
        &snapshot,
        &[tools::command(tools::handles::CREATE_DEMO.name, json!({}))],
    );
    let stored = created.and_then(|plan| blameless(snapshot.commit(&plan)));
    assert!(stored.is_some(), "the demo household was refused");
    snapshot
});

fn blameless<T>(result: Result<T>) -> Option<T> {
    let fault = result
        .as_ref()
        .err()
        .filter(|error| error.code == Code::Unavailable);
    assert!(fault.is_none(), "{fault:?}");
    result.ok()
}

/// `None` if it was refused, or needs something from outside.
fn within<T>(snapshot: &Snapshot, work: impl FnOnce(Household) -> Result<T>) -> Option<T> {
    let observations = crate::home::household::Observations {
        can_notify: Some(false),
        ..Default::default()
    };
    Household::run(snapshot, &observations, NOW, &Asker::owner(), work)
        .ok()
        .and_then(blameless)
}

fn plan(snapshot: &Snapshot, commands: &[Command]) -> Option<Plan> {
    let plan = within(snapshot, |mut home| {
        commands
            .iter()
            .try_for_each(|command| Catalogue.plan(&mut home, command).map(drop))?;

        home.into_plan(Default::default())
    });
    plan.inspect(|plan| drop((plan.speech(Tense::Done), plan.change_lines())))
}

fn edit(tool: &str, edit: Value) -> Command {
    tools::command(tool, json!({ "edits": [edit] }))
}

fn ingredient(line: &str) -> bool {
    let read = Ingredient::parse(line).scaled(&Quantity::ratio(2, 3));
    let stored = blameless(entry::encode(&read).and_then(|raw| entry::decode::<Ingredient>(&raw)));
    stored.is_some_and(|stored| !stored.shopping_name().is_empty())
}

fn shopping(lines: &str) -> bool {
    let lines: Vec<&str> = lines.lines().collect();
    let commands = [
        edit(
            "recipes_update",
            json!({ "op": "save", "name": "stew", "servings": 3, "ingredients": lines }),
        ),
        edit(
            "mealplan_update",
            json!({ "op": "set", "date": "today", "recipe": "stew", "servings": 4 }),
        ),
        tools::command("restock_for_meals", json!({ "days": 1 })),
        tools::command("groceries_add", json!({ "lines": lines })),
        edit(
            "mealplan_update",
            json!({ "op": "cooked", "date": "today" }),
        ),
    ];
    plan(&DEMO, &commands).is_some()
}

/// The first line is the file's name.
fn file(bytes: &[u8]) -> bool {
    let mut parts = bytes.splitn(2, |byte| *byte == b'\n');
    let name = String::from_utf8_lossy(parts.next().unwrap_or_default());
    let content = parts.next().unwrap_or_default();
    let contents = match blameless(files::read_upload(&name, content, &Hints::default())) {
        None => None,
        Some(Found::Backup(arguments)) => {
            let tool = tools::handles::RESTORE.name.into();
            return plan(&DEMO, &[Command { tool, arguments }]).is_some();
        }
        Some(Found::Contents(contents)) => Some(*contents),
        Some(Found::Statement(table)) => within(&DEMO, |home| {
            let known = files::statement::Known::of(&home, &table.layout_id())?;
            files::statement::read(&table, &Default::default(), &Default::default(), &known)
        }),
    };
    contents
        .and_then(|contents| plan(&DEMO, &[tools::handles::IMPORT.command(contents)]))
        .is_some()
}

fn steps(steps: &str) -> bool {
    let ingredients = ["2 onions", "1 cup rice"].map(String::from).into();
    let steps = steps.lines().map(String::from).collect();
    let draft = Draft {
        name: Some("stew".into()),
        ingredients,
        steps,
        ..Draft::default()
    };
    within(&DEMO, |mut home| {
        let occasion = dinner::reading::Occasion {
            method: None,
            minutes_left: 600,
        };
        dinner::reading::steps_of(&mut home, &[draft.finish()?], &occasion)
    })
    .is_some()
}

/// A date or time, and on a second line a repeat.
fn times(text: &str) -> bool {
    let (at, repeat) = text.split_once('\n').unwrap_or((text, ""));
    let reminder = [edit(
        "reminders_update",
        json!({ "op": "add", "text": "tea", "at": at, "repeat": repeat }),
    )];
    let chore = [
        edit(
            "chores_update",
            json!({ "op": "add", "name": "tea", "due": at, "repeat": repeat, "repeat_from": "done" }),
        ),
        tools::command("chore_log", json!({ "chore": "tea", "by": "Sam" })),
    ];
    plan(&DEMO, &reminder).is_some() | plan(&DEMO, &chore).is_some()
}

/// On each line, a writing tool's name and its arguments.
fn calls(text: &str) -> bool {
    let command = |line: &str| {
        let (tool, arguments) = line.split_once(' ')?;
        Some(tools::command(
            tools::public(tool).ok()?.name,
            serde_json::from_str(arguments).ok()?,
        ))
    };
    text.lines()
        .map(command)
        .collect::<Option<Vec<_>>>()
        .and_then(|commands| plan(&DEMO, &commands))
        .is_some()
}

/// Returns whether the input was accepted. `target` names a file in `fuzz/inputs`.
pub fn fuzz(target: &str, bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    match target {
        "ingredients" => ingredient(&text) && (!text.contains('\n') || shopping(&text)),
        "recipes" | "sheets" | "statements" | "calendars" => file(bytes),
        "steps" => steps(&text),
        "times" => times(&text),
        "sentences" => {
            let now = jiff::civil::date(2027, 3, 5).at(17, 0, 0, 0);
            !matches!(
                planner::understand(
                    &text,
                    now,
                    &within(&DEMO, |home| crate::web::planning::names(&home)).unwrap_or_default(),
                    None
                ),
                planner::Understood::Not(_)
            )
        }
        "calls" => calls(&text),
        _ => unreachable!("there is no target called {target}"),
    }
}

/// Each file starts with inputs that must be accepted, and after a line of `!!` has those that once
/// found a fault.
#[test]
fn the_kept_inputs_find_no_fault() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz/inputs")).unwrap();
    for path in files.map(|file| file.unwrap().path()) {
        let target = path.file_stem().unwrap().to_str().unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        let (good, bad) = text
            .trim_end()
            .split_once("\n!!\n")
            .unwrap_or((text.trim_end(), ""));
        for input in good.split("\n%%\n") {
            assert!(fuzz(target, input.as_bytes()), "{target} refused {input}");
        }
        for input in bad.split("\n%%\n") {
            fuzz(target, input.as_bytes());
        }
    }
}
