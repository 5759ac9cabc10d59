//! Which parts of one recipe wait for which. Each follows the last, unless the words show that it
//! need not.

use std::collections::BTreeSet;

use super::clauses::{Part, Work, has};
use crate::{foods::recipe::Recipe, values::text};

const MEANWHILE: [&str; 5] = [
    "meanwhile",
    "in the meantime",
    "while",
    "as the",
    "at the same time",
];
/// Words that bring things together, or speak of something made earlier.
const JOINING: [&str; 30] = [
    "add", "stir in", "stir the", "pour", "top", "sprinkle", "drizzle", "spread", "serve",
    "garnish", "return", "remove", "drain", "transfer", "fold", "onto", "mixture", "batter",
    "dough", "same", "once", "when", "after", "assemble", "layer", "fill", "divide", "season",
    "finish", "brush",
];
const AT_THE_HEAT: [&str; 8] = [
    "heat", "pan", "skillet", "pot", "saucepan", "oven", "wok", "stir in",
];
/// In so many parts of a dish that naming one says nothing.
const EVERYWHERE: [&str; 22] = [
    "oil", "salt", "water", "butter", "sugar", "garlic", "olive", "fresh", "large", "small",
    "ground", "and", "the", "for", "red", "black", "white", "hot", "cooked", "juice", "powder",
    "dry",
];

/// Parts that follow one another, and the foods that have gone into them.
struct Strand {
    last: usize,
    foods: BTreeSet<String>,
}

fn foods_in(part: &Part, ingredients: &BTreeSet<String>) -> BTreeSet<String> {
    let main = part
        .plain
        .split_once(", ")
        .filter(|_| part.plain.starts_with("while"))
        .map_or(part.plain.as_str(), |(_, rest)| rest);
    let own = [" beside ", " alongside ", " next to "]
        .iter()
        .fold(main, |kept, cue| kept.split(cue).next().unwrap_or(kept));
    text::words(own)
        .into_iter()
        .filter(|word| ingredients.contains(word))
        .collect()
}

/// For each part, the earlier ones that it comes after. `parts` come with whether each opens a step
/// of the recipe.
pub fn inputs(recipe: &Recipe, parts: &[(&Part, bool)]) -> Vec<Vec<usize>> {
    let words = recipe
        .ingredients
        .iter()
        .flat_map(|ingredient| text::words(&ingredient.name));
    let ingredients: BTreeSet<String> = words
        .filter(|word| word.len() > 2 && !EVERYWHERE.contains(&word.as_str()))
        .collect();
    let (mut inputs, mut strands): (Vec<Vec<usize>>, Vec<Strand>) = (Vec::new(), Vec::new());
    for (position, (part, opens_step)) in parts.iter().enumerate() {
        let mut foods = foods_in(part, &ingredients);
        // The last part of all always waits for everything.
        let is_last = position + 1 == parts.len();
        let opening = part.plain.split(". ").next().unwrap_or_default();
        let joins = is_last || JOINING.iter().any(|word| has(opening, word)) || foods.is_empty();
        // Water that is put on with nothing in it is for whatever cooks next.
        let is_for_this = |last: &Part| {
            [last, part]
                .iter()
                .all(|part| matches!(part.work, Work::Simmering | Work::Frying))
                && foods_in(last, &ingredients).is_empty()
        };
        let last = position.checked_sub(1).and_then(|last| parts.get(last));
        let is_idle = last.is_some_and(|(last, _)| !last.is_hands_on() && !is_for_this(last));
        let is_fresh = !joins
            && *opens_step
            && part.work != Work::Waiting
            && strands
                .iter()
                .all(|strand| strand.foods.is_disjoint(&foods));
        let is_meanwhile = MEANWHILE.iter().any(|lead| part.plain.starts_with(lead)) && !is_last;
        // Cold work on fresh ingredients can be done at any time, which keeps a cook free while
        // things fry.
        let is_preparation = part.work == Work::Hands
            && !is_last
            && *opens_step
            && !AT_THE_HEAT.iter().any(|word| has(&part.plain, word))
            && !foods.is_empty()
            && strands
                .iter()
                .all(|strand| strand.foods.is_disjoint(&foods))
            && (is_meanwhile
                || !joins
                || has(opening, "bowl") && !has(opening, "the bowl") && !has(opening, "transfer"));
        let after: Vec<usize> = if is_preparation {
            Vec::new()
        } else if is_meanwhile || (is_idle && is_fresh) {
            inputs.last().cloned().unwrap_or_default()
        } else {
            let is_meant = |strand: &mut Strand| match (is_last, opens_step) {
                (false, false) if !part.plain.starts_with("serve") => {
                    strand.last + 1 == position || (joins && !strand.foods.is_disjoint(&foods))
                }
                _ => joins || is_fresh || !strand.foods.is_disjoint(&foods),
            };
            let meant: Vec<Strand> = strands.extract_if(.., is_meant).collect();
            foods.extend(meant.iter().flat_map(|strand| strand.foods.clone()));
            meant.iter().map(|strand| strand.last).collect()
        };
        inputs.push(after);
        strands.push(Strand {
            last: position,
            foods,
        });
    }
    inputs
}
