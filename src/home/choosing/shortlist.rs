//! From a library of any size to the few dozen recipes that are worth reading, by their cards alone.

use std::hash::{Hash, Hasher};

use jiff::civil::Date;
use rustc_hash::{FxHashMap, FxHasher};

use super::{
    card::{self, Card},
    proposal::{Night, Setting},
    shelves::Shelves,
    week::{is_quick, liking_cost, recency_cost},
};
use crate::{
    foods::{
        allergy::Verdict,
        course::{Course, Makeup, Signs},
        table::Diet,
    },
    home::{family::tastes::Judgement, household::Household, recipes::cards::each_food},
    values::{Result, text},
};

/// Judging a card's foods is the slow part, so it stops once this many will do for some night,
const CARDS_WEIGHED: usize = 250;
/// and this many for the night with the strictest diet.
const CARDS_FOR_EVERY_NIGHT: usize = 40;
/// For each diet that the nights have.
const ROWS_READ: usize = 70;
const QUICK_FOR_A_BUSY_NIGHT: usize = 3;

pub struct Shortlist {
    pub names: Vec<String>,
    pub library_size: usize,
    /// Dinners that were passed over only for a doubt about an allergen.
    pub doubted: usize,
}

/// From 0 to 1, and different each week, so that a large library takes turns.
pub fn luck(name: &str, first_night: Date) -> f32 {
    let mut hasher = FxHasher::default();
    (name, first_night.year(), first_night.day_of_year()).hash(&mut hasher);
    fastrand::Rng::with_seed(hasher.finish()).f32()
}

pub fn worst_allergy(judgement: &Judgement) -> Verdict {
    judgement
        .allergies
        .iter()
        .copied()
        .max()
        .unwrap_or(Verdict::NothingKnown)
}

impl Setting<'_> {
    /// By a dish's name, or by a food in it.
    pub(super) fn is_avoided<'f>(
        &self,
        title: &str,
        mut foods: impl Iterator<Item = &'f str>,
    ) -> bool {
        if self.wishes.passed_over.iter().any(|name| name == title) {
            return true;
        }
        if self.avoided.is_empty() {
            return false;
        }
        let title = text::words(title);
        let covers = |name: &str| {
            let food = self.tastes.checker.foods.food(name);
            self.avoided
                .iter()
                .any(|avoided| avoided.covers(name, &food))
        };
        self.avoided
            .iter()
            .any(|avoided| avoided.is_named_in(&title))
            || foods.any(covers)
    }

    /// What can be told of a card without understanding its foods. Lower is better.
    fn first_impression(&self, card: &Card, first_night: Date) -> f32 {
        if self.wishes.kept.iter().any(|(_, name)| *name == card.name) {
            return f32::MIN;
        }
        let mut cost = liking_cost(card.rating) + 8.0 * luck(&card.name, first_night);
        cost += recency_cost(
            self.history.last_eaten(&card.name, &card.former_names),
            first_night,
        );
        if self
            .expiring_words
            .iter()
            .any(|word| card.foods.contains(word))
        {
            cost -= 4.0;
        }
        cost
    }
}

pub fn of(home: &Household, setting: &Setting, nights: &[Night]) -> Result<Shortlist> {
    let cards = card::all(home)?;
    let first_night = setting.wishes.from;
    let in_time = cards
        .iter()
        .filter(|card| card.is_done_within(setting.wishes.max_minutes));
    let mut ranked: Vec<(f32, &Card)> = in_time
        .map(|card| (setting.first_impression(card, first_night), card))
        .collect();
    ranked.sort_by(|(one, _), (other, _)| one.total_cmp(other));

    let mut diets: Vec<Diet> = nights.iter().map(|night| night.diet).collect();
    diets.sort();
    diets.dedup();
    let strictest = diets.first().copied().unwrap_or(Diet::None);
    let mut shelves = Shelves::of(home)?;
    let mut signs = FxHashMap::<&str, Signs>::default();
    let mut suitable = Vec::new();
    let (mut for_every_night, mut doubted) = (0, 0);
    for (mut cost, card) in ranked {
        let mut makeup = Makeup::default();
        for line in each_food(&card.foods) {
            let first_choice = line.split(" or ").next().unwrap_or(line);
            makeup.add(
                *signs
                    .entry(first_choice)
                    .or_insert_with(|| Signs::of(&setting.tastes.checker.foods.food(first_choice))),
            );
        }
        // The foods of a recipe that it uses are not on its card, so only its row can say that it has none.
        let course = if card.foods.is_empty() {
            Course::Light
        } else {
            makeup.course(&card.name, &card.tags)
        };
        if course == Course::NoMeal || setting.is_avoided(&card.name, each_food(&card.foods)) {
            continue;
        }
        let judgement = setting.tastes.of_card(each_food(&card.foods));
        let allergy = worst_allergy(&judgement);
        doubted += usize::from(allergy == Verdict::Doubtful);
        if allergy >= Verdict::Doubtful {
            continue;
        }
        let (missing, expiring) = shelves.missing_and_expiring(card);
        cost += missing.min(10) as f32 - 10.0 * expiring as f32;
        if course == Course::Light || judgement.is_disliked.contains(&true) {
            cost += 80.0;
        }
        suitable.push((cost, card, judgement.diet));
        for_every_night += usize::from(judgement.diet <= strictest);
        if suitable.len() >= CARDS_WEIGHED && for_every_night >= CARDS_FOR_EVERY_NIGHT {
            break;
        }
    }
    suitable.sort_by(|(one, ..), (other, ..)| one.total_cmp(other));
    let mut names = Vec::new();
    for diet in diets.iter().copied() {
        let fitting = suitable.iter().filter(|(.., needs)| *needs <= diet);
        let best = fitting.take(ROWS_READ / diets.len() + nights.len());
        names.extend(best.map(|(_, card, _)| card.name.to_string()));
        let busy = nights
            .iter()
            .filter(|night| night.diet == diet && night.busy_with.is_some());
        let quick = suitable
            .iter()
            .filter(|(_, card, needs)| *needs <= diet && is_quick(card.minutes));
        names.extend(
            quick
                .take(QUICK_FOR_A_BUSY_NIGHT * busy.count())
                .map(|(_, card, _)| card.name.to_string()),
        );
    }
    names.sort();
    names.dedup();
    Ok(Shortlist {
        names,
        library_size: cards.len(),
        doubted,
    })
}
