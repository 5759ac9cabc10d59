//! A recipe's photo: showing it, and taking a new one.

use axum::{
    extract::Path,
    http::header,
    response::{IntoResponse, Response},
};

use super::prelude::*;
use crate::{
    foods::picture::{Jpeg, Picture},
    guard::scratch::UPLOADS,
    home::recipes::{Photo, photos::Taking},
    values::hash,
    web::{
        console::{art, submit::Upload},
        page::DeadEnd,
    },
};

pub static TAKE: Form = Form::own("recipe-photo", |visit, typed, _| {
    Box::pin(take(visit, typed))
});

#[derive(Clone, Copy)]
pub enum Size {
    Small,
    Large,
}

/// The recipe's photo, or else a plate that is drawn from its foods.
pub fn or_drawing(home: &Household, name: &str, foods: &[String], size: Size) -> Result<Markup> {
    let row = Photo::of(home, name)?.map(|photo| match size {
        Size::Small => photo.small,
        Size::Large => photo.large,
    });
    Ok(match row {
        Some(row) => html! { img.dish src={ "/photos/" (row) } alt="" loading="lazy"; },
        None => art::dish(name, foods),
    })
}

/// A row never changes, so a browser may keep it.
pub async fn serve(visit: Visit, Path(row): Path<String>) -> Result<Response, DeadEnd> {
    let missing = || Error::not_found("There is no such photo. Reload the page.");
    if row.len() > 64 || !row.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Err(missing().into());
    }
    let stored = visit
        .read(&[], |home| home.row_unless_lost::<serde_json::Value>(&row))
        .await?;
    let jpeg = stored.and_then(|stored| serde_json::from_value::<Jpeg>(stored).ok());
    let headers = [
        (header::CONTENT_TYPE, "image/jpeg"),
        (header::CACHE_CONTROL, "private, max-age=2592000, immutable"),
    ];
    Ok((headers, jpeg.ok_or_else(missing)?.bytes()?).into_response())
}

/// Shrinks an upload and keeps it, as [`super::import::keep`] does a file.
pub async fn keep(visit: &Visit, (name, bytes): Upload) -> Checked<String> {
    if name.is_empty() {
        return Err(Fault::at("file", Error::invalid("Choose a picture first.")));
    }
    let id = hash::fingerprint(&bytes);
    let reading = tokio::task::spawn_blocking(move || Picture::read(&bytes));
    let picture = reading
        .await
        .map_err(Error::internal)?
        .map_err(|error| Fault::at("file", error))?;
    UPLOADS
        .keep(visit.guard(), &visit.caller, &id, &picture)
        .await?;
    Ok(id)
}

async fn take(visit: &Visit, typed: &Typed) -> Checked<Posted> {
    let mut taking = Taking {
        recipe: typed.needed_name("name")?,
        picture: None,
    };
    if typed.raw("op") != "remove" {
        let kept = UPLOADS
            .kept(visit.guard(), &visit.caller, typed.raw("upload"))
            .await?;
        let gone = || {
            Fault::at(
                "file",
                Error::invalid("I no longer have that picture. Choose it again."),
            )
        };
        taking.picture = Some(kept.ok_or_else(gone)?);
    }
    Ok(Posted::Call(Call::new(handles::PHOTO, taking)))
}

pub fn forms(visit: &Visit, home: &Household, name: &str) -> Result<Markup> {
    let form = visit.form(&TAKE, "").with("name", name);
    let has_one = Photo::of(home, name)?.is_some();
    Ok(html! {
        @if visit.is_adult() {
            details.adder.faint open[form.draft.is_some()] {
                summary id={ (form.id) "-open" } { (Icon::Plus) (if has_one { "Change the photo" } else { "Add a photo" }) }
                (form.around_upload(html! {
                    (form.field(Kind::Picture, "file", "Take or choose a photo").hint("It is made smaller, and loses where it was taken.").needed())
                    .buttons { (form.submit("Save the photo")) }
                }))
                @if has_one { (visit.form(&TAKE, "remove").with("name", name).with("op", "remove").button("danger", "Remove the photo", name)) }
            }
        }
    })
}
