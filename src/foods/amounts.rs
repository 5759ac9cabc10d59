//! Reads the amount at the start of a piece of text: "1½ cups", "2-3", "30g/1oz", "2 (14 oz) cans".

use super::{
    unit::{Amount, Dimension, Unit},
    vocabulary::{Role, has_role},
};
use crate::values::Quantity;

#[derive(Debug, Default)]
pub struct Stated {
    pub quantity: Option<Quantity>,
    /// The top of a range.
    pub most: Option<Quantity>,
    pub unit: Option<Unit>,
    /// What each one holds, as in a 14 oz can.
    pub size: Option<Amount>,
}

const NUMBER_WORDS: &str = "one two three four five six seven eight nine ten eleven twelve";
const LENGTHS: [&str; 8] = [
    "inch",
    "inches",
    "in",
    "cm",
    "mm",
    "centimeter",
    "centimetre",
    "\"",
];

/// Spells fractions and dashes one way, so that "2½" and "2 1⁄2" both become "2 1/2".
pub fn normalize(text: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    let mut plain = String::with_capacity(text.len());
    let mut was_raised = false;
    for c in text.chars() {
        let is_raised = matches!(c, '¹' | '²' | '³' | '⁰'..='⁹');
        if matches!(c, '¼'..='¾' | '⅐'..='⅞') || (is_raised && !was_raised) {
            plain.push(' ');
        }
        was_raised = is_raised;
        match c {
            '‐'..='―' | '−' => plain.push('-'),
            '×' => plain.push_str(" x "),
            '”' | '″' if plain.ends_with(|c: char| c.is_ascii_digit()) && !plain.contains('“') => {
                plain.push('"')
            }
            '®' | '™' | '*' | '\u{2060}'..='\u{2064}' => {}
            c => plain.push(c),
        }
    }
    crate::values::text::squeeze(&plain.nfkc().collect::<String>().replace(['⁄', '∕'], "/"))
}

fn split_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !keep(c)).unwrap_or(text.len()))
}

fn digits(text: &str) -> Option<(&str, &str)> {
    Some(split_while(text, |c| c.is_ascii_digit()))
        .filter(|(digits, _)| (1..=9).contains(&digits.len()))
}

/// The next word, which ends at a space or at punctuation other than a hyphen inside it.
fn word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (word, _) = split_while(text, |c| c.is_alphabetic() || c == '-');
    text.split_at(word.trim_end_matches('-').len())
}

fn after_word<'a>(text: &'a str, wanted: &[&str]) -> Option<&'a str> {
    let (next, rest) = word(text);
    wanted
        .iter()
        .any(|w| w.eq_ignore_ascii_case(next))
        .then_some(rest)
}

fn after_sign(text: &str, sign: char) -> Option<&str> {
    text.trim_start().strip_prefix(sign)
}

fn skip_roles<'a>(mut text: &'a str, roles: &[Role]) -> &'a str {
    loop {
        let (next, rest) = word(text);
        let is_joined = matches!(next, "extra" | "to" | "or")
            && roles.contains(&Role::Size)
            && has_role(word(rest).0, Role::Size);
        if !is_joined && !roles.iter().any(|role| has_role(next, *role)) {
            return text;
        }
        text = rest.trim_start_matches('.');
    }
}

fn fraction(text: &str) -> Option<(Quantity, &str)> {
    let (top, rest) = digits(text.trim_start())?;
    let (bottom, rest) = digits(after_sign(rest, '/')?.trim_start())?;
    // "11/2" is a pasted 1½: no cook writes eleven halves.
    if let (&[whole @ b'1'..=b'9', part @ b'1'..=b'3'], &[under @ b'2'..=b'4']) =
        (top.as_bytes(), bottom.as_bytes())
        && part < under
    {
        let digit = |byte: u8| u32::from(byte - b'0');
        return Some((
            Quantity::ratio(digit(whole) * digit(under) + digit(part), digit(under)),
            rest,
        ));
    }
    Some((Quantity::parse(&format!("{top}/{bottom}"))?, rest))
}

fn decimal(text: &str) -> Option<(Quantity, &str)> {
    let (whole, rest) = digits(text).unwrap_or(("", text));
    // Nobody weighs to a thousandth of a gram, so "1.000 g" and "1 000 g" are a kilogram.
    let is_small_unit =
        |after: &str| ["g", "gr", "ml"].contains(&word(after).0.to_lowercase().as_str());
    if let Some((group, after)) = rest
        .strip_prefix(['.', ' '])
        .and_then(digits)
        .filter(|(group, after)| group.len() == 3 && is_small_unit(after))
        && !matches!(whole, "" | "0")
        && (rest.starts_with('.') || group.starts_with('0'))
    {
        return Some((Quantity::parse(&format!("{whole}{group}"))?, after));
    }
    match rest.strip_prefix(['.', ',']).and_then(digits) {
        // "1,500 g" has a thousands mark; "0,125 l" and "1,5 kg" have a decimal comma.
        Some((places, after))
            if rest.starts_with(',') && places.len() == 3 && !matches!(whole, "" | "0") =>
        {
            Some((Quantity::parse(&format!("{whole}{places}"))?, after))
        }
        Some((places, after)) => Some((Quantity::parse(&format!("0{whole}.{places}"))?, after)),
        None => Some((Quantity::parse(whole)?, rest)),
    }
}

fn spelled(text: &str) -> Option<(Quantity, &str)> {
    let (next, rest) = word(text);
    let next = next.to_lowercase();
    let part = |name: &str| match name.trim_end_matches('s') {
        "half" => Some(2),
        "third" => Some(3),
        "quarter" => Some(4),
        _ => None,
    };
    let whole = |name: &str| {
        NUMBER_WORDS
            .split(' ')
            .zip(1..)
            .find(|(word, _)| *word == name)
            .map(|(_, number)| number)
    };
    if let Some((top, bottom)) = next.split_once('-') {
        return Some((Quantity::ratio(whole(top)?, part(bottom)?), rest));
    }
    // Half and half, five spice and four cheese are foods.
    if after_word(rest, &["and", "spice", "cheese"]).is_some()
        && after_word(after_word(rest, &["and"]).unwrap_or(""), &["a"]).is_none()
    {
        return None;
    }
    if after_sign(rest, '&').is_some() {
        return None;
    }
    part(&next)
        .map(|bottom| Quantity::ratio(1, bottom))
        .or_else(|| whole(&next).map(Quantity::from))
        .map(|number| (number, rest))
}

pub fn number(text: &str) -> Option<(Quantity, &str)> {
    let text = text.trim_start();
    if let Some((part, rest)) = fraction(text) {
        // "1/4 + 1/8 tsp" is one amount.
        let more = after_sign(rest, '+')
            .or_else(|| after_word(rest, &["plus"]))
            .and_then(fraction);
        return Some(more.map_or((part.clone(), rest), |(more, rest)| (&part + &more, rest)));
    }
    let (whole, rest) = decimal(text).or_else(|| spelled(text))?;
    let joined = after_word(rest, &["and"])
        .or_else(|| after_sign(rest, '&'))
        .or_else(|| rest.strip_prefix('-'))
        .unwrap_or(rest);
    let half = || {
        Some((
            Quantity::ratio(1, 2),
            after_word(after_word(joined, &["a"])?, &["half"])?,
        ))
    };
    match fraction(joined).or_else(half) {
        // In "1 1/2-inch piece" the fraction is still the number's own.
        Some((part, after)) if part < 1.into() && whole.whole().is_some() => {
            Some((&whole + &part, after))
        }
        _ => Some((whole, rest)),
    }
}

fn range_top(text: &str) -> Option<(Quantity, &str)> {
    let dashed = after_sign(text, '-').or_else(|| after_sign(text, '~'));
    let worded = after_word(dashed.unwrap_or(text), &["to", "or", "bis", "à"]);
    number(worded.map(|rest| rest.trim_start_matches('-')).or(dashed)?)
}

/// "Teasoons" and "tableaspoons" can be nothing else.
fn known_or_mistyped(spelling: &str) -> Option<(Unit, Quantity)> {
    let is_meant = |spoon: &&str| {
        spelling.starts_with(['t', 'T'])
            && (7..=13).contains(&spelling.len())
            && strsim::osa_distance(spelling.to_lowercase().trim_end_matches('s'), spoon) == 1
    };
    Unit::known(spelling)
        .or_else(|| Unit::known(["teaspoon", "tablespoon"].into_iter().find(is_meant)?))
}

/// German recipes write "Zehe/n" and "Scheibe/n" for either number.
fn after_slashed_plural(text: &str) -> Option<&str> {
    after_word(text.strip_prefix('/')?, &["n", "en", "e", "s"])
}

/// The longest run of up to three words that is a unit, with what it multiplies the number by.
fn unit(text: &str) -> Option<(Unit, Quantity, &str)> {
    let start = text.trim_start_matches([' ', '-']);
    let mut rest = start;
    let mut found = None;
    for _ in 0..3 {
        let (next, after) = word(rest);
        if next.is_empty() {
            break;
        }
        rest = after
            .strip_prefix("(s)")
            .or_else(|| after.strip_prefix("(n)"))
            .or_else(|| after_slashed_plural(after))
            .unwrap_or(after)
            .trim_start_matches('.');
        let spelling = start.get(..start.len() - after.len())?;
        if let Some((unit, times)) =
            known_or_mistyped(spelling).filter(|_| !after.starts_with(['\'', '’']))
        {
            found = Some((unit, times, rest));
        }
    }
    found
}

fn is_measured(unit: &Unit) -> bool {
    matches!(unit.dimension(), Dimension::Mass | Dimension::Volume)
}

/// A number with a unit of mass or volume. Of a range it takes the bottom.
pub fn measured(text: &str) -> Option<(Amount, &str)> {
    let (quantity, rest) = number(text)?;
    let (unit, times, rest) = unit(range_top(rest).map_or(rest, |(_, rest)| rest))?;
    (is_measured(&unit) && !quantity.is_zero()).then(|| {
        (
            Amount {
                quantity: &quantity * &times,
                unit,
            },
            rest,
        )
    })
}

fn after_length(text: &str) -> Option<&str> {
    let text = text.trim_start_matches([' ', '-']);
    let (next, rest) = text
        .strip_prefix('"')
        .map_or_else(|| word(text), |rest| ("\"", rest));
    LENGTHS
        .contains(&next.split('-').next()?.to_lowercase().as_str())
        .then(|| rest.trim_start_matches('.'))
}

/// Skips the same amount in other units: "/1oz", "(about 2 cups)".
fn skip_equivalents(mut text: &str) -> &str {
    loop {
        let slashed = after_sign(text, '/')
            .map(|rest| rest.trim_start_matches('/'))
            .or_else(|| after_sign(text, '|'))
            .or_else(|| after_word(text, &["or"]));
        let other = slashed.and_then(number).and_then(|(_, rest)| {
            let rest = range_top(rest).map_or(rest, |(_, rest)| rest);
            unit(rest)
                .map(|(.., rest)| rest)
                .or_else(|| after_length(rest))
        });
        text = match (other, bracketed(text)) {
            (Some(rest), _) => {
                measured(rest.trim_start_matches('-')).map_or(rest, |(_, rest)| rest)
            }
            (_, Some((_, rest))) => rest,
            _ => return text,
        };
    }
}

fn bracketed(text: &str) -> Option<(&str, &str)> {
    let (inside, rest) = text
        .trim_start()
        .strip_prefix(['(', '['])?
        .split_once([')', ']'])?;
    Some((inside, rest.trim_start_matches(')')))
}

/// The size of each one: "x 400g", "(14 oz)", "14-ounce".
fn size(text: &str) -> Option<(Amount, &str)> {
    if let Some((inside, rest)) = bracketed(text) {
        let (size, after) = measured(skip_roles(inside, &[Role::Roughly]))?;
        let is_container = unit(skip_roles(rest, &[Role::Size]))
            .is_some_and(|(unit, ..)| unit.dimension() == Dimension::Count);
        return (is_container || after.contains("each") || inside.contains('-'))
            .then_some((size, rest));
    }
    let (size, rest) = measured(after_word(text, &["x"]).unwrap_or(text))?;
    Some((size, skip_equivalents(rest)))
}

/// Adds the smaller part of "1 lb 2 oz" or "1 cup plus 2 tbsp".
fn add_remainder<'a>(amount: &mut Stated, text: &'a str) -> Option<&'a str> {
    let joined = after_word(text, &["plus", "and"]).or_else(|| after_sign(text, '+'));
    let (part, rest) = measured(joined.unwrap_or(text))?;
    let unit = amount.unit.as_ref()?;
    let quantity = amount.quantity.as_ref()?;
    let whole = unit.size(Default::default());
    let small = part.unit.size(Default::default());
    let extra = &(&part.quantity * &small) / &whole;
    let is_same_system =
        part.unit.dimension() == unit.dimension() && part.unit.is_metric() == unit.is_metric();
    if !is_same_system || (joined.is_none() && extra >= 1.into()) {
        // "100 g 3.5 oz" says one amount twice.
        return joined.is_none().then_some(rest);
    }
    amount.quantity = Some(quantity + &extra);
    Some(rest)
}

/// A unit with no number: "a pinch of", "small bunch", "few sprigs".
fn unnumbered(text: &str) -> Option<(Stated, &str)> {
    let article = after_word(text, &["a", "an"]);
    let rest = article.unwrap_or(text);
    if let Some(rest) = after_word(rest, &["couple"]) {
        return counted(2.into(), rest);
    }
    let vague = after_word(rest, &["few", "several", "some", "little", "bit"]);
    let described = skip_roles(vague.unwrap_or(rest), &[Role::Size, Role::Fill]);
    match unit(described).filter(|(.., after)| {
        after.starts_with(|c: char| c.is_whitespace()) && word(described).0.len() > 2
    }) {
        Some((unit, _, after)) if vague.is_some() || unit.dimension() == Dimension::Vague => {
            Some((
                Stated {
                    unit: Some(unit),
                    ..Stated::default()
                },
                after,
            ))
        }
        // With no article, "stick of butter" is an amount and "rib eye" is not.
        Some((unit, _, after))
            if article.is_some()
                || after_word(after, &["of"]).is_some()
                || matches!(unit.as_str(), "bunch" | "sprig" | "can") =>
        {
            counted(1.into(), rest)
        }
        // Little Gem is a lettuce.
        _ if vague.is_some() => Some((Stated::default(), vague?))
            .filter(|(_, rest)| after_word(rest, &["gem"]).is_none()),
        _ => number(article?)
            .or_else(|| Some((1.into(), article?)))
            .and_then(|(quantity, rest)| counted(quantity, rest)),
    }
}

/// What follows a number.
fn counted(quantity: Quantity, text: &str) -> Option<(Stated, &str)> {
    let mut amount = Stated::default();
    let mut rest = text;
    if let Some((top, after)) = range_top(rest).filter(|(top, _)| *top > quantity) {
        (amount.most, rest) = (Some(top), after);
    }
    if after_sign(rest, '%').is_some()
        || after_word(rest, &["spice"]).is_some()
        || rest.starts_with("/0")
    {
        return None;
    }
    amount.quantity = Some(quantity);
    if let Some(after) = after_length(rest) {
        // A 2 cm piece of ginger is one piece.
        (amount.quantity, amount.most, rest) = (Some(1.into()), None, skip_equivalents(after));
        amount.unit = Unit::known("piece").map(|(unit, _)| unit);
    } else if let Some(after) = number(rest).and_then(|(_, after)| after_length(after)) {
        rest = skip_equivalents(after);
    }
    rest = after_word(rest, &["of"]).unwrap_or(rest);
    rest = after_word(rest, &["a", "an"]).unwrap_or(rest);
    if let Some((size, after)) =
        size(skip_roles(rest, &[Role::Size])).or_else(|| size(rest.strip_prefix('-')?))
    {
        (amount.size, rest) = (Some(size), after);
    }
    rest = after_word(rest, &["x"]).unwrap_or(rest);
    // "1 (4-ounce can) chilies" has its unit inside the brackets.
    if let Some((inside, after)) = bracketed(text)
        && let Some((size, container)) = measured(inside)
        && let Some((container, _, "")) =
            unit(container).filter(|(unit, ..)| !is_measured(unit) && !unit.is_each())
    {
        amount.size = Some(size);
        amount.unit = Some(container);
        return Some((amount, after));
    }
    let before_unit = skip_roles(
        bracketed(rest).map_or(rest, |(_, after)| after),
        &[Role::Size, Role::Fill, Role::Manner],
    );
    match unit(before_unit) {
        // In "4 cloves" and "2 rib eye steaks" the word is the food.
        Some((unit, times, after))
            if is_measured(&unit) || times != 1.into() || names_something(&unit, after) =>
        {
            amount.quantity = amount.quantity.map(|quantity| &quantity * &times);
            amount.most = amount.most.map(|most| &most * &times);
            amount.unit = Some(unit);
            rest = after_unit(&mut amount, after);
        }
        // "7up" and "00 flour" are names.
        _ if text.starts_with(|c: char| c.is_alphabetic() || c == '-')
            && rest.len() == text.len() =>
        {
            return None;
        }
        _ => {}
    }
    Some((amount, rest))
}

fn names_something(unit: &Unit, after: &str) -> bool {
    let after = skip_equivalents(after);
    let next = word(after).0.to_lowercase();
    let is_compound = matches!(
        (unit.as_str(), next.as_str()),
        ("rib", "eye") | ("strip" | "cube", "steak" | "steaks")
    );
    unit.is_each() || (!after.trim().is_empty() && after_sign(after, ',').is_none() && !is_compound)
}

fn after_unit<'a>(amount: &mut Stated, mut rest: &'a str) -> &'a str {
    let Some(own) = amount.unit.clone() else {
        return rest;
    };
    if !is_measured(&own) {
        let stated = bracketed(rest).and_then(|(inside, _)| {
            measured(skip_roles(inside, &[Role::Roughly])).map(|found| (found.0, inside))
        });
        let is_container = matches!(
            own.as_str(),
            "can"
                | "jar"
                | "pack"
                | "bag"
                | "box"
                | "bottle"
                | "carton"
                | "container"
                | "tub"
                | "block"
        );
        if let Some((size, _)) =
            stated.filter(|(_, inside)| is_container || inside.contains("each"))
        {
            amount.size.get_or_insert(size);
        }
        return skip_equivalents(rest);
    }
    // "A pound and a half".
    let half = after_word(rest, &["and"]).and_then(|rest| after_word(rest, &["a"]));
    if let Some(after) = half.and_then(|rest| after_word(rest, &["half"])) {
        amount.quantity = amount
            .quantity
            .take()
            .map(|whole| &whole + &Quantity::ratio(1, 2));
        return after;
    }
    // "200g-250g", "500 g to 1 kg".
    if let Some((top, after)) = range_top(rest).filter(|_| after_word(rest, &["or"]).is_none())
        && let Some((other, times, after)) =
            unit(after).filter(|(unit, ..)| unit.dimension() == own.dimension())
    {
        let top =
            &(&(&top * &times) * &other.size(Default::default())) / &own.size(Default::default());
        (amount.most, rest) = (
            Some(top).filter(|top| Some(top) > amount.quantity.as_ref()),
            after,
        );
    }
    rest = after_word(rest, &["each"]).unwrap_or(rest);
    if let Some((_, after)) = after_word(rest, &["minus", "less"]).and_then(measured) {
        rest = after;
    }
    rest = skip_equivalents(rest);
    rest = skip_equivalents(add_remainder(amount, rest).unwrap_or(rest));
    // "1/2 cup 1 stick butter" and "3 tbsp tablespoon milk" say their amounts again.
    let after_number = number(rest).map_or(rest, |(_, after)| after);
    if let Some((again, _, after)) = unit(after_number)
        && (again == own || (again.as_str() == "stick" && after_number.len() < rest.len()))
    {
        rest = after;
    }
    // "400g can of tomatoes" is one can of that size.
    match unit(rest) {
        Some((container, _, after))
            if container.dimension() == Dimension::Count && names_something(&container, after) =>
        {
            if matches!(container.as_str(), "can" | "jar") && amount.size.is_none() {
                amount.size = amount.quantity.replace(1.into()).map(|quantity| Amount {
                    quantity,
                    unit: own,
                });
                (amount.unit, amount.most) = (Some(container), None);
            } else if !matches!(
                container.as_str(),
                "pack"
                    | "bag"
                    | "box"
                    | "bottle"
                    | "carton"
                    | "container"
                    | "tub"
                    | "block"
                    | "piece"
                    | "pot"
                    | "ball"
                    | "bar"
                    | "punnet"
                    | "pouch"
                    | "sachet"
            ) {
                return rest;
            }
            after
        }
        _ => rest,
    }
}

/// "1000 Island dressing" and "7 Up" are no amounts.
fn begins_a_name(text: &str) -> bool {
    let name = text.split([',', '(']).next().unwrap_or(text);
    // A look-up ignores the per cent sign, and "2 milk" is not "2% milk".
    let is_a_percentage = |facts: super::table::Facts| facts.names().any(|own| own.contains('%'));
    super::table::named(name).is_some_and(|facts| name.contains('%') || !is_a_percentage(facts))
}

/// The amount that `text` starts with, and the rest. `text` has been through [`normalize`].
pub fn leading(text: &str) -> Option<(Stated, &str)> {
    let text = text.trim_start_matches(['~', '+', ' ']);
    let text = after_word(text, &["most"])
        .and_then(|rest| after_word(rest, &["of"]))
        .unwrap_or(text);
    let hedged = after_word(text, &["up"])
        .and_then(|rest| after_word(rest, &["to"]))
        .unwrap_or(text);
    let (amount, rest) = match number(skip_roles(hedged, &[Role::Roughly])) {
        Some((quantity, _)) if quantity.is_zero() && text.starts_with("00") => return None,
        Some(_) if begins_a_name(text) => return None,
        Some((quantity, rest)) => counted(quantity, rest)?,
        None => unnumbered(text)?,
    };
    let rest = after_word(rest, &["of", "de", "di"])
        .unwrap_or(rest)
        .trim_start();
    Some((
        amount,
        rest.strip_prefix("d'")
            .or_else(|| rest.strip_prefix("d’"))
            .unwrap_or(rest),
    ))
}

/// An amount at the end, as in "milk 0.5 l", "eggs x6" or "flour (200 g)": the text before it, and
/// the amount.
pub fn trailing(text: &str) -> Option<(&str, Stated)> {
    let starts = text
        .char_indices()
        .filter(|(_, c)| matches!(c, ' ' | '(' | ':'))
        .map(|(index, _)| text.split_at(index + 1));
    // An amount is a few words long, so only the last few places can start one.
    let places: Vec<_> = starts.rev().take(8).collect();
    places.into_iter().rev().find_map(|(name, tail)| {
        let tail = tail.trim_start_matches(['x', ' ']).trim_end_matches('.');
        let tail = if tail.contains('(') {
            tail
        } else {
            tail.trim_end_matches(')')
        };
        let padded = format!("{tail} it");
        let (amount, rest) =
            leading(&padded).filter(|_| tail.starts_with(|c: char| c.is_ascii_digit()))?;
        let is_set_apart = name.trim_end().ends_with([':', '-']);
        let name = name
            .trim_end_matches([' ', '(', ':', ',', '-'])
            .trim_end_matches(" x");
        let is_bare_name = !name.is_empty()
            && (is_set_apart || !name.contains([',', '(']))
            && !name.contains(" for ")
            && !name.ends_with(" plus");
        (skip_roles(rest, &[Role::Size]).trim() == "it"
            && is_bare_name
            && amount.quantity.as_ref().is_some_and(|q| !q.is_zero()))
        .then_some((name, amount))
    })
}
