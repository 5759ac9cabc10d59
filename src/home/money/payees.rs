//! Who was paid, under the many ways in which a bank writes it, and the category that they were given.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    home::household::Household,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Result, text},
};

const MOST_PAYEES: usize = 2_000;
/// After these come the branch, the town and the reference, which differ from one payment to the next.
const NAME_WORDS: usize = 2;
/// What banks write around a name.
const FILLER: &str = "a ach achat apple at auth authorised authorized betaalautomaat bea bill by carte cb charge check checkcard co com compra \
    contactless corp credit dd de debit direct eftpos eur from gbp gmbh gutschrift inc kartenzahlung kauf kortkop lastschrift llc ltd mastercard nv of on online \
    order paiement pay payment paypal plc point pos prlv purchase card recurring ref refund refunded erstattung remboursement return returned reversal sale sepa so sq standing \
    sumup the to transaction transfer tst ueberweisung uberweisung usd vir virement vis visa withdrawal www zettle";

/// The words of a payee that name them: no numbers, and none that any payment has.
pub fn name_words(payee: &str) -> Vec<String> {
    static FILLER_WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| FILLER.split(' ').collect());
    let plain = text::without_accents(&payee.to_lowercase()).replace(['\'', '’'], "");
    let words = plain.split(|c: char| !c.is_alphanumeric());
    let is_name = |word: &&str| {
        word.len() > 1
            && !word.contains(|c: char| c.is_ascii_digit())
            && !FILLER_WORDS.contains(word)
    };
    words.filter(is_name).map(str::to_owned).collect()
}

/// The same for "POS ALDI SUED 0412 BERLIN" and "Aldi Sued". `None` if the text names nobody.
pub fn key(payee: &str) -> Option<String> {
    // A branch's number ends the name: "TESCO 2041 LEEDS" is "TESCO 17 YORK".
    let mut words = Vec::new();
    for piece in payee.split_whitespace() {
        words.extend(name_words(piece));
        if words.len() >= NAME_WORDS
            || (!words.is_empty() && piece.contains(|c: char| c.is_ascii_digit()))
        {
            break;
        }
    }
    words.truncate(NAME_WORDS);
    Some(text::shorten(&words.join(" "), 60)).filter(|key| !key.is_empty())
}

#[derive(Serialize, Deserialize)]
pub struct Payee {
    /// A [`key`].
    pub name: String,
    pub category: String,
}

impl Payee {
    /// The category for a payee's [`key`]. "Aldi" covers "Aldi Sued" too.
    pub fn category_of(home: &Household, key: &str) -> Result<Option<String>> {
        let first_word = key.split(' ').next().unwrap_or_default();
        let known = home.get::<Self>(key)?.or(home.get(first_word)?);
        Ok(known.map(|payee| payee.category))
    }

    /// Returns whether it is remembered. Once there are too many, those that are known still change.
    pub fn learn(home: &mut Household, key: &str, category: &str) -> Result<bool> {
        if home.get::<Self>(key)?.is_none() && home.count::<Self>()? >= MOST_PAYEES {
            return Ok(false);
        }
        home.put(
            key,
            &Self {
                name: key.to_owned(),
                category: category.to_owned(),
            },
        )?;
        Ok(true)
    }
}

impl Entry for Payee {
    const KIND: &str = "payee";
    const DOC: Doc = Doc::Expenses;
    const LIMIT: Limit = Limit::AtMost(MOST_PAYEES, "payees with a category");
    const UNDO: Undo = Undo::Whole;
    const BACKUP_FORMAT: u32 = 2;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_any_loss())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        text::name(&self.name)?;
        text::name(&self.category)?;
        entry::check_key(key, &self.name)
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        format!("always under {}", self.category)
    }

    fn view(&self) -> Value {
        json!({ "name": self.name, "category": self.category })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_payee_is_the_same_in_every_branch_and_on_every_day() {
        assert_eq!(
            key("CARD PAYMENT TO TESCO 2041 LEEDS"),
            key("Tesco #17 York")
        );
        assert_eq!(
            key("POS 03/14 Trader Joe's 552"),
            key("TRADER JOES SEATTLE refund")
        );
        assert_ne!(key("CITY POWER"), key("CITY WATER"));
        assert_eq!(key("POS PURCHASE 1234"), None);
    }
}
