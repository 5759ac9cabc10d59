//! The first settings of a new household.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    home::household::{Household, NoFields, Settings, settings::zone_named},
    values::{Result, money::Currency, text},
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewHousehold {
    pub name: Option<String>,
    pub timezone: String,
    pub currency: Option<String>,
}

/// The first plan of an empty household.
pub fn create(home: &mut Household, input: NewHousehold) -> Result<NoFields> {
    let usual = Settings::default();
    let settings = Settings {
        name: input
            .name
            .as_deref()
            .map_or(Ok(usual.name.clone()), text::name)?,
        timezone: zone_named(&input.timezone)?
            .iana_name()
            .unwrap_or("UTC")
            .to_owned(),
        currency: input
            .currency
            .as_deref()
            .map_or(Ok(Currency::default()), Currency::parse)?,
        ..usual
    };
    home.did(
        ("create", "created"),
        format!("the household {}", settings.name),
        "",
    );
    home.save_settings(&settings)?;
    Ok(NoFields {})
}
