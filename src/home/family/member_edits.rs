//! `members_update` and `household_profile`.

use crate::foods::{allergy::Allergy, food::Foods};
use crate::{foods::table::Diet, values::dates};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::BTreeSet;

use super::{
    Alias, Member, Policy,
    members::{FORMER_NAMES, RENAMING, Role},
};
use crate::{
    home::household::{Edits, Household, NoFields},
    plan::{Entry, Renaming},
    values::{Answer, Error, Result, error::required, limits, speech, text},
};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Add,
    Edit,
    Remove,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemberEdit {
    pub op: Op,
    pub name: String,
    pub new_name: Option<String>,
    pub role: Option<Role>,
    /// The whole list
    pub allergies: Option<Vec<String>>,
    pub diet: Option<Diet>,
    /// mon to sun; empty for all
    pub diet_days: Option<Vec<String>>,
    /// The whole list
    pub dislikes: Option<Vec<String>>,
}

pub fn update(home: &mut Household, input: Edits<MemberEdit>) -> Result<NoFields> {
    limits::each_edit(input.edits, |edit| apply(home, edit))?;
    Ok(NoFields {})
}

fn change_tastes(member: &mut Member, edit: &MemberEdit) -> Result<()> {
    if let Some(dislikes) = &edit.dislikes {
        member.dislikes = dislikes
            .iter()
            .map(|food| text::name(food))
            .collect::<Result<_>>()?;
    }
    member.diet = edit.diet.or(member.diet).filter(|diet| *diet != Diet::None);
    if let Some(days) = &edit.diet_days {
        if edit.diet.is_none() && !days.is_empty() {
            required(member.diet, "the diet that they keep on those days")?;
        }
        let numbers: BTreeSet<usize> = days
            .iter()
            .map(|day| dates::weekday_number(day))
            .collect::<Result<_>>()?;
        let names = numbers
            .into_iter()
            .filter_map(|number| dates::WEEKDAYS.get(number));
        member.diet_days = names.map(|name| (*name).to_owned()).collect();
    }
    if member.diet.is_none() || member.diet_days.len() == dates::WEEKDAYS.len() {
        member.diet_days.clear();
    }
    Ok(())
}

fn warn_of_losing_an_adult(home: &mut Household, member: &Member) -> Result<()> {
    let adults = home
        .all::<Member>()?
        .into_iter()
        .filter(|other| other.role == Role::Adult);
    let mut sentence = format!(
        "That signs {} out everywhere, and ends their password.",
        member.name
    );
    if adults.count() == 1 {
        sentence.push_str(" No adult is left to sign in or to approve anything.");
    }
    home.alert(sentence);
    Ok(())
}

fn rename(home: &mut Household, member: &mut Member, new: String) -> Result<()> {
    if Member::find(home, &new)?.is_some_and(|other| other.key() != member.key()) {
        return Err(Error::invalid(format!(
            "Someone here is already called {new}. Choose another name."
        )));
    }
    if home.notes().renaming.is_some() {
        return Err(Error::invalid(
            "I can rename one person at a time. Ask again for the other.",
        ));
    }
    home.meet(RENAMING);
    // An undo would not move the password back. Renaming again does.
    home.cannot_be_undone();
    home.take::<Member>(&member.key())?;
    home.did(
        ("rename", "renamed"),
        format!("{} to {new}", member.name),
        "",
    );
    let old = std::mem::replace(&mut member.name, new.clone());
    member.former_names.insert(0, old.clone());
    member.former_names.truncate(FORMER_NAMES);
    home.renames(Renaming { old, new });
    Ok(())
}

fn apply(home: &mut Household, edit: MemberEdit) -> Result<()> {
    let name = text::name(&edit.name)?;
    let mut member = match edit.op {
        Op::Add if Member::find(home, &name)?.is_some() => {
            return Err(Error::invalid(format!(
                "{name} is already in the household. Edit them instead."
            )));
        }
        Op::Add => Member::new(name, required(edit.role, "their role, adult or child,")?),
        Op::Edit | Op::Remove => Member::pick(home, &name)?,
    };
    if member.role == Role::Adult
        && edit.op != Op::Add
        && (edit.op == Op::Remove || edit.role == Some(Role::Child))
    {
        warn_of_losing_an_adult(home, &member)?;
    }
    if edit.op == Op::Remove {
        home.did(("remove", "removed"), &member.name, "from the household");
        return home.delete::<Member>(&member.key());
    }
    let unchanged = member.state();
    let new_name = text::optional_name(edit.new_name.as_deref())?;
    let new_name = new_name.filter(|new| edit.op == Op::Edit && *new != member.name);
    let is_renamed = new_name.is_some();
    if let Some(new_name) = new_name {
        // A password follows its member to the new name, and a child must not keep one.
        if member.role == Role::Adult && edit.role == Some(Role::Child) {
            return Err(Error::invalid(
                "I can't rename someone and make them a child at once. Change the role first, then the name.",
            ));
        }
        rename(home, &mut member, new_name)?;
    }
    member.role = edit.role.unwrap_or(member.role);
    change_tastes(&mut member, &edit)?;
    if let Some(allergies) = edit.allergies {
        member.allergies = allergies
            .iter()
            .map(|allergy| text::name(allergy))
            .collect::<Result<_>>()?;
        let foods = Foods::of(home)?;
        for allergy in &member.allergies {
            if !Allergy::named(&foods, allergy).is_understood() {
                home.alert(format!("I don't know {allergy} as a food, so I can warn only where a name has those very words."));
            }
        }
    }
    if is_renamed && member.state() == unchanged {
        return home.put(&member.key(), &member);
    }
    home.did(
        if edit.op == Op::Add {
            ("add", "added")
        } else {
            ("update", "updated")
        },
        format!("{} ({})", member.name, member.state()),
        "",
    );
    home.put(&member.key(), &member)
}

#[derive(Serialize, JsonSchema)]
pub struct Profile {
    members: Vec<Member>,
    settings: Map<String, Value>,
    policies: Vec<Policy>,
    aliases: Vec<Alias>,
}

pub fn profile(home: &Household, _: NoFields) -> Result<Answer<Profile>> {
    let members = home.all::<Member>()?;
    let said = |member: &Member| {
        let mut phrases = member.tastes();
        if !member.allergies.is_empty() {
            phrases.insert(
                0,
                format!("allergic to {}", speech::list(&member.allergies)),
            );
        }
        if phrases.is_empty() {
            return member.name.clone();
        }
        format!("{} ({})", member.name, phrases.join("; "))
    };
    let spoken = match members.iter().map(said).collect::<Vec<_>>().as_slice() {
        [] => "Nobody has been added to the household yet. Tell me who lives here.".to_owned(),
        names => format!(
            "The household is {}.",
            speech::within(names, usize::MAX, limits::SPOKEN_LIST_WORDS)
        ),
    };
    let settings = home
        .settings
        .view()
        .as_object()
        .cloned()
        .unwrap_or_default();
    Ok(Answer {
        spoken,
        fields: Profile {
            members,
            settings,
            policies: home.all()?,
            aliases: home.all()?,
        },
    })
}
