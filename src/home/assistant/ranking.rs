//! How well each of some texts answers a question: BM25 over stemmed words.

use rust_stemmers::{Algorithm, Stemmer};

use crate::values::text;

/// BM25's usual constants: how soon repeating a word stops counting, and how much length counts
/// against a text.
const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;
const EMPTY_WORDS: &str = "a about an and any anything are at be did do does for from had has have how i in is it me my of on or our \
    that the their there this to was we were what whats when where which who whose why with you";

/// "Wi-fi" is two words and also one, so that it finds "WiFi".
fn stems(sentence: &str, empty: &[String]) -> Vec<String> {
    let stemmer = Stemmer::create(Algorithm::English);
    let hyphenated = sentence
        .split_whitespace()
        .filter(|word| word.contains('-'));
    let joined = hyphenated.flat_map(|word| text::words(&word.replace('-', "")));
    text::words(sentence)
        .into_iter()
        .chain(joined)
        .filter(|word| !empty.contains(word))
        .map(|word| stemmer.stem(&word).into_owned())
        .collect()
}

/// One score for each text, 0 where it has none of the words. `None` if the question has no words
/// that could tell texts apart.
pub fn scores(question: &str, texts: &[String]) -> Option<Vec<f64>> {
    let empty = text::words(EMPTY_WORDS);
    let wanted = Some(stems(question, &empty)).filter(|wanted| !wanted.is_empty())?;
    let texts: Vec<Vec<String>> = texts.iter().map(|text| stems(text, &empty)).collect();
    let count = texts.len() as f64;
    let usual_length = (texts.iter().map(Vec::len).sum::<usize>() as f64 / count).max(1.0);
    let mut scores = vec![0.0; texts.len()];
    for word in &wanted {
        // A word that no text has may be the start of one: "dent" for "dentist".
        let is_a_start =
            word.chars().count() >= 3 && !texts.iter().flatten().any(|own| own == word);
        // Chinese and Japanese have no spaces to split at.
        let is_match = |own: &&String| {
            *own == word
                || (is_a_start && own.starts_with(word))
                || (word.as_str() >= "\u{2E80}" && own.contains(word))
        };
        let uses: Vec<f64> = texts
            .iter()
            .map(|words| words.iter().filter(is_match).count() as f64)
            .collect();
        let holders = uses.iter().filter(|uses| **uses > 0.0).count() as f64;
        let rarity = ((count - holders + 0.5) / (holders + 0.5)).ln_1p();
        for ((score, uses), words) in scores.iter_mut().zip(uses).zip(&texts) {
            let length = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * words.len() as f64 / usual_length;
            *score += rarity * uses * (SATURATION + 1.0) / (uses + SATURATION * length);
        }
    }
    Some(scores)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_word_in_any_form_outweighs_a_common_one() {
        let texts = [
            "Maya swims on Monday",
            "The plumber fixed the boiler",
            "Maya likes the red cup",
            "Bins",
        ]
        .map(String::from);
        let found = scores("who is fixing Maya's boilers?", &texts).unwrap();
        assert!(
            found[1] > found[0] && found[0] > 0.0 && found[3] == 0.0,
            "{found:?}"
        );
        assert_eq!(scores("what was it", &texts), None);
        let texts = [
            "The dentist is Dr Roy",
            "The WiFi password is on the router",
        ]
        .map(String::from);
        for (question, wanted) in [("dent", [true, false]), ("wi-fi", [false, true])] {
            let found: Vec<bool> = scores(question, &texts)
                .unwrap()
                .iter()
                .map(|score| *score > 0.0)
                .collect();
            assert_eq!(found, wanted, "{question}");
        }
    }
}
