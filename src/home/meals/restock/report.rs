//! What a restock says: a row of figures with a reason for each food, and remarks on the whole.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Restocked, family::Family, tally::Tally};
use crate::{
    foods::{
        food::Foods,
        measure::{Measure, estimate_warning},
        unit::{Amount, Unit},
    },
    home::{household::Household, meals::meal_plan::Meal, pantry::stock::Level},
    values::{Quantity, speech},
};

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
}

impl Row {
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
        }
    }
}

pub fn comment(home: &mut Household, meals: &[Meal], families: &[Family], result: &Restocked) {
    let unknown: Vec<String> = meals
        .iter()
        .filter(|meal| meal.recipe.is_none())
        .map(|meal| meal.phrase(home.today()))
        .collect();
    if meals.is_empty() {
        home.remark("No meals are waiting to be cooked on those days. Plan some, and I'll check their ingredients.");
    } else if result.added.is_empty() && unknown.len() < meals.len() {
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
        home.remark(format!(
            "There is no recipe to check for {}.",
            speech::list(&unknown)
        ));
    }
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
        .filter(|(_, need)| need.optional)
        .map(|(_, need)| &need.name)
        .collect();
    if !optional.is_empty() {
        home.warn(format!(
            "I left out what is optional: {}.",
            speech::list(&optional)
        ));
    }
}
