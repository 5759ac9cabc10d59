//! Who is asking, as far as planning needs to know.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Scope {
    /// Reads and writes, through the gates.
    Full,
    Read,
    /// Reads and dry runs, with no preview tokens.
    Preview,
}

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
pub enum Toolset {
    Core,
    Food,
    Dinner,
    Family,
    Money,
    House,
    Outside,
}

impl Toolset {
    /// All but `core`, which confirming needs and which always comes with the others.
    pub fn choosable() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|set| *set != Self::Core)
    }

    pub const ALL: [Self; 7] = [
        Self::Core,
        Self::Food,
        Self::Dinner,
        Self::Family,
        Self::Money,
        Self::House,
        Self::Outside,
    ];

    /// For a person who is deciding whether to allow it.
    pub fn covers(self) -> &'static str {
        match self {
            Self::Core => "The daily brief, approvals and the record of changes",
            Self::Food => "Pantry, recipes, meal plan and shopping list",
            Self::Dinner => "Timing dinner while it is cooked",
            Self::Family => "Members, the calendar, chores, reminders and settings",
            Self::Money => "Bills, expenses and the budget",
            Self::House => "Devices, routines and energy",
            Self::Outside => "Weather, headlines and other look-ups",
        }
    }
}

/// `None` is every toolset, including any that a later release adds.
pub type Toolsets = Option<BTreeSet<Toolset>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Asker {
    pub scope: Scope,
    pub toolsets: Toolsets,
    /// Only a claim. It may raise a gate and never lowers one.
    pub member: Option<String>,
    /// The path of the entry that a person pressed a button on, which tells apart things of one name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pointing_at: Option<String>,
    /// A person typed it or brought the file, with no assistant in between.
    #[serde(default)]
    pub is_person: bool,
}

impl Asker {
    pub fn owner() -> Self {
        Self {
            scope: Scope::Full,
            toolsets: None,
            member: None,
            pointing_at: None,
            is_person: false,
        }
    }

    pub fn may_use(&self, toolset: Toolset) -> bool {
        self.toolsets
            .as_ref()
            .is_none_or(|sets| sets.contains(&toolset))
    }
}
