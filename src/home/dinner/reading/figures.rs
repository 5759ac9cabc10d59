//! Times and temperatures in a recipe's sentences.

use std::sync::LazyLock;

use regex::Regex;

use crate::foods::amounts;

const NUMBER: &str = r"\d+(?:[ -]\d/\d|[.,]\d+|/\d)?|an?other|an?|one|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty|thirty|forty|sixty|(?:a )?few|(?:a )?couple(?: of)?|several|half an?";
const OVERNIGHT_MINUTES: f64 = 480.0;

static TIME: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let range = format!(
        r"\b({NUMBER})(?: ?(?:-|to|or) ?({NUMBER}))?[ -]?(?:more |additional |extra |further |full )?"
    );
    Regex::new(&format!(r"{range}(sec(?:ond)?s?|min(?:ute)?s?|minuten|minutos|h(?:ou)?rs?|h|stunden?|uur)\b|\bovernight\b")).ok()
});

static TEMPERATURE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"\bgas(?: mark)? (\d)\b|\b(\d{2,3}) ?(°|o\b|degrees?|deg\b|grad(?:en)?)? ?(fahrenheit|celsius|o?[cf]\b)?( ?(?:min|g\b|ml|%))?").ok()
});

fn number(text: &str) -> Option<f64> {
    match text {
        "a" | "an" | "another" => Some(1.0),
        _ if text.starts_with("half") => Some(0.5),
        _ if text.contains("couple") => Some(2.0),
        _ if text.contains("few") => Some(3.0),
        "several" => Some(5.0),
        _ => amounts::number(text).map(|(quantity, _)| quantity.precise()),
    }
}

/// The time that a clause in lower case states. Of a range it is the top, and of alternatives the
/// first.
pub fn minutes(clause: &str) -> Option<f64> {
    const ASIDES: [&str; 9] = [
        "every", "last", "final", "first", "within", "halfway", "after", "before", "than",
    ];
    let mut total = None;
    let mut read_to = 0;
    for found in TIME.as_ref()?.captures_iter(clause) {
        let whole = found.get(0)?;
        let before = clause.get(read_to..whole.start())?;
        let after = clause.get(whole.end()..)?;
        read_to = whole.end();
        let leading: Vec<&str> = before
            .split([' ', ','])
            .rev()
            .filter(|word| !["", "about", "the", "for", "around"].contains(word))
            .collect();
        let is_alternative = total.is_some()
            && (leading.contains(&"or")
                || before.contains("up to")
                || leading
                    .iter()
                    .take(2)
                    .any(|word| ["to", "-", "total"].contains(word)));
        let is_aside = leading.first().is_some_and(|word| ASIDES.contains(word))
            || [" before", " ahead", " in advance", " interval", " burst"]
                .iter()
                .any(|word| after.starts_with(word));
        if is_alternative || is_aside || whole.as_str() == "a second" {
            continue;
        }
        let stated = match found.get(2).or(found.get(1)).zip(found.get(3)) {
            Some((amount, unit)) if unit.as_str().starts_with("sec") => {
                number(amount.as_str())? / 60.0
            }
            Some((amount, unit)) if unit.as_str().starts_with("min") => number(amount.as_str())?,
            Some((amount, _)) => number(amount.as_str())? * 60.0,
            None => OVERNIGHT_MINUTES,
        };
        let sides = ["a side", "per side", "each side"].iter().any(|words| {
            after.get(..16).unwrap_or(after).contains(words) || before.contains(words)
        });
        total = Some(total.unwrap_or(0.0) + if sides { 2.0 * stated } else { stated });
    }
    total
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Temperature {
    pub celsius: u16,
    /// As the recipe has it, if that is in Fahrenheit.
    pub fahrenheit: Option<u16>,
}

impl std::fmt::Display for Temperature {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.fahrenheit {
            Some(degrees) => write!(f, "{degrees}°F"),
            None => write!(f, "{}°C", self.celsius),
        }
    }
}

/// The first oven setting in a clause that is about the oven. What a thermometer should read is not
/// one.
pub fn temperature(clause: &str) -> Option<Temperature> {
    const GAS_MARKS: [u16; 9] = [140, 150, 170, 180, 190, 200, 220, 230, 240];
    let setting = [
        "internal",
        "thermometer",
        "register",
        "reaches",
        " reads",
        " until",
    ]
    .iter()
    .fold(clause, |kept, cue| kept.split(cue).next().unwrap_or(kept));
    TEMPERATURE
        .as_ref()?
        .captures_iter(setting)
        .find_map(|found| {
            if let Some(mark) = found.get(1) {
                return Some(Temperature {
                    celsius: *GAS_MARKS
                        .get(mark.as_str().parse::<usize>().ok()?.checked_sub(1)?)?,
                    fahrenheit: None,
                });
            }
            let (degrees, scale): (u16, _) = (
                found.get(2)?.as_str().parse().ok()?,
                found
                    .get(4)
                    .map(|scale| scale.as_str().trim_start_matches('o')),
            );
            let is_marked = found.get(3).is_some() || scale.is_some();
            let is_set = || {
                setting
                    .get(..found.get(0).map_or(0, |all| all.start()))
                    .is_some_and(|before| before.ends_with("at ") || before.ends_with("to "))
            };
            let is_fahrenheit = scale.map_or(degrees > 260, |scale| scale.starts_with('f'));
            // To the nearest five, as conversion tables have it.
            let celsius = if is_fahrenheit {
                ((f64::from(degrees) - 32.0) / 9.0).round() as u16 * 5
            } else {
                degrees
            };
            let is_plausible = (is_marked || (is_set() && degrees >= 100))
                && found.get(5).is_none()
                && (50..=320).contains(&celsius);
            is_plausible.then(|| Temperature {
                celsius,
                fahrenheit: is_fahrenheit.then_some(degrees),
            })
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_a_cook_reads_them() {
        for (clause, want) in [
            ("bake for 15 to 20 minutes", Some(20.0)),
            ("simmer 1 hour 30 minutes", Some(90.0)),
            ("braise for 1 1/2 hours", Some(90.0)),
            ("sear for 3-4 minutes per side", Some(8.0)),
            (
                "marinate for at least 15 minutes, or preferably up to 8 hours",
                Some(15.0),
            ),
            ("roast 40 minutes, turning every 10 minutes", Some(40.0)),
            ("cook for another minute", Some(1.0)),
            ("stir for 30 seconds", Some(0.5)),
            ("chill for half an hour or overnight", Some(30.0)),
            ("soak overnight", Some(480.0)),
            ("let sit about ten minutes", Some(10.0)),
            ("add a second egg and 2 cups of mint", None),
        ] {
            assert_eq!(minutes(clause), want, "{clause}");
        }
    }

    #[test]
    fn an_oven_setting_is_told_from_other_numbers() {
        for (clause, want) in [
            ("heat the oven to 425°f", Some(220)),
            ("preheat oven to 350 degrees", Some(175)),
            ("heat the oven to 200c/180c fan/gas 6", Some(200)),
            ("bake at gas mark 4", Some(180)),
            ("bake at 400 for 12 minutes", Some(205)),
            ("bake for 90 to 120 minutes", None),
            ("roast until it reaches 165°f", None),
        ] {
            assert_eq!(
                temperature(clause).map(|found| found.celsius),
                want,
                "{clause}"
            );
        }
    }
}
