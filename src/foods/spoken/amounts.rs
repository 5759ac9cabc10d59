//! Amounts as they are said in a kitchen: "about ¾ gallon", "2 loaves of bread".

use crate::{
    foods::{
        food::Food,
        plurals,
        unit::{Amount, Dimension, Unit},
    },
    values::Quantity,
};

fn is_round(amount: &Amount) -> bool {
    let quantity = &amount.quantity;
    let is_multiple = |parts| quantity.round_to(&Quantity::ratio(1, parts)) == *quantity;
    match amount.unit.as_str() {
        "kg" | "l" => is_multiple(10) || is_multiple(4),
        "g" | "ml" => is_multiple(1),
        _ => is_multiple(4) || is_multiple(3),
    }
}

/// To the nearest figure that a cook would say, which may be nothing.
fn rounded(amount: &Amount) -> Amount {
    let Amount { quantity, unit } = amount.in_handy_unit();
    let is_from = |least: u32| quantity >= least.into();
    let step = match unit.as_str() {
        "kg" | "l" => Quantity::ratio(1, 10),
        "g" | "ml" if is_from(100) => 10.into(),
        "g" | "ml" if is_from(20) => 5.into(),
        "g" | "ml" => 1.into(),
        _ if is_from(5) => 1.into(),
        "each" | "oz" | "fl oz" | "tbsp" => Quantity::ratio(1, 2),
        _ if is_from(2) => Quantity::ratio(1, 2),
        _ => Quantity::ratio(1, 4),
    };
    Amount {
        quantity: quantity.round_to(&step),
        unit,
    }
}

fn hedged(amount: &Amount, say: impl Fn(&Amount) -> String) -> Option<String> {
    if is_round(amount) {
        return Some(say(amount));
    }
    let near = rounded(amount);
    if near.quantity.is_zero() {
        return None;
    }
    let is_exact = near == amount.in_handy_unit();
    let hedge = if is_exact { "" } else { "about " };
    Some(format!("{hedge}{}", say(&near)))
}

/// "about ¾ gallon", where the food has just been named.
pub fn roughly(amount: &Amount, name: &str) -> String {
    hedged(&in_packs(amount, name), Amount::to_string).unwrap_or_else(|| "a little".into())
}

/// "about ¾ gallon of milk". What meals leave is seldom a round figure.
pub fn roughly_of(amount: &Amount, name: &str) -> String {
    hedged(&in_packs(amount, name), |amount| amount.of(name))
        .unwrap_or_else(|| format!("a trace of {name}"))
}

/// What a bare number of this food counts, if not pieces of it.
fn usual_pack(name: &str) -> Option<Unit> {
    let last_word = name.rsplit(' ').next()?;
    if name.ends_with('s') || Unit::known(last_word).is_some() || plurals::comes_in_pieces(name) {
        return None;
    }
    let food = Food::named(name);
    let is_weighed_singly = food.grams_in("each").is_some();
    let fallback = match food.aisle {
        "meat" | "fish" => return None,
        "spices" | "dry goods" | "baking" if is_weighed_singly => return None,
        "produce" | "bakery" => None,
        _ if last_word == "juice" => Some("bottle"),
        _ => Some("pack"),
    };
    match food.figures?.sold_by() {
        Some(unit) if unit.is_each() => None,
        Some(unit) if unit.dimension() == Dimension::Count => Some(unit),
        _ => Unit::known(fallback?).map(|(unit, _)| unit),
    }
}

/// On a list or a shelf, "2 bread" is two loaves. Not for recipes, where "2 nutmeg" is no jars.
pub fn in_packs(amount: &Amount, name: &str) -> Amount {
    if amount.unit.is_each()
        && let Some(unit) = usual_pack(name)
    {
        return Amount {
            quantity: amount.quantity.clone(),
            unit,
        };
    }
    amount.clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_round_and_say_what_they_count() {
        for (quantity, unit, name, want) in [
            ("0.868", "gallon", "milk", "about ¾ gallon of milk"),
            ("0.399", "bag", "onions", "about ½ bag of onions"),
            ("5.62", "each", "onions", "about 6 onions"),
            ("1234.567", "g", "flour", "about 1.2 kg of flour"),
            ("0.37", "l", "cream", "370 ml of cream"),
            ("6.167", "tbsp", "butter", "about 6 tbsp of butter"),
            ("0.01", "jar", "jam", "a trace of jam"),
            ("340", "g", "coffee", "340 g of coffee"),
            ("2/3", "cup", "rice", "⅔ cup of rice"),
            ("2", "each", "bread", "2 loaves of bread"),
            ("2", "each", "milk", "2 cartons of milk"),
            ("3", "each", "bay leaves", "3 bay leaves"),
            ("12", "each", "egg", "12 eggs"),
            ("2", "each", "widgets", "2 widgets"),
        ] {
            let amount = Amount::given(Quantity::parse(quantity).unwrap(), unit).unwrap();
            assert_eq!(roughly_of(&amount, name), want);
        }
    }
}
