//! A till's receipt or a shop's order email, as text.
//!
//! A line is told by the price at its end and by its label: a thing bought, a discount, a fee, tax, or
//! the total. Weights and counts come on lines of their own, before or after their item, and emails
//! put the name, the count and the price on three. Amounts are in hundredths.

mod names;

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

use super::unit::Amount;
use crate::values::{Quantity, dates, text};
pub use names::TillName;

#[derive(Debug)]
pub struct Item {
    pub printed: String,
    /// A count or a weight.
    pub amount: Option<Amount>,
    /// After any discount on the next line.
    pub price: i64,
}

#[derive(Debug, Default)]
pub struct Receipt {
    pub store: Option<String>,
    pub items: Vec<Item>,
    pub total: Option<i64>,
    /// Fees, less discounts that belong to no one item.
    others: i64,
    tax: i64,
    /// Printed with no minus sign, so perhaps only for information.
    savings: i64,
}

/// Each is written out below, and a test reads a receipt with every one.
fn pattern(source: &str) -> Option<Regex> {
    Regex::new(source).ok()
}

static PRICE_AT_END: LazyLock<Option<Regex>> = LazyLock::new(|| {
    pattern(
        r"(?:^|\s|[:.]{1,9})(?<sign>[-(]?)[$£€]? ?(?<inner>-?)(?<number>[0-9]{1,6}[.,][0-9]{2})(?<after>[-)]?) ?(?:[A-Z*€]{1,2}(?: [A-Z])?)?$",
    )
});
static DETAIL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:^|\s)(?:qty|quantity|wt)?:? ?(?<quantity>[0-9]{1,4}(?:[.,][0-9]{1,3})?) ?(?<unit>lbs?|kg|g|oz|ea)?\.? ?(?:net )?(?:@|x|at|for) ?(?:1 ?lb ?/ ?|[0-9]+ ?(?:/|for) ?)?[$£€]?(?<each>[0-9]{0,6}[.,][0-9]{2}) ?(?:/ ?[a-z]{1,4}|each|ea)?",
    )
});
static COUNT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    pattern(
        r"(?i)^(?<a>[0-9]{1,2})(?: ?[x×])? +[a-z]{4}|^(?<b>[0-9]{1,2}) ?[x×] |(?:^|\s)(?:qty|quantity):? ?(?<c>[0-9]{1,2})\b|\s[x×] ?(?<d>[0-9]{1,2})$",
    )
});

fn hundredths(number: &str) -> Option<i64> {
    number.replace(['.', ','], "").parse().ok()
}

/// A line's label and the price at its end.
fn split_price(line: &str) -> (&str, Option<i64>) {
    let found = PRICE_AT_END.as_ref().and_then(|price| price.captures(line));
    let priced = found.and_then(|found| {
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

/// "2.20 lb @ 0.79/lb" or "2 @ 1.99".
struct Detail {
    amount: Amount,
    /// What that comes to.
    price: i64,
}

/// The line without its detail.
fn split_detail(line: &str) -> (String, Option<Detail>) {
    let found = DETAIL.as_ref().and_then(|detail| detail.captures(line));
    let split = found.and_then(|found| {
        let quantity = Quantity::parse(&found.name("quantity")?.as_str().replace(',', "."))?;
        let price = quantity.number() * hundredths(found.name("each")?.as_str())? as f64;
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

/// The label without its count, as in "2 x Bananas" or "Bananas Qty: 2", and without bar codes.
fn split_count(label: &str) -> (String, Option<Amount>) {
    let is_code = |word: &&str| word.chars().filter(char::is_ascii_digit).count() >= 5;
    let words: Vec<&str> = label.split(' ').filter(|word| !is_code(word)).collect();
    let label = words.join(" ");
    let found = COUNT.as_ref().and_then(|count| count.captures(&label));
    let split = found.and_then(|found| {
        let number = ["a", "b", "c", "d"]
            .into_iter()
            .find_map(|name| found.name(name))?;
        let rest = match found.name("a") {
            Some(_) => label
                .get(number.end()..)?
                .trim_start_matches([' ', '×'])
                .trim_start_matches("x ")
                .to_owned(),
            None => label.replacen(found.get(0)?.as_str(), " ", 1),
        };
        let quantity = Quantity::parse(number.as_str())?.checked().ok()?;
        Some((text::squeeze(&rest), Amount::given(quantity, "").ok()?))
    });
    split.map_or((label, None), |(rest, count)| (rest, Some(count)))
}

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Item,
    Total,
    Tax,
    Fee,
    Discount,
    Payment,
    /// A subtotal, a former price, or the like.
    Remark,
}

fn label_of(label: &str) -> Label {
    let words = text::words(label);
    let has = |wanted: &str| {
        wanted
            .split(' ')
            .any(|word| words.iter().any(|own| own == word))
    };
    let is_only = |wanted: &str| {
        words.iter().all(|own| {
            own.starts_with(|c: char| c.is_ascii_digit())
                || wanted.split(' ').any(|word| word == own)
        })
    };
    if has("subtotal sub saved was regular reg include included incl point")
        || (has("total") && has("saving discount tax gst vat"))
    {
        Label::Remark
    } else if has("total balance due summe")
        && is_only("total balance due amount to pay order grand your estimated sale for item summe")
    {
        // "Total 0% yogurt" and "Colgate Total" are things to buy.
        Label::Total
    } else if has("tax vat gst hst pst mwst") {
        Label::Tax
    } else if has(
        "visa mastercard amex debit credit cash change tend tender tendered eftpos ebt contactless payment paid",
    ) || is_only("card")
    {
        Label::Payment
    } else if has(
        "coupon cpn discount saving promo promotion clubcard nectar rollback offer multibuy",
    ) {
        Label::Discount
    } else if has("fee delivery tip deposit crv rounding surcharge charge carrier") {
        Label::Fee
    } else {
        Label::Item
    }
}

fn was_not_delivered(line: &str) -> bool {
    let lower = line.to_lowercase();
    [
        "unavailable",
        "not available",
        "out of stock",
        "refunded",
        "you ordered",
        "instead of",
    ]
    .iter()
    .any(|sign| lower.contains(sign))
}

/// What earlier lines have said of an item whose price is still to come.
#[derive(Default)]
struct Waiting {
    name: Option<String>,
    detail: Option<Detail>,
    count: Option<Amount>,
}

impl Receipt {
    pub fn read(pasted: &str) -> Self {
        let mut receipt = Self::default();
        let mut waiting = Waiting::default();
        let mut is_among_missing = false;
        for line in pasted.split(['\n', '\r']).map(text::squeeze) {
            let line = text::shorten(&line.replace(text::is_refused, ""), 200);
            let (line, detail) = split_detail(&line);
            let (label, price) = split_price(&line);
            let (label, count) = split_count(label);
            let has_name = label.chars().filter(|c| c.is_alphabetic()).count() >= 2;
            if was_not_delivered(&line) {
                // With a price it is about one item, and with none it heads several.
                is_among_missing = price.is_none() && line.split(' ').count() <= 4;
                waiting = Waiting::default();
                continue;
            }
            if has_name {
                let is_heading = price.is_none()
                    && ["substitut", "delivered", "your items"]
                        .iter()
                        .any(|sign| line.to_lowercase().contains(sign));
                is_among_missing &= !is_heading && label_of(&label) == Label::Item;
                if price.is_none() && receipt.items.is_empty() && receipt.store.is_none() {
                    receipt.store = store_named(&label);
                }
                waiting.name = Some(label);
            }
            waiting.count = count.or(waiting.count);
            if let Some(detail) = detail {
                receipt.place_detail(detail, &mut waiting, has_name || price.is_some());
            }
            let Some(price) = price else { continue };
            let waited = std::mem::take(&mut waiting);
            if !is_among_missing && !receipt.take(waited, price) {
                break;
            }
        }
        receipt
    }

    /// A detail on a line of its own belongs to the item before it if their prices agree.
    fn place_detail(&mut self, detail: Detail, waiting: &mut Waiting, is_on_its_line: bool) {
        let is_its_own =
            |item: &&mut Item| item.amount.is_none() && (item.price - detail.price).abs() <= 1;
        let is_free = !is_on_its_line && waiting.name.is_none();
        match self.items.last_mut().filter(is_its_own) {
            Some(item) if is_free => item.amount = Some(detail.amount),
            _ => waiting.detail = Some(detail),
        }
    }

    /// Returns whether there is more to read. After the payment come only thanks and small print.
    fn take(&mut self, waited: Waiting, price: i64) -> bool {
        let Some(printed) = waited.name else {
            return true;
        };
        match label_of(&printed) {
            Label::Payment => return self.total.is_none(),
            Label::Remark => {}
            Label::Total => self.total = Some(price),
            Label::Tax => self.tax += price,
            Label::Fee => self.others += price,
            Label::Discount if price > 0 => self.savings += price,
            Label::Discount | Label::Item if price < 0 => self.take_off(&printed, -price),
            Label::Item if self.total.is_none() => self.items.push(Item {
                printed,
                amount: waited.detail.map(|detail| detail.amount).or(waited.count),
                price,
            }),
            Label::Discount | Label::Item => {}
        }
        true
    }

    fn take_off(&mut self, printed: &str, less: i64) {
        // A till cancels an item by printing it again with a minus.
        let cancelled = self
            .items
            .iter()
            .rposition(|item| item.price == less && printed.contains(&item.printed));
        match (cancelled, self.items.last_mut()) {
            (Some(position), _) => drop(self.items.remove(position)),
            (None, Some(last)) if last.price > less && self.total.is_none() => last.price -= less,
            _ => self.others -= less,
        }
    }

    /// What the lines come to, if that is not the total. Tax may be in the prices already.
    pub fn sum_if_not_total(&self) -> Option<i64> {
        let total = self.total?;
        let lines = self.items.iter().map(|item| item.price).sum::<i64>() + self.others;
        let readings = [
            lines + self.tax,
            lines,
            lines + self.tax - self.savings,
            lines - self.savings,
        ];
        let nearest = readings.into_iter().min_by_key(|sum| (sum - total).abs())?;
        (nearest != total).then_some(nearest)
    }
}

fn store_named(line: &str) -> Option<String> {
    let name = line.trim_matches(|c: char| !c.is_alphanumeric());
    let name = name
        .trim_start_matches("Welcome to ")
        .trim_start_matches("WELCOME TO ");
    let first = name.split(' ').next().unwrap_or_default().to_lowercase();
    let is_greeting = [
        "hi", "hello", "dear", "thank", "thanks", "your", "order", "receipt", "tax",
    ]
    .contains(&first.as_str());
    (!is_greeting && name.len() <= 40 && !name.contains(|c: char| c.is_ascii_digit()))
        .then(|| name.to_owned())
}

/// The day of the trip. Of the ways to read "03/09/2027", the latest that is not after `today`.
pub fn date_in(pasted: &str, today: Date) -> Option<Date> {
    static DATE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        pattern(
            r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2,4}|[0-9]{1,2} [A-Za-z]{3,9} [0-9]{4}|[A-Za-z]{3,9} [0-9]{1,2}, [0-9]{4}",
        )
    });
    const FORMATS: [&str; 9] = [
        "%Y/%m/%d",
        "%m/%d/%Y",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d/%m/%y",
        "%d %b %Y",
        "%d %B %Y",
        "%b %d, %Y",
        "%B %d, %Y",
    ];
    let within_a_year = dates::plus_days(today, -366)..=today;
    DATE.as_ref()?.find_iter(pasted).find_map(|found| {
        let written = found.as_str().replace(['-', '.'], "/");
        let readings = FORMATS
            .iter()
            .filter_map(|format| Date::strptime(format, &written).ok());
        readings.filter(|date| within_a_year.contains(date)).max()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks that the lines add up too.
    fn items(pasted: &str) -> Vec<String> {
        let receipt = Receipt::read(pasted);
        assert!(
            receipt.total.is_some() && receipt.sum_if_not_total().is_none(),
            "{receipt:?}"
        );
        let told = |item: &Item| {
            let amount = item
                .amount
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default();
            format!("{}|{amount}|{}", item.printed, item.price)
        };
        receipt.items.iter().map(told).collect()
    }

    #[test]
    fn a_us_till_has_codes_weights_coupons_and_tax_on_top() {
        let pasted = "CORNER MARKET\r\n(555) 010-2000\r\nGV MILK 007874235186 F 3.48 N\r\nBANANAS 1.74 F\r\n 2.20 lb @ 0.79/lb\r\n\
            2 @ 1.25\r\nBLK BEANS 2.50 F\r\nMFR COUPON 0.50-\r\nSODA 2.00 T\r\nVOID SODA -2.00\r\nONIONS\r\n1.5 lb @ 1 lb /1.00 1.50\r\n\
            SUBTOTAL 8.72\r\nTAX 1 7.000 % 0.14\r\nTOTAL 8.86\r\nVISA TEND 8.86\r\nYOU SAVED 0.50\r\nWIN PRIZES 500.00";
        assert_eq!(
            items(pasted),
            [
                "GV MILK F||348",
                "BANANAS|2.2 lb|174",
                "BLK BEANS|2|200",
                "ONIONS|1½ lb|150"
            ]
        );
        assert_eq!(
            Receipt::read(pasted).store.as_deref(),
            Some("CORNER MARKET")
        );
    }

    #[test]
    fn british_and_australian_tills_have_tax_in_their_prices() {
        let british = "1 Semi Skimmed Milk 4PT £1.45\nFAGE TOTAL 0% £2.50\nClubcard Price -£0.50\nCARROTS LOOSE\n\
            0.456 kg @ £0.65/kg £0.30\nCARRIER BAG £0.30\n3 BALANCE DUE £4.05\nCARD £4.05";
        assert_eq!(
            items(british),
            [
                "Semi Skimmed Milk 4PT|1|145",
                "FAGE TOTAL 0%||200",
                "CARROTS LOOSE|0.456 kg|30"
            ]
        );
        let australian = "Tax Invoice\n^Tim Tam 200g\nQty 2 @ $3.00 each 6.00\nTOTAL $6.00\nTOTAL includes GST $0.55";
        assert_eq!(items(australian), ["^Tim Tam 200g|2|600"]);
    }

    #[test]
    fn an_order_email_spreads_an_item_over_lines_and_names_what_did_not_come() {
        let pasted = "Hi Sam,\nYour items\n2 x Avocados $3.00\nWhole Milk, 1 gal\nQty: 2\n$7.00\nOut of stock\nLimes\n$1.00\n\
            Subtotal\n$10.00\nDelivery fee $3.99\nSavings $1.00\nOrder total\n$12.99";
        assert_eq!(items(pasted), ["Avocados|2|300", "Whole Milk, 1 gal|2|700"]);
    }

    #[test]
    fn a_sum_that_is_not_the_total_and_a_date_are_found() {
        assert_eq!(
            Receipt::read("MILK 3,00\nTOTAL 5,00").sum_if_not_total(),
            Some(300)
        );
        let today = jiff::civil::date(2027, 3, 10);
        for written in [
            "03/09/2027 11:02",
            "09.03.27",
            "2027-03-09",
            "on March 9, 2027",
            "9 Mar 2027",
        ] {
            assert_eq!(
                date_in(written, today),
                Some(jiff::civil::date(2027, 3, 9)),
                "{written}"
            );
        }
        assert_eq!(date_in("Return by 06/06/2027", today), None);
    }
}
