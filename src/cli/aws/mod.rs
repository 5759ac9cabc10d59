//! The command line's way to a table or a stack on AWS.

mod rotation;
mod stack;

use std::{fs, sync::Arc};

use super::place::{Deployed, Place};
use crate::{
    net::{self, aws::Signer},
    store::{
        Table,
        dynamo::{Dynamo, Pace},
    },
    values::Result,
    web::site,
};
pub use rotation::change_secret;
use stack::Stack;

async fn signer(place: &Place) -> Result<Signer> {
    Signer::of(net::aws::config(place.region.as_deref()).await?).await
}

/// Where `sam deploy --guided` has noted that it put the stack.
fn region_in_sam_config(stack: &str) -> Option<String> {
    let config: toml::Table = fs::read_to_string("samconfig.toml").ok()?.parse().ok()?;
    config.values().find_map(|environment| {
        let setting = |name: &str| {
            let of_command = |command| {
                environment
                    .get(command)?
                    .get("parameters")?
                    .get(name)?
                    .as_str()
            };
            of_command("deploy").or_else(|| of_command("global"))
        };
        setting("region")
            .filter(|_| setting("stack_name") == Some(stack))
            .map(str::to_owned)
    })
}

/// Also settles the place's region.
pub async fn find_stack(place: &mut Place, name: &str) -> Result<Deployed> {
    let in_arn = name
        .strip_prefix("arn:")
        .and_then(|arn| arn.split(':').nth(2));
    place.region = place
        .region
        .take()
        .or(in_arn.map(str::to_owned))
        .or_else(|| region_in_sam_config(name));
    let stack = Stack::describe(signer(place).await?, name).await?;
    Ok(Deployed {
        name: name.to_owned(),
        table: stack.output("TableName")?.to_owned(),
        origin: site::origin_text(&site::parse_origin(stack.output("Endpoint")?)?),
        keys: stack.keys().await?,
        is_table_protected: stack.parameter("DeletionProtection") == Some("true"),
    })
}

async fn dynamo(place: &Place, name: &str) -> Result<Dynamo> {
    // This waits for a slow credential helper, and says what is missing before a request would.
    signer(place).await?;
    let pace = if place.is_serving {
        Pace::Prompt
    } else {
        Pace::Patient
    };
    Ok(Dynamo::new(
        net::aws::config(place.region.as_deref()).await?,
        name,
        pace,
    ))
}

pub async fn table(place: &Place, name: &str) -> Result<Arc<dyn Table>> {
    Ok(Arc::new(dynamo(place, name).await?))
}

pub async fn create_table(place: &Place, name: &str) -> Result<()> {
    dynamo(place, name).await?.create().await
}
