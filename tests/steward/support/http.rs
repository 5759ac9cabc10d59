//! Blocking HTTP, and the checks that every tool result in every test must pass.

use std::{
    collections::HashMap,
    sync::{LazyLock, Mutex},
};

use reqwest::{Method, RequestBuilder, header::HeaderMap};

use super::{Value, json, text};

pub static RUNTIME: LazyLock<tokio::runtime::Runtime> =
    LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());

pub static CLIENT: LazyLock<reqwest::Client> = LazyLock::new(|| {
    #[expect(deprecated, reason = "the provider that the product uses")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = rustls::ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .unwrap();
    let tls = tls
        .with_root_certificates(rustls::RootCertStore::empty())
        .with_no_client_auth();
    let builder = reqwest::Client::builder()
        .tls_backend_preconfigured(tls)
        .no_proxy()
        .pool_max_idle_per_host(0);
    builder
        .redirect(reqwest::redirect::Policy::none())
        .build()
        .unwrap()
});

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }
}

pub fn send(request: RequestBuilder) -> Reply {
    RUNTIME.block_on(async {
        let reply = request.send().await.unwrap();
        Reply {
            status: reply.status().as_u16(),
            headers: reply.headers().clone(),
            body: reply.text().await.unwrap(),
        }
    })
}

/// Serves on a free loopback port until the tests end, and returns its origin.
pub fn serve(router: axum::Router) -> String {
    let listener = RUNTIME
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    RUNTIME.spawn(
        axum::serve(
            listener,
            router.layer(axum::extract::DefaultBodyLimit::disable()),
        )
        .into_future(),
    );
    origin
}

pub fn request(method: Method, origin: &str, token: &str) -> RequestBuilder {
    CLIENT
        .request(method, format!("{origin}/mcp"))
        .bearer_auth(token)
        .header("accept", "application/json, text/event-stream")
}

pub fn mcp(origin: &str, token: &str, body: &Value) -> Reply {
    send(request(Method::POST, origin, token).json(body))
}

/// For a server that may be gone.
pub fn is_answered(origin: &str, token: &str, body: &Value) -> bool {
    RUNTIME.block_on(async {
        request(Method::POST, origin, token)
            .json(body)
            .send()
            .await
            .is_ok()
    })
}

pub fn rpc(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
}

pub fn tool_call(tool: &str, arguments: Value) -> Value {
    rpc(
        "tools/call",
        json!({ "name": tool, "arguments": arguments }),
    )
}

/// Output schemas by tool, from a household of their own so that no test's counts or faults are
/// disturbed.
static SCHEMAS: LazyLock<HashMap<String, Value>> = LazyLock::new(|| {
    let home = super::TestHome::empty();
    let tools = home
        .post(home.token(), &rpc("tools/list", json!({})))
        .json()["result"]["tools"]
        .take();
    tools
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| (text(&tool["name"]).to_owned(), tool["outputSchema"].clone()))
        .collect()
});

fn check_voice(spoken: &str) {
    static FORBIDDEN: LazyLock<regex::Regex> = LazyLock::new(|| {
        regex::Regex::new(r#"[{}\[\]`]|\ba[0-9a-f]{11}\b|\b(pv|stw)\.|\bnull\b|  "#).unwrap()
    });
    assert!(
        spoken.ends_with(['.', '?']) && spoken.len() <= 700 && !FORBIDDEN.is_match(spoken),
        "not fit to be heard: {spoken}"
    );
    assert!(
        !SCHEMAS
            .keys()
            .any(|tool| tool.contains('_') && spoken.contains(tool)),
        "names a tool: {spoken}"
    );
}

pub fn check_result(tool: &str, result: &Value) -> Value {
    static VALIDATORS: LazyLock<Mutex<HashMap<String, jsonschema::Validator>>> =
        LazyLock::new(Mutex::default);
    let data = &result["structuredContent"];
    assert_eq!(
        result["content"][0],
        json!({ "type": "text", "text": data["spoken"] }),
        "{result}"
    );
    let as_text: Value = serde_json::from_str(text(&result["content"][1]["text"])).unwrap();
    for (field, value) in data
        .as_object()
        .unwrap()
        .iter()
        .filter(|(field, _)| !["spoken", "changes"].contains(&field.as_str()))
    {
        assert_eq!(
            as_text[field], *value,
            "the second text block lacks {field}"
        );
    }
    assert_eq!(
        result["isError"] == true,
        data["error"].is_object(),
        "{result}"
    );
    check_voice(text(&data["spoken"]));
    super::voice::check_length(text(&data["spoken"]));
    let complaint = {
        let mut validators = VALIDATORS.lock().unwrap();
        let validator = validators
            .entry(tool.to_owned())
            .or_insert_with(|| jsonschema::validator_for(&SCHEMAS[tool]).unwrap());
        validator
            .validate(data)
            .err()
            .map(|error| format!("{error} at {}", error.instance_path))
    };
    assert_eq!(complaint, None, "{tool} broke its output schema");
    data.clone()
}

pub fn call(origin: &str, token: &str, tool: &str, arguments: Value) -> Value {
    let reply = mcp(origin, token, &tool_call(tool, arguments));
    assert_eq!(reply.status, 200, "{reply:?}");
    check_result(tool, &reply.json()["result"])
}
