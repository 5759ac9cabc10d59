//! An allergy as a household words it, and whether a food's contents meet it.

use std::sync::LazyLock;

use super::{
    contents::{Contents, Substance},
    food::{Food, Foods},
    table::{self, Certainty, Facts, StandsIn},
};
use crate::values::text;

/// What labels must declare in the US, Britain or Australia.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Allergen {
    Milk,
    Egg,
    Peanut,
    #[strum(serialize = "tree nut")]
    TreeNut,
    Soy,
    Wheat,
    Gluten,
    Fish,
    Shellfish,
    Sesame,
    Mustard,
    Celery,
    Sulphite,
    Lupin,
}

/// Ways to name an allergy, as phrases, and what each means.
static NAMES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let mut names = Vec::new();
    for (words, means) in super::data_rows::<(String, String)>(include_str!("data/allergens.csv")) {
        names.extend(
            words
                .split('|')
                .map(|name| (text::phrase(name), means.clone())),
        );
    }
    names
});

/// What a word such as "nuts" or "dairy" stands for, if it is a name for an allergy.
pub(super) fn substances_named(phrase: &str) -> Vec<Substance> {
    let rows = NAMES.iter().filter(|(name, _)| name == phrase);
    rows.flat_map(|(_, means)| means.split('|'))
        .filter_map(Substance::named)
        .collect()
}

/// Words that say that something is an allergy, and not what to. As stems.
const FILLERS: &[&str] = &[
    "allergy",
    "allergic",
    "to",
    "intolerance",
    "intolerant",
    "sensitivity",
    "sensitive",
    "anaphylaxy",
    "free",
    "no",
    "severe",
    "severely",
    "mild",
    "all",
    "any",
    "raw",
    "family",
    "syndrome",
    "disease",
    "protein",
];

/// What follows "is allergic to": "peanut", for "severe peanut allergy".
pub fn spoken_name(written: &str) -> String {
    let words = written.split_whitespace();
    let kept: Vec<&str> = words
        .filter(|word| !FILLERS.contains(&text::phrase(word).as_str()))
        .collect();
    match kept.join(" ") {
        name if name.is_empty() => written.to_owned(),
        name if ["celiac", "coeliac"].contains(&name.to_lowercase().as_str()) => {
            "gluten".to_owned()
        }
        name => name,
    }
}

/// "Penuts" is no food, and is one slip away from an allergen.
fn substances_mistyped(phrase: &str) -> Vec<Substance> {
    let is_near = |name: &&String| name.len() >= 5 && strsim::osa_distance(name, phrase) == 1;
    let meant = NAMES.iter().map(|(name, _)| name).find(is_near);
    meant.map(|name| substances_named(name)).unwrap_or_default()
}

/// How a food stands with one allergy, from the least to the most alarming.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// Nothing is known against it, which is not to say that it is safe.
    NothingKnown,
    /// It would have the allergen, but its name says that it is free from it.
    FreeFrom,
    Doubtful,
    Certain,
}

#[derive(Default)]
pub struct Allergy {
    /// Each with the certainty that it is a danger.
    substances: Vec<(Substance, Certainty)>,
    /// The foods that were named, whose more general names may mean them.
    rows: Vec<Facts>,
    /// The words of each thing named.
    names: Vec<Vec<String>>,
    /// Those of them that the table lacks.
    unknown_names: Vec<Vec<String>>,
    is_only_lactose: bool,
}

impl Allergy {
    /// `written` is whatever a household wrote: "dairy", "nut allergy", "strawberries and kiwi".
    pub fn named(foods: &Foods, written: &str) -> Self {
        let mut allergy = Self::default();
        // An alias can add to what an allergy means, and never takes from it.
        for whole in [written, foods.meaning(written)] {
            let listed = whole.replace(" and ", ",").replace(" or ", ",");
            for part in listed.split([',', '/', '&', ';', '+', '(', ')']) {
                let mut words = text::words(part);
                words.retain(|word| !FILLERS.contains(&word.as_str()));
                let name = words.join(" ");
                allergy.add(&name);
                allergy.add(foods.meaning(&name));
            }
        }
        allergy.is_only_lactose = allergy.names.iter().all(|words| *words == ["lactose"]);
        allergy
    }

    fn add(&mut self, name: &str) {
        let words = text::words(name);
        if words.is_empty() || self.names.contains(&words) {
            return;
        }
        let mut named = substances_named(&words.join(" "));
        if named.is_empty() {
            if table::named(name).is_none() {
                self.unknown_names.push(words.clone());
            }
            match Food::named(name).facts {
                Some(facts) => self.add_food(facts),
                // "Peanut dust", "milk proteins": each word that names something counts.
                None => named.extend(words.iter().flat_map(|word| {
                    let food = table::lookup(word).map(Substance::Food);
                    let mistyped = if food.is_none() {
                        substances_mistyped(word)
                    } else {
                        Vec::new()
                    };
                    substances_named(word)
                        .into_iter()
                        .chain(food)
                        .chain(mistyped)
                })),
            }
        }
        let certain = named.into_iter().map(|found| (found, Certainty::Certain));
        self.substances.extend(certain);
        self.names.push(words);
    }

    fn add_food(&mut self, facts: Facts) {
        // An allergy to Roma tomatoes is one to tomatoes.
        for row in facts.lineage() {
            self.substances
                .push((Substance::Food(row), Certainty::Certain));
            if !matches!(row.stands_in(), StandsIn::Any | StandsIn::Plain) {
                break;
            }
        }
        self.rows.push(facts);
        // Someone allergic to shrimp or walnuts is warned of their whole group. Of a food with
        // several allergens, such as pesto, any one may be the cause.
        let contents = Contents::of_row(facts);
        let group: Vec<Allergen> = contents
            .allergens(Certainty::Certain)
            .filter(|allergen| !matches!(allergen, Allergen::Gluten | Allergen::Sulphite))
            .collect();
        let certainty = match group.len() {
            1 => Certainty::Certain,
            _ => Certainty::Maybe,
        };
        let group = group.into_iter().map(Substance::Allergen);
        self.substances.extend(group.map(|one| (one, certainty)));
    }

    /// Whether it names anything that Steward knows. If not, only its very words are looked for.
    pub fn is_understood(&self) -> bool {
        !self.substances.is_empty()
    }

    pub fn verdict(&self, contents: &Contents) -> Verdict {
        if self.is_only_lactose && contents.is_free_of_lactose {
            return Verdict::FreeFrom;
        }
        let mut verdict = Verdict::NothingKnown;
        for (substance, danger) in &self.substances {
            verdict = verdict.max(match contents.has(*substance).map(|has| has.min(*danger)) {
                Some(Certainty::Certain) => Verdict::Certain,
                Some(Certainty::Maybe) => Verdict::Doubtful,
                None if contents.is_ruled_out(*substance) => Verdict::FreeFrom,
                None => Verdict::NothingKnown,
            });
        }
        if verdict == Verdict::FreeFrom {
            return verdict;
        }
        if self
            .unknown_names
            .iter()
            .any(|words| contents.mentions(words))
        {
            return Verdict::Certain;
        }
        let could_be_meant = self.rows.iter().any(|row| contents.could_be(*row));
        if could_be_meant || (contents.is_unknown && self.is_understood()) {
            verdict = verdict.max(Verdict::Doubtful);
        }
        verdict
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each case is `food : allergy`.
    fn check(wanted: Verdict, cases: &str) {
        let foods = Foods::default();
        let mut wrong = Vec::new();
        for case in cases.split([';', '\n']) {
            let (food, allergy) = case.trim().split_once(" : ").unwrap();
            let verdict = Allergy::named(&foods, allergy).verdict(&Contents::of(&foods, food));
            if verdict != wanted {
                wrong.push(format!("{case}: {verdict:?}"));
            }
        }
        assert_eq!(wrong, [""; 0]);
    }

    #[test]
    fn allergens_are_found_by_what_a_food_is_and_what_it_is_made_from() {
        check(
            Verdict::Certain,
            "peanut brittle : peanuts; Parmesan : dairy; soy sauce : gluten; pesto : nut allergy
            strawberry jam : strawberries; prawns : shrimp; garlic butter : milk; Nutella : tree nuts
            polenta : corn; bacon : pork; flank steak : beef; shiitake : mushrooms; lemon : citrus
            passata : tomato; aubergine : nightshades; crab : shrimp; cashews : walnuts; hummus : legumes
            lactose-free milk : milk; dairy-free pesto : tree nuts; zorblat crumble : zorblat
            tuna in peanut oil : peanuts; not gluten-free pasta : gluten; tahini : sesame and soy
            shrimp : shell fish; peanut butter : penuts; beef : alpha-gal syndrome; peas : pea protein
            walnut sponge : nuts; vegan cheese and eggs : egg; rice with vegan cheese and eggs : egg
            gluten-free pasta with breadcrumbs : wheat; goat's cheese : cow's milk; brownies : chocolate; gluten-free almond cake : nuts",
        );
    }

    #[test]
    fn a_food_that_only_sounds_like_an_allergen_raises_nothing() {
        check(
            Verdict::NothingKnown,
            "peanut butter : milk; coconut milk : milk; eggplant : eggs; nutmeg : nuts; walnuts : peanuts
            buckwheat : wheat; buckwheat flour : gluten; cocoa butter : milk; oyster mushrooms : shellfish
            orzo : tree nuts; butter : tree nuts; cola : tree nuts; butternut squash : milk
            cream of tartar : dairy; butter beans : milk; water chestnuts : nuts; zorblat soap : nuts; salmon : shell fish; flax egg : egg; zorblat : bee stings
            zorblat tomatoes : peanuts; corn-fed chicken : corn; eggs : chicken; rice noodles : wheat",
        );
    }

    #[test]
    fn free_from_is_believed_about_what_it_names() {
        check(
            Verdict::FreeFrom,
            "gluten-free flour : gluten; gluten free spaghetti : wheat; dairy-free chocolate : milk
            nut-free pesto : tree nuts; vegan mayonnaise : egg; lactose-free milk : lactose intolerance
            vegan mac and cheese : milk; egg and gluten free noodles : egg; vegetarian sausages : pork; eggless egg noodles : egg; nut-free zorblat : peanuts",
        );
    }

    #[test]
    fn a_doubt_is_about_an_allergen_that_the_food_may_have() {
        check(
            Verdict::Doubtful,
            "zorblat : tree nuts; grandma's sauce : milk; dark chocolate : milk; vegan cheddar : cashews
            fried chicken : wheat; scalloped potatoes : milk; non-dairy creamer : milk
            berries : strawberries; zorblat cheese : peanuts; gluten-free zorblat : egg; pecan yogurt : milk",
        );
    }

    #[test]
    fn every_name_of_an_allergy_means_something() {
        for (name, means) in &*NAMES {
            let count = means.split('|').count();
            assert_eq!(substances_named(name).len(), count, "{name}");
        }
    }
}
