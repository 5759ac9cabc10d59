//! dynoxide behind a proxy that counts requests and injects the faults that dynoxide never has.

use std::sync::{Arc, Mutex};

use axum::{
    body::Bytes,
    http::{HeaderMap, StatusCode},
};

use super::{
    TestHome, Value,
    http::{self, CLIENT, RUNTIME},
    json,
};

pub enum Fault {
    /// Cancelled with `TransactionConflict`, and not applied.
    Conflict,
    /// Applied, and then answered with a 500.
    LostReply,
    /// Answered with a 500, and not applied.
    LostRequest,
    /// A batch read that misses the items whose sort keys start with this, as if it had read them
    /// just before they were written.
    Miss(&'static str),
    /// A batch read that leaves all but one key unprocessed.
    Partial,
    /// Never answered, and not applied.
    Hang,
}

type Faults = Box<dyn FnMut(&str) -> Option<Fault> + Send>;

pub struct Table {
    url: String,
    state: Arc<Mutex<(Vec<String>, Faults)>>,
}

async fn relay(
    inner: String,
    fault: Option<Fault>,
    mut headers: HeaderMap,
    body: Bytes,
) -> (StatusCode, String) {
    let broken = (
        StatusCode::INTERNAL_SERVER_ERROR,
        json!({ "__type": "InternalServerError" }).to_string(),
    );
    let mut request: Value = serde_json::from_slice(&body).unwrap();
    let mut unprocessed = None;
    match fault {
        Some(Fault::LostRequest) => return broken,
        Some(Fault::Hang) => return std::future::pending().await,
        Some(Fault::Conflict) => {
            let reasons = json!([{ "Code": "None" }, { "Code": "TransactionConflict" }]);
            let error = json!({ "__type": "com.amazonaws.dynamodb.v20120810#TransactionCanceledException", "CancellationReasons": reasons });
            return (StatusCode::BAD_REQUEST, error.to_string());
        }
        Some(Fault::Partial) => {
            unprocessed = Some(
                request["RequestItems"]["steward"]["Keys"]
                    .as_array_mut()
                    .unwrap()
                    .split_off(1),
            )
        }
        _ => {}
    }
    headers.remove("content-length");
    let reply = CLIENT
        .post(inner)
        .headers(headers)
        .body(request.to_string())
        .send()
        .await
        .unwrap();
    let status = reply.status();
    let mut reply = reply.json::<Value>().await.unwrap();
    match fault {
        Some(Fault::LostReply) => return broken,
        Some(Fault::Miss(prefix)) => reply["Responses"]["steward"]
            .as_array_mut()
            .unwrap()
            .retain(|item| !super::text(&item["sk"]["S"]).starts_with(prefix)),
        _ => {}
    }
    if let Some(keys) = unprocessed.filter(|keys| !keys.is_empty()) {
        reply["UnprocessedKeys"] = json!({ "steward": { "Keys": keys } });
    }
    (status, reply.to_string())
}

impl Table {
    pub fn start() -> Self {
        let listener = RUNTIME
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let inner = format!("http://{}", listener.local_addr().unwrap());
        RUNTIME.spawn(dynoxide::server::serve_on(
            listener,
            dynoxide::Database::memory().unwrap(),
        ));
        let state: Arc<Mutex<(Vec<String>, Faults)>> =
            Arc::new(Mutex::new((Vec::new(), Box::new(|_| None))));
        let shared = state.clone();
        let proxy = move |headers: HeaderMap, body: Bytes| {
            let operation = headers["x-amz-target"]
                .to_str()
                .unwrap()
                .rsplit('.')
                .next()
                .unwrap()
                .to_owned();
            let (seen, faults) = &mut *shared.lock().unwrap();
            let fault = faults(&operation);
            seen.push(operation);
            relay(inner.clone(), fault, headers, body)
        };
        Self {
            url: http::serve(axum::Router::new().fallback(proxy)),
            state,
        }
    }

    /// With no household yet.
    pub fn bare_home(&self) -> TestHome {
        let mut home = TestHome::bare();
        let secret = "a root secret that is long enough to be one";
        let settings = [
            ("STEWARD_TABLE", "steward"),
            ("STEWARD_SECRET", secret),
            ("AWS_ENDPOINT_URL_DYNAMODB", &self.url),
            ("AWS_REGION", "us-east-1"),
        ];
        let credentials = [
            ("AWS_ACCESS_KEY_ID", "test"),
            ("AWS_SECRET_ACCESS_KEY", "test"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
        ];
        home.env.extend(
            settings
                .into_iter()
                .chain(credentials)
                .map(|(name, value)| (name.to_owned(), value.to_owned())),
        );
        home
    }

    pub fn demo(&self) -> TestHome {
        self.bare_home().with("init --demo --create-table")
    }

    /// The operations since this was last asked.
    pub fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().0)
    }

    /// A request of the test's own to the table.
    pub fn ask(&self, operation: &str, mut input: Value) -> Value {
        input["TableName"] = "steward".into();
        let signature = "AWS4-HMAC-SHA256 Credential=test/20270309/us-east-1/dynamodb/aws4_request, SignedHeaders=host, Signature=0";
        let request = CLIENT
            .post(&self.url)
            .header("x-amz-target", format!("DynamoDB_20120810.{operation}"))
            .header("content-type", "application/x-amz-json-1.0")
            .header("x-amz-date", "20270309T000000Z")
            .header("authorization", signature)
            .body(input.to_string());
        let reply = RUNTIME.block_on(async {
            request
                .send()
                .await?
                .error_for_status()?
                .json::<Value>()
                .await
        });
        reply.unwrap()
    }

    pub fn items(&self) -> u64 {
        self.ask("Scan", json!({}))["Count"].as_u64().unwrap()
    }

    pub fn inject(&self, faults: impl FnMut(&str) -> Option<Fault> + Send + 'static) {
        self.state.lock().unwrap().1 = Box::new(faults);
    }

    /// These faults, in turn, on the next requests of one operation.
    pub fn inject_next(
        &self,
        operation: &'static str,
        faults: impl IntoIterator<Item = Fault, IntoIter: Send + 'static>,
    ) {
        let mut faults = faults.into_iter();
        self.inject(move |seen| {
            if seen == operation {
                faults.next()
            } else {
                None
            }
        });
    }
}
