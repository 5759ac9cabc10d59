//! What particular replies say in a messy household. `catalogue.rs` holds every tool to the rules.

use crate::support::*;

#[track_caller]
fn hear(home: &TestHome, tool: &str, arguments: Value, want: &str) -> Value {
    let result = home.call(tool, arguments);
    let spoken = text(&result["spoken"]);
    assert!(spoken.contains(want), "wanted {want}\ngot {spoken}");
    result
}

#[test]
fn amounts_are_rounded_aloud_and_exact_in_the_fields() {
    let home = TestHome::messy();
    let milk = "You have 2 cartons of milk plus about ¾ gallon.";
    hear(&home, "pantry_query", json!({ "item": "milk" }), milk);
    let shallots = "You have about ½ bag of shallots.";
    let found = hear(
        &home,
        "pantry_query",
        json!({ "item": "shallots" }),
        shallots,
    );
    expect(&found, json!({ "item": { "quantity": 0.399 } }));
    let more =
        json!({ "edits": [{ "op": "add", "name": "cider", "quantity": 0.868, "unit": "gallon" }] });
    let added = hear(
        &home,
        "pantry_update",
        more,
        "I added about ¾ gallon of cider",
    );
    expect(&added, json!({ "changes": [{ "text": "~0.868 gallon" }] }));
    let bread = json!({ "name": "bread", "quantity": 2 });
    hear(
        &home,
        "groceries_add",
        bread,
        "I added 2 loaves of bread to the list.",
    );
}

#[test]
fn a_week_of_dinners_is_said_whole_by_short_names() {
    let home = TestHome::messy();
    let plan = home.call("mealplan_get", json!({ "from": "2027-03-13" }));
    let spoken = text(&plan["spoken"]).to_lowercase();
    let week = "the plan is pulled pork on saturday, beef stew on sunday, sheet pan chicken \
        drumsticks on monday, creamy mushroom orzo on march 16, miso salmon on march 17, red \
        lentil dal on march 18 and lamb meatballs on march 19. careful:";
    assert!(spoken.starts_with(week), "{spoken}");
    assert_eq!(plan["plan"][0]["meal"], "How to make Pulled Pork");
    for short in [
        "Sheet pan chicken drumsticks",
        "Beef stew",
        "Red lentil dal",
    ] {
        let found = home.call("recipe_get", json!({ "recipe": short }));
        expect(&found, json!({ "error": null }));
    }
}

#[test]
fn a_large_restock_gives_its_shape_with_the_main_foods_first() {
    let home = TestHome::messy();
    let days = json!({ "from": "2027-03-13", "days": 3, "dry_run": true });
    let preview = home.call("restock_for_meals", days);
    let spoken = text(&preview["spoken"]);
    let count = preview["added"].as_array().unwrap().len();
    let shape = format!(
        "^I would add {count} things to the list: ((pork|beef|chicken), ){{3}}[a-z]+ vegetables.* staples"
    );
    assert!(
        regex::Regex::new(&shape).unwrap().is_match(spoken),
        "{spoken}"
    );
    assert!(spoken.ends_with('?'), "the question comes last: {spoken}");
}

#[test]
fn a_long_routine_keeps_its_door_and_its_warnings_and_the_rest_can_be_read() {
    let home = TestHome::messy();
    let reset = json!({ "routine": "Sunday reset" });
    let door = "I would unlock the simulated front door";
    hear(&home, "routine_run", reset, door);
    let allergy = "Careful: Leo is allergic to milk";
    let news = hear(
        &home,
        "routine_run",
        json!({ "routine": "Catch up" }),
        allergy,
    );
    let unspoken = news["warnings"].to_string();
    assert!(
        unspoken.contains("chores to do: clean out the gutters"),
        "{unspoken}"
    );
}
