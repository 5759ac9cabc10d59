//! Names as people say them: cleaning, comparing and finding.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::{Error, Result, limits, speech};

/// Control and direction-override characters can make a preview read differently from what runs.
pub fn is_refused(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{E0001}')
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200B}' | '\u{FEFF}')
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
    limits::at_most(
        text.chars().count(),
        most_chars,
        &format!("characters for each {what}"),
    )?;
    Ok(text)
}

/// A name, ready to store. Line breaks and tabs count as control characters, except around it.
pub fn name(raw: &str) -> Result<String> {
    let normal: String = raw.trim().nfkc().collect();
    let cleaned = if normal.contains(is_refused) {
        normal
    } else {
        squeeze(&normal)
    };
    checked(cleaned, limits::NAME_CHARS, "name")
}

/// A line of prose. Unlike a name it keeps characters such as ½, which NFKC would run into a digit
/// before it.
pub fn line(raw: &str, most_chars: usize, what: &str) -> Result<String> {
    checked(squeeze(raw).nfc().collect(), most_chars, what)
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

/// One spelling for a word's singular and plural. It is only ever compared, never shown.
fn push_stem(word: &str, out: &mut String) {
    const ENDINGS: [(&str, &str); 16] = [
        ("leaves", "leaf"),
        ("loaves", "loaf"),
        ("halves", "half"),
        ("ies", "y"),
        ("ie", "y"),
        ("oes", "o"),
        ("oe", "o"),
        ("ches", "ch"),
        ("che", "ch"),
        ("shes", "sh"),
        ("sses", "ss"),
        ("sse", "ss"),
        ("xes", "x"),
        ("ss", "ss"),
        ("us", "us"),
        ("s", ""),
    ];
    // These are the last letters of the endings, and of the rule below. Most words have none of
    // them.
    if word.len() <= 2 || !word.ends_with(['s', 'e', 'i']) {
        return out.push_str(word);
    }
    let begins = out.len();
    let ended = ENDINGS
        .iter()
        .find_map(|(ending, instead)| Some([word.strip_suffix(ending)?, instead]));
    out.extend(ended.unwrap_or([word, ""]));
    // Chili and chilies, kiwi and kiwis.
    if out.len() - begins > 3 && out.ends_with('i') {
        out.pop();
        out.push('y');
    }
}

/// The stems of the words between breaks, with a space between each two. Apostrophes neither break
/// nor stay.
fn stems(lower: &str, is_break: impl Fn(char) -> bool) -> String {
    const APOSTROPHES: [char; 2] = ['\'', '’'];
    let plain = if lower.contains(APOSTROPHES) {
        &lower.replace(APOSTROPHES, "")
    } else {
        lower
    };
    let mut out = String::with_capacity(plain.len() + 1);
    for word in plain.split(is_break).filter(|word| !word.is_empty()) {
        push_stem(word, &mut out);
        out.push(' ');
    }
    out.pop();
    out
}

fn lowered(name: &str) -> String {
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.nfkc().collect::<String>().to_lowercase()
    }
}

/// The one plural in a kitchen that is another thing than its singular.
pub const PEPPERS: &str = "peppers";

/// Equal for names that differ only in case, the encoding of accents, spacing or plural.
/// Entries are stored under it, so changing it needs a migration.
pub fn key(name: &str) -> String {
    let lower = lowered(name);
    let key = stems(&lower, |c| is_blank(c) || c == '-');
    match key.as_str() {
        "pepper" if lower.replace(['\'', '’'], "").trim() == PEPPERS => PEPPERS.to_owned(),
        "" => lower.replace(['\'', '’'], ""),
        _ => key,
    }
}

/// Like [`key`] for people, whose names have no plural: Jame is not James.
pub fn person_key(name: &str) -> String {
    squeeze(&lowered(name))
}

pub fn without_accents(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    // Only Latin accents go: in other scripts a mark can make another word.
    text.nfd()
        .filter(|c| !(is_combining_mark(*c) && *c <= '\u{036F}'))
        .nfc()
        .collect()
}

/// A name for searching: like [`key`], and also blind to accents and punctuation.
pub fn phrase(name: &str) -> String {
    let lower = lowered(name);
    let is_break = |c: char| {
        is_blank(c)
            || c.is_ascii_punctuation()
            || matches!(c, '“' | '”' | '‘' | '–' | '—' | '…' | '®' | '™')
    };
    stems(
        &if lower.is_ascii() {
            lower
        } else {
            without_accents(&lower)
        },
        is_break,
    )
}

/// The words of its [`phrase`].
pub fn words(name: &str) -> Vec<String> {
    phrase(name)
        .split_ascii_whitespace()
        .map(str::to_owned)
        .collect()
}

/// The one thing that `wanted` names: an exact match, else the only name that holds all its words.
pub fn find<T>(
    wanted: &str,
    things: impl IntoIterator<Item = T>,
    name_of: impl Fn(&T) -> &str,
) -> Result<Option<T>> {
    let wanted_key = key(wanted);
    let wanted_words = words(wanted);
    let (mut exact, others): (Vec<T>, Vec<T>) = things
        .into_iter()
        .partition(|thing| key(name_of(thing)) == wanted_key);
    if exact.is_empty() && !wanted_words.is_empty() {
        let holding = |thing: &T| {
            let held = words(name_of(thing));
            // Chinese and Japanese names have no spaces to split at.
            let holds = |word: &String| {
                held.iter()
                    .any(|h| h == word || (word.as_str() >= "\u{2E80}" && h.contains(word)))
            };
            wanted_words.iter().all(holds)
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
    find(wanted, things, name_of)?.ok_or_else(|| {
        Error::not_found(format!(
            "I can't find {} {place}. Check the name and ask again.",
            quoted(wanted)
        ))
    })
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
