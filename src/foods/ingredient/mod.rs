//! Ingredient lines as cooks write them. The line is always kept; what cannot be measured has no
//! quantity.

mod clauses;
mod lines;
mod names;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    amounts::{self, Stated},
    food::{Food, Foods},
    table::{self, Certainty},
    unit::{Amount, Dimension, Unit},
    vocabulary::{Role, has_role},
};
use crate::values::{Quantity, limits, text};
pub use clauses::SEE_RECIPE;
pub use lines::{read_lines, without_bullet};
pub use names::split_list;
use names::{after_part_of, names_in};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Ingredient {
    pub text: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantity: Option<Quantity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantity_max: Option<Quantity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<Unit>,
    /// What each one holds, as in a 14 oz can.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<Amount>,
    /// "butter or margarine".
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    /// The same for any number of servings.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub fixed: bool,
    /// The heading that it stands under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    /// The other foods on the same line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Self>,
    /// The line is an instruction or the like, with nothing to buy.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_note: bool,
    /// The recipe that the line calls for, which the household may or may not have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipe: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IngredientView {
    /// As written, for the recipe's own servings.
    text: String,
    name: String,
    quantity: Option<f64>,
    quantity_max: Option<f64>,
    unit: Option<Unit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    alternatives: Vec<String>,
    optional: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    section: Option<String>,
    /// The other foods on the same line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    also: Vec<String>,
    /// An instruction or the like, with nothing to buy.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    note: bool,
    /// Another recipe that it calls for.
    #[serde(skip_serializing_if = "Option::is_none")]
    recipe: Option<String>,
}

/// The amount that a line begins or ends with, and the rest.
fn amount_and_rest(body: &str) -> (Stated, &str) {
    let found = amounts::leading(body)
        .or_else(|| amounts::trailing(body).map(|(name, stated)| (stated, name)));
    found.unwrap_or((Stated::default(), body))
}

impl Ingredient {
    pub fn parse(line: &str) -> Self {
        crate::values::work::spend(10 + line.len() / 2);
        let plain = amounts::normalize(line);
        let body = clauses::without_label(without_bullet(&plain));
        let mut ingredient = Self::single(body);
        ingredient.text = line.to_owned();
        if ingredient.name.is_empty() {
            ingredient.name = text::shorten(line, limits::NAME_CHARS);
        }
        ingredient.optional = clauses::is_optional(&plain);
        ingredient.is_note = clauses::is_no_purchase(body, ingredient.quantity.is_some());
        if let Some((name, is_in_servings)) = clauses::recipe_named(amount_and_rest(body).1) {
            ingredient.call_for_recipe(&name, is_in_servings);
        }
        if !ingredient.is_note {
            ingredient.also = clauses::further_foods(body, &ingredient);
        }
        ingredient
    }

    fn call_for_recipe(&mut self, name: &str, is_in_servings: bool) {
        let food = Self::single(name);
        self.name = food.name;
        self.alternatives = food.alternatives;
        self.recipe = Some(text::shorten(name, limits::NAME_CHARS));
        if is_in_servings {
            self.unit = Unit::parse("serving").ok().map(|(unit, _)| unit);
        }
    }

    /// The first food of a line that has been normalized.
    fn single(body: &str) -> Self {
        let (stated, rest) = amount_and_rest(after_part_of(body));
        // "⅔ Scant 2/3 cup sugar" says its amount twice.
        let again = amounts::leading(rest).filter(|(again, _)| {
            stated.unit.is_none() && again.unit.is_some() && again.quantity == stated.quantity
        });
        let (stated, rest) = again.unwrap_or((stated, rest));
        // "1 tsp salt 5 mL" says its amount again at the end, and "Baking soda, 1 tsp" only there.
        let rest = amounts::trailing(rest)
            .filter(|_| stated.quantity.is_some())
            .map_or(rest, |(name, _)| name);
        let mut names = names_in(rest, stated.unit.as_ref()).into_iter();
        let name = names
            .next()
            .or_else(|| names_in(body, None).into_iter().next())
            .unwrap_or_else(|| body.to_owned());
        let name = clauses::with_afterthought(name, rest);
        // "3 cups rice, cooked" is cooked rice, which dry rice does not cover.
        let cooked = format!("cooked {name}");
        let is_by_volume = stated
            .unit
            .as_ref()
            .is_some_and(|unit| unit.dimension() == Dimension::Volume);
        let name = if is_by_volume
            && body.to_lowercase().ends_with(", cooked")
            && table::named(&cooked).is_some()
        {
            cooked
        } else {
            name
        };
        let quantity = stated.quantity.filter(|quantity| !quantity.is_zero());
        Self {
            name: text::shorten(&name, limits::NAME_CHARS),
            unit: stated
                .unit
                .or_else(|| quantity.is_some().then(Unit::default)),
            quantity,
            quantity_max: stated.most,
            size: stated.size,
            alternatives: names.collect(),

            ..Self::default()
        }
    }

    /// The amount, and the rest of the line as it was written.
    pub fn split_amount(line: &str) -> (Stated, String) {
        let plain = amounts::normalize(line);
        let (stated, name) = amount_and_rest(without_bullet(&plain));
        (stated, name.to_owned())
    }

    /// A heading such as "Optional toppings" speaks for every line under it.
    pub fn under(mut self, section: Option<String>) -> Self {
        if section.as_deref().is_some_and(clauses::is_optional) {
            self.make_optional();
        }
        Self { section, ..self }
    }

    pub fn make_optional(&mut self) {
        self.optional = true;
        for other in &mut self.also {
            other.optional = true;
        }
    }

    /// Each food that the line calls for.
    pub fn foods(&self) -> impl Iterator<Item = &Self> {
        let first = (!self.is_note).then_some(self);
        first.into_iter().chain(&self.also)
    }

    /// Its food and that food's alternatives, as they are written.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.name]
            .into_iter()
            .chain(&self.alternatives)
            .map(String::as_str)
    }

    /// "Rice, to serve": it is shopped for, but the dish can be cooked without it.
    pub fn is_a_serving_suggestion(&self) -> bool {
        const SIGNS: [&str; 6] = [
            "to serve",
            "for serving",
            "serve with",
            "served with",
            "garnish",
            "serving suggestion",
        ];
        let said = format!(
            "{} {}",
            self.text,
            self.section.as_deref().unwrap_or_default()
        )
        .to_lowercase();
        // "Parmesan, plus more to serve" is also cooked with.
        let is_also_cooked = ["plus", "extra", "more"]
            .iter()
            .any(|sign| said.contains(sign));
        !is_also_cooked && SIGNS.iter().any(|sign| said.contains(sign))
    }

    /// What the line says besides its foods, and how sure it is that a food mentioned there goes in.
    pub fn remarks(&self) -> Vec<(String, Certainty)> {
        let name = (!self.is_note || self.recipe.is_some()).then_some(self.name.as_str());
        let mut remarks = clauses::remarks(&amounts::normalize(&self.text), name);
        // "Peanut topping" may have been taken for a heading, and be something to buy.
        remarks.extend(
            self.section
                .iter()
                .flat_map(|heading| clauses::remarks(heading, None)),
        );
        remarks
    }

    pub fn scaled(&self, factor: &Quantity) -> Self {
        let scale = |quantity: &Option<Quantity>| {
            quantity
                .as_ref()
                .map(|q| if self.fixed { q.clone() } else { q * factor })
        };
        Self {
            quantity: scale(&self.quantity),
            quantity_max: scale(&self.quantity_max),
            also: self.also.iter().map(|other| other.scaled(factor)).collect(),
            ..self.clone()
        }
    }

    /// The amount to have in the house: the top of a range, and nothing for a pinch.
    pub fn amount(&self) -> Option<Amount> {
        let unit = self
            .unit
            .clone()
            .filter(|unit| unit.dimension() != Dimension::Vague)?;
        Some(Amount {
            quantity: self
                .quantity_max
                .clone()
                .or_else(|| self.quantity.clone())?,
            unit,
        })
    }

    /// What a shop would call each food that will do, the best first: "canned tomatoes", or "butter"
    /// and "margarine".
    pub fn options(&self, foods: &Foods) -> Vec<String> {
        let mut options = Vec::new();
        for name in [&self.name].into_iter().chain(&self.alternatives) {
            // A household's own word must stay whole, to be found among its aliases.
            let mut name = if foods.meaning(name) == name {
                names::for_a_list(name)
            } else {
                name.clone()
            };
            if let Some(unit) = &self.unit {
                name = foods.sold_as(&name, unit);
            }
            if self.is_drained(foods, &name) {
                name = format!("canned {name}");
            }
            let from_the_rack = self.dried_counterpart(&foods.food(&name), &name);
            let is_teaspoons = self
                .unit
                .as_ref()
                .is_some_and(|unit| unit.as_str() == "tsp");
            match from_the_rack {
                Some(dried) if is_teaspoons => options.extend([dried, name]),
                Some(dried) => options.extend([name, dried]),
                None => options.push(name),
            }
        }
        options
    }

    /// A vegetable that is drained, and was not washed or cooked first, comes from a can or a jar.
    fn is_drained(&self, foods: &Foods, name: &str) -> bool {
        let line = self.text.to_lowercase();
        let wetted = [
            "wash", "soak", "cook", "boil", "blanch", "thaw", "fresh", "salt", "grate",
        ];
        line.contains("drained")
            && !wetted.iter().any(|word| line.contains(word))
            && foods.food(name).aisle == "produce"
            && foods.food(&format!("canned {name}")).facts.is_some()
    }

    /// A spoonful of plain "thyme" or "ginger" may be the fresh or the dried.
    fn dried_counterpart(&self, food: &Food, name: &str) -> Option<String> {
        let facts = food.facts?;
        let is_spoonful = matches!(self.unit.as_ref()?.as_str(), "tsp" | "tbsp");
        if !is_spoonful || food.aisle != "produce" || !(facts.is_a("herbs") || facts.is_a("ginger"))
        {
            return None;
        }
        let says_fresh = |word: &String| {
            matches!(word.as_str(), "fresh" | "leaf" | "root") || has_role(word, Role::Prep)
        };
        if text::words(&self.text).iter().any(says_fresh) {
            return None;
        }
        let dried = table::named(&format!("ground {name}"))
            .or_else(|| table::named(&format!("dried {name}")))?;
        Some(dried.name().to_owned())
    }

    /// With any alternatives: "butter or margarine".
    pub fn shopping_name(&self) -> String {
        self.options(&Foods::default()).join(" or ")
    }

    pub fn view(self) -> IngredientView {
        IngredientView {
            text: self.text,
            name: self.name,
            quantity: self.quantity.as_ref().map(Quantity::number),
            quantity_max: self.quantity_max.as_ref().map(Quantity::number),
            unit: self.unit,
            size: self.size.map(|size| size.to_string()),
            alternatives: self.alternatives,
            optional: self.optional,
            section: self.section,
            also: self.also.into_iter().map(|other| other.name).collect(),
            note: self.is_note,
            recipe: self.recipe,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `line => quantity[-max] unit [of size] | name [| alternative]`
    const LINES: &str = "\
        2½ tablespoons rice vinegar => 2.5 tbsp | rice vinegar
        1 1/2 cups whole milk => 1.5 cup | whole milk
        1-1/2 lbs. flank steak, sliced thinly => 1.5 lb | flank steak
        1 and a half cups oats => 1.5 cup | oats
        ¹⁄₃ cup honey => 0.333 cup | honey
        0,5 l Milch => 0.5 l | Milch
        1,500 g potatoes => 1500 g | potatoes
        120g de riz basmati => 120 g | riz basmati
        2 dl cream => 200 ml | cream
        2-3 garlic cloves => 2-3 each | garlic cloves
        1 to 2 teaspoons sugar => 1-2 tsp | sugar
        200g-250g spinach => 200-250 g | spinach
        30g/1oz butter, melted => 30 g | butter
        900g/2lb 2oz leeks => 900 g | leeks
        1 lb 4 oz carrots => 1.25 lb | carrots
        1 cup plus 2 tablespoons flour => 1.125 cup | flour
        1 cup (240 ml) warm water => 1 cup | warm water
        2 (14 oz) cans chickpeas, drained => 2 can of 14 oz | chickpeas
        2 x 400g tins chopped tomatoes => 2 can of 400 g | chopped tomatoes
        one 15-ounce can black beans => 1 can of 15 oz | black beans
        400g can of coconut milk => 1 can of 400 g | coconut milk
        1 can (28 ounces) crushed tomatoes => 1 can of 28 oz | crushed tomatoes
        4 (6-ounce) salmon fillets => 4 each of 6 oz | salmon fillets
        juice of 1 lemon => 1 each | lemon
        Finely grated zest and juice of ½ orange => 0.5 each | orange
        a pinch of saffron => - pinch | saffron
        a few sprigs of thyme => - sprig | thyme
        half an onion => 0.5 each | onion
        half and half => - - | half and half
        a dozen eggs => 12 each | eggs
        3 large eggs, beaten => 3 each | eggs
        2 heaped tbsp finely chopped fresh parsley => 2 tbsp | fresh parsley
        1 T oil => 1 tbsp | oil
        4 cloves => 4 each | cloves
        2 rib eye steaks => 2 each | rib eye steaks
        2cm piece of ginger, grated => 1 piece | ginger
        8 6-inch corn tortillas => 8 each | corn tortillas
        1 lb boneless, skinless chicken thighs => 1 lb | boneless skinless chicken thighs
        Salt and freshly ground black pepper, to taste => - - | Salt and black pepper
        olive oil for frying => - - | olive oil
        2 cups chicken or vegetable stock => 2 cup | chicken stock | vegetable stock
        50 g butter or margarine => 50 g | butter | margarine
        2% milk => - - | 2% milk
        00 flour => - - | 00 flour
        - 500ml water => 500 ml | water
        milk 0,5 l => 0.5 l | milk
        eggs x6 => 6 each | eggs
        Flour (200 g) => 200 g | Flour
        1 tsp salt 5 mL => 1 tsp | salt
        Sugar 2 cups (400 grams) => 2 cup | Sugar
        75g-110g/3oz-4oz coconut => 75-110 g | coconut
        ½ cup palm or brown sugar => 0.5 cup | palm sugar | brown sugar
        1 cup water or chicken stock => 1 cup | water | chicken stock
        1.000 g Mehl => 1000 g | Mehl
        11/2 cups flour => 1.5 cup | flour
        500g - 1kg potatoes => 500-1000 g | potatoes
        1 tsp each cumin and coriander => 1 tsp | cumin and coriander
        1. 2 cups flour => 2 cup | flour
        3 cups rice, cooked => 3 cup | cooked rice
        1 cup mashed potatoes => 1 cup | mashed potatoes
        a pound and a half of salmon => 1.5 lb | salmon
        1000 Island dressing => - - | 1000 Island dressing
        2 Zehe/n Knoblauch => 2 clove | Knoblauch
        2 gehäufte Teelöffel Backpulver => 2 tsp | Backpulver
        1/4 + 1/8 teaspoon salt => 0.375 tsp | salt
        1 (4-ounce can) green chilies => 1 can of 4 oz | green chilies
        ½ cup 1 stick butter => 0.5 cup | butter
        2 teasoons vanilla => 2 tsp | vanilla
        1 thumb-size piece fresh ginger => 1 piece | fresh ginger
        1 large orange, juice only => 1 each | orange
        Sesame seeds and sliced green onions => - - | Sesame seeds and green onions
        125g ball mozzarella => 125 g | mozzarella
        Chicken thighs, bone-in - 1.5 kg => 1.5 kg | Chicken thighs
        Onions: 2 large => 2 each | Onions
        1/0 cup rice => - - | 1/0 cup rice";

    #[test]
    fn lines_are_read_as_a_cook_would() {
        for (line, want) in LINES
            .lines()
            .map(|case| case.trim().split_once(" => ").unwrap())
        {
            let got = Ingredient::parse(line);
            let quantity = got.quantity.map_or("-".into(), |q| q.to_string());
            let most = got.quantity_max.map_or(String::new(), |q| format!("-{q}"));
            let size = got.size.map_or(String::new(), |size| format!(" of {size}"));
            let names = [vec![got.name], got.alternatives].concat().join(" | ");
            assert_eq!(
                format!(
                    "{quantity}{most} {}{size} | {names}",
                    got.unit.as_ref().map_or("-", Unit::as_str)
                ),
                want,
                "{line}"
            );
            assert_eq!(got.text, line);
        }
    }

    #[test]
    fn a_line_is_optional_only_when_its_food_is() {
        for line in [
            "1 tsp chili flakes (optional)",
            "Optional: powdered sugar to dust",
            "parsley, chopped, optional",
            "sesame seeds for garnish, if desired",
            "1 chili (optional, but good)",
            "walnuts (chopped, optional)",
            "scallions (for serving (optional))",
            "1 tbsp rum, if you like",
        ] {
            assert!(Ingredient::parse(line).optional, "{line}");
        }
        for line in [
            "2 lb chicken thighs, bone-in (boneless also works, if desired)",
            "4 potatoes, peeled if desired",
            "2 apples, peeled, if you like",
            "1 salmon fillet (skin optional)",
            "50 g butter, plus more to serve (optional)",
            "1 lb beef (optional: use lentils)",
        ] {
            assert!(!Ingredient::parse(line).optional, "{line}");
        }
    }

    /// `line => the foods to buy`
    const PURCHASES: &str = "\
        Brown rice, sliced green onions, sesame seeds and lime wedges, for serving => Brown rice; green onions; sesame seeds and lime wedges
        To garnish: thyme sprigs, grated parmesan, zorblat => thyme sprigs; parmesan; zorblat
        1 onion, 2 carrots => onion; carrots
        1 tsp each salt, cumin, and paprika => salt; cumin; paprika
        2 apples, Granny Smith => apples
        cheese, cheddar if you have it => cheese
        salt, to taste => salt
        Serve with rice => rice
        To brush on the dough => nothing
        For full ingredient list, see Nutrition => nothing
        Strawberry puree, from above => nothing
        1 Tbsp chicken or vegetable bouillon powder => chicken bouillon powder or vegetable bouillon powder
        1 lb ground beef or turkey => ground beef or ground turkey
        2 tbsp butter or olive oil => butter or olive oil
        1 tbsp olive or avocado oil => olive oil or avocado oil
        1 large courgette peeled into ribbons all around the edge => courgette
        3 cups of good-quality, unsalted chicken stock => unsalted chicken stock
        ⅔ Scant 2/3 cup sugar => sugar
        1 tsp Paprika, smoked => smoked Paprika
        200 g pasta (gluten-free) => gluten-free pasta
        2 tbsp Heinz ketchup => ketchup
        1 tsp coriander => ground coriander or coriander
        1 tsp chopped thyme => thyme
        1 can peaches => canned peaches
        2 sprigs oregano => fresh oregano
        1 pint cherry or grape tomatoes => cherry tomatoes or grape tomatoes
        5 tbsp vegetable or sunflower oil => vegetable oil or sunflower oil
        1 tbsp fresh dill or 1 tsp dried => fresh dill or dried dill
        1 tsp McCormick Coriander, Ground => ground Coriander
        1 cup flour (gluten-free, if needed) => flour
        1 lb shrimp, shells reserved from peeling => shrimp
        1 egg, beaten with 2 tbsp milk => egg; milk
        2 chipotles in adobo + 1 tbsp sauce => chipotles in adobo
        2 cups stock (see recipe), 2 eggs => stock; eggs
        4 oz diced jalapeños (drained) => canned jalapeños
        4 ears corn => corn on the cob
        9x13-inch baking dish => nothing
        1 cup zorblat à la blorp => zorblat à la blorp";

    #[test]
    fn a_line_becomes_the_things_to_buy() {
        for case in PURCHASES.lines() {
            let (line, want) = case.trim().split_once(" => ").unwrap();
            let ingredient = Ingredient::parse(line);
            let names: Vec<_> = ingredient.foods().map(Ingredient::shopping_name).collect();
            let got = if names.is_empty() {
                "nothing".into()
            } else {
                names.join("; ")
            };
            assert_eq!(got, want, "{line}");
        }
    }

    #[test]
    fn any_jumble_of_recipe_words_keeps_its_text_and_gets_a_name() {
        let parts = [
            "1", "½", "/", "-", "(", ")", "x", " ", " ", ",", ".", "g", "cup", "can", "of", "or",
            "é", "茶", "0", "a", "to", "%", "İ",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..5_000 {
            let line: String = (0..random.usize(1..12))
                .map(|_| *random.choice(&parts).unwrap())
                .collect();
            let got = Ingredient::parse(&line);
            assert!(got.text == line && !got.name.is_empty(), "{line:?}");
        }
    }
}
