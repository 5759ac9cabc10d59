//! A household in memory, with a clock.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::{
    guard::{Caller, Command, Guard, Intent, Options, Outcome},
    jobs,
    plan::Gate,
    store::{
        Clock, Condition, Item, Range, Records, Table, Write, head, keys::Keyring, sqlite::Sqlite,
    },
    tools::{self, Catalogue, Reply, fields_of, handles},
    values::Result,
};

pub const ID: &str = "home";
/// Midnight UTC at the start of Tuesday 9 March 2027.
pub const START: Timestamp = Timestamp::constant(1_804_550_400, 0);

pub fn guard_over(table: Arc<dyn Table>, now: Timestamp) -> Guard {
    let keys = Keyring::new(&"k".repeat(32), None).unwrap();
    Guard::new(table, keys, Clock::Frozen(now), &Catalogue)
}

/// A call's `structuredContent`, as a client gets it.
pub async fn call_as(guard: &Guard, caller: &Caller, tool: &str, arguments: Value) -> Value {
    let called = tools::call(guard, caller, tool, fields_of(arguments)).await;
    Reply::from(called).fields.into()
}

pub fn edit(edit: Value) -> Value {
    json!({ "edits": [edit] })
}

pub struct Home {
    pub guard: Guard,
    pub owner: Caller,
}

impl Home {
    async fn created(now: Timestamp, tool: &str, arguments: Value) -> Self {
        let table = Arc::new(Sqlite::open(":memory:".as_ref()).unwrap());
        let guard = guard_over(table, now);
        let command = tools::command(tool, arguments);
        guard.households().create(ID, &command).await.unwrap();
        Self {
            guard,
            owner: Caller::owner(ID),
        }
    }

    /// In UTC, with nothing in it.
    pub async fn empty_at(now: Timestamp) -> Self {
        Self::created(now, handles::CREATE.name, json!({ "timezone": "UTC" })).await
    }

    pub async fn demo_at(now: Timestamp) -> Self {
        Self::created(now, handles::CREATE_DEMO.name, json!({})).await
    }

    pub async fn demo() -> Self {
        Self::demo_at(START).await
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        call_as(&self.guard, &self.owner, tool, arguments).await
    }

    pub async fn preview(&self, tool: &str, arguments: Value) -> Result<Outcome> {
        let intent = Intent::Run(tools::command(tool, arguments));
        self.guard.preview(&self.owner, &intent, None).await
    }

    /// Previews a command and runs it, as an adult does in the console.
    pub async fn see_through(&self, command: Command) -> Result<Outcome> {
        let intent = Intent::Run(command);
        let preview = self.guard.preview(&self.owner, &intent, None).await?;
        let options = Options {
            expected_token: preview.preview_token().map(str::to_owned),
            ..Options::assenting(Gate::Console)
        };
        jobs::submit(&self.guard, &self.owner, &intent, options).await
    }

    pub async fn run(&self, tool: &str, arguments: Value) -> Outcome {
        let outcome = self.see_through(tools::command(tool, arguments)).await;
        outcome
            .and_then(Outcome::into_result)
            .unwrap_or_else(|error| panic!("{tool}: {error:?}"))
    }

    pub async fn edit(&self, tool: &str, one: Value) -> Outcome {
        self.run(tool, edit(one)).await
    }

    pub async fn undo(&self, done: &Outcome) -> Result<Outcome> {
        self.see_through(tools::command(
            "action_undo",
            json!({ "action_id": done.action_id }),
        ))
        .await
    }

    pub async fn approve(&self, action_id: &str) -> Result<Outcome> {
        let options = Options::assenting(Gate::Console);
        jobs::submit(
            &self.guard,
            &self.owner,
            &Intent::confirm(action_id),
            options,
        )
        .await
    }

    /// Moves the clock on. No job runs meanwhile, as if the server had been off.
    pub fn skip(&mut self, time: SignedDuration) {
        self.guard.store.clock = Clock::Frozen(self.guard.now() + time);
    }

    /// Moves the clock on, and runs the jobs that are then due.
    pub async fn pass(&mut self, time: SignedDuration) -> Value {
        self.skip(time);
        json!(jobs::tick(&self.guard).await.unwrap())
    }

    pub async fn export(&self) -> Value {
        json!(self.guard.households().export(&self.owner).await.unwrap())
    }

    pub async fn restore(&self, backup: &Value) -> Result<Outcome> {
        let tool = handles::RESTORE.name.to_owned();
        self.see_through(Command {
            tool,
            arguments: fields_of(backup),
        })
        .await
    }

    pub async fn records(&self) -> Records {
        self.guard.admit(&self.owner, &[]).await.unwrap().records
    }

    /// The stored items whose sort keys start so.
    pub async fn items(&self, prefix: &str) -> Vec<Item> {
        let range = Range::new(prefix, 100_000);
        self.guard
            .store
            .table
            .query(&head::partition(ID), &range)
            .await
            .unwrap()
    }

    /// Writes to the table behind the guard's back, and starts afresh so that nothing is cached.
    pub async fn tamper(&mut self, item: Item) {
        let table = self.guard.store.table.clone();
        table
            .commit(&[Write::Put(item, Condition::Always)])
            .await
            .unwrap();
        self.guard = guard_over(table, self.guard.now());
    }
}

pub const fn days(days: i64) -> SignedDuration {
    SignedDuration::from_hours(24 * days)
}
