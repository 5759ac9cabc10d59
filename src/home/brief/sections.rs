//! One section of the brief for each part of the household.

use crate::home::list::shopping::Shopping;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    foods::food::Foods,
    home::{
        calendar::reminders,
        events::{Subscription, listing, occurrences},
        family::{Chore, chores},
        household::{FailedJob, Household, settings::Detail},
        list::groceries,
        meals::{Meal, Slot, meal_plan},
        money::Bill,
        pantry::{PantryItem, pantry_query},
    },
    values::{Result, dates, limits::SPOKEN_ITEMS, speech},
};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Source {
    Events,
    Meals,
    Pantry,
    Groceries,
    Chores,
    Reminders,
    Bills,
    Problems,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Failed,
    Overdue,
    Today,
    Soon,
    Whenever,
    Nothing,
}

#[derive(Serialize, JsonSchema)]
pub struct Section {
    pub source: Source,
    pub text: String,
    #[serde(skip)]
    pub headline: String,
    #[serde(skip)]
    pub items_named: usize,
    #[serde(skip)]
    pub urgency: Urgency,
}

impl Section {
    pub fn is_quiet(&self) -> bool {
        self.urgency == Urgency::Nothing
    }
}

/// What a source has to say, in brief and in full.
struct Report {
    urgency: Urgency,
    headline: String,
    full: String,
    items: usize,
}

impl Report {
    fn quiet(text: impl Into<String> + Clone) -> Self {
        Self {
            urgency: Urgency::Nothing,
            headline: text.clone().into(),
            full: text.into(),
            items: 0,
        }
    }
}

impl Source {
    pub const ALL: [Self; 8] = [
        Self::Events,
        Self::Meals,
        Self::Pantry,
        Self::Groceries,
        Self::Chores,
        Self::Reminders,
        Self::Bills,
        Self::Problems,
    ];

    pub fn section(self, home: &Household, detail: Detail) -> Result<Section> {
        let days_ahead = if detail == Detail::Deep { 6 } else { 1 };
        let Report {
            urgency,
            headline,
            full,
            items,
        } = match self {
            Self::Events => events(home, days_ahead)?,
            Self::Meals => meals(home, days_ahead)?,
            Self::Pantry => pantry(home)?,
            Self::Groceries => groceries(home)?,
            Self::Reminders => reminders(home, days_ahead)?,
            Self::Bills => bills(home)?,
            Self::Problems => problems(home)?,
            Self::Chores => chores(home, days_ahead - 1)?,
        };
        let (text, items_named) = if detail == Detail::Headline {
            (headline.clone(), 0)
        } else {
            (full, items.min(SPOKEN_ITEMS))
        };
        Ok(Section {
            source: self,
            text,
            headline,
            items_named,
            urgency,
        })
    }
}

fn events(home: &Household, days_ahead: i64) -> Result<Report> {
    let today = home.today();
    let mut coming = occurrences::between(home, today, dates::plus_days(today, days_ahead))?;
    coming.retain(|event| event.end >= home.now);
    // The school holidays are not news on their ninth day.
    coming.sort_by_key(|event| event.start.date() < today);
    let stale = Subscription::warnings(home)?.into_iter().next();
    let Some(first) = coming.first() else {
        return Ok(match stale {
            Some(warning) => Report {
                urgency: Urgency::Soon,
                ..Report::quiet(warning)
            },
            None => Report::quiet("Nothing is coming up on the calendar."),
        });
    };
    let sentences: Vec<String> = [listing::say(&coming, today)]
        .into_iter()
        .chain(stale)
        .collect();
    Ok(Report {
        urgency: if first.start.date() == today {
            Urgency::Today
        } else {
            Urgency::Soon
        },
        headline: format!("Next is {}.", first.phrase(today)),
        full: sentences.join(" "),
        items: coming.len(),
    })
}

fn meals(home: &Household, days_ahead: i64) -> Result<Report> {
    let today = home.today();
    let meals = Meal::between(home, today, dates::plus_days(today, days_ahead))?;
    let tonight = meals
        .iter()
        .find(|meal| meal.date == today && meal.slot == Slot::Dinner);
    let headline = tonight.map_or("Nothing is planned for dinner tonight.".into(), |meal| {
        format!("Dinner tonight is {}.", meal.spoken_name())
    });
    if meals.is_empty() {
        return Ok(Report::quiet(headline));
    }
    let full = meal_plan::say(&meals, today);
    Ok(Report {
        urgency: if tonight.is_some() {
            Urgency::Today
        } else {
            Urgency::Soon
        },
        headline,
        full,
        items: meals.len(),
    })
}

fn pantry(home: &Household) -> Result<Report> {
    let all = PantryItem::all(home, &Foods::of(home)?)?;
    let today = home.today();
    let low = pantry_query::low(home, &Foods::of(home)?, &all);
    let expiring = pantry_query::expiring(&all, today);
    let mut headlines = Vec::new();
    let mut sentences = Vec::new();
    if !expiring.is_empty() {
        headlines.push(format!(
            "{} to use soon",
            speech::count(expiring.len(), "thing")
        ));
        sentences.push(pantry_query::say_expiring(&expiring, today));
    }
    if !low.is_empty() {
        headlines.push(format!("{} running low", speech::count(low.len(), "thing")));
        let is_room = expiring.is_empty() || expiring.len() + low.len() <= SPOKEN_ITEMS;
        sentences.push(if is_room {
            pantry_query::say_low(&low)
        } else {
            format!("You're low on {}.", speech::count(low.len(), "thing"))
        });
    }
    if sentences.is_empty() {
        return Ok(Report::quiet(
            "Nothing in the pantry is low or about to expire.",
        ));
    }
    let urgency = if expiring.first().is_some_and(|(day, _)| *day == today) {
        Urgency::Today
    } else {
        Urgency::Soon
    };
    Ok(Report {
        urgency,
        headline: format!("The pantry has {}.", speech::list(&headlines)),
        full: sentences.join(" "),
        items: low.len() + expiring.len(),
    })
}

fn groceries(home: &Household) -> Result<Report> {
    let shopping = Shopping::of(home)?;
    let items = shopping
        .list
        .lines
        .iter()
        .filter(|listed| !listed.line.checked)
        .count();
    let full = groceries::say_list(&shopping, None);
    if items == 0 {
        return Ok(Report::quiet(full));
    }
    Ok(Report {
        urgency: Urgency::Soon,
        headline: format!("The list has {} to buy.", speech::count(items, "thing")),
        full,
        items,
    })
}

fn chores(home: &Household, days_ahead: i64) -> Result<Report> {
    let open = Chore::open(home)?;
    let today = home.today();
    let mut due: Vec<&Chore> = open
        .iter()
        .filter(|chore| chore.is_due(dates::plus_days(today, days_ahead)))
        .collect();
    // A routine chore that is late has most likely been done, by someone who ticks nothing.
    let is_only_unticked =
        |chore: &Chore| chore.repeat.is_some() && chore.due.is_some_and(|due| due < today);
    due.sort_by_key(|chore| is_only_unticked(chore));
    let urgency = match due.first().map(|chore| chore.due) {
        None => return Ok(Report::quiet(chores::say_due(&open, today))),
        Some(_) if due.iter().all(|chore| is_only_unticked(chore)) => Urgency::Whenever,
        Some(Some(day)) if day < dates::plus_days(today, -1) => Urgency::Whenever,
        Some(Some(day)) if day < today => Urgency::Overdue,
        Some(Some(day)) if day == today => Urgency::Today,
        Some(_) => Urgency::Soon,
    };
    let count = speech::count(due.len(), "chore");
    let full = format!(
        "{count} to do: {}.",
        speech::phrases(
            &due.iter()
                .map(|chore| chore.phrase(today))
                .collect::<Vec<_>>()
        )
    );
    Ok(Report {
        urgency,
        headline: format!("You have {count} to do."),
        full,
        items: due.len(),
    })
}

fn reminders(home: &Household, days_ahead: i64) -> Result<Report> {
    let coming = reminders::coming(home, days_ahead)?;
    let Some((first, _)) = coming.first() else {
        return Ok(Report::quiet("No reminders are coming up."));
    };
    let urgency = if first.date() == home.today() {
        Urgency::Today
    } else {
        Urgency::Soon
    };
    let headline = format!(
        "You have {} coming up.",
        speech::count(reminders::without_repeats(&coming).len(), "reminder")
    );
    Ok(Report {
        urgency,
        headline,
        full: reminders::say(&coming, home.today()),
        items: coming.len(),
    })
}

fn bills(home: &Household) -> Result<Report> {
    let bills = Bill::pressing(home)?;
    let today = home.today();
    let Some(first) = bills.first() else {
        return Ok(Report::quiet("No bills are due this week."));
    };
    let (urgency, headline) = match bills.iter().filter(|bill| bill.due < today).count() {
        0 => (
            if first.due == today {
                Urgency::Today
            } else {
                Urgency::Soon
            },
            format!(
                "You have {} due this week.",
                speech::count(bills.len(), "bill")
            ),
        ),
        late => (
            Urgency::Overdue,
            format!("You have {}.", speech::count(late, "overdue bill")),
        ),
    };
    let full = format!(
        "To pay: {}.",
        speech::phrases(
            &bills
                .iter()
                .map(|bill| bill.phrase(today))
                .collect::<Vec<_>>()
        )
    );
    Ok(Report {
        urgency,
        headline,
        full,
        items: bills.len(),
    })
}

/// A shift usually pauses a charger and a thermostat, which then fail together.
const PROBLEMS_TOLD: usize = 2;

fn problems(home: &Household) -> Result<Report> {
    let failed = FailedJob::recent(home)?;
    if failed.is_empty() {
        return Ok(Report::quiet("Nothing has failed lately."));
    }
    let telling = |most: usize| {
        let mut sentences = Vec::new();
        let mut day = home.today();
        for job in failed.iter().take(most) {
            if job.date != day {
                day = job.date;
                sentences.push(format!(
                    "{}:",
                    speech::capitalized(&dates::spoken(day, home.today()))
                ));
            }
            sentences.push(job.text.clone());
        }
        if failed.len() > most {
            let others = speech::count(failed.len() - most, "other thing");
            sentences.push(format!("{others} also failed."));
        }
        sentences.join(" ")
    };
    Ok(Report {
        urgency: Urgency::Failed,
        headline: telling(1),
        full: telling(PROBLEMS_TOLD),
        items: failed.len().min(PROBLEMS_TOLD),
    })
}
