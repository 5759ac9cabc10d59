//! A recipe's lines taken together: which are headings, and what each heading says of those below.

use super::Ingredient;
use crate::{
    foods::{amounts, food::Food},
    values::{limits, text},
};

/// Words for a part of a dish that nobody buys under that name.
const PARTS: [&str; 14] = [
    "assembly",
    "base",
    "coating",
    "decoration",
    "equipment",
    "extra",
    "filling",
    "garnish",
    "ingredient",
    "layer",
    "main",
    "marinade",
    "other",
    "topping",
];
/// The same, where a longer name such as "soy sauce" is a food.
const PARTS_OR_FOODS: [&str; 14] = [
    "batter", "cake", "crumble", "crust", "dough", "dressing", "frosting", "ganache", "glaze",
    "icing", "salad", "sauce", "slaw", "streusel",
];

pub fn without_bullet(line: &str) -> &str {
    let bare = line.trim_start_matches([
        '-', '–', '*', '•', '·', '▢', '☐', '□', '◦', '‣', '✓', '▪', '●', ' ',
    ]);
    let numbered = bare.trim_start_matches(|c: char| c.is_ascii_digit());
    let bare = numbered
        .strip_prefix(". ")
        .or_else(|| numbered.strip_prefix(") "))
        .filter(|_| numbered.len() < bare.len())
        .unwrap_or(bare);
    bare.strip_prefix("[ ]")
        .or_else(|| bare.strip_prefix("[x]"))
        .unwrap_or(bare)
        .trim_start()
}

fn has_amount(line: &str) -> bool {
    amounts::number(&amounts::normalize(without_bullet(line))).is_some()
}

fn bare(line: &str) -> &str {
    line.trim_matches(['#', '*', '_', '=', '-', '[', ']', ' '])
}

fn title(line: &str) -> String {
    text::shorten(
        bare(line).trim_end_matches([':', '*', ' ']),
        limits::NAME_CHARS,
    )
}

/// "For the sauce:", "## Topping" or "FOR THE DOUGH", which head the lines below them.
fn heading(line: &str) -> Option<String> {
    let bare = bare(line);
    let is_marked = bare.ends_with(':')
        || line.starts_with(['#', '='])
        || (line.starts_with('[') && line.ends_with(']'));
    let is_worded = bare.to_lowercase().starts_with("for the ") && !bare.contains([':', ',']);
    ((is_marked || is_worded) && !has_amount(bare)).then(|| title(line))
}

/// A heading that nothing marks as one, such as "Marinade" or "CHOCOLATE CAKE". Only the line after
/// it shows that it is not something to buy.
fn is_unmarked_heading(line: &str, next: &str) -> bool {
    let words = text::words(line);
    let Some(last) = words.last() else {
        return false;
    };
    if has_amount(line) || words.len() > 4 || line.contains([',', '(', ':']) {
        return false;
    }
    let is_known = Food::named(line).facts.is_some();
    let shouts =
        |line: &str| !line.contains(char::is_lowercase) && line.contains(char::is_uppercase);
    let names_a_part = PARTS_OR_FOODS.contains(&last.as_str());
    let is_heading_before_amounts = (names_a_part && words.len() == 1)
        || (shouts(line) && !shouts(next) && (names_a_part || !is_known));
    (PARTS.contains(&last.as_str()) && (words.len() == 1 || !is_known) && has_amount(next))
        || (is_heading_before_amounts && has_amount(next))
}

/// Every line that is no heading, with the heading that it stands under.
pub fn read_lines(lines: &[String]) -> Vec<Ingredient> {
    let mut ingredients = Vec::new();
    let mut section = None;
    for (at, line) in lines.iter().enumerate() {
        let next = lines.get(at + 1).map_or("", String::as_str);
        let unmarked = || is_unmarked_heading(line, next).then(|| title(line));
        match heading(line).or_else(unmarked) {
            Some(heading) => section = Some(heading).filter(|heading| !heading.is_empty()),
            None => ingredients.push(Ingredient::parse(line).under(section.clone())),
        }
    }
    ingredients
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<String> {
        let lines: Vec<String> = text.split('|').map(str::to_owned).collect();
        let told = |line: Ingredient| {
            let optional = if line.optional { "?" } else { "" };
            format!(
                "{}/{}{optional}",
                line.section.unwrap_or_default(),
                line.name
            )
        };
        read_lines(&lines).into_iter().map(told).collect()
    }

    #[test]
    fn headings_are_told_from_foods_with_or_without_a_mark() {
        assert_eq!(heading("2 cups of any of these:"), None);
        assert_eq!(
            read("For the sauce:|1 onion|## Topping|salt|Marinade|2 limes|CHOCOLATE CAKE|2 eggs"),
            [
                "For the sauce/onion",
                "Topping/salt",
                "Marinade/limes",
                "CHOCOLATE CAKE/eggs"
            ]
        );
        assert_eq!(
            read("Soy sauce|1 onion|SALT|2 eggs|dressing"),
            ["/Soy sauce", "/onion", "/SALT", "/eggs", "/dressing"]
        );
        assert_eq!(
            read("Optional toppings:|1 avocado|To serve:|rice"),
            ["Optional toppings/avocado?", "To serve/rice"]
        );
    }
}
