//! Everything a household keeps is an entry: a typed value under a key, in one of a few documents.
//! Changes, digests, backups and undo are written once, over entries.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

use crate::{
    home::{
        assistant, backup, calendar, dinner, family, house, household::Settings, list, meals,
        money, pantry, recipes,
    },
    values::{Error, Quantity, Result},
};

/// A root document: the unit that is read and written. Things that are read together share one.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Doc {
    Profile,
    Pantry,
    List,
    Meals,
    Recipes,
    Chores,
    Reminders,
    Bills,
    Expenses,
    Dinner,
    House,
    Memory,
    Orders,
    Archives,
}

pub type Raw = Box<RawValue>;

/// Names an immutable row by a hash of what it holds.
pub type RowId = String;

pub trait Entry: Serialize + DeserializeOwned {
    const KIND: &'static str;
    const DOC: Doc;
    /// Keys start with a date, and past months move out of the document so that it does not grow with history.
    const DATED: bool = false;
    /// False for a record of something that happened, which an undo leaves standing.
    const UNDOABLE: bool = true;

    fn title(&self) -> String;

    /// The entry in a few words, for a preview. Any edit that matters to a person must alter it.
    fn state(&self) -> String;

    /// The entry as clients see it.
    fn view(&self) -> Value;

    /// The row that this entry keeps alive.
    fn row(&self) -> Option<&RowId> {
        None
    }

    /// What a dated entry adds to totals that run over all time, so that reading those takes no past month.
    fn totals(&self) -> Totals {
        Totals::new()
    }
}

pub type Totals = BTreeMap<String, Quantity>;

/// An entry with its type forgotten.
pub struct Shown {
    pub title: String,
    pub state: String,
    pub view: Value,
    pub row: Option<RowId>,
}

pub struct Kind {
    pub name: &'static str,
    pub doc: Doc,
    pub dated: bool,
    pub undoable: bool,
    pub show: fn(&RawValue) -> Result<Shown>,
    pub totals: fn(&RawValue) -> Result<Totals>,
    /// Checks JSON from elsewhere and writes it as Steward would.
    pub adopt: fn(&Value) -> Result<Raw>,
}

pub const KINDS: &[Kind] = &[
    kind::<Settings>(),
    kind::<family::Member>(),
    kind::<family::Chore>(),
    kind::<family::ChoreDone>(),
    kind::<family::Policy>(),
    kind::<calendar::Reminder>(),
    kind::<money::Bill>(),
    kind::<money::Expense>(),
    kind::<money::Limit>(),
    kind::<family::Alias>(),
    kind::<pantry::PantryItem>(),
    kind::<list::Line>(),
    kind::<meals::Meal>(),
    kind::<recipes::RecipeCard>(),
    kind::<dinner::Dinner>(),
    kind::<dinner::Step>(),
    kind::<house::Device>(),
    kind::<house::Circuit>(),
    kind::<house::Timer>(),
    kind::<house::Tariff>(),
    kind::<house::Routine>(),
    kind::<assistant::Decision>(),
    kind::<assistant::Memory>(),
    kind::<pantry::Price>(),
    kind::<assistant::Order>(),
    kind::<backup::Archive>(),
];

const fn kind<T: Entry>() -> Kind {
    Kind {
        name: T::KIND,
        doc: T::DOC,
        dated: T::DATED,
        undoable: T::UNDOABLE,
        show: |raw| {
            let entry: T = decode(raw)?;
            Ok(Shown {
                title: entry.title(),
                state: entry.state(),
                view: entry.view(),
                row: entry.row().cloned(),
            })
        },
        totals: |raw| Ok(decode::<T>(raw)?.totals()),
        adopt: |value| {
            encode(&T::deserialize(value).map_err(|error| Error::invalid(error.to_string()))?)
        },
    }
}

/// An entry's path is `kind/key`.
pub fn path(kind: &str, key: &str) -> String {
    format!("{kind}/{key}")
}

pub fn kind_of(path: &str) -> Result<&'static Kind> {
    let name = path.split('/').next().unwrap_or_default();
    KINDS
        .iter()
        .find(|kind| kind.name == name)
        .ok_or_else(|| Error::damaged("an entry of an unknown kind"))
}

pub fn decode<'a, T: Deserialize<'a>>(raw: &'a RawValue) -> Result<T> {
    serde_json::from_str(raw.get()).map_err(|_| Error::damaged("an unreadable entry"))
}

pub fn encode(value: &impl Serialize) -> Result<Raw> {
    serde_json::value::to_raw_value(value).map_err(Error::internal)
}

/// For `Entry::view`: Steward's own views are plain structs, which always have a JSON form.
pub fn view_of(view: impl Serialize) -> Value {
    serde_json::to_value(view).unwrap_or_default()
}
