//! A long past must cost a call nothing, and keep no forgotten text.

use crate::support::{table::*, *};

fn shared(date: String, amount: f64) -> Value {
    json!({ "op": "add", "date": date, "amount": amount, "category": "rent", "paid_by": "Maya", "split": ["Maya", "Leo", "Noor"] })
}

fn balance_of_maya(home: &TestHome) -> f64 {
    let budget = home.call("budget_get", json!({}));
    budget["balances"]
        .as_array()
        .unwrap()
        .iter()
        .find(|balance| balance["member"] == "Maya")
        .unwrap()["amount"]
        .as_f64()
        .unwrap()
}

#[test]
fn balances_run_over_years_that_are_never_read_and_follow_edits_to_them() {
    let table = Table::start();
    let home = table.demo();
    let months = || (0..60).map(|month| format!("{}-{:02}-15", 2021 + month / 12, 1 + month % 12));
    home.edit(
        "expenses_update",
        months().map(|date| shared(date, 1.0)).collect(),
    );
    table.requests();
    assert_eq!((balance_of_maya(&home), table.requests().len()), (40.0, 1));

    // Sixty months in one call are fetched together.
    home.edit(
        "expenses_update",
        months().map(|date| shared(date, 3.0)).collect(),
    );
    assert!(table.requests().len() < 6);
    assert_eq!(balance_of_maya(&home), 160.0);
    home.edit(
        "expenses_update",
        json!([{ "op": "remove", "date": "2022-06-15", "amount": 3 }]),
    );
    assert_eq!(balance_of_maya(&home), 158.0);
    home.write("action_undo", json!({}));
    assert_eq!(balance_of_maya(&home), 160.0);

    home.edit("members_update", json!([{ "op": "remove", "name": "Leo" }]));
    home.edit(
        "members_update",
        json!([{ "op": "add", "name": "leo", "role": "child" }]),
    );
    home.edit(
        "expenses_update",
        json!([{ "op": "settle", "amount": 30, "paid_by": "leo", "split": ["Noor"] }]),
    );
    expect(
        &home.call("budget_get", json!({}))["balances"],
        json!([{}, {}, {}, { "member": "leo", "amount": -50 }]),
    );

    let restored = TestHome::bare();
    restored.file("backup.json", home.ok("export"));
    restored.ok("import backup.json --yes");
    assert_eq!(balance_of_maya(&restored), 160.0);
}

#[test]
fn one_call_can_plan_and_change_fifty_different_recipes() {
    let home = TestHome::empty();
    let dishes = |line| {
        (0..50)
            .map(|n| json!({ "op": "save", "name": format!("dish {n}"), "ingredients": [line] }))
            .collect()
    };
    home.edit("recipes_update", dishes("1 egg"));
    let meal = |n| json!({ "op": "set", "date": format!("2027-{:02}-{:02}", 4 + n / 25, 1 + n % 25), "recipe": format!("dish {n}") });
    assert_eq!(
        home.edit("mealplan_update", (0..50).map(meal).collect())["changes"]
            .as_array()
            .unwrap()
            .len(),
        50
    );
    home.edit("recipes_update", dishes("2 eggs"));
    expect(
        &home.call("recipe_get", json!({ "recipe": "dish 49" })),
        json!({ "recipe": { "ingredients": [{ "quantity": 2 }] } }),
    );
}

#[test]
fn forgetting_reaches_the_parts_of_a_large_archive() {
    let home = TestHome::empty();
    home.edit(
        "memory_update",
        json!([{ "op": "remember", "text": "the safe is behind the clock" }]),
    );
    let mut backup = home.json("export");
    let mut random = fastrand::Rng::with_seed(1);
    backup["audit"][0]["reason"] = (0..700_000)
        .map(|_| random.alphanumeric())
        .collect::<String>()
        .replace('a', " ")
        .into();
    home.file("backup.json", backup.to_string());
    home.ok("import backup.json --yes");
    let parts = || -> Vec<String> {
        let database = home.database();
        let mut select = database
            .prepare("SELECT sk FROM items WHERE sk LIKE 'part#row#%'")
            .unwrap();
        select
            .query_map([], |row| row.get(0))
            .unwrap()
            .map(Result::unwrap)
            .collect()
    };
    let before = parts();
    let asked = home.call_as(
        &home.ok("token"),
        "memory_update",
        json!({ "edits": [{ "op": "forget", "text": "safe" }] }),
    );
    home.ok(&format!("approve {}", text(&asked["actionId"])));
    assert!(
        before.len() > 1
            && parts().len() == before.len()
            && parts().iter().all(|part| !before.contains(part))
    );
    assert!(!home.ok("export").contains("behind the clock"));
}

#[test]
fn an_erasure_that_is_cut_short_goes_on_from_where_it_was() {
    let table = Table::start();
    let mut home = table.demo();
    for _ in 0..200 {
        home.call("groceries_add", json!({ "name": "tea" }));
    }
    home.edit(
        "memory_update",
        json!([{ "op": "remember", "text": "the safe is behind the clock" }]),
    );
    // One look for unfinished work, two pages of actions, four other kinds of record, and the log's
    // first page.
    let mut queries = 0;
    table.inject(move |operation| {
        queries += u32::from(operation == "Query");
        (operation == "Query" && queries > 8).then_some(Fault::LostRequest)
    });
    let forgotten = home.edit("memory_update", json!([{ "op": "forget", "text": "safe" }]));
    expect(&forgotten, json!({ "spoken": "~a few more minutes" }));
    table.inject(|_| None);
    assert!(home.ok("export").contains("behind the clock"));
    home.at("2027-03-09T17:02:00-08:00");
    table.requests();
    home.ok("tick");
    assert_eq!(
        table
            .requests()
            .iter()
            .filter(|operation| *operation == "Query")
            .count(),
        4 + 1 + 4,
        "each shard of due work, the log's last page, and each shard again"
    );
    assert!(
        !home.ok("export").contains("behind the clock")
            && home.ok("audit verify").contains("intact")
    );
}

#[test]
fn a_commit_that_could_sweep_years_of_rows_from_every_document_still_fits_a_transaction() {
    let mut home = Table::start().demo();
    home.file("backup.json", home.ok("export"));
    let months = || (0..40).map(|month| format!("{}-{:02}-15", 2023 + month / 12, 1 + month % 12));
    home.edit(
        "expenses_update",
        months().map(|date| shared(date, 1.0)).collect(),
    );
    home.edit(
        "mealplan_update",
        months()
            .map(|date| json!({ "op": "set", "date": date, "title": "soup" }))
            .collect(),
    );
    home.edit(
        "recipes_update",
        months()
            .map(|date| json!({ "op": "save", "name": date, "ingredients": ["1 egg"] }))
            .collect(),
    );
    let changed = |date| json!({ "op": "save", "name": date, "ingredients": ["2 eggs"] });
    home.edit("recipes_update", months().map(changed).collect());
    home.file(
        "full.json",
        home.ok("export")
            .replace("\"soup\"", "\"stew\"")
            .replace("\"rent\"", "\"fees\""),
    );
    home.ok("import backup.json --yes");
    home.at("2027-06-01T12:00:00Z");
    home.ok("import full.json --yes");
    assert_eq!(
        home.json("export")["entries"]["recipe"]
            .as_object()
            .unwrap()
            .len(),
        59
    );
}
