//! Who lives here. A member is a nickname and a role; Steward keeps no birth dates.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    home::household::Household,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Error, Result, limits, speech, text},
};

const ALLERGIES: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Adult,
    Child,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Member {
    pub name: String,
    pub role: Role,
    pub allergies: Vec<String>,
}

impl Member {
    pub fn key(&self) -> String {
        text::person_key(&self.name)
    }

    pub fn find(home: &Workspace, name: &str) -> Result<Option<Self>> {
        home.get(&text::person_key(name))
    }

    /// Whoever a caller says is asking. A household that lists nobody has no way to know them, and lets it pass.
    pub fn claimed(home: &Workspace, name: &str) -> Result<Option<Self>> {
        if home.count::<Self>()? == 0 {
            Ok(None)
        } else {
            Self::pick(home, name).map(Some)
        }
    }

    pub fn pick(home: &Workspace, name: &str) -> Result<Self> {
        let name = text::name(name)?;
        if let Some(member) = Self::find(home, &name)? {
            return Ok(member);
        }
        let members = home.all::<Self>()?;
        let next_step = match members
            .iter()
            .map(|member| &member.name)
            .collect::<Vec<_>>()
            .as_slice()
        {
            [] => "Add them to the household first.".to_owned(),
            names => format!("Did you mean {}?", speech::choices(names)),
        };
        text::find(&name, members, |member| &member.name)?
            .ok_or_else(|| Error::not_found(format!("Nobody here is called {name}. {next_step}")))
    }
}

impl Entry for Member {
    const KIND: &str = "member";
    const DOC: Doc = Doc::Profile;
    /// Removing each takes two writes, and removing all must fit in one transaction.
    const LIMIT: Limit = Limit::AtMost(30, "members");
    const UNDO: Undo = Undo::ByField(&[]);

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(match transition {
            Transition::Added(member) => match member.role {
                Role::Child => Requirement::NONE,
                Role::Adult => Requirement::console("adding an adult"),
            },
            Transition::Edited { before, after } => {
                let Member {
                    name: _,
                    role,
                    allergies,
                } = after;
                let kept: Vec<String> =
                    allergies.iter().map(|allergy| text::key(allergy)).collect();
                if !before
                    .allergies
                    .iter()
                    .all(|allergy| kept.contains(&text::key(allergy)))
                {
                    Requirement::console("removing an allergy")
                } else if *role != before.role {
                    Requirement::console("changing a role")
                } else {
                    Requirement::NONE
                }
            }
            Transition::Removed(member) | Transition::UsedUp(member) => match member.role {
                _ if !member.allergies.is_empty() => Requirement::console("removing an allergy"),
                // Otherwise an assistant could remove whoever must approve it.
                Role::Adult => Requirement::console("removing an adult"),
                Role::Child => Requirement::DELETING,
            },
        })
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        text::name(&self.name)?;
        limits::at_most(self.allergies.len(), ALLERGIES, "allergies for a member")?;
        for allergy in &self.allergies {
            text::name(allergy)?;
        }
        entry::check_key(key, &self.key())
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        match self.allergies.as_slice() {
            [] => format!("{}, no allergies", self.role),
            allergies => format!("{}, allergic to {}", self.role, allergies.join(", ")),
        }
    }

    fn view(&self) -> Value {
        entry::view_of(self)
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Enrolling {
    pub name: String,
}

/// Makes the person who is setting up a sign-in an adult of the household.
pub fn enroll_adult(home: &mut Household, input: Enrolling) -> Result<Member> {
    let name = text::name(&input.name)?;
    let member = Member::find(home, &name)?.unwrap_or(Member {
        name,
        role: Role::Adult,
        allergies: Vec::new(),
    });
    if member.role == Role::Child {
        return Err(Error::invalid(format!(
            "{} is a child, and only adults can sign in. Give an adult's name.",
            member.name
        )));
    }
    home.did(("add", "added"), &member.name, "to the household");
    home.put(&member.key(), &member).map(|()| member)
}
