//! What is in a food, as far as its name can tell: its allergens, and every food that it is a kind
//! of or is made from. Whatever cannot be told is marked as unknown, and never taken for absent.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    allergy::{self, Allergen},
    food::Foods,
    grammar::{self, Meaning, Modifier, Parsed},
    table::{self, Certainty, Diet, Facts},
    vocabulary::{self, Claim, Role},
};
use crate::values::text;

/// Something that a person can be allergic to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Substance {
    Allergen(Allergen),
    Food(Facts),
}

impl Substance {
    pub(super) fn named(name: &str) -> Option<Self> {
        let allergen = name.parse().ok().map(Self::Allergen);
        allergen.or_else(|| table::named(name).map(Self::Food))
    }

    /// Whether a claim to be without `name` covers this.
    fn falls_under(self, name: &str) -> bool {
        match self {
            Self::Allergen(allergen) => name.parse() == Ok(allergen),
            Self::Food(facts) => {
                let has_it = |allergen| {
                    Contents::of_row(facts).has(Self::Allergen(allergen))
                        == Some(Certainty::Certain)
                };
                facts.is_a(name) || name.parse().is_ok_and(has_it)
            }
        }
    }
}

fn names_a_dish(modifier: &Modifier) -> bool {
    let word = modifier.phrase.as_str();
    let is_an_adjective = word.ends_with("ed") || word.ends_with('y');
    matches!(
        word,
        "fried" | "creamy" | "crispy" | "stuffed" | "marinated" | "seasoned" | "glazed"
    ) || (matches!(modifier.meaning, Meaning::Unknown) && is_an_adjective)
}

/// The parts of a name that its first claim is not about: what it is served with, or listed beside.
fn beyond_the_claim(name: &str) -> Vec<String> {
    let has_claim = |part: &str| !grammar::claims_in(&grammar::words_of(part)).is_empty();
    let mut beyond = Vec::new();
    for dish in name.split(" with ") {
        let listed = dish.replace(" and ", ",").replace(" or ", ",");
        let mut parts: Vec<&str> = listed.split([',', '&', '/', '+']).collect();
        // In "egg and gluten free noodles", what comes before the claim shares it.
        let claimed = parts.iter().position(|part| has_claim(part));
        parts.drain(..claimed.map_or(0, |at| at + 1));
        beyond.extend(parts.into_iter().map(str::to_owned));
    }
    beyond
}

#[derive(Default)]
pub struct Contents {
    found: BTreeMap<Substance, Certainty>,
    /// The rows that the name itself gives, as against their parents and origins.
    named: BTreeSet<Facts>,
    /// The stems of the name's words.
    words: Vec<String>,
    claims: Vec<&'static Claim>,
    /// What it might have had, but for a claim.
    ruled_out: BTreeSet<Substance>,
    /// It may have anything.
    pub is_unknown: bool,
    pub is_free_of_lactose: bool,
}

impl Contents {
    /// A household's alias or correction can add to what a name means here, and never takes from it.
    pub fn of(foods: &Foods, name: &str) -> Self {
        let mut contents = Self::of_name(name);
        let meaning = foods.meaning(name);
        if meaning != name {
            let meant = Self::of_name(meaning);
            // An alias is how a household says what an unknown word is.
            contents.is_unknown = meant.is_unknown;
            contents.include(meant, Certainty::Certain);
        }
        contents.correct(foods, name);
        contents
    }

    /// The foods that a remark or a title mentions. Its other words are no reason for doubt.
    pub fn mentioned_in(foods: &Foods, prose: &str) -> Self {
        let mut contents = Self {
            words: text::words(prose),
            ..Self::default()
        };
        let modifiers = grammar::modifiers_in(&grammar::words_of(prose), None);
        contents.add_modifiers(&modifiers);
        contents.found.retain(|_, has| *has == Certainty::Certain);
        contents.apply_claims(prose);
        contents.is_unknown = false;
        contents.correct(foods, prose);
        contents
    }

    pub fn of_row(facts: Facts) -> Self {
        let mut contents = Self::default();
        contents.add_row(facts, Certainty::Certain, true);
        contents
    }

    fn of_name(name: &str) -> Self {
        let parsed = grammar::parse(name);
        let mut contents = Self {
            words: text::words(name),
            ..Self::default()
        };

        contents.add_modifiers(&parsed.modifiers);
        // An unknown kind of tomato or soap is still only that, where an unknown sauce may be anything.
        let aisle = parsed.head.map_or("", Facts::aisle);
        contents.is_unknown &= !matches!(aisle, "produce" | "household");
        // But "scalloped potatoes" and "creamy chicken" are dishes.
        if matches!(aisle, "produce" | "meat" | "fish") {
            contents.is_unknown |= parsed.modifiers.iter().any(names_a_dish);
        }
        match parsed.head {
            Some(head) => contents.add_head(head, &parsed),
            None => contents.is_unknown = true,
        }

        contents.add_modifiers(&parsed.served_with);
        // "Soy/milk" reads as one food and may be two.
        if name.contains('/') {
            for part in name.split('/') {
                contents.include(Self::of_name(part), Certainty::Maybe);
            }
        }
        contents.apply_claims(name);
        // "Vegan cheese and eggs" claims nothing of the eggs, unlike "vegan mac and cheese".
        let names_several = parsed
            .modifiers
            .iter()
            .any(|one| matches!(one.meaning, Meaning::Food(_)));
        if !contents.claims.is_empty() && (names_several || !parsed.served_with.is_empty()) {
            for part in beyond_the_claim(name) {
                let beside = Self::mentioned_in(&Foods::default(), &part);
                contents.include(beside, Certainty::Certain);
            }
        }
        contents
    }

    fn add_head(&mut self, head: Facts, parsed: &Parsed) {
        let is_a_base = |modifier: &Modifier| match modifier.meaning {
            Meaning::Food(other) => ["tree nuts", "seeds", "grains", "legumes", "coconut"]
                .iter()
                .any(|base| other.is_a(base)),
            _ => false,
        };
        let names_a_use = vocabulary::has_any_role(&parsed.noun, &[Role::Swappable]);
        // Pecan yogurt may be made of pecans, or only have them in it.
        let certainty = if names_a_use && parsed.modifiers.iter().any(is_a_base) {
            Certainty::Maybe
        } else {
            Certainty::Certain
        };
        if parsed
            .modifiers
            .iter()
            .all(|one| !matches!(one.meaning, Meaning::Food(_)))
        {
            self.named.insert(head);
        }
        self.add_row(head, certainty, true);
    }

    fn add_modifiers(&mut self, modifiers: &[Modifier]) {
        for modifier in modifiers {
            match modifier.meaning {
                Meaning::Food(facts) if facts.aisle() == "household" => {}
                Meaning::Food(facts) => self.add_row(facts, Certainty::Certain, true),

                Meaning::Unknown | Meaning::LikelyBrand => self.is_unknown = true,
                Meaning::Distinct => self.add_coating(&modifier.phrase),
                Meaning::Neutral | Meaning::Sort | Meaning::Form(_) | Meaning::Claim(_) => continue,
            }
            if matches!(modifier.meaning, Meaning::Unknown | Meaning::LikelyBrand)
                || matches!(modifier.phrase.as_str(), "nut" | "praline" | "nougat")
            {
                for substance in allergy::substances_named(&modifier.phrase) {
                    self.add(substance, Certainty::Certain);
                }
            }
        }
    }

    /// Some words for how a food is made say that more went into it.
    fn add_coating(&mut self, word: &str) {
        let added = match word {
            "breaded" | "crumbed" | "battered" => "breadcrumbs",
            "whole wheat" | "wholewheat" | "wholemeal" => "wheat",
            "malted" => "barley",
            "creamed" => "heavy cream",
            "marinated" | "seasoned" | "stuffed" | "filled" | "glazed" | "coated" | "covered"
            | "imitation" | "mock" | "fake" | "substitute" | "replacement" | "alternative"
            | "keto" | "low carb" => "sauce",
            _ => return,
        };
        if let Some(facts) = table::named(added) {
            self.add_row(facts, Certainty::Certain, true);
        }
    }

    fn add(&mut self, substance: Substance, certainty: Certainty) {
        let known = self.found.entry(substance).or_insert(certainty);
        *known = certainty.max(*known);
        if substance == Substance::Allergen(Allergen::Wheat) {
            self.add(Substance::Allergen(Allergen::Gluten), certainty);
        }
    }

    /// `with_doubts` is false for the parent of a row that says what it is made of. "Sauce" may have
    /// anything, but that is no reason to doubt soy sauce.
    fn add_row(&mut self, facts: Facts, certainty: Certainty, with_doubts: bool) {
        self.add(Substance::Food(facts), certainty);
        let counts = |own: Certainty| with_doubts || own == Certainty::Certain;
        let mut says_what_it_has = false;
        for (allergen, own) in facts.own_allergens() {
            says_what_it_has = true;
            match allergen.parse() {
                _ if !counts(own) => {}
                Ok(allergen) => self.add(Substance::Allergen(allergen), certainty.min(own)),
                Err(_) => self.is_unknown = true,
            }
        }
        for (origin, own) in facts.made_from() {
            says_what_it_has = true;
            if counts(own) {
                self.add_row(origin, certainty.min(own), with_doubts);
            }
        }
        for parent in facts.parents() {
            self.add_row(parent, certainty, with_doubts && !says_what_it_has);
        }
    }

    fn include(&mut self, other: Self, certainty: Certainty) {
        for (substance, has) in other.found {
            self.add(substance, has.min(certainty));
        }
        self.named.extend(other.named);
        self.words.extend(other.words);
    }

    fn apply_claims(&mut self, name: &str) {
        self.claims = grammar::claims_in(&grammar::words_of(name));
        for claim in self.claims.clone() {
            let is_covered =
                |found: &Substance| claim.without().any(|name| found.falls_under(name));
            let gone: Vec<_> = self
                .found
                .extract_if(.., |found, _| is_covered(found))
                .collect();
            let is_a_substitute = gone.iter().any(|(_, has)| *has == Certainty::Certain);
            self.ruled_out
                .extend(gone.into_iter().map(|(found, _)| found));
            if is_a_substitute {
                for substance in claim.instead().filter_map(Substance::named) {
                    self.add(substance, Certainty::Maybe);
                }
            }
            self.is_free_of_lactose |= claim.without().any(|name| name == "lactose");
        }
        // One claim can rule out what another brought in, as in "soy-free vegan butter".
        let claims = self.claims.clone();
        let is_claimed = |found: &Substance| {
            let mut names = claims.iter().flat_map(|claim| claim.without());
            names.any(|name| found.falls_under(name))
        };
        self.found.retain(|found, _| !is_claimed(found));
    }

    /// Adds what the household says is in this food, or in any food that is in it.
    fn correct(&mut self, foods: &Foods, name: &str) {
        for (corrected, correction) in &foods.corrections {
            if correction.contains.is_empty() {
                continue;
            }
            let as_row = corrected
                .facts
                .filter(|row| text::key(row.name()) == corrected.identity);
            let is_it = foods.food(name).is_described_by(corrected)
                || self.mentions(&text::words(&correction.name));
            let certainty = match as_row.and_then(|row| self.has(Substance::Food(row))) {
                _ if is_it => Certainty::Certain,
                Some(certainty) => certainty,
                None => continue,
            };
            for name in &correction.contains {
                self.include(Self::of_name(name), certainty);
                for substance in allergy::substances_named(&text::phrase(name)) {
                    self.add(substance, certainty);
                }
            }
        }
    }
}

/// Questions about the contents.
impl Contents {
    pub fn has(&self, substance: Substance) -> Option<Certainty> {
        self.found.get(&substance).copied()
    }

    pub fn allergens(&self, certainty: Certainty) -> impl Iterator<Item = Allergen> {
        self.found.iter().filter_map(move |found| match found {
            (Substance::Allergen(allergen), has) if *has == certainty => Some(*allergen),
            _ => None,
        })
    }

    /// Whether the name claims to be free from something that it would or might otherwise have.
    pub(super) fn is_ruled_out(&self, substance: Substance) -> bool {
        let mut claimed = self.claims.iter().flat_map(|claim| claim.without());
        self.ruled_out.contains(&substance) || claimed.any(|name| substance.falls_under(name))
    }

    /// Whether the name is a more general one for `food`, as "berries" is for strawberries.
    pub(super) fn could_be(&self, food: Facts) -> bool {
        self.named.iter().any(|general| food.is_kind_of(*general))
    }

    pub(super) fn mentions(&self, words: &[String]) -> bool {
        !words.is_empty() && words.iter().all(|word| self.words.contains(word))
    }

    /// The strictest diet that allows what it has with this certainty or more.
    pub fn diet(&self, certainty: Certainty) -> Diet {
        let diet_of = |substance: &Substance| match substance {
            Substance::Food(facts) => facts.own_diet(),
            Substance::Allergen(Allergen::Milk | Allergen::Egg) => Diet::Vegetarian,
            Substance::Allergen(Allergen::Fish | Allergen::Shellfish) => Diet::Pescatarian,
            Substance::Allergen(_) => Diet::Vegan,
        };
        let found = self.found.iter().filter(|(_, has)| **has >= certainty);
        let diets = found.map(|(substance, _)| diet_of(substance));
        diets.max().unwrap_or(Diet::Vegan)
    }
}
