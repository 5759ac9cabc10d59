//! What an allergy check found, and how that is said. A command gathers all of its findings before
//! any is put into words, so that a week of dinners does not raise the same doubt seven times.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    foods::{allergy::spoken_name, spoken},
    values::speech,
};

/// Warnings in one result. Certain ones come first.
const WARNINGS_KEPT: usize = 200;
/// Sentences of each sort in one reply. The rest are counted, and are in `allergyWarnings`.
const SENTENCES: usize = 3;
const FOODS_NAMED: usize = 3;

/// Where a food was found.
#[derive(Clone, Debug, PartialEq)]
pub enum FoundIn {
    Dish(String),
    List,
    Pantry,
    Usuals,
    /// An order names what it leaves out in its own words.
    Order,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct AllergyWarning {
    pub member: String,
    pub allergy: String,
    pub food: String,
    /// False is a doubt, which foods_update can settle.
    pub certain: bool,
    #[serde(rename = "dish", skip_serializing_if = "FoundIn::is_no_dish")]
    #[schemars(with = "Option<String>")]
    pub found_in: FoundIn,
}

impl FoundIn {
    fn is_no_dish(&self) -> bool {
        !matches!(self, Self::Dish(_))
    }

    fn name(&self) -> &str {
        match self {
            Self::Dish(title) => title,
            Self::List => "the list",
            Self::Pantry => "the pantry",
            Self::Usuals => "your usual shopping",
            Self::Order => "the order",
        }
    }
}

impl Serialize for FoundIn {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Clone, Debug, Default)]
pub struct AllergyFindings {
    pub warnings: Vec<AllergyWarning>,
    /// Foods whose names say that they are free from someone's allergen, each with that member.
    pub free_from: Vec<(String, String)>,
}

/// Keeps the order in which things were found.
fn grouped<T, Key: PartialEq>(
    things: impl IntoIterator<Item = T>,
    key_of: impl Fn(&T) -> Key,
) -> Vec<(Key, Vec<T>)> {
    let mut groups: Vec<(Key, Vec<T>)> = Vec::new();
    for thing in things {
        let key = key_of(&thing);
        match groups.iter_mut().find(|(own, _)| *own == key) {
            Some((_, group)) => group.push(thing),
            None => groups.push((key, vec![thing])),
        }
    }
    groups
}

fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<&'a String> {
    let mut seen = std::collections::BTreeSet::new();
    names
        .filter(|name| seen.insert(name.to_lowercase()))
        .collect()
}

fn allergies_in(warnings: &[&AllergyWarning]) -> Vec<String> {
    let written = distinct(warnings.iter().map(|warning| &warning.allergy));
    written
        .into_iter()
        .map(|allergy| spoken_name(allergy))
        .collect()
}

fn say_certain(member: &str, warnings: Vec<&AllergyWarning>) -> String {
    let allergy = speech::some(&allergies_in(&warnings), usize::MAX);
    let places = grouped(warnings, |warning| warning.found_in.name());
    let mut clauses = Vec::new();
    let titles: Vec<&str> = places.iter().map(|(place, _)| *place).collect();
    let names = spoken::dish_names(&titles);
    for ((place, warnings), name) in places.iter().zip(&names).take(2) {
        let foods = distinct(warnings.iter().map(|warning| &warning.food));
        // A meal with no recipe has only its title to go on.
        clauses.push(match foods.as_slice() {
            [only] if only == place => format!("{name} most likely has that"),
            _ => format!("{name} has {}", speech::list(&foods)),
        });
    }
    let others: Vec<&String> = names.iter().skip(2).collect();
    if !others.is_empty() {
        clauses.push(format!(
            "it is also in {}",
            speech::some(&others, FOODS_NAMED)
        ));
    }
    format!(
        "Careful: {member} is allergic to {allergy}, and {}.",
        clauses.join(", and ")
    )
}

fn say_doubt(foods: &[&String], warnings: &[&AllergyWarning]) -> String {
    let members = distinct(warnings.iter().map(|warning| &warning.member));
    let (verb, them) = if foods.len() == 1 {
        ("has", "it")
    } else {
        ("have", "them")
    };
    format!(
        "I can't tell whether {} {verb} {}, so check {them} for {}.",
        speech::some(foods, FOODS_NAMED),
        allergies_in(warnings).join(" or "),
        speech::list(&members)
    )
}

impl AllergyFindings {
    pub fn extend(&mut self, more: Self) {
        self.warnings.extend(more.warnings);
        self.free_from.extend(more.free_from);
    }

    pub fn only_certain(&self) -> Self {
        let certain = self.warnings.iter().filter(|warning| warning.certain);
        Self {
            warnings: certain.cloned().collect(),
            free_from: Vec::new(),
        }
    }

    /// For a result's `allergyWarnings`.
    pub fn listed(&self) -> Vec<AllergyWarning> {
        let mut in_order: Vec<&AllergyWarning> = self.warnings.iter().collect();
        in_order.sort_by_key(|warning| !warning.certain);
        let mut kept: Vec<AllergyWarning> = Vec::new();
        for warning in in_order {
            // An order with no shop also goes on the list, and is checked there again.
            let is_repeat = |other: &AllergyWarning| {
                let is_same_place =
                    other.found_in == warning.found_in || other.found_in == FoundIn::Order;
                is_same_place
                    && (&other.member, &other.allergy, &other.food)
                        == (&warning.member, &warning.allergy, &warning.food)
            };
            if kept.len() < WARNINGS_KEPT && !kept.iter().any(is_repeat) {
                kept.push(warning.clone());
            }
        }
        kept
    }

    /// The foods that are in doubt.
    pub fn doubted(&self) -> Vec<&String> {
        let doubts = self.warnings.iter().filter(|warning| !warning.certain);
        distinct(doubts.map(|warning| &warning.food))
    }

    fn by_allergy(&self, certain: bool) -> Vec<((&str, &str), Vec<&AllergyWarning>)> {
        let wanted = self.warnings.iter().filter(|warning| {
            warning.certain == certain && !(certain && warning.found_in == FoundIn::Order)
        });
        grouped(wanted, |warning| {
            (warning.member.as_str(), warning.allergy.as_str())
        })
    }

    fn certain_sentences(&self) -> Vec<String> {
        let certain = self
            .by_allergy(true)
            .into_iter()
            .flat_map(|(_, warnings)| warnings);
        let mut members = grouped(certain, |warning| warning.member.as_str());
        let rest = members.split_off(members.len().min(SENTENCES));
        let mut sentences: Vec<String> = members
            .into_iter()
            .map(|(member, warnings)| say_certain(member, warnings))
            .collect();
        // Nobody who is at risk goes unnamed.
        let others: Vec<String> = rest
            .iter()
            .map(|(member, warnings)| {
                format!("{} for {member}", allergies_in(warnings).join(" and "))
            })
            .collect();
        if !others.is_empty() {
            sentences.push(format!(
                "Watch out too for {}.",
                speech::some(&others, usize::MAX)
            ));
        }
        sentences
    }

    fn doubt_sentences(&self) -> Vec<String> {
        let doubts = self.by_allergy(false);
        let by_foods = grouped(&doubts, |(_, warnings)| {
            distinct(warnings.iter().map(|warning| &warning.food))
        });
        // Two long lists of much the same foods are harder to follow than one.
        let are_long =
            by_foods.len() > 1 && by_foods.iter().all(|(foods, _)| foods.len() > FOODS_NAMED);
        if by_foods.len() >= SENTENCES || are_long {
            let all: Vec<_> = doubts
                .iter()
                .flat_map(|(_, warnings)| warnings)
                .copied()
                .collect();
            return vec![say_doubt(&self.doubted(), &all)];
        }
        let say = |(foods, groups): (Vec<&String>, Vec<&(_, Vec<&AllergyWarning>)>)| {
            let warnings: Vec<_> = groups
                .iter()
                .flat_map(|(_, warnings)| warnings)
                .copied()
                .collect();
            say_doubt(&foods, &warnings)
        };
        by_foods.into_iter().map(say).collect()
    }

    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = self.certain_sentences();
        sentences.extend(self.doubt_sentences());
        if !self.free_from.is_empty() {
            let foods = distinct(self.free_from.iter().map(|(food, _)| food));
            let members = distinct(self.free_from.iter().map(|(_, member)| member));
            sentences.push(format!(
                "Check the label on the {} for {}.",
                speech::some(&foods, FOODS_NAMED),
                speech::list(&members)
            ));
        }
        sentences
    }

    /// `answer`, followed by the warnings.
    pub fn spoken_after(&self, answer: String) -> String {
        [vec![answer], self.sentences()].concat().join(" ")
    }
}
