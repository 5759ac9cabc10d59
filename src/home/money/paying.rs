//! A bill being paid, by hand or by autopay, and that being taken back.

use jiff::civil::Date;

use super::{Bill, Expense, expenses::PAYING_A_BILL, matching::MOST_DAYS_APART, sharing::Sharing};
use crate::{
    home::household::{Household, NoFields},
    values::{Result, dates, money::Money, speech, text},
};

/// The most that one bill catches up on at once. The job comes back for the rest.
const PAYMENTS_AT_ONCE: usize = 24;

pub fn expense_for(bill: &Bill, date: Date) -> Result<Expense> {
    let mut expense = Expense::new(
        date,
        bill.amount.clone(),
        Some(&bill.category),
        Some(&bill.name),
    )?;
    expense.bill_due = Some(bill.due);
    expense.share(&bill.sharing);
    Ok(expense)
}

/// However late a bill is paid, the next one is the one after its due date: a missed month is still owed.
pub fn move_on(home: &mut Household, bill: Bill) -> Result<Option<Bill>> {
    let key = text::key(&bill.name);
    let next = bill.next();
    match &next {
        Some(next) => home.put(&key, next)?,
        None => home.take::<Bill>(&key)?,
    }
    Ok(next)
}

fn book(home: &mut Household, bill: &Bill, date: Date) -> Result<()> {
    if bill.amount.minor == 0 {
        return Ok(());
    }
    let earliest_on_a_statement = dates::plus_days(bill.due.min(date), -MOST_DAYS_APART);
    expense_for(bill, date)?.record(home, earliest_on_a_statement)
}

/// `sharing` is for this payment alone.
pub fn pay(home: &mut Household, bill: Bill, amount: Money, sharing: &Sharing) -> Result<()> {
    let today = home.today();
    // A bill of nothing leaves no expense to carry this gate.
    home.meet(PAYING_A_BILL);
    let as_paid = Bill {
        amount: amount.clone(),
        autopay: false,
        sharing: sharing.clone(),
        ..bill.clone()
    };
    home.did(("mark", "marked"), as_paid.phrase(today), "as paid");
    home.in_short(speech::Gist::new("bill", &bill.name));
    if amount != bill.amount {
        home.alert(format!(
            "The bill was for {}, and nothing of it stays open.",
            bill.amount
        ));
    }
    if bill.autopay {
        home.alert("That bill is on autopay, so I would have recorded it on its day.");
    }
    book(home, &as_paid, today)?;
    if let Some(next) = move_on(home, bill)? {
        let due = dates::spoken(next.due, today);
        home.remark_on_one(
            format!("The next is due {due}."),
            format!("The next for {} is due {due}.", next.name),
        );
    }
    Ok(())
}

/// The next day on which a bill pays itself.
pub fn next_autopay(home: &Household) -> Result<Option<Date>> {
    Ok(home
        .all::<Bill>()?
        .iter()
        .filter(|bill| bill.autopay)
        .map(|bill| bill.due)
        .min())
}

/// Records each bill on autopay on the day it was due, however late this runs.
pub fn book_autopay(home: &mut Household, _: NoFields) -> Result<NoFields> {
    let today = home.today();
    // An undo would only be booked again.
    home.cannot_be_undone();
    for bill in home.all::<Bill>()? {
        let mut open = Some(bill);
        for _ in 0..PAYMENTS_AT_ONCE {
            let Some(bill) = open.take().filter(|bill| bill.autopay && bill.due <= today) else {
                break;
            };
            home.did(
                ("record", "recorded"),
                format!("{} for {}", bill.amount, bill.name),
                "as paid by autopay",
            );
            book(home, &bill, bill.due)?;
            open = move_on(home, bill)?;
        }
    }
    Ok(NoFields {})
}

fn bill_of(home: &Household, expense: &Expense) -> Result<Option<Bill>> {
    match expense.note.as_ref().filter(|_| expense.bill_due.is_some()) {
        Some(name) => home.get(&text::key(name)),
        None => Ok(None),
    }
}

pub fn was_by_autopay(home: &Household, expense: &Expense) -> Result<bool> {
    Ok(bill_of(home, expense)?.is_some_and(|bill| bill.autopay))
}

/// When a bill's expense is removed, that month is owed again.
pub fn reopen(home: &mut Household, expense: &Expense) -> Result<()> {
    let Some(due) = expense.bill_due else {
        return Ok(());
    };
    let name = text::shorten(expense.note.as_ref().unwrap_or(&expense.category), 100);
    let by_itself = |name: String| Bill {
        name,
        amount: expense.amount.clone(),
        due,
        repeat: None,
        category: expense.category.clone(),
        autopay: false,
        sharing: expense.sharing(),
    };
    let reopened = match bill_of(home, expense)? {
        None => by_itself(name),
        Some(bill) => {
            let turned_back = Bill {
                due,
                ..bill.clone()
            };
            let was_the_last_paid = turned_back.next().is_some_and(|next| next.due == bill.due);
            // Turning back further would reopen months that are paid, and autopay would pay it again at once.
            if was_the_last_paid && !bill.autopay {
                turned_back
            } else {
                by_itself(format!("{name} ({})", due.strftime("%B %-d, %Y")))
            }
        }
    };
    let today = home.today();
    home.did(
        ("reopen the bill", "reopened the bill"),
        reopened.phrase(today),
        "",
    );
    home.put(&text::key(&reopened.name), &reopened)
}
