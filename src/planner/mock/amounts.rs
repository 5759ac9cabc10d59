//! Numbers and sums of money, in figures or in words.

use std::ops::Range;

use super::{clause::Clause, currencies};

const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth";
const SIGNS: [char; 4] = ['$', '€', '£', '¥'];

fn position(list: &str, word: &str) -> Option<i64> {
    list.split(' ').position(|own| own == word)?.try_into().ok()
}

/// Below a hundred, and how many words it takes.
pub fn small_at(clause: &Clause, at: usize) -> Option<(i64, usize)> {
    let (first, joined) = clause
        .word(at)
        .split_once('-')
        .unwrap_or((clause.word(at), ""));
    let Some(tens) = position(TENS, first).map(|at| 20 + 10 * at) else {
        return Some((position(SMALL, clause.word(at))?, 1));
    };
    let units = |word| position(SMALL, word).filter(|units| (1..10).contains(units));
    Some(match (units(joined), units(clause.word(at + 1))) {
        (Some(units), _) => (tens + units, 1),
        (None, Some(units)) => (tens + units, 2),
        (None, None) => (tens, 1),
    })
}

pub fn number_at(clause: &Clause, at: usize) -> Option<(f64, usize)> {
    let figure = clause.word(at).trim_matches(SIGNS).trim_end_matches('°');
    if figure.starts_with(|c: char| c.is_ascii_digit()) {
        let has_thousands = figure.split(',').skip(1).all(|group| {
            group
                .split('.')
                .next()
                .is_some_and(|digits| digits.len() == 3)
        });
        let plain = figure.replace(',', if has_thousands { "" } else { "." });
        return Some((
            plain
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())?,
            1,
        ));
    }
    let (mut total, mut group, mut length) = (0.0, 0.0, 0);
    loop {
        let here = at + length;
        let follows_a_scale = length > 0 && clause.is_at(here - 1, "hundred|thousand|and");
        match clause.word(here) {
            "a" if length == 0 && clause.is_at(here + 1, "hundred|thousand") => group = 1.0,
            "hundred" if length > 0 => group *= 100.0,
            "thousand" if length > 0 => (total, group) = (total + group * 1000.0, 0.0),
            "and" if follows_a_scale && small_at(clause, here + 1).is_some() => {}
            _ => match small_at(clause, here).filter(|_| length == 0 || follows_a_scale) {
                Some((small, words)) => {
                    group += small as f64;
                    length += words - 1;
                }
                None => return (length > 0).then_some((total + group, length)),
            },
        }
        length += 1;
    }
}

/// A count of things, which may be "a" or "a few".
pub fn count_at(clause: &Clause, at: usize) -> Option<(i64, usize)> {
    let vague = [
        ("a couple of|a couple|couple of", 2),
        ("a few|few", 3),
        ("a|an", 1),
    ];
    let vague = vague
        .into_iter()
        .find_map(|(phrases, count)| Some((count, clause.length_at(at, phrases)?)));
    let exact =
        number_at(clause, at).filter(|(number, _)| number.fract() == 0.0 && *number < 100_000.0);
    exact
        .map(|(number, length)| (number as i64, length))
        .or(vague)
}

/// "3rd", "third" or "twenty first".
pub fn ordinal_at(clause: &Clause, at: usize) -> Option<(i64, usize)> {
    let word = clause.word(at);
    let in_figures = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending)?.parse().ok());
    let spelt = |word| {
        position(ORDINALS, word)
            .map(|at| at + 1)
            .or((word == "thirtieth").then_some(30))
    };
    if let Some(number) = in_figures.or(spelt(word)) {
        return Some((number, 1));
    }
    let (tens, units, length) = word
        .split_once('-')
        .map_or((word, clause.word(at + 1), 2), |(tens, units)| {
            (tens, units, 1)
        });
    Some((20 + 10 * position(TENS, tens)? + spelt(units)?, length))
}

pub fn find_number(clause: &Clause) -> Option<(f64, Range<usize>)> {
    (0..clause.len())
        .find_map(|at| number_at(clause, at).map(|(number, length)| (number, at..at + length)))
}

pub fn take_number(clause: &mut Clause) -> Option<f64> {
    let (number, place) = find_number(clause)?;
    clause.take_range(place);
    Some(number)
}

pub struct Sum {
    pub amount: f64,
    /// `None` for "dollars" and the like, which are the household's own.
    pub currency: Option<&'static str>,
}

/// A number that is plainly money: it has a sign, a currency after it, or cents.
pub fn take_money(clause: &mut Clause) -> Option<Sum> {
    let sum_at = |at: usize| {
        let (mut amount, length) = number_at(clause, at)?;
        let named = currencies::at(clause, at + length);
        let signed = currencies::of_sign(clause.word(at));
        let has_cents = clause
            .word(at)
            .rsplit_once('.')
            .is_some_and(|(_, cents)| cents.len() == 2);
        if named.is_none() && signed.is_none() && !has_cents {
            return None;
        }
        let mut end = at + length + named.map_or(0, |(_, length)| length);
        let after_and = end + usize::from(clause.word(end) == "and");
        if let Some((cents, length)) = number_at(clause, after_and)
            .filter(|(_, length)| clause.is_at(after_and + length, "cents|pence"))
        {
            amount = (amount * 100.0 + cents) / 100.0;
            end = after_and + length + 1;
        }
        let is_own = clause.is_at(at + length, "dollar*|buck*|peso*|kron*|rupee*")
            || (named.is_none() && signed == Some("USD"));
        let currency = named.map(|(code, _)| code).or(signed).filter(|_| !is_own);
        Some((Sum { amount, currency }, at..end))
    };
    let (sum, place) = (0..clause.len()).find_map(sum_at)?;
    clause.take_range(place);
    Some(sum)
}

/// For a clause that is known to be about money, where any number will do.
pub fn take_sum(clause: &mut Clause) -> Option<Sum> {
    if let Some(sum) = take_money(clause) {
        return Some(sum);
    }
    let (whole, place) = find_number(clause)?;
    // "Eighty-six fifty".
    let (cents, length) = small_at(clause, place.end)
        .filter(|(cents, _)| *cents >= 10)
        .unwrap_or((0, 0));
    clause.take_range(place.start..place.end + length);
    Some(Sum {
        amount: (whole * 100.0 + cents as f64) / 100.0,
        currency: None,
    })
}
