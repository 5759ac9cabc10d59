//! A basket of snacks that is safe for everyone and fits the outing budget.

use serde_json::{Value, json};

use super::Run;
use crate::{
    home::{
        assistant::{decisions::StepStatus, orders},
        family::allergy::Checker,
        household::FoundIn,
        pantry::Price,
        world::order::Line,
    },
    tools::handles::ORDER_PLACE,
    values::{Result, speech},
};

const SHARED_BY: usize = 2;
/// The cheapest this many are tried.
const KINDS: usize = 12;

pub fn order(run: &mut Run) -> Result<()> {
    if let Some(curfew) = run.is_after_curfew() {
        run.home
            .stress("Snacks have to wait until the curfew ends.");
        run.note(
            ORDER_PLACE.name,
            StepStatus::Skipped,
            format!("{curfew}, so nothing is ordered."),
        );
        return Ok(());
    }
    let checker = Checker::of(run.home)?;
    let currency = run.home.settings.currency.clone();
    let mut snacks = run.home.all::<Price>()?;
    snacks.retain(|price| price.is_snack && price.each.currency == currency);
    snacks.sort_by_key(|price| price.each.minor);
    if snacks.is_empty() {
        run.skip_aloud(
            ORDER_PLACE.name,
            "No snack has a price yet. An adult can list some in the console, under Orders.".into(),
        );
        return Ok(());
    }
    let quantity = run.present.len().div_ceil(SHARED_BY).max(1) as u32;
    let mut basket = Vec::new();
    for snack in snacks.into_iter().take(KINDS) {
        let findings = checker.foods([&snack.name], &FoundIn::Order);
        let vetoes = orders::vetoes(&findings);
        vetoes
            .iter()
            .for_each(|veto| run.note(ORDER_PLACE.name, StepStatus::Skipped, veto.said()));
        let mut at_risk: Vec<&String> = findings
            .warnings
            .iter()
            .map(|warning| &warning.member)
            .collect();
        at_risk.dedup();
        if vetoes.is_empty() && !at_risk.is_empty() {
            let why = format!(
                "I left out {}, since I can't tell that it is safe for {}.",
                snack.name,
                speech::list(&at_risk)
            );
            run.note(ORDER_PLACE.name, StepStatus::Skipped, why);
        }
        basket.extend(at_risk.is_empty().then_some(Line {
            name: snack.name,
            quantity,
            each: Some(snack.each),
        }));
    }
    let budget = run.home.settings.outing_budget.clone();
    let sum = |basket: &[Line]| basket.iter().map(Line::cost).sum::<i64>();
    while let Some(budget) = budget.as_ref().filter(|budget| sum(&basket) > budget.minor) {
        let total = budget.of(sum(&basket));
        let Some(dearest) = basket.pop() else { break };
        let cost = budget.of(dearest.cost());
        let why = format!(
            "The basket came to {total}, over the budget of {budget}, so the dearest went: {} at {cost}.",
            dearest.name
        );
        run.note(ORDER_PLACE.name, StepStatus::Skipped, why);
    }
    if basket.is_empty() {
        run.skip_aloud(
            ORDER_PLACE.name,
            "No snack is both free of your allergens and within the budget.".into(),
        );
        return Ok(());
    }
    let why = match budget {
        Some(budget) => format!(
            "The basket comes to {}, within the budget of {budget}.",
            budget.of(sum(&basket))
        ),
        None => "No outing budget is set, so the basket is whole.".into(),
    };
    let items: Value = basket
        .iter()
        .map(|line| json!({ "name": line.name, "quantity": line.quantity }))
        .collect();
    run.outcome.push(format!(
        "chose {} to share",
        speech::list(&basket.iter().map(|line| &line.name).collect::<Vec<_>>())
    ));
    run.call(
        ORDER_PLACE.name,
        json!({ "items": items }),
        StepStatus::Ran,
        why,
    )
}
