//! What a row's words say it is: a purchase, a refund, wages, or the household's own money on the move.

use super::words::{List, Words};
use crate::home::money::statement::Nature;

pub struct RowWords {
    pub sounds_incoming: bool,
    /// A card's statement has no wages, and a household may pay some.
    pub is_wages: bool,
    /// "ACH PMT": on a card's statement, that is the repayment.
    pub is_bare_payment: bool,
    is_own_transfer: bool,
    is_repaid: bool,
    is_refund: bool,
    is_income: bool,
}

fn names_nobody(payee: &Words) -> bool {
    payee.each().all(|word| {
        word.contains(|c: char| c.is_ascii_digit()) || Words::of(word).has(List::PaymentWord)
    })
}

/// "AMEX EPAYMENT" repays a card. "VISA PAYMENT CORNER SHOP" names a shop too, and does not.
fn names_only_a_card(payee: &Words) -> bool {
    payee.has(List::CardIssuer) && names_nobody(payee)
}

impl RowWords {
    /// `texts` has the payee first.
    pub fn of(texts: &[&str], category: &str) -> Self {
        let all: Vec<Words> = texts.iter().map(|text| Words::of(text)).collect();
        let any = |list| all.iter().any(|words| words.has(list));
        let names_own_account =
            |words: &Words| words.has(List::Transfer) && words.has(List::OwnAccount);
        let is_refund = any(List::Refund);
        let is_wages = any(List::Wages);
        let is_repaid = all.first().is_some_and(|payee| payee.has(List::Repaid));
        // In a column of its own, "Credit card payment" is how a shop was paid.
        let repays_a_card =
            |payee: &Words| payee.has(List::CardRepayment) || names_only_a_card(payee);
        Self {
            sounds_incoming: is_wages || is_refund || is_repaid || any(List::InMark),
            is_own_transfer: any(List::OwnTransfer)
                || all.iter().any(names_own_account)
                || all.first().is_some_and(repays_a_card)
                || Words::of(category).has(List::TransferCategory),
            is_wages,
            is_bare_payment: all.first().is_some_and(|payee| {
                payee
                    .each()
                    .any(|word| matches!(word, "payment" | "pmt" | "pymt" | "autopay"))
                    && names_nobody(payee)
            }),
            is_repaid,
            is_refund,
            is_income: is_wages || any(List::Tax),
        }
    }

    pub fn nature(&self, is_out: bool) -> Nature {
        match is_out {
            true if self.is_own_transfer => Nature::TransferOut,
            true => Nature::Spent,
            false if self.is_own_transfer || self.is_repaid => Nature::TransferIn,
            false if self.is_income => Nature::Income,
            false if self.is_refund => Nature::Refund,
            false => Nature::Received,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_households_own_money_is_told_from_paying_someone() {
        let nature = |payee| RowWords::of(&[payee], "").nature(true);
        for payee in [
            "Online Transfer to SAV ...1234",
            "AMEX EPAYMENT ACH PMT",
            "CHASE CREDIT CRD AUTOPAY",
            "Kreditkartenabrechnung 03/27",
            "Payment to Chase card ending in 1234",
        ] {
            assert!(nature(payee) == Nature::TransferOut, "{payee}");
        }
        for payee in [
            "CARD PAYMENT TO CORNER SHOP",
            "VISA PAYMENT BAKERY",
            "Transfer to J Smith rent",
            "Super Savings Store",
        ] {
            assert!(nature(payee) == Nature::Spent, "{payee}");
        }
    }
}
