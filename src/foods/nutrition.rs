//! What a serving of a recipe comes to, estimated from its lines and the food table.

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    food::Foods,
    ingredient::Ingredient,
    recipe::Recipe,
    sources::Source,
    table::Nutrients,
    unit::{Amount, Dimension},
    vocabulary::Form,
};

/// More fat than this, "for frying", is a bath that the food only takes some of.
const FRYING_BATH_GRAMS: f64 = 100.0;
/// The share of such a bath that is counted. It is a guess: fried foods vary widely.
const FRYING_SHARE_EATEN: f64 = 0.15;

/// For one serving.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Nutrition {
    pub calories: u32,
    /// Grams, as are fat and carbohydrate.
    pub protein: u32,
    pub fat: u32,
    pub carbohydrate: u32,
    /// Ingredients that are optional, unmeasured or unknown.
    pub left_out: Vec<String>,
    /// Always true.
    estimated: bool,
}

/// What is eaten of one food, as its nutrients in 100 g and its grams.
fn eaten(foods: &Foods, ingredient: &Ingredient, name: &str) -> Option<(Nutrients, f64)> {
    let mut amount = ingredient.amount().filter(|_| !ingredient.optional)?;
    // Of a range, the middle.
    amount.quantity = &(&amount.quantity + ingredient.quantity.as_ref()?) / &2.into();
    let mut food = foods.food(name);
    let mut size = ingredient.size.as_ref();
    if food.form == Some(Form::Cooked) {
        let source = Source::of(name, &food)?;
        (amount, _) = source.amount_for(foods, &amount, size.take())?;
        food = foods.food(&source.name);
    }
    let Amount { quantity, unit } = amount;
    let figures = food.figures?;
    let nutrients = figures.nutrients()?;
    let mut grams = foods.measure(&food, &unit, size).grams(&quantity)?.number();

    // The table's pieces and cups are already without bone and peel. A weight from a shop is not.
    let line = ingredient.text.to_lowercase();
    let is_trimmed = ["boneless", "fillet", "peeled", "shelled", "trimmed"]
        .iter()
        .any(|word| line.contains(word));
    if unit.dimension() == Dimension::Mass && !is_trimmed {
        grams *= 1.0 - figures.waste();
    }
    if nutrients.fat > 90.0 && grams > FRYING_BATH_GRAMS && line.contains("fry") {
        grams *= FRYING_SHARE_EATEN;
    }
    Some((nutrients, grams))
}

impl Nutrition {
    /// `None` if nothing could be counted.
    pub fn of(foods: &Foods, recipe: &Recipe) -> Option<Self> {
        let servings = recipe.servings?;
        let mut total = Nutrients::default();
        let mut has_counted = false;
        let mut left_out = Vec::new();
        for ingredient in recipe.ingredients.iter().flat_map(Ingredient::foods) {
            let first_choice = ingredient.options(foods).into_iter().next()?;
            for name in foods.parts_of(&first_choice) {
                let Some((nutrients, grams)) = eaten(foods, ingredient, &name) else {
                    let food = foods.food(&name);
                    // Water, salt and a pinch of spice change no figure.
                    let matters = !matches!(food.aisle, "tap" | "spices" | "household");
                    if matters && !left_out.contains(&name) {
                        left_out.push(name);
                    }
                    continue;
                };
                let hundreds = grams / 100.0;
                total.calories += nutrients.calories * hundreds;
                total.protein += nutrients.protein * hundreds;
                total.fat += nutrients.fat * hundreds;
                total.carbohydrate += nutrients.carbohydrate * hundreds;
                has_counted = true;
            }
        }
        let each = |whole: f64| (whole / f64::from(servings)).round() as u32;
        has_counted.then(|| Self {
            calories: each(total.calories),
            protein: each(total.protein),
            fat: each(total.fat),
            carbohydrate: each(total.carbohydrate),
            left_out,
            estimated: true,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(lines: &[&str], servings: u32) -> Option<Nutrition> {
        let ingredients: Vec<_> = lines.iter().map(|line| Ingredient::parse(line)).collect();
        let recipe = Recipe {
            ingredients,
            servings: Some(servings),
            ..Recipe::default()
        };
        Nutrition::of(&Foods::default(), &recipe)
    }

    #[test]
    fn a_serving_is_the_sum_of_the_lines_and_names_what_it_left_out() {
        let lines = [
            "200 g flour",
            "100 g butter",
            "2 eggs",
            "salt",
            "1 cup zorblat",
            "50 g walnuts (optional)",
            "cream, to serve",
        ];
        let nutrition = of(&lines, 4).unwrap();
        // USDA has 364, 717 and 143 kcal in 100 g, and an egg weighs 50 g.
        assert_eq!(nutrition.calories, (2 * 364 + 717 + 143) / 4);
        assert_eq!(nutrition.fat, 23);
        assert_eq!(nutrition.left_out, ["zorblat", "walnuts", "cream"]);
        assert!(of(&["1 cup zorblat"], 2).is_none());
    }

    #[test]
    fn cooked_rice_and_frying_oil_count_for_what_is_eaten() {
        let calories = |line| of(&[line], 1).unwrap().calories;
        assert!(calories("1 cup cooked jasmine rice") * 3 < calories("1 cup jasmine rice"));
        assert!(calories("1 l oil, for deep frying") * 5 < calories("1 l oil"));
    }
}
