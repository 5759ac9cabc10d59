use crate::support::*;

fn tools(home: &TestHome, token: &str) -> Vec<Value> {
    home.post(token, &http::rpc("tools/list", json!({}))).json()["result"]["tools"]
        .as_array()
        .unwrap()
        .clone()
}

/// One good call for each tool, in an order in which they work on the demo household. `ID` stands
/// for a pending action.
pub fn examples() -> Vec<(&'static str, Value)> {
    let many: Vec<String> = ('a'..='h')
        .map(|letter| format!("2 kg {letter}-grade flour"))
        .collect();
    let edit = |edit: Value| json!({ "edits": [edit] });
    vec![
        ("health", json!({})),
        ("household_summary", json!({})),
        ("brief_get", json!({ "detail": "deep" })),
        ("brief_preferences", json!({})),
        ("pantry_query", json!({ "show": "all" })),
        (
            "pantry_update",
            edit(
                json!({ "op": "add", "name": "tea", "quantity": 1, "unit": "box", "expires": "2027-04-01", "price": 2.5 }),
            ),
        ),
        ("groceries_add", json!({ "lines": many })),
        ("groceries_get", json!({})),
        (
            "groceries_update",
            edit(json!({ "op": "check", "name": "blueberries" })),
        ),
        (
            "shopping_record",
            json!({ "items": [{ "name": "bananas", "quantity": 6 }], "total": 2.5 }),
        ),
        ("groceries_suggest", json!({})),
        ("mealplan_get", json!({})),
        (
            "mealplan_update",
            edit(json!({ "op": "move", "date": "tomorrow", "to_date": "Friday" })),
        ),
        ("mealplan_propose", json!({ "dry_run": true })),
        ("restock_for_meals", json!({ "days": 7, "dry_run": true })),
        ("recipe_search", json!({ "query": "chiken" })),
        ("recipe_get", json!({ "recipe": "fajita", "servings": 6 })),
        (
            "recipes_update",
            edit(
                json!({ "op": "save", "name": "Toast", "ingredients": ["2 slices bread", "butter"] }),
            ),
        ),
        (
            "foods_update",
            edit(json!({ "name": "rosemary", "never_buy": true })),
        ),
        (
            "dinner_start",
            json!({ "serve_at": "19:00", "cooks": ["Noor"] }),
        ),
        ("dinner_step", json!({ "step": "oven", "op": "start" })),
        (
            "dinner_adjust",
            json!({ "step": "roast the chicken", "delay_minutes": 10 }),
        ),
        ("dinner_status", json!({})),
        ("devices_get", json!({})),
        (
            "device_set",
            json!({ "device": "thermostat", "state": { "mode": "cool" } }),
        ),
        (
            "routines_update",
            edit(
                json!({ "op": "save", "name": "Tea", "steps": [{ "tool": "groceries_add", "arguments": { "name": "tea" } }] }),
            ),
        ),
        ("routine_run", json!({ "routine": "bedtime" })),
        ("decision_explain", json!({})),
        ("energy_get", json!({})),
        ("energy_shift", json!({})),
        (
            "order_place",
            json!({ "items": [{ "name": "popcorn", "quantity": 2 }, { "name": "ice cream" }] }),
        ),
        (
            "memory_update",
            edit(json!({ "op": "remember", "text": "The stopcock is under the stairs" })),
        ),
        ("memory_recall", json!({})),
        ("look_up", json!({ "kind": "weather" })),
        (
            "media_search",
            json!({ "term": "otters", "family_safe": true }),
        ),
        ("skill_load", json!({})),
        ("settings_update", json!({ "measures": "metric" })),
        ("household_profile", json!({})),
        (
            "members_update",
            edit(json!({ "op": "add", "name": "Kit", "role": "child" })),
        ),
        (
            "policy_set",
            json!({ "tool": "chore_log", "gate": "confirm" }),
        ),
        (
            "chores_update",
            edit(json!({ "op": "rotate", "name": "plants" })),
        ),
        (
            "reminders_update",
            edit(
                json!({ "op": "add", "text": "call Grandma", "at": "tomorrow 18:30", "repeat": "weekly" }),
            ),
        ),
        ("reminders_get", json!({})),
        (
            "events_update",
            edit(
                json!({ "op": "add", "title": "Piano", "start": "friday 16:00", "repeat": "weekly" }),
            ),
        ),
        ("events_get", json!({})),
        (
            "bills_update",
            edit(json!({ "op": "pay", "name": "water" })),
        ),
        ("bills_get", json!({ "status": "all" })),
        (
            "expenses_update",
            edit(json!({ "op": "add", "amount": 520, "category": "groceries" })),
        ),
        ("budget_get", json!({})),
        ("action_undo", json!({})),
        ("chores_get", json!({})),
        ("chore_log", json!({ "chore": "dog" })),
        ("action_confirm", json!({ "action_id": "ID" })),
        ("action_reject", json!({ "action_id": "ID" })),
        ("actions_list", json!({ "status": "all" })),
        ("audit_get", json!({})),
    ]
}

/// `TestHome::call` checks each result's voice and schema; this makes sure that every tool goes
/// through it, well and badly.
#[test]
fn every_tool_is_fit_to_be_heard_and_keeps_to_its_output_schema() {
    call_every_tool(&TestHome::demo());
}

#[test]
fn every_tool_is_fit_to_be_heard_in_a_messy_household() {
    call_every_tool(&TestHome::messy());
}

/// Each is heard as a preview, as done, and as the record and an undo then quote it.
#[test]
fn large_changes_and_routines_are_fit_to_be_heard() {
    let home = TestHome::demo();
    let hear = |tool: &str, arguments: Value| {
        voice::check_wording(text(&home.call(tool, arguments)["spoken"]))
    };
    let routines = ["Catch up", "good morning", "movie night", "Sunday reset"]
        .map(|name| ("routine_run", json!({ "routine": name })));
    let shopping = [
        (
            "mealplan_propose",
            json!({ "from": "2027-03-20", "days": 7 }),
        ),
        (
            "restock_for_meals",
            json!({ "from": "2027-03-20", "days": 7 }),
        ),
        (
            "shopping_record",
            json!({ "everything": true, "total": 212.37 }),
        ),
    ];
    for (tool, arguments) in messy::writes().into_iter().chain(routines).chain(shopping) {
        let mut preview = arguments.clone();
        preview["dry_run"] = true.into();
        hear(tool, preview);
        let done = home.write(tool, arguments);
        voice::check_length(text(&done["spoken"]));
        voice::check_wording(text(&done["spoken"]));
        hear("actions_list", json!({ "status": "all" }));
        hear("audit_get", json!({}));
        hear("action_undo", json!({ "dry_run": true }));
    }
}

fn call_every_tool(home: &TestHome) {
    let mut listed = tools(home, home.token());
    for (name, mut arguments) in examples() {
        let tool = listed.remove(listed.iter().position(|tool| tool["name"] == name).unwrap());
        if arguments["action_id"] == "ID" {
            let doomed = if name == "action_confirm" {
                "tea"
            } else {
                "rice"
            };
            arguments["action_id"] = home.call(
                "pantry_update",
                json!({ "edits": [{ "op": "remove", "name": doomed }] }),
            )["actionId"]
                .take();
        }
        assert!(
            jsonschema::is_valid(&tool["inputSchema"], &arguments),
            "{name}"
        );
        let result = home.call(name, arguments.clone());
        expect(&result, json!({ "error": null, "demo": true }));
        voice::check_wording(text(&result["spoken"]));
        for sentence in text(&result["spoken"]).split(". ") {
            assert!(
                sentence.matches(", ").count() <= 8,
                "{name} names more than ten things: {sentence}"
            );
        }
        arguments["surplus"] = 1.into();
        let refusal = home.refused(name, arguments, "invalid");
        assert!(
            text(&refusal["spoken"]).starts_with("I don't know the argument “surplus”. "),
            "no next step: {refusal}"
        );

        let description = text(&tool["description"]);
        let writes = tool["inputSchema"]["properties"]["dry_run"].is_object();
        assert!(
            description.starts_with("Use ")
                && ["Does not", "nothing", "Cannot", "does not", "Never"]
                    .iter()
                    .any(|limit| description.contains(limit)),
            "{name}"
        );
        assert_eq!(tool["annotations"]["readOnlyHint"], !writes);
    }
    assert_eq!(listed, [Value::Null; 0], "tools with no example");
}

#[test]
fn a_model_reads_at_most_56_tools_and_44_kb() {
    let home = TestHome::empty();
    let tools = tools(&home, home.token());
    let bytes: usize = tools
        .iter()
        .map(|tool| {
            json!([tool["name"], tool["description"], tool["inputSchema"]])
                .to_string()
                .len()
        })
        .sum();
    assert!(
        tools.len() <= 56 && bytes < 44_000,
        "{} tools, {bytes} bytes",
        tools.len()
    );
}

#[test]
fn a_token_lists_and_uses_only_its_scope_and_toolsets() {
    let home = TestHome::demo();
    let reader = home.ok("token --scope read");
    let family = home.ok("token --toolsets family");
    let core = home.ok("token --toolsets core");
    assert!(
        tools(&home, &reader)
            .iter()
            .all(|tool| tool["annotations"]["readOnlyHint"] == true)
    );
    assert!(
        tools(&home, &family)
            .iter()
            .any(|tool| tool["name"] == "chore_log")
    );
    assert!(
        tools(&home, &family)
            .iter()
            .all(|tool| tool["name"] != "groceries_get")
    );
    let pending = home.call("groceries_update", json!({ "edits": [{ "op": "clear" }] }));
    let before = home.ok("export");
    for (token, tool, arguments) in [
        (
            &reader,
            "groceries_add",
            json!({ "name": "tea", "dry_run": true }),
        ),
        (&family, "groceries_get", json!({})),
        (
            &core,
            "action_confirm",
            json!({ "action_id": pending["actionId"] }),
        ),
    ] {
        expect(
            &home.call_as(token, tool, arguments),
            json!({ "error": { "code": "forbidden" } }),
        );
    }
    expect(
        &home
            .post(home.token(), &http::tool_call("backup_restore", json!({})))
            .json(),
        json!({ "error": { "code": -32602 } }),
    );
    assert_eq!(home.ok("export"), before);
}

#[test]
fn the_skill_is_one_text_by_every_route_and_names_only_what_the_catalogue_has() {
    let home = TestHome::empty();
    let ask = |method, params| {
        home.post(home.token(), &http::rpc(method, params)).json()["result"].take()
    };
    home.ok("skill skills");
    let skill =
        std::fs::read_to_string(home.folder.path().join("skills/steward/SKILL.md")).unwrap();
    let file = &ask("skills/list", json!({}))["skills"][0]["resources"][0];
    expect(file, json!({ "size": skill.len(), "digest": "~sha256:" }));
    assert_eq!(
        ask("resources/read", json!({ "uri": file["uri"] }))["contents"][0]["text"],
        skill
    );
    assert_eq!(home.call("skill_load", json!({}))["markdown"], skill);
    let tools = tools(&home, home.token());
    let calls = skill.split('`').skip(1).step_by(2).collect::<Vec<_>>();
    assert!(calls.len() > 20);
    for call in calls {
        let (name, arguments) = call
            .trim_end_matches(')')
            .split_once('(')
            .unwrap_or((call, ""));
        let tool = tools
            .iter()
            .find(|tool| tool["name"] == name)
            .unwrap_or_else(|| panic!("no tool for {call}"));
        for argument in arguments
            .split(", ")
            .filter(|argument| !argument.is_empty())
        {
            assert!(
                tool["inputSchema"]["properties"][argument].is_object(),
                "{call}"
            );
        }
    }
    assert_eq!(
        ask("prompts/list", json!({}))["prompts"]
            .as_array()
            .unwrap()
            .len(),
        5
    );
    expect(
        &ask("resources/read", json!({ "uri": "household://profile" })),
        json!({ "contents": [{ "text": "~members" }] }),
    );
}

#[test]
fn the_tool_reference_is_current() {
    let page =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tools.md")).unwrap();
    assert!(
        page.trim() == TestHome::bare().ok("tools"),
        "run: cargo run -- tools > docs/tools.md"
    );
}
