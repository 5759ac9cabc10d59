use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use base64::{Engine, engine::general_purpose::STANDARD};

use crate::support::{lambda::Function, table::Table, *};

type Received = Arc<Mutex<Vec<(HeaderMap, String)>>>;

/// Refuses its first `refusals` requests.
fn receiver(refusals: usize) -> (String, Received) {
    let received = Received::default();
    let seen = received.clone();
    let answer = move |headers: HeaderMap, body: String| async move {
        let mut seen = seen.lock().unwrap();
        seen.push((headers, body));
        if seen.len() > refusals {
            StatusCode::OK
        } else {
            StatusCode::BAD_GATEWAY
        }
    };
    (http::serve(axum::Router::new().fallback(answer)), received)
}

fn remind(home: &TestHome, at: &str, repeat: &str) -> Value {
    home.edit(
        "reminders_update",
        json!([{ "op": "add", "text": "feed the cat", "at": at, "repeat": repeat }]),
    )["upcoming"]
        .take()
}

fn delivered(home: &mut TestHome, now: &str) -> Value {
    home.at(now);
    home.json("tick")["delivered"].take()
}

#[test]
fn reminders_keep_their_wall_clock_time_over_clock_changes() {
    let home = TestHome::empty();
    assert_eq!(
        remind(&home, "2027-03-13T02:30", "FREQ=DAILY;COUNT=3"),
        json!([
            "2027-03-13T02:30:00-08:00",
            "2027-03-14T03:30:00-07:00",
            "2027-03-15T02:30:00-07:00"
        ])
    );
    assert_eq!(
        remind(&home, "2027-03-14T01:00", "FREQ=HOURLY;COUNT=3"),
        json!(["2027-03-14T01:00:00-08:00", "2027-03-14T03:00:00-07:00"])
    );
    assert_eq!(
        remind(
            &home,
            "2027-11-06T01:30",
            "FREQ=DAILY;UNTIL=20271108T090000Z"
        ),
        json!(["2027-11-06T01:30:00-07:00", "2027-11-07T01:30:00-07:00"])
    );
    for (at, repeat) in [
        ("2027-02-30T09:00", "daily"),
        ("yesterday 09:00", "never"),
        ("tomorrow 09:00", "FREQ=MINUTELY"),
        ("tomorrow 09:00", "FREQ=HOURLY;BYMONTH=2;BYMONTHDAY=30"),
        ("tomorrow 09:00", "fortnightly"),
    ] {
        home.refused(
            "reminders_update",
            json!({ "edits": [{ "op": "add", "text": "x", "at": at, "repeat": repeat }] }),
            "invalid",
        );
    }
}

#[test]
fn ticks_at_once_deliver_a_reminder_once_and_signed() {
    for mut home in [
        TestHome::empty(),
        Table::start()
            .bare_home()
            .with("init --timezone America/Los_Angeles --create-table"),
    ] {
        let (url, received) = receiver(0);
        let secret = STANDARD
            .decode(
                home.ok(&format!("notify webhook {url}/hook"))
                    .trim_start_matches("whsec_"),
            )
            .unwrap();
        remind(&home, "2027-03-01T17:05", "daily");
        assert_eq!(delivered(&mut home, TUESDAY), 0);
        home.at("2027-03-09T17:05:00-08:00");
        std::thread::scope(|scope| {
            [(); 4]
                .map(|()| scope.spawn(|| home.ok("tick")))
                .map(|tick| tick.join().unwrap())
        });
        assert_eq!(delivered(&mut home, "2027-03-09T17:30:00-08:00"), 0);
        let [(headers, body)] = received.lock().unwrap().clone().try_into().unwrap();
        expect(
            &serde_json::from_str(&body).unwrap(),
            json!({ "kind": "reminder", "message": "Feed the cat today at 5:05 PM" }),
        );
        let header = |name: &str| headers[name].to_str().unwrap();
        let signed = format!(
            "{}.{}.{body}",
            header("webhook-id"),
            header("webhook-timestamp")
        );
        let signature = ring::hmac::sign(
            &ring::hmac::Key::new(ring::hmac::HMAC_SHA256, &secret),
            signed.as_bytes(),
        );
        assert_eq!(
            header("webhook-signature"),
            format!("v1,{}", STANDARD.encode(signature))
        );
    }
}

#[test]
fn delivery_waits_for_quiet_hours_retries_under_one_id_and_follows_a_snooze() {
    let (mut home, (url, received)) = (TestHome::empty(), receiver(1));
    home.ok(&format!("notify ntfy {url}/our-topic"));
    home.write(
        "settings_update",
        json!({ "quiet_hours": { "from": "22:30", "to": "07:00" } }),
    );
    remind(&home, "today 23:00", "never");
    assert_eq!(
        [
            "2027-03-09T23:00:00-08:00",
            "2027-03-10T07:00:00-08:00",
            "2027-03-10T07:01:00-08:00"
        ]
        .map(|now| delivered(&mut home, now)),
        [0, 0, 1]
    );
    home.edit(
        "reminders_update",
        json!([{ "op": "snooze", "text": "cat" }]),
    );
    assert_eq!(
        ["2027-03-10T07:10:00-08:00", "2027-03-10T07:11:00-08:00"]
            .map(|now| delivered(&mut home, now)),
        [0, 1]
    );
    home.call(
        "policy_set",
        json!({ "tool": "chore_log", "gate": "person" }),
    );
    assert_eq!(delivered(&mut home, "2027-03-10T07:12:00-08:00"), 1);
    let bodies: Vec<Value> = received
        .lock()
        .unwrap()
        .iter()
        .map(|(_, body)| serde_json::from_str(body).unwrap())
        .collect();
    let retried = json!({ "topic": "our-topic", "sequence_id": bodies[0]["sequence_id"] });
    expect(
        &bodies.into(),
        json!([retried, retried, { "message": "~7:11 AM" }, { "title": "Waiting for approval" }]),
    );
}

#[test]
fn the_scheduled_function_records_what_has_lapsed() {
    let mut home = Table::start().demo();
    home.at("2020-01-01T00:00:00Z");
    home.call("groceries_update", json!({ "edits": [{ "op": "clear" }] }));
    expect(
        &Function::start(&home, env!("CARGO_BIN_EXE_steward-tick"))
            .invoke(json!({ "source": "aws.events" })),
        json!({ "lapsed": 1, "failed": 0 }),
    );
}

#[test]
fn a_calendar_address_opens_only_the_feed_until_it_is_revoked() {
    let home = TestHome::demo();
    let address = home.ok(&format!("calendar --url {}", home.origin()));
    let token = address.rsplit('/').nth(1).unwrap();
    assert!(
        http::send(http::CLIENT.get(&address))
            .body
            .contains("SUMMARY:Dinner: Steak fajita bowls")
    );
    assert_eq!(
        home.post(token, &http::tool_call("budget_get", json!({})))
            .status,
        401
    );
    assert_eq!(
        http::send(http::CLIENT.get(address.replace(token, home.token()))).status,
        404
    );
    home.ok("calendar revoke --all");
    assert_eq!(http::send(http::CLIENT.get(&address)).status, 404);
}

fn change(home: &TestHome, op: &str) -> Value {
    home.call(
        "reminders_update",
        json!({ "edits": [{ "op": op, "text": "cat" }] }),
    )
}

#[test]
fn a_second_done_or_a_late_snooze_never_silences_the_next_occurrence() {
    let mut home = TestHome::empty();
    remind(&home, "today 18:00", "daily");
    home.refused(
        "reminders_update",
        json!({ "edits": [{ "op": "snooze", "text": "cat" }] }),
        "invalid",
    );
    home.refused(
        "reminders_update",
        json!({ "edits": [{ "op": "done", "text": "cat", "at": "2027-03-15T18:00" }] }),
        "invalid",
    );
    home.at("2027-03-09T18:00:10-08:00");
    expect(
        &change(&home, "done"),
        json!({ "spoken": "~today at 6 PM as done" }),
    );
    let again = change(&home, "done");
    expect(
        &again,
        json!({ "writeApplied": false, "spoken": "~already done" }),
    );
    assert_eq!(again["upcoming"][0], "2027-03-10T18:00:00-08:00");
    let snoozed = change(&home, "snooze");
    assert_eq!(
        [&snoozed["upcoming"][0], &snoozed["upcoming"][1]],
        ["2027-03-09T18:10:00-08:00", "2027-03-10T18:00:00-08:00"]
    );
    expect(
        &change(&home, "cancel"),
        json!({ "spoken": "~all its repeats" }),
    );
}

#[test]
fn changing_quiet_hours_or_a_held_reminder_neither_loses_nor_repeats_it() {
    let (mut home, (url, _)) = (TestHome::empty(), receiver(0));
    home.ok(&format!("notify webhook {url}/hook"));
    let quiet = |home: &TestHome, from: &str, to: &str| {
        home.write(
            "settings_update",
            json!({ "quiet_hours": { "from": from, "to": to } }),
        )
    };
    remind(&home, "today 21:00", "never");
    assert_eq!(delivered(&mut home, "2027-03-09T21:00:10-08:00"), 1);
    quiet(&home, "20:00", "07:00");
    assert_eq!(
        ["2027-03-09T21:10:00-08:00", "2027-03-10T07:00:10-08:00"]
            .map(|now| delivered(&mut home, now)),
        [0, 0]
    );

    home.edit(
        "reminders_update",
        json!([{ "op": "add", "text": "bins", "at": "today 23:00", "repeat": "daily" }]),
    );
    home.at("2027-03-11T06:00:00-08:00");
    home.edit(
        "reminders_update",
        json!([{ "op": "edit", "text": "bins", "repeat": "weekly" }]),
    );
    assert_eq!(delivered(&mut home, "2027-03-11T06:00:10-08:00"), 0);
    quiet(&home, "20:00", "05:00");
    assert_eq!(
        ["2027-03-11T06:01:00-08:00", "2027-03-11T07:00:10-08:00"]
            .map(|now| delivered(&mut home, now)),
        [1, 0]
    );
}

#[test]
fn minutes_from_now_keep_their_instant_in_the_hour_that_occurs_twice() {
    for (now, minutes, expected) in [
        ("2027-11-07T01:55:00-07:00", 10, "2027-11-07T01:05:00-08:00"),
        ("2027-11-07T01:55:00-07:00", 60, "2027-11-07T01:55:00-08:00"),
        ("2027-11-07T01:10:00-08:00", 10, "2027-11-07T01:20:00-08:00"),
    ] {
        let mut home = TestHome::empty();
        home.at(now);
        let set = home.edit(
            "reminders_update",
            json!([{ "op": "add", "text": "oven", "minutes": minutes }]),
        );
        assert_eq!(set["upcoming"], json!([expected]));
    }
}
