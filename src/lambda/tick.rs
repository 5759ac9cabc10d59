//! The scheduled function.

use lambda_runtime::{LambdaEvent, service_fn};

use crate::logs;

/// Runs `steward-tick` until Lambda stops it.
#[tokio::main(flavor = "current_thread")]
pub async fn serve_tick() -> Result<(), lambda_runtime::Error> {
    logs::start();
    let guard = &super::guard().await?;
    let handle = |_: LambdaEvent<serde::de::IgnoredAny>| async move {
        Ok::<_, lambda_runtime::Error>(crate::jobs::tick(guard).await?)
    };
    lambda_runtime::run(service_fn(handle)).await
}
