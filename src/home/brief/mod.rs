//! The day at a glance: `household_summary`, `brief_get` and `brief_preferences`.

pub mod missed;
mod sections;

use crate::home::household::{AllergyFindings, AllergyWarning};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    foods::food::Foods,
    home::{
        calendar::reminders::{self, Occurrence},
        events::{listing::EventView, occurrences},
        family::{Chore, chores::ChoreView},
        household::{FailedJob, Household, NoFields, settings::Detail},
        list::Line,
        meals::{Meal, Slot, meal::MealView},
        money::bills::BillView,
        pantry::{PantryItem, pantry_query, stock::PantryView},
    },
    values::{Answer, Result, dates, limits, speech},
};

pub use sections::{Section, Source};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wanted {
    detail: Option<Detail>,
    topics: Option<Vec<Source>>,
    /// A past day
    since: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Brief {
    allergy_warnings: Vec<AllergyWarning>,
    detail: Detail,
    /// Most urgent first.
    sections: Vec<Section>,
}

/// Topics that were asked for by name are answered even when there is nothing to report.
pub fn sections(home: &Household, detail: Detail, topics: &[Source]) -> Result<Vec<Section>> {
    let sources = Source::ALL
        .into_iter()
        .filter(|source| topics.is_empty() || topics.contains(source));
    let mut sections = sources
        .map(|source| source.section(home, detail))
        .collect::<Result<Vec<_>>>()?;
    sections.retain(|section| !topics.is_empty() || !section.is_quiet());
    sections.sort_by_key(|section| section.urgency);
    Ok(sections)
}

/// Every section's headline that there is room for. Then, most urgent first, the whole section in
/// its place, while the reply keeps to its words and to five things. What failed is always told.
fn say(sections: &[Section]) -> String {
    if sections.is_empty() {
        return "All is quiet: nothing is planned, low or due.".into();
    }
    let mut said: Vec<&str> = sections
        .iter()
        .map(|section| section.headline.as_str())
        .collect();
    let mut words = speech::word_count(&said.join(" "));
    let mut items = 0;
    for (said, section) in said.iter_mut().zip(sections) {
        let words_then = words - speech::word_count(said) + speech::word_count(&section.text);
        let items_then = items + section.items_named;
        let fits = words_then <= limits::SPOKEN_WORDS && items_then <= limits::SPOKEN_ITEMS;
        if fits || sections.len() == 1 || section.source == Source::Problems {
            *said = &section.text;
            words = words_then;
            items = items_then;
        }
    }
    speech::shortened(&said.join(" "))
}

/// Only what is certain. Doubts were raised when the meals were planned.
fn allergies_today(home: &Household) -> Result<AllergyFindings> {
    let meals = Meal::between(home, home.today(), home.today())?;
    Ok(Meal::allergies(home, &meals)?.only_certain())
}

pub fn get(home: &Household, input: Wanted) -> Result<Answer<Brief>> {
    let detail = input.detail.unwrap_or(home.settings.brief);
    if let Some(since) = &input.since {
        let sections = missed::sections(home, dates::parse_past(since, home.today())?)?;
        return Ok(Answer {
            spoken: missed::say(&sections),
            fields: Brief {
                detail,
                sections,
                allergy_warnings: Vec::new(),
            },
        });
    }
    let sections = sections(home, detail, &input.topics.unwrap_or_default())?;
    let has_meals = sections
        .iter()
        .any(|section| section.source == Source::Meals);
    let findings = if has_meals {
        allergies_today(home)?
    } else {
        AllergyFindings::default()
    };
    Ok(Answer {
        spoken: findings.spoken_after(say(&sections)),
        fields: Brief {
            detail,
            sections,
            allergy_warnings: findings.listed(),
        },
    })
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Preferences {
    available_sources: Vec<Source>,
    default_detail: Detail,
}

pub fn preferences(home: &Household, _: NoFields) -> Result<Answer<Preferences>> {
    let topics = speech::some(&Source::ALL.map(|value| value.to_string()), usize::MAX);
    let spoken = format!(
        "Your brief is at the {} level of detail, and can cover {topics}.",
        home.settings.brief
    );
    Ok(Answer {
        spoken,
        fields: Preferences {
            available_sources: Source::ALL.into(),
            default_detail: home.settings.brief,
        },
    })
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    today: String,
    low: Vec<PantryView>,
    expiring: Vec<PantryView>,
    /// Lines still to buy.
    grocery_count: usize,
    tonight: Option<MealView>,
    open_chores: Vec<ChoreView>,
    /// Through tomorrow.
    events: Vec<EventView>,
    /// Through tomorrow.
    reminders: Vec<Occurrence>,
    /// Overdue, or due within a week.
    bills: Vec<BillView>,
    /// Work that Steward gave up on in the last three days.
    problems: Vec<FailedJob>,
    /// Of today's meals.
    allergy_warnings: Vec<AllergyWarning>,
}

pub fn summary(home: &Household, _: NoFields) -> Result<Answer<Summary>> {
    let today = home.today();
    let pantry = PantryItem::all(home, &Foods::of(home)?)?;
    let mut problems = FailedJob::recent(home)?;
    problems.truncate(limits::PAGE);
    let findings = allergies_today(home)?;
    let fields = Summary {
        allergy_warnings: findings.listed(),
        problems,
        today: today.to_string(),
        low: pantry_query::low(home, &Foods::of(home)?, &pantry)
            .iter()
            .take(limits::PAGE)
            .map(|item| item.shown(today))
            .collect(),
        expiring: pantry_query::expiring(&pantry, today)
            .iter()
            .take(limits::PAGE)
            .map(|(_, item)| item.shown(today))
            .collect(),
        grocery_count: home
            .all::<Line>()?
            .iter()
            .filter(|line| !line.checked)
            .count(),
        tonight: Meal::on(home, today, Slot::Dinner)?
            .as_ref()
            .map(Meal::shown),
        events: occurrences::between(home, today, dates::plus_days(today, 1))?
            .into_iter()
            .take(limits::PAGE)
            .map(EventView::of)
            .collect(),
        reminders: reminders::coming(home, 1)?
            .into_iter()
            .take(limits::PAGE)
            .map(Occurrence::of)
            .collect(),
        bills: super::money::Bill::pressing(home)?
            .iter()
            .map(|bill| bill.shown(None))
            .collect(),
        open_chores: Chore::open(home)?
            .iter()
            .filter(|chore| chore.is_due(today))
            .map(Chore::shown)
            .collect(),
    };
    Ok(Answer {
        spoken: findings.spoken_after(say(&sections(home, Detail::Headline, &[])?)),
        fields,
    })
}
