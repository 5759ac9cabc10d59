//! The loosely typed fields that recipe formats share: text with markup in it, yields and
//! durations.

use serde_json::Value;

use crate::{
    foods::{amounts, unit::Amount},
    values::{Quantity, limits, text},
};

/// The lines of a text that may hold tags and entities, which sites often escape twice.
pub fn lines(marked_up: &str) -> Vec<String> {
    let once = html_escape::decode_html_entities(marked_up);
    let decoded = html_escape::decode_html_entities(&once);
    let mut plain = String::new();
    let mut rest: &str = &decoded;
    while let Some((before, after)) = rest.split_once('<') {
        plain.push_str(before);
        let is_tag = after.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/' || c == '!');
        // A tag ends before the next one starts, which also keeps this from searching the same text
        // twice.
        let end = after
            .find(['<', '>'])
            .filter(|_| is_tag)
            .map(|at| after.split_at(at));
        rest = match end.and_then(|(tag, after)| Some((tag, after.strip_prefix('>')?))) {
            Some((tag, after)) => {
                let name = tag
                    .trim_matches('/')
                    .split([' ', '/'])
                    .next()
                    .unwrap_or_default()
                    .to_lowercase();
                plain.extend(
                    matches!(
                        name.as_str(),
                        "br" | "p" | "li" | "div" | "h2" | "h3" | "h4"
                    )
                    .then_some('\n'),
                );
                after
            }
            None => {
                plain.push('<');
                after
            }
        };
    }
    plain.push_str(rest);
    let clean = |line: &str| text::squeeze(&text::squeeze(line).replace(text::is_refused, ""));
    plain
        .split(['\n', '\r'])
        .map(clean)
        .filter(|line| !line.is_empty())
        .collect()
}

pub fn line(marked_up: &str) -> Option<String> {
    Some(lines(marked_up).join(" ")).filter(|line| !line.is_empty())
}

/// A string or a number, or the first of a list of them.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => line(text),
        Value::Number(number) => Some(number.to_string()),
        Value::Array(values) => values.iter().find_map(scalar),
        Value::Object(object) => ["@value", "value", "name", "maxValue"]
            .iter()
            .find_map(|key| scalar(object.get(*key)?)),
        _ => None,
    }
}

/// A title from elsewhere is shortened rather than refused.
pub fn title(raw: &str) -> Option<String> {
    use unicode_normalization::UnicodeNormalization;
    line(raw).map(|title| text::shorten(&title.nfkc().collect::<String>(), limits::NAME_CHARS))
}

/// Every number in a text, each with what follows it.
fn numbers(text: &str) -> Vec<(Quantity, String)> {
    let plain = amounts::normalize(&text::shorten(text, 200)).to_lowercase();
    let mut found = Vec::new();
    let mut rest = plain.as_str();
    while let Some(at) = rest.find(|c: char| c.is_ascii_digit()) {
        let from_digit = rest.split_at(at).1;
        rest = from_digit.trim_start_matches(|c: char| c.is_ascii_digit());
        if let Some((number, after)) = amounts::number(from_digit) {
            found.push((number, after.trim_start().to_owned()));
            rest = after;
        }
    }
    if found.is_empty() {
        let word_starts = plain.match_indices(' ').map(|(at, _)| at);
        let spelled = [0]
            .into_iter()
            .chain(word_starts)
            .find_map(|at| amounts::number(plain.get(at..)?));
        found.extend(spelled.map(|(number, after)| (number, after.trim_start().to_owned())));
    }
    found
}

fn rounded(quantity: &Quantity) -> Option<u32> {
    quantity.round_to(&1.into()).whole()?.try_into().ok()
}

/// Whether a number that has `after` after it gives a size, as in "750 ml" or "9-inch", and no count.
fn is_a_size(after: &str) -> bool {
    let unit = after.trim_start_matches(['-', ' ']);
    ["inch", "cm", "\"", "x"]
        .iter()
        .any(|length| unit.starts_with(length))
        || amounts::measured(&format!("1 {after}")).is_some()
}

/// A yield that is a measure: "750 ml", "makes about 2 cups".
pub fn measure(text: &str) -> Option<Amount> {
    let (number, after) = numbers(text).into_iter().next()?;
    let (one, _) = amounts::measured(&format!("1 {after}"))?;
    let quantity = (&one.quantity * &number).checked().ok()?;
    Some(Amount { quantity, ..one })
}

/// "4", "Serves 4-6", "1 loaf (8 servings)". Of a range, the first number.
pub fn servings(text: &str) -> Option<u32> {
    let text = text
        .to_lowercase()
        .replace("half a dozen", "6")
        .replace("a dozen", "12");
    let mut found = numbers(&text);
    found.retain(|(_, after)| !is_a_size(after));
    let is_people = |after: &str| {
        ["serving", "portion", "people", "person"]
            .iter()
            .any(|word| after.starts_with(word))
    };
    let is_range = found
        .first()
        .is_some_and(|(_, after)| after.starts_with('-') || after.starts_with("to "));
    let (number, after) = found
        .iter()
        .find(|(_, after)| !is_range && is_people(after))
        .or(found.first())?;
    let number = if after.starts_with("dozen") {
        number * &12.into()
    } else {
        number.clone()
    };
    rounded(&number).filter(|count| (1..=limits::SERVINGS).contains(count))
}

/// "PT1H30M", "1 hour 30 mins", "1h30", "90", "1:30".
pub fn minutes(text: &str) -> Option<u32> {
    // Before the T of an ISO duration, M is months; no recipe means that.
    let text = match text
        .trim()
        .strip_prefix('P')
        .and_then(|iso| iso.split_once('T'))
    {
        Some((date, time)) => format!(
            "{} {time}",
            date.rsplit(['Y', 'M']).next().unwrap_or_default()
        ),
        None => text.to_owned(),
    };
    let mut seconds = Quantity::default();
    let mut after_colon = 0;
    for (number, after) in numbers(&text) {
        let each = match after.chars().next() {
            _ if after.starts_with('-') || after.starts_with("to ") => 0,
            Some(':') if after_colon == 0 => 3_600,
            _ if after_colon == 2 => 1,
            _ if after.starts_with("st") || after.starts_with("uur") || after.starts_with("or") => {
                3_600
            }
            Some('d') => 86_400,
            Some('h') => 3_600,
            Some('s') => 1,
            _ => 60,
        };
        after_colon += u8::from(after.starts_with(':'));
        seconds = &seconds + &(&number * &each.into());
    }
    rounded(&(&seconds / &60.into())).filter(|minutes| *minutes > 0)
}

/// A recipe's total time, else preparation plus cooking.
pub fn total_minutes(
    total: Option<String>,
    parts: impl IntoIterator<Item = Option<String>>,
) -> Option<u32> {
    let sum = || {
        parts
            .into_iter()
            .flatten()
            .filter_map(|part| minutes(&part))
            .reduce(u32::saturating_add)
    };
    total.as_deref().and_then(minutes).or_else(sum)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_and_yields_are_read_however_they_are_written() {
        for text in [
            "PT1H30M",
            "P0Y0M0DT1H30M0.000S",
            "PT5400S",
            "PT1.5H",
            "1 hour 30 mins",
            "1h30",
            "1½ hours",
            "90",
            "1:30",
            "80-90 minutes",
        ] {
            assert_eq!(minutes(text), Some(90), "{text}");
        }
        for text in [
            "4",
            "Serves 4-6",
            "4 to 6 servings",
            "4 (2 small wraps each)",
            "1 loaf (4 servings)",
            "serves four",
        ] {
            assert_eq!(servings(text), Some(4), "{text}");
        }
        assert_eq!((minutes("PT0M"), servings("plenty")), (None, None));
        assert_eq!(
            (servings("two dozen"), servings("a dozen buns")),
            (Some(24), Some(12))
        );
        for text in ["750 ml", "Makes about 2 cups", "2-3 quarts", "800g"] {
            assert!(
                servings(text).is_none() && measure(text).is_some(),
                "{text}"
            );
        }
        assert_eq!(servings("2 cups (8 servings)"), Some(8));
        assert_eq!(servings("24 cupcakes"), Some(24));
        assert_eq!(servings("9-inch pie"), None);
    }

    #[test]
    fn markup_goes_and_text_stays() {
        assert_eq!(
            lines("<p>Salt &amp;amp; <b>pepper</b></p>keep <5 min<br/>a < b"),
            ["Salt & pepper", "keep <5 min", "a < b"]
        );
    }
}
