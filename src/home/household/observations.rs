//! What planning has seen of the world outside. As with documents and rows, reading something that
//! is not here yet asks the guard to get it and to plan again.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::Household;
use crate::{
    foods::reading::Draft,
    home::world::{
        findings::{Finding, Findings, Question, Sourced},
        order::Shop,
        state::Readings,
    },
    plan::asker::Scope,
    values::{Error, Result, error},
};

/// The recipes that were found at each address.
pub type Pages = BTreeMap<String, Vec<Draft>>;

#[derive(Default)]
pub struct Observations {
    pub pages: Pages,
    pub findings: Findings,
    /// Once it is loaded, the shop that is connected, if any.
    pub shop: Option<Option<Shop>>,
    pub readings: Option<Readings>,
    /// Whether a notification has anywhere to go.
    pub can_notify: Option<bool>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Observation {
    Page(String),
    Answer(Inquiry),
    Shop,
    CanNotify,
    Readings { with_simulated: bool },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Inquiry {
    pub question: Question,
    pub is_demo: bool,
    pub today: Date,
}

impl<'a> Household<'a> {
    fn ask_for(&self, observation: Observation) -> Error {
        self.unobserved.borrow_mut().insert(observation);
        Error::unloaded()
    }

    pub fn page(&self, url: &str) -> Result<Vec<Draft>> {
        // An address is a way to send data out, so a caller that may only preview chooses none.
        if self.asker.scope == Scope::Preview {
            return Err(Error::forbidden(
                "This connection may not have an address fetched. Give the recipe's text instead.",
            ));
        }
        let found = self.observations.pages.get(url).cloned();
        found.ok_or_else(|| self.ask_for(Observation::Page(url.to_owned())))
    }

    /// Asks all of these at once, and not one after another as they are read.
    pub fn want_answers(&self, questions: impl IntoIterator<Item = Question>) -> Result<()> {
        error::each(questions, |question| {
            if self.observations.findings.contains_key(&question.key()) {
                return Ok(());
            }
            Err(self.ask_for(Observation::Answer(Inquiry {
                question,
                is_demo: self.settings.demo,
                today: self.today(),
            })))
        })
    }

    pub fn ask<T>(
        &self,
        question: &Question,
        of_kind: impl Fn(Finding) -> Option<T>,
    ) -> Result<Sourced<T>> {
        self.want_answers([question.clone()])?;
        match self.observations.findings.get(&question.key()) {
            Some(observed) => observed.read(question, of_kind),
            None => Err(Error::internal("a question went unanswered")),
        }
    }

    pub fn shop(&self) -> Result<Option<Shop>> {
        let shop = self.observations.shop.clone();
        shop.ok_or_else(|| self.ask_for(Observation::Shop))
    }

    pub fn warn_if_nobody_is_reached(&mut self) -> Result<()> {
        const SENTENCE: &str = "No phone will get that reminder until notifications are turned on in Steward's console.";
        if !self
            .observations
            .can_notify
            .ok_or_else(|| self.ask_for(Observation::CanNotify))?
        {
            self.stress(SENTENCE);
            self.warn(SENTENCE);
        }
        Ok(())
    }

    /// A commit reads the devices again, whatever its preview saw.
    pub fn readings(&self) -> Result<&'a Readings> {
        let with_simulated = self.settings.demo;
        let readings = self.observations.readings.as_ref();
        readings.ok_or_else(|| self.ask_for(Observation::Readings { with_simulated }))
    }
}
