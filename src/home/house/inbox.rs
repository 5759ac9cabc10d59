//! The inbox: a to-do list in Home Assistant whose items move onto the shopping list.
//!
//! Adding an item here and clearing it there cannot be one transaction. So the commit that adds an
//! item also keeps a receipt for it, and an item that has a receipt is only ever cleared.
//! `jobs/inbox.rs` does the fetching and the clearing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::devices::ENTITY_CHARS;
use crate::{
    home::{
        family::Policy,
        household::{Household, NoFields},
        list::{groceries::Wish, shopping::Shopping},
        world::todo::{TodoItem, TodoList},
    },
    plan::{Doc, Entry, Gate, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Error, Result, hash, limits, text},
};

/// A policy on this tool holds for what is said into the inbox too.
const GROCERIES_ADD: &str = "groceries_add";
/// Receipts are kept for this many items that have gone, since a list that lags behind its cloud
/// service can show one again.
const SPARE_RECEIPTS: usize = 50;
const MOST_RECEIPTS: usize = 2_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Inbox {
    /// `None` once it is turned off. The receipts stay, in case it is turned on again.
    pub list: Option<TodoList>,
    /// The oldest first.
    receipts: Vec<String>,
}

pub fn receipt_for(item: &TodoItem) -> String {
    hash::fingerprint(item.uid.as_bytes())
}

impl Inbox {
    const KEY: &str = "shopping";

    pub fn of(home: &Household) -> Result<Self> {
        Ok(home.get(Self::KEY)?.unwrap_or_default())
    }

    pub fn has_taken(&self, item: &TodoItem) -> bool {
        self.receipts.contains(&receipt_for(item))
    }

    fn drop_old_receipts(&mut self, still_there: &[String]) {
        let latest = self
            .receipts
            .split_off(self.receipts.len().saturating_sub(SPARE_RECEIPTS));
        self.receipts
            .retain(|receipt| still_there.contains(receipt));
        self.receipts.extend(latest);
    }
}

/// Whether a change picks another list, or turns the inbox on or off.
pub fn changes_the_list(transition: &Transition<Inbox>) -> bool {
    let before = transition.before().and_then(|inbox| inbox.list.as_ref());
    let after = transition.after().and_then(|inbox| inbox.list.as_ref());
    before != after
}

impl Entry for Inbox {
    const KIND: &str = "inbox";
    const DOC: Doc = Doc::House;
    const LIMIT: Limit = Limit::AtMost(1, "inbox");
    /// Undoing what came in takes it off the list. Without its receipt it could come in again.
    const UNDO: Undo = Undo::Never;
    const BACKUP_FORMAT: u32 = 2;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        if matches!(transition, Transition::Edited { .. }) && !changes_the_list(transition) {
            return Ok(Requirement::NONE);
        }
        Ok(Requirement::console("choosing the inbox"))
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        if let Some(list) = &self.list {
            text::check_stored(&list.entity, ENTITY_CHARS)?;
            text::name(&list.name)?;
        }
        limits::at_most(
            self.receipts.len(),
            MOST_RECEIPTS,
            "items that were added but not cleared",
        )?;
        entry::check_key(key, Self::KEY)
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        "Home Assistant".into()
    }

    fn state(&self) -> String {
        match &self.list {
            Some(list) => format!("takes from {} ({})", list.name, list.entity),
            None => "off".into(),
        }
    }

    fn differences(before: &Self, after: &Self, _: &Workspace) -> Result<Vec<String>> {
        if before.receipts == after.receipts {
            return Ok(Vec::new());
        }
        Ok(vec!["what was added is to be cleared there".into()])
    }

    fn view(&self) -> Value {
        json!({ "list": self.list })
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Choice {
    pub list: Option<TodoList>,
}

pub fn choose(home: &mut Household, Choice { list }: Choice) -> Result<NoFields> {
    let inbox = Inbox::of(home)?;
    if inbox.list == list {
        return Ok(NoFields {});
    }
    home.cannot_be_undone();
    match &list {
        Some(list) => home.did(("make", "made"), &list.name, "the shopping list's inbox"),
        None => home.did(("turn off", "turned off"), "the inbox", ""),
    }
    home.put(Inbox::KEY, &Inbox { list, ..inbox })?;
    Ok(NoFields {})
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Arrival {
    pub entity: String,
    pub items: Vec<TodoItem>,
    /// The receipts of everything that the list holds, which must be kept.
    pub still_there: Vec<String>,
}

/// Nobody is there to be asked again, so words that are no good as a line become a name as they
/// stand. `None` if there are no words.
fn wish_for(summary: &str) -> Option<Wish> {
    if let Ok(wish) = Wish::written(summary) {
        return Some(wish);
    }
    Some(Wish {
        name: text::tamed_name(summary)?,
        quantity: None,
        unit: None,
        size: None,
    })
}

pub fn take(home: &mut Household, arrival: Arrival) -> Result<NoFields> {
    let mut inbox = Inbox::of(home)?;
    let Some(list) = inbox
        .list
        .clone()
        .filter(|list| list.entity == arrival.entity)
    else {
        return Err(Error::not_found(
            "That list is no longer the inbox. Choose it again to take from it.",
        ));
    };
    if arrival.items.iter().all(|item| inbox.has_taken(item)) {
        return Ok(NoFields {});
    }
    Policy::enforce(home, GROCERIES_ADD, Gate::Run)?;
    inbox.drop_old_receipts(&arrival.still_there);
    let mut shopping = Shopping::of(home)?;
    for item in &arrival.items {
        if inbox.has_taken(item) {
            continue;
        }
        inbox.receipts.push(receipt_for(item));
        if let Some(wish) = wish_for(&item.summary) {
            shopping.add(home, wish)?;
        }
    }
    home.remark(format!("That came from {}, in Home Assistant.", list.name));
    home.put(Inbox::KEY, &inbox)?;
    Ok(NoFields {})
}
