//! Finding a search's words in a recipe's card, forgiving typos.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::card::Card;
use crate::{home::recipes::cards::each_food, values::text};

pub const QUERY_WORDS: usize = 12;

/// How well `word` stands for `wanted`: 0 for not at all, up to 3.
fn likeness(wanted: &str, word: &str) -> u8 {
    let length = wanted.chars().count();
    let typos = if length >= 8 {
        2
    } else {
        usize::from(length >= 5)
    };
    match word {
        _ if word == wanted => 3,
        // Compounds, as in German and Chinese, hold the word anywhere.
        _ if (length >= 3 && word.starts_with(wanted))
            || ((length >= 5 || wanted >= "\u{2E80}") && word.contains(wanted)) =>
        {
            2
        }
        _ if typos > 0
            && word.len().abs_diff(wanted.len()) <= typos
            && strsim::osa_distance(wanted, word) <= typos =>
        {
            1
        }
        _ => 0,
    }
}

/// Scores text against each word of a query. A library repeats its words and phrases, so each is compared once.
pub struct Matcher<'a> {
    wanted: Vec<String>,
    known: FxHashMap<&'a str, Scores>,
}

/// One for each word of the query.
type Scores = [u8; QUERY_WORDS];

impl<'a> Matcher<'a> {
    pub fn new(wanted: Vec<String>, card_count: usize) -> Self {
        Self {
            wanted,
            known: FxHashMap::with_capacity_and_hasher(2 * card_count, FxBuildHasher),
        }
    }

    fn scores(&mut self, phrase: &'a str) -> Scores {
        self.known
            .get(phrase)
            .copied()
            .unwrap_or_else(|| self.learn(phrase))
    }

    #[cold]
    fn learn(&mut self, phrase: &'a str) -> Scores {
        let mut best = Scores::default();
        if phrase.contains(' ') {
            phrase
                .split_ascii_whitespace()
                .for_each(|word| self.raise(&mut best, word, 1));
        } else {
            let parts = text::phrase(phrase);
            for (best, wanted) in best.iter_mut().zip(&self.wanted) {
                *best = parts
                    .split_ascii_whitespace()
                    .map(|part| likeness(wanted, part))
                    .max()
                    .unwrap_or(0);
            }
        }
        self.known.insert(phrase, best);
        best
    }

    fn raise(&mut self, best: &mut Scores, phrase: &'a str, weight: u8) {
        let scores = self.scores(phrase);
        if scores != Scores::default() {
            best.iter_mut()
                .zip(scores)
                .for_each(|(best, score)| *best = (*best).max(score * weight));
        }
    }

    /// `None` unless every word of the query is found. A word in the name counts most.
    pub fn score(&mut self, card: &'a Card) -> Option<u32> {
        let mut best = Scores::default();
        if !self.wanted.is_empty() {
            card.name
                .split_ascii_whitespace()
                .for_each(|word| self.raise(&mut best, word, 4));
            card.tags
                .iter()
                .for_each(|tag| self.raise(&mut best, tag.as_ref(), 2));
            each_food(&card.foods).for_each(|food| self.raise(&mut best, food, 1));
        }
        (!best.iter().take(self.wanted.len()).any(|score| *score == 0))
            .then(|| best.iter().copied().map(u32::from).sum())
    }
}
