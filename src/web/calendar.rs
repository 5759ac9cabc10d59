//! The iCalendar feed. Calendar apps send no headers, so its token is in its address, and is good
//! for nothing else.

use std::sync::Arc;

use axum::{
    extract::{Path, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use icalendar::{Calendar, Component, Event, Property};

use super::App;
use crate::{
    auth::bearer,
    home::{
        calendar::agenda::{self, When},
        household::Household,
    },
    plan::Doc,
    values::{ErrorKind, Result, dates},
};

const UTC_TIME: &str = "%Y%m%dT%H%M%SZ";

pub fn address(origin: &str, token: &str) -> String {
    format!("{origin}/calendar/{token}/steward.ics")
}

fn render(home: &Household) -> Result<String> {
    let day = |name: &str, day: jiff::civil::Date| {
        Property::new(name, day.strftime("%Y%m%d").to_string())
            .add_parameter("VALUE", "DATE")
            .done()
    };
    let mut calendar = Calendar::new();
    calendar.name(&home.settings.name);
    for agenda::Event { id, title, when } in agenda::events(home)? {
        let mut event = Event::new();
        event
            .uid(&format!("{id}@steward"))
            .summary(&title)
            .add_property("TRANSP", "TRANSPARENT");
        event.add_property(
            "DTSTAMP",
            home.now.timestamp().strftime(UTC_TIME).to_string(),
        );
        match when {
            When::Days(first, last) => event
                .append_property(day("DTSTART", first))
                .append_property(day("DTEND", dates::plus_days(last, 1))),
            When::Between(start, end) => event
                .add_property("DTSTART", start.strftime(UTC_TIME).to_string())
                .add_property("DTEND", end.strftime(UTC_TIME).to_string()),
            When::At(time) => event.add_property("DTSTART", time.strftime(UTC_TIME).to_string()),
        };
        calendar.push(event.done());
    }
    Ok(calendar.to_string())
}

pub async fn feed(State(app): State<Arc<App>>, Path(token): Path<String>) -> Response {
    let Some(caller) = bearer::open_feed(&app.guard, &token) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    match app
        .guard
        .read(
            &caller,
            &[
                Doc::Meals,
                Doc::Chores,
                Doc::Bills,
                Doc::Reminders,
                Doc::Events,
            ],
            render,
        )
        .await
    {
        Ok(calendar) => (
            [(header::CONTENT_TYPE, "text/calendar; charset=utf-8")],
            calendar,
        )
            .into_response(),
        Err(error) if error.kind == ErrorKind::Revoked => StatusCode::NOT_FOUND.into_response(),
        Err(error) => (super::page::status_of(&error), error.message).into_response(),
    }
}
