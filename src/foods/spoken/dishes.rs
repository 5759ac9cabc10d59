//! A recipe's title as the family would say it: "Pulled pork", of "How to make Pulled Pork".
//!
//! Words are only taken away, so whoever repeats the short name still finds the recipe.

use crate::{foods::table, values::speech};

/// A title this short is said with its sides: "Pasta with ham".
const SHORT_WORDS: usize = 4;
/// What follows these is a subtitle, a translation or the site's name.
const ASIDES: [&str; 8] = [" (", " [", " {", " - ", " – ", " — ", " | ", " Recipe "];
const SIDES: [&str; 6] = [" with ", " With ", " in ", " over ", " on ", " served "];
const OPENINGS: [&str; 19] = [
    "how to make ",
    "how to cook ",
    "recipe for ",
    "the best ever ",
    "the best ",
    "best ever ",
    "best ",
    "the ultimate ",
    "the perfect ",
    "my favorite ",
    "my favourite ",
    "quick and easy ",
    "quick & easy ",
    "super easy ",
    "easy ",
    "simple ",
    "homemade ",
    "healthy ",
    "classic ",
];

fn before<'a>(title: &'a str, marks: &[&str]) -> &'a str {
    let first = marks.iter().filter_map(|mark| title.find(mark)).min();
    let start = first.and_then(|end| title.get(..end));
    start.filter(|start| start.len() > 3).unwrap_or(title)
}

fn after_opening(title: &str) -> Option<&str> {
    OPENINGS.iter().find_map(|opening| {
        let (start, rest) = title.split_at_checked(opening.len())?;
        let names_a_dish = !rest.is_empty() && !rest.starts_with("and ") && !rest.starts_with('&');
        (start.eq_ignore_ascii_case(opening) && names_a_dish).then_some(rest)
    })
}

/// "Tuscan", "Nana's", "BBQ", and what the food table itself writes with a capital.
fn is_a_name(word: &str) -> bool {
    const NAMES: [&str; 6] = ["Brussels", "Cajun", "French", "Greek", "Swiss", "Thai"];
    const ENDINGS: [&str; 5] = ["an", "ese", "ish", "'s", "’s"];
    if let Some(facts) = table::named(word) {
        return facts.name().starts_with(char::is_uppercase);
    }
    let has_a_names_ending = word.len() > 5 && ENDINGS.iter().any(|ending| word.ends_with(ending));
    has_a_names_ending || NAMES.contains(&word) || word == word.to_uppercase()
}

fn in_sentence_case(title: &str) -> String {
    let mut words = Vec::new();
    for word in title.split(' ') {
        words.push(if is_a_name(word) {
            word.to_owned()
        } else {
            word.to_lowercase()
        });
    }
    speech::capitalized(&words.join(" "))
}

/// A title that is short and plain already is left as the household wrote it.
pub fn dish_name(title: &str) -> String {
    let mut name = before(title, &ASIDES);
    name = name.strip_suffix(" Recipe").unwrap_or(name);
    name = name.strip_suffix(" recipe").unwrap_or(name);
    while let Some(rest) = after_opening(name) {
        name = rest;
    }
    if speech::word_count(name) > SHORT_WORDS {
        name = before(name, &SIDES).trim_end_matches(',');
    }
    if name == title {
        return title.to_owned();
    }
    in_sentence_case(name)
}

/// For dishes that are named together. Two that would sound the same keep their titles.
pub fn dish_names(titles: &[&str]) -> Vec<String> {
    let short: Vec<String> = titles.iter().map(|title| dish_name(title)).collect();
    let mut names = Vec::new();
    for (title, name) in titles.iter().zip(&short) {
        let alike = short
            .iter()
            .filter(|other| other.eq_ignore_ascii_case(name));
        names.push(match alike.count() {
            1 => name.clone(),
            _ => (*title).to_owned(),
        });
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_loses_its_boasts_asides_and_sides() {
        for (title, want) in [
            ("How to make Pulled Pork", "Pulled pork"),
            ("The Best Easy Thai Beef Recipe (+Video)", "Thai beef"),
            ("Herb chicken with sprouts and pilaf", "Herb chicken"),
            ("Leek Soup | A Cook's Diary", "Leek soup"),
            ("Easy Creamy Tuscan BBQ Beans", "Creamy Tuscan BBQ beans"),
            ("Pasta with ham", "Pasta with ham"),
            ("Toad in the hole", "Toad in the hole"),
            ("Nana's Chili", "Nana's Chili"),
            ("Easy", "Easy"),
            ("麻婆豆腐 (辣)", "麻婆豆腐"),
        ] {
            assert_eq!(dish_name(title), want);
        }
    }

    #[test]
    fn dishes_that_would_sound_alike_keep_their_titles() {
        assert_eq!(
            dish_names(&["Dal (mild)", "Dal (hot)", "Easy rice"]),
            ["Dal (mild)", "Dal (hot)", "Rice"]
        );
    }
}
