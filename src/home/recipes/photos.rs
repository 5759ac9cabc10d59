//! Recipes' photos. They have a document of their own, so that no search or restock reads a byte more for them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::RecipeCard;
use crate::{
    foods::picture::{Jpeg, Picture},
    home::household::{Household, NoFields},
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Result, text},
};

/// A backup holds them all, and is made in memory.
pub const PHOTOS: usize = 1_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Photo {
    pub recipe: String,
    pub large: RowId,
    pub small: RowId,
}

impl Photo {
    pub fn of(home: &Workspace, recipe: &str) -> Result<Option<Self>> {
        home.get(&text::key(recipe))
    }

    pub fn store(home: &mut Household, recipe: &str, picture: &Picture) -> Result<()> {
        let photo = Self {
            recipe: recipe.to_owned(),
            large: home.add_row(&picture.large)?,
            small: home.add_row(&picture.small)?,
        };
        home.put(&text::key(recipe), &photo)
    }
}

impl Entry for Photo {
    const KIND: &str = "photo";
    const DOC: Doc = Doc::Photos;
    const LIMIT: Limit = Limit::AtMost(PHOTOS, "photos");
    const UNDO: Undo = Undo::Whole;
    const BACKUP_FORMAT: u32 = 2;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_removing())
    }

    fn validate(&self, key: &str, plan: &Workspace) -> Result<()> {
        plan.want_rows(self.rows())?;
        for row in self.rows() {
            plan.row::<Jpeg>(row)?;
        }
        text::name(&self.recipe)?;
        entry::check_key(key, &text::key(&self.recipe))
    }

    fn rows(&self) -> Vec<&RowId> {
        vec![&self.large, &self.small]
    }

    fn differences(before: &Self, after: &Self, _: &Workspace) -> Result<Vec<String>> {
        Ok(Vec::from_iter(
            (before.large != after.large).then(|| "another picture".to_owned()),
        ))
    }

    fn title(&self) -> String {
        self.recipe.clone()
    }

    fn state(&self) -> String {
        "a picture".into()
    }

    fn view(&self) -> Value {
        json!({ "recipe": self.recipe })
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Taking {
    pub recipe: String,
    /// `None` takes the photo away.
    pub picture: Option<Picture>,
}

pub fn set(home: &mut Household, input: Taking) -> Result<NoFields> {
    let name = RecipeCard::pick(home, &input.recipe)?.name;
    match input.picture {
        Some(picture) => {
            home.did(("save", "saved"), format!("a photo of {name}"), "");
            Photo::store(home, &name, &picture)?;
        }
        None => {
            home.did(("remove", "removed"), format!("the photo of {name}"), "");
            home.delete::<Photo>(&text::key(&name))?;
        }
    }
    Ok(NoFields {})
}

/// A photo goes when its recipe does, and takes its new name.
pub fn follow_recipes(home: &mut Household) -> Result<()> {
    let edits = home.transitions::<RecipeCard>()?;
    let gone = edits
        .iter()
        .filter(|edit| edit.after().is_none())
        .filter_map(Transition::before);
    for old in gone {
        let Some(photo) = Photo::of(home, &old.name)? else {
            continue;
        };
        home.take::<Photo>(&text::key(&old.name))?;
        // An undo renames it back.
        let is_the_same = |new: &&RecipeCard| {
            new.former_names.contains(&old.name) || old.former_names.contains(&new.name)
        };
        if let Some(new) = edits.iter().filter_map(Transition::after).find(is_the_same) {
            let recipe = new.name.clone();
            home.put(&text::key(&new.name), &Photo { recipe, ..photo })?;
        }
    }
    Ok(())
}
