//! What Steward makes of real ingredient lines: the list, allergies, corrections and nutrition.

use serde_json::{Value, json};

use super::home::{Home, START, edit};
use crate::{plan::Gate, values::Code};

impl Home {
    pub async fn with_allergies(allergies: &[&str]) -> Self {
        let home = Self::empty_at(START).await;
        let theo = json!({ "op": "add", "name": "Theo", "role": "child", "allergies": allergies });
        home.edit("members_update", theo).await;
        home
    }

    pub async fn save_recipe(&self, name: &str, lines: &[&str]) {
        let recipe = json!({ "op": "save", "name": name, "servings": 2, "ingredients": lines });
        self.edit("recipes_update", recipe).await;
    }

    /// Saves a recipe and plans it, and returns the reply to planning it.
    pub async fn plan_dinner(&self, date: &str, name: &str, lines: &[&str]) -> Value {
        self.save_recipe(name, lines).await;
        let meal = json!({ "op": "set", "date": date, "recipe": name });
        self.call("mealplan_update", edit(meal)).await
    }

    pub async fn stock_plenty(&self, names: &[&str]) {
        for name in names {
            let item = json!({ "op": "set", "name": name, "level": "plenty" });
            self.edit("pantry_update", item).await;
        }
    }

    /// What a restock would add, as "2 each limes".
    pub async fn would_add(&self) -> Vec<String> {
        let preview = self
            .call("restock_for_meals", json!({ "dry_run": true }))
            .await;
        let told = |row: &Value| {
            let name = row["name"].as_str().unwrap();
            match row["quantity"].as_f64() {
                Some(quantity) => format!("{quantity} {} {name}", row["unit"].as_str().unwrap()),
                None => name.to_owned(),
            }
        };
        let added = preview["added"].as_array();
        added
            .unwrap_or_else(|| panic!("{preview}"))
            .iter()
            .map(told)
            .collect()
    }
}

/// Each warning as "food!" if it is certain, or "food?".
fn warned(result: &Value) -> Vec<String> {
    let told = |warning: &Value| {
        let mark = if warning["certain"] == true { "!" } else { "?" };
        format!("{}{mark}", warning["food"].as_str().unwrap())
    };
    let warnings = result["allergyWarnings"].as_array();
    warnings
        .unwrap_or_else(|| panic!("{result}"))
        .iter()
        .map(told)
        .collect()
}

fn spoken(result: &Value) -> &str {
    result["spoken"].as_str().unwrap()
}

#[tokio::test]
async fn what_a_cook_makes_is_covered_by_its_source_and_never_the_reverse() {
    let home = Home::empty_at(START).await;
    let lines = [
        "3 cups cooked rice",
        "2 tbsp lime juice",
        "2 egg yolks",
        "1 cup chicken stock",
        "1 lemon",
        "1 tbsp olive oil",
    ];
    home.plan_dinner("today", "Fried rice", &lines).await;
    assert_eq!(
        home.would_add().await,
        [
            "0.86 cup rice",
            "1 each limes",
            "2 each eggs",
            "1 cup chicken stock",
            "1 each lemon",
            "1 tbsp olive oil"
        ]
    );
    home.stock_plenty(&[
        "basmati rice",
        "limes",
        "eggs",
        "chicken",
        "lemon juice",
        "olives",
    ])
    .await;
    assert_eq!(
        home.would_add().await,
        ["1 cup chicken stock", "1 each lemon", "1 tbsp olive oil"]
    );
}

#[tokio::test]
async fn a_particular_food_covers_a_general_one_and_an_unknown_line_keeps_its_words() {
    let home = Home::empty_at(START).await;
    let lines = [
        "1 cup grated cheese",
        "100 g brie",
        "2 cage-free eggs",
        "1 cup zorblat flour",
        "To brush on the dough",
        "some blorp",
    ];
    home.plan_dinner("today", "Bake", &lines).await;
    home.stock_plenty(&["mature cheddar", "eggs", "flour"])
        .await;
    assert_eq!(
        home.would_add().await,
        ["100 g brie", "1 cup zorblat flour", "blorp"]
    );
    let asked = home.call("pantry_query", json!({ "item": "cheese" })).await;
    assert_eq!(spoken(&asked), "You have plenty of mature cheddar.");
}

#[tokio::test]
async fn a_name_that_could_mean_two_lines_is_asked_about() {
    let home = Home::empty_at(START).await;
    home.run(
        "groceries_add",
        json!({ "lines": ["cilantro", "ground coriander"] }),
    )
    .await;
    let removal = edit(json!({ "op": "remove", "name": "coriander" }));
    let refusal = home.preview("groceries_update", removal).await.unwrap_err();
    assert_eq!(refusal.matches, ["cilantro", "ground coriander"]);
}

#[tokio::test]
async fn every_tool_that_handles_a_food_gives_the_same_warning() {
    let home = Home::with_allergies(&["tree nuts"]).await;
    let planned = home
        .plan_dinner(
            "today",
            "Crêpes",
            &["2 tbsp Nutella", "1 cup orzo", "butter"],
        )
        .await;
    assert_eq!(
        spoken(&planned),
        "I planned Crêpes tonight. Careful: Theo is allergic to tree nuts, and Crêpes has Nutella."
    );
    let stocking = edit(json!({ "op": "add", "name": "Nutella", "quantity": 1, "unit": "jar" }));
    for (tool, arguments) in [
        ("restock_for_meals", json!({ "dry_run": true })),
        ("recipe_get", json!({ "recipe": "Crêpes" })),
        ("recipe_search", json!({})),
        ("mealplan_get", json!({})),
        ("groceries_add", json!({ "lines": ["Nutella", "cola"] })),
        ("groceries_get", json!({})),
        ("pantry_update", stocking),
        ("pantry_query", json!({ "item": "Nutella" })),
        (
            "order_place",
            json!({ "items": [{ "name": "Nutella" }, { "name": "cola" }] }),
        ),
    ] {
        let result = home.call(tool, arguments).await;
        assert_eq!(warned(&result), ["Nutella!"], "{tool}");
        assert!(
            spoken(&result).contains("Theo is allergic to tree nuts"),
            "{result}"
        );
    }
    let ticked = home
        .call(
            "groceries_update",
            edit(json!({ "op": "check", "name": "Nutella" })),
        )
        .await;
    assert_eq!(warned(&ticked), [""; 0]);
}

#[tokio::test]
async fn free_from_is_believed_and_a_remark_is_read() {
    let home = Home::with_allergies(&["gluten", "peanuts"]).await;
    let believed = home
        .plan_dinner("today", "Buns", &["200 g gluten-free flour"])
        .await;
    assert_eq!(warned(&believed), [""; 0]);
    assert!(spoken(&believed).ends_with("Check the label on the gluten-free flour for Theo."));
    let lines = [
        "200 g flour (or gluten-free flour)",
        "rice noodles, tossed with peanuts",
    ];
    let hidden = home.plan_dinner("tomorrow", "Bowl", &lines).await;
    assert_eq!(
        warned(&hidden),
        ["flour!", "rice noodles tossed with peanuts!"]
    );
    let typed = json!({ "lines": ["flour (gluten-free works too)", "gluten-free or regular pasta", "rice (not bread)"] });
    assert_eq!(
        warned(&home.call("groceries_add", typed).await),
        [
            "flour (gluten-free works too)!",
            "gluten-free or regular pasta!"
        ]
    );
    let headed = home
        .plan_dinner("tomorrow", "Sundae", &["Peanut topping", "2 bananas"])
        .await;
    assert_eq!(warned(&headed), ["peanut topping?"]);
    let lines = ["1 tbsp oil (peanut works best)", "salt, for the pasta"];
    assert_eq!(
        warned(&home.plan_dinner("tomorrow", "Fry", &lines).await),
        ["oil?"]
    );
}

#[tokio::test]
async fn an_adult_settles_a_doubt_for_the_allergies_known_at_the_time() {
    let home = Home::with_allergies(&["tree nuts"]).await;
    let planned = home
        .plan_dinner("today", "Supper", &["1 tbsp zorblat", "1 tbsp pesto"])
        .await;
    assert_eq!(warned(&planned), ["pesto!"]);
    let listed = home
        .call("groceries_add", json!({ "name": "fresh zorblat" }))
        .await;
    assert!(
        spoken(&listed)
            .ends_with("I can't tell whether fresh zorblat has tree nuts, so check it for Theo.")
    );

    let settling = json!({ "edits": [{ "name": "zorblat", "safe_for": ["Theo"] }, { "name": "pesto", "safe_for": ["Theo"] }] });
    let settled = home.run("foods_update", settling).await;
    assert_eq!(settled.report.gate, Gate::Console);
    assert!(settled.spoken().contains("I will go on warning"));
    assert_eq!(
        warned(&home.call("groceries_get", json!({})).await),
        [""; 0]
    );
    assert_eq!(
        warned(&home.call("mealplan_get", json!({})).await),
        ["pesto!"]
    );

    let more = json!({ "op": "edit", "name": "Theo", "allergies": ["tree nuts", "sesame"] });
    home.edit("members_update", more).await;
    let list = home.call("groceries_get", json!({})).await;
    assert_eq!(warned(&list), ["fresh zorblat?"]);
    assert_eq!(list["allergyWarnings"][0]["allergy"], "sesame");
}

#[tokio::test]
async fn anyone_may_add_to_what_a_food_contains_and_only_an_adult_take_from_it() {
    let home = Home::with_allergies(&["sesame"]).await;
    home.plan_dinner("today", "Dip", &["1 cup plain yogurt"])
        .await;
    let noted = home
        .edit(
            "foods_update",
            json!({ "name": "yoghurt", "contains": ["tahini"] }),
        )
        .await;
    assert_eq!(noted.report.gate, Gate::Run);
    assert!(
        noted.spoken().contains("Dip has plain yogurt"),
        "{}",
        noted.spoken()
    );
    let undoing = json!({ "action_id": noted.action_id });
    let clearing = edit(json!({ "name": "yogurt", "contains": [] }));
    for (tool, arguments) in [("action_undo", undoing), ("foods_update", clearing)] {
        assert_eq!(
            home.preview(tool, arguments).await.unwrap().report.gate,
            Gate::Console
        );
    }
    // Nor can an alias borrow another food's clean record.
    home.edit(
        "foods_update",
        json!({ "name": "zorblat", "safe_for": ["Theo"] }),
    )
    .await;
    let alias = json!({ "aliases": [{ "name": "blorp", "means": "zorblat" }] });
    assert_eq!(
        home.preview("settings_update", alias)
            .await
            .unwrap()
            .report
            .gate,
        Gate::Console
    );
}

#[tokio::test]
async fn corrections_move_a_food_or_keep_it_off_the_list_and_survive_a_backup() {
    let home = Home::empty_at(START).await;
    home.plan_dinner("today", "Soup", &["2 sprigs fresh rosemary", "1 zorblat"])
        .await;
    let edits = json!([{ "name": "rosemary", "never_buy": true }, { "name": "zorblat", "aisle": "Produce" }]);
    home.run("foods_update", json!({ "edits": edits })).await;
    let backup = home.export().await;
    let other = Home::empty_at(START).await;
    other.restore(&backup).await.unwrap();
    assert_eq!(
        other.export().await["entries"]["food"],
        backup["entries"]["food"]
    );

    home.run("restock_for_meals", json!({})).await;
    let list = home.call("groceries_get", json!({})).await;
    assert_eq!(
        (&list["total"], &list["items"][0]["aisle"]),
        (&json!(1), &json!("produce"))
    );
    let refusal = home
        .preview(
            "foods_update",
            edit(json!({ "name": "tea", "aisle": "nine" })),
        )
        .await;
    assert!(
        refusal
            .unwrap_err()
            .message
            .contains("Choose one of produce, bakery")
    );
}

#[tokio::test]
async fn a_recipe_that_uses_another_is_followed_as_that_one_changes() {
    let home = Home::with_allergies(&["milk"]).await;
    let dough = "---\ntitle: Dough\nyield: 800 g\n---\nKnead @flour{500%g} with @lard{300%g}.";
    home.edit("recipes_update", json!({ "op": "import", "text": dough }))
        .await;
    home.save_recipe("Nana's red stuff", &["4 tomatoes"]).await;
    home.save_recipe("Pesto", &["1 bunch basil"]).await;
    let lines = [
        "400 g dough (see recipe)",
        "Nana's red stuff, limes",
        "1 tbsp pesto",
    ];
    home.plan_dinner("today", "Tart", &lines).await;
    assert_eq!(
        home.would_add().await,
        [
            "250 g flour",
            "150 g lard",
            "limes",
            "4 each tomatoes",
            "1 tbsp pesto"
        ]
    );

    let richer =
        json!({ "op": "save", "name": "Dough", "ingredients": ["500 g flour", "300 g butter"] });
    let changed = home.edit("recipes_update", richer).await;
    assert!(
        changed.spoken().contains("Tart has butter"),
        "{}",
        changed.spoken()
    );
    assert_eq!(home.would_add().await[1], "150 g butter");
    let tart = home.call("recipe_get", json!({ "recipe": "Tart" })).await;
    assert!(tart["recipe"]["nutrition"]["calories"].as_u64().unwrap() > 900);

    let circular = json!({ "op": "save", "name": "Dough", "ingredients": ["1 batch of Tart"] });
    let refusal = home
        .preview("recipes_update", edit(circular))
        .await
        .unwrap_err();
    assert_eq!(refusal.code, Code::Invalid);
    assert!(
        refusal
            .message
            .starts_with("Dough would call for itself, by way of Tart.")
    );
}

#[test]
fn a_stored_recipe_is_read_again_from_its_text() {
    let stored = json!({ "name": "Roast", "ingredients": [
        { "text": "2 lb chicken thighs (boneless also works, if desired)", "name": "chicken thighs", "optional": true },
        { "text": "To brush on the skin", "name": "To brush on the skin" },
        { "text": "rice, limes", "name": "rice", "section": "To serve" },
        { "text": "2 crates apples", "name": "apples", "quantity": "2", "unit": "crate", "fixed": true, "section": "To serve" },
    ] });
    let recipe: crate::foods::recipe::Recipe = serde_json::from_value(stored).unwrap();
    let needed: Vec<&str> = recipe.needed().map(|food| food.name.as_str()).collect();
    assert_eq!(needed, ["chicken thighs", "rice", "limes", "apples"]);
    assert!(recipe.ingredients[3].fixed);
}

#[test]
fn other_programs_keep_their_amounts_and_their_other_recipes() {
    let read = |export: Value| {
        let drafts = crate::foods::reading::read(&export.to_string(), None).unwrap();
        drafts.into_iter().next().unwrap().finish().unwrap()
    };
    let owl = read(
        json!({ "name": "Brot", "yields": 2, "items": [{ "name": "Mehl" }], "description": "1. Ofen an\n200 g @Mehl sieben" }),
    );
    assert_eq!(
        [&owl.steps[0].text, &owl.steps[1].text],
        ["Ofen an", "200 g Mehl sieben"]
    );

    let flour = json!({ "amount": 200, "unit": { "name": "g" }, "food": { "name": "flour" } });
    let step =
        "Sift {{ ingredients[0].amount }} {{ ingredients[0].unit }} of {{ ingredients[0].food }}.";
    let tandoor =
        read(json!({ "name": "Loaf", "steps": [{ "instruction": step, "ingredients": [flour] }] }));
    assert_eq!(tandoor.steps[0].text, "Sift 200 g of flour.");

    let uses = json!({ "quantity": 2, "referencedRecipe": { "name": "Sauce, hot" } });
    let mealie = read(json!({ "name": "Wings", "slug": "wings", "recipeIngredient": [uses] }));
    assert_eq!(mealie.ingredients[0].recipe.as_deref(), Some("Sauce, hot"));
    assert_eq!(mealie.ingredients[0].quantity, Some(2.into()));
}
