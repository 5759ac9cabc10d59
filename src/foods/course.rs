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
    sauce gravy pesto paste glaze mix bar bite ball cake pudding pancake waffle roll bun square treat truffle turnover mochi \
    tzatziki raita chimichurri hollandaise";
/// Of those, the ones that can be savoury and filling enough: crab cakes, bean balls.
const MAY_BE_A_MEAL: &str =
    "sauce gravy pesto glaze bite ball cake pudding pancake waffle fries cobbler crumble roll bun";
const WHOLE_MEALS: &str = "soup stew chowder curry casserole gratin bake pie tart quiche pizza risotto lasagna lasagne moussaka \
    ratatouille parmigiana taco burger sandwich wrap bowl stirfry chili falafel";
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
    let start = word.get(..2).unwrap_or(word);
    let mut near = list
        .split_ascii_whitespace()
        .filter(|listed| listed.starts_with(start));
    near.any(|listed| text::key(listed) == word)
}

/// "Crispy tofu", of "Crispy tofu with peanut sauce (vegan)".
fn main_part(title: &str) -> String {
    let lower = title
        .to_lowercase()
        .replace("stir-fr", "stirfr")
        .replace("stir fr", "stirfr");
    let cuts = [
        " with ", " in ", " on ", " for ", " from ", " al ", " alla ", " (", " - ", " – ", " | ",
        ": ", ", ", " recipe",
    ];
    cuts.iter()
        .fold(lower.as_str(), |kept, cut| {
            kept.split(cut).next().unwrap_or(kept)
        })
        .to_owned()
}

fn last_noun(phrase: &str) -> String {
    let mut words = text::words(phrase).into_iter().rev();
    words
        .find(|word| word.contains(char::is_alphabetic))
        .unwrap_or_default()
}

/// "Chili and cornbread" is chili, where "apple and walnut bread" is bread.
fn starts_with_a_meal(main_part: &str) -> bool {
    let Some((first, _)) = main_part
        .split_once(" and ")
        .or(main_part.split_once(" & "))
    else {
        return false;
    };
    let noun = last_noun(first);
    let signs = Signs::of(&Food::named(&noun));
    is_among(&noun, WHOLE_MEALS)
        || signs.is_base
        || (signs.is_meat && noun != "bacon" && noun != "ham")
}

/// What one food tells of a dish.
#[derive(Clone, Copy, Default)]
pub struct Signs {
    protein: Option<usize>,
    is_meat: bool,
    is_egg: bool,
    is_cheese: bool,
    is_bread: bool,
    /// Flour, pastry or fruit, with which an egg is only part of a batter.
    is_for_baking: bool,
    is_base: bool,
    /// A vegetable that is eaten for itself, or bread.
    is_filling: bool,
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
            is_cheese: head.is_a("cheese") && !is_any(&["cream cheese", "mascarpone"]),
            is_bread: food.aisle == "bakery",
            is_for_baking: food.aisle == "baking"
                || is_any(&["flour", "oats", "apple", "banana", "berries"])
                || head.name().contains("pastry"),
            is_base: is_any(&BASES) && !is_a_flavouring && !is_any(&["oats", "cereal"]),
            is_filling: food.aisle == "bakery"
                || (is_any(&["vegetables", "legumes", "mushrooms", "canned tomatoes"])
                    && !is_any(&["alliums", "herbs", "chili", "ginger"])
                    && food.aisle != "spices"),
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
        own.is_cheese |= food.is_cheese;
        own.is_bread |= food.is_bread;
        own.is_for_baking |= food.is_for_baking;
        own.is_base |= food.is_base;
        own.is_filling |= food.is_filling;
        own.is_sweet |= food.is_sweet;
        own.is_savoury |= food.is_savoury;
        self.has_foods = true;
    }

    pub fn needs_a_side(&self) -> bool {
        !self.together.is_base && !self.together.is_filling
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
        let main_part = main_part(title);
        let noun = last_noun(&main_part);
        // Beans go into brownies too.
        let has_a_centre = foods.protein.is_some()
            && (foods.is_savoury || !foods.is_sweet || self.main_ingredient() != Some("beans"));
        let is_an_egg_dish = foods.is_egg && (foods.is_savoury || !foods.is_for_baking);
        let is_a_dessert =
            foods.is_sweet && !foods.is_savoury && (!has_a_centre || is_among(&noun, NEVER_A_MEAL));
        let is_filling_enough = foods.is_meat
            || (foods.is_savoury
                && (has_a_centre || foods.is_base || (foods.is_egg && !foods.is_for_baking)));
        let is_a_meal_anyway = (is_among(&noun, MAY_BE_A_MEAL) && is_filling_enough)
            || starts_with_a_meal(&main_part)
            || (is_filed_as(MAIN_TAGS) && foods.is_savoury);
        let is_cheesy = foods.is_cheese
            && (foods.is_base || foods.is_bread || (foods.is_for_baking && foods.is_savoury));
        match () {
            _ if is_a_dessert
                || !self.has_foods
                || is_filed_as("dessert")
                || main_part.starts_with("pickled ") =>
            {
                Course::NoMeal
            }
            _ if is_among(&noun, NEVER_A_MEAL) && !is_a_meal_anyway => Course::NoMeal,
            _ if is_filed_as(OTHER_TAGS) && !is_tagged(MAIN_TAGS) => Course::NoMeal,
            _ if has_a_centre
                || is_an_egg_dish
                || is_cheesy
                || (foods.is_base && foods.is_savoury) =>
            {
                Course::Main
            }
            _ if is_among(&noun, WHOLE_MEALS) && (foods.is_savoury || !foods.is_for_baking) => {
                Course::Main
            }
            _ if foods.is_filling || foods.is_base || is_filed_as(MAIN_TAGS) => Course::Light,
            _ => Course::NoMeal,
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
            Main: Macaroni cheese = macaroni, cheddar; Main: Grilled cheese = bread, cheddar; Main: Chili and cornbread = ground beef, cornmeal
            Main: Pasta and tomato sauce = penne, tomatoes; Main: Black bean cakes = black beans, onion; Main: Veg stir-fry = broccoli
            NoMeal: Mince pies = mincemeat, flour, egg; NoMeal: Dinner rolls = flour, egg, yeast; NoMeal: Mojito = rum, mint, lime
            NoMeal: Red bean surprise = adzuki beans, sugar; NoMeal: Fruit salad = apples, grapes; NoMeal: Crêpes = flour, eggs, milk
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
