//! `settings_update`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    foods::{food::Foods, unit::Measures},
    home::{
        family::Alias,
        house::tariff::GivenTariff,
        household::{
            Household, NoFields,
            kitchen::{self, Amounts},
            settings::{Detail, zone_named},
        },
    },
    values::{
        Error, Result, limits,
        money::{Currency, Money},
        text,
        times::GivenHours,
    },
};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Changes {
    pub name: Option<String>,
    pub timezone: Option<String>,
    pub currency: Option<String>,
    /// Whose cups and spoons
    pub measures: Option<Measures>,
    pub brief: Option<Detail>,
    pub place: Option<String>,
    pub spend_cap: Option<f64>,
    pub outing_budget: Option<f64>,
    pub curfew: Option<GivenHours>,
    pub quiet_hours: Option<GivenHours>,
    /// Capacities, such as oven 2
    pub kitchen: Option<Amounts>,
    pub tariff: Option<GivenTariff>,
    pub unlock_by_pin: Option<bool>,
    pub clear: Option<Vec<Clearable>>,
    /// Adds own names for foods. To remove one, leave out means
    pub aliases: Option<Vec<AliasEdit>>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Clearable {
    Place,
    SpendCap,
    OutingBudget,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AliasEdit {
    pub name: String,
    pub means: Option<String>,
}

pub fn update(home: &mut Household, input: Changes) -> Result<NoFields> {
    let old = home.settings.clone();
    let mut new = home.settings.clone();
    new.name = input.name.as_deref().map_or(Ok(new.name), text::name)?;
    if let Some(zone) = &input.timezone {
        new.timezone = zone_named(zone)?.iana_name().unwrap_or("UTC").to_owned();
    }
    new.currency = input
        .currency
        .as_deref()
        .map_or(Ok(new.currency), Currency::parse)?;
    (new.measures, new.brief) = (
        input.measures.unwrap_or(new.measures),
        input.brief.unwrap_or(new.brief),
    );
    new.place = input
        .place
        .as_deref()
        .map(text::name)
        .transpose()?
        .or(new.place);
    // An amount in the old currency says nothing in a new one.
    let amount = |given: Option<f64>, kept: Option<Money>| {
        Ok::<_, Error>(
            given
                .map(|given| Money::new(given, &new.currency))
                .transpose()?
                .or(kept.filter(|kept| kept.currency == new.currency)),
        )
    };
    (new.spend_cap, new.outing_budget) = (
        amount(input.spend_cap, old.spend_cap.clone())?,
        amount(input.outing_budget, old.outing_budget.clone())?,
    );
    new.curfew = input
        .curfew
        .map_or(Ok(old.curfew), |hours| hours.checked())?;
    new.quiet_hours = input
        .quiet_hours
        .map_or(Ok(old.quiet_hours), |hours| hours.checked())?;
    if let Some(given) = input.kitchen.as_ref().map(kitchen::checked).transpose()?
        && kitchen::described(&given) != kitchen::described(&old.kitchen)
    {
        new.kitchen = given;
    }
    new.unlock_by_pin = input.unlock_by_pin.unwrap_or(new.unlock_by_pin);
    for setting in input.clear.iter().flatten() {
        match setting {
            Clearable::Place => new.place = None,
            Clearable::SpendCap => new.spend_cap = None,
            Clearable::OutingBudget => new.outing_budget = None,
        }
    }
    for ((what, before), (_, after)) in old.described().into_iter().zip(new.described()) {
        if before != after {
            home.did(("set", "set"), format!("the {what} to {after}"), "");
        }
    }
    home.save_settings(&new)?;
    if let Some(tariff) = input.tariff {
        tariff.checked()?.save(home)?;
    }
    if let Some(aliases) = input.aliases {
        limits::each_edit(aliases, |edit| alias(home, edit))?;
    }
    Ok(NoFields {})
}

fn alias(home: &mut Household, edit: AliasEdit) -> Result<()> {
    let name = text::name(&edit.name)?;
    let before = Foods::of(home)?;
    match edit.means.as_deref().map(text::name).transpose()? {
        Some(means) if text::key(before.meaning(&means)) == text::key(&name) => {
            return Err(Error::invalid(format!(
                "That would make {name} another name for itself. Give the food that it stands for."
            )));
        }
        Some(means) => {
            home.did(("take", "took"), format!("{name} to mean {means}"), "");
            home.put(
                &text::key(&name),
                &Alias {
                    name: name.clone(),
                    means: before.meaning(&means).to_owned(),
                },
            )?;
        }
        None => {
            home.did(("forget", "forgot"), format!("what {name} means"), "");
            home.delete::<Alias>(&text::key(&name))?;
        }
    }

    Ok(())
}
