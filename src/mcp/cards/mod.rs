//! MCP Apps cards. Each is one page with nothing to fetch: the shared style, the shared script and
//! its own `draw`.
//!
//! To add one, name it in [`Card`], write its script here, and give it to a tool with `drawn_as`.

use base64::{Engine, engine::general_purpose::STANDARD};
use rmcp::model::{MetaObject, Resource, ResourceContents};
use serde_json::json;

use crate::tools::{Card, fields_of};

const MEDIA_TYPE: &str = "text/html;profile=mcp-app";
const STYLE: &str = concat!(include_str!("theme.css"), include_str!("card.css"));

macro_rules! script {
    ($($own:literal),+) => {
        concat!(include_str!("card.js"), $(include_str!($own)),+)
    };
}

const CARDS: &[(Card, &str, &str)] = &[
    (
        Card::Approval,
        "A change, and what it waits for",
        script!("approval.js"),
    ),
    (
        Card::Restock,
        "What the planned meals need",
        script!("restock.js"),
    ),
    (Card::List, "The shopping list", script!("list.js")),
    (Card::Meals, "Meals and recipes", script!("meals.js")),
    (Card::Dinner, "Dinner's timeline", script!("dinner.js")),
    (
        Card::Energy,
        "Draw by circuit, and a load shift",
        script!("energy.js"),
    ),
    (
        Card::Titles,
        "Films and music",
        script!("titles.js", "found.js"),
    ),
    (
        Card::Plan,
        "A routine's plan",
        script!("titles.js", "routine.js"),
    ),
    (
        Card::Decision,
        "Why a routine went as it did",
        script!("titles.js", "routine.js"),
    ),
];

pub fn uri(card: Card) -> String {
    format!("ui://steward/{card}")
}

/// Goes on a tool, and on each of its results too, since Alexa+ looks there.
pub fn pointer(card: Card) -> MetaObject {
    MetaObject(fields_of(json!({ "ui": { "resourceUri": uri(card) } })))
}

pub fn listed() -> impl Iterator<Item = Resource> {
    CARDS.iter().map(|(card, about, _)| {
        Resource::new(uri(*card), card.to_string())
            .with_description(*about)
            .with_mime_type(MEDIA_TYPE)
    })
}

pub fn read(wanted: &str) -> Option<ResourceContents> {
    let (_, title, script) = CARDS.iter().find(|(card, ..)| uri(*card) == wanted)?;
    let page = format!(
        "<!doctype html><html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <title>{title}</title><style>{STYLE}</style></head><body><main></main><script type=\"module\">{script}</script></body></html>"
    );
    Some(ResourceContents::text(page, wanted).with_mime_type(MEDIA_TYPE))
}

/// The scripts' and the style's, as a content security policy names them.
pub fn hashes() -> (String, String) {
    let hash = |text: &str| {
        format!(
            "'sha256-{}'",
            STANDARD.encode(ring::digest::digest(&ring::digest::SHA256, text.as_bytes()))
        )
    };
    (
        CARDS
            .iter()
            .map(|(.., script)| hash(script))
            .collect::<Vec<_>>()
            .join(" "),
        hash(STYLE),
    )
}
