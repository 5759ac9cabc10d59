//! A till's receipt or a shop's order email, as text.
//!
//! A line is told by the price at its end and by its label: a thing bought, a discount, a fee, tax, or
//! the total. Weights and counts come on lines of their own, before or after their item, and emails
//! put the name, the count and the price on three. Amounts are in hundredths.

mod heading;
mod labels;
mod line;
mod names;

use super::unit::{Amount, Unit};
use crate::values::{Quantity, text};
pub use heading::date_in;
use labels::Label;
use line::{Detail, Line};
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
    /// It has tax, a subtotal or a payment, as a till prints them.
    pub is_from_a_till: bool,
    /// Fees, less discounts that belong to no one item.
    others: i64,
    tax: i64,
    /// Perhaps only for information, and in the prices already.
    savings: i64,
    /// A subtotal or a former price has come since the last item.
    is_after_remark: bool,
}

fn has_any(line: &str, signs: &[&str]) -> bool {
    let lower = line.to_lowercase();
    signs.iter().any(|sign| lower.contains(sign))
}

/// Text that has foods and prices, and is no record of shopping.
pub fn is_something_else(pasted: &str) -> bool {
    has_any(
        pasted,
        &[
            "proceed to checkout",
            "server:",
            " guests",
            "opening balance",
            "closing balance",
            "can you ",
        ],
    ) || pasted
        .lines()
        .take(3)
        .any(|line| has_any(line, &["statement"]))
}

/// What earlier lines have said of an item whose price is still to come.
#[derive(Default)]
struct Waiting {
    name: Option<String>,
    detail: Option<Detail>,
    /// It came before the name, so it may be another item's.
    is_detail_earlier: bool,
    count: Option<Quantity>,
}

impl Waiting {
    fn amount(&mut self, price: i64) -> Option<Amount> {
        let detail = self
            .detail
            .take()
            .filter(|detail| !self.is_detail_earlier || detail.comes_to(price));
        let counted = |quantity| Amount {
            quantity,
            unit: Unit::default(),
        };
        detail
            .map(|detail| detail.amount)
            .or(self.count.take().map(counted))
    }
}

impl Receipt {
    pub fn read(pasted: &str) -> Self {
        const NOT_DELIVERED: [&str; 6] = [
            "unavailable",
            "not available",
            "out of stock",
            "refunded",
            "you ordered",
            "instead of",
        ];
        const DELIVERED: [&str; 5] = [
            "substitut",
            "replace",
            "delivered",
            "your items",
            "items found",
        ];
        let mut receipt = Self::default();
        let mut waiting = Waiting::default();
        let mut is_among_missing = false;
        for written in pasted.split(['\n', '\r']).map(text::squeeze) {
            let written = text::shorten(&written.replace(text::is_refused, ""), 200);
            let line = Line::read(&written);
            if has_any(&written, &NOT_DELIVERED) {
                // With a price it is about one item, and with none it heads several.
                is_among_missing = line.price.is_none() && written.split(' ').count() <= 4;
                waiting = Waiting::default();
                continue;
            }
            let is_bare = line.label.is_none() && line.price.is_none();
            if let Some(label) = line.label {
                let is_heading = line.price.is_none() && has_any(&written, &DELIVERED);
                is_among_missing =
                    is_among_missing && !is_heading && Label::of(&label) == Label::Item;
                if line.price.is_none()
                    && receipt.items.is_empty()
                    && waiting.name.is_none()
                    && receipt.store.is_none()
                {
                    receipt.store = heading::store_named(&label);
                }
                waiting.name = Some(label);
                waiting.is_detail_earlier = true;
                waiting.count = None;
            }
            waiting.count = line.count.or(waiting.count);
            if let Some(detail) = line.detail {
                receipt.place_detail(detail, &mut waiting, is_bare);
            }
            let Some(price) = line.price else { continue };
            let waited = std::mem::take(&mut waiting);
            if !is_among_missing && !receipt.take(waited, price) {
                break;
            }
        }
        receipt
    }

    /// A detail on a line of its own belongs to the item before it if their prices agree.
    fn place_detail(&mut self, detail: Detail, waiting: &mut Waiting, is_bare: bool) {
        let has_no_amount = |item: &Item| {
            item.amount
                .as_ref()
                .is_none_or(|amount| amount.unit.is_each() && amount.quantity == 1.into())
        };
        match self.items.last_mut() {
            Some(item)
                if is_bare
                    && waiting.name.is_none()
                    && has_no_amount(item)
                    && detail.comes_to(item.price) =>
            {
                item.amount = Some(detail.amount);
            }
            _ => {
                waiting.detail = Some(detail);
                waiting.is_detail_earlier = false;
            }
        }
    }

    /// Returns whether there is more to read. After the payment come only thanks and small print.
    fn take(&mut self, mut waited: Waiting, price: i64) -> bool {
        let printed = waited.name.take().unwrap_or_default();
        let label = if printed.is_empty() {
            Label::Item
        } else {
            Label::of(&printed)
        };
        self.is_from_a_till |= matches!(label, Label::Payment | Label::Tax | Label::Remark);
        let was_delivered = price > 0 && waited.count.as_ref().is_none_or(|count| !count.is_zero());
        match label {
            Label::Payment => return self.total.is_none(),
            Label::Remark => self.is_after_remark = true,
            Label::Total => self.total = Some(price),
            Label::Tax => self.tax += price,
            Label::Fee => self.others += price,
            Label::Discount if price > 0 || self.is_after_remark => self.savings += price.abs(),
            Label::Discount | Label::Item if price < 0 => self.take_off(&printed, -price),
            Label::Item if self.total.is_none() && was_delivered && !printed.is_empty() => {
                self.is_after_remark = false;
                let amount = waited.amount(price);
                self.items.push(Item {
                    printed,
                    amount,
                    price,
                });
            }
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
                "GV MILK||348",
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
    fn a_food_is_not_taken_for_a_payment_a_remark_or_a_fee() {
        let pasted = "382175 Sub Rolls 2.49 FA\n341203 4 Cheese Pizza 6.49 FA\nCHICKEN TENDERS .50\nE 27003 BEEF TIPS 1,000.00\n\
            0000312456 /27003 4.00-A\nNet Sales 1,005.48\nT O T A L $ 1,005.48";
        assert_eq!(
            items(pasted),
            [
                "Sub Rolls||249",
                "4 Cheese Pizza||649",
                "CHICKEN TENDERS||50",
                "BEEF TIPS||99600"
            ]
        );
    }

    #[test]
    fn a_weight_stays_with_its_own_item_and_a_saving_counts_once() {
        let pasted = "1 Courgettes Loose £0.92\n500g\n0.400 kg @ £2.30/kg\nCola 1.25L\nQty 2 @ £1.00 each 2.00\n\
            2 QTY OATS 7.00\nRegular Price 9.00\nMember Savings 2.00-\nTOTAL: £9.92";
        assert_eq!(
            items(pasted),
            [
                "Courgettes Loose|0.4 kg|92",
                "Cola 1.25L|2|200",
                "OATS|2|700"
            ]
        );
    }

    #[test]
    fn of_an_order_only_what_was_sent_counts() {
        let pasted = "Blueberries\n1 x $4.99\nReplaced with\nRaspberries\n1 x $5.49\nFinal item price:\n$5.49\n\
            Butter 200g 0/1 0.00\nLeeks 500g 2/2 2.70\nWe sent: 1 x Cheddar $3.50\n3\tRed Peppers\t$0.60\t$1.80\nTotal charged $13.49";
        assert_eq!(
            items(pasted),
            [
                "Raspberries|1|549",
                "Leeks 500g|2|270",
                "Cheddar|1|350",
                "Red Peppers|3|180"
            ]
        );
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
            "18:02 09MAR2027",
            "placed March 7th, 2027 and delivered March 9th, 2027",
        ] {
            assert_eq!(
                date_in(written, today),
                Some(jiff::civil::date(2027, 3, 9)),
                "{written}"
            );
        }
        assert_eq!(
            date_in("£1.00 03/02/2027", today),
            Some(jiff::civil::date(2027, 2, 3))
        );
        assert_eq!(date_in("Return by 06/06/2027", today), None);
    }
}
