//! A household's corrections to what Steward believes about a food.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Alias, Member, allergy::Checker};
use crate::{
    foods::{
        allergy::Verdict,
        food::{Correction, Foods},
        table::aisle_named,
    },
    home::household::{Household, Settings},
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Result, limits, speech, text},
};

const CONTENTS: usize = 30;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FoodNote {
    pub name: String,
    /// By member, the allergies that an adult has checked it for. One that is found later was not
    /// checked, and so is doubted afresh.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub safe_for: BTreeMap<String, Vec<String>>,
    /// Allergens or foods that are in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contains: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aisle: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub never_buy: bool,
}

impl FoodNote {
    pub fn key_for(name: &str) -> String {
        text::key(name)
    }

    /// The note about this very food, under whichever of its names.
    pub fn find(home: &Workspace, foods: &Foods, name: &str) -> Result<Option<Self>> {
        let identity = foods.food(name).identity;
        let built_in = Foods::default();
        let mut notes = home.all::<Self>()?.into_iter();
        Ok(notes.find(|note| built_in.food(&note.name).identity == identity))
    }

    pub fn settles(&self, member: &str, allergy: &str) -> bool {
        let own = self
            .safe_for
            .iter()
            .filter(|(name, _)| text::person_key(name) == text::person_key(member));
        own.flat_map(|(_, checked)| checked)
            .any(|checked| text::key(checked) == text::key(allergy))
    }

    fn is_blank(&self) -> bool {
        let blank = Self {
            name: self.name.clone(),
            ..Self::default()
        };
        *self == blank
    }

    fn correction(self) -> Correction {
        Correction {
            aisle: self.aisle.and_then(|aisle| aisle_named(&aisle).ok()),
            name: self.name,
            contains: self.contains,
            never_buy: self.never_buy,
        }
    }
}

impl Entry for FoodNote {
    const KIND: &str = "food";
    const DOC: Doc = Doc::Profile;
    const LIMIT: Limit = Limit::AtMost(1_000, "corrected foods");
    const UNDO: Undo = Undo::ByField(&[]);
    const BACKUP_FORMAT: u32 = 2;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        let blank = Self::default();
        let before = transition.before().unwrap_or(&blank);
        let Self {
            name: _,
            safe_for,
            contains,
            aisle: _,
            never_buy: _,
        } = transition.after().unwrap_or(&blank);
        let settles_more = safe_for.iter().any(|(member, allergies)| {
            !allergies
                .iter()
                .all(|allergy| before.settles(member, allergy))
        });
        let kept: Vec<String> = contains.iter().map(|name| text::key(name)).collect();
        Ok(if settles_more {
            Requirement::console("settling a doubt about an allergy")
        } else if !before
            .contains
            .iter()
            .all(|name| kept.contains(&text::key(name)))
        {
            Requirement::console("it could hide an allergy")
        } else {
            Requirement::NONE
        })
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        limits::at_most(
            self.contains.len(),
            CONTENTS,
            "things that one food contains",
        )?;
        let allergies = self.safe_for.values().flatten();
        let names = self
            .contains
            .iter()
            .chain(self.safe_for.keys())
            .chain(allergies);
        for name in names.chain([&self.name]) {
            text::name(name)?;
        }
        self.aisle.as_deref().map(aisle_named).transpose()?;
        entry::check_key(key, &Self::key_for(&self.name))
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        let mut parts = Vec::new();
        for (member, allergies) in &self.safe_for {
            parts.push(format!(
                "checked for {member}: no {}",
                allergies.join(" or ")
            ));
        }
        if !self.contains.is_empty() {
            parts.push(format!(
                "contains {}",
                speech::some(&self.contains, CONTENTS)
            ));
        }
        parts.extend(self.aisle.iter().map(|aisle| format!("sold with {aisle}")));
        if self.never_buy {
            parts.push("never bought".to_owned());
        }
        parts.join(", ")
    }

    fn view(&self) -> Value {
        let mut view = entry::view_of(self);
        if let Some(safe_for) = view.get_mut("safeFor") {
            *safe_for = json!(Vec::from_iter(self.safe_for.keys()));
        }
        view
    }
}

impl Foods {
    /// The built-in knowledge, with this household's aliases, corrections and measures.
    pub fn of(home: &Workspace) -> Result<Self> {
        Self::with_aliases(home, home.all()?)
    }

    pub(super) fn with_aliases(home: &Workspace, aliases: Vec<Alias>) -> Result<Self> {
        let aliases = aliases.into_iter().map(|alias| (alias.name, alias.means));
        let corrections = home
            .all::<FoodNote>()?
            .into_iter()
            .map(FoodNote::correction);
        Ok(Self::new(
            aliases,
            corrections,
            Settings::of(home)?.measures,
        ))
    }
}

/// What is `None` stays as it is.
pub struct NoteEdit {
    pub safe_for: Option<Vec<String>>,
    pub contains: Option<Vec<String>>,
    pub aisle: Option<String>,
    pub never_buy: Option<bool>,
}

fn settle(home: &mut Household, note: &mut FoodNote, members: &[String]) -> Result<()> {
    note.safe_for.clear();
    for name in members {
        let member = Member::pick(home, name)?;
        if member.allergies.is_empty() {
            home.remark(format!(
                "{} has no allergy, so there was no doubt.",
                member.name
            ));
        } else {
            note.safe_for.insert(member.name, member.allergies);
        }
    }
    Ok(())
}

fn say_what_stays(home: &mut Household, note: &FoodNote) -> Result<()> {
    let checker = Checker::of(home)?;
    for (risk, verdict) in checker.risks.iter().zip(checker.verdicts(&note.name)) {
        if verdict == Verdict::Certain && note.settles(&risk.member, &risk.written) {
            home.alert(format!(
                "Careful: {} is allergic to {}, which {} has, so I will go on warning of it.",
                risk.member, risk.written, note.name
            ));
        }
    }
    Ok(())
}

pub fn correct(home: &mut Household, given: &str, edit: NoteEdit) -> Result<()> {
    let foods = Foods::of(home)?;

    let old = FoodNote::find(home, &foods, given)?.unwrap_or_else(|| FoodNote {
        name: foods.meaning(given).to_owned(),
        ..FoodNote::default()
    });
    let mut note = old.clone();
    if let Some(members) = &edit.safe_for {
        settle(home, &mut note, members)?;
    }
    if let Some(contains) = edit.contains {
        note.contains = contains
            .iter()
            .map(|name| text::name(name))
            .collect::<Result<_>>()?;
    }
    match edit.aisle.as_deref().map(str::trim) {
        Some("") => note.aisle = None,
        Some(aisle) => note.aisle = Some(aisle_named(aisle)?.to_owned()),
        None => {}
    }
    note.never_buy = edit.never_buy.unwrap_or(note.never_buy);

    if note == old && edit.safe_for.as_ref().is_none_or(Vec::is_empty) {
        return Ok(());
    }
    let key = FoodNote::key_for(&note.name);
    if note.is_blank() {
        home.did(
            ("drop", "dropped"),
            format!("your corrections to {}", note.name),
            "",
        );
        return home.take::<FoodNote>(&key);
    }
    home.did(
        ("note", "noted"),
        format!("for {}: {}", note.name, note.state()),
        "",
    );
    home.put(&key, &note)?;
    if edit.safe_for.is_some() {
        say_what_stays(home, &note)?;
    }
    Ok(())
}
