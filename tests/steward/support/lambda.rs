//! A local Lambda Runtime API, which hands one function's real binary its events.

use std::{process::Stdio, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    routing::{get, post},
};
use tokio::sync::{Mutex, mpsc};

use super::{
    Running, TestHome, Value,
    http::{self, RUNTIME},
};

pub struct Function {
    events: mpsc::UnboundedSender<Value>,
    replies: Mutex<mpsc::UnboundedReceiver<Value>>,
    _process: Running,
}

impl Function {
    pub fn start(home: &TestHome, binary: &str) -> Self {
        let ((events, waiting), (answer, replies)) = (
            mpsc::unbounded_channel::<Value>(),
            mpsc::unbounded_channel(),
        );
        let waiting = Arc::new(Mutex::new(waiting));
        let next = move || async move {
            let headers = [
                ("lambda-runtime-aws-request-id", "1"),
                ("lambda-runtime-deadline-ms", "99999999999999"),
            ];
            (headers, Json(waiting.lock().await.recv().await))
        };
        let done = move |body: String| async move {
            answer.send(serde_json::from_str(&body).unwrap()).unwrap()
        };
        let api = Router::new()
            .route("/2018-06-01/runtime/invocation/next", get(next))
            .route("/2018-06-01/runtime/invocation/1/{outcome}", post(done));
        let mut command = home.program(binary);
        command
            .env(
                "AWS_LAMBDA_RUNTIME_API",
                http::serve(api).trim_start_matches("http://"),
            )
            .stderr(Stdio::null());
        command.envs([
            ("AWS_LAMBDA_FUNCTION_NAME", "test"),
            ("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "256"),
            ("AWS_LAMBDA_FUNCTION_VERSION", "1"),
        ]);
        Self {
            events,
            replies: Mutex::new(replies),
            _process: Running(command.spawn().unwrap()),
        }
    }

    pub async fn answer(&self, event: Value) -> Value {
        let mut replies = self.replies.lock().await;
        self.events.send(event).unwrap();
        tokio::time::timeout(Duration::from_secs(60), replies.recv())
            .await
            .unwrap()
            .unwrap()
    }

    pub fn invoke(&self, event: Value) -> Value {
        RUNTIME.block_on(self.answer(event))
    }
}

pub fn url_event(token: &str) -> Value {
    serde_json::from_str(
        &include_str!("../../../fixtures/events/function-url.json").replace("TOKEN", token),
    )
    .unwrap()
}
