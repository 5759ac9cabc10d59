//! Names as people say them: cleaning, comparing and finding.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use unicode_normalization::UnicodeNormalization;

pub use super::spelling::{PEPPERS, is_word_break, key, phrase, without_accents, words};
use super::{
    Error, Result, limits, speech,
    spelling::{is_blank, lowered},
};

/// Control and direction-override characters can make a preview read differently from what runs.
pub fn is_refused(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{E0001}')
}

pub fn squeeze(text: &str) -> String {
    text.split(is_blank)
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

fn checked(text: String, most_chars: usize, what: &str) -> Result<String> {
    if let Some(c) = text.chars().find(|c| is_refused(*c)) {
        return Err(Error::invalid(format!(
            "That {what} holds a hidden control character (U+{:04X}). Type it again without that.",
            u32::from(c)
        )));
    }
    if text
        .chars()
        .all(|c| is_blank(c) || matches!(c, '\u{200C}'..='\u{200F}' | '\u{2060}'))
    {
        return Err(Error::invalid(format!(
            "The {what} is empty. Say what it should be."
        )));
    }
    if text.len() > most_chars {
        let counted = format!("characters for each {what}");
        limits::at_most(text.chars().count(), most_chars, &counted)?;
    }
    Ok(text)
}

/// Unicode's NFKC form. ASCII is in that form already, and a large file has a name in every row.
fn normalized(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    text.nfkc().collect()
}

/// A name, ready to store. Line breaks and tabs count as control characters, except around it.
pub fn name(raw: &str) -> Result<String> {
    let normal = normalized(raw.trim());
    let cleaned = if normal.contains(is_refused) {
        normal
    } else {
        squeeze(&normal)
    };
    checked(cleaned, limits::NAME_CHARS, "name")
}

/// As [`name`], where a blank one is none.
pub fn optional_name(raw: Option<&str>) -> Result<Option<String>> {
    raw.filter(|raw| !raw.trim().is_empty())
        .map(name)
        .transpose()
}

/// Words from a file or another service as a name, cut to fit. `None` if there are none.
pub fn tamed_name(raw: &str) -> Option<String> {
    let start = normalized(&raw.chars().take(4 * limits::NAME_CHARS).collect::<String>());
    // An ellipsis becomes three full stops when it is stored.
    name(&shorten(
        &squeeze(&start.replace(is_refused, " ")),
        limits::NAME_CHARS - 2,
    ))
    .ok()
}

/// A line of prose. Unlike a name it keeps characters such as ½, which NFKC would run into a digit
/// before it.
pub fn line(raw: &str, most_chars: usize, what: &str) -> Result<String> {
    let mut line = squeeze(raw);
    if !line.is_ascii() {
        line = line.nfc().collect();
    }
    checked(line, most_chars, what)
}

/// A file's or a page's text, in whichever encoding it was saved.
pub fn decode(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    text.into_owned()
}

pub fn shorten(text: &str, most_chars: usize) -> String {
    if text.chars().count() <= most_chars {
        return text.to_owned();
    }
    text.chars()
        .take(most_chars.saturating_sub(1))
        .chain(['…'])
        .collect()
}

/// Someone's input, made safe to repeat in an error message.
pub fn quoted(raw: &str) -> String {
    format!("“{}”", shorten(&squeeze(raw).replace(is_refused, ""), 60))
}

/// Like [`key`] for people, whose names have no plural: Jame is not James.
pub fn person_key(name: &str) -> String {
    squeeze(&lowered(name))
}

/// The one thing that `wanted` names: an exact match, else the only name that holds all its words.
pub fn find<T>(
    wanted: &str,
    things: impl IntoIterator<Item = T>,
    name_of: impl Fn(&T) -> &str,
) -> Result<Option<T>> {
    find_or_other_name(wanted, things, name_of, |_| false)
}

/// As [`find`], where a thing may also go by another name. That is no better a match than holding the
/// words: "coriander" may be the cilantro or the ground coriander.
pub fn find_or_other_name<T>(
    wanted: &str,
    things: impl IntoIterator<Item = T>,
    name_of: impl Fn(&T) -> &str,
    has_that_name: impl Fn(&T) -> bool,
) -> Result<Option<T>> {
    let wanted_key = key(wanted);
    let mut wanted_words = words(wanted);
    // "Take out the recycling" is the chore "take out recycling".
    wanted_words.retain(|word| !matches!(word.as_str(), "the" | "my" | "our"));
    let (mut exact, others): (Vec<T>, Vec<T>) = things
        .into_iter()
        .partition(|thing| key(name_of(thing)) == wanted_key);
    super::work::spend(others.len() / 2);
    if exact.is_empty() && !wanted_words.is_empty() {
        let holding = |thing: &T| {
            let held = words(name_of(thing));
            // Chinese and Japanese names have no spaces to split at.
            let holds = |word: &String| {
                held.iter()
                    .any(|h| h == word || (word.as_str() >= "\u{2E80}" && h.contains(word)))
            };
            has_that_name(thing) || wanted_words.iter().all(holds)
        };
        exact = others.into_iter().filter(holding).collect();
    }
    if exact.len() <= 1 {
        return Ok(exact.pop());
    }
    let matches: Vec<String> = exact
        .iter()
        .map(|thing| name_of(thing).to_owned())
        .collect();
    let message = format!(
        "{} could be {}. Which one do you mean?",
        quoted(wanted),
        speech::choices(&matches)
    );
    Err(Error::ambiguous(message, matches))
}

/// As [`find`], where finding nothing is an error. `place` completes "I can't find X …".
pub fn pick<T>(
    wanted: &str,
    things: impl IntoIterator<Item = T>,
    name_of: impl Fn(&T) -> &str,
    place: &str,
) -> Result<T> {
    // Someone who cannot see the names has to guess them, so a few are worth saying.
    let things: Vec<T> = things.into_iter().collect();
    let are_few = (1..=limits::SPOKEN_ITEMS).contains(&things.len());
    let names = are_few.then(|| {
        things
            .iter()
            .map(|thing| shorten(name_of(thing), 40))
            .collect::<Vec<_>>()
    });
    find(wanted, things, name_of)?.ok_or_else(|| match names {
        Some(names) => Error::not_found(format!(
            "I can't find {} {place}. Do you mean {}?",
            quoted(wanted),
            speech::choices(&names)
        )),
        None => missing(wanted, place),
    })
}

pub fn missing(wanted: &str, place: &str) -> Error {
    Error::not_found(format!(
        "I can't find {} {place}. Check the name and ask again.",
        quoted(wanted)
    ))
}

/// For text that is about to be stored, and may have come from a backup without being typed.
pub fn check_stored(text: &str, most_chars: usize) -> Result<()> {
    if text.contains(is_refused) {
        return Err(Error::invalid(format!(
            "{} holds a hidden control character. Take that out.",
            quoted(text)
        )));
    }
    limits::at_most(
        text.chars().count(),
        most_chars,
        "characters in such a text",
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::values::Code;

    #[test]
    fn singular_and_plural_share_a_key() {
        for pair in "tomato:Tomatoes,cookie:cookies,berry:berries,chili:chilies,kiwi:kiwis,bay leaf:Bay  Leaves,peach:peaches,\
            quiche:quiches,glass:glasses,pie:pies,pea:peas,box:boxes,all-purpose flour:all purpose flour,cafe\u{301}:CAFÉ"
            .split(',')
        {
            let (one, other) = pair.split_once(':').unwrap();
            assert_eq!(key(one), key(other), "{pair}");
        }
        assert_ne!(key("pâte"), key("pâté"));
        assert_ne!(key("bass"), key("bas"));
    }

    #[test]
    fn an_exact_name_beats_names_that_contain_it() {
        let names = ["oat milk", "milk", "goat milk"];
        assert_eq!(find("Milk", names, |n| n).unwrap(), Some("milk"));
        assert_eq!(find("oat", names, |n| n).unwrap(), Some("oat milk"));
        assert_eq!(
            find("milk", ["oat milk", "goat milk"], |n| n)
                .unwrap_err()
                .matches,
            ["oat milk", "goat milk"]
        );
    }

    #[test]
    fn hidden_characters_are_refused_and_joiners_kept() {
        for bad in ["tea\u{202E}", "a\nb", "\u{0}", "  ", "\u{200D}"] {
            assert_eq!(name(bad).unwrap_err().code, Code::Invalid, "{bad:?}");
        }
        assert_eq!(name(" ｔｅａ  👨‍👩‍👧 ").unwrap(), "tea 👨‍👩‍👧");
        assert!(name(&"é".repeat(120)).is_ok());
        assert_eq!(name(&"é".repeat(121)).unwrap_err().code, Code::Limit);
    }
}
