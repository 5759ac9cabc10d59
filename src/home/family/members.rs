//! Who lives here. A member is a nickname and a role; Steward keeps no birth dates.

use crate::{foods::table::Diet, values::dates};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    home::household::Household,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Error, Result, limits, speech, text},
};

const ALLERGIES: usize = 30;
const DISLIKES: usize = 50;
pub(super) const FORMER_NAMES: usize = 5;
/// Allergies and policies go by name, so swapping two names would swap those.
pub(super) const RENAMING: Requirement = Requirement::console("renaming a member");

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diet: Option<Diet>,
    /// Empty for every day.
    #[serde(default, rename = "dietDays", skip_serializing_if = "Vec::is_empty")]
    pub diet_days: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dislikes: Vec<String>,
    #[serde(default, rename = "formerNames", skip_serializing_if = "Vec::is_empty")]
    pub former_names: Vec<String>,
}

impl Member {
    pub fn new(name: String, role: Role) -> Self {
        Self {
            name,
            role,
            allergies: Vec::new(),
            diet: None,
            diet_days: Vec::new(),
            dislikes: Vec::new(),
            former_names: Vec::new(),
        }
    }

    /// With no day, the diet that they keep on any.
    pub fn diet_on(&self, day: Option<Date>) -> Diet {
        let is_kept = |day: Date| {
            let weekday = day.strftime("%a").to_string().to_lowercase();
            self.diet_days.is_empty() || self.diet_days.contains(&weekday)
        };
        self.diet
            .filter(|_| day.is_none_or(is_kept))
            .unwrap_or(Diet::None)
    }

    /// "vegetarian on Mondays and Tuesdays", "dislikes olives".
    pub fn tastes(&self) -> Vec<String> {
        let mut phrases = Vec::new();
        let days: Vec<String> = self
            .diet_days
            .iter()
            .map(|day| dates::weekday_in_full(day).to_owned())
            .collect();
        match self.diet {
            Some(diet) if days.is_empty() => phrases.push(diet.to_string()),
            Some(diet) if self.diet_days == ["mon", "tue", "wed", "thu", "fri"] => {
                phrases.push(format!("{diet} on weekdays"))
            }
            Some(diet) => phrases.push(format!("{diet} on {}", speech::some(&days, usize::MAX))),
            None => {}
        }
        if !self.dislikes.is_empty() {
            phrases.push(format!(
                "dislikes {}",
                speech::some(&self.dislikes, usize::MAX)
            ));
        }
        phrases
    }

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

    /// Their names, in the household's order. "Everyone" is nobody in particular.
    pub fn pick_all(home: &Workspace, names: &[String]) -> Result<Vec<String>> {
        let mut picked = std::collections::BTreeSet::new();
        for name in names {
            if name.trim().eq_ignore_ascii_case("everyone") {
                return Ok(Vec::new());
            }
            picked.insert(Self::pick(home, name)?.name);
        }
        Ok(picked.into_iter().collect())
    }

    /// For a device that was paired or signed in under a name that has changed since.
    pub fn among<'a>(members: &'a [Self], name: &str) -> Option<&'a Self> {
        let key = text::person_key(name);
        let was_called_so = |member: &&Self| {
            member
                .former_names
                .iter()
                .any(|own| text::person_key(own) == key)
        };
        let is_called_so = members.iter().find(|member| member.key() == key);
        is_called_so.or_else(|| members.iter().find(was_called_so))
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
                    // A broken diet or a dislike harms nobody, so anyone may change them.
                    diet: _,
                    diet_days: _,
                    dislikes: _,
                    former_names,
                } = after;
                let kept: Vec<String> =
                    allergies.iter().map(|allergy| text::key(allergy)).collect();
                if !before
                    .allergies
                    .iter()
                    .all(|allergy| kept.contains(&text::key(allergy)))
                {
                    Requirement::console("removing an allergy")
                } else if *former_names != before.former_names {
                    RENAMING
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
        limits::at_most(self.dislikes.len(), DISLIKES, "dislikes for a member")?;
        limits::at_most(self.former_names.len(), FORMER_NAMES, "former names")?;
        for name in self
            .allergies
            .iter()
            .chain(&self.dislikes)
            .chain(&self.former_names)
        {
            text::name(name)?;
        }
        limits::at_most(
            self.diet_days.len(),
            dates::WEEKDAYS.len(),
            "days for a diet",
        )?;
        for day in &self.diet_days {
            dates::weekday_number(day)?;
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
        let mut phrases = vec![self.role.to_string()];
        phrases.push(match self.allergies.as_slice() {
            [] => "no allergies".to_owned(),
            allergies => format!("allergic to {}", allergies.join(", ")),
        });
        phrases.extend(self.tastes());
        phrases.join(", ")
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
    let member = Member::find(home, &name)?.unwrap_or(Member::new(name, Role::Adult));
    if member.role == Role::Child {
        return Err(Error::invalid(format!(
            "{} is a child, and only adults can sign in. Give an adult's name.",
            member.name
        )));
    }
    home.did(("add", "added"), &member.name, "to the household");
    home.put(&member.key(), &member).map(|()| member)
}
