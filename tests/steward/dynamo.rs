use crate::support::{table::*, *};

/// Forty clients at once, spread over four server processes.
fn race(home: &TestHome, tool: &str, arguments: impl Fn(usize) -> Value + Sync) -> Vec<Value> {
    let servers = [(); 4].map(|()| home.start_server());
    let token = home.token();
    let start = std::sync::Barrier::new(40);
    std::thread::scope(|scope| {
        let client = |n: usize| {
            let origin = &servers[n % 4].origin;
            let arguments = arguments(n);
            let start = &start;
            scope.spawn(move || {
                start.wait();
                http::call(origin, token, tool, arguments)
            })
        };
        (0..40)
            .map(client)
            .collect::<Vec<_>>()
            .into_iter()
            .map(|client| client.join().unwrap())
            .collect()
    })
}

fn count(results: &[Value], flag: &str) -> usize {
    results.iter().filter(|result| result[flag] == true).count()
}

#[test]
fn one_token_from_forty_clients_commits_once() {
    for home in [TestHome::demo(), Table::start().demo()] {
        let token =
            home.call("restock_for_meals", json!({ "dry_run": true }))["previewToken"].take();
        let results = race(
            &home,
            "restock_for_meals",
            |_| json!({ "expected_token": token }),
        );
        assert_eq!(
            (count(&results, "writeApplied"), count(&results, "replayed")),
            (1, 39)
        );
        assert!(home.list().len() == 7 && home.list().contains(&"4 chicken thighs".into()));
    }
}

#[test]
fn forty_additions_at_once_all_land_even_through_conflicts() {
    let table = Table::start();
    let homes = [TestHome::demo(), table.demo()];
    let mut random = fastrand::Rng::with_seed(3);
    table.inject(move |operation| {
        (operation == "TransactWriteItems" && random.u8(..3) == 0).then_some(Fault::Conflict)
    });
    for home in homes {
        assert_eq!(
            count(
                &race(
                    &home,
                    "groceries_add",
                    |n| json!({ "name": format!("thing {n}") })
                ),
                "writeApplied"
            ),
            40
        );
        assert_eq!(home.list().len(), 41);
        expect(
            &home.call("audit_get", json!({ "verify": true })),
            json!({ "intact": true, "total": 42 }),
        );
    }
}

#[test]
fn a_read_is_one_request_and_a_write_two() {
    let table = Table::start();
    let home = table.demo();
    home.call("health", json!({}));
    for (tool, arguments, requests) in [
        (
            "pantry_query",
            json!({ "item": "garlic" }),
            &["BatchGetItem"][..],
        ),
        ("groceries_get", json!({}), &["BatchGetItem"]),
        (
            "groceries_add",
            json!({ "name": "tea" }),
            &["BatchGetItem", "TransactWriteItems"],
        ),
        (
            "groceries_add",
            json!({ "name": "tea", "request_id": "mine" }),
            &["BatchGetItem", "TransactWriteItems"],
        ),
        (
            "restock_for_meals",
            json!({ "dry_run": true }),
            &["BatchGetItem", "BatchGetItem"],
        ),
    ] {
        table.requests();
        expect(&home.call(tool, arguments), json!({ "error": null }));
        assert_eq!(table.requests(), requests, "{tool}");
    }
}

#[test]
fn a_commit_whose_reply_is_lost_happens_once_and_says_so() {
    let table = Table::start();
    let home = table.demo();
    home.token();
    table.inject_next("TransactWriteItems", [Fault::LostRequest, Fault::LostReply]);
    expect(
        &home.call("groceries_add", json!({ "name": "tea" })),
        json!({ "writeApplied": true, "replayed": false }),
    );

    table.inject_next(
        "TransactWriteItems",
        [Fault::LostRequest, Fault::LostRequest, Fault::LostReply],
    );
    let unknown = home.call("groceries_add", json!({ "name": "tea" }));
    expect(&unknown, json!({ "error": { "code": "outcome_unknown" } }));
    expect(
        &home.call(
            "groceries_add",
            json!({ "name": "tea", "request_id": unknown["requestId"] }),
        ),
        json!({ "replayed": true }),
    );
    assert!(home.list().contains(&"2 tea".into()));
}

#[test]
fn torn_and_partial_reads_are_never_taken_for_the_truth() {
    let table = Table::start();
    let home = table.demo();
    let commit = json!({ "expected_token": home.call("restock_for_meals", json!({ "dry_run": true }))["previewToken"] });
    home.call("restock_for_meals", commit.clone());
    table.inject_next("BatchGetItem", [Fault::Miss("used#")]);
    expect(
        &home.call("restock_for_meals", commit),
        json!({ "replayed": true }),
    );
    table.inject_next(
        "BatchGetItem",
        [Fault::Miss("doc#list"), Fault::Partial, Fault::Partial],
    );
    assert_eq!(home.list().len(), 7);
}

#[test]
fn households_in_one_table_see_nothing_of_each_other() {
    let home = Table::start().demo();
    let ours = home.token().to_owned();
    home.ok("init --demo --household twin");
    let theirs = home.ok("token --household twin");
    let preview = home.call_as(&ours, "restock_for_meals", json!({ "dry_run": true }));
    let pending = home.call_as(
        &ours,
        "groceries_update",
        json!({ "edits": [{ "op": "clear" }] }),
    );
    home.call_as(
        &ours,
        "groceries_add",
        json!({ "name": "tea", "request_id": "same" }),
    );
    expect(
        &home.call_as(
            &theirs,
            "restock_for_meals",
            json!({ "expected_token": preview["previewToken"] }),
        ),
        json!({ "error": { "code": "invalid" } }),
    );
    expect(
        &home.call_as(
            &theirs,
            "action_confirm",
            json!({ "action_id": pending["actionId"] }),
        ),
        json!({ "error": { "code": "not_found" } }),
    );
    expect(
        &home.call_as(
            &theirs,
            "groceries_add",
            json!({ "name": "jam", "request_id": "same" }),
        ),
        json!({ "writeApplied": true }),
    );
    expect(
        &home.call_as(&theirs, "groceries_get", json!({})),
        json!({ "items": [{ "name": "blueberries" }, { "name": "jam" }] }),
    );
}

#[test]
fn a_table_that_hangs_is_given_up_on_and_a_retry_lands_once() {
    let table = Table::start();
    let home = table.demo();
    let adding = json!({ "name": "tea", "request_id": "mine" });
    home.call("health", json!({}));
    table.inject(|_| Some(Fault::Hang));
    expect(
        &home.call("groceries_add", adding.clone()),
        json!({ "error": { "code": "unavailable" } }),
    );
    table.inject(|operation| (operation == "TransactWriteItems").then_some(Fault::Hang));
    expect(
        &home.call("groceries_add", adding.clone()),
        json!({ "error": { "code": "outcome_unknown" } }),
    );
    table.inject_next("BatchGetItem", [Fault::Hang]);
    expect(
        &home.call("groceries_add", adding),
        json!({ "writeApplied": true }),
    );
    let list = home.call("groceries_get", json!({}));
    expect(
        &list,
        json!({ "items": [{ "name": "blueberries" }, { "name": "tea", "quantity": 1 }] }),
    );
}

#[test]
fn a_lost_reply_makes_no_second_token_and_fails_no_pin() {
    let table = Table::start();
    let home = table.demo();
    table.inject_next("TransactWriteItems", [Fault::LostReply]);
    let token = home.ok("token --label fridge");
    assert_eq!(home.ok("token list").matches("fridge").count(), 1);
    expect(
        &home.call_as(&token, "health", json!({})),
        json!({ "ok": true }),
    );

    table.inject_next("TransactWriteItems", [Fault::LostReply]);
    let pin = std::fs::File::open(home.file("pin", "4321")).unwrap();
    assert!(
        home.command(&["pin", "Noor"])
            .stdin(pin)
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(
        home.ok("audit verify"),
        "The record is intact, with 3 rows."
    );
}

#[test]
fn an_import_that_is_cut_short_shows_nothing_and_finishes_when_it_is_run_again() {
    let table = Table::start();
    let home = table.demo();
    let recipe = |number| json!({ "@type": "Recipe", "name": format!("Soup {number}"), "recipeIngredient": ["1 leek"] });
    home.file(
        "recipes.json",
        Value::from_iter((0..300).map(recipe)).to_string(),
    );
    let before = home.ok("export");
    let mut commits = 0;
    table.inject(move |operation| {
        commits += usize::from(operation == "TransactWriteItems");
        (commits > 2 && operation == "TransactWriteItems").then_some(Fault::LostRequest)
    });
    home.fails("import recipes.json --yes", "can't reach its table");
    assert_eq!(home.ok("export"), before);

    table.requests();
    table.inject_next(
        "TransactWriteItems",
        [Fault::Conflict, Fault::LostReply, Fault::Conflict],
    );
    home.ok("import recipes.json --yes");
    let commits = table
        .requests()
        .into_iter()
        .filter(|seen| seen == "TransactWriteItems");
    // Six chunks, three of those tries again, and the commit.
    assert_eq!(commits.count(), 10);
    expect(
        &home.call("recipe_get", json!({ "recipe": "Soup 299" })),
        json!({ "error": null }),
    );
}

#[test]
fn a_slow_credential_helper_is_waited_for_and_a_lapsed_login_is_named() {
    let mut home = Table::start().demo();
    home.env.retain(|name, _| !name.contains("ACCESS_KEY"));
    let keys = home.file(
        "keys.json",
        r#"{"Version":1,"AccessKeyId":"test","SecretAccessKey":"test"}"#,
    );
    let config = format!(
        "[default]\ncredential_process = sleep 3; cat {}\n[profile login]\nlogin_session = arn:aws:iam::123456789012:user/ana\n",
        keys.display()
    );
    let settings = [
        (
            "AWS_CONFIG_FILE",
            home.file("config", config).display().to_string(),
        ),
        ("HOME", home.folder.path().display().to_string()),
        ("PATH", std::env::var("PATH").unwrap()),
    ];
    home.env
        .extend(settings.map(|(name, value)| (name.to_owned(), value)));
    assert!(home.ok("audit verify").contains("intact"));

    home.env.insert("AWS_PROFILE".into(), "login".into());
    home.fails("audit verify", "Run `aws login`");
    home.fails("audit verify", "login/cache");
}

#[test]
fn due_work_is_spread_over_shards_and_what_format_1_stored_still_runs() {
    let table = Table::start();
    let mut home = table.demo();
    for _ in 0..24 {
        home.call(
            "device_set",
            json!({ "device": "front door", "state": { "locked": false } }),
        );
    }
    let mut jobs = table.ask("Scan", json!({}))["Items"]
        .as_array()
        .unwrap()
        .clone();
    jobs.retain(|item| item.get("due").is_some());
    let shards: std::collections::BTreeSet<&str> =
        jobs.iter().map(|job| text(&job["due"]["S"])).collect();
    assert!(shards.len() > 2, "{shards:?}");
    for mut job in jobs.into_iter().step_by(2) {
        job["due"] = json!({ "S": "due" });
        table.ask("PutItem", json!({ "Item": job }));
    }
    home.at("2027-03-20T12:00:00Z");
    expect(&home.json("tick"), json!({ "lapsed": 24, "failed": 0 }));
}
