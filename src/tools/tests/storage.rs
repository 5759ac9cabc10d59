//! The life of a row, damage and its repair, and records that Steward did not write.

use serde_json::json;

use super::home::{Home, START, days, edit};
use crate::{store::Item, values::ErrorKind};

async fn save_soup(home: &Home, leeks: u32) {
    let soup = json!({ "op": "save", "name": "Soup", "ingredients": [format!("{leeks} leeks")] });
    home.edit("recipes_update", soup).await;
}

#[tokio::test]
async fn a_row_lives_while_a_meal_of_any_month_points_to_it_and_no_longer() {
    let mut home = Home::empty_at(START).await;
    save_soup(&home, 1).await;
    home.edit(
        "mealplan_update",
        json!({ "op": "set", "date": "today", "recipe": "Soup" }),
    )
    .await;
    home.edit(
        "mealplan_update",
        json!({ "op": "cooked", "date": "today" }),
    )
    .await;
    save_soup(&home, 2).await;
    save_soup(&home, 3).await;
    assert_eq!(home.items("row#").await.len(), 3);

    // March's meals leave their document before the sweep looks for pointers.
    home.skip(days(80));
    home.edit(
        "mealplan_update",
        json!({ "op": "set", "date": "today", "title": "toast" }),
    )
    .await;
    home.pass(days(1)).await;
    assert_eq!(home.items("row#").await.len(), 3, "two recipes and a month");
    let rows = home.export().await["rows"].to_string();
    assert!(
        rows.contains("1 leeks") && rows.contains("3 leeks") && !rows.contains("2 leeks"),
        "{rows}"
    );

    let copy = Home::empty_at(home.guard.now()).await;
    copy.restore(&home.export().await).await.unwrap();
    let march = copy
        .call("mealplan_get", json!({ "from": "2027-03-09" }))
        .await;
    assert_eq!(march["plan"][0]["meal"], "Soup");
}

#[tokio::test]
async fn a_restore_mends_any_row_or_document() {
    let sound = Home::demo().await;
    for prefix in ["row#", "doc#"] {
        for place in 0..sound.items(prefix).await.len() {
            let mut home = Home::demo().await;
            let backup = home.export().await;
            let mut item = home.items(prefix).await.remove(place);
            item.body.truncate(20);
            let name = item.key.sort_key.clone();
            home.tamper(item).await;
            let error = home.guard.households().export(&home.owner).await.err();
            assert_eq!(
                error.map(|error| error.kind),
                Some(ErrorKind::Damaged),
                "{name}"
            );

            assert!(
                home.restore(&backup).await.unwrap().write_applied(),
                "{name}"
            );
            let mut mended = home.export().await;
            mended["entries"]["audit_archive"] = json!({});
            assert_eq!(mended["entries"], backup["entries"], "{name}");
        }
    }
}

#[tokio::test]
async fn an_action_that_was_altered_or_stripped_of_its_mac_never_runs() {
    let mut home = Home::demo().await;
    let removing = |name: &str| edit(json!({ "op": "remove", "name": name }));
    let pending = home.call("pantry_update", removing("rice")).await;
    home.call("pantry_update", removing("eggs")).await;
    let [rice, eggs] = <[Item; 2]>::try_from(home.items("action#").await).unwrap();

    let swapped = Item {
        body: eggs.body,
        ..rice.clone()
    };
    // As format 1 would have stored it: no version, and no MAC.
    let unsigned = Item {
        body: [&[1], &rice.body[1..rice.body.len() - 33]].concat(),
        ..rice.clone()
    };
    let action_id = pending["actionId"].as_str().unwrap();
    for forged in [swapped, unsigned] {
        home.tamper(forged).await;
        assert_eq!(
            home.approve(action_id).await.unwrap_err().kind,
            ErrorKind::Damaged
        );
    }
    home.tamper(rice).await;
    assert!(home.approve(action_id).await.unwrap().write_applied());
}

#[tokio::test]
async fn a_later_kind_of_entry_is_called_newer_and_is_not_restored_over() {
    let mut home = Home::demo().await;
    let backup = home.export().await;
    let loaded = home.guard.admit(&home.owner, &[]).await.unwrap();
    let document = serde_json::from_str(r#"{ "entries": { "pet/rex": {} } }"#).unwrap();
    let mut batch = Default::default();
    let mut head = loaded.head.clone();
    loaded
        .write_document(&mut batch, &mut head, crate::plan::Doc::List, &document)
        .unwrap();
    batch.commit(&*loaded.records.table).await.unwrap();
    home.tamper(
        head.to_item(&home.guard.store.keys, &loaded.records.partition)
            .unwrap(),
    )
    .await;

    let error = home.call("groceries_get", json!({})).await["error"].to_string();
    assert!(
        error.contains("newer") && !error.contains("damaged"),
        "{error}"
    );
    assert_eq!(
        home.restore(&backup).await.unwrap_err().kind,
        ErrorKind::NewerFormat
    );
}
