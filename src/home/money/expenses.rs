//! Expenses and monthly limits, as they are kept.

use std::collections::BTreeMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{balances::Rounding, matching, payees, sharing::Sharing};
use crate::{
    home::household::Household,
    plan::{Doc, Entry, Gate, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Error, Quantity, Result, dates, hash, limits, money::Money, text},
};

const NOTE_CHARS: usize = 200;
/// A date that is further off is a slip of the finger.
const DAYS_AHEAD: i64 = 366;
pub const UNCATEGORISED: &str = "other";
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
    /// Money that came back, which lowers its category.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_refund: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub statement: Option<StatementLine>,
    #[serde(default, skip_serializing_if = "Rounding::is_empty")]
    pub rounding: Rounding,
}

/// The row of a bank's statement that an expense is. It outlasts edits, so that the row is never booked again.
#[derive(Clone, Serialize, Deserialize)]
pub struct StatementLine {
    /// The key that the row had as an expense.
    pub id: String,
    /// A [`payees::key`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub payee: Option<String>,
    /// A person recorded this payment too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_matched: bool,
}

/// The one category that is not spending.
pub fn is_transfer(category: &str) -> bool {
    matches!(category, "transfer" | "transfers")
}

/// Money is spoken of once it is spent, so "Friday" is the one that has been.
pub fn day_named(given: &str, today: Date) -> Result<Date> {
    dates::parse_end(given, dates::plus_days(today, -6), today)
}

/// Today, if none is given.
pub fn checked_date(home: &Household, given: Option<&str>) -> Result<Date> {
    let today = home.today();
    let date = given.map_or(Ok(today), |given| day_named(given, today))?;
    if date > dates::plus_days(today, DAYS_AHEAD) {
        return Err(Error::invalid(format!(
            "{date} is over a year from now. Check the year."
        )));
    }
    Ok(date)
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
    /// It lowers the total by its amount.
    pub is_refund: bool,
    pub is_settlement: bool,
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
        let category = text::name(category.unwrap_or(UNCATEGORISED))?.to_lowercase();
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
            is_refund: false,
            statement: None,
            rounding: Rounding::default(),
        })
    }

    pub fn key(&self) -> String {
        let alike = hash::fingerprint(
            format!(
                "{}{} {}",
                if self.is_refund { "refund " } else { "" },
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
        let purpose = self.note.as_ref().unwrap_or(&self.category);
        let kind = if self.is_refund { "a refund of " } else { "" };
        format!("{kind}{} for {purpose}", self.amount)
    }

    pub fn dated_phrase(&self, today: Date) -> String {
        format!("{} {}", self.phrase(), dates::spoken(self.date, today))
    }

    /// What it adds to its month's spending, in minor units.
    pub fn spending(&self) -> i64 {
        match self.is_refund {
            _ if self.is_settlement || is_transfer(&self.category) => 0,
            true => -self.amount.minor,
            false => self.amount.minor,
        }
    }

    pub fn payee_key(&self) -> Option<String> {
        let from_bank = self.statement.as_ref().and_then(|line| line.payee.clone());
        from_bank.or_else(|| payees::key(self.note.as_ref()?))
    }

    /// The payer's side and the sharers'. A refund runs the other way: the payer gets it, and owes the sharers their parts.
    fn sides(&self) -> (&Parts, &Parts) {
        if self.is_refund {
            (&self.owed, &self.paid)
        } else {
            (&self.paid, &self.owed)
        }
    }

    pub fn sharing(&self) -> Sharing {
        let (payers, sharers) = self.sides();
        let is_their_own = payers.keys().eq(sharers.keys());
        Sharing {
            paid_by: payers.keys().next().cloned(),
            split: sharers.keys().filter(|_| !is_their_own).cloned().collect(),
        }
    }

    /// False for some that came from Splitwise.
    pub fn is_shared_equally(&self) -> bool {
        let (payers, sharers) = self.sharing().parts(&self.amount);
        (&payers, &sharers) == self.sides()
    }

    pub fn share(&mut self, sharing: &Sharing) {
        let (payers, sharers) = sharing.parts(&self.amount);
        (self.paid, self.owed) = if self.is_refund {
            (sharers, payers)
        } else {
            (payers, sharers)
        };
    }

    /// Stores it beside any that are alike, and returns it with its number.
    pub fn store(mut self, home: &mut Household) -> Result<Self> {
        let mut key = self.key();
        while home.get::<Self>(&key)?.is_some() {
            self.number += 1;
            key = self.key();
        }
        home.put(&key, &self)?;
        Ok(self)
    }

    /// Its key changes with its date, amount or note.
    pub fn replace(self, home: &mut Household, old: &Self) -> Result<()> {
        if self.key() == old.key() {
            return home.put(&self.key(), &self);
        }
        home.take::<Self>(&old.key())?;
        self.store(home).map(drop)
    }

    /// Stores what a person reports. If a statement has already brought that payment, dated
    /// `earliest` or later, this takes its place.
    pub fn record(mut self, home: &mut Household, earliest: Date) -> Result<()> {
        if let Some(imported) = matching::imported_as(home, &self, earliest)? {
            let today = home.today();
            home.remark(format!(
                "Your bank's statement has that as {}, so I count it once.",
                imported.dated_phrase(today)
            ));
            self.statement = imported.statement.clone().map(|line| StatementLine {
                is_matched: true,
                ..line
            });
            self.date = imported.date;
            if self.category == UNCATEGORISED {
                self.category.clone_from(&imported.category);
            }
            return self.replace(home, &imported);
        }
        self.store(home)?.warn_if_over_limit(home)
    }

    fn warn_if_over_limit(&self, home: &mut Household) -> Result<()> {
        let limit = home.get::<MonthlyLimit>(&text::key(&self.category))?;
        let Some(limit) = limit
            .filter(|limit| limit.amount.currency == self.amount.currency && self.spending() > 0)
        else {
            return Ok(());
        };
        let counts = |other: &&Self| {
            other.amount.currency == self.amount.currency
                && text::key(&other.category) == text::key(&self.category)
        };
        let spent = Self::in_month(home, self.date)?
            .iter()
            .filter(counts)
            .map(Self::spending)
            .sum();
        if spent > limit.amount.minor {
            let sentence = format!(
                "That brings {} to {} for {}, over its limit of {}.",
                limit.category,
                limit.amount.of(spent),
                self.date.strftime("%B"),
                limit.amount
            );
            home.stress(&sentence);
            home.warn(sentence);
        }
        Ok(())
    }

    pub fn shown(&self) -> ExpenseView {
        ExpenseView {
            date: self.date.to_string(),
            amount: self.amount.number(),
            currency: self.amount.currency.to_string(),
            category: self.category.clone(),
            note: self.note.clone(),
            paid_by: self.sides().0.keys().cloned().collect(),
            split: self.sides().1.keys().cloned().collect(),
            is_refund: self.is_refund,
            is_settlement: self.is_settlement,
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
        let sides = [
            &self.paid,
            &self.owed,
            &self.rounding.paid,
            &self.rounding.owed,
        ];
        for name in sides.into_iter().flat_map(Parts::keys) {
            text::name(name)?;
        }
        for part in self
            .statement
            .iter()
            .flat_map(|line| line.payee.iter().chain([&line.id]))
        {
            text::check_stored(part, NOTE_CHARS)?;
        }
        let sum = |parts: &Parts| parts.values().cloned().sum::<Quantity>();
        if sum(&self.paid) != sum(&self.owed)
            || sum(&self.rounding.paid) != sum(&self.rounding.owed)
        {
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
        let kind = if self.is_refund { "a refund of " } else { "" };
        let mut state = format!("{kind}{} on {}, {}", self.amount, self.date, self.category);
        let (payers, sharers) = self.sides();
        if !payers.is_empty() {
            let how = if self.is_refund { "paid to" } else { "paid by" };
            state.push_str(&format!(", {how} {} for {}", names(payers), names(sharers)));
        }
        if self.statement.as_ref().is_some_and(|line| line.is_matched) {
            state.push_str(", on the bank's statement");
        }
        state
    }

    fn view(&self) -> Value {
        entry::view_of(self.shown())
    }

    fn totals(&self) -> entry::Totals {
        let shares = LEDGERS.into_iter().zip([&self.paid, &self.owed]);
        let rounding = LEDGERS
            .into_iter()
            .zip([&self.rounding.paid, &self.rounding.owed]);
        let mut totals = entry::Totals::new();
        for (ledger, parts) in shares.chain(rounding) {
            for (name, part) in parts {
                let total = totals
                    .entry(format!("{ledger}/{}/{name}", self.amount.currency))
                    .or_default();
                *total = &*total + part;
            }
        }
        totals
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
