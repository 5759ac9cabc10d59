//! The scheduled function.

use lambda_runtime::{LambdaEvent, service_fn};

use crate::logs;

/// Runs `steward-tick` until Lambda stops it.
#[tokio::main(flavor = "current_thread")]
pub async fn serve_tick() -> Result<(), lambda_runtime::Error> {
    logs::start();
    let guard = &super::guard().await?;
    let handle = |event: LambdaEvent<serde::de::IgnoredAny>| async move {
        let tally = logs::in_request(event.context.request_id, crate::jobs::tick(guard)).await?;
        Ok::<_, lambda_runtime::Error>(tally)
    };
    lambda_runtime::run(service_fn(handle)).await
}
