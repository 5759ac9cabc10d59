//! Expenses and monthly limits: `expenses_update`.

use std::collections::BTreeMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    home::{
        family::Member,
        household::{Edits, Household, NoFields},
    },
    plan::{Doc, Entry, Gate, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{
        Error, Quantity, Result, dates,
        error::required,
        hash, limits,
        money::{Currency, Money},
        speech, text,
    },
};

const NOTE_CHARS: usize = 200;
pub(super) const PAYING_A_BILL: Requirement = Requirement::new(Gate::Confirm, "paying a bill");

/// Minor units by person. Shares stay exact, and are rounded once, in the balances.
pub type Parts = BTreeMap<String, Quantity>;

/// The running totals are named `ledger/currency/person`.
pub const LEDGERS: [&str; 2] = ["paid", "owed"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Expense {
    pub date: Date,
    pub amount: Money,
    pub category: String,
    pub note: Option<String>,
    /// Tells it from others that are alike on the same day.
    pub number: u32,
    /// What each person put in, and what each one's share is. They add up to the same.
    pub paid: Parts,
    pub owed: Parts,
    /// One person paying another back, which is no spending.
    pub is_settlement: bool,
    /// The due date of the bill that it paid.
    pub bill_due: Option<Date>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExpenseView {
    pub date: String,
    pub amount: f64,
    pub currency: String,
    pub category: String,
    pub note: Option<String>,
    pub paid_by: Vec<String>,
    pub split: Vec<String>,
}

impl Expense {
    pub fn new(
        date: Date,
        amount: Money,
        category: Option<&str>,
        note: Option<&str>,
    ) -> Result<Self> {
        if amount.minor == 0 {
            return Err(Error::invalid(
                "An expense of nothing can't be recorded. Give its amount.",
            ));
        }
        let category = text::name(category.unwrap_or("other"))?.to_lowercase();
        let note = note
            .map(|note| text::line(note, NOTE_CHARS, "note"))
            .transpose()?;
        Ok(Self {
            date,
            amount,
            category,
            note,
            number: 1,
            paid: Parts::new(),
            owed: Parts::new(),
            is_settlement: false,
            bill_due: None,
        })
    }

    pub fn key(&self) -> String {
        let alike = hash::fingerprint(
            format!(
                "{} {}",
                self.amount,
                self.note.as_deref().map(text::key).unwrap_or_default()
            )
            .as_bytes(),
        );
        format!(
            "{}/{}/{}",
            self.date,
            alike.get(..12).unwrap_or_default(),
            self.number
        )
    }

    pub fn in_month(home: &Household, day: Date) -> Result<Vec<Self>> {
        home.dated(day.first_of_month(), day.last_of_month())
    }

    pub fn phrase(&self) -> String {
        if let Some((payer, payee)) = self
            .paid
            .keys()
            .next()
            .zip(self.owed.keys().next())
            .filter(|_| self.is_settlement)
        {
            return format!("{} paid back by {payer} to {payee}", self.amount);
        }
        format!(
            "{} for {}",
            self.amount,
            self.note.as_ref().unwrap_or(&self.category)
        )
    }

    /// Stores it, and speaks up if it takes its category over the month's limit.
    pub fn record(mut self, home: &mut Household) -> Result<()> {
        while home.get::<Self>(&self.key())?.is_some() {
            self.number += 1;
        }
        if let Some(limit) = home
            .get::<MonthlyLimit>(&text::key(&self.category))?
            .filter(|limit| limit.amount.currency == self.amount.currency)
        {
            let counts = |other: &&Self| {
                !other.is_settlement
                    && other.amount.currency == self.amount.currency
                    && text::key(&other.category) == text::key(&self.category)
            };
            let spent = Self::in_month(home, self.date)?
                .iter()
                .chain([&self])
                .filter(counts)
                .map(|expense| expense.amount.minor)
                .sum();
            if spent > limit.amount.minor && !self.is_settlement {
                let sentence = format!(
                    "That brings {} to {} for {}, over its limit of {}.",
                    limit.category,
                    limit.amount.of(spent),
                    self.date.strftime("%B"),
                    limit.amount
                );
                home.remark(&sentence);
                home.warn(sentence);
            }
        }
        home.put(&self.key(), &self)
    }

    pub fn shown(&self) -> ExpenseView {
        ExpenseView {
            date: self.date.to_string(),
            amount: self.amount.number(),
            currency: self.amount.currency.to_string(),
            category: self.category.clone(),
            note: self.note.clone(),
            paid_by: self.paid.keys().cloned().collect(),
            split: self.owed.keys().cloned().collect(),
        }
    }
}

impl Entry for Expense {
    const KIND: &str = "expense";
    const DOC: Doc = Doc::Expenses;
    const LIMIT: Limit = Limit::EachMonth(20_000, "expenses");
    const UNDO: Undo = Undo::Whole;
    const DATED: bool = true;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(match transition {
            Transition::Added(expense) if expense.bill_due.is_some() => PAYING_A_BILL,
            _ => transition.confirm_rewriting(),
        })
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        self.amount.validate()?;
        text::check_stored(&self.category, 2 * limits::NAME_CHARS)?;
        text::check_stored(self.note.as_deref().unwrap_or_default(), NOTE_CHARS)?;
        for name in self.paid.keys().chain(self.owed.keys()) {
            text::name(name)?;
        }
        let sum = |parts: &Parts| parts.values().cloned().sum::<Quantity>();
        if sum(&self.paid) != sum(&self.owed) {
            return Err(Error::invalid(
                "What was paid and what is owed do not add up to the same. Correct the shares.",
            ));
        }
        entry::check_key(key, &self.key())
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.note.clone().unwrap_or_else(|| self.category.clone())
    }

    fn state(&self) -> String {
        let names = |parts: &Parts| parts.keys().cloned().collect::<Vec<_>>().join(", ");
        let shared = if self.paid.is_empty() {
            String::new()
        } else {
            format!(", paid by {} for {}", names(&self.paid), names(&self.owed))
        };
        format!(
            "{} on {}, {}{shared}",
            self.amount, self.date, self.category
        )
    }

    fn view(&self) -> Value {
        entry::view_of(self.shown())
    }

    fn totals(&self) -> entry::Totals {
        let sides = LEDGERS.into_iter().zip([&self.paid, &self.owed]);
        let parts = sides
            .flat_map(|(ledger, parts)| parts.iter().map(move |(name, part)| (ledger, name, part)));
        parts
            .map(|(ledger, name, part)| {
                (
                    format!("{ledger}/{}/{name}", self.amount.currency),
                    part.clone(),
                )
            })
            .collect()
    }
}

#[derive(Serialize, Deserialize)]
pub struct MonthlyLimit {
    pub category: String,
    pub amount: Money,
}

impl Entry for MonthlyLimit {
    const KIND: &str = "monthly_limit";
    const DOC: Doc = Doc::Expenses;
    const LIMIT: Limit = Limit::AtMost(200, "categories with a monthly limit");
    const UNDO: Undo = Undo::Whole;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_any_loss())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        self.amount.validate()?;
        text::name(&self.category)?;
        entry::check_key(key, &text::key(&self.category))
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.category.clone()
    }

    fn state(&self) -> String {
        self.amount.to_string()
    }

    fn view(&self) -> Value {
        json!({ "category": self.category, "amount": self.amount.number(), "currency": self.amount.currency })
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Add,
    Remove,
    Limit,
    Settle,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExpenseEdit {
    pub op: Op,
    pub amount: Option<f64>,
    pub currency: Option<String>,
    pub category: Option<String>,
    pub date: Option<String>,
    pub note: Option<String>,
    pub paid_by: Option<String>,
    /// Who shares it equally; for settle, who is paid back
    pub split: Option<Vec<String>>,
}

pub fn update(home: &mut Household, input: Edits<ExpenseEdit>) -> Result<NoFields> {
    limits::each_edit(input.edits, |edit| {
        let currency = edit
            .currency
            .as_deref()
            .map_or(Ok(home.settings.currency.clone()), Currency::parse)?;
        let amount = edit
            .amount
            .map(|amount| Money::new(amount, &currency))
            .transpose()?;
        match edit.op {
            Op::Add | Op::Settle => add(home, &edit, required(amount, "the amount")?),
            Op::Remove => remove(home, &edit, amount),
            Op::Limit => limit(
                home,
                &text::name(&required(edit.category, "the category")?)?.to_lowercase(),
                required(amount, "the amount, or 0 for no limit,")?,
            ),
        }
    })
    .map(|()| NoFields {})
}

fn add(home: &mut Household, edit: &ExpenseEdit, amount: Money) -> Result<()> {
    let category = edit
        .category
        .as_deref()
        .or((edit.op == Op::Settle).then_some("paying back"));
    let mut expense = Expense::new(
        home.date_or_today(edit.date.as_deref())?,
        amount,
        category,
        edit.note.as_deref(),
    )?;
    let payer = edit
        .paid_by
        .as_deref()
        .map(|name| Member::pick(home, name))
        .transpose()?
        .map(|member| member.name);
    let sharers = edit
        .split
        .iter()
        .flatten()
        .map(|name| Ok(Member::pick(home, name)?.name));
    let mut sharers = sharers.collect::<Result<std::collections::BTreeSet<_>>>()?;
    expense.is_settlement = edit.op == Op::Settle;
    if expense.is_settlement || !sharers.is_empty() {
        required(
            payer.as_ref().zip(sharers.first()),
            "both who paid and who it was for",
        )?;
    }
    if let Some(payer) = payer {
        sharers.extend(sharers.is_empty().then(|| payer.clone()));
        let whole = expense.amount.exact();
        let share = &whole / &u32::try_from(sharers.len()).unwrap_or(u32::MAX).into();
        (expense.paid, expense.owed) = (
            [(payer, whole)].into(),
            sharers
                .into_iter()
                .map(|name| (name, share.clone()))
                .collect(),
        );
    }
    home.did(("record", "recorded"), expense.phrase(), "");
    expense.record(home)
}

fn remove(home: &mut Household, edit: &ExpenseEdit, amount: Option<Money>) -> Result<()> {
    let today = home.today();
    let date = edit
        .date
        .as_deref()
        .map(|date| home.date(date))
        .transpose()?;
    required(
        amount
            .is_some()
            .then_some(())
            .or(edit.note.as_ref().or(edit.category.as_ref()).map(drop)),
        "its amount, category or note",
    )?;
    let mut found: Vec<Expense> = home.dated(
        date.unwrap_or_else(|| dates::plus_days(today, -62)),
        date.unwrap_or(Date::MAX),
    )?;
    let holds = |wanted: &Option<String>, own: &str| {
        wanted
            .iter()
            .flat_map(|wanted| text::words(wanted))
            .all(|word| text::words(own).contains(&word))
    };
    found.retain(|own| {
        amount.as_ref().is_none_or(|amount| *amount == own.amount)
            && holds(&edit.category, &own.category)
            && holds(&edit.note, own.note.as_deref().unwrap_or_default())
    });
    found = home.pointed_at()?.map_or(found, |expense| vec![expense]);
    // Exact duplicates are the usual reason to remove one, and it makes no difference which goes.
    found.reverse();
    found.dedup_by_key(|expense| (expense.state(), expense.title()));
    let matches: Vec<String> = found
        .iter()
        .map(|expense| {
            format!(
                "{} {}",
                expense.phrase(),
                dates::spoken(expense.date, today)
            )
        })
        .collect();
    match found.as_slice() {
        [] => Err(Error::not_found(
            "I can't find that expense in the last two months. Check it, or give its date.",
        )),
        [expense] => {
            home.did(
                ("remove the expense of", "removed the expense of"),
                matches.concat(),
                "",
            );
            home.delete::<Expense>(&expense.key())
        }
        _ => Err(Error::ambiguous(
            format!(
                "That could be {}. Which one do you mean?",
                speech::choices(&matches)
            ),
            matches,
        )),
    }
}

fn limit(home: &mut Household, category: &str, amount: Money) -> Result<()> {
    if amount.minor == 0 {
        home.did(
            ("remove", "removed"),
            format!("the limit for {category}"),
            "",
        );
        return home.delete::<MonthlyLimit>(&text::key(category));
    }
    home.did(
        ("set", "set"),
        format!("the monthly limit for {category} to {amount}"),
        "",
    );
    home.put(
        &text::key(category),
        &MonthlyLimit {
            category: category.to_owned(),
            amount,
        },
    )
}
