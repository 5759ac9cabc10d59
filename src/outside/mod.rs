//! Clients for the world beyond the household.

pub mod devices;
pub mod fetch;
pub mod notify;
pub mod push;
pub mod services;
pub mod shop;

use std::{pin::Pin, time::Duration};

use crate::{
    foods::{
        picture::Picture,
        reading::{self, Draft},
    },
    values::{Error, Result, text},
};

const PAGE: fetch::Bounds = fetch::Bounds {
    bytes: 5 << 20,
    time: Duration::from_secs(7),
    redirects: 5,
    accept: "text/html, application/json, text/plain",
    instead: "Open the page, copy the recipe's text and paste that; or save the page and import the file.",
};

const PICTURE: fetch::Bounds = fetch::Bounds {
    accept: "image/jpeg, image/webp, image/png",
    ..PAGE
};

const FEED: fetch::Bounds = fetch::Bounds {
    accept: "text/calendar, */*",
    instead: "Use the calendar's secret or published address, which needs no sign-in.",
    ..PAGE
};

pub type FeedReader = fn(String) -> Pin<Box<dyn Future<Output = Result<Vec<u8>>> + Send>>;

/// Apple and many schools write `webcal://` for what is served over https.
pub fn calendar_feed(address: String) -> Pin<Box<dyn Future<Output = Result<Vec<u8>>> + Send>> {
    Box::pin(async move {
        let address = match address.trim().split_once("://") {
            Some((scheme, rest)) if scheme.to_lowercase().starts_with("webcal") => {
                format!("https://{rest}")
            }
            _ => address,
        };
        // The usual refusal would repeat the address, which is a secret.
        if url::Url::parse(address.trim())
            .is_ok_and(|url| url.scheme().starts_with("http") && url.username().is_empty())
        {
            return Ok(fetch::get(&address, &FEED).await?.body);
        }
        Err(Error::invalid(
            "That is not a calendar's address. Give one that starts with https or webcal, and has no user name in it.",
        ))
    })
}

pub type PageReader = fn(String) -> Pin<Box<dyn Future<Output = Result<Vec<Draft>>> + Send>>;

async fn decode(bytes: Vec<u8>) -> Result<Picture> {
    let decoding = tokio::task::spawn_blocking(move || Picture::read(&bytes));
    decoding.await.map_err(Error::internal)?
}

async fn picture(page: &str, address: &str) -> Result<Picture> {
    let whole = url::Url::parse(page.trim()).and_then(|page| page.join(address));
    let address = whole.map_or(address.to_owned(), String::from);
    decode(fetch::get(&address, &PICTURE).await?.body).await
}

/// The recipes at an address, the first with its photo. The address of a picture gives one draft, with nothing but that.
pub fn recipe_page(url: String) -> Pin<Box<dyn Future<Output = Result<Vec<Draft>>> + Send>> {
    Box::pin(async move {
        let page = fetch::get(&url, &PAGE).await?;
        if Picture::is_one(&page.body) {
            let mut draft = Draft::default();
            draft.extras.picture = Some(decode(page.body).await?);
            return Ok(vec![draft]);
        }
        let mut drafts = reading::read(&text::decode(&page.body), None)?;
        for draft in &mut drafts {
            draft.source = Some(url.clone());
        }
        if let Some(first) = drafts.first_mut()
            && let Some(address) = first.extras.picture_address.take()
        {
            first.extras.keep_picture(picture(&url, &address).await);
        }
        Ok(drafts)
    })
}
