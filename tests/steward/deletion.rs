use crate::support::{table::*, *};

#[test]
fn a_deleted_household_leaves_no_item_and_no_text_behind() {
    let home = TestHome::demo();
    home.ok("init --timezone UTC --household next-door");
    let token = home.ok("token --trusted --household demo");
    home.call_as(
        &token,
        "groceries_update",
        json!({ "edits": [{ "op": "clear" }] }),
    );
    home.call_as(
        &token,
        "action_confirm",
        json!({ "action_id": "a1", "member": "Noor", "pin": "1234" }),
    );
    home.fails("delete demo", "--yes");
    home.fails("delete deno --yes", "demo, next-door");
    home.fails("delete demo --yes --household next-door", "only one");
    assert_eq!(home.ok("delete demo --yes"), "Deleted the household demo.");

    assert_eq!(home.post(&token, &http::rpc("ping", json!({}))).status, 401);
    let others = "SELECT count(*) FROM items WHERE pk != 'h#next-door' AND sk != 'id#next-door'";
    assert_eq!(
        home.database()
            .query_row(others, [], |row| row.get::<_, u32>(0))
            .unwrap(),
        0
    );
    for file in std::fs::read_dir(home.folder.path().join("data")).unwrap() {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap())
                .contains("h#demo")
        );
    }
    assert!(home.ok("audit verify").contains("intact"));
    home.ok("init --demo");
    assert_eq!(home.post(&token, &http::rpc("ping", json!({}))).status, 401);
}

#[test]
fn a_deletion_that_is_cut_short_locks_everyone_out_and_can_be_finished() {
    let table = Table::start();
    let home = table.demo();
    let recipe = |number| json!({ "op": "save", "name": format!("dish {number}"), "ingredients": ["1 egg"] });
    home.edit("recipes_update", (0..150).map(recipe).collect());
    let mut commits = 0;
    table.inject(move |operation| {
        commits += u32::from(operation == "TransactWriteItems");
        (operation == "TransactWriteItems" && commits == 3).then_some(Fault::LostRequest)
    });
    home.fails("delete demo --yes", "run it again");
    assert_eq!(
        home.post(
            home.token(),
            &http::tool_call("groceries_add", json!({ "name": "tea" }))
        )
        .status,
        401
    );
    home.ok("delete demo --yes");
    assert_eq!(table.items(), 0);
}
