//! `expenses_update`.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Expense, MonthlyLimit,
    balances::{Balances, owes},
    expenses::{self, UNCATEGORISED, checked_date},
    payees::Payee,
    paying,
    sharing::Sharing,
};
use crate::{
    home::household::{Edits, Household, NoFields},
    plan::{Entry, Gate},
    values::{
        Error, Result, dates,
        error::required,
        limits,
        money::{Currency, Money},
        speech, text,
    },
};

/// How far back an expense is looked for when no date is given.
const RECENT_DAYS: i64 = 62;
/// Within this many days, the same payback again is more likely a second report of the first.
const SAME_PAYBACK_DAYS: i64 = 7;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Add,
    Remove,
    Limit,
    Settle,
    Refund,
    Edit,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExpenseEdit {
    pub op: Op,
    pub amount: Option<f64>,
    pub currency: Option<String>,
    pub category: Option<String>,
    pub date: Option<String>,
    /// The shop or purpose. edit finds an expense by note, date or amount, and sets the rest
    pub note: Option<String>,
    pub paid_by: Option<String>,
    /// All who share it equally, the payer too; for settle, who is paid back
    pub split: Option<Vec<String>>,
    /// Non-members who share it too
    pub outsiders: Option<Vec<String>>,
    pub new_date: Option<String>,
    pub new_note: Option<String>,
}

impl ExpenseEdit {
    fn sharing(&self, home: &Household, before: &Sharing) -> Result<Sharing> {
        before.changed(
            home,
            self.paid_by.as_deref(),
            self.split.as_deref(),
            self.outsiders.as_deref(),
        )
    }
}

pub fn update(home: &mut Household, input: Edits<ExpenseEdit>) -> Result<NoFields> {
    limits::each_edit(input.edits, |edit| {
        let currency = edit
            .currency
            .as_deref()
            .map_or(Ok(home.settings.currency.clone()), Currency::parse)?;
        let amount = || {
            edit.amount
                .map(|amount| Money::new(amount, &currency))
                .transpose()
        };
        match edit.op {
            Op::Add | Op::Refund => add(home, &edit, required(amount()?, "the amount")?),
            Op::Settle => settle(home, &edit, amount()?, &currency),
            Op::Edit => change(home, &edit),
            Op::Remove => remove(home, &edit, amount()?),
            Op::Limit => {
                let category = text::name(required(edit.category.as_deref(), "the category")?)?;
                limit(
                    home,
                    &category.to_lowercase(),
                    required(amount()?, "the amount, or 0 for no limit,")?,
                )
            }
        }
    })
    .map(|()| NoFields {})
}

/// The latest purchase that a refund could be of.
fn purchase_for(home: &Household, refund: &Expense) -> Result<Option<Expense>> {
    let Some(note) = &refund.note else {
        return Ok(None);
    };
    let recent = home.dated::<Expense>(dates::plus_days(refund.date, -RECENT_DAYS), refund.date)?;
    Ok(recent
        .into_iter()
        .rfind(|own| own.spending() > 0 && has_words(own.note.as_deref(), note)))
}

fn add(home: &mut Household, edit: &ExpenseEdit, amount: Money) -> Result<()> {
    let date = checked_date(home, edit.date.as_deref())?;
    let mut expense = Expense::new(date, amount, edit.category.as_deref(), edit.note.as_deref())?;
    expense.is_refund = edit.op == Op::Refund;
    let mut sharing = edit.sharing(home, &Sharing::default())?;
    let purchase = if expense.is_refund {
        purchase_for(home, &expense)?
    } else {
        None
    };
    if edit.category.is_none() {
        let of_payee = expense
            .payee_key()
            .map(|key| Payee::category_of(home, &key))
            .transpose()?
            .flatten();
        let known = purchase
            .as_ref()
            .map(|purchase| purchase.category.clone())
            .or(of_payee);
        expense.category = known.unwrap_or(expense.category);
    }
    // A refund goes back to those who shared the cost.
    if let Some(purchase) = purchase.filter(|_| sharing.paid_by.is_none()) {
        sharing = purchase.sharing();
    }
    expense.share(&sharing);
    let shared = sharing
        .phrase()
        .filter(|_| sharing.split.len() > 1 && !expense.is_refund);
    let phrase = [Some(expense.phrase()), shared]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(", ");
    home.did(("record", "recorded"), phrase, "");
    home.in_short(speech::Gist::new(
        "expense",
        format!("{} for {}", expense.amount, expense.category),
    ));
    if date > home.today() {
        let today = home.today();
        home.warn(format!(
            "That is dated {}, which is still to come.",
            dates::spoken(date, today)
        ));
    }
    // People often say what they spent a day or two later, and give no date.
    expense.record(home, dates::plus_days(date, -3))
}

fn settle(
    home: &mut Household,
    edit: &ExpenseEdit,
    amount: Option<Money>,
    currency: &Currency,
) -> Result<()> {
    let mut sharing = edit.sharing(home, &Sharing::default())?;
    let payer = required(sharing.paid_by.clone(), "who paid")?;
    sharing.split.remove(&payer);
    let balances = Balances::all(home)?
        .into_iter()
        .find(|balances| balances.currency == *currency);
    let debt = balances
        .as_ref()
        .and_then(|balances| balances.by_person.get(&payer))
        .map_or(0, |balance| -balance);
    let mut owing = balances
        .as_ref()
        .map(Balances::payments)
        .unwrap_or_default();
    owing.retain(|payment| {
        payment.from == payer && (sharing.split.is_empty() || sharing.split.contains(&payment.to))
    });
    let only_payment = owing.first().filter(|_| owing.len() == 1);
    sharing.split.extend(
        only_payment
            .filter(|_| sharing.split.is_empty())
            .map(|payment| payment.to.clone()),
    );
    if debt <= 0 && (amount.is_none() || sharing.split.is_empty()) {
        home.remark(speech::capitalized(&format!(
            "{payer} {} nothing.",
            owes(&payer)
        )));
        return Ok(());
    }
    required(sharing.split.first(), "who was paid back")?;
    let amount = required(
        amount.or(only_payment.map(|payment| payment.amount.clone())),
        "the amount",
    )?;

    let date = checked_date(home, edit.date.as_deref())?;
    let category = edit.category.as_deref().unwrap_or("paying back");
    let mut payback = Expense::new(date, amount, Some(category), edit.note.as_deref())?;
    payback.is_settlement = true;
    payback.share(&sharing);
    let nearby = home.dated::<Expense>(
        dates::plus_days(date, -SAME_PAYBACK_DAYS),
        dates::plus_days(date, SAME_PAYBACK_DAYS),
    )?;
    let is_repeat = nearby
        .iter()
        .any(|own| own.is_settlement && own.paid == payback.paid && own.owed == payback.owed);
    let is_too_much = payback.amount.minor > debt;
    if is_repeat && is_too_much {
        home.remark(format!(
            "I already have {}, and {payer} no longer {} that.",
            payback.phrase(),
            owes(&payer)
        ));
        return Ok(());
    } else if is_repeat {
        home.require(Gate::Confirm, "a payback that may be recorded already");
        home.alert(format!(
            "I already have {} from the last few days. This would be a second one.",
            payback.phrase()
        ));
    } else if is_too_much {
        home.alert(format!(
            "That is {} more than {payer} {}.",
            payback.amount.of(payback.amount.minor - debt.max(0)),
            owes(&payer)
        ));
    }
    payback.rounding = balances
        .map(|balances| balances.rounding)
        .unwrap_or_default();
    home.did(("record", "recorded"), payback.phrase(), "");
    payback.store(home).map(drop)
}

fn has_words(own: Option<&str>, wanted: &str) -> bool {
    let own = text::words(own.unwrap_or_default());
    text::words(wanted).iter().all(|word| own.contains(word))
}

/// The expenses of the day that an edit gives, or else the recent ones, newest first.
fn candidates(home: &Household, edit: &ExpenseEdit) -> Result<Vec<Expense>> {
    let date = edit
        .date
        .as_deref()
        .map(|date| expenses::day_named(date, home.today()))
        .transpose()?;
    let earliest = date.unwrap_or_else(|| dates::plus_days(home.today(), -RECENT_DAYS));
    let mut found: Vec<Expense> = home.dated(earliest, date.unwrap_or(Date::MAX))?;
    found.reverse();
    Ok(found)
}

fn the_one(home: &Household, mut found: Vec<Expense>) -> Result<Expense> {
    // Exact duplicates are the usual reason to remove one, and it makes no difference which goes.
    found.dedup_by_key(|expense| (expense.state(), expense.title()));
    if found.len() > 1 {
        let matches: Vec<String> = found
            .iter()
            .take(20)
            .map(|expense| expense.dated_phrase(home.today()))
            .collect();
        return Err(Error::ambiguous(
            format!(
                "That could be {}. Which one do you mean?",
                speech::choices(&matches)
            ),
            matches,
        ));
    }
    found.pop().ok_or_else(|| {
        Error::not_found(
            "I can't find that expense in the last two months. Check it, or give its date.",
        )
    })
}

fn remove(home: &mut Household, edit: &ExpenseEdit, amount: Option<Money>) -> Result<()> {
    let is_described = amount.is_some() || edit.note.is_some() || edit.category.is_some();
    required(is_described.then_some(()), "its amount, category or note")?;
    let mut found = candidates(home, edit)?;
    found.retain(|own| {
        amount.as_ref().is_none_or(|amount| *amount == own.amount)
            && edit
                .category
                .iter()
                .all(|category| has_words(Some(&own.category), category))
            && edit
                .note
                .iter()
                .all(|note| has_words(own.note.as_deref(), note))
    });
    let expense = home
        .pointed_at()?
        .map_or_else(|| the_one(home, found), Ok)?;
    let today = home.today();
    home.did(
        ("remove the expense of", "removed the expense of"),
        expense.dated_phrase(today),
        "",
    );
    home.delete::<Expense>(&expense.key())?;
    paying::reopen(home, &expense)
}

/// The note and the date say which one is meant. So do the amount and the category, where an expense has them already.
fn to_change(home: &Household, edit: &ExpenseEdit) -> Result<Vec<Expense>> {
    if let Some(expense) = home.pointed_at()? {
        return Ok(vec![expense]);
    }
    let mut found = candidates(home, edit)?;
    if let Some(note) = &edit.note {
        found.retain(|own| has_words(own.note.as_deref().or(Some(&own.category)), note));
    }
    let mut is_described = edit.note.is_some() || edit.date.is_some();
    let mut narrow = |keep: &dyn Fn(&Expense) -> bool| {
        if found.iter().any(keep) {
            found.retain(keep);
            is_described = true;
        }
    };
    narrow(&|own| edit.amount == Some(own.amount.number()));
    if edit.note.is_none() {
        narrow(&|own| {
            edit.category
                .as_ref()
                .is_some_and(|category| text::key(category) == text::key(&own.category))
        });
    }
    required(
        is_described.then_some(()),
        "its note or date, to know which expense you mean,",
    )?;
    Ok(found)
}

fn changed(home: &Household, edit: &ExpenseEdit, before: &Expense) -> Result<Expense> {
    let currency = edit
        .currency
        .as_deref()
        .map_or(Ok(before.amount.currency.clone()), Currency::parse)?;
    let amount = Money::new(edit.amount.unwrap_or(before.amount.number()), &currency)?;
    let date = edit
        .new_date
        .as_deref()
        .map_or(Ok(before.date), |date| checked_date(home, Some(date)))?;
    let note = edit
        .new_note
        .as_deref()
        .or(before.note.as_deref())
        .filter(|note| !note.trim().is_empty());
    let checked = Expense::new(
        date,
        amount,
        Some(edit.category.as_deref().unwrap_or(&before.category)),
        note,
    )?;
    let mut after = Expense {
        date,
        amount: checked.amount,
        category: checked.category,
        note: checked.note,
        ..before.clone()
    };
    let sharing = edit.sharing(home, &before.sharing())?;
    if sharing != before.sharing() || (after.amount != before.amount && before.is_shared_equally())
    {
        after.share(&sharing);
    } else if after.amount != before.amount {
        return Err(Error::invalid(
            "That cost is in unequal shares, which a new amount would not fit. Say who paid and who shares it, too.",
        ));
    }
    Ok(after)
}

fn change(home: &mut Household, edit: &ExpenseEdit) -> Result<()> {
    let found = to_change(home, edit)?;
    let changes_only_category = edit.category.is_some()
        && [
            &edit.new_date,
            &edit.new_note,
            &edit.paid_by,
            &edit.currency,
        ]
        .iter()
        .all(|given| given.is_none())
        && (edit.amount, &edit.split, &edit.outsiders) == (None, &None, &None);
    let is_one_payee = found.first().is_some_and(|first| {
        first.payee_key().is_some() && found.iter().all(|own| own.payee_key() == first.payee_key())
    });
    // "Aldi is groceries" is about every payment to Aldi.
    let all = if changes_only_category && is_one_payee {
        found
    } else {
        vec![the_one(home, found)?]
    };
    let today = home.today();
    let mut taught = None;
    for before in all {
        let after = changed(home, edit, &before)?;
        if (after.state(), after.title()) == (before.state(), before.title()) {
            continue;
        }
        let is_recategorised = after.category != before.category;
        let place = if is_recategorised {
            format!("under {}", after.category)
        } else {
            String::new()
        };
        if is_recategorised
            && (&after.amount, after.date, &after.note, &after.owed)
                == (&before.amount, before.date, &before.note, &before.owed)
        {
            home.did(("put", "put"), before.dated_phrase(today), &place);
        } else {
            let sharing = after
                .sharing()
                .phrase()
                .filter(|_| after.sharing() != before.sharing());
            let to = [Some(after.dated_phrase(today)), sharing]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(", ");
            home.did(
                ("change", "changed"),
                format!("{} to {to}", before.phrase()),
                &place,
            );
        }
        taught = taught.or(is_recategorised.then(|| after.clone()));
        after.replace(home, &before)?;
    }
    taught.map_or(Ok(()), |expense| teach(home, &expense))
}

/// The payee keeps this category from now on, and so do its payments of that month which have none yet.
fn teach(home: &mut Household, example: &Expense) -> Result<()> {
    let Some(key) = example.payee_key().filter(|_| !example.is_settlement) else {
        return Ok(());
    };
    if !Payee::learn(home, &key, &example.category)? {
        return Ok(());
    }
    let today = home.today();
    for other in Expense::in_month(home, example.date)? {
        if other.category == UNCATEGORISED
            && other.category != example.category
            && other.payee_key().as_ref() == Some(&key)
        {
            home.did(
                ("put", "put"),
                other.dated_phrase(today),
                format!("under {}", example.category),
            );
            Expense {
                category: example.category.clone(),
                ..other.clone()
            }
            .replace(home, &other)?;
        }
    }
    let payee = speech::capitalized(&key);
    home.remark(match expenses::is_transfer(&example.category) {
        true => format!("From now on, {payee} does not count as spending."),
        false => format!("From now on, {payee} goes under {}.", example.category),
    });
    Ok(())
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
