//! Work that Steward has given up on. Nobody was listening when it failed, so it is kept where a
//! person will meet it: in the brief, on the Today page and, through a notification, on a phone.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Household, NoFields};
use crate::{
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Result, dates, hash, text},
};

const TEXT_CHARS: usize = 1_000;
/// Someone who was away for the weekend still hears of it.
const DAYS_TOLD: i64 = 3;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct FailedJob {
    #[schemars(with = "String")]
    pub date: Date,
    /// What did not happen, and what to do about it, in whole sentences.
    pub text: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub text: String,
}

impl FailedJob {
    /// The same failure twice in a day is told once.
    pub fn key(&self) -> String {
        format!("{}/{}", self.date, hash::fingerprint(self.text.as_bytes()))
    }

    pub fn record(home: &mut Household, Failure { text }: Failure) -> Result<NoFields> {
        let failed = Self {
            date: home.today(),
            text: text::shorten(&text.replace(text::is_refused, " "), TEXT_CHARS),
        };
        home.remark(&failed.text);
        home.put(&failed.key(), &failed)?;
        Ok(NoFields {})
    }

    /// The latest day first.
    pub fn recent(home: &Household) -> Result<Vec<Self>> {
        let today = home.today();
        let mut recent = home.dated(dates::plus_days(today, 1 - DAYS_TOLD), today)?;
        recent.reverse();
        Ok(recent)
    }
}

impl Entry for FailedJob {
    const KIND: &str = "failed_job";
    const DOC: Doc = Doc::Reminders;
    const LIMIT: Limit = Limit::EachMonth(20_000, "failed jobs");
    const UNDO: Undo = Undo::Never;
    const DATED: bool = true;
    const BACKUP_FORMAT: u32 = 2;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_rewriting())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        text::check_stored(&self.text, TEXT_CHARS)?;
        entry::check_key(key, &self.key())
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.date.to_string()
    }

    fn state(&self) -> String {
        self.text.clone()
    }

    fn view(&self) -> Value {
        entry::view_of(self)
    }
}
