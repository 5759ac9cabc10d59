//! From what a till prints, such as "GV BNLS CHKN BRST 2LB", to a food's name and its size.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::{
    foods::{
        amounts,
        food::Food,
        table,
        unit::{Amount, Unit},
        vocabulary::{Role, has_role},
    },
    values::{Quantity, text},
};

/// From `data/till.csv`. Shops' own marks, such as GV, stand for nothing.
static WORDS: LazyLock<FxHashMap<String, String>> = LazyLock::new(|| {
    let mut words = FxHashMap::default();
    for (shorts, word) in
        crate::foods::data_rows::<(String, String)>(include_str!("../data/till.csv"))
    {
        words.extend(
            shorts
                .split('|')
                .map(|short| (short.to_owned(), word.clone())),
        );
    }
    words
});

pub struct TillName {
    pub name: String,
    /// What one holds.
    pub size: Option<Amount>,
}

/// "2LB", "500G", "12CT", "6PK" or "6x25g".
fn size_in(word: &str) -> Option<Amount> {
    let (quantity, unit) =
        amounts::number(word).filter(|_| word.starts_with(|c: char| c.is_ascii_digit()))?;
    if let Some(each) = unit.trim().strip_prefix('x').and_then(size_in) {
        return Some(Amount {
            quantity: &quantity * &each.quantity,
            unit: each.unit,
        });
    }
    match unit.trim() {
        "ct" | "pk" | "pack" | "count" | "s" | "ea" => Some(Amount {
            quantity,
            unit: Unit::default(),
        }),
        "dz" | "doz" | "dozen" => Amount::given(quantity, "dozen").ok(),
        "z" => Amount::given(quantity, "oz").ok(),
        _ => amounts::measured(word)
            .filter(|(_, rest)| rest.is_empty())
            .map(|(size, _)| size),
    }
    .filter(|size| size.quantity > Quantity::default())
}

/// Whether a till could have shortened `word` to `short`, by cutting its end or dropping letters.
fn abbreviates(short: &str, word: &str) -> bool {
    let mut letters = word.chars();
    let has_vowel = short.chars().skip(1).any(|c| "aeiou".contains(c));
    let is_squeezed = !has_vowel && short.chars().all(|wanted| letters.any(|c| c == wanted));
    short.len() >= 3
        && short.chars().next() == word.chars().next()
        && ((short.len() >= 4 && word.starts_with(short)) || is_squeezed)
}

fn spelled_out(word: &str, line: &[&str], household_words: &[String]) -> String {
    // "Pot" and "roma" are words beside "roast" and "tomatoes", and not short for "potatoes" and "romaine".
    let is_a_name = |pair: &[&str]| pair.contains(&word) && table::named(&pair.join(" ")).is_some();
    let qualifies = |other: &&str| is_a_name(&[word, other]) || is_a_name(&[other, word]);
    if line.iter().any(qualifies) {
        return word.to_owned();
    }
    if let Some(whole) = WORDS.get(word) {
        return whole.clone();
    }
    let is_a_word = table::named(word).is_some()
        || [Role::Neutral, Role::Sort, Role::Brand]
            .iter()
            .any(|role| has_role(word, *role));
    if is_a_word || household_words.iter().any(|own| own == word) {
        return word.to_owned();
    }
    let own = household_words.iter().find(|own| abbreviates(word, own));
    let common = || {
        WORDS
            .values()
            .filter(|whole| abbreviates(word, whole))
            .min()
    };
    own.or_else(common).map_or(word, String::as_str).to_owned()
}

impl TillName {
    /// `household_words` are those of the foods that the household is likely to have bought, in lower
    /// case and the likeliest first.
    pub fn read(printed: &str, household_words: &[String]) -> Self {
        let lower = text::shorten(printed, 120)
            .to_lowercase()
            .replace("s/skim", "semi skim");
        let lower = lower.replace(" x ", "x").replace("f/r ", "fr ");
        let part_read = |part: &str| Self::read_words(part, household_words);
        let whole = part_read(&lower);
        if Food::named(&whole.name).facts.is_some() {
            return whole;
        }
        // A shop's web site says more than the name: "Black Beans, Regular", "Baked Beans In Tomato Sauce".
        let mut parts = lower
            .split(", ")
            .flat_map(|part| part.split(" in "))
            .map(part_read);
        match parts.find(|part| Food::named(&part.name).head.is_some()) {
            Some(part) => Self {
                size: whole.size,
                ..part
            },
            None => whole,
        }
    }

    fn read_words(lower: &str, household_words: &[String]) -> Self {
        let given: Vec<&str> = lower
            .split([' ', '/', ',', '*', '(', ')', '^', '#'])
            .filter(|word| !word.is_empty())
            .collect();
        let mut size = None;
        let mut words = Vec::new();
        let mut at = 0;
        while let Some(word) = given.get(at) {
            // "500G", "500 G" or "64 FL OZ".
            let size_of_length =
                |length: usize| Some((length, size_in(&given.get(at..at + length)?.join(" "))?));
            let found = [3, 2, 1].into_iter().find_map(size_of_length);
            at += found.as_ref().map_or(1, |(length, _)| *length);
            match found {
                Some((_, found)) => size = Some(found),
                None => words.push(spelled_out(
                    word.trim_end_matches('.'),
                    &given,
                    household_words,
                )),
            }
        }
        let name = text::squeeze(&words.join(" "));
        // Tills also put the food first: "MILK WHOLE", "BREAD WHITE".
        let turned = name
            .split_once(' ')
            .map(|(first, rest)| format!("{rest} {first}"));
        let is_known = |name: &String| Food::named(name).facts.is_some();
        let name = match turned {
            Some(turned)
                if table::named(&name).is_none()
                    && (table::named(&turned).is_some()
                        || (!is_known(&name) && is_known(&turned))) =>
            {
                turned
            }
            _ => name,
        };
        Self { name, size }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tills_abbreviations_are_spelled_out() {
        let own = ["zorblat".to_owned()];
        for (printed, name, size) in [
            ("BNLS CHKN BRST", "boneless chicken breast", ""),
            ("GV WHL MLK 1 GAL", "whole milk", "1 gallon"),
            ("EGGS LG 12CT", "eggs large", "12"),
            ("TESCO BEEF MNCE 500G", "tesco beef mince", "500 g"),
            ("TOMATOES ROMA", "roma tomatoes", ""),
            ("Pot Roast", "pot roast", ""),
            ("Crisps 6x25g", "crisps", "150 g"),
            ("Chopped Tomatoes 4 x 400g", "chopped tomatoes", "1600 g"),
            ("Whole Milk (64 fl oz)", "whole milk", "64 fl oz"),
            ("ZRBLT", "zorblat", ""),
            ("QQX 77", "qqx 77", ""),
        ] {
            let read = TillName::read(printed, &own);
            let told = read.size.map(|size| size.to_string()).unwrap_or_default();
            assert_eq!((read.name.as_str(), told.as_str()), (name, size));
        }
    }
}
