//! The parts of one line of a receipt: a label, a count or a weight, and a price in hundredths.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::{
    foods::unit::{Amount, Unit},
    values::{Quantity, text},
};

/// A test reads a receipt with every one of these, so none can be malformed.
type Pattern = LazyLock<Option<Regex>>;

static PRICE_AT_END: Pattern = LazyLock::new(|| {
    Regex::new(r"(?:^|\s|[:.]{1,9})(?<sign>[-(]?)[$£€]? ?(?<inner>-?)(?<number>(?:[0-9]{1,3},)?[0-9]{0,6}[.,][0-9]{2})(?<after>[-)]?) ?(?:[A-Z*€]{1,2}(?: [A-Z])?)?$").ok()
});
static SIZE_AT_END: Pattern = LazyLock::new(|| Regex::new(r"[0-9](?:L|KG|LB|OZ)$").ok());
static DETAIL: Pattern = LazyLock::new(|| {
    Regex::new(r"(?i)(?:^|\s)(?:qty|quantity|wt)?:? ?(?<quantity>[0-9]{1,4}(?:[.,][0-9]{1,3})?) ?(?<unit>lbs?|kg|g|oz|ea)?\.? ?(?:net )?(?:@|x|at|for) ?(?:1 ?lb ?/ ?|(?<offer>[0-9]{1,2}) ?(?:/|for) ?)?[$£€]?(?<each>[0-9]{0,6}[.,][0-9]{2}) ?(?:/ ?[a-z]{1,4}|each|ea)?").ok()
});
/// "2 x Bananas", "2 QTY LIMES", "Bananas Qty: 2", "Bananas x2", and "2/3" for two delivered of three.
static COUNT: Pattern = LazyLock::new(|| {
    Regex::new(r"(?i)^(?<a>[0-9]{1,2}) ?(?:[x×]|qty) |(?:^|\s)(?:qty|quantity):? ?(?<b>[0-9]{1,2})\b|\s[x×] ?(?<c>[0-9]{1,2})$|\s(?<d>[0-9])/[0-9]$").ok()
});
static BARE_COUNT: Pattern =
    LazyLock::new(|| Regex::new(r"(?i)^(?<a>[0-9]{1,2}) (?<word>[a-z]{3,})").ok());
/// Bar codes and item numbers, with the letters for tax that stand beside them.
static CODE: Pattern = LazyLock::new(|| Regex::new(r"^E [0-9]+ |\S*[0-9]{5}\S*(?: [FNTX]$)?").ok());
/// What order emails and tills put around a name.
static TRIMMINGS: Pattern = LazyLock::new(|| {
    Regex::new(r"(?i:^we sent:?|^replaced with:?|\bshopped\b|\bweight-adjusted\b|(?: reg)? [$£€][0-9]+\.[0-9]{2}$)| (?:NF|TF|[FNT])$").ok()
});

/// Words that say nothing of what was bought.
const FILLERS: [&str; 10] = [
    "each", "qty", "quantity", "net", "final", "item", "price", "gram", "pint", "litre",
];

/// "2.20 lb @ 0.79/lb" or "2 @ 1.99".
pub struct Detail {
    pub amount: Amount,
    price: i64,
}

impl Detail {
    pub fn comes_to(&self, price: i64) -> bool {
        (self.price - price).abs() <= 1
    }
}

pub struct Line {
    /// `None` if it has no words of its own, and so belongs to another line.
    pub label: Option<String>,
    pub detail: Option<Detail>,
    pub count: Option<Quantity>,
    pub price: Option<i64>,
}

impl Line {
    pub fn read(line: &str) -> Self {
        let (line, detail) = split_detail(line);
        let (label, price) = split_price(&line);
        let plain = without(&CODE, label);
        let has_code = plain != label;
        let (label, count) = split_count(&without(&TRIMMINGS, &plain), has_code);
        let is_a_word = |word: &String| {
            word.len() > 1
                && word.chars().all(char::is_alphabetic)
                && !FILLERS.contains(&word.as_str())
                && word != "lb"
                && word != "kg"
        };
        let is_spaced_out = label.len() > 6 && label.split(' ').all(|word| word.len() == 1);
        let label = if is_spaced_out {
            label.replace(' ', "")
        } else {
            label
        };
        Self {
            label: text::words(&label).iter().any(is_a_word).then_some(label),
            detail,
            count,
            price,
        }
    }
}

fn without(pattern: &Pattern, label: &str) -> String {
    match pattern.as_ref() {
        Some(pattern) => text::squeeze(&pattern.replace_all(label, " ")),
        None => label.to_owned(),
    }
}

fn hundredths(number: &str) -> Option<i64> {
    number.replace(['.', ','], "").parse().ok()
}

fn split_price(line: &str) -> (&str, Option<i64>) {
    let ends_in_a_size = SIZE_AT_END.as_ref().is_some_and(|size| size.is_match(line));
    let found = PRICE_AT_END.as_ref().and_then(|price| price.captures(line));
    let priced = found.filter(|_| !ends_in_a_size).and_then(|found| {
        let part = |name| found.name(name).map_or("", |part| part.as_str());
        let is_negative = ["sign", "inner", "after"]
            .into_iter()
            .any(|name| !part(name).is_empty());
        let price = hundredths(part("number"))?;
        Some((
            line.get(..found.get(0)?.start())?,
            if is_negative { -price } else { price },
        ))
    });
    priced.map_or((line, None), |(label, price)| (label.trim(), Some(price)))
}

fn split_detail(line: &str) -> (String, Option<Detail>) {
    let found = DETAIL.as_ref().and_then(|detail| detail.captures(line));
    let split = found.and_then(|found| {
        let quantity = Quantity::parse(&found.name("quantity")?.as_str().replace(',', "."))?;
        // In "3 @ 3/5.00" the price is that of three.
        let priced_together: f64 = found
            .name("offer")
            .map_or(Some(1.0), |count| count.as_str().parse().ok())?;
        let price = quantity.number() * hundredths(found.name("each")?.as_str())? as f64
            / priced_together.max(1.0);
        let unit = found.name("unit").map_or("", |unit| unit.as_str());
        let detail = Detail {
            amount: Amount::given(quantity.checked().ok()?, unit).ok()?,
            price: price.round() as i64,
        };
        Some((line.replacen(found.get(0)?.as_str(), " ", 1), detail))
    });
    split.map_or((line.to_owned(), None), |(rest, detail)| {
        (text::squeeze(&rest), Some(detail))
    })
}

/// A till that prints codes prints no bare counts, so there "4 Cheese Pizza" is one pizza.
fn split_count(label: &str, has_code: bool) -> (String, Option<Quantity>) {
    let marked = COUNT.as_ref().and_then(|count| count.captures(label));
    let is_a_size = |found: &Captures| {
        found
            .name("word")
            .is_some_and(|word| Unit::known(&word.as_str().to_lowercase()).is_some())
    };
    let bare = || {
        BARE_COUNT
            .as_ref()?
            .captures(label)
            .filter(|found| !has_code && !is_a_size(found))
    };
    let split = marked.or_else(bare).and_then(|found| {
        let number = ["a", "b", "c", "d"]
            .into_iter()
            .find_map(|name| found.name(name))?;
        let kept = found.name("word").map_or(" ", |word| word.as_str());
        Some((
            label.replacen(found.get(0)?.as_str(), kept, 1),
            Quantity::parse(number.as_str())?,
        ))
    });
    split.map_or((label.to_owned(), None), |(rest, count)| {
        (text::squeeze(&rest), Some(count))
    })
}
