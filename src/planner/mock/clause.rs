//! A part of a sentence as a row of words. Readers take the words that they understand, and what
//! is left is the name of the thing.

use std::ops::Range;

use super::table;

/// What comes before a request and is no part of it.
const COURTESIES: &str = "hey|hi|ok|okay|alexa|steward|please|also|and|so|then|but|now|just|oh|um|ugh|well|,|:|kindly|quickly|hurry up|go ahead|\
    can you|could you|would you|will you|you can|can we|could we|let us|be willing to|be able to|mind|be sure to|help me|\
    is it possible to|is it possible for you to|are you able to|if you could|i want you to|i need you to|i would like you to|\
    i want to|i need to|i would like to|i wanna|i have to|i gotta|we need to|we should|we want to";
const QUESTION_STARTS: &str = "what|whare|which|when|where|who|whose|why|how|is|are|am|was|were|does|did|has|any|anything|should|\
    do i|do we|do you|have i|have we|have you|will it|will i|will we|will there|will the|will my|can i see|can i hear|can i get the|\
    tell|show|read|recite|repeat|iterate|list|give me|give us|get me the|let me|know|hear|see|look|find|search|pull up|bring up|display|\
    go over|go through|walk me|run through|inform|review|check|confirm|verify|name|say|instruct|i wonder|i am wondering|i am not sure|i do not know|i forget|i forgot|\
    remind me what|remind me when|remind me which|remind me the|remind me of the t*|remind me of the items|remind me of what|remind me of my|remind me if";
/// These start like questions and are orders.
const NOT_QUESTIONS: &str = "^check off|^tell me to|^tell me later|^give me a reminder|^give me a new reminder|^when i|^when it|^list & on my";
/// Words at either end of a name that are not part of it.
const EDGES: &str = ",|:|.|please|thanks|thank you|for me|to|on|onto|in|into|for|from|of|off|at|by|and|also|too|as well|again|now|just|already|\
    currently|i|we|you|me|is|are|be|been|has|have|gets|get|need|needs|want|like|would|that|it|down|up";

#[derive(Clone)]
pub struct Word {
    /// As it was typed. The second half of a contraction has none.
    pub text: String,
    pub plain: String,
}

#[derive(Clone)]
pub struct Clause {
    words: Vec<Word>,
    is_taken: Vec<bool>,
    /// Where the request starts, after any courtesies.
    lead: usize,
}

impl Clause {
    pub fn new(words: Vec<Word>) -> Self {
        let mut clause = Self {
            is_taken: vec![false; words.len()],
            words,
            lead: 0,
        };
        while let Some(length) = clause.length_at(clause.lead, COURTESIES) {
            clause.lead += length;
        }
        clause
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn lead(&self) -> usize {
        self.lead
    }

    /// Empty for a word that has been taken, and past the end.
    pub fn word(&self, at: usize) -> &str {
        match (self.words.get(at), self.is_taken.get(at)) {
            (Some(word), Some(false)) => &word.plain,
            _ => "",
        }
    }

    fn phrase_length_at(&self, at: usize, phrase: &str) -> Option<usize> {
        if let Some(set) = phrase.strip_prefix('@') {
            return self.length_at(at, table::set(set));
        }
        let unanchored = phrase.trim_start_matches('^').trim_end_matches('$');
        let mut length = 0;
        for wanted in unanchored.split(' ') {
            let word = self.word(at + length);
            if !wanted
                .strip_suffix('*')
                .map_or(word == wanted, |start| word.starts_with(start))
            {
                return None;
            }
            length += 1;
        }
        let is_at_the_end = || {
            (at + length..self.len())
                .all(|at| matches!(self.word(at), "," | "please" | "now" | "thanks"))
        };
        let starts_right = !phrase.starts_with('^') || at == self.lead || at == 0;
        (starts_right && (!phrase.ends_with('$') || is_at_the_end())).then_some(length)
    }

    /// How many words the longest of `phrases` has, of those that start here. The marks are those of `intents.txt`.
    pub fn length_at(&self, at: usize, phrases: &str) -> Option<usize> {
        phrases
            .split('|')
            .filter_map(|phrase| self.phrase_length_at(at, phrase))
            .max()
    }

    pub fn is_at(&self, at: usize, phrases: &str) -> bool {
        self.length_at(at, phrases).is_some()
    }

    /// Where the earliest of `phrases` starts. Each is cut up once, and not again for every word of a long sentence.
    fn first_start(&self, phrases: &str) -> Option<usize> {
        let start_of = |phrase: &str| {
            if let Some(set) = phrase.strip_prefix('@') {
                return self.first_start(table::set(set));
            }
            let opening = phrase
                .trim_start_matches('^')
                .split([' ', '*', '$'])
                .next()?;
            let initial = opening.bytes().next();
            (0..self.len()).find(|at| {
                let word = self.word(*at);
                initial.is_none_or(|initial| word.bytes().next() == Some(initial))
                    && word.starts_with(opening)
                    && self.phrase_length_at(*at, phrase).is_some()
            })
        };
        phrases.split('|').filter_map(start_of).min()
    }

    pub fn find(&self, phrases: &str) -> Option<Range<usize>> {
        let at = self.first_start(phrases)?;
        Some(at..at + self.length_at(at, phrases)?)
    }

    pub fn has(&self, phrases: &str) -> bool {
        self.first_start(phrases).is_some()
    }

    pub fn is_question(&self) -> bool {
        let is_an_order = NOT_QUESTIONS
            .split('|')
            .any(|parts| parts.split(" & ").all(|part| self.has(part)));
        let ticks_off = self.is_at(self.lead, "check") && self.has("off");
        self.is_at(self.lead, QUESTION_STARTS) && !is_an_order && !ticks_off
    }

    pub fn take_range(&mut self, range: Range<usize>) {
        self.is_taken
            .iter_mut()
            .take(range.end)
            .skip(range.start)
            .for_each(|is_taken| *is_taken = true);
    }

    /// Takes these words, and any run of `before` that leads up to them.
    pub fn take_with(&mut self, mut range: Range<usize>, before: &str) {
        while range.start > 0 && self.length_at(range.start - 1, before) == Some(1) {
            range.start -= 1;
        }
        self.take_range(range);
    }

    pub fn take(&mut self, phrases: &str) -> bool {
        self.find(phrases)
            .map(|range| self.take_range(range))
            .is_some()
    }

    pub fn take_all(&mut self, phrases: &str) {
        while self.take(phrases) {}
    }

    /// Takes the first of `phrases` and all that comes before it.
    pub fn take_through(&mut self, phrases: &str) -> bool {
        self.find(phrases)
            .map(|range| self.take_range(0..range.end))
            .is_some()
    }

    pub fn take_courtesies(&mut self) {
        self.take_range(0..self.lead);
    }

    /// Takes the first of `phrases` and all that follows, and returns what followed.
    pub fn split_off(&mut self, phrases: &str) -> Option<Self> {
        let found = self.find(phrases)?;
        let mut after = self.clone();
        after.take_range(0..found.end);
        self.take_range(found.start..self.len());
        Some(after)
    }

    /// Takes "to my big project task list" whole, given the phrases for its last words.
    pub fn take_container(&mut self, phrases: &str) {
        const PREPOSITIONS: &str = "on|to|onto|in|into|from|off|of|out";
        while let Some(mut found) = self.find(phrases) {
            let owner = (found.start.saturating_sub(4)..=found.start)
                .rev()
                .find(|at| {
                    self.is_at(*at, "my|our|the") && *at > 0 && self.is_at(at - 1, PREPOSITIONS)
                });
            found.start = owner.unwrap_or(found.start);
            found.end += self
                .length_at(found.end, "list|lists|for shopping")
                .unwrap_or(0);
            self.take_with(found, &format!("{PREPOSITIONS}|my|our|the|list|current"));
        }
    }

    pub fn text_of(&self, range: Range<usize>) -> String {
        let untaken = range.filter(|at| !self.word(*at).is_empty());
        let words = untaken
            .filter_map(|at| self.words.get(at))
            .map(|word| word.text.as_str());
        words
            .filter(|text| !text.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
            .replace(" ,", ",")
            .replace(" :", ":")
    }

    pub fn text(&self) -> String {
        self.text_of(0..self.len())
    }

    /// The words that no reader took, less any of `edges` at either end.
    pub fn rest_within(&self, edges: &str) -> String {
        let (mut start, mut end) = (0, self.len());
        while start < end {
            match self.length_at(start, edges) {
                Some(length) => start += length,
                None if self.word(start).is_empty() => start += 1,
                None => break,
            }
        }
        while start < end {
            let is_edge = |length: &usize| {
                end >= start + length && self.length_at(end - length, edges) == Some(*length)
            };
            match [2, 1].into_iter().find(is_edge) {
                Some(length) => end -= length,
                None if self.word(end - 1).is_empty() => end -= 1,
                None => break,
            }
        }
        self.text_of(start..end)
    }

    /// The name that is left. `None` if nothing is.
    pub fn name(&self, more_edges: &str) -> Option<String> {
        Some(self.rest_within(&format!("{EDGES}|the|a|an|my|our|{more_edges}")))
            .filter(|name| !name.is_empty())
    }
}
