//! Invoking the planner function.

use super::{Report, Task};
use crate::{
    net::aws::Signer,
    values::{Error, Result, text},
};

fn unreachable(cause: impl ToString) -> Error {
    Error::unavailable("The planner could not be reached. Try again, or check its function's logs.")
        .because(cause)
}

pub async fn function(name: &str, task: &Task) -> Result<Report> {
    let path = format!("/2015-03-31/functions/{name}/invocations");
    let body = serde_json::to_vec(task).map_err(Error::internal)?;
    let sent = Signer::of_function().post("LAMBDA", &path, &[], body).await;
    let reply = sent.map_err(|error| unreachable(error.cause.unwrap_or_default()))?;
    let status = reply.status();
    if !status.is_success() {
        let said = text::shorten(&reply.text().await.unwrap_or_default(), 600);
        return Err(unreachable(format_args!(
            "Lambda answered {status}: {said}"
        )));
    }
    let report = reply.json().await;
    report.map_err(|_| {
        unreachable("the function failed, or answered with something else than a report")
    })
}
