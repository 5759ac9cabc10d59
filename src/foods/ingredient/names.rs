//! Where a food's name begins and ends in a line, and which alternatives the line offers.

use crate::{
    foods::{
        amounts,
        food::Food,
        table,
        unit::Unit,
        vocabulary::{self, Form, Role, has_role},
    },
    values::{limits, text},
};

/// Where a name ends and a note begins.
const NOTE_OPENERS: &[&str] = &[
    " to make",
    " to brush",
    " to coat",
    " to squeeze",
    " to thin",
    " to thicken",
    " to sweeten",
    " to your",
    " to equal",
    " like ",
    " e.g",
    " i use",
    " i like",
    " i prefer",
    " see ",
    " preferably",
    " ideally",
    " works",
    " or more",
    " or less",
    " or so",
    " or to taste",
    " or as ",
    " or your",
    " or any",
    " or other",
    " or similar",
    " or whatever",
    " of choice",
    " of your",
    " packed in",
    " per ",
    " weighing",
    " torn into",
    " cut in",
    " broken into",
    " according",
    " that ",
    " which ",
    " you ",
    " on the side",
    " at the end",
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

/// Drops "juice of" and "grated zest of": what is bought is the fruit.
pub fn after_part_of(line: &str) -> &str {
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

pub fn without_brackets(text: &str) -> String {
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

pub fn is_describing(word: &str) -> bool {
    use Role::*;
    let phrase = text::phrase(word);
    vocabulary::has_any_role(
        &phrase,
        &[Size, Prep, Manner, Neutral, Sort, Filler, Origin, Distinct],
    ) || phrase.parse::<Form>().is_ok()
        || vocabulary::claim(&phrase).is_some()
}

/// The food that the text names, then any alternatives to it.
pub fn names_in(rest: &str, unit: Option<&Unit>) -> Vec<String> {
    // A name is cut at its limit anyway, and reading one takes more than linear time.
    let plain: String = without_brackets(rest)
        .chars()
        .take(2 * limits::NAME_CHARS)
        .collect();
    // A comma ends the name, unless only "boneless" or the like has come so far.
    let mut head = String::new();
    for part in plain
        .replace(", ", ";")
        .replace(" ,", ";")
        .split([';', ':'])
    {
        head = format!("{head} {part}");
        if !part.split_whitespace().all(is_describing) || Food::named(part).facts.is_some() {
            break;
        }
    }
    let mut head = format!("{} ", text::squeeze(&head));
    let lower = head.to_ascii_lowercase();
    let opens_a_note = |at: &usize| {
        let rest = lower.get(*at..).unwrap_or_default();
        NOTE_OPENERS.iter().any(|opener| rest.starts_with(opener))
    };
    let mut spaces = lower.match_indices(' ').map(|(at, _)| at);
    head.truncate(spaces.find(opens_a_note).unwrap_or(head.len()));
    let head = split_slashes(before_instruction(&head));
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
    let mut names: Vec<String> = Vec::new();
    for words in &options {
        let name = completed(words, &last);
        let name = name.trim_matches([' ', '.', ',', '-', '/']).to_owned();
        match names.first() {
            _ if name.is_empty() => {}
            Some(first) => names.push(with_shared_form(first, name)),
            None => names.push(name),
        }
    }
    names
}

/// What the cook does can follow the name with no comma: "courgette peeled into ribbons".
fn before_instruction(head: &str) -> &str {
    for (at, _) in head.match_indices(' ') {
        let (name, after) = head.split_at(at);
        let next = after.split_whitespace().next().unwrap_or_default();
        let starts_one = has_role(next, Role::Prep) || has_role(next, Role::Manner);
        let last = name.rsplit(' ').next().unwrap_or_default();
        // In "garlic roasted peanuts" and "lemon pressed tofu" the food is still to come.
        if starts_one
            && !is_describing(last)
            && Food::named(name).head.is_some()
            && (after.contains(" in") || Food::named(after).head.is_none())
        {
            return name;
        }
    }
    head
}

/// "Passata/puree" offers a choice, as "or" does.
fn split_slashes(head: &str) -> String {
    let letters: Vec<char> = head.chars().collect();
    let mut worded = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let is_word = |places: std::ops::Range<usize>| {
            let near = letters.get(places).unwrap_or_default();
            !near.is_empty() && near.iter().all(|c| c.is_alphabetic() || *c == ' ')
        };
        let is_between_words = at >= 2 && is_word(at - 2..at) && is_word(at + 1..at + 4);
        match letter {
            '/' if is_between_words && !worded.ends_with(" and") => worded.push_str(" or "),
            _ => worded.push(*letter),
        }
    }
    worded
}

/// Alternatives can share their last words. In "chicken or vegetable stock" the first food is
/// chicken stock, but in "butter or olive oil" it is butter.
fn completed(words: &[&str], last: &[&str]) -> String {
    let own = words.join(" ");
    if words.last() == last.last() {
        return own;
    }
    let mut with_endings = (1..last.len())
        .filter_map(|from| last.get(from..))
        .map(|ending| format!("{own} {}", ending.join(" ")));
    if words.iter().all(|word| is_describing(word)) {
        return with_endings.next().unwrap_or(own);
    }
    let food = Food::named(&own);
    let other = Food::named(&last.join(" "));
    let is_stock = other
        .head
        .is_some_and(|head| head.is_a("stock") || head.is_a("bouillon"));
    // "Palm or brown sugar": a word that is no food, or a meat before a stock, only says which sort.
    let only_says_which = (food.head.is_none() && other.head.is_some() && words.len() == 1)
        || (is_stock && matches!(food.aisle, "meat" | "fish" | "produce"));
    let is_another_food =
        |name: &String| table::named(name).is_some_and(|longer| longer.aisle() == other.aisle);
    let found = with_endings.clone().find(is_another_food);
    let guessed = only_says_which.then(|| with_endings.next()).flatten();
    found.or(guessed).unwrap_or(own)
}

/// Alternatives can share other words too: "ground beef or turkey".
fn with_shared_form(first: &str, alternative: String) -> String {
    // "Fresh dill or dried".
    if alternative.to_lowercase().parse::<Form>().is_ok() {
        return format!("{alternative} {}", first.trim_start_matches("fresh "));
    }
    let Some((word, _)) = first.split_once(' ') else {
        return alternative;
    };
    let longer = format!("{word} {alternative}");
    let is_form = word.to_lowercase().parse::<Form>().is_ok();
    if is_form && table::named(&longer).is_some() {
        return longer;
    }
    alternative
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
            let is_known = |name: &str| table::named(name).is_some();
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
                let follows_a_food = kept.last().is_some_and(|last: &&str| !is_describing(last));
                (dropped_last || next.is_empty() || (has_role(next, Role::Prep) && !follows_a_food))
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

/// Without the brands and praise that tell a shopper nothing, unless they are all that is known.
pub fn for_a_list(name: &str) -> String {
    let food = Food::named(name);
    if food.head.is_none() || table::named(name).is_some() {
        return name.to_owned();
    }
    let mut words: Vec<&str> = name.split_whitespace().collect();
    for length in (1..=vocabulary::TERM_WORDS).rev() {
        let mut start = 0;
        while let Some(run) = words.get(start..start + length) {
            let term = run.join(" ");
            if has_role(&term, Role::Filler) || has_role(&term, Role::Brand) {
                words.drain(start..start + length);
            } else {
                start += 1;
            }
        }
    }
    let plain = words.join(" ");
    let is_the_same = Food::named(&plain).family == food.family;
    if is_the_same { plain } else { name.to_owned() }
}

/// Splits "2 l milk, bread, 6 eggs" into things to buy. A comma between digits is a decimal mark, and
/// words that only describe, as in "chicken thighs, boneless", stay with their food.
pub fn split_list(list: &str) -> Vec<String> {
    let only_describes =
        |part: &str| part.split_whitespace().all(is_describing) && Food::named(part).head.is_none();
    let mut things: Vec<String> = Vec::new();
    for part in list.split(',') {
        let joins_last = |last: &&mut String| {
            let is_decimal = last.ends_with(|c: char| c.is_ascii_digit())
                && part.starts_with(|c: char| c.is_ascii_digit());
            let words = amounts::leading(last).map_or(last.as_str(), |(_, words)| words);
            is_decimal || only_describes(part) || only_describes(words)
        };
        match things.last_mut().filter(joins_last) {
            _ if part.trim().is_empty() => {}
            Some(last) => *last = format!("{last},{part}"),
            None => things.push(part.trim_start().to_owned()),
        }
    }
    things
}
