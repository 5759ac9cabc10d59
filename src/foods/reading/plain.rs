//! A recipe as someone typed or pasted it, Markdown included.

use super::{Draft, fields};
use crate::{
    foods::{amounts, ingredient},
    values::text,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Top,
    Ingredients,
    Steps,
    Notes,
}

fn bare(line: &str) -> &str {
    line.trim_matches(['#', '*', '_', '=', ':', ' '])
}

pub(super) fn part_headed(line: &str) -> Option<Part> {
    match text::without_accents(&bare(line).to_lowercase())
        .split(['(', ':'])
        .next()?
        .trim()
        .trim_end_matches('s')
    {
        "ingredient" | "you will need" | "you'll need" | "what you need" | "zutaten"
        | "ingrediente" | "ingredienti" => Some(Part::Ingredients),
        "method" | "direction" | "instruction" | "step" | "preparation" | "procedure"
        | "zubereitung" | "how to make it" => Some(Part::Steps),
        "note" | "tip" | "nutrition" | "nutrition fact" | "equipment" => Some(Part::Notes),
        _ => None,
    }
}

/// Drops "1.", "2)" and "Step 3:".
pub(super) fn without_number(line: &str) -> Option<&str> {
    let numbered = line.strip_prefix("Step ").unwrap_or(line);
    let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = rest.len() < numbered.len()
        && ([". ", ") ", ": "].iter().any(|mark| rest.starts_with(mark)) || rest.is_empty());
    is_numbered.then(|| rest.trim_start_matches(['.', ')', ':', ' ']))
}

/// Takes in "Serves 4" and "Prep time: 10 min". Returns whether the line was of that sort.
pub(super) fn take_facts(line: &str, draft: &mut Draft, times: &mut [Option<String>; 3]) -> bool {
    let mut is_fact = false;
    for fact in line
        .to_lowercase()
        .split(['|', '·', '•', ','])
        .map(bare)
        .filter(|fact| fact.len() < 40)
    {
        let starts = |words: &[&str]| words.iter().any(|word| fact.starts_with(word));
        let is_labelled = fact.contains(':') || fact.contains("time");
        let [total, preparing, cooking] = times;
        if starts(&["serves", "servings", "makes", "yield", "feeds"])
            || fact.ends_with("servings")
            || fact.ends_with("portions")
        {
            draft.read_yield(fact);
            is_fact = true;
        } else if let Some((time, _)) = [
            (total, &["total", "time", "ready in"][..]),
            (preparing, &["prep"]),
            (cooking, &["cook", "bak"]),
        ]
        .into_iter()
        .find(|(_, words)| {
            starts(words)
                && (is_labelled || fact.starts_with("ready"))
                && fields::minutes(fact).is_some()
        }) {
            (*time, is_fact) = (Some(fact.to_owned()), true);
        }
    }
    is_fact
}

const ORDERS: &str = "add bake beat blend boil bring chop combine cook fry heat melt mix place pour preheat put roast serve simmer stir whisk";

pub(super) fn is_measured(line: &str) -> bool {
    without_number(line).is_none()
        && amounts::number(&amounts::normalize(ingredient::without_bullet(line))).is_some()
}

/// A text may hold several recipes: a list of ingredients after a method starts the next, with the
/// line before as its title.
pub fn read(content: &str) -> Vec<Draft> {
    let lines: Vec<String> = content
        .split(['\n', '\r'])
        .map(|line| text::squeeze(&text::squeeze(line).replace(text::is_refused, "")))
        .collect();
    let mut drafts = Vec::new();
    let mut start = 0;
    let mut method_at = None;
    for (at, line) in lines.iter().enumerate() {
        match (part_headed(line), method_at) {
            (Some(Part::Steps), _) => method_at = Some(at),
            (Some(Part::Ingredients), Some(method)) => {
                let is_title = |at: &usize| {
                    lines.get(*at).is_some_and(|line| {
                        !line.is_empty()
                            && !take_facts(line, &mut Draft::default(), &mut [None, None, None])
                    })
                };
                let title = (method + 1..at).rfind(is_title).unwrap_or(at);
                drafts.extend(read_one(lines.get(start..title).unwrap_or_default()));
                (start, method_at) = (title, None);
            }
            _ => {}
        }
    }
    drafts
        .into_iter()
        .chain(read_one(lines.get(start..).unwrap_or_default()))
        .collect()
}

fn read_one(lines: &[String]) -> Option<Draft> {
    let has_headings = lines
        .iter()
        .any(|line| part_headed(line) == Some(Part::Ingredients));
    let has_step_heading = lines
        .iter()
        .any(|line| part_headed(line) == Some(Part::Steps));
    let mut draft = Draft::default();
    let mut times = [None, None, None];
    let mut part = Part::Top;
    let mut is_step_open = false;
    for (at, line) in lines.iter().map(String::as_str).enumerate() {
        if line.trim_matches(['-', '=', '_', '*', ' ']).is_empty() {
            is_step_open = false;
            continue;
        } else if part != Part::Steps && take_facts(line, &mut draft, &mut times) {
            continue;
        } else if let Some(headed) = part_headed(line) {
            // "Tip: use cold eggs" is one line, and heads nothing.
            if headed == Part::Notes
                && line
                    .split_once(':')
                    .is_some_and(|(_, rest)| !bare(rest).is_empty())
            {
                continue;
            }
            part = headed;
            if headed == Part::Ingredients && line.contains('(') {
                draft.read_yield(line);
            }
            // "Ingredients: 2 eggs, flour".
            let inline = line
                .split_once(':')
                .map(|(_, rest)| bare(rest))
                .filter(|rest| !rest.is_empty());
            match headed {
                Part::Ingredients => draft.ingredients.extend(
                    inline
                        .into_iter()
                        .flat_map(|rest| rest.split(", "))
                        .map(str::to_owned),
                ),
                Part::Steps => draft.steps.extend(inline.map(str::to_owned)),
                _ => {}
            }
            continue;
        }
        let unbulleted = ingredient::without_bullet(line);
        let unnumbered = without_number(line);
        let has_amount = is_measured(line);
        let is_prose = !has_amount
            && (line.split(' ').count() > 12
                || (line.ends_with(['.', '!']) && line.split(' ').count() > 2));
        let is_order = !has_amount
            && line.split(' ').next().is_some_and(|word| {
                ORDERS
                    .split(' ')
                    .any(|order| word.eq_ignore_ascii_case(order))
            });
        let is_last_of_list = lines.get(at + 1).is_none_or(|next| !is_measured(next));
        let starts_steps =
            (is_prose || is_order || unnumbered.is_some_and(|rest| !is_measured(rest)))
                && is_last_of_list;
        part = match part {
            Part::Top if !has_headings && (has_amount || line.starts_with(['-', '•'])) => {
                Part::Ingredients
            }
            // Whatever starts with a measured amount before the method is an ingredient, under any
            // heading.
            Part::Notes if is_measured(line) && draft.steps.is_empty() => Part::Ingredients,
            Part::Ingredients
                if starts_steps && !draft.ingredients.is_empty() && !has_step_heading =>
            {
                Part::Steps
            }
            part => part,
        };
        match (part, draft.steps.last_mut()) {
            (Part::Top, _) if draft.name.is_none() => draft.name = fields::title(bare(line)),
            (Part::Top, _) => {
                draft.description = draft.description.take().or_else(|| Some(line.to_owned()))
            }
            (Part::Ingredients, _) => draft.ingredients.push(
                unnumbered
                    .unwrap_or(if line.starts_with("**") {
                        line
                    } else {
                        unbulleted
                    })
                    .to_owned(),
            ),
            // A line that was only wrapped goes on with the step before it.
            (Part::Steps, Some(step))
                if is_step_open && unnumbered.is_none() && unbulleted == line =>
            {
                step.extend([" ", line])
            }
            (Part::Steps, _) => draft
                .steps
                .push(unnumbered.unwrap_or(unbulleted).to_owned()),
            (Part::Notes, _) => {}
        }
        is_step_open =
            part == Part::Steps && !line.ends_with(['.', '!', ':', ')']) && line.len() > 50;
        if draft.ingredients.len() > 2 * crate::values::limits::INGREDIENTS {
            break;
        }
    }
    let [total, parts @ ..] = times;
    draft.total_minutes = fields::total_minutes(total, parts);
    (!draft.ingredients.is_empty()).then_some(draft)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_aside_ends_the_ingredients_and_no_step_joins_them() {
        for middle in [
            "Tip: use cold eggs",
            "Equipment\na tin",
            "some good oil for the tin.",
        ] {
            let drafts = read(&format!(
                "Cake\nIngredients\n2 eggs\n{middle}\n100 g peanuts\n\nMix well\nBake 20 minutes"
            ));
            assert_eq!(
                (
                    drafts[0].ingredients.last().unwrap().as_str(),
                    drafts[0].steps.len()
                ),
                ("100 g peanuts", 2),
                "{middle}"
            );
        }
        let two = read(
            "Cake\nIngredients\n2 eggs\nMethod\nMix.\n\nSoup\nServes 2\nIngredients\n2 leeks\nMethod\nBoil.",
        );
        assert_eq!(
            two.iter()
                .map(|draft| (draft.name.as_deref().unwrap(), draft.steps.len()))
                .collect::<Vec<_>>(),
            [("Cake", 1), ("Soup", 1)]
        );
    }
}
