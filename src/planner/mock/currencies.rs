//! Currencies by their names and their countries'.

use super::clause::Clause;

/// The longest name that fits wins, so "Canadian dollars" are not American ones.
#[rustfmt::skip]
const NAMES: [(&str, &str); 34] = [
    ("USD", "usd|dollar*|buck|bucks|us dollar*|u.s dollar*|american dollar*|united states dollar*|us currency|american money|us money"),
    ("EUR", "eur|euro|euros"),
    ("GBP", "gbp|pound|pounds|quid|sterling|british pound*|pounds sterling|pound sterling"),
    ("JPY", "jpy|yen|yens|japanese yen"),
    ("CAD", "cad|canadian|canadian dollar*"),
    ("AUD", "aud|australian|australian dollar*|aussie dollar*"),
    ("NZD", "nzd|new zealand dollar*"),
    ("HKD", "hkd|hong kong dollar*"),
    ("SGD", "sgd|singapore dollar*"),
    ("MXN", "mxn|peso|pesos|mexican|mexican peso*"),
    ("PHP", "philippine peso*"),
    ("ARS", "argentine peso*|argentinian peso*"),
    ("CHF", "chf|franc|francs|swiss franc*"),
    ("CNY", "cny|yuan|renminbi|rmb|chinese yuan"),
    ("INR", "inr|rupee*|indian rupee*"),
    ("RUB", "ruble*|rouble*|russian ruble*"),
    ("KRW", "krw|korean won|south korean won"),
    ("SEK", "sek|krona|kronor|swedish kron*"),
    ("NOK", "nok|krone|kroner|norwegian kron*"),
    ("DKK", "dkk|danish kron*"),
    ("ISK", "icelandic kron*"),
    ("PLN", "pln|zloty|zlotys"),
    ("CZK", "czk|koruna"),
    ("HUF", "huf|forint*"),
    ("TRY", "lira|liras|turkish lira"),
    ("BRL", "brl|reais|brazilian real*"),
    ("ZAR", "zar|rand|rands"),
    ("THB", "thb|baht"),
    ("ILS", "ils|shekel*"),
    ("AED", "aed|dirham*"),
    ("SAR", "riyal*"),
    ("IDR", "idr|rupiah"),
    ("MYR", "myr|ringgit"),
    ("VND", "vnd|dong"),
];

#[rustfmt::skip]
const COUNTRIES: [(&str, &str); 11] = [
    ("USD", "america|the us|usa|united states"),
    ("EUR", "europe|france|germany|spain|italy|ireland|portugal|greece|netherlands|austria"),
    ("GBP", "britain|england|uk|scotland|london"),
    ("JPY", "japan"), ("CAD", "canada"), ("AUD", "australia"), ("MXN", "mexico"), ("CHF", "switzerland"),
    ("CNY", "china"), ("INR", "india"), ("BRL", "brazil"),
];

fn longest_at(
    table: &[(&'static str, &str)],
    clause: &Clause,
    at: usize,
) -> Option<(&'static str, usize)> {
    let fitting = table
        .iter()
        .filter_map(|(code, names)| Some((*code, clause.length_at(at, names)?)));
    fitting.max_by_key(|(_, length)| *length)
}

/// The code of the currency that is named here, and how many words name it.
pub fn at(clause: &Clause, at: usize) -> Option<(&'static str, usize)> {
    longest_at(&NAMES, clause, at)
}

pub fn of_sign(word: &str) -> Option<&'static str> {
    let signs = [('$', "USD"), ('€', "EUR"), ('£', "GBP"), ('¥', "JPY")];
    signs
        .into_iter()
        .find(|(sign, _)| word.contains(*sign))
        .map(|(_, code)| code)
}

/// Each currency in the clause, once, with where it is first named. A country counts only beside a currency.
pub fn named(clause: &Clause) -> Vec<(&'static str, usize)> {
    let mut found: Vec<(&str, usize)> = Vec::new();
    let mut has_currency = false;
    let mut place = 0;
    while place < clause.len() {
        // In "$5 CAD" the sign is the Canadian dollar's.
        let signed = of_sign(clause.word(place))
            .filter(|_| at(clause, place + 1).is_none())
            .map(|code| (code, 1));
        let currency = at(clause, place).or(signed);
        has_currency |= currency.is_some();
        let here = currency.or_else(|| longest_at(&COUNTRIES, clause, place));
        if let Some((code, _)) = here.filter(|(code, _)| found.iter().all(|(own, _)| own != code)) {
            found.push((code, place));
        }
        place += here.map_or(1, |(_, length)| length);
    }
    found.retain(|_| has_currency || clause.has("exchange|currency"));
    found
}
