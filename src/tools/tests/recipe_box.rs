//! Renaming, tags, ratings, notes, photos and a search's filters.

use image::ImageFormat;
use serde_json::{Value, json};

use super::home::{Home, START, days};
use crate::{
    foods::picture::{Picture, tests::sample},
    home::recipes::photos::Taking,
    tools::handles,
};

impl Home {
    async fn found(&self, search: Value) -> Vec<String> {
        let hits = self.call("recipe_search", search).await;
        let names = hits["recipes"].as_array().unwrap().iter();
        names
            .map(|hit| hit["name"].as_str().unwrap().to_owned())
            .collect()
    }

    async fn photographed(&self) -> Vec<String> {
        let photos = self.export().await["entries"]["photo"].as_object().cloned();
        photos.unwrap_or_default().keys().cloned().collect()
    }
}

#[tokio::test]
async fn a_renamed_recipe_keeps_its_photo_rating_and_history_and_an_import_keeps_its_notes() {
    let mut home = Home::empty_at(START).await;
    home.plan_dinner("today", "Dal", &["300 g red lentils"])
        .await;
    let picture = Picture::read(&sample(8, 8, ImageFormat::Png)).ok();
    let taking = Taking {
        recipe: "dal".into(),
        picture,
    };
    home.see_through(handles::PHOTO.command(taking))
        .await
        .unwrap();
    home.edit("recipes_update", json!({ "op": "edit", "name": "Dal", "rating": 4, "tags": ["Easy", "easy"], "notes": "Less chili" })).await;
    home.skip(days(2));
    let renamed = home
        .edit(
            "recipes_update",
            json!({ "op": "edit", "name": "Dal", "new_name": "Dhal" }),
        )
        .await;
    let hit = home.call("recipe_search", json!({ "tag": "EASY" })).await["recipes"][0].clone();
    assert_eq!(
        (&hit["name"], &hit["rating"], &hit["lastEaten"]),
        (&json!("Dhal"), &json!(4), &json!("2027-03-09"))
    );
    assert_eq!(home.photographed().await, ["dhal"]);
    home.undo(&renamed).await.unwrap();
    assert_eq!(home.photographed().await, ["dal"]);

    home.edit(
        "recipes_update",
        json!({ "op": "import", "text": "Dal\nIngredients\n250 g split peas" }),
    )
    .await;
    let recipe = home.call("recipe_get", json!({ "recipe": "Dal" })).await["recipe"].clone();
    assert_eq!(
        (&recipe["tags"], &recipe["notes"], &recipe["rating"]),
        (&json!(["Easy"]), &json!("Less chili"), &json!(4))
    );
    home.edit("recipes_update", json!({ "op": "remove", "name": "Dal" }))
        .await;
    assert_eq!(home.photographed().await, [""; 0]);
}

#[tokio::test]
async fn a_search_goes_by_every_line_and_a_serving_suggestion_is_not_missing() {
    let home = Home::empty_at(START).await;
    home.stock_plenty(&["red lentils", "leeks"]).await;
    home.save_recipe("Dal", &["300 g red lentils", "naan, to serve"])
        .await;
    home.save_recipe("Leek soup", &["3 leeks", "1 l chicken or vegetable stock"])
        .await;
    home.save_recipe("Greens", &["1 cabbage", "crispy bacon, to garnish"])
        .await;
    assert_eq!(
        home.found(json!({ "diet": "vegetarian", "sort": "name" }))
            .await,
        ["Dal", "Leek soup"]
    );
    assert_eq!(home.found(json!({ "cookable": true })).await, ["Dal"]);
    home.edit(
        "recipes_update",
        json!({ "op": "edit", "name": "Greens", "rating": 5 }),
    )
    .await;
    home.edit(
        "recipes_update",
        json!({ "op": "edit", "name": "Dal", "rating": 1 }),
    )
    .await;
    assert_eq!(
        home.found(json!({ "sort": "rating" })).await,
        ["Greens", "Leek soup", "Dal"]
    );
}
