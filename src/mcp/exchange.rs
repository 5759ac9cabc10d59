//! One POST to the endpoint: the limits, batches and older clients' habits that rmcp leaves out,
//! then rmcp itself.

use std::sync::Arc;

use axum::{
    Json,
    body::{Body, Bytes},
    http::{HeaderValue, Request, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use rmcp::transport::{
    StreamableHttpServerConfig, StreamableHttpService,
    streamable_http_server::session::never::NeverSessionManager,
};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};

use super::{
    Access, Handler,
    handler::{REVISIONS, result_of},
    tool_list,
};
use crate::{
    guard::budget::Budget,
    plan::asker::Asker,
    values::{Error, ErrorKind, limits, work},
};

const VERSION_HEADER: &str = "mcp-protocol-version";
/// The revision of a request that names none, and the only one with batches.
pub const FIRST_REVISION: &str = "2025-03-26";
/// What the service tier gets 401 for, which is how a platform learns to start account linking.
const HOUSEHOLD_METHODS: [&str; 5] = [
    "tools/call",
    "resources/read",
    "resources/subscribe",
    "prompts/get",
    "completion/complete",
];
/// The cards and the skill are the same for every household, and Alexa+ reads them before any link.
const STATIC_SCHEMES: [&str; 2] = ["ui://", "skill://"];
/// So the budget of work also bounds the size of a batch's reply.
const REPLY_BYTES_IN_A_UNIT: u64 = 12;
const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const INTERNAL_ERROR: i32 = -32603;

/// The caller must be answered with 401.
pub struct Unauthorized;

/// Enough of a message to route it. Raw values are skipped without recursion, however deep they go.
#[derive(Deserialize)]
struct Outline<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    method: Option<String>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct ResourceParams {
    uri: String,
}

impl<'a> Outline<'a> {
    fn of(message: &'a RawValue) -> Option<Self> {
        message
            .get()
            .starts_with('{')
            .then(|| serde_json::from_str(message.get()).ok())?
    }

    fn is(&self, method: &str) -> bool {
        self.method.as_deref() == Some(method)
    }

    fn reads_a_static_resource(&self) -> bool {
        let Some(params) = self.params.filter(|_| self.is("resources/read")) else {
            return false;
        };
        let Ok(ResourceParams { uri }) = serde_json::from_str(params.get()) else {
            return false;
        };
        STATIC_SCHEMES.iter().any(|scheme| uri.starts_with(scheme))
    }

    fn is_for_a_household(&self) -> bool {
        HOUSEHOLD_METHODS.iter().any(|method| self.is(method)) && !self.reads_a_static_resource()
    }

    fn id(&self) -> Value {
        self.id
            .and_then(|id| serde_json::from_str(id.get()).ok())
            .filter(|id: &Value| id.is_string() || id.is_number())
            .unwrap_or_default()
    }
}

fn failure(id: Value, code: i32, error: &Error) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": error.message, "data": { "code": error.code } } })
}

/// A refusal of the whole request, in JSON-RPC's form.
pub fn refusal(status: StatusCode, error: &Error) -> Response {
    crate::logs::note_cause(error);
    let code = if status.is_server_error() {
        INTERNAL_ERROR
    } else {
        INVALID_REQUEST
    };
    (status, Json(failure(Value::Null, code, error))).into_response()
}

fn depth(json: &str) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
    let mut in_string = false;
    let mut is_escaped = false;
    for byte in json.bytes() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// The revision that a request speaks: its header's, else the one that it asks to initialize with.
pub fn revision(parts: &Parts, body: &[u8]) -> String {
    let asked = || {
        Some(
            serde_json::from_slice::<Value>(body)
                .ok()?
                .pointer("/params/protocolVersion")?
                .as_str()?
                .to_owned(),
        )
    };
    let stated = parts
        .headers
        .get(VERSION_HEADER)
        .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
    stated
        .or_else(asked)
        .unwrap_or_else(|| FIRST_REVISION.to_owned())
}

pub async fn post(
    mut handler: Handler,
    mut parts: Parts,
    body: Bytes,
) -> Result<Response, Unauthorized> {
    let header = |name| {
        parts
            .headers
            .get_all(name)
            .iter()
            .filter_map(|value| value.to_str().ok())
            .collect::<String>()
            .to_lowercase()
    };
    let accept = header(header::ACCEPT);
    if !(accept.is_empty()
        || ["application/json", "application/*", "*/*"]
            .iter()
            .any(|kind| accept.contains(kind)))
    {
        return Ok(refusal(
            StatusCode::NOT_ACCEPTABLE,
            &Error::invalid("Steward answers in JSON. Accept application/json."),
        ));
    }
    if !header(header::CONTENT_TYPE).starts_with("application/json") {
        return Ok(refusal(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            &Error::invalid("Send the request as application/json."),
        ));
    }
    // Replies are never streams, so a client that accepts only JSON is served too.
    parts.headers.insert(
        header::ACCEPT,
        HeaderValue::from_static("application/json, text/event-stream"),
    );
    let Ok(whole) = serde_json::from_slice::<&RawValue>(&body) else {
        let error = Error::invalid("The request is not valid JSON. Check it and send it again.");
        return Ok((
            StatusCode::BAD_REQUEST,
            Json(failure(Value::Null, PARSE_ERROR, &error)),
        )
            .into_response());
    };
    let batch = serde_json::from_str::<Vec<&RawValue>>(whole.get()).ok();
    let is_tool_call =
        batch.is_none() && Outline::of(whole).is_some_and(|outline| outline.is("tools/call"));
    let is_for_a_household = |message: &&RawValue| {
        Outline::of(message).is_some_and(|outline| outline.is_for_a_household())
    };
    if matches!(handler.access, Access::Service)
        && batch
            .as_deref()
            .unwrap_or(&[whole])
            .iter()
            .any(is_for_a_household)
    {
        return Err(Unauthorized);
    }
    if let (Access::User(caller), false) = (&handler.access, is_tool_call) {
        match handler.guard.admit(caller, &[]).await {
            Err(error) if error.kind == ErrorKind::Revoked => return Err(Unauthorized),
            Err(error) => return Ok(refusal(StatusCode::SERVICE_UNAVAILABLE, &error)),
            Ok(_) => {}
        }
    }
    let budget = Budget::default();
    handler.http_budget = Some(budget.clone());
    let response = match batch {
        Some(messages) => answer_batch(&handler, &parts, &messages, &budget).await,
        None => answer(&handler, &parts, whole).await,
    };
    tracing::debug!(units = budget.spent(), "work");
    if handler.was_revoked() {
        Err(Unauthorized)
    } else {
        Ok(response)
    }
}

async fn answer(handler: &Handler, parts: &Parts, message: &RawValue) -> Response {
    let Some(outline) = Outline::of(message) else {
        return refusal(
            StatusCode::BAD_REQUEST,
            &Error::invalid("That is not a JSON-RPC message. Send an object with a method."),
        );
    };
    let bad_request = |error: &Error| {
        (
            StatusCode::BAD_REQUEST,
            Json(failure(outline.id(), INVALID_REQUEST, error)),
        )
            .into_response()
    };
    if let Err(error) = limits::at_most(
        depth(message.get()),
        limits::JSON_DEPTH,
        "levels of nesting in a request",
    ) {
        if !outline.is("tools/call") {
            return bad_request(&error);
        }
        return Json(
            json!({ "jsonrpc": "2.0", "id": outline.id(), "result": result_of(error.into()) }),
        )
        .into_response();
    }
    // A request that names its revision in `_meta` gets rmcp's own answer, which lists the
    // supported ones too.
    let is_unserved = parts
        .headers
        .get(VERSION_HEADER)
        .is_some_and(|stated| REVISIONS.iter().all(|served| served.as_str() != stated));
    if is_unserved
        && !message
            .get()
            .contains("io.modelcontextprotocol/protocolVersion")
        && !outline.is("initialize")
    {
        let served: Vec<&str> = REVISIONS.iter().map(|revision| revision.as_str()).collect();
        return bad_request(&Error::invalid(format!(
            "That protocol revision is not served. Use one of {}.",
            served.join(", ")
        )));
    }
    // Hosts and origins have been checked already, for every route alike.
    let config = (StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true))
    .with_max_request_body_bytes(limits::REQUEST_BYTES)
    .disable_allowed_hosts();
    let served = handler.clone();
    let service = StreamableHttpService::new(
        move || Ok(served.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let response = service
        .handle(Request::from_parts(
            parts.clone(),
            Body::from(message.get().to_owned()),
        ))
        .await;
    // The media type was checked above, so this is how rmcp says that the JSON is no message that
    // it knows.
    if response.status() == StatusCode::UNSUPPORTED_MEDIA_TYPE {
        return bad_request(&Error::invalid(
            "That is not a valid JSON-RPC request. Check its version, id, method and params.",
        ));
    }
    let response = response.map(Body::new);
    if outline.is("tools/list") {
        return with_tools(response, &handler.asker()).await;
    }
    response
}

async fn with_tools(response: Response, asker: &Asker) -> Response {
    let (mut parts, body) = response.into_parts();
    let empty = axum::body::to_bytes(body, usize::MAX)
        .await
        .unwrap_or_default();
    let filled = tool_list::filled(&String::from_utf8_lossy(&empty), asker);
    parts.headers.remove(header::CONTENT_LENGTH);
    Response::from_parts(parts, filled.into())
}

async fn answer_batch(
    handler: &Handler,
    parts: &Parts,
    messages: &[&RawValue],
    budget: &Budget,
) -> Response {
    let checked = match messages.len() {
        _ if revision(parts, b"") != FIRST_REVISION => Err(Error::invalid(
            "Only revision 2025-03-26 has batches. Send one message at a time.",
        )),
        0 => Err(Error::invalid(
            "The batch is empty. Send at least one message.",
        )),
        count => limits::at_most(count, limits::BATCH_CALLS, "calls in a batch"),
    };
    if let Err(error) = checked {
        return refusal(StatusCode::BAD_REQUEST, &error);
    }
    let mut replies = Vec::new();
    for message in messages {
        let outline = Outline::of(message);
        let id = outline.as_ref().map(Outline::id).unwrap_or_default();
        let is = |method| outline.as_ref().is_some_and(|outline| outline.is(method));
        if budget.is_used_up() && !id.is_null() {
            let error = work::too_much().within("This call was not made");
            replies.push(match is("tools/call") {
                true => json!({ "jsonrpc": "2.0", "id": id, "result": result_of(error.into()) }),
                false => failure(id, INVALID_REQUEST, &error),
            });
            continue;
        }
        if is("initialize") {
            replies.push(failure(
                id,
                INVALID_REQUEST,
                &Error::invalid("Initializing cannot be part of a batch. Send it by itself."),
            ));
            continue;
        }
        let response = answer(handler, parts, message).await;
        if response.status() != StatusCode::ACCEPTED {
            let body = axum::body::to_bytes(response.into_body(), usize::MAX)
                .await
                .unwrap_or_default();
            budget.spend(body.len() as u64 / REPLY_BYTES_IN_A_UNIT);
            let plain_text = |_| {
                failure(
                    id,
                    INVALID_REQUEST,
                    &Error::invalid(String::from_utf8_lossy(&body)),
                )
            };
            replies.push(serde_json::from_slice(&body).unwrap_or_else(plain_text));
        }
    }
    if replies.is_empty() {
        StatusCode::ACCEPTED.into_response()
    } else {
        Json(replies).into_response()
    }
}
