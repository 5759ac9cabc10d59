//! Whether a line of a statement and something that a person recorded are the same payment.

use jiff::civil::Date;

use super::{Expense, payees};
use crate::{
    home::household::Household,
    values::{Result, dates},
};

/// A bill is often paid some days before or after it is ticked.
pub const MOST_DAYS_APART: i64 = 12;

/// Too many names have these for them to show anything.
const COMMON_WORDS: [&str; 6] = ["city", "store", "shop", "market", "and", "my"];
/// Below this, two different things often cost the same to the cent.
const SMALL_AMOUNT: f64 = 20.0;

/// For two things of the same amount. A lower figure is a better match.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance {
    pub has_other_name: bool,
    days: i64,
}

pub fn share_a_name(one: &Expense, other: &Expense) -> bool {
    let words = |expense: &Expense| {
        let mut words = payees::name_words(expense.note.as_deref().unwrap_or_default());
        words.retain(|word| !COMMON_WORDS.contains(&word.as_str()));
        words
    };
    let (one, other) = (words(one), words(other));
    let is_alike = |one: &String, other: &String| {
        one == other
            || (one.len().min(other.len()) > 3
                && (one.starts_with(other) || other.starts_with(one)))
    };
    one.iter()
        .any(|word| other.iter().any(|own| is_alike(word, own)))
}

/// `None` if they are not the same payment. Many things cost 20, so a round amount needs more
/// in common than 84.27 does.
pub fn distance(from_bank: &Expense, recorded: &Expense) -> Option<Distance> {
    if from_bank.amount != recorded.amount
        || from_bank.is_refund != recorded.is_refund
        || recorded.is_settlement
    {
        return None;
    }
    let has_other_name = !share_a_name(from_bank, recorded);
    let is_round = from_bank.amount.number().fract() == 0.0;
    let is_cash = payees::name_words(from_bank.note.as_deref().unwrap_or_default())
        .iter()
        .any(|word| word == "atm" || word == "cash");
    let is_large = from_bank.amount.number() >= 100.0 && !is_cash;
    let days_later = dates::days_between(recorded.date, from_bank.date);
    let allowed = match (recorded.bill_due.is_some(), has_other_name) {
        (true, false) => -MOST_DAYS_APART..=MOST_DAYS_APART,
        (true, true) if !is_round || is_large => -5..=5,
        (false, false) => -3..=7,
        (false, true) if !is_round => -2..=4,
        // A note that names someone else speaks against it.
        (_, true) if recorded.note.is_some() => 0..=0,
        (_, true) => 0..=2,
    };
    allowed.contains(&days_later).then_some(Distance {
        has_other_name,
        days: days_later.abs(),
    })
}

/// The imported expense that `recorded` already is, if the statement came first.
pub fn imported_as(
    home: &Household,
    recorded: &Expense,
    earliest: Date,
) -> Result<Option<Expense>> {
    let nearby =
        home.dated::<Expense>(earliest, dates::plus_days(recorded.date, MOST_DAYS_APART))?;
    let unclaimed = nearby.into_iter().filter(|expense| {
        expense
            .statement
            .as_ref()
            .is_some_and(|line| !line.is_matched)
    });
    let as_if_on_its_day = Expense {
        date: recorded.bill_due.unwrap_or(recorded.date),
        ..recorded.clone()
    };
    let measured = unclaimed.filter_map(|expense| {
        Some((
            distance(&expense, recorded).or(distance(&expense, &as_if_on_its_day))?,
            expense,
        ))
    });
    // Nobody sees a preview of this, so a small amount is not enough where the names differ.
    let is_small = recorded.amount.number() < SMALL_AMOUNT && recorded.bill_due.is_none();
    let is_sure = |(distance, expense): &(Distance, Expense)| {
        !(distance.has_other_name
            && is_small
            && (recorded.note.is_some() || expense.date < recorded.date))
    };
    Ok(measured
        .filter(is_sure)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, expense)| expense))
}
