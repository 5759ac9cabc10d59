use crate::support::{table::Table, *};

#[test]
fn an_edited_removed_or_cut_off_audit_row_is_found() {
    for (tampering, first_bad) in [
        (
            "UPDATE items SET body = (SELECT body FROM items WHERE sk = 'audit#000000000004') WHERE sk = 'audit#000000000003'",
            3,
        ),
        (
            "UPDATE items SET body = x'00' WHERE sk = 'audit#000000000002'",
            2,
        ),
        ("DELETE FROM items WHERE sk = 'audit#000000000001'", 1),
        ("DELETE FROM items WHERE sk = 'audit#000000000004'", 4),
    ] {
        let home = TestHome::demo();
        for name in ["tea", "jam"] {
            home.write("groceries_add", json!({ "name": name }));
        }
        assert_eq!(
            home.ok("audit verify"),
            "The record is intact, with 4 rows."
        );
        home.database().execute(tampering, []).unwrap();
        expect(
            &home.call("audit_get", json!({ "verify": true })),
            json!({ "intact": false, "firstBadSeq": first_bad }),
        );
        home.fails("audit verify", "altered");
    }
}

#[test]
fn damaged_data_is_an_error_and_never_an_empty_household() {
    for damage in [
        "DELETE FROM items WHERE sk = 'doc#list'",
        "DELETE FROM items WHERE sk = 'head'",
        "UPDATE items SET body = (SELECT body FROM items WHERE sk = 'doc#chores') WHERE sk = 'doc#list'",
        "UPDATE items SET body = CAST(replace(body, '\"audit_len\":2', '\"audit_len\":1') AS BLOB) WHERE sk = 'head'",
    ] {
        let home = TestHome::demo();
        home.token();
        home.database().execute(damage, []).unwrap();
        expect(
            &home.call("groceries_add", json!({ "name": "tea" })),
            json!({ "error": { "code": "unavailable", "message": "~damaged" } }),
        );
    }
    let home = TestHome::demo();
    let file = home.file(
        "data/steward.db",
        "this is no database, though it is long enough to be taken for one".repeat(99),
    );
    let before = std::fs::read(&file).unwrap();
    for command in ["export", "init --timezone UTC", "serve --demo --port 0"] {
        home.fails(command, "damaged");
    }
    assert_eq!(std::fs::read(&file).unwrap(), before);
}

#[test]
fn the_secret_is_private_and_a_lost_one_is_never_replaced() {
    let home = TestHome::demo();
    let secret = home.folder.path().join("data/secret");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&secret.metadata().unwrap().permissions()) & 0o777,
        0o600
    );
    home.fails("init --demo", "already exists");
    std::fs::remove_file(&secret).unwrap();
    home.fails("init --timezone UTC", "root secret");
    assert!(!secret.exists());
}

#[test]
fn a_backup_moves_a_household_and_its_past_months_between_stores() {
    let mut home = TestHome::demo();
    home.write("chore_log", json!({ "chore": "dog" }));
    home.at("2027-07-01T12:00:00Z");
    home.edit(
        "mealplan_update",
        json!([{ "op": "set", "date": "today", "recipe": "fajita" }]),
    );
    home.edit(
        "mealplan_update",
        json!([{ "op": "set", "date": "2027-03-12", "title": "pizza" }]),
    );
    let march = json!({ "plan": [{ "meal": "~Herb" }, { "meal": "~fajita" }, { "meal": "leftovers" }, { "meal": "pizza" }] });
    expect(
        &home.call("mealplan_get", json!({ "from": "2027-03-09" })),
        march.clone(),
    );
    let backup = home.json("export");
    assert!(!backup.to_string().contains("stw."));

    let other = Table::start()
        .bare_home()
        .with("init --timezone UTC --create-table");
    let old_token = other.ok("token");
    other.file(
        "backup.json",
        serde_json::to_string_pretty(&backup).unwrap(),
    );
    other.fails("import backup.json", "--yes");
    other.ok("import backup.json --yes");
    let mut restored = other.json("export");
    assert_eq!(
        restored["entries"]["audit_archive"]
            .take()
            .as_object()
            .unwrap()
            .len(),
        1
    );
    restored["entries"]["audit_archive"] = json!({});
    assert_eq!(restored["entries"], backup["entries"]);
    expect(
        &other.call("mealplan_get", json!({ "from": "2027-03-09" })),
        march,
    );
    expect(
        &other.call("recipe_get", json!({ "recipe": "fajita" })),
        json!({ "recipe": { "servings": 4 } }),
    );
    assert_eq!(
        other.post(&old_token, &http::rpc("ping", json!({}))).status,
        401
    );
    other.ok("audit verify");
}

#[test]
fn a_bad_backup_restores_nothing_and_a_good_one_needs_no_household_first() {
    let backup = TestHome::demo().ok("export");
    let home = TestHome::bare();
    for (bad, why) in [
        (backup.chars().take(5_000).collect(), "cut short"),
        (
            backup.replace("8 chicken thighs", "9 chicken thighs"),
            "checksum",
        ),
        (
            backup.replace("\"stewardBackup\": 2", "\"stewardBackup\": 99"),
            "newer",
        ),
        (
            backup.replace("\"quantity\": \"340\"", "\"quantity\": \"lots\""),
            "coffee bean",
        ),
    ] {
        home.file("backup.json", bad);
        home.fails("import backup.json --yes", why);
        home.fails("export", "no household");
    }
    home.file("backup.json", backup);
    home.ok("import backup.json --yes");
    assert_eq!(home.list(), ["2 packs of blueberries"]);
}

#[test]
fn a_server_that_is_killed_in_mid_write_loses_nothing_and_repeats_nothing() {
    let rounds: usize = std::env::var("KILLS").map_or(8, |rounds| rounds.parse().unwrap());
    let home = TestHome::empty();
    let mut random = fastrand::Rng::with_seed(1);
    let mut sent = 0_u32;
    let adding = |number: u32| json!({ "name": "tea", "request_id": format!("r{number}") });
    for _ in 0..rounds {
        let token = home.token();
        let server = home.start_server();
        let origin = server.origin.clone();
        let life = std::time::Duration::from_millis(random.u64(20..120));
        std::thread::scope(|threads| {
            threads.spawn(move || {
                std::thread::sleep(life);
                drop(server);
            });
            while http::is_answered(
                &origin,
                token,
                &http::tool_call("groceries_add", adding(sent)),
            ) {
                sent += 1;
            }
        });
        // Only the request that was cut off is sent again.
        home.write("groceries_add", adding(sent));
        sent += 1;
        expect(
            &home.call("groceries_get", json!({})),
            json!({ "items": [{ "quantity": sent }] }),
        );
    }
    assert!(home.ok("audit verify").contains("intact"));
}

/// A limit on the size of files refuses writes as a full disk does, and needs no rights to set up.
#[cfg(unix)]
#[test]
fn a_disk_that_takes_no_more_loses_nothing_and_a_retry_lands_once() {
    let home = TestHome::demo();
    let mut random = fastrand::Rng::with_seed(1);
    let steps: Vec<String> = (0..10)
        .map(|_| (0..9_000).map(|_| random.alphabetic()).collect())
        .collect();
    let saving = json!({ "request_id": "r1", "edits": [{ "op": "save", "name": "Tome", "ingredients": ["1 egg"], "steps": steps }] });
    let before = home.ok("export");
    let saving = saving.to_string();
    let limited = [
        "-c",
        "trap '' XFSZ; ulimit -f 80; exec \"$@\"",
        "sh",
        env!("CARGO_BIN_EXE_steward"),
        "--now",
        TUESDAY,
    ];
    let refused = home
        .program("/bin/sh")
        .args(limited)
        .args(["call", "recipes_update", &saving])
        .output()
        .unwrap();
    assert!(
        !refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("disk"),
        "{refused:?}"
    );
    assert_eq!(home.ok("export"), before);
    expect(
        &home.call("recipes_update", serde_json::from_str(&saving).unwrap()),
        json!({ "writeApplied": true }),
    );
    assert!(home.ok("audit verify").contains("intact"));
}

#[test]
fn a_backup_replaces_a_household_whose_head_or_database_file_is_ruined() {
    for is_whole_file in [false, true] {
        let home = TestHome::demo();
        let backup = home.ok("export");
        home.file("backup.json", &backup);
        if is_whole_file {
            home.file("data/steward.db", "this is no database ".repeat(999));
        } else {
            let garbling = "UPDATE items SET body = x'02ff' WHERE sk = 'head'";
            home.database().execute(garbling, []).unwrap();
        }
        home.fails("import backup.json", "--yes");
        home.fails("export", "damaged");
        assert!(home.ok("import backup.json --yes").contains("set up again"));
        assert_eq!(home.list(), ["2 packs of blueberries"]);
    }
}

#[test]
fn a_later_format_is_called_newer_and_left_alone() {
    let home = TestHome::demo();
    home.file("backup.json", home.ok("export"));
    let raising =
        "UPDATE items SET body = CAST(x'09' || substr(body, 2) AS BLOB) WHERE sk = 'head'";
    home.database().execute(raising, []).unwrap();
    for command in ["export", "import backup.json --yes"] {
        home.fails(command, "newer");
    }
}

#[test]
fn a_restore_that_removes_thirty_adults_fits_a_transaction() {
    let home = Table::start().demo();
    home.file("backup.json", home.ok("export"));
    let adult = |number| json!({ "op": "add", "name": format!("Guest {number}"), "role": "adult" });
    home.edit("members_update", (0..26).map(adult).collect());
    home.ok("import backup.json --yes");
    let members = home.json("export")["entries"]["member"].take();
    assert_eq!(members.as_object().unwrap().len(), 4);
}
