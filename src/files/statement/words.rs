//! The words that banks use, in the languages that Steward knows. They are evidence beside what the
//! cells hold: a statement in another language is still read, or asked about.
//!
//! In `words.csv` a phrase matches whole words. `*` lets a word go on at that end, and `=` asks for
//! the whole cell.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use serde::Deserialize;

use crate::values::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum List {
    DateHeading,
    ValueDateHeading,
    AmountHeading,
    OutHeading,
    InHeading,
    BalanceHeading,
    FeeHeading,
    /// Of several amounts or currencies, the one that reached the account.
    TotalHeading,
    /// An amount that did not: the price abroad, a rate, a tax.
    ForeignHeading,
    IdentifierHeading,
    PayeeHeading,
    PayerHeading,
    DescriptionHeading,
    CategoryHeading,
    CurrencyHeading,
    StatusHeading,
    DirectionHeading,
    /// Only a card's statement has it.
    CardHeading,
    OutMark,
    InMark,
    Failed,
    Pending,
    Settled,
    BalanceRow,
    Wages,
    /// What a card's own statement calls a repayment.
    Repaid,
    Refund,
    Tax,
    OwnTransfer,
    Transfer,
    OwnAccount,
    CardRepayment,
    CardIssuer,
    PaymentWord,
    TransferCategory,
}

/// Text in lower case, without accents or punctuation, and with a space at each end.
#[derive(Default)]
pub struct Words(String);

impl Words {
    pub fn of(cell: &str) -> Self {
        let plain = text::without_accents(&cell.to_lowercase());
        let mut spaced = String::from(" ");
        for word in plain.split(|c: char| !c.is_alphanumeric()) {
            if !word.is_empty() {
                spaced.push_str(word);
                spaced.push(' ');
            }
        }
        Self(spaced)
    }

    pub fn has(&self, list: List) -> bool {
        PATTERNS
            .get(&list)
            .is_some_and(|pattern| pattern.is_match(&self.0))
    }

    pub fn each(&self) -> impl Iterator<Item = &str> {
        self.0.split_whitespace()
    }
}

fn pattern(phrase: &str) -> String {
    let Words(spaced) = Words::of(phrase);
    if phrase.starts_with('=') {
        return format!("^{spaced}$");
    }
    // Chinese and Japanese put no spaces between words, and Korean joins many.
    let is_unspaced = phrase.chars().any(|c| c >= '\u{2E80}');
    let edge = |is_open: bool| if is_open || is_unspaced { "" } else { " " };
    let start = edge(phrase.starts_with('*'));
    let end = edge(phrase.ends_with('*'));
    format!("{start}{}{end}", spaced.trim())
}

static PATTERNS: LazyLock<BTreeMap<List, Regex>> = LazyLock::new(|| {
    let rows = csv::Reader::from_reader(include_str!("words.csv").as_bytes());
    let compiled = |(list, phrases): (List, String)| {
        let patterns: Vec<String> = phrases.split('|').map(pattern).collect();
        Some((list, Regex::new(&patterns.join("|")).ok()?))
    };
    rows.into_deserialize()
        .flatten()
        .filter_map(compiled)
        .collect()
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_list_is_read_and_matches_as_its_marks_say() {
        assert_eq!(
            PATTERNS.len(),
            include_str!("words.csv").lines().count() - 1
        );
        assert!(Words::of("Rechnungsbetrag (€)").has(List::AmountHeading));
        assert!(Words::of("お引出し").has(List::OutHeading));
        assert!(Words::of("In").has(List::InHeading));
        assert!(!Words::of("Amount in EUR").has(List::InHeading));
    }
}
