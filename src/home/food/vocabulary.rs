//! The parts that words play in an ingredient line, from `data/words.csv`.

use std::{collections::HashSet, sync::LazyLock};

use serde::Deserialize;

use crate::home::text;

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

static WORDS: LazyLock<HashSet<(Role, String)>> = LazyLock::new(|| {
    let rows = super::data_rows::<(Role, String)>(include_str!("data/words.csv"));
    let spellings = |word: &str| [word.to_owned(), text::key(word)];
    rows.flat_map(|(role, words)| words.split('|').flat_map(spellings).map(|word| (role, word)).collect::<Vec<_>>()).collect()
});

pub fn has_role(word: &str, role: Role) -> bool {
    WORDS.contains(&(role, word.trim_matches(['.', ',']).to_lowercase()))
}
