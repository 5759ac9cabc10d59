//! `intents.txt`, and scoring a clause against it.

use std::{collections::BTreeMap, sync::LazyLock};

use super::{
    clause::Clause,
    features::{Feature, Features},
    readers::Intent,
};

const TEXT: &str = include_str!("intents.txt");
const ENOUGH_POINTS: i32 = 10;
const QUESTION_POINTS: i32 = 4;
/// Words are compared in lower case, so this matches none.
const NO_SUCH_SET: &str = "NONE";

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
enum Mood {
    Asks,
    Changes,
    Quotes,
    Either,
}

/// It holds if the clause has any of these.
struct Cue {
    phrases: String,
    features: Vec<Feature>,
}

struct Entry {
    intent: Intent,
    mood: Mood,
    lines: Vec<(i32, Vec<Cue>)>,
}

fn cue(text: &str) -> Option<Cue> {
    let (features, phrases): (Vec<&str>, Vec<&str>) =
        text.split('|').partition(|part| part.starts_with('<'));
    let features = features
        .iter()
        .map(|name| name.trim_matches(['<', '>']).parse().ok());
    Some(Cue {
        phrases: phrases.join("|"),
        features: features.collect::<Option<_>>()?,
    })
}

/// The error is the line that is wrong.
fn compile(text: &str) -> Result<Vec<Entry>, &str> {
    let mut entries: Vec<Entry> = Vec::new();
    for line in text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with(['#', '@']))
    {
        let (first, rest) = line.split_once(' ').ok_or(line)?;
        if let Some(name) = first.strip_prefix('[') {
            let intent = name.trim_end_matches(']').parse().map_err(|_| line)?;
            entries.push(Entry {
                intent,
                mood: rest.parse().map_err(|_| line)?,
                lines: Vec::new(),
            });
        } else {
            let cues = rest
                .split(" & ")
                .map(cue)
                .collect::<Option<_>>()
                .ok_or(line)?;
            entries
                .last_mut()
                .ok_or(line)?
                .lines
                .push((first.parse().map_err(|_| line)?, cues));
        }
    }
    Ok(entries)
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| compile(TEXT).unwrap_or_default());

/// The phrases that `@name` stands for.
pub fn set(name: &str) -> &'static str {
    static SETS: LazyLock<BTreeMap<&str, &str>> = LazyLock::new(|| {
        TEXT.lines()
            .filter_map(|line| line.strip_prefix('@')?.split_once(" = "))
            .collect()
    });
    SETS.get(name).copied().unwrap_or(NO_SUCH_SET)
}

impl Entry {
    fn score(&self, clause: &Clause, features: &Features) -> i32 {
        let is_question = features.has(Feature::Question);
        let for_its_mood = match self.mood {
            Mood::Asks if is_question => QUESTION_POINTS,
            Mood::Changes | Mood::Quotes if is_question => return 0,
            // Acting on "don't add milk" would be worse than not understanding it.
            Mood::Changes if features.has(Feature::Negated) => return 0,
            _ => 0,
        };
        let holds = |cue: &Cue| {
            cue.features.iter().any(|feature| features.has(*feature))
                || (!cue.phrases.is_empty() && clause.has(&cue.phrases))
        };
        let matching = || {
            self.lines
                .iter()
                .filter(|(_, cues)| cues.iter().all(holds))
                .map(|(points, _)| *points)
        };
        // Two ways of ordering a change are no surer than one, but signs of a question add up.
        let gained = matching().filter(|points| *points > 0);
        let gained = if self.mood == Mood::Asks {
            gained.sum()
        } else {
            gained.max().unwrap_or(0)
        };
        for_its_mood + gained + matching().filter(|points| *points < 0).sum::<i32>()
    }
}

/// The intents that have enough points, with the likeliest first.
pub fn likely_intents(clause: &Clause, features: &Features) -> Vec<Intent> {
    let mut scored: Vec<(&Entry, i32)> = ENTRIES
        .iter()
        .map(|entry| (entry, entry.score(clause, features)))
        .collect();
    scored.retain(|(_, points)| *points >= ENOUGH_POINTS);
    // An order that also has the words of a question, as "add milk to the shopping list" does, is an order.
    let is_order = !features.has(Feature::Question);
    scored.sort_by_key(|(entry, points)| (is_order && entry.mood == Mood::Asks, -points));
    scored.into_iter().map(|(entry, _)| entry.intent).collect()
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn the_table_compiles_and_has_every_intent_and_every_set_that_it_uses() {
        let entries = compile(TEXT).unwrap();
        for intent in Intent::iter() {
            assert_eq!(
                entries
                    .iter()
                    .filter(|entry| entry.intent == intent)
                    .count(),
                1,
                "{intent:?}"
            );
        }
        let lines = TEXT.lines().filter(|line| !line.starts_with('#'));
        for name in lines
            .flat_map(|line| line.split(['|', ' ']))
            .filter_map(|word| word.strip_prefix('@'))
        {
            assert_ne!(set(name), NO_SUCH_SET, "{name}");
        }
        assert_eq!(
            compile("[undo] changes\n10 <nothing>").err(),
            Some("10 <nothing>")
        );
    }
}
