use crate::support::*;

/// A call at 2026-07-28 from a client that can ask its person.
fn call(
    home: &TestHome,
    token: &str,
    tool: &str,
    arguments: &Value,
    answer: Option<(&Value, &str)>,
) -> Value {
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": { "elicitation": {} } });
    let mut params = json!({ "name": tool, "arguments": arguments, "_meta": meta });
    if let Some((question, action)) = answer {
        params["requestState"] = question["requestState"].clone();
        params["inputResponses"] = json!({ "approval": { "action": action } });
    }
    let request = http::request(reqwest::Method::POST, home.origin(), token)
        .header("mcp-protocol-version", "2026-07-28");
    let result = http::send(
        request
            .header("mcp-method", "tools/call")
            .header("mcp-name", tool)
            .json(&http::rpc("tools/call", params)),
    )
    .json()["result"]
        .take();
    if result["resultType"] == "input_required" {
        result
    } else {
        http::check_result(tool, &result)
    }
}

#[test]
fn only_an_accept_of_the_plan_that_was_shown_runs_it_and_only_once() {
    let home = TestHome::demo();
    let clear = json!({ "edits": [{ "op": "clear" }] });
    let clearing = |token: &str, answer: Option<(&Value, &str)>| {
        call(&home, token, "groceries_update", &clear, answer)
    };
    for action in ["decline", "cancel"] {
        let question = clearing(home.token(), None);
        expect(
            &question["inputRequests"]["approval"]["params"],
            json!({ "message": "~blueberries: removed, was 2 packs" }),
        );
        expect(
            &clearing(home.token(), Some((&question, action))),
            json!({ "status": "rejected" }),
        );
        expect(
            &clearing(home.token(), Some((&question, "accept"))),
            json!({ "error": { "code": "not_pending" } }),
        );
    }
    let stale = clearing(home.token(), None);
    home.write("groceries_add", json!({ "name": "cake" }));
    expect(
        &clearing(home.token(), Some((&stale, "accept"))),
        json!({ "error": { "code": "preview_changed" } }),
    );
    let question = clearing(home.token(), None);
    expect(
        &clearing(&home.ok("token"), Some((&question, "accept"))),
        json!({ "error": { "code": "invalid" } }),
    );
    assert_eq!(home.list().len(), 2);

    expect(
        &clearing(home.token(), Some((&question, "accept"))),
        json!({ "writeApplied": true }),
    );
    home.write("groceries_add", json!({ "name": "cake" }));
    expect(
        &clearing(home.token(), Some((&question, "accept"))),
        json!({ "replayed": true, "writeApplied": false }),
    );
    assert_eq!(home.list(), ["cake"]);
}

#[test]
fn the_person_gate_fails_closed_unless_the_client_is_trusted_and_really_asks() {
    let home = TestHome::demo();
    let action =
        json!({ "action_id": crate::planner::plan(&home, "put tea on the list")["actionId"] });
    let trusted = home.ok("token --trusted");
    let needs_person = json!({ "error": { "code": "needs_person" }, "spoken": "~approve" });
    expect(
        &call(&home, home.token(), "action_confirm", &action, None),
        needs_person.clone(),
    );
    expect(
        &home.call_as(&trusted, "action_confirm", action.clone()),
        needs_person,
    );
    let question = call(&home, &trusted, "action_confirm", &action, None);
    assert_eq!(home.list().len(), 1);
    expect(
        &call(
            &home,
            &trusted,
            "action_confirm",
            &action,
            Some((&question, "accept")),
        ),
        json!({ "writeApplied": true }),
    );
    assert_eq!(home.list().len(), 2);
}
