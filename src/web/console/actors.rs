//! Who an audit actor such as `token:3` is, by the name that its grant was given.

use std::collections::BTreeSet;

use super::visit::Visit;
use crate::{
    guard::credentials::grants::{Grant, Kind},
    values::Result,
};

/// Grants, each with whether it is still live.
pub struct Actors(Vec<(Grant, bool)>);

fn grant_id(actor: &str) -> Option<u32> {
    actor.split_once(':')?.1.parse().ok()
}

impl Actors {
    pub async fn look_up(visit: &Visit, actors: &[&str]) -> Result<Self> {
        let ids: BTreeSet<u32> = actors.iter().copied().filter_map(grant_id).collect();
        if ids.is_empty() {
            return Ok(Self(Vec::new()));
        }
        let credentials = visit.guard().credentials();
        let grants = credentials.past_and_present(&visit.caller, &ids).await?;
        Ok(Self(grants))
    }

    pub fn name(&self, actor: &str) -> String {
        let (kind, id) = actor.split_once(':').unwrap_or((actor, ""));
        let wanted = grant_id(actor);
        let known = self.0.iter().find(|(grant, _)| Some(grant.id) == wanted);
        match (kind, known) {
            ("simulator", _) => "the simulated device".into(),
            (_, Some((grant, false))) if grant.kind != Kind::Session => {
                format!("{} (no longer connected)", grant.label)
            }
            (_, Some((grant, _))) => grant.label.clone(),
            ("cli", _) => "the command line".into(),
            ("stdio", _) => "a client on Steward's own computer".into(),
            ("clock", _) => "the clock".into(),
            ("sign-in", _) => "the sign-in page".into(),
            ("session", _) => "an adult who has since signed out".into(),
            ("paired", _) => "a device that is no longer paired".into(),
            _ if id.is_empty() => kind.to_owned(),
            _ => format!("{kind} {id}, which has ended"),
        }
    }
}
