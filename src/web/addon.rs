//! The Alexa+ add-on's manifest, and its pictures, which the store fetches from the endpoint
//! itself.

use axum::{Router, http::header, routing::get};

pub const MANIFEST: &str = include_str!("../../infra/addon-package/addon.json");

macro_rules! pictures {
    ($($name:literal),*) => { [$((concat!("/assets/", $name), include_bytes!(concat!("../../infra/addon-package/assets/", $name)).as_slice())),*] };
}

pub fn pictures<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let pictures = pictures![
        "icon-64.png",
        "icon-72.png",
        "icon-88.png",
        "icon-126.png",
        "icon-180.png",
        "icon-241.png",
        "carousel.png"
    ];
    let headers = [
        (header::CONTENT_TYPE, "image/png"),
        (header::CACHE_CONTROL, "public, max-age=86400"),
    ];
    pictures
        .into_iter()
        .fold(Router::new(), |router, (path, bytes)| {
            router.route(path, get((headers.clone(), bytes)))
        })
}
