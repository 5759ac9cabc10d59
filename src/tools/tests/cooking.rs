//! Cooking: which method is followed, what leaves the pantry, and a dinner that is over.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::home::{Home, START, days};

impl Home {
    async fn recipe_with_steps(&self, name: &str, lines: &[&str], steps: &[&str]) {
        let recipe = json!({ "op": "save", "name": name, "servings": 4, "ingredients": lines, "steps": steps });
        self.edit("recipes_update", recipe).await;
    }

    /// The steps of a quarter of an hour or more, with what each uses.
    async fn long_steps(&self, mut dinner: Value) -> Vec<String> {
        dinner["dry_run"] = true.into();
        let status = self.call("dinner_start", dinner).await;
        let steps = status["steps"]
            .as_array()
            .unwrap_or_else(|| panic!("{status}"))
            .iter();
        let long = steps.filter(|step| step["minutes"].as_u64() >= Some(15));
        long.map(|step| format!("{} {}", step["minutes"], step["uses"]))
            .collect()
    }
}

#[tokio::test]
async fn one_method_is_followed_and_a_time_that_is_only_recalled_is_not_spent_again() {
    let home = Home::empty_at(START).await;
    let methods = [
        "Season the beef.",
        "Slow cooker",
        "Add the beef.",
        "Cook for 8 hours.",
        "To cook in the Instant Pot, add the beef.",
        "Cook for 40 minutes.",
        "Shred and serve.",
    ];
    home.recipe_with_steps("Beef", &["1 kg beef chuck"], &methods)
        .await;
    let (slow, quick) = (r#"480 {"slow cooker":1}"#, r#"40 {"pressure cooker":1}"#);
    assert_eq!(
        home.long_steps(json!({ "serve_at": "18:00", "recipes": ["Beef"] }))
            .await,
        [slow]
    );
    assert_eq!(
        home.long_steps(json!({ "serve_at": "02:00", "recipes": ["Beef"] }))
            .await,
        [quick]
    );
    assert_eq!(
        home.long_steps(
            json!({ "serve_at": "18:00", "recipes": ["Beef"], "method": "instant pot" })
        )
        .await,
        [quick]
    );

    home.recipe_with_steps(
        "Soup",
        &["3 leeks"],
        &[
            "Simmer the leeks for 20 minutes.",
            "After simmering for 20 minutes, stir in the cream.",
        ],
    )
    .await;
    assert_eq!(
        home.long_steps(json!({ "serve_at": "18:00", "recipes": ["Soup"] }))
            .await,
        [r#"20 {"hob":1}"#]
    );
}

#[tokio::test]
async fn a_side_leaves_the_pantry_and_yesterdays_dinner_is_out_of_the_way() {
    let mut home = Home::empty_at(START).await;
    home.recipe_with_steps(
        "Dal",
        &["300 g red lentils"],
        &["Simmer the lentils for 20 minutes."],
    )
    .await;
    home.recipe_with_steps(
        "Rice",
        &["200 g basmati rice"],
        &["Boil the rice for 12 minutes."],
    )
    .await;
    home.recipe_with_steps(
        "Barley",
        &["200 g pearl barley"],
        &["Boil the barley for 30 minutes."],
    )
    .await;
    for food in ["red lentils", "basmati rice", "pearl barley"] {
        home.stock_grams(food, 1_000).await;
    }
    home.meal(json!({ "op": "set", "date": "today", "recipe": "Dal", "servings": 8 }))
        .await;
    for side in ["Barley", "Rice"] {
        home.run(
            "dinner_start",
            json!({ "serve_at": "18:00", "recipes": ["Dal", side] }),
        )
        .await;
    }
    let status = home.call("dinner_status", json!({})).await;
    assert_eq!(
        status["steps"][0]["amounts"],
        json!(["600 g of red lentils"]),
        "{status}"
    );

    home.skip(days(1) + SignedDuration::from_hours(9));
    for (food, left) in [
        ("red lentils", 400.0),
        ("basmati rice", 800.0),
        ("pearl barley", 1_000.0),
    ] {
        assert_eq!(home.item(food).await["quantity"], left, "{food}");
    }
    assert_eq!(
        home.call("dinner_status", json!({})).await["steps"],
        json!([])
    );
    let tonight = home
        .call(
            "dinner_start",
            json!({ "serve_at": "18:00", "recipes": ["Barley"] }),
        )
        .await;
    assert_eq!(tonight["status"], "executed");
}
