//! The parts that words play in an ingredient line, from `data/words.csv`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::values::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// "large": left out of the name.
    Size,
    /// "chopped": what the cook does, so left out of the name.
    Prep,
    /// "finely": goes with the word after it.
    Manner,
    /// "heaped": stands before a unit.
    Fill,
    /// "about": stands before an amount.
    Roughly,
    /// "fresh": stays in the name, but the food is the same without it.
    Neutral,
    /// "dried": stays in the name and makes another food, but is no food by itself.
    Sort,
}

static WORDS: LazyLock<FxHashMap<String, Vec<Role>>> = LazyLock::new(|| {
    let mut roles = FxHashMap::<String, Vec<Role>>::default();
    for (role, words) in crate::foods::data_rows::<(Role, String)>(include_str!("data/words.csv")) {
        for spelling in words
            .split('|')
            .flat_map(|word| [word.to_owned(), text::key(word)])
        {
            roles.entry(spelling).or_default().push(role);
        }
    }
    roles
});

pub fn has_role(word: &str, role: Role) -> bool {
    roles_of(&word.trim_matches(['.', ',']).to_lowercase()).contains(&role)
}

/// For a word that is already bare and in lower case.
pub fn roles_of(word: &str) -> &'static [Role] {
    WORDS.get(word).map_or(&[], Vec::as_slice)
}
