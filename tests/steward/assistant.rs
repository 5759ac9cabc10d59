use base64::{Engine, engine::general_purpose::STANDARD};
use ring::hmac;

use crate::support::{services::stand_in, *};

fn memory(op: &str, words: &str) -> Value {
    json!([{ "op": op, "text": words }])
}

fn order(items: &[(&str, u32)]) -> Value {
    json!({ "items": items.iter().map(|(name, quantity)| json!({ "name": name, "quantity": quantity })).collect::<Value>() })
}

#[track_caller]
fn has_step(result: &Value, tool: &str, status: &str, why: &str) {
    let wanted = json!({ "tool": tool, "status": status, "why": format!("~{why}") });
    assert!(
        result["trace"]
            .as_array()
            .unwrap()
            .iter()
            .any(|step| holds(step, &wanted)),
        "no {wanted} in {result:#}"
    );
}

/// Every record in the table, decompressed.
fn stored(home: &TestHome) -> String {
    let files = std::fs::read_dir(&home.env["STEWARD_DATA"])
        .unwrap()
        .map(|file| file.unwrap().path());
    let database = files
        .filter(|path| std::fs::read(path).unwrap().starts_with(b"SQLite format"))
        .last()
        .unwrap();
    let database = rusqlite::Connection::open(database).unwrap();
    let mut bodies = database.prepare("SELECT body FROM items").unwrap();
    let bodies = bodies
        .query_map([], |row| row.get::<_, Vec<u8>>(0))
        .unwrap()
        .map(Result::unwrap);
    bodies
        .filter_map(|body| {
            std::io::read_to_string(flate2::read::ZlibDecoder::new(body.get(2..)?)).ok()
        })
        .collect()
}

#[test]
fn what_is_forgotten_is_nowhere_and_the_rest_of_the_record_stands() {
    let mut home = TestHome::demo();
    let secret = "Zofia hides \"gifts\". They are in the quokka box";
    let remembering = json!({ "edits": [{ "op": "remember", "text": secret, "about": "Xanthe" }, { "op": "remember", "text": "Bins" }], "request_id": "r" });
    home.write("memory_update", remembering.clone());
    home.file("backup.json", home.ok("export"));
    home.ok("import backup.json --yes");
    home.at("2027-03-10T09:00:00-08:00");
    let token = home.ok("token");
    let call = |tool, arguments| home.call_as(&token, tool, arguments);
    let approve =
        |pending: Value| home.json(&format!("approve {} --json", text(&pending["actionId"])));
    let steps = json!([{ "tool": "memory_recall", "arguments": { "query": "hiding a gift" } }, { "tool": "groceries_add", "arguments": { "name": "tape" } }]);
    call(
        "routines_update",
        json!({ "edits": [{ "op": "save", "name": "wrap", "steps": steps }] }),
    );
    expect(
        &approve(call("routine_run", json!({ "routine": "wrap" }))),
        json!({ "spoken": "~quokka" }),
    );
    let waiting = call(
        "memory_update",
        json!({ "edits": memory("forget", "quokka") }),
    );
    assert!(stored(&home).contains("quokka"));
    approve(call(
        "memory_update",
        json!({ "edits": [{ "op": "forget", "about": "xanthe" }] }),
    ));

    let everything = stored(&home);
    assert_eq!(
        ["Zofia", "quokka", "Xanthe"].map(|word| everything.contains(word)),
        [false; 3]
    );
    expect(
        &call("memory_recall", json!({ "query": "gifts" })),
        json!({ "memories": [], "spoken": "I remember nothing about that." }),
    );
    expect(
        &call("memory_update", remembering),
        json!({ "replayed": true, "spoken": "I noted (forgotten) and “Bins”." }),
    );
    expect(
        &call("action_undo", json!({})),
        json!({ "error": { "code": "invalid" } }),
    );
    expect(
        &call(
            "action_confirm",
            json!({ "action_id": waiting["actionId"] }),
        ),
        json!({ "error": { "code": "expired" } }),
    );
    assert!(
        call("audit_get", json!({}))
            .to_string()
            .contains("I added tape to the list")
    );
    expect(
        &call("audit_get", json!({ "verify": true })),
        json!({ "intact": true }),
    );
}

#[test]
fn forgetting_a_phrase_cannot_blot_out_other_records() {
    let home = TestHome::demo();
    home.write(
        "device_set",
        json!({ "device": "front door", "state": { "locked": false } }),
    );
    home.edit("memory_update", memory("remember", "front door"));
    home.edit("memory_update", memory("forget", "front door"));
    assert!(
        home.call("audit_get", json!({}))
            .to_string()
            .contains("I unlocked the simulated front door")
    );
    home.edit("memory_update", memory("remember", "Dr. Okapi"));
    home.edit("memory_update", memory("remember", "Dr. “Wombat”. Two"));
    home.write("action_undo", json!({}));
    assert!(!stored(&home).contains("Wombat") && home.ok("export").contains("I noted “Dr. Okapi”"));
    home.edit(
        "memory_update",
        json!([{ "op": "forget", "text": "Okapi" }, { "op": "remember", "text": "dr. okapi." }]),
    );
    assert!(!stored(&home).contains("Okapi"));
}

#[test]
fn the_cap_counts_the_day_and_only_prices_from_people() {
    let mut home = TestHome::demo();
    let gate = |home: &TestHome, items| home.call("order_place", order(items))["gate"].take();
    home.stock(json!([{ "name": "saffron", "quantity": 1, "price": 0.01 }, { "name": "popcorn", "quantity": 1, "price": 0.01 }]));
    assert_eq!(
        [
            gate(&home, &[("saffron", 1)]),
            gate(&home, &[("caviar", 1)]),
            gate(&home, &[("popcorn", 12)])
        ],
        ["person"; 3]
    );
    home.file("pantry.csv", "name,quantity,unit,price\nlemons,4,,2\n");
    home.ok("import pantry.csv --yes");
    expect(
        &home.call("order_place", order(&[("lemon", 3)])),
        json!({ "gate": "confirm", "total": 1.5 }),
    );

    let waiting = home.call("order_place", order(&[("apple juice", 2)]));
    let placed = home.write(
        "order_place",
        order(&[("popcorn", 5), ("Popcorn", 5), ("ice cream", 1)]),
    );
    expect(
        &placed,
        json!({ "total": 35, "sent": false, "vetoed": [{ "name": "ice cream", "member": "Leo" }] }),
    );
    assert!(
        !text(&placed["spoken"]).contains("order") && home.list().contains(&"10 popcorn".into())
    );
    home.write("action_undo", json!({}));
    home.refused(
        "action_confirm",
        json!({ "action_id": waiting["actionId"] }),
        "needs_person",
    );
    home.refused(
        "order_place",
        order(&[("peanut brittle", 1)]),
        "unsafe_food",
    );
    home.refused(
        "order_place",
        json!({ "items": [{ "name": "popcorn", "price": 1 }] }),
        "invalid",
    );
    home.refused(
        "policy_set",
        json!({ "tool": "order_place", "gate": "run" }),
        "invalid",
    );
    home.at("2027-03-10T00:01:00-08:00");
    assert_eq!(gate(&home, &[("popcorn", 11)]), "confirm");
}

#[test]
fn an_order_reaches_its_shop_once_signed_and_only_after_the_gate() {
    let mut home = TestHome::demo();
    let world = stand_in(&mut home);
    let connect = format!("shop webhook {}/hook", home.env["STEWARD_SERVICES_URL"]);
    home.ok(&connect);
    let confirm = |pending: &Value| {
        home.call(
            "action_confirm",
            json!({ "action_id": pending["actionId"] }),
        )
    };
    let stale = home.call("order_place", order(&[("popcorn", 2)]));
    let secret = STANDARD
        .decode(home.ok(&connect).trim_start_matches("whsec_"))
        .unwrap();
    expect(
        &confirm(&stale),
        json!({ "error": { "code": "preview_changed" } }),
    );
    let pending = home.call("order_place", order(&[("popcorn", 2)]));
    assert!(world.lock().unwrap().asked.is_empty());
    expect(
        &confirm(&pending),
        json!({ "sent": true, "spoken": "The order has reached your shop. The basket comes to $7." }),
    );
    expect(
        &confirm(&pending),
        json!({ "sent": true, "replayed": true }),
    );
    let [asked] = <[_; 1]>::try_from(std::mem::take(&mut world.lock().unwrap().asked))
        .ok()
        .unwrap();
    let header = |name: &str| asked.headers[name].to_str().unwrap();
    let signed = format!(
        "{}.{}.{}",
        header("idempotency-key"),
        header("webhook-timestamp"),
        asked.body
    );
    let signature = hmac::sign(
        &hmac::Key::new(hmac::HMAC_SHA256, &secret),
        signed.as_bytes(),
    );
    assert_eq!(
        header("webhook-signature"),
        format!("v1,{}", STANDARD.encode(signature))
    );
    world.lock().unwrap().fault = Some(("/hook", "broken"));
    expect(
        &home.write("order_place", order(&[("apple juice", 1)])),
        json!({ "sent": false, "spoken": "~I don't know whether" }),
    );

    let key = std::fs::File::open(home.file("key", "keys.quokka\n")).unwrap();
    assert!(
        home.command(&["shop", "instacart"])
            .stdin(key)
            .output()
            .unwrap()
            .status
            .success()
    );
    expect(
        &home.write("order_place", order(&[("popcorn", 3)])),
        json!({ "sent": true, "link": "https://shop.example/list/1" }),
    );
    let asked = world.lock().unwrap().asked.pop().unwrap();
    assert_eq!(asked.headers["authorization"], "Bearer keys.quokka");
    expect(
        &asked.body.parse().unwrap(),
        json!({ "line_items": [{ "name": "popcorn", "line_item_measurements": [{ "quantity": 3 }] }] }),
    );
    world.lock().unwrap().fault = Some(("/idp", "malformed"));
    expect(
        &confirm(&home.call("order_place", order(&[("apple juice", 2)]))),
        json!({ "sent": false, "error": { "code": "unavailable" } }),
    );
    assert!(!stored(&home).contains("quokka") && home.list().len() == 1);
}

#[test]
fn movie_night_allows_for_rain_children_allergies_and_the_budget_and_remembers() {
    let mut home = TestHome::demo();
    let world = stand_in(&mut home);
    world.lock().unwrap().rain_percent = 70;
    home.ok("shop price Crunchos 1 --snack");
    let ran = home.write("routine_run", json!({ "routine": "Movie night" }));
    has_step(
        &ran,
        "order_place",
        "skipped",
        "Crunchos, since I can't tell",
    );
    has_step(
        &ran,
        "device_set",
        "skipped",
        "The chance of rain is 70%, so the evening moves indoors.",
    );
    has_step(
        &ran,
        "media_search",
        "ran",
        "2 of 4 titles: 1 for the rating and 1 as unrated. My pick is “Otter” (G).",
    );
    has_step(&ran, "order_place", "skipped", "Sam is allergic to peanuts");
    has_step(
        &ran,
        "order_place",
        "skipped",
        "came to $34, over the budget of $25, so the dearest went: watermelons at $10",
    );
    has_step(&ran, "order_place", "ran", "comes to $24");

    home.at("2027-03-10T19:00:00-08:00");
    expect(
        &home.call(
            "memory_recall",
            json!({ "query": "What did we watch?", "date": "yesterday" }),
        ),
        json!({ "memories": [{ "text": "~Otter" }] }),
    );
    assert_eq!(
        home.call("decision_explain", json!({ "routine": "movie night" }))["trace"],
        ran["trace"]
    );
    let preview = |present: Value| {
        home.call(
            "routine_run",
            json!({ "routine": "movie night", "present": present, "dry_run": true }),
        )
    };
    assert_eq!(
        [preview(json!(null)), preview(json!(["Noor"]))]
            .map(|plan| plan["picks"][0]["title"].clone()),
        ["Kite", "Grim"]
    );
    home.at("2027-09-10T19:00:00-07:00");
    home.edit(
        "memory_update",
        memory("remember", "This write moves March out of the document"),
    );
    home.edit("memory_update", memory("forget", "Otter"));
    expect(
        &home.call("decision_explain", json!({ "date": "2027-03-09" })),
        json!({ "found": false }),
    );
    let limited = home.ok("token --toolsets house,outside");
    expect(
        &home.call_as(&limited, "routine_run", json!({ "routine": "snacks" })),
        json!({ "error": { "code": "forbidden" } }),
    );
}

#[test]
fn a_failing_service_skips_its_step_and_the_commit_skips_it_too() {
    let mut home = TestHome::demo();
    let world = stand_in(&mut home);
    world.lock().unwrap().fault = Some(("/search", "broken"));
    let pending = home.call("routine_run", json!({ "routine": "movie night" }));
    has_step(&pending, "media_search", "skipped", "error 502");
    has_step(&pending, "device_set", "ran", "outside, by the porch light");
    world.lock().unwrap().fault = None;
    let ran = home.call(
        "action_confirm",
        json!({ "action_id": pending["actionId"] }),
    );
    expect(
        &ran,
        json!({ "status": "executed", "trace": pending["trace"], "effects": [{ "name": "porch light" }] }),
    );

    home.at("2027-03-10T05:30:00-08:00");
    let run = |routine| home.write("routine_run", json!({ "routine": routine }));
    has_step(&run("good morning"), "look_up", "skipped", "Quiet hours");
    assert!(
        world
            .lock()
            .unwrap()
            .asked
            .iter()
            .all(|asked| !asked.address.starts_with("/api/v1"))
    );
    has_step(&run("snacks"), "order_place", "skipped", "curfew");
    has_step(
        &run("movie night"),
        "media_search",
        "added",
        "My pick is “Soft” by Ada",
    );
    has_step(
        &run("wind down"),
        "device_set",
        "added",
        "The porch light was still on",
    );
}
