//! A recipe's other ways of cooking the same dish: in the oven, or in a slow cooker. Only one is followed.

use super::clauses::{Work, has, plain};
use crate::foods::recipe::Recipe;

/// Each with the words that name it. "Dutch oven" comes before "oven".
const METHODS: [(&str, &[&str]); 8] = [
    (
        "slow cooker",
        &[
            "slow cooker",
            "slow-cooker",
            "slow cook",
            "crockpot",
            "crock pot",
            "crock-pot",
        ],
    ),
    (
        "pressure cooker",
        &[
            "pressure cooker",
            "pressure cook",
            "instant pot",
            "instapot",
            "multicooker",
        ],
    ),
    (
        "air fryer",
        &["air fryer", "air-fryer", "airfryer", "air fry", "air-fry"],
    ),
    ("microwave", &["microwave"]),
    (
        "stove",
        &[
            "stove",
            "stovetop",
            "stove-top",
            "hob",
            "dutch oven",
            "skillet",
            "pan",
            "pan-fry",
        ],
    ),
    ("oven", &["oven", "bake", "baked", "roast"]),
    ("grill", &["grill", "grilled", "barbecue", "bbq"]),
    ("smoker", &["smoker", "smoke"]),
];
/// A label has no other words than these and a method's. "Bake the crust:" only heads a stage.
const FILLERS: &str = "method methods option version instructions directions to for in on the a an if using use you are you're cook \
    cooking make making this it with or alternatively top conventional electric";

fn named_in(words: &str) -> Option<&'static str> {
    let found = METHODS
        .iter()
        .find(|(_, names)| names.iter().any(|name| has(words, name)));
    found.map(|(method, _)| *method)
}

/// The method that a step's opening names: "Slow cooker method:", "To cook in the oven, …".
fn label_of(step: &str) -> Option<&'static str> {
    let plain = plain(step);
    let end = plain
        .find([':', ',', '.'])
        .into_iter()
        .chain(plain.find(" - "))
        .min();
    let (opening, rest) = plain.split_at(end.unwrap_or(plain.len()));
    let is_conditional = ["to ", "for ", "if ", "alternatively", "or "]
        .iter()
        .any(|lead| opening.starts_with(lead));
    if rest.starts_with([',', '.']) && !is_conditional && !opening.ends_with("method") {
        return None;
    }
    let is_of_a_method = |word: &str| {
        METHODS
            .iter()
            .flat_map(|(_, names)| *names)
            .any(|name| has(name, word))
    };
    let mut words = opening
        .split(|c: char| !c.is_alphabetic() && c != '\'')
        .filter(|word| !word.is_empty());
    let is_a_label = words.all(|word| {
        FILLERS
            .split_ascii_whitespace()
            .any(|filler| filler == word)
            || is_of_a_method(word)
    });
    named_in(opening).filter(|_| is_a_label)
}

pub struct Methods {
    /// In the recipe's order. Empty unless there is a choice.
    pub offered: Vec<&'static str>,
    /// For each step, the method that it belongs to.
    of_steps: Vec<Option<&'static str>>,
}

impl Methods {
    pub fn of(recipe: &Recipe) -> Self {
        let labels: Vec<_> = recipe
            .steps
            .iter()
            .map(|step| label_of(&step.text))
            .collect();
        let mut offered = Vec::new();
        for label in labels.iter().flatten() {
            if !offered.contains(label) {
                offered.push(*label);
            }
        }
        if offered.len() < 2 {
            return Self {
                offered: Vec::new(),
                of_steps: Vec::new(),
            };
        }
        // A method runs up to the next. Nothing marks the end of the last, so it gets as many steps as the longest other.
        let starts: Vec<usize> = labels
            .iter()
            .enumerate()
            .filter_map(|(at, label)| label.map(|_| at))
            .collect();
        let lengths = starts
            .iter()
            .zip(starts.iter().skip(1))
            .map(|(start, next)| next - start);
        let end = starts.last().unwrap_or(&0) + lengths.max().unwrap_or(1);
        let mut current = None;
        let mut of_steps = Vec::new();
        for (at, label) in labels.into_iter().enumerate() {
            current = label.or(current).filter(|_| at < end);
            of_steps.push(current);
        }
        Self { offered, of_steps }
    }

    pub fn of_step(&self, number: usize) -> Option<&'static str> {
        self.of_steps.get(number).copied().flatten()
    }

    /// The one that a cook's words ask for, if the recipe offers it.
    pub fn asked_for(&self, words: &str) -> Option<&'static str> {
        named_in(&plain(words)).filter(|method| self.offered.contains(method))
    }
}

/// Where the food is, for a step that says only "cook for an hour".
pub fn heat_of(method: &'static str) -> Work {
    match method {
        "oven" => Work::Baking,
        "stove" => Work::Simmering,
        "grill" => Work::Grilling,
        appliance => Work::Appliance(appliance),
    }
}
