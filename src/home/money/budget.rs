//! `budget_get`: a month's spending, and who owes whom.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Expense, MonthlyLimit,
    expenses::{ExpenseView, LEDGERS, Parts},
};
use crate::{
    home::{family::Member, household::Household},
    plan::Doc,
    values::{
        Answer, Error, Quantity, Result,
        money::{Currency, Money},
        paging, speech, text,
    },
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Month {
    /// YYYY-MM
    pub month: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Category {
    pub category: String,
    pub total: f64,
    pub limit: Option<f64>,
    pub currency: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Balance {
    pub member: String,
    /// Positive means owed money.
    pub amount: f64,
    pub currency: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Budget {
    pub month: String,
    /// In the household's currency; the others are in `otherTotals`.
    pub total: f64,
    pub currency: String,
    pub other_totals: BTreeMap<String, f64>,
    pub by_category: Vec<Category>,
    /// Over all time.
    pub balances: Vec<Balance>,
    pub expenses: Vec<ExpenseView>,
    pub next_cursor: Option<String>,
}

/// Whole minor units with the same sum: each is rounded down, and what is left goes to the largest remainders.
fn rounded(parts: &Parts) -> BTreeMap<String, i64> {
    let mut split: Vec<(&String, (i64, Quantity))> = parts
        .iter()
        .map(|(name, part)| (name, part.whole_and_rest()))
        .collect();
    let (spare, _) = split
        .iter()
        .map(|(_, (_, rest))| rest.clone())
        .sum::<Quantity>()
        .whole_and_rest();
    split.sort_by(|one, other| other.1.1.cmp(&one.1.1));
    split
        .into_iter()
        .zip(0..)
        .map(|((name, (whole, _)), rank)| (name.clone(), whole + i64::from(rank < spare)))
        .collect()
}

fn balances(home: &Household) -> Result<Vec<(String, Money)>> {
    let mut ledgers: BTreeMap<Currency, [Parts; 2]> = BTreeMap::new();
    for (total, sum) in home.totals(Doc::Expenses)? {
        let [ledger, currency, name] = total.splitn(3, '/').collect::<Vec<_>>()[..] else {
            continue;
        };
        // Someone who left and came back may have been written with other capitals.
        let name = Member::find(home, name)?.map_or_else(|| name.to_owned(), |member| member.name);
        let mut sides = LEDGERS
            .into_iter()
            .zip(ledgers.entry(Currency::parse(currency)?).or_default());
        if let Some((_, parts)) = sides.find(|(side, _)| *side == ledger) {
            let part = parts.entry(name).or_default();
            *part = &*part + &sum;
        }
    }
    let net = |(currency, ledgers): (Currency, [Parts; 2])| {
        let [paid, owed] = ledgers.each_ref().map(rounded);
        let balance = |name: &String| Money {
            minor: paid.get(name).unwrap_or(&0) - owed.get(name).unwrap_or(&0),
            currency: currency.clone(),
        };
        BTreeSet::from_iter(paid.keys().chain(owed.keys()))
            .into_iter()
            .map(|name| (name.clone(), balance(name)))
            .collect::<Vec<_>>()
    };
    Ok(ledgers.into_iter().flat_map(net).collect())
}

pub fn get(home: &Household, input: Month) -> Result<Answer<Budget>> {
    let bad_month = |month: &str| {
        Error::invalid(format!(
            "{} is not a month. Give the year and month, such as 2027-03.",
            text::quoted(month)
        ))
    };
    let day = input.month.map_or(Ok(home.today()), |month| {
        home.date(&format!("{}-01", month.trim()))
            .map_err(|_| bad_month(&month))
    })?;
    let own = &home.settings.currency;
    let month = Expense::in_month(home, day)?;
    let expenses: Vec<&Expense> = month.iter().rev().collect();
    let mut totals: BTreeMap<&Currency, i64> = BTreeMap::new();
    let mut categories: BTreeMap<(Currency, String), (String, i64, Option<Money>)> =
        BTreeMap::new();
    for limit in home.all::<MonthlyLimit>()? {
        categories.insert(
            (limit.amount.currency.clone(), text::key(&limit.category)),
            (limit.category, 0, Some(limit.amount)),
        );
    }
    for Expense {
        amount, category, ..
    } in expenses.iter().filter(|expense| !expense.is_settlement)
    {
        *totals.entry(&amount.currency).or_default() += amount.minor;
        categories
            .entry((amount.currency.clone(), text::key(category)))
            .or_insert_with(|| (category.clone(), 0, None))
            .1 += amount.minor;
    }
    let money = |currency: &Currency, minor| Money {
        minor,
        currency: currency.clone(),
    };
    let total = money(own, totals.remove(own).unwrap_or(0));
    let others: Vec<Money> = totals
        .into_iter()
        .map(|(currency, minor)| money(currency, minor))
        .collect();
    let balances = balances(home)?;

    let spent: Vec<String> = [&total]
        .into_iter()
        .chain(&others)
        .map(Money::to_string)
        .collect();
    let over: Vec<&String> = categories
        .values()
        .filter(|(_, spent, limit)| limit.as_ref().is_some_and(|limit| *spent > limit.minor))
        .map(|c| &c.0)
        .collect();
    let owing: Vec<String> = balances
        .iter()
        .filter(|(_, balance)| balance.minor < 0)
        .map(|(name, balance)| format!("{name} owes {}", balance.of(-balance.minor)))
        .collect();
    let mut spoken = format!(
        "Spending in {} comes to {}.",
        day.strftime("%B"),
        speech::list(&spent)
    );
    spoken.extend(
        (!over.is_empty()).then(|| format!(" You are over the limit for {}.", speech::list(&over))),
    );
    spoken.extend((!owing.is_empty()).then(|| format!(" {}.", speech::list(&owing))));

    let category = |((currency, _), (category, spent, limit)): (
        (Currency, String),
        (String, i64, Option<Money>),
    )| Category {
        category,
        total: money(&currency, spent).number(),
        limit: limit.as_ref().map(Money::number),
        currency: currency.to_string(),
    };
    let (page, next_cursor) = paging::page(expenses, input.cursor.as_deref())?;
    let fields = Budget {
        month: day.strftime("%Y-%m").to_string(),
        total: total.number(),
        currency: own.to_string(),
        other_totals: others
            .iter()
            .map(|total| (total.currency.to_string(), total.number()))
            .collect(),
        by_category: categories.into_iter().map(category).collect(),
        balances: balances
            .into_iter()
            .map(|(member, balance)| Balance {
                member,
                amount: balance.number(),
                currency: balance.currency.to_string(),
            })
            .collect(),
        expenses: page.into_iter().map(Expense::shown).collect(),
        next_cursor,
    };
    Ok(Answer { spoken, fields })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_always_sum_to_the_total_and_nobody_is_a_whole_cent_out() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..300 {
            let mut owed = Parts::new();
            let mut total = 0;
            for _ in 0..random.usize(1..12) {
                let cents = random.u32(1..100_000);
                let people = random.u32(1..8);
                total += i64::from(cents);
                for name in (0..people).map(|n| ((n + cents) % 7).to_string()) {
                    let sum = owed.entry(name).or_default();
                    *sum = &*sum + &Quantity::ratio(cents, people);
                }
            }
            let whole = rounded(&owed);
            assert_eq!(whole.values().sum::<i64>(), total);
            assert!(
                owed.iter()
                    .all(|(name, exact)| (exact.precise() - whole[name] as f64).abs() < 1.0)
            );
        }
    }
}
