//! The planner function. It has no table and no secret: only the token that comes with each event.

use lambda_runtime::{LambdaEvent, service_fn};

use crate::{
    logs,
    planner::{self, Bounds, Mode, Task},
};

/// Runs `steward-planner` until Lambda stops it.
#[tokio::main(flavor = "current_thread")]
pub async fn serve_planner() -> Result<(), lambda_runtime::Error> {
    logs::start();
    let mode = Mode::from_environment()?;
    let bounds = &Bounds::from_environment()?;
    let handle = |event: LambdaEvent<Task>| async move {
        let run = planner::run(mode, bounds, &event.payload);
        Ok::<_, lambda_runtime::Error>(logs::in_request(event.context.request_id, run).await)
    };
    lambda_runtime::run(service_fn(handle)).await
}
