//! Taking speech apart into sentences. Speech is only ever cut between them: half a sentence can
//! mislead, and half of a quoted memory would not be found when that memory is forgotten.

use super::word_count;
use crate::values::limits::SPOKEN_WORDS;

const TITLES: [&str; 8] = ["Mr", "Mrs", "Ms", "Dr", "St", "Mt", "Jr", "vs"];

fn is_abbreviation(word: &str) -> bool {
    let is_initial = word.len() == 1 && word.starts_with(char::is_uppercase);
    is_initial || TITLES.contains(&word)
}

/// A full stop inside quotation marks ends nothing, nor does that of "Mrs. Lee".
pub fn sentences(speech: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut start = 0;
    let mut open_quotes = 0_usize;
    for (position, mark) in speech.char_indices() {
        match mark {
            '“' => open_quotes += 1,
            '”' => open_quotes = open_quotes.saturating_sub(1),
            '.' | '?' if open_quotes == 0 => {
                let (before, after) = speech.split_at(position);
                let next = after.get(1..).and_then(|rest| rest.strip_prefix(' '));
                let starts_anew = next.is_some_and(|next| !next.starts_with(char::is_lowercase));
                let last_word = before.rsplit(' ').next().unwrap_or_default();
                if starts_anew && !(mark == '.' && is_abbreviation(last_word)) {
                    found.extend(speech.get(start..=position));
                    start = position + 2;
                }
            }
            _ => {}
        }
    }
    found.extend(speech.get(start..).filter(|last| !last.is_empty()));
    found
}

/// Without its full stop.
pub fn first_sentence(speech: &str) -> &str {
    let first = sentences(speech).first().copied();
    first.unwrap_or_default().trim_end_matches('.')
}

/// For speech that is quoted from another tool or from the record, where only the words are left.
/// The catalogue's test fails if an allergy comes to be worded in some other way.
pub fn is_allergy_warning(sentence: &str) -> bool {
    const OPENINGS: [&str; 4] = [
        "Careful: ",
        "Watch out too for ",
        "I can't tell whether ",
        "Check the label on ",
    ];
    let is_veto = sentence.starts_with("I left out ") && sentence.contains(" is allergic to ");
    is_veto || OPENINGS.iter().any(|opening| sentence.starts_with(opening))
}

/// The first sentence, those after it that fit in a reply, and every warning of an allergy.
pub fn shortened(speech: &str) -> String {
    let mut kept = Vec::new();
    let mut words = 0;
    for sentence in sentences(speech) {
        if is_allergy_warning(sentence) {
            kept.push(sentence);
            continue;
        }
        let is_first = words == 0;
        words += word_count(sentence);
        if is_first || words <= SPOKEN_WORDS {
            kept.push(sentence);
        }
    }
    kept.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotations_titles_and_prices_end_no_sentence() {
        assert_eq!(
            sentences("I noted “It leaks. Call us”. Mrs. J. Lee is owed $4.50. Shall I? Yes."),
            [
                "I noted “It leaks. Call us”.",
                "Mrs. J. Lee is owed $4.50.",
                "Shall I?",
                "Yes."
            ]
        );
    }

    #[test]
    fn a_warning_outlasts_whatever_is_cut_before_it() {
        let long = format!("It is {}long.", "very ".repeat(SPOKEN_WORDS));
        let warning = "Careful: Kim is allergic to milk, and the list has cream.";
        assert_eq!(
            shortened(&format!("Done. {long} Also this. {warning}")),
            format!("Done. {warning}")
        );
    }
}
