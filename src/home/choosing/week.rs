//! The search for the best week. Everything that a family minds is a cost.
//! The search is simulated annealing with a fixed seed and a fixed amount of work, so the same
//! household gets the same week. It is not proven to be the best.

use fastrand::Rng;
use jiff::civil::Date;

use super::{
    candidates::{Candidate, Need, Supply},
    proposal::Night,
    shortlist::luck,
};
use crate::values::dates;

const EMPTY_NIGHT: f32 = 1_000.0;
const ONLY_LIGHT: f32 = 90.0;
const DISLIKED: f32 = 80.0;
const EATEN_THIS_WEEK: f32 = 55.0;
const A_THING_TO_BUY: f32 = 6.5;
/// Taken off a dish's cost for each such thing, so that sharing a food counts for more than having
/// few. Otherwise every week would be a bare steak and plain pasta.
const ALLOWED_FOR_A_THING: f32 = 3.0;
/// A recipe with more things than this is no worse for them, or no curry would ever be chosen.
const THINGS_HELD_AGAINST: usize = 9;
/// It has no vegetable and nothing starchy, so it needs a side.
const ONLY_MEAT: f32 = 18.0;
/// It may be in the cupboard, but it goes on the list all the same.
const A_STAPLE: f32 = 5.5;
const STOCK_SAVED: f32 = -14.0;
/// For the rest of a perishable's last pack: by its share of the pack, and by its weight.
const A_PACK_WASTED: f32 = 1.0;
const A_KILO_WASTED: f32 = 13.0;
/// It is bought for a night that it will not last until, and so must be frozen or bought later.
const BOUGHT_TOO_SOON: f32 = 0.3;
const SAME_MAIN_INGREDIENT: f32 = 4.5;
const SAME_ON_THE_NEXT_NIGHT: f32 = 3.0;
const QUICK_MINUTES: u32 = 35;
/// On a busy evening, for a dish that is not known to be quick. Each minute more adds one.
const SLOW_WHEN_BUSY: f32 = 35.0;
const STEPS_A_NIGHT: usize = 3_000;
const FIRST_TEMPERATURE: f32 = 6.0;
const LAST_TEMPERATURE: f32 = 0.5;

pub fn is_quick(minutes: Option<u32>) -> bool {
    minutes.is_some_and(|minutes| minutes <= QUICK_MINUTES)
}

pub fn liking_cost(rating: Option<u8>) -> f32 {
    match rating {
        Some(1) => 70.0,
        Some(2) => 30.0,
        Some(4) => -10.0,
        Some(5) => -20.0,
        _ => 0.0,
    }
}

pub fn recency_cost(last_eaten: Option<Date>, night: Date) -> f32 {
    match last_eaten.map(|day| dates::days_between(day, night)) {
        Some(..8) => EATEN_THIS_WEEK,
        Some(8..15) => 40.0,
        Some(15..29) => 28.0,
        Some(29..57) => 14.0,
        _ => 0.0,
    }
}

/// A meal that is already on the plan. It is not changed, but shares foods and main ingredients with the rest.
pub struct Planned {
    pub date: Date,
    pub is_dinner: bool,
    pub needs: Vec<Need>,
    pub main_ingredient: Option<&'static str>,
}

/// For each night, a position among the candidates.
pub type Choice = Vec<Option<usize>>;

pub struct Week<'a> {
    pub nights: &'a [Night],
    pub candidates: &'a [Candidate],
    pub supplies: &'a [Supply],
    pub planned: &'a [Planned],
}

/// What the week's dinners take of one supply.
#[derive(Clone, Copy, Default)]
struct Demand {
    grams: f32,
    is_in_time: bool,
}

/// A night's place in the week, its foods and its main ingredient.
type Dinner<'a> = (i64, &'a [Need], Option<&'static str>);

struct Weighing<'a> {
    week: &'a Week<'a>,
    /// By night, then by candidate. `None` where it is not allowed.
    own_costs: Vec<Vec<Option<f32>>>,
    night_numbers: Vec<i64>,
    /// By supply, the number of the last day of stock that is going off.
    use_by: Vec<Option<i64>>,
    /// The planned ones, and then those being weighed.
    dinners: Vec<Dinner<'a>>,
    demands: Vec<Demand>,
    used: Vec<usize>,
}

fn supply_cost(supply: &Supply, demand: Demand) -> f32 {
    let saved = if demand.is_in_time { STOCK_SAVED } else { 0.0 };
    let stocked = if supply.use_by.is_some() && !demand.is_in_time {
        0.0
    } else {
        supply.stocked
    };
    let short = demand.grams - stocked;
    if short <= 0.0 {
        return saved;
    }
    let bought = match supply {
        Supply {
            is_listed: true, ..
        } => 0.0,
        Supply {
            is_staple: true, ..
        } => A_STAPLE,
        _ => A_THING_TO_BUY,
    };
    let wasted = supply.pack.map_or(0.0, |pack| {
        // As on the list, a tenth over a pack is still one pack.
        let left = (((short / pack - 0.1).ceil().max(1.0)) * pack - short).max(0.0);
        A_PACK_WASTED * left / pack + A_KILO_WASTED * left / 1_000.0
    });
    saved + bought + wasted
}

impl<'a> Week<'a> {
    fn first_day(&self) -> Date {
        self.nights.first().map_or(Date::ZERO, |night| night.date)
    }

    fn own_cost(&self, night: &Night, candidate: &Candidate) -> Option<f32> {
        let is_another_kept = night
            .kept
            .as_ref()
            .is_some_and(|name| *name != candidate.card.name);
        if candidate.diet > night.diet || is_another_kept {
            return None;
        }
        let mut cost =
            liking_cost(candidate.card.rating) + recency_cost(candidate.last_eaten, night.date);
        cost += 0.5 * luck(&candidate.card.name, self.first_day());
        cost += if candidate.is_planned_nearby {
            EATEN_THIS_WEEK
        } else {
            0.0
        };
        cost += if candidate.is_light { ONLY_LIGHT } else { 0.0 };
        cost += if candidate.needs_a_side {
            ONLY_MEAT
        } else {
            0.0
        };
        cost += if candidate.is_disliked { DISLIKED } else { 0.0 };
        if night.busy_with.is_some() && !is_quick(candidate.card.minutes) {
            let over = candidate
                .card
                .minutes
                .unwrap_or(0)
                .saturating_sub(QUICK_MINUTES);
            cost += SLOW_WHEN_BUSY + over.min(120) as f32;
        } else if night.is_a_weeknight() {
            let over = candidate
                .card
                .minutes
                .map_or(10, |minutes| minutes.saturating_sub(QUICK_MINUTES));
            cost += (over as f32 / 7.0).min(60.0);
        }
        let mut things = 0;
        let days_kept = dates::days_between(self.first_day(), night.date);
        for supply in candidate
            .needs
            .iter()
            .filter_map(|need| self.supplies.get(need.supply))
        {
            if supply.stocked == 0.0 && !supply.is_listed && !supply.is_staple {
                things += 1;
                cost -= if things > THINGS_HELD_AGAINST {
                    A_THING_TO_BUY
                } else {
                    ALLOWED_FOR_A_THING
                };
            }
            if supply.days.is_some_and(|days| i64::from(days) < days_kept) {
                cost += BOUGHT_TOO_SOON;
            }
        }
        Some(cost)
    }

    fn weighing(&'a self) -> Weighing<'a> {
        let number = |date| dates::days_between(self.first_day(), date);
        let costs_on = |night| {
            self.candidates
                .iter()
                .map(|candidate| self.own_cost(night, candidate))
                .collect()
        };
        let dinner = |planned: &'a Planned| {
            (
                number(planned.date),
                planned.needs.as_slice(),
                planned.main_ingredient,
            )
        };
        Weighing {
            week: self,
            own_costs: self.nights.iter().map(costs_on).collect(),
            night_numbers: self.nights.iter().map(|night| number(night.date)).collect(),
            use_by: self
                .supplies
                .iter()
                .map(|supply| supply.use_by.map(number))
                .collect(),
            dinners: self.planned.iter().map(dinner).collect(),
            demands: vec![Demand::default(); self.supplies.len()],
            used: Vec::new(),
        }
    }

    pub fn best(&self) -> Choice {
        let mut choice = vec![None; self.nights.len()];
        if self.nights.is_empty() || self.candidates.is_empty() {
            return choice;
        }
        let mut weighing = self.weighing();
        let mut random = Rng::with_seed(1);
        let mut cost = weighing.cost(&choice);
        let mut best = (cost, choice.clone());
        let steps = STEPS_A_NIGHT * self.nights.len().min(7);
        let cooling = (LAST_TEMPERATURE / FIRST_TEMPERATURE).powf(1.0 / steps as f32);
        let mut temperature = FIRST_TEMPERATURE;
        let mut changed = choice.clone();
        for _ in 0..steps {
            temperature *= cooling;
            changed.clone_from(&choice);
            weighing.change(&mut changed, &mut random);
            if changed == choice {
                continue;
            }
            let new_cost = weighing.cost(&changed);
            if new_cost < cost || random.f32() < ((cost - new_cost) / temperature).exp() {
                std::mem::swap(&mut choice, &mut changed);
                cost = new_cost;
                if cost < best.0 {
                    best = (cost, choice.clone());
                }
            }
        }
        best.1
    }
}

impl Weighing<'_> {
    fn own_cost(&self, night: usize, candidate: usize) -> Option<f32> {
        *self.own_costs.get(night)?.get(candidate)?
    }

    /// Puts some dish on some night. If another night has that dish, the two swap, or else that night gets a third.
    fn change(&self, choice: &mut Choice, random: &mut Rng) {
        let count = self.week.candidates.len();
        let night = random.usize(..choice.len());
        let of_another_night = choice.get(random.usize(..choice.len())).copied().flatten();
        let candidate = of_another_night
            .filter(|_| random.u8(..4) == 0)
            .unwrap_or_else(|| random.usize(..count));
        if self.own_cost(night, candidate).is_none() {
            return;
        }
        let other_night = choice.iter().position(|chosen| *chosen == Some(candidate));
        let displaced = choice
            .get_mut(night)
            .and_then(|chosen| chosen.replace(candidate));
        if let Some(other_night) = other_night.filter(|other| *other != night) {
            let third = Some(random.usize(..count)).filter(|third| !choice.contains(&Some(*third)));
            let fitting = displaced
                .into_iter()
                .chain(third)
                .find(|dish| self.own_cost(other_night, *dish).is_some());
            if let Some(chosen) = choice.get_mut(other_night) {
                *chosen = fitting;
            }
        }
    }

    fn cost(&mut self, choice: &Choice) -> f32 {
        let mut cost = 0.0;
        self.dinners.truncate(self.week.planned.len());
        for (night, (chosen, number)) in choice.iter().zip(&self.night_numbers).enumerate() {
            cost += chosen
                .and_then(|at| self.own_cost(night, at))
                .unwrap_or(EMPTY_NIGHT);
            if let Some(candidate) = chosen.and_then(|at| self.week.candidates.get(at)) {
                self.dinners
                    .push((*number, &candidate.needs, candidate.main_ingredient));
            }
        }
        cost + self.sameness_cost() + self.shopping_cost()
    }

    fn sameness_cost(&self) -> f32 {
        let mut cost = 0.0;
        for (at, (day, _, main)) in self.dinners.iter().enumerate() {
            for (other_day, ..) in self
                .dinners
                .iter()
                .take(at)
                .filter(|(.., other)| other == main)
            {
                cost += match day.abs_diff(*other_day) {
                    1 if main.is_some() => SAME_MAIN_INGREDIENT + SAME_ON_THE_NEXT_NIGHT,
                    ..7 => SAME_MAIN_INGREDIENT,
                    _ => 0.0,
                };
            }
        }
        cost
    }

    fn shopping_cost(&mut self) -> f32 {
        for (day, needs, _) in &self.dinners {
            for need in *needs {
                let (Some(demand), Some(use_by)) = (
                    self.demands.get_mut(need.supply),
                    self.use_by.get(need.supply),
                ) else {
                    continue;
                };
                if demand.grams == 0.0 {
                    self.used.push(need.supply);
                }
                demand.grams += need.grams;
                demand.is_in_time |= use_by.is_some_and(|last| *day <= last);
            }
        }
        let mut cost = 0.0;
        for at in self.used.drain(..) {
            if let (Some(supply), Some(demand)) =
                (self.week.supplies.get(at), self.demands.get_mut(at))
            {
                cost += supply_cost(supply, std::mem::take(demand));
            }
        }
        cost
    }
}
