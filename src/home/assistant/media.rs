//! `media_search`: films and music, with their ratings. Steward plays nothing itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    home::{
        household::Household,
        world::findings::{Finding, Medium, Question, Sourced, Title},
    },
    values::{Answer, Result, speech, text},
};

/// A title with any other rating, or none, is not safe for a child.
const FOR_CHILDREN: [&str; 7] = ["G", "PG", "TV-Y", "TV-Y7", "TV-G", "TV-PG", "clean"];
pub const SHOWN: usize = 10;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    term: String,
    media: Option<Medium>,
    family_safe: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Titles {
    items: Vec<Title>,
    /// For their rating, or for having none.
    left_out: usize,
    data_source: &'static str,
}

impl Title {
    pub fn is_for_children(&self) -> bool {
        self.rating
            .as_deref()
            .is_some_and(|rating| FOR_CHILDREN.contains(&rating))
    }

    pub fn said(&self, medium: Medium) -> String {
        match (medium, &self.by, &self.rating) {
            (Medium::Music, Some(artist), _) => format!("“{}” by {artist}", self.title),
            (Medium::Music, None, _) => format!("“{}”", self.title),
            (Medium::Movie, _, rating) => format!(
                "“{}” ({})",
                self.title,
                rating.as_deref().unwrap_or("unrated")
            ),
        }
    }
}

pub fn titles(home: &Household, medium: Medium, term: &str) -> Result<Sourced<Vec<Title>>> {
    home.ask(&Question::Titles(medium, term.to_owned()), |found| {
        if let Finding::Titles(all) = found {
            Some(all)
        } else {
            None
        }
    })
}

pub fn search(home: &Household, input: Search) -> Result<Answer<Titles>> {
    let medium = input.media.unwrap_or_default();
    let term = text::name(&input.term)?;
    let found = titles(home, medium, &term)?;
    let (mut items, unsafe_ones): (Vec<Title>, Vec<Title>) = found
        .value
        .iter()
        .cloned()
        .partition(|title| input.family_safe != Some(true) || title.is_for_children());
    items.truncate(SHOWN);
    let said: Vec<String> = items.iter().map(|title| title.said(medium)).collect();
    let spoken = match (said.is_empty(), unsafe_ones.is_empty()) {
        (false, _) => format!("I found {}.", speech::some(&said, 3)),
        (true, true) => format!(
            "I found nothing for {}. Try other words.",
            text::quoted(&term)
        ),
        (true, false) => format!(
            "Nothing for {} is rated as safe for children. Try other words.",
            text::quoted(&term)
        ),
    };
    Ok(Answer {
        spoken: found.labelled(spoken),
        fields: Titles {
            items,
            left_out: unsafe_ones.len(),
            data_source: found.source,
        },
    })
}
