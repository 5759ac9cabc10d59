//! What every reply must be like to be heard, whichever test asked for it.

use std::sync::LazyLock;

use regex::Regex;

/// All but the warnings of allergies, which may take as long as they need.
fn counted_words(spoken: &str) -> usize {
    static WARNING: LazyLock<Regex> = LazyLock::new(|| {
        let openings = r"Careful: |Watch out too for |I can't tell whether |Check the label on ";
        let veto = r"I left out [^.]* is allergic to ";
        Regex::new(&format!(r"({openings}|{veto}).*?\.( |$)")).unwrap()
    });
    WARNING.replace_all(spoken, "").split_whitespace().count()
}

#[track_caller]
pub fn check_length(spoken: &str) {
    let words = counted_words(spoken);
    assert!(words <= 60, "{words} words: {spoken}");
}

/// No figure that only a computer would say, no bare count of what is not counted, and no headline.
#[track_caller]
pub fn check_wording(spoken: &str) {
    static UNSAYABLE: LazyLock<Regex> = LazyLock::new(|| {
        let figures = r"\d\.\d{3}|\b0\.\d+ [a-z]+ of|\d (bread|milk|popcorn|yogurt|dish soap)\b";
        let headlines = r"How to make|The Best|Recipe\b|\||by its rule|FREQ=";
        Regex::new(&format!("{figures}|{headlines}")).unwrap()
    });
    assert!(!UNSAYABLE.is_match(spoken), "nobody says that: {spoken}");
}
