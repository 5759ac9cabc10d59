use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use reqwest::Method;

use crate::support::{
    http::{request, rpc, send, tool_call},
    *,
};

pub fn initialize(revision: &str) -> Value {
    rpc(
        "initialize",
        json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } }),
    )
}

#[test]
fn every_revision_is_served_and_any_other_gets_a_supported_one() {
    let home = TestHome::demo();
    let served = ["2025-03-26", "2025-06-18", "2025-11-25"].map(|revision| (revision, revision));
    for (asked, answered) in served
        .into_iter()
        .chain([("2024-11-05", "2025-11-25"), ("2099-01-01", "2025-11-25")])
    {
        let reply = home.post(home.token(), &initialize(asked));
        assert_eq!(
            (reply.header("content-type"), reply.header("mcp-session-id")),
            (Some("application/json"), None)
        );
        expect(
            &reply.json(),
            json!({ "result": { "protocolVersion": answered, "instructions": "~expected_token" } }),
        );
    }
}

#[test]
fn the_transport_answers_with_the_specified_status_codes() {
    let home = TestHome::demo();
    let to = |method| request(method, home.origin(), home.token());
    let post = || to(Method::POST).header("content-type", "application/json");
    let ping = rpc("ping", json!({}));
    let bare = || {
        http::CLIENT
            .post(format!(
                "{}/mcp?access_token={}",
                home.origin(),
                home.token()
            ))
            .json(&ping)
    };
    for (status, request) in [
        (200, post().json(&ping).header("origin", home.origin())),
        (
            200,
            bare()
                .bearer_auth(home.token())
                .header("accept", "application/json"),
        ),
        (
            202,
            post().json(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })),
        ),
        (400, post().body("{not json")),
        (400, post().json(&json!({ "hello": 1 }))),
        (
            400,
            post()
                .json(&ping)
                .header("mcp-protocol-version", "2024-11-05"),
        ),
        (
            400,
            post().json(&ping).header("mcp-protocol-version", "soon"),
        ),
        (
            400,
            post()
                .body(format!("{}{}", "[".repeat(100_000), "]".repeat(100_000)))
                .header("mcp-protocol-version", "2025-11-25"),
        ),
        (401, bare()),
        (
            403,
            post()
                .json(&ping)
                .header("origin", "https://attacker.example"),
        ),
        (403, post().json(&ping).header("host", "attacker.example")),
        (405, to(Method::GET)),
        (405, to(Method::DELETE)),
        (
            406,
            bare()
                .bearer_auth(home.token())
                .header("accept", "text/html"),
        ),
        (
            413,
            post().json(&tool_call(
                "groceries_add",
                json!({ "name": "x".repeat(1 << 20) }),
            )),
        ),
        (
            415,
            to(Method::POST)
                .header("content-type", "text/plain")
                .body(ping.to_string()),
        ),
    ] {
        let reply = send(request);
        assert_eq!(reply.status, status, "{reply:?}");
    }
    expect(
        &send(post().body("{not json")).json(),
        json!({ "error": { "code": -32700 } }),
    );
    home.refused(
        "groceries_add",
        json!({ "lines": (0..30).fold(json!(1), |inner, _| json!([inner])) }),
        "limit",
    );
}

#[test]
fn a_batch_is_answered_in_order_at_the_one_revision_that_has_them() {
    let home = TestHome::empty();
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let batch = json!([
        tool_call("groceries_add", json!({ "name": "tea" })),
        notification,
        7,
        initialize("2025-03-26"),
        tool_call("groceries_get", json!({}))
    ]);
    let invalid = json!({ "error": { "code": -32600 } });
    expect(
        &home.post(home.token(), &batch).json(),
        json!([{ "result": {} }, invalid, invalid, { "result": { "structuredContent": { "total": 1 } } }]),
    );
    assert_eq!(home.post(home.token(), &json!([notification])).status, 202);
    assert_eq!(home.post(home.token(), &json!([])).status, 400);
    assert_eq!(
        home.post(home.token(), &vec![batch[0].clone(); 21].into())
            .status,
        400
    );
    assert_eq!(
        send(
            request(Method::POST, home.origin(), home.token())
                .header("mcp-protocol-version", "2025-06-18")
                .json(&batch)
        )
        .status,
        400
    );
    assert_eq!(home.list(), ["tea"]);
}

#[test]
fn a_batch_shares_one_budget_and_says_which_calls_were_not_made() {
    let home = TestHome::demo();
    let lists: Vec<Value> = (0..19)
        .map(|id| json!({ "jsonrpc": "2.0", "id": id, "method": "tools/list" }))
        .collect();
    let adding = http::tool_call("groceries_add", json!({ "name": "quince" }));
    let replies = home
        .post(home.token(), &[lists, vec![adding]].concat().into())
        .json();
    assert!(replies[0]["result"]["tools"].as_array().unwrap().len() > 50);
    expect(
        &replies[19]["result"]["structuredContent"],
        json!({ "error": { "code": "limit" } }),
    );
    assert!(!home.list().concat().contains("quince"));
}

#[test]
fn a_revoked_or_expired_token_gets_401_whatever_it_asks() {
    let mut home = TestHome::demo();
    let revoked = home.ok("token --label kitchen");
    let brief = home.ok("token --expires 1h");
    assert!(home.ok("token list").starts_with("1  kitchen: full"));
    home.ok("token revoke 1");
    assert_eq!(home.post(&brief, &rpc("ping", json!({}))).status, 200);
    home.at("2027-03-09T18:00:00-08:00");
    let calls = [
        ("groceries_get", json!({})),
        ("groceries_add", json!({ "name": "tea" })),
        ("groceries_add", json!({ "dry_run": 1 })),
        ("nothing", json!({})),
    ];
    for body in calls
        .map(|(tool, arguments)| tool_call(tool, arguments))
        .into_iter()
        .chain([rpc("tools/list", json!({})), initialize("2025-06-18")])
    {
        assert_eq!(
            [&revoked, &brief].map(|token| home.post(token, &body).status),
            [401, 401],
            "{body}"
        );
    }
    assert_eq!(home.list().len(), 1);
}

#[test]
fn logs_are_json_with_no_secrets_and_no_household_text() {
    let mut home = TestHome::demo();
    home.env.insert("STEWARD_LOG".into(), "trace".into());
    home.write(
        "groceries_add",
        json!({ "name": "marmalade", "member": "Noor" }),
    );
    home.call("groceries_add", json!({ "marmalade": 1 }));
    home.post(home.token(), &tool_call("marmalade", json!({})));
    let log = std::fs::read_to_string(home.folder.path().join("log")).unwrap();
    let lines: Vec<Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .filter(|line: &Value| line["message"] != "work")
        .collect();
    expect(
        &lines.into(),
        json!([{ "tool": "groceries_add", "status": "executed" }, { "code": "invalid" }, { "code": "not_found" }]),
    );
    assert!(
        !["marmalade", "Noor", home.token()]
            .iter()
            .any(|private| log.contains(private)),
        "{log}"
    );
}

#[test]
fn stdio_serves_the_same_tools_behind_the_same_gates() {
    let home = TestHome::demo();
    let mut server = Running(
        home.command(&["stdio"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    let mut input = server.0.stdin.take().unwrap();
    let mut output = BufReader::new(server.0.stdout.take().unwrap()).lines();
    writeln!(input, "{}", initialize("2025-06-18")).unwrap();
    assert!(output.next().unwrap().unwrap().contains("serverInfo"));
    writeln!(
        input,
        "{}\n{}",
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        tool_call("restock_for_meals", json!({}))
    )
    .unwrap();
    assert!(output.next().unwrap().unwrap().contains("preview_required"));
}

#[test]
fn the_demo_runs_the_main_job_and_leaves_nothing_behind() {
    let home = TestHome::bare();
    let story = home.ok("demo");
    assert!(
        story.contains("The list has 7 things")
            && story.contains("replayed: true")
            && story.contains("intact"),
        "{story}"
    );
    home.fails("export", "no household");
}

#[test]
fn a_client_that_reads_only_text_blocks_restocks_confirms_and_recovers_from_a_stale_preview() {
    let home = TestHome::demo();
    let call = |tool: &str, arguments: Value| -> Value {
        let reply = home
            .post(home.token(), &http::tool_call(tool, arguments))
            .json();
        serde_json::from_str(text(&reply["result"]["content"][1]["text"])).unwrap()
    };
    let preview = call("restock_for_meals", json!({ "dry_run": true }));
    call(
        "groceries_add",
        json!({ "name": "chicken thighs", "quantity": 4 }),
    );
    let stale = call(
        "restock_for_meals",
        json!({ "expected_token": preview["previewToken"] }),
    );
    expect(&stale, json!({ "error": { "code": "preview_changed" } }));
    let restocked = call(
        "restock_for_meals",
        json!({ "expected_token": stale["previewToken"] }),
    );
    expect(
        &restocked,
        json!({ "writeApplied": true, "changes": stale["changes"] }),
    );
    assert!(home.list().iter().any(|line| line.contains("flank steak")));

    let waiting = call("groceries_update", json!({ "edits": [{ "op": "clear" }] }));
    expect(
        &call(
            "action_confirm",
            json!({ "action_id": waiting["actionId"] }),
        ),
        json!({ "status": "executed" }),
    );
    assert_eq!(home.list(), [""; 0]);
}
