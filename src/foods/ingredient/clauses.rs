//! What a line says besides its first food: that it is optional, that there are more foods, that it
//! is another recipe, or that it is no food at all.

use super::{Ingredient, names};
use crate::{
    foods::{
        amounts,
        food::{Food, Foods},
        grammar::{self, Meaning},
        table::Certainty,
        vocabulary::{Form, Role, has_role},
    },
    values::text,
};

/// A stretch of a line between commas or brackets.
struct Clause<'a> {
    text: &'a str,
    is_bracketed: bool,
    /// It comes right after an opening bracket.
    opens_bracket: bool,
}

impl Clause<'_> {
    fn lower(&self) -> String {
        let lower = self.text.to_lowercase();
        lower.trim_matches([' ', '.', '!', '-', ':']).to_owned()
    }

    fn first_word(&self) -> String {
        let lower = self.lower();
        lower.split(' ').next().unwrap_or_default().to_owned()
    }
}

fn clauses(line: &str) -> Vec<Clause<'_>> {
    let mut clauses = Vec::new();
    let mut depth = 0_usize;
    let mut opens_bracket = false;
    let mut start = 0;
    for (at, mark) in line
        .match_indices([',', ';', '(', ')', '[', ']'])
        .chain([(line.len(), "")])
    {
        let is_decimal = mark == ","
            && line
                .get(at + 1..)
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        if is_decimal {
            continue;
        }
        let text = line.get(start..at).unwrap_or_default().trim();
        if !text.is_empty() {
            clauses.push(Clause {
                text,
                is_bracketed: depth > 0,
                opens_bracket,
            });
            opens_bracket = false;
        }
        match mark {
            "(" | "[" => {
                depth += 1;
                opens_bracket = true;
            }
            ")" | "]" => depth = depth.saturating_sub(1),
            _ => {}
        }
        start = at + 1;
    }
    clauses
}

const IF_WANTED: [&str; 7] = [
    "if desired",
    "if you like",
    "if using",
    "if liked",
    "if you wish",
    "if you want",
    "if wanted",
];

/// Whether the food itself may be left out. In "chicken, skinned if desired" and "butter, plus more
/// to serve (optional)" it may not.
pub fn is_optional(line: &str) -> bool {
    let clauses = clauses(line);
    for (at, clause) in clauses.iter().enumerate() {
        let lower = clause.lower();
        let markers = IF_WANTED.iter().chain(&["optional"]);
        let Some((before, after)) = markers.filter_map(|marker| lower.split_once(marker)).next()
        else {
            continue;
        };
        let is_plain = lower.contains("optional");
        let is_a_purpose = |words: &str| words.starts_with("for ") || words.starts_with("to ");
        let is_about_more = |words: &str| {
            ["plus ", "+", "more ", "extra "]
                .iter()
                .any(|more| words.starts_with(more) || words.contains(" plus "))
        };
        let earlier = clauses.get(1..at).unwrap_or_default();
        if earlier
            .iter()
            .any(|earlier| is_about_more(&earlier.lower()))
            || before.contains(" plus ")
        {
            return false;
        }
        let is_whole_line = match before.trim_end_matches([' ', '-']) {
            words if at == 0 => is_plain || !words.rsplit(' ').next().is_some_and(is_preparation),
            // "(optional: use tofu)" offers a change.
            "" if after.starts_with(':') || after.starts_with("ly") => false,
            "" | "totally" | "completely" | "entirely" | "this is" | "but" | "also" => {
                let last = earlier.last().map(Clause::lower);
                let follows_the_food = last.as_deref().is_none_or(is_a_purpose);
                let follows_preparation =
                    last.is_some_and(|last| last.split(' ').all(is_preparation));
                follows_the_food
                    || (is_plain
                        && (clause.opens_bracket || !clause.is_bracketed || follows_preparation))
            }
            words => is_a_purpose(words) || (is_plain && words.split(' ').all(is_preparation)),
        };
        if is_whole_line {
            return true;
        }
    }
    false
}

fn is_preparation(word: &str) -> bool {
    has_role(word, Role::Prep) || has_role(word, Role::Manner) || matches!(word, "toasted" | "and")
}

/// A word right after the name that changes what is bought: "paprika, smoked", "flour (gluten-free)".
pub fn with_afterthought(name: String, line: &str) -> String {
    let clauses = clauses(line);
    let Some(next) = clauses.get(1) else {
        return name;
    };
    let longer = format!("{} {name}", next.lower());
    let modifiers = grammar::modifiers_in(&grammar::words_of(next.text), None);
    let is_a_change = match modifiers.as_slice() {
        [only] => match only.meaning {
            Meaning::Claim(_) | Meaning::Form(Form::Canned) => true,
            // "Rice, cooked" and "walnuts, ground" are what the cook does to what was bought.
            Meaning::Form(Form::Cooked) => false,
            Meaning::Form(Form::Ground) => Food::named(&longer)
                .facts
                .is_some_and(|facts| facts.aisle() == "spices"),
            Meaning::Form(_) => Food::named(&longer).facts.is_some(),
            _ => false,
        },
        _ => false,
    };
    let is_conditional = clauses.get(2).is_some_and(|after| {
        ["if", "when", "as", "or", "optional", "for"].contains(&after.first_word().as_str())
    });
    if is_a_change && !is_conditional && Food::named(&longer).family != Food::named(&name).family {
        return longer;
    }
    name
}

/// How a line begins that says what the food is for, before the food.
const PURPOSES: [&str; 12] = [
    "to serve with",
    "to serve",
    "serve with",
    "served with",
    "for serving",
    "to garnish",
    "garnish with",
    "for garnish",
    "to taste",
    "top with",
    "to decorate",
    "optional",
];
/// How a line begins that instructs or refers.
const INSTRUCTIONS: &[&str] = &[
    "to", "for", "see", "note", "notes", "tip", "preheat", "combine", "stir", "pour", "place",
    "bake", "click", "please", "if", "this", "these", "it", "adapted", "not", "makes", "serves",
    "yield", "step", "you",
];

/// Drops "Optional:", "For the sauce:" and "Serve with".
pub fn without_label(line: &str) -> &str {
    let lower = line.to_ascii_lowercase();
    let starts = ["optional", "garnish", "topping", "to ", "for ", "serving"];
    let labelled = line
        .split_once(':')
        .filter(|_| starts.iter().any(|start| lower.starts_with(start)));
    if let Some((_, rest)) = labelled.filter(|(_, rest)| !rest.trim().is_empty()) {
        return rest.trim();
    }
    let purpose = PURPOSES.iter().find(|purpose| lower.starts_with(**purpose));
    let after_purpose =
        purpose.and_then(|purpose| line.get(purpose.len()..)?.strip_prefix([' ', ',']));
    let after_comma = line
        .split_once(',')
        .filter(|_| lower.starts_with("for ") || lower.starts_with("to "));
    let holds_food = |rest: &&str| {
        let first = rest.split([',', '(']).next().unwrap_or_default().trim();
        amounts::leading(first).is_some()
            || Food::named(first).facts.is_some()
            || Foods::default().parts_of(first).len() > 1
    };
    let rest = after_purpose
        .filter(holds_food)
        .or(after_comma.map(|(_, rest)| rest).filter(holds_food));
    rest.map_or(line, |rest| rest.trim_start_matches([' ', '-']))
}

/// An instruction, a reference, or something that an earlier part of the recipe makes. `body` is the
/// line without its bullet and label.
pub fn is_no_purchase(body: &str, has_amount: bool) -> bool {
    let lower = body.to_lowercase();
    // "Shrimp, shells reserved from peeling" is still bought.
    let is_made_here = clauses(&lower)
        .iter()
        .take(2)
        .enumerate()
        .any(|(at, clause)| {
            let mut signs = ["from above", "from step", "reserved from", "made above"].iter();
            signs.any(|sign| {
                clause.text.starts_with(sign) || (at == 0 && clause.text.contains(sign))
            })
        });
    let is_equipment = [" dish", " pan", " tin", " tray"]
        .iter()
        .any(|ending| lower.ends_with(ending))
        && Food::named(body).aisle == "household";
    let first = lower.split([' ', ':']).next().unwrap_or_default();
    let is_instruction = INSTRUCTIONS.contains(&first) && Food::named(body).facts.is_none();
    let has_no_words = !lower.contains(char::is_alphanumeric);
    is_made_here
        || is_equipment
        || has_no_words
        || (!has_amount && (is_instruction || lower.starts_with("http")))
}

const FOODS_ON_A_LINE: usize = 30;

/// The foods after the first, in "rice, sliced scallions and lime wedges" or "1 onion, 2 carrots".
pub fn further_foods(body: &str, first: &Ingredient) -> Vec<Ingredient> {
    let unbracketed = names::without_brackets(body)
        .replace(" + ", ", ")
        .replace(" plus ", ", ");
    // "1 egg, beaten with 2 tbsp milk" needs the milk too.
    let unbracketed = match unbracketed.split_once(" with ") {
        Some((before, after)) if amounts::measured(after).is_some() => format!("{before}, {after}"),
        _ => unbracketed,
    };
    if !unbracketed.contains([',', ';']) {
        return Vec::new();
    }
    let first_food = Food::named(&first.name);
    let shares_amount = first.quantity.is_none()
        || text::words(body).iter().take(5).any(|word| word == "each") && !body.contains('(');
    let mut further = Vec::new();
    let mut is_a_list = false;
    let mut has_passed_first = false;
    for clause in clauses(&unbracketed).into_iter().take(FOODS_ON_A_LINE) {
        if !has_passed_first {
            let after_amount = amounts::leading(clause.text).map_or(clause.text, |(_, rest)| rest);
            has_passed_first = !after_amount.split_whitespace().all(names::is_describing);
            continue;
        }
        let text = clause
            .text
            .trim_start_matches("and ")
            .trim_start_matches("& ");
        let is_remark = |word: &str| {
            [
                "or",
                "such",
                "like",
                "preferably",
                "ideally",
                "eg",
                "e.g",
                "about",
                "from",
                "with",
                "but",
                "not",
                "as",
                "at",
                "cut",
                "etc",
                "i",
                "any",
                "more",
                "extra",
                "either",
            ]
            .contains(&word)
                || INSTRUCTIONS.contains(&word)
        };
        if is_remark(&clause.first_word()) {
            break;
        }
        if text.split_whitespace().all(names::is_describing) && Food::named(text).facts.is_none() {
            continue;
        }
        let mut other = Ingredient::single(text);
        let has_own_amount = other.quantity.is_some();
        if !has_own_amount && !shares_amount {
            continue;
        }
        let parts = Foods::default().parts_of(&other.name);
        let food = Food::named(parts.first().unwrap_or(&other.name));
        // "Cheese, cheddar if you have it" says which, and "1 lemon, 2 tbsp juice" how much.
        let is_related = food.head.zip(first_food.head).is_some_and(|(one, other)| {
            one != other && (one.is_kind_of(other) || other.is_kind_of(one))
        });
        if is_related && !has_own_amount
            || (has_own_amount
                && food.facts.is_none_or(|facts| {
                    matches!(facts.name(), "juice" | "sauce" | "syrup" | "oil")
                }))
        {
            continue;
        }
        if !has_own_amount {
            other.quantity.clone_from(&first.quantity);
            other.unit.clone_from(&first.unit);
        }
        is_a_list |= food.facts.is_some();
        other.optional = first.optional;
        further.push(other);
    }
    // With no known food after the first, the rest is a remark. With one, unknown words are foods too.
    if !is_a_list {
        further.clear();
    }
    further
}

/// The name of the recipe that a line calls for, and the word that counts it: "2 batches of pizza
/// dough", "400 g shortcrust (see recipe)". `rest` is what follows the amount.
pub fn recipe_named(rest: &str) -> Option<(String, bool)> {
    let (first, after) = rest.split_once(' ')?;
    let counter = text::key(first);
    let is_servings = matches!(counter.as_str(), "serving" | "portion");
    let is_batch = matches!(counter.as_str(), "batch" | "recipe" | "quantity");
    let lower = rest.to_ascii_lowercase();
    let is_marked = [
        "see recipe",
        "recipe here",
        "recipe follows",
        "recipe below",
    ]
    .iter()
    .any(|sign| lower.contains(sign));
    let is_homemade =
        matches!(counter.as_str(), "homemade" | "home made") && !lower.contains(" or ");
    if !is_batch && !is_homemade && !is_marked && !lower.ends_with(" recipe") {
        return None;
    }
    let named = if is_batch || is_servings || is_homemade {
        after.trim_start_matches("of ")
    } else {
        rest
    };
    let name = match named.strip_suffix(SEE_RECIPE) {
        Some(whole) => whole,
        None => named.split([',', '(']).next()?,
    };
    let name = name
        .trim()
        .trim_end_matches(" recipe")
        .trim_end_matches(" Recipe");
    (!name.is_empty()).then(|| (name.to_owned(), is_servings))
}

/// How Steward itself marks such a line.
pub const SEE_RECIPE: &str = " (see recipe)";

/// The parts of a line that may mention foods besides those it names, and how sure it is that they
/// go in. "Tossed with peanuts" is certain, "peanut works best" is not, and "for the fish" is no
/// ingredient at all.
pub fn remarks(line: &str, name: Option<&str>) -> Vec<(String, Certainty)> {
    let noun = name.and_then(|name| name.split_whitespace().last());
    let mut noun = noun.filter(|noun| line.contains(noun));
    let mut remarks = Vec::new();
    for mut clause in clauses(line) {
        if let Some(wanted) = noun.filter(|_| !clause.is_bracketed) {
            let Some((_, after)) = clause.text.split_once(wanted) else {
                continue;
            };
            clause.text = after;
            noun = None;
        }
        let lower = clause.lower();
        let certainty = match clause.first_word().as_str() {
            _ if lower.contains(" with ") => Certainty::Certain,
            "or" | "with" | "plus" | "+" | "and" => Certainty::Certain,
            "" | "for" | "to" | "if" | "not" | "no" | "see" | "instead" => continue,
            _ => Certainty::Maybe,
        };
        // In "plus more to grease the dough", the dough is no ingredient.
        let purpose = [" to ", " for "]
            .iter()
            .filter_map(|word| lower.find(word))
            .min();
        let end = purpose
            .filter(|_| !lower.contains(" with "))
            .unwrap_or(lower.len());
        remarks.push((lower.get(..end).unwrap_or_default().to_owned(), certainty));
    }
    remarks
}
