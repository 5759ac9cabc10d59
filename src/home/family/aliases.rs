//! A household's own names for foods.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Member;
use crate::{
    foods::{allergens::Contents, table::Foods, unit::Measures},
    home::household::Household,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Result, text},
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
    const LIMIT: Limit = Limit::AtMost(500, "aliases");
    const UNDO: Undo = Undo::Whole;

    fn gate(transition: &Transition<Self>, plan: &Workspace) -> Result<Requirement> {
        if could_hide_an_allergy(transition, plan)? {
            return Ok(Requirement::console("it could hide an allergy"));
        }
        Ok(transition.confirm_any_loss())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        text::name(&self.means)?;
        text::name(&self.name)?;
        entry::check_key(key, &text::key(&self.name))
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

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

/// An alias never takes anything from what Steward itself knows of a name. It can still hide an
/// allergy in three ways: a food stops naming the allergen, a food of unknown contents comes to look
/// known, or the household's own word for the allergy stops meaning what it did.
fn could_hide_an_allergy(transition: &Transition<Alias>, plan: &Workspace) -> Result<bool> {
    let Some(Alias { name, .. }) = transition.before().or(transition.after()) else {
        return Ok(false);
    };
    let mut others = plan.all::<Alias>()?;
    others.retain(|other| text::key(&other.name) != text::key(name));
    let foods_with = |side: Option<&Alias>| {
        let aliases = others.iter().chain(side);
        Foods::new(
            aliases.map(|alias| (alias.name.clone(), alias.means.clone())),
            Measures::default(),
        )
    };
    let before = foods_with(transition.before());
    let after = foods_with(transition.after());
    let was = Contents::of(&before, name);
    let is = Contents::of(&after, name);
    let old_meaning = Contents::of(&Foods::default(), before.meaning(name));

    for allergy in plan
        .all::<Member>()?
        .iter()
        .flat_map(|member| &member.allergies)
    {
        let was_warned_of = was.has(&before, allergy) || !was.is_certain;
        let is_warned_of =
            is.has(&after, allergy) || (!is.is_certain && !was.has(&before, allergy));
        let was_its_alias = transition.before().is_some() && text::key(allergy) == text::key(name);
        let loses_its_meaning = was_its_alias
            || (old_meaning.has(&before, allergy) && !old_meaning.has(&after, allergy));
        if (was_warned_of && !is_warned_of) || loses_its_meaning {
            return Ok(true);
        }
    }
    Ok(false)
}
