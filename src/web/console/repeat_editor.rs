//! The one editor of repeats, for events, chores, reminders, meals and bills.

use jiff::civil::Date;
use maud::{Markup, html};

use super::{
    fields::Kind,
    form::OnPage,
    typed::{Checked, Fault, Typed},
};
use crate::values::{Error, dates, repeat::Repeat, speech};

const PERIODS: [(&str, &str); 7] = [
    ("never", "Never"),
    ("daily", "Daily"),
    ("weekdays", "On weekdays"),
    ("weekly", "Weekly"),
    ("monthly", "Monthly"),
    ("quarterly", "Quarterly"),
    ("yearly", "Yearly"),
];
const DAYS: [(&str, &str); 7] = [
    ("MO", "Mon"),
    ("TU", "Tue"),
    ("WE", "Wed"),
    ("TH", "Thu"),
    ("FR", "Fri"),
    ("SA", "Sat"),
    ("SU", "Sun"),
];
const WEEKS: [(&str, &str); 6] = [
    ("", "The same date"),
    ("1", "The first…"),
    ("2", "The second…"),
    ("3", "The third…"),
    ("4", "The fourth…"),
    ("-1", "The last…"),
];
const LARGEST_INTERVAL: u32 = 99;

/// What the editor's fields hold.
#[derive(Default, PartialEq)]
struct Choice {
    /// One of [`PERIODS`], or a whole rule that the other fields cannot say.
    period: String,
    every: Option<u32>,
    days: Vec<String>,
    /// Which of a month's weeks.
    week: String,
    until: Option<Date>,
}

impl Choice {
    fn of(repeat: Option<&Repeat>) -> Self {
        let whole = |rule: &str| Self {
            period: rule.to_owned(),
            ..Self::default()
        };
        match repeat {
            Some(repeat) => Self::from_parts(repeat).unwrap_or_else(|| whole(&repeat.rule)),
            None => whole("never"),
        }
    }

    /// `None` unless the fields would give a rule that says the same.
    fn from_parts(repeat: &Repeat) -> Option<Self> {
        let mut choice = Self {
            period: repeat.part("FREQ=")?.to_lowercase(),
            every: u32::try_from(repeat.interval())
                .ok()
                .filter(|every| *every > 1),
            until: repeat.until(),
            ..Self::default()
        };
        for code in repeat.weekday_codes() {
            let (week, day) = code.split_at_checked(code.len().checked_sub(2)?)?;
            week.clone_into(&mut choice.week);
            choice.days.push(day.to_owned());
        }
        choice
            .days
            .sort_by_key(|day| DAYS.iter().position(|(code, _)| code == day));
        let again = Repeat {
            rule: choice.as_rrule(repeat.from.date())?,
            from: repeat.from,
        };
        let has_fields = WEEKS.iter().any(|(week, _)| *week == choice.week);
        (has_fields && again.spoken() == repeat.spoken()).then_some(choice)
    }

    /// What is hidden for its period is not read.
    fn typed(typed: &Typed) -> Checked<Self> {
        let period = typed.text("repeat").unwrap_or("never").to_owned();
        if period == "never" || PERIODS.iter().all(|(word, _)| *word != period) {
            return Ok(Self {
                period,
                ..Self::default()
            });
        }
        let every = typed
            .whole("repeat-every")?
            .filter(|_| !matches!(period.as_str(), "weekdays" | "quarterly"));
        if every.is_some_and(|every| !(1..=LARGEST_INTERVAL).contains(&every)) {
            return Err(Fault::at(
                "repeat-every",
                Error::invalid("Give a number from 1 to 99."),
            ));
        }
        let week = if period == "monthly" {
            typed.raw("repeat-week")
        } else {
            ""
        };
        let has_days = period == "weekly" || !week.is_empty();
        let days = typed.all("repeat-day").into_iter().filter(|_| has_days);
        let until = typed
            .text("repeat-until")
            .map(|until| dates::parse(until, Date::ZERO));
        Ok(Self {
            every: every.filter(|every| *every > 1),
            days: days.map(str::to_owned).collect(),
            week: week.to_owned(),
            until: until
                .transpose()
                .map_err(|error| Fault::at("repeat-until", error))?,
            period,
        })
    }

    fn as_rrule(&self, first: Date) -> Option<String> {
        let (frequency, every) = match self.period.as_str() {
            "quarterly" => ("MONTHLY".to_owned(), Some(3)),
            "weekdays" => ("WEEKLY".to_owned(), None),
            "daily" | "weekly" | "monthly" | "yearly" => (self.period.to_uppercase(), self.every),
            _ => return None,
        };
        let mut parts = vec![format!("FREQ={frequency}")];
        parts.extend(every.map(|every| format!("INTERVAL={every}")));
        let mut days = self.days.clone();
        if days.is_empty() && !self.week.is_empty() {
            days.push(first.strftime("%^a").to_string().chars().take(2).collect());
        }
        if self.period == "weekdays" {
            parts.push("BYDAY=MO,TU,WE,TH,FR".into());
        } else if !days.is_empty() {
            let days: Vec<String> = days
                .iter()
                .map(|day| format!("{}{day}", self.week))
                .collect();
            parts.push(format!("BYDAY={}", days.join(",")));
        } else if frequency == "MONTHLY" && first.day() > 28 {
            // A plain rule would pass over February, and the rent is due then too.
            let days: Vec<String> = (28..=first.day()).map(|day| day.to_string()).collect();
            parts.push(format!("BYMONTHDAY={};BYSETPOS=-1", days.join(",")));
        }
        parts.extend(
            self.until
                .map(|until| until.strftime("UNTIL=%Y%m%d").to_string()),
        );
        Some(parts.join(";"))
    }

    fn is_plain(&self) -> bool {
        self.every.is_none() && self.days.is_empty() && self.week.is_empty() && self.until.is_none()
    }

    /// Equal for equal choices, so that a form which is saved untouched leaves its rule alone.
    fn summary(&self) -> String {
        if self.is_plain() {
            return self.period.clone();
        }
        format!(
            "{} {:?} {:?} {} {:?}",
            self.period, self.every, self.days, self.week, self.until
        )
    }
}

impl Typed {
    /// The rule, or `None` if the editor was left as it was drawn. `first` is the field with the first day.
    pub fn repeat(&self, first: &str) -> Checked<Option<String>> {
        let choice = Choice::typed(self)?;
        if choice.summary() == self.text("was-repeat").unwrap_or("never") {
            return Ok(None);
        }
        if choice.is_plain() {
            return Ok(Some(choice.period));
        }
        let first = dates::parse(self.needed(first)?, Date::ZERO)
            .map_err(|error| Fault::at(first, error))?;
        if choice.until.is_some_and(|until| until < first) {
            return Err(Fault::at(
                "repeat-until",
                Error::invalid("That is before it starts. Give a later day."),
            ));
        }
        Ok(choice.as_rrule(first))
    }
}

impl OnPage<'_> {
    /// For something that has this repeat now.
    pub fn repeat_editor(&self, repeat: Option<&Repeat>) -> Markup {
        let choice = Choice::of(repeat);
        let drawn = self.draft.map_or(choice.summary(), |draft| {
            draft.typed.raw("was-repeat").to_owned()
        });
        let is_its_own = PERIODS.iter().all(|(word, _)| *word != choice.period);
        let own_words = repeat
            .filter(|_| is_its_own)
            .map(|repeat| speech::capitalized(&repeat.spoken()));
        let own = own_words
            .as_deref()
            .map(|words| (choice.period.as_str(), words));
        html! {
            input type="hidden" name="was-repeat" value=(drawn);
            (self.repeat_fields(&choice, own))
        }
    }

    /// For something new, which will most likely repeat so.
    pub fn new_repeat_editor(&self, period: &str) -> Markup {
        self.repeat_fields(
            &Choice {
                period: period.to_owned(),
                ..Choice::default()
            },
            None,
        )
    }

    /// The style sheet shows only the fields that go with the period.
    fn repeat_fields(&self, choice: &Choice, own: Option<(&str, &str)>) -> Markup {
        html! {
            .fields.repeat {
                (self.select("repeat", "Repeats", PERIODS.into_iter().chain(own)).value(&choice.period))
                .short.repeat-every { (self.field(Kind::Whole, "repeat-every", "Every").maybe(choice.every).example("1")) }
                .short.repeat-week { (self.select("repeat-week", "On", WEEKS).value(&choice.week)) }
                .repeat-days { (self.checks("repeat-day", "Days", &DAYS, &choice.days)) }
                .short.repeat-until { (self.field(Kind::Date, "repeat-until", "Until").maybe(choice.until)) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::{civil::date, tz::TimeZone};

    use super::*;

    #[test]
    fn the_fields_make_a_rule_and_the_rule_fills_the_fields() {
        let cases = [
            (
                "repeat=weekly&repeat-every=2&repeat-day=TU",
                "every other Tuesday",
            ),
            (
                "repeat=monthly&repeat-week=-1&repeat-day=FR",
                "on the last Friday of every month",
            ),
            (
                "repeat=monthly&repeat-week=2",
                "on the second Sunday of every month",
            ),
            (
                "repeat=daily&repeat-day=MO&repeat-until=2027-06-30",
                "every day until June 30, 2027",
            ),
            (
                "repeat=monthly&repeat-every=2",
                "on the 31st or last day of every other month",
            ),
        ];
        for (fields, words) in cases {
            let typed = Typed::parse(format!("day=2027-01-31&{fields}").as_bytes());
            let rule = typed.repeat("day").ok().flatten().unwrap();
            let repeat = Repeat::parse(&rule, date(2027, 1, 31).into(), &TimeZone::UTC).unwrap();
            assert_eq!(repeat.spoken(), words);
            assert!(Choice::from_parts(&repeat).is_some(), "{rule}");
        }
        let counted = Repeat::parse(
            "FREQ=WEEKLY;COUNT=3",
            date(2027, 1, 31).into(),
            &TimeZone::UTC,
        );
        assert_eq!(
            Choice::of(counted.ok().as_ref()).period,
            "FREQ=WEEKLY;COUNT=3"
        );
    }
}
