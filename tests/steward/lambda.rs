use crate::support::{lambda::*, table::Table, *};

const MCP: &str = env!("CARGO_BIN_EXE_steward-mcp");

#[test]
fn the_function_reads_nothing_at_start_and_answers_a_function_url_event() {
    let table = Table::start();
    let home = table.demo();
    let event = url_event(home.token());
    table.requests();
    let function = Function::start(&home, MCP);
    let reply = function.invoke(event.clone());
    expect(
        &reply,
        json!({ "statusCode": 200, "body": "~You have 12 eggs." }),
    );
    assert_eq!(table.requests(), ["BatchGetItem"]);

    let mut rebound = event;
    rebound["headers"]["host"] = "attacker.example".into();
    expect(&function.invoke(rebound), json!({ "statusCode": 403 }));
    expect(
        &function.invoke(url_event("forged")),
        json!({ "statusCode": 401 }),
    );
}

#[test]
fn without_a_good_secret_every_request_gets_503() {
    let mut home = Table::start().demo();
    let token = home.token().to_owned();
    for secret in ["", "too short"] {
        home.env.insert("STEWARD_SECRET".into(), secret.into());
        expect(
            &Function::start(&home, MCP).invoke(url_event(&token)),
            json!({ "statusCode": 503, "body": "~secret" }),
        );
        assert_eq!(
            http::mcp(
                &home.start_server().origin,
                &token,
                &http::rpc("tools/list", json!({}))
            )
            .status,
            503
        );
    }
}
