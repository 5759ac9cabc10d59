//! `mealplan_propose`: dinners for the free nights.

use jiff::civil::{Date, Weekday};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    candidates::{self, Candidate, Larder, Refusal},
    shortlist,
    week::{Planned, Week, is_quick},
};
use crate::{
    foods::table::Diet,
    home::{
        events::{Occurrence, occurrences},
        family::tastes::{Dislike, Tastes},
        household::Household,
        meals::{Dish, Meal, Slot, history::History, meal_edits, meal_plan},
        pantry::stock::Pantry,
        recipes::RecipeCard,
    },
    plan::Entry,
    values::{Error, Result, dates, error, limits, speech, text},
};

const AVOIDED: usize = 50;
/// A dish that is planned this near to the days asked for is a last resort.
const DAYS_APART: i64 = 6;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub from: Option<String>,
    /// 1 to 14, default 7
    pub days: Option<u32>,
    pub max_minutes: Option<u32>,
    /// Foods or dishes
    pub avoid: Option<Vec<String>>,
}

#[derive(Debug)]
pub struct Wishes {
    pub from: Date,
    last: Date,
    pub max_minutes: Option<u32>,
    avoid: Vec<String>,
    /// Nights of an earlier proposal that are to stay, with their recipes.
    pub kept: Vec<(Date, String)>,
    /// Recipes that have been swapped out, by their exact names.
    pub passed_over: Vec<String>,
}

impl Wishes {
    pub fn of(home: &Household, request: Request) -> Result<Self> {
        let from = home.date_or_today(request.from.as_deref())?;
        if from < home.today() {
            return Err(Error::invalid(
                "That day has passed. Start from today or a later day.",
            ));
        }
        let last = meal_plan::last_day(from, request.days.unwrap_or(7), limits::RESTOCK_DAYS)?;
        let avoid = request.avoid.unwrap_or_default();
        limits::at_most(avoid.len(), AVOIDED, "things to avoid")?;
        Ok(Self {
            from,
            last: meal_edits::plannable(home, last)?,
            max_minutes: request.max_minutes,
            avoid: avoid
                .iter()
                .map(|name| text::name(name))
                .collect::<Result<_>>()?,
            kept: Vec::new(),
            passed_over: Vec::new(),
        })
    }
}

/// A night with no dinner yet.
pub(super) struct Night {
    pub date: Date,
    /// That suits everyone.
    pub diet: Diet,
    pub kept: Option<String>,
    /// The event that takes the time in which dinner would be cooked.
    pub busy_with: Option<String>,
}

impl Night {
    pub fn is_a_weeknight(&self) -> bool {
        !matches!(self.date.weekday(), Weekday::Saturday | Weekday::Sunday)
    }
}

/// What every recipe is held against.
pub(super) struct Setting<'a> {
    pub wishes: &'a Wishes,
    pub tastes: Tastes,
    pub avoided: Vec<Dislike>,
    pub history: History,
    /// The last word of each food that is about to go off.
    pub expiring_words: Vec<String>,
}

impl<'a> Setting<'a> {
    fn of(home: &Household, wishes: &'a Wishes) -> Result<Self> {
        let tastes = Tastes::of(home)?;
        let foods = &tastes.checker.foods;
        let pantry = Pantry::of(home, foods)?;
        let going_off = pantry
            .trusted(wishes.from)
            .filter(|stock| candidates::is_going_off(stock, wishes.from));
        let last_words = going_off.filter_map(|stock| text::words(&stock.item.name).pop());
        Ok(Self {
            wishes,
            avoided: wishes
                .avoid
                .iter()
                .map(|name| Dislike::named(foods, name))
                .collect(),
            history: History::of(home)?,
            expiring_words: last_words.take(AVOIDED).collect(),
            tastes,
        })
    }
}

pub struct ProposedDinner {
    pub date: Date,
    pub card: RecipeCard,
    pub servings: Option<u32>,
    pub why: String,
    pub is_quick_for_an_event: bool,
}

#[derive(Default)]
pub struct Proposal {
    pub dinners: Vec<ProposedDinner>,
    /// Why a night is still empty, or none was.
    pub shortcomings: Vec<String>,
}

/// Whether it takes half an hour or more between four and half past seven. A trip of days leaves the evening as it was.
fn takes_the_evening(event: &Occurrence, day: Date) -> bool {
    let start = event.start.datetime().max(day.at(16, 0, 0, 0));
    let end = event.end.datetime().min(day.at(19, 30, 0, 0));
    let is_brief = event.start.duration_until(&event.end).as_hours() < 16;
    !event.all_day && is_brief && start.duration_until(end).as_mins() >= 30
}

fn free_nights(
    wishes: &Wishes,
    tastes: &Tastes,
    meals: &[Meal],
    events: &[Occurrence],
) -> Vec<Night> {
    let days = dates::each_day(wishes.from, wishes.last);
    // A dinner that is marked as skipped is a night out, and no gap.
    let is_free = |day: &Date| {
        meals
            .iter()
            .all(|meal| (meal.date, meal.slot) != (*day, Slot::Dinner))
    };
    let night = |date: Date| Night {
        date,
        diet: tastes.diet_of(&tastes.diners(Some(date), |_| true)),
        kept: wishes
            .kept
            .iter()
            .find(|(day, _)| *day == date)
            .map(|(_, name)| name.clone()),
        busy_with: events
            .iter()
            .find(|event| takes_the_evening(event, date))
            .map(|event| event.title.clone()),
    };
    days.filter(is_free).map(night).collect()
}

fn shortcoming(empty: usize, library_size: usize, doubted: usize) -> String {
    if library_size == 0 {
        return "There are no recipes to plan from. Save or import some first.".into();
    }
    let mut sentence = format!(
        "I have no suitable dinner for {}: the library is too small for that without repeating one. Save or import more recipes.",
        speech::count(empty, "night")
    );
    if doubted > 0 {
        sentence.push_str(&format!(
            " I passed over {} that might have someone's allergen.",
            speech::count(doubted, "recipe")
        ));
    }
    sentence
}

pub fn choose(home: &Household, wishes: &Wishes) -> Result<Proposal> {
    let today = home.today();
    let setting = Setting::of(home, wishes)?;
    let foods = &setting.tastes.checker.foods;
    let near = (
        dates::plus_days(wishes.from, -DAYS_APART).max(today),
        dates::plus_days(wishes.last, DAYS_APART),
    );
    let mut meals = Meal::between(home, near.0, near.1)?;
    let events = occurrences::between(home, wishes.from, wishes.last)?;
    let nights = free_nights(wishes, &setting.tastes, &meals, &events);
    if nights.is_empty() {
        return Ok(Proposal {
            shortcomings: vec!["Those nights are already planned.".into()],
            ..Proposal::default()
        });
    }
    meals.retain(|meal| meal.is_to_come(today));
    let shortlist = home.remember(format!("shortlist {wishes:?}"), || {
        shortlist::of(home, &setting, &nights)
    })?;
    let cards: Vec<RecipeCard> = shortlist
        .names
        .iter()
        .map(|name| RecipeCard::pick(home, name))
        .collect::<Result<_>>()?;
    home.want_rows(
        cards
            .iter()
            .map(|card| &card.row)
            .chain(meals.iter().flat_map(Entry::rows)),
    )?;

    let mut larder = Larder::of(home, wishes.from)?;
    let asked_for = wishes.from..=wishes.last;
    let mut candidates = Vec::new();
    let mut doubted = shortlist.doubted;
    error::each(cards, |card| {
        let same: Vec<&Meal> = meals
            .iter()
            .filter(|meal| meal.has_dish(&card.name))
            .collect();
        if same.iter().any(|meal| asked_for.contains(&meal.date)) {
            return Ok(());
        }
        match Candidate::read(home, &setting, &mut larder, card)? {
            Ok(candidate) => candidates.push(Candidate {
                is_planned_nearby: !same.is_empty(),
                ..candidate
            }),
            Err(refusal) => doubted += usize::from(refusal == Refusal::DoubtfulAllergen),
        }
        Ok(())
    })?;
    let mut planned = Vec::new();
    error::each(
        meals.iter().filter(|meal| meal.date <= wishes.last),
        |meal| {
            let together = meal.read_ingredients(home, foods)?;
            planned.push(Planned {
                date: meal.date,
                is_dinner: meal.slot == Slot::Dinner,
                needs: larder.needs_of(&together),
                main_ingredient: candidates::makeup_of(foods, &together).main_ingredient(),
            });
            Ok(())
        },
    )?;

    let week = Week {
        nights: &nights,
        candidates: &candidates,
        supplies: &larder.supplies,
        planned: &planned,
    };
    let choice = week.best();
    let mut proposal = Proposal::default();
    for (night, chosen) in nights.iter().zip(&choice) {
        if let Some(candidate) = chosen.and_then(|at| candidates.get(at)) {
            proposal.dinners.push(ProposedDinner {
                date: night.date,
                card: candidate.card.clone(),
                servings: candidate.servings,
                why: week.why(night, candidate, &choice, today),
                is_quick_for_an_event: night.busy_with.is_some()
                    && is_quick(candidate.card.minutes),
            });
        }
    }
    let empty = nights.len() - proposal.dinners.len();
    if empty > 0 {
        proposal
            .shortcomings
            .push(shortcoming(empty, shortlist.library_size, doubted));
    }
    Ok(proposal)
}

#[derive(Serialize, JsonSchema)]
pub struct NightView {
    date: String,
    meal: String,
    servings: Option<u32>,
    why: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Proposed {
    /// The household's date today.
    today: String,
    /// Only the nights that it fills.
    plan: Vec<NightView>,
}

pub fn propose(home: &mut Household, input: Request) -> Result<Proposed> {
    let today = home.today();
    let proposal = choose(home, &Wishes::of(home, input)?)?;
    let mut plan = Vec::new();
    let mut busy_days = Vec::new();
    for dinner in proposal.dinners {
        if dinner.is_quick_for_an_event {
            busy_days.push(dinner.date.strftime("%A").to_string());
        }
        let dish = Dish {
            servings: dinner.servings,
            ..Dish::of_recipe(home, &dinner.card)?
        };
        let meal = Meal::new(dinner.date, Slot::Dinner, dish);
        home.put(&meal.key(), &meal)?;
        meal.announce(home);
        plan.push(NightView {
            date: dinner.date.to_string(),
            meal: dinner.card.name,
            servings: dinner.servings,
            why: dinner.why,
        });
    }

    match busy_days.as_slice() {
        [] => {}
        [day] => home.remark(format!("{day} is busy, so its dinner is quick.")),
        _ => home.remark("The busy evenings get quick dinners."),
    }
    for sentence in proposal.shortcomings {
        home.stress(&sentence);
        home.warn(sentence);
    }
    home.warn_of_allergies(Default::default());
    Ok(Proposed {
        today: today.to_string(),
        plan,
    })
}
