//! Home Assistant's to-do list as an inbox. These count on `steward tick` alone, so none starts a
//! server, whose own tick would race it, until the checks are over.

use crate::support::{
    browser::Browser,
    home_assistant::{Clearing, Shared, connect},
    *,
};

fn with_inbox() -> (TestHome, Shared) {
    let home = TestHome::empty();
    let house = connect(&home);
    home.ok("home-assistant inbox todo.alexa");
    (home, house)
}

fn say(house: &Shared, words: &[&str]) {
    let mut house = house.lock().unwrap();
    for words in words {
        house.items_said += 1;
        let item = json!({ "uid": format!("id{}", house.items_said), "summary": words });
        house.todo.push(item);
    }
}

fn waiting(house: &Shared) -> usize {
    house.lock().unwrap().todo.len()
}

fn tick_at(home: &mut TestHome, time: &str) {
    home.at(&format!("2027-03-09T{time}:00-08:00"));
    home.ok("tick");
}

fn call(home: &TestHome, tool: &str, arguments: Value) -> Value {
    let arguments = arguments.to_string();
    let output = home.command(&["call", tool, &arguments]).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

fn listed(home: &TestHome) -> Vec<String> {
    let list = call(home, "groceries_get", json!({}));
    let items = list["items"].as_array().unwrap().iter();
    let mut lines: Vec<String> = items
        .map(|item| format!("{} {}", text(&item["name"]), item["quantity"]))
        .map(|line| line.trim_end_matches(".0").to_owned())
        .collect();
    lines.sort();
    lines
}

fn audit_rows(home: &TestHome) -> usize {
    home.json("export")["audit"].as_array().unwrap().len()
}

#[test]
fn what_is_said_moves_once_and_an_idle_check_leaves_no_record() {
    let (mut home, house) = with_inbox();
    say(&house, &["3 lemons", "2 onions"]);
    tick_at(&mut home, "17:00");
    assert_eq!(listed(&home), ["lemons 3", "onions 2"]);
    assert_eq!(waiting(&house), 0);

    // The same words again are another wish, and come within the minute.
    say(&house, &["3 lemons"]);
    tick_at(&mut home, "17:01");
    assert_eq!(listed(&home), ["lemons 6", "onions 2"]);

    let rows = audit_rows(&home);
    let checks = house.lock().unwrap().todo_reads;
    for minute in 20..=30 {
        tick_at(&mut home, &format!("17:{minute}"));
    }
    assert_eq!(house.lock().unwrap().todo_reads - checks, 3);
    assert_eq!(audit_rows(&home), rows);

    home.ok("home-assistant inbox --off");
    say(&house, &["tea"]);
    tick_at(&mut home, "18:00");
    assert_eq!(waiting(&house), 1);
    home.fails("home-assistant inbox --check", "There is no inbox");
}

#[test]
fn a_failure_between_adding_and_clearing_neither_loses_nor_doubles() {
    for clearing in [Clearing::Refused, Clearing::Ignored, Clearing::ReplyLost] {
        let (mut home, house) = with_inbox();
        house.lock().unwrap().clearing = clearing;
        say(&house, &["3 lemons"]);
        tick_at(&mut home, "17:00");
        // More than are taken at once, and more than the receipts that are kept to spare.
        say(&house, &["1 onion"; 60]);
        for time in ["17:01", "17:02", "17:03", "17:04"] {
            tick_at(&mut home, time);
        }
        let once = listed(&home);
        assert_eq!(once, ["lemons 3", "onion 60"]);

        // Receipts outlast a restore, and turning the inbox off and on.
        home.file("backup.json", home.ok("export"));
        home.ok("import backup.json --yes");
        home.ok("home-assistant inbox --off");
        home.ok("home-assistant inbox todo.alexa");
        house.lock().unwrap().clearing = Clearing::Works;
        tick_at(&mut home, "17:05");
        assert_eq!(listed(&home), once);
        assert_eq!(waiting(&house), 0);
    }
}

#[test]
fn an_outage_is_shown_at_once_and_told_once_after_an_hour() {
    let (mut home, house) = with_inbox();
    say(&house, &["3 lemons"]);
    house.lock().unwrap().is_down = true;
    let rows = audit_rows(&home);
    tick_at(&mut home, "17:00");
    tick_at(&mut home, "17:55");
    assert!(home.ok("home-assistant inbox").contains("failing since"));
    assert_eq!(audit_rows(&home), rows);
    tick_at(&mut home, "18:00");
    tick_at(&mut home, "19:00");
    assert_eq!(audit_rows(&home), rows + 1);
    expect(
        &call(&home, "brief_get", json!({})),
        json!({ "spoken": "~I can't empty the inbox, Alexa shopping list" }),
    );

    let browser = Browser::signed_in(&home);
    let page = "/settings/home-assistant";
    browser.get(page).says("Failing since today at 5 PM");
    house.lock().unwrap().is_down = false;
    browser.see_through(page, &["Check now"], &[]);
    browser.get(page).says("Last checked today at 7 PM");
    assert_eq!(listed(&home), ["lemons 3"]);
}

#[test]
fn odd_words_are_kept_and_an_item_that_is_refused_waits_alone() {
    let (mut home, house) = with_inbox();
    say(
        &house,
        &["1000000 lemons", "1000000 lemons", " ", "-2 figs"],
    );
    tick_at(&mut home, "17:00");
    assert_eq!(listed(&home), ["-2 figs null", "lemons 1000000"]);
    assert_eq!(waiting(&house), 1);
    assert!(home.ok("home-assistant inbox").contains("failing since"));
}

#[test]
fn a_policy_on_adding_to_the_list_holds_until_an_adult_checks() {
    let (mut home, house) = with_inbox();
    let policy = json!({ "tool": "groceries_add", "gate": "person" });
    let pending = call(&home, "policy_set", policy);
    home.ok(&format!("approve {}", text(&pending["actionId"])));
    say(&house, &["3 lemons"]);
    tick_at(&mut home, "17:00");
    assert_eq!(listed(&home), [""; 0]);
    assert!(home.ok("home-assistant inbox").contains("A policy asks"));
    assert!(home.ok("home-assistant inbox --check").contains("3 lemons"));
    assert_eq!(waiting(&house), 0);
}

#[test]
fn an_adult_chooses_only_among_the_lists_that_can_be_cleared() {
    let home = TestHome::empty();
    home.fails("home-assistant inbox todo.alexa", "not connected");
    connect(&home);
    for entity in ["todo.read_only", "light.hall", "../config"] {
        home.fails(
            &format!("home-assistant inbox {entity}"),
            "Choose from todo.alexa.",
        );
    }
    let browser = Browser::signed_in(&home);
    let page = "/settings/home-assistant";
    browser.see_through(page, &["Use as the inbox"], &[]);
    browser
        .get(page)
        .says("What is said into Alexa shopping list");
    home.ok("home-assistant disconnect");
    assert_eq!(browser.get(page).text("#inbox"), "");
}
