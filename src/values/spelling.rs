//! The forms in which names are compared. `build.rs` indexes the food table with this same file, so
//! it uses nothing else of the crate.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200B}' | '\u{FEFF}')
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

pub fn lowered(name: &str) -> String {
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

/// Whether a character ends a word of a [`phrase`].
pub fn is_word_break(c: char) -> bool {
    is_blank(c)
        || (c.is_ascii_punctuation() && c != '\'')
        || matches!(c, '“' | '”' | '‘' | '–' | '—' | '…' | '®' | '™')
}

/// A name for searching: like [`key`], and also blind to accents and punctuation.
pub fn phrase(name: &str) -> String {
    let lower = lowered(name);
    stems(
        &if lower.is_ascii() {
            lower
        } else {
            without_accents(&lower)
        },
        is_word_break,
    )
}

/// The words of its [`phrase`].
pub fn words(name: &str) -> Vec<String> {
    phrase(name)
        .split_ascii_whitespace()
        .map(str::to_owned)
        .collect()
}
