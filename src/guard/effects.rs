//! Effects are written in the transaction that agrees to them, attempted under a lease before the reply, and then reported.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;

use super::{
    Caller, Command, Fields, Guard, Intent, Reply,
    actions::{self, Action},
    commit::Commit,
    outbox,
};
use crate::{
    home::{
        assistant::Order,
        house::timers,
        household::Plan,
        world::effect::{self, Act, Effect, Outcome, Verdict},
    },
    outside::devices,
    plan::Doc,
    store::{Batch, Condition, Item, Key, head, load::Loaded, record},
    values::{Error, Result, hash},
};

pub(super) const EFFECTS: &str = "effects#";
/// Due when the next timer is, or at once when timers have changed.
pub(super) const TIMERS: &str = "alarm#timers";
/// The name of the tick's command in the catalogue.
pub const FIRE_TIMERS: &str = "timers_fire";
/// For all of one action's effects together. With planning and two commits it must fit in the function's timeout.
const ATTEMPT: Duration = Duration::from_secs(14);
const LEASE_SECONDS: i64 = 60;
/// After this nobody expects a light to come on.
const DEADLINE_SECONDS: i64 = 300;

#[derive(Serialize, Deserialize)]
struct Owed {
    effects: Vec<Effect>,
    /// What the reply says besides how they went.
    said: String,
    deadline: i64,
    has_edits: bool,
}

impl Owed {
    /// A call that achieved nothing is an error, so that no client takes it for done.
    fn told(&self, mut fields: Fields, outcomes: &[Outcome]) -> Reply {
        fields.remove("error");
        let spoken = format!(
            "{} {}",
            effect::report(&self.effects, outcomes, &mut fields),
            self.said
        )
        .trim()
        .to_owned();
        let has_failed =
            |outcome: &Outcome| !matches!(outcome.verdict, Verdict::Delivered | Verdict::Unknown);
        let reply = Reply::stored(fields).with("spoken", spoken.clone());
        if !self.has_edits && outcomes.iter().all(has_failed) {
            reply.failing(Error::unavailable(spoken))
        } else {
            reply
        }
    }
}

/// Adds the plan's effects to its commit, and returns the reply as it stands until they have been tried.
pub(super) fn owe(
    guard: &Guard,
    commit: &mut Commit,
    action_id: &str,
    plan: &Plan,
    reply: Reply,
) -> Result<Reply> {
    let (effects, now) = (plan.notes.effects.clone(), guard.now().as_second());
    if effects.is_empty() {
        return Ok(reply);
    }
    let owed = Owed {
        effects,
        said: plan.spoken_without_effects(),
        deadline: now + DEADLINE_SECONDS,
        has_edits: plan.edits.iter().any(|edit| !edit.is_of::<Order>()),
    };
    let item = record::pack(
        commit.loaded.key(format!("{EFFECTS}{action_id}")),
        &owed,
        None,
        &mut commit.batch,
    )?;
    commit.batch.put(
        Item {
            due_at: Some(now + LEASE_SECONDS),
            ..item
        },
        Condition::Absent,
    );
    Ok(owed.told(reply.fields, &vec![Outcome::default(); owed.effects.len()]))
}

impl Guard {
    async fn attempt_all(
        &self,
        loaded: &Loaded,
        action_id: &str,
        effects: &[Effect],
        may_send: impl Fn(&Effect) -> bool,
    ) -> Vec<Outcome> {
        let (ports, mut running) = (self.ports(loaded).await, JoinSet::new());
        for (place, effect) in effects.iter().enumerate() {
            let may_send = may_send(effect);
            let (device, wanted, circuit) = match effect.act.clone() {
                Act::Set {
                    device,
                    wanted,
                    circuit,
                    ..
                } => (device, wanted, circuit),
                Act::Order { order, shop } => {
                    let connection = self
                        .shop(loaded)
                        .await
                        .ok()
                        .flatten()
                        .filter(|connection| connection.shop() == shop);
                    // Households may share a shop, and action ids are unique only within one.
                    let key = hash::fingerprint(
                        format!("{}/{action_id}/{place}", loaded.partition).as_bytes(),
                    );
                    let now = self.now().as_second();
                    running.spawn(async move {
                        match connection.filter(|_| may_send) {
                            Some(connection) => (place, connection.send(&order, &key, now).await),
                            None => (place, Outcome::default()),
                        }
                    });
                    continue;
                }
            };
            let port = ports.of(&device.entity);
            running.spawn(async move {
                let outcome = match port {
                    Some(port) if may_send => {
                        devices::drive(
                            &*port,
                            &device.entity,
                            &wanted,
                            circuit.as_ref().map(|(_, meter)| meter.as_str()),
                        )
                        .await
                    }
                    Some(port) => devices::inspect(&*port, &device.entity, &wanted).await,
                    None => Outcome {
                        verdict: Verdict::Unavailable,
                        ..Outcome::default()
                    },
                };
                (place, outcome)
            });
        }
        let (mut outcomes, deadline) = (
            vec![
                Outcome {
                    verdict: Verdict::TimedOut,
                    ..Outcome::default()
                };
                effects.len()
            ],
            tokio::time::Instant::now() + ATTEMPT,
        );
        while let Ok(Some(finished)) = tokio::time::timeout_at(deadline, running.join_next()).await
        {
            if let Some((slot, outcome)) = finished
                .ok()
                .and_then(|(place, outcome)| Some((outcomes.get_mut(place)?, outcome)))
            {
                *slot = outcome;
            }
        }
        outcomes
    }

    /// `None` if nothing is owed, or someone else has it in hand. `is_late` is the tick's, after the first try was cut short:
    /// it sends only what is safe to repeat and still wanted, so a door is never unlocked late.
    pub(super) async fn see_to(
        &self,
        household: &str,
        action_id: &str,
        is_late: bool,
    ) -> Result<Option<Reply>> {
        let (owner, sort_key, now) = (
            Caller::owner(household),
            format!("{EFFECTS}{action_id}"),
            self.now().as_second(),
        );
        let loaded = self
            .load(&owner, &[], std::slice::from_ref(&sort_key))
            .await?;
        let Some(item) = loaded.items.get(&sort_key).filter(|item| {
            if is_late {
                item.due_at <= Some(now)
            } else {
                item.version == 0
            }
        }) else {
            return Ok(None);
        };
        let owed: Owed = record::unpack(&*self.table, item).await?;
        let mut lease = Batch::default();
        lease.put(
            Item {
                version: item.version + 1,
                due_at: Some(now + LEASE_SECONDS),
                ..item.clone()
            },
            Condition::Version(item.version),
        );
        if !self.claim(lease).await? {
            return Ok(None);
        }
        let outcomes = self
            .attempt_all(&loaded, action_id, &owed.effects, |effect| {
                !is_late || (!effect.may_open() && now <= owed.deadline)
            })
            .await;
        let mut attempts = self.attempts(household).await;
        loop {
            let loaded = self
                .load(
                    &owner,
                    &[],
                    &[actions::sort_key(action_id), sort_key.clone()],
                )
                .await?;
            let Some(stored) = loaded.items.get(&actions::sort_key(action_id)) else {
                return self
                    .table
                    .commit(&[crate::store::Write::Delete(
                        loaded.key(sort_key),
                        Condition::Always,
                    )])
                    .await
                    .map(|()| None)
                    .map_err(Error::from);
            };
            let mut action = Action::read(self, stored).await?;
            let reply = owed.told(action.last_reply().fields, &outcomes);
            if !loaded.items.contains_key(&sort_key) {
                return Ok(Some(reply));
            }
            let mut commit = Commit::new(&loaded);
            commit.batch.delete(loaded.key(sort_key.clone()));
            // The executed row says what was done. Another is needed only where that turned out otherwise.
            let went_wrong = outcomes
                .iter()
                .any(|outcome| outcome.verdict != Verdict::Delivered);
            action.amend(self, &mut commit, &reply, went_wrong)?;
            if attempts
                .land(if went_wrong {
                    commit.seal(self)?
                } else {
                    commit.batch
                })
                .await?
            {
                return Ok(Some(reply));
            }
        }
    }

    /// Resumes and starts the loads that are due, which a person approved along with the plan that set them.
    pub(super) async fn fire_timers(&self, household: &str) -> Result<()> {
        let key = Key::new(&head::partition(household), TIMERS);
        let Some(alarm) = self.table.one(&key).await? else {
            return Ok(());
        };
        let clock = Caller {
            actor: "clock".into(),
            ..Caller::owner(household)
        };
        let next = async || {
            Ok::<_, Error>(
                self.read(&clock, &[Doc::House], timers::next_due)
                    .await?
                    .map(|next| next.as_second()),
            )
        };
        let now = self.now().as_second();
        if next().await?.is_some_and(|due| due <= now) {
            self.write_as_owner(
                &clock,
                &Intent::Run(Command {
                    tool: FIRE_TIMERS.into(),
                    arguments: Fields::new(),
                }),
            )
            .await
            .into_result()?;
        }
        // One that is still due is waiting for its device to answer.
        let due_at = next()
            .await?
            .map(|due| if due <= now { now + LEASE_SECONDS } else { due });
        let mut batch = Batch::default();
        batch.put(
            outbox::alarm(key, due_at),
            Condition::Version(alarm.version),
        );
        self.claim(batch).await.map(drop)
    }
}
