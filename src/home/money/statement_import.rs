//! Books a statement: each payment once, whether or not the household had already recorded it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Bill, Expense,
    expenses::{self, StatementLine, UNCATEGORISED},
    matching::{self, MOST_DAYS_APART},
    payees::{self, Payee},
    paying,
    statement::{Choice, Nature, Statement, Transaction},
};
use crate::{
    home::household::Household,
    values::{
        Result, dates,
        money::{Currency, Money},
        speech, text,
    },
};

/// How long after a purchase its refund may come.
const REFUND_DAYS: i64 = 62;
const ROWS_SHOWN: usize = 500;
/// A bill on autopay, such as electricity, may be up to twice or half the amount that was entered for it.
const AUTOPAY_FACTOR: i64 = 2;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Expense,
    Refund,
    /// It is a bill, a receipt or an expense that the household had.
    Matched,
    AlreadyImported,
    Transfer,
    Income,
    LeftOut,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RowReport {
    pub line: u64,
    pub date: String,
    /// Negative for money out.
    pub amount: f64,
    pub currency: String,
    pub payee: Option<String>,
    pub fate: Fate,
    /// Its category, or what it was matched to.
    pub booked_as: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StatementReport {
    /// By currency, over all rows.
    pub money_out: BTreeMap<String, f64>,
    pub money_in: BTreeMap<String, f64>,
    pub agrees_with_balance: bool,
    pub row_count: usize,
    /// The first 500.
    pub rows: Vec<RowReport>,
}

struct Row {
    line: u64,
    nature: Nature,
    choice: Option<Choice>,
    /// What it would be booked as.
    expense: Expense,
    payee_key: Option<String>,
    fate: Option<Fate>,
    matched_to: Option<String>,
}

pub struct Booked {
    pub report: StatementReport,
    pub unchanged: usize,
    /// Lines, and why they are no expense.
    pub skipped: Vec<(u64, &'static str)>,
}

/// The nth alike row of a file is the nth alike payment of its day, so two coffees are two and a second import adds none.
fn rows_of(home: &Household, transactions: Vec<Transaction>) -> Result<Vec<Row>> {
    let mut seen: BTreeMap<String, u32> = BTreeMap::new();
    let mut row = |transaction: Transaction| {
        let amount = Money::new(transaction.amount, &Currency::parse(&transaction.currency)?)?;
        let date = expenses::checked_date(home, Some(&transaction.date))?;
        let payee = transaction
            .payee
            .as_deref()
            .filter(|payee| text::tamed_name(payee).is_some());
        let mut expense = Expense::new(date, amount, transaction.category.as_deref(), payee)?;
        expense.is_refund = !transaction.nature.is_out();
        let mut id = expense.key();
        let alike = seen.entry(id.clone()).or_default();
        *alike += 1;
        if *alike > 1 {
            expense.number = *alike;
            id = expense.key();
        }
        let payee_key = payee.and_then(payees::key);
        expense.statement = Some(StatementLine {
            id,
            payee: payee_key.clone(),
            is_matched: false,
        });
        let Transaction {
            line,
            nature,
            choice,
            ..
        } = transaction;
        Ok(Row {
            line,
            nature,
            choice,
            expense,
            payee_key,
            fate: None,
            matched_to: None,
        })
    };
    let placed = |transaction: Transaction| {
        let line = transaction.line;
        row(transaction).map_err(|error: crate::values::Error| error.within(format!("Line {line}")))
    };
    transactions.into_iter().map(placed).collect()
}

/// Returns the household's expenses that are not rows of this statement.
fn set_known_rows_aside(rows: &mut [Row], mut known: Vec<Expense>) -> Vec<Expense> {
    let id_of = |expense: &Expense| expense.statement.as_ref().map(|line| line.id.clone());
    // An expense from format 1 has no line, but has the key that its row would have.
    let identity = |expense: &Expense| id_of(expense).unwrap_or_else(|| expense.key());
    let known_ids: BTreeSet<String> = known.iter().map(identity).collect();
    let mut own_ids = BTreeSet::new();
    for row in rows.iter_mut() {
        let id = identity(&row.expense);
        if known_ids.contains(&id) && row.choice != Some(Choice::Count) {
            row.fate = Some(Fate::AlreadyImported);
        } else if row.choice == Some(Choice::LeaveOut) {
            row.fate = Some(Fate::LeftOut);
        }
        own_ids.insert(id);
    }
    let imported_ids: BTreeSet<String> = known
        .iter()
        .filter(|expense| {
            expense
                .statement
                .as_ref()
                .is_some_and(|line| !line.is_matched)
        })
        .map(identity)
        .collect();
    // Asking twice for a row to be counted must not count it twice.
    for row in rows
        .iter_mut()
        .filter(|row| imported_ids.contains(&identity(&row.expense)))
    {
        row.fate = Some(Fate::AlreadyImported);
    }
    known.retain(|expense| !own_ids.contains(&identity(expense)));
    known
}

/// A person's word on a payee comes before the bank's. Without either, it goes by what they typed for that shop.
fn give_categories(home: &Household, rows: &mut [Row], known: &[Expense]) -> Result<()> {
    let typed = known.iter().filter(|expense| {
        expense
            .statement
            .as_ref()
            .is_none_or(|line| line.is_matched)
    });
    let with_category =
        typed.filter(|expense| expense.category != UNCATEGORISED && !expense.is_settlement);
    let by_note: BTreeMap<String, &String> = with_category
        .filter_map(|expense| Some((expense.payee_key()?, &expense.category)))
        .collect();
    for row in rows {
        let Some(key) = &row.payee_key else {
            continue;
        };
        let first_word = key.split(' ').next().unwrap_or_default();
        let as_typed = by_note
            .get(key)
            .or(by_note.get(first_word))
            .map(|category| (*category).clone());
        let remembered = Payee::category_of(home, key)?;
        // A category that a person gave says that this payee is spending, whatever its name suggests.
        if remembered.is_some() && row.nature == Nature::TransferOut {
            row.nature = Nature::Spent;
        }
        if let Some(category) = remembered.or(as_typed) {
            row.expense.category = category;
        }
    }
    Ok(())
}

fn set_transfers_aside(rows: &mut [Row]) {
    for row in rows
        .iter_mut()
        .filter(|row| row.fate.is_none() && row.choice.is_none())
    {
        if matches!(row.nature, Nature::TransferOut | Nature::TransferIn)
            || expenses::is_transfer(&row.expense.category)
        {
            row.fate = Some(Fate::Transfer);
        }
    }
}

/// Money in is a refund if it says so, or comes from someone who was paid at least as much before.
/// It takes that purchase's category and sharers.
fn tell_refunds_from_income(rows: &mut [Row], known: &[Expense]) {
    let is_open_credit = |row: &Row| row.fate.is_none() && row.expense.is_refund;
    let first_word = |key: &str| key.split(' ').next().unwrap_or_default().to_owned();
    let wanted: BTreeSet<String> = rows
        .iter()
        .filter(|row| is_open_credit(row))
        .filter_map(|row| Some(first_word(row.payee_key.as_ref()?)))
        .collect();
    let bought_here = rows
        .iter()
        .filter(|row| row.nature == Nature::Spent)
        .map(|row| &row.expense);
    let mut purchases: BTreeMap<String, Vec<Expense>> = BTreeMap::new();
    for expense in bought_here
        .chain(known)
        .filter(|expense| expense.spending() > 0)
    {
        if let Some(key) = expense
            .payee_key()
            .filter(|key| wanted.contains(&first_word(key)))
        {
            purchases.entry(key).or_default().push(expense.clone());
        }
    }
    for row in rows.iter_mut().filter(|row| is_open_credit(row)) {
        let refund = &mut row.expense;
        let covers = |purchase: &&mut Expense| {
            (0..=REFUND_DAYS).contains(&dates::days_between(purchase.date, refund.date))
                && purchase.amount.currency == refund.amount.currency
                && purchase.amount.minor >= refund.amount.minor
        };
        let key = row.payee_key.clone().unwrap_or_default();
        let key = if purchases.contains_key(&key) {
            key
        } else {
            first_word(&key)
        };
        let purchase = purchases
            .get_mut(&key)
            .and_then(|bought| bought.iter_mut().find(covers));
        let is_refund = row.choice == Some(Choice::Count)
            || row.nature == Nature::Refund
            || (row.nature == Nature::Received && purchase.is_some());
        if !is_refund {
            row.fate = Some(Fate::Income);
        } else if let Some(purchase) = purchase {
            refund.category.clone_from(&purchase.category);
            refund.share(&purchase.sharing());
            purchase.amount.minor -= refund.amount.minor;
        }
    }
}

impl Row {
    /// A card's repayment may be one of the household's bills, and then it has been paid.
    fn may_match(&self) -> bool {
        self.choice.is_none()
            && (self.fate.is_none() || (self.fate == Some(Fate::Transfer) && self.nature.is_out()))
    }

    /// A transfer of 500 is not the rent of 500, unless their names agree.
    fn distance_to(&self, recorded: &Expense) -> Option<matching::Distance> {
        matching::distance(&self.expense, recorded).filter(|distance| {
            self.may_match() && (self.fate.is_none() || !distance.has_other_name)
        })
    }

    fn claim(&mut self, home: &mut Household, recorded: Expense) -> Result<()> {
        self.fate = Some(Fate::Matched);
        self.matched_to = Some(recorded.phrase());
        let line = self.expense.statement.clone().map(|line| StatementLine {
            is_matched: true,
            ..line
        });
        let mut matched = Expense {
            statement: line,
            amount: self.expense.amount.clone(),
            ..recorded.clone()
        };
        if matched.amount != recorded.amount {
            matched.share(&recorded.sharing());
        }
        // A round amount under another name may be chance, and must not teach anything.
        let is_telling = matching::share_a_name(&self.expense, &recorded)
            || matched.amount.number().fract() != 0.0;
        if let Some(key) = self
            .payee_key
            .as_ref()
            .filter(|_| is_telling && matched.category != UNCATEGORISED)
            && Payee::category_of(home, key)?.is_none()
        {
            Payee::learn(home, key, &matched.category)?;
        }
        self.expense.category.clone_from(&matched.category);
        self.expense.share(&matched.sharing());
        matched.replace(home, &recorded)
    }
}

/// Each recorded expense takes the nearest row of its amount, and each row is taken once.
fn match_recorded(home: &mut Household, rows: &mut [Row], known: &[Expense]) -> Result<()> {
    let mut by_amount: BTreeMap<(i64, Date), Vec<&mut Row>> = BTreeMap::new();
    for row in rows.iter_mut().filter(|row| row.may_match()) {
        by_amount
            .entry((row.expense.amount.minor, row.expense.date))
            .or_default()
            .push(row);
    }
    let mut estimates = Vec::new();
    // Those that a row names go first, so that another of the same amount does not take their row.
    let is_named_by_a_row = |recorded: &Expense| {
        let day = |days| (recorded.amount.minor, dates::plus_days(recorded.date, days));
        let mut nearby = by_amount
            .range(day(-MOST_DAYS_APART)..=day(MOST_DAYS_APART))
            .flat_map(|(_, rows)| rows);
        recorded.statement.is_none()
            && nearby.any(|row| matching::share_a_name(&row.expense, recorded))
    };
    let (named, others): (Vec<&Expense>, Vec<&Expense>) = known
        .iter()
        .partition(|recorded| is_named_by_a_row(recorded));
    for recorded in named.into_iter().chain(others).cloned() {
        let day = |days| (recorded.amount.minor, dates::plus_days(recorded.date, days));
        let nearby = by_amount
            .range_mut(day(-MOST_DAYS_APART)..=day(MOST_DAYS_APART))
            .flat_map(|(_, rows)| rows);
        let mut open = nearby.filter(|row| row.may_match());
        if let Some(line) = &recorded.statement {
            // The same days were imported before in another format, which words the payee otherwise.
            let is_same = |row: &&mut &mut Row| {
                let is_named_alike = (line.payee.is_some() && line.payee == row.payee_key)
                    || matching::share_a_name(&row.expense, &recorded);
                line.id.starts_with(&row.expense.date.to_string())
                    && is_named_alike
                    && row.expense.is_refund == recorded.is_refund
                    && row.expense.amount == recorded.amount
            };
            if let Some(row) = open.find(is_same) {
                row.matched_to = Some(recorded.phrase());
                row.fate = Some(Fate::AlreadyImported);
            }
            continue;
        }
        let measured = open.filter_map(|row| Some((row.distance_to(&recorded)?, row)));
        match measured.min_by_key(|(distance, _)| *distance) {
            Some((_, row)) => row.claim(home, recorded)?,
            None if paying::was_by_autopay(home, &recorded)? => estimates.push(recorded),
            None => {}
        }
    }
    for estimate in estimates {
        if let Some(row) = rows
            .iter_mut()
            .find(|row| row.may_match() && is_real_amount_of(&row.expense, &estimate))
        {
            row.claim(home, estimate)?;
        }
    }
    Ok(())
}

fn is_real_amount_of(from_bank: &Expense, estimate: &Expense) -> bool {
    let sizes = [from_bank.amount.minor, estimate.amount.minor];
    from_bank.amount.currency == estimate.amount.currency
        && !from_bank.is_refund
        && sizes.iter().max().copied() <= sizes.iter().min().map(|smaller| smaller * AUTOPAY_FACTOR)
        && dates::days_between(estimate.date, from_bank.date).abs() <= 5
        && matching::share_a_name(from_bank, estimate)
}

/// A bill that nobody ticked was paid all the same, if the statement has it.
fn match_open_bills(home: &mut Household, rows: &mut [Row]) -> Result<()> {
    for bill in home.all::<Bill>()? {
        let mut open = Some(bill).filter(|bill| bill.amount.minor > 0);
        while let Some(bill) = open.take() {
            let expected = paying::expense_for(&bill, bill.due)?;
            let exact = rows
                .iter()
                .enumerate()
                .filter_map(|(at, row)| Some((row.distance_to(&expected)?, at)))
                .min();
            let estimated = || {
                rows.iter().position(|row| {
                    bill.autopay && row.may_match() && is_real_amount_of(&row.expense, &expected)
                })
            };
            let found = exact.map(|(_, at)| at).or_else(estimated);
            let Some(row) = found.and_then(|at| rows.get_mut(at)) else {
                break;
            };
            home.did(("mark", "marked"), &bill.name, "as paid");
            let paid = Expense {
                date: row.expense.date,
                ..expected
            }
            .store(home)?;
            row.claim(home, paid)?;
            open = paying::move_on(home, bill)?;
        }
    }
    Ok(())
}

fn sums<'a>(rows: impl Iterator<Item = &'a Row>) -> Vec<Money> {
    let mut sums: BTreeMap<&Currency, i64> = BTreeMap::new();
    for row in rows {
        *sums.entry(&row.expense.amount.currency).or_default() += row.expense.amount.minor;
    }
    sums.into_iter()
        .map(|(currency, minor)| Money {
            minor,
            currency: currency.clone(),
        })
        .collect()
}

fn spoken_sums(sums: &[Money]) -> String {
    match sums {
        [] => "nothing".to_owned(),
        _ => speech::list(&sums.iter().map(Money::to_string).collect::<Vec<_>>()),
    }
}

fn tell(home: &mut Household, rows: &[Row], agrees_with_balance: bool) -> Booked {
    let with_fate = |fate: Fate| rows.iter().filter(move |row| row.fate == Some(fate));
    let count = |fate: Fate| with_fate(fate).count();
    for (fate, noun) in [(Fate::Expense, "expense"), (Fate::Refund, "refund")] {
        if count(fate) > 0 {
            let total = spoken_sums(&sums(with_fate(fate)));
            let in_all = if count(fate) > 1 { " in all" } else { "" };
            home.did(
                ("record", "recorded"),
                format!("{} of {total}{in_all}", speech::count(count(fate), noun)),
                "",
            );
        }
    }
    if count(Fate::Matched) > 0 {
        home.did(
            ("match", "matched"),
            speech::count(count(Fate::Matched), "payment"),
            "to what you already had",
        );
    }
    let money_out = sums(rows.iter().filter(|row| row.nature.is_out()));
    let money_in = sums(rows.iter().filter(|row| !row.nature.is_out()));
    home.remark(format!(
        "The statement has {} going out and {} coming in.",
        spoken_sums(&money_out),
        spoken_sums(&money_in)
    ));
    let transfers = || with_fate(Fate::Transfer).filter(|row| row.nature.is_out());
    if transfers().next().is_some() {
        home.remark(format!(
            "Of that, {} went to your own accounts or cards, and is not spending.",
            spoken_sums(&sums(transfers()))
        ));
    }
    let why_skipped = |row: &Row| match row.fate? {
        Fate::Transfer => Some((
            row.line,
            "It is a transfer or a card's repayment, not spending.",
        )),
        Fate::Income => Some((row.line, "It is money coming in, not an expense.")),
        Fate::LeftOut => Some((row.line, "You left it out.")),
        _ => None,
    };
    let shown = |row: &Row| {
        let fate = row.fate?;
        let is_new = matches!(fate, Fate::Expense | Fate::Refund);
        Some(RowReport {
            line: row.line,
            date: row.expense.date.to_string(),
            amount: row.expense.amount.number() * if row.nature.is_out() { -1.0 } else { 1.0 },
            currency: row.expense.amount.currency.to_string(),
            payee: row.expense.note.clone(),
            fate,
            booked_as: row
                .matched_to
                .clone()
                .or_else(|| is_new.then(|| row.expense.category.clone())),
        })
    };
    let by_currency = |sums: Vec<Money>| {
        sums.iter()
            .map(|sum| (sum.currency.to_string(), sum.number()))
            .collect()
    };
    Booked {
        report: StatementReport {
            money_out: by_currency(money_out),
            money_in: by_currency(money_in),
            agrees_with_balance,
            row_count: rows.len(),
            rows: rows.iter().take(ROWS_SHOWN).filter_map(shown).collect(),
        },
        unchanged: count(Fate::AlreadyImported),
        skipped: rows.iter().filter_map(why_skipped).collect(),
    }
}

pub fn book(home: &mut Household, statement: Statement) -> Result<Booked> {
    let mut rows = rows_of(home, statement.transactions)?;
    let days = || rows.iter().map(|row| row.expense.date);
    let known: Vec<Expense> = match days().min().zip(days().max()) {
        Some((first, last)) => home.dated(
            dates::plus_days(first, -REFUND_DAYS),
            dates::plus_days(last, REFUND_DAYS),
        )?,
        None => Vec::new(),
    };
    give_categories(home, &mut rows, &known)?;
    let others = set_known_rows_aside(&mut rows, known);
    let (refunds, payments): (Vec<Expense>, Vec<Expense>) =
        others.into_iter().partition(|expense| expense.is_refund);
    set_transfers_aside(&mut rows);
    match_recorded(home, &mut rows, &payments)?;
    match_open_bills(home, &mut rows)?;
    match_recorded(home, &mut rows, &refunds)?;
    tell_refunds_from_income(&mut rows, &payments);
    for row in rows.iter_mut().filter(|row| row.fate.is_none()) {
        row.fate = Some(if row.expense.is_refund {
            Fate::Refund
        } else {
            Fate::Expense
        });
        if expenses::is_transfer(&row.expense.category) {
            UNCATEGORISED.clone_into(&mut row.expense.category);
        }
        row.expense.clone().store(home)?;
    }
    if let Some(layout) = &statement.layout {
        home.put(&layout.id, layout)?;
    }
    Ok(tell(home, &rows, statement.agrees_with_balance))
}
