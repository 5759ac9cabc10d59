//! What stands in for `aws/` in a build without that feature.

use std::sync::Arc;

use super::place::{Deployed, Place};
use crate::{net, store::Table, values::Result};

pub async fn find_stack(_: &mut Place, _: &str) -> Result<Deployed> {
    Err(net::built_without_aws())
}

pub async fn table(_: &Place, _: &str) -> Result<Arc<dyn Table>> {
    Err(net::built_without_aws())
}

pub async fn create_table(_: &Place, _: &str) -> Result<()> {
    Err(net::built_without_aws())
}

pub async fn change_secret(_: &Place, _: &str, _: bool) -> Result<()> {
    Err(net::built_without_aws())
}
