use crate::support::*;

/// Restocks a week, and checks that a second look finds nothing more.
fn restock(home: &TestHome) -> Value {
    let result = home.write("restock_for_meals", json!({ "days": 7 }));
    expect(
        &home.call("restock_for_meals", json!({ "days": 7, "dry_run": true })),
        json!({ "added": [], "changes": [] }),
    );
    result
}

#[test]
fn the_demo_has_six_shortfalls_and_the_list_never_fills_the_pantry() {
    let home = TestHome::demo();
    let pantry = home.call("pantry_query", json!({ "show": "all" }));
    let added = [
        ("chicken thighs", 4, "each"),
        ("Brussels sprouts", 1, "lb"),
        ("garlic cloves", 2, "each"),
        ("flank steak", 1, "lb"),
        ("bell peppers", 2, "each"),
        ("cauliflower rice", 3, "cup"),
    ];
    let added =
        added.map(|(name, quantity, unit)| json!({ "name": name, "quantity": quantity, "unit": unit, "reason": "~needed for" }));
    expect(
        &restock(&home),
        json!({ "added": added, "alreadyListed": [{ "name": "blueberries", "listedQuantity": 2 }], "unitConflicts": [] }),
    );
    assert_eq!(home.list().len(), 7);
    assert_eq!(home.call("pantry_query", json!({ "show": "all" })), pantry);
}

#[test]
fn it_can_start_later_and_skip_things() {
    let home = TestHome::demo();
    let preview = home.call(
        "restock_for_meals",
        json!({ "from": "tomorrow", "days": 1, "skip": ["steak", "Bell Pepper"], "dry_run": true }),
    );
    expect(
        &preview,
        json!({ "added": [{ "name": "cauliflower rice" }], "warnings": ["~Earlier meals"] }),
    );
}

#[test]
fn a_listed_line_is_topped_up_in_its_own_unit() {
    let home = TestHome::empty();
    home.plan(
        "Stew",
        &["750 g beef chuck", "1 cup stock"],
        &["today", "tomorrow"],
    );
    home.stock(
        json!([{ "name": "stock", "quantity": 1, "unit": "pint" }, { "name": "stewing beef", "quantity": 100, "unit": "g" }]),
    );
    home.write(
        "groceries_add",
        json!({ "name": "beef chuck", "quantity": 1, "unit": "kg" }),
    );
    let row = json!({ "quantity": 0.4, "unit": "kg", "requiredQuantity": 1.5, "pantryQuantity": 0.1, "listedQuantity": 1, "resultingListQuantity": 1.4 });
    expect(&restock(&home), json!({ "added": [row] }));
    assert_eq!(home.list(), ["1.4 kg of beef chuck"]);
}

/// What is stocked, what a recipe cooked twice needs, and the list that should come of it.
#[test]
fn the_list_is_what_a_careful_person_would_write() {
    let item = |name: &str, quantity: f64, unit: &str| json!({ "name": name, "quantity": quantity, "unit": unit });
    let pack = json!({ "name": "box", "quantity": 12 });
    let cases: Vec<(Value, Vec<&str>, Vec<&str>)> = vec![
        (
            json!([item("oats", 2.0 / 3.0, "cup")]),
            vec!["1/3 cup oats"],
            vec![],
        ),
        (
            json!([item("plain flour", 1.0, "kg")]),
            vec!["2 cups all-purpose flour", "1 cup warm water"],
            vec![],
        ),
        (
            json!([item("peanut butter", 1.0, "kg"), item("rice", 1.0, "kg")]),
            vec!["50 g butter", "1 cup cooked rice"],
            vec!["100 g of butter"],
        ),
        (
            json!([item("zorblat", 1.0, "bag")]),
            vec!["100 g zorblat", "1 bunch zorblat"],
            vec!["2 bunches of zorblat", "200 g of zorblat"],
        ),
        (
            json!([item("salt", 1.0, "g")]),
            vec![
                "¾ onion",
                "2-3 carrots",
                "salt and pepper",
                "1 lime (optional)",
            ],
            vec!["6 carrots", "2 onions", "pepper"],
        ),
        (
            json!([item("garlic", 1.0, "each")]),
            vec!["3 garlic cloves", "2 cloves garlic"],
            vec![],
        ),
        (
            json!([item("garlic cloves", 1.0, "each")]),
            vec!["2 cloves garlic"],
            vec!["3 cloves of garlic"],
        ),
        (
            json!([item("tomatoes", 9.0, "each")]),
            vec!["1 (14 oz) can tomatoes"],
            vec!["2 cans of tomatoes (14 oz each)"],
        ),
        (
            json!([item("chopped tomatoes", 2.0, "tins")]),
            vec!["400g can chopped tomatoes"],
            vec![],
        ),
        (
            json!([item("salted butter", 1.0, "kg"), item("milk", 1.0, "l")]),
            vec!["100 g unsalted butter", "50 g butter", "1 cup skim milk"],
            vec!["200 g of unsalted butter"],
        ),
        (
            json!([item("egg whites", 1.0, "cup")]),
            vec![
                "2 egg yolks",
                "1 egg",
                "1 egg white",
                "1 red pepper",
                "1 green bell pepper",
            ],
            vec!["2 green bell peppers", "2 red peppers", "6 eggs"],
        ),
        (
            json!([{ "name": "dashi", "quantity": 0, "unit": "bag", "low_at": 1 }]),
            vec!["450 g dashi"],
            vec!["900 g of dashi"],
        ),
        (
            json!([item("tea", 1.0, "box")]),
            vec!["1 tsp kosher salt", "1 tsp sea salt"],
            vec!["4 tsp of salt"],
        ),
        (
            json!([item("margarine", 1.0, "kg")]),
            vec!["50 g butter or margarine"],
            vec![],
        ),
        (
            json!([{ "name": "eggs", "quantity": 1, "pack": pack }]),
            vec!["7 eggs"],
            vec!["24 eggs"],
        ),
        (
            json!([{ "name": "flour", "quantity": 0.1, "unit": "kg", "pack": { "quantity": 1.5 } }]),
            vec!["2 cups flour"],
            vec!["1.5 kg of flour"],
        ),
        (
            json!([{ "name": "pasta", "quantity": 600, "unit": "g", "low_at": 500 }]),
            vec!["100 g pasta"],
            vec!["500 g of pasta"],
        ),
        (
            json!([{ "name": "lemons", "quantity": 1, "low_at": 2 }]),
            vec!["juice of 2 lemons"],
            vec!["3 lemons"],
        ),
        (
            json!([{ "name": "salmon", "quantity": 1, "unit": "kg", "expires": "today" }]),
            vec!["300 g salmon"],
            vec!["300 g of salmon"],
        ),
        (
            json!([{ "name": "oil", "level": "plenty" }, { "name": "tea", "level": "low" }]),
            vec!["2 l vegetable oil"],
            vec!["tea"],
        ),
    ];
    for (stock, ingredients, list) in cases {
        let home = TestHome::empty();
        home.stock(stock);
        home.plan("Dinner", &ingredients, &["today", "tomorrow"]);
        restock(&home);

        assert_eq!(home.list(), list, "{ingredients:?}");
    }
}

#[test]
fn conflicts_and_estimates_say_so() {
    let home = TestHome::empty();
    home.stock(json!([{ "name": "purslane", "quantity": 1, "unit": "bag" }, { "name": "sugar", "quantity": 100, "unit": "g" }]));
    home.plan("Odd", &["200 g purslane", "1 cup sugar"], &["today"]);
    let want = json!({
        "added": [{ "name": "purslane", "quantity": 200, "estimated": false }, { "name": "sugar", "quantity": 0.5, "estimated": true }],
        "unitConflicts": [{ "name": "purslane", "reason": "~1 bag" }],
        "warnings": ["~can't convert", "~estimate"],
    });
    expect(&restock(&home), want);
}

/// Seeded: whatever the stock, shopping for the meals and putting it away leaves enough to cook
/// every one.
#[test]
fn shopping_for_any_plan_is_enough_to_cook_it() {
    let mut random = fastrand::Rng::with_seed(11);
    let foods = [
        ("flour", ["g", "cup", "lb"]),
        ("milk", ["ml", "cup", "l"]),
        ("onions", ["each", "g", "cup"]),
        ("garlic", ["clove", "head", "g"]),
        ("samphire", ["oz", "bag", "cup"]),
    ];
    for _ in 0..8 {
        let home = TestHome::empty();
        let mut some = || {
            foods.map(|(name, units)| {
                (
                    name,
                    f64::from(random.u8(1..40)) / 4.0,
                    units[random.usize(..3)],
                )
            })
        };
        home.stock(
            some().iter().map(|(name, quantity, unit)| json!({ "name": name, "quantity": quantity, "unit": unit })).collect(),
        );
        home.write(
            "groceries_add",
            json!({ "lines": some().map(|(name, quantity, unit)| format!("{quantity} {unit} {name}"))[..2] }),
        );
        for day in ["today", "tomorrow"] {
            let lines = some().map(|(name, quantity, unit)| format!("{quantity} {unit} {name}"));
            home.plan(day, &lines.each_ref().map(String::as_str), &[day]);
        }
        restock(&home);
        let lines = home.call("groceries_get", json!({}))["items"].take();
        home.edit(
            "groceries_update",
            lines
                .as_array()
                .unwrap()
                .iter()
                .map(|line| json!({ "op": "check", "name": line["name"] }))
                .chain([json!({ "op": "put_away" })])
                .collect(),
        );
        let cooked = home.edit(
            "mealplan_update",
            json!([{ "op": "cooked", "date": "today" }, { "op": "cooked", "date": "tomorrow" }]),
        );
        assert!(
            !cooked["warnings"].to_string().contains("less than"),
            "{lines:#}\n{:#}",
            cooked["warnings"]
        );
    }
}
