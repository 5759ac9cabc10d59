use jiff::{civil::date, tz::TimeZone};

use super::*;

/// Lines are parted by bars.
fn file(lines: &str) -> String {
    let lines: Vec<&str> = lines.split(['|', '\n']).map(str::trim).collect();
    format!(
        "BEGIN:VCALENDAR\r\n{}\r\nEND:VCALENDAR\r\n",
        lines.join("\r\n")
    )
}

/// Every occurrence of March and April 2027, for a household in Berlin.
fn spring(lines: &str) -> Vec<String> {
    let berlin = TimeZone::get("Europe/Berlin").unwrap();
    let events = read(file(lines).as_bytes()).unwrap().events;
    let mut all: Vec<_> = events
        .iter()
        .flat_map(|event| event.occurrences(date(2027, 3, 1), date(2027, 4, 30), &berlin))
        .collect();
    all.sort_by(|one, other| one.start.cmp(&other.start));
    let line = |one: &crate::home::events::Occurrence| match one.all_day {
        true => format!(
            "{}..{} {}",
            one.start.strftime("%m-%d"),
            one.last_day().strftime("%m-%d"),
            one.title
        ),
        false => format!(
            "{}-{} {}",
            one.start.strftime("%m-%d %H:%M"),
            one.end.strftime("%H:%M"),
            one.title
        ),
    };
    all.iter().map(line).collect()
}

#[test]
fn a_zone_is_known_by_any_of_its_names_or_by_its_rules() {
    let rules = "BEGIN:VTIMEZONE|TZID:Customized Time Zone
        BEGIN:STANDARD|DTSTART:16010101T020000|TZOFFSETTO:-0500|RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11|END:STANDARD
        BEGIN:DAYLIGHT|DTSTART:16010101T020000|TZOFFSETTO:-0400|RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3|END:DAYLIGHT
        END:VTIMEZONE";
    for zone in [
        "America/New_York",
        "/mozilla.org/20050126_1/America/New_York",
        "Eastern Standard Time",
        "\"Customized Time Zone\"",
    ] {
        let event = format!(
            "{rules}|BEGIN:VEVENT|SUMMARY:Call|DTSTART;TZID={zone}:20270308T090000|DURATION:PT30M|RRULE:FREQ=WEEKLY;INTERVAL=2;COUNT=3|END:VEVENT"
        );
        // America moves its clocks two weeks before Europe does.
        assert_eq!(
            spring(&event),
            [
                "03-08 15:00-15:30 Call",
                "03-22 14:00-14:30 Call",
                "04-05 15:00-15:30 Call"
            ],
            "{zone}"
        );
    }
}

#[test]
fn every_kind_of_exception_is_followed() {
    let found = spring(
        "BEGIN:VEVENT|UID:a|SUMMARY:Choir|DTSTART;TZID=Europe/Berlin:20270301T180000|DTEND;TZID=Europe/Berlin:20270301T190000
        RRULE:FREQ=WEEKLY;UNTIL=20270412T160000Z|EXDATE:20270308T170000Z|RDATE;VALUE=PERIOD:20270304T090000Z/PT3H
        BEGIN:VALARM|DURATION:PT5M|SUMMARY:Alarm|END:VALARM|END:VEVENT
        BEGIN:VEVENT|UID:a|RECURRENCE-ID:20270315T170000Z|SUMMARY:Concert|DTSTART:20270316T190000Z|DTEND:20270316T210000Z|END:VEVENT
        BEGIN:VEVENT|UID:a|RECURRENCE-ID:20270322T170000Z|STATUS:CANCELLED|END:VEVENT
        BEGIN:VEVENT|UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE:20270405T160000Z|DTSTART:20270407T150000Z|DURATION:PT45M|END:VEVENT",
    );
    let wanted = [
        "03-01 18:00-19:00 Choir",
        "03-04 10:00-13:00 Choir",
        "03-16 20:00-22:00 Concert",
        "03-29 18:00-19:00 Choir",
        "04-07 17:00-17:45 Choir",
        "04-14 17:00-17:45 Choir",
    ];
    assert_eq!(found, wanted);
}

#[test]
fn a_bad_event_loses_no_other() {
    let lines = "BEGIN:VEVENT|SUMMARY:Bad|DTSTART:2027-13-45|END:VEVENT
        BEGIN:VEVENT|SUMMARY:Odd|DTSTART:20270302T100000|RRULE:FREQ=FORTNIGHTLY|not a line
        BEGIN:VEVENT|UID:same|DTSTART;VALUE=DATE:20270329|DTEND;VALUE=DATE:20270403|END:VEVENT
        BEGIN:VEVENT|UID:same|SUMMARY:Fair\\, with\\nstalls|DTSTART;VALUE=DATE:20270410|END:VEVENT
        BEGIN:VEVENT|SUMMARY:Off|DTSTART:20270303T100000|STATUS:CANCELLED|END:VEVENT";
    assert_eq!(
        spring(lines),
        [
            "03-02 10:00-10:00 Odd",
            "03-29..04-02 Untitled event",
            "04-10..04-10 Fair, with stalls"
        ]
    );
    assert_eq!(read(file(lines).as_bytes()).unwrap().faults.len(), 2);
}

#[test]
fn a_line_may_be_folded_inside_a_character_and_half_a_file_is_refused() {
    let whole = file("BEGIN:VEVENT|SUMMARY:Café|DTSTART:20270302|END:VEVENT").into_bytes();
    let inside = whole.iter().position(|byte| *byte == 0xA9).unwrap();
    let folded = [&whole[..inside], b"\r\n ", &whole[inside..]].concat();
    assert_eq!(read(&folded).unwrap().events[0].title, "Café");
    assert!(read(&whole[..whole.len() - 15]).is_err());
    assert!(read(b"<html>Sign in</html>").is_err());
}
