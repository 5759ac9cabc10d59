//! The shops that a household uses, each with its own order of aisles.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    foods::{
        food::Food,
        table::{self, AISLES},
    },
    home::household::Household,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Result, limits, text},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Store {
    pub name: String,
    /// Those that come first, in the order of the walk. The rest follow in the usual order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aisles: Vec<String>,
}

impl Store {
    /// The store of that name, or one that is not stored yet.
    pub fn named(home: &Workspace, given: &str) -> Result<Self> {
        let name = text::name(given)?;
        let known = home.get(&text::key(&name))?;
        Ok(known.unwrap_or(Self {
            name,
            aisles: Vec::new(),
        }))
    }

    /// Stores it if it is new, and gives the name as it was first spelled. An empty name is no store.
    pub fn remember(home: &mut Household, given: &str) -> Result<Option<String>> {
        if given.trim().is_empty() {
            return Ok(None);
        }
        let store = Self::named(home, given)?;
        home.put(&text::key(&store.name), &store)?;
        Ok(Some(store.name))
    }

    pub fn order_aisles(home: &mut Household, given: &str, aisles: &[String]) -> Result<()> {
        let mut store = Self::named(home, given)?;
        limits::at_most(aisles.len(), AISLES.len(), "aisles")?;
        store.aisles.clear();
        for aisle in aisles {
            let aisle = table::aisle_named(aisle)?.to_owned();
            if !store.aisles.contains(&aisle) {
                store.aisles.push(aisle);
            }
        }
        home.did(
            ("put", "put"),
            format!("the aisles of {}", store.name),
            "in that order",
        );
        home.put(&text::key(&store.name), &store)
    }

    pub fn walk(&self) -> Vec<&str> {
        let mut walk: Vec<&str> = self.aisles.iter().map(String::as_str).collect();
        walk.extend(
            AISLES
                .iter()
                .filter(|aisle| !self.aisles.iter().any(|own| own == *aisle)),
        );
        walk
    }

    pub fn rank(&self, food: &Food) -> usize {
        let own = self.aisles.iter().position(|aisle| aisle == food.aisle);
        own.unwrap_or(AISLES.len() + food.aisle_rank())
    }

    /// A line with no store can be bought anywhere.
    pub fn sells(&self, store_of_line: Option<&String>) -> bool {
        store_of_line.is_none_or(|name| text::key(name) == text::key(&self.name))
    }
}

impl Entry for Store {
    const KIND: &str = "store";
    const DOC: Doc = Doc::Habits;
    const LIMIT: Limit = Limit::AtMost(50, "stores");
    const UNDO: Undo = Undo::Whole;
    const BACKUP_FORMAT: u32 = 2;

    /// It only orders a list.
    fn gate(_: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(Requirement::NONE)
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        text::name(&self.name)?;
        limits::at_most(self.aisles.len(), AISLES.len(), "aisles")?;
        for aisle in &self.aisles {
            table::aisle_named(aisle)?;
        }
        entry::check_key(key, &text::key(&self.name))
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        match self.aisles.as_slice() {
            [] => "aisles in the usual order".to_owned(),
            aisles => aisles.join(" then "),
        }
    }

    fn view(&self) -> Value {
        entry::view_of(self)
    }
}
