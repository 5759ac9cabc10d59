//! From a sentence to its words, and from those to its clauses.

use super::{
    clause::{Clause, Word},
    things,
};

const PUNCTUATION: [char; 6] = [',', '.', '?', '!', ';', ':'];
const ABBREVIATIONS: [&str; 7] = ["dr.", "st.", "mr.", "mrs.", "ms.", "a.m.", "p.m."];
/// Long words that people misspell, and that no other word is near.
const MISSPELT: [&str; 4] = ["calendar", "tomorrow", "ingredients", "appointment"];
const RESPELLINGS: &[(&str, &str)] = &[
    ("tmrw", "tomorrow"),
    ("tmr", "tomorrow"),
    ("tmw", "tomorrow"),
    ("2moro", "tomorrow"),
    ("2morrow", "tomorrow"),
    ("tomoz", "tomorrow"),
    ("tonite", "tonight"),
    ("2nite", "tonight"),
    ("2day", "today"),
    ("can't", "can not"),
    ("cannot", "can not"),
    ("won't", "will not"),
    ("let's", "let us"),
    ("lets", "let us"),
    ("dont", "do not"),
    ("didnt", "did not"),
    ("isnt", "is not"),
    ("im", "i am"),
    ("ive", "i have"),
    ("whats", "what is"),
    ("whens", "when is"),
    ("hows", "how is"),
    ("wheres", "where is"),
    ("to-do", "todo"),
    ("to-dos", "todo"),
    ("todos", "todo"),
    ("a.m.", "am"),
    ("p.m.", "pm"),
    ("todays", "today"),
    ("tonights", "tonight"),
    ("pls", "please"),
];
const CONTRACTIONS: [(&str, &str); 6] = [
    ("n't", "not"),
    ("'re", "are"),
    ("'m", "am"),
    ("'ve", "have"),
    ("'ll", "will"),
    ("'d", "would"),
];
/// After these, 's is "is". After any other word it shows whose a thing is.
const SUBJECTS: [&str; 11] = [
    "what", "when", "where", "who", "how", "it", "that", "there", "he", "she", "dinner",
];

/// Words that start a new request after a comma or an "and".
const OPENERS: &str = "add|put|plan|make sure|check|tick|cross|what|when is|we are|i am|we need|we have|i need|tell me|give me|mark|log|remind|restock|get|buy|\
    low on|out of|remove|delete|take|turn|lock|unlock|set|can you|could you|will you|would you|please|also|read|show|do we|do i|is the|are the";
/// Words that start a reason or a condition, with or without a comma.
pub const REASONS: &str = "because|cause|, it is|, it went|, it was|since i|since we|as i am|as we are|so i|so we|so that|just to be|i would appreciate";
pub const CONDITIONS: &str = "if not|if it|if they|if that|if there|if i have not|if we have not|if i do not|if we do not|if i did not|unless";

fn plain_words(lower: &str) -> String {
    if let Some((_, respelt)) = RESPELLINGS.iter().find(|(own, _)| *own == lower) {
        return (*respelt).to_owned();
    }
    if let Some(number) = lower.strip_suffix('%') {
        return format!("{number} percent");
    }
    for (ending, word) in CONTRACTIONS {
        if let Some(start) = lower.strip_suffix(ending) {
            return format!("{start} {word}");
        }
    }
    match lower.strip_suffix("'s") {
        Some(subject) if SUBJECTS.contains(&subject) => format!("{subject} is"),
        Some(owner) => plain_words(owner),
        None => {
            let is_near = |word: &&str| {
                lower.len() > 5
                    && word.get(..1) == lower.get(..1)
                    && strsim::osa_distance(word, lower) <= 2
            };
            MISSPELT
                .into_iter()
                .find(is_near)
                .unwrap_or(lower)
                .to_owned()
        }
    }
}

/// "From 2 to 4" for the "2-4" of "Saturday 2-4". In "2-4 apples" it is no time.
fn hours_between(word: &str, before: &[Word]) -> Option<String> {
    let (start, end) = word.split_once(['-', '–'])?;
    let is_an_hour = |text: &str| {
        let figures = text.trim_end_matches("am").trim_end_matches("pm");
        let hour = figures.split(':').next().unwrap_or_default();
        hour.parse::<u8>().is_ok_and(|hour| hour <= 24)
    };
    let follows_a_day = before.last().is_some_and(|last| {
        last.plain.ends_with("day") || matches!(last.plain.as_str(), "tomorrow" | "at" | "from")
    });
    let is_a_time = follows_a_day || end.ends_with('m');
    (is_a_time && is_an_hour(start) && is_an_hour(end)).then(|| format!("from {start} to {end}"))
}

pub fn words(sentence: &str) -> Vec<Word> {
    let mut words = Vec::new();
    for piece in sentence.replace('’', "'").split_whitespace() {
        let is_abbreviation = ABBREVIATIONS.contains(&piece.to_lowercase().as_str());
        let bare = if is_abbreviation {
            piece
        } else {
            piece.trim_end_matches(PUNCTUATION)
        };
        let mut text = bare.to_owned();
        let lower = bare.to_lowercase();
        let lower = lower.trim_matches(['"', '“', '”']);
        let spelt_out = hours_between(lower, &words).unwrap_or_else(|| plain_words(lower));
        for plain in spelt_out.split_whitespace() {
            words.push(Word {
                text: std::mem::take(&mut text),
                plain: plain.to_owned(),
            });
        }
        if let Some(mark) = piece
            .get(bare.len()..)
            .and_then(|marks| marks.chars().next())
        {
            let plain = if matches!(mark, ',' | ':') { mark } else { '.' };
            words.push(Word {
                text: mark.to_string(),
                plain: plain.to_string(),
            });
        }
    }
    words
}

/// Whether a new clause starts at the word `at`, given the clause so far.
fn starts_clause(all: &Clause, so_far: &Clause, at: usize) -> bool {
    if so_far.lead() >= so_far.len() {
        return false;
    }
    let is_condition = so_far.is_at(so_far.lead(), CONDITIONS);
    if is_condition && all.is_at(at, "add|put|please|can you|could you|will you|then") {
        return true;
    }
    let joined = all.length_at(
        at,
        ", and then|and then|, then|, and|, so|, but|then|and|so|,",
    );
    let after = at + joined.unwrap_or(0);
    // What someone is to be reminded of may be several things, and may have its own reasons.
    if so_far.has("remind|reminder*|remember") && !so_far.is_question() {
        return joined.is_some()
            && all.is_at(after, "remind|add|put")
            && (after..all.len()).any(|at| all.is_at(at, "@list|@calendar|remind"));
    }
    // In "I paid the bill, it was $65" that is no reason.
    if all.is_at(at, ", it was|, it is")
        && super::amounts::number_at(all, at + 3).is_some()
        && so_far.has("paid")
    {
        return false;
    }
    if all.is_at(at, REASONS)
        || (all.is_at(at, CONDITIONS)
            && !so_far.is_at(so_far.len() - 1, "know|see|check|me|sure|wonder"))
    {
        return true;
    }
    // "Soccer is at ten, put that on the calendar" is one request.
    if all.is_at(
        after + 1,
        "that on the calendar|that to the calendar|that in the calendar|it on the calendar|that$",
    ) && all.is_at(after, "put|add|stick")
        && !so_far.has("out of|@list")
    {
        return false;
    }
    // "On my list, add milk" is one request.
    let is_only_a_place = so_far.is_at(so_far.lead(), "on|to|for|in|from|at|every|tomorrow|next");
    let is_a_report = !all.is_at(after + 1, "and|,")
        && super::features::is_past_tense(all.word(after + 1))
        && all.is_at(after + 2, "the|out|his|her");
    let is_passive = all.is_at(all.len() - 1, "added|removed") && so_far.has("@list");
    let is_then = joined.is_some_and(|length| all.word(at + length - 1) == "then");
    joined.is_some()
        && !is_only_a_place
        && (all.is_at(after, OPENERS) || is_a_report || is_passive || is_then)
}

pub fn clauses(sentence: &str) -> Vec<Clause> {
    let mut words = words(sentence);
    // "Don't forget" is not a refusal.
    let whole = Clause::new(words.clone());
    let is_about_shopping = (things::has_food(&whole) || things::has_supplies(&whole))
        && !whole.has("to|that|is|are|likes|has");
    for (said, meant) in [
        ("do not let me forget|do not let us forget", "remind"),
        (
            "do not forget",
            if is_about_shopping { "buy" } else { "remember" },
        ),
    ] {
        if let Some(place) = Clause::new(words.clone()).find(said) {
            let me = (meant == "remind").then_some("me");
            words.splice(
                place,
                [meant].into_iter().chain(me).map(|word| Word {
                    text: word.to_owned(),
                    plain: word.to_owned(),
                }),
            );
        }
    }
    let all = Clause::new(words.clone());
    // A fact to remember may hold any words at all.
    let is_one = all.has("^remember|^note that|^make a note") && !all.has("^remember to");
    let mut clauses = Vec::new();
    let mut current: Vec<Word> = Vec::new();
    for (at, word) in words.into_iter().enumerate() {
        let is_full_stop = word.plain == ".";
        if !is_one && (is_full_stop || starts_clause(&all, &Clause::new(current.clone()), at)) {
            clauses.push(Clause::new(std::mem::take(&mut current)));
        }
        if !is_full_stop || is_one {
            current.push(word);
        }
    }
    clauses.push(Clause::new(current));
    clauses.retain(|clause| !clause.rest_within(",|.|please|thanks|thank you|for me|and|so|but|then|ok|okay|hey|alexa|steward|out loud|read back").is_empty());
    clauses
}
