use crate::support::*;

fn item(home: &TestHome, name: &str) -> Value {
    home.call("pantry_query", json!({ "item": name }))["item"].take()
}

#[test]
fn cooking_uses_the_soonest_lot_first_never_goes_below_zero_and_happens_once() {
    let home = TestHome::empty();
    let lot = |quantity, expires| json!({ "op": "add", "name": "milk", "quantity": quantity, "unit": "ml", "expires": expires });
    home.edit("pantry_update", json!([lot(500, "2027-03-20"), lot(300, "2027-03-10"), lot(100, "2027-03-01"), { "op": "set", "name": "eggs", "quantity": 1 }]));
    home.plan("Custard", &["400 ml whole milk", "3 eggs"], &["today"]);
    let cook = || {
        home.edit(
            "mealplan_update",
            json!([{ "op": "cooked", "date": "today" }]),
        )
    };
    expect(
        &json!([cook(), cook()]),
        json!([{ "warnings": ["~less than the recipe uses of eggs"] }, { "writeApplied": false }]),
    );
    expect(
        &item(&home, "milk"),
        json!({ "lots": [{ "quantity": 100, "expires": "2027-03-01" }, { "quantity": 400, "expires": "2027-03-20" }] }),
    );
    expect(&item(&home, "eggs"), json!({ "quantity": 0 }));
    expect(
        &home.call("pantry_query", json!({ "show": "expired" })),
        json!({ "items": [{ "name": "milk" }] }),
    );
    expect(
        &home.call("restock_for_meals", json!({ "dry_run": true })),
        json!({ "added": [] }),
    );
    home.stock(json!([{ "name": "milk", "quantity": 250 }]));
    expect(
        &item(&home, "milk"),
        json!({ "quantity": 250, "unit": "ml", "expires": "2027-03-20" }),
    );
}

#[test]
fn what_was_bought_is_put_away_in_a_form_that_covers_the_meal() {
    let home = TestHome::empty();
    home.plan(
        "Sauce",
        &[
            "1 (28 oz) can crushed tomatoes",
            "1 tsp cumin",
            "basil, to serve",
            "200 g spinach",
        ],
        &["tomorrow"],
    );
    home.write("restock_for_meals", json!({}));
    home.edit(
        "groceries_update",
        ["tomatoes", "cumin", "basil"]
            .iter()
            .map(|name| json!({ "op": "check", "name": name }))
            .collect(),
    );
    home.edit(
        "groceries_update",
        json!([{ "op": "check", "name": "spinach", "quantity": 300 }, { "op": "put_away" }]),
    );
    let want = json!([{ "quantity": 28, "unit": "oz" }, { "quantity": 1, "unit": "jar" }, { "quantity": 300, "lots": [{ "estimatedUseBy": "2027-03-14" }] }]);
    expect(
        &["tomatoes", "cumin", "spinach"]
            .map(|name| item(&home, name))
            .into(),
        want,
    );
    expect(
        &home.call("restock_for_meals", json!({ "dry_run": true })),
        json!({ "added": [] }),
    );

    home.write("groceries_add", json!({ "lines": ["spinach 100g"] }));
    home.edit(
        "groceries_update",
        json!([{ "op": "check", "name": "spinach" }]),
    );
    home.write(
        "groceries_add",
        json!({ "name": "Spinach", "quantity": 50, "unit": "g" }),
    );
    assert_eq!(
        (home.list(), item(&home, "spinach")["quantity"].as_f64()),
        (vec!["50 g of spinach".to_owned()], Some(400.0))
    );
}

#[test]
fn dropping_a_meal_offers_to_drop_only_the_lines_that_were_for_it() {
    let home = TestHome::demo();
    home.write("groceries_add", json!({ "name": "bell peppers" }));
    home.write("restock_for_meals", json!({}));
    home.edit(
        "mealplan_update",
        json!([{ "op": "move", "date": "tomorrow", "to_date": "Thursday" }]),
    );
    let dropped = home.edit(
        "mealplan_update",
        json!([{ "op": "remove", "date": "Thursday" }]),
    );
    expect(
        &dropped,
        json!({ "unneededLines": ["cauliflower rice", "flank steak", "garlic cloves"], "spoken": "~take that off too" }),
    );
    assert_eq!(home.list().len(), 7);
}

#[test]
fn planning_warns_by_name_and_never_calls_the_unknown_safe() {
    let home = TestHome::demo();
    let spoken = |name, ingredients: &[&str]| {
        text(&home.plan(name, ingredients, &["Friday"])["spoken"]).to_owned()
    };
    let noodles = spoken(
        "Noodles",
        &[
            "2 tbsp crunchy peanut butter",
            "1 cup coconut milk",
            "rice noodles",
        ],
    );
    assert!(
        noodles.contains("Sam is allergic to peanuts") && !noodles.contains("Leo"),
        "{noodles}"
    );
    assert!(
        spoken("Stew", &["2 carrots", "1 jar grandma's sauce"])
            .contains("whether grandma's sauce has milk or peanuts, so check it for Leo and Sam")
    );
    assert!(!spoken("Salad", &["2 carrots"]).contains("allergic"));
    let edited = home.edit(
        "recipes_update",
        json!([{ "op": "save", "name": "Salad", "ingredients": ["2 carrots", "50 g feta"] }]),
    );
    expect(
        &edited,
        json!({ "spoken": "~Leo is allergic to milk, and Salad has feta" }),
    );
    expect(
        &home.call(
            "settings_update",
            json!({ "aliases": [{ "name": "grandma's sauce", "means": "tomato" }] }),
        ),
        json!({ "gate": "console" }),
    );
}

#[test]
fn a_household_has_its_own_names_and_measures() {
    let home = TestHome::empty();
    home.write(
        "settings_update",
        json!({ "measures": "metric", "aliases": [{ "name": "dhania", "means": "coriander" }] }),
    );
    home.stock(
        json!([{ "name": "dhania", "quantity": 1, "unit": "bunch" }, { "name": "passata", "quantity": 240, "unit": "ml" }]),
    );
    home.plan("Curry", &["1 bunch cilantro", "1 cup passata"], &["today"]);
    expect(
        &home.call("restock_for_meals", json!({ "dry_run": true })),
        json!({ "added": [{ "name": "passata", "quantity": 0.04, "unit": "cup" }] }),
    );
}

#[test]
fn search_forgives_typos_and_prefers_what_expires_soon() {
    let home = TestHome::empty();
    let save = |name, ingredients: &[&str]| json!({ "op": "save", "name": name, "ingredients": ingredients });
    home.edit(
        "recipes_update",
        json!([
            save("Boiled rice", &["100 g rice", "water"]),
            save("Feast", &["5 kg rice"]),
            save("Spinach pilaf", &["100 g rice", "spinach"]),
            save("Lasagne", &["spinach", "ricotta"])
        ]),
    );
    home.stock(json!([{ "name": "rice", "quantity": 1, "unit": "kg" }, { "name": "spinach", "quantity": 1, "unit": "bag", "expires": "tomorrow" }]));
    let found = |arguments| home.call("recipe_search", arguments)["recipes"].take();
    expect(
        &found(json!({ "cookable": true })),
        json!([{ "name": "Spinach pilaf", "usesExpiring": ["spinach"] }, { "name": "Boiled rice" }]),
    );
    expect(
        &found(json!({ "query": "something with spinnach" })),
        json!([{ "name": "Spinach pilaf" }, { "name": "Lasagne", "missing": ["ricotta"] }]),
    );
    expect(
        &found(json!({ "query": "lasagna" })),
        json!([{ "name": "Lasagne" }]),
    );
    expect(&found(json!({ "query": "mice" })), json!([]));
}
