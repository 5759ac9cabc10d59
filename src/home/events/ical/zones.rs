//! Time zones as calendar programs name them: by IANA's name, by Windows's, or by rules in the file.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use jiff::{civil::DateTime, tz::TimeZone};
use windows_timezones::WindowsTimezone;

use super::blocks::{Block, File, Lines, ZoneLines};
use crate::{
    home::events::event::zone_named,
    values::{limits, repeat::Repeat, text},
};

pub struct Zones {
    /// By name, the POSIX rule of each zone that the file defines.
    defined: BTreeMap<String, String>,
    /// That of the whole calendar, for times that name none.
    pub usual: Option<String>,
    unknown: RefCell<BTreeSet<String>>,
}

/// Standard or daylight time, as it is kept in the latest years that the file covers.
struct Season {
    /// As POSIX writes it, with the sign turned round.
    offset: String,
    /// "M3.5.0/02:00". `None` if it does not come back each year.
    begins: Option<String>,
}

impl Season {
    fn latest(all: &[Lines]) -> Option<Self> {
        let blocks = all.iter().map(|lines| Block::parse(lines));
        let block =
            blocks.max_by(|one, other| one.value("DTSTART").cmp(&other.value("DTSTART")))?;
        let offset = block.value("TZOFFSETTO")?;
        let sign = if offset.starts_with('-') { "" } else { "-" };
        Some(Self {
            offset: format!("{sign}{}:{}", offset.get(1..3)?, offset.get(3..5)?),
            begins: Self::yearly_start(&block),
        })
    }

    fn yearly_start(block: &Block) -> Option<String> {
        let from = DateTime::strptime("%Y%m%dT%H%M%S", block.value("DTSTART")?).ok()?;
        let repeat = Repeat {
            rule: block.value("RRULE")?.to_uppercase(),
            from,
        };
        if repeat.part("UNTIL=").is_some() {
            return None;
        }
        let day = repeat.part("BYDAY=")?;
        let (week, weekday) = day.split_at_checked(day.len().checked_sub(2)?)?;
        let weekday = ["SU", "MO", "TU", "WE", "TH", "FR", "SA"]
            .iter()
            .position(|code| *code == weekday)?;
        let week: i8 = repeat.part("BYSETPOS=").unwrap_or(week).parse().ok()?;
        // To POSIX the fifth week is the last.
        let week = if week < 0 { 5 } else { week };
        Some(format!(
            "M{}.{week}.{weekday}/{}",
            repeat.part("BYMONTH=")?,
            from.strftime("%H:%M")
        ))
    }
}

fn posix_rule(zone: &ZoneLines) -> Option<String> {
    let rule = match (
        Season::latest(&zone.standard),
        Season::latest(&zone.daylight),
    ) {
        (
            Some(Season {
                offset,
                begins: Some(ends),
            }),
            Some(Season {
                offset: summer,
                begins: Some(begins),
            }),
        ) => {
            format!("STD{offset}DST{summer},{begins},{ends}")
        }
        (standard, daylight) => format!("STD{}", standard.or(daylight)?.offset),
    };
    TimeZone::posix(&rule).is_ok().then_some(rule)
}

/// Some programs put a path before the name: `/mozilla.org/20050126_1/Europe/Berlin`.
fn iana_name(name: &str) -> Option<String> {
    let mut endings = std::iter::successors(Some(name), |rest| Some(rest.split_once('/')?.1));
    let zone = endings.find_map(|ending| TimeZone::get(ending).ok())?;
    zone.iana_name().map(str::to_owned)
}

impl Zones {
    pub fn of(file: &File) -> Self {
        let definition = |zone: &ZoneLines| {
            let name = Block::parse(&zone.own)
                .value("TZID")?
                .trim_matches('"')
                .to_owned();
            Some((name, posix_rule(zone)?))
        };
        let mut zones = Self {
            defined: file.zones.iter().filter_map(definition).collect(),
            usual: None,
            unknown: RefCell::default(),
        };
        zones.usual = Block::parse(&file.own)
            .value("X-WR-TIMEZONE")
            .and_then(|name| zones.resolve(name));
        zones
    }

    /// A name that [`zone_named`] knows. A short name such as EST is trusted last, since it has no summer time.
    pub fn resolve(&self, name: &str) -> Option<String> {
        let name = text::shorten(name.trim(), limits::NAME_CHARS);
        let of_windows = || Some(name.parse::<WindowsTimezone>().ok()?.tzdb_id().to_owned());
        let found = iana_name(&name)
            .filter(|_| name.contains('/'))
            .or_else(of_windows)
            .or_else(|| self.defined.get(&name).cloned())
            .or_else(|| iana_name(&name))
            .filter(|found| zone_named(found).is_some());
        if found.is_none() {
            self.unknown.borrow_mut().insert(name);
        }
        found
    }

    pub fn warnings(&self) -> Vec<String> {
        let warning = |name: &String| {
            format!(
                "I don't know the time zone {}, so I took its times for the household's.",
                text::quoted(name)
            )
        };
        self.unknown
            .borrow()
            .iter()
            .take(limits::SPOKEN_ITEMS)
            .map(warning)
            .collect()
    }
}
