//! Emptying the inbox: fetch Home Assistant's list, add what is new, then clear it there.
//!
//! Each step is safe to repeat, because of the receipts in `home/house/inbox.rs`. How the checks
//! are going is kept in the job itself, so a check that finds nothing, or fails, commits nothing
//! and leaves no audit row.

use serde::Serialize;

use super::{
    CHOOSE_INBOX, TAKE_FROM_INBOX,
    lease::{Leased, Next, Ran},
};
use crate::{
    guard::{
        Caller, Command, Guard, Intent, Options,
        outbox::{InboxChecks, InboxTrouble, Job, Work},
    },
    home::{
        house::inbox::{Arrival, Choice, Inbox, receipt_for},
        world::todo::{TodoItem, TodoList},
    },
    outside::devices::home_assistant::HomeAssistant,
    plan::{Doc, Gate, entry},
    store::{Condition, records::INBOX_JOB},
    values::{Code, Error, Result, text},
};

/// Each check writes the job twice, which on AWS is most of what an inbox costs.
const IDLE_SECONDS: i64 = 300;
/// One thing that is said is often followed by another, so for a while the checks come sooner.
const BUSY_SECONDS: i64 = 60;
const BUSY_FOR_SECONDS: i64 = 600;
/// A restart or an update of Home Assistant is over by then, and is worth no notice.
const TELL_AFTER_SECONDS: i64 = 3_600;
/// Keeps one commit small. The rest go with the next check.
const TAKEN_AT_ONCE: usize = 25;

fn command(tool: &str, input: &impl Serialize) -> Result<Command> {
    Ok(Command {
        tool: tool.into(),
        arguments: entry::decode(&entry::encode(input)?)?,
    })
}

pub async fn chosen(guard: &Guard, caller: &Caller) -> Result<Option<TodoList>> {
    Ok(guard.read(caller, &[Doc::House], Inbox::of).await?.list)
}

async fn home_assistant(guard: &Guard, adult: &Caller) -> Result<HomeAssistant> {
    let loaded = guard.admit(adult, &[]).await?;
    guard.connections().home_assistant(&loaded).await
}

/// The lists that could be the inbox.
pub async fn offered(guard: &Guard, adult: &Caller) -> Result<Vec<TodoList>> {
    home_assistant(guard, adult).await?.todo_lists().await
}

/// Returns what to tell the adult who asked, as the next two do.
pub async fn choose(guard: &Guard, adult: &Caller, entity: &str) -> Result<String> {
    let lists = offered(guard, adult).await?;
    let Some(list) = lists.iter().find(|list| list.entity == entity.trim()) else {
        let entities: Vec<&str> = lists.iter().map(|list| list.entity.as_str()).collect();
        let next_step = if entities.is_empty() {
            "Add its Shopping list or Alexa Devices integration first.".to_owned()
        } else {
            format!("Choose from {}.", entities.join(", "))
        };
        return Err(Error::not_found(format!(
            "Home Assistant has no to-do list called {} that Steward can clear. {next_step}",
            text::quoted(entity)
        )));
    };
    let choice = Choice {
        list: Some(list.clone()),
    };
    guard
        .submit_as_owner(adult, command(CHOOSE_INBOX, &choice)?)
        .await?;
    Ok(format!(
        "{} is the inbox. What is on it moves to the shopping list within five minutes.",
        list.name
    ))
}

pub async fn turn_off(guard: &Guard, adult: &Caller) -> Result<String> {
    let choice = Choice { list: None };
    guard
        .submit_as_owner(adult, command(CHOOSE_INBOX, &choice)?)
        .await?;
    Ok("The inbox is off.".into())
}

/// An adult's own check, which also meets any policy on adding to the list.
pub async fn check_now(guard: &Guard, adult: &Caller) -> Result<String> {
    let inbox = guard.read(adult, &[Doc::House], Inbox::of).await?;
    let Some(list) = &inbox.list else {
        return Err(Error::not_found("There is no inbox. Choose a list first."));
    };
    let mut mover = Mover {
        guard,
        caller: adult,
        assent: Gate::Console,
        inbox: &inbox,
        list,
        said: Vec::new(),
    };
    mover
        .move_items(&home_assistant(guard, adult).await?)
        .await?;

    // Whatever trouble the job last met is over.
    let records = guard.admit(adult, &[]).await?.records;
    let job = Job::new(Work::EmptyInbox(InboxChecks {
        last_success: Some(records.now),
        ..InboxChecks::default()
    }));
    let item = job.item(&records, records.now + BUSY_SECONDS);
    records.save(item, &job, Condition::Always).await?;
    if mover.said.is_empty() {
        return Ok(format!("There is nothing new on {}.", list.name));
    }
    Ok(mover.said.join(" "))
}

pub async fn checks(guard: &Guard, adult: &Caller) -> Result<InboxChecks> {
    let sort_key = INBOX_JOB.sort_key("");
    let loaded = guard.admit(adult, std::slice::from_ref(&sort_key)).await?;
    let Some(item) = loaded.items.get(&sort_key) else {
        return Ok(InboxChecks::default());
    };
    let job: Option<Job> = loaded.records.open_unless_damaged(item).await?;
    match job.map(|job| job.work) {
        Some(Work::EmptyInbox(checks)) => Ok(checks),
        _ => Ok(InboxChecks::default()),
    }
}

/// One check of the list.
struct Mover<'a> {
    guard: &'a Guard,
    caller: &'a Caller,
    /// The strictest gate that the caller meets.
    assent: Gate,
    inbox: &'a Inbox,
    list: &'a TodoList,
    /// A sentence for each commit so far.
    said: Vec<String>,
}

impl Mover<'_> {
    async fn move_items(&mut self, home_assistant: &HomeAssistant) -> Result<()> {
        let items = home_assistant.open_items(self.list).await?;
        let still_there: Vec<String> = items.iter().map(receipt_for).collect();
        let (mut taken, mut new): (Vec<_>, Vec<_>) = items
            .into_iter()
            .partition(|item| self.inbox.has_taken(item));
        new.truncate(TAKEN_AT_ONCE);

        let mut refusal = None;
        match self.add(&new, &still_there).await {
            Ok(()) => taken.extend(new),
            // One item that the list refuses must not hold up the others.
            Err(error) if matches!(error.code, Code::Invalid | Code::Limit) => {
                for item in new {
                    match self.add(std::slice::from_ref(&item), &still_there).await {
                        Ok(()) => taken.push(item),
                        Err(error) => refusal = Some(error),
                    }
                }
            }
            Err(error) => refusal = Some(error),
        }
        if !taken.is_empty() {
            home_assistant.remove_items(self.list, &taken).await?;
        }
        refusal.map_or(Ok(()), Err)
    }

    async fn add(&mut self, items: &[TodoItem], still_there: &[String]) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        let arrival = Arrival {
            entity: self.list.entity.clone(),
            items: items.to_vec(),
            still_there: still_there.to_vec(),
        };
        let intent = Intent::Run(command(TAKE_FROM_INBOX, &arrival)?);
        let preview = self.guard.preview(self.caller, &intent, None).await?;
        if preview.report.is_empty {
            return Ok(());
        }
        if preview.report.gate > self.assent {
            return Err(Error::new(
                Code::NeedsPerson,
                "A policy asks for approval before anything is added to the shopping list. An adult can give it with Check now, on the Home Assistant page.",
            ));
        }
        let options = Options {
            expected_token: preview.preview_token().map(str::to_owned),
            ..Options::assenting(self.assent)
        };
        let outcome = self.guard.submit(self.caller, &intent, options).await?;
        let outcome = outcome.into_result()?;
        // What is not on the list must not be cleared.
        if outcome.waiting_action().is_some() {
            return Err(Error::new(Code::NeedsPerson, outcome.spoken()));
        }
        self.said.push(outcome.spoken());
        Ok(())
    }
}

pub(super) async fn empty(leased: &Leased<'_>, mut checks: InboxChecks) -> Result<Ran> {
    let guard = leased.guard;
    let now = leased.loaded.records.now;
    let clock = Caller::clock(leased.household);
    let inbox = guard.read(&clock, &[Doc::House], Inbox::of).await?;
    let Some(list) = &inbox.list else {
        return Ok(Ran::then(Next::Delete));
    };
    let mut mover = Mover {
        guard,
        caller: &clock,
        assent: Gate::Preview,
        inbox: &inbox,
        list,
        said: Vec::new(),
    };
    let moved = match guard.connections().home_assistant(&leased.loaded).await {
        Ok(home_assistant) => mover.move_items(&home_assistant).await,
        Err(error) => Err(error),
    };
    if !mover.said.is_empty() {
        checks.busy_until = now + BUSY_FOR_SECONDS;
    }
    let mut ran = Ran::default();
    match moved {
        Ok(()) => {
            checks.last_success = Some(now);
            checks.trouble = None;
        }
        // Steward's own failures are the runner's to log and to try again.
        Err(error) if error.is_server_error() => return Err(error),
        Err(error) => {
            ran.tally.failed = 1;
            checks.trouble = Some(note_trouble(leased, list, checks.trouble, error).await?);
        }
    }
    let wait_seconds = if now < checks.busy_until {
        BUSY_SECONDS
    } else {
        IDLE_SECONDS
    };
    // From the start of the minute, or a tick that comes a second early would skip its turn.
    let due_at = now - now.rem_euclid(60) + wait_seconds;
    ran.next = Next::Continue(Work::EmptyInbox(checks), due_at);
    Ok(ran)
}

/// Tells a person once, when the trouble has lasted.
async fn note_trouble(
    leased: &Leased<'_>,
    list: &TodoList,
    earlier: Option<InboxTrouble>,
    error: Error,
) -> Result<InboxTrouble> {
    let now = leased.loaded.records.now;
    let mut trouble = InboxTrouble {
        why: error.message,
        since: earlier.as_ref().map_or(now, |earlier| earlier.since),
        was_told: earlier.is_some_and(|earlier| earlier.was_told),
    };
    if !trouble.was_told && now - trouble.since >= TELL_AFTER_SECONDS {
        let text = format!(
            "I can't empty the inbox, {}. What is said into it waits there. {}",
            list.name, trouble.why
        );
        super::tell_of_failure(leased.guard, leased.household, text).await?;
        trouble.was_told = true;
    }
    Ok(trouble)
}
