//! Whether a recipe makes a dinner, and what it is mainly of. Few recipes say, so this goes by the
//! title, the tags and the foods together.

use super::{food::Food, table::Facts};
use crate::values::text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Course {
    Main,
    /// Savoury, but only vegetables or the like. It will do when there is nothing else.
    Light,
    /// A dessert, a drink, a sauce, a loaf or a side.
    NoMeal,
}

const MAIN_TAGS: &str = "main mains dinner supper entree hauptgericht";
const OTHER_TAGS: &str = "dessert sweets cake cookie baking drink beverage cocktail snack breakfast side sauce condiment \
    dressing appetizer appetiser starter treat candy dip bread";
/// What a title's last noun may be.
const NEVER_A_MEAL: &str = "cookie brownie blondie cupcake muffin scone cheesecake cobbler crumble fudge frosting icing ganache \
    sorbet gelato cream mousse custard tiramisu pavlova meringue macaron doughnut donut shortbread granola oatmeal porridge oats \
    smoothie shake milkshake latte lemonade cocktail margarita punch tea coffee juice syrup jam jelly curd chutney pickle relish \
    dressing vinaigrette marinade rub seasoning mayonnaise mayo aioli butter salsa guacamole hummus dip spread stock broth \
    dough crust pastry bread focaccia naan baguette bagel biscuit cornbread cracker crouton popcorn fries slaw coleslaw starter \
    sauce gravy pesto paste glaze mix bar bite ball cake pudding pancake waffle";
/// Of those, the ones that meat or fish makes a meal of: crab cakes, beef in gravy.
const A_MEAL_WITH_MEAT: &str = "sauce gravy pesto glaze bar bite ball cake pudding pancake waffle biscuit fries cobbler crumble";
const WHOLE_MEALS: &str = "soup stew chowder curry casserole gratin bake pie tart quiche pizza risotto lasagna lasagne moussaka \
    ratatouille parmigiana taco burger sandwich wrap bowl fry";
const SWEETENERS: [&str; 10] = [
    "sugar",
    "syrup",
    "honey",
    "chocolate",
    "candy",
    "cookies",
    "ice cream",
    "jam",
    "cake mix",
    "sweetener",
];
/// Each with what it is called, in the order in which they make the dish.
const PROTEINS: [(&str, &str); 14] = [
    ("beef", "beef"),
    ("lamb", "lamb"),
    ("chicken", "chicken"),
    ("turkey", "turkey"),
    ("pork", "pork"),
    ("sausages", "pork"),
    ("meat", "meat"),
    ("fish", "fish"),
    ("seafood", "seafood"),
    ("tofu", "tofu"),
    ("meat substitute", "tofu"),
    ("legumes", "beans"),
    ("paneer", "cheese"),
    ("halloumi", "cheese"),
];
const BASES: [&str; 7] = [
    "pasta",
    "noodles",
    "gnocchi",
    "rice",
    "grains",
    "tortillas",
    "pizza dough",
];

fn is_among(word: &str, list: &str) -> bool {
    let start = word.get(..3).unwrap_or(word);
    let mut near = list
        .split_ascii_whitespace()
        .filter(|listed| listed.starts_with(start));
    near.any(|listed| text::key(listed) == word)
}

/// "Crispy tofu with peanut sauce (vegan)" is tofu.
fn last_noun(title: &str) -> String {
    let lower = title.to_lowercase();
    let cuts = [
        " with ", " in ", " on ", " for ", " from ", " (", " - ", " – ", " | ", ": ", ", ",
        " recipe",
    ];
    let main = cuts.iter().fold(lower.as_str(), |kept, cut| {
        kept.split(cut).next().unwrap_or(kept)
    });
    let mut words = text::words(main).into_iter().rev();
    words
        .find(|word| word.contains(char::is_alphabetic))
        .unwrap_or_default()
}

/// What one food tells of a dish.
#[derive(Clone, Copy, Default)]
pub struct Signs {
    protein: Option<usize>,
    is_meat: bool,
    is_egg: bool,
    is_base: bool,
    is_sweet: bool,
    is_savoury: bool,
}

impl Signs {
    pub fn of(food: &Food) -> Self {
        let Some(head) = food.head else {
            return Self::default();
        };
        let is_any = |kinds: &[&str]| kinds.iter().any(|kind| head.is_a(kind));
        let is_a_flavouring = matches!(food.aisle, "spices" | "oils and sauces" | "baking")
            || is_any(&["anchovies", "green beans", "peas", "nuts"]);
        let protein = PROTEINS
            .iter()
            .position(|(kind, _)| head.is_a(kind))
            .filter(|_| !is_a_flavouring);
        Self {
            protein,
            is_meat: protein.is_some() && is_any(&["meat", "fish", "seafood"]),
            is_egg: head.is_a("egg"),
            is_base: is_any(&BASES) && !is_a_flavouring && !is_any(&["oats", "cereal"]),
            is_sweet: is_any(&SWEETENERS)
                || is_any(&["extract", "cocoa powder", "condensed milk", "liqueur"]),
            is_savoury: is_savoury(head),
        }
    }
}

/// Carrots, pumpkin and zucchini go into cakes too, so they say nothing.
fn is_savoury(head: Facts) -> bool {
    const KINDS: [&str; 14] = [
        "meat",
        "fish",
        "seafood",
        "alliums",
        "stock",
        "soy sauce",
        "mushrooms",
        "nightshades",
        "brassicas",
        "leafy greens",
        "pasta",
        "noodles",
        "lentils",
        "canned tomatoes",
    ];
    KINDS.iter().any(|kind| head.is_a(kind))
}

/// A recipe's foods, in their order.
#[derive(Default)]
pub struct Makeup {
    together: Signs,
    has_foods: bool,
}

impl Makeup {
    pub fn add(&mut self, food: Signs) {
        let own = &mut self.together;
        // The first meat on the list is the dish's, and any meat counts before beans.
        if own.protein.is_none() || (food.is_meat && !own.is_meat) {
            own.protein = food.protein.or(own.protein);
        }
        own.is_meat |= food.is_meat;
        own.is_egg |= food.is_egg;
        own.is_base |= food.is_base;
        own.is_sweet |= food.is_sweet;
        own.is_savoury |= food.is_savoury;
        self.has_foods = true;
    }

    /// "chicken", "beans".
    pub fn main_ingredient(&self) -> Option<&'static str> {
        let protein = self.together.protein.and_then(|at| PROTEINS.get(at));
        protein
            .map(|(_, name)| *name)
            .or(self.together.is_egg.then_some("eggs"))
    }

    pub fn course(&self, title: &str, tags: &[impl AsRef<str>]) -> Course {
        let foods = self.together;
        let is_tagged = |list: &str| {
            tags.iter().any(|tag| {
                text::words(tag.as_ref())
                    .iter()
                    .any(|word| is_among(word, list))
            })
        };
        let is_filed_as = |list: &str| {
            tags.iter()
                .any(|tag| match text::words(tag.as_ref()).as_slice() {
                    [word] => is_among(word, list),
                    [word, second] => {
                        is_among(word, list) && matches!(second.as_str(), "dish" | "recipe")
                    }
                    _ => false,
                })
        };
        let noun = last_noun(title);
        let is_a_dessert = foods.is_sweet
            && !foods.is_savoury
            && (foods.protein.is_none() || is_among(&noun, NEVER_A_MEAL));
        let is_named_otherwise =
            is_among(&noun, NEVER_A_MEAL) && !(foods.is_meat && is_among(&noun, A_MEAL_WITH_MEAT));
        match () {
            _ if is_a_dessert || !self.has_foods || is_filed_as("dessert") => Course::NoMeal,
            _ if is_named_otherwise && !(is_filed_as(MAIN_TAGS) && foods.is_savoury) => {
                Course::NoMeal
            }
            _ if is_filed_as(OTHER_TAGS) && !is_tagged(MAIN_TAGS) => Course::NoMeal,
            _ if foods.protein.is_some() || foods.is_egg || is_among(&noun, WHOLE_MEALS) => {
                Course::Main
            }
            _ if foods.is_base && foods.is_savoury => Course::Main,
            _ => Course::Light,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dinner_is_told_from_a_dessert_a_side_and_a_sauce() {
        let cases = "Main: Omelette = eggs; Main: Dal = red lentils; Main: Crab cakes = crab, egg, breadcrumbs
            Main: Tofu with peanut sauce = tofu, honey, soy sauce; Main: Honey salmon = salmon, honey
            Main: Leek soup = leeks, potatoes; Main: Arrabbiata = penne, tomatoes; Main: Chicken pie = chicken thighs, flour
            NoMeal: Apple pie = apples, sugar, flour, egg; NoMeal: Nana's special = cocoa powder, eggs, flour, sugar
            NoMeal: Carrot cake = carrots, eggs, sugar; NoMeal: Rice pudding = rice, milk, sugar; NoMeal: Fries = potatoes
            NoMeal: Black bean brownies = black beans, cocoa powder; NoMeal: Tomato sauce = tomatoes, garlic
            NoMeal: Chicken stock = whole chicken, onions; NoMeal: Pizza dough = flour, yeast; NoMeal: Hummus = chickpeas, tahini
            Light: Roasted carrots = carrots, olive oil; Light: Steamed rice = rice";
        for case in cases.split([';', '\n']) {
            let (wanted, recipe) = case.trim().split_once(": ").unwrap();
            let (title, foods) = recipe.split_once(" = ").unwrap();
            let mut makeup = Makeup::default();
            foods
                .split(", ")
                .for_each(|name| makeup.add(Signs::of(&Food::named(name))));
            assert_eq!(
                format!("{:?}", makeup.course(title, &[""; 0])),
                wanted,
                "{title}"
            );
            assert_eq!(makeup.course(title, &["Desserts"]), Course::NoMeal);
        }
    }

    #[test]
    fn every_kind_that_is_named_here_is_a_row_of_the_table() {
        let kinds = PROTEINS
            .iter()
            .map(|(kind, _)| kind)
            .chain(&BASES)
            .chain(&SWEETENERS);
        let unknown: Vec<_> = kinds
            .filter(|kind| {
                Food::named(kind)
                    .head
                    .is_none_or(|row| row.name() != **kind)
            })
            .collect();
        assert!(unknown.is_empty(), "{unknown:?}");
    }
}
