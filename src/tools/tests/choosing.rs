//! Proposals.

use serde_json::{Value, json};

use super::home::{Home, START, days};

impl Home {
    async fn proposed(&self, mut wishes: Value) -> Vec<(String, String)> {
        wishes["dry_run"] = true.into();
        let result = self.call("mealplan_propose", wishes).await;
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let nights = result["plan"]
            .as_array()
            .unwrap_or_else(|| panic!("{result}"));
        nights
            .iter()
            .map(|night| (text(&night["meal"]), text(&night["why"])))
            .collect()
    }

    async fn proposed_names(&self, wishes: Value) -> Vec<String> {
        let mut names: Vec<String> = self
            .proposed(wishes)
            .await
            .into_iter()
            .map(|(name, _)| name)
            .collect();
        names.sort();
        names
    }
}

/// Each line with the loosest diet that it needs, from vegan (0) to none (3), and its allergen. None of this is from the food table.
const LINES: [(&str, usize, &str); 18] = [
    ("400 g tofu", 0, "soy"),
    ("300 g red lentils", 0, ""),
    ("1 can chickpeas", 0, ""),
    ("400 g spaghetti", 0, "gluten"),
    ("2 onions", 0, ""),
    ("2 tbsp tahini", 0, "sesame"),
    ("chopped peanuts, to serve", 0, "peanuts"),
    ("50 g cashews (optional)", 0, "tree nuts"),
    ("2 tbsp olive oil or butter", 0, "milk"),
    ("3 eggs", 1, "eggs"),
    ("100 g feta", 1, "milk"),
    ("1 tbsp fish sauce", 2, "fish"),
    ("300 g prawns", 2, "shellfish"),
    ("4 salmon fillets", 2, "fish"),
    ("500 g chicken thighs", 3, ""),
    ("500 ml beef stock", 3, ""),
    ("pancetta, to garnish", 3, ""),
    ("1 batch Zesty base", 2, "fish"),
];

#[tokio::test]
async fn no_proposal_breaks_an_allergy_or_a_diet_or_repeats_a_dish() {
    const DIETS: [&str; 4] = ["vegan", "vegetarian", "pescatarian", "none"];
    const WEEK: [&str; 7] = ["tue", "wed", "thu", "fri", "sat", "sun", "mon"];
    let mut nights_filled = 0;
    for seed in 0..25 {
        let mut random = fastrand::Rng::with_seed(seed);
        let home = Home::empty_at(START).await;
        let mut strictest = [3; 7];
        let mut allergies = Vec::new();
        let mut members = Vec::new();
        for name in ["Ann", "Bo"] {
            let diet = random.usize(..6).min(3);
            let on: Vec<usize> = (0..7).filter(|day| *day == 0 || random.bool()).collect();
            on.iter()
                .for_each(|day| strictest[*day] = diet.min(strictest[*day]));
            let own = Vec::from_iter(
                Some(LINES[random.usize(..LINES.len())].2).filter(|allergy| !allergy.is_empty()),
            );
            allergies.extend(own.clone());
            let on: Vec<&str> = on.iter().map(|day| WEEK[*day]).collect();
            members.push(json!({ "op": "add", "name": name, "role": "adult", "allergies": own, "diet": DIETS[diet], "diet_days": on }));
        }
        home.run("members_update", json!({ "edits": members }))
            .await;
        let recipes: Vec<Vec<_>> = (0..16)
            .map(|_| (0..3).map(|_| LINES[random.usize(..LINES.len())]).collect())
            .collect();
        let mut saves = vec![
            json!({ "op": "save", "name": "Zesty base", "tags": ["sauce"], "ingredients": ["6 anchovies"] }),
        ];
        for (number, lines) in recipes.iter().enumerate() {
            let lines: Vec<&str> = lines.iter().map(|line| line.0).collect();
            saves.push(
                json!({ "op": "save", "name": format!("Dish {number}"), "ingredients": lines }),
            );
        }
        home.run("recipes_update", json!({ "edits": saves })).await;

        let proposal = home
            .call("mealplan_propose", json!({ "dry_run": true }))
            .await;
        let mut seen = std::collections::BTreeSet::new();
        for night in proposal["plan"].as_array().unwrap() {
            let day: usize = night["date"]
                .as_str()
                .unwrap()
                .split_at(8)
                .1
                .parse()
                .unwrap();
            let number: usize = night["meal"]
                .as_str()
                .unwrap()
                .strip_prefix("Dish ")
                .unwrap()
                .parse()
                .unwrap();
            assert!(seen.insert(number), "seed {seed}: {proposal}");
            for (line, diet, allergen) in &recipes[number] {
                assert!(
                    *diet <= strictest[day - 9] && !allergies.contains(allergen),
                    "seed {seed}: {line} on {night}"
                );
            }
        }
        nights_filled += seen.len();
    }
    assert!(nights_filled > 100, "{nights_filled}");
}

#[tokio::test]
async fn it_shares_a_bunch_favours_what_is_liked_and_rests_what_was_just_eaten() {
    let mut home = Home::empty_at(START).await;
    home.recipe_for_four("Chops", &["4 pork chops", "20 g cilantro"])
        .await;
    home.recipe_for_four("Fish", &["500 g cod", "20 g cilantro"])
        .await;
    home.recipe_for_four("Steak", &["500 g flank steak", "20 g fresh dill"])
        .await;
    home.recipe_for_four("Thighs", &["8 chicken thighs", "20 g fresh mint"])
        .await;
    assert_eq!(
        home.proposed_names(json!({ "days": 2 })).await,
        ["Chops", "Fish"]
    );
    assert_eq!(
        home.proposed(json!({ "days": 2 })).await[0].1,
        "Shares the cilantro with Wednesday's dinner."
    );
    assert_eq!(
        home.proposed_names(json!({ "avoid": ["coriander leaves", "steak"] }))
            .await,
        ["Thighs"]
    );

    home.edit(
        "recipes_update",
        json!({ "op": "edit", "name": "Steak", "rating": 5 }),
    )
    .await;
    assert_eq!(
        home.proposed(json!({ "days": 1 })).await,
        [("Steak".into(), "You rated it 5 out of 5.".into())]
    );
    home.run("mealplan_propose", json!({ "days": 1 })).await;
    home.skip(days(3));
    assert!(
        !home
            .proposed_names(json!({ "days": 3 }))
            .await
            .contains(&"Steak".to_owned())
    );
}

#[tokio::test]
async fn the_long_dish_is_at_the_weekend_and_dessert_is_never_dinner() {
    let home = Home::empty_at(START).await;
    let recipe = |name: &str, minutes: u32, lines: &[&str]| json!({ "op": "save", "name": name, "total_minutes": minutes, "ingredients": lines });
    let recipes = [
        recipe("Stew", 180, &["1 kg beef chuck"]),
        recipe("Omelette", 10, &["6 eggs"]),
        recipe("Flan", 10, &["4 eggs", "100 g sugar", "500 ml milk"]),
    ];
    home.run("recipes_update", json!({ "edits": recipes }))
        .await;
    let nights = home.proposed(json!({ "from": "Friday", "days": 2 })).await;
    assert_eq!(
        (nights[0].0.as_str(), nights[1].0.as_str()),
        ("Omelette", "Stew")
    );
    let nothing = home
        .call("mealplan_propose", json!({ "max_minutes": 5 }))
        .await;
    assert!(
        nothing["plan"] == json!([]) && nothing["error"].is_null(),
        "{nothing}"
    );
    assert!(
        nothing["warnings"][0]
            .as_str()
            .unwrap()
            .contains("7 nights"),
        "{nothing}"
    );
}

#[tokio::test]
async fn the_demo_has_a_week_of_dinners_that_can_be_said_in_one_breath() {
    let home = Home::demo().await;
    let week = home
        .call(
            "mealplan_propose",
            json!({ "from": "2027-03-15", "dry_run": true }),
        )
        .await;
    assert_eq!(
        (
            week["plan"].as_array().unwrap().len(),
            &week["allergyWarnings"]
        ),
        (7, &json!([]))
    );
    assert!(
        week["spoken"].as_str().unwrap().split(' ').count() <= 60,
        "{}",
        week["spoken"]
    );
}
