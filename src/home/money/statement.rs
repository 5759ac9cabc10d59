//! A bank's statement once it has been read, and what is remembered of how that bank writes one.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use crate::{
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Result, limits, text},
};

/// What a transaction's direction and words say it is.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Nature {
    Spent,
    /// To another of the household's accounts, or to repay its card.
    TransferOut,
    TransferIn,
    Refund,
    Income,
    /// Money in that does not say why. From someone who was paid, it is a refund.
    Received,
}

impl Nature {
    pub fn is_out(self) -> bool {
        matches!(self, Self::Spent | Self::TransferOut)
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Choice {
    LeaveOut,
    /// As a new expense or refund, whatever it was taken for.
    Count,
}

#[derive(Deserialize, JsonSchema)]
pub struct Transaction {
    pub line: u64,
    pub date: String,
    /// Never negative, and with any fee.
    pub amount: f64,
    pub currency: String,
    pub payee: Option<String>,
    pub category: Option<String>,
    pub nature: Nature,
    pub choice: Option<Choice>,
}

/// As a list of its fields in their order, which serde reads back as it does an object. A command
/// holds its arguments as JSON values, and there a list takes a third of the memory.
impl Serialize for Transaction {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let Self {
            line,
            date,
            amount,
            currency,
            payee,
            category,
            nature,
            choice,
        } = self;
        (
            line, date, amount, currency, payee, category, nature, choice,
        )
            .serialize(serializer)
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Statement {
    pub transactions: Vec<Transaction>,
    /// What a person has just said about this bank's files.
    pub layout: Option<BankLayout>,
    /// The running balance changes by each row's amount.
    pub agrees_with_balance: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct BankLayout {
    /// A hash of the header, or of the shape of a file without one.
    pub id: String,
    /// By question: `spending` is `negative`, `column-3` is `amount`.
    pub answers: BTreeMap<String, String>,
}

impl Entry for BankLayout {
    const KIND: &str = "bank_layout";
    const DOC: Doc = Doc::Expenses;
    const LIMIT: Limit = Limit::AtMost(200, "banks' layouts");
    const UNDO: Undo = Undo::Whole;
    const BACKUP_FORMAT: u32 = 2;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_any_loss())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        limits::at_most(self.answers.len(), 110, "answers about a bank")?;
        for (question, answer) in &self.answers {
            text::name(question)?;
            text::name(answer)?;
        }
        text::name(&self.id)?;
        entry::check_key(key, &self.id)
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        "How to read this bank".into()
    }

    fn state(&self) -> String {
        let answers = self
            .answers
            .iter()
            .map(|(question, answer)| format!("{} is {answer}", question.replace('-', " ")));
        answers.collect::<Vec<_>>().join(", ")
    }

    fn view(&self) -> Value {
        json!({ "answers": self.answers })
    }
}
