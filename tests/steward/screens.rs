//! Activity, Orders and Approvals say what really happened.

use crate::support::{browser::Browser, services::stand_in, *};

fn lock_the_jamming_shed(home: &TestHome) {
    let command = json!({ "device": "shed", "state": { "locked": true } });
    expect(
        &home.call("device_set", command),
        json!({ "effects": [{ "outcome": "jammed" }] }),
    );
}

#[test]
fn activity_shows_a_failed_command_once_as_failed_and_with_no_undo() {
    let home = TestHome::empty();
    home_assistant::connect(&home);
    let browser = Browser::signed_in(&home);
    lock_the_jamming_shed(&home);
    let page = browser.get("/activity");
    let latest = page.text(".log > li:first-child");
    assert!(latest.starts_with("Failed The shed jammed."), "{latest}");
    assert!(latest.contains("1 attempted change") && !latest.contains("Undo"));
    assert_eq!(page.text(".log").matches("jammed").count(), 1);
    assert!(!page.text(".log").contains("I locked"));
}

#[test]
fn activity_shows_a_failure_whose_rows_fall_on_two_pages() {
    let home = TestHome::empty();
    home_assistant::connect(&home);
    let browser = Browser::signed_in(&home);
    lock_the_jamming_shed(&home);
    let failure_row = &home.json("call audit_get")["total"];
    let earlier = browser.get(&format!("/activity?cursor={failure_row}"));
    let execution = earlier.text(".log > li:first-child");
    assert!(execution.starts_with("Failed The shed"), "{execution}");
}

#[test]
fn activity_offers_undo_only_for_what_can_be_undone() {
    let home = TestHome::demo();
    let browser = Browser::signed_in(&home);
    let offers_undo = || {
        let page = browser.get("/activity");
        page.text(".log > li:first-child form").contains("Undo")
    };
    home.write("groceries_add", json!({ "name": "tea" }));
    assert!(offers_undo());
    let lock = json!({ "device": "front door", "state": { "locked": false } });
    let unlocking = home.call("device_set", lock);
    home.ok(&format!("approve {}", text(&unlocking["actionId"])));
    assert!(!offers_undo(), "a door");
    home.edit(
        "members_update",
        json!([{ "op": "edit", "name": "Leo", "new_name": "Leon" }]),
    );
    assert!(!offers_undo(), "a rename");
}

#[test]
fn a_revoked_assistant_keeps_its_name_in_activity_and_approvals() {
    let home = TestHome::demo();
    let token = home.ok("token --label Jeeves");
    let browser = Browser::signed_in(&home);
    home.call_as(&token, "groceries_add", json!({ "name": "tea" }));
    home.call_as(
        &token,
        "groceries_update",
        json!({ "edits": [{ "op": "clear" }] }),
    );
    assert!(!browser.get("/activity").text(".log").contains("no longer"));
    home.ok("token revoke 1");
    for address in ["/activity", "/approvals"] {
        browser.get(address).says("Jeeves (no longer connected)");
    }
}

#[test]
fn orders_tells_a_refusal_from_a_sent_order_and_links_to_the_basket() {
    let mut home = TestHome::demo();
    let world = stand_in(&mut home);
    let browser = Browser::signed_in(&home);
    let order_popcorn = || {
        let pending = home.call("order_place", json!({ "items": [{ "name": "popcorn" }] }));
        home.call(
            "action_confirm",
            json!({ "action_id": pending["actionId"] }),
        );
    };
    order_popcorn();
    browser.see_through("/orders", &["secret"], &[("secret", "keys.quokka")]);
    for fault in [Some("limited"), Some("broken"), None] {
        world.lock().unwrap().fault = fault.map(|how| ("/idp", how));
        order_popcorn();
    }
    let page = browser.get("/orders");
    assert_eq!(
        page.text(".two .pill"),
        ["Basket ready", "Not sent", "Refused", "On the list"].concat()
    );
    assert_eq!(
        page.text("a[href='https://shop.example/list/1']"),
        "Choose a store and pay"
    );
}

#[test]
fn a_policy_request_is_in_a_familys_words() {
    let home = TestHome::demo();
    let browser = Browser::signed_in(&home);
    home.write(
        "policy_set",
        json!({ "tool": "chore_log", "gate": "confirm" }),
    );
    for (policy, sentence) in [
        (
            json!({ "tool": "device_set", "gate": "run" }),
            "I would allow controlling devices without asking first.",
        ),
        (
            json!({ "tool": "order_place", "gate": "person", "for_member": "Leo" }),
            "I would require a person's approval for placing orders when Leo asks.",
        ),
        (
            json!({ "tool": "chore_log" }),
            "I would go back to the usual approval for ticking off chores.",
        ),
    ] {
        home.call("policy_set", policy);
        browser.get("/approvals").says(sentence);
    }
    let requests = browser.get("/approvals").text(".waiting");
    assert!(
        !requests.contains("gate") && !requests.contains("tool"),
        "{requests}"
    );
}

#[test]
fn what_is_told_to_steward_on_today_is_answered_there_and_waits_for_approval() {
    let home = TestHome::demo();
    let browser = Browser::signed_in(&home);
    let tell =
        |sentence| browser.submit(&browser.get("/"), &["\"tell\""], &[("sentence", sentence)]);
    tell("how many eggs do we have").says("You have 12 eggs");
    let proposed = tell("we need lemons");
    assert_eq!(home.list().len(), 1);
    browser.submit(&proposed, &["lemons", "approve"], &[("op", "approve")]);
    assert_eq!(home.list().len(), 2);
}
