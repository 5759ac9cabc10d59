//! A household's own names for foods.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::allergy::{Checker, Risk};
use crate::{
    foods::{allergy::Verdict, food::Foods},
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Result, text},
};

/// A household's own name for a food.
#[derive(Clone, Serialize, Deserialize, schemars::JsonSchema)]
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

/// An alias never takes anything from what Steward itself knows of a name. It can still hide an
/// allergy in three ways: a food stops naming the allergen, a food of unknown contents comes to look
/// known, or the household's own word for the allergy stops meaning what it did.
fn could_hide_an_allergy(transition: &Transition<Alias>, plan: &Workspace) -> Result<bool> {
    let Some(Alias { name, .. }) = transition.before().or(transition.after()) else {
        return Ok(false);
    };
    let checker_with = |side: Option<&Alias>| {
        let mut aliases = plan.all::<Alias>()?;
        aliases.retain(|other| text::key(&other.name) != text::key(name));
        aliases.extend(side.cloned());
        Checker::knowing(plan, Foods::with_aliases(plan, aliases)?)
    };
    let before = checker_with(transition.before())?;
    let after = checker_with(transition.after())?;
    for food in [name, before.foods.meaning(name)] {
        let mut verdicts = before.verdicts(food).into_iter().zip(after.verdicts(food));
        if verdicts.any(|(was, is)| was >= Verdict::Doubtful && is < was) {
            return Ok(true);
        }
    }
    let is_part_of = |risk: &Risk| text::phrase(&risk.written).contains(&text::phrase(name));
    Ok(transition.before().is_some() && before.risks.iter().any(is_part_of))
}
