//! Which allergens a food holds, as far as its name can tell.

use std::{collections::BTreeSet, sync::LazyLock};

use super::table::{self, Food, Foods};
use crate::values::text;

/// The longest run of words that is looked up inside a name.
const FOOD_WORDS: usize = 4;

/// Ways to name an allergy, as words, and the allergens that each covers.
static NAMES: LazyLock<Vec<(Vec<String>, String)>> = LazyLock::new(|| {
    let rows = super::data_rows::<(String, String)>(include_str!("data/allergens.csv"));
    rows.flat_map(|(names, tags)| {
        names
            .split('|')
            .map(|name| (text::words(name), tags.clone()))
            .collect::<Vec<_>>()
    })
    .collect()
});

#[cfg(test)]
pub fn is_allergen(tag: &str) -> bool {
    NAMES
        .iter()
        .any(|(_, tags)| tags.split('|').any(|known| known == tag))
}

fn allergens_named(words: &[String]) -> impl Iterator<Item = &'static str> {
    NAMES
        .iter()
        .filter(move |(name, _)| name == words)
        .flat_map(|(_, tags)| tags.split('|'))
}

/// What can be told about one food from its name.
#[derive(Default)]
pub struct Contents {
    allergens: BTreeSet<&'static str>,
    families: BTreeSet<String>,
    words: Vec<String>,
    /// The food is known, and brands of it do not differ.
    pub is_certain: bool,
}

impl Contents {
    /// A household's alias can add to what a name means here, and never takes from it.
    pub fn of(foods: &Foods, name: &str) -> Self {
        let mut contents = Self::default();
        contents.scan(name);
        contents.scan(foods.meaning(name));
        let facts = foods.food(name).facts;
        // "Soy/milk" reads as one food and may be two.
        contents.is_certain = !name.contains('/')
            && facts.is_some_and(|facts| facts.allergens().all(|tag| tag != "label"));
        for facts in facts.into_iter().chain(Foods::default().food(name).facts) {
            contents.allergens.extend(facts.allergens());
        }
        contents
    }

    /// Takes the longest known food at each word, so that peanut butter is peanut and not milk.
    fn scan(&mut self, name: &str) {
        let words = text::words(name);
        let mut rest = words.as_slice();
        while let Some((word, after_word)) = rest.split_first() {
            let runs = (1..=FOOD_WORDS)
                .rev()
                .filter_map(|length| rest.split_at_checked(length));
            rest = match runs
                .filter_map(|(run, after)| Some((table::lookup(run)?.0, after)))
                .next()
            {
                Some((facts, after)) => {
                    self.allergens.extend(facts.allergens());
                    self.families.insert(text::key(&facts.name));
                    after
                }
                None => {
                    self.allergens
                        .extend(allergens_named(std::slice::from_ref(word)));
                    after_word
                }
            };
        }
        self.words.extend(words);
    }

    /// `allergy` is whatever a household wrote: "dairy", "nut allergy", or any food such as
    /// "strawberries".
    pub fn has(&self, foods: &Foods, allergy: &str) -> bool {
        let is_filler = |word: &String| {
            matches!(
                word.as_str(),
                "allergy" | "allergic" | "to" | "intolerance" | "intolerant" | "free"
            )
        };
        let words: Vec<String> = text::words(allergy)
            .into_iter()
            .filter(|word| !is_filler(word))
            .collect();
        let mut named = allergens_named(&words).peekable();
        if named.peek().is_some() {
            return named.any(|tag| self.allergens.contains(tag));
        }
        // An alias can add to what an allergy means, and never takes from it.
        let name = words.join(" ");
        self.has_food(&Foods::default().food(&name))
            || self.has_food(&foods.food(&name))
            || self.has_food(&foods.food(allergy))
            || (!words.is_empty() && words.iter().all(|word| self.words.contains(word)))
    }

    /// Someone allergic to shrimp or walnuts is warned of their whole group.
    fn has_food(&self, food: &Food) -> bool {
        let mut group = food.facts.into_iter().flat_map(|facts| facts.allergens());
        group.any(|tag| tag != "label" && self.allergens.contains(tag))
            || self.families.contains(&food.family)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allergens_are_found_by_what_a_food_is_and_not_by_its_spelling() {
        let foods = Foods::default();
        let has = |food, allergy| Contents::of(&foods, food).has(&foods, allergy);
        for (food, allergy) in [
            ("peanut brittle", "peanuts"),
            ("Parmesan", "dairy"),
            ("soy sauce", "gluten"),
            ("pesto", "nut allergy"),
            ("strawberry jam", "strawberries"),
            ("prawns", "shrimp"),
            ("garlic butter", "milk"),
        ] {
            assert!(has(food, allergy), "{food} {allergy}");
        }
        for (food, allergy) in [
            ("peanut butter", "milk"),
            ("coconut milk", "milk"),
            ("eggplant", "eggs"),
            ("nutmeg", "nuts"),
            ("walnuts", "peanuts"),
        ] {
            assert!(!has(food, allergy), "{food} {allergy}");
        }
        assert!(Contents::of(&foods, "carrots").is_certain);
        assert!(
            !Contents::of(&foods, "grandma's sauce").is_certain
                && !Contents::of(&foods, "chicken stock").is_certain
        );
    }
}
