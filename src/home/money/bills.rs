//! Bills, and `bills_get`.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Expense, sharing::Sharing};
use crate::{
    home::household::Household,
    plan::{Doc, Entry, Gate, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Answer, Result, dates, money::Money, paging, repeat::Repeat, speech, text},
};

const PAID_DAYS_SHOWN: i64 = 366;

pub const USUAL_CATEGORY: &str = "bills";

#[derive(Clone, Serialize, Deserialize)]
pub struct Bill {
    pub name: String,
    pub amount: Money,
    pub due: Date,
    pub repeat: Option<Repeat>,
    pub category: String,
    /// It pays itself, and is recorded as paid on the day it is due.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub autopay: bool,
    #[serde(flatten)]
    pub sharing: Sharing,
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
    autopay: bool,
    paid_by: Option<String>,
    split: Vec<String>,
}

impl Bill {
    /// Those that someone has to pay, and that are overdue or due within a week.
    pub fn pressing(home: &Household) -> Result<Vec<Self>> {
        Ok(Self::unpaid(home)?
            .into_iter()
            .filter(|bill| !bill.autopay && bill.due <= dates::plus_days(home.today(), 7))
            .collect())
    }

    /// Soonest first. One on autopay is never late, even before its payment has been recorded.
    pub fn unpaid(home: &Household) -> Result<Vec<Self>> {
        let today = home.today();
        let still_to_come = |bill: Self| match bill.autopay && bill.due < today {
            true => bill.next_after(dates::plus_days(today, -1)),
            false => Some(bill),
        };
        let mut bills: Vec<Self> = home.all()?.into_iter().filter_map(still_to_come).collect();
        bills.sort_by_key(|bill| bill.due);
        Ok(bills)
    }

    fn next_after(&self, day: Date) -> Option<Self> {
        let due = self.repeat.as_ref()?.day_after(day)?;
        Some(Self {
            due,
            ..self.clone()
        })
    }

    pub fn next(&self) -> Option<Self> {
        self.next_after(self.due)
    }

    pub fn phrase(&self, today: Date) -> String {
        let due = if self.due < today {
            "that was due"
        } else {
            "due"
        };
        let how = if self.autopay { " on autopay" } else { "" };
        format!(
            "{} of {} {due} {}{how}",
            self.name,
            self.amount,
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
            autopay: self.autopay,
            paid_by: self.sharing.paid_by.clone(),
            split: self.sharing.split.iter().cloned().collect(),
        }
    }
}

impl Entry for Bill {
    const KIND: &str = "bill";
    const DOC: Doc = Doc::Bills;
    const LIMIT: Limit = Limit::AtMost(500, "bills");
    const UNDO: Undo = Undo::ByField(&[&["due", "repeat"], &["paid_by", "split"]]);

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        let starts_autopay = match transition {
            Transition::Added(bill) => bill.autopay,
            Transition::Edited { before, after } => after.autopay && !before.autopay,
            Transition::Removed(_) | Transition::UsedUp(_) => false,
        };
        // Paying needs a yes, and this is the yes for every payment to come.
        if starts_autopay {
            return Ok(Requirement::new(Gate::Confirm, "putting a bill on autopay"));
        }
        Ok(transition.confirm_any_loss())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        if let Some(repeat) = &self.repeat {
            repeat.validate()?;
        }
        self.amount.validate()?;
        text::name(&self.category)?;
        text::name(&self.name)?;
        self.sharing.validate()?;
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
        if self.autopay {
            state.push_str(", on autopay");
        }
        state.extend(self.sharing.phrase().map(|sharing| format!(", {sharing}")));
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
    name: Option<String>,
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
                sharing: expense.sharing(),
                autopay: false,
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
    let name = text::optional_name(input.name.as_deref())?;
    if let Some(words) = name.as_deref().map(text::words) {
        bills.retain(|(bill, _)| {
            text::words(&bill.name)
                .iter()
                .any(|own| own != "bill" && words.contains(own))
        });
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
        (0, Status::Unpaid | Status::All) if name.is_some() => {
            format!("I have no bill called {}.", name.unwrap_or_default())
        }
        (1, _) if name.is_some() => {
            format!("There is {}.", bills.iter().map(say).collect::<String>())
        }
        (0, Status::Overdue) => "No bills are overdue.".into(),
        (0, Status::Paid) => "No bills were paid in the last year.".into(),
        (0, _) => "There are no bills to pay.".into(),
        (count, _) => format!(
            "{}: {}.",
            speech::count(count, "bill"),
            speech::phrases(&bills.iter().map(say).collect::<Vec<_>>())
        ),
    };
    let (page, next_cursor) =
        paging::page_of_views(bills, input.cursor.as_deref(), |(bill, paid)| {
            bill.shown(paid)
        })?;
    Ok(Answer {
        spoken,
        fields: Bills {
            bills: page,
            next_cursor,
        },
    })
}
