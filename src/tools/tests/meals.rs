//! Meals as families eat them: several dishes, guests, leftovers, the freezer, repeats and copies.

use serde_json::{Value, json};

use super::home::{Home, START, days, edit};

impl Home {
    pub async fn meal(&self, change: Value) -> String {
        self.edit("mealplan_update", change).await.spoken()
    }

    pub async fn recipe_for_four(&self, name: &str, lines: &[&str]) {
        let recipe = json!({ "op": "save", "name": name, "servings": 4, "ingredients": lines });
        self.edit("recipes_update", recipe).await;
    }

    /// "name quantity", for the next two weeks.
    pub async fn restocked(&self) -> Vec<String> {
        let restock = self
            .call("restock_for_meals", json!({ "days": 14, "dry_run": true }))
            .await;
        let line = |row: &Value| {
            format!(
                "{} {}",
                row["name"].as_str().unwrap(),
                row["quantity"].as_f64().unwrap_or(0.0)
            )
        };
        restock["added"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }

    /// "day-of-month meal", for three weeks from the start.
    pub async fn dinners(&self) -> Vec<String> {
        let plan = self
            .call("mealplan_get", json!({ "from": "2027-03-09", "days": 21 }))
            .await;
        let line = |meal: &Value| {
            format!(
                "{} {}",
                meal["date"].as_str().unwrap().split_at(8).1,
                meal["meal"].as_str().unwrap()
            )
        };
        plan["plan"].as_array().unwrap().iter().map(line).collect()
    }
}

async fn with_dal_tonight() -> Home {
    let home = Home::empty_at(START).await;
    home.recipe_for_four("Dal", &["300 g red lentils"]).await;
    home.recipe_for_four("Rice", &["200 g basmati rice"]).await;
    home.meal(json!({ "op": "set", "date": "today", "recipe": "Dal" }))
        .await;
    home
}

#[tokio::test]
async fn dishes_scale_together_and_one_for_a_single_person_keeps_its_size() {
    let home = with_dal_tonight().await;
    home.recipe_for_four("Omelette", &["8 eggs"]).await;
    home.edit(
        "members_update",
        json!({ "op": "add", "name": "Kit", "role": "child" }),
    )
    .await;
    home.meal(json!({ "op": "add", "date": "today", "recipe": "Rice" }))
        .await;
    home.meal(
        json!({ "op": "add", "date": "today", "recipe": "Omelette", "for_members": ["kit"] }),
    )
    .await;
    for _ in 0..2 {
        home.meal(json!({ "op": "set", "date": "today", "servings": 6, "guests": 2 }))
            .await;
        assert_eq!(
            home.restocked().await,
            ["red lentils 600", "basmati rice 400", "eggs 2"]
        );
    }
    home.meal(json!({ "op": "skipped", "date": "today", "recipe": "dal" }))
        .await;
    assert_eq!(home.restocked().await, ["basmati rice 400", "eggs 2"]);
}

#[tokio::test]
async fn leftovers_follow_their_meal_and_are_released_without_it() {
    let home = with_dal_tonight().await;
    let leftovers =
        |date: &str, from: &str| json!({ "op": "leftovers", "date": date, "from_date": from });
    for (date, from) in [
        ("today", "today"),
        ("2027-03-08", "today"),
        ("Friday", "tomorrow"),
    ] {
        let refused = home
            .call("mealplan_update", edit(leftovers(date, from)))
            .await;
        assert!(refused["error"].is_object(), "{refused}");
    }
    home.meal(leftovers("Thursday", "today")).await;
    home.meal(json!({ "op": "move", "date": "today", "to_date": "tomorrow" }))
        .await;
    let plan = home.call("mealplan_get", json!({})).await;
    assert_eq!(
        (
            &plan["plan"][0]["servings"],
            &plan["plan"][1]["dishes"][0]["leftoversOf"]
        ),
        (&json!(8), &json!("2027-03-10"))
    );
    assert_eq!(home.restocked().await, ["red lentils 600"]);

    let removed = home
        .edit(
            "mealplan_update",
            json!({ "op": "remove", "date": "Thursday" }),
        )
        .await;
    assert_eq!(home.restocked().await, ["red lentils 300"]);
    home.undo(&removed).await.unwrap();
    let said = home
        .meal(json!({ "op": "move", "date": "tomorrow", "to_date": "Saturday" }))
        .await;
    assert!(said.contains("no longer leftovers"), "{said}");
    home.meal(json!({ "op": "skipped", "date": "Saturday" }))
        .await;
    assert_eq!(home.restocked().await, ["red lentils 300"]);
}

#[tokio::test]
async fn a_double_batch_leaves_the_pantry_once() {
    let mut home = with_dal_tonight().await;
    home.stock_grams("red lentils", 1_000).await;
    home.meal(json!({ "op": "leftovers", "date": "Thursday", "from_date": "today" }))
        .await;
    for _ in 0..4 {
        home.skip(days(1));
        home.stock_grams("salt", 1).await;
        assert_eq!(home.item("red lentils").await["quantity"], 400.0);
    }
}

#[tokio::test]
async fn a_meal_from_the_freezer_needs_no_shopping_and_its_reminder_moves_with_it() {
    let mut home = with_dal_tonight().await;
    home.pantry(
        json!({ "op": "set", "name": "Dal", "quantity": 2, "unit": "tub", "location": "freezer" }),
    )
    .await;
    home.meal(json!({ "op": "set", "date": "today", "title": "Pizza out" }))
        .await;
    home.meal(json!({ "op": "set", "date": "Thursday", "recipe": "Dal", "from_freezer": true }))
        .await;
    home.meal(json!({ "op": "move", "date": "Thursday", "to_date": "Friday" }))
        .await;
    assert_eq!(home.restocked().await, [""; 0]);
    let backup = home.export().await;
    let reminders: Vec<&Value> = backup["entries"]["reminder"]
        .as_object()
        .unwrap()
        .values()
        .map(|reminder| &reminder["at"])
        .collect();
    assert_eq!(reminders, ["2027-03-11T20:00:00"]);
    home.skip(days(5));
    assert_eq!(home.item("Dal").await["quantity"], 1.0);
}

#[tokio::test]
async fn a_repeat_gives_way_skips_a_day_ends_and_is_eaten() {
    let mut home = with_dal_tonight().await;
    home.stock_grams("red lentils", 1_000).await;
    home.meal(json!({ "op": "set", "date": "today", "repeat": "weekly" }))
        .await;
    assert_eq!(home.dinners().await, ["09 Dal", "16 Dal", "23 Dal"]);
    let removal = home
        .call(
            "mealplan_update",
            edit(json!({ "op": "remove", "date": "2027-03-16" })),
        )
        .await;
    assert_eq!(removal["status"], "needs_confirmation");
    home.meal(json!({ "op": "move", "date": "2027-03-16", "to_date": "2027-03-17" }))
        .await;
    home.edit(
        "recipes_update",
        json!({ "op": "edit", "name": "Dal", "new_name": "Dhal" }),
    )
    .await;
    assert_eq!(home.dinners().await, ["09 Dhal", "17 Dhal", "23 Dhal"]);
    home.skip(days(16));
    assert_eq!(home.item("red lentils").await["quantity"], 100.0);
    home.meal(json!({ "op": "remove", "date": "2027-03-30", "repeat": "never" }))
        .await;
    assert_eq!(
        home.call("mealplan_get", json!({ "days": 60 })).await["plan"],
        json!([])
    );
    assert_eq!(home.dinners().await, ["09 Dhal", "17 Dhal", "23 Dhal"]);
}

#[tokio::test]
async fn a_copied_week_has_todays_recipes_and_leaves_planned_nights_alone() {
    let mut home = with_dal_tonight().await;
    home.meal(json!({ "op": "set", "date": "tomorrow", "recipe": "Rice" }))
        .await;
    home.meal(json!({ "op": "leftovers", "date": "Thursday", "from_date": "today" }))
        .await;
    home.skip(days(14));
    home.recipe_for_four("Dal", &["250 g split peas"]).await;
    home.meal(json!({ "op": "set", "date": "tomorrow", "title": "Party" }))
        .await;
    home.meal(json!({ "op": "copy", "date": "today", "from_date": "2027-03-09", "days": 7 }))
        .await;
    assert_eq!(home.dinners().await[3..], ["23 Dal", "24 Party", "25 Dal"]);
    assert_eq!(home.restocked().await, ["split peas 500"]);
}

#[tokio::test]
async fn a_meal_finds_its_recipe_later_and_a_cooked_one_stays_where_it_is() {
    let home = with_dal_tonight().await;
    home.recipe_for_four("Nana's Chili", &["500 g ground beef"])
        .await;
    let said = home
        .meal(json!({ "op": "set", "date": "tomorrow", "title": "chili" }))
        .await;
    assert!(said.contains("Nana's Chili"), "{said}");
    home.recipe_for_four("Chili", &["400 g ground turkey"])
        .await;
    home.meal(json!({ "op": "cooked", "date": "today" })).await;
    assert_eq!(home.restocked().await, ["ground turkey 400"]);
    let moved = home
        .call(
            "mealplan_update",
            edit(json!({ "op": "move", "date": "tomorrow", "to_date": "today" })),
        )
        .await;
    assert_eq!(moved["error"]["code"], "invalid");
    let replaced = home
        .call(
            "mealplan_update",
            edit(json!({ "op": "set", "date": "today", "recipe": "Rice" })),
        )
        .await;
    assert_eq!(replaced["status"], "needs_confirmation");
}

#[tokio::test]
async fn a_diet_warns_on_its_days_and_chooses_between_alternatives() {
    let home = Home::empty_at(START).await;
    let dana = json!({ "op": "add", "name": "Dana", "role": "adult", "diet": "vegetarian", "diet_days": ["Tuesday"], "dislikes": ["olives"] });
    home.edit("members_update", dana).await;
    home.recipe_for_four(
        "Soup",
        &[
            "1 l chicken or vegetable stock",
            "1 tbsp olive oil",
            "50 g bacon (optional)",
        ],
    )
    .await;
    home.recipe_for_four("Puttanesca", &["4 anchovies", "50 g kalamata olives"])
        .await;
    let set = |date: &str, recipe: &str| json!({ "op": "set", "date": date, "recipe": recipe });
    assert_eq!(
        home.meal(set("today", "Soup")).await,
        "I planned Soup tonight."
    );
    assert_eq!(home.restocked().await, ["vegetable stock 1", "olive oil 1"]);
    let said = home.meal(set("today", "Puttanesca")).await;
    assert!(
        said.contains("Dana is vegetarian that day, and Puttanesca has anchovies."),
        "{said}"
    );
    let said = home.meal(set("tomorrow", "Puttanesca")).await;
    assert!(
        said.contains("Dana may not like it: Puttanesca has kalamata olives."),
        "{said}"
    );
    let said = home
        .meal(json!({ "op": "add", "date": "today", "recipe": "Soup", "for_members": ["Dana"] }))
        .await;
    assert!(!said.contains("vegetarian"), "{said}");
    let loosened = home
        .call(
            "members_update",
            edit(json!({ "op": "edit", "name": "Dana", "diet": "none" })),
        )
        .await;
    assert_eq!(loosened["status"], "executed");
}

#[tokio::test]
async fn correcting_a_cooked_meal_takes_only_what_it_now_has() {
    let home = with_dal_tonight().await;
    home.stock_grams("red lentils", 1_000).await;
    home.stock_grams("basmati rice", 1_000).await;
    for change in [
        json!({ "op": "cooked", "date": "today" }),
        json!({ "op": "set", "date": "today", "recipe": "Dal", "servings": 6 }),
        json!({ "op": "cooked", "date": "today" }),
        json!({ "op": "add", "date": "today", "recipe": "Rice" }),
        json!({ "op": "remove", "date": "today", "recipe": "Rice" }),
    ] {
        home.meal(change).await;
    }
    assert_eq!(home.item("red lentils").await["quantity"], 550.0);
    assert_eq!(home.item("basmati rice").await["quantity"], 1_000.0);
    let other = home
        .call(
            "mealplan_update",
            edit(json!({ "op": "remove", "date": "today", "recipe": "Rice" })),
        )
        .await;
    assert_eq!(other["error"]["code"], "not_found");
}
