//! `steward serve` as a service at home: connections, signals, backups and a failing disk.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    os::unix::{
        fs::{MetadataExt, PermissionsExt},
        process::CommandExt,
    },
    process::{Command, Stdio},
    time::Duration,
};

use crate::support::*;

const STEWARD: &str = env!("CARGO_BIN_EXE_steward");

fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..600 {
        if holds() {
            return;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    panic!("never: {what}");
}

#[test]
fn idle_and_half_sent_connections_stop_neither_a_call_nor_a_signal() {
    let home = TestHome::demo();
    let mut shell = home.program("/bin/sh");
    shell.args(["-c", "ulimit -n 128; exec \"$0\" serve --port 0", STEWARD]);
    let mut server = Running(
        shell
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    let said = BufReader::new(server.0.stdout.as_mut().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let origin = said
        .trim_start_matches("Steward is at ")
        .trim_end_matches("/mcp");
    let starts = [
        "",
        "GET / HTTP/1.1\r\nHo",
        "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{",
    ];
    let connect = |start: &&str| {
        let mut stream = TcpStream::connect(origin.trim_start_matches("http://")).unwrap();
        stream.write_all(start.as_bytes()).unwrap();
        stream
    };
    let _held: Vec<TcpStream> = starts.iter().cycle().take(300).map(connect).collect();
    expect(
        &http::call(origin, home.token(), "health", json!({})),
        json!({ "ok": true }),
    );

    let signal = format!("kill -TERM {}", server.0.id());
    assert!(
        Command::new("/bin/sh")
            .args(["-c", &signal])
            .status()
            .unwrap()
            .success()
    );
    eventually("the server stops", || {
        server.0.try_wait().unwrap().is_some()
    });
    assert!(server.0.wait().unwrap().success());
}

#[test]
fn a_public_address_is_shown_as_a_qr_code() {
    let home = TestHome::demo();
    let mut serve = home.command(&[
        "serve",
        "--port",
        "0",
        "--public-url",
        "https://home.example",
    ]);
    let mut server = Running(
        serve
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    let said = BufReader::new(server.0.stdout.as_mut().unwrap())
        .lines()
        .map(Result::unwrap);
    let said: Vec<String> = said
        .skip_while(|line| !line.contains("/welcome"))
        .take(2)
        .collect();
    assert!(
        said[0].starts_with("https://home.example/welcome"),
        "{said:?}"
    );
    assert_eq!(said[1], "Or scan this with a phone.");
}

#[test]
fn daily_backups_rotate_restore_and_go_with_their_household() {
    let mut home = TestHome::demo();
    home.env.insert("STEWARD_KEEP_BACKUPS".into(), "2".into());
    let folder = home.folder.path().join("data/backups/demo");
    let kept = || {
        let entries = fs::read_dir(&folder).into_iter().flatten();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names.join(" ")
    };
    for (day, files) in [
        (10, "2027-03-10.json"),
        (11, "2027-03-10.json 2027-03-11.json"),
        (12, "2027-03-11.json 2027-03-12.json"),
    ] {
        home.at(&format!("2027-03-{day}T09:00:00-08:00"));
        home.origin();
        eventually(files, || kept() == files);
        home.write("groceries_add", json!({ "name": format!("thing {day}") }));
    }
    let newest = folder.join("2027-03-12.json");
    assert_eq!(newest.metadata().unwrap().mode() & 0o777, 0o600);
    let other = TestHome::bare().with(&format!("import {} --yes", newest.display()));
    assert_eq!(
        other.list(),
        ["2 packs of blueberries", "thing 10", "thing 11"]
    );

    home.ok("delete demo --yes");
    assert_eq!(kept(), "");
}

#[test]
fn a_folder_that_cannot_be_written_is_exported_and_is_not_healthy() {
    let home = TestHome::demo();
    let before = home.ok("export");
    let data = home.folder.path().join("data");
    let set_mode = |path: &std::path::Path, mode| {
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap()
    };
    // Root may write anywhere, so it runs the program as nobody, from a place where nobody can reach it.
    let is_root = data.metadata().unwrap().uid() == 0;
    let program = home.folder.path().join("steward");
    let copied = Command::new("cp").arg(STEWARD).arg(&program).status();
    assert!(copied.unwrap().success());
    fs::read_dir(&data)
        .unwrap()
        .for_each(|entry| set_mode(&entry.unwrap().path(), 0o444));
    set_mode(&data, 0o555);
    set_mode(home.folder.path(), 0o755);
    let run = |args: &[&str]| {
        let mut command = home.program(program.to_str().unwrap());
        if is_root {
            command.uid(65_534);
        }
        String::from_utf8(command.args(args).output().unwrap().stdout).unwrap()
    };
    let (exported, health) = (run(&["export"]), run(&["call", "health"]));
    set_mode(&data, 0o700);
    assert_eq!(exported.trim(), before);
    assert!(health.contains("can't save changes"), "{health}");
}

#[test]
fn a_site_that_cannot_be_reached_is_no_server_error() {
    let home = TestHome::demo();
    let browser = browser::Browser::signed_in(&home);
    let page = browser.get("/import");
    let refused = browser.submit(
        &page,
        &["import-link"],
        &[("url", "https://recipes.example/soup")],
    );
    assert_eq!(refused.says("offline").status, 424);
    let link = json!({ "edits": [{ "op": "import", "url": "https://recipes.example/soup" }] });
    home.refused("recipes_update", link, "unavailable");
    let log = fs::read_to_string(home.folder.path().join("log")).unwrap();
    assert!(
        log.contains("unavailable")
            && !log.contains("server_error")
            && !log.contains("server error"),
        "{log}"
    );
}
