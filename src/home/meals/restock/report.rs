//! What a restock says: a row of figures with a reason for each food, and remarks on the whole.

use crate::{
    foods::table::Place,
    home::{list::shelf::BuyView, pantry::stock::Stock},
    values::limits::SPOKEN_ITEMS,
};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeSet;

use super::{Restocked, family::Family, tally::Tally};
use crate::{
    foods::{
        food::Foods,
        measure::{Measure, estimate_warning},
        unit::{Amount, Unit},
    },
    home::{household::Household, meals::Meal, pantry::stock::Level},
    values::{
        Quantity, Result, dates,
        speech::{self, Gist},
    },
};

/// For naming the meals that have no recipe, which a restock only mentions.
const UNWRITTEN_WORDS: usize = 12;

/// One food. Every quantity is in `unit`; null means that it is not measured.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub(super) name: String,
    /// What is added to the list.
    pub(super) quantity: Option<f64>,
    pub(super) unit: Option<Unit>,
    pub(super) reason: String,
    pub(super) required_quantity: Option<f64>,
    pub(super) pantry_quantity: Option<f64>,
    pub(super) listed_quantity: Option<f64>,
    pub(super) resulting_list_quantity: Option<f64>,
    /// A typical density or piece weight went into these figures.
    pub(super) estimated: bool,
    /// For an addition: what to take off the shelf.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) buy: Option<BuyView>,
}

impl Row {
    pub fn of_regular_buy(name: &str, days: u32) -> Self {
        Self {
            name: name.to_owned(),
            quantity: None,
            unit: None,
            reason: format!(
                "You buy it every {}, and it is due.",
                speech::count(days as usize, "day")
            ),
            required_quantity: Some(0.0),
            pantry_quantity: None,
            listed_quantity: None,
            resulting_list_quantity: None,
            estimated: false,
            buy: None,
        }
    }

    pub fn of(foods: &Foods, family: &Family, tally: &Tally, (from, last): (Date, Date)) -> Self {
        let total = |amounts: Vec<(Measure, &Amount)>| {
            let into = tally.measure.as_ref()?;
            Some(
                amounts
                    .iter()
                    .filter_map(|(measure, amount)| {
                        Some(measure.convert(&amount.quantity, into)?.quantity)
                    })
                    .sum::<Quantity>(),
            )
        };
        let lots = |day: Date| -> Vec<_> {
            let all = family
                .stocks_for(&tally.food)
                .flat_map(|stock| stock.item.lots.iter().map(move |lot| (stock, lot)));
            all.filter(|(_, lot)| lot.is_good_on(day))
                .map(|(stock, lot)| (stock.measure(foods, &lot.amount.unit), &lot.amount))
                .collect()
        };
        let lines = |with_checked: bool| -> Vec<_> {
            let counted = family
                .lines_for(&tally.food)
                .filter(|listed| with_checked || !listed.line.checked);
            counted
                .filter_map(|listed| {
                    family
                        .line_measure(foods, listed)
                        .zip(listed.line.amount.as_ref())
                })
                .collect()
        };
        let has_plenty = family
            .stocks_for(&tally.food)
            .any(|stock| stock.item.level_on(last) == Some(Level::Plenty));
        let in_pantry = total(lots(from)).filter(|_| !has_plenty);
        let adding =
            Some(tally.short.clone()).filter(|short| !tally.is_missing || !short.is_negligible());
        let unit = tally
            .measure
            .as_ref()
            .map(|measure| measure.unit.clone())
            .filter(|_| adding.is_some());
        let say = |quantity: &Quantity| {
            Amount {
                quantity: quantity.clone(),
                unit: unit.clone().unwrap_or_default(),
            }
            .for_shopping()
            .to_string()
        };

        let mut titles: Vec<&String> = tally.meals.values().collect();
        titles.dedup();
        let required = Some(&tally.required).filter(|required| !required.is_zero());
        let as_kept = || {
            family
                .stocks_for(&tally.food)
                .next()
                .map_or("none".into(), |stock| stock.item.phrase())
        };
        let reasons = [
            (!titles.is_empty()).then(|| {
                format!(
                    "{} needed for {}",
                    required.map_or("some".into(), say),
                    speech::list(&titles)
                )
            }),
            Some(format!(
                "the pantry has {}",
                in_pantry
                    .as_ref()
                    .filter(|held| !held.is_zero())
                    .map_or_else(as_kept, say)
            )),
            (lots(Date::MIN).len() > lots(last).len())
                .then(|| "some of it expires too soon".into()),
            family
                .doubtful
                .iter()
                .find(|stock| stock.food.suits(&tally.food))
                .map(|stock| {
                    format!(
                        "it had {}, which may be gone or too old",
                        stock.item.phrase()
                    )
                }),
            family
                .lines_for(&tally.food)
                .next()
                .map(|listed| format!("the list has {}", listed.line.phrase())),
            tally
                .is_staple
                .then(|| "it is a staple that is low, or will be".into()),
        ];
        let number = |quantity: Option<Quantity>| quantity.map(|quantity| quantity.number());
        Self {
            name: tally.name.clone(),
            quantity: number(adding.clone()),
            reason: format!(
                "{}.",
                speech::capitalized(&reasons.into_iter().flatten().collect::<Vec<_>>().join("; "))
            ),
            unit: unit.clone(),
            required_quantity: required
                .map(Quantity::number)
                .or(titles.is_empty().then_some(0.0)),
            pantry_quantity: number(in_pantry),
            listed_quantity: number(total(lines(true))),
            // A checked line is put away when it is added to, so it leaves the list.
            resulting_list_quantity: number(
                total(lines(!tally.is_short()))
                    .zip(adding)
                    .map(|(staying, adding)| &staying + &adding),
            ),
            estimated: tally.estimated,
            buy: None,
        }
    }
}

/// What is good today covers its meal, but some of it will only last until then in the freezer.
fn advise_freezing(home: &mut Household, families: &[Family]) {
    let mut names = Vec::new();
    for family in families {
        for (meal, need) in family.needs.iter().filter(|(_, need)| !need.optional) {
            let will_last = |stock: &Stock| stock.item.trusted(meal.date).has_some(meal.date);
            let mut stocks = family
                .stocks_for(&need.food)
                .filter(|stock| stock.item.has_some(meal.date))
                .peekable();
            let can_freeze = need
                .food
                .figures
                .is_some_and(|figures| figures.keeps().any(|(place, _)| place == Place::Freezer));
            if stocks.peek().is_some()
                && !stocks.any(will_last)
                && !names.iter().any(|(name, _)| *name == &need.name)
            {
                names.push((&need.name, can_freeze));
            }
        }
    }
    let named = |can_freeze: bool| -> Vec<&String> {
        names
            .iter()
            .filter(|(_, own)| *own == can_freeze)
            .map(|(name, _)| *name)
            .collect()
    };
    if !named(true).is_empty() {
        let advice = format!(
            "To make it last until its meal, freeze the {}.",
            speech::some(&named(true), 3)
        );
        home.remark(&advice);
        home.warn(advice);
    }
    if !named(false).is_empty() {
        home.warn(format!(
            "The {} may not last until its meal, and does not freeze well.",
            speech::some(&named(false), 3)
        ));
    }
}

/// Names what matters first: the meat and vegetables, and not the paprika.
pub fn say_additions(home: &mut Household, mut added: Vec<Addition>) {
    added.sort_by_key(|one| (one.is_likely_there, one.gist.rank()));
    let count = added.len();
    for one in added {
        home.did(("add", "added"), one.phrase, "to the list");
        home.in_short(one.gist);
    }
    home.tell_first(count);
}

/// Someone who has planned a week must not take two days' shopping for all of it.
pub fn mention_later_meals(home: &mut Household, last: Date) -> Result<()> {
    let mut later = Meal::between(home, dates::plus_days(last, 1), dates::plus_days(last, 5))?;
    later.retain(|meal| meal.takes_ingredients() && meal.is_to_come(last));
    if !later.is_empty() {
        home.stress(format!(
            "That is for two days, and leaves out {}.",
            speech::count(later.len(), "later meal")
        ));
    }
    Ok(())
}

pub struct Addition {
    pub phrase: String,
    pub gist: Gist,
    pub is_likely_there: bool,
}

pub fn comment(home: &mut Household, meals: &[Meal], families: &[Family], result: &Restocked) {
    let mut unknown = Vec::new();
    for meal in meals {
        let unwritten = meal
            .dishes()
            .filter(|dish| dish.recipe.is_none() && dish.origin.is_none());
        unknown.extend(unwritten.map(|dish| format!("{} {}", dish.title, meal.when(home.today()))));
    }
    let dish_count = meals.iter().flat_map(Meal::dishes).count();
    if meals.is_empty() {
        home.remark("No meals are waiting to be cooked on those days. Plan some, and I'll check their ingredients.");
    } else if result.added.is_empty() && unknown.len() < dish_count {
        home.remark(
            match result
                .already_listed
                .iter()
                .any(|row| row.required_quantity != Some(0.0))
            {
                true => "Everything for those meals is in the pantry or already on the list.",
                false => "You have everything for those meals.",
            },
        );
    }
    if !unknown.is_empty() {
        home.stress(format!(
            "There is no recipe to check for {}.",
            speech::within(&unknown, SPOKEN_ITEMS, UNWRITTEN_WORDS)
        ));
    }
    let struck = families
        .iter()
        .flat_map(|family| &family.struck)
        .filter(|need| !need.optional);
    let struck: BTreeSet<&String> = struck.map(|need| &need.name).collect();
    if !struck.is_empty() {
        home.remark(format!(
            "I left off {}, as you did.",
            speech::some(&Vec::from_iter(struck), 3)
        ));
    }
    advise_freezing(home, families);
    let estimated: Vec<&String> = result
        .coverage
        .iter()
        .filter(|row| row.estimated)
        .map(|row| &row.name)
        .collect();
    if !estimated.is_empty() {
        home.warn(estimate_warning(&speech::list(&estimated)));
    }
    let needs = families.iter().flat_map(|family| &family.needs);
    let optional: Vec<&String> = needs
        .filter(|(_, need)| {
            need.optional && result.coverage.iter().all(|row| row.name != need.name)
        })
        .map(|(_, need)| &need.name)
        .collect();
    if !optional.is_empty() {
        home.warn(format!(
            "I left out what is optional: {}.",
            speech::list(&optional)
        ));
    }
}
