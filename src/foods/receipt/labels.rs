//! What kind of line a label makes.

use super::TillName;
use crate::{foods::food::Food, values::text};

#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    Item,
    Total,
    Tax,
    Fee,
    Discount,
    Payment,
    /// A subtotal, a former price, or the like.
    Remark,
}

impl Label {
    pub fn of(label: &str) -> Self {
        let words = text::words(label);
        let has = |wanted: &str| {
            wanted
                .split(' ')
                .any(|word| words.iter().any(|own| own == word))
        };
        let is_only = |wanted: &str| {
            let is_wanted = |own: &String| {
                own.starts_with(|c: char| c.is_ascii_digit())
                    || wanted.split(' ').any(|word| word == own)
            };
            words.iter().all(is_wanted)
        };
        // Sub rolls, chicken tenders and regular coffee are things to buy.
        let has_and_is_no_food = |wanted: &str| {
            has(wanted) && Food::named(&TillName::read(label, &[]).name).head.is_none()
        };
        if has("subtotal saved include included incl tare")
            || (has("total") && has("saving discount tax gst vat"))
            || has_and_is_no_food("sub was regular reg point")
            || is_only("net sale cost of good")
        {
            Self::Remark
        } else if has("total balance due summe")
            && is_only(
                "total balance due amount to pay order grand your estimated sale for item summe charged",
            )
        {
            // "Total 0% yogurt" and "Colgate Total" are things to buy.
            Self::Total
        } else if has("tax taxable vat gst hst pst mwst") {
            Self::Tax
        } else if has("visa mastercard amex debit eftpos eft ebt contactless payment")
            || has_and_is_no_food("credit cash change tend tender tendered paid")
            || is_only("card amount")
        {
            Self::Payment
        } else if has(
            "coupon cpn discount saving promo promotion clubcard nectar rollback multibuy",
        ) || has_and_is_no_food("offer")
        {
            Self::Discount
        } else if has("fee delivery shipping deposit dep crv rounding surcharge carrier")
            || has_and_is_no_food("tip charge")
        {
            Self::Fee
        } else {
            Self::Item
        }
    }
}
