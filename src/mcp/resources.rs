//! Resources that are the household's own data. Each is what a reading tool returns, under that
//! tool's rights.

use rmcp::model::{Resource, ResourceContents};

use crate::{
    foods::picture::Jpeg,
    guard::{Caller, Fields, Guard},
    home::{household::Household, recipes::Photo},
    plan::{
        Doc,
        asker::{Asker, Toolset},
    },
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

/// A card fetches nothing itself, so it asks its host for this. The recipe's name follows, as in a form.
const PHOTO: &str = "recipe://photo?";

async fn photo(
    guard: &Guard,
    caller: &Caller,
    uri: &str,
    query: &str,
) -> Result<Option<ResourceContents>> {
    let Some((_, name)) =
        url::form_urlencoded::parse(query.as_bytes()).find(|(field, _)| field == "name")
    else {
        return Ok(None);
    };
    let small = |home: &Household| {
        let photo = Photo::of(home, &name)?.filter(|_| home.asker.may_use(Toolset::Food));
        photo
            .map(|photo| home.row::<Jpeg>(&photo.small))
            .transpose()
    };
    let jpeg = guard.read(caller, &[Doc::Photos], small).await?;
    Ok(jpeg.map(|jpeg| ResourceContents::blob(jpeg.base64(), uri).with_mime_type("image/jpeg")))
}

pub async fn read(
    guard: &Guard,
    caller: &Caller,
    wanted: &str,
) -> Result<Option<ResourceContents>> {
    if let Some(query) = wanted.strip_prefix(PHOTO) {
        return photo(guard, caller, wanted, query).await;
    }
    let Some((uri, tool, _)) = LIVE.iter().find(|(uri, ..)| *uri == wanted) else {
        return Ok(None);
    };
    let reply = Reply::from(tools::call(guard, caller, tool, Fields::new()).await).into_result()?;
    Ok(Some(
        ResourceContents::text(serde_json::Value::from(reply.fields).to_string(), *uri)
            .with_mime_type(JSON),
    ))
}
