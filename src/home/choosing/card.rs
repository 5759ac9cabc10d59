//! The library's cards, read in place. Copying every name in a large library would take longer than searching it.

use std::borrow::Cow;

use serde::Deserialize;

use crate::{
    home::{household::Household, recipes::RecipeCard},
    plan::entry,
    values::Result,
};

/// Part of a [`RecipeCard`].
#[derive(Deserialize)]
pub struct Card<'a> {
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    #[serde(default)]
    pub reading: u32,
    #[serde(borrow)]
    pub foods: Cow<'a, str>,
    #[serde(default)]
    pub tags: Vec<Phrase<'a>>,
    pub minutes: Option<u32>,
    pub rating: Option<u8>,
    #[serde(default)]
    pub former_names: Vec<String>,
}

/// serde borrows a `Cow` only where it is a field of its own.
#[derive(Deserialize)]
pub struct Phrase<'a>(#[serde(borrow)] Cow<'a, str>);

impl AsRef<str> for Phrase<'_> {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl Card<'_> {
    /// A recipe that gives no time is not known to be quick.
    pub fn is_done_within(&self, most_minutes: Option<u32>) -> bool {
        most_minutes.is_none_or(|most| self.minutes.is_some_and(|minutes| minutes <= most))
    }
}

pub fn all<'a>(home: &'a Household) -> Result<Vec<Card<'a>>> {
    let raw = home.undecoded::<RecipeCard>()?;
    raw.into_iter().map(entry::decode).collect()
}
