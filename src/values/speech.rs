//! Sentences meant to be heard: short, with five items at most.

use super::limits::SPOKEN_ITEMS;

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
    join(items, SPOKEN_ITEMS, "or")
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

/// One thing that a plan does, in words that work before and after it is done.
#[derive(Clone, Debug)]
pub struct SpokenAction {
    /// Present and past: `("add", "added")`.
    pub verb: (&'static str, &'static str),
    pub object: String,
    /// Said once after all the objects that share it: "to the list".
    pub place: String,
}

/// "add a and b to the list and remove c from the pantry".
pub fn tell(actions: &[SpokenAction], past: bool) -> String {
    let mut groups: Vec<(&SpokenAction, Vec<&str>)> = Vec::new();
    for action in actions {
        match groups
            .iter_mut()
            .find(|(first, _)| first.verb == action.verb && first.place == action.place)
        {
            Some((_, objects)) => objects.push(&action.object),
            None => groups.push((action, vec![&action.object])),
        }
    }
    let mut clauses = Vec::new();
    let mut room = SPOKEN_ITEMS;
    let mut untold = 0;
    for (action, objects) in groups {
        if room == 0 {
            untold += objects.len();
            continue;
        }
        let verb = if past { action.verb.1 } else { action.verb.0 };
        clauses.push(
            format!("{verb} {} {}", join(&objects, room, "and"), action.place)
                .trim_end()
                .to_owned(),
        );
        room = room.saturating_sub(objects.len());
    }
    if untold > 0 {
        clauses.push(format!(
            "{} {}",
            if past { "made" } else { "make" },
            count(untold, "more change")
        ));
    }
    join(&clauses, usize::MAX, "and")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn five_things_are_named_however_many_verbs_there_are() {
        let action = |verb, object: &str| SpokenAction {
            verb,
            object: object.into(),
            place: "on the list".into(),
        };
        let mut actions: Vec<_> = "abcdef"
            .chars()
            .map(|c| action(("put", "put"), &c.to_string()))
            .collect();
        actions.push(action(("tick", "ticked"), "g"));
        assert_eq!(
            tell(&actions, true),
            "put a, b, c, d, e and 1 more on the list and made 1 more change"
        );
        assert_eq!(
            tell(&actions[5..], false),
            "put f on the list and tick g on the list"
        );
    }
}
