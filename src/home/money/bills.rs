//! Bills: `bills_get` and `bills_update`. Paying one records that it was paid; Steward moves no
//! money.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Expense, expenses::PAYING_A_BILL};
use crate::{
    home::household::{Edits, Household, NoFields},
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{
        Answer, Error, Result, dates,
        error::required,
        limits,
        money::{Currency, Money},
        paging,
        repeat::Repeat,
        speech, text,
    },
};

const PAID_DAYS_SHOWN: i64 = 366;

const USUAL_CATEGORY: &str = "bills";

#[derive(Clone, Serialize, Deserialize)]
pub struct Bill {
    pub name: String,
    pub amount: Money,
    pub due: Date,
    pub repeat: Option<Repeat>,
    pub category: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BillView {
    name: String,
    amount: f64,
    currency: String,
    due: String,
    repeat: Option<String>,
    paid_on: Option<String>,
}

impl Bill {
    /// Overdue, or due within a week.
    pub fn pressing(home: &Household) -> Result<Vec<Self>> {
        Ok(Self::unpaid(home)?
            .into_iter()
            .filter(|bill| bill.due <= dates::plus_days(home.today(), 7))
            .collect())
    }

    /// Soonest first.
    pub fn unpaid(home: &Household) -> Result<Vec<Self>> {
        let mut bills = home.all::<Self>()?;
        bills.sort_by_key(|bill| bill.due);
        Ok(bills)
    }

    pub fn phrase(&self, today: Date) -> String {
        format!(
            "{} of {} {} {}",
            self.name,
            self.amount,
            if self.due < today {
                "that was due"
            } else {
                "due"
            },
            dates::spoken(self.due, today)
        )
    }

    pub fn shown(&self, paid_on: Option<Date>) -> BillView {
        BillView {
            name: self.name.clone(),
            amount: self.amount.number(),
            currency: self.amount.currency.to_string(),
            due: self.due.to_string(),
            repeat: self.repeat.as_ref().map(|repeat| repeat.rule.clone()),
            paid_on: paid_on.map(|date| date.to_string()),
        }
    }
}

impl Entry for Bill {
    const KIND: &str = "bill";
    const DOC: Doc = Doc::Bills;
    const LIMIT: Limit = Limit::AtMost(500, "bills");
    const UNDO: Undo = Undo::ByField(&[&["due", "repeat"]]);

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_any_loss())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        if let Some(repeat) = &self.repeat {
            repeat.validate()?;
        }
        self.amount.validate()?;
        text::name(&self.category)?;
        text::name(&self.name)?;
        entry::check_key(key, &text::key(&self.name))
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        let repeat = self.repeat.as_ref().map_or("once".into(), Repeat::spoken);
        let mut state = format!("{} due {}, {repeat}", self.amount, self.due);
        if self.category != USUAL_CATEGORY {
            state.push_str(&format!(", under {}", self.category));
        }
        state
    }

    fn view(&self) -> Value {
        entry::view_of(self.shown(None))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    #[default]
    Unpaid,
    Overdue,
    Paid,
    All,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Which {
    status: Option<Status>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Bills {
    bills: Vec<BillView>,
    next_cursor: Option<String>,
}

pub fn get(home: &Household, input: Which) -> Result<Answer<Bills>> {
    let status = input.status.unwrap_or_default();
    let today = home.today();
    let unpaid = Bill::unpaid(home)?
        .into_iter()
        .filter(|bill| status != Status::Paid && (status != Status::Overdue || bill.due < today));
    let mut bills: Vec<(Bill, Option<Date>)> = unpaid.map(|bill| (bill, None)).collect();
    if matches!(status, Status::Paid | Status::All) {
        let paid = |expense: Expense| {
            let bill = Bill {
                name: expense.note?,
                amount: expense.amount,
                due: expense.bill_due?,
                repeat: None,
                category: expense.category,
            };
            Some((bill, Some(expense.date)))
        };
        bills.extend(
            home.dated::<Expense>(dates::plus_days(today, -PAID_DAYS_SHOWN), today)?
                .into_iter()
                .rev()
                .filter_map(paid),
        );
    }
    let say = |(bill, paid): &(Bill, Option<Date>)| {
        paid.map_or_else(
            || bill.phrase(today),
            |day| {
                format!(
                    "{} of {} paid {}",
                    bill.name,
                    bill.amount,
                    dates::spoken(day, today)
                )
            },
        )
    };
    let spoken = match (bills.len(), status) {
        (0, Status::Overdue) => "No bills are overdue.".into(),
        (0, Status::Paid) => "No bills were paid in the last year.".into(),
        (0, _) => "There are no bills to pay.".into(),
        (count, _) => format!(
            "{}: {}.",
            speech::count(count, "bill"),
            speech::list(&bills.iter().map(say).collect::<Vec<_>>())
        ),
    };
    let (page, next_cursor) = paging::page(bills, input.cursor.as_deref())?;
    Ok(Answer {
        spoken,
        fields: Bills {
            bills: page.iter().map(|(bill, paid)| bill.shown(*paid)).collect(),
            next_cursor,
        },
    })
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Add,
    Edit,
    Pay,
    Remove,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BillEdit {
    pub op: Op,
    pub name: String,
    pub amount: Option<f64>,
    pub currency: Option<String>,
    pub due: Option<String>,
    pub repeat: Option<String>,
    pub category: Option<String>,
}

pub fn update(home: &mut Household, input: Edits<BillEdit>) -> Result<NoFields> {
    limits::each_edit(input.edits, |edit| apply(home, &edit))?;
    Ok(NoFields {})
}

fn apply(home: &mut Household, edit: &BillEdit) -> Result<()> {
    let name = text::name(&edit.name)?;
    let today = home.today();
    let old = match edit.op {
        Op::Add if home.get::<Bill>(&text::key(&name))?.is_some() => {
            return Err(Error::invalid(format!(
                "There is already a bill called {name}. Edit it instead."
            )));
        }
        Op::Add => None,
        _ => Some(text::pick(
            &name,
            home.all::<Bill>()?,
            |bill| &bill.name,
            "among the bills",
        )?),
    };
    let usual = old
        .as_ref()
        .map_or(&home.settings.currency, |bill| &bill.amount.currency);
    let currency = edit
        .currency
        .as_deref()
        .map_or(Ok(usual.clone()), Currency::parse)?;
    let amount = Money::new(
        required(
            edit.amount
                .or(old.as_ref().map(|bill| bill.amount.number())),
            "the amount",
        )?,
        &currency,
    )?;
    let due = edit.due.as_deref().map(|due| home.date(due)).transpose()?;
    match (edit.op, old) {
        (Op::Remove, Some(bill)) => {
            home.did(("remove the bill", "removed the bill"), &bill.name, "");
            home.delete::<Bill>(&text::key(&bill.name))
        }
        (Op::Pay, Some(bill)) if due.is_some_and(|due| due != bill.due) => {
            Err(Error::invalid(format!(
                "The one that is open is {}. Pay that, or change its date first.",
                bill.phrase(today)
            )))
        }
        (Op::Pay, Some(bill)) => pay(home, bill, amount),
        (_, old) => {
            let schedule = old
                .as_ref()
                .map_or((None, None), |bill| (Some(bill.due), bill.repeat.clone()));
            required(due.or(schedule.0), "the day it is due")?;
            let (due, repeat) = Repeat::by_day(&home.now, schedule, due, edit.repeat.as_deref())?;
            let category = edit
                .category
                .as_deref()
                .map(text::name)
                .transpose()?
                .or(old.as_ref().map(|bill| bill.category.clone()));
            let verb = if old.is_some() {
                ("change the bill to", "changed the bill to")
            } else {
                ("add the bill", "added the bill")
            };
            let bill = Bill {
                name: old.map_or(name, |bill| bill.name),
                amount,
                due: due.unwrap_or(today),
                repeat,
                category: category.unwrap_or_else(|| USUAL_CATEGORY.into()),
            };
            home.did(verb, bill.phrase(today), "");
            home.put(&text::key(&bill.name), &bill)
        }
    }
}

/// However late it is paid, the next one is the one after its due date: a missed month is still owed.
fn pay(home: &mut Household, bill: Bill, amount: Money) -> Result<()> {
    let today = home.today();
    // A bill of nothing leaves no expense to carry this gate.
    home.meet(PAYING_A_BILL);
    home.did(
        ("mark", "marked"),
        Bill {
            amount: amount.clone(),
            ..bill.clone()
        }
        .phrase(today),
        "as paid",
    );
    if amount != bill.amount {
        home.alert(format!(
            "The bill was for {}, and nothing of it stays open.",
            bill.amount
        ));
    }
    if amount.minor > 0 {
        Expense {
            bill_due: Some(bill.due),
            ..Expense::new(today, amount, Some(&bill.category), Some(&bill.name))?
        }
        .record(home)?;
    }
    let Some(due) = bill
        .repeat
        .as_ref()
        .and_then(|repeat| repeat.day_after(bill.due))
    else {
        return home.take::<Bill>(&text::key(&bill.name));
    };
    home.remark(format!("The next is due {}.", dates::spoken(due, today)));
    home.put(&text::key(&bill.name), &Bill { due, ..bill })
}
