//! `pantry_query`.

use crate::home::{
    family::allergy::Checker,
    household::{AllergyWarning, FoundIn},
};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::stock::{Level, Lot, Pantry, PantryItem, PantryView, Stock};
use crate::{
    foods::{food::Foods, spoken},
    home::household::Household,
    values::{Answer, Result, dates, limits, paging, speech, text},
};

const EXPIRING_DAYS: i64 = 3;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Show {
    Low,
    Expiring,
    Expired,
    Doubtful,
    All,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    item: Option<String>,
    show: Option<Show>,
    location: Option<String>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    item: Option<PantryView>,
    low: Vec<PantryView>,
    items: Vec<PantryView>,
    next_cursor: Option<String>,
    allergy_warnings: Vec<AllergyWarning>,
}

pub fn low(home: &Household, foods: &Foods, items: &[PantryItem]) -> Vec<PantryItem> {
    let converted = |item: &PantryItem| {
        Stock {
            food: foods.food(&item.name),
            item: item.clone(),
        }
        .is_low(foods, home.today())
    };
    let is_low = |item: &&PantryItem| {
        if item.level.is_none() && item.low_at.is_none() {
            return false;
        }
        let trusted = item.trusted(home.today());
        trusted
            .is_plainly_low(home.today())
            .unwrap_or_else(|| converted(&trusted))
    };
    items.iter().filter(is_low).cloned().collect()
}

/// The first day, from today through the next few, on which some of the item should be used.
pub fn use_soon(item: &PantryItem, today: Date) -> Option<Date> {
    let uncounted = item.expires.filter(|_| item.level != Some(Level::Out));
    let soon = today..=dates::plus_days(today, EXPIRING_DAYS);
    item.lots
        .iter()
        .filter(|lot| !lot.is_doubtful(today))
        .map(Lot::soonest)
        .chain(uncounted)
        .filter(|day| soon.contains(day))
        .min()
}

pub fn expiring(items: &[PantryItem], today: Date) -> Vec<(Date, &PantryItem)> {
    let mut found: Vec<_> = items
        .iter()
        .filter_map(|item| Some((use_soon(item, today)?, item)))
        .collect();
    found.sort_by_key(|(day, _)| *day);
    found
}

pub fn say_expiring(expiring: &[(Date, &PantryItem)], today: Date) -> String {
    let say = |(day, item): &(Date, &PantryItem)| {
        let hedge = if item.lots.iter().any(|lot| lot.use_by == Some(*day)) {
            "about "
        } else {
            ""
        };
        format!(
            "{} by {hedge}{}",
            item.name,
            dates::spoken(*day, today).trim_start_matches("on ")
        )
    };
    format!(
        "Use {}.",
        speech::phrases(&expiring.iter().map(say).collect::<Vec<_>>())
    )
}

pub fn say_low(low: &[PantryItem]) -> String {
    match low {
        [] => "Nothing is running low.".into(),
        _ => format!(
            "You're low on {}.",
            speech::list(&low.iter().map(|item| &item.name).collect::<Vec<_>>())
        ),
    }
}

fn say_item(item: &PantryItem, is_low: bool, today: Date) -> String {
    let low = if is_low && !item.lots.is_empty() {
        ", which is low"
    } else {
        ""
    };
    let expiry = match item.first_expiry() {
        Some(day) if day < today => format!(
            " Check it: the date on it passed {}.",
            dates::spoken(day, today)
        ),
        Some(day) => format!(" It expires {}.", dates::spoken(day, today)),
        None => String::new(),
    };
    if !item.is_doubtful(today) {
        return format!("You have {}{low}.{expiry}", item.phrase());
    }
    match item.trusted(today) {
        trusted if trusted.has_some(Date::MIN) => format!(
            "You have {}{low}, and some older that may be gone.{expiry}",
            trusted.phrase()
        ),
        _ => format!(
            "You had {} a while ago, but it may be gone or too old by now.",
            item.phrase()
        ),
    }
}

/// The part of an item that is in one place.
fn kept_in(item: &PantryItem, place: &str) -> Option<PantryItem> {
    let is_there = |location: &Option<String>| {
        location
            .as_ref()
            .is_some_and(|own| text::key(own).contains(&text::key(place)))
    };
    let mut part = item.clone();
    part.lots.retain(|lot| is_there(&lot.location));
    (!part.lots.is_empty() || is_there(&part.location)).then_some(part)
}

/// What is there of the kinds of a food: cheddar and feta, for cheese.
fn kinds_of<'a>(
    foods: &Foods,
    name: &str,
    items: &'a [PantryItem],
    today: Date,
) -> Vec<&'a PantryItem> {
    let Some(general) = foods.food(name).facts else {
        return Vec::new();
    };
    let is_kind = |item: &&PantryItem| {
        let head = foods.food(&item.name).head;
        item.trusted(today).has_some(today) && head.is_some_and(|head| head.is_kind_of(general))
    };
    items.iter().filter(is_kind).collect()
}

pub fn query(home: &Household, input: Query) -> Result<Answer<Found>> {
    let checker = Checker::of(home)?;
    let foods = &checker.foods;
    let today = home.today();
    let mut all = PantryItem::all(home, foods)?;
    let place = input.location.as_deref().map(text::name).transpose()?;
    if let Some(place) = &place {
        all = all.iter().filter_map(|item| kept_in(item, place)).collect();
    }
    let low = low(home, foods, &all);
    let shape = |items: &[&PantryItem]| {
        let gist = |item: &&PantryItem| spoken::gist(&foods.food(&item.name), &item.name);
        speech::outline(&items.iter().map(gist).collect::<Vec<_>>())
    };
    let names = |items: &[&PantryItem]| {
        speech::list(&items.iter().map(|item| &item.name).collect::<Vec<_>>())
    };
    let (mut spoken, mut listed): (String, Vec<&PantryItem>) = match input.show {
        None if input.item.is_some() => (String::new(), Vec::new()),
        None | Some(Show::All) if place.is_some() => {
            let place = place.as_deref().unwrap_or_default();
            let items: Vec<_> = all.iter().filter(|item| item.has_some(Date::MIN)).collect();
            match items.as_slice() {
                [] => (format!("I know of nothing in the {place}."), items),
                _ => (format!("The {place} has {}.", shape(&items)), items),
            }
        }
        _ if all.is_empty() && place.is_none() => (
            "The pantry is empty so far. Tell me what you have, or import a pantry file.".into(),
            Vec::new(),
        ),
        None | Some(Show::Low) => (say_low(&low), low.iter().collect()),
        Some(Show::All) => {
            let items: Vec<_> = all.iter().filter(|item| !item.is_used_up()).collect();
            let (doubtful, sure): (Vec<_>, Vec<_>) = items
                .iter()
                .copied()
                .partition(|item| item.is_doubtful(today));
            let mut spoken = match sure.len() {
                0 => "The pantry has nothing that I am sure of.".to_owned(),
                count => format!(
                    "The pantry has {}: {}.",
                    speech::count(count, "item"),
                    shape(&sure)
                ),
            };
            if !doubtful.is_empty() {
                spoken.push_str(&format!(
                    " Another {} may be gone by now.",
                    speech::count(doubtful.len(), "item")
                ));
            }
            (spoken, items)
        }
        Some(Show::Doubtful) => match all
            .iter()
            .filter(|item| item.is_doubtful(today))
            .collect::<Vec<_>>()
        {
            found if found.is_empty() => ("Nothing is in doubt.".into(), found),
            found => (
                format!("These may be gone or too old by now: {}.", names(&found)),
                found,
            ),
        },
        Some(Show::Expiring) => match expiring(&all, today) {
            found if found.is_empty() => {
                ("Nothing expires in the next three days.".into(), Vec::new())
            }
            found => (
                say_expiring(&found, today),
                found.into_iter().map(|(_, item)| item).collect(),
            ),
        },
        Some(Show::Expired) => {
            match all
                .iter()
                .filter(|item| item.first_expiry().is_some_and(|day| day < today))
                .collect::<Vec<_>>()
            {
                found if found.is_empty() => ("Nothing has expired.".into(), found),
                found => (format!("The date has passed on {}.", names(&found)), found),
            }
        }
    };
    let mut item = None;
    if let Some(name) = input.item.as_deref().map(text::name).transpose()? {
        let found = Pantry::of(home, foods)?
            .find(foods, &name)?
            .map(|stock| stock.item.name.clone());
        item = all
            .iter()
            .find(|item| Some(&item.name) == found.as_ref())
            .cloned();
        let mut kinds = kinds_of(foods, &name, &all, today);
        kinds.retain(|kind| item.as_ref().is_none_or(|item| item.name != kind.name));
        let of_kinds = speech::phrases(&kinds.iter().map(|kind| kind.phrase()).collect::<Vec<_>>());
        spoken = match &item {
            Some(item) if item.is_used_up() && !kinds.is_empty() => format!("You have {of_kinds}."),
            Some(item) => say_item(item, low.iter().any(|low| low.name == item.name), today),
            None if kinds.is_empty() => format!("I don't have {name} in the pantry."),
            None => format!("You have {of_kinds}."),
        };
        if item.as_ref().is_some_and(|item| !item.is_used_up()) && !kinds.is_empty() {
            spoken.push_str(&format!(" You also have {of_kinds}."));
        }
        if input.show.is_none() {
            listed = kinds;
        }
    }
    let (listed, next_cursor) = paging::page_of_large(listed, input.cursor.as_deref(), |item| {
        paging::json_bytes(&item.shown(today))
    })?;
    let names = item
        .iter()
        .chain(listed.iter().copied())
        .filter(|item| item.has_some(Date::MIN));
    let findings = checker.foods(names.map(|item| &item.name), &FoundIn::Pantry);
    let spoken = findings.spoken_after(spoken);
    let fields = Found {
        allergy_warnings: findings.listed(),
        item: item.as_ref().map(|item| item.shown(today)),
        low: low
            .iter()
            .take(limits::PAGE)
            .map(|item| item.shown(today))
            .collect(),
        items: listed.into_iter().map(|item| item.shown(today)).collect(),
        next_cursor,
    };
    Ok(Answer { spoken, fields })
}
