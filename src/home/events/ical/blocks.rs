//! Cutting a file into its events and time zones. Each is parsed alone, so a bad one loses no other.

use icalendar::parser::{self, Property};

use crate::values::{Error, Result};

/// The rest, such as descriptions and guests, is never read or kept.
const WANTED: [&str; 16] = [
    "DTEND",
    "DTSTART",
    "DURATION",
    "EXDATE",
    "EXRULE",
    "LOCATION",
    "RDATE",
    "RECURRENCE-ID",
    "RRULE",
    "SEQUENCE",
    "STATUS",
    "SUMMARY",
    "TZID",
    "TZOFFSETTO",
    "UID",
    "X-WR-TIMEZONE",
];

pub type Lines<'a> = Vec<&'a str>;

#[derive(Default)]
pub struct ZoneLines<'a> {
    pub own: Lines<'a>,
    pub standard: Vec<Lines<'a>>,
    pub daylight: Vec<Lines<'a>>,
}

#[derive(Default)]
pub struct File<'a> {
    pub own: Lines<'a>,
    pub events: Vec<Lines<'a>>,
    pub zones: Vec<ZoneLines<'a>>,
}

impl<'a> File<'a> {
    fn begin(&mut self, component: &str) {
        match (component, self.zones.last_mut()) {
            ("VEVENT", _) => self.events.push(Lines::new()),
            ("VTIMEZONE", _) => self.zones.push(ZoneLines::default()),
            ("STANDARD", Some(zone)) => zone.standard.push(Lines::new()),
            ("DAYLIGHT", Some(zone)) => zone.daylight.push(Lines::new()),
            _ => {}
        }
    }

    fn lines_of(&mut self, component: &str) -> Option<&mut Lines<'a>> {
        match component {
            "VCALENDAR" => Some(&mut self.own),
            "VEVENT" => self.events.last_mut(),
            "VTIMEZONE" => Some(&mut self.zones.last_mut()?.own),
            "STANDARD" => self.zones.last_mut()?.standard.last_mut(),
            "DAYLIGHT" => self.zones.last_mut()?.daylight.last_mut(),
            _ => None,
        }
    }
}

pub fn split(text: &str) -> Result<File<'_>> {
    let mut file = File::default();
    // Nothing that is wanted lies deeper than an event's alarm or a zone's season.
    let (mut inner, mut outer) = (String::new(), String::new());
    let mut is_whole = false;
    for line in text.split(['\r', '\n']).map(str::trim) {
        let (name, value) = line.split_once([':', ';']).unwrap_or_default();
        if name.eq_ignore_ascii_case("BEGIN") {
            outer = std::mem::replace(&mut inner, value.to_uppercase());
            file.begin(&inner);
            is_whole = false;
        } else if name.eq_ignore_ascii_case("END") {
            inner = std::mem::take(&mut outer);
            is_whole = value.eq_ignore_ascii_case("VCALENDAR");
        } else if WANTED
            .iter()
            .any(|wanted| name.eq_ignore_ascii_case(wanted))
            && let Some(lines) = file.lines_of(&inner)
        {
            lines.push(line);
        }
    }
    // Half of a feed must not replace the whole of its last copy.
    if !is_whole {
        return Err(Error::invalid(
            "That calendar is cut short. Export it again.",
        ));
    }
    Ok(file)
}

/// One property, with the two parameters that matter.
pub struct Field {
    name: String,
    pub value: String,
    pub zone: Option<String>,
    pub is_onward: bool,
}

impl Field {
    fn of(property: &Property) -> Self {
        let parameter = |name: &str| {
            let mut all = property.params.iter();
            let found = all.find(|parameter| parameter.key.as_str().eq_ignore_ascii_case(name))?;
            Some(found.val.as_ref()?.as_str().trim_matches('"').to_owned())
        };
        Self {
            name: property.name.as_str().to_uppercase(),
            value: property.val.as_str().trim().to_owned(),
            zone: parameter("TZID"),
            is_onward: parameter("RANGE")
                .is_some_and(|range| range.eq_ignore_ascii_case("THISANDFUTURE")),
        }
    }
}

pub struct Block(Vec<Field>);

impl Block {
    /// A line that the parser refuses is left out.
    pub fn parse(lines: &[&str]) -> Self {
        let field = |line: &&str| {
            let alone = format!("BEGIN:X\r\n{line}\r\nEND:X");
            let components = parser::read_calendar_simple(&alone).ok()?;
            Some(Field::of(components.first()?.properties.first()?))
        };
        Self(lines.iter().filter_map(field).collect())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Field> {
        self.0
            .iter()
            .filter(move |field| field.name == name && !field.value.is_empty())
    }

    pub fn field<'a>(&'a self, name: &'a str) -> Option<&'a Field> {
        self.all(name).next()
    }

    pub fn value<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.field(name).map(|field| field.value.as_str())
    }
}
