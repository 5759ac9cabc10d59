//! Sentences meant to be heard: sixty words in a reply, apart from warnings about safety.

mod actions;
mod outline;
mod script;
mod sentences;

pub use actions::{SpokenAction, tell, tell_within};
pub use outline::{Gist, Sort, outline};
pub use script::{Fitted, Remark, Script, Weight};
pub use sentences::{first_sentence, is_allergy_warning, sentences, shortened};

use super::limits::{SPOKEN_ITEMS, SPOKEN_LIST_WORDS};

fn join(items: &[impl AsRef<str>], most: usize, last_word: &str) -> String {
    let mut said: Vec<String> = items
        .iter()
        .take(most)
        .map(|item| item.as_ref().to_owned())
        .collect();
    if items.len() > most {
        said.push(format!("{} more", items.len() - most));
    }
    match said.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} {last_word} {last}", rest.join(", ")),
    }
}

/// "a, b and c", or "a, b, c, d, e and 3 more".
pub fn list(items: &[impl AsRef<str>]) -> String {
    join(items, SPOKEN_ITEMS, "and")
}

/// As [`list`], where a sentence has room for fewer.
pub fn some(items: &[impl AsRef<str>], most: usize) -> String {
    join(items, most, "and")
}

/// As [`list`], for whole phrases, of which it names only as many as fit in one breath.
pub fn phrases(items: &[impl AsRef<str>]) -> String {
    within(items, SPOKEN_ITEMS, SPOKEN_LIST_WORDS)
}

/// Names `most` items or fewer, so as to keep to `words`. The first is always named.
pub fn within(items: &[impl AsRef<str>], most: usize, words: usize) -> String {
    join_phrases(items, fitting(items, most, words))
}

fn fitting(items: &[impl AsRef<str>], most: usize, words: usize) -> usize {
    (2..=most.min(items.len()))
        .rev()
        .find(|named| word_count(&join(items, *named, "and")) <= words)
        .unwrap_or(1)
}

/// Phrases with commas of their own are kept apart by semicolons, which a voice pauses longer on.
fn join_phrases(items: &[impl AsRef<str>], most: usize) -> String {
    let mut said: Vec<&str> = items.iter().take(most).map(AsRef::as_ref).collect();
    let has_a_pause = |phrase: &&str| phrase.contains(", ") && !phrase.ends_with([')', '”']);
    if items.len() == 1 || !said.iter().any(has_a_pause) {
        return join(items, most, "and");
    }
    let more = format!("{} more", items.len() - said.len());
    if items.len() > most {
        said.push(&more);
    }
    let last = said.pop().unwrap_or_default();
    format!("{}; and {last}", said.join("; "))
}

/// "45 minutes", "1 hour 20 minutes".
pub fn duration(minutes: i64) -> String {
    let minutes = usize::try_from(minutes).unwrap_or(0);
    match (minutes / 60, minutes % 60) {
        (hours @ 48.., 0) if hours % 24 == 0 => count(hours / 24, "day"),
        (0, minutes) => count(minutes, "minute"),
        (hours, 0) => count(hours, "hour"),
        (hours, minutes) => format!("{} {}", count(hours, "hour"), count(minutes, "minute")),
    }
}

pub fn choices(items: &[impl AsRef<str>]) -> String {
    join(items, fitting(items, SPOKEN_ITEMS, SPOKEN_LIST_WORDS), "or")
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn word_count(text: &str) -> usize {
    text.split_whitespace().count()
}

pub fn capitalized(text: &str) -> String {
    let mut chars = text.chars();
    chars
        .next()
        .map(|first| first.to_uppercase().chain(chars).collect())
        .unwrap_or_default()
}

/// What a reading tool found, and how to say it.
pub struct Answer<T> {
    pub spoken: String,
    pub fields: T,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_phrases_are_counted_once_the_words_run_out() {
        let chores = ["mow the lawn, which is overdue", "feed the cat", "dust"];
        assert_eq!(
            within(&chores, 5, 11),
            "mow the lawn, which is overdue; feed the cat; and dust"
        );
        assert_eq!(
            within(&chores, 5, 10),
            "mow the lawn, which is overdue; and 2 more"
        );
        assert_eq!(within(&chores[1..], 5, 1), "feed the cat and 1 more");
    }
}
