//! Which foods matter most to a listener: the meat and vegetables, and not the paprika.

use crate::{
    foods::{food::Food, table::Facts},
    values::speech::{Gist, Sort},
};

const ANIMALS: [&str; 5] = ["chicken", "turkey", "beef", "lamb", "pork"];

fn main_name(head: Facts) -> &'static str {
    let animal = ANIMALS.into_iter().find(|animal| head.is_a(animal));
    animal.unwrap_or(head.name())
}

fn sort_of(food: &Food, name: &str) -> Sort {
    let is_a = |general| food.head.is_some_and(|head| head.is_a(general));
    match food.aisle {
        "meat" | "fish" => Sort::Main(food.head.map_or(name, |head| main_name(head)).to_owned()),
        "produce" if is_a("herbs") || is_a("garlic") || is_a("ginger") => Sort::Staple,
        "produce" if is_a("fruit") && !is_a("vegetables") => Sort::Fruit,
        "produce" => Sort::Vegetable,
        "dairy" if !is_a("egg") => Sort::Dairy,
        "household" => Sort::Household,
        "dry goods" | "cans and jars" | "oils and sauces" | "spices" | "baking" => Sort::Staple,
        _ => Sort::Other,
    }
}

pub fn gist(food: &Food, name: &str) -> Gist {
    Gist {
        sort: Some(sort_of(food, name)),
        ..Gist::new("thing", name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_is_named_by_its_animal_and_a_seasoning_is_a_staple() {
        for (name, sort) in [
            ("flank steak", Sort::Main("beef".into())),
            ("boneless chicken thighs", Sort::Main("chicken".into())),
            ("leeks", Sort::Vegetable),
            ("bananas", Sort::Fruit),
            ("garlic", Sort::Staple),
            ("paprika", Sort::Staple),
            ("zorblax", Sort::Other),
        ] {
            assert_eq!(sort_of(&Food::named(name), name), sort, "{name}");
        }
    }
}
