//! `budget_get`: a month's spending, and who owes whom.

use std::collections::BTreeMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Expense, MonthlyLimit,
    balances::{Balances, Payment, owes},
    expenses::ExpenseView,
};
use crate::{
    home::household::Household,
    values::{
        Answer, Error, Result,
        money::{Currency, Money},
        paging, speech, text,
    },
};

const NAMED: usize = 3;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Month {
    /// YYYY-MM
    pub month: Option<String>,
    /// One category or shop
    pub category: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Category {
    pub category: String,
    /// Less refunds, so it can be negative.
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
pub struct PaymentView {
    pub from: String,
    pub to: String,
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
    /// The fewest that make everyone even.
    pub payments: Vec<PaymentView>,
    pub expenses: Vec<ExpenseView>,
    pub next_cursor: Option<String>,
}

struct Spending {
    category: String,
    spent: Money,
    limit: Option<Money>,
}

impl Spending {
    fn is_over(&self) -> bool {
        self.limit
            .as_ref()
            .is_some_and(|limit| self.spent.minor > limit.minor)
    }

    fn against_limit(&self) -> Option<String> {
        let limit = self.limit.as_ref()?;
        Some(match limit.minor - self.spent.minor {
            0 => format!("That is all of its {limit} limit."),
            left @ 1.. => format!("That leaves {} of its {limit} limit.", limit.of(left)),
            over => format!("That is {} over its {limit} limit.", limit.of(-over)),
        })
    }
}

fn by_category(home: &Household, expenses: &[Expense]) -> Result<Vec<Spending>> {
    let mut all: BTreeMap<(Currency, String), Spending> = BTreeMap::new();
    for MonthlyLimit { category, amount } in home.all()? {
        let key = (amount.currency.clone(), text::key(&category));
        all.insert(
            key,
            Spending {
                category,
                spent: amount.of(0),
                limit: Some(amount),
            },
        );
    }
    for expense in expenses.iter().filter(|expense| expense.spending() != 0) {
        let key = (
            expense.amount.currency.clone(),
            text::key(&expense.category),
        );
        let first = || Spending {
            category: expense.category.clone(),
            spent: expense.amount.of(0),
            limit: None,
        };
        all.entry(key).or_insert_with(first).spent.minor += expense.spending();
    }
    Ok(all.into_values().collect())
}

/// The household's own currency comes first, even with nothing spent in it.
fn totals(own: &Currency, categories: &[Spending]) -> Vec<Money> {
    let mut sums: BTreeMap<(bool, &Currency), i64> = [((false, own), 0)].into();
    for Spending { spent, .. } in categories {
        *sums
            .entry((spent.currency != *own, &spent.currency))
            .or_default() += spent.minor;
    }
    sums.into_iter()
        .map(|((_, currency), minor)| Money {
            minor,
            currency: currency.clone(),
        })
        .collect()
}

fn spoken_totals(totals: &[Money]) -> String {
    let is_any = totals.iter().any(|total| total.minor != 0);
    let said = totals.iter().filter(|total| total.minor != 0 || !is_any);
    speech::list(&said.map(Money::to_string).collect::<Vec<_>>())
}

fn about_the_month(
    day: Date,
    totals: &[Money],
    categories: &[Spending],
    payments: &[Payment],
) -> String {
    let mut sentences = vec![format!(
        "Spending in {} comes to {}.",
        day.strftime("%B"),
        spoken_totals(totals)
    )];
    let over: Vec<&String> = categories
        .iter()
        .filter(|spending| spending.is_over())
        .map(|spending| &spending.category)
        .collect();
    if !over.is_empty() {
        sentences.push(format!(
            "You are over the limit for {}.",
            speech::some(&over, NAMED)
        ));
    }
    let owing = payments.iter().map(|payment| {
        format!(
            "{} {} {} {}",
            payment.from,
            owes(&payment.from),
            payment.to,
            payment.amount
        )
    });
    let owing: Vec<String> = owing.collect();
    if !owing.is_empty() {
        sentences.push(speech::capitalized(&format!(
            "{}.",
            speech::some(&owing, NAMED)
        )));
    }
    sentences.join(" ")
}

fn about_a_category(day: Date, asked: &str, totals: &[Money], categories: &[Spending]) -> String {
    let month = day.strftime("%B");
    let Some(first) = categories.first() else {
        return format!("I have no spending under {asked} in {month}.");
    };
    let spent = format!(
        "You have spent {} on {} in {month}.",
        spoken_totals(totals),
        first.category
    );
    let limits = categories.iter().filter_map(Spending::against_limit);
    [spent]
        .into_iter()
        .chain(limits)
        .collect::<Vec<_>>()
        .join(" ")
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
    let mut expenses = Expense::in_month(home, day)?;
    expenses.reverse();
    let mut categories = by_category(home, &expenses)?;
    let asked = text::optional_name(input.category.as_deref())?;
    if let Some(asked) = &asked {
        let mut names: Vec<&String> = categories
            .iter()
            .map(|spending| &spending.category)
            .collect();
        names.sort();
        names.dedup();
        let key = text::key(text::find(asked, names, |name| name)?.unwrap_or(asked));
        categories.retain(|spending| text::key(&spending.category) == key);
        if categories.is_empty() {
            // "At Costco" is about a shop.
            let words = text::words(asked);
            expenses.retain(|expense| {
                expense
                    .note
                    .as_deref()
                    .map(text::words)
                    .is_some_and(|own| words.iter().all(|word| own.contains(word)))
            });
            categories = by_category(home, &expenses)?;
            categories.retain(|spending| spending.spent.minor != 0);
            categories
                .iter_mut()
                .for_each(|spending| (spending.category, spending.limit) = (asked.clone(), None));
        } else {
            expenses.retain(|expense| text::key(&expense.category) == key);
        }
    }
    let own = &home.settings.currency;
    let totals = totals(own, &categories);
    let balances = Balances::all(home)?;
    let payments: Vec<Payment> = balances.iter().flat_map(Balances::payments).collect();
    let spoken = match &asked {
        Some(asked) => about_a_category(day, asked, &totals, &categories),
        None => about_the_month(day, &totals, &categories, &payments),
    };

    let category = |spending: Spending| Category {
        category: spending.category,
        total: spending.spent.number(),
        limit: spending.limit.as_ref().map(Money::number),
        currency: spending.spent.currency.to_string(),
    };
    let balances_in = |Balances {
                           currency,
                           by_person,
                           ..
                       }: Balances| {
        by_person.into_iter().map(move |(member, minor)| Balance {
            member,
            amount: Money {
                minor,
                currency: currency.clone(),
            }
            .number(),
            currency: currency.to_string(),
        })
    };
    let payment = |Payment { from, to, amount }: Payment| PaymentView {
        from,
        to,
        amount: amount.number(),
        currency: amount.currency.to_string(),
    };
    let (page, next_cursor) =
        paging::page_of_views(expenses, input.cursor.as_deref(), |expense| expense.shown())?;
    let fields = Budget {
        month: day.strftime("%Y-%m").to_string(),
        total: totals.first().map_or(0.0, Money::number),
        currency: own.to_string(),
        other_totals: totals
            .iter()
            .skip(1)
            .map(|total| (total.currency.to_string(), total.number()))
            .collect(),
        by_category: categories.into_iter().map(category).collect(),
        balances: balances.into_iter().flat_map(balances_in).collect(),
        payments: payments.into_iter().map(payment).collect(),
        expenses: page,
        next_cursor,
    };
    Ok(Answer { spoken, fields })
}
