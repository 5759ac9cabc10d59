//! Which picture of a folder or an export belongs to which recipe. Programs name it after the recipe's
//! file, or keep it under a fixed name in the recipe's own folder or archive.

use std::collections::BTreeMap;

use crate::{
    foods::picture::Picture,
    home::{recipes::photos::PHOTOS, setup::import::Contents},
    values::Result,
};

pub const EXTENSIONS: [&str; 4] = ["jpg", "jpeg", "png", "webp"];
const FIXED_NAMES: [&str; 5] = ["original", "image", "full", "recipe", "images"];
/// Smaller copies, and what a page or a step has around it.
const PASSED_OVER: [&str; 6] = [
    "/min-", "/tiny-", "/thumb", "_files/", "/assets/", "/users/",
];

/// Mealie writes an id with dashes in one place and without in another.
fn bare(name: &str) -> String {
    name.to_lowercase().replace('-', "")
}

/// The name that a recipe's file and its picture have in common.
fn owner(path: &str) -> String {
    let parts = path.rsplit(['/', '\\']);
    let mut stems = parts.map(|part| part.rsplit_once('.').map_or(part, |(stem, _)| stem));
    bare(
        stems
            .find(|stem| !FIXED_NAMES.contains(stem))
            .unwrap_or_default(),
    )
}

#[derive(Default)]
pub struct Pictures {
    by_owner: BTreeMap<String, Result<Picture>>,
    /// For each recipe so far, in order.
    recipe_owners: Vec<String>,
}

impl Pictures {
    pub fn is_wanted(&self, path: &str) -> bool {
        !PASSED_OVER.iter().any(|sign| path.contains(sign))
            && self.by_owner.len() <= PHOTOS
            && !self.by_owner.contains_key(&owner(path))
    }

    pub fn add(&mut self, path: &str, bytes: &[u8]) {
        self.by_owner.insert(owner(path), Picture::read(bytes));
    }

    /// Notes that the recipes up to `count` came from the file at `path`.
    pub fn note_recipes(&mut self, path: &str, count: usize) {
        self.recipe_owners.resize(count, owner(path));
    }

    pub fn hand_out(mut self, contents: &mut Contents) {
        for ((_, draft), owner) in contents.recipes.iter_mut().zip(&self.recipe_owners) {
            let by_id = draft
                .extras
                .exported_id
                .as_ref()
                .and_then(|id| self.by_owner.remove(&bare(id)));
            if let Some(read) = by_id.or_else(|| self.by_owner.remove(owner)) {
                draft.extras.keep_picture(read);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recipe_and_its_picture_have_one_owner_in_each_programs_layout() {
        for (recipe, picture) in [
            (
                "recipes/beef-stew/beef-stew.json",
                "recipes/beef-stew/images/original.webp",
            ),
            ("12.zip/recipe.json", "12.zip/image.png"),
            ("Soups/Leek soup.cook", "Soups/Leek soup.jpg"),
            ("Dal/recipe.json", "Dal/full.jpg"),
        ] {
            assert_eq!(owner(recipe), owner(picture));
        }
        assert_ne!(owner("12.zip/recipe.json"), owner("13.zip/image.png"));
    }
}
