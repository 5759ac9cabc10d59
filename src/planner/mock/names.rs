//! The household's own names, as people say them.

use std::{collections::BTreeSet, ops::Range};

use serde::{Deserialize, Serialize};

use super::clause::Clause;
use crate::values::text;

const PAST: [(&str, &str); 7] = [
    ("took", "take"),
    ("taken", "take"),
    ("fed", "feed"),
    ("swept", "sweep"),
    ("made", "make"),
    ("hung", "hang"),
    ("brought", "bring"),
];
const IDLE: &str =
    "the a an our my his her their all and of with to for did do done finished chore that";

/// The planner's caller reads these, so that understanding a sentence takes no call.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Names {
    pub members: Vec<String>,
    pub chores: Vec<String>,
    pub bills: Vec<String>,
    pub devices: Vec<String>,
    pub recipes: Vec<String>,
    pub events: Vec<String>,
}

/// The same in every tense.
fn root(word: &str) -> String {
    let word = PAST
        .iter()
        .find(|(past, _)| *past == word)
        .map_or(word, |(_, present)| present);
    let stem = word
        .trim_end_matches("ing")
        .trim_end_matches("ed")
        .trim_end_matches(['e', 'i', 'y']);
    let mut letters: Vec<char> = stem.chars().collect();
    letters.dedup();
    letters.into_iter().collect()
}

fn roots(name: &str) -> BTreeSet<String> {
    let words = text::words(name);
    let telling = words
        .iter()
        .filter(|word| !IDLE.split(' ').any(|idle| idle == *word));
    telling.map(|word| root(word)).collect()
}

/// The name has every word that was said. Walking the dog is not refilling its bowl.
pub fn is_named_by(name: &str, said: &str) -> bool {
    let heard = roots(said);
    !heard.is_empty() && heard.is_subset(&roots(name))
}

/// The longest name that has all its words in the clause.
pub fn mentioned<'a>(clause: &Clause, names: &'a [String]) -> Option<&'a String> {
    let heard = roots(&clause.text());
    let fitting = names.iter().map(|name| (roots(name), name));
    let fitting = fitting.filter(|(own, _)| !own.is_empty() && own.is_subset(&heard));
    fitting
        .max_by_key(|(own, _)| own.len())
        .map(|(_, name)| name)
}

/// Nobody says all of "Steak fajita bowls with lime", so two of its words will do.
pub fn dish<'a>(clause: &Clause, names: &'a [String]) -> Option<&'a String> {
    let heard = roots(&clause.text());
    names.iter().find(|name| {
        let own = roots(name);
        !own.is_empty() && own.intersection(&heard).count() >= own.len().min(2)
    })
}

/// The chores that "Maya watered the plants" or "mark the recycling as done" could be about.
pub fn chores_meant<'a>(clause: &Clause, names: &'a [String]) -> Vec<&'a String> {
    if let Some(name) = mentioned(clause, names) {
        return vec![name];
    }
    let mut bare = clause.clone();
    bare.take_courtesies();
    bare.take_container("@todo");
    if !bare.take("^log|^mark|^record|^skip|^check|@tick")
        && !bare.take("is done|are done|is finished|are finished")
    {
        bare.take_range(0..clause.lead() + 1);
    }
    bare.split_off("by");
    bare.take_all(
        "have|has|just|already|as|off|today|tonight|this week|this time|complete*|is|are",
    );
    let said = bare.text();
    names
        .iter()
        .filter(|name| is_named_by(name, &said))
        .collect()
}

/// The first member who is named, and where.
pub fn member_at<'a>(clause: &Clause, members: &'a [String]) -> Option<(Range<usize>, &'a String)> {
    let place = |name: &'a String| {
        // A name must not be taken for a pattern.
        let plain = name.to_lowercase().replace(['|', '*', '^', '$', '@'], " ");
        Some((
            clause.find(Some(plain.trim()).filter(|plain| !plain.is_empty())?)?,
            name,
        ))
    };
    members
        .iter()
        .filter_map(place)
        .min_by_key(|(place, _)| place.start)
}

/// Takes the next member, with any of `before` that leads up to them.
pub fn take_member(clause: &mut Clause, members: &[String], before: &str) -> Option<String> {
    let (place, name) = member_at(clause, members)?;
    clause.take_with(place, before);
    Some(name.clone())
}

/// Takes "for Leo", and leaves "Leo's party" alone.
pub fn take_member_after(clause: &mut Clause, members: &[String], word: &str) -> Option<String> {
    let (place, _) = member_at(clause, members)?;
    let is_after = clause.is_at(place.start.checked_sub(1)?, word);
    let is_owner = clause.text_of(place).ends_with("'s");
    if is_after && !is_owner {
        take_member(clause, members, word)
    } else {
        None
    }
}
