//! A tool: its name, its typed input and output, what it reads, its gate and its function.

use super::handles::Handle;
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

use super::{Reply, arguments, fields_of, schema};
use crate::{
    guard::Fields,
    home::household::{Household, NoFields},
    plan::{Doc, Gate, asker::Toolset},
    values::{Answer, Result, speech},
};

type ReadFn = Box<dyn Fn(&Household, &Fields) -> Result<Reply> + Send + Sync>;
type PlanFn = Box<dyn Fn(&mut Household, &Fields) -> Result<Fields> + Send + Sync>;

pub(super) enum Handler {
    Read(ReadFn),
    Write(PlanFn),
    // These four are about the guard's own records.
    Confirm,
    Reject,
    Actions,
    Audit,
}

/// What a host with a screen draws for a result. `mcp/cards` has each one's page.
#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Card {
    Approval,
    Restock,
    List,
    Meals,
    Dinner,
    Energy,
    Titles,
    Plan,
    Decision,
}

pub struct Tool {
    pub name: &'static str,
    pub set: Toolset,
    /// When to use it, and what it will not do.
    pub description: &'static str,
    /// Documents to load in the first round trip. Planning can still ask for others.
    pub(super) reads: &'static [Doc],
    /// Its least gate. What a plan changes can raise it.
    pub gate: Gate,
    /// It can remove or overwrite.
    pub is_destructive: bool,
    /// It reaches beyond the household.
    pub is_open_world: bool,
    /// Every writing tool has the approval card, unless it has a better one.
    pub card: Option<Card>,
    pub(super) is_listed: bool,
    pub(super) handler: Handler,
    /// Whether arguments have the right shape, for a call that is saved to run later.
    pub(super) check: fn(&Fields) -> Result<()>,
    /// Made on demand, so that a cold start pays for no schema that it does not send.
    pub input_schema: fn() -> Fields,
    pub output_schema: fn() -> Fields,
}

fn has_shape<I: DeserializeOwned>(given: &Fields) -> Result<()> {
    arguments::parse::<I>(given).map(drop)
}

/// A tool before it has its function.
pub(super) struct Named<N>(pub Toolset, pub N, pub &'static str);

/// What may name a tool whose input is `Input`: its handle, or plain text if it needs none.
pub(super) trait Name<Input> {
    fn text(self) -> &'static str;
}

impl<Input> Name<Input> for &'static str {
    fn text(self) -> &'static str {
        self
    }
}

impl<Input> Name<Input> for Handle<Input> {
    fn text(self) -> &'static str {
        self.name
    }
}

impl<N> Named<N> {
    fn tool<I: DeserializeOwned>(
        self,
        reads: &'static [Doc],
        handler: Handler,
        input_schema: fn() -> Fields,
        output_schema: fn() -> Fields,
    ) -> Tool
    where
        N: Name<I>,
    {
        let Self(set, name, description) = self;
        Tool {
            name: name.text(),
            set,
            description,
            reads,
            gate: Gate::Run,
            is_destructive: false,
            is_open_world: false,
            card: matches!(
                handler,
                Handler::Write(_) | Handler::Confirm | Handler::Actions
            )
            .then_some(Card::Approval),
            is_listed: true,
            handler,
            check: has_shape::<I>,
            input_schema,
            output_schema,
        }
    }

    pub fn reads<I, O>(
        self,
        docs: &'static [Doc],
        read: fn(&Household, I) -> Result<Answer<O>>,
    ) -> Tool
    where
        N: Name<I>,
        I: DeserializeOwned + JsonSchema + 'static,
        O: Serialize + JsonSchema + 'static,
    {
        let handler = Handler::Read(Box::new(move |home, given| {
            let mut answer = read(home, arguments::parse(given)?)?;
            // Each tool chooses what to say. This holds those that quote the household or the web.
            answer.spoken = speech::shortened(&answer.spoken);
            Ok(answer.into())
        }));
        self.tool::<I>(
            docs,
            handler,
            schema::read_input::<I>,
            schema::read_output::<O>,
        )
    }

    pub fn writes<I, O>(
        self,
        docs: &'static [Doc],
        plan: fn(&mut Household, I) -> Result<O>,
    ) -> Tool
    where
        N: Name<I>,
        I: DeserializeOwned + JsonSchema + 'static,
        O: Serialize + JsonSchema + 'static,
    {
        let handler = Handler::Write(Box::new(move |home, given| {
            Ok(fields_of(plan(home, arguments::parse(given)?)?))
        }));
        self.tool::<I>(
            docs,
            handler,
            schema::write_input::<I>,
            schema::write_output::<O>,
        )
    }

    pub fn decides<I: DeserializeOwned + JsonSchema>(self, handler: Handler) -> Tool
    where
        N: Name<I>,
    {
        self.tool::<I>(
            &[],
            handler,
            schema::write_input::<I>,
            schema::write_output::<NoFields>,
        )
    }

    pub fn recalls<I: DeserializeOwned + JsonSchema, O: JsonSchema>(self, handler: Handler) -> Tool
    where
        N: Name<I>,
    {
        self.tool::<I>(
            &[],
            handler,
            schema::read_input::<I>,
            schema::read_output::<O>,
        )
    }
}

impl Tool {
    pub fn writes(&self) -> bool {
        matches!(
            self.handler,
            Handler::Write(_) | Handler::Confirm | Handler::Reject
        )
    }

    pub(super) fn gated(self, gate: Gate) -> Self {
        Self { gate, ..self }
    }

    pub(super) fn drawn_as(self, card: Card) -> Self {
        Self {
            card: Some(card),
            ..self
        }
    }

    pub(super) fn destructive(self) -> Self {
        Self {
            is_destructive: true,
            ..self
        }
    }

    pub(super) fn open_world(self) -> Self {
        Self {
            is_open_world: true,
            ..self
        }
    }

    /// A command that only Steward's own programs issue.
    pub(super) fn unlisted(self) -> Self {
        Self {
            is_listed: false,
            ..self
        }
    }
}
