//! What Steward knows about foods, from `data/foods.csv`, and which names mean the same one.

use std::{borrow::Cow, collections::BTreeMap, sync::LazyLock};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{
    unit::{Dimension, Measures, Unit},
    vocabulary::{Role, roles_of},
};
use crate::values::{Quantity, text};

/// Aisles in the order of a walk through a shop. Foods in the aisle `tap` are never bought.
pub const AISLES: [&str; 14] = [
    "produce",
    "bakery",
    "meat",
    "fish",
    "dairy",
    "chilled",
    "dry goods",
    "cans and jars",
    "oils and sauces",
    "spices",
    "baking",
    "snacks and drinks",
    "frozen",
    "household",
];

#[derive(Debug, Deserialize)]
pub struct Facts {
    pub name: String,
    pub aisle: String,
    /// How long it keeps once bought.
    pub days: Option<u16>,
    /// Grams in a US cup.
    pub cup: Option<u32>,
    /// Grams in counted units: `each=50|clove=3`.
    pieces: String,
    /// `label` means that brands differ.
    allergens: String,
    /// Other names for the very same thing.
    aliases: String,
    /// Kept and listed apart, but any of them will do in a recipe for another.
    varieties: String,
    /// Kinds that a cook tells apart, each with its other names: `whole milk=full-fat milk|skim
    /// milk`.
    kinds: String,
}

impl Facts {
    pub fn grams_in(&self, unit: &Unit) -> Option<Quantity> {
        let (_, grams) = self
            .pieces
            .split('|')
            .filter_map(|piece| piece.split_once('='))
            .find(|piece| piece.0 == unit.as_str())?;
        Quantity::parse(grams)
    }

    /// Every name, with what it is a name of.
    fn names(&self) -> impl Iterator<Item = (&str, Sense<'_>)> {
        let same = self
            .aliases
            .split('|')
            .chain([self.name.as_str()])
            .map(|name| (name, Sense::Itself));
        let kinds = self.kinds.split('|').flat_map(|kind| {
            kind.split('=')
                .map(|name| (name, Sense::Kind(kind.split('=').next().unwrap_or(name))))
        });
        same.chain(self.varieties.split('|').map(|name| (name, Sense::Variety)))
            .chain(kinds)
            .filter(|(name, _)| !name.is_empty())
    }

    pub fn allergens(&self) -> impl Iterator<Item = &str> {
        self.allergens
            .split('|')
            .filter(|allergen| !allergen.is_empty())
    }
}

#[derive(Clone, Copy)]
pub enum Sense<'a> {
    Itself,
    Variety,
    Kind(&'a str),
}

static FACTS: LazyLock<Vec<Facts>> =
    LazyLock::new(|| crate::foods::data_rows(include_str!("data/foods.csv")).collect());

static BY_NAME: LazyLock<FxHashMap<String, (&Facts, Sense)>> = LazyLock::new(|| {
    FACTS
        .iter()
        .flat_map(|facts| {
            facts
                .names()
                .map(move |(name, sense)| (text::phrase(name), (facts, sense)))
        })
        .collect()
});

/// `words` as [`text::words`] gives them.
pub fn lookup(words: &[String]) -> Option<(&'static Facts, Sense<'static>)> {
    BY_NAME.get(&words.join(" ")).copied()
}

/// Looks again without the words that do not change what a food is, dropping as few as it can:
/// "fresh ginger root" is found as it stands, and "large ripe tomatoes" as tomatoes.
fn lookup_plainly(phrase: &str) -> (Cow<'_, str>, Option<(&'static Facts, Sense<'static>)>) {
    let is_plain = |word: &str| {
        roles_of(word)
            .iter()
            .any(|role| matches!(role, Role::Neutral | Role::Size | Role::Prep))
    };
    let mut phrase = Cow::Borrowed(phrase);
    loop {
        let found = BY_NAME.get(&*phrase).copied();
        let words = || phrase.split_ascii_whitespace();
        let Some(dropped) = (found.is_none() && words().nth(1).is_some())
            .then(|| words().position(is_plain))
            .flatten()
        else {
            return (phrase, found);
        };
        phrase = words()
            .take(dropped)
            .chain(words().skip(dropped + 1))
            .collect::<Vec<_>>()
            .join(" ")
            .into();
    }
}

pub fn comes_in_pieces(name: &str) -> bool {
    Food::named(name)
        .facts
        .is_some_and(|facts| facts.grams_in(&Unit::default()).is_some())
}

/// "2 onions" for a recipe's "onion", and "1 egg" for "eggs". Only foods that are known to come in
/// pieces are changed.
pub fn counted_name(name: &str, quantity: &Quantity) -> String {
    const UNCHANGING: [&str; 13] = [
        "broccoli",
        "choy",
        "choi",
        "cob",
        "fennel",
        "fish",
        "garlic",
        "ginger",
        "asparagus",
        "salmon",
        "shrimp",
        "zucchini",
        "ss",
    ];
    const ENDINGS: [(&str, &str); 7] = [
        ("leaf", "leaves"),
        ("ry", "ries"),
        ("ato", "atoes"),
        ("ch", "ches"),
        ("sh", "shes"),
        ("li", "lies"),
        ("", "s"),
    ];
    let is_many = *quantity > 1.into();
    let is_wrong = name.ends_with(|c: char| c.is_ascii_lowercase() && (c == 's') != is_many);
    if !is_wrong || UNCHANGING.iter().any(|word| name.ends_with(word)) || !comes_in_pieces(name) {
        return name.to_owned();
    }
    let endings = ENDINGS
        .iter()
        .map(|(one, many)| if is_many { (one, many) } else { (many, one) });
    endings
        .filter_map(|(old, new)| Some(format!("{}{new}", name.strip_suffix(old)?)))
        .next()
        .unwrap_or_else(|| name.to_owned())
}

#[derive(Clone, Debug)]
pub struct Food {
    /// Equal for names of the same thing: scallions and spring onions. One pantry item, one list
    /// line.
    pub identity: String,
    /// Equal for every sort of one food: butter, salted butter and unsalted butter.
    pub family: String,
    /// Set for a sort that another will not do for: unsalted butter.
    pub kind: Option<String>,
    pub facts: Option<&'static Facts>,
    /// What "each" counts when the name says so: two "garlic cloves" are two cloves of garlic.
    pub counted_in: Option<Unit>,
}

impl Food {
    fn named(name: &str) -> Self {
        let key = text::key(name);
        let phrase = text::phrase(if key == text::PEPPERS {
            "bell peppers"
        } else {
            name
        });
        let identity = match BY_NAME.get(&phrase) {
            Some((facts, Sense::Itself)) => text::key(&facts.name),
            Some((_, Sense::Kind(kind))) => text::key(kind),
            _ => key,
        };
        let (plain, found) = lookup_plainly(&phrase);
        let kind = if let Some((_, Sense::Kind(kind))) = found {
            Some(kind.to_owned())
        } else {
            None
        };
        let mut facts = found.map(|(facts, _)| facts);
        let mut counted_in = None;
        if let Some((before, last)) = plain.rsplit_once([' '])
            && let Some((whole, _)) = lookup_plainly(before).1
            && let Some((unit, _)) =
                Unit::known(last).filter(|(unit, _)| unit.dimension() == Dimension::Count)
            && whole.grams_in(&unit).is_some()
            && facts.is_none_or(|facts| facts.name == whole.name)
        {
            (facts, counted_in) = (Some(whole), Some(unit));
        }
        let family = match facts {
            Some(facts) => text::key(&facts.name),
            None if plain.is_empty() => identity.clone(),
            None => plain.into_owned(),
        };
        Self {
            identity,
            family,
            kind,
            facts,
            counted_in,
        }
    }

    /// Whether one will do for the other. Plain "butter" goes with either kind, but the kinds not
    /// with each other.
    pub fn suits(&self, other: &Self) -> bool {
        self.family == other.family
            && self
                .kind
                .as_ref()
                .zip(other.kind.as_ref())
                .is_none_or(|(one, other)| one == other)
    }

    pub fn aisle(&self) -> &'static str {
        self.facts.map_or("other", |facts| &facts.aisle)
    }

    /// Its aisle's place on a walk through the shop.
    pub fn aisle_rank(&self) -> usize {
        AISLES
            .iter()
            .position(|aisle| *aisle == self.aisle())
            .unwrap_or(AISLES.len())
    }

    pub fn is_on_tap(&self) -> bool {
        self.aisle() == "tap"
    }
}

/// The built-in knowledge together with a household's own.
#[derive(Default)]
pub struct Foods {
    aliases: BTreeMap<String, String>,
    pub measures: Measures,
}

impl Foods {
    /// Each alias is a name and what it means.
    pub fn new(aliases: impl Iterator<Item = (String, String)>, measures: Measures) -> Self {
        let aliases = aliases
            .map(|(name, means)| (text::key(&name), means))
            .collect();
        Self { aliases, measures }
    }

    pub fn meaning<'a>(&'a self, name: &'a str) -> &'a str {
        if self.aliases.is_empty() {
            name
        } else {
            self.aliases
                .get(&text::key(name))
                .map_or(name, String::as_str)
        }
    }

    pub fn food(&self, name: &str) -> Food {
        Food::named(self.meaning(name))
    }

    /// "Salt and pepper" is two foods; "half and half" is one.
    pub fn parts_of(&self, name: &str) -> Vec<String> {
        let is_known = |name: &str| self.food(name).facts.is_some();
        match name.split_once(" and ").or_else(|| name.split_once(" & ")) {
            Some((one, other)) if !is_known(name) && is_known(one) && is_known(other) => {
                vec![one.into(), other.into()]
            }
            _ => vec![name.to_owned()],
        }
    }

    /// The unit can say which food is meant: tomatoes by the can are not fresh ones, and 1 pepper
    /// is no spice.
    pub fn sold_as(&self, name: &str, unit: &Unit) -> String {
        let has_canned_form = || {
            Food::named(&format!("canned {name}"))
                .facts
                .is_some_and(|facts| text::key(&facts.name) != self.food(name).family)
        };
        match unit.as_str() {
            "each" if text::key(name) == "pepper" => "bell pepper".into(),
            "can" if has_canned_form() => format!("canned {name}"),
            _ => name.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_data_file_is_whole_and_no_name_means_two_foods() {
        assert_eq!(
            FACTS.len(),
            include_str!("data/foods.csv").lines().count() - 1
        );
        let mut clashes = Vec::new();
        for food in &*FACTS {
            assert!(
                AISLES.contains(&food.aisle.as_str()) || food.aisle == "tap",
                "{food:?}"
            );
            assert!(
                food.allergens()
                    .all(|tag| tag == "label" || crate::foods::allergens::is_allergen(tag)),
                "{food:?}"
            );
            for piece in food.pieces.split('|').filter(|piece| !piece.is_empty()) {
                let (unit, _) = Unit::known(piece.split('=').next().unwrap()).unwrap();
                assert!(food.grams_in(&unit).is_some(), "{food:?}");
            }
            clashes.extend(
                food.names()
                    .map(|(name, _)| name)
                    .filter(|name| lookup(&text::words(name)).unwrap().0.name != food.name),
            );
        }
        assert_eq!(clashes, [""; 0]);
    }

    #[test]
    fn a_food_is_itself_under_other_names_and_nothing_that_only_sounds_like_it() {
        let suits = |one, other| Food::named(one).suits(&Food::named(other));
        for (one, other) in [
            ("scallions", "Spring Onion"),
            ("fresh flat-leaf parsley", "parsley"),
            ("large ripe tomatoes", "tomato"),
            ("unsalted butter", "butter"),
            ("kosher salt", "sea salt"),
            ("garlic cloves", "garlic"),
            ("creme fraiche", "crème fraîche"),
            ("organic purslane", "purslane"),
        ] {
            assert!(suits(one, other), "{one}");
        }
        for (one, other) in [
            ("peanut butter", "butter"),
            ("garlic powder", "garlic"),
            ("cooked rice", "rice"),
            ("coconut milk", "milk"),
            ("ground ginger", "ginger"),
            ("dried thyme", "fresh thyme"),
            ("cloves", "garlic cloves"),
            ("peppers", "pepper"),
            ("unsalted butter", "salted butter"),
            ("egg whites", "eggs"),
        ] {
            assert!(!suits(one, other), "{one}");
        }
        assert_ne!(
            Food::named("whole milk").identity,
            Food::named("skim milk").identity
        );
    }
}
