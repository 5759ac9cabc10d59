//! Clients for the world beyond the household.

pub mod devices;
pub mod fetch;
pub mod notify;
pub mod services;
pub mod shop;

use std::{pin::Pin, time::Duration};

use crate::{
    foods::reading::{self, Draft},
    values::{Result, text},
};

const PAGE: fetch::Bounds = fetch::Bounds {
    bytes: 5 << 20,
    time: Duration::from_secs(7),
    redirects: 5,
    accept: "text/html, application/json, text/plain",
};

pub type PageReader = fn(String) -> Pin<Box<dyn Future<Output = Result<Vec<Draft>>> + Send>>;

/// The recipes at an address.
pub fn recipe_page(url: String) -> Pin<Box<dyn Future<Output = Result<Vec<Draft>>> + Send>> {
    Box::pin(async move {
        let page = fetch::get(&url, &PAGE).await?;

        let drafts = reading::read(&text::decode(&page.body), None)?;
        Ok(drafts
            .into_iter()
            .map(|draft| Draft {
                source: Some(url.clone()),
                ..draft
            })
            .collect())
    })
}
