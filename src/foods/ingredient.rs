//! Ingredient lines as cooks write them. The line is always kept; what cannot be measured has no
//! quantity.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    amounts::{self, Stated},
    table,
    unit::{Amount, Dimension, Unit},
    vocabulary::{Role, has_role},
};
use crate::values::{Quantity, limits, text};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
}

/// Where a name ends and a note begins.
const NOTE_OPENERS: [&str; 39] = [
    " + ",
    " approx",
    " in their",
    " stirred ",
    " -",
    " and an equ",
    " with juice",
    " with their",
    " and their",
    " for ",
    " to taste",
    " to serve",
    " to garnish",
    " to cover",
    " to finish",
    " to decorate",
    " to dust",
    " to season",
    " to top",
    " to glaze",
    " to grease",
    " to fry",
    " to drizzle",
    " to sprinkle",
    " plus ",
    " such as ",
    " as needed",
    " as required",
    " as desired",
    " as necessary",
    " if ",
    " cut into",
    " at room",
    " from ",
    " optional",
    " about ",
    " - ",
    " mixed with",
    " dissolved in",
];

impl Ingredient {
    pub fn parse(line: &str) -> Self {
        let plain = amounts::normalize(line);
        let lower = plain.to_lowercase();
        let body = without_label(without_bullet(&plain));
        let (stated, rest) = amounts::leading(after_part_of(body))
            .or_else(|| amounts::trailing(body).map(|(name, stated)| (stated, name)))
            .unwrap_or((Stated::default(), body));
        // "1 tsp salt 5 mL" says its amount again at the end, and "Baking soda, 1 tsp" only there.
        let rest = amounts::trailing(rest)
            .filter(|_| stated.quantity.is_some())
            .map_or(rest, |(name, _)| name);
        let mut names = names_in(rest, stated.unit.as_ref()).into_iter();
        let name = names
            .next()
            .or_else(|| names_in(body, None).into_iter().next())
            .unwrap_or_else(|| plain.clone());
        // "3 cups rice, cooked" is cooked rice, which dry rice does not cover.
        let cooked = format!("cooked {name}");
        let is_by_volume = stated
            .unit
            .as_ref()
            .is_some_and(|unit| unit.dimension() == Dimension::Volume);
        let name = if is_by_volume
            && lower.ends_with(", cooked")
            && table::lookup(&text::words(&cooked)).is_some()
        {
            cooked
        } else {
            name
        };
        let quantity = stated.quantity.filter(|quantity| !quantity.is_zero());
        Self {
            text: line.to_owned(),
            name: text::shorten(
                if name.is_empty() { line } else { &name },
                limits::NAME_CHARS,
            ),
            unit: stated
                .unit
                .or_else(|| quantity.is_some().then(Unit::default)),
            quantity,
            quantity_max: stated.most,
            size: stated.size,
            alternatives: names.collect(),
            optional: [
                "optional",
                "if desired",
                "if you like",
                "if using)",
                "if liked",
            ]
            .iter()
            .any(|sign| lower.contains(sign)),
            ..Self::default()
        }
    }

    /// The amount, and the rest of the line as it was written.
    pub fn split_amount(line: &str) -> (Stated, String) {
        let plain = amounts::normalize(line);
        let body = without_bullet(&plain);
        let found = amounts::leading(body)
            .or_else(|| amounts::trailing(body).map(|(name, stated)| (stated, name)));
        found.map_or_else(
            || (Stated::default(), body.to_owned()),
            |(stated, name)| (stated, name.to_owned()),
        )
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

    /// What a shop would call it, with any alternatives: "canned tomatoes", "butter or margarine".
    pub fn shopping_name(&self) -> String {
        let sold_as = |name: &String| {
            self.unit.as_ref().map_or_else(
                || name.clone(),
                |unit| table::Foods::default().sold_as(name, unit),
            )
        };
        [&self.name]
            .into_iter()
            .chain(&self.alternatives)
            .map(sold_as)
            .collect::<Vec<_>>()
            .join(" or ")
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
        }
    }
}

/// "For the sauce:", "## Topping" or "FOR THE DOUGH", which head the lines below them.
pub fn heading(line: &str) -> Option<String> {
    let bare = line.trim_matches(['#', '*', '_', '=', '-', '[', ']', ' ']);
    let is_marked = bare.ends_with(':')
        || line.starts_with(['#', '='])
        || (line.starts_with('[') && line.ends_with(']'));
    let is_worded = bare.to_lowercase().starts_with("for the ") && !bare.contains([':', ',']);
    let has_amount = amounts::number(&amounts::normalize(bare)).is_some();
    ((is_marked || is_worded) && !has_amount)
        .then(|| text::shorten(bare.trim_end_matches([':', '*', ' ']), limits::NAME_CHARS))
}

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

/// Drops "Optional:" and "To serve:".
fn without_label(line: &str) -> &str {
    let is_label = |label: &str| {
        let label = label.to_lowercase();
        ["optional", "garnish", "topping", "to ", "for "]
            .iter()
            .any(|start| label.starts_with(start))
    };
    line.split_once(':')
        .filter(|(label, rest)| is_label(label) && !rest.trim().is_empty())
        .map_or(line, |(_, rest)| rest.trim())
}

/// Drops "juice of" and "grated zest of": what is bought is the fruit.
fn after_part_of(line: &str) -> &str {
    let is_part = |word: &str| {
        matches!(
            word.to_lowercase().as_str(),
            "juice" | "zest" | "rind" | "peel" | "seeds" | "leaves" | "yolks"
        )
    };
    let fits = |word: &str| {
        is_part(word)
            || matches!(
                word.to_lowercase().as_str(),
                "and" | "&" | "the" | "fresh" | "pared"
            )
            || has_role(word, Role::Prep)
            || has_role(word, Role::Manner)
    };
    let mut rest = line;
    let mut has_part = false;
    while let Some((word, after)) = rest.split_once(' ').filter(|(word, _)| fits(word)) {
        (has_part, rest) = (has_part || is_part(word), after);
    }
    let rest = rest
        .strip_prefix("of ")
        .or_else(|| rest.strip_prefix("from "))
        .unwrap_or(rest);
    if has_part && amounts::leading(rest).is_some() {
        rest
    } else {
        line
    }
}

fn without_brackets(text: &str) -> String {
    let mut depth = 0_usize;
    let outside = text.chars().filter(|c| {
        let was_inside = depth > 0;
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => return !was_inside,
        }
        false
    });
    outside.collect()
}

fn is_describing(word: &str) -> bool {
    [
        Role::Size,
        Role::Prep,
        Role::Manner,
        Role::Neutral,
        Role::Sort,
    ]
    .iter()
    .any(|role| has_role(word, *role))
        || matches!(word, "and" | "or")
}

/// The food that the text names, then any alternatives to it.
fn names_in(rest: &str, unit: Option<&Unit>) -> Vec<String> {
    let plain = without_brackets(rest);
    // A comma ends the name, unless only "boneless" or the like has come so far.
    let mut head = String::new();
    for part in plain
        .replace(", ", ";")
        .replace(" ,", ";")
        .split([';', ':'])
    {
        head = format!("{head} {part}");
        if !head.split_whitespace().all(is_describing) {
            break;
        }
    }
    let mut head = format!("{} ", text::squeeze(&head));
    let lower = head.to_ascii_lowercase();
    head.truncate(
        NOTE_OPENERS
            .iter()
            .filter_map(|opener| lower.find(opener))
            .min()
            .unwrap_or(head.len()),
    );
    let options: Vec<Vec<&str>> = head
        .split(" or ")
        .flat_map(|option| option.split(" and/or "))
        .enumerate()
        .map(|(index, option)| {
            if index == 0 {
                option
            } else {
                amounts::leading(option).map_or(option, |(_, name)| name)
            }
        })
        .map(|option| name_words(option, unit))
        .filter(|words| !words.is_empty())
        .collect();
    let last = options.last().cloned().unwrap_or_default();
    options
        .iter()
        .map(|words| {
            completed(words, &last)
                .trim_matches([' ', '.', ',', '-', '/'])
                .to_owned()
        })
        .filter(|name| !name.is_empty())
        .collect()
}

/// In "chicken or vegetable stock" the first food is chicken stock.
fn completed(words: &[&str], last: &[&str]) -> String {
    let own = words.join(" ");
    let is_food = |name: &str| table::lookup(&text::words(name)).is_some();
    let endings = (1..last.len())
        .filter_map(|from| last.get(from..))
        .map(|ending| format!("{own} {}", ending.join(" ")));
    let mut endings = endings.filter(|_| words.last() != last.last());
    // "Palm or brown sugar": a lone word that is no food, or anything before a stock, only says
    // which sort.
    let is_stock = last
        .last()
        .is_some_and(|word| ["stock", "broth", "bouillon"].contains(&word.to_lowercase().as_str()))
        && !own.eq_ignore_ascii_case("water");
    let is_sort = words.len() == 1
        && last.len() == 2
        && (is_stock && !own.to_lowercase().contains("wine")
            || (!is_food(&own) && is_food(&last.join(" "))));
    if is_sort || words.iter().all(|word| is_describing(word)) {
        endings.next()
    } else {
        endings.find(|name| is_food(name))
    }
    .unwrap_or(own)
}

/// Leaves out sizes and what the cook does, unless they are part of a known food's name, as in "crushed tomatoes".
fn name_words<'a>(option: &'a str, unit: Option<&Unit>) -> Vec<&'a str> {
    let words: Vec<&str> = option.split_whitespace().collect();
    let is_canned = unit.is_some_and(|unit| unit.as_str() == "can");
    let mut kept = Vec::new();
    let mut dropped_last = false;
    for (index, word) in words.iter().enumerate() {
        let next = words.get(index + 1).copied().unwrap_or_default();
        let starts_a_food = || {
            let rest = words.get(index..).unwrap_or_default().join(" ");
            let is_known = |name: &str| table::lookup(&text::words(name)).is_some();
            !next.is_empty()
                && (is_known(&rest) || (is_canned && is_known(&format!("canned {rest}"))))
        };
        let lower = word.to_lowercase();
        let is_process = |word: &str| {
            word.split('-')
                .all(|part| has_role(part, Role::Prep) || has_role(part, Role::Manner))
        };
        let drops = match lower.as_str() {
            "extra" => has_role(next, Role::Size),
            "and" | "&" | "to" => {
                (dropped_last || next.is_empty() || has_role(next, Role::Prep))
                    && (kept.is_empty() || is_process(next))
            }
            "of" | "a" => kept.is_empty(),
            "freshly-ground" | "fresh-ground" | "fresh-squeezed" => true,
            // Pepper is "freshly ground" by the cook, where cumin is bought ground.
            "ground" | "cracked" => {
                dropped_last
                    && index
                        .checked_sub(1)
                        .and_then(|i| words.get(i))
                        .is_some_and(|w| has_role(w, Role::Manner))
            }
            _ => {
                (has_role(word, Role::Size) || has_role(word, Role::Prep) || is_process(word))
                    && !starts_a_food()
            }
        };
        if !drops {
            kept.push(*word);
        }
        dropped_last = drops;
    }
    kept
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
    fn headings_and_optional_lines_are_told_apart_from_the_rest() {
        assert_eq!(heading("For the sauce:").as_deref(), Some("For the sauce"));
        assert_eq!(heading("## Topping").as_deref(), Some("Topping"));
        assert_eq!(heading("2 cups of any of these:"), None);
        assert_eq!(heading("salt"), None);
        assert!(Ingredient::parse("1 tsp chili flakes (optional)").optional);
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
