//! Reading iCalendar (RFC 5545), as calendar programs really write it.

mod assembling;
mod blocks;
mod moments;
#[cfg(test)]
mod tests;
mod zones;

use std::collections::BTreeMap;

use super::Event;
use crate::values::{Error, Result, limits, text};
use blocks::Block;
use zones::Zones;

/// A Google calendar of twenty years has fewer.
const EVENTS_IN_A_FILE: usize = 30_000;

#[derive(Default)]
pub struct Calendar {
    /// In the order of their ids, whatever order the file had.
    pub events: Vec<Event>,
    /// The ids of events that the file has only to say that they are off.
    pub cancelled: Vec<String>,
    /// The title of each event that could not be read in full, and why.
    pub faults: Vec<(String, String)>,
    pub warnings: Vec<String>,
}

pub fn is_calendar(text: &str) -> bool {
    let start = text.trim_start().get(..15);
    start.is_some_and(|start| start.eq_ignore_ascii_case("BEGIN:VCALENDAR"))
}

/// Some programs fold a long line in the middle of a character, so lines are joined before they are decoded.
fn unfolded(bytes: &[u8]) -> String {
    let mut joined = Vec::with_capacity(bytes.len());
    for byte in bytes {
        if matches!(byte, b' ' | b'\t') && joined.pop_if(|last| *last == b'\n').is_some() {
            joined.pop_if(|last| *last == b'\r');
        } else {
            joined.push(*byte);
        }
    }
    // That finds nothing in UTF-16.
    icalendar::parser::unfold(&text::decode(&joined))
}

pub fn read(bytes: &[u8]) -> Result<Calendar> {
    let text = unfolded(bytes);
    if !is_calendar(&text) {
        return Err(Error::invalid(
            "That is not a calendar in iCalendar form. Use the file or the address that ends in .ics.",
        ));
    }
    let file = blocks::split(&text)?;
    limits::at_most(file.events.len(), EVENTS_IN_A_FILE, "events in a calendar")?;
    let zones = Zones::of(&file);
    let mut calendar = Calendar::default();
    let mut by_uid: BTreeMap<String, Vec<assembling::Piece>> = BTreeMap::new();
    for lines in &file.events {
        let block = Block::parse(lines);
        match assembling::Piece::read(&block, &zones) {
            Ok(piece) => by_uid.entry(piece.uid.clone()).or_default().push(piece),
            Err(error) => calendar
                .faults
                .push((assembling::title_of(&block), error.message)),
        }
    }
    for pieces in by_uid.into_values() {
        assembling::add_events(&mut calendar, pieces);
    }
    if let ([], Some((title, why))) = (calendar.events.as_slice(), calendar.faults.first()) {
        return Err(Error::invalid(format!(
            "I could read no event in that calendar. {title}: {why} Export it again."
        )));
    }
    calendar.events.sort_by(|one, other| one.id.cmp(&other.id));
    calendar.events.dedup_by(|one, other| one.id == other.id);
    calendar.warnings = zones.warnings();
    Ok(calendar)
}
