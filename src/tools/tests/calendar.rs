//! Events, subscribed calendars, and the reminders and chores of a family that ticks nothing.

use std::sync::Mutex;

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::home::{Home, START, days, edit};
use crate::{jobs::calendars, outside::notify::Channel, values::Error};

const HOUR: SignedDuration = SignedDuration::from_hours(1);

async fn family() -> Home {
    let home = Home::empty_at(START).await;
    let member = |name, role| json!({ "op": "add", "name": name, "role": role });
    let members = [
        member("Dana", "adult"),
        member("Theo", "child"),
        member("Mia", "child"),
    ];
    home.run("members_update", json!({ "edits": members }))
        .await;
    home
}

async fn starts(home: &Home, from: &str, to: &str) -> Vec<String> {
    let found = home
        .call("events_get", json!({ "from": from, "to": to }))
        .await;
    let line = |event: &Value| {
        format!(
            "{} {}",
            event["start"]
                .as_str()
                .unwrap()
                .replace(":00+00:00", "")
                .get(5..)
                .unwrap(),
            event["title"].as_str().unwrap()
        )
    };
    found["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[tokio::test]
async fn one_occurrence_is_skipped_or_moved_and_outlasts_a_new_time_for_the_rest() {
    let home = family().await;
    let football = json!({ "op": "add", "title": "Football", "start": "today 17:00", "end": "18:30", "repeat": "FREQ=WEEKLY;BYDAY=TU,TH", "members": ["Theo"] });
    let added = home.edit("events_update", football).await;
    assert_eq!(
        added.spoken(),
        "I added Football for Theo today at 5 PM, repeating every Tuesday and Thursday."
    );
    home.edit(
        "events_update",
        json!({ "op": "skip", "title": "football", "date": "thursday" }),
    )
    .await;
    home.edit(
        "events_update",
        json!({ "op": "edit", "title": "Football", "date": "2027-03-16", "start": "2027-03-17" }),
    )
    .await;
    let later = home
        .edit(
            "events_update",
            json!({ "op": "edit", "title": "Football", "start": "18:00" }),
        )
        .await;
    assert_eq!(
        starts(&home, "today", "2027-03-18").await,
        [
            "03-09T18:00 Football",
            "03-17T17:00 Football",
            "03-18T18:00 Football"
        ]
    );
    home.undo(&later).await.unwrap();
    assert_eq!(
        starts(&home, "today", "2027-03-18").await,
        [
            "03-09T17:00 Football",
            "03-17T17:00 Football",
            "03-18T17:00 Football"
        ]
    );

    let mias = home
        .call("events_get", json!({ "for_member": "Mia" }))
        .await;
    assert_eq!(mias["events"], json!([]));
    let wrong_day = home
        .call(
            "events_update",
            edit(json!({ "op": "skip", "title": "Football", "date": "friday" })),
        )
        .await;
    assert_eq!(
        wrong_day["spoken"],
        "There is no Football on Friday. The next is today at 5 PM."
    );
    let removing = home
        .call(
            "events_update",
            edit(json!({ "op": "remove", "title": "Football" })),
        )
        .await;
    assert_eq!(removing["status"], "needs_confirmation");
}

#[tokio::test]
async fn a_reminder_follows_its_event_and_rings_once_even_in_quiet_hours() {
    let mut home = family().await;
    home.run(
        "settings_update",
        json!({ "quiet_hours": { "from": "22:00", "to": "07:00" } }),
    )
    .await;
    let added = home.edit("events_update", json!({ "op": "add", "title": "Train", "start": "tomorrow 09:00", "remind_minutes": 60 })).await;
    assert!(added.spoken().contains("No phone will get that reminder"));
    home.edit(
        "events_update",
        json!({ "op": "edit", "title": "Train", "start": "2027-04-09 06:30" }),
    )
    .await;
    // Nothing listens there, so each try at delivery counts as a failure.
    let unreachable = Channel::ntfy("http://127.0.0.1:9/topic?auth=secret").unwrap();
    home.guard
        .notifications()
        .set_channel(&home.owner, Some(&unreachable))
        .await
        .unwrap();
    for _ in 0..31 {
        assert_eq!(home.pass(days(1)).await["failed"], 0);
    }
    assert_eq!(home.pass(HOUR * 5).await["failed"], 0);
    assert_eq!(home.pass(HOUR / 2).await["failed"], 1);
    assert_eq!(home.items("outbox#").await.len(), 1);
    let loaded = home.guard.admit(&home.owner, &[]).await.unwrap();
    assert_eq!(
        home.guard.notifications().failures(&loaded).await.unwrap()["channel"].label,
        "ntfy"
    );
}

static FEED: Mutex<Option<String>> = Mutex::new(None);

fn publish(events: &[(&str, &str)]) {
    let stamp = fastrand::u8(10..24);
    let event = |(title, day): &(&str, &str)| {
        format!(
            "BEGIN:VEVENT\nUID:{title}\nDTSTAMP:20270301T{stamp}0000Z\nSUMMARY:{title}\nDTSTART;VALUE=DATE:{day}\nEND:VEVENT\n"
        )
    };
    let events: String = events.iter().map(event).collect();
    *FEED.lock().unwrap() = Some(format!("BEGIN:VCALENDAR\n{events}END:VCALENDAR\n"));
}

#[tokio::test]
async fn a_subscribed_calendar_is_read_only_keeps_its_copy_and_records_only_changes() {
    let mut home = family().await;
    home.guard.read_feed = |_| {
        let feed = FEED.lock().unwrap().clone();
        Box::pin(async {
            feed.map(String::into_bytes)
                .ok_or_else(|| Error::outside("It is down."))
        })
    };
    let rows = async |home: &Home| {
        home.call("audit_get", json!({})).await["total"]
            .as_u64()
            .unwrap()
    };
    let added = home
        .edit("chores_update", json!({ "op": "add", "name": "sweep" }))
        .await;
    publish(&[("Fair", "20270312"), ("Trip", "20270601")]);
    let address = "https://school.example/private-token.ics";
    calendars::subscribe(
        &home.guard,
        &home.owner,
        "School",
        address,
        vec!["Theo".into()],
    )
    .await
    .unwrap();
    let refused = home
        .call(
            "events_update",
            edit(json!({ "op": "remove", "title": "Fair" })),
        )
        .await;
    assert!(
        refused["spoken"]
            .as_str()
            .unwrap()
            .contains("I can only read")
    );

    let before = rows(&home).await;
    publish(&[("Trip", "20270601"), ("Fair", "20270312")]);
    home.pass(HOUR).await;
    assert_eq!(rows(&home).await, before);
    publish(&[("Fair", "20270313")]);
    home.pass(HOUR).await;
    assert_eq!(starts(&home, "today", "2027-07-01").await, ["03-13 Fair"]);

    for broken in [
        None,
        Some("<html>".to_owned()),
        Some("BEGIN:VCALENDAR\nBEGIN:VEVENT".to_owned()),
    ] {
        *FEED.lock().unwrap() = broken;
        home.pass(HOUR * 8).await;
    }
    assert_eq!(rows(&home).await, before + 2);
    let stale = home.call("events_get", json!({})).await;
    assert_eq!(
        stale["spoken"],
        "Fair for Theo on Saturday. I can't refresh the calendar School, so my copy is from yesterday at 2 AM."
    );

    let backup = home.export().await;
    assert!(!backup.to_string().contains("private-token"));
    let elsewhere = Home::empty_at(START).await;
    elsewhere.restore(&backup).await.unwrap();
    assert_eq!(
        starts(&elsewhere, "today", "2027-07-01").await,
        ["03-13 Fair"]
    );

    publish(&[("Fair", "20270313")]);
    home.pass(HOUR).await;
    assert_eq!(
        home.call("events_get", json!({})).await["warnings"],
        json!([])
    );
    calendars::unsubscribe(&home.guard, &home.owner, "school")
        .await
        .unwrap();
    home.pass(HOUR).await;
    assert!(
        home.items("connection#").await.is_empty()
            && home.items("refresh-calendars").await.is_empty()
    );
    home.undo(&added).await.unwrap();
}

#[tokio::test]
async fn one_time_of_a_reminder_is_cancelled_and_new_words_keep_its_snooze() {
    let mut home = family().await;
    home.edit(
        "reminders_update",
        json!({ "op": "add", "text": "pills", "at": "today 09:00", "repeat": "daily" }),
    )
    .await;
    home.edit(
        "reminders_update",
        json!({ "op": "add", "text": "pills", "at": "today 09:00" }),
    )
    .await;
    home.edit(
        "reminders_update",
        json!({ "op": "cancel", "text": "pills", "at": "tomorrow" }),
    )
    .await;
    home.skip(HOUR * 9);
    home.edit(
        "reminders_update",
        json!({ "op": "snooze", "text": "pills", "minutes": 30 }),
    )
    .await;
    home.edit(
        "reminders_update",
        json!({ "op": "edit", "text": "pills", "new_text": "vitamins" }),
    )
    .await;
    let found = home
        .call("reminders_get", json!({ "to": "thursday" }))
        .await;
    assert_eq!(
        found["spoken"],
        "2 reminders: vitamins today at 9:30 AM and vitamins on Thursday at 9 AM."
    );
}

#[tokio::test]
async fn a_chore_that_lapses_moves_on_with_its_turns_and_a_tick_can_be_taken_back() {
    let mut home = family().await;
    let dishes = json!({ "op": "add", "name": "dishes", "due": "today", "repeat": "daily", "lapses": true, "assignees": ["Theo", "Mia"] });
    home.edit("chores_update", dishes).await;
    home.edit(
        "chores_update",
        json!({ "op": "add", "name": "bins", "due": "today", "repeat": "weekly" }),
    )
    .await;
    home.skip(days(3));
    home.edit(
        "events_update",
        json!({ "op": "add", "title": "Dentist", "start": "tomorrow 10:00" }),
    )
    .await;
    home.run("chore_log", json!({ "chore": "dishes" })).await;
    let brief = home.call("brief_get", json!({})).await;
    assert_eq!(
        brief["spoken"],
        "Dentist tomorrow at 10 AM. 1 chore to do: bins, which is overdue."
    );
    let missed = home
        .call("brief_get", json!({ "since": "wednesday" }))
        .await;
    assert_eq!(
        missed["spoken"],
        "New or changed on the calendar: Dentist tomorrow at 10 AM. Done: dishes by Mia."
    );

    let unticked = home
        .call(
            "chores_update",
            edit(json!({ "op": "untick", "name": "dishes" })),
        )
        .await;
    assert_eq!(unticked["status"], "executed");
    let mias = home
        .call("chores_get", json!({ "for_member": "Mia" }))
        .await;
    assert_eq!(
        (&mias["chores"][0]["due"], &mias["history"]),
        (&json!("2027-03-12"), &json!([]))
    );
}

#[tokio::test]
async fn a_new_name_reaches_everything_that_had_the_old_one() {
    let home = Home::demo().await;
    let steps = [
        (
            "events_update",
            json!({ "op": "add", "title": "Gym", "start": "friday", "members": ["Sam"] }),
        ),
        (
            "reminders_update",
            json!({ "op": "add", "text": "call", "at": "friday 10:00", "for_member": "Sam" }),
        ),
        (
            "mealplan_update",
            json!({ "op": "add", "date": "friday", "title": "Soup", "for_members": ["Sam"] }),
        ),
    ];
    for (tool, step) in steps {
        home.edit(tool, step).await;
    }
    home.run("chore_log", json!({ "chore": "recycling" })).await;
    home.run(
        "policy_set",
        json!({ "tool": "chore_log", "gate": "confirm", "for_member": "Sam" }),
    )
    .await;
    home.guard
        .credentials()
        .set_pin(&home.owner, "Sam", Some("4321"), None)
        .await
        .unwrap();
    let renaming = json!({ "op": "edit", "name": "Sam", "new_name": "Samir" });
    assert_eq!(
        home.call("members_update", edit(renaming.clone())).await["gate"],
        "console"
    );
    home.edit("members_update", renaming).await;

    let mut entries = home.export().await["entries"].take();
    assert_eq!(
        entries["member"]["samir"]["formerNames"].take(),
        json!(["Sam"])
    );
    entries["memory"].take();
    assert!(!entries.to_string().contains("\"Sam\""), "{entries}");
    let trusted = crate::guard::Caller {
        trusted: true,
        ..home.owner.clone()
    };
    home.guard
        .credentials()
        .check_pin(&trusted, Some("Samir"), "4321")
        .await
        .unwrap();
}

#[tokio::test]
async fn a_busy_evening_gets_the_quick_dinner() {
    let home = family().await;
    let recipe = |name, minutes, food| json!({ "op": "save", "name": name, "total_minutes": minutes, "ingredients": [food] });
    home.run("recipes_update", json!({ "edits": [recipe("Braise", 150, "2 lb beef chuck"), recipe("Omelette", 10, "6 eggs")] })).await;
    for (busy_day, quick_night) in [("today", 0), ("tomorrow", 1)] {
        let added = home
            .edit(
                "events_update",
                json!({ "op": "add", "title": "Choir", "start": format!("{busy_day} 17:30") }),
            )
            .await;
        let proposed = home
            .call("mealplan_propose", json!({ "days": 2, "dry_run": true }))
            .await;
        assert_eq!(
            proposed["plan"][quick_night]["why"],
            "Takes 10 minutes, as there is Choir that evening."
        );
        assert!(
            proposed["spoken"]
                .as_str()
                .unwrap()
                .ends_with("is busy, so its dinner is quick.")
        );
        home.undo(&added).await.unwrap();
    }
}

#[tokio::test]
async fn one_of_two_events_with_the_same_title_is_told_by_whose_it_is() {
    let home = Home::demo().await;
    home.edit(
        "events_update",
        json!({ "op": "add", "title": "Dentist", "start": "2027-03-16 15:10", "members": ["Sam"] }),
    )
    .await;
    let moved = home
        .edit(
            "events_update",
            json!({ "op": "edit", "title": "Dentist for Sam", "start": "2027-03-16 16:00" }),
        )
        .await;
    assert_eq!(moved.report.changes.len(), 1);
    let day = home
        .call(
            "events_get",
            json!({ "from": "2027-03-16", "to": "2027-03-16" }),
        )
        .await;
    assert!(day["spoken"].as_str().unwrap().contains("4 PM"), "{day}");
}
