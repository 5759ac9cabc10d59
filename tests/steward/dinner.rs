use crate::support::*;

fn step(id: &str, minutes: i32, after: &[&str], uses: Value) -> Value {
    json!({ "id": id, "name": id, "minutes": minutes, "after": after, "uses": uses })
}

fn roast_dinner() -> Value {
    let steps = [
        step("chop", 10, &[], json!({ "cook": 1 })),
        step("roast", 30, &["chop"], json!({ "oven": 1 })),
        step("salad", 35, &[], json!({ "cook": 1 })),
        step("plate", 5, &["roast", "salad"], json!({ "cook": 1 })),
    ];
    json!({ "serve_at": "19:00", "cooks": ["Noor"], "steps": steps })
}

/// Each step as "name start-end", in order.
fn timeline(status: &Value) -> Vec<String> {
    let clock = |instant: &Value| text(instant).get(11..16).unwrap().to_owned();
    status["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| {
            format!(
                "{} {}-{}",
                text(&step["name"]),
                clock(&step["start"]),
                clock(&step["end"])
            )
        })
        .collect()
}

fn report(home: &TestHome, step: &str, op: &str) -> Value {
    home.write("dinner_step", json!({ "step": step, "op": op }))
}

#[test]
fn a_dinner_is_planned_backwards_and_kept_true_while_it_is_cooked() {
    let mut home = TestHome::empty();
    let planned = home.write("dinner_start", roast_dinner());
    assert_eq!(
        timeline(&planned),
        [
            "chop 18:10-18:20",
            "salad 18:20-18:55",
            "roast 18:25-18:55",
            "plate 18:55-19:00"
        ]
    );
    expect(
        &planned,
        json!({ "totalMinutes": 50, "spoken": "I planned 50 minutes of cooking, to eat at 7 PM. Start at 6:10 PM with “chop”." }),
    );
    expect(
        &home.refused(
            "dinner_step",
            json!({ "step": "roast", "op": "start" }),
            "invalid",
        ),
        json!({ "spoken": "~it comes after “chop”" }),
    );
    home.at("2027-03-09T18:10:30-08:00");
    report(&home, "chop", "start");
    expect(
        &home.refused(
            "dinner_step",
            json!({ "step": "salad", "op": "start" }),
            "invalid",
        ),
        json!({ "spoken": "~no cook is free" }),
    );

    home.at("2027-03-09T18:29:00-08:00");
    let asked = "Dinner will be 10 minutes late, at 7:10 PM, for want of another cook. “chop” should have ended 9 minutes ago. Is it done, or does it need longer?";
    expect(
        &home.call("dinner_status", json!({})),
        json!({ "lateMinutes": 10, "bottleneck": "cook", "spoken": asked }),
    );
    let mut handoff = json!({ "cooks": ["Sam", "Maya"], "dry_run": true });
    let preview = home.call("dinner_adjust", handoff.clone());
    expect(
        &preview,
        json!({ "before": { "lateMinutes": 10 }, "lateMinutes": 9, "bottleneck": null, "handoff": "~Is it done" }),
    );
    home.at("2027-03-09T18:30:00-08:00");
    (handoff["dry_run"], handoff["expected_token"]) =
        (false.into(), preview["previewToken"].clone());
    let handed = home.write("dinner_adjust", handoff);
    expect(
        &handed["steps"][0],
        json!({ "state": "running", "start": "2027-03-09T18:10:00-08:00", "cooks": ["Sam"] }),
    );
    expect(
        &handed["steps"][1],
        json!({ "id": "salad", "cooks": ["Maya"] }),
    );
    report(&home, "salad", "start");
    home.refused("dinner_adjust", json!({ "cooks": ["Sam"] }), "invalid");
    expect(
        &home.write(
            "dinner_adjust",
            json!({ "step": "chop", "delay_minutes": 5 }),
        ),
        json!({ "readyAt": "2027-03-09T19:10:00-08:00" }),
    );
    home.write("action_undo", json!({}));
    expect(
        &home.call("dinner_status", json!({})),
        json!({ "lateMinutes": 10 }),
    );

    let chopped = report(&home, "chop", "done");
    report(&home, "roast", "start");
    home.refused(
        "action_undo",
        json!({ "action_id": chopped["actionId"] }),
        "invalid",
    );
    expect(
        &home.call("dinner_start", roast_dinner()),
        json!({ "status": "needs_confirmation", "gate": "confirm" }),
    );
    let resource = home
        .post(
            home.token(),
            &http::rpc("resources/read", json!({ "uri": "dinner://current" })),
        )
        .json();
    assert_eq!(
        serde_json::from_str::<Value>(text(&resource["result"]["contents"][0]["text"])).unwrap(),
        home.call("dinner_status", json!({}))
    );
    let elsewhere = home
        .post(
            &home.ok("token --toolsets food"),
            &http::rpc("resources/read", json!({ "uri": "dinner://current" })),
        )
        .json();
    expect(
        &elsewhere,
        json!({ "error": { "message": "~may not use the dinner tools" } }),
    );
}

#[test]
fn bad_steps_are_refused_by_name() {
    let home = TestHome::empty();
    let free = |id, after| step(id, 5, after, json!({}));
    for (steps, code, named) in [
        (
            vec![
                free("bystander", &["hen"]),
                free("hen", &["egg"]),
                free("egg", &["hen"]),
            ],
            "invalid",
            "“hen” and “egg” each",
        ),
        (
            vec![free("stir", &["melt"])],
            "invalid",
            "“melt”, which is not a step",
        ),
        (
            vec![free("stir", &[]), free("stir", &[])],
            "invalid",
            "the id “stir”",
        ),
        (
            vec![step("smoke", 5, &[], json!({ "smoker": 1 }))],
            "invalid",
            "“smoker”",
        ),
        (
            vec![step("boil", 5, &[], json!({ "hob": 5 }))],
            "invalid",
            "“boil” needs 5 of hob, and the kitchen has 4",
        ),
        (
            vec![step("rest", -5, &[], json!({}))],
            "invalid",
            "“rest” can't take -5",
        ),
        (
            (0..101)
                .map(|id| step(&id.to_string(), 1, &[], json!({})))
                .collect(),
            "limit",
            "100 steps",
        ),
    ] {
        expect(
            &home.refused(
                "dinner_start",
                json!({ "serve_at": "19:00", "steps": steps }),
                code,
            ),
            json!({ "spoken": format!("~{named}") }),
        );
    }
}

#[test]
fn hot_food_comes_last_and_an_oven_has_one_temperature() {
    let home = TestHome::empty();
    let plan = |serve_at, steps: Value| {
        home.call(
            "dinner_start",
            json!({ "serve_at": serve_at, "steps": steps, "dry_run": true }),
        )
    };
    let fry = step("fry", 10, &[], json!({ "cook": 1, "hob": 1 }));
    let toss = step("toss", 10, &[], json!({ "cook": 1 }));
    assert_eq!(
        timeline(&plan("19:00", json!([fry, toss]))),
        ["toss 18:40-18:50", "fry 18:50-19:00"]
    );
    let bake = |id: &str, oven_c| json!({ "id": id, "minutes": 30, "uses": { "oven": 1 }, "oven_c": oven_c });
    expect(
        &plan("17:40", json!([bake("pie", 200), bake("chips", 200)])),
        json!({ "totalMinutes": 30, "lateMinutes": 0 }),
    );
    expect(
        &plan("17:40", json!([bake("pie", 200), bake("meringue", 110)])),
        json!({ "lateMinutes": 20, "bottleneck": "oven" }),
    );
}

#[test]
fn tonights_recipe_is_read_corrected_and_offered_as_cooked() {
    let home = TestHome::demo();
    let planned = home.write("dinner_start", json!({ "serve_at": "19:00" }));
    let lines = timeline(&planned);
    for line in [
        "Heat the oven to 425°F 18:04-18:18",
        "Roast the chicken 18:18-18:53",
        "Roast the sprouts beside the chicken 18:33-18:58",
        "Toast the walnuts in a dry pan 18:51-18:58",
    ] {
        assert!(
            lines.contains(&line.to_owned()),
            "{line} is not in {lines:?}"
        );
    }
    expect(
        &home.write(
            "dinner_adjust",
            json!({ "step": "roast the chicken", "minutes": 45 }),
        ),
        json!({ "totalMinutes": 66 }),
    );
    let steps = home.call("recipe_get", json!({ "recipe": "herb" }))["recipe"]["steps"].take();
    let words: Vec<&Value> = steps
        .as_array()
        .unwrap()
        .iter()
        .map(|step| &step["text"])
        .collect();
    home.edit("recipes_update", json!([{ "op": "save", "name": planned["steps"][1]["dish"], "servings": 6, "steps": words }]));
    let again = home.write("dinner_start", json!({ "serve_at": "19:30" }));
    expect(&again, json!({ "totalMinutes": 66 }));
    let last = again["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| report(&home, text(&step["id"]), "done"))
        .last()
        .unwrap();
    expect(
        &last,
        json!({ "markCooked": "2027-03-09", "spoken": "~Shall I mark Herb chicken" }),
    );
}

#[test]
fn recipes_say_who_is_busy_what_is_guessed_and_when_the_oven_changes() {
    let home = TestHome::empty();
    let crumble = "Preheat the #oven to 160°C.\n\nRub @butter{100%g} into @flour{200%g}.\n\nBake for ~{20%minutes}.\n\nLeave to cool for ~{30%minutes}.";
    let potatoes = [
        "Boil the potatoes for 10 minutes.",
        "Roast at 425°F for 30-40 minutes, turning every 10 minutes. Serve.",
        "Leftovers keep for 3 days.",
    ];
    home.edit("recipes_update", json!([{ "op": "import", "name": "Crumble", "text": crumble }, { "op": "save", "name": "Potatoes", "ingredients": ["1 kg potatoes"], "steps": potatoes }]));
    let planned = home.write(
        "dinner_start",
        json!({ "serve_at": "20:00", "recipes": ["potatoes", "crumble"] }),
    );
    let found = |name: &str| {
        planned["steps"]
            .as_array()
            .unwrap()
            .iter()
            .find(|step| text(&step["name"]).starts_with(name))
            .unwrap()
    };
    expect(
        found("Rub"),
        json!({ "guessed": true, "uses": { "cook": 1 } }),
    );
    expect(
        found("Boil"),
        json!({ "guessed": false, "minutes": 10, "uses": { "cook": null, "hob": 1 } }),
    );
    expect(
        found("Bake"),
        json!({ "guessed": false, "minutes": 20, "ovenC": 160, "end": found("Turn the oven to 425°F")["start"] }),
    );
    expect(
        found("Roast"),
        json!({ "minutes": 40, "ovenC": 220, "end": "2027-03-09T19:59:00-08:00" }),
    );
}

#[test]
fn the_mock_planner_follows_a_dinner() {
    let home = TestHome::demo();
    for (sentence, heard) in [
        ("We eat at seven", "to eat at 7 PM"),
        (
            "I'm starting to rub the chicken",
            "I would start “Rub the chicken",
        ),
        ("I rubbed the chicken", "as done"),
        (
            "The oven is hot",
            "I would mark “Heat the oven to 425°F” as done",
        ),
        (
            "The chicken is in the oven",
            "I would start “Roast the chicken”",
        ),
        (
            "The chicken needs ten more minutes",
            "I would give “Roast the chicken” another 10 minutes",
        ),
        (
            "Give the sprouts another five minutes",
            "I would give “Roast the sprouts beside the chicken” another 5 minutes",
        ),
        (
            "Let's eat at half past seven instead",
            "I would move dinner to 7:30 PM",
        ),
        ("Sam is taking over", "I would hand the cooking to Sam"),
        ("Maya is helping", "to Sam and Maya"),
        (
            "When will dinner be ready?",
            "Under way: “Roast the chicken” until 5:45 PM",
        ),
        (
            "The chicken is done",
            "I would mark “Roast the chicken” as done",
        ),
    ] {
        let said: Value = serde_json::from_slice(
            &home
                .command(&["plan", sentence, "--mode", "mock", "--json"])
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap();
        expect(&said, json!({ "spoken": format!("~{heard}") }));
        said["actionId"]
            .as_str()
            .into_iter()
            .for_each(|id| drop(home.ok(&format!("approve {id}"))));
    }
}

#[test]
fn pasta_waits_for_its_water_and_a_souffle_for_nothing() {
    let home = TestHome::empty();
    let recipe = |name, food, steps: &[&str]| json!({ "op": "save", "name": name, "ingredients": [food], "steps": steps });
    home.edit(
        "recipes_update",
        json!([
            recipe(
                "Pasta",
                "400 g spaghetti",
                &[
                    "Bring a pot of water to the boil.",
                    "Cook spaghetti for 10 minutes.",
                    "Drain."
                ]
            ),
            recipe(
                "Souffle",
                "4 eggs",
                &[
                    "Whisk the eggs for 5 minutes.",
                    "Bake at 180C for 25 minutes. Serve immediately."
                ]
            ),
            recipe(
                "Roast",
                "1 kg potatoes",
                &["Roast the potatoes at 200C for 45 minutes."]
            ),
        ]),
    );
    let plan = home.write(
        "dinner_start",
        json!({ "serve_at": "19:30", "recipes": ["Pasta", "Souffle", "Roast"] }),
    );
    let time = |words: &str, side: &str| {
        text(
            &plan["steps"]
                .as_array()
                .unwrap()
                .iter()
                .find(|step| text(&step["name"]).starts_with(words))
                .unwrap()[side],
        )
    };
    assert!(
        time("Bring", "end") <= time("Cook", "start")
            && time("Roast", "end") <= time("Bake", "start"),
        "{plan:#}"
    );
    expect(&plan, json!({ "spoken": "~Roast will wait" }));
    time("Drain (Pasta)", "end");
}
