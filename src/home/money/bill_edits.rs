//! `bills_update`. Paying a bill records that it was paid; Steward moves no money.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Bill, bills::USUAL_CATEGORY, paying};
use crate::{
    home::household::{Edits, Household, NoFields},
    values::{
        Error, Result,
        error::required,
        limits,
        money::{Currency, Money},
        repeat::Repeat,
        speech, text,
    },
};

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
    /// daily, weekly, monthly, yearly, never or an RRULE
    pub repeat: Option<String>,
    pub category: Option<String>,
    /// Records itself as paid when due
    pub autopay: Option<bool>,
    pub paid_by: Option<String>,
    pub split: Option<Vec<String>>,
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
    let usual_sharing = old
        .as_ref()
        .map(|bill| bill.sharing.clone())
        .unwrap_or_default();
    let sharing =
        usual_sharing.changed(home, edit.paid_by.as_deref(), edit.split.as_deref(), None)?;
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
        (Op::Pay, Some(bill)) => paying::pay(home, bill, amount, &sharing),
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
                autopay: edit
                    .autopay
                    .unwrap_or(old.as_ref().is_some_and(|bill| bill.autopay)),
                sharing,
                name: old.map_or(name, |bill| bill.name),
                amount,
                due: due.unwrap_or(today),
                repeat,
                category: category.unwrap_or_else(|| USUAL_CATEGORY.into()),
            };
            let shared = bill
                .sharing
                .phrase()
                .filter(|_| bill.sharing != usual_sharing);
            home.did(
                verb,
                bill.phrase(today) + &shared.map_or(String::new(), |shared| format!(", {shared}")),
                "",
            );
            home.in_short(speech::Gist::new("bill", &bill.name));
            if bill.autopay && bill.due < today {
                home.alert("That day has passed, so I will record each payment since then.");
            }
            home.put(&text::key(&bill.name), &bill)
        }
    }
}
