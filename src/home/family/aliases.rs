//! A household's own names for foods.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    foods::table::Foods,
    home::household::Household,
    plan::{Doc, Entry, entry},
    values::Result,
};

/// A household's own name for a food.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
pub struct Alias {
    pub name: String,
    pub means: String,
}

impl Entry for Alias {
    const KIND: &str = "alias";
    const DOC: Doc = Doc::Profile;

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        format!("another name for {}", self.means)
    }

    fn view(&self) -> Value {
        entry::view_of(self)
    }
}

impl Foods {
    /// The built-in knowledge, with this household's aliases and measures.
    pub fn of(home: &Household) -> Result<Self> {
        let aliases = home
            .all::<Alias>()?
            .into_iter()
            .map(|alias| (alias.name, alias.means));
        Ok(Self::new(aliases, home.settings.measures))
    }
}
