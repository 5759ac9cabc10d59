//! A food's name in the singular or the plural, to agree with its number.

use super::food::Food;
use crate::values::Quantity;

/// Whether people count it: eggs and onions, but not tea or caviar, whatever one piece weighs.
pub fn comes_in_pieces(name: &str) -> bool {
    let food = Food::named(name);
    let Some(facts) = food.facts.or(food.head) else {
        return false;
    };
    let is_counted = matches!(facts.aisle(), "produce" | "meat")
        || facts.name().ends_with('s')
        || facts.is_a("egg")
        || (facts.aisle() == "bakery"
            && facts.sold_by().is_some_and(|unit| unit.as_str() == "pack"));
    is_counted && food.grams_in("each").is_some()
}

/// "2 onions" for a recipe's "onion", and "1 egg" for "eggs". Only foods that are known to come in
/// pieces are changed.
pub fn counted_name(name: &str, quantity: &Quantity) -> String {
    const UNCHANGING: &[&str] = &[
        "bacon",
        "chorizo",
        "bread",
        "meat",
        "beef",
        "pork",
        "lamb",
        "fruit",
        "grass",
        "corn",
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
    if !is_wrong
        || name.contains(" in ")
        || name.contains(" with ")
        || UNCHANGING.iter().any(|word| name.ends_with(word))
        || !comes_in_pieces(name)
    {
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
