//! Resources that are the household's own data. Each is what a reading tool returns, under that
//! tool's rights.

use rmcp::model::{Resource, ResourceContents};

use crate::{
    guard::{Caller, Fields, Guard},
    plan::asker::Asker,
    tools::{self, Reply},
    values::Result,
};

const JSON: &str = "application/json";
/// Address, tool and description.
const LIVE: &[(&str, &str, &str)] = &[
    (
        "dinner://current",
        "dinner_status",
        "The dinner that is being cooked: its steps, and when it will be ready",
    ),
    (
        "household://profile",
        "household_profile",
        "Members with their allergies, settings and policies",
    ),
];

pub fn listed(asker: &Asker) -> impl Iterator<Item = Resource> {
    let allowed = LIVE
        .iter()
        .filter(|(_, tool, _)| tools::listed(asker).any(|listed| listed.name == *tool));
    allowed.map(|(uri, tool, about)| {
        Resource::new(*uri, *tool)
            .with_description(*about)
            .with_mime_type(JSON)
    })
}

pub async fn read(
    guard: &Guard,
    caller: &Caller,
    wanted: &str,
) -> Result<Option<ResourceContents>> {
    let Some((uri, tool, _)) = LIVE.iter().find(|(uri, ..)| *uri == wanted) else {
        return Ok(None);
    };
    let reply = Reply::from(tools::call(guard, caller, tool, Fields::new()).await).into_result()?;
    Ok(Some(
        ResourceContents::text(serde_json::Value::from(reply.fields).to_string(), *uri)
            .with_mime_type(JSON),
    ))
}
