//! Things that are bought: "milk, a dozen eggs and some bread".

use super::{amounts, clause::Clause, sentence};
use crate::foods::{food::Foods, ingredient};

/// A long sentence is not searched to its end for foods.
const WORDS_TRIED: usize = 40;
/// Foods in the table that are far more often something else in a sentence.
const NOT_FOODS: &str = "date|dates|game|water|ice|oil|spirit*|tip|tips|round|roll|stock|stocks|chip|bar|club|mint|current|shake|rocket|turkey|dip|drink|sole|heart|tongue|shoulder|leg|back|joint|plant*|light|half|mix|rest";
const SUPPLIES: &str = "toilet|paper|towels|soap|shampoo|conditioner|toothpaste|detergent|diapers|nappies|wipes|batteries|bulbs|foil|bags|tissues|sponges|deodorant|bleach|litter|food|napkins|razors|floss|sunscreen|cleaner|tablets";
/// No item's name has these in it, so one that does has swallowed part of the sentence.
const NOT_IN_A_NAME: &str = "list|town|today|tomorrow|tonight|weekend|because|so|we|i|you|my|it|them|to|this|ideas|time|money|add|put|need|please|take|remove|shopping|if|is|are|do|what|how|\
    actually|wait|instead|rather|sorry|but|except|not|^no";
const JOINED: &str = "and a half|mac and cheese|macaroni and cheese|salt and vinegar|half and half";

fn is_food(name: &str) -> bool {
    Foods::default().food(name).facts.is_some()
}

pub fn has_food(clause: &Clause) -> bool {
    let mut places = (clause.lead()..clause.len()).take(WORDS_TRIED);
    clause.has(JOINED)
        || places.any(|at| {
            let word = clause.word(at);
            let pair = format!("{word} {}", clause.word(at + 1));
            word.len() > 2
                && (if clause.is_at(at, NOT_FOODS) {
                    clause.is_at(at + 1, "cream|cubes") && is_food(&pair)
                } else {
                    is_food(word)
                })
        })
}

pub fn has_supplies(clause: &Clause) -> bool {
    clause.has(SUPPLIES)
}

/// "Mac and cheese and milk" is two things.
fn split_at_and(part: &str) -> Vec<String> {
    let clause = Clause::new(sentence::words(part));
    let counts_another = (0..clause.len())
        .any(|at| clause.word(at) == "and" && amounts::number_at(&clause, at + 1).is_some());
    if is_food(part) && !clause.has(JOINED) && !counts_another {
        return vec![part.to_owned()];
    }
    let mut things = Vec::new();
    let mut start = 0;
    let mut at = 0;
    while at < clause.len() {
        let joined = clause.length_at(at, JOINED);
        if joined.is_none() && clause.word(at) == "and" {
            things.push(clause.text_of(start..at));
            start = at + 1;
        }
        at += joined.unwrap_or(1);
    }
    things.push(clause.text_of(start..clause.len()));
    things
}

/// The things in what is left of a clause. `None` if that is more than things, and empty if it is only "it" or "them".
pub fn listed(clause: &Clause) -> Option<Vec<String>> {
    let mut clause = clause.clone();
    clause.take_all(":|still|for dinner|for breakfast|for lunch|for the weekend|for tonight|for tomorrow|for today|for me|please");
    let said = clause.rest_within(",|:|to|on|of|off|from|and|also|too|as well|again|now|just|already|currently|i|we|you|is|are|be|am|have|gets|get|need|needs|want|would|like|left|there|on there|anymore|any more|listed|down|make sure|that|all|completely");
    let mut things = Vec::new();
    for part in ingredient::split_list(&said) {
        let part = part.trim_start_matches("and ");
        for thing in split_at_and(part) {
            let thing = Clause::new(sentence::words(&thing));
            let name =
                thing.rest_within("@pronoun|something|the|extra|my|our|too|as well|also|left");
            let name = if thing.is_at(0, "one") && !name.is_empty() {
                format!("1 {name}")
            } else {
                name
            };
            if Clause::new(sentence::words(&name)).has(NOT_IN_A_NAME) {
                return None;
            }
            things.extend(Some(name).filter(|name| !name.is_empty()));
        }
    }
    Some(things)
}
